//! Finished pixels, and their form for a screen.

use glam::Vec3;
use raywright_kernel::camera::place;
use raywright_kernel::display::bloom::Grid;
use raywright_kernel::{display, film};
use raywright_lanes::{Host, Isa, Job, Memory, Quad, Scalar, Uint, broadcast, kernel};
use raywright_scene::color;

use crate::{Display, Error, lanewise};

/// The luminance that metering gives the mean: middle grey, and what the default tone map takes off.
const METERED_MEAN: f32 = 0.22;
/// The share of lit pixels that metering takes for lamps and glints.
const HIGHLIGHTS: f64 = 0.02;

/// What a [render's texture](crate::Render::texture) holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureKind {
    /// `Rgba8Unorm` with sRGB code values, as [`Picture::to_srgb`] gives.
    Display,
    /// `Rgba32Float`, as [`Picture::pixels`] gives.
    Linear,
}

/// A copy of a render's pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    size: (u32, u32),
    samples: u32,
    pixels: Vec<[f32; 4]>,
    display: Display,
    denoiser: String,
}

impl Picture {
    /// The picture of `size` from pixels that were traced at another.
    pub(crate) fn new(
        mut quads: Vec<Quad>,
        traced: (u32, u32),
        size: (u32, u32),
        samples: u32,
        display: Display,
    ) -> Self {
        if traced != size {
            let pair = |(x, y): (u32, u32)| (Uint::<Scalar>::of(x), Uint::of(y));
            let places = (0..size.1).flat_map(|y| (0..size.0).map(move |x| (x, y)));
            quads = places
                .map(|place| {
                    quads[film::nearest(pair(place), pair(traced), pair(size)).get() as usize]
                })
                .collect();
        }
        Self { size, samples, pixels: bytemuck::cast_vec(quads), display, denoiser: String::new() }
    }

    pub(crate) fn denoised_by(self, name: &str) -> Self {
        Self { denoiser: name.into(), ..self }
    }

    /// The [name](crate::Denoiser::name) of the denoiser that it has been through, or `none`.
    pub fn denoiser(&self) -> &str {
        &self.denoiser
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.size.0
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.size.1
    }

    /// The number of samples in each pixel. With a noise target, the most in any.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Linear, premultiplied RGBA in rows from the top, neither clamped nor scaled.
    pub fn pixels(&self) -> &[[f32; 4]] {
        &self.pixels
    }

    /// Changes how [`to_srgb`](Self::to_srgb) shows it. It starts with the render's display.
    pub fn set_display(&mut self, display: Display) -> Result<(), Error> {
        display.validate().map(|()| self.display = display)
    }

    /// The [exposure](Display::exposure) that brings the picture's mean to middle grey. Black and
    /// transparent pixels do not count, and the brightest 2% count no more than the next.
    pub fn metered_exposure(&self) -> f32 {
        let covered = self.pixels.iter().filter(|pixel| pixel[3] > 0.0);
        let luminances =
            covered.map(|pixel| Vec3::from_slice(pixel).dot(color::LUMINANCE) / pixel[3]);
        let mut lit: Vec<_> = luminances.filter(|&luminance| luminance > 0.0).collect();
        let Some(last) = lit.len().checked_sub(1) else { return 0.0 };
        let rank = last - (last as f64 * HIGHLIGHTS) as usize;
        let most = *lit.select_nth_unstable_by(rank, f32::total_cmp).1;
        let mean =
            lit.iter().map(|value| f64::from(value.min(most))).sum::<f64>() / lit.len() as f64;
        (METERED_MEAN / mean as f32).log2().clamp(-Display::MAX_EXPOSURE, Display::MAX_EXPOSURE)
    }

    /// Eight-bit sRGB with straight alpha, as its [`Display`] shows it.
    pub fn to_srgb(&self) -> Vec<[u8; 4]> {
        Isa::best().run(Present(self))
    }
}

struct Present<'a>(&'a Picture);

#[kernel]
impl Job for Present<'_> {
    type Output = Vec<[u8; 4]>;

    fn run<L: Host>(self) -> Self::Output {
        let Picture { size: (width, height), ref pixels, display, .. } = *self.0;
        let (film, size) = (bytemuck::cast_slice(pixels), (Uint::<L>::of(width), Uint::of(height)));
        let grid = Grid::over(size);
        let veil = if display.bloom > 0.0 { veil(film, grid, size.0) } else { Vec::new() };
        let display = broadcast::<L, display::Display<L>, _>(display.packed());
        let mut shown = Vec::with_capacity(film.len());
        for start in (0..film.len()).step_by(L::WIDTH) {
            let (active, pixel) = lanewise::load(film, start);
            let at = place(L::lane_numbers() + start as u32, size.0);
            let codes = display.present(active, pixel, at, size, |active| {
                grid.veil(Memory(&veil[..]), active, Uint::of(0), at)
            });
            let words = L::to_array(display::quantise(codes));
            shown.extend(
                words[..L::WIDTH.min(film.len() - start)].iter().map(|word| word.to_le_bytes()),
            );
        }
        shown
    }
}

/// The spread cells of the bloom's grid.
#[kernel]
fn veil<L: Host>(film: &[Quad], grid: Grid<L>, width: Uint<L>) -> Vec<Quad> {
    let cells = L::to_array(grid.cells())[0] as usize;
    let (mut gathered, mut spread) = (vec![[0; 4]; cells], vec![[0; 4]; cells]);
    let lanes = |start: usize| (L::first(cells - start), L::lane_numbers() + start as u32);
    for start in (0..cells).step_by(L::WIDTH) {
        let (active, cell) = lanes(start);
        let mean =
            grid.gather(active, cell, |active, (x, y)| Memory(film).load(active, y * width + x));
        lanewise::store(mean, &mut gathered, start);
    }
    for start in (0..cells).step_by(L::WIDTH) {
        let (active, cell) = lanes(start);
        lanewise::store(grid.spread(Memory(&gathered[..]), active, cell), &mut spread, start);
    }
    spread
}
