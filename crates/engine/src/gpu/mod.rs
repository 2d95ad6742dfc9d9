//! The GPU back end: a wavefront of compute shaders, through wgpu.

mod connection;
mod pages;
mod pipelines;
mod shader;
mod waves;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use raywright_kernel::context::View;
use raywright_lanes::Scalar;

pub use self::connection::{Connection, adapters, describe};
use self::pages::Pages;
use self::pipelines::Pipelines;
use self::shader::Variant;
use self::waves::{Job, Waves};
use crate::Error;
use crate::accel::Format;
use crate::backend::{Backend, Film, Synced};
use crate::commit::Committed;

pub struct Gpu {
    connection: Connection,
    state: Mutex<State>,
}

struct State {
    pages: Pages,
    compiled: HashMap<Variant, Pipelines>,
    /// The committed scene's variant, or why the device lacks that scene.
    current: Result<Variant, Error>,
    waves: Waves,
}

impl Gpu {
    pub fn new(connection: Connection) -> Result<Self, Error> {
        let waves = connection.guard(|| Ok(Waves::new(&connection)))?;
        let current = Err(Error::device("no scene was uploaded"));
        let state = State { pages: Pages::default(), compiled: HashMap::new(), current, waves };
        Ok(Self { connection, state: Mutex::new(state) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no earlier work on the GPU panicked")
    }
}

impl State {
    fn sync(
        &mut self,
        gpu: &Connection,
        scene: &Committed,
        dirty: &[Range<u32>],
    ) -> Result<(Variant, Synced), Error> {
        let uploaded_bytes = self.pages.sync(gpu, scene.heap.quads(), dirty)?;
        let variant = Variant {
            features: scene.features(),
            instances: scene.roots().top != 0,
            pages: self.pages.buffers.len() as u32,
            page_quads: gpu.buffer_quads,
            // An entry for each node on the way, and one each for a root and a group of portals.
            stack: (scene.roots().depth + 2).next_multiple_of(16),
        };
        let mut synced = Synced { uploaded_bytes, ..Synced::default() };
        if let Entry::Vacant(slot) = self.compiled.entry(variant) {
            let start = Instant::now();
            slot.insert(Pipelines::compile(gpu, variant)?);
            synced.compile_time = start.elapsed();
        }
        Ok((variant, synced))
    }
}

impl Backend for Gpu {
    fn format(&self) -> Format {
        Format::Compressed
    }

    fn sync(&self, scene: &Committed, dirty: &[Range<u32>]) -> Result<Synced, Error> {
        let (gpu, mut state) = (&self.connection, self.state());
        let result = gpu.guard(|| state.sync(gpu, scene, dirty));
        state.current = result.clone().map(|(variant, _)| variant);
        if result.is_err() {
            // What arrived is unknown, so the next attempt sends everything.
            state.pages = Pages::default();
        }
        result.map(|(_, synced)| synced)
    }

    fn film(self: Arc<Self>, pixels: usize) -> Result<Box<dyn Film>, Error> {
        let gpu = &self.connection;
        let starts = (0..pixels).step_by(gpu.buffer_quads as usize);
        let band =
            |start: usize| gpu.storage("film", gpu.buffer_quads.min((pixels - start) as u32));
        let bands = gpu.guard(|| Ok(starts.map(band).collect()))?;
        Ok(Box::new(GpuFilm { gpu: self, bands }))
    }

    fn likely_rate(&self) -> f64 {
        match self.connection.device_type {
            wgpu::DeviceType::DiscreteGpu => 2e8,
            wgpu::DeviceType::Cpu => 1e6,
            _ => 2e7,
        }
    }
}

struct GpuFilm {
    gpu: Arc<Gpu>,
    /// Runs of pixels that each fit one buffer.
    bands: Vec<wgpu::Buffer>,
}

impl Film for GpuFilm {
    fn add_samples(
        &mut self,
        scene: &Committed,
        view: View<Scalar>,
        held: u32,
        samples_log2: u32,
    ) -> Result<(), Error> {
        let (gpu, state) = (&self.gpu.connection, &mut *self.gpu.state());
        let pipelines = &state.compiled[&state.current.clone()?];
        let job =
            Job { gpu, pipelines, pages: &state.pages.buffers, scene, view, held, samples_log2 };
        let result = gpu.guard(|| state.waves.run(&job, &self.bands));
        if result.is_err() {
            state.waves.release();
        }
        result
    }

    fn read(&self) -> Result<Vec<[f32; 4]>, Error> {
        let gpu = &self.gpu.connection;
        let mut pixels =
            Vec::with_capacity(self.bands.iter().map(|band| band.size() as usize / 16).sum());
        for band in &self.bands {
            gpu.guard(|| {
                gpu.download(band, |bytes| pixels.extend_from_slice(bytemuck::cast_slice(bytes)))
            })?;
        }
        Ok(pixels)
    }
}
