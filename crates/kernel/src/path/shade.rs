//! What happens where a path meets a surface: emission, a light sample, and the next ray.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::{Path, Shadow, pack_normal, receiver};
use crate::bsdf::{Bsdf, Side};
use crate::context::{Store, Uniforms};
use crate::geometry::mesh::Triangle;
use crate::geometry::surface::{Surface, keep_reflection_above, step_off};
use crate::geometry::{FAR, Hit, Ray};
use crate::light::emitter::solid_angle_pdf;
use crate::light::{mis_weight, tree};
use crate::material::{Material, apply_textures, flags};
use crate::math::{Mat3, Rgb, TINY, Vec3};
use crate::sampling::sobol::{Dimension, Sampler, hash, unit_float};

/// Textures keep detail down to this share of a pixel. The pixel filter does the rest of the
/// averaging, so mipmaps save memory traffic without visibly blurring the converged picture.
const TEXTURE_FOOTPRINT: f32 = 0.25;

/// A path whose throughput has fallen below this survives in proportion.
const ROULETTE_BELOW: f32 = 0.25;

/// What [`shade`] gives. A shadow or a path that carries no light is not to be traced.
#[derive(Clone, Copy, Value)]
pub struct Shaded<L: Lanes> {
    /// The light that the sample gains from the surface itself.
    pub emitted: Rgb<L>,
    /// The light sample.
    pub shadow: Shadow<L>,
    /// The path from here on.
    pub next: Path<L>,
}

#[kernel]
impl<L: Lanes> Shaded<L> {
    /// Whether `shadow` is to be traced.
    pub fn casts_shadow(&self) -> Mask<L> {
        self.shadow.radiance.max_element().gt(0.0)
    }

    /// Whether `next` is to be traced.
    pub fn goes_on(&self) -> Mask<L> {
        self.next.throughput.max_element().gt(0.0)
    }
}

/// A point at which a path scatters.
struct Vertex<'a, 'm, L: Lanes> {
    store: Store<'m, L>,
    uniforms: &'a Uniforms<L>,
    /// The path that arrived, with its throughput and length brought up to here.
    path: Path<L>,
    surface: Surface<L>,
    /// The triangle's normal on the side from which the path arrived.
    facing: Vec3<L>,
    frame: Mat3<L>,
    bsdf: Bsdf<L>,
    sampler: Sampler<L>,
    receiver_normal: Uint<L>,
    /// The medium on the far side of the surface.
    medium_beyond: Uint<L>,
}

/// Shades `hit`, which `path` reached after `depth` scattering events.
#[kernel(call)]
pub fn shade<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    depth: Uint<L>,
    path: &Path<L>,
    hit: Hit<L>,
) -> Shaded<L> {
    let memory = store.memory;
    let triangle = Triangle::load(memory, active, hit.instance, hit.triangle);
    let surface = Surface::new(memory, active, &triangle, hit.barycentric);
    let material: Material<L> = memory.load(active, triangle.material);
    let (wo, distance) = (-path.ray.direction, (surface.position - path.ray.origin).length());
    let cosine = wo.dot(surface.normal);
    let front = cosine.gt(0.0);
    let travelled = (path.travelled + distance).max(TINY);
    let throughput =
        path.throughput * transmittance(store, uniforms, active, path.medium, distance);
    let width = uniforms.view.camera.pixel_width(travelled) * TEXTURE_FOOTPRINT;
    let textured =
        apply_textures(store, active, (&triangle, &surface), &material, hit.barycentric, width);

    let emits = textured.emission.max_element().gt(0.0)
        & (front | material.flags.has(flags::EMITS_BOTH_SIDES));
    let emitted = active.when(emits, Rgb::zero(), |active| {
        let lights = &uniforms.world.lights;
        let table = triangle.instance.paint.lights;
        let picked = active.when(path.pdf.gt(0.0) & table.ne(0), Float::of(0.0), |active| {
            let light = memory.load_word(active, table, hit.triangle);
            tree::probability(
                memory,
                active,
                receiver(path.ray.origin, path.receiver_normal),
                light,
            )
        });
        let light_pdf = (1.0 - lights.environment_chance)
            * picked
            * solid_angle_pdf(surface.area, distance, cosine);
        throughput * textured.emission * path.mis_weight(light_pdf)
    });

    let (shadow, next) = active.when(depth.lt(uniforms.view.bounces), Value::zero(), |active| {
        let (facing, normal) =
            front.select((surface.normal, textured.normal), (-surface.normal, -textured.normal));
        let normal = active.when(textured.parameters.has_facets(), normal, |_| {
            keep_reflection_above(wo, normal, facing)
        });
        let frame = Mat3::around(normal);
        let side = Side { wo: frame.apply_transposed(wo), front, flags: material.flags };
        let bsdf =
            Bsdf::new(store, uniforms.world.albedo_tables, active, &textured.parameters, side);
        let inside = (front & material.flags.has(flags::ABSORBS)).keep(triangle.material);
        let vertex = Vertex {
            store,
            uniforms,
            path: Path { throughput, travelled, ..*path },
            surface,
            facing,
            frame,
            bsdf,
            sampler: uniforms.sampler(store.features, path.ray.slot, depth),
            receiver_normal: pack_normal((!bsdf.transmits()).keep(normal)),
            medium_beyond: material.flags.has(flags::THIN_WALLED).select(path.medium, inside),
        };
        let shadow =
            active.when(bsdf.is_rough(), Shadow::zero(), |active| connect(&vertex, active));
        (shadow, scatter(&vertex, active))
    });
    Shaded { emitted, shadow, next }
}

