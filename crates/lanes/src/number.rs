//! Floats and unsigned integers, one to a lane, with Rust's operators.

use std::ops;

use crate::{Lanes, Mask, kernel};

/// An `f32` in each lane.
///
/// Shaders need not honour NaN or infinity, so kernels keep live lanes finite.
#[derive(Clone, Copy)]
pub struct Float<L: Lanes>(pub(crate) L::F);

/// A `u32` in each lane. Arithmetic wraps, dividing by 0 divides by 1, and shifts must be below 32.
#[derive(Clone, Copy)]
pub struct Uint<L: Lanes>(pub(crate) L::U);

/// A lane value, or a plain constant that stands for it in every lane.
pub trait Lift<T>: Copy {
    /// The lane value.
    fn lift(self) -> T;
}

macro_rules! number {
    ($type:ident, $plain:ty, $constant:ident, $min:ident, $max:ident, $lt:ident, $le:ident, $eq:ident) => {
        #[kernel]
        impl<L: Lanes> Lift<$type<L>> for $type<L> {
            fn lift(self) -> Self {
                self
            }
        }

        #[kernel]
        impl<L: Lanes> Lift<$type<L>> for $plain {
            fn lift(self) -> $type<L> {
                $type::of(self)
            }
        }

        #[kernel]
        impl<L: Lanes> $type<L> {
            /// `value` in every lane.
            pub fn of(value: $plain) -> Self {
                Self(L::$constant(value))
            }
            /// The lesser.
            pub fn min(self, other: impl Lift<Self>) -> Self {
                Self(L::$min(self.0, other.lift().0))
            }
            /// The greater.
            pub fn max(self, other: impl Lift<Self>) -> Self {
                Self(L::$max(self.0, other.lift().0))
            }
            /// The nearest value from `low` to `high`.
            pub fn clamp(self, low: impl Lift<Self>, high: impl Lift<Self>) -> Self {
                self.max(low).min(high)
            }
            /// Where `self < other`.
            pub fn lt(self, other: impl Lift<Self>) -> Mask<L> {
                Mask(L::$lt(self.0, other.lift().0))
            }
            /// Where `self <= other`.
            pub fn le(self, other: impl Lift<Self>) -> Mask<L> {
                Mask(L::$le(self.0, other.lift().0))
            }
            /// Where `self > other`.
            pub fn gt(self, other: impl Lift<Self>) -> Mask<L> {
                other.lift().lt(self)
            }
            /// Where `self >= other`.
            pub fn ge(self, other: impl Lift<Self>) -> Mask<L> {
                other.lift().le(self)
            }
            /// Where `self == other`.
            pub fn eq(self, other: impl Lift<Self>) -> Mask<L> {
                Mask(L::$eq(self.0, other.lift().0))
            }
            /// Where `self != other`.
            pub fn ne(self, other: impl Lift<Self>) -> Mask<L> {
                !self.eq(other)
            }
        }
    };
}

number!(Float, f32, float, float_min, float_max, float_lt, float_le, float_eq);
number!(Uint, u32, uint, uint_min, uint_max, uint_lt, uint_le, uint_eq);

macro_rules! operators {
    ($type:ident, $plain:ty: $($trait:ident $method:ident $operation:ident),*) => {$(
        #[kernel]
        impl<L: Lanes> ops::$trait for $type<L> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self(L::$operation(self.0, other.0))
            }
        }

        #[kernel]
        impl<L: Lanes> ops::$trait<$plain> for $type<L> {
            type Output = Self;
            fn $method(self, other: $plain) -> Self {
                ops::$trait::$method(self, Self::of(other))
            }
        }

        #[kernel]
        impl<L: Lanes> ops::$trait<$type<L>> for $plain {
            type Output = $type<L>;
            fn $method(self, other: $type<L>) -> $type<L> {
                ops::$trait::$method($type::of(self), other)
            }
        }
    )*};
}

operators!(Float, f32: Add add float_add, Sub sub float_sub, Mul mul float_mul, Div div float_div);
operators!(Uint, u32: Add add uint_add, Sub sub uint_sub, Mul mul uint_mul, Div div uint_div);
operators!(Uint, u32: BitAnd bitand uint_and, BitOr bitor uint_or, BitXor bitxor uint_xor);
operators!(Uint, u32: Shl shl uint_shl, Shr shr uint_shr);

#[kernel]
impl<L: Lanes> ops::Neg for Float<L> {
    type Output = Self;
    fn neg(self) -> Self {
        Self(L::float_neg(self.0))
    }
}

#[kernel]
impl<L: Lanes> Float<L> {
    /// `self * factor + addend`, rounded once or twice.
    pub fn mul_add(self, factor: impl Lift<Self>, addend: impl Lift<Self>) -> Self {
        Self(L::float_mul_add(self.0, factor.lift().0, addend.lift().0))
    }
    /// The magnitude.
    pub fn abs(self) -> Self {
        Self(L::float_abs(self.0))
    }
    /// The square root.
    pub fn sqrt(self) -> Self {
        Self(L::float_sqrt(self.0))
    }
    /// The greatest whole number that is not greater.
    pub fn floor(self) -> Self {
        Self(L::float_floor(self.0))
    }
    /// The bits of the IEEE 754 encoding.
    pub fn to_bits(self) -> Uint<L> {
        Uint(L::float_to_bits(self.0))
    }
    /// The float with these bits.
    pub fn from_bits(bits: Uint<L>) -> Self {
        Self(L::uint_as_float_bits(bits.0))
    }
    /// Drops the fraction. Unspecified outside 0 to 2^31.
    pub fn to_uint(self) -> Uint<L> {
        Uint(L::float_to_uint(self.0))
    }
}

#[kernel]
impl<L: Lanes> Uint<L> {
    /// The value as a float, reading the bits as a signed integer.
    pub fn to_float(self) -> Float<L> {
        Float(L::uint_to_float(self.0))
    }
    /// The bits in the opposite order.
    pub fn reverse_bits(self) -> Self {
        Self(L::uint_reverse_bits(self.0))
    }
    /// Where any of `flags` is set.
    pub fn has(self, flags: u32) -> Mask<L> {
        (self & flags).ne(0)
    }
}
