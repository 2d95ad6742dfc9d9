//! Decodes a picture once its header shows that it is within the limits.

use bytemuck::Pod;
use image::{DynamicImage, ImageDecoder, ImageError};
use raywright_scene::{SceneError, Texture};

use crate::error::{Fault, refuse};
use crate::limits;

/// The number of texels.
pub(super) fn check_size((width, height): (u32, u32)) -> Result<usize, Fault> {
    if width.min(height) == 0 || width.max(height) > Texture::MAX_SIDE {
        return Err(SceneError::BadSize { width, height }.into());
    }
    let texels = width as usize * height as usize;
    limits::TEXELS.check([texels]).map(|()| texels)
}

pub(super) fn decode(decoder: impl ImageDecoder) -> Result<DynamicImage, Fault> {
    check_size(decoder.dimensions())?;
    match DynamicImage::from_decoder(decoder) {
        // The bytes are in memory, so running out of them is the only way to fail at reading.
        Err(ImageError::IoError(_)) => refuse!("the picture is cut short"),
        decoded => Ok(decoded?),
    }
}

/// RGBA, with integers scaled to the range from 0 to 1.
pub(super) fn float_texels(picture: DynamicImage) -> Vec<[f32; 4]> {
    into_texels(picture.into_rgba32f().into_raw())
}

/// Groups channels in fours without copying them.
pub(super) fn into_texels<T: Pod>(mut channels: Vec<T>) -> Vec<[T; 4]> {
    // The cast needs the capacity, too, to be a whole number of texels.
    channels.shrink_to_fit();
    bytemuck::cast_vec(channels)
}
