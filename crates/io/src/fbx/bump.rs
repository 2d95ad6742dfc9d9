//! Makes normal maps of height maps, and roughness maps of gloss maps.

use glam::{Vec3, Vec4};
use rayon::prelude::*;
use raywright_scene::{ColorSpace, SceneError, Texels, Texture};

/// How far white stands above black, as a share of the picture's width. No format states it.
const RELIEF: f32 = 0.01;
/// How far JPEG moves the channels of a grey texel apart.
const MOST_TINT: f32 = 0.05;

fn texel(texture: &Texture, index: usize) -> Vec3 {
    match texture.texels() {
        Texels::Bytes(texels, _) => Vec4::from(texels[index].map(f32::from)).truncate() / 255.0,
        Texels::Floats(texels) => Vec3::from_slice(&texels[index]),
    }
}

fn count(texture: &Texture) -> usize {
    texture.width() as usize * texture.height() as usize
}

fn of_same_size(
    texture: &Texture,
    color: impl Fn(usize) -> Vec3 + Sync,
) -> Result<Texture, SceneError> {
    let bytes = |index| (color(index).extend(1.0) * 255.0).round().to_array().map(|own| own as u8);
    let texels = (0..count(texture)).into_par_iter().map(bytes).collect();
    Texture::new(texture.width(), texture.height(), Texels::Bytes(texels, ColorSpace::Linear))
}

pub(super) fn inverse(texture: &Texture) -> Result<Texture, SceneError> {
    of_same_size(texture, |index| 1.0 - texel(texture, index))
}

/// `None` for a normal map, which is blue on average. Heights are grey, or a colour picture used again.
pub(super) fn normals_of_heights(texture: &Texture) -> Result<Option<Texture>, SceneError> {
    let sum: glam::DVec3 = (0..count(texture)).map(|index| texel(texture, index).as_dvec3()).sum();
    let mean = (sum / count(texture) as f64).as_vec3();
    if mean.z > 0.5 && mean.z > mean.x.min(mean.y) + MOST_TINT {
        return Ok(None);
    }
    let (width, height) = (texture.width() as usize, texture.height() as usize);
    let level =
        |x: usize, y: usize| texel(texture, y % height * width + x % width).element_sum() / 3.0;
    let normal = |index: usize| {
        let (x, y) = (index % width + width, index / width + height);
        // Rows run down the picture, and a normal map's Y up.
        let fall =
            Vec3::new(level(x - 1, y) - level(x + 1, y), level(x, y + 1) - level(x, y - 1), 0.0);
        (fall * (RELIEF * width as f32 / 2.0) + Vec3::Z).normalize_or(Vec3::Z) * 0.5 + 0.5
    };
    of_same_size(texture, normal).map(Some)
}
