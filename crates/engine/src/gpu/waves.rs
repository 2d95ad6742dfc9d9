//! Cutting a pass into waves of paths, and submitting each wave's stages.

use std::ops::Range;

use raywright_kernel::context::{Features, Uniforms};
use raywright_kernel::frame::plane::{HIT, TAPS};
use raywright_kernel::path::MAX_FREE_STEPS;
use raywright_kernel::path::effects::{REFLECTIONS, SMOOTH_STEPS};
use raywright_lanes::{Quad, Scalar, Value, pack};

use super::Connection;
use super::canvas::Sheets;
use super::connection::{Buffer, copy};
use super::pipelines::{self, DEPTH_STRIDE, Pipelines};
use super::shader::{GROUP, HITS_COLUMN, Stage, quads_per_path, tap_column};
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
    /// Those that its shaders were compiled with.
    pub features: Features,
    /// The canvas that takes the taps, or that holds the first hits.
    pub sheets: Option<&'a Sheets>,
    pub has_hits: bool,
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

    /// Traces the pass's samples of `pixels`, and does not wait for the last of them.
    pub fn expose(
        &mut self,
        job: &Job<'_>,
        pixels: Range<u32>,
        film: Option<Exposure<'_>>,
    ) -> Result<(), Error> {
        let Pass { features, view, .. } = job.pass;
        let (takes_free_steps, bounces) =
            (features.media || features.has_detours(), view.bounces.get());
        let last = bounces
            + match () {
                () if takes_free_steps => MAX_FREE_STEPS,
                () if features.hybrid && view.effects.has(REFLECTIONS).get() => SMOOTH_STEPS,
                () => 0,
            };
        for part in self.waves(job, pixels.clone())? {
            let skip =
                |own: Exposure<'_>| own.offsets.map(|offset| offset + part.start - pixels.start);
            let wave = self.start(
                job,
                part.clone(),
                film.map(|own| Exposure { offsets: skip(own), ..own }),
            );
            let (mut stages, mut paths) = (vec![(Stage::Generate, 0)], wave.paths);
            for depth in 0..=last {
                stages.extend(
                    (depth > 0 || !job.has_hits).then_some((Stage::IntersectClosest, depth)),
                );
                stages.push((Stage::Shade, depth));
                if depth == last {
                    break;
                }
                stages.push((Stage::IntersectShadow, depth));
                if (depth + 1) % DEPTHS_AT_ONCE == 0 || (depth == bounces && takes_free_steps) {
                    wave.submit(&std::mem::take(&mut stages), paths, false);
                    paths = self.paths_at(job.gpu, depth + 1)?;
                    if paths == 0 {
                        break;
                    }
                }
            }
            stages.extend(film.map(|_| (Stage::Accumulate, 0)));
            wave.submit(&stages, paths, true);
        }
        Ok(())
    }

    /// What the first ray of each of the pass's pixels hits.
    pub fn probe(&mut self, job: &Job<'_>) -> Result<Vec<Quad>, Error> {
        let mut hits = Vec::new();
        for part in self.waves(job, job.pass.pixels.clone())? {
            let wave = self.start(job, part, None);
            wave.submit(&[(Stage::Generate, 0), (Stage::IntersectClosest, 0)], wave.paths, false);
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
        let most =
            self.most_paths.min(1 << (job.gpu.buffer_quads / quads_per_path(job.features)).ilog2());
        let mut size = wanted.next_power_of_two().min(most.into()) as u32;
        self.work.take_if(|work| work.size() < 16 * u64::from(size * quads_per_path(job.features)));
        while self.work.is_none() {
            match job.gpu.storage("the queues", size * quads_per_path(job.features)) {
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

    fn start<'a>(
        &'a self,
        job: &'a Job<'a>,
        pixels: Range<u32>,
        film: Option<Exposure<'_>>,
    ) -> Wave<'a> {
        let film =
            film.unwrap_or(Exposure { buffer: &self.nothing, offsets: [0; 3], is_sparse: false });
        let (count, roots) = (pixels.len() as u32, job.pass.scene.roots());
        let (paths, [front, back, tallies]) = (count << job.pass.samples_log2, film.offsets);
        let mut quads = vec![
            [paths.next_power_of_two(), paths, count, film.is_sparse.into()],
            [front, back, tallies, 0],
            [roots.flat, roots.top, 0, 0],
        ];
        pack(job.pass.uniforms(pixels.start), &mut quads);
        job.gpu.upload(&self.uniforms, 0, &quads);
        let own = [self.work(), &self.counts, film.buffer]
            .map(|buffer: &wgpu::Buffer| buffer.as_entire_binding());
        let uniforms = [self.uniforms.as_entire_binding(), pipelines::window(&self.depths, 1)];
        let resources = uniforms.into_iter().chain(own).chain(pipelines::whole(job.pages));
        let group = pipelines::bind(&job.gpu.device, &job.pipelines.layouts[0], resources);
        Wave { job, group, work: self.work(), counts: &self.counts, paths, pixels }
    }
}

struct Wave<'a> {
    job: &'a Job<'a>,
    group: wgpu::BindGroup,
    work: &'a wgpu::Buffer,
    counts: &'a wgpu::Buffer,
    paths: u32,
    pixels: Range<u32>,
}

impl Wave<'_> {
    /// Runs each stage at its depth, for at most so many `paths`.
    fn submit(&self, stages: &[(Stage, u32)], paths: u32, is_last: bool) {
        let Job { gpu, pipelines, features, sheets, has_hits, .. } = *self.job;
        let column = |column: u32| (self.work, column * self.paths.next_power_of_two());
        // Mesa 22 ends an invocation's loops after 65,535 turns in all, so there it gets one item.
        let items_per_thread = if gpu.device_type == wgpu::DeviceType::Cpu { 1 } else { 4 };
        let most_groups = (paths / (GROUP * items_per_thread)).clamp(4096, 65_535);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if matches!(stages, [(Stage::Generate, _), ..]) {
            encoder.clear_buffer(self.counts, 0, None);
            if let Some(sheets) = sheets.filter(|_| has_hits) {
                copy(
                    &mut encoder,
                    sheets.place(HIT, self.pixels.start),
                    column(HITS_COLUMN),
                    self.paths,
                );
            }
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for &(stage, depth) in stages {
            let items = if stage == Stage::Accumulate { self.pixels.len() as u32 } else { paths };
            pass.set_pipeline(&pipelines.stages[stage as usize]);
            pass.set_bind_group(0, &self.group, &[depth * DEPTH_STRIDE]);
            pass.dispatch_workgroups(items.div_ceil(GROUP).min(most_groups), 1, 1);
        }
        drop(pass);
        if let Some(sheets) = sheets.filter(|_| features.taps && is_last) {
            for plane in TAPS {
                copy(
                    &mut encoder,
                    column(tap_column(features, plane)),
                    sheets.place(plane, self.pixels.start),
                    self.paths,
                );
            }
        }
        gpu.queue.submit([encoder.finish()]);
    }
}
