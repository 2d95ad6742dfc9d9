//! Owen-scrambled Sobol points, padded in pairs of dimensions (Burley 2020).
//!
//! A point is a pure function of seed, pixel, sample index and dimension. Each aligned power of two
//! of samples is a (0, m, 2)-net in every pair.

use raywright_lanes::{Float, Lanes, Uint, kernel};

use crate::camera::place;
use crate::math::Vec2;

/// A bijection in which each bit of the result depends on all of `x` (Wellons's lowbias32).
#[kernel]
pub fn hash<L: Lanes>(x: Uint<L>) -> Uint<L> {
    let x = (x ^ (x >> 16)) * 0x21f0_aaad;
    let x = (x ^ (x >> 15)) * 0xd35a_2d97;
    x ^ (x >> 15)
}

/// A float from 0 up to but not including 1, from the top 24 of `bits`.
#[kernel]
pub fn unit_float<L: Lanes>(bits: Uint<L>) -> Float<L> {
    (bits >> 8).to_float() * (1.0 / (1 << 24) as f32)
}

/// A point of Roberts's sequence in the unit square, which starts in the middle.
#[kernel]
pub fn spread_point<L: Lanes>(index: Uint<L>) -> Vec2<L> {
    let coordinate = |step: u32| unit_float(index * step + (1 << 31));
    Vec2::new(coordinate(0xc13f_a9a9), coordinate(0x91e1_0da6))
}

/// The pixel and the sample to take in place of these, so that the 16 by 16 pixels of a tile share one
/// sequence, along the Z curve (Ahmed and Wonka 2020). A filter then averages stratified points.
#[kernel]
pub fn share_tile<L: Lanes>(
    (pixel, sample): (Uint<L>, Uint<L>),
    width: Uint<L>,
) -> (Uint<L>, Uint<L>) {
    let (x, y) = place(pixel, width);
    let bits = (x & 15) | ((y & 15) << 8);
    let bits = (bits | (bits << 2)) & 0x3333;
    let bits = (bits | (bits << 1)) & 0x5555;
    ((x >> 4) ^ ((y >> 4) << 16), (sample << 8) | ((bits | (bits >> 7)) & 255))
}

/// Flips each bit by a function of the seed and the bits below it: an Owen scramble of the reversed
/// number (Laine and Karras 2011, with Vegdahl's constants).
#[kernel]
fn scramble<L: Lanes>(x: Uint<L>, seed: Uint<L>) -> Uint<L> {
    let x = ((x ^ (x * 0x3d20_adea)) + seed) * ((seed >> 16) | 1);
    let x = x ^ (x * 0x0552_6c56);
    x ^ (x * 0x53a2_2864)
}

/// Sobol's second dimension, bits reversed. Its matrix is Pascal's triangle modulo 2, which factors
/// into five butterflies.
#[kernel]
fn pascal<L: Lanes>(index: Uint<L>) -> Uint<L> {
    let x = index ^ ((index >> 1) & 0x5555_5555);
    let x = x ^ ((x >> 2) & 0x3333_3333);
    let x = x ^ ((x >> 4) & 0x0f0f_0f0f);
    let x = x ^ ((x >> 8) & 0x00ff_00ff);
    x ^ (x >> 16)
}

/// Multiplies the digits in base 4 by Pascal's triangle, scaled by powers of a generator of GF(4). The
/// points of an index and of its twist make a (0, 4)-sequence in base 4 (Ahmed et al. 2025).
#[kernel]
fn twist<L: Lanes>(index: Uint<L>) -> Uint<L> {
    let times = |x: Uint<L>, low: u32| ((x ^ (x << 1)) & (low << 1)) | ((x >> 1) & low);
    let over = |x: Uint<L>, low: u32| ((x ^ (x >> 1)) & low) | ((x << 1) & (low << 1));
    let x = index ^ times(index >> 2, 0x1111_1111);
    let x = x ^ over(x >> 4, 0x0505_0505);
    let x = x ^ times(x >> 8, 0x0055_0055);
    x ^ over(x >> 16, 0x0000_5555)
}

