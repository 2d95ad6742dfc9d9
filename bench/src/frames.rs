//! A sequence of frames in any mode, timed, and saved for `quality.py` to judge.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use glam::{DAffine3, DVec3};
use raywright::scene::{Handle, Material, Node, Scene};
use raywright::{
    Denoiser, Device, DeviceKind, Display, Effects, Engine, Mode, RenderSettings, Resolution,
    TextureKind, Visibility,
};
use serde_json::{Value, json};

use crate::{backend, median, rounded};

#[derive(clap::Args)]
pub struct Arguments {
    model: PathBuf,
    #[arg(long)]
    env: Option<PathBuf>,
    #[arg(long, default_value_t = 8)]
    bounces: u32,
    #[arg(long, default_value_t = 1920)]
    width: u32,
    #[arg(long, default_value_t = 1080)]
    height: u32,
    /// Each is run: a mode, then any of none, atrous, temporal, oidn, rays, raster, direct, plain, fresh
    /// (no reuse) and half (the render scale), with + between
    #[arg(long, value_delimiter = ',', default_value = "realtime,deferred,forward")]
    ways: Vec<String>,
    /// The samples, or frames, for each picture
    #[arg(long, default_value_t = 1)]
    samples: u32,
    #[arg(long, default_value_t = 0)]
    seed: u32,
    #[arg(long, value_enum, default_value_t = Script::Orbit)]
    script: Script,
    /// The first picture that is made
    #[arg(long, default_value_t = 0)]
    first: u32,
    /// The pictures in all
    #[arg(long, default_value_t = 120)]
    frames: u32,
    /// Makes only one picture in so many
    #[arg(long, default_value_t = 1)]
    every: usize,
    #[arg(long, default_value_t = 0.0, allow_negative_numbers = true)]
    exposure: f32,
    /// A folder for the pictures, as WAY-FRAME.png
    #[arg(long)]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Script {
    Still,
    /// The camera swings around what it looks at, by up to half a degree a frame.
    Orbit,
    /// All light drops to a fifth.
    Dim,
    /// The object in the middle of the picture jumps aside.
    Jump,
    /// It slides to and fro.
    Slide,
}

/// The frame at which the light drops, or the object jumps.
const EVENT: u32 = 32;

fn way(name: &str, mut settings: RenderSettings) -> Result<(RenderSettings, Denoiser)> {
    let mut denoiser = Denoiser::Usual;
    for word in name.split('+') {
        match word {
            "path" => settings.mode = Mode::Path,
            "realtime" => settings.mode = Mode::Realtime,
            "deferred" => settings.mode = Mode::Deferred,
            "forward" => settings.mode = Mode::Forward,
            "none" => denoiser = Denoiser::None,
            "atrous" => denoiser = Denoiser::Atrous,
            "temporal" => denoiser = Denoiser::Temporal,
            "oidn" => denoiser = Denoiser::oidn()?,
            "rays" => settings.visibility = Visibility::Rays,
            "raster" => settings.visibility = Visibility::Raster,
            "direct" => settings.effects = Effects::DIRECT,
            "plain" => settings.effects = Effects::NONE,
            "fresh" => settings.reuses_samples = false,
            "half" => settings.resolution = Resolution::Scaled(0.5),
            _ => bail!("{word} is no part of a way"),
        }
    }
    Ok((settings, denoiser))
}

/// What a script moves, as it was at first.
struct Cast {
    camera: (Handle<Node>, DAffine3),
    subject: (Handle<Node>, DAffine3),
    target: DVec3,
    has_happened: bool,
}

