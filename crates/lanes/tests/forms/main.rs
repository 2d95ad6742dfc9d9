//! Each operation, branch, loop and load gives the same result in all three forms.

mod shader;

use std::f32::consts::TAU;

use raywright_lanes::{Float, Host, Isa, Job, Lanes, Mask, Memory, Quad, Uint, Value, kernel};

/// Two floats and two integers.
#[derive(Clone, Copy, Value)]
struct Input<L: Lanes> {
    x: Float<L>,
    y: Float<L>,
    m: Uint<L>,
    n: Uint<L>,
}

/// Not a multiple of any width, so that the last vector has dead lanes.
const INPUTS: usize = 203;

fn inputs() -> Vec<Quad> {
    let mut state = 0x2545_f491_u32;
    let mut next = move || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        state ^ (state >> 15)
    };
    let float = |bits: u32| ((bits >> 8) as f32 / (1 << 21) as f32 - 4.0).to_bits();
    let mut all = vec![
        [1f32.to_bits(), 1f32.to_bits(), 0, 0],
        [(-2f32).to_bits(), 0.5f32.to_bits(), u32::MAX, 1],
        [0.25f32.to_bits(), (-3f32).to_bits(), 7, 7],
    ];
    all.resize_with(INPUTS, || [float(next()), float(next()), next(), next() >> (next() % 32)]);
    all
}

enum Expected {
    Bits(u32),
    Near(f32),
}

/// Each case is a kernel expression, and what it should give in plain Rust.
macro_rules! cases {
    (|$active:ident, $memory:ident, $x:ident, $y:ident, $m:ident, $n:ident, $all:ident|
     $($name:literal: $kernel:expr => $plain:expr;)*) => {
        #[kernel]
        fn compute<L: Lanes>(
            $active: Mask<L>,
            $memory: Memory<'_, L>,
            input: Input<L>,
        ) -> Vec<Uint<L>> {
            let Input { x: $x, y: $y, m: $m, n: $n } = input;
            let mut words = Vec::new();
            let mut put = |word| words.push(word);
            $($kernel.to_words(&mut put);)*
            words
        }

        fn expected($all: &[Quad], index: usize) -> Vec<(&'static str, Expected)> {
            use Expected::{Bits, Near};
            let [$x, $y, $m, $n] = $all[index];
            let ($x, $y) = (f32::from_bits($x), f32::from_bits($y));
            vec![$(($name, $plain)),*]
        }
    };
}

