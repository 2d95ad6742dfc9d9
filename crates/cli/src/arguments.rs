//! The command line.

use std::convert::Infallible;
use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum, value_parser};
use raywright::{DeviceChoice, PixelFilter, Render, RenderSettings};

/// Path-traced pictures of glTF scenes, on the CPU or the GPU.
#[derive(Parser)]
#[command(name = "raywright", version)]
pub enum Command {
    /// Render a scene to a picture
    Render(RenderArguments),
    /// List the devices that --device can name
    Devices,
}

#[derive(Args)]
pub struct RenderArguments {
    /// A .gltf or .glb file, or demo:cornell
    pub scene: PathBuf,
    /// The picture: tone-mapped .png or .jpg, or linear .exr
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Pixels across and down
    #[arg(long, value_name = "WxH", default_value = "600x600", value_parser = size)]
    pub size: (u32, u32),
    /// Samples for each pixel
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = value_parser!(u32).range(1..=i64::from(Render::MAX_SAMPLES)))]
    pub spp: u32,
    /// The most scattering events on a path; 1 is direct light only
    #[arg(long, value_name = "N", default_value_t = RenderSettings::DEFAULT_BOUNCES)]
    pub bounces: u32,
    /// Every random choice depends on it
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u32,
    /// An equirectangular .hdr or .exr, studio or none [default: studio, if the scene has no light]
    #[arg(long, value_name = "FILE|studio|none")]
    pub env: Option<PathBuf>,
    /// The pixel filter
    #[arg(long, value_enum, default_value_t = Filter::BlackmanHarris)]
    pub filter: Filter,
    /// The denoiser
    #[arg(long, value_enum, default_value_t = Denoiser::None)]
    pub denoise: Denoiser,
    /// auto takes a hardware GPU, else the CPU; a NAME is part of one from `raywright devices`
    #[arg(long, value_name = "auto|cpu|gpu|NAME", default_value = "auto", value_parser = device)]
    pub device: DeviceChoice,
    /// Threads that build the scene and, on the CPU, render [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// Write the device, the samples and the times as JSON
    #[arg(long, value_name = "FILE.json")]
    pub stats: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Filter {
    Box,
    Gaussian,
    BlackmanHarris,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Denoiser {
    None,
}

impl RenderArguments {
    pub fn settings(&self) -> RenderSettings {
        let filter = match self.filter {
            Filter::Box => PixelFilter::Box,
            Filter::Gaussian => PixelFilter::Gaussian,
            Filter::BlackmanHarris => PixelFilter::BlackmanHarris,
        };
        RenderSettings::new(self.size.0, self.size.1)
            .with_bounces(self.bounces)
            .with_seed(self.seed)
            .with_filter(filter)
    }
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let sides = text.split_once(['x', 'X', '×']);
    let parsed =
        sides.and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok()));
    parsed.ok_or("expected a width and a height, such as 1280x720")
}

fn device(text: &str) -> Result<DeviceChoice, Infallible> {
    Ok(match text.to_lowercase().as_str() {
        "auto" => DeviceChoice::Auto,
        "cpu" => DeviceChoice::Cpu,
        "gpu" => DeviceChoice::Gpu,
        _ => DeviceChoice::Named(text.into()),
    })
}
