//! Builds a mesh from a primitive's accessors.

use bytemuck::cast_vec;
use raywright_scene::{SceneError, UvSet};

use super::accessor::{Accessor, claimed_count, sparse_count, unbacked_count};
use super::buffers::Buffers;
use super::draco;
use super::schema::{Document, Draco, Primitive};
use super::vertices::{Attributes, Vertices};
use crate::error::{At, Fault, refuse};
use crate::mesh::{Built, Deformation, Parts};

pub(super) fn uv_attribute(set: u32) -> String {
    format!("TEXCOORD_{set}")
}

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

    fn triangles(self, mut c: Vec<u32>) -> Vec<[u32; 3]> {
        let each = 0..self.triangle_count(c.len());
        match self {
            Self::List => {
                c.truncate(3 * each.end);
                // The cast needs the capacity, too, to be a whole number of triangles.
                c.shrink_to_fit();
                cast_vec(c)
            }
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
    pub(super) attributes: &'a Attributes,
    pub(super) targets: &'a [Attributes],
    pub(super) draco: Option<&'a Draco>,
    /// The numbers of the `TEXCOORD`s that become the mesh's two sets.
    pub(super) uv_sets: [u32; 2],
    /// The texture coordinates that a normal map reads.
    pub(super) normal_map_uvs: Option<UvSet>,
}

impl Recipe<'_> {
    /// As the file claims.
    pub(super) fn triangle_count(&self, document: &Document) -> usize {
        self.topology
            .triangle_count(claimed_count(document, self.indices.unwrap_or(self.positions)))
    }

    /// The corners that no stored bytes vouch for.
    pub(super) fn unbacked_size(&self, document: &Document) -> usize {
        let corners = self.indices.unwrap_or(self.positions);
        if self.draco.is_some() { 0 } else { unbacked_count(document, corners) }
    }

    /// The elements that its sparse accessors replace, but for those of its targets.
    pub(super) fn sparse_size(&self, document: &Document) -> usize {
        let accessors = self.attributes.values().chain(&self.indices);
        accessors.map(|&index| sparse_count(document, index)).fold(0, usize::saturating_add)
    }

    /// The most shifts and influences that it can have.
    pub(super) fn deformation_size(&self, document: &Document) -> usize {
        let shifts = self.targets.iter().flat_map(Attributes::values).map(|&index| {
            let stored = claimed_count(document, index) - unbacked_count(document, index);
            stored.max(sparse_count(document, index))
        });
        let joints = self.attributes.iter().filter(|(name, _)| name.starts_with("JOINTS_"));
        // Draco's vertices are held to its triangles, and not to what their accessors claim.
        let least = self.draco.map_or(0, |_| self.triangle_count(document).saturating_mul(3));
        let influences =
            joints.map(|(_, &index)| claimed_count(document, index).max(least).saturating_mul(4));
        shifts.chain(influences).fold(0, usize::saturating_add)
    }

    pub(super) fn build(&self, buffers: &Buffers) -> Result<Built, Fault> {
        let mut flaws = Vec::new();
        let most_triangles = self.triangle_count(buffers.document);
        let decoded = self.draco.map(|packed| draco::decode(buffers, packed, most_triangles));
        let mut decoded = decoded.transpose().at("the Draco data")?;
        // Draco decodes a strip as a list.
        let topology = if decoded.is_some() { Topology::List } else { self.topology };
        let decoded_corners = decoded.as_mut().map(|own| std::mem::take(&mut own.corners));
        let mut source = Vertices { buffers, decoded: decoded.as_ref(), count: 0, selection: None };
        let positions = source.open("POSITION", self.positions, &["VEC3"])?;
        let count = positions.count();
        let mut corners = match (decoded_corners, self.indices) {
            (Some(corners), _) => corners,
            (_, Some(index)) => Accessor::open(buffers, index, &["SCALAR"])
                .and_then(|a| a.indices())
                .at("indices")?,
            _ => (0..count as u32).collect(),
        };
        if let Some(&index) = corners.iter().find(|&&index| index as usize >= count) {
            return Err(SceneError::VertexOutOfRange { index, count }.into());
        }
        if topology == Topology::List && !corners.len().is_multiple_of(3) {
            flaws.push("its last triangle is incomplete, and is left out");
        }
        // Many primitives may each use a little of one large accessor.
        let selection = (corners.len() < count).then(|| renumber(&mut corners));
        (source.count, source.selection) = (count, selection.as_deref());

        let own = self.attributes;
        let [first_uvs, second_uvs] =
            self.uv_sets.map(|set| source.read::<2, _>(own, &uv_attribute(set), &["VEC2"]));
        let is_geometric =
            |name: &String| ["POSITION", "NORMAL", "TANGENT"].contains(&name.as_str());
        if !self.targets.iter().flat_map(Attributes::keys).all(is_geometric) {
            flaws.push("morphs of texture coordinates and colours are ignored");
        }
        // Targets are not compressed, so their vertices are in the order that Draco decodes.
        let plain = Vertices { decoded: None, ..source };
        let targets = self.targets.iter().enumerate();
        let targets =
            targets.map(|(index, own)| plain.shifts(own).at(format_args!("targets[{index}]")));
        let parts = Parts {
            triangles: topology.triangles(corners),
            positions: cast_vec(positions.floats::<3>(source.selection)),
            normals: source.read::<3, _>(own, "NORMAL", &["VEC3"])?,
            tangents: source.read::<4, _>(own, "TANGENT", &["VEC4"])?,
            uvs: [first_uvs?, second_uvs?],
            colors: source.read::<4, _>(own, "COLOR_0", &["VEC3", "VEC4"])?,
            deformation: Deformation {
                targets: targets.collect::<Result<_, _>>()?,
                influences: source.influences(own)?,
            },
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
