//! Decodes a primitive of `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex,
};

use super::buffers::Buffers;
use super::schema::{Component, Draco};
use crate::error::{At, Fault, refuse};
use crate::limits;

/// More than the attributes of three vertices take in any real file.
const MOST_BYTES_A_TRIANGLE: u64 = 1024;

pub(super) struct Decoded<'a> {
    pub(super) corners: Vec<u32>,
    ids: &'a BTreeMap<String, u32>,
    /// By id, which any number of names may share.
    values: BTreeMap<u32, Values>,
}

impl Decoded<'_> {
    pub(super) fn attribute(&self, name: &str) -> Option<&Values> {
        self.values.get(self.ids.get(name)?)
    }
}

/// One packed element for each vertex.
pub(super) struct Values {
    pub(super) bytes: Vec<u8>,
    pub(super) component: Component,
    pub(super) width: usize,
}

/// The stream is held to the `triangles` that its accessor claims, which count towards the limits.
pub(super) fn decode<'a>(
    buffers: &Buffers,
    packed: &'a Draco,
    triangles: usize,
) -> Result<Decoded<'a>, Fault> {
    // Encoders drop and add a few, and exporters do not always count again.
    let most = (triangles as u64).saturating_mul(2).saturating_add(64);
    let bytes = most.saturating_mul(MOST_BYTES_A_TRIANGLE).min(limits::DECOMPRESSED_BYTES.most());
    let limits =
        DecodeLimits::default().with_max_faces(most).with_max_points(most.saturating_mul(3));
    let mut stream = DecoderBuffer::new(buffers.view(packed.buffer_view)?.0)
        .with_limits(limits.with_max_decoded_bytes(bytes));
    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut stream, &mut mesh)?;
    let (mut values, mut size) = (BTreeMap::new(), 0);
    for (name, &id) in &packed.attributes {
        let Some(attribute) = mesh.attribute_by_unique_id(id) else {
            refuse!("{name}: there is no attribute {id}");
        };
        if let Entry::Vacant(entry) = values.entry(id) {
            size += entry.insert(expand(attribute, mesh.num_points()).at(name)?).bytes.len();
            if size as u64 > bytes {
                refuse!("its attributes are too large for {triangles} triangles");
            }
        }
    }
    Ok(Decoded {
        corners: mesh.faces().iter().flatten().map(|point| point.0).collect(),
        ids: &packed.attributes,
        values,
    })
}

/// Draco stores equal values once.
fn expand(attribute: &PointAttribute, points: usize) -> Result<Values, Fault> {
    let component = match attribute.data_type() {
        DataType::Int8 => Component::I8,
        DataType::Uint8 => Component::U8,
        DataType::Int16 => Component::I16,
        DataType::Uint16 => Component::U16,
        DataType::Uint32 => Component::U32,
        DataType::Float32 => Component::F32,
        other => refuse!("{other:?} is not a component type of glTF"),
    };
    let (width, stride) = (attribute.num_components().into(), attribute.byte_stride() as usize);
    let size = width * component.size();
    limits::DECOMPRESSED_BYTES.check([points.saturating_mul(size)])?;
    let mut bytes = Vec::with_capacity(points * size);
    for point in 0..points as u32 {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).saturating_mul(stride);
        match attribute.buffer().data().get(start..start.saturating_add(size)) {
            Some(value) => bytes.extend_from_slice(value),
            None => refuse!("vertex {point} has no value"),
        }
    }
    Ok(Values { bytes, component, width })
}
