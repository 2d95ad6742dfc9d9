//! Interference in a thin film, by Airy's sum at one wavelength for each channel.
//!
//! As in Belcour and Barla (2017), the fringes fade where a channel's band of wavelengths spans many.

use raywright_lanes::{Float, Lanes, Value, kernel};

use super::fresnel::refracted_cosine;
use crate::math::{Rgb, TINY};

/// In micrometres.
const WAVELENGTHS: glam::Vec3 = glam::Vec3::new(0.612, 0.549, 0.464);
/// The standard deviation of each band.
const BAND: f32 = 0.022;

/// A film on the base.
#[derive(Clone, Copy, Value)]
pub struct Film<L: Lanes> {
    /// The share of the surface that it covers.
    pub weight: Float<L>,
    /// In micrometres.
    pub thickness: Float<L>,
    /// Its index of refraction.
    pub ior: Float<L>,
}

/// The reflected amplitudes of both polarisations, between media with these indices and cosines.
#[kernel]
fn amplitudes<L: Lanes>(
    (n1, c1): (Float<L>, Float<L>),
    (n2, c2): (Float<L>, Float<L>),
) -> (Float<L>, Float<L>) {
    let ratio = |a: Float<L>, b: Float<L>| (a - b) / (a + b).max(TINY);
    (ratio(n1 * c1, n2 * c2), ratio(n2 * c1, n1 * c2))
}

#[kernel]
impl<L: Lanes> Film<L> {
    /// The reflectances of a metal and of a dielectric of index `eta`, from those that they have bare.
    #[kernel(call)]
    pub fn cover(
        &self,
        cosine: Float<L>,
        eta: Float<L>,
        (metal, dielectric): (Rgb<L>, Rgb<L>),
    ) -> (Rgb<L>, Rgb<L>) {
        let inside = (self.ior, refracted_cosine(self.ior, cosine));
        let top = amplitudes((Float::of(1.0), cosine), inside);
        let bottom = amplitudes(inside, (eta, refracted_cosine(eta, cosine)));
        let path = (2.0 * self.ior * self.thickness * inside.1).min(1e3);
        let fringes = Rgb::of(WAVELENGTHS.recip()).map(|frequency| {
            let blur = (path * frequency.squared() * (BAND * std::f32::consts::TAU)).squared();
            (path * frequency).sin_cos_turns().1 * (blur * (-0.5 * std::f32::consts::LOG2_E)).exp2()
        });
        let airy = |fringe: Float<L>, bottom: (Float<L>, Float<L>)| {
            let one = |a: Float<L>, b: Float<L>| {
                let cross = 2.0 * a * b * fringe;
                ((a.squared() + b.squared() + cross) / (1.0 + (a * b).squared() + cross).max(1e-12))
                    .clamp(0.0, 1.0)
            };
            0.5 * (one(top.0, bottom.0) + one(top.1, bottom.1))
        };
        // A metal is taken to shift the phase by half a turn.
        let on_metal =
            fringes.zip(metal, |fringe, bare| airy(fringe, (-bare.safe_sqrt(), bare.safe_sqrt())));
        (
            metal.lerp(on_metal, self.weight),
            dielectric.lerp(fringes.map(|fringe| airy(fringe, bottom)), self.weight),
        )
    }
}
