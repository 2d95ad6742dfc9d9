//! What decides a picture, besides the scene and the number of samples.

use std::time::Duration;

use raywright_scene::{Handle, Node};

use crate::error::{check_positive, check_range};
use crate::{Effects, Error, LightPart, Mode, PixelFilter, Render, Visibility};

/// The settings of a [`Render`](crate::Render). Only its owner ever changes them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RenderSettings {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// How the picture is made. The first use of each mode compiles shaders.
    pub mode: Mode,
    /// The paths for each pixel in a frame of the real-time mode.
    pub paths_per_frame: u32,
    /// Whether that mode resamples light across pixels and frames (ReSTIR) for its temporal denoiser.
    pub reuses_samples: bool,
    /// What the deferred mode traces.
    pub effects: Effects,
    /// How it and the forward mode find surfaces.
    pub visibility: Visibility,
    /// The most scattering events on a path: 0 shows only what emits, and 1 direct light.
    pub bounces: u32,
    /// Every random choice depends on it.
    pub seed: u32,
    /// How the light around a pixel's centre counts.
    pub filter: PixelFilter,
    /// The node to look through. By default, the visible camera that was added first; without one,
    /// the scene is framed.
    pub camera: Option<Handle<Node>>,
    /// The index of the first sample. Renders of ranges that do not overlap can be averaged.
    pub sample_offset: u32,
    /// The most that any channel of one sample counts. It hides fireflies, and darkens the picture.
    pub clamp: Option<f32>,
    /// Where random numbers come from.
    pub pattern: SamplingPattern,
    /// The light samples at each bounce, of which one is traced. More help where lights are many.
    pub light_candidates: u32,
    /// The wavelengths that each sample follows through a dispersive material. More give less colour noise.
    pub wavelengths: u32,
    /// The rays that look for edges at each hit on a bevelled material. 0 turns bevels off, and under 8
    /// they are grainy.
    pub bevel_probes: u32,
    /// Whether a sample follows both ways at each blended surface that the camera sees, and not one at random.
    pub splits_blends: bool,
    /// The one part of the light that is kept. Its first use compiles shaders.
    pub part: Option<LightPart>,
    /// The pixels that are traced. The picture always has the full size.
    pub resolution: Resolution,
    /// A cheaper picture, taken first and shown until this one has a sample.
    pub fallback: Option<Preview>,
}

/// Where random numbers come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SamplingPattern {
    /// Scrambled Sobol points, which converge fastest.
    #[default]
    Sobol,
    /// Independent numbers, for statistics. Its first use compiles shaders.
    Independent,
}

/// How many of a picture's pixels are traced. The temporal denoiser makes up the rest from earlier frames;
/// without it, pixels are repeated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Resolution {
    /// All.
    #[default]
    Full,
    /// One in this many along each side.
    Divided(u32),
    /// This share along each side.
    Scaled(f32),
    /// As many as get one sample in this time, down to one in 16 along each side. It is chosen each time
    /// that the picture starts over.
    FrameTime(Duration),
}

/// How a render's [fallback](RenderSettings::fallback) differs from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preview {
    /// The most scattering events on a path.
    pub bounces: u32,
    /// The pixels that are traced.
    pub resolution: Resolution,
}

impl RenderSettings {
    /// The most pixels along a side.
    pub const MAX_SIDE: u32 = 65_536;
    /// The most pixels in a picture.
    pub const MAX_PIXELS: u64 = 1 << 28;
    /// The most bounces.
    pub const MAX_BOUNCES: u32 = 1024;
    /// The default number of bounces. With fewer, glass has black patches.
    pub const DEFAULT_BOUNCES: u32 = 64;
    /// The most light candidates.
    pub const MAX_LIGHT_CANDIDATES: u32 = 64;

