//! What must be known of a point that no ray has hit: whether it is there, and what it emits.
//!
//! Both read the full-size texture, so that sampling a light and hitting it agree.

use raywright_lanes::{Float, Lanes, Mask, Memory, Scalar, Uint, Value, kernel};

use super::texture::{FOOTPRINTS, Level, Map, Rgba};
use super::{Material, flags};
use crate::context::{Features, Store, View};
use crate::geometry::intersect::{CUTOUT, MIRRORED, TAGS};
use crate::geometry::mesh::{Triangle, each};
use crate::geometry::{FAR, Hit, Ray, SPLITTING};
use crate::math::{Rgb, Vec2, interpolate};
use crate::sampling::sobol::{hash, unit_float};

/// The bits of what traversal keeps of a ray to decide where it stops.
pub mod temper {
    /// The randomness of its passage through blended surfaces. A probe has none, which is 0, and nor has a
    /// ray that splits, which is 1.
    pub const NOISE: u32 = SEES - 1;
    /// It is the camera's.
    pub const SEES: u32 = 1 << 30;
    /// It stops at solids alone.
    pub const SEEKS_SOLIDS: u32 = 1 << 31;
}

/// A ray's [`temper`].
#[kernel]
pub fn ray_temper<L: Lanes>(features: Features, view: &View<L>, ray: &Ray<L>) -> Uint<L> {
    let mut own = view.seeks_solids.keep(Uint::of(temper::SEEKS_SOLIDS));
    if features.hidden_backs {
        own = own | ray.reach.gt(FAR).keep(Uint::of(temper::SEES));
    }
    if features.cutouts {
        // The slot depends on how samples were batched, so the ray's own bits stand for the path.
        let mut noise = view.seed;
        let mut stir = |word: Uint<L>| noise = hash(noise ^ word);
        (ray.origin, ray.direction).to_words(&mut stir);
        let noise = ray.reach.eq(SPLITTING).select(Uint::of(1), (noise & temper::NOISE).max(2));
        own = own | (!view.is_probe).keep(noise);
    }
    own
}

/// Whether a ray that crosses a triangle of the `tagged` instance stops there. `is_back` is as the
/// [`Crossing`](crate::geometry::intersect::Crossing) has it.
///
/// The answer depends on the ray and the triangle alone, so the order of traversal does not matter.
#[kernel]
pub fn stops_ray<L: Lanes>(
    store: Store<'_, L>,
    active: Mask<L>,
    tagged: Hit<L>,
    (own, is_back): (Uint<L>, Mask<L>),
) -> Mask<L> {
    let (features, hit) = (store.features, Hit { instance: tagged.instance & !TAGS, ..tagged });
    let sees_back = own.has(temper::SEES) & (is_back ^ tagged.instance.has(MIRRORED));
    let (seeks, is_cutout) = (own.has(temper::SEEKS_SOLIDS), tagged.instance.has(CUTOUT));
    let may_pass =
        if features.filters_camera_rays() { is_cutout | sees_back | seeks } else { is_cutout };
    active.when(may_pass, Mask::all(), |active| {
        L::call(|| {
            let triangle = Triangle::load(store.memory, active, hit.instance, hit.triangle);
            let mut stops = Mask::all();
            if features.filters_camera_rays() {
                let own = store.memory.load::<Material<L>>(active, triangle.material).flags;
                stops =
                    seeks.select(own.has(flags::SOLID), !(sees_back & own.has(flags::HIDES_BACK)));
            }
            if features.cutouts {
                let noise = own & temper::NOISE;
                let u =
                    noise.ne(1).keep(unit_float(hash(hash(noise + hit.instance) + hit.triangle)));
                stops = active.when(stops & is_cutout, stops, |active| {
                    noise.eq(0).select(Float::of(0.5), u).lt(presence(
                        store,
                        active,
                        &triangle,
                        hit.barycentric,
                    ))
                });
            }
            stops
        })
    })
}

/// The factor by which its texture and its opacity scale a material's emission at `point`.
#[kernel(call)]
pub fn emission_factor<L: Lanes>(store: Store<'_, L>, active: Mask<L>, point: Hit<L>) -> Rgb<L> {
    let triangle = Triangle::load(store.memory, active, point.instance, point.triangle);
    let material: Material<L> = store.memory.load(active, triangle.material);
    let mut factor = Rgb::one();
    if store.features.textures {
        factor = active.when(material.flags.has(flags::EMISSION_MAP), factor, |active| {
            look_up(store, active, &triangle, 1, point.barycentric).0.rgb
        });
    }
    if store.features.cutouts {
        factor = factor * presence(store, active, &triangle, point.barycentric);
    }
    factor
}

