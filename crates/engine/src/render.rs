//! One picture in progress.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::backend::Film;
use crate::engine::Shared;
use crate::error::check_range;
use crate::schedule::Pace;
use crate::{Error, Picture, RenderSettings, view};

/// How often [`Render::converge_with`] aims to report.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

/// A picture that gathers samples of its engine's committed scene.
///
/// A scene, its settings and a sample count give the same bits on the same device, whatever the
/// number of threads and however the samples were taken.
pub struct Render {
    shared: Arc<Shared>,
    settings: RenderSettings,
    film: Box<dyn Film>,
    samples: u32,
    /// The commit that the samples show.
    commit: u64,
    pace: Pace,
}

impl Render {
    /// The most samples a pixel. Beyond it, one more would not change a 32-bit mean.
    pub const MAX_SAMPLES: u32 = 1 << 24;

    pub(crate) fn new(shared: Arc<Shared>, settings: RenderSettings) -> Result<Self, Error> {
        settings.validate()?;
        view::resolve(&shared.committed(), &settings)?;
        let film = shared.backend.clone().film(settings.pixels() as usize)?;
        let pace = Pace::new(settings.pixels(), shared.backend.likely_rate());
        Ok(Self { shared, settings, film, samples: 0, commit: 0, pace })
    }

    /// The settings.
    pub fn settings(&self) -> RenderSettings {
        self.settings
    }

    /// Changes the settings, the size included. If they differ, the samples are dropped.
    pub fn set_settings(&mut self, settings: RenderSettings) -> Result<(), Error> {
        if settings != self.settings {
            *self = Self::new(self.shared.clone(), settings)?;
        }
        Ok(())
    }

    /// The number of samples in every pixel of what [`read_pixels`](Self::read_pixels) gives.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Adds the samples that are likely to fit in `budget`, and at least one. Returns the number
    /// now held.
    pub fn refine(&mut self, budget: Duration) -> Result<u32, Error> {
        let start = Instant::now();
        self.step(Self::MAX_SAMPLES, budget)?;
        loop {
            let left = budget.saturating_sub(start.elapsed());
            if self.pace.step(Self::MAX_SAMPLES - self.samples, left).is_none() {
                return Ok(self.samples);
            }
            self.step(Self::MAX_SAMPLES, left)?;
        }
    }

    /// Renders until the picture holds exactly `samples` samples of the committed scene. If it holds
    /// more, it starts over.
    pub fn converge(&mut self, samples: u32) -> Result<(), Error> {
        self.converge_with(samples, |_| ())
    }

    /// As [`converge`](Self::converge), telling `progress` the samples held a few times a second.
    pub fn converge_with(
        &mut self,
        samples: u32,
        mut progress: impl FnMut(u32),
    ) -> Result<(), Error> {
        check_range("the number of samples", samples.into(), 1, Self::MAX_SAMPLES.into())?;
        if self.samples > samples {
            self.samples = 0;
        }
        loop {
            self.step(samples, PROGRESS_INTERVAL)?;
            progress(self.samples);
            if self.samples == samples {
                return Ok(());
            }
        }
    }

    /// The picture as it stands: all the samples taken, and no others.
    pub fn read_pixels(&self) -> Result<Picture, Error> {
        if self.samples == 0 {
            return Err(Error::NoSamples);
        }
        let RenderSettings { width, height, .. } = self.settings;
        Ok(Picture::new(width, height, self.samples, self.film.read()?))
    }

    /// Takes one step of about `time` towards `goal` samples of the scene as it is committed now.
    fn step(&mut self, goal: u32, time: Duration) -> Result<(), Error> {
        let scene = self.shared.committed();
        let view = view::resolve(&scene, &self.settings)?;
        if self.commit != scene.commits {
            (self.commit, self.samples) = (scene.commits, 0);
        }
        if self.samples < goal {
            let samples_log2 = self.pace.step(goal - self.samples, time).unwrap_or(0);
            // A step that fails leaves some pixels ahead of others, and so spoils them all.
            let (held, start) = (std::mem::take(&mut self.samples), Instant::now());
            self.film.add_samples(&scene, view, held, samples_log2)?;
            self.pace.observe(samples_log2, start.elapsed());
            self.samples = held + (1 << samples_log2);
        }
        Ok(())
    }
}
