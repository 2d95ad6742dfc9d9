//! Applying a material's textures and a mesh's colours at a hit.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::flags::UNLIT;
use super::texture::{Map, Rgba, reading};
use super::{Layers, Material, Parameters};
use crate::context::Store;
use crate::geometry::mesh::{Triangle, VertexFrame, each, flags};
use crate::geometry::surface::Surface;
use crate::math::{Rgb, TINY, Vec2, Vec3, interpolate};

/// What textures change in every material.
#[derive(Clone, Copy, Value)]
pub struct Textured<L: Lanes> {
    /// What scatters light.
    pub parameters: Parameters<L>,
    /// The radiance emitted.
    pub emission: Rgb<L>,
    /// The unit shading normal, on the triangle's front.
    pub normal: Vec3<L>,
}

/// What they change in one with layers.
#[derive(Clone, Copy, Value)]
pub struct Layered<L: Lanes> {
    /// The layers.
    pub layers: Layers<L>,
    /// The coat's unit normal, on the triangle's front.
    pub coat_normal: Vec3<L>,
    /// The direction of anisotropy before any rotation. It is zero on a mesh without coordinates.
    pub tangent: Vec3<L>,
}

/// A hit at which textures are read.
#[derive(Clone, Copy)]
pub struct Point<'a, 'm, L: Lanes> {
    /// The scene.
    pub store: Store<'m, L>,
    /// The triangle.
    pub triangle: &'a Triangle<L>,
    /// Its surface there.
    pub surface: &'a Surface<L>,
    /// Its material.
    pub material: &'a Material<L>,
    /// The barycentric coordinates.
    pub at: Vec2<L>,
    /// The width of the beam that the ray stands for.
    pub width: Float<L>,
}

#[kernel]
impl<L: Lanes> Point<'_, '_, L> {
    /// The material's base.
    #[kernel(call)]
    pub fn base(&self, active: Mask<L>) -> Textured<L> {
        let Self { store, triangle, surface, material, at, .. } = *self;
        let (mut parameters, mut tint) =
            (material.parameters, triangle.instance.paint.color.unpack());
        tint = active.when(triangle.instance.look.flags.has(flags::EXTRAS), tint, |active| {
            tint * interpolate(
                each(triangle.extras(store.memory, active), |extras| extras.color()),
                at,
            )
        });
        parameters.base_color = parameters.base_color * tint;
        let emission =
            material.flags.has(UNLIT).select(material.emission * tint, material.emission);
        let plain = Textured { parameters, emission, normal: surface.shading_normal };
        let mut textured =
            self.apply(active, plain, (Uint::of(1), material.maps), material.normal_scale);
        // An instance's colour can exceed 1, and an albedo cannot.
        textured.parameters.base_color =
            textured.parameters.base_color.map(|channel| channel.min(1.0));
        textured
    }

    /// The material's layers.
    #[kernel(call)]
    pub fn layers(&self, active: Mask<L>) -> Layered<L> {
        let Self { store: Store { memory, .. }, triangle, surface, material, at, .. } = *self;
        let layers = Material::layers(memory, active, triangle.material);
        let frames = triangle.frames(memory, active);
        let [a, b, c] = each(frames, |frame| frame.uv);
        let (tangent, _) = tangents(triangle, surface, frames, (b - a, c - a), at);
        let plain = Layered { layers, coat_normal: surface.shading_normal, tangent };
        self.apply(
            active,
            plain,
            (material.maps + 1, material.layer_maps),
            layers.coat_normal_scale,
        )
    }

