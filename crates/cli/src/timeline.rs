//! What moves from frame to frame.

use anyhow::{Result, ensure};
use raywright::scene::Bounds;
use raywright_io::Import;

use crate::command::MOST_FRAMES;
use crate::model::{self, KEY_PRECISION, Moment};

/// The poses from which the room that an animation takes is measured.
const POSES: u32 = 48;

/// What a command makes of a scene, with the frames that were asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Still,
    Turntable(u32),
    Animation(Option<u32>),
}

pub struct Timeline {
    pub motion: Motion,
    pub frames: u32,
    clips: Vec<usize>,
    /// The time of the first frame, and that from each to the next.
    start: f64,
    step: f64,
}

impl Timeline {
    pub fn new(import: &mut Import, moment: &Moment, motion: Motion) -> Result<Self> {
        let clips = moment.clips(import, matches!(motion, Motion::Animation(_)))?;
        let start = moment.time.unwrap_or(0.0);
        let frames = match motion {
            Motion::Still => 1,
            Motion::Turntable(frames) | Motion::Animation(Some(frames)) => frames,
            Motion::Animation(None) => {
                let end = model::duration(&import.animation, &clips).unwrap_or(0.0);
                let frames = ((end - start + KEY_PRECISION).max(0.0) * moment.fps).floor() + 1.0;
                ensure!(
                    frames <= MOST_FRAMES.into(),
                    "the animation has more than {MOST_FRAMES} frames; give --frames"
                );
                frames as u32
            }
        };
        Ok(Self { motion, frames, clips, start, step: 1.0 / moment.fps })
    }

    /// Poses the model for the frame of this `index`, from 0.
    pub fn pose(&self, Import { scene, animation, .. }: &mut Import, index: u32) -> Result<()> {
        if !self.clips.is_empty() {
            animation.pose(scene, &self.clips, self.start + f64::from(index) * self.step)?;
        }
        Ok(())
    }

    /// The room that an animated model takes in all frames. It is left in the first.
    pub fn bounds(&self, import: &mut Import) -> Result<Option<Bounds>> {
        let mut all = Vec::new();
        let poses =
            if matches!(self.motion, Motion::Animation(_)) { self.frames.min(POSES) } else { 0 };
        for pose in 0..poses {
            self.pose(import, pose * (self.frames - 1) / (poses - 1).max(1))?;
            all.extend(import.scene.bounds()?);
        }
        self.pose(import, 0)?;
        Ok(all.into_iter().reduce(Bounds::join))
    }
}
