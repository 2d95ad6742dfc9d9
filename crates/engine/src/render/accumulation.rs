//! One film, and the samples that it gathers slice by slice.

use std::time::Duration;

use raywright_kernel::context::{Features, View};
use raywright_kernel::light::Chances;
use raywright_kernel::medium::Nest;
use raywright_lanes::Scalar;
use web_time::Instant;

use super::history::History;
use super::pace::{LONGEST_SLICE, LONGEST_SLICE_WITH_WALKS, Pace};
use super::{immersion, noise, pilot};
use crate::backend::{Film, Pass, TALLIES};
use crate::commit::Committed;
use crate::engine::Shared;
use crate::error::retry_if_lost;
use crate::gpu::Compilation;
use crate::program::{Op, Shape, Tool};
use crate::{Denoiser, DeviceKind, Error, Mode, RenderSettings, SamplingPattern, view};

/// Noise repeats after this many frames that each start over.
const MOST_SKIPPED: u32 = 1 << 16;

pub struct Accumulation {
    pub settings: RenderSettings,
    pub film: Box<dyn Film>,
    /// The last whole picture. It outlasts a restart.
    pub shown: Option<Shown>,
    denoiser: Denoiser,
    /// What it took last.
    pub denoise_time: Duration,
    /// With the canvas that holds it.
    pub(super) history: Option<(Shape, History)>,
    pub(super) pace: Pace,
    pub(super) run: Run,
    step: Option<Step>,
}

/// A whole picture in the film.
#[derive(Clone, Copy)]
pub struct Shown {
    pub layer: usize,
    pub size: (u32, u32),
    pub samples: u32,
    /// When it was finished.
    pub since: Instant,
    /// The size of its denoised or smoothed form, once the film has that.
    pub developed: Option<(u32, u32)>,
}

impl Shown {
    pub fn new(layer: usize, size: (u32, u32), samples: u32) -> Self {
        Self { layer, size, samples, since: Instant::now(), developed: None }
    }
}

/// What has been gathered since the last restart.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    /// None before the first slice.
    pub commit: Option<u64>,
    pub size: (u32, u32),
    /// The samples that earlier runs have used up, where frames must not repeat their noise.
    pub skipped: u32,
    /// The solids around the camera.
    pub nest: Option<Nest<Scalar>>,
    pub chances: Option<Chances<Scalar>>,
    pub samples: u32,
    pub paths: u64,
    /// The noise target that has stopped pixels, the samples at its last check, and the pixels that go on.
    pub adapted: Option<(f32, u32, u32)>,
}

impl Run {
    fn pixels(&self) -> u32 {
        self.size.0 * self.size.1
    }
}

/// Samples that some pixels have, in the film's other layer.
#[derive(Clone, Copy, Default)]
struct Step {
    samples_log2: u32,
    pixels_done: u32,
    took: Duration,
}

/// What a call to [`Accumulation::work`] came to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Worked {
    /// It is waiting for shaders.
    Waited,
    /// It is in the middle of a step.
    Partly,
    /// It is between steps.
    Fully,
}

impl Accumulation {
    pub fn new(shared: &Shared, settings: RenderSettings) -> Result<Self, Error> {
        let film = shared.backend.clone().film(settings.pixels() as usize)?;
        let pace = Pace::new(shared.backend.likely_rate());
        Ok(Self {
            settings,
            film,
            shown: None,
            denoiser: Denoiser::default(),
            denoise_time: Duration::ZERO,
            history: None,
            pace,
            run: Run::default(),
            step: None,
        })
    }

    pub fn features(&self, scene: &Committed) -> Features {
        let (settings, traces) = (&self.settings, !self.settings.paints());
        Features {
            independent: settings.pattern == SamplingPattern::Independent,
            forks: traces && (settings.splits_blends || settings.wavelengths > 1),
            parts: settings.part.is_some(),
            taps: traces && self.is_temporal(),
            hybrid: traces && settings.mode == Mode::Deferred,
            ..scene.features()
        }
    }

    /// The one that runs.
    pub fn denoiser(&self) -> &Denoiser {
        self.denoiser.in_mode(self.settings.mode)
    }

    pub fn set_denoiser(&mut self, denoiser: Denoiser) -> Result<(), Error> {
        let is_same = self.denoiser().is(denoiser.in_mode(self.settings.mode));
        self.denoiser = denoiser;
        if !is_same {
            // A frame cannot go on from half a step, nor from stopped pixels.
            if self.takes_frames() && (self.step.is_some() || self.run.adapted.is_some()) {
                self.restart();
            }
            self.forget()?;
        }
        Ok(())
    }

