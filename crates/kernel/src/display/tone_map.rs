//! Curves from radiance, which has no bound, to the light of a screen, from 0 to 1.

use raywright_lanes::{Lanes, Mask, Uint, kernel};

use super::power;
use crate::math::{Mat3, Rgb, TINY};

/// From radiance to what a screen can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral: base colours stay as they are, and highlights roll off towards white.
    #[default]
    PbrNeutral,
    /// AgX: soft, over 16.5 stops, and bright colours go to white without changing their hue.
    Agx,
    /// The ACES 1 film look, with deep shadows.
    Aces,
    /// `x / (1 + x)` in each channel.
    Reinhard,
    /// Values above 1 are clipped.
    None,
}

/// The [`ToneMap`] that has the number `choice`. The result may stray a little from 0 to 1.
#[kernel]
pub(super) fn apply<L: Lanes>(choice: Uint<L>, radiance: Rgb<L>) -> Rgb<L> {
    let all = Mask::all();
    let is = |map: ToneMap| choice.eq(map as u32);
    let light = all.when(is(ToneMap::PbrNeutral), radiance, |_| pbr_neutral(radiance));
    let light = all.when(is(ToneMap::Agx), light, |_| agx(radiance));
    let light = all.when(is(ToneMap::Aces), light, |_| aces(radiance));
    all.when(is(ToneMap::Reinhard), light, |_| radiance.map(|x| x / (1.0 + x)))
}

/// Khronos PBR Neutral: keeps base colours as they are, and rolls highlights off towards white.
#[kernel]
fn pbr_neutral<L: Lanes>(radiance: Rgb<L>) -> Rgb<L> {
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

/// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve.
#[kernel]
fn agx<L: Lanes>(radiance: Rgb<L>) -> Rgb<L> {
    const DARKEST: f32 = -12.473_93;
    const STOPS: f32 = 16.5;
    let inset = from_rows([
        [0.842_479, 0.078_434, 0.079_224],
        [0.042_328, 0.878_469, 0.079_166],
        [0.042_376, 0.078_434, 0.879_143],
    ]);
    let codes = Mat3::of(inset).apply(radiance).map(|x| {
        let level = ((x.max(TINY).log2() - DARKEST) * (1.0 / STOPS)).clamp(0.0, 1.0);
        level.polynomial([-0.00232, 0.1191, 0.4298, -6.868, 31.96, -40.14, 15.5])
    });
    Mat3::of(inset.inverse()).apply(codes).map(|code| power(code, 2.2))
}

/// Stephen Hill's fit of the reference rendering and sRGB output transforms.
#[kernel]
fn aces<L: Lanes>(radiance: Rgb<L>) -> Rgb<L> {
    let inward = from_rows([
        [0.59719, 0.35458, 0.04823],
        [0.07600, 0.90834, 0.01566],
        [0.02840, 0.13383, 0.83777],
    ]);
    let outward = from_rows([
        [1.60475, -0.53108, -0.07367],
        [-0.10208, 1.10813, -0.00605],
        [-0.00327, -0.07276, 1.07602],
    ]);
    Mat3::of(outward).apply(Mat3::of(inward).apply(radiance).map(|x| {
        x.polynomial([-0.000_090_537, 0.024_578_6, 1.0])
            / x.polynomial([0.238_081, 0.432_951, 0.983_729])
    }))
}

#[kernel]
fn from_rows(rows: [[f32; 3]; 3]) -> glam::Mat3 {
    glam::Mat3::from_cols_array_2d(&rows).transpose()
}