/// The decisions at one vertex of a path, each with a sequence of its own.
#[derive(Clone, Copy)]
pub enum Dimension {
    /// The place within the pixel filter.
    Pixel,
    /// The light and the point on it.
    Light,
    /// The lobe and the direction.
    Bsdf,
    /// Reflection or refraction.
    Fresnel,
    /// Whether the path goes on.
    Roulette,
    /// The place on the lens.
    Lens,
    /// The layer of the material.
    Layer,
    /// The channel and the distance at which a medium scatters.
    Flight,
    /// The wavelength, where colours part.
    Wavelength,
    /// The facets from which an albedo is estimated.
    Albedo,
    /// The part of the light that a path counts towards.
    Part,
    /// The moment while the shutter is open.
    Time,
    /// The directions of a bevel's probes.
    Bevel,
}

/// From the key of a vertex to that of the next.
const NEXT_VERTEX: u32 = 0x85eb_ca6b;

/// The random numbers of one vertex of one sample of one pixel.
#[derive(Clone, Copy)]
pub struct Sampler<L: Lanes> {
    key: Uint<L>,
    reversed_index: Uint<L>,
    is_independent: bool,
}

#[kernel]
impl<L: Lanes> Sampler<L> {
    /// The sampler for the vertex that follows `depth` scattering events.
    pub fn new(seed: Uint<L>, pixel: Uint<L>, sample: Uint<L>, depth: Uint<L>) -> Self {
        let key = hash(hash(pixel ^ hash(seed + 1)) + seed) + depth * NEXT_VERTEX;
        Self { key, reversed_index: sample.reverse_bits(), is_independent: false }
    }

    /// This sampler without its stratification.
    pub fn independent(self) -> Self {
        Self { is_independent: true, ..self }
    }

    /// One of many unrelated samplers for the same vertex. Number 0 is this one.
    pub fn variant(self, number: Uint<L>) -> Self {
        Self { key: self.key + number * 0xc2b2_ae35, ..self }
    }

    /// A point of the unit interval.
    pub fn number(self, dimension: Dimension) -> Float<L> {
        let seed = self.seed(dimension, 0);
        self.coordinate(self.shuffled_index(seed), self.seed(dimension, 1))
    }

    /// A point of the unit square.
    pub fn point(self, dimension: Dimension) -> Vec2<L> {
        // What a light sample gives depends on where the ray before it went, so the two are stratified together.
        let index = match dimension {
            Dimension::Light => twist(self.shuffled_index(self.seed(Dimension::Pixel, 0))),
            Dimension::Bsdf => {
                let next = Self { key: self.key + NEXT_VERTEX, ..self };
                self.shuffled_index(next.seed(Dimension::Pixel, 0))
            }
            _ => self.shuffled_index(self.seed(dimension, 0)),
        };
        let x = self.coordinate(index, self.seed(dimension, 1));
        Vec2::new(x, self.coordinate(pascal(index), self.seed(dimension, 2)))
    }

    /// Bits that are random, but not stratified.
    pub fn noise(self) -> Uint<L> {
        hash(self.key ^ self.reversed_index)
    }

    fn seed(self, dimension: Dimension, part: u32) -> Uint<L> {
        hash(self.key + (3 * dimension as u32 + part + 1).wrapping_mul(0x9e37_79b9))
    }

    fn shuffled_index(self, seed: Uint<L>) -> Uint<L> {
        scramble(self.reversed_index, seed).reverse_bits()
    }

    fn coordinate(self, reversed: Uint<L>, seed: Uint<L>) -> Float<L> {
        if self.is_independent {
            return unit_float(hash(hash(reversed) ^ seed));
        }
        unit_float(scramble(reversed, seed).reverse_bits())
    }
}
