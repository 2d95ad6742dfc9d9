//! Dividing emitters in two, by the surface area and orientation heuristic.

use glam::{DVec3, UVec3, Vec3A};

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

    fn centre(&self) -> Vec3A {
        self.low.midpoint(self.high)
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
    let (low, high) = items.iter().fold((Vec3A::MAX, Vec3A::MIN), |(low, high), (group, _)| {
        (low.min(group.centre()), high.max(group.centre()))
    });
    // A few emitters need few bins.
    let (count, mut all) = (items.len().min(BINS), [[Group::EMPTY; BINS]; 3]);
    let scale = count as f32 / (high - low);
    let bin = |group: &Group| {
        ((group.centre() - low) * scale).as_uvec3().min(UVec3::splat(count as u32 - 1))
    };
    for (group, _) in items.iter() {
        for (bins, index) in all.iter_mut().zip(bin(group).to_array()) {
            bins[index as usize] = bins[index as usize].join(*group);
        }
    }
    let mut best = None::<(f64, usize, usize)>;
    for (axis, bins) in all.iter().enumerate() {
        let (mut before, mut after, mut costs) = (Group::EMPTY, Group::EMPTY, [None; BINS]);
        for cut in (1..count).rev() {
            after = after.join(bins[cut]);
            costs[cut] = after.cost();
        }
        for cut in 1..count {
            before = before.join(bins[cut - 1]);
            let cost = before.cost().zip(costs[cut]).map(|(a, b)| a + b);
            best = cost
                .filter(|&cost| best.is_none_or(|own| cost < own.0))
                .map(|cost| (cost, axis, cut))
                .or(best);
        }
    }
    let has_room = items.len().next_power_of_two().ilog2() < levels;
    let Some((_, axis, cut)) = best.filter(|_| has_room) else {
        let axis = (high - low).max_position();
        items
            .select_nth_unstable_by(half, |a, b| a.0.centre()[axis].total_cmp(&b.0.centre()[axis]));
        return half;
    };
    let mut middle = 0;
    for index in 0..items.len() {
        if (bin(&items[index].0)[axis] as usize) < cut {
            items.swap(middle, index);
            middle += 1;
        }
    }
    middle
}
