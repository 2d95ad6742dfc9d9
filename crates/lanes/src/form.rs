//! What each form supplies beyond arithmetic: control flow, loads, and access to its lanes.

use crate::operations::Operations;
use crate::{Mask, Uint, Value};

/// Four words, the unit in which packed data is addressed and loaded.
pub type Quad = [u32; 4];

/// A form in which kernels run. Kernels use [`Mask`]'s and [`Memory`](crate::Memory)'s methods, not
/// these.
pub trait Lanes: Operations {
    /// Where quads come from: a slice, or the name of a WGSL `fn(u32) -> vec4u`.
    type Source<'a>: Copy;
    /// Each lane's address, checked.
    type Place<'a>: Copy;

    /// `body`'s result in the lanes of `mask`, and `otherwise` in the rest.
    fn when<T: Value<Self>>(mask: Mask<Self>, otherwise: T, body: impl Fn(Mask<Self>) -> T) -> T;

    /// Runs `body` in the lanes of `mask`, and again in those for which it returns true.
    fn repeat<T: Value<Self>>(
        mask: Mask<Self>,
        state: T,
        body: impl Fn(Mask<Self>, T) -> (T, Mask<Self>),
    ) -> T;

    /// Checks that `quads` quads can be read at `address`.
    fn locate<'a>(
        source: Self::Source<'a>,
        active: Mask<Self>,
        address: Uint<Self>,
        quads: u32,
    ) -> Self::Place<'a>;

    /// One of the quads that were located.
    fn read_quad(place: Self::Place<'_>, offset: u32) -> [Uint<Self>; 4];

    /// Runs `body` as a function of its own, compiled for this form's instructions.
    #[inline(never)]
    fn call<R>(body: impl FnOnce() -> R) -> R {
        body()
    }
}

/// A form that computes on this processor, so that its lanes can be read and written.
pub trait Host: for<'a> Lanes<Source<'a> = &'a [Quad]> {
    /// The number of lanes: 1, 4, 8 or 16.
    const WIDTH: usize;
    /// This form, or the narrowest SIMD one if this is scalar.
    type Vector: Host;

    /// The first `WIDTH` of `words`.
    fn read(words: &[u32]) -> Uint<Self>;
    /// Overwrites the first `WIDTH` of `words`.
    fn write(value: Uint<Self>, words: &mut [u32]);
    /// Bit `i` is lane `i`.
    fn bits(mask: Mask<Self>) -> u32;
    /// Lane `i` is bit `i`.
    fn from_bits(bits: u32) -> Mask<Self>;
    /// Moves the lanes of `keep` to the front, in order. The rest become `fill`'s.
    fn compress(value: Uint<Self>, keep: Mask<Self>, fill: Uint<Self>) -> Uint<Self>;
    /// `into`, with the lanes of `places` replaced by the first lanes of `value`, in order.
    fn expand(value: Uint<Self>, places: Mask<Self>, into: Uint<Self>) -> Uint<Self>;
    /// Lane `i` is the least of the lanes of `vector(i)`.
    fn least_of_each(vector: impl Fn(usize) -> Uint<Self>) -> Uint<Self>;

    /// Each lane's four words side by side, padded with zeros.
    fn to_quads(words: [Uint<Self>; 4]) -> [Quad; 16];

    /// Each lane's own number.
    #[inline(always)]
    fn lane_numbers() -> Uint<Self> {
        Self::read(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    /// The first `count` lanes, or all if there are fewer.
    #[inline(always)]
    fn first(count: usize) -> Mask<Self> {
        Self::from_bits((1 << count.min(Self::WIDTH)) - 1)
    }

    /// The lanes as an array, padded with zeros.
    #[inline(always)]
    fn to_array(value: Uint<Self>) -> [u32; 16] {
        let mut words = [0; 16];
        Self::write(value, &mut words);
        words
    }
}
