//! Reads pictures of radiance: Radiance HDR and OpenEXR.

use std::io::Cursor;
use std::path::Path;

use glam::Vec3;
use image::ImageFormat;
use image::codecs::hdr::HdrDecoder;
use image::codecs::openexr::OpenExrDecoder;
use raywright_scene::Environment;

use super::decode::{decode, float_texels};
use crate::Error;
use crate::error::{Fault, refuse};
use crate::input::read_file;

/// A picture of linear values with no upper bound.
#[derive(Clone, Debug, PartialEq)]
pub struct LinearPicture {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// RGBA in rows from the top. Alpha is 1 where the file has none.
    pub pixels: Vec<[f32; 4]>,
}

/// Reads a Radiance HDR or an OpenEXR file, whatever its name ends in.
pub fn load_linear_picture(path: &Path) -> Result<LinearPicture, Error> {
    decode_linear(&read_file(path)?).map_err(|fault| fault.in_file(path))
}

/// Reads an equirectangular Radiance HDR or OpenEXR file.
pub fn load_environment(path: &Path) -> Result<Environment, Error> {
    let LinearPicture { width, height, pixels } = load_linear_picture(path)?;
    let texels = pixels.into_iter().map(|rgba| Vec3::from_slice(&rgba)).collect();
    Environment::new(width, height, texels).map_err(|cause| Fault::new(cause).in_file(path))
}

fn decode_linear(bytes: &[u8]) -> Result<LinearPicture, Fault> {
    let Some(picture) = decode_if_linear(bytes)? else {
        refuse!("not a Radiance HDR or OpenEXR picture");
    };
    Ok(picture)
}

pub(super) fn decode_if_linear(bytes: &[u8]) -> Result<Option<LinearPicture>, Fault> {
    // Radiance files begin `#?RADIANCE` or `#?RGBE`, and the strict reader knows only the first.
    let picture = if bytes.starts_with(b"#?") {
        decode(HdrDecoder::new_nonstrict(bytes)?)?
    } else if matches!(image::guess_format(bytes), Ok(ImageFormat::OpenExr)) {
        decode(OpenExrDecoder::new(Cursor::new(bytes))?)?
    } else {
        return Ok(None);
    };
    let (width, height) = (picture.width(), picture.height());
    Ok(Some(LinearPicture { width, height, pixels: float_texels(picture) }))
}
