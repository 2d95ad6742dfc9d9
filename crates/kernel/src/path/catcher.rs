//! A shadow catcher shows the background, times the share of its direct light that nothing blocks.
//!
//! One direction is drawn from several, in proportion to the light that each would bring, and the
//! background counts if that is free. So shadows keep the lights' balance, and where there are none the
//! background has no noise.

use std::f32::consts::FRAC_1_PI;

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::{LightPart, Path, Shadow, arrive};
use crate::context::{Store, Uniforms};
use crate::film::Gain;
use crate::geometry::{FAR, Ray};
use crate::light::mis_weight;
use crate::light::tree::Receiver;
use crate::math::{Mat3, TINY, Vec3};
use crate::sampling::sobol::{Dimension, Sampler};
use crate::sampling::warp;

/// Each draws one direction by the lights and one by the cosine.
const ROUNDS: u32 = 8;

#[derive(Clone, Copy, Value)]
struct Reservoir<L: Lanes> {
    total: Float<L>,
    u: Float<L>,
    direction: Vec3<L>,
    reach: Float<L>,
}

#[kernel]
impl<L: Lanes> Reservoir<L> {
    fn with(self, weight: Float<L>, direction: Vec3<L>, reach: Float<L>) -> Self {
        let total = self.total + weight;
        let choice = warp::choose(weight / total.max(TINY), self.u);
        let (direction, reach) =
            choice.first.select((direction, reach), (self.direction, self.reach));
        Self { total, u: choice.rest, direction, reach }
    }
}

/// The shadow ray of `path`, which has landed on a catcher at `from`. Where no light falls it has no
/// reach, and so is free.
#[kernel(call)]
pub fn catch<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    (path, sampler): (&Path<L>, Sampler<L>),
    from: Receiver<L>,
) -> Shadow<L> {
    let round = |active: Mask<L>, (number, kept): (Uint<L>, Reservoir<L>)| {
        let sampler = sampler.variant(number);
        let light = uniforms.world.lights.sample(
            store,
            active,
            (from, uniforms.view.chances),
            sampler.point(Dimension::Light),
            sampler.noise(),
        );
        let density = light.direction.dot(from.normal).max(0.0) * FRAC_1_PI;
        let own = mis_weight(light.pdf, light.distance.ge(FAR).keep(density));
        let weight =
            light.pdf.gt(0.0).keep(light.radiance.mean() * density * own / light.pdf.max(TINY));

        let local = warp::cosine_hemisphere(warp::disk(sampler.point(Dimension::Bsdf)));
        let direction = Mat3::around(from.normal).apply(local);
        let ray = Ray { origin: from.position, direction, ..path.ray };
        let onward = Path {
            ray,
            pdf: local.z * FRAC_1_PI,
            travelled: Float::of(1.0),
            state: Uint::of(super::state::SCATTERED),
            receiver_normal: super::pack_normal(from.normal),
            ..*path
        };
        let sky = arrive::beyond(store, uniforms, active, &onward).light.mean();
        let kept = kept.with(weight, light.direction, light.reach(Float::of(0.0))).with(
            sky,
            direction,
            Float::of(FAR),
        );
        ((number + 1, kept), number.lt(ROUNDS - 1))
    };
    let empty =
        Reservoir { u: sampler.number(Dimension::Layer), direction: from.normal, ..Value::zero() };
    let Reservoir { direction, reach, .. } =
        active.repeat(Mask::all(), (Uint::of(0), empty), round).1;

    let Gain { light, clear } =
        arrive::beyond(store, uniforms, active, &Path { pdf: Float::of(0.0), ..*path });
    let light = path.keep(store.features, uniforms, LightPart::Background, light * path.throughput);
    Shadow {
        ray: Ray { origin: from.position, reach, direction, slot: path.ray.slot },
        gain: Gain { light, clear: clear * path.throughput.mean() },
    }
}