impl Cast {
    fn play(&mut self, scene: &mut Scene, script: Script, frame: u32) -> Result<()> {
        let (swing, (camera, pose)) = ((f64::from(frame) * 0.04).sin(), self.camera);
        let aside = pose.x_axis * 0.08 * pose.translation.distance(self.target);
        let mut shift = |offset: DVec3| {
            scene
                .get_mut(self.subject.0)
                .map(|own| own.transform = DAffine3::from_translation(offset) * self.subject.1)
        };
        match script {
            Script::Jump if frame >= EVENT && !std::mem::replace(&mut self.has_happened, true) => {
                shift(aside)?
            }
            Script::Slide => shift(aside * swing)?,
            Script::Orbit => {
                let around = DAffine3::from_translation(self.target);
                scene.get_mut(camera)?.transform =
                    around * DAffine3::from_rotation_y(0.21 * swing) * around.inverse() * pose;
            }
            Script::Dim if frame >= EVENT && !std::mem::replace(&mut self.has_happened, true) => {
                scene.surroundings_mut().strength *= 0.2;
                for handle in Vec::from_iter(scene.iter::<Material>().map(|(handle, _)| handle)) {
                    scene.get_mut(handle)?.emission *= 0.2;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

pub fn run(device: &Device, arguments: &Arguments, print: crate::Print<'_>) -> Result<()> {
    let Arguments { width, height, script, .. } = *arguments;
    for name in &arguments.ways {
        let mut scene = raywright_io::load_model(&arguments.model)?.scene;
        scene.set_environment(
            arguments.env.as_deref().map(raywright_io::load_environment).transpose()?,
        );
        let mut engine = Engine::new(device.clone(), &scene)?;
        let plain = RenderSettings::new(width, height)
            .with_bounces(arguments.bounces)
            .with_seed(arguments.seed);
        let (settings, denoiser) = way(name, plain)?;
        let mut render = engine.render(settings)?;
        let (lens, pose) = render.camera()?;
        let mut grid = Vec::from_iter((0..256).map(|cell| (cell % 16, cell / 16)));
        grid.sort_by_key(|&(x, y): &(u32, u32)| x.abs_diff(8).pow(2) + y.abs_diff(8).pow(2));
        let middle = grid
            .into_iter()
            .find_map(|(x, y)| render.pick(width * x / 16, height * y / 16).transpose())
            .context("nothing is in the picture")??;
        let camera = scene.add_camera(lens, pose);
        let subject = (middle.node, scene.get(middle.node)?.transform);
        let mut cast =
            Cast { camera: (camera, pose), subject, target: middle.position, has_happened: false };
        engine.update(&scene)?;
        render.set_settings(settings.with_camera(camera))?;
        render.set_denoiser(denoiser)?;
        let mut display = Display::default();
        display.exposure = arguments.exposure;
        render.set_display(display)?;

        let (mut times, mut goal) = (Vec::new(), 0);
        for frame in (arguments.first..arguments.frames).step_by(arguments.every) {
            let start = Instant::now();
            cast.play(&mut scene, script, frame)?;
            goal =
                if engine.update(&scene)? { arguments.samples } else { goal + arguments.samples };
            render.converge(goal)?;
            match device.info().kind {
                DeviceKind::Cpu => drop(render.read_pixels()?.to_srgb()),
                _ => drop(render.texture(TextureKind::Display)?),
            }
            times.push(start.elapsed());
            if let Some(folder) = &arguments.out {
                let png =
                    raywright_io::encode_png(width, height, &render.read_pixels()?.to_srgb())?;
                std::fs::write(folder.join(format!("{name}-{frame:03}.png")), png)?;
            }
        }
        let (seconds, picture) = (median(&mut times).as_secs_f64(), render.read_pixels()?);
        let sum: f64 =
            picture.pixels().iter().flat_map(|pixel| &pixel[..3]).map(|&own| f64::from(own)).sum();
        let row: Value = json!({
            "way": name,
            "backend": backend(device),
            "ms": rounded(seconds * 1e3),
            "fps": rounded(1.0 / seconds),
            "mean": (sum / (3 * picture.pixels().len()) as f64) as f32,
        });
        print(row)?;
    }
    Ok(())
}
