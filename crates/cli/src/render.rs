//! `raywright render`.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use raywright::{Denoiser, Goal, Mode, Render, Showing, Stop};
use raywright_io::{OutputFile, SceneFile};

use crate::checkpoint::CheckpointFile;
use crate::command::RenderArguments;
use crate::job::Job;
use crate::output::Outputs;
use crate::session::{Loaded, is_mergeable, wants_motion};
use crate::timeline::Motion;
use crate::{counted, interrupt, say};

pub fn run(arguments: &RenderArguments, file: Option<SceneFile>) -> Result<()> {
    let (start, RenderArguments { output, shot, .. }) = (Instant::now(), arguments);
    let outputs = Outputs::open(output, arguments.stats.as_deref(), &shot.sampling)?;
    if let Some(path) = &arguments.checkpoint {
        ensure!(
            shot.gathers_paths(),
            "--checkpoint needs --mode path, and another denoiser than temporal"
        );
        ensure!(
            arguments.resume || !path.exists(),
            "{}: it is there already; --resume goes on from it",
            path.display()
        );
        OutputFile::create(path)?;
        outputs.spare(std::slice::from_ref(path))?;
    }
    let (denoiser, goal) = (shot.method.denoiser(outputs.is_displayed())?, shot.sampling.goal());
    let mut loaded = Loaded::new(shot, file, Motion::Still)?;
    let next = if wants_motion(shot) { loaded.source.go_to(0, true)? } else { None };
    let files = &loaded.source.import.files;
    outputs.spare(files)?;
    let is_part = !outputs.is_displayed() && is_mergeable(shot, &denoiser);
    let job =
        (is_part || arguments.checkpoint.is_some()).then(|| Job::new(shot, files)).transpose()?;
    let keeper = arguments.checkpoint.as_deref().zip(job.clone()).map(|(path, job)| {
        CheckpointFile { path, job: job.with("sample-offset", shot.sampling.sample_offset.into()) }
    });
    let saved = keeper.as_ref().map(|own| own.load(goal.samples)).transpose()?.flatten();

    let (mut session, source) = loaded.start(shot, denoiser)?;
    let is_metered = source.is_metered && outputs.is_displayed();
    drop(source);
    if let Some(checkpoint) = saved {
        session.render.resume(&checkpoint)?;
        say(&format!("going on from {}", counted(checkpoint.samples() as usize, "sample")));
    }
    let (sampling, bar) = (Instant::now(), Progress::new(goal)?);
    let stop = match &keeper {
        Some(keeper) => {
            bar.converge_keeping(&mut session.render, keeper, arguments.checkpoint_every)?
        }
        None => bar.converge(&mut session.render, Duration::MAX)?,
    };
    drop(bar);
    if is_metered {
        session.meter(&session.render.read_pixels()?);
    }
    let print = session.print((sampling, stop), next.as_ref(), job.filter(|_| is_part))?;
    let samples = counted(
        print.picture.samples() as usize,
        if shot.settings().mode == Mode::Path { "sample" } else { "frame" },
    );
    let denoised = Some(print.picture.denoiser())
        .filter(|&name| name != "none")
        .map(|name| format!(", denoised by {name},"))
        .unwrap_or_default();
    outputs.write(print, start)?;
    let interrupted = if stop == Stop::Cancelled { "interrupted; " } else { "" };
    say(&format!(
        "{interrupted}wrote {} with {samples}{denoised} in {:.1} s",
        output.display(),
        start.elapsed().as_secs_f64()
    ));
    Ok(())
}

/// The way to a goal, behind a bar that shows on a terminal.
struct Progress {
    goal: Goal,
    bar: ProgressBar,
}

impl Progress {
    const TICKS: f64 = 1e4;

    fn new(goal: Goal) -> Result<Self> {
        let template = if goal.noise.is_some() {
            "{spinner} {msg} samples, {elapsed}"
        } else {
            "{wide_bar} {msg} samples, {eta} left"
        };
        Ok(Self {
            goal,
            bar: ProgressBar::new(Self::TICKS as u64)
                .with_style(ProgressStyle::with_template(template)?),
        })
    }

    /// It is cancelled by an interrupt, or after `pause_after`, once the samples under way are whole.
    fn converge(&self, render: &mut Render, pause_after: Duration) -> Result<Stop> {
        let (Self { goal, bar }, start, mut rest) = (self, Instant::now(), self.goal);
        rest.time_limit = goal.time_limit.map(|limit| limit.saturating_sub(bar.elapsed()));
        Ok(render.converge_with(rest, |status| {
            let by_time = bar.elapsed().div_duration_f64(goal.time_limit.unwrap_or(Duration::MAX));
            let by_samples = (f64::from(status.samples) + status.partial) / f64::from(goal.samples);
            bar.set_position((by_samples.max(by_time) * Self::TICKS) as u64);
            bar.set_message(status.samples.to_string());
            let is_due =
                interrupt::is_pending() || (start.elapsed() >= pause_after && by_time < 1.0);
            match is_due && status.partial == 0.0 && status.showing == Showing::Current {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })?)
    }

    fn converge_keeping(
        &self,
        render: &mut Render,
        keeper: &CheckpointFile<'_>,
        interval: Duration,
    ) -> Result<Stop> {
        // Each pause would run the denoiser.
        let denoiser = render.denoiser().clone();
        render.set_denoiser(Denoiser::None)?;
        loop {
            let stop = self.converge(render, interval)?;
            // The picture may still find room.
            if let Err(cause) = keeper.save(render) {
                self.bar
                    .suspend(|| say(&format!("warning: the checkpoint was not saved: {cause:#}")));
            }
            if stop != Stop::Cancelled || interrupt::is_pending() {
                let mut reached = self.goal;
                (reached.samples, reached.time_limit) = (render.samples(), None);
                render.set_denoiser(denoiser)?;
                return Ok(render.converge(reached).map(|_| stop)?);
            }
        }
    }
}
