//! A binary tree of emitters, descended by their likely contribution (Conty Estevez and Kulla 2018).
//!
//! A node is a quad that holds its parent's address, and then a pair of clusters or an
//! [`Emitter`](super::emitter::Emitter). A *link* is twice a node's address, plus 1 for an emitter.

mod bounds;
mod build;
mod edit;

use raywright_lanes::{Float, Lanes, Mask, Memory, Uint, Value, kernel};

pub use self::bounds::Bounds;
pub use self::edit::{Id, Tree};
use crate::geometry::Ray;
use crate::math::{Rgb, TINY, Vec3};
use crate::sampling::sobol::{hash, unit_float};
use crate::sampling::warp;

/// Marks a link to an emitter.
const LEAF: u32 = 1;

/// The quads of a node.
pub const NODE_QUADS: u32 = 7;

/// The way into a tree.
#[derive(Clone, Copy, Value)]
pub struct Root<L: Lanes> {
    /// The link, or 0 if the tree is empty.
    pub link: Uint<L>,
    /// Whether it has lamps that rays can meet.
    pub has_targets: Mask<L>,
}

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
    /// Negated if it has lamps that rays can meet.
    power: Float<L>,
    /// A link.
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
        self.power.abs() * emitted.max(0.0) * received.max(0.0) / distance_squared.max(nearest)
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
    let (first, second): (Cluster<L>, Cluster<L>) = memory.load(active, node + 1);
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

/// Picks an emitter from the tree whose root the link `tree` leads to.
#[kernel]
pub fn pick<L: Lanes>(
    memory: Memory<'_, L>,
    active: Mask<L>,
    tree: Uint<L>,
    receiver: Receiver<L>,
    u: Float<L>,
    noise: Uint<L>,
) -> Pick<L> {
    let start = (tree, Float::of(1.0), u);
    let (child, probability, rest) =
        active.repeat(!tree.has(LEAF), start, |active, (node, so_far, u)| {
            let (first, second) = fork(memory, active, node >> 1, receiver);
            let choice = warp::choose(first.1, u);
            let (child, chance) = choice.first.select(first, second);
            let probability = so_far * chance;
            // By now half of the random number's 24 bits are used.
            let spent = probability.lt(1.0 / 4096.0);
            let rest = spent.select(unit_float(hash(noise + child)), choice.rest);
            ((child, probability, rest), !child.has(LEAF) & probability.gt(0.0))
        });
    Pick { emitter: (child >> 1) + 1, probability, rest }
}

/// The probability that [`pick`] gives the emitter whose node is at `address`, which may be 0 for none.
#[kernel]
pub fn probability<L: Lanes>(
    memory: Memory<'_, L>,
    active: Mask<L>,
    receiver: Receiver<L>,
    address: Uint<L>,
) -> Float<L> {
    let climb = |active: Mask<L>, (child, node, so_far): (Uint<L>, Uint<L>, Float<L>)| {
        let (first, second) = fork(memory, active, node, receiver);
        let parent: Uint<L> = memory.load(active, node);
        ((node, parent, so_far * (first.0 >> 1).eq(child).select(first.1, second.1)), parent.ne(0))
    };
    let parent: Uint<L> = address.ne(0).keep(memory.load(active, address));
    active.repeat(parent.ne(0), (address, parent, address.ne(0).keep(Float::of(1.0))), climb).2
}

/// The sum of `visit` over the addresses of the nodes of the lamps that `ray` may meet.
#[kernel]
pub fn along<L: Lanes>(
    memory: Memory<'_, L>,
    active: Mask<L>,
    root: Root<L>,
    ray: &Ray<L>,
    visit: impl Fn(Mask<L>, Uint<L>) -> Rgb<L>,
) -> Rgb<L> {
    let may_meet = |cluster: Cluster<L>| {
        let (toward, radius) = (cluster.centre - ray.origin, cluster.radius * 1.001);
        let (along, is_near) = (
            toward.dot(ray.direction),
            toward.cross(ray.direction).length_squared().le(radius.squared()),
        );
        cluster.power.lt(0.0) & is_near & along.gt(-radius) & along.lt(ray.reach + radius)
    };
    walk(memory, active & root.has_targets, root, may_meet, visit)
}

/// The sum of `visit` over the addresses of the nodes of all lights.
#[kernel]
pub fn each<L: Lanes>(
    memory: Memory<'_, L>,
    active: Mask<L>,
    root: Root<L>,
    visit: impl Fn(Mask<L>, Uint<L>) -> Rgb<L>,
) -> Rgb<L> {
    walk(memory, active & root.link.ne(0), root, |_| Mask::all(), visit)
}

/// It needs no stack: a node knows its parent, and the way back up tells which child is done.
#[kernel]
fn walk<L: Lanes>(
    memory: Memory<'_, L>,
    active: Mask<L>,
    root: Root<L>,
    may_meet: impl Fn(Cluster<L>) -> Mask<L>,
    visit: impl Fn(Mask<L>, Uint<L>) -> Rgb<L>,
) -> Rgb<L> {
    let step = |active: Mask<L>, (link, done, sum): (Uint<L>, Uint<L>, Rgb<L>)| {
        let (node, is_leaf) = (link >> 1, link.has(LEAF));
        let child = active.when(!is_leaf, Uint::of(0), |active| {
            let (first, second): (Cluster<L>, Cluster<L>) = memory.load(active, node + 1);
            let other = (done.ne(second.child) & may_meet(second)).keep(second.child);
            (done.eq(0) & may_meet(first)).select(first.child, other)
        });
        let sum = active.when(is_leaf, sum, |active| sum + visit(active, node));
        let (next, done) = child
            .ne(0)
            .select((child, Uint::of(0)), (memory.load::<Uint<L>>(active, node) << 1, link));
        ((next, done, sum), next.ne(0))
    };
    active.repeat(Mask::all(), (root.link, Uint::of(0), Rgb::zero()), step).2
}