cases! { |active, memory, x, y, m, n, all|
    "add": (x + y) => Near(x + y);
    "sub": (1.5 - x) => Near(1.5 - x);
    "mul": (x * y) => Near(x * y);
    "div": (x / y) => Near(x / y);
    "mul_add": x.mul_add(y, 20.0) => Near(x * y + 20.0);
    "neg": (-x) => Bits((-x).to_bits());
    "abs": x.abs() => Bits(x.abs().to_bits());
    "sqrt": x.safe_sqrt() => Near(x.max(0.0).sqrt());
    "floor": x.floor() => Bits(x.floor().to_bits());
    "min": x.min(y) => Bits(x.min(y).to_bits());
    "max": x.max(y) => Bits(x.max(y).to_bits());
    "clamp": x.clamp(-1.0, 2.0) => Bits(x.clamp(-1.0, 2.0).to_bits());
    "lerp": x.lerp(y, Float::of(0.25)) => Near(0.75 * x + 0.25 * y);
    "sign": x.times_sign_of(y) => Bits((x * y.signum()).to_bits());
    "lt": x.lt(y) => Bits((x < y).into());
    "le": x.le(y) => Bits((x <= y).into());
    "gt": x.gt(y) => Bits((x > y).into());
    "ge": x.ge(y) => Bits((x >= y).into());
    "eq": x.eq(y) => Bits((x == y).into());
    "ne": x.ne(y) => Bits((x != y).into());
    "finite": Float::from_bits(m).is_finite() => Bits(f32::from_bits(m).is_finite().into());
    "to_uint": (x.abs() * 1024.0).to_uint() => Bits((x.abs() * 1024.0) as u32);
    "sin": (x * 0.25).sin_cos_turns().0 => Near((x * 0.25 * TAU).sin());
    "cos": (x * 0.25).sin_cos_turns().1 => Near((x * 0.25 * TAU).cos());
    "atan2": y.atan2(x) => Near(y.atan2(x));
    "exp2": (x * 8.0).exp2() => Near((x * 8.0).exp2());
    "log2": x.abs().log2() => Near(x.abs().log2());

    "uint add": (m + n) => Bits(m.wrapping_add(n));
    "uint sub": (m - n) => Bits(m.wrapping_sub(n));
    "uint mul": (m * n) => Bits(m.wrapping_mul(n));
    "uint div": (m / n) => Bits(m / n.max(1));
    "and": (m & n) => Bits(m & n);
    "or": (m | n) => Bits(m | n);
    "xor": (m ^ n) => Bits(m ^ n);
    "shl": (m << (n & 31)) => Bits(m << (n & 31));
    "shr": (m >> (n & 31)) => Bits(m >> (n & 31));
    "reverse": m.reverse_bits() => Bits(m.reverse_bits());
    "uint min": m.min(n) => Bits(m.min(n));
    "uint max": m.max(n) => Bits(m.max(n));
    "uint lt": m.lt(n) => Bits((m < n).into());
    "uint le": m.le(n) => Bits((m <= n).into());
    "uint eq": m.eq(n) => Bits((m == n).into());
    "to_float": m.to_float() => Near(m as i32 as f32);

    "mask and": (m.has(1) & n.has(1)) => Bits(m & n & 1);
    "mask or": (m.has(1) | n.has(1)) => Bits((m | n) & 1);
    "mask xor": (m.has(1) ^ n.has(1)) => Bits((m ^ n) & 1);
    "mask not": (!m.has(1)) => Bits(!m & 1);
    "select": m.has(2).select(x, y) => Bits(if m & 2 > 0 { x } else { y }.to_bits());
    "keep": m.has(2).keep(n) => Bits(if m & 2 > 0 { n } else { 0 });

    "load_word": memory.load_word(active, Uint::of(3), m & 255)
        => Bits(all.as_flattened()[12 + (m & 255) as usize]);
    "load across quads": memory.load::<(Input<L>, Input<L>)>(active, n & 127).1.m
        => Bits(all[(n & 127) as usize + 1][2]);
    "wild addresses in dead lanes": load_if_in_range(active, memory, n)
        => Bits(all.get(n as usize).map_or(9, |quad| quad[3]));
    "NaN and endless loops in dead lanes": halvings(active, x)
        => Bits(if x > 0.0 { (x.sqrt() * 100.0).log2().ceil() as u32 } else { 77 });
    "values that leave nested loops at different turns": nested_sum(active, m & 7, n & 3)
        => Bits((1..=m & 7).map(|outer| outer * (outer + (n & 3))).sum());
}

#[kernel]
fn load_if_in_range<L: Lanes>(active: Mask<L>, memory: Memory<'_, L>, address: Uint<L>) -> Uint<L> {
    active.branch(
        address.lt(INPUTS as u32),
        |active| memory.load::<Input<L>>(active, address).n,
        |_| Uint::of(9),
    )
}

/// The loop would never end for the NaN that a negative `x` gives.
#[kernel]
fn halvings<L: Lanes>(active: Mask<L>, x: Float<L>) -> Uint<L> {
    let start = (x.sqrt() * 100.0, Uint::of(0));
    active.when(x.gt(0.0), Uint::of(77), |active| {
        let step = |_, (left, count): (Float<L>, Uint<L>)| ((left * 0.5, count + 1), !left.le(2.0));
        active.repeat(!start.0.le(1.0), start, step).1
    })
}

