//! Sharing light samples between the environment, suns and near lights, by what a few paths find of each.
//!
//! An environment may be shut out, and a glow may be too faint to matter. The pilot's paths are no part of the
//! picture and know nothing of its seed or its samples. So there is no bias, and a render that is resumed or
//! split finds the same shares again.

use glam::Vec3;
use raywright_kernel::context::View;
use raywright_kernel::light::Chances;
use raywright_kernel::medium::Nest;
use raywright_lanes::{Mask, Scalar};

use crate::backend::Pass;
use crate::commit::Committed;
use crate::engine::Shared;
use crate::{Error, Mode, RenderSettings, view};

/// The pilot has a path for each pixel of a picture of this side.
const SIDE: usize = 64;

/// Squares of this side tell how bright the picture is around a path.
const BLOCK: usize = 4;

/// In a smaller picture, the pilot would delay the first sample by more than an eighth.
const FEWEST_PIXELS: u32 = 8 * (SIDE * SIDE) as u32;

/// Weights are whole numbers up to this, so that rounding rarely changes them and none is 0.
const STEPS: f32 = 12.0;

/// For a picture that is traced at `size`.
pub fn is_needed(scene: &Committed, settings: &RenderSettings, size: (u32, u32)) -> bool {
    scene.light_kinds().bitmask().count_ones() > 1
        && settings.mode == Mode::Path
        && size.0 * size.1 >= FEWEST_PIXELS
}

/// The chances that give the least relative error, for a camera inside the solids `nest`.
pub fn chances(
    shared: &Shared,
    scene: &Committed,
    settings: &RenderSettings,
    nest: Nest<Scalar>,
) -> Result<Chances<Scalar>, Error> {
    let plain = RenderSettings {
        camera: settings.camera,
        bounces: settings.bounces.min(4),
        seed: 0x9e37_79b9,
        ..RenderSettings::new(settings.width, settings.height)
    };
    let view = View {
        sorts_lights: Mask::all(),
        nest,
        ..view::resolve(scene, &plain, (SIDE as u32, SIDE as u32))?
    };
    let pass = Pass {
        scene,
        features: scene.features(),
        view,
        pixels: 0..(SIDE * SIDE) as u32,
        held: 0,
        samples_log2: 0,
    };
    let mut film = shared.backend.clone().film(SIDE * SIDE)?;
    film.add_samples(&pass, 0, false)?;
    let paths = film
        .read(1, SIDE * SIDE)?
        .into_iter()
        .map(|quad| Vec3::from_slice(&quad.map(f32::from_bits)));
    let weights = relative_squares(paths).map(f32::sqrt);
    let steps = (weights * (STEPS / weights.max_element())).round().map(|own| own.max(1.0));
    Ok(view::chances(steps * Vec3::from(scene.light_kinds())))
}

/// The sum of the squares of what `paths` found, each over that of the brightness around it.
fn relative_squares(paths: impl Iterator<Item = Vec3>) -> Vec3 {
    let mut blocks = [(0.0, glam::DVec3::ZERO); (SIDE / BLOCK).pow(2)];
    for (index, path) in paths.map(|own| own.as_dvec3()).enumerate() {
        let (sum, squares) =
            &mut blocks[index / SIDE / BLOCK * (SIDE / BLOCK) + index % SIDE / BLOCK];
        (*sum, *squares) = (*sum + path.element_sum(), *squares + path * path);
    }
    let mut sums = blocks.map(|(sum, _)| sum);
    // Noise in what is much darker than most of the picture is not seen.
    let dark = *sums.select_nth_unstable_by(blocks.len() / 2, f64::total_cmp).1 / 4.0;
    let relative = |(sum, squares): (f64, glam::DVec3)| {
        squares / (sum * sum + dark * dark).max(f64::MIN_POSITIVE)
    };
    blocks.into_iter().map(relative).sum::<glam::DVec3>().as_vec3()
}
