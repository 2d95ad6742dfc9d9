//! A point at which a path scatters: its light sample, and its next ray.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::effects::{OCCLUSION, SHADOWS};
use super::state::SCATTERED;
use super::{Path, Shadow, receiver};
use crate::bsdf::Bsdf;
use crate::context::{Store, Uniforms};
use crate::film::Gain;
use crate::geometry::{FAR, Ray};
use crate::light::{LightSample, mis_weight};
use crate::math::{Mat3, Rgb, TINY, Vec3};
use crate::medium::{Nest, Stretch};
use crate::sampling::sobol::{Dimension, Sampler, hash, unit_float};

/// A path whose throughput has fallen below a limit survives in proportion. The limit starts low, since a
/// first bounce is well stratified and cheap. These are its first value, its rise with each bounce, and its last.
const ROULETTE_BELOW: (f32, f32, f32) = (0.06, 0.13, 0.32);

/// A ray is lifted in full along the triangle, and not at all once it rises by one over this.
const LIFT_FADE: f32 = 10.0;

/// A shadow ray, and the light that it would bring.
type Candidate<L> = (Ray<L>, Rgb<L>);

/// Where a vertex is. In a medium all its normals point back along the ray.
#[derive(Clone, Copy, Value)]
pub struct Footing<L: Lanes> {
    pub position: Vec3<L>,
    /// The triangle's normal on the side from which the path arrived.
    pub facing: Vec3<L>,
    /// The normal of the plane that parts reflection from transmission. The BSDF's directions that fall
    /// on its wrong side are mirrored in it, so that a normal map loses no light.
    pub horizon: Vec3<L>,
    pub frame: Mat3<L>,
    pub clearance: Float<L>,
    /// Grazing rays start this much higher, so that a smooth mesh's facets cast no blocky shadows.
    pub lift: Float<L>,
}

pub struct Vertex<'a, 'm, L: Lanes> {
    pub store: Store<'m, L>,
    pub uniforms: &'a Uniforms<L>,
    /// The path that arrived, brought up to here.
    pub path: Path<L>,
    pub footing: Footing<L>,
    pub bsdf: &'a Bsdf<L>,
    pub sampler: Sampler<L>,
    /// The bounces before this one.
    pub bounces: Uint<L>,
    /// On this side of the surface, and on the other.
    pub nests: (Nest<L>, Nest<L>),
}

#[kernel]
impl<L: Lanes> Vertex<'_, '_, L> {
    /// The ray that leaves along `direction`, and how far it starts from the one that lights are aimed from.
    fn leave(&self, direction: Vec3<L>, crosses: Mask<L>) -> (Ray<L>, Float<L>) {
        let Footing { position, facing, clearance, lift, .. } = self.footing;
        let shift = crosses.select(
            -2.0 * clearance,
            lift * (1.0 - LIFT_FADE * direction.dot(facing)).clamp(0.0, 1.0),
        );
        let origin = facing.mul_add(clearance + shift, position);
        (Ray { origin, reach: Float::of(FAR), direction, slot: self.path.ray.slot }, shift.abs())
    }

    fn mirrored(&self, direction: Vec3<L>) -> Vec3<L> {
        -direction.reflect(self.footing.horizon)
    }

    /// Keeps one of the light candidates, in proportion to what it would give (Talbot et al. 2005).
    #[kernel(call)]
    pub fn connect(&self, active: Mask<L>) -> Shadow<L> {
        let count = self.uniforms.view.light_candidates;
        let weigh = |active, (number, total, kept): (Uint<L>, Float<L>, Candidate<L>)| {
            let sampler = self.sampler.variant(number);
            let candidate = self.sample_light(active, sampler);
            let weight = candidate.1.mean();
            let total = total + weight;
            let replaces = weight.gt(unit_float(hash(sampler.noise())) * total);
            ((number + 1, total, replaces.select(candidate, kept)), (number + 1).lt(count))
        };
        let (_, total, (ray, radiance)) = active.repeat(Mask::all(), Value::zero(), weigh);
        Shadow {
            ray,
            gain: Gain::of(radiance * (total / (radiance.mean() * count.to_float()).max(TINY))),
        }
    }