    pub fn set_settings(&mut self, settings: RenderSettings) -> Result<(), Error> {
        let old_denoiser = self.denoiser().clone();
        self.restart();
        (self.settings, self.run.skipped, self.history) = (settings, 0, None);
        if old_denoiser.is(self.denoiser()) { Ok(()) } else { self.forget() }
    }

    /// Drops all that a denoiser has made.
    fn forget(&mut self) -> Result<(), Error> {
        self.shown.iter_mut().for_each(|shown| shown.developed = None);
        (self.history, self.denoise_time) = (None, Duration::ZERO);
        self.film.stretch(None)
    }

    /// Starts on all shaders that it needs, and gives some that are not ready yet.
    pub fn compiling(
        &self,
        shared: &Shared,
        scene: &Committed,
    ) -> Result<Option<Compilation>, Error> {
        let (features, full) = (self.features(scene), (self.settings.width, self.settings.height));
        let size = self.pace.size(self.settings.resolution, full, self.run.size);
        let request = |features, (ops, shape): (Vec<Op>, Shape)| {
            shared.backend.compiling(
                scene,
                features,
                &Vec::from_iter(ops.iter().filter_map(Op::tool)),
                Some(shape),
            )
        };
        let own = if self.takes_frames() {
            let recipe =
                self.recipe(shared, scene, &view::resolve(scene, &self.settings, size)?)?;
            request(features, (recipe.ops(0, 0, Some(0)), self.frame_shape(size)))?
        } else {
            shared.backend.compiling(scene, features, &[Tool::Paths], None)?
        };
        let developing =
            request(Features { parts: false, ..features }, self.development(scene, size))?;
        let probes = features.transmission && !self.settings.paints();
        let probing = if probes || pilot::is_needed(scene, &self.settings, size) {
            &[Tool::Paths][..]
        } else {
            &[]
        };
        Ok(own.or(developing).or(shared.backend.compiling(
            scene,
            scene.features(),
            probing,
            None,
        )?))
    }

    /// The view of this run.
    pub(super) fn view(
        &mut self,
        shared: &Shared,
        scene: &Committed,
    ) -> Result<View<Scalar>, Error> {
        let mut view = view::resolve(scene, &self.settings, self.run.size)?;
        if !self.settings.paints() {
            view.nest = self
                .run
                .nest
                .map_or_else(|| immersion::nest(&*shared.backend, scene, &view), Ok)?;
        }
        self.run.nest = Some(view.nest);
        if self.run.chances.is_none() && pilot::is_needed(scene, &self.settings, self.run.size) {
            self.run.chances = Some(pilot::chances(shared, scene, &self.settings, view.nest)?);
        }
        view.chances = self.run.chances.unwrap_or(view.chances);
        Ok(View { sample_offset: view.sample_offset + self.run.skipped, ..view })
    }

    /// The whole samples since it last started over.
    pub fn samples(&self) -> u32 {
        self.run.samples
    }

    /// The same over all pixels, of which some may have been stopped.
    pub fn mean_samples(&self) -> f64 {
        self.run.paths as f64 / f64::from(self.run.pixels().max(1))
    }

    /// Whether it has a whole sample of this commit.
    pub fn shows(&self, commit: u64) -> bool {
        self.run.commit == Some(commit) && self.run.samples > 0 && !self.film.is_lost()
    }

    /// The share of the next step that is done.
    pub fn partial(&self) -> f64 {
        self.step.map_or(0.0, |step| f64::from(step.pixels_done) / f64::from(self.run.pixels()))
    }

    /// Whether another whole sample is likely to fit in `time`.
    pub fn has_time(&self, time: Duration) -> bool {
        self.pace.step(self.run.pixels(), 1, time).is_some()
    }

    /// The noise target that has stopped some pixels.
    pub fn noise_target(&self) -> Option<f32> {
        self.run.adapted.map(|(target, ..)| target)
    }

    /// Whether each pixel of the full size has had the same samples.
    pub fn is_even(&self) -> bool {
        self.run.adapted.is_none() && self.run.size == (self.settings.width, self.settings.height)
    }

    /// Whether all pixels are stopped.
    pub fn is_clean(&self) -> bool {
        matches!(self.run.adapted, Some((_, _, 0)))
    }

    /// Drops samples that are of another commit, and says whether it has yet to begin on this one.
    pub fn expire(&mut self, commit: u64) -> bool {
        let is_stale = self.run.commit != Some(commit);
        if is_stale {
            self.restart();
        }
        is_stale
    }

