//! Turns pixels, in rows from the top, into the bytes of a picture file.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::{Error, PictureFormat};

const JPEG_QUALITY: u8 = 95;

/// An eight-bit PNG file with alpha.
pub fn encode_png(width: u32, height: u32, srgb: &[[u8; 4]]) -> Result<Vec<u8>, Error> {
    let rgba = srgb.as_flattened();
    encode(PictureFormat::Png, width, height, srgb.len(), |bytes| {
        PngEncoder::new(bytes).write_image(rgba, width, height, ExtendedColorType::Rgba8)
    })
}

/// A JPEG file of quality 95. The format has no alpha, so the picture is laid over white.
pub fn encode_jpeg(width: u32, height: u32, srgb: &[[u8; 4]]) -> Result<Vec<u8>, Error> {
    // In code values, as a viewer would show the PNG on a white page.
    let over_white =
        |code: u8, alpha: u8| !((u32::from(!code) * u32::from(alpha) + 127) / 255) as u8;
    let rgb: Vec<u8> =
        srgb.iter().flat_map(|&[r, g, b, a]| [r, g, b].map(|code| over_white(code, a))).collect();
    encode(PictureFormat::Jpeg, width, height, srgb.len(), |bytes| {
        let encoder = JpegEncoder::new_with_quality(bytes, JPEG_QUALITY);
        encoder.write_image(&rgb, width, height, ExtendedColorType::Rgb8)
    })
}

/// The codecs panic on a wrong pixel count, so it is checked before `write` runs.
pub(super) fn encode<E: std::error::Error>(
    format: PictureFormat,
    width: u32,
    height: u32,
    pixels: usize,
    write: impl FnOnce(&mut Vec<u8>) -> Result<(), E>,
) -> Result<Vec<u8>, Error> {
    format.check_size(width, height)?;
    if u64::from(width) * u64::from(height) != pixels as u64 {
        return Err(format.error(format_args!("it is {width}x{height}, but has {pixels} pixels")));
    }
    let mut bytes = Vec::new();
    write(&mut bytes).map_err(|cause| format.error(cause))?;
    Ok(bytes)
}
