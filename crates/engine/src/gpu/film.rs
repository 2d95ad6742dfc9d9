//! A film on the GPU, in bands of pixels whose layers fit one buffer, and the programs on its canvas.

use std::ops::Range;
use std::sync::Arc;

use raywright_kernel::frame::{Plane, Step};
use raywright_lanes::Quad;

use super::canvas::{Recorder, Sheets, tiles};
use super::connection::{Buffer, copy};
use super::hardware::Hardware;
use super::pipelines::{bind, whole};
use super::present::Presenter;
use super::raster::Raster;
use super::waves::{Exposure, Job};
use super::{Connection, Gpu, State, steps};
use crate::Error;
use crate::backend::{Film, LAYERS, Pass, Presentation, TALLIES};
use crate::program::{Op, Program, Shape, Tool};

pub struct GpuFilm {
    backend: Arc<Gpu>,
    gpu: Arc<Connection>,
    bands: Vec<Band>,
    presenter: Option<Presenter>,
    sheets: Option<Sheets>,
    raster: Raster,
}

pub struct Band {
    pub buffer: Buffer,
    pub pixels: Range<u32>,
}

impl Band {
    /// The quad that holds `pixel` in `layer`.
    pub fn offset(&self, layer: usize, pixel: u32) -> u32 {
        (layer * self.pixels.len()) as u32 + pixel - self.pixels.start
    }
}

impl GpuFilm {
    pub fn new(backend: Arc<Gpu>, pixels: usize) -> Result<Self, Error> {
        let gpu = backend.link.connection()?;
        let band = |start: u32| {
            let pixels = start..(pixels as u32).min(start + gpu.buffer_quads / LAYERS as u32);
            Ok(Band { buffer: gpu.storage("a picture", (LAYERS * pixels.len()) as u32)?, pixels })
        };
        let bands = gpu.guard(|| {
            (0..pixels as u32).step_by(gpu.buffer_quads as usize / LAYERS).map(band).collect()
        })?;
        Ok(Self { backend, gpu, bands, presenter: None, sheets: None, raster: Raster::default() })
    }

    fn trace_paths(
        &self,
        state: &mut State,
        pass: &Pass<'_>,
        front: Option<usize>,
        (is_sparse, has_hits): (bool, bool),
    ) -> Result<(), Error> {
        let pipelines = state.pipelines(pass.features, Tool::Paths, 0)?;
        let (features, sheets) = (state.widen(pass.features), self.sheets.as_ref());
        let job = &Job {
            gpu: &self.gpu,
            pipelines: &pipelines,
            pages: &state.pages.buffers,
            hardware: state.hardware.as_ref(),
            pass,
            features,
            sheets,
            has_hits,
        };
        for (band, part) in parts(&self.bands, pass.pixels.clone()) {
            let exposure = front.map(|front| {
                let offsets =
                    [front, 1 - front, TALLIES].map(|layer| band.offset(layer, part.start));
                Exposure { buffer: &band.buffer, offsets, is_sparse }
            });
            state.waves.expose(job, part, exposure)?;
        }
        Ok(())
    }

