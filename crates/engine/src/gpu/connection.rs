//! Finding adapters, opening one, and turning its failures into errors.

use std::sync::{Arc, OnceLock};

use wgpu::DeviceType;

use crate::{DeviceInfo, DeviceKind, Error};

/// The adapters of this machine, the likely fastest first.
pub fn adapters() -> Vec<wgpu::Adapter> {
    let descriptor = wgpu::InstanceDescriptor {
        backends: wgpu::Backends::PRIMARY,
        flags: wgpu::InstanceFlags::empty().with_env(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let mut adapters = pollster::block_on(
        wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::PRIMARY),
    );
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    adapters
}

pub fn describe(adapter: &wgpu::Adapter) -> DeviceInfo {
    let info = adapter.get_info();
    let kind =
        if info.device_type == DeviceType::Cpu { DeviceKind::SoftwareGpu } else { DeviceKind::Gpu };
    DeviceInfo { name: format!("{} ({:?})", info.name, info.backend), kind }
}

/// An open GPU.
#[derive(Clone)]
pub struct Connection {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: DeviceInfo,
    pub device_type: DeviceType,
    /// The most quads in one buffer: a power of two.
    pub buffer_quads: u32,
    /// Why the device was lost.
    lost: Arc<OnceLock<String>>,
}

impl Connection {
    /// Opens `adapter` at its own limits, or at WebGPU's defaults with buffers of `buffer_bytes`.
    pub fn open(adapter: &wgpu::Adapter, buffer_bytes: Option<u64>) -> Result<Self, Error> {
        let limits =
            if buffer_bytes.is_some() { wgpu::Limits::default() } else { adapter.limits() };
        let bytes = buffer_bytes
            .unwrap_or(limits.max_storage_buffer_binding_size.min(limits.max_buffer_size));
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("raywright"),
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(Error::device)?;
        let lost = Arc::new(OnceLock::new());
        let note = lost.clone();
        device.set_device_lost_callback(move |_, message| drop(note.set(message)));
        let buffer_quads = 1 << (bytes / 16).ilog2().min(28);
        Ok(Self {
            device,
            queue,
            info: describe(adapter),
            device_type: adapter.get_info().device_type,
            buffer_quads,
            lost,
        })
    }

    /// Runs `work`, and returns what wgpu would otherwise panic with as an error.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes =
            [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = work();
        // All must be popped, innermost first. Running out of memory causes the others.
        let failures: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        match (self.lost.get(), failures.first()) {
            (Some(reason), _) => Err(Error::device(format!("{} was lost: {reason}", self.info))),
            (None, Some(failure)) => Err(Error::device(failure)),
            (None, None) => result,
        }
    }

    /// Waits for `submission`, or for all work.
    pub fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<(), Error> {
        let until = wgpu::PollType::Wait { submission_index: submission, timeout: None };
        self.device.poll(until).map(drop).map_err(Error::device)
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A zeroed storage buffer that can be copied both ways.
    pub fn storage(&self, label: &str, quads: u32) -> wgpu::Buffer {
        use wgpu::BufferUsages as Usage;
        self.buffer(
            label,
            16 * u64::from(quads),
            Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
        )
    }

    /// Passes the contents of `buffer` to `read`, once all earlier work is done.
    pub fn download<T>(
        &self,
        buffer: &wgpu::Buffer,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Error> {
        let staging = self.buffer(
            "download",
            buffer.size(),
            wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        );
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, buffer.size());
        self.queue.submit([encoder.finish()]);
        let (sender, receiver) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.wait(None)?;
        receiver.recv().map_err(Error::device)?.map_err(Error::device)?;
        Ok(read(&staging.get_mapped_range(..).map_err(Error::device)?))
    }
}
