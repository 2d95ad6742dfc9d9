//! Finished pixels, and their form for a screen.

use raywright_kernel::display;
use raywright_kernel::path::Pixel;
use raywright_lanes::{Host, Isa, Job, Memory, Quad, kernel};

/// A copy of a render's pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    width: u32,
    height: u32,
    samples: u32,
    pixels: Vec<[f32; 4]>,
}

impl Picture {
    pub(crate) fn new(width: u32, height: u32, samples: u32, pixels: Vec<[f32; 4]>) -> Self {
        Self { width, height, samples, pixels }
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The number of samples in each pixel.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Linear RGBA in rows from the top, neither clamped nor scaled.
    pub fn pixels(&self) -> &[[f32; 4]] {
        &self.pixels
    }

    /// Eight-bit sRGB with alpha, tone-mapped by Khronos PBR Neutral.
    pub fn to_srgb(&self) -> Vec<[u8; 4]> {
        Isa::best().run(Present(bytemuck::cast_slice(&self.pixels)))
    }
}

struct Present<'a>(&'a [Quad]);

#[kernel]
impl Job for Present<'_> {
    type Output = Vec<[u8; 4]>;

    fn run<L: Host>(self) -> Self::Output {
        let mut shown = Vec::with_capacity(self.0.len());
        for quads in self.0.chunks(L::WIDTH) {
            let pixel: Pixel<L> = Memory(quads).load(L::first(quads.len()), L::lane_numbers());
            let words = L::to_array(display::present(pixel.radiance, pixel.alpha));
            shown.extend(words[..quads.len()].iter().map(|word| word.to_le_bytes()));
        }
        shown
    }
}
