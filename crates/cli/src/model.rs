//! The flags that choose what of a model is read, and the moment that is shown.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use raywright::scene::animation::Animation;
use raywright::scene::glam::DVec3;
use raywright_io::{Import, ImportOptions};

/// In seconds, since keys are stored in 32 bits.
pub const KEY_PRECISION: f64 = 1e-3;

#[derive(Args, Clone)]
#[command(next_help_heading = "Model")]
pub struct ModelArguments {
    /// The glTF scene, by name or number [default: the file's own choice]
    #[arg(long, value_name = "NAME")]
    pub scene: Option<String>,
    /// The glTF material variant, by name or number
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// The model's axis that points up; OBJ, PLY and STL files do not say [default: y]
    #[arg(long, value_enum, value_name = "AXIS", ignore_case = true)]
    pub up: Option<Axis>,
    /// Read no file that the model names outside this folder
    #[arg(long, value_name = "FOLDER")]
    pub root: Option<PathBuf>,
    /// Let the model name files of any kind, such as a buffer that does not end in .bin
    #[arg(long)]
    pub read_any_file: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Axis {
    X,
    Y,
    Z,
}

impl ModelArguments {
    pub fn options(&self) -> ImportOptions {
        let mut options = ImportOptions::default();
        (options.scene, options.variant) = (self.scene.clone(), self.variant.clone());
        (options.root, options.reads_any_file) = (self.root.clone(), self.read_any_file);
        options.up = self.up.map(|axis| DVec3::AXES[axis as usize]);
        options
    }
}

// These are also keys of a scene file's `[render]`.
#[derive(Args, Clone)]
#[command(next_help_heading = "Camera and animation")]
pub struct Moment {
    /// The camera, by name or number [default: the first]
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    /// Pose the model at this time, or start to animate it there [default: 0 with --clip, else at rest]
    #[arg(long, value_name = "SECONDS")]
    pub time: Option<f64>,
    /// The clip to play, by name or number [default: the first, and those that move other nodes]
    #[arg(long, value_name = "NAME")]
    pub clip: Option<String>,
    /// Frames in a second, of an animation or a video; the motion pass points to the next one
    #[arg(long, value_name = "N", default_value_t = 24.0)]
    pub fps: f64,
}

impl Moment {
    pub fn validate(&self) -> Result<()> {
        ensure!(self.time.is_none_or(f64::is_finite), "--time must be finite");
        ensure!(
            self.fps.is_normal() && self.fps > 0.0,
            "--fps is {}, but must be above 0",
            self.fps
        );
        Ok(())
    }

    /// The clips to play. With neither flag there are none, unless it `plays`.
    pub fn clips(&self, import: &mut Import, plays: bool) -> Result<Vec<usize>> {
        let clips = match (&self.clip, self.time) {
            (Some(name), _) => import.clips(name)?,
            (None, None) if !plays => return Ok(Vec::new()),
            (None, _) => import.animation.default_clips(),
        };
        match duration(&import.animation, &clips) {
            None if plays => {
                bail!("there is no animation to play; `raywright turntable` turns a model")
            }
            None => import.warnings.push("there is no animation for --time to play".into()),
            Some(end) if self.time.is_some_and(|time| time > end + KEY_PRECISION) => {
                import
                    .warnings
                    .push(format!("the animation ends at {end:.3} s, and its last pose holds"));
            }
            Some(_) => {}
        }
        Ok(clips)
    }
}

/// That of the longest of `clips`, in seconds.
pub fn duration(animation: &Animation, clips: &[usize]) -> Option<f64> {
    clips.iter().map(|&clip| animation.clips()[clip].duration()).reduce(f64::max)
}
