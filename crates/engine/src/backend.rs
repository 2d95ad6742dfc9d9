//! What the CPU and the GPU each provide to the rest of the engine.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use raywright_kernel::context::View;
use raywright_lanes::Scalar;

use crate::Error;
use crate::accel::Format;
use crate::commit::Committed;

/// What it took to bring a device up to date.
#[derive(Clone, Copy, Default)]
pub struct Synced {
    pub uploaded_bytes: u64,
    pub compile_time: Duration,
}

/// One engine's share of a device.
pub trait Backend: Send + Sync {
    /// The layout of the trees that it traverses.
    fn format(&self) -> Format;

    /// Takes in a commit that wrote the `dirty` ranges of the heap. After a failure, films fail too
    /// until a later call succeeds.
    fn sync(&self, scene: &Committed, dirty: &[Range<u32>]) -> Result<Synced, Error>;

    /// A film of so many pixels.
    fn film(self: Arc<Self>, pixels: usize) -> Result<Box<dyn Film>, Error>;

    /// A guess at the paths traced in a second, until one is measured.
    fn likely_rate(&self) -> f64;
}

/// The pixels of one render, on its device.
pub trait Film: Send + Sync {
    /// Folds `2^samples_log2` more samples into each pixel, which holds `held`, and waits for them.
    fn add_samples(
        &mut self,
        scene: &Committed,
        view: View<Scalar>,
        held: u32,
        samples_log2: u32,
    ) -> Result<(), Error>;

    /// Linear RGBA, in rows from the top.
    fn read(&self) -> Result<Vec<[f32; 4]>, Error>;
}
