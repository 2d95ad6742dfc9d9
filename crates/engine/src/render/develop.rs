//! From a finished picture of samples to the one that is shown.

use std::ops::Range;

use raywright_kernel::context::{Features, View};
use raywright_kernel::film::Tally;
use raywright_kernel::frame::plane::{ALBEDO, FINISHED, NORMAL, PICTURE, TALLY};
use raywright_kernel::frame::{Frame, Step};
use raywright_kernel::light::background::kind;
use raywright_lanes::{Mask, Memory, Quad, Scalar, Uint};
use web_time::Instant;

use super::accumulation::{Accumulation, Shown};
use super::frames::plain_frame;
use super::recipe;
use crate::backend::{DEVELOPED, Pass, TALLIES};
use crate::commit::Committed;
use crate::engine::Shared;
use crate::program::{Op, Program, Shape};
use crate::{Denoise, Denoiser, Error, Guides, Mode};

/// The most pixels on a canvas at once. Larger pictures are developed in strips.
const STRIP_PIXELS: u32 = 1 << 22;

/// The rows that a strip shares with each neighbour: as far as any pixel's result can depend on others.
const APRON: u32 = 24;

/// The guides take the picture's own first samples, so that their edges are its edges.
fn guide_samples(samples: u32) -> u32 {
    samples.min(16).max(samples / 16).min(64)
}

/// Which operations a strip needs.
#[derive(Clone, Copy, Default)]
struct Work {
    surveys: bool,
    sifts: bool,
    smooths: bool,
}

impl Work {
    fn ops(
        self,
        features: Features,
        Shown { layer, samples, .. }: Shown,
        kept: Range<u32>,
    ) -> Vec<Op> {
        let mut ops = Vec::new();
        for held in (0..guide_samples(samples)).filter(|_| self.surveys) {
            ops.extend([Op::Hold(held), Op::plain(Step::Aim), Op::Cast]);
            recipe::survey(&mut ops, features, held);
        }
        if self.sifts || self.smooths {
            ops.extend([Op::Hold(samples - 1), Op::Load { layer, plane: PICTURE }]);
            if self.sifts {
                ops.extend([Op::Load { layer: TALLIES, plane: TALLY }, Op::plain(Step::Weigh)]);
                recipe::sift(&mut ops, false);
            }
            let step = if self.sifts { Step::Finish } else { Step::Smooth };
            ops.push(Op::Step(step, [(features.cutouts || features.media).into(), 0]));
            ops.push(Op::Store { plane: FINISHED, layer: DEVELOPED, pixels: kept });
        }
        ops
    }
}

/// Whether shadows, or other noise, can be in the alpha.
fn has_noisy_alpha(scene: &Committed) -> bool {
    let Features { catchers, cutouts, media, .. } = scene.features();
    scene.world().background.kind.get() == kind::TRANSPARENT && (catchers || cutouts || media)
}

fn strip_shape(size: (u32, u32), most: u32) -> Shape {
    Shape { pixels: size.0 * size.1.min((most / size.0).max(3 * APRON)), output: None }
}

impl Accumulation {
    fn work_to_develop(&self, scene: &Committed) -> Work {
        match self.denoiser() {
            Denoiser::Atrous => Work { surveys: true, sifts: true, smooths: false },
            Denoiser::External(own) => {
                let sifts = has_noisy_alpha(scene);
                Work { surveys: sifts || own.needs().surfaces, sifts, smooths: false }
            }
            _ => Work { smooths: self.settings.mode == Mode::Forward, ..Work::default() },
        }
    }

    /// Operations with all the tools that developing a picture of `size` needs, and its canvas.
    pub(super) fn development(&self, scene: &Committed, size: (u32, u32)) -> (Vec<Op>, Shape) {
        (
            self.work_to_develop(scene).ops(scene.features(), Shown::new(0, size, 1), 0..0),
            strip_shape(size, STRIP_PIXELS),
        )
    }

