//! An open GPU: its memory, and its failures as errors.

use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use futures_channel::oneshot;
use raywright_lanes::Quad;
use wgpu::{BufferUsages as Usage, DeviceType};

use super::compiler::Compiler;
use super::describe;
use super::pipelines::WORK_BINDINGS;
use crate::error::check_range;
use crate::threads::block_on;
use crate::{DeviceInfo, DeviceOptions, Error};

/// Downloads come through one buffer of at most this size, since making a large one costs more than filling it.
const STAGING_QUADS: u32 = 1 << 18;

pub struct Connection {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: DeviceInfo,
    pub device_type: DeviceType,
    /// The most quads in one buffer: a power of two.
    pub buffer_quads: u32,
    pub has_ray_queries: bool,
    pub compiler: Compiler,
    /// Why the device was lost.
    pub(super) lost: Arc<OnceLock<String>>,
    allocated: Arc<AtomicU64>,
    budget: u64,
    staging: Mutex<Option<wgpu::Buffer>>,
}

/// A buffer that counts against its device's budget.
pub struct Buffer {
    buffer: wgpu::Buffer,
    allocated: Arc<AtomicU64>,
}

impl Deref for Buffer {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.buffer
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.allocated.fetch_sub(self.buffer.size(), Ordering::Relaxed);
    }
}

/// Runs `work`, and also returns what wgpu would otherwise panic with.
pub fn catch<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    // All must be popped, innermost first. Running out of memory causes the others.
    let failures = Vec::from_iter(scopes.into_iter().rev().map(|scope| scope.pop()));
    (result, failures.into_iter().find_map(block_on))
}

/// Copies quads between two buffers, from and to the quads given.
pub fn copy(
    encoder: &mut wgpu::CommandEncoder,
    from: (&wgpu::Buffer, u32),
    to: (&wgpu::Buffer, u32),
    quads: u32,
) {
    let bytes = |quads: u32| 16 * u64::from(quads);
    encoder.copy_buffer_to_buffer(from.0, bytes(from.1), to.0, bytes(to.1), bytes(quads));
}

