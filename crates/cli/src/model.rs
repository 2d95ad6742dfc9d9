//! The flags that choose what of a model is read, and the moment that is shown.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use raywright::Keyframe;
use raywright::scene::glam::DVec3;
use raywright_io::{Import, ImportOptions};

#[derive(Args)]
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

#[derive(Clone, Copy, ValueEnum)]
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
#[derive(Args)]
#[command(next_help_heading = "Camera and animation")]
pub struct Moment {
    /// The camera, by name or number [default: the first]
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    /// Pose the model at this time [default: 0 with --clip, else at rest]
    #[arg(long, value_name = "SECONDS")]
    pub time: Option<f64>,
    /// The clip to play, by name or number [default: the first, and those that move other nodes]
    #[arg(long, value_name = "NAME")]
    pub clip: Option<String>,
    /// Frames in a second; the motion pass points to the next one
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

    /// Poses the model. If it moves and `wants_next`, gives the next frame.
    pub fn pose(&self, import: &mut Import, wants_next: bool) -> Result<Option<Keyframe>> {
        let clips = match (&self.clip, self.time) {
            (Some(name), _) => import.clips(name)?,
            (None, Some(_)) => import.animation.default_clips(),
            (None, None) => return Ok(None),
        };
        let (Import { scene, animation, warnings, .. }, time) = (import, self.time.unwrap_or(0.0));
        let end = clips.iter().map(|&clip| animation.clips()[clip].duration()).reduce(f64::max);
        match end {
            None => warnings.push("there is no animation for --time to play".into()),
            // Keys are stored in 32 bits.
            Some(end) if time > end + 1e-3 => {
                warnings.push(format!("the animation ends at {end:.3} s, and its last pose holds"));
            }
            Some(_) => {}
        }
        let mut next = None;
        if wants_next {
            animation.pose(scene, &clips, time + 1.0 / self.fps)?;
            next = Some(Keyframe::new(scene)?);
        }
        animation.pose(scene, &clips, time)?;
        Ok(next)
    }
}
