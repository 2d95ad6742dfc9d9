//! The commands, and the flags that each has to itself.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, value_parser};

use crate::arguments::{Shot, time};
use crate::model::ModelArguments;

/// The most frames in a sequence.
pub const MOST_FRAMES: u32 = 1_000_000;

/// Path-traced pictures of 3D models, on the CPU or the GPU.
#[derive(Parser)]
#[command(
    name = "raywright",
    version,
    after_help = "Examples:
  raywright render model.glb -o shot.png
  raywright turntable model.glb -o spin.mp4
  raywright view model.glb"
)]
pub enum Command {
    /// Render a scene to a picture
    #[command(
        args_override_self = true,
        allow_negative_numbers = true,
        after_help = "Examples:
  raywright render model.glb -o shot.png --stage dark --azimuth -30 --size 1920x1080
  raywright render part.stl -o cutout.png --up z --transparent
  raywright render shot.toml -o shot.exr --spp 8192 --checkpoint shot.ckpt --resume"
    )]
    Render(Box<RenderArguments>),
    /// Render a model as it turns once around
    #[command(
        args_override_self = true,
        allow_negative_numbers = true,
        after_help = "Examples:
  raywright turntable model.glb -o frames/####.png --frames 36
  raywright turntable model.glb -o spin.mp4 --stage mirror --fps 30"
    )]
    Turntable(Box<SequenceArguments>),
    /// Render a file's own animation
    #[command(
        args_override_self = true,
        allow_negative_numbers = true,
        after_help = "Examples:
  raywright animate fox.glb -o run.mp4 --clip Run
  raywright animate shot.toml -o frames/####.exr --frame-range 25-48 --resume"
    )]
    Animate(Box<SequenceArguments>),
    /// Look at a scene and edit it, in a window
    #[command(
        args_override_self = true,
        allow_negative_numbers = true,
        after_help = "Example:
  raywright view model.glb --mode realtime"
    )]
    View(Box<Shot>),
    /// Join renders of different samples of one picture
    #[command(after_help = "Example:
  raywright render shot.toml -o a.exr --spp 512
  raywright render shot.toml -o b.exr --spp 512 --sample-offset 512
  raywright merge a.exr b.exr -o shot.exr")]
    Merge(MergeArguments),
    /// Describe a model, and what of it would be dropped
    Info(InfoArguments),
    /// List the devices that --device can name
    Devices,
    /// Print completions for a shell
    #[command(after_help = "Example:
  source <(raywright completions bash)")]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn shot(&self) -> Option<&Shot> {
        match self {
            Self::Render(own) => Some(&own.shot),
            Self::Turntable(own) | Self::Animate(own) => Some(&own.shot),
            Self::View(shot) => Some(shot),
            _ => None,
        }
    }
}

#[derive(Args)]
pub struct RenderArguments {
    /// The picture: tone-mapped .png or .jpg, or linear .exr
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Write the device, the samples and the times as JSON
    #[arg(long, value_name = "FILE.json")]
    pub stats: Option<PathBuf>,
    /// Keep the samples in this file while rendering, and at the end
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// The time between checkpoints
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = time, requires = "checkpoint")]
    pub checkpoint_every: Duration,
    /// Go on from the checkpoint, if there is one yet
    #[arg(long, requires = "checkpoint")]
    pub resume: bool,
    #[command(flatten)]
    pub shot: Shot,
}

#[derive(Args)]
pub struct SequenceArguments {
    /// An .mp4, which needs ffmpeg, or pictures with # for each digit of the frame's number
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Write each frame's camera, samples and times as JSON
    #[arg(long, value_name = "FOLDER/####.json")]
    pub stats: Option<PathBuf>,
    /// The frames in all [default: 120 for a turntable, else as many as the animation lasts]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MOST_FRAMES)))]
    pub frames: Option<u32>,
    /// Render only these of them, counted from 1, such as 25-48 or 7
    #[arg(long, value_name = "FIRST-LAST", value_parser = frame_range)]
    pub frame_range: Option<RangeInclusive<u32>>,
    /// Skip the frames that are there already
    #[arg(long)]
    pub resume: bool,
    #[command(flatten)]
    pub shot: Shot,
}

#[derive(Args)]
pub struct MergeArguments {
    /// Renders that differ only in --sample-offset and --spp
    #[arg(required = true, value_name = "PART.exr")]
    pub parts: Vec<PathBuf>,
    /// The picture of all their samples
    #[arg(short, long, value_name = "OUT.exr")]
    pub output: PathBuf,
}

#[derive(Args)]
pub struct InfoArguments {
    /// Anything that `raywright render` takes
    pub file: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub model: ModelArguments,
}

fn frame_range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once(['-', '–', ':']).unwrap_or((text, text));
    let ends = first.trim().parse().ok().zip(last.trim().parse().ok());
    ends.filter(|&(first, last)| 0 < first && first <= last)
        .map(|(first, last)| first..=last)
        .ok_or("expected frames from 1 on, such as 25-48")
}
