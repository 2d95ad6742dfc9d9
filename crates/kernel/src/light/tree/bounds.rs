//! Where some emitters are, which way they face, and their power.

use std::f32::consts::PI;

use glam::Vec3;
use raywright_lanes::{Float, Scalar, Uint};

use super::Cluster;
use crate::light::emitter::Emitter;
use crate::light::lamp::Lamp;
use crate::material::flags;
use crate::math;

/// What a light tree knows of a light.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub(super) low: Vec3,
    pub(super) high: Vec3,
    pub(super) axis: Vec3,
    /// The half angle of the cone of normals.
    pub(super) spread: f32,
    pub(super) power: f64,
    /// Whether there are lamps that rays can meet.
    pub(super) has_targets: bool,
}

impl Bounds {
    /// Those of a triangle.
    pub fn of(emitter: &Emitter<Scalar>) -> Self {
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
            has_targets: false,
        }
    }

    /// Those of a lamp that shines up to `angle` from its axis.
    pub fn of_lamp(lamp: &Lamp<Scalar>, angle: f32) -> Self {
        let (centre, size, is_flat) = (lamp.centre.get(), lamp.size.get(), lamp.is_flat().get());
        let half = if is_flat {
            lamp.axes.x.get().abs() * size.x + lamp.axes.y.get().abs() * size.y
        } else {
            Vec3::splat(size.x)
        };
        // Importance fades over a right angle beyond the spread, and a sphere's light need not.
        let spread = if is_flat {
            0.0
        } else if angle < PI {
            (angle - 1.0).max(0.0)
        } else {
            PI
        };
        let power = lamp.light.get().as_dvec3().element_sum()
            * if is_flat { lamp.area().get().into() } else { 1.0 };
        Self {
            low: centre - half,
            high: centre + half,
            axis: lamp.axes.z.get(),
            spread,
            power,
            has_targets: size.x > 0.0,
        }
    }

    /// These, for a light that gives only this share of its power.
    #[must_use]
    pub fn dimmed(self, share: f32) -> Self {
        Self { power: self.power * f64::from(share), ..self }
    }

    pub(super) fn centre(&self) -> Vec3 {
        self.low.midpoint(self.high)
    }

    pub(super) fn join(self, other: Self) -> Self {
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
        Self {
            low,
            high,
            axis,
            spread,
            power: self.power + other.power,
            has_targets: self.has_targets || other.has_targets,
        }
    }

    /// The square of the diagonal.
    pub(super) fn size(&self) -> f32 {
        self.low.distance_squared(self.high)
    }

    /// The same, with `other` inside.
    pub(super) fn size_with(&self, other: &Self) -> f32 {
        self.low.min(other.low).distance_squared(self.high.max(other.high))
    }

    pub(super) fn cluster(&self, child: u32, unit_power: f64) -> Cluster<Scalar> {
        Cluster {
            centre: math::Vec3::of(self.centre()),
            radius: Float::of(self.low.distance(self.high) / 2.0),
            axis: math::Vec3::of(self.axis),
            cos_spread: Float::of(self.spread.cos()),
            power: Float::of(
                (self.power / unit_power).clamp(1e-18, 1e18) as f32
                    * if self.has_targets { -1.0 } else { 1.0 },
            ),
            child: Uint::of(child),
        }
    }
}
