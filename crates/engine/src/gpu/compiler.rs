//! Compiling shader variants on threads of their own, each once for a device.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::disk::DiskCache;
use super::pipelines::Pipelines;
use super::shader::Variant;
use crate::threads::Task;
use crate::{Error, ShaderReport};

type Outcome = Result<Arc<Pipelines>, Error>;

/// Pipelines that are compiled, or on their way.
#[derive(Clone, Default)]
pub struct Compilation(Arc<(Mutex<Option<Outcome>>, Condvar)>);

impl Compilation {
    /// None if they are not there within `time`.
    pub fn wait(&self, time: Duration) -> Option<Outcome> {
        let (slot, filled) = &*self.0;
        let slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        // Waiting reads the system's clock, which WebAssembly lacks.
        if slot.is_some() {
            return slot.clone();
        }
        filled
            .wait_timeout_while(slot, time, |slot| slot.is_none())
            .unwrap_or_else(PoisonError::into_inner)
            .0
            .clone()
    }

    pub fn finish(&self) -> Outcome {
        loop {
            if let Some(outcome) = self.wait(Duration::from_secs(60)) {
                return outcome;
            }
        }
    }

    fn fill(&self, outcome: Outcome) {
        *self.0.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(outcome);
        self.0.1.notify_all();
    }
}

pub struct Compiler {
    device: wgpu::Device,
    disk: Option<DiskCache>,
    /// The tasks are kept to be waited for: a driver that is still compiling when the process ends can crash it.
    variants: Mutex<HashMap<Variant, (Compilation, Task)>>,
    report: Arc<Mutex<ShaderReport>>,
}

impl Compiler {
    pub fn new(device: &wgpu::Device, folder: Option<&Path>) -> Self {
        let disk = folder.and_then(|folder| DiskCache::new(device, folder));
        Self { device: device.clone(), disk, variants: Mutex::default(), report: Arc::default() }
    }

    pub fn report(&self) -> ShaderReport {
        *self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The variant's pipelines, and whether this call started on them.
    pub fn request(&self, variant: Variant) -> Result<(Compilation, bool), Error> {
        let mut variants = self.variants.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((known, _)) = variants.get(&variant) {
            return Ok((known.clone(), false));
        }
        let (device, disk, report) = (self.device.clone(), self.disk.clone(), self.report.clone());
        let (compilation, start) = (Compilation::default(), Instant::now());
        let slot = compilation.clone();
        let compile = move || {
            let work = std::panic::AssertUnwindSafe(|| {
                Pipelines::compile(&device, variant, disk.as_ref())
            });
            let outcome = std::panic::catch_unwind(work)
                .unwrap_or_else(|_| Err(Error::device("compiling a shader panicked")));
            if let Ok(pipelines) = &outcome {
                let mut report = report.lock().unwrap_or_else(PoisonError::into_inner);
                report.variants += 1;
                report.from_disk += u32::from(pipelines.was_on_disk);
                report.time += start.elapsed();
            }
            slot.fill(outcome.map(Arc::new));
        };
        variants.insert(variant, (compilation.clone(), Task::start("raywright-shaders", compile)?));
        Ok((compilation, true))
    }
}
