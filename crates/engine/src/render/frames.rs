//! Whole frames: every mode but paths, and paths under the temporal denoiser.

use raywright_kernel::context::View;
use raywright_kernel::frame::Frame;
use raywright_kernel::frame::paint::FEW_LIGHTS;
use raywright_kernel::sampling::{filter, sobol};
use raywright_lanes::{Mask, Memory, Scalar, Uint, Value};
use web_time::Instant;

use super::accumulation::{Accumulation, Shown};
use super::history::History;
use super::recipe::Recipe;
use crate::backend::Pass;
use crate::commit::Committed;
use crate::engine::Shared;
use crate::program::{Program, Shape};
use crate::{Denoiser, Error, Mode, PixelFilter, Resolution, Visibility};

/// Beyond so many samples a picture is hardly filtered, and each pixel's own sequence converges faster.
const SPREAD_SAMPLES: u32 = 16;

/// The uniforms of a canvas of `size` with no history.
pub fn plain_frame(size: (u32, u32)) -> Frame<Scalar> {
    let size = (Uint::of(size.0), Uint::of(size.1));
    Frame { size, output: size, ..Frame::zero() }
}

impl Accumulation {
    pub fn is_temporal(&self) -> bool {
        matches!(self.denoiser(), Denoiser::Temporal)
    }

    /// Whether it anti-aliases with neither history nor a denoiser.
    pub(super) fn smooths(&self) -> bool {
        self.settings.mode == Mode::Forward && matches!(self.denoiser(), Denoiser::None)
    }

    pub fn takes_frames(&self) -> bool {
        self.settings.mode != Mode::Path || self.is_temporal()
    }

    /// The canvas for frames that are traced at `size`.
    pub(super) fn frame_shape(&self, size: (u32, u32)) -> Shape {
        let full = self.settings.pixels() as u32;
        // A size that varies must not cost the history.
        let varies = matches!(self.settings.resolution, Resolution::FrameTime(_));
        Shape {
            pixels: if varies { full } else { size.0 * size.1 },
            output: self.is_temporal().then_some(full),
        }
    }

    pub(super) fn recipe(
        &self,
        shared: &Shared,
        scene: &Committed,
        view: &View<Scalar>,
    ) -> Result<Recipe, Error> {
        let (settings, features, camera) = (self.settings, self.features(scene), &view.camera);
        let obstacle = |most: u64| match () {
            () if most == 0 => Some("the CPU has no rasteriser"),
            () if camera.aperture.get() > 0.0 || camera.panorama.get() => {
                Some("the rasteriser cannot show a lens or a panorama")
            }
            () if view.is_moving.get() || features.motion => {
                Some("the rasteriser cannot show motion blur")
            }
            () if scene.drawn_triangles() > most => {
                Some("the scene has too many triangles for the rasteriser's lists")
            }
            () => None,
        };
        let (most, quick) = shared.backend.raster_limits();
        let rasterises = match (settings.mode, settings.visibility) {
            (Mode::Path | Mode::Realtime, _) | (_, Visibility::Rays) => false,
            (_, Visibility::Auto) => obstacle(quick).is_none(),
            (_, Visibility::Raster) => {
                obstacle(most).map_or(Ok(true), |cause| Err(Error::Unsupported(cause)))?
            }
        };
        Ok(Recipe {
            settings,
            features,
            is_temporal: self.is_temporal(),
            smooths: self.smooths(),
            rasterises,
        })
    }

    /// Makes one frame. Unless it `counts`, only the temporal denoiser gets it.
    pub(super) fn take_frame(
        &mut self,
        shared: &Shared,
        scene: &Committed,
        mut view: View<Scalar>,
        counts: bool,
    ) -> Result<(), Error> {
        let (recipe, start, size) =
            (self.recipe(shared, scene, &view)?, Instant::now(), self.run.size);
        let (settings, pixels, each) = (self.settings, size.0 * size.1, self.settings.paths_each());
        let (held, full) = (self.run.samples * each, (settings.width, settings.height));
        let upscales = recipe.is_temporal && size != full;
        // Upscaling weighs each sample by where it fell, so samples must fall evenly.
        view.filter =
            if upscales { Uint::of(scene.filter_table(PixelFilter::Box)) } else { view.filter };
        if settings.mode != Mode::Path {
            view.spreads = Mask::of(held < SPREAD_SAMPLES);
            let u = sobol::spread_point((view.sample_offset + held) / each);
            view.offset = (
                Mask::all(),
                filter::sample(Memory(scene.heap().quads()), Mask::all(), view.filter, u),
            );
        }
        // A blended surface stops every ray, and is then blended.
        view.splits_blends = view.splits_blends | Mask::of(settings.paints());

        let shape = self.frame_shape(size);
        let last = self.history.take().filter(|&(own, _)| own == shape).map(|(_, history)| history);
        let (past, next) = History::advance(last, view.camera, scene.space(), scene.edits);
        let frame = Frame {
            output: (Uint::of(full.0), Uint::of(full.1)),
            has_second: Mask::all(),
            past,
            blurs: Uint::of(scene.blurs().unwrap_or(0)),
            has_few_lights: Mask::of(scene.near_lights() <= FEW_LIGHTS),
            ..plain_frame(size)
        };
        let front = self.shown.map_or(0, |shown| shown.layer);
        let pass = Pass {
            scene,
            features: recipe.features,
            view,
            pixels: 0..pixels,
            held,
            samples_log2: 0,
        };
        self.film.stretch(Some(shape))?;
        self.film.run(&Program {
            pass,
            frame,
            ops: recipe.ops(pixels, held, counts.then_some(front)),
        })?;
        self.history = recipe.is_temporal.then_some((shape, next));

        if counts {
            self.pace.observe_step(pixels.into(), start.elapsed());
            self.run.samples += 1;
            self.run.paths += u64::from(pixels);
            self.shown = Some(Shown::new((front + each as usize) % 2, size, self.run.samples));
        }
        if let Some(shown) = self.shown.as_mut().filter(|_| recipe.is_temporal || recipe.smooths) {
            shown.developed = Some(if recipe.smooths { size } else { full });
        }
        Ok(())
    }
}
