//! Finding and opening what renders. A device that was asked for is never swapped for another.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use raywright_lanes::Isa;

use crate::Error;
use crate::backend::Backend;
use crate::cpu::Cpu;
use crate::error::check_range;
use crate::gpu::{self, Gpu};
use crate::threads::{self, ThreadPool};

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

/// Reads `auto`, `cpu` or `gpu` in any letter case, and anything else as a name.
impl std::str::FromStr for DeviceChoice {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.to_lowercase().as_str() {
            "auto" => Self::Auto,
            "cpu" => Self::Cpu,
            "gpu" => Self::Gpu,
            _ => Self::Named(text.into()),
        })
    }
}

/// How to open a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// The threads that build scenes and, on the CPU, render. By default one for each core.
    pub threads: Option<usize>,
    /// The folder for compiled shaders. By default `RAYWRIGHT_CACHE`, or none if that is empty, or else
    /// `raywright` in the user's cache folder.
    pub shader_cache: Option<PathBuf>,
    /// The most bytes of GPU memory that scenes, pictures and queues may take together.
    pub memory_budget: Option<u64>,
    /// Keeps a GPU to WebGPU's default limits, and to buffers of so many bytes, to show how a scene
    /// fares on a weaker one.
    pub buffer_bytes: Option<u64>,
    /// Whether a GPU's ray-tracing hardware is used, as it is by default. It is not with either of the two
    /// limits above, since drivers do not tell what its structures take. Nor is it for a scene with motion
    /// blur, or one beyond its limits.
    pub ray_queries: bool,
}

impl Default for DeviceOptions {
    fn default() -> Self {
        #[cfg(target_family = "wasm")]
        let usual = || None;
        #[cfg(not(target_family = "wasm"))]
        let usual = || {
            use etcetera::BaseStrategy;
            Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("raywright"))
        };
        let folder = std::env::var_os("RAYWRIGHT_CACHE").map(PathBuf::from).or_else(usual);
        let shader_cache = folder.filter(|folder| !folder.as_os_str().is_empty());
        Self {
            threads: None,
            shader_cache,
            memory_budget: None,
            buffer_bytes: None,
            ray_queries: true,
        }
    }
}

impl DeviceOptions {
    /// What [`Device::open_with`] asks of an adapter. An embedder can add to it, for [`Device::from_wgpu`].
    pub fn wgpu_descriptor(&self, adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        let mut wanted = wgpu::Features::PIPELINE_CACHE;
        wanted.set(wgpu::Features::EXPERIMENTAL_RAY_QUERY, self.allows_ray_queries());
        wgpu::DeviceDescriptor {
            label: Some("raywright"),
            required_limits: self.buffer_bytes.map_or_else(|| adapter.limits(), |_| wgpu::Limits::default()),
            required_features: adapter.features() & wanted,
            #[expect(unsafe_code, reason = "wgpu has ray queries only as an experimental feature")]
            // SAFETY: only finite rays are traced, and structures hold only finite triangles and transforms.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }
    }

    pub(crate) fn allows_ray_queries(&self) -> bool {
        self.ray_queries && self.memory_budget.is_none() && self.buffer_bytes.is_none()
    }

    fn pool(&self) -> Result<Arc<ThreadPool>, Error> {
        check_range(
            "the number of threads",
            self.threads.unwrap_or(1) as u64,
            1,
            Device::MAX_THREADS as u64,
        )?;
        let most = wgpu::Limits::default().max_storage_buffer_binding_size;
        check_range("the buffer size", self.buffer_bytes.unwrap_or(most), 1 << 16, most)?;
        threads::pool(self.threads).map(Arc::new)
    }
}

/// The shaders that a device has compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderReport {
    /// Sets of shaders, each for one combination of features.
    pub variants: u32,
    /// Those of them that were found in the cache on disk.
    pub from_disk: u32,
    /// The time that they took, on threads of their own.
    pub time: Duration,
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
    Gpu(Arc<gpu::Link>),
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
        std::iter::once_with(gpu::adapters)
            .take(threads::can_wait().into())
            .flatten()
            .map(Self::Gpu)
    }

    fn info(&self) -> DeviceInfo {
        match self {
            Self::Cpu(isa) => {
                DeviceInfo { name: format!("CPU ({})", isa.name()), kind: DeviceKind::Cpu }
            }
            Self::Gpu(adapter) => gpu::describe(&adapter.get_info()),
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

    /// Opens a device with the default options.
    pub fn open(choice: &DeviceChoice) -> Result<Self, Error> {
        Self::open_with(choice, &DeviceOptions::default())
    }

    /// Opens a device. If a GPU is lost later, it is opened again and its engines' scenes are restored.
    pub fn open_with(choice: &DeviceChoice, options: &DeviceOptions) -> Result<Self, Error> {
        let (threads, candidate) = (options.pool()?, Candidate::find(choice)?);
        let processor = match &candidate {
            Candidate::Cpu(isa) => Processor::Cpu(*isa),
            Candidate::Gpu(adapter) => Processor::Gpu(Arc::new(gpu::Link::open(adapter, options)?)),
        };
        Ok(Self { info: candidate.info(), threads, processor })
    }

    /// Renders on an embedder's own device, which needs no more than WebGPU's default limits. Shaders
    /// are cached on disk if it has `PIPELINE_CACHE`, and rays are queries if it has `EXPERIMENTAL_RAY_QUERY`.
    ///
    /// Its callbacks are left alone. When it is lost, pass a new one to [`replace_wgpu`](Self::replace_wgpu).
    pub fn from_wgpu(
        device: wgpu::Device,
        queue: wgpu::Queue,
        options: &DeviceOptions,
    ) -> Result<Self, Error> {
        let (info, threads) = (gpu::describe(&device.adapter_info()), options.pool()?);
        Ok(Self {
            info,
            threads,
            processor: Processor::Gpu(Arc::new(gpu::Link::adopt(device, queue, options)?)),
        })
    }

    /// Moves every engine of this GPU to another wgpu device. Their renders start over.
    pub fn replace_wgpu(&self, device: wgpu::Device, queue: wgpu::Queue) -> Result<(), Error> {
        self.link().ok_or(Error::NotOnGpu)?.replace(device, queue)
    }

    /// The wgpu device and queue that it renders on at present.
    pub fn wgpu(&self) -> Result<(wgpu::Device, wgpu::Queue), Error> {
        let gpu = self.link().ok_or(Error::NotOnGpu)?.connection()?;
        Ok((gpu.device.clone(), gpu.queue.clone()))
    }

    /// What has been compiled since it was opened, or last lost.
    pub fn shaders(&self) -> ShaderReport {
        self.link().map_or_else(ShaderReport::default, |link| link.last().compiler.report())
    }

    pub(crate) fn allocated(&self) -> u64 {
        self.link().map_or(0, |link| link.last().allocated())
    }

    fn link(&self) -> Option<&Arc<gpu::Link>> {
        match &self.processor {
            Processor::Cpu(_) => None,
            Processor::Gpu(link) => Some(link),
        }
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

    pub(crate) fn backend(&self) -> Arc<dyn Backend> {
        match &self.processor {
            Processor::Cpu(isa) => Arc::new(Cpu::new(*isa, self.threads.clone())),
            Processor::Gpu(link) => Arc::new(Gpu::new(link.clone())),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.info, f)
    }
}
