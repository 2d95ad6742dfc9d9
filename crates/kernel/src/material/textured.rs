//! Applying a material's textures and a mesh's colours at a hit.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::flags::UNLIT;
use super::{Material, Parameters, slot};
use crate::context::Store;
use crate::geometry::mesh::{Triangle, VertexFrame, each, flags};
use crate::geometry::surface::Surface;
use crate::math::{Rgb, TINY, Vec2, Vec3, interpolate};

/// What textures change.
#[derive(Clone, Copy, Value)]
pub struct Textured<L: Lanes> {
    /// What scatters light.
    pub parameters: Parameters<L>,
    /// The radiance emitted.
    pub emission: Rgb<L>,
    /// The unit shading normal, on the triangle's front.
    pub normal: Vec3<L>,
}

/// The material at barycentric coordinates `at`, for a ray that stands for a beam of this `width`.
#[kernel(call)]
pub fn apply_textures<L: Lanes>(
    store: Store<'_, L>,
    active: Mask<L>,
    (triangle, surface): (&Triangle<L>, &Surface<L>),
    material: &Material<L>,
    at: Vec2<L>,
    width: Float<L>,
) -> Textured<L> {
    let memory = store.memory;
    let (mut parameters, mut tint) = (material.parameters, triangle.instance.paint.color.unpack());
    tint = active.when(triangle.instance.look.flags.has(flags::EXTRAS), tint, |active| {
        tint * interpolate(each(triangle.extras(memory, active), |extras| extras.color()), at)
    });
    parameters.base_color = parameters.base_color * tint;
    let emission = material.flags.has(UNLIT).select(material.emission * tint, material.emission);
    let plain = Textured { parameters, emission, normal: surface.shading_normal };
    let mut textured = apply_maps(store, active, (triangle, surface), material, at, width, plain);
    // An instance's colour can exceed 1, and an albedo cannot.
    textured.parameters.base_color = textured.parameters.base_color.map(|channel| channel.min(1.0));
    textured
}

#[kernel]
fn apply_maps<L: Lanes>(
    store: Store<'_, L>,
    active: Mask<L>,
    (triangle, surface): (&Triangle<L>, &Surface<L>),
    material: &Material<L>,
    at: Vec2<L>,
    width: Float<L>,
    plain: Textured<L>,
) -> Textured<L> {
    let memory = store.memory;
    if !store.features.textures {
        return plain;
    }
    active.when(material.maps.ne(0), plain, |active| {
        let frames = triangle.frames(memory, active);
        let step = |active: Mask<L>, (index, so_far): (Uint<L>, Textured<L>)| {
            let map = Material::map(memory, active, triangle.material, index);
            let [a, b, c] = each(frames, |frame| frame.uv);
            let (a, b, c) = active.when(map.second_uv, (a, b, c), |active| {
                let [a, b, c] = each(triangle.extras(memory, active), |extras| extras.uv);
                (a, b, c)
            });
            let uv = interpolate([a, b, c], at);
            let texel =
                map.look_up(memory, active, uv, width * least_stretch(surface, (b - a, c - a)));

            let mut next = multiply(so_far, map.slot, texel.rgb, texel.channel(map.channel));
            next.normal = active.when(map.slot.eq(slot::NORMAL), next.normal, |_| {
                let Vec3 { x, y, z } = texel.rgb.map(|channel| channel.mul_add(2.0, -1.0));
                let (right, up) = tangents(triangle, surface, frames, (b - a, c - a), at);
                let slope = right.mul_add(x, up * y) * material.normal_scale;
                surface.shading_normal.mul_add(z, slope).normalize_or(surface.shading_normal)
            });
            ((index + 1, next), index.lt(material.maps))
        };
        active.repeat(Mask::all(), (Uint::of(1), plain), step).1
    })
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

/// Multiplies the parameter in `target` by a texel. Float textures can exceed 1, and weights cannot.
#[kernel]
fn multiply<L: Lanes>(
    Textured { parameters: p, emission, normal }: Textured<L>,
    target: Uint<L>,
    color: Rgb<L>,
    number: Float<L>,
) -> Textured<L> {
    let (tint, share) = (color.map(|channel| channel.min(1.0)), number.min(1.0));
    let tinted = |slot: u32, value: Rgb<L>| target.eq(slot).select(value * tint, value);
    let scaled = |slot: u32, value: Float<L>| target.eq(slot).select(value * share, value);
    let parameters = Parameters {
        base_color: tinted(slot::BASE_COLOR, p.base_color),
        metalness: scaled(slot::METALNESS, p.metalness),
        specular_color: tinted(slot::SPECULAR_COLOR, p.specular_color),
        specular_weight: scaled(slot::SPECULAR_WEIGHT, p.specular_weight),
        transmission: scaled(slot::TRANSMISSION, p.transmission),
        roughness: scaled(slot::ROUGHNESS, p.roughness),
        ..p
    };
    let emission = target.eq(slot::EMISSION).select(emission * color, emission);
    Textured { parameters, emission, normal }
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
