//! Cutting a step into waves of paths, and submitting each wave's stages.

use std::time::{Duration, Instant};

use raywright_kernel::context::{Batch, Uniforms, View};
use raywright_lanes::{Scalar, Uint, Value, pack};

use super::Connection;
use super::pipelines::{Bindings, DEPTH_STRIDE, Pipelines};
use super::shader::{GROUP, QUADS_PER_PATH, Stage};
use crate::commit::Committed;
use crate::{Error, RenderSettings};

/// A wave that takes longer is halved, so that no watchdog fires and a desktop stays responsive.
const LONGEST_WAVE: Duration = Duration::from_millis(60);
/// A wave that takes less is doubled, since the last bounces of a small one leave the GPU idle.
const SHORTEST_WAVE: Duration = Duration::from_millis(10);
const FEWEST_PATHS: u32 = 1 << 12;

/// The depths in one submission. Before the next, the host looks whether any path is left.
const DEPTHS_AT_ONCE: u32 = RenderSettings::DEFAULT_BOUNCES + 1;

/// One step of a render.
pub struct Job<'a> {
    pub gpu: &'a Connection,
    pub pipelines: &'a Pipelines,
    pub pages: &'a [wgpu::Buffer],
    pub scene: &'a Committed,
    pub view: View<Scalar>,
    pub held: u32,
    pub samples_log2: u32,
}

/// The buffers that the waves of all of an engine's renders share.
pub struct Waves {
    uniforms: wgpu::Buffer,
    depths: wgpu::Buffer,
    counts: wgpu::Buffer,
    work: Option<wgpu::Buffer>,
    /// The paths in a wave.
    size: u32,
    most_paths: u32,
}

impl Waves {
    pub fn new(gpu: &Connection) -> Self {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let numbers: Vec<_> = (0..=RenderSettings::MAX_BOUNCES)
            .map(|depth| [depth; DEPTH_STRIDE as usize / 4])
            .collect();
        let depths = gpu.buffer("depths", size_of_val(&numbers[..]) as u64, usage);
        gpu.queue.write_buffer(&depths, 0, bytemuck::cast_slice(numbers.as_flattened()));
        let (size, most_paths) = match gpu.device_type {
            wgpu::DeviceType::DiscreteGpu => (1 << 21, 1 << 22),
            wgpu::DeviceType::Cpu => (1 << 16, 1 << 16),
            _ => (1 << 18, 1 << 20),
        };
        let most_paths = (1 << (gpu.buffer_quads / QUADS_PER_PATH).ilog2()).min(most_paths);
        Self {
            uniforms: gpu.buffer("wave", 16 * u64::from(2 + Uniforms::<Scalar>::QUADS), usage),
            depths,
            counts: gpu.storage("counts", (RenderSettings::MAX_BOUNCES + 1).div_ceil(2)),
            work: None,
            size: most_paths.min(size),
            most_paths,
        }
    }

    /// Drops the work buffer, which a failure may have left invalid, and asks for less next time.
    pub fn release(&mut self) {
        self.work = None;
        self.most_paths = (self.size / 2).max(FEWEST_PATHS).min(self.most_paths);
        self.size = self.most_paths;
    }

    /// Adds the job's samples to every pixel of `bands`, and waits for them.
    pub fn run(&mut self, job: &Job<'_>, bands: &[wgpu::Buffer]) -> Result<(), Error> {
        let (mut first_pixel, mut running, mut since) = (0, None, Instant::now());
        for band in bands {
            let (mut offset, end) = (0, (band.size() / 16) as u32);
            while offset < end {
                let pixels = (self.size >> job.samples_log2).min(end - offset);
                let submission = self.submit(job, band, offset, first_pixel, pixels)?;
                (offset, first_pixel) = (offset + pixels, first_pixel + pixels);
                // One wave runs while the next is queued, so the GPU never waits for the host.
                if let Some(earlier) = running.replace((submission, pixels << job.samples_log2)) {
                    self.finish(job.gpu, earlier, &mut since)?;
                }
            }
        }
        running.map_or(Ok(()), |last| self.finish(job.gpu, last, &mut since))
    }

