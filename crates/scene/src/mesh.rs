//! Indexed triangles, valid by construction.

use std::ops::{Range, RangeBounds};

use glam::{Vec2, Vec3, Vec4};

use crate::error::check_length;
use crate::journal::{Entry, Journal, Mark, cover, within};
use crate::{SceneError, TextureMap, UvSet};

/// Triangles that face the side from which their corners run counter-clockwise.
///
/// Triangles with a corner that is not finite, or with no area, are never hit.
///
/// Methods that end in `_mut` borrow a range of vertices, and note it as edited. Moving vertices does
/// not change their normals. To change the number of vertices or triangles, assign a new mesh.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    normals: Option<Vec<Vec3>>,
    tangents: Option<Vec<Vec4>>,
    uvs: [Option<Vec<Vec2>>; 2],
    colors: Option<Vec<Vec4>>,
    face_materials: Option<Vec<u16>>,
    /// The number of triangles for each material, up to the last that has any.
    material_uses: Vec<usize>,
    displacement: Option<Displacement>,
    dynamic: bool,
    journal: Journal<MeshChange>,
}

/// Moves each vertex of a mesh along its normal, by `(texel - midlevel) * scale` of the mesh's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Displacement {
    /// The heights.
    pub map: TextureMap,
    /// The distance from a texel of 0 to one of 1.
    pub scale: f32,
    /// The texel that moves nothing.
    pub midlevel: f32,
}

/// What was edited in a [`Mesh`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MeshChange {
    /// The positions of these vertices.
    Positions(Range<usize>),
    /// Anything else of these vertices.
    Attributes(Range<usize>),
    /// A whole attribute, which may have come or gone.
    Layout,
    /// The materials of these triangles.
    FaceMaterials(Range<usize>),
    /// The corners of these triangles.
    Triangles(Range<usize>),
}

impl Entry for MeshChange {
    fn absorb(&mut self, other: &Self) -> bool {
        match (self, other) {
            (Self::Positions(own), Self::Positions(other))
            | (Self::Attributes(own), Self::Attributes(other))
            | (Self::FaceMaterials(own), Self::FaceMaterials(other))
            | (Self::Triangles(own), Self::Triangles(other)) => cover(own, other),
            (own, other) => own == other,
        }
    }
}

fn check_corners(triangles: &[[u32; 3]], count: usize) -> Result<(), SceneError> {
    let stray = triangles.as_flattened().iter().find(|&&index| index as usize >= count);
    stray.map_or(Ok(()), |&index| Err(SceneError::VertexOutOfRange { index, count }))
}

