//! Compound lane values: how they blend, how they are packed, and how they are loaded.

use crate::{Float, Lanes, Mask, Quad, Scalar, Uint, kernel};

/// Anything made of floats, integers and masks. Derive it for structs.
///
/// The words are the one layout of a value: in packed scene data, in queues and in uniforms.
pub trait Value<L: Lanes>: Copy {
    /// The number of words.
    const WORDS: usize;
    /// The number of quads that hold the words.
    const QUADS: u32 = Self::WORDS.div_ceil(4) as u32;

    /// `yes` where `mask` holds and `no` elsewhere.
    fn blend(mask: Mask<L>, yes: Self, no: Self) -> Self;
    /// Takes `WORDS` words from `next`.
    fn from_words(next: &mut impl FnMut() -> Uint<L>) -> Self;
    /// Gives `WORDS` words to `put`.
    fn to_words(self, put: &mut impl FnMut(Uint<L>));

    /// Takes its words from the quads that `read` gives.
    ///
    /// Reading as each word is taken would inline `read` for every word, and double the time of a build.
    #[kernel]
    fn from_quads(read: impl Fn(u32) -> [Uint<L>; 4]) -> Self {
        const { assert!(Self::QUADS <= 20) };
        let (mut quads, mut count) = ([read(0); 20], 0);
        macro_rules! unrolled {
            ($($index:literal)*) => {$(
                if const { $index < Self::QUADS } {
                    quads[$index] = read($index);
                }
            )*};
        }
        unrolled!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
        let mut next = || {
            count += 1;
            quads[(count - 1) / 4][(count - 1) % 4]
        };
        Self::from_words(&mut next)
    }

    /// Every number 0 and every mask false.
    #[kernel]
    fn zero() -> Self {
        let zero = Uint::of(0);
        Self::from_words(&mut core::convert::identity(|| zero))
    }
}

#[kernel]
impl<L: Lanes> Value<L> for Uint<L> {
    const WORDS: usize = 1;
    fn blend(mask: Mask<L>, yes: Self, no: Self) -> Self {
        Self(L::uint_select(mask.0, yes.0, no.0))
    }
    fn from_words(next: &mut impl FnMut() -> Uint<L>) -> Self {
        (*next)()
    }
    fn to_words(self, put: &mut impl FnMut(Uint<L>)) {
        (*put)(self);
    }
}

#[kernel]
impl<L: Lanes> Value<L> for Float<L> {
    const WORDS: usize = 1;
    fn blend(mask: Mask<L>, yes: Self, no: Self) -> Self {
        Self(L::float_select(mask.0, yes.0, no.0))
    }
    fn from_words(next: &mut impl FnMut() -> Uint<L>) -> Self {
        Self::from_bits((*next)())
    }
    fn to_words(self, put: &mut impl FnMut(Uint<L>)) {
        (*put)(self.to_bits());
    }
}

#[kernel]
impl<L: Lanes> Value<L> for Mask<L> {
    const WORDS: usize = 1;
    fn blend(mask: Mask<L>, yes: Self, no: Self) -> Self {
        (mask & yes) | (!mask & no)
    }
    fn from_words(next: &mut impl FnMut() -> Uint<L>) -> Self {
        (*next)().ne(0)
    }
    fn to_words(self, put: &mut impl FnMut(Uint<L>)) {
        (*put)(self.keep(Uint::of(1)));
    }
}

macro_rules! tuple {
    ($($type:ident $field:tt),*) => {
        #[kernel]
        impl<L: Lanes, $($type: Value<L>),*> Value<L> for ($($type,)*) {
            const WORDS: usize = 0 $(+ $type::WORDS)*;
            fn blend(mask: Mask<L>, yes: Self, no: Self) -> Self {
                ($($type::blend(mask, yes.$field, no.$field),)*)
            }
            fn from_words(next: &mut impl FnMut() -> Uint<L>) -> Self {
                ($($type::from_words(next),)*)
            }
            fn to_words(self, put: &mut impl FnMut(Uint<L>)) {
                $(self.$field.to_words(put);)*
            }
        }
    };
}

tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);

/// The quads of `value`, as [`Memory::load`] reads them.
pub fn pack<T: Value<Scalar>>(value: T, quads: &mut Vec<Quad>) {
    let start = quads.len();
    quads.resize(start + T::QUADS as usize, [0; 4]);
    let (words, mut count) = (quads[start..].as_flattened_mut(), 0);
    value.to_words(&mut |word| {
        words[count] = word.get();
        count += 1;
    });
}

/// The words of `value`, padded with zeros to the length `N`.
pub fn words<T: Value<Scalar>, const N: usize>(value: T) -> [u32; N] {
    const { assert!(T::WORDS <= N) };
    let (mut words, mut count) = ([0; N], 0);
    value.to_words(&mut |word| {
        words[count] = word.get();
        count += 1;
    });
    words
}

/// `value` in every lane of another form. `Wide` must be the same type as `T` but for its form.
#[kernel]
pub fn broadcast<L: Lanes, Wide: Value<L>, T: Value<Scalar>>(value: T) -> Wide {
    const { assert!(T::WORDS == Wide::WORDS) };
    let mut words = words::<T, 128>(value).into_iter();
    let mut next = || Uint::of(words.next().unwrap_or(0));
    Wide::from_words(&mut next)
}

/// Read-only packed data, addressed in quads.
#[derive(Clone, Copy)]
pub struct Memory<'a, L: Lanes>(pub L::Source<'a>);

#[kernel]
impl<L: Lanes> Memory<'_, L> {
    /// The value that starts at each active lane's `address`.
    ///
    /// Other lanes read address 0. On the CPU an address past the end reads the end.
    pub fn load<T: Value<L>>(self, active: Mask<L>, address: Uint<L>) -> T {
        let place = L::locate(self.0, active, address, T::QUADS);
        T::from_quads(|quad| L::read_quad(place, quad))
    }

    /// Word `index` of the array that starts at `address`.
    pub fn load_word(self, active: Mask<L>, address: Uint<L>, index: Uint<L>) -> Uint<L> {
        let (a, b, c, d) = self.load(active, address + (index >> 2));
        let odd = index.has(1);
        index.has(2).select(odd.select(d, c), odd.select(b, a))
    }
}
