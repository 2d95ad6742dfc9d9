//! Compacted queues of lane values, a column for each word, so that stages run with full lanes.

use raywright_lanes::{Host, Mask, Uint, Value, kernel};

use super::WAVE;

/// A column has room for a whole vector past the last item. That also keeps columns from sharing
/// cache sets.
const COLUMN: usize = WAVE + 16;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Column([u32; COLUMN]);

/// Up to [`WAVE`] values of at most `WORDS` words.
pub struct Queue<const WORDS: usize> {
    columns: Box<[Column; WORDS]>,
    len: usize,
}

impl<const WORDS: usize> Queue<WORDS> {
    pub fn new() -> Self {
        Self { columns: Box::new([Column([0; COLUMN]); WORDS]), len: 0 }
    }
}

#[kernel]
impl<const WORDS: usize> Queue<WORDS> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends the lanes of `keep`.
    pub fn push<L: Host, T: Value<L>>(&mut self, keep: Mask<L>, value: T) {
        const { assert!(T::WORDS <= WORDS) };
        if L::bits(keep) == 0 {
            return;
        }
        let (start, mut column) = (self.len, 0);
        assert!(start <= WAVE);
        let mut put = |word: Uint<L>| {
            L::write(L::compress(word, keep, Uint::of(0)), &mut self.columns[column].0[start..]);
            column += 1;
        };
        value.to_words(&mut put);
        self.len += L::bits(keep).count_ones() as usize;
    }

    /// The values from `start` on, or their first words, and the lanes that hold one.
    pub fn get<L: Host, T: Value<L>>(&self, start: usize) -> (Mask<L>, T) {
        const { assert!(T::WORDS <= WORDS) };
        assert!(start <= WAVE);
        let mut column = 0;
        let mut next = || {
            column += 1;
            L::read(&self.columns[column - 1].0[start..])
        };
        (L::first(self.len - start), T::from_words(&mut next))
    }
}
