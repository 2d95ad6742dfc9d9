//! The watertight ray-triangle test of Woop, Benthin and Wald (2013).

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use crate::math::{Vec2, Vec3};

/// Set beside an instance's address where a triangle may let rays through, so that traversal must
/// [ask](crate::material::coverage::stops_ray).
pub const CUTOUT: u32 = 1 << 31;

/// Set beside it where the triangle's corners were mirrored on their way into the tree.
pub const MIRRORED: u32 = 1;

/// Both of those.
pub const TAGS: u32 = CUTOUT | MIRRORED;

/// What both back ends prepare from a ray's direction before they traverse.
#[derive(Clone, Copy, Value)]
pub struct Slopes<L: Lanes> {
    /// One over each component, kept finite.
    pub inverse: Vec3<L>,
    /// The axis along which the direction is longest.
    pub major_axis: Uint<L>,
    /// The map that turns the direction into +Z, once the axes are [rolled](roll).
    pub shear: Vec3<L>,
}

#[kernel]
impl<L: Lanes> Slopes<L> {
    /// For a direction of any length but 0.
    pub fn new(direction: Vec3<L>) -> Self {
        let size = direction.abs();
        let longest = size.max_element();
        let other_axis = size.y.eq(longest).select(Uint::of(1), Uint::of(2));
        let major_axis = size.x.eq(longest).select(Uint::of(0), other_axis);
        let inverse = direction.map(|d| 1.0 / d.abs().max(longest * 1e-18).times_sign_of(d));
        let (rolled, z) = (roll(direction, major_axis), roll(inverse, major_axis).z);
        Self { inverse, major_axis, shear: Vec3::new(-rolled.x * z, -rolled.y * z, z) }
    }
}

/// `vector` with its components rotated so that `major_axis` comes last.
#[kernel]
pub fn roll<L: Lanes>(vector: Vec3<L>, major_axis: Uint<L>) -> Vec3<L> {
    let Vec3 { x, y, z } = vector;
    let other = major_axis.eq(1).select(Vec3::new(z, x, y), vector);
    major_axis.eq(0).select(Vec3::new(y, z, x), other)
}

/// Where a ray meets a triangle's plane.
#[derive(Clone, Copy, Value)]
pub struct Crossing<L: Lanes> {
    /// Whether that is inside the triangle, and within the ray's reach.
    pub hits: Mask<L>,
    /// In lengths of the ray's direction.
    pub distance: Float<L>,
    /// The weights of the second and third corners.
    pub barycentric: Vec2<L>,
    /// Whether the ray sees the corners run clockwise.
    pub is_back: Mask<L>,
}

/// Tests corners that are relative to the ray's origin and [rolled](roll).
#[kernel]
pub fn cross_triangle<L: Lanes>(
    [a, b, c]: [Vec3<L>; 3],
    shear: Vec3<L>,
    reach: Float<L>,
) -> Crossing<L> {
    let project = |p: Vec3<L>| Vec2::new(p.z.mul_add(shear.x, p.x), p.z.mul_add(shear.y, p.y));
    let (pa, pb, pc) = (project(a), project(b), project(c));
    // Sides are decided by comparing the two products, not by the sign of their difference. Shader
    // compilers fuse a difference into an fma, which rounds differently for an edge's two triangles.
    let edge = |p: Vec2<L>, q: Vec2<L>| {
        let (left, right) = (p.x * q.y, p.y * q.x);
        (left - right, left.ge(right), left.le(right))
    };
    let (ea, eb, ec) = (edge(pb, pc), edge(pc, pa), edge(pa, pb));
    let inside = (ea.1 & eb.1 & ec.1) | (ea.2 & eb.2 & ec.2);
    let area = ea.0 + eb.0 + ec.0;
    let barycentric = Vec2::new(eb.0, ec.0) / area;
    let depth = (b.z - a.z).mul_add(barycentric.x, (c.z - a.z).mul_add(barycentric.y, a.z));
    let distance = depth * shear.z;
    let hits = inside & area.ne(0.0) & distance.gt(0.0) & distance.lt(reach);
    Crossing { hits, distance, barycentric, is_back: area.times_sign_of(shear.z).gt(0.0) }
}