    pub fn restart(&mut self) {
        if let Some(Step { samples_log2, pixels_done, took }) = self.step.take() {
            self.pace.observe_step(u64::from(pixels_done) << samples_log2, took);
        }
        self.pace.is_in_doubt = true;
        let goes_on = self.is_temporal() || self.settings.mode == Mode::Realtime;
        let skipped =
            (self.run.skipped + self.run.samples * self.settings.paths_each()) % MOST_SKIPPED;
        self.run = Run {
            size: self.run.size,
            skipped: if goes_on { skipped } else { 0 },
            ..Run::default()
        };
    }

    /// Traces one slice of at most `time`, in a step of about `horizon` towards `goal` samples.
    pub fn work(
        &mut self,
        shared: &Shared,
        goal: u32,
        time: Duration,
        horizon: Duration,
    ) -> Result<Worked, Error> {
        retry_if_lost(|| self.try_work(shared, goal, time, horizon))
    }

    fn try_work(
        &mut self,
        shared: &Shared,
        goal: u32,
        time: Duration,
        horizon: Duration,
    ) -> Result<Worked, Error> {
        if self.film.is_lost() {
            *self = Self { denoiser: self.denoiser.clone(), ..Self::new(shared, self.settings)? };
        }
        let (scene, settings) =
            (shared.committed_with_blurs(self.settings.paints())?, self.settings);
        let features = self.features(&scene);
        if let Some(compilation) = self.compiling(shared, &scene)? {
            drop(scene);
            compilation.wait(time.min(LONGEST_SLICE));
            return Ok(Worked::Waited);
        }
        if self.expire(scene.commits) {
            self.run.size = self.pace.size(
                settings.resolution,
                (settings.width, settings.height),
                self.run.size,
            );
        }
        let view = self.view(shared, &scene)?;
        self.run.commit = Some(scene.commits);
        let (held, pixels) = (self.run.samples, self.run.pixels());
        if held >= goal || self.is_clean() {
            return Ok(Worked::Fully);
        }
        if self.takes_frames() {
            return self.take_frame(shared, &scene, view, true).map(|()| Worked::Fully);
        }
        let resumed = self.step.take().filter(|step| held + (1 << step.samples_log2) <= goal);
        let fresh = || Step {
            samples_log2: self.pace.step(pixels, goal - held, horizon).unwrap_or(0),
            ..Step::default()
        };
        let Step { samples_log2, pixels_done, took } = resumed.unwrap_or_else(fresh);
        let idles = features.media && shared.device.info().kind == DeviceKind::Gpu;
        let longest = if idles { LONGEST_SLICE_WITH_WALKS } else { LONGEST_SLICE };
        let paths = self
            .pace
            .slice(u64::from(pixels - pixels_done) << samples_log2, time, longest)
            .max(shared.backend.grain().into());
        let end = u64::from(pixels).min(u64::from(pixels_done) + paths.div_ceil(1 << samples_log2))
            as u32;

        let (front, start) = (self.shown.map_or(0, |shown| shown.layer), Instant::now());
        let pass =
            Pass { scene: &scene, features, view, pixels: pixels_done..end, held, samples_log2 };
        self.film.add_samples(&pass, front, self.run.adapted.is_some())?;
        self.pace.observe_slice(u64::from(end - pixels_done) << samples_log2, start.elapsed());
        let took = took + start.elapsed();
        if end < pixels {
            self.step = Some(Step { samples_log2, pixels_done: end, took });
            return Ok(Worked::Partly);
        }
        self.pace.observe_step(u64::from(pixels) << samples_log2, took);
        self.run.samples += 1 << samples_log2;
        self.run.paths +=
            u64::from(self.run.adapted.map_or(pixels, |(.., going)| going)) << samples_log2;
        self.shown = Some(Shown::new(1 - front, self.run.size, self.run.samples));
        Ok(Worked::Fully)
    }

    /// Stops the pixels that have met `target`, if it is time to look.
    pub fn adapt(&mut self, target: f32) -> Result<(), Error> {
        let Run { samples, size, adapted, .. } = self.run;
        let is_due = samples > 0 && noise::next_check(samples - 1) == samples;
        if is_due && self.step.is_none() && adapted.is_none_or(|(_, checked, _)| checked < samples)
        {
            let mut tallies = self.film.read(TALLIES, self.run.pixels() as usize)?;
            let going = noise::judge(&mut tallies, size.0 as usize, target);
            self.film.write(TALLIES, &tallies)?;
            self.run.adapted = Some((target, samples, going));
        }
        Ok(())
    }
}
