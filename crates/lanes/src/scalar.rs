//! The form with one lane: for packing data, for tests, and for stepping through in a debugger.

use crate::wide::Baseline;
use crate::{Float, Host, Lanes, Mask, Quad, Uint, Value, kernel};

/// One lane.
#[derive(Clone, Copy, Debug)]
pub struct Scalar;

#[kernel]
impl Lanes for Scalar {
    type Source<'a> = &'a [Quad];
    type Place<'a> = &'a [Quad];

    fn when<T: Value<Self>>(mask: Mask<Self>, otherwise: T, body: impl Fn(Mask<Self>) -> T) -> T {
        if mask.0 { body(mask) } else { otherwise }
    }

    fn repeat<T: Value<Self>>(
        mut mask: Mask<Self>,
        mut state: T,
        body: impl Fn(Mask<Self>, T) -> (T, Mask<Self>),
    ) -> T {
        while mask.0 {
            (state, mask) = body(mask, state);
        }
        state
    }

    fn locate<'a>(
        source: Self::Source<'a>,
        active: Mask<Self>,
        address: Uint<Self>,
        quads: u32,
    ) -> Self::Place<'a> {
        &source[(active.keep(address).0 as usize).min(source.len() - quads as usize)..]
    }

    fn read_quad(place: &[Quad], offset: u32) -> [Uint<Self>; 4] {
        place[offset as usize].map(Uint)
    }
}

#[kernel]
impl Host for Scalar {
    const WIDTH: usize = 1;
    type Vector = Baseline;

    fn read(words: &[u32]) -> Uint<Self> {
        Uint(words[0])
    }
    fn write(value: Uint<Self>, words: &mut [u32]) {
        words[0] = value.0;
    }
    fn bits(mask: Mask<Self>) -> u32 {
        mask.0.into()
    }
    fn from_bits(bits: u32) -> Mask<Self> {
        Mask(bits & 1 == 1)
    }
    fn compress(value: Uint<Self>, keep: Mask<Self>, fill: Uint<Self>) -> Uint<Self> {
        keep.select(value, fill)
    }
    fn expand(value: Uint<Self>, places: Mask<Self>, into: Uint<Self>) -> Uint<Self> {
        places.select(value, into)
    }
    fn to_quads(words: [Uint<Self>; 4]) -> [Quad; 16] {
        let mut quads = [[0; 4]; 16];
        quads[0] = words.map(|word| word.0);
        quads
    }
    fn least_of_each(vector: impl Fn(usize) -> Uint<Self>) -> Uint<Self> {
        vector(0)
    }
}

macro_rules! plain {
    ($($type:ident $plain:ty),*) => {$(
        #[kernel]
        impl $type<Scalar> {
            /// The plain value.
            pub fn get(self) -> $plain {
                self.0
            }
        }
    )*};
}

plain!(Float f32, Uint u32, Mask bool);
