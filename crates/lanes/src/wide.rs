//! The SIMD form, and the choice of instruction set at run time.
//!
//! `Wide<S>` is not exported, and [`Isa::run`] hands it to a [`Job`] only after `S` was detected. So
//! no code can use instructions that the processor lacks, and constants need no token.

#![expect(unsafe_code, reason = "tokens for constants, and gathers that are checked once")]

use std::marker::PhantomData;

use fearless_simd::prelude::*;
use fearless_simd::u32x4;

use crate::{Host, Lanes, Mask, Quad, Uint, Value, kernel};

/// Work that is generic over the lanes of this processor.
pub trait Job {
    /// What the work gives.
    type Output;
    /// Does the work. Mark it `#[kernel]`.
    fn run<L: Host>(self) -> Self::Output;
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(Kind);

/// Each kind is one more copy of every kernel to build, so there are few.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "aarch64")]
    Neon,
    #[cfg(all(target_arch = "x86_64", feature = "sse4"))]
    Sse4,
    #[cfg(target_feature = "simd128")]
    Wasm,
    #[cfg(not(target_feature = "simd128"))]
    Scalar,
}

impl Isa {
    /// Every instruction set of this processor, the fastest first.
    pub fn available() -> Vec<Self> {
        let kinds = [
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx512().map(|_| Kind::Avx512),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx2().map(|_| Kind::Avx2),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::new().as_neon().map(|_| Kind::Neon),
            #[cfg(all(target_arch = "x86_64", feature = "sse4"))]
            fearless_simd::Level::new().as_sse4_2().map(|_| Kind::Sse4),
            #[cfg(target_feature = "simd128")]
            Some(Kind::Wasm),
            #[cfg(not(target_feature = "simd128"))]
            Some(Kind::Scalar),
        ];
        kinds.into_iter().flatten().map(Self).collect()
    }

    /// The fastest instruction set of this processor.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// Its usual name.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => "AVX2",
            #[cfg(target_arch = "aarch64")]
            Kind::Neon => "NEON",
            #[cfg(all(target_arch = "x86_64", feature = "sse4"))]
            Kind::Sse4 => "SSE4.2",
            #[cfg(target_feature = "simd128")]
            Kind::Wasm => "WebAssembly SIMD",
            #[cfg(not(target_feature = "simd128"))]
            Kind::Scalar => "scalar",
        }
    }

    /// Runs `job` on this instruction set's lanes.
    pub fn run<J: Job>(self, job: J) -> J::Output {
        #[kernel]
        fn run_on<L: Host, J: Job>(job: J) -> J::Output {
            L::call(|| job.run::<L>())
        }
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => run_on::<Wide<fearless_simd::Avx512>, J>(job),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => run_on::<Wide<fearless_simd::Avx2>, J>(job),
            #[cfg(target_arch = "aarch64")]
            Kind::Neon => run_on::<Baseline, J>(job),
            #[cfg(all(target_arch = "x86_64", feature = "sse4"))]
            Kind::Sse4 => run_on::<Wide<fearless_simd::Sse4_2>, J>(job),
            #[cfg(target_feature = "simd128")]
            Kind::Wasm => run_on::<Baseline, J>(job),
            #[cfg(not(target_feature = "simd128"))]
            Kind::Scalar => run_on::<crate::Scalar, J>(job),
        }
    }
}

/// A SIMD level whose presence has been established.
pub trait Level: Simd {
    fn detected() -> Self;

    #[inline(always)]
    fn least(a: Self::f32s, b: Self::f32s) -> Self::f32s {
        a.min(b)
    }

    #[inline(always)]
    fn greatest(a: Self::f32s, b: Self::f32s) -> Self::f32s {
        a.max(b)
    }
}

/// Its plain `min` and `max` pass on NaNs, which takes x86 eight instructions.
#[cfg(target_feature = "simd128")]
impl Level for fearless_simd::WasmSimd128 {
    #[inline(always)]
    fn detected() -> Self {
        Self::assume_supported()
    }

    #[inline(always)]
    fn least(a: Self::f32s, b: Self::f32s) -> Self::f32s {
        std::arch::wasm32::f32x4_pmin(b.into(), a.into()).simd_into(Self::detected())
    }

    #[inline(always)]
    fn greatest(a: Self::f32s, b: Self::f32s) -> Self::f32s {
        std::arch::wasm32::f32x4_pmax(b.into(), a.into()).simd_into(Self::detected())
    }
}

macro_rules! levels {
    ($($arch:literal $level:ident),*) => {$(
        #[cfg(target_arch = $arch)]
        impl Level for fearless_simd::$level {
            #[inline(always)]
            fn detected() -> Self {
                // SAFETY: the level is the target's baseline, or `Isa::available` detected it. See
                // the comment at the top.
                unsafe { Self::assume_supported() }
            }
        }
    )*};
}

levels!("x86_64" Avx512, "x86_64" Avx2, "x86_64" Sse4_2, "x86_64" Sse2, "aarch64" Neon);

#[cfg(target_arch = "x86_64")]
pub type Baseline = Wide<fearless_simd::Sse2>;
#[cfg(target_arch = "aarch64")]
pub type Baseline = Wide<fearless_simd::Neon>;
#[cfg(target_feature = "simd128")]
pub type Baseline = Wide<fearless_simd::WasmSimd128>;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128")))]
pub type Baseline = Wide<fearless_simd::Fallback>;

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128")))]
impl Level for fearless_simd::Fallback {
    fn detected() -> Self {
        Self::new()
    }
}

/// As many lanes as a vector register of `S` holds.
#[derive(Clone, Copy)]
pub struct Wide<S>(PhantomData<S>);

