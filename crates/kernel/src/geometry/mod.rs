//! Rays, triangles, packed meshes, and the surface at a hit.

pub mod instance;
pub mod intersect;
pub mod mesh;
pub mod surface;

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use crate::math::{Vec2, Vec3};

/// Stands for infinity as a ray's reach, which shaders cannot spell.
pub const FAR: f32 = 1e30;

/// The reach of a camera's ray.
pub const SEEING: f32 = 1.25 * FAR;

/// The reach of a camera's ray that every blended surface stops, to be split there.
pub const SPLITTING: f32 = 1.5 * FAR;

/// What traversal reads of a path or of a shadow ray.
#[derive(Clone, Copy, Value)]
pub struct Ray<L: Lanes> {
    /// Already clear of the surface that the ray leaves.
    pub origin: Vec3<L>,
    /// Hits count up to this distance.
    pub reach: Float<L>,
    /// A unit vector.
    pub direction: Vec3<L>,
    /// The sample's place in its [`Batch`](crate::context::Batch).
    pub slot: Uint<L>,
}

#[kernel]
impl<L: Lanes> Ray<L> {
    /// Whether it can be traced. One that is not finite would pass every box, and visit all of a tree.
    pub fn is_sound(&self) -> Mask<L> {
        let sum = self.origin.dot(self.direction) + self.reach;
        sum.is_finite() & self.direction.length_squared().gt(0.5) & self.reach.gt(0.0)
    }
}

/// What traversal finds.
#[derive(Clone, Copy, Value)]
pub struct Hit<L: Lanes> {
    /// The address of the [`Instance`](instance::Instance), or 0 for a miss.
    pub instance: Uint<L>,
    /// The triangle's index in its mesh.
    pub triangle: Uint<L>,
    /// The weights of its second and third corners.
    pub barycentric: Vec2<L>,
}
