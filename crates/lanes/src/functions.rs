//! Functions built from the primitive operations, so that every form gets the same accuracy.
//!
//! WGSL's own promise little: `sin` may be off by 2^-11, and `atan2` by 4,096 units in the last place.

use std::f32::consts::{FRAC_PI_2, LN_2, PI, SQRT_2};

use crate::{Float, Lanes, Lift, kernel};

#[kernel]
impl<L: Lanes> Float<L> {
    /// `self * self`.
    pub fn squared(self) -> Self {
        self * self
    }

    /// The square root, or 0 below 0.
    pub fn safe_sqrt(self) -> Self {
        self.max(0.0).sqrt()
    }

    /// `self` at `t = 0` and `other` at `t = 1`.
    pub fn lerp(self, other: impl Lift<Self>, t: Self) -> Self {
        (other.lift() - self).mul_add(t, self)
    }

    /// `self`, negated where `other`'s sign bit is set.
    pub fn times_sign_of(self, other: Self) -> Self {
        Self::from_bits(self.to_bits() ^ (other.to_bits() & 0x8000_0000))
    }

    /// Where the value is neither infinite nor NaN. It tests bits, which no shader compiler drops.
    pub fn is_finite(self) -> crate::Mask<L> {
        (self.to_bits() & 0x7fff_ffff).lt(0x7f80_0000)
    }

    /// The polynomial with these coefficients, from the constant up.
    pub fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut sum = Self::of(coefficients[N - 1]);
        for degree in (0..N - 1).rev() {
            sum = sum.mul_add(self, coefficients[degree]);
        }
        sum
    }

    /// The sine and cosine of an angle in whole turns, within 5e-7 for angles from -1 to 1.
    pub fn sin_cos_turns(self) -> (Self, Self) {
        // A least-squares fit of sin(2 pi x) / x, for x up to a quarter turn.
        let fit = [2.0 * PI, -41.341_682, 81.602_48, -76.581_28, 39.760_723];
        let sine = |x: Self| x * x.squared().polynomial(fit);
        let centred = self - (self + 0.5).floor();
        let size = centred.abs();
        (sine(size.min(0.5 - size)).times_sign_of(centred), sine(0.25 - size))
    }

    /// The angle of the point `(x, self)` in radians, within 1e-6. At the origin it is 0.
    pub fn atan2(self, x: Self) -> Self {
        // A least-squares fit of atan(r) / r, for r up to 1.
        let fit = [
            0.999_999_9,
            -0.333_319_6,
            0.199_692_3,
            -0.140_165_61,
            0.099_060_46,
            -0.059_366_554,
            0.024_165_902,
            -0.004_668_717_3,
        ];
        let (across, up) = (x.abs(), self.abs());
        let ratio = across.min(up) / across.max(up).max(f32::MIN_POSITIVE);
        let octant = ratio * ratio.squared().polynomial(fit);
        let quadrant = up.gt(across).select(FRAC_PI_2 - octant, octant);
        x.lt(0.0).select(PI - quadrant, quadrant).times_sign_of(self)
    }

    /// Two to this power, within 3e-7 of itself. It is 0 below -126.5 and stops growing at 127.
    pub fn exp2(self) -> Self {
        let exponent = self.clamp(-127.0, 127.0);
        let whole = (exponent + 0.5).floor();
        let taylor = [1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0];
        let scale = Self::from_bits((whole + 127.0).to_uint() << 23);
        ((exponent - whole) * LN_2).polynomial(taylor) * scale
    }

    /// The base-two logarithm of a positive, normal number.
    pub fn log2(self) -> Self {
        // Splits off the exponent so that the rest lies within a factor of sqrt(2) of 1.
        let shifted = self.to_bits() + (1f32.to_bits() - (SQRT_2 / 2.0).to_bits());
        let rest = Self::from_bits((shifted & 0x007f_ffff) + (SQRT_2 / 2.0).to_bits());
        let ratio = (rest - 1.0) / (rest + 1.0);
        let series = ratio.squared().polynomial([2.885_39, 0.961_798_85, 0.576_712_9, 0.431_776_1]);
        ratio.mul_add(series, ((shifted >> 23) - 127).to_float())
    }
}
