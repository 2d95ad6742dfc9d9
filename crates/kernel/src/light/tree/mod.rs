//! A binary tree of emitters, descended by their likely contribution (Conty Estevez and Kulla 2018).
//!
//! An emitter's *trail* is its way from the root: a bit for each fork from the lowest up, set for the
//! second branch, and then a closing 1. A trail of 0 belongs to a triangle that is not in the tree.

mod build;

use raywright_lanes::{Float, Lanes, Mask, Memory, Uint, Value, kernel};

pub use self::build::{Tree, build};
use crate::math::{TINY, Vec3};
use crate::sampling::sobol::{hash, unit_float};
use crate::sampling::warp;

/// Marks a [`Cluster::child`] that is an emitter.
const LEAF: u32 = 1;

/// A point that gathers light.
#[derive(Clone, Copy, Value)]
pub struct Receiver<L: Lanes> {
    /// The point.
    pub position: Vec3<L>,
    /// About the unit normal of the side that gathers, or zero if both do.
    pub normal: Vec3<L>,
}

/// The bounds of some emitters. A node of the tree is a pair of them.
#[derive(Clone, Copy, Value)]
struct Cluster<L: Lanes> {
    centre: Vec3<L>,
    radius: Float<L>,
    /// The normals lie in a cone around this axis.
    axis: Vec3<L>,
    cos_spread: Float<L>,
    power: Float<L>,
    /// Twice the address of a node or an emitter from the tree's start, plus [`LEAF`] for an emitter.
    child: Uint<L>,
}

/// The cosine and sine of the angle `a - b`, or of 0 if that is negative.
#[kernel]
fn angle_beyond<L: Lanes>(
    a: (Float<L>, Float<L>),
    b: (Float<L>, Float<L>),
) -> (Float<L>, Float<L>) {
    let difference = (a.0.mul_add(b.0, a.1 * b.1), a.1.mul_add(b.0, -(a.0 * b.1)));
    a.0.ge(b.0).select((Float::of(1.0), Float::of(0.0)), difference)
}

#[kernel]
impl<L: Lanes> Cluster<L> {
    /// An estimate of the irradiance at `receiver` that is 0 only where there can be none.
    fn importance(&self, receiver: Receiver<L>) -> Float<L> {
        let with_sine = |cosine: Float<L>| (cosine, (1.0 - cosine.squared()).safe_sqrt());
        let toward = self.centre - receiver.position;
        let distance_squared = toward.length_squared().max(TINY);
        let inverse = 1.0 / distance_squared.sqrt();
        let sine = self.radius * inverse;
        let outside = ((1.0 - sine.squared()).safe_sqrt(), sine);
        let subtended = sine.lt(1.0).select(outside, (Float::of(-1.0), Float::of(0.0)));

        let off_axis = with_sine(-toward.dot(self.axis) * inverse);
        let emitted = angle_beyond(angle_beyond(off_axis, with_sine(self.cos_spread)), subtended).0;
        let received = angle_beyond(with_sine(toward.dot(receiver.normal) * inverse), subtended).0;
        let received = receiver.normal.length_squared().eq(0.0).select(Float::of(1.0), received);
        let nearest = 0.25 * self.radius.squared();
        self.power * emitted.max(0.0) * received.max(0.0) / distance_squared.max(nearest)
    }
}

/// A child, and the probability of taking it.
type Branch<L> = (Uint<L>, Float<L>);

/// A node's two children. Both probabilities are 0 if neither can give light.
#[kernel(call)]
fn fork<L: Lanes>(
    memory: Memory<'_, L>,
    active: Mask<L>,
    node: Uint<L>,
    receiver: Receiver<L>,
) -> (Branch<L>, Branch<L>) {
    let (first, second): (Cluster<L>, Cluster<L>) = memory.load(active, node);
    let (a, b) = (first.importance(receiver), second.importance(receiver));
    let lit = (a + b).gt(TINY);
    let chance = b.gt(0.0).select(a / (a + b).max(TINY), Float::of(1.0));
    ((first.child, lit.keep(chance)), (second.child, lit.keep(1.0 - chance)))
}

/// The outcome of [`pick`].
#[derive(Clone, Copy, Value)]
pub struct Pick<L: Lanes> {
    /// The address of the [`Emitter`](super::emitter::Emitter).
    pub emitter: Uint<L>,
    /// The probability of picking it, or 0 if none was.
    pub probability: Float<L>,
    /// What is left of the random number, uniform again.
    pub rest: Float<L>,
}

/// Picks an emitter from the tree at address `tree`.
#[kernel]
pub fn pick<L: Lanes>(
    memory: Memory<'_, L>,
    active: Mask<L>,
    tree: Uint<L>,
    receiver: Receiver<L>,
    u: Float<L>,
    noise: Uint<L>,
) -> Pick<L> {
    let start = (Uint::of(0), Float::of(1.0), u);
    let (child, probability, rest) =
        active.repeat(Mask::all(), start, |active, (node, so_far, u)| {
            let (first, second) = fork(memory, active, tree + (node >> 1), receiver);
            let choice = warp::choose(first.1, u);
            let (child, chance) = choice.first.select(first, second);
            let probability = so_far * chance;
            // By now half of the random number's 24 bits are used.
            let spent = probability.lt(1.0 / 4096.0);
            let rest = spent.select(unit_float(hash(noise + child)), choice.rest);
            ((child, probability, rest), !child.has(LEAF) & probability.gt(0.0))
        });
    Pick { emitter: tree + (child >> 1), probability, rest }
}

/// The probability that [`pick`] gives the emitter with this `trail`.
#[kernel]
pub fn probability<L: Lanes>(
    memory: Memory<'_, L>,
    active: Mask<L>,
    tree: Uint<L>,
    receiver: Receiver<L>,
    trail: Uint<L>,
) -> Float<L> {
    let start = (Uint::of(0), trail.ne(0).keep(Float::of(1.0)), trail);
    let step = |active: Mask<L>, (node, so_far, trail): (Uint<L>, Float<L>, Uint<L>)| {
        let (first, second) = fork(memory, active, tree + (node >> 1), receiver);
        let (child, chance) = trail.has(1).select(second, first);
        ((child, so_far * chance, trail >> 1), trail.gt(3))
    };
    active.repeat(trail.ne(0), start, step).1
}
