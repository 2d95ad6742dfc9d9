//! Building the light tree, top down, by the surface area and orientation heuristic.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec3;
use raywright_lanes::{Float, Quad, Scalar, Uint, Value, pack};

use super::{Cluster, LEAF};
use crate::light::emitter::Emitter;
use crate::material::flags;
use crate::math;

const BINS: usize = 12;
/// A trail has 31 bits for forks.
const MAX_DEPTH: u32 = 31;
const NODE_QUADS: usize = <(Cluster<Scalar>, Cluster<Scalar>) as Value<Scalar>>::QUADS as usize;

/// A packed light tree.
pub struct Tree {
    /// The nodes and the emitters, with the root first.
    pub quads: Vec<Quad>,
    /// Each emitter's trail, in the order in which they were given.
    pub trails: Vec<u32>,
}

/// Builds the tree over `emitters`, of which there is at least one, each with area and radiance.
pub fn build(emitters: &[Emitter<Scalar>]) -> Tree {
    let mut items: Vec<Item> = emitters.iter().map(Bounds::of).zip(0..).collect();
    // Powers only matter against each other, and their products must stay in range.
    let strongest = items.iter().map(|(bounds, _)| bounds.power).fold(0.0, f64::max);
    items.iter_mut().for_each(|(bounds, _)| bounds.power /= strongest);
    let tree = Tree { quads: Vec::new(), trails: vec![0; emitters.len()] };
    let mut builder = Builder { emitters, tree };
    builder.node(&mut items, 0, 0);
    builder.tree
}

type Item = (Bounds, usize);

#[derive(Clone, Copy)]
struct Bounds {
    low: Vec3,
    high: Vec3,
    axis: Vec3,
    /// The half angle of the cone of normals.
    spread: f32,
    power: f64,
}

impl Bounds {
    fn of(emitter: &Emitter<Scalar>) -> Self {
        let (corner, first, second) =
            (emitter.corner.get(), emitter.edges.0.get(), emitter.edges.1.get());
        let both_sides = emitter.flags.has(flags::EMITS_BOTH_SIDES).get();
        let power = emitter.radiance.get().as_dvec3().element_sum() * f64::from(emitter.area.get());
        Self {
            low: corner + first.min(second).min(Vec3::ZERO),
            high: corner + first.max(second).max(Vec3::ZERO),
            axis: emitter.normal.get(),
            spread: if both_sides { PI } else { 0.0 },
            power,
        }
    }

    fn centre(&self) -> Vec3 {
        self.low.midpoint(self.high)
    }

    fn join(self, other: Self) -> Self {
        let (wide, narrow) =
            if self.spread >= other.spread { (self, other) } else { (other, self) };
        let (mut axis, mut spread) = (wide.axis, wide.spread);
        if spread < PI {
            let aside = narrow.axis.reject_from_normalized(axis);
            let reach = aside.length().atan2(axis.dot(narrow.axis)) + narrow.spread;
            if reach > spread {
                let (sin, cos) = ((reach - spread) / 2.0).sin_cos();
                let aside = aside.try_normalize().unwrap_or_else(|| axis.any_orthonormal_vector());
                (axis, spread) =
                    ((axis * cos + aside * sin).normalize(), spread.midpoint(reach).min(PI));
            }
        }
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        Self { low, high, axis, spread, power: self.power + other.power }
    }

    /// The power, times the squared size, times the solid angle that is lit.
    fn cost(&self) -> f64 {
        let (inner, outer) = (self.spread, (self.spread + FRAC_PI_2).min(PI));
        let fringe =
            2.0 * (outer - inner) * inner.sin() - (inner - 2.0 * outer).cos() + inner.cos();
        let lit = TAU * (1.0 - inner.cos()) + FRAC_PI_2 * fringe;
        self.power * f64::from(self.low.distance_squared(self.high) * lit)
    }

