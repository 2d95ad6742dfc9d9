//! A mesh's arrays, while they can still be repaired and rearranged.

use glam::{Vec2, Vec3, Vec4};
use raywright_scene::{Mesh, SceneError, UvSet};

/// Triangles whose corners are in range, and one value of each attribute for each vertex.
pub(super) struct Parts {
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) positions: Vec<Vec3>,
    pub(super) normals: Option<Vec<Vec3>>,
    pub(super) tangents: Option<Vec<Vec4>>,
    pub(super) uvs: [Option<Vec<Vec2>>; 2],
    pub(super) colors: Option<Vec<Vec4>>,
}

impl Parts {
    /// Leaves only finite values, and colours from 0 to 1.
    pub(super) fn repair(&mut self, flaws: &mut Vec<&'static str>) {
        let positions = &self.positions;
        if !positions.iter().all(|position| position.is_finite()) {
            self.triangles.retain(|t| t.iter().all(|&v| positions[v as usize].is_finite()));
            flaws.push("triangles with a corner that is not finite are left out");
        }
        // The specification has tangents ignored where there are no normals.
        if self.normals.is_none() {
            self.tangents = None;
        }
        let [first_uvs, second_uvs] = &mut self.uvs;
        for (floats, flaw) in [
            (floats(&mut self.normals), "normals that are not finite are set to 0"),
            (floats(&mut self.tangents), "tangents that are not finite are set to 0"),
            (floats(first_uvs), "TEXCOORD_0 values that are not finite are set to 0"),
            (floats(second_uvs), "TEXCOORD_1 values that are not finite are set to 0"),
            (floats(&mut self.colors), "colours that are not finite are set to 0"),
        ] {
            if !floats.iter().all(|value| value.is_finite()) {
                floats.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
                flaws.push(flaw);
            }
        }
        let colors = floats(&mut self.colors);
        if !colors.iter().all(|value| (0.0..=1.0).contains(value)) {
            colors.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
            flaws.push("colours are clamped to the range from 0 to 1");
        }
    }

    /// Appends a copy of a vertex, and returns its number.
    pub(super) fn duplicate(&mut self, vertex: u32) -> u32 {
        let range = vertex as usize..=vertex as usize;
        for values in self.normals.iter_mut().chain([&mut self.positions]) {
            values.extend_from_within(range.clone());
        }
        for values in self.tangents.iter_mut().chain(&mut self.colors) {
            values.extend_from_within(range.clone());
        }
        for values in self.uvs.iter_mut().flatten() {
            values.extend_from_within(range.clone());
        }
        self.positions.len() as u32 - 1
    }

    pub(super) fn into_mesh(self) -> Result<Mesh, SceneError> {
        let mut mesh = Mesh::new(self.positions, self.triangles)?;
        if let Some(mut normals) = self.normals {
            // Quantised normals are only near unit length.
            normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
            mesh = mesh.with_normals(normals)?;
        }
        if let Some(tangents) = self.tangents {
            mesh = mesh.with_tangents(tangents)?;
        }
        for (set, uvs) in [UvSet::First, UvSet::Second].into_iter().zip(self.uvs) {
            if let Some(uvs) = uvs {
                mesh = mesh.with_uvs(set, uvs)?;
            }
        }
        if let Some(colors) = self.colors {
            mesh = mesh.with_colors(colors)?;
        }
        Ok(mesh)
    }
}

fn floats<T: bytemuck::Pod>(values: &mut Option<Vec<T>>) -> &mut [f32] {
    bytemuck::cast_slice_mut(values.as_deref_mut().unwrap_or_default())
}