    /// `plain`, changed by `count` maps from `first` on.
    fn apply<T: Value<L>>(
        &self,
        active: Mask<L>,
        plain: T,
        (first, count): (Uint<L>, Uint<L>),
        normal_scale: Float<L>,
    ) -> T {
        let Self { store: Store { memory, features }, triangle, surface, at, width, .. } = *self;
        if !features.textures {
            return plain;
        }
        active.when(count.ne(0), plain, |active| {
            let frames = triangle.frames(memory, active);
            let step = |active: Mask<L>, (index, so_far): (Uint<L>, T)| {
                let map = Material::map(memory, active, triangle.material, first + index);
                let [a, b, c] = each(frames, |frame| frame.uv);
                let (a, b, c) = active.when(map.second_uv, (a, b, c), |active| {
                    let [a, b, c] = each(triangle.extras(memory, active), |extras| extras.uv);
                    (a, b, c)
                });
                let footprint = width * least_stretch(surface, (b - a, c - a));
                let texel = map.look_up(memory, active, interpolate([a, b, c], at), footprint);
                let value =
                    active.when(map.channel.ge(reading::NORMAL), factor(&map, texel), |_| {
                        let Vec3 { x, y, z } =
                            texel.rgb.map(|channel| channel.min(1e6).mul_add(2.0, -1.0));
                        let (right, up) = tangents(triangle, surface, frames, (b - a, c - a), at);
                        let (along, normal) = (right.mul_add(x, up * y), surface.shading_normal);
                        map.channel.eq(reading::TANGENT).select(
                            along,
                            normal.mul_add(z, along * normal_scale).normalize_or(normal),
                        )
                    });
                ((index + 1, change(so_far, &map, value)), (index + 1).lt(count))
            };
            active.repeat(Mask::all(), (Uint::of(0), plain), step).1
        })
    }
}

/// Float textures can exceed 1, and weights cannot.
#[kernel]
fn factor<L: Lanes>(map: &Map<L>, texel: Rgba<L>) -> Rgb<L> {
    let value =
        map.channel.lt(reading::WEIGHTS).select(Rgb::splat(texel.channel(map.channel)), texel.rgb);
    map.channel.eq(reading::LIGHT).select(value, value.map(|channel| channel.min(1.0)))
}

/// `state`, whose words are floats, with those of the map's target multiplied by `value` or replaced.
#[kernel]
fn change<L: Lanes, T: Value<L>>(state: T, map: &Map<L>, value: Vec3<L>) -> T {
    let ((first, count), replaces) = (map.target, map.channel.ge(reading::NORMAL));
    let (mut words, mut index) = ([Uint::of(0); 36], 0);
    let mut put = |word: Uint<L>| {
        let (part, old) = (index as u32 - first, Float::from_bits(word));
        let new = part.eq(0).select(value.x, part.eq(1).select(value.y, value.z));
        words[index] = part.lt(count).select(replaces.select(new, new * old), old).to_bits();
        index += 1;
    };
    state.to_words(&mut put);
    let mut index = 0;
    let mut next = || {
        index += 1;
        words[index - 1]
    };
    T::from_words(&mut next)
}

/// A lower bound on how far texture coordinates run in a unit of length, in any direction: exact
/// where they are not stretched, and where they are stretched a lot.
#[kernel]
fn least_stretch<L: Lanes>(surface: &Surface<L>, (first, second): (Vec2<L>, Vec2<L>)) -> Float<L> {
    let per_area = 0.5 / surface.area.max(TINY);
    let (a, b) = (surface.edges.0 * per_area, surface.edges.1 * per_area);
    let gradient = |first: Float<L>, second: Float<L>| (b * first - a * second).length_squared();
    let product = first.cross(second).abs() * per_area;
    product / (gradient(first.x, second.x) + gradient(first.y, second.y) - product).max(TINY).sqrt()
}

/// The directions in which a normal map's picture runs right and up.
#[kernel]
fn tangents<L: Lanes>(
    triangle: &Triangle<L>,
    surface: &Surface<L>,
    frames: [VertexFrame<L>; 3],
    (first_uv, second_uv): (Vec2<L>, Vec2<L>),
    at: Vec2<L>,
) -> (Vec3<L>, Vec3<L>) {
    let (instance, normal) = (&triangle.instance, surface.shading_normal);
    let blended = interpolate(each(frames, |frame| frame.tangent.unpack()), at);
    let supplied = instance.linear.apply(blended * instance.normalizer);
    // The v coordinate runs down the picture, so an unmirrored triangle has a negative area in it.
    let uv_area = first_uv.cross(second_uv);
    let along_u = surface.edges.0 * second_uv.y - surface.edges.1 * first_uv.y;
    let derived = along_u.map(|component| component.times_sign_of(uv_area));
    let has_tangents = instance.look.flags.has(flags::TANGENTS);
    let (tangent, side) =
        has_tangents.select((supplied, frames[0].handedness), (derived, -uv_area));
    let right = normal.mul_add(-tangent.dot(normal), tangent).normalize();
    let side = side.times_sign_of(instance.determinant);
    (right, normal.cross(right).map(|component| component.times_sign_of(side)))
}