/// The methods for an optional array with a value for each vertex.
macro_rules! attribute {
    ($(#[doc = $doc:literal])* $what:literal, $type:ty, |$mesh:ident $(, $set:ident)?| $field:expr,
     $get:ident, $get_mut:ident, $replace:ident, $with:ident) => {
        $(#[doc = $doc])*
        pub fn $get(&self $(, $set: UvSet)?) -> Option<&[$type]> {
            let $mesh = self;
            $field.as_deref()
        }

        #[doc = concat!("Borrows a range of the ", $what, ".")]
        pub fn $get_mut(&mut self $(, $set: UvSet)?, range: impl RangeBounds<usize>) -> Result<&mut [$type], SceneError> {
            let $mesh = self;
            let values = $field.as_mut().ok_or(SceneError::NoSuchAttribute($what))?;
            let range = within(range, values.len())?;
            $mesh.journal.record(MeshChange::Attributes(range.clone()), values.len());
            Ok(&mut values[range])
        }

        #[doc = concat!("Adds, replaces or removes the ", $what, ".")]
        pub fn $replace(&mut self $(, $set: UvSet)?, values: Option<Vec<$type>>) -> Result<(), SceneError> {
            let $mesh = self;
            values.iter().try_for_each(|values| check_length($what, $mesh.positions.len(), values.len()))?;
            $field = values;
            $mesh.note(MeshChange::Layout);
            Ok(())
        }

        #[doc = concat!("This mesh with [", $what, "](Self::", stringify!($get), ").")]
        pub fn $with(mut self $(, $set: UvSet)?, values: Vec<$type>) -> Result<Self, SceneError> {
            self.$replace($($set,)? Some(values))?;
            Ok(self)
        }
    };
}

impl Mesh {
    /// A flat-shaded mesh.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, SceneError> {
        check_corners(&triangles, positions.len())?;
        Ok(Self { positions, triangles, ..Self::default() })
    }

    attribute!(
        /// The vertices' shading normals.
        "normals", Vec3, |mesh| mesh.normals, normals, normals_mut, set_normals, with_normals
    );

    attribute!(
        /// The vertices' tangents, as in glTF: the bitangent is `normal.cross(xyz) * w`.
        ///
        /// Without tangents, normal maps follow each triangle's own texture coordinates.
        "tangents", Vec4, |mesh| mesh.tangents, tangents, tangents_mut, set_tangents, with_tangents
    );

    attribute!(
        /// The vertices' texture coordinates. (0, 0) is a texture's top left corner.
        "texture coordinates", Vec2, |mesh, set| mesh.uvs[set as usize], uvs, uvs_mut, set_uvs, with_uvs
    );

    attribute!(
        /// The vertices' linear RGBA colours, from 0 to 1. They multiply base colour and opacity.
        "colours", Vec4, |mesh| mesh.colors, colors, colors_mut, set_colors, with_colors
    );

    /// This mesh with flat faces.
    #[must_use]
    pub fn without_normals(self) -> Self {
        Self { normals: None, journal: Journal::default(), ..self }
    }

    /// The vertices' positions.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Borrows a range of the positions.
    pub fn positions_mut(
        &mut self,
        range: impl RangeBounds<usize>,
    ) -> Result<&mut [Vec3], SceneError> {
        let range = within(range, self.positions.len())?;
        self.note(MeshChange::Positions(range.clone()));
        Ok(&mut self.positions[range])
    }

    /// Each triangle's three vertices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Replaces the triangles from `first` on.
    pub fn set_triangles(
        &mut self,
        first: usize,
        triangles: &[[u32; 3]],
    ) -> Result<(), SceneError> {
        let range = within(first..first.saturating_add(triangles.len()), self.triangles.len())?;
        check_corners(triangles, self.positions.len())?;
        self.triangles[range.clone()].copy_from_slice(triangles);
        self.note(MeshChange::Triangles(range));
        Ok(())
    }

    /// The positions of one triangle's corners. Panics if there is no such triangle.
    #[inline]
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        let [a, b, c] = self.triangles[triangle];
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// The index of one triangle's material among its [`Object`](crate::Object)'s.
    pub fn face_material(&self, triangle: usize) -> usize {
        self.face_materials.as_ref().map_or(0, |indices| indices[triangle].into())
    }

    /// Replaces the material indices of the triangles from `first` on. They start as 0.
    pub fn set_face_materials(&mut self, first: usize, indices: &[u16]) -> Result<(), SceneError> {
        let (count, uses) = (self.triangles.len(), &mut self.material_uses);
        let range = within(first..first.saturating_add(indices.len()), count)?;
        let all = self.face_materials.get_or_insert_with(|| {
            *uses = vec![count];
            vec![0; count]
        });
        for (old, &new) in all[range.clone()].iter_mut().zip(indices) {
            uses.resize(uses.len().max(usize::from(new) + 1), 0);
            uses[usize::from(std::mem::replace(old, new))] -= 1;
            uses[usize::from(new)] += 1;
        }
        while uses.pop_if(|uses| *uses == 0).is_some() {}
        self.note(MeshChange::FaceMaterials(range));
        Ok(())
    }

    /// This mesh with a material index for each triangle.
    pub fn with_face_materials(mut self, indices: Vec<u16>) -> Result<Self, SceneError> {
        check_length("face materials", self.triangles.len(), indices.len())?;
        self.set_face_materials(0, &indices)?;
        Ok(self)
    }

    /// How many materials an object needs to draw this mesh.
    pub fn material_count(&self) -> usize {
        self.material_uses.len().max(1)
    }

    /// Its displacement.
    pub fn displacement(&self) -> Option<&Displacement> {
        self.displacement.as_ref()
    }

    /// Sets its displacement, which moves the vertices that there are: [subdivide](Self::subdivided) a
    /// coarse mesh first. Vertices in one place stay together, and normals follow the new surface.
    pub fn set_displacement(
        &mut self,
        displacement: Option<Displacement>,
    ) -> Result<(), SceneError> {
        if let Some(own) = &displacement {
            crate::error::Domain::Finite.check("a displacement", &[own.scale, own.midlevel])?;
            own.map.validate()?;
        }
        if displacement != self.displacement {
            (self.displacement, self.journal) = (displacement, Journal::default());
        }
        Ok(())
    }

    /// Whether it was declared [dynamic](Self::into_dynamic).
    pub fn is_dynamic(&self) -> bool {
        self.dynamic
    }

    /// This mesh, declared to deform or move often. It gets a tree of its own from the start, and one
    /// that is quick to build, so that its first edit costs no more than later ones.
    #[must_use]
    pub fn into_dynamic(self) -> Self {
        Self { dynamic: true, journal: Journal::default(), ..self }
    }

    /// The present moment, for [`changes_since`](Self::changes_since).
    pub fn mark(&self) -> Mark {
        self.journal.mark()
    }

    /// The edits after `mark`, or None if anything may have changed.
    pub fn changes_since(&self, mark: Mark) -> Option<impl Iterator<Item = MeshChange>> {
        self.journal.since(mark)
    }

    fn note(&mut self, change: MeshChange) {
        self.journal.record(change, self.positions.len());
    }
}
