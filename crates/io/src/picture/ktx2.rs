//! Transcodes KTX2 files of Basis Universal data.

use image::{DynamicImage, RgbaImage};

use super::decode::check_size;
use crate::error::{Fault, refuse};

const MARK: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";

pub(super) fn begins(bytes: &[u8]) -> bool {
    bytes.starts_with(MARK)
}

/// Read here, since opening a transcoder already decodes its tables.
pub(super) fn size(bytes: &[u8]) -> Result<(u32, u32), Fault> {
    // The header, and the first entry of the index of levels.
    let Some(header) = bytes.get(..104) else { refuse!("the picture is cut short") };
    let words: Vec<u32> =
        header.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let unpacked = u64::from(words[25]) << 32 | u64::from(words[24]);
    let (width, height) = (words[5], words[6]);
    // No kind of Basis Universal data takes more than 16 bytes for 4 by 4 texels.
    if unpacked / 16 > u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4)) {
        refuse!("{unpacked} bytes are not one Basis Universal picture of {width}x{height}");
    }
    Ok((width, height))
}

pub(super) fn decode(bytes: &[u8]) -> Result<DynamicImage, Fault> {
    let (width, height) = size(bytes)?;
    check_size((width, height))?;
    match RgbaImage::from_raw(width, height, transcode(bytes)?) {
        Some(picture) => Ok(picture.into()),
        None => refuse!("the picture is cut short"),
    }
}

#[cfg(feature = "ktx2")]
fn transcode(bytes: &[u8]) -> Result<Vec<u8>, Fault> {
    basisu::Transcoder::new(bytes)
        .and_then(|own| own.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE))
        .map_err(|cause| Fault::new(format_args!("not KTX2 of Basis Universal data: {cause:?}")))
}

#[cfg(not(feature = "ktx2"))]
fn transcode(_: &[u8]) -> Result<Vec<u8>, Fault> {
    refuse!("this build reads no KTX2: it lacks the `ktx2` feature of raywright-io")
}