    fn perform(
        &mut self,
        state: &mut State,
        recorder: &mut Recorder<'_>,
        (program, pass): (&Program<'_>, &Pass<'_>),
        op: &Op,
    ) -> Result<(), Error> {
        if let &Op::Paths { front, has_hits } = op {
            recorder.submit(self.sheets.as_ref());
            return self.trace_paths(state, pass, front, (false, has_hits));
        }
        let sheets = self.sheets.as_mut().expect("the canvas was stretched");
        let pipelines = op
            .tool()
            .map(|tool| state.pipelines(pass.features, tool, sheets.banks.len() as u32))
            .transpose()?;
        let pages = &state.pages.buffers[..];
        match (op, pipelines) {
            (&Op::Raster { layer }, Some(pipelines)) => {
                self.raster.draw(recorder, &pipelines, (sheets, pages), (program, pass), layer)?
            }
            (_, Some(pipelines)) => {
                let (step, arguments) = if let &Op::Step(step, arguments) = op {
                    (step, arguments)
                } else {
                    (Step::Aim, [0; 2])
                };
                let (size, pages) =
                    (program.size_of(step), if step.reads_scene() { pages } else { &[] });
                let offset = recorder.push(
                    sheets,
                    steps::block(
                        pass,
                        program.frame_with(arguments),
                        size,
                        [[0; 4]; 2],
                        &sheets.addresses,
                    ),
                );
                let resources = [sheets.block_binding()]
                    .into_iter()
                    .chain(whole(&sheets.banks))
                    .chain(whole(pages))
                    .chain(
                        state
                            .hardware
                            .iter()
                            .filter(|_| matches!(op, Op::Cast))
                            .flat_map(Hardware::bindings),
                    );
                let group = bind(&self.gpu.device, &pipelines.layouts[0], resources);
                recorder.dispatch(&pipelines.stages[0], (&group, offset), tiles(size));
            }
            (Op::Swap(first, second), _) => {
                first.sheets().zip(second.sheets()).for_each(|(a, b)| sheets.addresses.swap(a, b))
            }
            (&(Op::Load { layer, plane } | Op::Store { plane, layer, .. }), _) => {
                let pixels = if let Op::Store { pixels, .. } = op { pixels } else { &pass.pixels };
                for (band, part) in parts(&self.bands, pixels.clone()) {
                    let (film, canvas) = (
                        (&*band.buffer, band.offset(layer, part.start)),
                        sheets.place(plane, part.start - pass.pixels.start),
                    );
                    let (from, to) =
                        if matches!(op, Op::Load { .. }) { (film, canvas) } else { (canvas, film) };
                    copy(&mut recorder.encoder, from, to, part.len() as u32);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Each band that holds some of `pixels`, with those.
fn parts(bands: &[Band], pixels: Range<u32>) -> impl Iterator<Item = (&Band, Range<u32>)> {
    let part =
        move |band: &Band| band.pixels.start.max(pixels.start)..band.pixels.end.min(pixels.end);
    bands.iter().map(move |band| (band, part(band))).filter(|(_, part)| !part.is_empty())
}

impl Film for GpuFilm {
    fn add_samples(&mut self, pass: &Pass<'_>, front: usize, is_sparse: bool) -> Result<(), Error> {
        self.backend.run(pass.scene, |state| {
            // The engine may have moved to a new connection.
            self.gpu.check()?;
            self.trace_paths(state, pass, Some(front), (is_sparse, false))?;
            self.gpu.wait(None)
        })
    }

    fn stretch(&mut self, shape: Option<Shape>) -> Result<(), Error> {
        if shape != self.sheets.as_ref().map(|sheets| sheets.shape) {
            (self.sheets, self.raster) = (None, Raster::default());
            self.sheets =
                shape.map(|shape| self.gpu.guard(|| Sheets::new(&self.gpu, shape))).transpose()?;
        }
        Ok(())
    }

    fn run(&mut self, program: &Program<'_>) -> Result<(), Error> {
        let (backend, gpu, mut pass) =
            (self.backend.clone(), self.gpu.clone(), program.pass.clone());
        backend.run(pass.scene, |state| {
            gpu.check()?;
            let mut recorder = Recorder::new(&gpu);
            for op in &program.ops {
                match *op {
                    Op::Hold(held) => pass.held = held,
                    _ => self.perform(state, &mut recorder, (program, &pass), op)?,
                }
            }
            recorder.submit(self.sheets.as_ref());
            gpu.wait(None)
        })
    }

    fn read_plane(&self, plane: Plane, pixels: Range<u32>) -> Result<Vec<Quad>, Error> {
        let (buffer, start) =
            self.sheets.as_ref().expect("the canvas was stretched").place(plane, pixels.start);
        let mut quads = Vec::new();
        self.gpu
            .guard(|| self.gpu.download(buffer, start..start + pixels.len() as u32, &mut quads))?;
        Ok(quads)
    }

    fn read(&self, layer: usize, pixels: usize) -> Result<Vec<Quad>, Error> {
        let mut quads = Vec::with_capacity(pixels);
        for (band, Range { start, end }) in parts(&self.bands, 0..pixels as u32) {
            self.gpu.guard(|| {
                self.gpu.download(
                    &band.buffer,
                    band.offset(layer, start)..band.offset(layer, end),
                    &mut quads,
                )
            })?;
        }
        Ok(quads)
    }

    fn write(&mut self, layer: usize, quads: &[Quad]) -> Result<(), Error> {
        self.gpu.guard(|| {
            for (band, Range { start, end }) in parts(&self.bands, 0..quads.len() as u32) {
                self.gpu.upload(
                    &band.buffer,
                    band.offset(layer, start),
                    &quads[start as usize..end as usize],
                );
            }
            Ok(())
        })
    }

    fn present(&mut self, presentation: Presentation) -> Result<wgpu::Texture, Error> {
        let old = self.presenter.take().filter(|presenter| presenter.suits(presentation));
        let presenter = self.gpu.guard(|| {
            let presenter = old.map_or_else(|| Presenter::new(&self.gpu, presentation), Ok)?;
            presenter.draw(&self.gpu, &self.bands, presentation);
            Ok(presenter)
        })?;
        Ok(self.presenter.insert(presenter).texture.clone())
    }

    fn is_lost(&self) -> bool {
        self.gpu.check().is_err()
    }
}
