//! Cutting a pass into waves of paths, and submitting each wave's stages.

use std::ops::Range;

use raywright_kernel::context::Uniforms;
use raywright_kernel::path::MAX_FREE_STEPS;
use raywright_lanes::{Quad, Scalar, Value, pack};

use super::Connection;
use super::connection::Buffer;
use super::pipelines::{Bindings, DEPTH_STRIDE, Pipelines};
use super::shader::{GROUP, HITS_COLUMN, Stage};
use crate::backend::Pass;
use crate::{Error, RenderSettings};

/// Where memory is short, waves shrink to this many paths.
const FEWEST_PATHS: u32 = 1 << 10;

/// The depths in one submission. Before the next, the host looks how many paths are left.
const DEPTHS_AT_ONCE: u32 = 12;

const MAX_DEPTH: u32 = RenderSettings::MAX_BOUNCES + MAX_FREE_STEPS;

/// What a pass runs with.
pub struct Job<'a> {
    pub gpu: &'a Connection,
    pub pipelines: &'a Pipelines,
    pub pages: &'a [Buffer],
    pub pass: &'a Pass<'a>,
    /// What its shaders need of the work buffer.
    pub quads_per_path: u32,
}

/// Where a run of pixels is in a film's buffer.
#[derive(Clone, Copy)]
pub struct Exposure<'a> {
    pub buffer: &'a wgpu::Buffer,
    /// The quads of the first pixel: in the front layer, in the back layer, and its tally.
    pub offsets: [u32; 3],
    pub is_sparse: bool,
}

/// The buffers that the waves of all of an engine's renders share.
pub struct Waves {
    uniforms: Buffer,
    depths: Buffer,
    counts: Buffer,
    /// Bound in place of a film.
    nothing: Buffer,
    work: Option<Buffer>,
    most_paths: u32,
}

impl Waves {
    pub fn new(gpu: &Connection) -> Result<Self, Error> {
        let numbers = (0..=MAX_DEPTH).flat_map(|depth| [[depth; 4]; DEPTH_STRIDE as usize / 16]);
        let numbers = Vec::from_iter(numbers);
        let depths = gpu.uniforms(numbers.len() as u32)?;
        gpu.upload(&depths, 0, &numbers);
        // The last bounces of a small wave leave a large GPU idle.
        let most_paths = match gpu.device_type {
            wgpu::DeviceType::DiscreteGpu => 1 << 22,
            wgpu::DeviceType::Cpu => 1 << 16,
            _ => 1 << 20,
        };
        Ok(Self {
            uniforms: gpu.uniforms(3 + Uniforms::<Scalar>::QUADS)?,
            depths,
            counts: gpu.storage("the queues", (MAX_DEPTH + 2).div_ceil(2))?,
            nothing: gpu.storage("the queues", 1)?,
            work: None,
            most_paths,
        })
    }

    /// Frees the queues until the next wave.
    pub fn release(&mut self) {
        self.work = None;
    }

    /// Adds the pass's samples to `pixels`, and does not wait for the last of them.
    pub fn expose(
        &mut self,
        job: &Job<'_>,
        pixels: Range<u32>,
        film: Exposure<'_>,
    ) -> Result<(), Error> {
        for part in self.waves(job, pixels.clone())? {
            let offsets = film.offsets.map(|offset| offset + part.start - pixels.start);
            let wave = self.start(job, part, Exposure { offsets, ..film });
            let (mut stages, mut paths, bounces) =
                (vec![(Stage::Generate, 0)], wave.paths, job.pass.view.bounces.get());
            let takes_free_steps = job.pass.features.media || job.pass.features.has_detours();
            let last = bounces + if takes_free_steps { MAX_FREE_STEPS } else { 0 };
            for depth in 0..=last {
                stages.extend([(Stage::IntersectClosest, depth), (Stage::Shade, depth)]);
                if depth == last {
                    break;
                }
                stages.push((Stage::IntersectShadow, depth));
                if (depth + 1) % DEPTHS_AT_ONCE == 0 || depth == bounces {
                    wave.submit(&std::mem::take(&mut stages), paths);
                    paths = self.paths_at(job.gpu, depth + 1)?;
                    if paths == 0 {
                        break;
                    }
                }
            }
            stages.push((Stage::Accumulate, 0));
            wave.submit(&stages, paths);
        }
        Ok(())
    }

