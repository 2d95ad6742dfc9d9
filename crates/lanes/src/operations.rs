//! The primitive operations, each with its three forms side by side.

use fearless_simd::prelude::*;

use crate::wide::{Level, Wide};
use crate::{Recorded, Scalar};

macro_rules! operations {
    ($($name:ident($($argument:ident: $input:ident),*) -> $output:ident
        { $scalar:expr, $wide:expr, $wgsl:literal })*) => {
        /// The raw types of a form and their operations. Kernels use the wrappers instead.
        pub trait Operations: Copy + 'static {
            type F: Copy;
            type U: Copy;
            type M: Copy;
            fn float(value: f32) -> Self::F;
            fn uint(value: u32) -> Self::U;
            fn mask(value: bool) -> Self::M;
            $(fn $name($($argument: Self::$input),*) -> Self::$output;)*
        }

        impl Operations for Scalar {
            type F = f32;
            type U = u32;
            type M = bool;
            #[inline(always)]
            fn float(value: f32) -> f32 { value }
            #[inline(always)]
            fn uint(value: u32) -> u32 { value }
            #[inline(always)]
            fn mask(value: bool) -> bool { value }
            $(#[inline(always)]
            fn $name($($argument: Self::$input),*) -> Self::$output { $scalar })*
        }

        impl<S: Level> Operations for Wide<S> {
            type F = S::f32s;
            type U = S::u32s;
            type M = S::mask32s;
            #[inline(always)]
            fn float(value: f32) -> S::f32s { S::f32s::splat(S::detected(), value) }
            #[inline(always)]
            fn uint(value: u32) -> S::u32s { S::u32s::splat(S::detected(), value) }
            #[inline(always)]
            fn mask(value: bool) -> S::mask32s { S::mask32s::splat(S::detected(), value) }
            $(#[inline(always)]
            fn $name($($argument: Self::$input),*) -> Self::$output { $wide })*
        }

        impl Operations for Recorded {
            type F = crate::recorded::Name;
            type U = crate::recorded::Name;
            type M = crate::recorded::Name;
            fn float(value: f32) -> Self::F {
                assert!(value.is_finite(), "WGSL has no constant {value}");
                Self::define(format_args!("{value:e}f"))
            }
            fn uint(value: u32) -> Self::U { Self::define(format_args!("{value}u")) }
            fn mask(value: bool) -> Self::M { Self::define(format_args!("{value}")) }
            $(fn $name($($argument: Self::$input),*) -> Self::$output {
                Self::define(format_args!($wgsl, $($argument = $argument),*))
            })*
        }
    };
}

operations! {
    float_add(a: F, b: F) -> F { a + b, a + b, "{a} + {b}" }
    float_sub(a: F, b: F) -> F { a - b, a - b, "{a} - {b}" }
    float_mul(a: F, b: F) -> F { a * b, a * b, "{a} * {b}" }
    float_div(a: F, b: F) -> F { a / b, a / b, "{a} / {b}" }
    float_mul_add(a: F, b: F, c: F) -> F { a * b + c, a.mul_add(b, c), "fma({a}, {b}, {c})" }
    float_neg(a: F) -> F { -a, -a, "-{a}" }
    float_abs(a: F) -> F { a.abs(), a.abs(), "abs({a})" }
    float_sqrt(a: F) -> F { a.sqrt(), a.sqrt(), "sqrt({a})" }
    float_floor(a: F) -> F { a.floor(), a.floor(), "floor({a})" }
    float_min(a: F, b: F) -> F { if a < b { a } else { b }, S::least(a, b), "min({a}, {b})" }
    float_max(a: F, b: F) -> F { if a > b { a } else { b }, S::greatest(a, b), "max({a}, {b})" }
    float_lt(a: F, b: F) -> M { a < b, a.simd_lt(b), "{a} < {b}" }
    float_le(a: F, b: F) -> M { a <= b, a.simd_le(b), "{a} <= {b}" }
    float_eq(a: F, b: F) -> M { a == b, a.simd_eq(b), "{a} == {b}" }
    float_select(m: M, a: F, b: F) -> F { if m { a } else { b }, m.select(a, b), "select({b}, {a}, {m})" }
    float_to_bits(a: F) -> U { a.to_bits(), a.to_bits(), "bitcast<u32>({a})" }
    float_to_uint(a: F) -> U { a as u32, a.to_int::<S::i32s>().bitcast(), "u32({a})" }

    uint_add(a: U, b: U) -> U { a.wrapping_add(b), a + b, "{a} + {b}" }
    uint_sub(a: U, b: U) -> U { a.wrapping_sub(b), a - b, "{a} - {b}" }
    uint_mul(a: U, b: U) -> U { a.wrapping_mul(b), a * b, "{a} * {b}" }
    uint_div(a: U, b: U) -> U { a / b.max(1), Self::divide(a, b), "{a} / max({b}, 1u)" }
    uint_and(a: U, b: U) -> U { a & b, a & b, "{a} & {b}" }
    uint_or(a: U, b: U) -> U { a | b, a | b, "{a} | {b}" }
    uint_xor(a: U, b: U) -> U { a ^ b, a ^ b, "{a} ^ {b}" }
    uint_shl(a: U, b: U) -> U { a.wrapping_shl(b), a << b, "{a} << {b}" }
    uint_shr(a: U, b: U) -> U { a.wrapping_shr(b), a >> b, "{a} >> {b}" }
    uint_reverse_bits(a: U) -> U { a.reverse_bits(), a.reverse_bits(), "reverseBits({a})" }
    uint_min(a: U, b: U) -> U { a.min(b), a.min(b), "min({a}, {b})" }
    uint_max(a: U, b: U) -> U { a.max(b), a.max(b), "max({a}, {b})" }
    uint_lt(a: U, b: U) -> M { a < b, a.simd_lt(b), "{a} < {b}" }
    uint_le(a: U, b: U) -> M { a <= b, a.simd_le(b), "{a} <= {b}" }
    uint_eq(a: U, b: U) -> M { a == b, a.simd_eq(b), "{a} == {b}" }
    uint_select(m: M, a: U, b: U) -> U { if m { a } else { b }, m.select(a, b), "select({b}, {a}, {m})" }
    uint_as_float_bits(a: U) -> F { f32::from_bits(a), a.bitcast(), "bitcast<f32>({a})" }
    uint_to_float(a: U) -> F { a as i32 as f32, a.bitcast::<S::i32s>().to_float(), "f32(i32({a}))" }

    mask_and(a: M, b: M) -> M { a & b, a & b, "{a} & {b}" }
    mask_or(a: M, b: M) -> M { a | b, a | b, "{a} | {b}" }
    mask_xor(a: M, b: M) -> M { a ^ b, a ^ b, "{a} != {b}" }
    mask_not(a: M) -> M { !a, !a, "!{a}" }
}
