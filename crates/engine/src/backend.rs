//! What the CPU and the GPU each provide to the rest of the engine.

use std::ops::Range;
use std::sync::Arc;

use raywright_kernel::context::{Batch, Features, Uniforms, View};
use raywright_kernel::display::Display;
use raywright_kernel::frame::Plane;
use raywright_lanes::{Quad, Scalar, Uint};

use crate::accel::Format;
use crate::commit::{Changes, Committed};
use crate::gpu::Compilation;
use crate::program::{Program, Shape, Tool};
use crate::{Error, TextureKind};

/// What it took to bring a device up to date.
#[derive(Clone, Copy, Default)]
pub struct Synced {
    pub uploaded_bytes: u64,
    pub compiles: u32,
}

/// One engine's share of a device.
pub trait Backend: Send + Sync {
    /// The layout of the trees that it traverses.
    fn format(&self) -> Format;

    /// Takes in a commit that made `changes`, and that `is_fresh` if it started
    /// from nothing. After a failure, each later use tries again.
    fn sync(&self, scene: &Committed, changes: &Changes, is_fresh: bool) -> Result<Synced, Error>;

    /// Starts on the shaders that `tools` need for `scene` with `features`, on a canvas of this shape, and
    /// gives some that are not ready yet.
    fn compiling(
        &self,
        scene: &Committed,
        features: Features,
        tools: &[Tool],
        shape: Option<Shape>,
    ) -> Result<Option<Compilation>, Error>;

    /// The most triangles that its rasteriser can draw, and the most that it draws sooner than rays
    /// would find them. Both are 0 without one.
    fn raster_limits(&self) -> (u64, u64);

    fn uses_ray_queries(&self) -> bool;

    /// A film of so many pixels.
    fn film(self: Arc<Self>, pixels: usize) -> Result<Box<dyn Film>, Error>;

    /// The kernel's `Hit` for the first ray of each of the pass's pixels.
    fn probe(&self, pass: &Pass<'_>) -> Result<Vec<Quad>, Error>;

    /// A guess at the paths traced in a second, until one is measured.
    fn likely_rate(&self) -> f64;

    /// The fewest paths that are worth tracing at once.
    fn grain(&self) -> u32;
}

/// Some samples of a run of pixels.
#[derive(Clone)]
pub struct Pass<'a> {
    pub scene: &'a Committed,
    pub features: Features,
    pub view: View<Scalar>,
    pub pixels: Range<u32>,
    /// The samples that each pixel already holds.
    pub held: u32,
    pub samples_log2: u32,
}

impl Pass<'_> {
    pub fn uniforms(&self, first_pixel: u32) -> Uniforms<Scalar> {
        let [first_pixel, held, samples_log2] =
            [first_pixel, self.held, self.samples_log2].map(Uint::of);
        Uniforms {
            world: self.scene.world(),
            view: self.view,
            batch: Batch { first_pixel, held, samples_log2 },
        }
    }
}

/// The layer of a film that holds the kernel's `Tally`s. Layers 0 and 1 hold its `Pixel`s.
pub const TALLIES: usize = 2;
/// The layer that holds the pixels as they are shown, where that differs.
pub const DEVELOPED: usize = 3;
pub const LAYERS: usize = 4;

/// A finished picture in a film, and how to show it.
#[derive(Clone, Copy)]
pub struct Presentation {
    pub layer: usize,
    pub from: (u32, u32),
    pub to: (u32, u32),
    pub display: Display<Scalar>,
    pub kind: TextureKind,
}

/// The pixels of one render, on its device: layers of a quad a pixel, and a canvas.
///
/// Samples go from one layer of pixels into the other, so that one always holds a whole picture.
pub trait Film: Send + Sync {
    /// Writes the pixels of layer `front`, with the pass's samples, to the other, and waits for that.
    /// With `is_sparse`, some may be stopped.
    fn add_samples(&mut self, pass: &Pass<'_>, front: usize, is_sparse: bool) -> Result<(), Error>;

    /// The first `pixels` of a layer.
    fn read(&self, layer: usize, pixels: usize) -> Result<Vec<Quad>, Error>;

    /// Overwrites the start of a layer.
    fn write(&mut self, layer: usize, quads: &[Quad]) -> Result<(), Error>;

    /// Makes the canvas one of this shape, or frees it. One that has the shape keeps its contents.
    fn stretch(&mut self, shape: Option<Shape>) -> Result<(), Error>;

    /// Runs a program on the canvas, and waits for it.
    fn run(&mut self, program: &Program<'_>) -> Result<(), Error>;

    /// Some pixels of a plane of one sheet.
    fn read_plane(&self, plane: Plane, pixels: Range<u32>) -> Result<Vec<Quad>, Error>;

    /// Draws into a texture of its own.
    fn present(&mut self, presentation: Presentation) -> Result<wgpu::Texture, Error>;

    /// Whether it has gone with its device.
    fn is_lost(&self) -> bool;
}
