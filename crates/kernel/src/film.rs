//! Folding samples into pixels.
//!
//! Samples are folded in one by one and in order, so the result does not depend on how they were
//! batched. A running mean, unlike a sum, does not drift as the count grows.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use crate::context::Uniforms;
use crate::math::{Rgb, TINY};

/// What a sample has gathered, or gains at one step.
#[derive(Clone, Copy, Value)]
pub struct Gain<L: Lanes> {
    /// Radiance.
    pub light: Rgb<L>,
    /// The share of a transparent background that shows.
    pub clear: Float<L>,
}

#[kernel]
impl<L: Lanes> Gain<L> {
    /// Just light.
    pub fn of(light: Rgb<L>) -> Self {
        Self { light, clear: Float::of(0.0) }
    }

    /// Whether it is not zero.
    pub fn counts(&self) -> Mask<L> {
        self.light.max_element().max(self.clear).gt(0.0)
    }

    /// The sum.
    pub fn plus(self, other: Self) -> Self {
        Self { light: self.light + other.light, clear: self.clear + other.clear }
    }
}

/// The mean of a pixel's samples, with alpha multiplied in.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Pixel<L: Lanes> {
    pub radiance: Rgb<L>,
    pub alpha: Float<L>,
}

/// What adaptive sampling and denoising know of a pixel.
#[derive(Clone, Copy, Value)]
pub struct Tally<L: Lanes> {
    /// The number of samples tallied, plus [`STOPPED`].
    count: Uint<L>,
    /// The mean of their brightness.
    pub mean: Float<L>,
    /// The variance of their brightness.
    variance: Float<L>,
    /// The mean as it was at the last power of two of samples.
    earlier: Float<L>,
}

const STOPPED: u32 = 1 << 31;

#[kernel]
impl<L: Lanes> Tally<L> {
    /// The number of samples tallied.
    pub fn samples(&self) -> Uint<L> {
        self.count & !STOPPED
    }

    /// Whether the pixel takes no more samples.
    pub fn is_stopped(&self) -> Mask<L> {
        self.count.has(STOPPED)
    }

    /// The same, stopped where `stops`.
    pub fn stop(self, stops: Mask<L>) -> Self {
        Self { count: self.count | stops.keep(Uint::of(STOPPED)), ..self }
    }

    /// The square of the mean's standard error, if the samples were independent.
    pub fn squared_error(&self) -> Float<L> {
        self.variance / (self.samples().max(2) - 1).to_float()
    }

    /// The same from how far the mean has moved. That is very rough, but sees what stratification gains.
    pub fn squared_drift(&self) -> Float<L> {
        let before =
            Float::from_bits((self.samples().max(2) - 1).to_float().to_bits() & 0x7f80_0000);
        (self.mean - self.earlier).squared() * before / (self.samples().max(2).to_float() - before)
    }

    /// The squared error relative to the mean. Dark pixels count as 0.1 bright.
    pub fn squared_noise(&self) -> Float<L> {
        self.squared_error() / self.mean.mul_add(self.mean, 0.01)
    }

    /// Whether the pixel takes the batch's samples. A picture that starts over has none stopped.
    pub fn takes_samples(&self, uniforms: &Uniforms<L>) -> Mask<L> {
        !self.is_stopped() | uniforms.batch.held.eq(0)
    }

    /// Welford's update.
    fn with(self, brightness: Float<L>) -> Self {
        let count = self.count + 1;
        let (weight, step) = (1.0 / count.to_float(), brightness.min(1e15) - self.mean);
        let variance = (1.0 - weight) * step.squared().mul_add(weight, self.variance);
        let earlier = (self.count & (self.count - 1)).eq(0).select(self.mean, self.earlier);
        Self { count, mean: step.mul_add(weight, self.mean), variance, earlier }
    }
}

/// Whether a sample's `light` has not overflowed, and the share of it that the clamp leaves.
#[kernel]
pub fn counting<L: Lanes>(uniforms: &Uniforms<L>, light: Rgb<L>) -> (Mask<L>, Float<L>) {
    let (peak, clamp) = (light.max_element(), uniforms.view.clamp);
    let is_sound = light.x.is_finite() & light.y.is_finite() & light.z.is_finite();
    (is_sound, peak.gt(clamp).select(clamp / peak.max(TINY), Float::of(1.0)))
}

/// A pixel with the batch's samples, which `sample` gives by their number. One that overflowed counts
/// as black.
#[kernel]
pub fn accumulate<L: Lanes>(
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    before: (Pixel<L>, Tally<L>),
    sample: impl Fn(Mask<L>, Uint<L>) -> Gain<L>,
) -> (Pixel<L>, Tally<L>) {
    let batch = uniforms.batch;
    let fold = |active, (number, pixel, tally): (Uint<L>, Pixel<L>, Tally<L>)| {
        let Gain { light, clear } = sample(active, number);
        let (is_sound, share) = counting(uniforms, light);
        let light = is_sound.keep(light * share);
        let weight = 1.0 / (batch.held + number + 1).to_float();
        let pixel = Pixel {
            radiance: pixel.radiance.lerp(light, weight),
            alpha: pixel.alpha.lerp((1.0 - clear).clamp(0.0, 1.0), weight),
        };
        ((number + 1, pixel, tally.with(light.mean())), ((number + 1) >> batch.samples_log2).eq(0))
    };
    let (pixel, tally) = batch.held.ne(0).keep(before);
    let (_, pixel, tally) = active.repeat(!tally.is_stopped(), (Uint::of(0), pixel, tally), fold);
    (pixel, tally)
}

/// The pixel of a picture of size `from` that lies at pixel `(x, y)` of one of size `to`.
#[kernel]
pub fn nearest<L: Lanes>(
    (x, y): (Uint<L>, Uint<L>),
    from: (Uint<L>, Uint<L>),
    to: (Uint<L>, Uint<L>),
) -> Uint<L> {
    let scale = |index: Uint<L>, from: Uint<L>, to: Uint<L>| (index * from + (from >> 1)) / to;
    scale(y, from.1, to.1) * from.0 + scale(x, from.0, to.0)
}
