//! Running one step over a canvas, a run of pixels at a time on each thread.

use rayon::prelude::*;
use raywright_kernel::camera::place;
use raywright_kernel::context::{Store, Uniforms};
use raywright_kernel::frame::plane::SHEETS;
use raywright_kernel::frame::{Canvas, Frame, Spot, Step};
use raywright_lanes::{Host, Job, Mask, Memory, Quad, Scalar, Uint, broadcast, kernel};

use super::Cpu;
use crate::backend::Pass;
use crate::lanewise;
use crate::program::Program;

const RUN: usize = 4096;

pub fn run(
    cpu: &Cpu,
    sheets: &mut [Vec<Quad>],
    (program, pass): (&Program<'_>, &Pass<'_>),
    step: Step,
    arguments: [u32; 2],
) {
    let (width, height) = program.size_of(step);
    let pixels = (width * height) as usize;
    let (mut inputs, mut places) = ([&[][..]; SHEETS], [None; SHEETS]);
    let mut runs = Vec::from_iter((0..pixels).step_by(RUN).map(|_| Vec::new()));
    for (number, sheet) in sheets.iter_mut().enumerate() {
        if step.writes().iter().any(|plane| plane.sheets().contains(&number)) {
            places[number] = Some(runs[0].len());
            runs.iter_mut()
                .zip(sheet[..pixels].chunks_mut(RUN))
                .for_each(|(run, own)| run.push(own));
        } else {
            inputs[number] = sheet;
        }
    }
    let (uniforms, frame) = (&pass.uniforms(pass.pixels.start), &program.frame_with(arguments));
    let work = |(index, outputs): (usize, Vec<&mut [Quad]>)| {
        let part = Part { inputs: &inputs, places: &places, outputs, first: index * RUN, start: 0 };
        cpu.isa.run(Work { pass, uniforms, frame, step, width, part });
    };
    crate::threads::run(&cpu.threads, || runs.into_par_iter().enumerate().for_each(work));
}

/// All of the sheets that a step only reads, and one run of those that it writes.
struct Part<'a, 'o> {
    inputs: &'a [&'a [Quad]; SHEETS],
    /// Where each sheet is among the outputs.
    places: &'a [Option<usize>; SHEETS],
    outputs: Vec<&'o mut [Quad]>,
    /// The run's first pixel, and where in the run the lanes are.
    first: usize,
    start: usize,
}

#[kernel]
impl<L: Host> Canvas<L> for Part<'_, '_> {
    fn read_quad(&self, sheet: usize, active: Mask<L>, pixel: Uint<L>) -> [Uint<L>; 4] {
        let (quads, first) = match self.places[sheet] {
            Some(place) => (&*self.outputs[place], self.first),
            None => (self.inputs[sheet], 0),
        };
        let (a, b, c, d) = Memory::<L>(quads).load(active, pixel - first as u32);
        [a, b, c, d]
    }

    fn is_idle(&self, has_work: Mask<L>) -> bool {
        L::bits(has_work) == 0
    }

    fn write_quad(&mut self, sheet: usize, [a, b, c, d]: [Uint<L>; 4]) {
        let place = self.places[sheet].expect("a step lists the planes that it writes");
        lanewise::store::<L, _>((a, b, c, d), self.outputs[place], self.start);
    }
}

struct Work<'a, 'o> {
    pass: &'a Pass<'a>,
    uniforms: &'a Uniforms<Scalar>,
    frame: &'a Frame<Scalar>,
    step: Step,
    width: u32,
    part: Part<'a, 'o>,
}

#[kernel]
impl Job for Work<'_, '_> {
    type Output = ();

    fn run<L: Host>(self) {
        let Self { pass, step, mut part, .. } = self;
        let store =
            Store::<L> { memory: Memory(pass.scene.heap().quads()), features: pass.features };
        let (uniforms, frame, count) =
            (&broadcast(*self.uniforms), &broadcast(*self.frame), part.outputs[0].len());
        for start in (0..count).step_by(L::WIDTH) {
            let pixel = L::lane_numbers() + (part.first + start) as u32;
            let (x, y) = place(pixel, Uint::of(self.width));
            part.start = start;
            step.run(
                &Spot { store, uniforms, frame, active: L::first(count - start), pixel, x, y },
                &mut part,
            );
        }
    }
}
