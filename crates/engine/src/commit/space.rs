//! Render space: the world, moved and scaled so that 32-bit floats serve what is looked at.

use glam::{DAffine3, DMat3, DVec3};
pub use raywright_scene::Bounds;

use crate::accel::Aabb;

/// None if `aabb` is empty.
pub fn bounds_of(aabb: Aabb) -> Option<Bounds> {
    aabb.valid().then(|| Bounds { low: aabb.min.as_dvec3(), high: aabb.max.as_dvec3() })
}

/// The origin and the unit of render space, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    pub origin: DVec3,
    /// A power of two, so that scaling rounds nothing.
    pub unit: f64,
}

impl Default for Space {
    fn default() -> Self {
        Self { origin: DVec3::ZERO, unit: 1.0 }
    }
}

impl Space {
    /// The space for objects with these bounds, seen from `eye`: its origin is their point nearest to
    /// the eye, and its unit their median size.
    pub fn fitting(objects: &[Bounds], eye: Option<DVec3>) -> Self {
        let Some(all) = objects.iter().copied().reduce(Bounds::join) else {
            return Self::default();
        };
        let mut sizes: Vec<f64> = objects.iter().map(|bounds| bounds.size()).collect();
        let median = *sizes.select_nth_unstable_by(objects.len() / 2, f64::total_cmp).1;
        let size = if median > 0.0 { median } else { all.size() };
        let unit = if size > 0.0 { size.log2().round().exp2() } else { 1.0 };
        let nearest = |eye: DVec3| {
            let points = objects.iter().map(|bounds| eye.clamp(bounds.low, bounds.high));
            points.min_by(|a, b| a.distance_squared(eye).total_cmp(&b.distance_squared(eye)))
        };
        let focus = eye.and_then(nearest).unwrap_or(all.centre());
        // Models are mostly made around the world's origin, where they need no rounding at all.
        let origin =
            if focus.length() < 16.0 * unit { DVec3::ZERO } else { (focus / unit).round() * unit };
        Self { origin, unit }
    }

    pub fn point(self, world: DVec3) -> DVec3 {
        (world - self.origin) / self.unit
    }

    pub fn world_point(self, point: DVec3) -> DVec3 {
        point * self.unit + self.origin
    }

    /// The transform into render space, from one into the world. None if the object is left out.
    #[inline(always)]
    pub fn transform(self, world_from_object: DAffine3) -> Option<DAffine3> {
        let per_unit = 1.0 / self.unit;
        let translation = (world_from_object.translation - self.origin) * per_unit;
        let linear = world_from_object.matrix3 * per_unit;
        let [x, y, z] =
            [linear.x_axis, linear.y_axis, linear.z_axis].map(|axis| axis.abs().element_sum());
        let size = x + y + z;
        if !((1e-25..1e25).contains(&size) && translation.abs().element_sum() < HORIZON) {
            return None;
        }
        let is_solid =
            linear.determinant().abs() > (1e-7 * x * y * z).max(1e-18 * size * size * size);
        Some(DAffine3 {
            matrix3: if is_solid { linear } else { thickened(linear, size)? },
            translation,
        })
    }
}

/// Objects beyond this many units from the origin are left out: their areas would overflow.
pub const HORIZON: f64 = 1e15;

/// A map that squashes things flat, made just thick enough for rays to be carried back through it.
#[cold]
fn thickened(linear: DMat3, size: f64) -> Option<DMat3> {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
    // The cofactors of a flat map take its lost direction to the normal of its plane.
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let norm = cofactors.to_cols_array().iter().map(|entry| entry * entry).sum::<f64>().sqrt();
    let thickness = if linear.determinant() < 0.0 { -1e-6 } else { 1e-6 } * size;
    (norm > 1e-12 * size * size).then(|| linear + cofactors * (thickness / norm))
}

/// Where the eye is among the objects, in render space, and how large they are together.
#[derive(Clone, Copy, Default)]
pub struct Focus {
    point: DVec3,
    size: f64,
}

impl Focus {
    /// Once the focus is this many units off, rounding reaches 1/4,000 of a typical object.
    const REACH: f64 = 2048.0;

    pub fn new(objects: Option<Bounds>, eye: Option<DVec3>) -> Self {
        objects.map_or(Self::default(), |all| Self {
            point: eye.unwrap_or_default().clamp(all.low, all.high),
            size: all.size(),
        })
    }

    /// Whether a space that was fitted at `anchor` no longer serves.
    pub fn has_left(self, anchor: Self) -> bool {
        let drift = self.point.distance(anchor.point).min(self.point.length());
        // Objects that are together less than a unit large are no longer typical of the space.
        drift > Self::REACH * self.size.min(1.0)
            || self.size < 1e-6 * anchor.size.min(1.0) && self.size > 0.0
    }
}
