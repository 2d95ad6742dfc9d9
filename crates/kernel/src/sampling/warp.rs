//! Maps from uniform numbers to choices, directions and triangles, which keep strata compact.

use raywright_lanes::{Float, Lanes, Mask, kernel};

use crate::math::{BELOW_ONE, TINY, Vec2, Vec3};

/// The outcome of [`choose`].
#[derive(Clone, Copy)]
pub struct Choice<L: Lanes> {
    /// Whether the first option was taken.
    pub first: Mask<L>,
    /// The probability of what was taken.
    pub probability: Float<L>,
    /// What is left of the random number, uniform again.
    pub rest: Float<L>,
}

/// Takes the first of two options with probability `chance`.
#[kernel]
pub fn choose<L: Lanes>(chance: Float<L>, u: Float<L>) -> Choice<L> {
    let first = u.lt(chance);
    let probability = first.select(chance, 1.0 - chance);
    let rest = first.select(u, u - chance) / probability.max(TINY);
    Choice { first, probability, rest: rest.min(BELOW_ONE) }
}

/// A uniform point of the unit disk, by Shirley and Chiu's concentric map.
#[kernel]
pub fn disk<L: Lanes>(u: Vec2<L>) -> Vec2<L> {
    let Vec2 { x, y } = u.map(|u| u.mul_add(2.0, -1.0));
    let wide = x.abs().gt(y.abs());
    let (radius, across) = wide.select((x, y), (y, x));
    let (sin, cos) =
        (0.125 * across / radius.abs().max(TINY).times_sign_of(radius)).sin_cos_turns();
    wide.select(Vec2::new(cos, sin), Vec2::new(sin, cos)) * radius
}

/// A direction above the XY plane, with density `z / pi`.
#[kernel]
pub fn cosine_hemisphere<L: Lanes>(disk: Vec2<L>) -> Vec3<L> {
    Vec3::new(disk.x, disk.y, (1.0 - disk.x.squared() - disk.y.squared()).safe_sqrt())
}

/// Barycentric coordinates of a uniform point of a triangle (Heitz 2019).
#[kernel]
pub fn triangle<L: Lanes>(u: Vec2<L>) -> Vec2<L> {
    let half = 0.5 * u.x.min(u.y);
    Vec2::new(u.x - half, u.y - half)
}

/// A number from -1 to 1 whose density falls in straight lines from 0 to both ends.
#[kernel]
pub fn tent<L: Lanes>(u: Float<L>) -> Float<L> {
    (1.0 - (2.0 * u.min(1.0 - u)).sqrt()).times_sign_of(u - 0.5)
}
