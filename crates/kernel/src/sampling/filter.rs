//! Pixel filters, applied by sampling them, so that a sample belongs to one pixel with weight 1.

use std::f64::consts::PI;

use raywright_lanes::{Float, Lanes, Mask, Memory, Quad, Uint, kernel};

use crate::math::Vec2;

/// The straight pieces of the inverse distribution.
const PIECES: usize = 256;

/// How much the light around a pixel's centre counts. Each is a product of two equal curves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PixelFilter {
    /// The pixel's square, evenly.
    Box,
    /// A Gaussian with a standard deviation of 0.5 pixels, lowered to end at 2 pixels.
    Gaussian,
    /// A Blackman-Harris window 3 pixels wide: sharper than the Gaussian, without the box's jaggies.
    #[default]
    BlackmanHarris,
}

impl PixelFilter {
    /// Every filter, in the order of their values as integers.
    pub const ALL: [Self; 3] = [Self::Box, Self::Gaussian, Self::BlackmanHarris];

    /// The distance from the centre, in pixels, at which the weight ends.
    pub fn radius(self) -> f64 {
        match self {
            Self::Box => 0.5,
            Self::Gaussian => 2.0,
            Self::BlackmanHarris => 1.5,
        }
    }

    /// The weight, up to a factor, at a distance within the radius.
    pub fn weight(self, x: f64) -> f64 {
        let gaussian = |x: f64| (-2.0 * x * x).exp();
        let wave = |n: f64| (n * PI * x / self.radius()).cos();
        match self {
            Self::Box => 1.0,
            Self::Gaussian => gaussian(x) - gaussian(self.radius()),
            Self::BlackmanHarris => {
                0.35875 + 0.48829 * wave(1.0) + 0.14128 * wave(2.0) + 0.01168 * wave(3.0)
            }
        }
    }

    /// The table that [`sample`] reads: each piece's two ends.
    ///
    /// The pieces are even in the square root of the share that lies further out, so that they are
    /// short where the weight fades.
    pub fn pack(self) -> Vec<Quad> {
        const STEPS: usize = 8 * PIECES;
        let step = self.radius() / STEPS as f64;
        let mut beyond = vec![0.0];
        for i in 0..STEPS {
            beyond.push(beyond[i] + self.weight(self.radius() - (i as f64 + 0.5) * step));
        }
        let distance = |end: usize| {
            let mass = (end as f64 / PIECES as f64).powi(2) * beyond[STEPS];
            let i = beyond.partition_point(|&sum| sum < mass).clamp(1, STEPS) - 1;
            let steps = i as f64 + (mass - beyond[i]) / (beyond[i + 1] - beyond[i]);
            ((self.radius() - steps * step) as f32).to_bits()
        };
        (0..PIECES).map(|piece| [distance(piece), distance(piece + 1), 0, 0]).collect()
    }
}

/// An offset from the pixel's centre, with the filter as its density.
#[kernel]
pub fn sample<L: Lanes>(
    memory: Memory<'_, L>,
    active: Mask<L>,
    table: Uint<L>,
    u: Vec2<L>,
) -> Vec2<L> {
    u.map(|u| {
        let beyond = 2.0 * u.min(1.0 - u);
        let place = beyond.sqrt() * PIECES as f32;
        let piece = place.floor().min(PIECES as f32 - 1.0);
        let (outer, inner): (Float<L>, Float<L>) = memory.load(active, table + piece.to_uint());
        // Linear in the share itself, which makes the box exact.
        let along = (beyond * (PIECES * PIECES) as f32 - piece.squared()) / piece.mul_add(2.0, 1.0);
        outer.lerp(inner, along).times_sign_of(u - 0.5)
    })
}
