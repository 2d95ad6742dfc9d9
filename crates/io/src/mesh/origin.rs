//! Keeps the precision of meshes that lie far from their origin, as surveys do.

use glam::{DVec3, Vec3};

/// A mesh that is this many of its own sizes away would lose four bits as 32-bit floats.
const FAR: f64 = 16.0;

/// What to subtract from `points` before narrowing them: their middle if that is far, and else 0.
pub(crate) fn origin_of(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let (low, high) = (points.filter(|point| point.as_vec3().is_finite()))
        .fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), own| {
            (low.min(own), high.max(own))
        });
    let middle = low.midpoint(high);
    let is_far = middle.is_finite() && middle.abs().max_element() > FAR * low.distance(high);
    if is_far { middle } else { DVec3::ZERO }
}

/// The points from their origin, and that origin, which a node's transform must carry.
pub(crate) fn narrow(points: &[DVec3]) -> (Vec<Vec3>, DVec3) {
    let origin = origin_of(points.iter().copied());
    (points.iter().map(|&point| (point - origin).as_vec3()).collect(), origin)
}
