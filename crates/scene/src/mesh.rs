//! Indexed triangles, valid by construction.

use glam::{Vec2, Vec3, Vec4};

use crate::error::check_length;
use crate::{SceneError, UvSet};

/// Triangles that face the side from which their corners run counter-clockwise.
///
/// Triangles with a corner that is not finite, or with no area, are never hit.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    normals: Option<Vec<Vec3>>,
    tangents: Option<Vec<Vec4>>,
    uvs: [Option<Vec<Vec2>>; 2],
    colors: Option<Vec<Vec4>>,
    face_materials: Option<Vec<u16>>,
    highest_material: u16,
}

impl Mesh {
    /// A flat-shaded mesh.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, SceneError> {
        let count = positions.len();
        match triangles.as_flattened().iter().find(|&&index| index as usize >= count) {
            Some(&index) => Err(SceneError::VertexOutOfRange { index, count }),
            None => Ok(Self { positions, triangles, ..Self::default() }),
        }
    }

    /// Adds a shading normal for each vertex.
    pub fn with_normals(mut self, normals: Vec<Vec3>) -> Result<Self, SceneError> {
        self.normals = self.per_vertex("normals", normals)?;
        Ok(self)
    }

    /// Adds a tangent for each vertex, as in glTF: the bitangent is `normal.cross(xyz) * w`.
    ///
    /// Without tangents, normal maps follow each triangle's own texture coordinates.
    pub fn with_tangents(mut self, tangents: Vec<Vec4>) -> Result<Self, SceneError> {
        self.tangents = self.per_vertex("tangents", tangents)?;
        Ok(self)
    }

    /// Adds texture coordinates for each vertex. (0, 0) is a texture's top left corner.
    pub fn with_uvs(mut self, set: UvSet, uvs: Vec<Vec2>) -> Result<Self, SceneError> {
        self.uvs[set as usize] = self.per_vertex("texture coordinates", uvs)?;
        Ok(self)
    }

    /// Adds a linear RGBA colour from 0 to 1 for each vertex. It multiplies base colour and opacity.
    pub fn with_colors(mut self, colors: Vec<Vec4>) -> Result<Self, SceneError> {
        self.colors = self.per_vertex("colours", colors)?;
        Ok(self)
    }

    /// Gives each triangle an index into its [`Object`](crate::Object)'s materials.
    pub fn with_face_materials(mut self, indices: Vec<u16>) -> Result<Self, SceneError> {
        check_length("face materials", self.triangles.len(), indices.len())?;
        self.highest_material = indices.iter().copied().max().unwrap_or(0);
        self.face_materials = Some(indices);
        Ok(self)
    }

    /// This mesh with flat faces.
    #[must_use]
    pub fn without_normals(self) -> Self {
        Self { normals: None, ..self }
    }

    /// The vertices' positions.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The vertices' positions, to move them.
    pub fn positions_mut(&mut self) -> &mut [Vec3] {
        &mut self.positions
    }

    /// Each triangle's three vertices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The positions of one triangle's corners. Panics if there is no such triangle.
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|vertex| self.positions[vertex as usize])
    }

    /// The vertices' shading normals.
    pub fn normals(&self) -> Option<&[Vec3]> {
        self.normals.as_deref()
    }

    /// The vertices' tangents.
    pub fn tangents(&self) -> Option<&[Vec4]> {
        self.tangents.as_deref()
    }

    /// The vertices' texture coordinates.
    pub fn uvs(&self, set: UvSet) -> Option<&[Vec2]> {
        self.uvs[set as usize].as_deref()
    }

    /// The vertices' colours.
    pub fn colors(&self) -> Option<&[Vec4]> {
        self.colors.as_deref()
    }

    /// The index of one triangle's material among its object's. Panics if there is no such triangle.
    pub fn face_material(&self, triangle: usize) -> usize {
        self.face_materials.as_ref().map_or(0, |indices| indices[triangle].into())
    }

    /// How many materials an object needs to draw this mesh.
    pub fn material_count(&self) -> usize {
        usize::from(self.highest_material) + 1
    }

    fn per_vertex<T>(
        &self,
        what: &'static str,
        values: Vec<T>,
    ) -> Result<Option<Vec<T>>, SceneError> {
        check_length(what, self.positions.len(), values.len())?;
        Ok(Some(values))
    }
}
