//! What must be known of a point that no ray has hit: whether it is there, and what it emits.
//!
//! Both read the full-size texture, so that sampling a light and hitting it agree.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::texture::Rgba;
use super::{Material, flags};
use crate::context::Store;
use crate::geometry::mesh::{Triangle, each};
use crate::geometry::{Hit, Ray, SPLITTING};
use crate::math::{Rgb, Vec2, interpolate};
use crate::sampling::sobol::{hash, unit_float};

/// The randomness of a ray's passage through blended surfaces. A probe has none, which is 0, and
/// nor has a ray that splits, which is 1.
#[kernel]
pub fn ray_noise<L: Lanes>(seed: Uint<L>, is_probe: Mask<L>, ray: &Ray<L>) -> Uint<L> {
    // The slot depends on how samples were batched, so the ray's own bits stand for the path.
    let mut noise = seed;
    let mut stir = |word: Uint<L>| noise = hash(noise ^ word);
    (ray.origin, ray.direction).to_words(&mut stir);
    (!is_probe).keep(ray.reach.eq(SPLITTING).select(Uint::of(1), noise.max(2)))
}

/// Whether a ray stops at `hit`. Traversal asks only about triangles that may not be opaque.
///
/// The answer depends on the ray and the triangle alone, so the order of traversal does not matter.
#[kernel(call)]
pub fn stops_ray<L: Lanes>(
    store: Store<'_, L>,
    active: Mask<L>,
    hit: Hit<L>,
    noise: Uint<L>,
) -> Mask<L> {
    let triangle = Triangle::load(store.memory, active, hit.instance, hit.triangle);
    let u = noise.ne(1).keep(unit_float(hash(hash(noise + hit.instance) + hit.triangle)));
    noise.eq(0).select(Float::of(0.5), u).lt(presence(store, active, &triangle, hit.barycentric))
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
    let uv = active.branch(
        map.second_uv,
        |active| interpolate(each(triangle.extras(memory, active), |extras| extras.uv), at),
        |active| interpolate(each(triangle.frames(memory, active), |frame| frame.uv), at),
    );
    (map.look_up(memory, active, uv, Float::of(0.0)), map.channel)
}
