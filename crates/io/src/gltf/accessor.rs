//! Reads typed elements out of buffer views: packed, interleaved, quantised or sparse.

use super::buffers::Buffers;
use super::draco::Values;
use super::schema::{self, Component, Document, Place, Sparse};
use crate::error::{At, Fault, refuse};
use crate::limits;

/// An accessor whose elements are all known to lie inside their views.
pub(super) struct Accessor<'a> {
    component: Component,
    is_normalized: bool,
    count: usize,
    place: Place<'a>,
    /// Components in an element.
    width: usize,
    dense: Option<Elements<'a>>,
    sparse: Option<(Vec<u32>, Elements<'a>)>,
}

/// Elements of `size` bytes that lie `stride` apart.
struct Elements<'a> {
    bytes: &'a [u8],
    size: usize,
    stride: usize,
}

impl<'a> Elements<'a> {
    fn new(
        (view, stride): (&'a [u8], Option<usize>),
        offset: usize,
        size: usize,
        count: usize,
    ) -> Result<Self, Fault> {
        let stride = stride.unwrap_or(size);
        if stride < size {
            refuse!("elements of {size} bytes do not fit a stride of {stride}");
        }
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        match view.get(offset..offset.saturating_add(length)) {
            Some(bytes) => Ok(Self { bytes, size, stride }),
            None => refuse!(
                "{count} elements from byte {offset} do not fit a buffer view of {} bytes",
                view.len()
            ),
        }
    }

    fn get(&self, index: u32) -> &[u8] {
        &self.bytes[index as usize * self.stride..][..self.size]
    }

    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.chunks(self.stride).map(|element| &element[..self.size])
    }
}

impl<'a> Accessor<'a> {
    /// Opens an accessor whose type must be one of `shapes`.
    pub(super) fn open(buffers: &'a Buffers, index: usize, shapes: &[&str]) -> Result<Self, Fault> {
        let mut accessor = Self::describe(buffers.document, index, shapes)?;
        let (spec, place) = buffers.document.get::<schema::Accessor>(index)?;
        let size = accessor.width * spec.component_type.size();
        let dense = match spec.buffer_view {
            Some(view) => buffers
                .view(view)
                .and_then(|view| Elements::new(view, spec.byte_offset, size, spec.count).map(Some)),
            None => limits::UNBACKED_ELEMENTS.check([spec.count]).map(|()| None),
        };
        accessor.dense = dense.at(place)?;
        let sparse = spec.sparse.as_ref().map(|s| open_sparse(buffers, s, size, spec.count));
        accessor.sparse = sparse.transpose().at(format_args!("{place}: sparse"))?;
        Ok(accessor)
    }

    /// The same for an accessor whose elements were decoded from Draco.
    pub(super) fn over(
        document: &'a Document,
        index: usize,
        shapes: &[&str],
        &Values { ref bytes, component, width }: &'a Values,
    ) -> Result<Self, Fault> {
        let described = Self::describe(document, index, shapes)?;
        if width != described.width {
            refuse!(
                "{} has {} components, but its Draco data has {width}",
                described.place,
                described.width
            );
        }
        let size = width * component.size();
        let dense = Some(Elements { bytes, size, stride: size });
        Ok(Self { component, count: bytes.len() / size, dense, ..described })
    }

