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

/// What adaptive sampling knows of a pixel.
#[derive(Clone, Copy, Value)]
pub struct Tally<L: Lanes> {
    /// The number of samples tallied.
    pub samples: Uint<L>,
    /// The mean of their brightness.
    pub mean: Float<L>,
    /// The variance of their brightness.
    pub variance: Float<L>,
    /// Whether it takes no more samples.
    pub is_stopped: Mask<L>,
}

#[kernel]
impl<L: Lanes> Tally<L> {
    /// The square of the mean's standard error, relative to it. Dark pixels count as 0.1 bright.
    pub fn squared_noise(&self) -> Float<L> {
        self.variance / (self.samples.max(2) - 1).to_float() / self.mean.mul_add(self.mean, 0.01)
    }

    /// Whether the pixel takes the batch's samples. A picture that starts over has none stopped.
    pub fn takes_samples(&self, uniforms: &Uniforms<L>) -> Mask<L> {
        !self.is_stopped | uniforms.batch.held.eq(0)
    }

    /// Welford's update.
    fn with(self, brightness: Float<L>) -> Self {
        let samples = self.samples + 1;
        let (weight, step) = (1.0 / samples.to_float(), brightness.min(1e15) - self.mean);
        let variance = (1.0 - weight) * step.squared().mul_add(weight, self.variance);
        Self { samples, mean: step.mul_add(weight, self.mean), variance, ..self }
    }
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
        let light = (light.x.is_finite() & light.y.is_finite() & light.z.is_finite()).keep(light);
        let peak = light.max_element();
        let light = peak
            .gt(uniforms.view.clamp)
            .select(light * (uniforms.view.clamp / peak.max(TINY)), light);
        let weight = 1.0 / (batch.held + number + 1).to_float();
        let pixel = Pixel {
            radiance: pixel.radiance.lerp(light, weight),
            alpha: pixel.alpha.lerp((1.0 - clear).clamp(0.0, 1.0), weight),
        };
        ((number + 1, pixel, tally.with(light.mean())), ((number + 1) >> batch.samples_log2).eq(0))
    };
    let (pixel, tally) = batch.held.ne(0).keep(before);
    let (_, pixel, tally) = active.repeat(!tally.is_stopped, (Uint::of(0), pixel, tally), fold);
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
