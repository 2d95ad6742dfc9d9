//! Reads pictures of radiance: Radiance HDR and OpenEXR.

use std::io::Cursor;
use std::path::Path;

use glam::Vec3;
use image::codecs::hdr::HdrDecoder;
use image::codecs::openexr::OpenExrDecoder;
use image::{ImageDecoder, ImageFormat};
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
    import_environment(&path.to_string_lossy(), &read_file(path)?)
}

/// The same from memory. `name` stands in errors.
pub fn import_environment(name: &str, bytes: &[u8]) -> Result<Environment, Error> {
    let environment = decode_linear(bytes).and_then(|LinearPicture { width, height, pixels }| {
        let texels = pixels.into_iter().map(|rgba| Vec3::from_slice(&rgba)).collect();
        Ok(Environment::new(width, height, texels)?)
    });
    environment.map_err(|fault| fault.in_file(Path::new(name)))
}

fn decode_linear(bytes: &[u8]) -> Result<LinearPicture, Fault> {
    let Some(decoder) = decoder(bytes)? else {
        refuse!("not a Radiance HDR or OpenEXR picture");
    };
    let picture = decode(decoder)?;
    let (width, height) = (picture.width(), picture.height());
    Ok(LinearPicture { width, height, pixels: float_texels(picture) })
}

/// Radiance files begin `#?RADIANCE` or `#?RGBE`, and the strict reader knows only the first.
pub(super) fn is_radiance(bytes: &[u8]) -> bool {
    bytes.starts_with(b"#?")
}

pub(super) fn decoder(bytes: &[u8]) -> Result<Option<Box<dyn ImageDecoder + '_>>, Fault> {
    Ok(if is_radiance(bytes) {
        Some(Box::new(HdrDecoder::new_nonstrict(bytes)?))
    } else if matches!(image::guess_format(bytes), Ok(ImageFormat::OpenExr)) {
        Some(Box::new(OpenExrDecoder::new(Cursor::new(bytes))?))
    } else {
        None
    })
}