/// The share of rays that the surface stops.
#[kernel(call)]
pub fn presence<L: Lanes>(
    store: Store<'_, L>,
    active: Mask<L>,
    triangle: &Triangle<L>,
    at: Vec2<L>,
) -> Float<L> {
    let material: Material<L> = store.memory.load(active, triangle.material);
    let alphas = each(triangle.extras(store.memory, active), |extras| extras.alpha());
    let mut opacity = material.opacity * interpolate(alphas, at);
    if store.features.textures {
        opacity = active.when(material.flags.has(flags::OPACITY_MAP), opacity, |active| {
            let (texel, channel) = look_up(store, active, triangle, 0, at);
            opacity * texel.channel(channel)
        });
    }
    let is_cut = material.flags.has(flags::MASK) & opacity.lt(material.cutoff);
    material.flags.has(flags::BLEND).select(opacity.min(1.0), (!is_cut).keep(Float::of(1.0)))
}

/// The texel of one of the material's maps, and the channel that a scalar reads.
#[kernel]
fn look_up<L: Lanes>(
    Store { memory, .. }: Store<'_, L>,
    active: Mask<L>,
    triangle: &Triangle<L>,
    index: u32,
    at: Vec2<L>,
) -> (Rgba<L>, Uint<L>) {
    let map = Material::map(memory, active, triangle.material, Uint::of(index));
    let uv = interpolate(corners_in(memory, active, triangle, &map), at);
    (map.look_up(memory, active, uv, Float::of(0.0)), map.channel)
}

/// The coordinates of the corners, in the set that `map` lies on.
#[kernel]
fn corners_in<L: Lanes>(
    memory: Memory<'_, L>,
    active: Mask<L>,
    triangle: &Triangle<L>,
    map: &Map<L>,
) -> [Vec2<L>; 3] {
    let triple = |[a, b, c]: [Vec2<L>; 3]| (a, b, c);
    let (a, b, c) = active.branch(
        map.second_uv,
        |active| triple(each(triangle.extras(memory, active), |extras| extras.uv)),
        |active| triple(each(triangle.frames(memory, active), |frame| frame.uv)),
    );
    [a, b, c]
}

/// About the mean of the emission's texture over a triangle whose material has one. It is 0 only if every
/// texel that reaches the triangle is black.
pub fn mean_emission(memory: Memory<'_, Scalar>, triangle: &Triangle<Scalar>) -> f32 {
    /// The most look-ups along a side.
    const MOST: f32 = 8.0;
    let all = Mask::all();
    let own = Material::map(memory, all, triangle.material, Uint::of(1));
    let Level::<Scalar> { width, height, .. } = memory.load(all, own.texture + (FOOTPRINTS - 1));
    let size = glam::UVec2::new(width.get(), height.get()).as_vec2();
    let [a, b, c] = corners_in(memory, all, triangle, &own).map(|uv| own.place(uv).get() * size);
    // A look-up at a corner between texels reads four.
    let first = (a.min(b).min(c) - 0.5).floor() + 1.0;
    let needed = ((a.max(b).max(c) + 1.5 - first) / 2.0).ceil().max(glam::Vec2::ONE);
    let count = needed.min(glam::Vec2::splat(MOST));
    let step = 2.0 * needed / count / size;
    let transform =
        (Vec2::of(step.with_y(0.0)), Vec2::of(step.with_x(0.0)), Vec2::of(first / size));
    let (grid, [across, down]) =
        (Map { transform, nearest: Mask::of(false), ..own }, count.as_uvec2().to_array());
    let texels = |index: u32| {
        let at = Vec2::of(glam::UVec2::new(index % across, index / across).as_vec2());
        grid.look_up(memory, all, at, Float::of(0.0)).rgb.mean().get()
    };
    // What lies between look-ups may be as bright as one more.
    let unread = f32::from(u8::from(needed != count));
    ((0..across * down).map(texels).sum::<f32>() + unread) / (across * down).max(1) as f32
}
