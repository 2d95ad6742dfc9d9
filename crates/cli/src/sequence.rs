//! `raywright turntable` and `raywright animate`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use raywright::scene::Background;
use raywright::{Denoiser, RenderSettings, Resolution, Stop};
use raywright_io::{PictureFormat, SceneFile};
use serde_json::json;

use crate::command::SequenceArguments;
use crate::job::Job;
use crate::output::{Outputs, Print, format_of};
use crate::session::{Loaded, Session, is_mergeable, wants_motion};
use crate::timeline::Motion;
use crate::video::Video;
use crate::{counted, interrupt, joined, say};

/// A sequence is metered on a picture of its first frame of about this side, and of so many samples.
const METERING: (u32, u32) = (160, 32);

/// `pattern`, with the last run of `#` in its file's name as the digits of `number`.
fn numbered(pattern: &Path, number: u32) -> Result<PathBuf> {
    let parts = pattern.file_name().and_then(|name| name.to_str()?.rsplit_once('#'));
    let (head, tail) = parts.with_context(|| {
        format!(
            "{}: the name needs #### for each frame's number, unless it is an .mp4 video",
            pattern.display()
        )
    })?;
    let stem = head.trim_end_matches('#');
    Ok(pattern.with_file_name(format!(
        "{stem}{number:0digits$}{tail}",
        digits = head.len() - stem.len() + 1
    )))
}

impl SequenceArguments {
    /// Those of a frame's picture, and of its statistics.
    fn paths(&self, number: u32) -> Result<(PathBuf, Option<PathBuf>)> {
        Ok((
            numbered(&self.output, number)?,
            self.stats.as_ref().map(|own| numbered(own, number)).transpose()?,
        ))
    }

    fn outputs(&self, number: u32) -> Result<Outputs> {
        let (picture, stats) = self.paths(number)?;
        Outputs::open(&picture, stats.as_deref(), &self.shot.sampling)
    }

    /// The numbers of the frames to render, out of so many.
    fn wanted(&self, frames: u32) -> Result<Vec<u32>> {
        let range = self.frame_range.clone().unwrap_or(1..=frames);
        ensure!(
            *range.start() <= frames,
            "--frame-range starts after the last frame, which is {frames}"
        );
        let is_there = |&number: &u32| {
            self.resume
                && self.paths(number).is_ok_and(|(picture, stats)| {
                    picture.is_file() && stats.is_none_or(|own| own.is_file())
                })
        };
        Ok((*range.start()..=frames.min(*range.end())).filter(|number| !is_there(number)).collect())
    }
}

pub fn run(arguments: &SequenceArguments, file: Option<SceneFile>, motion: Motion) -> Result<()> {
    let (start, SequenceArguments { output, shot, .. }) = (Instant::now(), arguments);
    let (video, is_displayed) = if Video::is_named(output) {
        ensure!(
            !arguments.resume && arguments.stats.is_none() && shot.sampling.aov.is_empty(),
            "--resume, --stats and --aov need pictures such as frames/####.exr, and not an .mp4"
        );
        (Some(Video::start(output, shot)?), true)
    } else {
        (None, format_of(&arguments.paths(1)?.0, &shot.sampling)? != PictureFormat::Exr)
    };
    let denoiser = shot.method.denoiser(is_displayed)?;
    let loaded = Loaded::new(shot, file, motion)?;
    let (import, frames) = (&loaded.source.import, loaded.source.timeline.frames);
    let wanted = arguments.wanted(frames)?;
    if wanted.is_empty() {
        say("all frames are there already");
        return Ok(());
    }
    if let Some(video) = &video {
        ensure!(
            import.scene.surroundings().background != Background::Transparent,
            "an .mp4 cannot be transparent"
        );
        ensure!(
            !import.files.iter().any(|own| video.file.replaces(own)),
            "{}: the scene uses this file",
            output.display()
        );
    } else {
        for folder in [output].into_iter().chain(&arguments.stats).filter_map(|own| own.parent()) {
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        }
        arguments.outputs(wanted[0])?.spare(&import.files)?;
    }
    let job = (!is_displayed && is_mergeable(shot, &denoiser))
        .then(|| Job::new(shot, &import.files))
        .transpose()?;
    let kind = if matches!(motion, Motion::Turntable(_)) { "turntable" } else { "animation" };
    let (mut session, mut source) = loaded.start(shot, denoiser)?;
    if source.is_metered && is_displayed {
        meter(&mut session)?;
    }

    let bar = ProgressBar::new(wanted.len() as u64)
        .with_style(ProgressStyle::with_template("{wide_bar} {pos} of {len} frames, {eta} left")?);
    let (sender, prints) = mpsc::sync_channel(1);
    let inputs = source.import.files.clone();
    let render = move |bar: &ProgressBar| -> Result<()> {
        for number in wanted {
            let (began, next) = (Instant::now(), source.go_to(number - 1, wants_motion(shot))?);
            session.engine.update(&source.import.scene)?;
            let (sampling, goal) = (Instant::now(), shot.sampling.goal());
            let stop = session.render.converge_with(goal, |_| {
                if interrupt::is_pending() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })?;
            // A frame that was cut short would be taken for done.
            if stop == Stop::Cancelled {
                break;
            }
            let job = job.clone().map(|job| {
                job.with("frame-range", json!(format!("{number} of a {kind} of {frames}")))
            });
            if sender
                .send((number, session.print((sampling, stop), next.as_ref(), job)?, began))
                .is_err()
                || interrupt::is_pending()
            {
                break;
            }
            bar.inc(1);
        }
        Ok(())
    };
    let (rendered, saved) = std::thread::scope(|scope| {
        let saving = scope.spawn(|| save(arguments, video, &inputs, prints));
        (render(&bar), joined(saving))
    });
    bar.finish_and_clear();
    let (count, video) = rendered.and(saved)?;
    video.filter(|_| count > 0).map_or(Ok(()), Video::finish)?;
    let interrupted = if interrupt::is_pending() { "interrupted; " } else { "" };
    say(&format!(
        "{interrupted}wrote {} to {} in {:.1} s",
        counted(count, "frame"),
        output.display(),
        start.elapsed().as_secs_f64()
    ));
    Ok(())
}

/// Every part of a sequence, on any machine, must come to the same exposure.
fn meter(session: &mut Session<'_>) -> Result<()> {
    let settings: RenderSettings = session.render.settings().with_sample_offset(0);
    let divisor = settings.width.max(settings.height).div_ceil(METERING.0);
    let mut render =
        session.engine.render(settings.with_resolution(Resolution::Divided(divisor)))?;
    render.set_denoiser(Denoiser::None)?;
    render.converge(METERING.1)?;
    session.meter(&render.read_pixels()?);
    Ok(())
}

/// Writes each print while the next is rendered, and counts them.
fn save(
    arguments: &SequenceArguments,
    mut video: Option<Video>,
    inputs: &[PathBuf],
    prints: mpsc::Receiver<(u32, Print, Instant)>,
) -> Result<(usize, Option<Video>)> {
    let mut count = 0;
    for (number, print, began) in prints {
        match &mut video {
            Some(video) => video.push(&print.picture)?,
            None => {
                let outputs = arguments.outputs(number)?;
                outputs.spare(inputs)?;
                outputs.write(print, began)?;
            }
        }
        count += 1;
    }
    Ok((count, video))
}
