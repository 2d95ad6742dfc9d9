//! What the camera sees where there is no object.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use crate::geometry::Ray;
use crate::math::{Rgb, Vec3};

/// The values of [`Background::kind`].
pub mod kind {
    /// What lights the scene.
    pub const ENVIRONMENT: u32 = 0;
    /// The same, on a ground under a dome.
    pub const GROUND: u32 = 1;
    /// A colour, times a picture if there is one.
    pub const PLATE: u32 = 2;
    /// Nothing.
    pub const TRANSPARENT: u32 = 3;
}

/// A background, in render space.
#[derive(Clone, Copy, Value)]
pub struct Background<L: Lanes> {
    /// Its [`kind`].
    pub kind: Uint<L>,
    /// The plate's colour.
    pub color: Rgb<L>,
    /// The address of the plate's [`Map`](crate::material::texture::Map), or 0.
    pub map: Uint<L>,
    /// The dome's centre, on the ground.
    pub centre: Vec3<L>,
    /// The dome's radius.
    pub radius: Float<L>,
    /// The height from which the environment is projected.
    pub height: Float<L>,
    /// Whether it leaves out ambient light.
    pub hides_ambient: Mask<L>,
}

#[kernel]
impl<L: Lanes> Background<L> {
    /// The direction in the environment of the point of the ground or the dome that `ray` reaches.
    pub fn project(&self, ray: &Ray<L>) -> Vec3<L> {
        let (from, direction) = (ray.origin - self.centre, ray.direction);
        let half_squared = self.radius.squared() - from.cross(direction).length_squared();
        let to_dome = half_squared.safe_sqrt() - from.dot(direction);
        let to_ground = from.y / (-direction.y).max(1e-12);
        let point = direction.mul_add(from.y.gt(0.0).select(to_dome.min(to_ground), to_dome), from);
        let seen = Vec3::new(point.x, point.y - self.height, point.z).normalize_or(direction);
        (half_squared.gt(0.0) & to_dome.gt(0.0)).select(seen, direction)
    }
}
