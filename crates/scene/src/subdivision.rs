//! Dividing each triangle into four.

use std::collections::HashMap;
use std::ops::{Add, Mul};

use crate::{Mesh, UvSet};

/// `values`, and then the mean of each of `edges`.
fn with_midpoints<T>(values: &[T], edges: &[[u32; 2]]) -> Vec<T>
where
    T: Copy + Add<Output = T> + Mul<f32, Output = T>,
{
    let means = edges.iter().map(|&[a, b]| (values[a as usize] + values[b as usize]) * 0.5);
    values.iter().copied().chain(means).collect()
}

impl Mesh {
    /// The same surface with four triangles for each of these. The old vertices come first.
    #[must_use]
    pub fn subdivided(&self) -> Self {
        let (mut midpoints, mut edges) = (HashMap::new(), Vec::new());
        let mut midpoint = |a: u32, b: u32| {
            *midpoints.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                edges.push([a, b]);
                (self.positions().len() + edges.len() - 1) as u32
            })
        };
        let divide = |&[a, b, c]: &[u32; 3]| {
            let (ab, bc, ca) = (midpoint(a, b), midpoint(b, c), midpoint(c, a));
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        };
        let triangles = Vec::from_iter(self.triangles().iter().flat_map(divide));
        let materials =
            Vec::from_iter((0..triangles.len()).map(|index| self.face_material(index / 4) as u16));
        let fill = |mut mesh: Self| {
            mesh.set_normals(self.normals().map(|own| with_midpoints(own, &edges)))?;
            mesh.set_tangents(self.tangents().map(|own| with_midpoints(own, &edges)))?;
            mesh.set_colors(self.colors().map(|own| with_midpoints(own, &edges)))?;
            for set in [UvSet::First, UvSet::Second] {
                mesh.set_uvs(set, self.uvs(set).map(|own| with_midpoints(own, &edges)))?;
            }
            mesh.set_displacement(self.displacement().copied())?;
            let mesh = if self.is_dynamic() { mesh.into_dynamic() } else { mesh };
            if self.material_count() > 1 { mesh.with_face_materials(materials) } else { Ok(mesh) }
        };
        Self::new(with_midpoints(self.positions(), &edges), triangles)
            .and_then(fill)
            .expect("it is as valid as this")
    }
}
