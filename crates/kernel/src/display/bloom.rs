//! The veil that a lens spreads around bright things.
//!
//! The picture is averaged into a coarse grid, blurred there, and read back smoothly. The cost does
//! not depend on how wide the veil is in pixels, and its look does not depend on the picture's size.

use raywright_lanes::{Float, Lanes, Mask, Memory, Uint, Value, kernel};

use super::BRIGHTEST;
use crate::camera::place;
use crate::film::Pixel;

/// The most cells along a side of the grid.
pub const CELLS: u32 = 128;
/// How far the veil reaches, in cells.
const REACH: u32 = 16;

/// A column and a row, or numbers of them.
type Pair<L> = (Uint<L>, Uint<L>);

/// Square cells over a picture, numbered in rows.
#[derive(Clone, Copy, Value)]
pub struct Grid<L: Lanes> {
    /// The picture's pixels across and down.
    size: Pair<L>,
    /// Pixels along a cell's side.
    side: Uint<L>,
    columns: Uint<L>,
    rows: Uint<L>,
}

#[kernel]
impl<L: Lanes> Grid<L> {
    /// The grid of a picture with this many pixels across and down.
    pub fn over((width, height): Pair<L>) -> Self {
        let side = (width.max(height) + (CELLS - 1)) / CELLS;
        let cells = |pixels: Uint<L>| (pixels + side - 1) / side;
        Self { size: (width, height), side, columns: cells(width), rows: cells(height) }
    }

    /// The number of cells.
    pub fn cells(&self) -> Uint<L> {
        self.columns * self.rows
    }

    /// The mean over a cell of `pixel`, which takes a column and a row.
    pub fn gather(
        &self,
        active: Mask<L>,
        cell: Uint<L>,
        pixel: impl Fn(Mask<L>, Pair<L>) -> Pixel<L>,
    ) -> Pixel<L> {
        let (column, row) = place(cell, self.columns);
        let low = (column * self.side, row * self.side);
        let high = ((low.0 + self.side).min(self.size.0), (low.1 + self.side).min(self.size.1));
        mean(active, low, high, |active, at| {
            let pixel = pixel(active, at);
            let radiance = pixel.radiance.map(|channel| channel.min(BRIGHTEST));
            (Pixel { radiance, ..pixel }, Float::of(1.0))
        })
    }

    /// A cell of the veil, from the [gathered](Self::gather) cells at the start of `gathered`.
    pub fn spread(&self, gathered: Memory<'_, L>, active: Mask<L>, cell: Uint<L>) -> Pixel<L> {
        let (column, row) = place(cell, self.columns);
        let low = (column.max(REACH) - REACH, row.max(REACH) - REACH);
        let high = ((column + (REACH + 1)).min(self.columns), (row + (REACH + 1)).min(self.rows));
        mean(active, low, high, |active, (x, y)| {
            // Glare falls with about the cube of the angle. The window hides where it is cut off.
            let squared = (x - column).to_float().squared() + (y - row).to_float().squared();
            let window = (1.0 - squared * (1.0 / (REACH * REACH) as f32)).max(0.0).squared();
            let core = squared.mul_add(0.25, 1.0);
            (gathered.load(active, y * self.columns + x), window / (core * core.sqrt()))
        })
    }

    /// The veil at a pixel, from the [spread](Self::spread) cells at `address`.
    pub fn veil(
        &self,
        memory: Memory<'_, L>,
        active: Mask<L>,
        address: Uint<L>,
        (x, y): Pair<L>,
    ) -> Pixel<L> {
        let between = |pixel: Uint<L>, cells: Uint<L>| {
            let at = ((pixel.to_float() + 0.5) / self.side.to_float() - 0.5).max(0.0);
            (at.to_uint(), (at.to_uint() + 1).min(cells - 1), at - at.floor())
        };
        let ((left, right, across), (top, bottom, down)) =
            (between(x, self.columns), between(y, self.rows));
        let line = |row: Uint<L>| {
            let start = address + row * self.columns;
            mix(memory.load(active, start + left), memory.load(active, start + right), across)
        };
        mix(line(top), line(bottom), down)
    }
}

/// `from` at `t = 0` and `to` at `t = 1`.
#[kernel]
pub(super) fn mix<L: Lanes>(from: Pixel<L>, to: Pixel<L>, t: Float<L>) -> Pixel<L> {
    Pixel { radiance: from.radiance.lerp(to.radiance, t), alpha: from.alpha.lerp(to.alpha, t) }
}

/// The weighted mean of `sample` from `low` up to, and not including, `high`.
#[kernel]
fn mean<L: Lanes>(
    active: Mask<L>,
    low: Pair<L>,
    high: Pair<L>,
    sample: impl Fn(Mask<L>, Pair<L>) -> (Pixel<L>, Float<L>),
) -> Pixel<L> {
    let step = |active, ((x, y), sum, total): (Pair<L>, Pixel<L>, Float<L>)| {
        let (pixel, weight) = sample(active, (x, y));
        let sum = Pixel {
            radiance: pixel.radiance.mul_add(weight, sum.radiance),
            alpha: pixel.alpha.mul_add(weight, sum.alpha),
        };
        let next = (x + 1).lt(high.0).select((x + 1, y), (low.0, y + 1));
        ((next, sum, total + weight), next.1.lt(high.1))
    };
    let (_, sum, total) = active.repeat(Mask::all(), (low, Pixel::zero(), Float::of(0.0)), step);
    Pixel { radiance: sum.radiance / total, alpha: sum.alpha / total }
}
