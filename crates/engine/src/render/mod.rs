//! One picture in progress.

mod accumulation;
mod checkpoint;
mod develop;
mod frames;
mod goal;
mod history;
mod immersion;
mod motion;
mod noise;
mod pace;
mod passes;
mod pick;
mod pilot;
mod recipe;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use self::accumulation::{Accumulation, Shown, Worked};
pub use self::checkpoint::Checkpoint;
pub use self::goal::{Goal, Showing, Status, Stop};
pub use self::motion::Keyframe;
pub use self::passes::{Aov, Channel, Values};
pub use self::pick::Pick;
use crate::backend::{DEVELOPED, Presentation};
use crate::engine::Shared;
use crate::{Denoiser, Display, Error, Mode, Picture, RenderSettings, TextureKind, view};

/// How often [`Render::converge`] aims to have a new picture.
const STEP_TIME: Duration = Duration::from_millis(500);

/// A picture that gathers samples of its engine's committed scene.
///
/// A scene, settings and a sample count give the same bits on the same device, whatever the number of
/// threads and however the samples were taken. Edits can change the rounding until a
/// [`rebuild`](crate::Engine::rebuild). In the real-time mode, and under the temporal denoiser, a render
/// that starts over goes on with new random numbers.
///
/// In the modes other than paths, a sample is a frame.
pub struct Render {
    shared: Arc<Shared>,
    own: Accumulation,
    fallback: Option<Accumulation>,
    display: Display,
    denoiser: Denoiser,
    is_compiling: bool,
}

impl Render {
    /// The most samples a pixel. Beyond it, one more would not change a 32-bit mean.
    pub const MAX_SAMPLES: u32 = 1 << 24;

    pub(crate) fn new(shared: Arc<Shared>, settings: RenderSettings) -> Result<Self, Error> {
        check(&shared, &settings)?;
        let own = Accumulation::new(&shared, settings)?;
        let fallback = settings
            .of_fallback()
            .map(|settings| Accumulation::new(&shared, settings))
            .transpose()?;
        Ok(Self {
            shared,
            own,
            fallback,
            display: Display::default(),
            denoiser: Denoiser::default(),
            is_compiling: false,
        })
    }

    /// The settings.
    pub fn settings(&self) -> RenderSettings {
        self.own.settings
    }

    /// Changes the settings. If they differ, the render starts over. It keeps its last picture until there
    /// is a new one, unless the size changes or a fallback comes or goes.
    pub fn set_settings(&mut self, settings: RenderSettings) -> Result<(), Error> {
        let shape = |own: RenderSettings| (own.width, own.height, own.fallback.is_some());
        check_denoiser(&self.denoiser, settings.mode)?;
        if shape(settings) != shape(self.settings()) {
            let mut fresh =
                Self { display: self.display, ..Self::new(self.shared.clone(), settings)? };
            fresh.set_denoiser(self.denoiser.clone())?;
            *self = fresh;
        } else if settings != self.settings() {
            check(&self.shared, &settings)?;
            let fallback = self.fallback.as_mut().zip(settings.of_fallback());
            for (accumulation, settings) in
                std::iter::once((&mut self.own, settings)).chain(fallback)
            {
                accumulation.set_settings(settings)?;
            }
        }
        Ok(())
    }

    /// The denoiser that runs.
    pub fn denoiser(&self) -> &Denoiser {
        self.own.denoiser()
    }

    /// Changes the denoiser, and runs it on the picture that there is. The samples stay, unless `Temporal`
    /// comes in the middle of one or after a noise target. Its first use compiles shaders.
    ///
    /// It runs once for each picture, as [`refine`](Self::refine) or [`converge`](Self::converge) returns.
    pub fn set_denoiser(&mut self, denoiser: Denoiser) -> Result<(), Error> {
        check_denoiser(&denoiser, self.settings().mode)?;
        for own in std::iter::once(&mut self.own).chain(&mut self.fallback) {
            own.set_denoiser(denoiser.clone())?;
        }
        self.denoiser = denoiser;
        self.develop()
    }

    /// The camera that it looks through, be it one that frames the scene, and its world transform.
    pub fn camera(&self) -> Result<(raywright_scene::Camera, glam::DAffine3), Error> {
        view::chosen_camera(&self.shared.committed(), &self.settings())
    }

    /// How the picture is shown.
    pub fn display(&self) -> Display {
        self.display
    }

    /// Changes how the picture is shown. The samples stay.
    pub fn set_display(&mut self, display: Display) -> Result<(), Error> {
        display.validate().map(|()| self.display = display)
    }