    fn cluster(&self, child: u32) -> Cluster<Scalar> {
        Cluster {
            centre: math::Vec3::of(self.centre()),
            radius: Float::of(self.low.distance(self.high) / 2.0),
            axis: math::Vec3::of(self.axis),
            cos_spread: Float::of(self.spread.cos()),
            power: Float::of(self.power as f32),
            child: Uint::of(child),
        }
    }
}

fn join(a: Option<Bounds>, b: Option<Bounds>) -> Option<Bounds> {
    a.into_iter().chain(b).reduce(Bounds::join)
}

struct Builder<'a> {
    emitters: &'a [Emitter<Scalar>],
    tree: Tree,
}

impl Builder<'_> {
    /// Writes a node over `items`, and returns their bounds.
    fn node(&mut self, items: &mut [Item], trail: u32, depth: u32) -> Option<Bounds> {
        let start = self.tree.quads.len();
        self.tree.quads.resize(start + NODE_QUADS, [0; 4]);
        let middle = split(items, depth);
        let (first, second) = items.split_at_mut(middle);
        let first = self.child(first, trail, depth + 1);
        let second = self.child(second, trail | (1 << depth), depth + 1);
        let cluster = |(bounds, child): (Option<Bounds>, u32)| {
            bounds.map_or(Cluster::zero(), |bounds| bounds.cluster(child))
        };
        let mut node = Vec::with_capacity(NODE_QUADS);
        pack((cluster(first), cluster(second)), &mut node);
        self.tree.quads[start..start + NODE_QUADS].copy_from_slice(&node);
        join(first.0, second.0)
    }

    fn child(&mut self, items: &mut [Item], trail: u32, depth: u32) -> (Option<Bounds>, u32) {
        let child = 2 * self.tree.quads.len() as u32;
        match *items {
            [] => (None, 0),
            [(bounds, index)] => {
                pack(self.emitters[index], &mut self.tree.quads);
                self.tree.trails[index] = trail | (1 << depth);
                (Some(bounds), child | LEAF)
            }
            _ => (self.node(items, trail, depth), child),
        }
    }
}

/// Reorders `items` into two groups, and returns the size of the first.
fn split(items: &mut [Item], depth: u32) -> usize {
    let half = items.len().div_ceil(2);
    if items.len() <= 2 {
        return half;
    }
    let (low, high) = items.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), (bounds, _)| {
        (low.min(bounds.centre()), high.max(bounds.centre()))
    });
    let bin = |bounds: &Bounds, axis: usize| {
        let share = (bounds.centre()[axis] - low[axis]) / (high[axis] - low[axis]);
        ((share * BINS as f32) as usize).min(BINS - 1)
    };
    let cheapest_cut = |axis: usize| {
        let mut bins = [None; BINS];
        for (bounds, _) in items.iter() {
            let slot = &mut bins[bin(bounds, axis)];
            *slot = join(*slot, Some(*bounds));
        }
        let mut after = bins;
        (0..BINS - 1).rev().for_each(|i| after[i] = join(bins[i], after[i + 1]));
        (1..BINS).scan(None, move |before, cut| {
            *before = join(*before, bins[cut - 1]);
            Some(before.zip(after[cut]).map(|(a, b)| (a.cost() + b.cost(), axis, cut)))
        })
    };
    let best = (0..3).flat_map(cheapest_cut).flatten().min_by(|a, b| a.0.total_cmp(&b.0));
    // Halving from here on always fits the trail.
    let has_room = depth + 1 + items.len().next_power_of_two().ilog2() <= MAX_DEPTH;
    let (axis, middle) = match best.filter(|_| has_room) {
        Some((_, axis, cut)) => (axis, items.iter().filter(|(b, _)| bin(b, axis) < cut).count()),
        None => ((high - low).max_position(), half),
    };
    items.select_nth_unstable_by(middle, |a, b| a.0.centre()[axis].total_cmp(&b.0.centre()[axis]));
    middle
}
