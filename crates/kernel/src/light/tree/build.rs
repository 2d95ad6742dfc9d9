//! Dividing emitters in two, by the surface area and orientation heuristic.

use glam::{DVec3, Vec3, Vec3A};

use super::bounds::Bounds;
use super::edit::Id;

const BINS: usize = 12;

/// Some emitters. The sum of their normals stands for their cone, which is slow to join.
#[derive(Clone, Copy)]
pub(super) struct Group {
    low: Vec3A,
    high: Vec3A,
    facing: DVec3,
    power: f64,
}

impl Group {
    const EMPTY: Self = Self { low: Vec3A::MAX, high: Vec3A::MIN, facing: DVec3::ZERO, power: 0.0 };

    pub fn of(bounds: &Bounds) -> Self {
        let facing =
            bounds.axis.as_dvec3() * bounds.power * f64::from(1.0 + bounds.spread.cos()) / 2.0;
        Self { low: bounds.low.into(), high: bounds.high.into(), facing, power: bounds.power }
    }

    fn centre(&self) -> Vec3 {
        self.low.midpoint(self.high).into()
    }

    fn join(self, other: Self) -> Self {
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        Self { low, high, facing: self.facing + other.facing, power: self.power + other.power }
    }

    /// The power, times the squared size, times roughly the solid angle that is lit.
    fn cost(&self) -> Option<f64> {
        let lit_power = 4.0 * self.power - 3.0 * self.facing.length_squared() / self.power;
        (self.power > 0.0).then(|| lit_power * f64::from(self.low.distance_squared(self.high)))
    }
}

/// Reorders two or more `items` into two groups, and returns the size of the first. They will fit a
/// tree of `levels` if any can.
pub(super) fn split(items: &mut [(Group, Id)], levels: u32) -> usize {
    let half = items.len().div_ceil(2);
    if items.len() == 2 {
        return half;
    }
    let (low, high) = items.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), (group, _)| {
        (low.min(group.centre()), high.max(group.centre()))
    });
    let bin = |group: &Group, axis: usize| {
        let share = (group.centre()[axis] - low[axis]) / (high[axis] - low[axis]);
        ((share * BINS as f32) as usize).min(BINS - 1)
    };
    let cuts = |axis: usize| {
        let mut bins = [Group::EMPTY; BINS];
        for (group, _) in items.iter() {
            let slot = &mut bins[bin(group, axis)];
            *slot = slot.join(*group);
        }
        let mut after = bins;
        (0..BINS - 1).rev().for_each(|i| after[i] = bins[i].join(after[i + 1]));
        (1..BINS).scan(Group::EMPTY, move |before, cut| {
            *before = before.join(bins[cut - 1]);
            Some(before.cost().zip(after[cut].cost()).map(|(a, b)| (a + b, axis, cut)))
        })
    };
    let best = (0..3).flat_map(cuts).flatten().min_by(|a, b| a.0.total_cmp(&b.0));
    let has_room = items.len().next_power_of_two().ilog2() < levels;
    let (axis, middle) = match best.filter(|_| has_room) {
        Some((_, axis, cut)) => {
            (axis, items.iter().filter(|(group, _)| bin(group, axis) < cut).count())
        }
        None => ((high - low).max_position(), half),
    };
    items.select_nth_unstable_by(middle, |a, b| a.0.centre()[axis].total_cmp(&b.0.centre()[axis]));
    middle
}
