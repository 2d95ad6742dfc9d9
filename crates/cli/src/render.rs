//! `raywright render`.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use raywright::{Device, DeviceKind, DeviceOptions, Engine, Goal, Mode, Render, Stop};

use crate::arguments::RenderArguments;
use crate::look::Exposure;
use crate::output::{self, CameraStats, Outputs, Stats};
use crate::{say, shot, source};

pub fn run(arguments: RenderArguments) -> Result<()> {
    let start = Instant::now();
    let (arguments, scene_file) = shot::open(arguments)?;
    arguments.validate()?;
    let (mut settings, goal) = (arguments.settings(), arguments.sampling.goal());
    let outputs = Outputs::open(&arguments)?;
    let denoiser = arguments.method.denoiser(outputs.is_displayed())?;
    let mut options = DeviceOptions::default();
    options.threads = arguments.threads;

    // A GPU's driver takes about as long to start as a model takes to load.
    let (loaded, load_time, device) = std::thread::scope(|scope| {
        let device = scope.spawn(|| Device::open_with(&arguments.device, &options));
        let loading = Instant::now();
        (source::load(&arguments, scene_file), loading.elapsed(), device.join())
    });
    let source::Source { scene, camera, next, notes, files, is_in_real_units } = loaded?;
    settings.camera = camera;
    outputs.spare(&files)?;
    let device = device.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let engine = Engine::with_quality(device, &scene, arguments.sampling.quality())?;
    let ids = output::ids(&scene, &arguments.sampling.aov);
    drop(scene);
    let info = engine.device().info();

    let sampling = Instant::now();
    let mut render = engine.render(settings)?;
    render.set_denoiser(denoiser)?;
    notes.into_iter().chain(arguments.method.idle_flags()).for_each(|note| say(&note));
    say(&match info.kind {
        DeviceKind::Cpu => format!("rendering on {info}, threads: {}", engine.device().threads()),
        _ => format!("rendering on {info}"),
    });
    let compiling = Instant::now();
    render.wait_for_shaders()?;
    let compile_time = compiling.elapsed();
    let stop = converge(&mut render, goal)?;
    let mut picture = render.read_pixels()?;
    let passes = render.passes(&arguments.sampling.aov, next.as_ref())?;
    let denoise_time = render.status().denoise_time;
    let render_time = sampling.elapsed().saturating_sub(compile_time + denoise_time);

    let mut display = arguments.look.display();
    let is_metered =
        arguments.look.exposure.map_or(is_in_real_units, |own| own == Exposure::Metered);
    if is_metered && outputs.is_displayed() {
        // Rounded, so that the flag named gives this very picture.
        display.exposure = (picture.metered_exposure() * 10.0).round() / 10.0;
        say(&format!("metered the picture; --exposure {} holds it there", display.exposure));
    }
    picture.set_display(display)?;
    let camera = CameraStats::new(render.camera()?, arguments.sampling.size);
    outputs.write(&picture, passes, || Stats {
        device: info.name.clone(),
        backend: if info.kind == DeviceKind::Cpu { "cpu" } else { "gpu" },
        mode: format!("{:?}", settings.mode).to_lowercase(),
        denoiser: picture.denoiser().into(),
        spp: picture.samples(),
        mean_spp: render.status().mean_samples,
        stopped_by: match stop {
            Stop::Samples => "samples",
            Stop::Time => "time",
            Stop::Noise => "noise",
            Stop::Cancelled => "cancelled",
        },
        load_s: load_time.as_secs_f64(),
        build_s: engine.last_update().time.as_secs_f64(),
        compile_s: compile_time.as_secs_f64(),
        render_s: render_time.as_secs_f64(),
        denoise_s: denoise_time.as_secs_f64(),
        total_s: start.elapsed().as_secs_f64(),
        exposure: display.exposure,
        camera,
        ids,
    })?;
    let (path, seconds) = (arguments.output.display(), start.elapsed().as_secs_f64());
    let unit = if settings.mode == Mode::Path { "sample" } else { "frame" };
    let plural = if picture.samples() == 1 { "" } else { "s" };
    let denoised = Some(picture.denoiser())
        .filter(|&name| name != "none")
        .map(|name| format!(", denoised by {name},"));
    say(&format!(
        "wrote {path} with {} {unit}{plural}{} in {seconds:.1} s",
        picture.samples(),
        denoised.unwrap_or_default()
    ));
    Ok(())
}

/// Renders behind a progress bar.
fn converge(render: &mut Render, goal: Goal) -> Result<Stop> {
    const TICKS: f64 = 1e4;
    let template = if goal.noise.is_some() {
        "{spinner} {msg} samples, {elapsed}"
    } else {
        "{wide_bar} {msg} samples, {eta} left"
    };
    let bar = ProgressBar::new(TICKS as u64).with_style(ProgressStyle::with_template(template)?);
    let stop = render.converge_with(goal, |status| {
        let by_time = bar.elapsed().div_duration_f64(goal.time_limit.unwrap_or(Duration::MAX));
        let by_samples = (f64::from(status.samples) + status.partial) / f64::from(goal.samples);
        bar.set_position((by_samples.max(by_time) * TICKS) as u64);
        bar.set_message(status.samples.to_string());
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();
    Ok(stop?)
}