    /// What the first ray of each of the pass's pixels hits.
    pub fn probe(&mut self, job: &Job<'_>) -> Result<Vec<Quad>, Error> {
        let mut hits = Vec::new();
        for part in self.waves(job, job.pass.pixels.clone())? {
            let wave = self.start(
                job,
                part,
                Exposure { buffer: &self.nothing, offsets: [0; 3], is_sparse: false },
            );
            wave.submit(&[(Stage::Generate, 0), (Stage::IntersectClosest, 0)], wave.paths);
            let first = HITS_COLUMN * wave.paths.next_power_of_two();
            job.gpu.download(self.work(), first..first + wave.paths, &mut hits)?;
        }
        Ok(hits)
    }

    fn work(&self) -> &Buffer {
        self.work.as_ref().expect("queues come before their wave")
    }

    fn paths_at(&self, gpu: &Connection, depth: u32) -> Result<u32, Error> {
        let mut counts = Vec::new();
        gpu.download(&self.counts, depth / 2..depth / 2 + 1, &mut counts)?;
        Ok(counts[0][2 * depth as usize % 4])
    }

    /// Makes the queues as large as there is use and memory for, and cuts `pixels` to fit them.
    fn waves(&mut self, job: &Job<'_>, pixels: Range<u32>) -> Result<Vec<Range<u32>>, Error> {
        let wanted = (pixels.len() as u64) << job.pass.samples_log2;
        let most = self.most_paths.min(1 << (job.gpu.buffer_quads / job.quads_per_path).ilog2());
        let mut size = wanted.next_power_of_two().min(most.into()) as u32;
        self.work.take_if(|work| work.size() < 16 * u64::from(size * job.quads_per_path));
        while self.work.is_none() {
            match job.gpu.storage("the queues", size * job.quads_per_path) {
                Ok(work) => self.work = Some(work),
                Err(Error::OutOfMemory { .. }) if size > FEWEST_PATHS => {
                    (size, self.most_paths) = (size / 2, size / 2)
                }
                Err(error) => return Err(error),
            }
        }
        let waves = wanted.div_ceil(size.into()) as usize;
        let span = pixels.len().div_ceil(waves);
        Ok(pixels
            .clone()
            .step_by(span)
            .map(|start| start..pixels.end.min(start + span as u32))
            .collect())
    }

    fn start<'a>(&'a self, job: &'a Job<'a>, pixels: Range<u32>, film: Exposure<'_>) -> Wave<'a> {
        let (count, roots) = (pixels.len() as u32, job.pass.scene.roots());
        let (paths, [front, back, tallies]) = (count << job.pass.samples_log2, film.offsets);
        let mut quads = vec![
            [paths.next_power_of_two(), paths, count, film.is_sparse.into()],
            [front, back, tallies, 0],
            [roots.flat, roots.top, 0, 0],
        ];
        pack(job.pass.uniforms(pixels.start), &mut quads);
        job.gpu.upload(&self.uniforms, 0, &quads);
        let bindings = Bindings {
            uniforms: &self.uniforms,
            depths: &self.depths,
            work: self.work(),
            counts: &self.counts,
            film: film.buffer,
            pages: job.pages,
        };
        Wave {
            job,
            group: job.pipelines.bind(job.gpu, &bindings),
            counts: &self.counts,
            paths,
            pixels: count,
        }
    }
}

struct Wave<'a> {
    job: &'a Job<'a>,
    group: wgpu::BindGroup,
    counts: &'a wgpu::Buffer,
    paths: u32,
    pixels: u32,
}

impl Wave<'_> {
    /// Runs each stage at its depth, for at most so many `paths`.
    fn submit(&self, stages: &[(Stage, u32)], paths: u32) {
        let Job { gpu, pipelines, .. } = self.job;
        // Mesa 22 ends an invocation's loops after 65,535 turns in all, so there it gets one item.
        let items_per_thread = if gpu.device_type == wgpu::DeviceType::Cpu { 1 } else { 4 };
        let most_groups = (paths / (GROUP * items_per_thread)).clamp(4096, 65_535);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if stages[0].0 == Stage::Generate {
            encoder.clear_buffer(self.counts, 0, None);
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for &(stage, depth) in stages {
            let items = if stage == Stage::Accumulate { self.pixels } else { paths };
            pass.set_pipeline(pipelines.stage(stage));
            pass.set_bind_group(0, &self.group, &[depth * DEPTH_STRIDE]);
            pass.dispatch_workgroups(items.div_ceil(GROUP).min(most_groups), 1, 1);
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
