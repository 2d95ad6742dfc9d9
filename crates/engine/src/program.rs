//! Work on a film's canvas as plain data, which either back end can run.

use std::ops::Range;

use raywright_kernel::frame::plane::{PLAIN_SHEETS, SHEETS, SHOWN};
use raywright_kernel::frame::{Frame, Plane, Step};
use raywright_lanes::{Scalar, Uint};

use crate::backend::Pass;

/// The size of a canvas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub pixels: u32,
    /// The pixels of its output, if it keeps history.
    pub output: Option<u32>,
}

impl Shape {
    /// The quads of each sheet.
    pub fn sheets(self) -> impl Iterator<Item = u32> {
        let count = self.output.map_or(PLAIN_SHEETS, |_| SHEETS);
        (0..count).map(move |sheet| {
            self.output.filter(|_| sheet >= SHOWN.sheets().start).unwrap_or(self.pixels)
        })
    }
}

/// One operation.
#[derive(Clone, Debug)]
pub enum Op {
    /// Sets the number of samples that those after it take the film to hold.
    Hold(u32),
    /// A step, with its arguments.
    Step(Step, [u32; 2]),
    /// Traces the rays, and keeps their hits.
    Cast,
    /// Rasterises, and keeps each pixel's instance and triangle as its hit. With a `layer`, see-through
    /// objects are peeled one at a time, from 0 on.
    Raster {
        layer: Option<u32>,
    },
    /// Traces a path for each pixel, from the canvas's hits or from the camera. It goes into the film with
    /// the pixels of layer `front`, if there is one, and into the canvas's taps, if the features have them.
    Paths {
        front: Option<usize>,
        has_hits: bool,
    },
    Swap(Plane, Plane),
    /// Copies the pass's pixels from a layer of the film.
    Load {
        layer: usize,
        plane: Plane,
    },
    /// Copies these pixels of the picture to a layer of the film.
    Store {
        plane: Plane,
        layer: usize,
        pixels: Range<u32>,
    },
}

/// What a GPU compiles for an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    Paths,
    Step(Step),
    Cast,
    Raster,
}

impl Op {
    /// A step with no arguments.
    pub fn plain(step: Step) -> Self {
        Self::Step(step, [0; 2])
    }

    pub fn tool(&self) -> Option<Tool> {
        match *self {
            Self::Step(step, _) => Some(Tool::Step(step)),
            Self::Cast => Some(Tool::Cast),
            Self::Raster { .. } => Some(Tool::Raster),
            Self::Paths { .. } => Some(Tool::Paths),
            Self::Hold(_) | Self::Swap(..) | Self::Load { .. } | Self::Store { .. } => None,
        }
    }
}

/// Operations on a canvas that holds the pass's pixels, which are whole rows.
pub struct Program<'a> {
    pub pass: Pass<'a>,
    pub frame: Frame<Scalar>,
    pub ops: Vec<Op>,
}

impl Program<'_> {
    pub fn frame_with(&self, [first, second]: [u32; 2]) -> Frame<Scalar> {
        Frame { arguments: (Uint::of(first), Uint::of(second)), ..self.frame }
    }

    /// The pixels across and down that a step runs for.
    pub fn size_of(&self, step: Step) -> (u32, u32) {
        let (width, height) =
            if step == Step::Resolve { self.frame.output } else { self.frame.size };
        (width.get(), height.get())
    }
}
