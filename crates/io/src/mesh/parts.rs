//! A mesh's arrays, while they can still be repaired and rearranged.

use glam::{Vec2, Vec3, Vec4};
use raywright_scene::animation::{Influence, Shift};
use raywright_scene::{Mesh, SceneError, UvSet};

use super::tangents;
use crate::error::Fault;

/// Triangles, and one value of each attribute for each vertex.
#[derive(Default)]
pub(crate) struct Parts {
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) positions: Vec<Vec3>,
    pub(crate) normals: Option<Vec<Vec3>>,
    pub(crate) tangents: Option<Vec<Vec4>>,
    pub(crate) uvs: [Option<Vec<Vec2>>; 2],
    pub(crate) colors: Option<Vec<Vec4>>,
    pub(crate) deformation: Deformation,
}

/// What moves a mesh's vertices.
#[derive(Clone, Default)]
pub(crate) struct Deformation {
    pub(crate) targets: Vec<Vec<Shift>>,
    pub(crate) influences: Vec<Influence>,
}

/// A mesh, and what was amiss with it.
pub(crate) struct Built {
    pub(crate) mesh: Mesh,
    pub(crate) deformation: Deformation,
    pub(crate) flaws: Vec<&'static str>,
}

impl Deformation {
    /// The number of its shifts and influences.
    pub(crate) fn size(&self) -> usize {
        self.targets.iter().map(Vec::len).sum::<usize>() + self.influences.len()
    }

    fn repair(&mut self, flaws: &mut Vec<&'static str>) {
        self.influences.retain(|influence| influence.weight != 0.0);
        let before = self.size();
        for shifts in &mut self.targets {
            shifts.retain(|own| (own.position + own.normal + own.tangent).is_finite());
        }
        self.influences.retain(|own| own.weight > 0.0 && own.weight.is_finite());
        if self.size() < before {
            flaws.push(
                "morphs that are not finite, and such or negative joint weights, are left out",
            );
        }
    }

    /// Makes the second vertex of each pair move as the first does.
    pub(super) fn repeat(&mut self, mut pairs: Vec<(u32, u32)>) {
        pairs.sort_unstable();
        let copies = |vertex: u32| {
            let own = &pairs[pairs.partition_point(|pair| pair.0 < vertex)..];
            own.iter().take_while(move |pair| pair.0 == vertex).map(|pair| pair.1)
        };
        for shifts in &mut self.targets {
            let more = shifts
                .iter()
                .flat_map(|&s| copies(s.vertex).map(move |vertex| Shift { vertex, ..s }));
            shifts.extend(Vec::from_iter(more));
        }
        let all = self.influences.iter();
        let more = all.flat_map(|&i| copies(i.vertex).map(move |vertex| Influence { vertex, ..i }));
        self.influences.extend(Vec::from_iter(more));
    }
}

impl Parts {
    /// `normal_map_uvs` are the coordinates that a normal map reads, if the mesh has one.
    pub(crate) fn build(mut self, normal_map_uvs: Option<UvSet>) -> Result<Built, Fault> {
        let count = self.positions.len();
        if let Some(&index) = self.triangles.as_flattened().iter().find(|&&i| i as usize >= count) {
            return Err(SceneError::VertexOutOfRange { index, count }.into());
        }
        let mut flaws = Vec::new();
        self.repair(&mut flaws);
        self.deformation.repair(&mut flaws);
        if let (None, Some(set)) = (&self.tangents, normal_map_uvs) {
            tangents::generate(&mut self, set as usize, &mut flaws)?;
        }
        let deformation = std::mem::take(&mut self.deformation);
        Ok(Built { mesh: self.into_mesh()?, deformation, flaws })
    }

    /// Leaves only finite values, and colours from 0 to 1.
    fn repair(&mut self, flaws: &mut Vec<&'static str>) {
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
            (floats(first_uvs), "texture coordinates that are not finite are set to 0"),
            (floats(second_uvs), "second texture coordinates that are not finite are set to 0"),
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

    fn into_mesh(self) -> Result<Mesh, SceneError> {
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