/// Addresses from which `quads` quads lie inside `source`.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    source: &'a [Quad],
    addresses: [u32; 16],
    quads: u32,
}

#[kernel]
impl<S: Level> Wide<S> {
    pub(crate) fn divide(a: S::u32s, b: S::u32s) -> S::u32s {
        S::u32s::from_fn(S::detected(), |lane| a[lane] / b[lane].max(1))
    }

    /// One quarter of the lanes' quads, side by side.
    fn read_quarter(place: &Place<'_>, offset: u32, quarter: usize) -> S::u32s {
        let blocks = Self::WIDTH / 4;
        let broadcast = |block: usize| {
            let address = place.addresses[quarter * blocks + block] as usize + offset as usize;
            // SAFETY: `locate` left room for `quads` quads, and `read_quad` checked `offset`.
            let quad = unsafe { place.source.get_unchecked(address) };
            S::u32s::block_splat(u32x4::load_array_ref(S::detected(), quad))
        };
        let insert = |into: S::u32s, block: usize| {
            if block >= blocks {
                return into;
            }
            Self::from_bits(0xf << (4 * block)).0.select(broadcast(block), into)
        };
        insert(insert(insert(broadcast(0), 1), 2), 3)
    }
}

#[kernel]
impl<S: Level> Lanes for Wide<S> {
    type Source<'a> = &'a [Quad];
    type Place<'a> = Place<'a>;

    fn when<T: Value<Self>>(mask: Mask<Self>, otherwise: T, body: impl Fn(Mask<Self>) -> T) -> T {
        if mask.0.any_true() { mask.select(body(mask), otherwise) } else { otherwise }
    }

    fn repeat<T: Value<Self>>(
        mut mask: Mask<Self>,
        mut state: T,
        body: impl Fn(Mask<Self>, T) -> (T, Mask<Self>),
    ) -> T {
        while mask.0.any_true() {
            let (stepped, again) = body(mask, state);
            (state, mask) = (mask.select(stepped, state), mask & again);
        }
        state
    }

    fn locate<'a>(
        source: Self::Source<'a>,
        active: Mask<Self>,
        address: Uint<Self>,
        quads: u32,
    ) -> Self::Place<'a> {
        let last = source.len().checked_sub(quads as usize).expect("memory holds one value");
        let last = last.min(u32::MAX as usize) as u32;
        Place { source, addresses: Self::to_array(active.keep(address).min(last)), quads }
    }

    /// Loads whole quads and transposes them, which is several times faster than four gathers.
    fn read_quad(place: Place<'_>, offset: u32) -> [Uint<Self>; 4] {
        assert!(offset < place.quads);
        let quarter = |index: usize| Self::read_quarter(&place, offset, index);
        let (even_low, odd_low) = quarter(0).deinterleave(quarter(1));
        let (even_high, odd_high) = quarter(2).deinterleave(quarter(3));
        let ((x, z), (y, w)) = (even_low.deinterleave(even_high), odd_low.deinterleave(odd_high));
        [Uint(x), Uint(y), Uint(z), Uint(w)]
    }

    fn call<R>(body: impl FnOnce() -> R) -> R {
        outline::<S, R>(body)
    }
}

#[kernel]
impl<S: Level> Host for Wide<S> {
    const WIDTH: usize = S::u32s::LEN;
    type Vector = Self;

    fn read(words: &[u32]) -> Uint<Self> {
        Uint(S::u32s::from_slice(S::detected(), &words[..Self::WIDTH]))
    }
    fn write(value: Uint<Self>, words: &mut [u32]) {
        value.0.store_slice(&mut words[..Self::WIDTH]);
    }
    fn bits(mask: Mask<Self>) -> u32 {
        mask.0.to_bitmask() as u32
    }
    fn from_bits(bits: u32) -> Mask<Self> {
        Mask(S::mask32s::from_bitmask(S::detected(), bits.into()))
    }
    fn compress(value: Uint<Self>, keep: Mask<Self>, fill: Uint<Self>) -> Uint<Self> {
        Uint(value.0.compress_merge(keep.0, fill.0))
    }
    fn expand(value: Uint<Self>, places: Mask<Self>, into: Uint<Self>) -> Uint<Self> {
        Uint(value.0.expand_merge(places.0, into.0))
    }
    fn to_quads([x, y, z, w]: [Uint<Self>; 4]) -> [Quad; 16] {
        let ((even_low, even_high), (odd_low, odd_high)) =
            (x.0.interleave(z.0), y.0.interleave(w.0));
        let ((a, b), (c, d)) = (even_low.interleave(odd_low), even_high.interleave(odd_high));
        let mut quads = [[0; 4]; 16];
        for (quarter, vector) in [a, b, c, d].into_iter().enumerate() {
            Self::write(Uint(vector), &mut quads.as_flattened_mut()[quarter * Self::WIDTH..]);
        }
        quads
    }
    fn least_of_each(vector: impl Fn(usize) -> Uint<Self>) -> Uint<Self> {
        let join = |a: S::u32s, b: S::u32s| {
            let (even, odd) = a.deinterleave(b);
            even.min(odd)
        };
        let two = |first: usize| join(vector(first).0, vector(first + 1).0);
        let four = |first: usize| join(two(first), two(first + 2));
        let eight = |first: usize| join(four(first), four(first + 4));
        Uint(match Self::WIDTH {
            4 => four(0),
            8 => eight(0),
            _ => join(eight(0), eight(8)),
        })
    }
}

/// Without this boundary, a caller of the same level would inline the call again.
#[inline(never)]
fn outline<S: Level, R>(body: impl FnOnce() -> R) -> R {
    S::detected().vectorize(body)
}
