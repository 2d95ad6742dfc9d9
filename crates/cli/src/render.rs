//! `raywright render`.

use std::time::Instant;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use raywright::{Device, DeviceKind, Engine};

use crate::arguments::RenderArguments;
use crate::output::{self, Stats};
use crate::{say, source};

pub fn run(arguments: &RenderArguments) -> Result<()> {
    let start = Instant::now();
    let settings = arguments.settings();
    settings.validate()?;
    let (picture_file, stats_file) = output::open(arguments)?;

    // A GPU's driver takes about as long to start as a model takes to load.
    let (loaded, load_time, device) = std::thread::scope(|scope| {
        let device = scope.spawn(|| Device::open(&arguments.device, arguments.threads));
        let loading = Instant::now();
        (source::load(&arguments.scene, arguments.env.as_deref()), loading.elapsed(), device.join())
    });
    let (scene, notes) = loaded?;
    let device = device.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let engine = Engine::new(device, &scene)?;
    drop(scene);
    let (info, update) = (engine.device().info(), engine.last_update());

    let sampling = Instant::now();
    let mut render = engine.render(settings)?;
    notes.iter().for_each(|note| say(note));
    say(&match info.kind {
        DeviceKind::Cpu => format!("rendering on {info}, threads: {}", engine.device().threads()),
        _ => format!("rendering on {info}"),
    });
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} samples, {eta} left")?;
    let bar = ProgressBar::new(arguments.spp.into()).with_style(style);
    bar.tick();
    render.converge_with(arguments.spp, |samples| bar.set_position(samples.into()))?;
    let picture = render.read_pixels()?;
    let render_time = sampling.elapsed();
    bar.finish_and_clear();
    picture_file.write(&picture)?;

    let stats = Stats {
        device: info.name.clone(),
        backend: if info.kind == DeviceKind::Cpu { "cpu" } else { "gpu" },
        spp: picture.samples(),
        load_s: load_time.as_secs_f64(),
        build_s: update.build_time.as_secs_f64(),
        compile_s: update.compile_time.as_secs_f64(),
        render_s: render_time.as_secs_f64(),
        total_s: start.elapsed().as_secs_f64(),
    };
    if let Some(file) = stats_file {
        file.write((serde_json::to_string_pretty(&stats)? + "\n").as_bytes())?;
    }
    say(&format!("wrote {} in {:.1} s", arguments.output.display(), stats.total_s));
    Ok(())
}
