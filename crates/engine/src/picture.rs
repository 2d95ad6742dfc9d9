//! Finished pixels, and their form for a screen.

use raywright_kernel::{display, film};
use raywright_lanes::{Float, Host, Isa, Job, Mask, Quad, Scalar, Uint, broadcast, kernel};

use crate::{Error, lanewise};

/// How radiance is shown. Changing it keeps a render's samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Display {
    /// In stops.
    pub exposure: f32,
    /// What becomes of highlights.
    pub tone_map: ToneMap,
}

/// From radiance to what a screen can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral: base colours stay as they are, and highlights roll off towards white.
    #[default]
    PbrNeutral,
    /// Values above 1 are clipped.
    None,
}

impl Display {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let error =
            Error::Number { name: "the exposure", value: self.exposure, range: "from -64 to 64" };
        if self.exposure.abs() <= 64.0 { Ok(()) } else { Err(error) }
    }

    pub(crate) fn packed(&self) -> display::Display<Scalar> {
        display::Display {
            gain: Float::of(self.exposure.exp2()),
            is_tone_mapped: Mask::of(self.tone_map == ToneMap::PbrNeutral),
        }
    }
}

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
        Self { size, samples, pixels: bytemuck::cast_vec(quads), display }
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

    /// Linear RGBA in rows from the top, neither clamped nor scaled.
    pub fn pixels(&self) -> &[[f32; 4]] {
        &self.pixels
    }

    /// Eight-bit sRGB with alpha, as the render's [`Display`] shows it.
    pub fn to_srgb(&self) -> Vec<[u8; 4]> {
        Isa::best().run(Present(bytemuck::cast_slice(&self.pixels), self.display.packed()))
    }
}

struct Present<'a>(&'a [Quad], display::Display<Scalar>);

#[kernel]
impl Job for Present<'_> {
    type Output = Vec<[u8; 4]>;

    fn run<L: Host>(self) -> Self::Output {
        let (mut shown, display) =
            (Vec::with_capacity(self.0.len()), broadcast::<L, display::Display<L>, _>(self.1));
        for quads in self.0.chunks(L::WIDTH) {
            let words = L::to_array(display::quantise(display.present(lanewise::load(quads, 0).1)));
            shown.extend(words[..quads.len()].iter().map(|word| word.to_le_bytes()));
        }
        shown
    }
}