    /// Denoises the picture, unless that is done. One of an earlier commit has no guides, and stays as it is.
    pub fn develop(&mut self, shared: &Shared) -> Result<(), Error> {
        let Some(shown) = self.shown.filter(|own| own.developed.is_none()) else { return Ok(()) };
        let (scene, start) = (shared.committed_with_blurs(self.settings.paints())?, Instant::now());
        let (work, denoiser) = (self.work_to_develop(&scene), self.denoiser().clone());
        if !self.shows(scene.commits) || (matches!(denoiser, Denoiser::None) && !work.smooths) {
            return Ok(());
        }
        let view = self.view(shared, &scene)?;
        if self.is_temporal() {
            return self.take_frame(shared, &scene, view, false);
        }
        let mut guides = Guides { width: shown.size.0, height: shown.size.1, ..Guides::default() };
        let wants_surfaces = matches!(&denoiser, Denoiser::External(own) if own.needs().surfaces);
        if work.surveys || work.smooths {
            self.run_strips(&scene, view, (work, shown), wants_surfaces.then_some(&mut guides))?;
        }
        // Updates need not wait for a denoiser that may take seconds.
        drop(scene);
        if let Denoiser::External(own) = denoiser {
            self.run_external(&*own, (work, shown), guides)?;
        }
        self.shown = Some(Shown { developed: Some(shown.size), ..shown });
        self.denoise_time = start.elapsed();
        Ok(())
    }

    fn run_strips(
        &mut self,
        scene: &Committed,
        view: View<Scalar>,
        (work, shown): (Work, Shown),
        mut guides: Option<&mut Guides>,
    ) -> Result<(), Error> {
        let (size @ (width, height), mut most) = (shown.size, STRIP_PIXELS);
        self.history = None;
        while let Err(error) = self.film.stretch(Some(strip_shape(size, most))) {
            if !matches!(error, Error::TooManyPixels { .. } | Error::OutOfMemory { .. })
                || most / width < 3 * APRON
            {
                return Err(error);
            }
            most /= 2;
        }
        let (room, mut done) = (strip_shape(size, most).pixels / width, 0);
        while done < height {
            let first = done - APRON.min(done);
            let last = height.min(first + room);
            let end = if last == height { last } else { last - APRON };
            let features = Features { parts: false, ..self.features(scene) };
            let pass = Pass {
                scene,
                features,
                view,
                pixels: first * width..last * width,
                held: 0,
                samples_log2: 0,
            };
            let frame = Frame {
                has_second: Mask::of(has_noisy_alpha(scene)),
                ..plain_frame((width, last - first))
            };
            self.film.run(&Program {
                pass,
                frame,
                ops: work.ops(features, shown, done * width..end * width),
            })?;
            if let Some(Guides { albedo, normal, distance, .. }) = &mut guides {
                let read = |plane| {
                    self.film.read_plane(plane, (done - first) * width..(end - first) * width)
                };
                let floats = |quad: Quad| quad.map(f32::from_bits);
                for [red, green, blue, length] in read(ALBEDO)?.into_iter().map(floats) {
                    albedo.push([red, green, blue]);
                    distance.push(length * scene.space().unit as f32);
                }
                normal.extend(read(NORMAL)?.into_iter().map(floats).map(|[x, y, z, _]| [x, y, z]));
            }
            done = end;
        }
        Ok(())
    }

    fn run_external(
        &mut self,
        denoiser: &dyn Denoise,
        (work, shown): (Work, Shown),
        mut guides: Guides,
    ) -> Result<(), Error> {
        let count = (shown.size.0 * shown.size.1) as usize;
        let mut pixels = self.film.read(shown.layer, count)?;
        if work.sifts {
            pixels
                .iter_mut()
                .zip(self.film.read(DEVELOPED, count)?)
                .for_each(|(own, sifted)| own[3] = sifted[3]);
        }
        if denoiser.needs().variance {
            let tallies = self.film.read(TALLIES, count)?;
            let tally = |index| {
                Memory::<Scalar>(&tallies).load::<Tally<Scalar>>(Mask::all(), Uint::of(index))
            };
            guides.variance =
                (0..count as u32).map(|index| tally(index).squared_error().get()).collect();
        }
        let outcome = denoiser.denoise(bytemuck::cast_slice_mut(&mut pixels), &guides);
        outcome.map_err(|cause| Error::Denoiser { name: denoiser.name().into(), cause })?;
        self.film.write(DEVELOPED, &pixels)
    }
}
