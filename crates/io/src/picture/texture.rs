//! Decodes pictures into textures.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use raywright_scene::{ColorSpace, Texels, Texture};

use super::decode::{check_size, decode, float_texels, into_texels};
use super::{ktx2, linear};
use crate::Error;
use crate::error::{Fault, refuse};
use crate::input::read_file;

/// Reads a picture that is encoded in `space`, or a Radiance HDR or OpenEXR file, which is linear.
pub fn load_texture(path: &Path, space: ColorSpace) -> Result<Texture, Error> {
    import_texture(&path.to_string_lossy(), &read_file(path)?, space)
}

/// The same from memory. `name` stands in errors.
pub fn import_texture(name: &str, bytes: &[u8], space: ColorSpace) -> Result<Texture, Error> {
    let texture = TexturePicture::decode(bytes).and_then(|own| own.into_texture(space));
    texture.map_err(|fault| fault.in_file(Path::new(name)))
}

/// Whether these are the first bytes of a picture. TGA has no such mark.
pub(crate) fn begins_a_picture(bytes: &[u8]) -> bool {
    ktx2::begins(bytes) || linear::is_radiance(bytes) || image::guess_format(bytes).is_ok()
}

/// A decoded picture whose colour space is not settled: that depends on its use.
#[derive(Clone)]
pub(super) struct TexturePicture(DynamicImage);

fn decoder(bytes: &[u8]) -> Result<Box<dyn ImageDecoder + '_>, Fault> {
    if let Some(decoder) = linear::decoder(bytes)? {
        return Ok(decoder);
    }
    let open = |format| ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
    // TGA's third byte is the only one with few values.
    let may_be_tga = matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]);
    match image::guess_format(bytes) {
        Ok(format) if format.reading_enabled() => Ok(Box::new(open(format)?)),
        _ if may_be_tga => Ok(Box::new(open(ImageFormat::Tga)?)),
        Ok(format) => refuse!("this build reads no pictures of the format {format:?}"),
        _ => refuse!("not a picture of a known format"),
    }
}

impl TexturePicture {
    /// The bytes that its texture takes, from the header alone.
    pub(super) fn measure(bytes: &[u8]) -> Result<usize, Fault> {
        if ktx2::begins(bytes) {
            return Ok(4 * check_size(ktx2::size(bytes)?)?);
        }
        let decoder = decoder(bytes)?;
        let color = decoder.color_type();
        let per_texel = if color.bytes_per_pixel() == color.channel_count() { 4 } else { 16 };
        Ok(check_size(decoder.dimensions())?.saturating_mul(per_texel))
    }

    pub(super) fn decode(bytes: &[u8]) -> Result<Self, Fault> {
        if ktx2::begins(bytes) { ktx2::decode(bytes) } else { decode(decoder(bytes)?) }.map(Self)
    }

    pub(super) fn into_texture(self, space: ColorSpace) -> Result<Texture, Fault> {
        let Self(picture) = self;
        let (width, height, color) = (picture.width(), picture.height(), picture.color());
        let texels = match color.bytes_per_pixel() / color.channel_count() {
            1 => Texels::Bytes(into_texels(picture.into_rgba8().into_raw()), space),
            // Pictures of floats are linear.
            depth => {
                let mut texels = float_texels(picture);
                if space == ColorSpace::Srgb && depth == 2 {
                    for channel in texels.iter_mut().flat_map(|texel| &mut texel[..3]) {
                        *channel = linear_from_srgb(*channel);
                    }
                }
                Texels::Floats(texels)
            }
        };
        Ok(Texture::new(width, height, texels)?)
    }
}

/// The decoding curve of IEC 61966-2-1.
pub fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