    /// The whole samples in each pixel since the render last started over. A fallback's do not count.
    pub fn samples(&self) -> u32 {
        self.own.samples()
    }

    /// How far it is.
    pub fn status(&self) -> Status {
        let commit = self.shared.committed().commits;
        let showing = match &self.fallback {
            _ if self.own.shows(commit) => Showing::Current,
            Some(fallback) if fallback.shows(commit) => Showing::Fallback,
            _ if self.shown().is_ok() => Showing::Outdated,
            _ => Showing::Nothing,
        };
        let (samples, mean_samples, partial) =
            (self.samples(), self.own.mean_samples(), self.own.partial());
        let denoise_time = self.own.denoise_time;
        Status {
            samples,
            mean_samples,
            partial,
            showing,
            is_compiling: self.is_compiling,
            denoise_time,
        }
    }

    /// Waits until the shaders for the committed scene and these settings are ready. Nothing needs this
    /// but a caller who times sampling alone.
    pub fn wait_for_shaders(&self) -> Result<(), Error> {
        self.shared.wait_for(|scene| self.own.compiling(&self.shared, scene))
    }

    /// Works for about `budget` at most, and a little even if that is 0. A sample that does not fit is
    /// carried on by the next call. Time is set aside for the denoiser, which is never cut short.
    pub fn refine(&mut self, budget: Duration) -> Result<Status, Error> {
        let (start, budget) = (Instant::now(), budget.saturating_sub(self.own.denoise_time));
        loop {
            let (commit, left) =
                (self.shared.committed().commits, budget.saturating_sub(start.elapsed()));
            let preview = self
                .fallback
                .as_mut()
                .filter(|fallback| !self.own.shows(commit) && !fallback.shows(commit));
            let (is_own, goal) = preview.as_ref().map_or((true, Self::MAX_SAMPLES), |_| (false, 1));
            let worked = preview.unwrap_or(&mut self.own).work(
                &self.shared,
                goal,
                left,
                left.min(STEP_TIME),
            )?;
            self.is_compiling = worked == Worked::Waited;
            if !(is_own || self.is_compiling) {
                self.own.expire(commit);
            }
            let left = budget.saturating_sub(start.elapsed());
            let is_done = self.samples() == Self::MAX_SAMPLES
                || self.own.is_clean()
                || !self.own.has_time(left);
            if left.is_zero() || (is_own && worked == Worked::Fully && is_done) {
                return match self.develop() {
                    // The next call recovers from that.
                    Err(Error::DeviceLost(_)) | Ok(()) => Ok(self.status()),
                    Err(error) => Err(error),
                };
            }
        }
    }

    /// Renders the committed scene until `goal` is met. Given a number, the picture then holds exactly
    /// so many samples.
    ///
    /// It starts over if it holds more, or if another noise target has stopped some pixels.
    pub fn converge(&mut self, goal: impl Into<Goal>) -> Result<Stop, Error> {
        self.converge_with(goal, |_| ControlFlow::Continue(()))
    }

    /// As [`converge`](Self::converge), but calls `progress` many times a second, which can cancel it.
    pub fn converge_with(
        &mut self,
        goal: impl Into<Goal>,
        mut progress: impl FnMut(Status) -> ControlFlow<()>,
    ) -> Result<Stop, Error> {
        let (goal, start): (Goal, _) = (goal.into(), Instant::now());
        goal.validate()?;
        if goal.noise.is_some() && self.own.takes_frames() {
            return Err(Error::Unsupported(
                "a noise target needs the path mode, and another denoiser than the temporal one",
            ));
        }
        if self.samples() > goal.samples
            || self.own.noise_target().is_some_and(|target| Some(target) != goal.noise)
        {
            self.own.restart();
        }
        let held = if self.own.shows(self.shared.committed().commits) { self.samples() } else { 0 };
        // From a guess and not a measurement, so that the same calls give the same bits.
        let seconds = f64::from(goal.samples - held) * self.settings().pixels() as f64
            / self.shared.backend.likely_rate();
        self.shared
            .flatten(seconds.min(goal.time_limit.map_or(f64::MAX, |limit| limit.as_secs_f64())))?;
        let mut was_lost = false;
        let left =
            || goal.time_limit.map_or(Duration::MAX, |limit| limit.saturating_sub(start.elapsed()));
        loop {
            let is_current = self.own.shows(self.shared.committed().commits);
            let held = if is_current { self.samples() } else { 0 };
            let next =
                goal.noise.map_or(goal.samples, |_| noise::next_check(held).min(goal.samples));
            let time = if is_current { left() } else { Duration::MAX };
            let worked = self.own.work(&self.shared, next, time, left().min(STEP_TIME))?;
            self.is_compiling = worked == Worked::Waited;
            match goal
                .noise
                .filter(|_| !self.is_compiling && self.samples() < goal.samples)
                .map(|target| self.own.adapt(target))
            {
                // The next slice recovers from that.
                Some(Err(Error::DeviceLost(_))) | None => {}
                Some(result) => result?,
            }
            let status = self.status();
            let (flow, is_current) = (progress(status), status.showing == Showing::Current);
            let stop = match () {
                () if is_current && status.samples == goal.samples => Stop::Samples,
                () if is_current && self.own.is_clean() => Stop::Noise,
                () if flow.is_break() => Stop::Cancelled,
                () if is_current
                    && (left().is_zero()
                        || (worked == Worked::Fully
                            && goal.time_limit.is_some()
                            && !self.own.has_time(left()))) =>
                {
                    Stop::Time
                }
                () => continue,
            };
            match self.develop() {
                Err(Error::DeviceLost(_)) if !std::mem::replace(&mut was_lost, true) => {}
                result => return result.map(|()| stop),
            }
        }
    }

