//! Boxes around a mesh that bound a turned instance of it more tightly than one box would.

use glam::{Affine3A, Vec3A, Vec4};

use super::{Aabb, union};

/// The boxes of a root's children, four at a time: their centres' x, y and z, and their half sizes'.
#[derive(Clone, PartialEq)]
pub struct Hull {
    groups: Vec<[Vec4; 6]>,
    /// The greatest magnitude of any coordinate.
    reach: f32,
}

impl Hull {
    /// None if no box is valid.
    pub fn new(boxes: &[Aabb]) -> Option<Self> {
        let boxes: Vec<Aabb> = boxes.iter().copied().filter(Aabb::valid).collect();
        let group = |four: &[Aabb]| {
            let part = |row: usize, lane: usize| {
                let Aabb { min, max } = four[lane % four.len()];
                (if row < 3 { 0.5 * max + 0.5 * min } else { 0.5 * max - 0.5 * min })[row % 3]
            };
            std::array::from_fn(|row| Vec4::from_array(std::array::from_fn(|lane| part(row, lane))))
        };
        let all = union(boxes.iter().copied());
        let reach = all.min.abs().max(all.max.abs()).max_element();
        all.valid().then(|| Self { groups: boxes.chunks(4).map(group).collect(), reach })
    }

    /// A box around its image, with room for rounding.
    #[inline]
    pub fn under(&self, Affine3A { matrix3, translation }: Affine3A) -> Aabb {
        let rows = matrix3.transpose();
        let side = |row: Vec3A| {
            let (mut low, mut high, size) = (Vec4::MAX, Vec4::MIN, row.abs());
            for &[x, y, z, across, up, deep] in &self.groups {
                let centre = x * row.x + y * row.y + z * row.z;
                let half = across * size.x + up * size.y + deep * size.z;
                (low, high) = (low.min(centre - half), high.max(centre + half));
            }
            (low.min_element(), high.max_element(), size.element_sum())
        };
        let (x, y, z) = (side(rows.x_axis), side(rows.y_axis), side(rows.z_axis));
        let margin = 8.0
            * f32::EPSILON
            * (self.reach * x.2.max(y.2).max(z.2) + translation.abs().max_element());
        Aabb::new(
            Vec3A::new(x.0, y.0, z.0) + translation - margin,
            Vec3A::new(x.1, y.1, z.1) + translation + margin,
        )
    }
}
