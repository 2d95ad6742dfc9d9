//! One wavelength for a path, from 400 to 700 nanometres, where a material parts colours.

use raywright_lanes::{Float, Lanes, kernel};

use crate::math::Rgb;

/// The colour of the wavelength that the uniform number `u` stands for. Its mean is exactly white.
#[kernel]
pub fn color<L: Lanes>(u: Float<L>) -> Rgb<L> {
    let (red, blue) = (u.mul_add(5.0, -2.5).clamp(0.0, 1.0), u.mul_add(-5.0, 2.25).clamp(0.0, 1.0));
    Rgb::new(red * (1.0 / 0.4), (1.0 - red - blue) * (1.0 / 0.25), blue * (1.0 / 0.35))
}

/// The index at that wavelength by Cauchy's formula, from that at the d line and one over Abbe's number.
#[kernel]
pub fn disperse<L: Lanes>(ior: Float<L>, dispersion: Float<L>, u: Float<L>) -> Float<L> {
    let [f, d, c] = [0.4861f32, 0.5876, 0.6563].map(|line| line.powi(-2));
    let offset = (1.0 / u.mul_add(0.3, 0.4).squared() - d) * (1.0 / (f - c));
    ((ior - 1.0) * dispersion).mul_add(offset, ior).max(1e-3)
}
