//! Choosing a direction towards a light, and the density with which that gives any other.

pub mod background;
pub mod emitter;
pub mod environment;
pub mod lamp;
pub mod tree;

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use self::emitter::Emitter;
use self::environment::Environment;
use self::lamp::Lamp;
use self::tree::{Receiver, Root};
use crate::context::Store;
use crate::geometry::FAR;
use crate::material::flags;
use crate::math::{Rgb, Vec2, Vec3};
use crate::sampling::warp;

/// All the lights of a scene.
#[derive(Clone, Copy, Value)]
pub struct Lights<L: Lanes> {
    /// The light from beyond the scene.
    pub environment: Environment<L>,
    /// Radiance from all directions, which is only found by chance.
    pub ambient: Rgb<L>,
    /// Emitting triangles and lamps.
    pub near: Root<L>,
    /// The suns.
    pub suns: Root<L>,
}

/// The probabilities that a light sample is of each kind. They add up to 1, unless there is none to sample.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "as in `Lights`")]
pub struct Chances<L: Lanes> {
    pub environment: Float<L>,
    pub suns: Float<L>,
    pub near: Float<L>,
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

#[kernel]
impl<L: Lanes> LightSample<L> {
    /// Whether it is the environment's, which alone has no surface to keep clear of.
    pub fn is_environment(&self) -> Mask<L> {
        self.clearance.eq(0.0)
    }

    /// 1 for its kind and 0 for the others, in the order of [`Chances`].
    pub fn kind(&self) -> Vec3<L> {
        let (one, is_far) = (Float::of(1.0), self.distance.ge(FAR));
        let environment = self.is_environment().keep(one);
        Vec3::new(environment, is_far.keep(one) - environment, (!is_far).keep(one))
    }

    /// That of its shadow ray. One that starts `shift` from where it was aimed ends a little off.
    pub fn reach(&self, shift: Float<L>) -> Float<L> {
        (self.distance - (self.clearance + shift) / self.cosine.max(1e-12)).max(0.0)
    }
}

impl<L: Lanes> Lights<L> {
    /// Samples a light for `receiver`. One point `u` chooses both the light and the place on it, so
    /// that samples are stratified across lights. `noise` stands in once its bits are used up.
    #[kernel(call)]
    pub fn sample(
        &self,
        store: Store<'_, L>,
        active: Mask<L>,
        (receiver, chances): (Receiver<L>, Chances<L>),
        u: Vec2<L>,
        noise: Uint<L>,
    ) -> LightSample<L> {
        let memory = store.memory;
        let kind = warp::choose(chances.environment, u.x);
        let far = active.when(kind.first, LightSample::zero(), |active| {
            self.environment.sample(memory, active, Vec2::new(kind.rest, u.y))
        });
        let which = warp::choose(
            chances.suns / (chances.suns + chances.near).max(crate::math::TINY),
            kind.rest,
        );
        let (root, position) =
            which.first.select((self.suns.link, Vec3::zero()), (self.near.link, receiver.position));
        let mut sample = active.when(!kind.first & root.ne(0), far, |active| {
            let pick = tree::pick(
                memory,
                active,
                root,
                Receiver { position, ..receiver },
                which.rest,
                noise,
            );
            active.when(pick.probability.gt(0.0), LightSample::zero(), |active| {
                let sample =
                    sample_one(store, active, pick.emitter, position, Vec2::new(pick.rest, u.y));
                let distance = which.first.select(Float::of(FAR), sample.distance);
                LightSample {
                    distance,
                    pdf: sample.pdf * pick.probability * which.probability,
                    ..sample
                }
            })
        });
        sample.pdf = sample.pdf * kind.probability;
        sample
    }
}

/// Samples the emitter or the lamp at `address`.
#[kernel]
pub fn sample_one<L: Lanes>(
    store: Store<'_, L>,
    active: Mask<L>,
    address: Uint<L>,
    from: Vec3<L>,
    u: Vec2<L>,
) -> LightSample<L> {
    let emitter: Emitter<L> = store.memory.load(active, address);
    active.branch(
        emitter.flags.has(flags::LAMP),
        |active| store.memory.load::<Lamp<L>>(active, address).sample(store, active, from, u),
        |active| emitter.sample(store, active, from, u),
    )
}

/// The share of a sample with density `own` beside a rival technique: Veach's balance heuristic.
#[kernel]
pub fn mis_weight<L: Lanes>(own: Float<L>, rival: Float<L>) -> Float<L> {
    1.0 / ((rival / own.max(crate::math::TINY)).min(1e24) + 1.0)
}