impl Connection {
    pub fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        options: &DeviceOptions,
    ) -> Result<Self, Error> {
        let (limits, adapter) = (device.limits(), device.adapter_info());
        let bindings = limits.max_storage_buffers_per_shader_stage.into();
        check_range(
            "the device's limit on storage buffers",
            bindings,
            u64::from(WORK_BINDINGS) + 1,
            u32::MAX.into(),
        )?;
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        Ok(Self {
            has_ray_queries: options.allows_ray_queries()
                && device.features().contains(wgpu::Features::EXPERIMENTAL_RAY_QUERY)
                && limits.max_acceleration_structures_per_shader_stage >= 2,
            compiler: Compiler::new(&device, options.shader_cache.as_deref()),
            device,
            queue,
            info: describe(&adapter),
            device_type: adapter.device_type,
            buffer_quads: 1
                << (options.buffer_bytes.unwrap_or(bytes).min(bytes) / 16).ilog2().min(28),
            staging: Mutex::default(),
            lost: Arc::default(),
            allocated: Arc::default(),
            budget: options.memory_budget.unwrap_or(u64::MAX),
        })
    }

    /// Fails once the device is known to be lost.
    pub fn check(&self) -> Result<(), Error> {
        self.lost.get().map_or(Ok(()), |reason| {
            Err(Error::DeviceLost(format!("{}: {}", self.info, reason.trim())))
        })
    }

    /// The bytes of all buffers.
    pub fn allocated(&self) -> u64 {
        self.allocated.load(Ordering::Relaxed)
    }

    /// Runs `work`, and returns the device's failures as errors.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let (result, failure) = catch(&self.device, work);
        let result = match (result, failure) {
            (Err(error @ Error::OutOfMemory { .. }), _) => Err(error),
            (_, Some(failure)) => Err(Error::device(failure)),
            (result, None) => result,
        };
        if result.is_err() {
            // Some losses are only reported by polling.
            let _ = self.device.poll(wgpu::PollType::Poll);
        }
        self.check().and(result)
    }

    /// Waits for `submission`, or for all work.
    pub fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<(), Error> {
        // Polling does nothing in a browser.
        if cfg!(target_family = "wasm") {
            let (sender, receiver) = oneshot::channel::<()>();
            self.queue.on_submitted_work_done(move || drop(sender));
            let _ = block_on(receiver);
            return self.check();
        }
        let until = wgpu::PollType::Wait { submission_index: submission, timeout: None };
        self.device.poll(until).map(drop).map_err(Error::device)
    }

    /// A zeroed buffer. `what` names it in errors.
    pub fn buffer(&self, what: &'static str, size: u64, usage: Usage) -> Result<Buffer, Error> {
        let no_memory = Error::OutOfMemory { what, needed: size, in_use: self.allocated() };
        if self.allocated().saturating_add(size) > self.budget {
            return Err(no_memory);
        }
        let descriptor =
            wgpu::BufferDescriptor { label: Some(what), size, usage, mapped_at_creation: false };
        match catch(&self.device, || self.device.create_buffer(&descriptor)) {
            (_, Some(wgpu::Error::OutOfMemory { .. })) => Err(no_memory),
            (_, Some(failure)) => Err(Error::device(failure)),
            (buffer, None) => {
                self.allocated.fetch_add(size, Ordering::Relaxed);
                Ok(Buffer { buffer, allocated: self.allocated.clone() })
            }
        }
    }

    /// A storage buffer that can be copied both ways.
    pub fn storage(&self, what: &'static str, quads: u32) -> Result<Buffer, Error> {
        self.buffer(what, 16 * u64::from(quads), Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
    }

    /// A uniform buffer that can be written.
    pub fn uniforms(&self, quads: u32) -> Result<Buffer, Error> {
        self.buffer("uniforms", 16 * u64::from(quads), Usage::UNIFORM | Usage::COPY_DST)
    }

    /// Writes quads before the next submission.
    pub fn upload(&self, buffer: &wgpu::Buffer, start: u32, quads: &[Quad]) {
        self.queue.write_buffer(buffer, 16 * u64::from(start), bytemuck::cast_slice(quads));
    }

    /// Appends `quads` of `buffer` to `out`, once all earlier work is done.
    pub fn download(
        &self,
        buffer: &wgpu::Buffer,
        quads: Range<u32>,
        out: &mut Vec<Quad>,
    ) -> Result<(), Error> {
        let mut kept = self.staging.lock().unwrap_or_else(PoisonError::into_inner);
        let size = 16 * u64::from(STAGING_QUADS).min(quads.len().next_power_of_two() as u64);
        let usage = Usage::MAP_READ | Usage::COPY_DST;
        // After a failure it may still be mapped, so it is only put back at the end.
        let staging = kept.take().filter(|own| own.size() >= size).unwrap_or_else(|| {
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            })
        });
        out.reserve(quads.len());
        for start in quads.clone().step_by(STAGING_QUADS as usize) {
            let count = STAGING_QUADS.min(quads.end - start);
            let (bytes, mut encoder) =
                (..16 * u64::from(count), self.device.create_command_encoder(&Default::default()));
            copy(&mut encoder, (buffer, start), (&staging, 0), count);
            let submission = self.queue.submit([encoder.finish()]);
            let (sender, receiver) = oneshot::channel();
            staging.map_async(wgpu::MapMode::Read, bytes, move |result| drop(sender.send(result)));
            self.wait(submission)?;
            block_on(receiver).map_err(Error::device)?.map_err(Error::device)?;
            out.extend_from_slice(bytemuck::cast_slice(
                &staging.get_mapped_range(bytes).map_err(Error::device)?,
            ));
            staging.unmap();
        }
        *kept = Some(staging);
        Ok(())
    }
}