#[kernel]
fn nested_sum<L: Lanes>(active: Mask<L>, turns: Uint<L>, extra: Uint<L>) -> Uint<L> {
    let outer = |active: Mask<L>, (turn, sum): (Uint<L>, Uint<L>)| {
        let inner = |_, (left, sum): (Uint<L>, Uint<L>)| ((left - 1, sum + turn), left.gt(1));
        ((turn + 1, active.repeat(Mask::all(), (turn + extra, sum), inner).1), turn.lt(turns))
    };
    active.repeat(turns.gt(0), (Uint::of(1), Uint::of(0)), outer).1
}

fn assert_as_expected(form: &str, results: &[Vec<u32>]) {
    let all = inputs();
    assert_eq!(results.len(), INPUTS);
    for (index, found) in results.iter().enumerate() {
        let expected = expected(&all, index);
        assert_eq!(found.len(), expected.len());
        for (&found, (name, expected)) in found.iter().zip(expected) {
            let agrees = match expected {
                Expected::Bits(bits) => found == bits,
                Expected::Near(value) => {
                    (f32::from_bits(found) - value).abs() <= 2e-6 * value.abs().max(1.0)
                }
            };
            assert!(agrees, "{form}: {name} of {:x?} gave {found:x}", all[index]);
        }
    }
}

struct OnHost;

#[kernel]
impl Job for OnHost {
    type Output = Vec<Vec<u32>>;

    fn run<L: Host>(self) -> Self::Output {
        let (all, mut results) = (inputs(), Vec::new());
        for start in (0..INPUTS).step_by(L::WIDTH) {
            let (active, memory) = (L::first(INPUTS - start), Memory::<L>(&all));
            let input = memory.load(active, L::lane_numbers() + start as u32);
            let words = compute(active, memory, input);
            for lane in 0..L::WIDTH.min(INPUTS - start) {
                results.push(words.iter().map(|&word| L::to_array(word)[lane]).collect());
            }
        }
        results
    }
}

#[test]
fn scalar_and_wide_forms_match_plain_rust() {
    for isa in Isa::available() {
        assert_as_expected(isa.name(), &isa.run(OnHost));
    }
}

#[test]
fn the_recorded_form_matches_plain_rust() {
    let results = shader::run(&inputs(), |memory, index| {
        compute(Mask::all(), memory, memory.load(Mask::all(), index))
    });
    if let Some(results) = results {
        assert_as_expected("recorded", &results);
    }
}

struct MoveLanes;

#[kernel]
impl Job for MoveLanes {
    type Output = ();

    fn run<L: Host>(self) {
        for bits in [0, 1, 0b1010, 0x8001, 0x5a5a, 0xffff] {
            let (mask, numbers, fill) = (L::from_bits(bits), L::lane_numbers(), Uint::of(99));
            let chosen: Vec<u32> = (0..L::WIDTH as u32).filter(|i| bits >> i & 1 > 0).collect();
            let packed = L::compress(numbers, mask, fill);
            let lanes = L::to_array(packed);
            assert_eq!(lanes[..chosen.len()], chosen);
            assert!(lanes[chosen.len()..L::WIDTH].iter().all(|&lane| lane == 99));
            let restored = L::to_array(L::expand(packed, mask, fill));
            assert_eq!(restored, L::to_array(mask.select(numbers, fill)));
        }
        let words = [0, 1, 2, 3].map(|word| L::lane_numbers() * 4 + word);
        assert!(L::to_quads(words)[..L::WIDTH].concat().into_iter().eq(0..4 * L::WIDTH as u32));
        let least = L::least_of_each(|i| (L::lane_numbers() ^ i as u32) + 10 * i as u32);
        assert_eq!(L::to_array(least), L::to_array(L::lane_numbers() * 10));
    }
}

#[test]
fn lanes_are_compressed_expanded_and_reduced() {
    Isa::available().into_iter().for_each(|isa| isa.run(MoveLanes));
}
