//! Light from infinitely far away.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use crate::SceneError;
use crate::texture::check_picture;

/// An equirectangular picture of the radiance that arrives from each direction.
///
/// Direction `(x, y, z)` lies at `u = 0.5 + atan2(x, -z) / 2π`, `v = acos(y) / π`: the centre of the
/// picture faces -Z. Texels are blended bilinearly between their centres.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    width: u32,
    height: u32,
    texels: Vec<Vec3>,
}

impl Environment {
    /// An environment of `width * height` texels, in rows from the top. Values that are negative or
    /// not finite become 0.
    pub fn new(width: u32, height: u32, mut texels: Vec<Vec3>) -> Result<Self, SceneError> {
        check_picture(width, height, texels.len())?;
        texels.iter_mut().for_each(|texel| *texel = physical(*texel));
        Ok(Self { width, height, texels })
    }

    /// The same radiance from everywhere.
    pub fn uniform(radiance: Vec3) -> Self {
        Self { width: 1, height: 1, texels: vec![physical(radiance)] }
    }

    /// A neutral grey studio with three soft lights, for a model seen from the front (+Z).
    pub fn studio() -> Self {
        const HEIGHT: u32 = 128;
        // Direction, angular radius and radiance of the key, the fill and the rim light.
        let lights = [
            (Vec3::new(-0.55, 0.7, 0.6), 0.36, 5.5),
            (Vec3::new(0.9, 0.3, 0.45), 0.42, 1.3),
            (Vec3::new(0.35, 0.8, -0.6), 0.28, 4.0),
        ];
        let radiance = |direction: Vec3| {
            let walls = 0.27 + 0.13 * direction.y;
            lights.iter().fold(walls, |sum, &(toward, radius, level): &(Vec3, f32, f32)| {
                let inside =
                    ((radius - toward.angle_between(direction)) / 0.12 + 0.5).clamp(0.0, 1.0);
                sum + level * inside * inside * (3.0 - 2.0 * inside)
            })
        };
        let texels = Self::directions(HEIGHT).map(|direction| Vec3::splat(radiance(direction)));
        Self { width: 2 * HEIGHT, height: HEIGHT, texels: texels.collect() }
    }

    /// The direction of each texel of a picture that is twice as wide as its `height`.
    pub(crate) fn directions(height: u32) -> impl Iterator<Item = Vec3> {
        let width = 2 * height;
        (0..width * height).map(move |i| {
            let azimuth = (((i % width) as f32 + 0.5) / width as f32 - 0.5) * TAU;
            let (ring, y) = (((i / width) as f32 + 0.5) / height as f32 * PI).sin_cos();
            Vec3::new(ring * azimuth.sin(), y, -ring * azimuth.cos())
        })
    }

    /// Texels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Texels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The texels, in rows from the top.
    pub fn texels(&self) -> &[Vec3] {
        &self.texels
    }
}

fn physical(radiance: Vec3) -> Vec3 {
    radiance.map(|value| if value.is_finite() { value.max(0.0) } else { 0.0 })
}
