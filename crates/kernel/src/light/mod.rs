//! Choosing a direction towards a light, and the density with which that gives any other.

pub mod emitter;
pub mod environment;
pub mod tree;

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use self::emitter::Emitter;
use self::environment::Environment;
use self::tree::Receiver;
use crate::context::Store;
use crate::math::{Rgb, Vec2, Vec3};
use crate::sampling::warp;

/// All the lights of a scene.
#[derive(Clone, Copy, Value)]
pub struct Lights<L: Lanes> {
    /// The light from beyond the scene.
    pub environment: Environment<L>,
    /// The link to the [tree] of emitting triangles, or 0 if there are none.
    pub tree: Uint<L>,
    /// The probability of sampling the environment rather than the tree.
    pub environment_chance: Float<L>,
}

/// Light that arrives at a point unless something is in the way.
#[derive(Clone, Copy, Value)]
pub struct LightSample<L: Lanes> {
    /// The unit direction towards the light.
    pub direction: Vec3<L>,
    /// How far away it is.
    pub distance: Float<L>,
    /// Black if sampling failed.
    pub radiance: Rgb<L>,
    /// The density by solid angle.
    pub pdf: Float<L>,
    /// How far from the light's plane a shadow ray must end so as not to hit the light itself.
    pub clearance: Float<L>,
    /// The cosine at which the direction meets that plane.
    pub cosine: Float<L>,
}

impl<L: Lanes> Lights<L> {
    /// Samples a light for `receiver`. One point `u` chooses both the light and the place on it, so
    /// that samples are stratified across lights. `noise` stands in once its bits are used up.
    #[kernel(call)]
    pub fn sample(
        &self,
        store: Store<'_, L>,
        active: Mask<L>,
        receiver: Receiver<L>,
        u: Vec2<L>,
        noise: Uint<L>,
    ) -> LightSample<L> {
        let memory = store.memory;
        let kind = warp::choose(self.environment_chance, u.x);
        let far = active.when(kind.first, LightSample::zero(), |active| {
            self.environment.sample(memory, active, Vec2::new(kind.rest, u.y))
        });
        let mut sample = active.when(!kind.first & self.tree.ne(0), far, |active| {
            let pick = tree::pick(memory, active, self.tree, receiver, kind.rest, noise);
            active.when(pick.probability.gt(0.0), LightSample::zero(), |active| {
                let emitter: Emitter<L> = memory.load(active, pick.emitter);
                let sample =
                    emitter.sample(store, active, receiver.position, Vec2::new(pick.rest, u.y));
                LightSample { pdf: sample.pdf * pick.probability, ..sample }
            })
        });
        sample.pdf = sample.pdf * kind.probability;
        sample
    }
}

/// The share of a sample with density `own` beside a rival technique: Veach's power heuristic.
#[kernel]
pub fn mis_weight<L: Lanes>(own: Float<L>, rival: Float<L>) -> Float<L> {
    let ratio = (rival / own.max(crate::math::TINY)).min(1e12);
    1.0 / ratio.mul_add(ratio, 1.0)
}
