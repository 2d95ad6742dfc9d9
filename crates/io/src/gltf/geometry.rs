//! Builds a mesh from a primitive's accessors.

use std::collections::BTreeMap;

use bytemuck::cast_vec;
use raywright_scene::{SceneError, UvSet};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::schema::{self, Document, Primitive};
use crate::error::{At, Fault, refuse};
use crate::mesh::{Built, Parts};

pub(super) const UV_ATTRIBUTES: [&str; 2] = ["TEXCOORD_0", "TEXCOORD_1"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Topology {
    List,
    Strip,
    Fan,
}

impl Topology {
    /// `None` for points and lines.
    pub(super) fn of(primitive: &Primitive) -> Result<Option<Self>, Fault> {
        match primitive.mode {
            Some(0..=3) => Ok(None),
            Some(4) | None => Ok(Some(Self::List)),
            Some(5) => Ok(Some(Self::Strip)),
            Some(6) => Ok(Some(Self::Fan)),
            Some(mode) => refuse!("{mode} is not a primitive mode"),
        }
    }

    fn triangle_count(self, corners: usize) -> usize {
        if self == Self::List { corners / 3 } else { corners.saturating_sub(2) }
    }

    fn triangles(self, c: &[u32]) -> Vec<[u32; 3]> {
        let each = 0..self.triangle_count(c.len());
        match self {
            Self::List => c.as_chunks().0.to_vec(),
            Self::Strip => each.map(|i| [c[i], c[i + 1 + i % 2], c[i + 2 - i % 2]]).collect(),
            Self::Fan => each.map(|i| [c[i + 1], c[i + 2], c[0]]).collect(),
        }
    }
}

/// All that a mesh depends on. Primitives that agree on it share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Recipe<'a> {
    pub(super) topology: Topology,
    pub(super) positions: usize,
    pub(super) indices: Option<usize>,
    pub(super) attributes: &'a BTreeMap<String, usize>,
    /// The texture coordinates that a normal map reads.
    pub(super) normal_map_uvs: Option<UvSet>,
}

impl Recipe<'_> {
    /// As the file claims; 0 where `build` will refuse it.
    pub(super) fn triangle_count(&self, document: &Document) -> usize {
        let corners = document.get::<schema::Accessor>(self.indices.unwrap_or(self.positions));
        corners.map_or(0, |(accessor, _)| self.topology.triangle_count(accessor.count))
    }

    pub(super) fn build(&self, buffers: &Buffers) -> Result<Built, Fault> {
        let mut flaws = Vec::new();
        let positions = Accessor::open(buffers, self.positions, &["VEC3"]).at("POSITION")?;
        let count = positions.count();
        let mut corners = match self.indices {
            Some(index) => Accessor::open(buffers, index, &["SCALAR"])
                .and_then(|a| a.indices())
                .at("indices")?,
            None => (0..count as u32).collect(),
        };
        if let Some(&index) = corners.iter().find(|&&index| index as usize >= count) {
            return Err(SceneError::VertexOutOfRange { index, count }.into());
        }
        if self.topology == Topology::List && !corners.len().is_multiple_of(3) {
            flaws.push("its last triangle is incomplete, and is left out");
        }
        // Many primitives may each use a little of one large accessor.
        let selection = (corners.len() < count).then(|| renumber(&mut corners));
        let selection = selection.as_deref();
        let source = Vertices { buffers, attributes: self.attributes, count, selection };

        let parts = Parts {
            triangles: self.topology.triangles(&corners),
            positions: cast_vec(positions.floats::<3>(selection)),
            normals: source.read::<3, _>("NORMAL", &["VEC3"])?,
            tangents: source.read::<4, _>("TANGENT", &["VEC4"])?,
            uvs: [
                source.read::<2, _>(UV_ATTRIBUTES[0], &["VEC2"])?,
                source.read::<2, _>(UV_ATTRIBUTES[1], &["VEC2"])?,
            ],
            colors: source.read::<4, _>("COLOR_0", &["VEC3", "VEC4"])?,
            ..Parts::default()
        };
        let mut built = parts.build(self.normal_map_uvs)?;
        built.flaws.extend(flaws);
        Ok(built)
    }
}

/// Numbers the vertices that `corners` use from 0, and returns their old numbers in order.
fn renumber(corners: &mut [u32]) -> Vec<u32> {
    let mut used = corners.to_vec();
    used.sort_unstable();
    used.dedup();
    for corner in corners {
        *corner = used.partition_point(|vertex| vertex < corner) as u32;
    }
    used
}

struct Vertices<'a> {
    buffers: &'a Buffers<'a>,
    attributes: &'a BTreeMap<String, usize>,
    count: usize,
    selection: Option<&'a [u32]>,
}

impl Vertices<'_> {
    fn read<const N: usize, T: From<[f32; N]>>(
        &self,
        name: &str,
        shapes: &[&str],
    ) -> Result<Option<Vec<T>>, Fault> {
        let Some(&index) = self.attributes.get(name) else { return Ok(None) };
        let accessor = Accessor::open(self.buffers, index, shapes).at(name)?;
        if accessor.count() != self.count {
            refuse!("{name} has {} elements, but POSITION has {}", accessor.count(), self.count);
        }
        Ok(Some(accessor.floats(self.selection).into_iter().map(T::from).collect()))
    }
}
