//! Vectors, colours and frames of lanes.

use std::ops;

use raywright_lanes::{Float, Lanes, Scalar, Uint, Value, kernel};

/// The greatest float below 1.
pub const BELOW_ONE: f32 = 1.0 - f32::EPSILON / 2.0;

/// Keeps a divisor from 0, with room to square the quotient's inverse.
pub const TINY: f32 = 1e-30;

/// A point of the plane.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "coordinates")]
pub struct Vec2<L: Lanes> {
    pub x: Float<L>,
    pub y: Float<L>,
}

/// A point or a direction.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "coordinates")]
pub struct Vec3<L: Lanes> {
    pub x: Float<L>,
    pub y: Float<L>,
    pub z: Float<L>,
}

/// Linear red, green and blue.
pub type Rgb<L> = Vec3<L>;

macro_rules! vector {
    ($type:ident, $plain:ty, $($field:ident),*) => {
        #[kernel]
        impl<L: Lanes> $type<L> {
            /// From components.
            pub fn new($($field: Float<L>),*) -> Self {
                Self { $($field),* }
            }
            /// `value` in every lane.
            pub fn of(value: $plain) -> Self {
                Self { $($field: Float::of(value.$field)),* }
            }
            /// `value` in every component.
            pub fn splat(value: Float<L>) -> Self {
                Self { $($field: value),* }
            }
            /// `function` of each component.
            pub fn map(self, function: impl Fn(Float<L>) -> Float<L>) -> Self {
                Self { $($field: function(self.$field)),* }
            }
            /// `function` of each pair of components.
            pub fn zip(self, other: Self, function: impl Fn(Float<L>, Float<L>) -> Float<L>) -> Self {
                Self { $($field: function(self.$field, other.$field)),* }
            }
            /// `self * factor + addend`.
            pub fn mul_add(self, factor: Float<L>, addend: Self) -> Self {
                self.zip(addend, |a, b| a.mul_add(factor, b))
            }
            /// `self` at `t = 0` and `other` at `t = 1`.
            pub fn lerp(self, other: Self, t: Float<L>) -> Self {
                (other - self).mul_add(t, self)
            }
        }

        impl $type<Scalar> {
            /// The plain value.
            pub fn get(self) -> $plain {
                <$plain>::new($(self.$field.get()),*)
            }
        }

        operators!($type: Add add, Sub sub, Mul mul, Div div);

        #[kernel]
        impl<L: Lanes> ops::Mul<Float<L>> for $type<L> {
            type Output = Self;
            fn mul(self, factor: Float<L>) -> Self {
                self.map(|a| a * factor)
            }
        }

        #[kernel]
        impl<L: Lanes> ops::Div<Float<L>> for $type<L> {
            type Output = Self;
            #[expect(clippy::suspicious_arithmetic_impl, reason = "one division serves all")]
            fn div(self, divisor: Float<L>) -> Self {
                let inverse = 1.0 / divisor;
                self.map(|a| a * inverse)
            }
        }

        #[kernel]
        impl<L: Lanes> ops::Neg for $type<L> {
            type Output = Self;
            fn neg(self) -> Self {
                self.map(|a| -a)
            }
        }
    };
}

macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident),*) => {$(
        #[kernel]
        impl<L: Lanes> ops::$trait for $type<L> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.zip(other, |a, b| ops::$trait::$method(a, b))
            }
        }
    )*};
}

vector!(Vec2, glam::Vec2, x, y);
vector!(Vec3, glam::Vec3, x, y, z);

#[kernel]
impl<L: Lanes> Vec2<L> {
    /// The signed area of the parallelogram.
    pub fn cross(self, other: Self) -> Float<L> {
        self.x * other.y - self.y * other.x
    }
}

#[kernel]
impl<L: Lanes> Vec3<L> {
    /// (1, 1, 1), or white.
    pub fn one() -> Self {
        Self::splat(Float::of(1.0))
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> Float<L> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    /// The cross product.
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y.mul_add(other.z, -(self.z * other.y)),
            self.z.mul_add(other.x, -(self.x * other.z)),
            self.x.mul_add(other.y, -(self.y * other.x)),
        )
    }

    /// The square of the length.
    pub fn length_squared(self) -> Float<L> {
        self.dot(self)
    }

    /// The length.
    pub fn length(self) -> Float<L> {
        self.length_squared().sqrt()
    }

    /// The unit vector in this direction. Zero stays zero.
    pub fn normalize(self) -> Self {
        self / self.length().max(TINY)
    }

    /// The unit vector in this direction, or `fallback` if there is next to none.
    pub fn normalize_or(self, fallback: Self) -> Self {
        let length = self.length();
        length.gt(1e-15).select(self / length.max(TINY), fallback)
    }

    /// The magnitude of each component.
    pub fn abs(self) -> Self {
        self.map(|a| a.abs())
    }

    /// The greater of each pair of components.
    pub fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| a.max(b))
    }

    /// The greatest component.
    pub fn max_element(self) -> Float<L> {
        self.x.max(self.y).max(self.z)
    }

    /// The mean of the components.
    pub fn mean(self) -> Float<L> {
        (self.x + self.y + self.z) * (1.0 / 3.0)
    }

    /// The mirror image of `self` about the unit vector `normal`.
    pub fn reflect(self, normal: Self) -> Self {
        normal.mul_add(2.0 * self.dot(normal), -self)
    }
}

