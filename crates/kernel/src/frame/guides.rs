//! What each pixel shows, seen through mirrors and clear glass: the guides of every denoiser.

use raywright_lanes::{Float, Lanes, Mask, Value, kernel};

use super::Spot;
use super::plane::{ALBEDO, CHAIN, Canvas, HIT, LIGHT, NORMAL, RAY};
use crate::bsdf::fresnel;
use crate::film::Gain;
use crate::geometry::intersect::{Slopes, cross_triangle, roll};
use crate::geometry::mesh::each;
use crate::geometry::surface::Surface;
use crate::geometry::{FAR, Hit, Ray, SPLITTING};
use crate::material::{Material, Point, flags};
use crate::math::{Rgb, TINY, Vec2, Vec3};
use crate::path::shade::TEXTURE_FOOTPRINT;
use crate::path::tap::BEYOND;
use crate::path::{Path, arrive};

/// Guides see through metal and glass that is smoother than this.
const CLEAR_BELOW: f32 = 0.1;
/// A roughness that keeps the mean of any guide's samples below 0.
const EMITTING: f32 = -1024.0;

/// The colour that multiplies a pixel's light, and the length of the way there.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Albedo<L: Lanes> {
    pub color: Rgb<L>,
    pub distance: Float<L>,
}

/// The shading normal on the viewer's side, or 0 for no surface, and the roughness of its highlights.
///
/// That is 0 for plain sky. In a film's guides it is negative if any sample saw an emitter.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Normal<L: Lanes> {
    pub direction: Vec3<L>,
    pub roughness: Float<L>,
}

/// The way to a surface. Once there, it holds the first surface's matte albedo, and a length only if it went on.
/// On a shadow catcher that is negative.
#[derive(Clone, Copy, Value)]
pub(super) struct Chain<L: Lanes> {
    pub color: Rgb<L>,
    pub length: Float<L>,
}

#[kernel(call)]
pub(super) fn aim<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    canvas
        .write(RAY, crate::path::generate(spot.store, spot.uniforms, spot.active, spot.pixel).ray);
    canvas.write(CHAIN, Chain { color: Rgb::one(), length: Float::of(0.0) });
    canvas.write(LIGHT, Gain::<L>::zero());
}

#[kernel(call)]
pub(super) fn pin<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let (ray, hit): (Ray<L>, Hit<L>) = (spot.own(canvas, RAY), spot.own(canvas, HIT));
    let barycentric = spot.active.when(hit.instance.ne(0), Vec2::zero(), |active| {
        let triangle = spot.uniforms.triangle(spot.store, active, hit, ray.slot);
        let Slopes { major_axis, shear, .. } = Slopes::new(ray.direction);
        let corners = each(triangle.vertices(spot.store.memory, active), |own| {
            roll(triangle.instance.carry_point(own.position) - ray.origin, major_axis)
        });
        // The rasteriser snaps corners, so the ray may pass a little outside.
        let at = cross_triangle(corners, shear, Float::of(FAR))
            .barycentric
            .map(|own| own.is_finite().keep(own).max(0.0));
        at / (at.x + at.y).max(1.0)
    });
    canvas.write(HIT, Hit { barycentric, ..hit });
}

/// Light as a colour below 1.
#[kernel]
fn compress<L: Lanes>(light: Rgb<L>) -> Rgb<L> {
    light / (light.max_element() + 1.0)
}

#[kernel(call)]
pub(super) fn survey<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    if spot.has_arrived(canvas) {
        return;
    }
    let (ray, chain): (Ray<L>, Chain<L>) = (spot.own(canvas, RAY), spot.own(canvas, CHAIN));
    let (held, must_stop) = (spot.frame.arguments.0, spot.frame.arguments.1.ne(0));
    let before =
        (ray, chain, spot.own::<Albedo<L>>(canvas, ALBEDO), spot.own::<Normal<L>>(canvas, NORMAL));
    let (ray, chain, albedo, normal) = spot.active.when(ray.reach.gt(0.0), before, |active| {
        let hit: Hit<L> = spot.own(canvas, HIT);
        let sight = active.branch(
            hit.instance.ne(0),
            |active| Sight::of_surface(spot, active, (&ray, chain.length), hit),
            |active| Sight::of_sky(spot, active, (&ray, chain.length)),
        );
        let (color, distance) = (chain.color * sight.albedo, chain.length + sight.distance);
        let (is_direct, weight) = (chain.length.eq(0.0), 1.0 / (held + 1).to_float());
        let (albedo, normal): (Albedo<L>, Normal<L>) = held.ne(0).keep((before.2, before.3));
        let marks = sight.emits & Mask::of(!spot.store.features.taps);
        let roughness =
            marks.select(Float::of(EMITTING), is_direct.select(sight.roughness, Float::of(1.0)));
        let ended = (
            Ray { reach: Float::of(0.0), ..ray },
            Chain {
                color: is_direct.keep(sight.matte),
                length: is_direct.select(sight.is_catcher.keep(Float::of(-1.0)), distance),
            },
            // The mean of inverses is not swamped by a sample that misses.
            Albedo {
                color: albedo.color.lerp(color, weight),
                distance: 1.0
                    / (1.0 / albedo.distance.max(TINY))
                        .min(1e20)
                        .mul_add(1.0 - weight, weight / distance),
            },
            Normal {
                direction: normal.direction.lerp(sight.normal, weight),
                roughness: normal.roughness.lerp(roughness, weight),
            },
        );
        let onward = (
            Ray { slot: ray.slot, ..sight.onward },
            Chain { color, length: distance },
            before.2,
            before.3,
        );
        (sight.onward.reach.gt(0.0) & !must_stop).select(onward, ended)
    });
    canvas.write(RAY, ray);
    canvas.write(CHAIN, chain);
    canvas.write(ALBEDO, albedo);
    canvas.write(NORMAL, normal);
}

