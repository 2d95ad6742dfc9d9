//! The CPU back end: waves of paths through SIMD stages, one wave at a time on each thread.

mod canvas;
mod film;
mod queue;
mod trace;
mod wave;

use std::cell::RefCell;
use std::sync::Arc;

use rayon::prelude::*;
use raywright_kernel::context::Features;
use raywright_lanes::{Host, Isa, Job, Quad, kernel};

use self::film::CpuFilm;
use self::wave::{Output, WAVE, Wave, Workspace};
use crate::Error;
use crate::accel::Format;
use crate::backend::{Backend, Film, Pass, Synced};
use crate::commit::{Changes, Committed};
use crate::gpu::Compilation;
use crate::program::{Shape, Tool};
use crate::threads::ThreadPool;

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
pub fn lanes_of(mut bits: u32) -> impl Iterator<Item = usize> {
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

    fn sync(&self, _: &Committed, changes: &Changes, _: bool) -> Result<Synced, Error> {
        let uploaded_bytes = changes.written.iter().map(|range| 16 * range.len() as u64).sum();
        Ok(Synced { uploaded_bytes, compiles: 0 })
    }

    fn compiling(
        &self,
        _: &Committed,
        _: Features,
        _: &[Tool],
        _: Option<Shape>,
    ) -> Result<Option<Compilation>, Error> {
        Ok(None)
    }

    fn raster_limits(&self) -> (u64, u64) {
        (0, 0)
    }

    fn uses_ray_queries(&self) -> bool {
        false
    }

    fn film(self: Arc<Self>, pixels: usize) -> Result<Box<dyn Film>, Error> {
        Ok(Box::new(CpuFilm::new(self, pixels)?))
    }

    fn probe(&self, pass: &Pass<'_>) -> Result<Vec<Quad>, Error> {
        let mut hits = vec![[0; 4]; pass.pixels.len()];
        match hits.len() {
            ..=WAVE => self.run(pass, pass.pixels.start, Output::Hits(&mut hits, None)),
            _ => self.run_all(pass, hits.par_chunks_mut(WAVE).map(|own| Output::Hits(own, None))),
        }
        Ok(hits)
    }

    fn likely_rate(&self) -> f64 {
        2e6 * self.threads.current_num_threads() as f64
    }

    fn grain(&self) -> u32 {
        (WAVE * self.threads.current_num_threads()) as u32
    }
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::new(Workspace::new());
}

impl Cpu {
    fn run(&self, pass: &Pass<'_>, first_pixel: u32, output: Output<'_>) {
        let (scene, features, uniforms) = (pass.scene, pass.features, pass.uniforms(first_pixel));
        WORKSPACE.with_borrow_mut(|workspace| {
            self.isa.run(Wave { scene, features, uniforms, output, workspace })
        });
    }

    fn run_all<'a>(
        &self,
        pass: &Pass<'_>,
        outputs: impl IndexedParallelIterator<Item = Output<'a>>,
    ) {
        let run = |(index, output)| {
            self.run(pass, pass.pixels.start + (index * (WAVE >> pass.samples_log2)) as u32, output)
        };
        // Waves differ a lot in cost, so threads must be able to steal them one at a time.
        crate::threads::run(&self.threads, || outputs.enumerate().with_max_len(1).for_each(run));
    }
}