    /// Waits for a wave that began at `since`, and fits the size of later ones to its time.
    fn finish(
        &mut self,
        gpu: &Connection,
        (submission, paths): (Option<wgpu::SubmissionIndex>, u32),
        since: &mut Instant,
    ) -> Result<(), Error> {
        gpu.wait(submission)?;
        let took = std::mem::replace(since, Instant::now()).elapsed();
        if took > LONGEST_WAVE && paths <= self.size {
            self.size = (self.size / 2).max(FEWEST_PATHS).min(self.most_paths);
        } else if took < SHORTEST_WAVE && paths == self.size {
            self.size = (self.size * 2).min(self.most_paths);
        }
        Ok(())
    }

    fn submit(
        &mut self,
        job: &Job<'_>,
        film: &wgpu::Buffer,
        film_offset: u32,
        first_pixel: u32,
        pixels: u32,
    ) -> Result<Option<wgpu::SubmissionIndex>, Error> {
        let Job { gpu, pipelines, pages, scene, view, held, samples_log2 } = *job;
        let paths = pixels << samples_log2;
        self.work.take_if(|work| work.size() < 16 * u64::from(paths * QUADS_PER_PATH));
        let work = self.work.get_or_insert_with(|| {
            gpu.storage("queues", paths.next_power_of_two() * QUADS_PER_PATH)
        });
        let batch = Batch {
            first_pixel: Uint::of(first_pixel),
            first_sample: Uint::of(held),
            samples_log2: Uint::of(samples_log2),
        };
        let roots = scene.roots();
        let mut quads = vec![
            [paths.next_power_of_two(), paths, pixels, film_offset],
            [roots.flat, roots.top, 0, 0],
        ];
        pack(Uniforms { world: scene.world(), view, batch }, &mut quads);
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&quads));
        let bindings = Bindings {
            uniforms: &self.uniforms,
            depths: &self.depths,
            work,
            counts: &self.counts,
            film,
            pages,
        };
        let group = pipelines.bind(gpu, &bindings);

        // Mesa 22 ends an invocation's loops after 65,535 turns in all, so there it gets one item.
        let items_per_thread = if gpu.device_type == wgpu::DeviceType::Cpu { 1 } else { 4 };
        let submit = |dispatches: &[(Stage, u32)]| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            if dispatches[0].0 == Stage::Generate {
                encoder.clear_buffer(&self.counts, 0, None);
            }
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for &(stage, depth) in dispatches {
                let items = if stage == Stage::Accumulate { pixels } else { paths };
                pass.set_pipeline(pipelines.stage(stage));
                pass.set_bind_group(0, &group, &[depth * DEPTH_STRIDE]);
                pass.dispatch_workgroups(
                    items
                        .div_ceil(GROUP)
                        .min((paths / (GROUP * items_per_thread)).max(4096))
                        .min(65_535),
                    1,
                    1,
                );
            }
            drop(pass);
            gpu.queue.submit([encoder.finish()])
        };
        let (mut dispatches, bounces) = (vec![(Stage::Generate, 0)], view.bounces.get());
        for depth in 0..=bounces {
            dispatches.extend([(Stage::IntersectClosest, depth), (Stage::Shade, depth)]);
            if depth == bounces {
                break;
            }
            dispatches.push((Stage::IntersectShadow, depth));
            if (depth + 1) % DEPTHS_AT_ONCE == 0 {
                submit(&std::mem::take(&mut dispatches));
                if gpu.download(&self.counts, |bytes| {
                    bytemuck::cast_slice::<_, u32>(bytes)[2 * depth as usize]
                })? == 0
                {
                    break;
                }
            }
        }
        dispatches.push((Stage::Accumulate, 0));
        Ok(submit(&dispatches))
    }
}
