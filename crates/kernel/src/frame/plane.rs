//! The planes of a canvas. Those that are never needed together share their storage.

use std::ops::Range;

use raywright_lanes::{Lanes, Mask, Uint, Value, kernel};

/// One value for each pixel, in one or more *sheets* of a quad a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plane {
    first: usize,
    count: usize,
}

impl Plane {
    /// Its sheets.
    #[inline(always)]
    pub fn sheets(self) -> Range<usize> {
        self.first..self.first + self.count
    }

    /// The first or the second half of its sheets.
    #[inline(always)]
    pub const fn half(self, index: usize) -> Self {
        Self { first: self.first + index * self.count / 2, count: self.count / 2 }
    }

    const fn then(self, count: usize) -> Self {
        Self { first: self.first + self.count, count }
    }
}

/// A ray. One with no reach is not traced.
pub const RAY: Plane = Plane { first: 0, count: 2 };
/// What it hit.
pub const HIT: Plane = RAY.then(1);
pub(super) const CHAIN: Plane = HIT.then(1);
/// The guides' [`Albedo`](super::Albedo).
pub const ALBEDO: Plane = CHAIN.then(1);
/// Their [`Normal`](super::Normal).
pub const NORMAL: Plane = ALBEDO.then(1);
pub(super) const GUIDE: Plane = NORMAL.then(1);
/// The two signals that a level of the wavelet reads.
pub const SIGNALS: Plane = GUIDE.then(2);
/// Those that it writes.
pub const SIFTED: Plane = SIGNALS.then(2);
/// The two signals before any filter.
pub const FRESH: Plane = SIFTED.then(2);
/// A film's pixels.
pub const PICTURE: Plane = FRESH.then(1);
/// Their tallies.
pub const TALLY: Plane = PICTURE.then(1);
/// What the last step makes of those pixels.
pub const FINISHED: Plane = CHAIN;
/// A frame's light.
pub(super) const LIGHT: Plane = FRESH.half(0);

/// The sheets of a canvas without history.
pub const PLAIN_SHEETS: usize = TALLY.then(0).first;

/// Of a path's [`Tap`](crate::path::Tap): what its first step saw.
pub const SEEN: Plane = GUIDE;
/// Its first light sample, unless that was blocked.
pub const DIRECT: Plane = SIGNALS.half(0);
/// Its [`Scatter`](crate::path::Scatter).
pub const SCATTER: Plane = SIGNALS.half(1);
/// Where its second step landed.
pub const LANDING: Plane = SIFTED.half(0);
/// Its whole sample.
pub const TOTAL: Plane = SIFTED.half(1);
/// What tracing paths writes, in the order that back ends keep.
pub const TAPS: [Plane; 6] = [HIT, SEEN, DIRECT, SCATTER, LANDING, TOTAL];

pub(super) const IF_BLOCKED: Plane = TALLY;
pub(super) const GLOW: Plane = PICTURE;
pub(super) const ORIGIN: Plane = TALLY.then(1);
pub(super) const MOTION: Plane = ORIGIN.then(1);
pub(super) const PLACE: Plane = MOTION.then(1);
pub(super) const PLACE_BEFORE: Plane = PLACE.then(1);
pub(super) const ANCHOR: Plane = PLACE_BEFORE.then(1);
pub(super) const ANCHOR_BEFORE: Plane = ANCHOR.then(1);
pub(super) const HISTORY: Plane = ANCHOR_BEFORE.then(4);
pub(super) const HISTORY_BEFORE: Plane = HISTORY.then(4);
pub(super) const RESERVOIR: Plane = HISTORY_BEFORE.then(2);
pub(super) const RESERVOIR_BEFORE: Plane = RESERVOIR.then(2);
/// The pixels that are shown. From here on, sheets have the output's size.
pub const SHOWN: Plane = RESERVOIR_BEFORE.then(1);
pub(super) const KEPT: Plane = SHOWN.then(1);
pub(super) const KEPT_BEFORE: Plane = KEPT.then(1);

/// The sheets of a canvas with history.
pub const SHEETS: usize = KEPT_BEFORE.then(0).first;

/// The planes that change places between frames.
pub const AGEING: [(Plane, Plane); 5] = [
    (PLACE, PLACE_BEFORE),
    (ANCHOR, ANCHOR_BEFORE),
    (HISTORY, HISTORY_BEFORE),
    (RESERVOIR, RESERVOIR_BEFORE),
    (KEPT, KEPT_BEFORE),
];

/// A back end's planes.
pub trait Canvas<L: Lanes> {
    /// One sheet's quad for each active lane's `pixel`.
    fn read_quad(&self, sheet: usize, active: Mask<L>, pixel: Uint<L>) -> [Uint<L>; 4];

    /// Overwrites one sheet's quad for each lane's own pixel.
    fn write_quad(&mut self, sheet: usize, quad: [Uint<L>; 4]);

    /// Whether the step may end here, because no lane `has_work`.
    fn is_idle(&self, has_work: Mask<L>) -> bool;

    /// The value at each active lane's `pixel`. Other lanes get that of some pixel.
    #[kernel]
    fn read<T: Value<L>>(&self, plane: Plane, active: Mask<L>, pixel: Uint<L>) -> T {
        debug_assert!(T::QUADS as usize <= plane.count);
        T::from_quads(|quad| self.read_quad(plane.first + quad as usize, active, pixel))
    }

    /// Overwrites the value of each lane's own pixel. It must not be called inside a branch.
    #[kernel]
    fn write<T: Value<L>>(&mut self, plane: Plane, value: T) {
        const { assert!(T::QUADS <= 2) };
        debug_assert!(T::QUADS as usize <= plane.count);
        let (mut quads, mut count) = ([[Uint::of(0); 4]; 2], 0);
        let mut put = |word: Uint<L>| {
            quads[count / 4][count % 4] = word;
            count += 1;
        };
        value.to_words(&mut put);
        self.write_quad(plane.first, quads[0]);
        if const { T::QUADS > 1 } {
            self.write_quad(plane.first + 1, quads[1]);
        }
    }
}
