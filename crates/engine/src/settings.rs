//! What decides a picture, besides the scene and the number of samples.

use raywright_scene::{Handle, Node};

use crate::error::check_range;
use crate::{Error, PixelFilter};

/// The settings of a [`Render`](crate::Render). Only its owner ever changes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderSettings {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// The most scattering events on a path: 0 shows only what emits, and 1 direct light.
    pub bounces: u32,
    /// Every random choice depends on it.
    pub seed: u32,
    /// How the light around a pixel's centre counts.
    pub filter: PixelFilter,
    /// The node to look through. By default, the visible camera that was added first; without one,
    /// the scene is framed.
    pub camera: Option<Handle<Node>>,
}

impl RenderSettings {
    /// The most pixels along a side.
    pub const MAX_SIDE: u32 = 65_536;
    /// The most pixels in a picture.
    pub const MAX_PIXELS: u64 = 1 << 28;
    /// The most bounces.
    pub const MAX_BOUNCES: u32 = 1024;
    /// The default number of bounces.
    pub const DEFAULT_BOUNCES: u32 = 16;

    /// The defaults for a picture of this size.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            bounces: Self::DEFAULT_BOUNCES,
            seed: 0,
            filter: PixelFilter::default(),
            camera: None,
        }
    }

    /// These settings with another limit on bounces.
    #[must_use]
    pub fn with_bounces(self, bounces: u32) -> Self {
        Self { bounces, ..self }
    }

    /// These settings with another seed.
    #[must_use]
    pub fn with_seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// These settings with another pixel filter.
    #[must_use]
    pub fn with_filter(self, filter: PixelFilter) -> Self {
        Self { filter, ..self }
    }

    /// These settings, looking through `camera`.
    #[must_use]
    pub fn with_camera(self, camera: Handle<Node>) -> Self {
        Self { camera: Some(camera), ..self }
    }

    /// Checks that the numbers are in range.
    pub fn validate(&self) -> Result<(), Error> {
        check_range("the width", self.width.into(), 1, Self::MAX_SIDE.into())?;
        check_range("the height", self.height.into(), 1, Self::MAX_SIDE.into())?;
        check_range("the number of pixels", self.pixels(), 1, Self::MAX_PIXELS)?;
        check_range("the number of bounces", self.bounces.into(), 0, Self::MAX_BOUNCES.into())
    }

    pub(crate) fn pixels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}