/// The value at barycentric coordinates `at` between three corners' values.
#[kernel]
pub fn interpolate<L: Lanes, T>([a, b, c]: [T; 3], at: Vec2<L>) -> T
where
    T: Copy + ops::Add<Output = T> + ops::Sub<Output = T> + ops::Mul<Float<L>, Output = T>,
{
    a + ((b - a) * at.x + (c - a) * at.y)
}

/// The columns of a linear map.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "the images of the three axes")]
pub struct Mat3<L: Lanes> {
    pub x: Vec3<L>,
    pub y: Vec3<L>,
    pub z: Vec3<L>,
}

#[kernel]
impl<L: Lanes> Mat3<L> {
    /// `value` in every lane.
    pub fn of(value: glam::Mat3) -> Self {
        Self { x: Vec3::of(value.x_axis), y: Vec3::of(value.y_axis), z: Vec3::of(value.z_axis) }
    }

    /// An orthonormal frame whose Z is the unit vector `z` (Duff et al. 2017).
    pub fn around(z: Vec3<L>) -> Self {
        let sign = Float::of(1.0).times_sign_of(z.z);
        let a = -1.0 / (sign + z.z);
        let b = z.x * z.y * a;
        let x = Vec3::new((sign * z.x * z.x).mul_add(a, 1.0), sign * b, -sign * z.x);
        Self { x, y: Vec3::new(b, (z.y * z.y).mul_add(a, sign), -z.y), z }
    }

    /// The image of `vector`: for a frame, from local to outer coordinates.
    pub fn apply(self, vector: Vec3<L>) -> Vec3<L> {
        self.x.mul_add(vector.x, self.y.mul_add(vector.y, self.z * vector.z))
    }

    /// The image of `vector` under the transpose: for a frame, from outer to local coordinates.
    pub fn apply_transposed(self, vector: Vec3<L>) -> Vec3<L> {
        Vec3::new(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))
    }

    /// `function` of each column.
    pub fn map(self, function: impl Fn(Vec3<L>) -> Vec3<L>) -> Self {
        Self { x: function(self.x), y: function(self.y), z: function(self.z) }
    }

    /// The map that carries normals: the inverse transpose times the determinant.
    pub fn cofactors(self) -> Self {
        Self { x: self.y.cross(self.z), y: self.z.cross(self.x), z: self.x.cross(self.y) }
    }
}

/// The value from 0 to 1 that `bits` bits of `word` hold, starting at bit `shift`.
#[kernel]
pub fn unpack_unorm<L: Lanes>(word: Uint<L>, shift: u32, bits: u32) -> Float<L> {
    let top = (1 << bits) - 1;
    ((word >> shift) & top).to_float() * (1.0 / top as f32)
}

/// The `bits` bits nearest to `value`, which is clamped to the range 0 to 1.
#[kernel]
pub fn pack_unorm<L: Lanes>(value: Float<L>, bits: u32) -> Uint<L> {
    value.clamp(0.0, 1.0).mul_add(((1 << bits) - 1) as f32, 0.5).to_uint()
}

/// The value from -1 to 1 that `bits` bits of `word` hold, starting at bit `shift`.
#[kernel]
pub fn unpack_snorm<L: Lanes>(word: Uint<L>, shift: u32, bits: u32) -> Float<L> {
    let half = (1 << (bits - 1)) - 1;
    (((word >> shift) & ((1 << bits) - 1)) - half).to_float() * (1.0 / half as f32)
}

/// The `bits` bits nearest to `value`, which is clamped to the range -1 to 1. Zero is exact.
#[kernel]
pub fn pack_snorm<L: Lanes>(value: Float<L>, bits: u32) -> Uint<L> {
    let half = ((1 << (bits - 1)) - 1) as f32;
    value.clamp(-1.0, 1.0).mul_add(half, half + 0.5).to_uint()
}
