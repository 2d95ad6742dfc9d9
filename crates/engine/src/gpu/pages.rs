//! The heap's copy on the GPU, cut into pages that each fit one buffer binding.

use std::ops::Range;

use raywright_lanes::Quad;

use super::Connection;
use super::pipelines::WORK_BINDINGS;
use crate::Error;

/// Uploads are flushed after this many quads, so that their staging copies stay small.
const FLUSH_QUADS: u32 = 1 << 22;

#[derive(Default)]
pub struct Pages {
    pub buffers: Vec<wgpu::Buffer>,
}

impl Pages {
    /// Makes room for `heap`, uploads its `dirty` ranges, and returns the bytes sent.
    pub fn sync(
        &mut self,
        gpu: &Connection,
        heap: &[Quad],
        dirty: &[Range<u32>],
    ) -> Result<u64, Error> {
        let page = gpu.buffer_quads;
        let most = gpu.device.limits().max_storage_buffers_per_shader_stage.min(32) - WORK_BINDINGS;
        let limit = u64::from(most) * u64::from(page);
        if heap.len() as u64 > limit {
            return Err(Error::TooLarge {
                needed: 16 * heap.len() as u64,
                limit: 16 * limit,
                device: gpu.info.to_string(),
            });
        }
        let everything = 0..heap.len() as u32;
        let dirty = if self.buffers.is_empty() { std::slice::from_ref(&everything) } else { dirty };
        self.reserve(gpu, heap);

        let (mut sent, mut unflushed) = (0, 0);
        for &Range { mut start, end } in dirty {
            while start < end {
                let count = (end - start).min(page - start % page).min(FLUSH_QUADS);
                let bytes: &[u8] = bytemuck::cast_slice(&heap[start as usize..][..count as usize]);
                gpu.queue.write_buffer(
                    &self.buffers[(start / page) as usize],
                    16 * u64::from(start % page),
                    bytes,
                );
                (start, sent, unflushed) =
                    (start + count, sent + bytes.len() as u64, unflushed + count);
                if unflushed >= FLUSH_QUADS {
                    gpu.wait(gpu.queue.submit([]))?;
                    unflushed = 0;
                }
            }
        }
        gpu.wait(gpu.queue.submit([]))?;
        Ok(sent)
    }

    /// Grows pages by a quarter more than they need, copying on the device.
    fn reserve(&mut self, gpu: &Connection, heap: &[Quad]) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for (index, part) in heap.chunks(gpu.buffer_quads as usize).enumerate() {
            let needed = part.len() as u32;
            let old = self.buffers.get(index);
            if old.is_some_and(|old| old.size() >= 16 * u64::from(needed)) {
                continue;
            }
            let new = gpu.storage("scene", (needed + needed / 4).min(gpu.buffer_quads));
            match old {
                Some(old) => {
                    encoder.copy_buffer_to_buffer(old, 0, &new, 0, old.size());
                    self.buffers[index] = new;
                }
                None => self.buffers.push(new),
            }
        }
        gpu.queue.submit([encoder.finish()]);
    }
}
