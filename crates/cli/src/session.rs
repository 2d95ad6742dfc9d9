//! A scene on its device, from which pictures are taken.

use std::time::{Duration, Instant};

use anyhow::Result;
use raywright::{Aov, Denoiser, Device, DeviceKind, Engine, Keyframe, Picture, Render, Stop};
use raywright_io::SceneFile;

use crate::arguments::Shot;
use crate::job::Job;
use crate::merge::Part;
use crate::output::{CameraStats, Ids, Print, Stats, ids};
use crate::source::{self, Source};
use crate::timeline::Motion;
use crate::{interrupt, joined, say};

/// A scene that has been read, and a device that has been opened.
pub struct Loaded {
    pub source: Source,
    device: Result<Device, raywright::Error>,
    load_time: Duration,
}

impl Loaded {
    pub fn new(shot: &Shot, file: Option<SceneFile>, motion: Motion) -> Result<Self> {
        // A GPU's driver takes about as long to start as a model takes to load.
        std::thread::scope(|scope| {
            let device = scope.spawn(|| Device::open_with(&shot.device, &shot.device_options()));
            let (start, source) =
                (Instant::now(), source::load(shot, file, motion, shot.aspect())?);
            let load_time = start.elapsed();
            Ok(Self { source, load_time, device: joined(device) })
        })
    }

    /// Commits the scene as it is, and says what the user should know.
    pub fn start(self, shot: &Shot, denoiser: Denoiser) -> Result<(Session<'_>, Source)> {
        let Self { source, device, load_time } = self;
        let engine = Engine::with_quality(device?, &source.import.scene, shot.sampling.quality())?;
        let mut render = engine.render(shot.settings().with_camera(source.camera))?;
        render.set_denoiser(denoiser)?;
        let warnings = source.import.warnings.iter().map(|warning| format!("warning: {warning}"));
        warnings
            .chain(source.notes.iter().map(|&note| note.into()))
            .chain(shot.method.idle_flags())
            .for_each(|note| say(&note));
        let info = engine.device().info();
        say(&match info.kind {
            DeviceKind::Cpu => {
                format!("rendering on {info}, threads: {}", engine.device().threads())
            }
            _ if engine.uses_ray_queries() => format!("rendering on {info}, with ray queries"),
            _ => format!("rendering on {info}"),
        });
        let (compiling, ids) = (Instant::now(), ids(&source.import.scene, &shot.sampling.aov));
        render.wait_for_shaders()?;
        interrupt::catch()?;
        let exposure = shot.look.display().exposure;
        Ok((
            Session {
                shot,
                engine,
                render,
                exposure,
                ids,
                load_time,
                compile_time: compiling.elapsed(),
            },
            source,
        ))
    }
}

pub struct Session<'a> {
    shot: &'a Shot,
    pub engine: Engine,
    pub render: Render,
    exposure: f32,
    ids: Ids,
    /// These count towards the first picture.
    load_time: Duration,
    compile_time: Duration,
}

pub fn wants_motion(shot: &Shot) -> bool {
    shot.sampling.aov.contains(&Aov::Motion)
}

/// Whether an EXR file of this shot holds plain samples, which `merge` can join.
pub fn is_mergeable(shot: &Shot, denoiser: &Denoiser) -> bool {
    shot.gathers_paths()
        && matches!(denoiser, Denoiser::None)
        && shot.method.render_scale.is_none_or(|own| own == 1.0)
}

impl Session<'_> {
    /// Takes the exposure of all later prints from `picture`.
    pub fn meter(&mut self, picture: &Picture) {
        // Rounded, so that the flag named gives this very picture.
        self.exposure = (picture.metered_exposure() * 10.0).round() / 10.0;
        say(&format!("metered the picture; --exposure {} holds it there", self.exposure));
    }

    /// What is to be saved of the render, which began to sample at `start`.
    pub fn print(
        &mut self,
        (start, stop): (Instant, Stop),
        next: Option<&Keyframe>,
        job: Option<Job>,
    ) -> Result<Print> {
        let Self { shot, engine, render, .. } = self;
        let mut wanted = shot.sampling.aov.clone();
        wanted.retain(|pass| stop != Stop::Cancelled || !matches!(pass, Aov::Light(_)));
        if wanted != shot.sampling.aov {
            say(
                "warning: the parts of the light are left out, since each would take as long again",
            );
        }
        let reading = Instant::now();
        let (mut picture, passes) = (render.read_pixels()?, render.passes(&wanted, next)?);
        let mut display = shot.look.display();
        display.exposure = self.exposure;
        picture.set_display(display)?;
        let (status, info, first) =
            (render.status(), engine.device().info(), shot.sampling.sample_offset);
        let stats = Stats {
            device: info.name.clone(),
            backend: if info.kind == DeviceKind::Cpu { "cpu" } else { "gpu" },
            mode: format!("{:?}", render.settings().mode).to_lowercase(),
            denoiser: picture.denoiser().into(),
            spp: picture.samples(),
            mean_spp: status.mean_samples,
            stopped_by: match stop {
                Stop::Samples => "samples",
                Stop::Time => "time",
                Stop::Noise => "noise",
                Stop::Cancelled => "interrupt",
            },
            load_s: std::mem::take(&mut self.load_time).as_secs_f64(),
            build_s: engine.last_update().time.as_secs_f64(),
            compile_s: std::mem::take(&mut self.compile_time).as_secs_f64(),
            render_s: (reading - start).saturating_sub(status.denoise_time).as_secs_f64(),
            read_s: reading.elapsed().as_secs_f64(),
            denoise_s: status.denoise_time.as_secs_f64(),
            total_s: 0.0,
            exposure: display.exposure,
            camera: CameraStats::new(render.camera()?, shot.sampling.size),
            ids: self.ids.clone(),
        };
        let counts = (job.is_some() && shot.sampling.noise.is_some())
            .then(|| render.checkpoint())
            .transpose()?;
        let part = job.map(|job| {
            Part::new(job, first..first + picture.samples(), counts.map(|own| own.counts()))
        });
        Ok(Print { picture, passes, stats, part })
    }
}
