//! A film and its canvas in the host's memory.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use raywright_kernel::frame::Plane;
use raywright_kernel::frame::plane::{HIT, RAY, TAPS};
use raywright_lanes::Quad;

use super::wave::{Exposure, Output, WAVE};
use super::{Cpu, canvas};
use crate::Error;
use crate::backend::{Film, LAYERS, Pass, Presentation};
use crate::program::{Op, Program, Shape};

pub struct CpuFilm {
    cpu: Arc<Cpu>,
    layers: [Vec<Quad>; LAYERS],
    shape: Option<Shape>,
    sheets: Vec<Vec<Quad>>,
}

fn zeros(pixels: usize) -> Result<Vec<Quad>, Error> {
    bytemuck::try_zeroed_vec(pixels)
        .map_err(|()| Error::device(format!("no memory for a film of {pixels} pixels")))
}

fn span(pixels: &Range<u32>) -> Range<usize> {
    pixels.start as usize..pixels.end as usize
}

impl CpuFilm {
    pub fn new(cpu: Arc<Cpu>, pixels: usize) -> Result<Self, Error> {
        let layers = [zeros(pixels)?, zeros(pixels)?, zeros(pixels)?, zeros(pixels)?];
        Ok(Self { cpu, layers, shape: None, sheets: Vec::new() })
    }

    fn trace_paths(&mut self, pass: &Pass<'_>, front: Option<usize>) {
        let (pixels, size) = (span(&pass.pixels), WAVE >> pass.samples_log2);
        let [first, second, tallies, _] =
            self.layers.each_mut().map(|layer| &mut layer[pixels.clone()]);
        let (before, after) = if front == Some(1) { (second, first) } else { (first, second) };
        let sheets = self.sheets.get_disjoint_mut(TAPS.map(|plane| plane.sheets().start));
        let mut taps = sheets
            .ok()
            .filter(|_| pass.features.taps)
            .map(|all| all.map(|own| own[..pixels.len()].chunks_mut(size)));
        let parts = before.chunks(size).zip(after.chunks_mut(size)).zip(tallies.chunks_mut(size));
        let outputs = parts.map(|((before, after), tallies)| Output::Light {
            pixels: before.len(),
            film: front.map(|_| Exposure { before, after, tallies }),
            taps: taps.as_mut().map(|all| {
                all.each_mut().map(|own| own.next().expect("sheets are as long as the pass"))
            }),
        });
        self.cpu.run_all(pass, Vec::from_iter(outputs).into_par_iter());
    }

    fn cast(&mut self, pass: &Pass<'_>) {
        let (ray, hit) = (RAY.sheets().start, HIT.sheets().start);
        let sheets =
            self.sheets.get_disjoint_mut([ray, ray + 1, hit]).expect("the canvas was stretched");
        let [origins, directions, hits] = sheets.map(|own| &mut own[..pass.pixels.len()]);
        let parts =
            (hits.par_chunks_mut(WAVE), origins.par_chunks(WAVE), directions.par_chunks(WAVE));
        self.cpu.run_all(
            pass,
            parts
                .into_par_iter()
                .map(|(hits, origins, directions)| Output::Hits(hits, Some([origins, directions]))),
        );
    }
}

impl Film for CpuFilm {
    fn add_samples(&mut self, pass: &Pass<'_>, front: usize, _: bool) -> Result<(), Error> {
        self.trace_paths(pass, Some(front));
        Ok(())
    }

    fn read(&self, layer: usize, pixels: usize) -> Result<Vec<Quad>, Error> {
        Ok(self.layers[layer][..pixels].to_vec())
    }

    fn write(&mut self, layer: usize, quads: &[Quad]) -> Result<(), Error> {
        self.layers[layer][..quads.len()].copy_from_slice(quads);
        Ok(())
    }

    fn stretch(&mut self, shape: Option<Shape>) -> Result<(), Error> {
        if shape != self.shape {
            (self.shape, self.sheets) = (None, Vec::new());
            let sizes = shape.into_iter().flat_map(Shape::sheets);
            (self.sheets, self.shape) =
                (sizes.map(|quads| zeros(quads as usize)).collect::<Result<_, _>>()?, shape);
        }
        Ok(())
    }

    fn run(&mut self, program: &Program<'_>) -> Result<(), Error> {
        let mut pass = program.pass.clone();
        for op in &program.ops {
            match *op {
                Op::Hold(held) => pass.held = held,
                Op::Step(step, arguments) => {
                    canvas::run(&self.cpu, &mut self.sheets, (program, &pass), step, arguments)
                }
                Op::Cast => self.cast(&pass),
                Op::Raster { .. } => return Err(Error::NotOnGpu),
                Op::Paths { front, .. } => self.trace_paths(&pass, front),
                Op::Swap(first, second) => {
                    first.sheets().zip(second.sheets()).for_each(|(a, b)| self.sheets.swap(a, b))
                }
                Op::Load { layer, plane } => {
                    self.sheets[plane.sheets().start][..pass.pixels.len()]
                        .copy_from_slice(&self.layers[layer][span(&pass.pixels)]);
                }
                Op::Store { plane, layer, ref pixels } => {
                    let own = &self.sheets[plane.sheets().start]
                        [(pixels.start - pass.pixels.start) as usize..];
                    self.layers[layer][span(pixels)].copy_from_slice(&own[..pixels.len()]);
                }
            }
        }
        Ok(())
    }

    fn read_plane(&self, plane: Plane, pixels: Range<u32>) -> Result<Vec<Quad>, Error> {
        Ok(self.sheets[plane.sheets().start][span(&pixels)].to_vec())
    }

    fn present(&mut self, _: Presentation) -> Result<wgpu::Texture, Error> {
        Err(Error::NotOnGpu)
    }

    fn is_lost(&self) -> bool {
        false
    }
}
