//! The heap's copy on the GPU, cut into pages that each fit one buffer binding.

use std::ops::Range;

use raywright_lanes::Quad;

use super::Connection;
use super::connection::Buffer;
use super::pipelines::WORK_BINDINGS;
use crate::Error;

/// Uploads wait for the next render, or until they come to this many quads, so that their staging
/// copies stay small.
const FLUSH_QUADS: u32 = 1 << 22;

/// One upload costs about as much as this many quads more in another.
const UPLOAD_QUADS: u32 = 1 << 10;

/// Up to this many ranges are uploaded exactly. Of more, those that lie close are joined.
const EXACT_RANGES: usize = 256;

#[derive(Default)]
pub struct Pages {
    pub buffers: Vec<Buffer>,
    unflushed: u32,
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
        let most = gpu.device.limits().max_storage_buffers_per_shader_stage.min(32)
            - WORK_BINDINGS
            - u32::from(gpu.has_ray_queries);
        let limit = u64::from(most) * u64::from(page);
        if heap.len() as u64 > limit {
            return Err(Error::TooLarge {
                needed: 16 * heap.len() as u64,
                limit: 16 * limit,
                device: gpu.info.to_string(),
            });
        }
        let mut dirty = if self.buffers.is_empty() {
            Vec::from_iter(Some(0..heap.len() as u32))
        } else {
            dirty.to_vec()
        };
        if dirty.len() > EXACT_RANGES {
            dirty.dedup_by(|next, kept| {
                (next.start - kept.end < UPLOAD_QUADS).then(|| kept.end = next.end).is_some()
            });
        }
        self.reserve(gpu, heap)?;

        let mut sent = 0;
        for Range { mut start, end } in dirty {
            while start < end {
                let count = (end - start).min(page - start % page).min(FLUSH_QUADS);
                gpu.upload(
                    &self.buffers[(start / page) as usize],
                    start % page,
                    &heap[start as usize..][..count as usize],
                );
                (start, sent) = (start + count, sent + 16 * u64::from(count));
                self.unflushed += count + UPLOAD_QUADS;
                if self.unflushed >= FLUSH_QUADS {
                    gpu.wait(gpu.queue.submit([]))?;
                    self.flushed();
                }
            }
        }
        Ok(sent)
    }

    /// Notes that the uploads so far were submitted.
    pub fn flushed(&mut self) {
        self.unflushed = 0;
    }

    /// Grows pages by a quarter more than they need where there is room, copying on the device.
    fn reserve(&mut self, gpu: &Connection, heap: &[Quad]) -> Result<(), Error> {
        for (index, part) in heap.chunks(gpu.buffer_quads as usize).enumerate() {
            let (needed, old) = (part.len() as u32, self.buffers.get(index));
            if old.is_some_and(|old| old.size() >= 16 * u64::from(needed)) {
                continue;
            }
            let roomy = gpu.storage("the scene", (needed + needed / 4).min(gpu.buffer_quads));
            let new = roomy.or_else(|_| gpu.storage("the scene", needed))?;
            match old {
                Some(old) => {
                    let mut encoder = gpu.device.create_command_encoder(&Default::default());
                    encoder.copy_buffer_to_buffer(old, 0, &new, 0, old.size());
                    gpu.queue.submit([encoder.finish()]);
                    self.buffers[index] = new;
                }
                None => self.buffers.push(new),
            }
        }
        Ok(())
    }
}