    fn sample_light(&self, active: Mask<L>, sampler: Sampler<L>) -> Candidate<L> {
        let Self { store, uniforms, ref footing, .. } = *self;
        // Aiming from the ray's own origin makes it end on the light.
        let from = receiver(
            footing.facing.mul_add(footing.clearance, footing.position),
            self.path.receiver_normal,
        );
        let light = uniforms.world.lights.sample(
            store,
            active,
            (from, uniforms.view.chances),
            sampler.point(Dimension::Light),
            sampler.noise(),
        );
        let crosses = light.direction.dot(footing.horizon).lt(0.0);
        let (mut ray, shift) = self.leave(light.direction, crosses);
        ray.reach = light.reach(shift);
        if store.features.hybrid {
            let traced = uniforms.view.effects;
            // Nothing blocks a ray with no reach.
            ray.reach = light
                .is_environment()
                .select(traced.has(OCCLUSION), traced.has(SHADOWS))
                .keep(ray.reach);
        }
        let radiance = active.when(
            light.pdf.gt(0.0) & (!crosses | self.bsdf.transmits()),
            Rgb::zero(),
            |active| {
                let inside = crosses.select(self.nests.1.material(), self.nests.0.material());
                let through =
                    Stretch::new(store, &uniforms.world, active, inside, &ray, light.distance)
                        .transmittance(store, active);
                self.path.throughput
                    * self.response(active, &light, crosses)
                    * (light.radiance / light.pdf.max(TINY))
                    * through
            },
        );
        (ray, uniforms.view.sorts_lights.select(light.kind() * radiance.mean(), radiance))
    }

    /// The BSDF's value with its weight, summed over the light's direction and its mirror image.
    fn response(&self, active: Mask<L>, light: &LightSample<L>, crosses: Mask<L>) -> Rgb<L> {
        let local = |direction: Vec3<L>| {
            let wi = self.footing.frame.apply_transposed(direction);
            (wi, !(wi.z.lt(0.0) ^ crosses))
        };
        let is_tilted = (self.footing.frame.z - self.footing.horizon).abs().max_element().gt(0.0);
        let (own, own_counts) = local(light.direction);
        let (image, image_counts) =
            active.when(is_tilted, Value::zero(), |_| local(self.mirrored(light.direction)));
        let add = |active: Mask<L>, (wi, has_more, sum): (Vec3<L>, Mask<L>, Rgb<L>)| {
            let found = self.bsdf.evaluate(self.store.features, active, wi);
            (
                (
                    image,
                    Mask::of(false),
                    found.value.mul_add(mis_weight(light.pdf, found.pdf), sum),
                ),
                has_more,
            )
        };
        let start = (own_counts.select(own, image), own_counts & image_counts, Rgb::zero());
        active.repeat(own_counts | image_counts, start, add).2
    }

    /// Samples the next direction, and plays Russian roulette.
    #[kernel(call)]
    pub fn scatter(&self, active: Mask<L>) -> (Path<L>, Nest<L>) {
        let Self { store: Store { features, .. }, ref path, ref footing, sampler, .. } = *self;
        let side_u =
            if features.transmission { sampler.number(Dimension::Fresnel) } else { Float::of(0.0) };
        let sample = self.bsdf.sample(features, active, sampler.point(Dimension::Bsdf), side_u);
        let (direction, crosses) =
            (footing.frame.apply(sample.wi).normalize(), sample.wi.z.lt(0.0));
        let direction =
            active.when(direction.dot(footing.horizon).lt(0.0) ^ crosses, direction, |_| {
                self.mirrored(direction)
            });
        let (throughput, eta) = (path.throughput * sample.weight, path.eta * sample.eta);
        // Refraction's change of radiance is undone on the way out, so it does not count here.
        let limit = self
            .bounces
            .to_float()
            .mul_add(ROULETTE_BELOW.1, ROULETTE_BELOW.0)
            .min(ROULETTE_BELOW.2);
        let survival = (throughput.max_element() * eta.squared() / limit).min(1.0);
        let throughput =
            sampler.number(Dimension::Roulette).lt(survival).keep(throughput / survival.max(TINY));
        let next = Path {
            ray: self.leave(direction, crosses).0,
            throughput,
            pdf: sample.pdf,
            eta,
            state: path.state | (!crosses | sample.pdf.gt(0.0)).keep(Uint::of(SCATTERED)),
            ..*path
        };
        (next, crosses.select(self.nests.1, self.nests.0))
    }
}
