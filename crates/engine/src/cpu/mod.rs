//! The CPU back end: waves of paths through SIMD stages, one wave at a time on each thread.

mod queue;
mod trace;
mod wave;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use rayon::ThreadPool;
use rayon::prelude::*;
use raywright_kernel::context::{Batch, Uniforms, View};
use raywright_lanes::{Host, Isa, Job, Scalar, Uint, kernel};

use self::wave::{WAVE, Wave, Workspace};
use crate::Error;
use crate::accel::Format;
use crate::backend::{Backend, Film, Synced};
use crate::commit::Committed;

pub struct Cpu {
    isa: Isa,
    threads: Arc<ThreadPool>,
}

impl Cpu {
    pub fn new(isa: Isa, threads: Arc<ThreadPool>) -> Self {
        Self { isa, threads }
    }
}

/// The lanes whose bits are set.
#[kernel]
fn lanes_of(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = bits.trailing_zeros() as usize % 16;
        (bits != 0).then(|| {
            bits &= bits - 1;
            lane
        })
    })
}

struct VectorWidth;

impl Job for VectorWidth {
    type Output = usize;

    fn run<L: Host>(self) -> usize {
        L::Vector::WIDTH
    }
}

impl Backend for Cpu {
    fn format(&self) -> Format {
        Format::Wide(self.isa.run(VectorWidth))
    }

    fn sync(&self, _: &Committed, dirty: &[Range<u32>]) -> Result<Synced, Error> {
        let uploaded_bytes = dirty.iter().map(|range| 16 * range.len() as u64).sum();
        Ok(Synced { uploaded_bytes, ..Synced::default() })
    }

    fn film(self: Arc<Self>, pixels: usize) -> Result<Box<dyn Film>, Error> {
        let no_memory = |()| Error::device(format!("no memory for a film of {pixels} pixels"));
        Ok(Box::new(CpuFilm {
            cpu: self,
            pixels: bytemuck::try_zeroed_vec(pixels).map_err(no_memory)?,
        }))
    }

    fn likely_rate(&self) -> f64 {
        2e6 * self.threads.current_num_threads() as f64
    }
}

struct CpuFilm {
    cpu: Arc<Cpu>,
    pixels: Vec<[f32; 4]>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::new(Workspace::new());
}

impl Film for CpuFilm {
    fn add_samples(
        &mut self,
        scene: &Committed,
        view: View<Scalar>,
        held: u32,
        samples_log2: u32,
    ) -> Result<(), Error> {
        let (isa, span) = (self.cpu.isa, WAVE >> samples_log2);
        let (world, features) = (scene.world(), scene.features());
        let run = |(index, pixels): (usize, &mut [[f32; 4]])| {
            let batch = Batch {
                first_pixel: Uint::of((index * span) as u32),
                first_sample: Uint::of(held),
                samples_log2: Uint::of(samples_log2),
            };
            let uniforms = Uniforms { world, view, batch };
            WORKSPACE.with_borrow_mut(|workspace| {
                isa.run(Wave { scene, features, uniforms, pixels, workspace })
            });
        };
        // Waves differ a lot in cost, so threads must be able to steal a few at a time.
        self.cpu
            .threads
            .install(|| self.pixels.par_chunks_mut(span).enumerate().with_max_len(4).for_each(run));
        Ok(())
    }

    fn read(&self) -> Result<Vec<[f32; 4]>, Error> {
        Ok(self.pixels.clone())
    }
}
