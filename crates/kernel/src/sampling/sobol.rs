//! Owen-scrambled Sobol points, padded in pairs of dimensions (Burley 2020).
//!
//! A point is a pure function of seed, pixel, sample index and dimension. Each aligned power of two
//! of samples is a (0, m, 2)-net in every pair.

use raywright_lanes::{Float, Lanes, Uint, kernel};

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
    // Vectors cannot divide whole numbers, and a row that is off by one does no harm.
    let y = ((pixel.to_float() + 0.5) / width.to_float()).to_uint();
    let x = pixel - y * width;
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
        let key = hash(hash(pixel ^ hash(seed + 1)) + depth * 0x85eb_ca6b + seed);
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
        let index = self.shuffled_index(self.seed(dimension, 0));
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