    /// The latest whole picture, which [`status`](Self::status) describes, as its denoiser left it.
    pub fn read_pixels(&self) -> Result<Picture, Error> {
        self.read(true)
    }

    /// The mean of that picture's samples, with no denoiser and no smoothing.
    pub fn read_samples(&self) -> Result<Picture, Error> {
        self.read(false)
    }

    fn read(&self, is_developed: bool) -> Result<Picture, Error> {
        let (is_fallback, shown) = self.shown()?;
        let own = self.fallback.as_ref().filter(|_| is_fallback).unwrap_or(&self.own);
        let developed = shown.developed.filter(|_| is_developed);
        let (layer, size) = developed.map_or((shown.layer, shown.size), |size| (DEVELOPED, size));
        let RenderSettings { width, height, .. } = self.settings();
        let quads = own.film.read(layer, (size.0 * size.1) as usize)?;
        let denoiser = developed.map_or(&Denoiser::None, |_| own.denoiser()).name();
        Ok(Picture::new(quads, size, (width, height), shown.samples, self.display)
            .denoised_by(denoiser))
    }

    /// Denoises the picture that is shown.
    fn develop(&mut self) -> Result<(), Error> {
        let Ok((is_fallback, _)) = self.shown() else { return Ok(()) };
        self.fallback
            .as_mut()
            .filter(|_| is_fallback)
            .unwrap_or(&mut self.own)
            .develop(&self.shared)
    }

    /// The same picture as a texture of the [device](crate::Device::wgpu), with no readback. It can be
    /// sampled and copied from, and holds until the next call.
    pub fn texture(&mut self, kind: TextureKind) -> Result<wgpu::Texture, Error> {
        let (is_fallback, shown) = self.shown()?;
        let (layer, from) =
            shown.developed.map_or((shown.layer, shown.size), |size| (DEVELOPED, size));
        let (to, display) =
            ((self.settings().width, self.settings().height), self.display.packed());
        let film =
            &mut self.fallback.as_mut().filter(|_| is_fallback).unwrap_or(&mut self.own).film;
        film.present(Presentation { layer, from, to, display, kind })
    }

    /// What the centre of a pixel shows in the committed scene. It needs no samples, but waits for shaders.
    pub fn pick(&self, x: u32, y: u32) -> Result<Option<Pick>, Error> {
        pick::one(&self.shared, &self.settings(), x, y)
    }

    /// The latest whole picture, and whether it is the fallback's.
    fn shown(&self) -> Result<(bool, Shown), Error> {
        let all = [(false, Some(&self.own)), (true, self.fallback.as_ref())].into_iter();
        let pictures = all.filter_map(|(is_fallback, own)| Some((is_fallback, own?.shown?)));
        pictures
            .max_by_key(|&(is_fallback, shown)| (shown.since, !is_fallback))
            .ok_or(Error::NoSamples)
    }
}

fn check_denoiser(denoiser: &Denoiser, mode: Mode) -> Result<(), Error> {
    match (denoiser, mode) {
        (Denoiser::Temporal, Mode::Forward) => Err(Error::Unsupported(
            "the forward mode keeps no history for the temporal denoiser; the deferred mode does",
        )),
        _ => Ok(()),
    }
}

fn check(shared: &Shared, settings: &RenderSettings) -> Result<(), Error> {
    settings.validate()?;
    view::resolve(&shared.committed(), settings, (settings.width, settings.height)).map(drop)
}