/// What a ray meets.
#[derive(Clone, Copy, Value)]
struct Sight<L: Lanes> {
    albedo: Rgb<L>,
    /// The part of that which is matte.
    matte: Rgb<L>,
    normal: Vec3<L>,
    roughness: Float<L>,
    distance: Float<L>,
    /// It has a reach at a mirror or clear glass.
    onward: Ray<L>,
    is_catcher: Mask<L>,
    emits: Mask<L>,
}

#[kernel]
impl<L: Lanes> Sight<L> {
    #[kernel(call)]
    fn of_sky(spot: &Spot<'_, '_, L>, active: Mask<L>, (ray, behind): (&Ray<L>, Float<L>)) -> Self {
        let Spot { store, uniforms, .. } = *spot;
        let distance = Float::of(BEYOND);
        // The light of fog is not in proportion to the sky's, and is noisy.
        if store.features.media {
            return Self {
                albedo: Rgb::one(),
                roughness: Float::of(1.0),
                distance,
                ..Self::zero()
            };
        }
        let path = Path::along(*ray, Rgb::one()).scattered_if(behind.gt(0.0));
        Self {
            albedo: compress(arrive::beyond(store, uniforms, active, &path).light),
            distance,
            ..Self::zero()
        }
    }

    fn of_surface(
        spot: &Spot<'_, '_, L>,
        active: Mask<L>,
        (ray, behind): (&Ray<L>, Float<L>),
        hit: Hit<L>,
    ) -> Self {
        let Spot { store, uniforms, .. } = *spot;
        let triangle = &uniforms.triangle(store, active, hit, ray.slot);
        let surface = &Surface::new(store.memory, active, triangle, hit.barycentric);
        let material: &Material<L> = &store.memory.load(active, triangle.material);
        let distance = (surface.position - ray.origin).length().max(1e-15);
        let width = uniforms.view.camera.pixel_width(behind + distance) * TEXTURE_FOOTPRINT;
        let textured =
            Point { store, triangle, surface, material, at: hit.barycentric, width }.base(active);
        let (p, front) = (textured.parameters, ray.direction.dot(surface.normal).lt(0.0));
        let (facing, normal) =
            front.select((surface.normal, textured.normal), (-surface.normal, -textured.normal));

        let clear = (1.0 - p.metalness) * p.transmission;
        let tint = p.transmission_color
            * material.flags.has(flags::FOLLOWS_GLTF).select(p.base_color, Rgb::one());
        let gloss = (fresnel::amplitude(p.ior.max(1e-3)).squared() * p.specular_weight).min(1.0);
        let matte = p.base_color * ((1.0 - p.metalness - clear) * (1.0 - gloss));
        let shiny = (p.specular_color * gloss).lerp(p.base_color, p.metalness) + tint * clear;
        let albedo = (matte + shiny + compress(textured.emission)).map(|own| own.min(1.0));
        let mut roughness = p.roughness;
        if store.features.layers {
            roughness = active.when(material.flags.has(flags::LAYERED), roughness, |active| {
                let layers = Material::layers(store.memory, active, triangle.material);
                layers.coat.gt(0.5).select(layers.coat_roughness.min(roughness), roughness)
            });
        }

        let cosine = (-ray.direction.dot(normal)).clamp(0.0, 1.0);
        let eta = material
            .flags
            .has(flags::SOLID)
            .select(front.select(p.ior, 1.0 / p.ior.max(1e-3)), Float::of(1.0))
            .max(1e-3);
        let inner = fresnel::refracted_cosine(eta, cosine);
        let crosses = clear.gt(0.5) & inner.gt(0.0);
        let bent = normal.mul_add(cosine / eta - inner, ray.direction / eta);
        // A blended surface always stops it: a random albedo would bias the light that is divided by it.
        let reach = if store.features.cutouts { SPLITTING } else { FAR };
        let onward = Ray {
            origin: facing
                .mul_add(crosses.select(-surface.clearance, surface.clearance), surface.position),
            reach: (p.roughness.lt(CLEAR_BELOW) & (clear.gt(0.5) | p.metalness.gt(0.9)))
                .keep(Float::of(reach)),
            direction: crosses.select(bent, (-ray.direction).reflect(normal)).normalize(),
            slot: ray.slot,
        };
        let is_catcher = material.flags.has(flags::CATCHER);
        let emits = textured.emission.max_element().gt(0.0);
        let mut own =
            Self { albedo, matte, normal, roughness, distance, onward, is_catcher, emits };
        if store.features.catchers {
            // It shows the background, whatever its own colour.
            own = active.when(is_catcher, own, |active| {
                let albedo = Self::of_sky(spot, active, (ray, behind)).albedo;
                Self {
                    albedo,
                    matte: albedo,
                    roughness: Float::of(1.0),
                    onward: Ray::zero(),
                    ..own
                }
            });
        }
        own
    }
}
