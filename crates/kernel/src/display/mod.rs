//! From linear radiance to what a screen shows.

pub mod bloom;
mod tone_map;

use raywright_lanes::{Float, Lanes, Lift, Mask, Uint, Value, kernel};

pub use self::tone_map::ToneMap;
use crate::film::Pixel;
use crate::math::{Mat3, Rgb, TINY, pack_unorm};

/// Far beyond white, and low enough to be squared.
const BRIGHTEST: f32 = 1e15;
const MIDDLE_GREY: f32 = 0.18;

/// `base` to the power of `exponent`, and next to 0 for a base of 0 or less.
#[kernel]
fn power<L: Lanes>(base: Float<L>, exponent: impl Lift<Float<L>>) -> Float<L> {
    (base.max(TINY).log2() * exponent.lift()).exp2()
}

/// The sRGB curve, from light to code values between 0 and 1.
#[kernel]
pub fn encode_srgb<L: Lanes>(linear: Float<L>) -> Float<L> {
    let curved = power(linear, 1.0 / 2.4).mul_add(1.055, -0.055);
    linear.le(0.003_130_8).select(linear * 12.92, curved)
}

/// The inverse of [`encode_srgb`], by a least-squares fit that is within 0.015% of it.
#[kernel]
pub fn decode_srgb<L: Lanes>(code: Float<L>) -> Float<L> {
    let fit = [
        0.000_860_392_47,
        0.034_943_238,
        0.492_656_53,
        0.799_396_9,
        -0.603_639_84,
        0.387_392_22,
        -0.111_683_54,
    ];
    code.le(0.04045).select(code * (1.0 / 12.92), code.polynomial(fit))
}

/// How radiance is shown.
#[derive(Clone, Copy, Value)]
pub struct Display<L: Lanes> {
    /// The share of the [veil](bloom) in each pixel.
    pub bloom: Float<L>,
    /// The share of light that the corners lose.
    pub vignette: Float<L>,
    /// Multiplies radiance.
    pub gain: Float<L>,
    /// White balance and saturation.
    pub grade: Mat3<L>,
    /// The power to which each channel is raised, about middle grey.
    pub contrast: Float<L>,
    /// The number of a [`ToneMap`].
    pub tone_map: Uint<L>,
    /// Whether codes are moved by up to half a step of eight bits.
    pub dithers: Mask<L>,
}

#[kernel]
impl<L: Lanes> Display<L> {
    /// The film's pixel at `(x, y)` of a picture of `size`, as sRGB code values from 0 to 1 with straight
    /// alpha. `veil` is only called with bloom.
    pub fn present(
        &self,
        active: Mask<L>,
        pixel: Pixel<L>,
        (x, y): (Uint<L>, Uint<L>),
        size: (Uint<L>, Uint<L>),
        veil: impl Fn(Mask<L>) -> Pixel<L>,
    ) -> Pixel<L> {
        let Pixel { radiance, alpha } = active
            .when(self.bloom.gt(0.0), pixel, |active| bloom::mix(pixel, veil(active), self.bloom));
        let squared = |x: Uint<L>, y: Uint<L>| x.to_float().squared() + y.to_float().squared();
        let outwards = squared(2 * x + 1 - size.0, 2 * y + 1 - size.1) / squared(size.0, size.1);
        let gain = self.gain * (1.0 - self.vignette * outwards) / alpha.max(1e-6);
        let bounded = |color: Rgb<L>| color.map(|channel| channel.clamp(0.0, BRIGHTEST));
        let graded = bounded(self.grade.apply(bounded(radiance * gain)));
        let graded = active.when(self.contrast.ne(1.0), graded, |_| {
            bounded(graded.map(|c| MIDDLE_GREY * power(c * (1.0 / MIDDLE_GREY), self.contrast)))
        });
        let noise = self.dithers.keep(dither(x, y));
        let encode = |light: Float<L>| (encode_srgb(light.clamp(0.0, 1.0)) + noise).clamp(0.0, 1.0);
        Pixel { radiance: tone_map::apply(self.tone_map, graded).map(encode), alpha }
    }
}

/// An offset of just under half a code either way, so that black and white stay. It follows Roberts's
/// R2 sequence, which has hardly any coarse pattern.
#[kernel]
fn dither<L: Lanes>(x: Uint<L>, y: Uint<L>) -> Float<L> {
    (x * 3_242_174_889 + y * 2_447_445_414).to_float() * (0.99 / 255.0 / 4_294_967_296.0)
}

/// Code values as the bytes R, G, B and A from the lowest up.
#[kernel]
pub fn quantise<L: Lanes>(Pixel { radiance: code, alpha }: Pixel<L>) -> Uint<L> {
    let byte = |value: Float<L>, place: u32| pack_unorm(value, 8) << (8 * place);
    byte(code.x, 0) | byte(code.y, 1) | byte(code.z, 2) | byte(alpha, 3)
}

#[cfg(test)]
mod tests {
    use raywright_lanes::Scalar;

    use super::*;

    #[test]
    fn alpha_comes_out_straight() {
        let display = Display::<Scalar> {
            gain: Float::of(1.0),
            grade: Mat3::of(glam::Mat3::IDENTITY),
            contrast: Float::of(1.0),
            ..Display::zero()
        };
        let bytes = |alpha: f32| {
            let pixel =
                Pixel { radiance: Rgb::splat(Float::of(0.54 * alpha)), alpha: Float::of(alpha) };
            let (at, size) = (Value::zero(), (Uint::of(1), Uint::of(1)));
            quantise(display.present(Mask::all(), pixel, at, size, |_| pixel)).get().to_le_bytes()
        };
        assert_eq!(
            [1.0, 0.25, 0.0].map(bytes),
            [[188, 188, 188, 255], [188, 188, 188, 64], [0; 4]]
        );
    }
}
