//! Finds the JSON and the binary chunk of a GLB or glTF file.

use crate::error::{Fault, refuse};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const GLB_HEADER_LENGTH: usize = 12;

pub(super) struct Container<'a> {
    pub(super) json: &'a [u8],
    pub(super) binary: Option<&'a [u8]>,
}

pub(super) fn split(bytes: &[u8]) -> Result<Container<'_>, Fault> {
    if bytes.starts_with(b"glTF") {
        return split_glb(bytes);
    }
    let json = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    match json.trim_ascii_start() {
        [b'{', ..] => Ok(Container { json, binary: None }),
        [] => refuse!("the file is empty"),
        _ => refuse!("not a model that can be read: expected GLB, or glTF in UTF-8"),
    }
}

fn split_glb(bytes: &[u8]) -> Result<Container<'_>, Fault> {
    let (Some(version), Some(length)) = (word(bytes, 4), word(bytes, 8)) else {
        refuse!("the GLB header is cut short");
    };
    if version != 2 {
        refuse!("GLB version {version} is not supported, only version 2");
    }
    let Some(mut chunks) = bytes.get(GLB_HEADER_LENGTH..length) else {
        refuse!("the GLB header promises {length} bytes, but the file has {}", bytes.len());
    };
    let (b"JSON", json) = take_chunk(&mut chunks)? else {
        refuse!("the first GLB chunk is not JSON");
    };
    let second = if chunks.is_empty() { None } else { Some(take_chunk(&mut chunks)?) };
    let binary = second.and_then(|(kind, data)| (kind == b"BIN\0").then_some(data));
    Ok(Container { json, binary })
}

/// The next chunk's type and data.
fn take_chunk<'a>(chunks: &mut &'a [u8]) -> Result<(&'a [u8], &'a [u8]), Fault> {
    let chunk = word(chunks, 0).and_then(|length| {
        let header = chunks.split_off(..8)?;
        Some((&header[4..], chunks.split_off(..length)?))
    });
    chunk.ok_or_else(|| Fault::new("a GLB chunk runs past the end of the file"))
}

fn word(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}
