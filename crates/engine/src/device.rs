//! Finding and opening what renders. A device that was asked for is never swapped for another.

use std::fmt;
use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};
use raywright_lanes::Isa;

use crate::Error;
use crate::backend::Backend;
use crate::cpu::Cpu;
use crate::error::check_range;
use crate::gpu::{self, Gpu};

/// Which device to open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A hardware GPU if there is one, and else the CPU.
    #[default]
    Auto,
    /// The CPU, with its widest SIMD instructions.
    Cpu,
    /// A hardware GPU, a discrete one first.
    Gpu,
    /// The first of [`Device::list`] whose name contains this, in any letter case. Software
    /// adapters and narrower SIMD instructions are only ever used by name.
    Named(String),
}

/// What sort of thing a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    /// The CPU back end.
    Cpu,
    /// The GPU back end on hardware.
    Gpu,
    /// The GPU back end on a driver that runs on the CPU. It is slow, and meant for tests.
    SoftwareGpu,
}

/// A description of a device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// Its name, with the instruction set or the graphics API.
    pub name: String,
    /// What sort of thing it is.
    pub kind: DeviceKind,
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// An open CPU or GPU, with threads to work on. Clones share it, and any number of engines can.
#[derive(Clone)]
pub struct Device {
    info: DeviceInfo,
    threads: Arc<ThreadPool>,
    processor: Processor,
}

#[derive(Clone)]
enum Processor {
    Cpu(Isa),
    Gpu(gpu::Connection),
}

enum Candidate {
    Cpu(Isa),
    Gpu(wgpu::Adapter),
}

impl Candidate {
    fn cpus() -> impl Iterator<Item = Self> {
        Isa::available().into_iter().map(Self::Cpu)
    }

    /// Lazy, so that asking for the CPU loads no graphics driver.
    fn gpus() -> impl Iterator<Item = Self> {
        std::iter::once_with(gpu::adapters).flatten().map(Self::Gpu)
    }

    fn info(&self) -> DeviceInfo {
        match self {
            Self::Cpu(isa) => {
                DeviceInfo { name: format!("CPU ({})", isa.name()), kind: DeviceKind::Cpu }
            }
            Self::Gpu(adapter) => gpu::describe(adapter),
        }
    }

    fn find(choice: &DeviceChoice) -> Result<Self, Error> {
        let hardware = || Self::gpus().find(|gpu| gpu.info().kind == DeviceKind::Gpu);
        let names = |candidates: &mut dyn Iterator<Item = Self>| {
            candidates.map(|candidate| candidate.info().name).collect::<Vec<_>>().join(", ")
        };
        match choice {
            DeviceChoice::Auto => Ok(hardware().unwrap_or(Self::Cpu(Isa::best()))),
            DeviceChoice::Cpu => Ok(Self::Cpu(Isa::best())),
            DeviceChoice::Gpu => hardware().ok_or_else(|| {
                Error::NoDevice(match names(&mut Self::gpus()).as_str() {
                    "" => "no hardware GPU: no Vulkan, Metal or Direct3D 12 driver offers an adapter".into(),
                    names => format!("no hardware GPU: the only adapters are software ones, used only by name: {names}"),
                })
            }),
            DeviceChoice::Named(name) => {
                let (all, wanted) = (|| Self::cpus().chain(Self::gpus()), name.to_lowercase());
                let matches = |candidate: &Self| candidate.info().name.to_lowercase().contains(&wanted);
                all().find(matches).filter(|_| !name.is_empty()).ok_or_else(|| {
                    Error::NoDevice(format!("no device is named {name:?}; there are: {}", names(&mut all())))
                })
            }
        }
    }
}

impl Device {
    /// The most threads that a device can have.
    pub const MAX_THREADS: usize = 4096;

    /// Every device: the CPU with each of its instruction sets, and then the GPUs, best first.
    pub fn list() -> Vec<DeviceInfo> {
        Candidate::cpus().chain(Candidate::gpus()).map(|candidate| candidate.info()).collect()
    }

    /// Opens a device. `threads` build scenes and, on the CPU, render; the default is one a core.
    pub fn open(choice: &DeviceChoice, threads: Option<usize>) -> Result<Self, Error> {
        Self::open_within(choice, threads, None)
    }

    /// As [`open`](Self::open), but a GPU keeps to WebGPU's default limits, and to buffers of at most
    /// `buffer_bytes`. This shows how a scene fares on a weaker GPU.
    pub fn open_limited(
        choice: &DeviceChoice,
        threads: Option<usize>,
        buffer_bytes: u64,
    ) -> Result<Self, Error> {
        let most = wgpu::Limits::default().max_storage_buffer_binding_size;
        check_range("the buffer size", buffer_bytes, 1 << 16, most)?;
        Self::open_within(choice, threads, Some(buffer_bytes))
    }

    fn open_within(
        choice: &DeviceChoice,
        threads: Option<usize>,
        buffer_bytes: Option<u64>,
    ) -> Result<Self, Error> {
        check_range(
            "the number of threads",
            threads.unwrap_or(1) as u64,
            1,
            Self::MAX_THREADS as u64,
        )?;
        let candidate = Candidate::find(choice)?;
        let processor = match &candidate {
            Candidate::Cpu(isa) => Processor::Cpu(*isa),
            Candidate::Gpu(adapter) => {
                Processor::Gpu(gpu::Connection::open(adapter, buffer_bytes)?)
            }
        };
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads.unwrap_or(0))
            .thread_name(|i| format!("raywright-{i}"));
        Ok(Self {
            info: candidate.info(),
            threads: Arc::new(pool.build().map_err(Error::device)?),
            processor,
        })
    }

    /// What was opened.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// The number of threads.
    pub fn threads(&self) -> usize {
        self.threads.current_num_threads()
    }

    pub(crate) fn pool(&self) -> &Arc<ThreadPool> {
        &self.threads
    }

    pub(crate) fn backend(&self) -> Result<Arc<dyn Backend>, Error> {
        Ok(match &self.processor {
            Processor::Cpu(isa) => Arc::new(Cpu::new(*isa, self.threads.clone())),
            Processor::Gpu(connection) => Arc::new(Gpu::new(connection.clone())?),
        })
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.info, f)
    }
}
