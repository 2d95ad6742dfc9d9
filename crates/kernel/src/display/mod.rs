//! From linear radiance to what a screen shows.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use crate::film::Pixel;
use crate::math::{Rgb, TINY, pack_unorm};

/// Khronos PBR Neutral: keeps base colours as they are, and rolls highlights off towards white.
#[kernel]
pub fn pbr_neutral<L: Lanes>(radiance: Rgb<L>) -> Rgb<L> {
    const FRESNEL: f32 = 0.04;
    const KNEE: f32 = 0.8 - FRESNEL;
    const DESATURATION: f32 = 0.15;
    let least = radiance.x.min(radiance.y).min(radiance.z).min(2.0 * FRESNEL);
    let color = radiance - Rgb::splat(least - least.squared() * (0.25 / FRESNEL));
    let peak = color.max_element();
    let headroom = 1.0 - KNEE;
    let new_peak = 1.0 - headroom * headroom / (peak.max(KNEE) + (headroom - KNEE));
    let whiteness = 1.0 - 1.0 / (peak - new_peak).mul_add(DESATURATION, 1.0);
    let compressed = (color * (new_peak / peak.max(TINY))).lerp(Rgb::splat(new_peak), whiteness);
    peak.lt(KNEE).select(color, compressed)
}

/// The sRGB curve, from light to code values between 0 and 1.
#[kernel]
pub fn encode_srgb<L: Lanes>(linear: Float<L>) -> Float<L> {
    let curved = (linear.max(TINY).log2() * (1.0 / 2.4)).exp2().mul_add(1.055, -0.055);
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
    /// Multiplies radiance.
    pub gain: Float<L>,
    /// Whether highlights are rolled off rather than clipped.
    pub is_tone_mapped: Mask<L>,
}

#[kernel]
impl<L: Lanes> Display<L> {
    /// A pixel of the film as sRGB code values from 0 to 1.
    pub fn present(&self, pixel: Pixel<L>) -> Pixel<L> {
        let exposed = (pixel.radiance * self.gain).map(|channel| channel.min(1e30));
        let mapped = self.is_tone_mapped.select(pbr_neutral(exposed), exposed);
        Pixel { radiance: mapped.map(|linear| encode_srgb(linear.min(1.0))), ..pixel }
    }
}

/// Code values as the bytes R, G, B and A from the lowest up.
#[kernel]
pub fn quantise<L: Lanes>(Pixel { radiance: code, alpha }: Pixel<L>) -> Uint<L> {
    let byte = |value: Float<L>, place: u32| pack_unorm(value, 8) << (8 * place);
    byte(code.x, 0) | byte(code.y, 1) | byte(code.z, 2) | byte(alpha, 3)
}
