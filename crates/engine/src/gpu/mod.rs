//! The GPU back end: a wavefront of compute shaders, through wgpu.

mod adapters;
mod canvas;
mod compiler;
mod connection;
mod disk;
mod film;
mod hardware;
mod pages;
mod pipelines;
mod present;
mod raster;
mod shader;
mod steps;
mod traversal;
mod waves;
mod wgsl;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use raywright_kernel::context::Features;
use raywright_lanes::Quad;

pub use self::adapters::{Link, adapters, describe};
pub use self::compiler::Compilation;
pub use self::connection::Connection;
use self::film::GpuFilm;
use self::hardware::Hardware;
use self::pages::Pages;
use self::pipelines::{Pipelines, WORK_BINDINGS};
use self::shader::Variant;
use self::waves::{Job, Waves};
use crate::Error;
use crate::accel::Format;
use crate::backend::{Backend, Film, Pass, Synced};
use crate::commit::{Changes, Committed};
use crate::error::retry_if_lost;
use crate::program::{Shape, Tool};

/// The entries of the traversal stack, unless a tree is unusually deep.
const STACK: u32 = 32;

pub struct Gpu {
    link: Arc<Link>,
    /// None until a scene is uploaded, and after a failure.
    state: Mutex<Option<State>>,
}

/// The committed scene on one connection.
struct State {
    gpu: Arc<Connection>,
    pages: Pages,
    waves: Waves,
    /// None once it cannot trace the scene.
    hardware: Option<Hardware>,
    /// All that the scene has used, so that turning a feature off compiles nothing.
    features: Features,
    stack: u32,
}

impl Gpu {
    pub fn new(link: Arc<Link>) -> Self {
        Self { link, state: Mutex::new(None) }
    }

    /// Runs `work` with `scene` on the device, which gets the `changes`, or all of it if it has lost it.
    fn with_state<T>(
        &self,
        scene: &Committed,
        changes: &Changes,
        work: impl FnOnce(&mut State, u64) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut slot = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let gpu = self.link.connection()?;
        let mut known = slot.take().filter(|state| Arc::ptr_eq(&state.gpu, &gpu));
        let mut sent = 0;
        if known.is_none() || !changes.written.is_empty() || !changes.bodies.is_empty() {
            // After a failure what arrived is unknown, so the state is dropped.
            known = Some(gpu.guard(|| {
                let mut state = known.map_or_else(|| State::new(gpu.clone()), Ok)?;
                sent = state.upload(scene, changes)?;
                Ok(state)
            })?);
        }
        *slot = known;
        work(slot.as_mut().expect("it was just set"), sent)
    }

    /// Runs `work`, which submits something, with `scene` on the device.
    fn run<T>(
        &self,
        scene: &Committed,
        work: impl FnOnce(&mut State) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.with_state(scene, &Changes::default(), |state, _| {
            state.pages.flushed();
            state.gpu.clone().guard(|| work(state))
        })
    }
}

impl State {
    fn new(gpu: Arc<Connection>) -> Result<Self, Error> {
        Ok(Self {
            waves: Waves::new(&gpu)?,
            hardware: gpu.has_ray_queries.then(Hardware::default),
            gpu,
            pages: Pages::default(),
            features: Features::default(),
            stack: STACK,
        })
    }

    fn upload(&mut self, scene: &Committed, changes: &Changes) -> Result<u64, Error> {
        for (on, used) in self.features.of_scene().into_iter().zip(scene.features().of_scene()) {
            *on |= *used;
        }
        // An entry for each node on the way, and one for the other root.
        self.stack = self.stack.max((scene.roots().depth + 1).next_power_of_two());
        let heap = scene.heap().quads();
        let sent = match self.pages.sync(&self.gpu, heap, &changes.written) {
            // Growing needs the old pages beside the new, and the queues or the hardware's structures may be taking the room.
            Err(Error::OutOfMemory { .. }) => {
                self.waves.release();
                (self.pages, self.hardware) = (Pages::default(), None);
                self.gpu.wait(self.gpu.queue.submit([]))?;
                self.pages.sync(&self.gpu, heap, &changes.written)
            }
            result => result,
        }?;
        // Its structures know no time.
        let hardware = self.hardware.take().filter(|_| !self.features.motion);
        self.hardware = hardware
            .and_then(|own| own.follow(&self.gpu, &self.pages.buffers, scene, &changes.bodies));
        Ok(sent)
    }

