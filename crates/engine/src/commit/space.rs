//! Render space: the world, moved and scaled so that 32-bit floats serve what is looked at.

use glam::{BVec3, DAffine3, DVec3};

/// A box, in 64-bit floats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: DVec3,
    pub high: DVec3,
}

impl Bounds {
    /// The bounds of the finite `points`, if there are any.
    pub fn around(points: impl Iterator<Item = DVec3>) -> Option<Self> {
        points
            .filter(|point| point.is_finite())
            .map(|low| Self { low, high: low })
            .reduce(Self::join)
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn centre(self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    pub fn size(self) -> f64 {
        (self.high - self.low).max_element()
    }

    pub fn corners(self) -> impl Iterator<Item = DVec3> {
        (0..8).map(move |i| {
            DVec3::select(BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0), self.high, self.low)
        })
    }

    /// The bounds of this box's image, if that is finite.
    pub fn transformed(self, transform: DAffine3) -> Option<Self> {
        let centre = transform.transform_point3(self.centre());
        let half = transform.matrix3.abs() * (self.high - self.low) / 2.0;
        (centre.is_finite() && half.is_finite())
            .then_some(Self { low: centre - half, high: centre + half })
    }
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
    /// Once the focus is this many units from the origin, rounding reaches 1/30,000 of a typical
    /// object.
    const REACH: f64 = 256.0;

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

    /// Whether this space is about as good as the `ideal` one.
    pub fn serves_as(self, ideal: Self) -> bool {
        self.origin.distance(ideal.origin) < Self::REACH * ideal.unit
    }

    pub fn point(self, world: DVec3) -> DVec3 {
        (world - self.origin) / self.unit
    }

    /// The transform into render space, from one into the world.
    pub fn transform(self, world_from_object: DAffine3) -> DAffine3 {
        DAffine3 {
            matrix3: world_from_object.matrix3 / self.unit,
            translation: self.point(world_from_object.translation),
        }
    }
}
