//! How much light a smooth interface reflects.

use raywright_lanes::{Float, Lanes, kernel};

use crate::math::{Rgb, TINY};

/// Schlick's approximation, from the reflectance head on.
#[kernel]
pub fn schlick<L: Lanes>(f0: Rgb<L>, cos_theta: Float<L>) -> Rgb<L> {
    let grazing = (1.0 - cos_theta).max(0.0);
    f0.lerp(Rgb::one(), grazing.squared().squared() * grazing)
}

/// The exact reflectance of unpolarised light that enters a denser medium, `eta >= 1`.
#[kernel]
pub fn dielectric<L: Lanes>(eta: Float<L>, cos_theta: Float<L>) -> Float<L> {
    // Cook and Torrance's form, over one common divisor. `g` is eta times the refracted cosine.
    let c = cos_theta.clamp(1e-5, 1.0);
    let g = c.mul_add(c, eta.mul_add(eta, -1.0)).safe_sqrt();
    let (sum, difference) = (g + c, g - c);
    let (above, below) = (c.mul_add(sum, -1.0), c.mul_add(difference, 1.0));
    let ratio = difference / (sum * below).max(TINY);
    (0.5 * ratio.squared() * (above.squared() + below.squared())).min(1.0)
}

/// The cosine of the refracted direction, or 0 where all light is reflected. `eta` is the far
/// side's index over the near side's.
#[kernel]
pub fn refracted_cosine<L: Lanes>(eta: Float<L>, cos_theta: Float<L>) -> Float<L> {
    (1.0 - (1.0 - cos_theta.squared()) / eta.squared()).safe_sqrt()
}

/// The reflectance from either side of an interface that bends light by `eta` but reflects as the
/// index `reflecting_eta >= 1` does. Total internal reflection stays where the bending puts it.
#[kernel]
pub fn interface<L: Lanes>(
    eta: Float<L>,
    reflecting_eta: Float<L>,
    cos_theta: Float<L>,
) -> Float<L> {
    let leaves = eta.lt(1.0);
    let outer_cosine = leaves.select(refracted_cosine(eta, cos_theta), cos_theta);
    let trapped = leaves & outer_cosine.le(0.0);
    trapped.select(Float::of(1.0), dielectric(reflecting_eta, outer_cosine))
}

/// The square root of the reflectance head on, for an index on either side of 1.
#[kernel]
pub fn amplitude<L: Lanes>(eta: Float<L>) -> Float<L> {
    (eta - 1.0).abs() / (eta + 1.0)
}

/// The index of at least 1 that has this [`amplitude`].
#[kernel]
pub fn index_from_amplitude<L: Lanes>(amplitude: Float<L>) -> Float<L> {
    (1.0 + amplitude) / (1.0 - amplitude).max(1e-6)
}