    /// The defaults for a picture of this size.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            mode: Mode::default(),
            paths_per_frame: 1,
            reuses_samples: true,
            effects: Effects::ALL,
            visibility: Visibility::default(),
            bounces: Self::DEFAULT_BOUNCES,
            seed: 0,
            filter: PixelFilter::default(),
            camera: None,
            sample_offset: 0,
            clamp: None,
            pattern: SamplingPattern::default(),
            light_candidates: 1,
            wavelengths: 1,
            bevel_probes: 8,
            splits_blends: false,
            part: None,
            resolution: Resolution::default(),
            fallback: None,
        }
    }

    /// These settings in another mode.
    #[must_use]
    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// These settings with another number of paths a frame, up to 64.
    #[must_use]
    pub fn with_paths_per_frame(self, paths_per_frame: u32) -> Self {
        Self { paths_per_frame, ..self }
    }

    /// These settings with other effects.
    #[must_use]
    pub fn with_effects(self, effects: Effects) -> Self {
        Self { effects, ..self }
    }

    /// These settings with another way to find surfaces.
    #[must_use]
    pub fn with_visibility(self, visibility: Visibility) -> Self {
        Self { visibility, ..self }
    }

    /// These settings, reusing samples or not.
    #[must_use]
    pub fn with_reuse(self, reuses_samples: bool) -> Self {
        Self { reuses_samples, ..self }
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

    /// These settings with another first sample.
    #[must_use]
    pub fn with_sample_offset(self, sample_offset: u32) -> Self {
        Self { sample_offset, ..self }
    }

    /// These settings with a clamp.
    #[must_use]
    pub fn with_clamp(self, clamp: f32) -> Self {
        Self { clamp: Some(clamp), ..self }
    }

    /// These settings with another sampling pattern.
    #[must_use]
    pub fn with_pattern(self, pattern: SamplingPattern) -> Self {
        Self { pattern, ..self }
    }

    /// These settings with another number of light candidates.
    #[must_use]
    pub fn with_light_candidates(self, light_candidates: u32) -> Self {
        Self { light_candidates, ..self }
    }

    /// These settings with another number of wavelengths, from 1 to 8.
    #[must_use]
    pub fn with_wavelengths(self, wavelengths: u32) -> Self {
        Self { wavelengths, ..self }
    }

    /// These settings with another number of bevel probes, up to 32.
    #[must_use]
    pub fn with_bevel_probes(self, bevel_probes: u32) -> Self {
        Self { bevel_probes, ..self }
    }

    /// These settings, splitting at blended surfaces or not.
    #[must_use]
    pub fn with_split_blends(self, splits_blends: bool) -> Self {
        Self { splits_blends, ..self }
    }

    /// These settings, keeping one part of the light.
    #[must_use]
    pub fn with_part(self, part: LightPart) -> Self {
        Self { part: Some(part), ..self }
    }

    /// These settings with another resolution.
    #[must_use]
    pub fn with_resolution(self, resolution: Resolution) -> Self {
        Self { resolution, ..self }
    }

    /// These settings with a fallback.
    #[must_use]
    pub fn with_fallback(self, fallback: Preview) -> Self {
        Self { fallback: Some(fallback), ..self }
    }

    /// Checks that the numbers are in range.
    pub fn validate(&self) -> Result<(), Error> {
        check_range("the width", self.width.into(), 1, Self::MAX_SIDE.into())?;
        check_range("the height", self.height.into(), 1, Self::MAX_SIDE.into())?;
        check_range("the number of pixels", self.pixels(), 1, Self::MAX_PIXELS)?;
        check_range("the number of bounces", self.bounces.into(), 0, Self::MAX_BOUNCES.into())?;
        check_range(
            "the sample offset",
            self.sample_offset.into(),
            0,
            (u32::MAX - Render::MAX_SAMPLES).into(),
        )?;
        check_range(
            "the number of light candidates",
            self.light_candidates.into(),
            1,
            Self::MAX_LIGHT_CANDIDATES.into(),
        )?;
        check_range("the number of paths a frame", self.paths_per_frame.into(), 1, 64)?;
        check_range("the number of wavelengths", self.wavelengths.into(), 1, 8)?;
        check_range("the number of bevel probes", self.bevel_probes.into(), 0, 32)?;
        self.clamp.map_or(Ok(()), |clamp| check_positive("the clamp", clamp))?;
        if let Resolution::Divided(divisor) = self.resolution {
            check_range("the resolution's divisor", divisor.into(), 1, Self::MAX_SIDE.into())?;
        }
        if let Resolution::Scaled(value) = self.resolution
            && !(value > 0.0 && value <= 1.0)
        {
            return Err(Error::Number {
                name: "the render scale",
                value,
                range: "above 0 and at most 1",
            });
        }
        self.of_fallback().map_or(Ok(()), |preview| preview.validate())
    }

    pub(crate) fn of_fallback(&self) -> Option<Self> {
        self.fallback.map(|Preview { bounces, resolution }| Self {
            bounces,
            resolution,
            fallback: None,
            ..*self
        })
    }

    /// Whether surfaces are shaded with no rays.
    pub(crate) fn paints(&self) -> bool {
        self.mode == Mode::Forward || (self.mode == Mode::Deferred && self.effects == Effects::NONE)
    }

    /// The samples that count as one of the render's.
    pub(crate) fn paths_each(&self) -> u32 {
        if self.mode == Mode::Realtime { self.paths_per_frame } else { 1 }
    }

    pub(crate) fn pixels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}