    /// A render's `features`, with all that the scene has used.
    fn widen(
        &self,
        Features { independent, parts, forks, taps, hybrid, .. }: Features,
    ) -> Features {
        Features { independent, parts, forks, taps, hybrid, ..self.features }
    }

    /// A tool's shaders for a render with `features` and so many banks, and whether this call started on them.
    fn request(
        &self,
        features: Features,
        tool: Tool,
        banks: u32,
    ) -> Result<(Compilation, bool), Error> {
        let (features, pages, page_quads) =
            (self.widen(features), self.pages.buffers.len() as u32, self.gpu.buffer_quads);
        // What a tool does not depend on is left out, so that its shaders are shared.
        let plain = Features { forks: false, taps: false, hybrid: false, ..features };
        let stack = self.hardware.is_none().then_some(self.stack);
        let variant = Variant { tool, features: plain, banks, pages, page_quads, stack };
        self.gpu.compiler.request(match tool {
            Tool::Paths => Variant { features, banks: 0, ..variant },
            Tool::Step(step) if !step.reads_scene() => {
                Variant { features: Features::default(), pages: 0, stack: None, ..variant }
            }
            Tool::Cast => variant,
            _ => Variant { stack: None, ..variant },
        })
    }

    /// Waits for those.
    fn pipelines(
        &self,
        features: Features,
        tool: Tool,
        banks: u32,
    ) -> Result<Arc<Pipelines>, Error> {
        self.request(features, tool, banks)?.0.finish()
    }
}

impl Backend for Gpu {
    fn format(&self) -> Format {
        Format::Compressed
    }

    fn sync(&self, scene: &Committed, changes: &Changes, is_fresh: bool) -> Result<Synced, Error> {
        if is_fresh {
            *self.state.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
        let sync = || {
            self.with_state(scene, changes, |state, uploaded_bytes| {
                if is_fresh {
                    state.gpu.guard(|| state.gpu.wait(state.gpu.queue.submit([])))?;
                }
                Ok(Synced {
                    uploaded_bytes,
                    compiles: state.request(Features::default(), Tool::Paths, 0)?.1.into(),
                })
            })
        };
        retry_if_lost(sync)
    }

    fn compiling(
        &self,
        scene: &Committed,
        features: Features,
        tools: &[Tool],
        shape: Option<Shape>,
    ) -> Result<Option<Compilation>, Error> {
        self.with_state(scene, &Changes::default(), |state, _| {
            // A canvas that does not fit is refused, or cut into strips, when it is needed.
            let layout = shape.map(|shape| canvas::lay_out(&state.gpu, shape));
            let banks =
                layout.map_or(0, |own| own.map_or(WORK_BINDINGS, |(_, banks)| banks.len() as u32));
            let all: Result<Vec<_>, _> =
                tools.iter().map(|&tool| state.request(features, tool, banks)).collect();
            Ok(all?.into_iter().map(|(own, _)| own).find(|own| own.wait(Duration::ZERO).is_none()))
        })
    }

    fn raster_limits(&self) -> (u64, u64) {
        raster::limits(&self.link.last())
    }

    fn uses_ray_queries(&self) -> bool {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.as_ref().is_some_and(|state| state.hardware.is_some())
    }

    fn film(self: Arc<Self>, pixels: usize) -> Result<Box<dyn Film>, Error> {
        let make = || GpuFilm::new(self.clone(), pixels);
        let film = make().or_else(|_| {
            self.state
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .iter_mut()
                .for_each(|state| state.waves.release());
            make()
        });
        Ok(Box::new(film?))
    }

    fn probe(&self, pass: &Pass<'_>) -> Result<Vec<Quad>, Error> {
        let probe = |state: &mut State| {
            let (pipelines, features) =
                (state.pipelines(pass.features, Tool::Paths, 0)?, state.widen(pass.features));
            let State { gpu, pages, waves, hardware, .. } = state;
            waves.probe(&Job {
                gpu,
                pipelines: &pipelines,
                pages: &pages.buffers,
                hardware: hardware.as_ref(),
                pass,
                features,
                sheets: None,
                has_hits: false,
            })
        };
        retry_if_lost(|| self.run(pass.scene, probe))
    }

    fn likely_rate(&self) -> f64 {
        match self.link.last().device_type {
            wgpu::DeviceType::DiscreteGpu => 2e8,
            wgpu::DeviceType::Cpu => 1e6,
            _ => 2e7,
        }
    }

    fn grain(&self) -> u32 {
        (self.likely_rate() / 500.0) as u32
    }
}
