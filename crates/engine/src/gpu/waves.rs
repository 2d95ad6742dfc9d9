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
use super::hardware::Hardware;
use super::pipelines::{self, Pipelines};
use super::shader::{BLOCK, GROUP, MOST_ITEMS, Stage, quads_per_place, quads_per_slot, tap_column};
use crate::Error;
use crate::backend::Pass;

/// The turns in one submission. Before the next, the host looks how many paths are left.
const TURNS_AT_ONCE: u32 = 12;

/// How many times its queues a wave fills at most.
const FILLINGS: u32 = 16;

/// Those of `Progress` in `queues.wgsl`, without its births.
const PROGRESS_QUADS: u32 = 3;

/// Workgroups that are enough to fill the largest GPU.
const FULL_LOAD: u32 = 4096;

/// What a pass runs with.
pub struct Job<'a> {
    pub gpu: &'a Connection,
    pub pipelines: &'a Pipelines,
    pub pages: &'a [Buffer],
    pub hardware: Option<&'a Hardware>,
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
    progress: Buffer,
    /// Bound in place of a film.
    nothing: Buffer,
    work: Option<Buffer>,
    most_places: u32,
}

impl Waves {
    pub fn new(gpu: &Connection) -> Result<Self, Error> {
        let most_places = match gpu.device_type {
            wgpu::DeviceType::DiscreteGpu => 1 << 21,
            wgpu::DeviceType::Cpu => 1 << 14,
            _ => 1 << 19,
        };
        Ok(Self {
            uniforms: gpu.uniforms(3 + Uniforms::<Scalar>::QUADS)?,
            progress: gpu
                .storage("the queues", PROGRESS_QUADS + FILLINGS * most_places / BLOCK / 4)?,
            nothing: gpu.storage("the queues", 1)?,
            work: None,
            most_places,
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
        let (parts, capacity) =
            self.waves(job, pixels.clone(), !(features.taps || job.has_hits))?;
        for part in parts {
            let skip =
                |own: Exposure<'_>| own.offsets.map(|offset| offset + part.start - pixels.start);
            let own = film.map(|own| Exposure { offsets: skip(own), ..own });
            let mut wave = self.start(job, part.clone(), capacity, own);
            // The turn by which all paths have ended is known once all have begun.
            let mut end = (wave.paths <= capacity).then_some(last);
            let (mut stages, mut paths) = (vec![Stage::Plan], capacity.min(wave.paths));
            if let Some(sheets) = job.sheets.filter(|_| job.has_hits) {
                wave.copy(sheets.place(HIT, part.start), (wave.work, 0));
            }
            for turn in 0.. {
                stages.extend(end.is_none_or(|end| turn + last <= end).then_some(Stage::Generate));
                stages.extend((turn > 0 || !job.has_hits).then_some(Stage::IntersectClosest));
                stages.push(Stage::Shade);
                if end == Some(turn) {
                    break;
                }
                stages.extend([Stage::Plan, Stage::IntersectShadow]);
                if (turn + 1) % TURNS_AT_ONCE == 0
                    || (end.is_some() && turn == bounces && takes_free_steps)
                {
                    wave.run(&std::mem::take(&mut stages), paths);
                    wave.submit();
                    let [survivors, _, begun, new] = self.progress(job.gpu)?;
                    if begun + new == wave.paths {
                        (end, paths) = (end.or(Some(turn + 1 + last)), survivors + new);
                        if paths == 0 {
                            break;
                        }
                    }
                }
            }
            stages.extend(film.map(|_| Stage::Accumulate));
            wave.run(&stages, paths);
            if let Some(sheets) = job.sheets.filter(|_| features.taps) {
                let first_slot = quads_per_place(job.features) * capacity;
                for plane in TAPS {
                    let column = first_slot + tap_column(job.features, plane) * wave.paths;
                    wave.copy((wave.work, column), sheets.place(plane, part.start));
                }
            }
            wave.submit();
        }
        Ok(())
    }

    /// What the first ray of each of the pass's pixels hits.
    pub fn probe(&mut self, job: &Job<'_>) -> Result<Vec<Quad>, Error> {
        let (mut hits, (parts, capacity)) =
            (Vec::new(), self.waves(job, job.pass.pixels.clone(), false)?);
        for part in parts {
            let mut wave = self.start(job, part, capacity, None);
            wave.run(&[Stage::Plan, Stage::Generate, Stage::IntersectClosest], wave.paths);
            wave.submit();
            job.gpu.download(self.work(), 0..wave.paths, &mut hits)?;
        }
        Ok(hits)
    }

    fn work(&self) -> &Buffer {
        self.work.as_ref().expect("queues come before their wave")
    }

    /// The first four words of `Progress`.
    fn progress(&self, gpu: &Connection) -> Result<Quad, Error> {
        let mut quads = Vec::new();
        gpu.download(&self.progress, 0..1, &mut quads)?;
        Ok(quads[0])
    }

    /// Makes the work buffer as large as there is use and memory for. Returns `pixels` cut to fit it, and the
    /// places in its queues. Only if it `refills` them has a wave more paths than that.
    fn waves(
        &mut self,
        job: &Job<'_>,
        pixels: Range<u32>,
        refills: bool,
    ) -> Result<(Vec<Range<u32>>, u32), Error> {
        let (per_place, per_slot) = (quads_per_place(job.features), quads_per_slot(job.features));
        // The slots take at most as much room as the queues.
        let fillings = if refills { (per_place / per_slot).clamp(1, FILLINGS) } else { 1 };
        let wanted = ((pixels.len() as u64) << job.pass.samples_log2).next_power_of_two();
        loop {
            let fitting = job.gpu.buffer_quads / (per_place + fillings * per_slot);
            let places = wanted.min(self.most_places.min(fitting).into()) as u32;
            // Growing takes as long as several waves, so full queues get all their slots at once.
            let slots = if wanted > u64::from(places) { fillings * places } else { places };
            let quads = places * per_place + slots * per_slot;
            self.work.take_if(|work| work.size() < 16 * u64::from(quads));
            match self.work.take().map_or_else(|| job.gpu.storage("the queues", quads), Ok) {
                Err(Error::OutOfMemory { .. }) if places >= 2 * BLOCK => {
                    self.most_places = places / 2
                }
                work => {
                    self.work = Some(work?);
                    // Slots begin in whole blocks, or all at once.
                    let slots = if places < BLOCK { places } else { slots };
                    let waves = pixels.len().div_ceil((slots >> job.pass.samples_log2) as usize);
                    let span = pixels.len().div_ceil(waves);
                    let part = |start: u32| start..pixels.end.min(start + span as u32);
                    return Ok((pixels.clone().step_by(span).map(part).collect(), places));
                }
            }
        }
    }

    fn start<'a>(
        &'a self,
        job: &'a Job<'a>,
        pixels: Range<u32>,
        capacity: u32,
        film: Option<Exposure<'_>>,
    ) -> Wave<'a> {
        let film =
            film.unwrap_or(Exposure { buffer: &self.nothing, offsets: [0; 3], is_sparse: false });
        let (count, roots) = (pixels.len() as u32, job.pass.scene.roots());
        let (paths, [front, back, tallies]) = (count << job.pass.samples_log2, film.offsets);
        let mut quads = vec![
            [capacity, paths, count, film.is_sparse.into()],
            [front, back, tallies, 0],
            [roots.flat, roots.top, 0, 0],
        ];
        pack(job.pass.uniforms(pixels.start), &mut quads);
        job.gpu.upload(&self.uniforms, 0, &quads);
        job.gpu.upload(&self.progress, 0, &[[0; 4]; PROGRESS_QUADS as usize]);
        let own = [self.work(), &self.progress, film.buffer]
            .map(|buffer: &wgpu::Buffer| buffer.as_entire_binding());
        let uniforms = [self.uniforms.as_entire_binding()];
        let resources = uniforms
            .into_iter()
            .chain(own)
            .chain(pipelines::whole(job.pages))
            .chain(job.hardware.into_iter().flat_map(Hardware::bindings));
        let group = pipelines::bind(&job.gpu.device, &job.pipelines.layouts[0], resources);
        Wave { job, group, work: self.work(), paths, pixels: count, encoder: None }
    }
}

