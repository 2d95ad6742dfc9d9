//! The way of a film's picture into the wavelet, and out of it.

use raywright_lanes::{Float, Lanes, kernel};

use super::Spot;
use super::guides::{Albedo, Normal};
use super::plane::{ALBEDO, Canvas, FINISHED, FRESH, NORMAL, PICTURE, SIFTED, SIGNALS, TALLY};
use super::sift::Signal;
use super::signals::is_caught;
use crate::film::{Pixel, Tally};
use crate::math::{Rgb, TINY};

/// At 16 samples the filter is trusted in full while it changes no more than this many variances, which are
/// rough. That falls with the root of the samples.
const TRUST: f32 = 2.5;
/// Around so many samples it falls faster: by then the eye minds blur more than noise.
const FADES_AT: f32 = 600.0;

/// Light that is not in proportion to a dark albedo must not be blown up by it.
#[kernel]
pub(super) fn divisor<L: Lanes>(albedo: Rgb<L>) -> Rgb<L> {
    albedo.map(|own| own.max(0.0) + 0.02)
}

/// The first signal is the colour, and the second the alpha.
#[kernel(call)]
pub(super) fn weigh<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let (pixel, tally): (Pixel<L>, Tally<L>) = (spot.own(canvas, PICTURE), spot.own(canvas, TALLY));
    // Stratified samples err less than their variance says, by a factor that neighbours share.
    let (mut drift, mut error) = (Float::of(0.0), Float::of(TINY));
    for tap in 0..25 {
        let (is_inside, index) = spot.beside(tap % 5 - 2, tap / 5 - 2);
        let other: Tally<L> = is_inside.keep(canvas.read(TALLY, is_inside, index));
        let weight = 1.0 / (other.mean.squared() + other.squared_error()).max(TINY);
        (drift, error) = (
            other.squared_drift().mul_add(weight, drift),
            other.squared_error().mul_add(weight, error),
        );
    }
    let albedo = divisor(spot.own::<Albedo<L>>(canvas, ALBEDO).color);
    let radiance = pixel.radiance.map(|own| own.min(1e12));
    let (color, samples) = (radiance / albedo, tally.samples().to_float());
    let gain = radiance
        .mean()
        .gt(0.0)
        .select(color.mean() / radiance.mean().max(TINY), 1.0 / albedo.mean());
    let variance =
        (tally.squared_error() * (drift / error).clamp(0.01, 1.0) * gain.squared()).min(1e30);
    let doubt = |variance: Float<L>| samples.lt(4.0).select(-variance, variance);
    let signals = (
        Signal { color, variance: doubt(variance) },
        Signal {
            color: Rgb::splat(pixel.alpha),
            variance: doubt(pixel.alpha * (1.0 - pixel.alpha) / samples),
        },
    );
    canvas.write(FRESH, signals);
    canvas.write(SIFTED, signals);
}

/// The share of the filter's change that the noise around a pixel explains. The rest would be blur.
#[kernel(call)]
fn trust<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &impl Canvas<L>, which: usize) -> Float<L> {
    let (mut noise, mut change) = (Float::of(0.0), Float::of(TINY));
    for tap in 0..25 {
        let (is_inside, index) = spot.beside(tap % 5 - 2, tap / 5 - 2);
        let read = |plane: super::Plane| {
            is_inside.keep(canvas.read::<Signal<L>>(plane.half(which), is_inside, index))
        };
        let (raw, filtered) = (read(FRESH), read(SIGNALS).color.mean());
        let weight = 1.0 / (filtered.squared() + raw.color.mean().squared()).max(TINY);
        noise = raw.variance.abs().mul_add(weight, noise);
        change = (filtered - raw.color.mean()).squared().mul_add(weight, change);
    }
    let is_young = spot.own::<Signal<L>>(canvas, FRESH.half(which)).variance.to_bits().has(1 << 31);
    let samples = spot.own::<Tally<L>>(canvas, TALLY).samples().to_float().max(16.0);
    let allowance =
        TRUST * (16.0 / samples).sqrt() / ((samples * (1.0 / FADES_AT)).squared() + 1.0);
    is_young.select(Float::of(1.0), (allowance * noise / change).min(1.0))
}

#[kernel(call)]
pub(super) fn finish<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let (pixel, (color, alpha)): (Pixel<L>, (Signal<L>, Signal<L>)) =
        (spot.own(canvas, PICTURE), spot.own(canvas, SIGNALS));
    let blend = |raw: Rgb<L>, filtered: Rgb<L>, trust: Float<L>| {
        filtered.mul_add(trust, raw * (1.0 - trust))
    };
    let filtered = color.color * divisor(spot.own::<Albedo<L>>(canvas, ALBEDO).color);
    // A pixel that is all noise takes nothing of itself, however its neighbours fare.
    let raw: Signal<L> = spot.own(canvas, FRESH);
    let is_wild = raw.variance.abs().gt(16.0 * color.color.mean().squared());
    // Plain sky has no noise, and a small emitter is no outlier.
    let Normal { direction, roughness } = spot.own(canvas, NORMAL);
    let is_true = (direction.length_squared().eq(0.0) & roughness.eq(0.0))
        | (roughness.lt(0.0) & pixel.radiance.mean().gt(1.5 * filtered.mean()));
    let radiance = blend(
        pixel.radiance,
        filtered,
        (!is_true).keep(is_wild.select(Float::of(1.0), trust(spot, canvas, 0))),
    );
    // What is opaque must not take on the transparency beside it.
    let is_sure =
        spot.frame.arguments.0.eq(0) | spot.own::<Tally<L>>(canvas, TALLY).samples().ge(32);
    let is_opaque = pixel.alpha.ge(1.0) & is_sure & !is_caught(spot, canvas);
    let alpha = spot.active.when(spot.frame.has_second & !is_opaque, pixel.alpha, |_| {
        pixel.alpha.lerp(alpha.color.x, trust(spot, canvas, 1))
    });
    canvas.write(FINISHED, Pixel { radiance, alpha });
}
