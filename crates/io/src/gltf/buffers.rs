//! The bytes of buffer views, fetched and decompressed when first used.

use std::sync::{Arc, OnceLock};

use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, Filter, Mode};

use super::schema::{Buffer, BufferView, Document, Meshopt};
use super::uri;
use crate::error::{At, Fault, refuse};
use crate::limits;
use crate::model::Source;
use crate::resolver::Contents;

type Lazy = OnceLock<Result<Arc<Vec<u8>>, Fault>>;

/// A document with its binary data.
pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    pub(super) source: &'a Source<'a>,
    glb_chunk: Option<&'a [u8]>,
    contents: Contents,
    fetched: Vec<Lazy>,
    decompressed: Vec<Lazy>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        document: &'a Document,
        glb_chunk: Option<&'a [u8]>,
        source: &'a Source<'a>,
    ) -> Result<Self, Fault> {
        let packed =
            document.buffer_views.iter().filter_map(|view| view.extensions.meshopt.as_ref());
        limits::ALL_DECOMPRESSED_BYTES
            .check(packed.map(|own| own.count.saturating_mul(own.byte_stride)))?;
        let fetched = vec![Lazy::new(); document.buffers.len()];
        let decompressed = vec![Lazy::new(); document.buffer_views.len()];
        Ok(Self {
            document,
            source,
            glb_chunk,
            contents: Contents::default(),
            fetched,
            decompressed,
        })
    }

    /// A view's bytes, and its stride if it states one.
    pub(super) fn view(&self, index: usize) -> Result<(&[u8], Option<usize>), Fault> {
        let (view, place) = self.document.get::<BufferView>(index)?;
        let bytes = match &view.extensions.meshopt {
            Some(packed) => {
                force(&self.decompressed[index], || self.decompress(packed).map(Arc::new))
            }
            None => self.range(view.buffer, view.byte_offset, view.byte_length),
        };
        Ok((bytes.at(place)?, view.byte_stride))
    }

    fn range(&self, index: usize, offset: usize, length: usize) -> Result<&[u8], Fault> {
        let (buffer, place) = self.document.get::<Buffer>(index)?;
        let bytes = match (&buffer.uri, self.glb_chunk) {
            (Some(uri), _) => {
                let fetch =
                    || Ok(self.contents.share(uri::fetch_buffer(uri, self.source.resolver)?));
                force(&self.fetched[index], fetch).at(place)?
            }
            (None, Some(chunk)) if index == 0 => chunk,
            (None, _) => refuse!("{place} has no data"),
        };
        let size = buffer.byte_length;
        let Some(bytes) = bytes.get(..size) else {
            refuse!("{place} is cut short: it has {} of its {size} bytes", bytes.len());
        };
        match bytes.get(offset..offset.saturating_add(length)) {
            Some(range) => Ok(range),
            None => refuse!("{length} bytes from byte {offset} do not fit the {size} of {place}"),
        }
    }

    fn decompress(&self, packed: &Meshopt) -> Result<Vec<u8>, Fault> {
        let (count, stride) = (packed.count, packed.byte_stride);
        limits::DECOMPRESSED_BYTES.check([count.saturating_mul(stride)])?;
        let source = self.range(packed.buffer, packed.byte_offset, packed.byte_length)?;
        let mode = Mode::parse(&packed.mode).at("the meshopt mode")?;
        let filter = packed.filter.as_deref().map_or(Ok(Filter::None), Filter::parse);
        let filter = filter.at("the meshopt filter")?;
        codec::decode_buffer_view(mode, filter, count, stride, source, &mut Workspace::default())
            .at("the meshopt data is broken")
    }
}

fn force(cell: &Lazy, load: impl FnOnce() -> Result<Arc<Vec<u8>>, Fault>) -> Result<&[u8], Fault> {
    cell.get_or_init(load).as_ref().map(|bytes| &bytes[..]).map_err(Fault::clone)
}
