//! Moving values between lanes and arrays with a quad for each.

use raywright_lanes::{Host, Mask, Memory, Quad, Uint, Value, kernel};

use crate::cpu::lanes_of;

/// The values of `quads` from `start` on, and the lanes that hold one.
#[kernel]
pub fn load<L: Host, T: Value<L>>(quads: &[Quad], start: usize) -> (Mask<L>, T) {
    let active = L::first(quads.len() - start);
    (active, Memory(quads).load(active, L::lane_numbers() + start as u32))
}

/// Each lane's quad of `value`, which has at most four words.
#[kernel]
pub fn quads<L: Host, T: Value<L>>(value: T) -> [Quad; 16] {
    const { assert!(T::WORDS <= 4) };
    let (mut words, mut index) = ([Uint::of(0); 4], 0);
    let mut put = |word: Uint<L>| {
        words[index] = word;
        index += 1;
    };
    value.to_words(&mut put);
    L::to_quads(words)
}

/// Overwrites `out` from `start` on with as many lanes as fit.
#[kernel]
pub fn store<L: Host, T: Value<L>>(value: T, out: &mut [Quad], start: usize) {
    let count = L::WIDTH.min(out.len() - start);
    out[start..start + count].copy_from_slice(&quads(value)[..count]);
}

/// Writes each active lane of `value` to its own `address` in `out`.
#[kernel(call)]
pub fn scatter<L: Host, T: Value<L>>(
    active: Mask<L>,
    value: T,
    out: &mut [Quad],
    address: Uint<L>,
) {
    let (out, addresses, mut index) = (out.as_flattened_mut(), L::to_array(address), 0);
    let mut put = |word: Uint<L>| {
        let words = L::to_array(word);
        lanes_of(L::bits(active))
            .for_each(|lane| out[4 * addresses[lane] as usize + index] = words[lane]);
        index += 1;
    };
    value.to_words(&mut put);
}