struct Wave<'a> {
    job: &'a Job<'a>,
    group: wgpu::BindGroup,
    work: &'a wgpu::Buffer,
    paths: u32,
    pixels: u32,
    encoder: Option<wgpu::CommandEncoder>,
}

impl Wave<'_> {
    fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder
            .get_or_insert_with(|| self.job.gpu.device.create_command_encoder(&Default::default()))
    }

    /// Copies a quad for each path.
    fn copy(&mut self, from: (&wgpu::Buffer, u32), to: (&wgpu::Buffer, u32)) {
        let paths = self.paths;
        copy(self.encoder(), from, to, paths);
    }

    /// Runs stages for at most so many `paths`.
    fn run(&mut self, stages: &[Stage], paths: u32) {
        let (&Job { gpu, pipelines, .. }, pixels, group) =
            (self.job, self.pixels, self.group.clone());
        let mut pass = self.encoder().begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &group, &[]);
        for &stage in stages {
            let items = if stage == Stage::Accumulate { pixels } else { paths };
            let one_each = items.div_ceil(GROUP);
            let groups = match stage {
                Stage::Plan => 1,
                // Mesa 22 ends an invocation's loops after 65,535 turns in all, so there few get a second item.
                _ if gpu.device_type == wgpu::DeviceType::Cpu => one_each - u32::from(one_each > 1),
                Stage::Shade => one_each.min(items.div_ceil(MOST_ITEMS).max(FULL_LOAD)),
                _ => one_each.min(FULL_LOAD),
            };
            pass.set_pipeline(&pipelines.stages[stage as usize]);
            pass.dispatch_workgroups(groups, 1, 1);
        }
    }

    fn submit(&mut self) {
        self.job.gpu.queue.submit(self.encoder.take().map(wgpu::CommandEncoder::finish));
    }
}
