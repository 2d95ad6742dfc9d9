//! Decodes pictures into textures.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageFormat, ImageReader};
use raywright_scene::{ColorSpace, Texels, Texture};

use super::decode::{decode, float_texels, into_texels};
use super::linear::{LinearPicture, decode_if_linear};
use crate::Error;
use crate::error::{Fault, refuse};
use crate::input::read_file;

/// Reads a PNG, JPEG or WebP file that is encoded in `space`, or a linear Radiance HDR or OpenEXR file.
pub fn load_texture(path: &Path, space: ColorSpace) -> Result<Texture, Error> {
    let bytes = read_file(path)?;
    let texture = decode_if_linear(&bytes).and_then(|linear| match linear {
        Some(LinearPicture { width, height, pixels }) => {
            Ok(Texture::new(width, height, Texels::Floats(pixels))?)
        }
        None => TexturePicture::decode(&bytes)?.into_texture(space),
    });
    texture.map_err(|fault| fault.in_file(path))
}

/// A decoded picture whose colour space is not settled: that depends on its use.
#[derive(Clone)]
pub(crate) struct TexturePicture(DynamicImage);

impl TexturePicture {
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Fault> {
        let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) =
            image::guess_format(bytes)
        else {
            refuse!("not a PNG, JPEG or WebP picture");
        };
        decode(ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?).map(Self)
    }

    pub(crate) fn into_texture(self, space: ColorSpace) -> Result<Texture, Fault> {
        let Self(picture) = self;
        let (width, height, color) = (picture.width(), picture.height(), picture.color());
        let texels = if color.bytes_per_pixel() == color.channel_count() {
            Texels::Bytes(into_texels(picture.into_rgba8().into_raw()), space)
        } else {
            let mut texels = float_texels(picture);
            if space == ColorSpace::Srgb {
                for channel in texels.iter_mut().flat_map(|texel| &mut texel[..3]) {
                    *channel = linear_from_srgb(*channel);
                }
            }
            Texels::Floats(texels)
        };
        Ok(Texture::new(width, height, texels)?)
    }
}

/// The decoding curve of IEC 61966-2-1.
fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
