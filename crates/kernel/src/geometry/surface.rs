//! The position and normals at a point of a triangle, and how far rays must start from it.

use raywright_lanes::{Float, Lanes, Mask, Memory, Value, kernel};

use super::instance::Instance;
use super::mesh::{Triangle, each, flags};
use crate::math::{TINY, Vec2, Vec3, interpolate};

/// A point of a triangle, in render space. Normals point to the triangle's front.
#[derive(Clone, Copy, Value)]
pub struct Surface<L: Lanes> {
    /// The point.
    pub position: Vec3<L>,
    /// The triangle's own unit normal.
    pub normal: Vec3<L>,
    /// The unit normal blended from the vertices'.
    pub shading_normal: Vec3<L>,
    /// From the first corner to the second and to the third.
    pub edges: (Vec3<L>, Vec3<L>),
    /// The triangle's area.
    pub area: Float<L>,
    /// Rays that start this far along `normal` cannot meet the triangle's plane by rounding.
    pub clearance: Float<L>,
    /// How far along `normal` the curved surface lies that the vertices' normals stand for.
    pub bulge: Float<L>,
}

/// The triangle's own unit normal, area and clearance.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "as in `Surface`")]
pub struct Plane<L: Lanes> {
    pub normal: Vec3<L>,
    pub edges: (Vec3<L>, Vec3<L>),
    pub area: Float<L>,
    pub clearance: Float<L>,
    /// How much the instance stretches lengths across the plane.
    pub thickening: Float<L>,
}

/// The size of a triangle, as the ray-triangle test's rounding sees it.
struct Shape<L: Lanes> {
    normal: Vec3<L>,
    longest: Float<L>,
    /// Twice the area, over the square of the longest edge: near 0 for a sliver.
    fullness: Float<L>,
}

#[kernel]
impl<L: Lanes> Shape<L> {
    fn new((first, second): (Vec3<L>, Vec3<L>)) -> Self {
        let longest = first.abs().max(second.abs()).max_element().max(TINY);
        let inverse = 1.0 / longest;
        let cross = (first * inverse).cross(second * inverse);
        let fullness = cross.length().max(TINY);
        Self { normal: cross / fullness, longest, fullness }
    }

    /// The test's error across the plane, in units of rounding. Its edge functions cancel in a
    /// sliver, which moves the hit along the triangle and so along the ray.
    fn error(&self) -> Float<L> {
        self.longest * (0.5 / self.fullness.max(1.0 / 4096.0) + 2.0)
    }
}

#[kernel]
impl<L: Lanes> Plane<L> {
    /// The plane of the triangle with these corners in `instance`'s mesh.
    pub fn new(instance: &Instance<L>, [a, b, c]: [Vec3<L>; 3]) -> Self {
        let own_edges = (b - a, c - a);
        let edges = (instance.linear.apply(own_edges.0), instance.linear.apply(own_edges.1));
        let (own, placed) = (Shape::new(own_edges), Shape::new(edges));
        let carried = instance.carry_normal(own.normal);
        let length = carried.length().max(TINY);
        let normal = carried / length;

        // Traversal may see the triangle in the mesh's space or in render space.
        let thickening = instance.determinant.abs() / (length * instance.normalizer);
        let test_error = placed.error().max(own.error() * thickening);
        let extent =
            instance.linear.map(|axis| axis.abs()).apply(a.abs().max(b.abs()).max(c.abs()));
        let position_error = extent.max_element() + normal.abs().dot(instance.translation.abs());
        let clearance = position_error.mul_add(3.0, test_error) * f32::EPSILON;
        Self {
            normal,
            edges,
            area: 0.5 * placed.fullness * placed.longest.squared(),
            clearance,
            thickening,
        }
    }
}

impl<L: Lanes> Surface<L> {
    /// The surface at barycentric coordinates `at`.
    #[kernel(call)]
    pub fn new(
        memory: Memory<'_, L>,
        active: Mask<L>,
        triangle: &Triangle<L>,
        at: Vec2<L>,
    ) -> Self {
        let (instance, vertices) = (&triangle.instance, triangle.vertices(memory, active));
        let corners = each(vertices, |vertex| vertex.position);
        let Plane { normal, edges, area, clearance, thickening } = Plane::new(instance, corners);
        let point = interpolate(corners, at);
        let flat = (normal, Float::of(0.0));
        let (shading_normal, bulge) =
            active.when(instance.look.flags.has(flags::NORMALS), flat, |_| {
                let [a, b, c] =
                    each(vertices, |vertex| (vertex.normal.unpack(), vertex.position - point));
                let smooth =
                    instance.carry_normal(interpolate([a.0, b.0, c.0], at)).normalize_or(normal);
                // The mean height of the corners' tangent planes (Hanika 2021).
                let bulge =
                    interpolate([a.0.dot(a.1), b.0.dot(b.1), c.0.dot(c.1)], at) * thickening;
                // Files do hold normals that disagree with the winding.
                smooth.dot(normal).lt(0.0).select((-smooth, -bulge), (smooth, bulge))
            });
        Self {
            position: instance.carry_point(point),
            normal,
            shading_normal,
            edges,
            area,
            clearance,
            bulge,
        }
    }
}

/// Bends `shading_normal` just enough for `wo`'s mirror image to stay above the true surface (Keller
/// et al. 2017). Both normals are on `wo`'s side.
#[kernel]
pub fn keep_reflection_above<L: Lanes>(
    wo: Vec3<L>,
    shading_normal: Vec3<L>,
    normal: Vec3<L>,
) -> Vec3<L> {
    let mirrored = wo.reflect(shading_normal);
    let shortfall = (0.9 * wo.dot(normal)).min(0.01) - mirrored.dot(normal);
    let lifted = normal.mul_add(shortfall, mirrored).normalize();
    shortfall.gt(0.0).select((wo + lifted).normalize_or(normal), shading_normal)
}
