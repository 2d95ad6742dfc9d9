//! When a render is to stop, and what it says on the way.

use std::time::Duration;

use crate::error::{check_positive, check_range};
use crate::{Error, Render};

/// When [`Render::converge`] stops: at whichever comes first. A plain number is so many samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Goal {
    /// The samples for each pixel.
    pub samples: u32,
    /// The time for this call. It runs over until there is one whole sample.
    pub time_limit: Option<Duration>,
    /// Pixels stop once the standard error around them is this share of their brightness, or of 0.1 where
    /// they are darker. That is slightly biased.
    pub noise: Option<f32>,
}

impl From<u32> for Goal {
    fn from(samples: u32) -> Self {
        Self { samples, time_limit: None, noise: None }
    }
}

impl Goal {
    /// As many samples as fit in `time`.
    pub fn time(time: Duration) -> Self {
        Self::from(Render::MAX_SAMPLES).with_time_limit(time)
    }

    /// This goal with a time limit.
    #[must_use]
    pub fn with_time_limit(self, time: Duration) -> Self {
        Self { time_limit: Some(time), ..self }
    }

    /// This goal with a noise target.
    #[must_use]
    pub fn with_noise(self, noise: f32) -> Self {
        Self { noise: Some(noise), ..self }
    }

    /// Checks that the numbers are in range.
    pub fn validate(&self) -> Result<(), Error> {
        check_range("the number of samples", self.samples.into(), 1, Render::MAX_SAMPLES.into())?;
        self.noise.map_or(Ok(()), |noise| check_positive("the noise target", noise))
    }
}

/// Why [`Render::converge`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The picture holds the goal's samples.
    Samples,
    /// The time is up.
    Time,
    /// Every pixel has met the noise target.
    Noise,
    /// The caller asked for it.
    Cancelled,
}

/// How far a render is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// The whole samples in each pixel since the render last started over. With a noise target, the
    /// most in any.
    pub samples: u32,
    /// Their mean over the pixels.
    pub mean_samples: f64,
    /// The share of the pixels that already have their next samples.
    pub partial: f64,
    /// What reading the render gives.
    pub showing: Showing,
    /// Whether it is waiting for shaders.
    pub is_compiling: bool,
    /// What denoising the picture took, with its guides. The temporal denoiser is part of each frame, and takes none.
    pub denoise_time: Duration,
}

/// What reading a render gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Showing {
    /// An error, since there is no whole sample yet.
    Nothing,
    /// A picture of an earlier commit, or of earlier settings.
    Outdated,
    /// The fallback's picture of the committed scene.
    Fallback,
    /// The render's own picture of the committed scene.
    Current,
}