/// The share of light that gets through `distance` of `medium`, by Beer's law.
#[kernel]
fn transmittance<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    medium: Uint<L>,
    distance: Float<L>,
) -> Rgb<L> {
    if !store.features.transmission {
        return Rgb::one();
    }
    // A path can only leave the scene from inside a medium whose mesh is open, and keeps its light.
    active.when(medium.ne(0) & distance.lt(FAR), Rgb::one(), |active| {
        let material: Material<L> = store.memory.load(active, medium);
        material.absorption.map(|halvings| (-halvings * uniforms.world.unit * distance).exp2())
    })
}

#[kernel]
impl<L: Lanes> Vertex<'_, '_, L> {
    /// The ray that leaves along `direction`, the medium that it enters, and whether the shading
    /// normal and the true one agree on its side. Where they do not, light would leak.
    fn leave(&self, direction: Vec3<L>, wi: Vec3<L>) -> (Ray<L>, Uint<L>, Mask<L>) {
        let Surface { position, normal, clearance, .. } = self.surface;
        let origin = step_off(position, normal, clearance, direction);
        let ray = Ray { origin, reach: Float::of(FAR), direction, slot: self.path.ray.slot };
        let crosses = wi.z.lt(0.0);
        let medium = crosses.select(self.medium_beyond, self.path.medium);
        (ray, medium, crosses ^ direction.dot(self.facing).gt(0.0))
    }
}

/// Keeps one of the light candidates, in proportion to what it would give (Talbot et al. 2005).
#[kernel(call)]
fn connect<L: Lanes>(vertex: &Vertex<'_, '_, L>, active: Mask<L>) -> Shadow<L> {
    let count = vertex.uniforms.view.light_candidates;
    let weigh = |active, (number, total, kept): (Uint<L>, Float<L>, Shadow<L>)| {
        let sampler = vertex.sampler.variant(number);
        let candidate = sample_light(vertex, active, sampler);
        let weight = candidate.radiance.mean();
        let total = total + weight;
        let replaces = weight.gt(unit_float(hash(sampler.noise())) * total);
        ((number + 1, total, replaces.select(candidate, kept)), (number + 1).lt(count))
    };
    let (_, total, Shadow { ray, radiance }) = active.repeat(Mask::all(), Value::zero(), weigh);
    Shadow { ray, radiance: radiance * (total / (radiance.mean() * count.to_float()).max(TINY)) }
}

#[kernel]
fn sample_light<L: Lanes>(
    vertex: &Vertex<'_, '_, L>,
    active: Mask<L>,
    sampler: Sampler<L>,
) -> Shadow<L> {
    let Vertex { store, uniforms, ref surface, .. } = *vertex;
    // Aiming from the ray's own origin makes it end on the light.
    let start = vertex.facing.mul_add(surface.clearance, surface.position);
    let from = receiver(start, vertex.receiver_normal);
    let light = uniforms.world.lights.sample(
        store,
        active,
        from,
        sampler.point(Dimension::Light),
        sampler.noise(),
    );
    let wi = vertex.frame.apply_transposed(light.direction);
    let (mut ray, medium, agrees) = vertex.leave(light.direction, wi);
    // A ray that starts on the far side runs beside the one that was aimed, and ends a little off.
    let clearance = light.clearance + wi.z.lt(0.0).keep(2.0 * surface.clearance);
    ray.reach = (light.distance - clearance / light.cosine.max(TINY)).max(0.0);
    let radiance = active.when(agrees & light.pdf.gt(0.0), Rgb::zero(), |active| {
        let bsdf = vertex.bsdf.evaluate(store.features, active, wi);
        let arriving =
            light.radiance * transmittance(store, uniforms, active, medium, light.distance);
        vertex.path.throughput
            * bsdf.value
            * (mis_weight(light.pdf, bsdf.pdf) / light.pdf.max(TINY))
            * arriving
    });
    Shadow { ray, radiance }
}

/// Samples the next direction, and plays Russian roulette.
#[kernel(call)]
fn scatter<L: Lanes>(vertex: &Vertex<'_, '_, L>, active: Mask<L>) -> Path<L> {
    let Vertex { store: Store { features, .. }, ref path, sampler, .. } = *vertex;
    let fresnel_u =
        if features.transmission { sampler.number(Dimension::Fresnel) } else { Float::of(0.0) };
    let sample = vertex.bsdf.sample(features, active, sampler.point(Dimension::Bsdf), fresnel_u);
    let (ray, medium, agrees) = vertex.leave(vertex.frame.apply(sample.wi).normalize(), sample.wi);
    let (throughput, eta) = (path.throughput * sample.weight, path.eta * sample.eta);
    // Refraction's change of radiance is undone on the way out, so it does not count here.
    let survival = (throughput.max_element() * eta.squared() * (1.0 / ROULETTE_BELOW)).min(1.0);
    let survives = agrees & sampler.number(Dimension::Roulette).lt(survival);
    Path {
        ray,
        throughput: survives.keep(throughput / survival.max(TINY)),
        pdf: sample.pdf,
        receiver_normal: vertex.receiver_normal,
        medium,
        eta,
        travelled: path.travelled,
    }
}