    fn describe(document: &'a Document, index: usize, shapes: &[&str]) -> Result<Self, Fault> {
        let (spec, place) = document.get::<schema::Accessor>(index)?;
        let width = match (spec.shape.as_str(), shapes.contains(&spec.shape.as_str())) {
            ("SCALAR", true) => 1,
            ("VEC2", true) => 2,
            ("VEC3", true) => 3,
            ("VEC4", true) => 4,
            ("MAT4", true) => 16,
            (shape, _) => refuse!("{place} is {shape}, but must be {}", shapes.join(" or ")),
        };
        let (component, is_normalized) = (spec.component_type, spec.normalized);
        Ok(Self {
            component,
            is_normalized,
            count: spec.count,
            place,
            width,
            dense: None,
            sparse: None,
        })
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// The only elements that can be other than 0, unless a view holds them all.
    pub(super) fn replaced(&self) -> Option<&[u32]> {
        self.dense.is_none().then(|| self.sparse.as_ref().map_or(&[][..], |own| &own.0))
    }

    pub(super) fn indices(&self) -> Result<Vec<u32>, Fault> {
        let decode = index_decoder(self.component).at(self.place)?;
        Ok(self.read(None, decode))
    }

    /// The elements in `selection`, which is sorted and in range, or else all of them.
    /// A component that the accessor lacks is 1, as a colour's alpha must be.
    pub(super) fn floats<const N: usize>(&self, selection: Option<&[u32]>) -> Vec<[f32; N]> {
        // KHR_mesh_quantization keeps both of the lowest signed values at -1.
        let scale = |value: f32, most: f32| {
            if self.is_normalized { (value / most).max(-1.0) } else { value }
        };
        match self.component {
            Component::I8 => self.vectors(selection, |b| scale(i8::from_le_bytes(b).into(), 127.0)),
            Component::U8 => self.vectors(selection, |b| scale(u8::from_le_bytes(b).into(), 255.0)),
            Component::I16 => {
                self.vectors(selection, |b| scale(i16::from_le_bytes(b).into(), 32_767.0))
            }
            Component::U16 => {
                self.vectors(selection, |b| scale(u16::from_le_bytes(b).into(), 65_535.0))
            }
            Component::U32 => self.vectors(selection, |b| u32::from_le_bytes(b) as f32),
            Component::F32 => match (&self.dense, &self.sparse, selection) {
                (Some(dense), None, None) if self.width == N && dense.stride == dense.size => {
                    bytemuck::pod_collect_to_vec(dense.bytes)
                }
                _ => self.vectors(selection, f32::from_le_bytes),
            },
        }
    }

    fn vectors<const N: usize, const SIZE: usize>(
        &self,
        selection: Option<&[u32]>,
        decode: impl Fn([u8; SIZE]) -> f32,
    ) -> Vec<[f32; N]> {
        self.read(selection, |element| {
            let (components, _) = element.as_chunks();
            std::array::from_fn(|i| components.get(i).map_or(1.0, |&bytes| decode(bytes)))
        })
    }

    fn read<T: Clone>(&self, selection: Option<&[u32]>, decode: impl Fn(&[u8]) -> T) -> Vec<T> {
        let mut values = match (&self.dense, selection) {
            (Some(dense), None) => dense.iter().map(&decode).collect(),
            (Some(dense), Some(chosen)) => chosen.iter().map(|&i| decode(dense.get(i))).collect(),
            (None, _) => {
                let zero = decode(&vec![0; self.width * self.component.size()]);
                vec![zero; selection.map_or(self.count(), <[u32]>::len)]
            }
        };
        if let Some((targets, replacements)) = &self.sparse {
            for (target, replacement) in targets.iter().zip(replacements.iter()) {
                let slot = selection.map_or(Ok(*target as usize), |s| s.binary_search(target));
                if let Ok(slot) = slot {
                    values[slot] = decode(replacement);
                }
            }
        }
        values
    }
}

fn open_sparse<'a>(
    buffers: &'a Buffers,
    Sparse { count, indices, values }: &Sparse,
    size: usize,
    accessor_count: usize,
) -> Result<(Vec<u32>, Elements<'a>), Fault> {
    if *count > accessor_count {
        refuse!("it replaces {count} elements, but there are {accessor_count}");
    }
    let elements = |view, offset, size| Elements::new(buffers.view(view)?, offset, size, *count);
    let targets =
        elements(indices.buffer_view, indices.byte_offset, indices.component_type.size())?;
    let targets: Vec<u32> = targets.iter().map(index_decoder(indices.component_type)?).collect();
    if let Some(target) = targets.iter().find(|&&target| target as usize >= accessor_count) {
        refuse!("it replaces element {target}, but there are {accessor_count}");
    }
    Ok((targets, elements(values.buffer_view, values.byte_offset, size)?))
}

/// The elements that an accessor claims to have; 0 where opening it will fail.
pub(super) fn claimed_count(document: &Document, index: usize) -> usize {
    document.accessors.get(index).map_or(0, |accessor| accessor.count)
}

/// The same, if it has no buffer view.
pub(super) fn unbacked_count(document: &Document, index: usize) -> usize {
    document.accessors.get(index).filter(|own| own.buffer_view.is_none()).map_or(0, |own| own.count)
}

/// The elements that it claims to replace.
pub(super) fn sparse_count(document: &Document, index: usize) -> usize {
    document.accessors.get(index).and_then(|own| own.sparse.as_ref()).map_or(0, |own| own.count)
}

fn index_decoder(component: Component) -> Result<impl Fn(&[u8]) -> u32, Fault> {
    if !matches!(component, Component::U8 | Component::U16 | Component::U32) {
        refuse!("indices must be unsigned integers");
    }
    Ok(|bytes: &[u8]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte)))
}
