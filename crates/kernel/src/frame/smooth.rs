//! Anti-aliasing from one picture: a pixel on a stair is blended with its neighbour across the edge, by
//! where along the step it lies (Reshetov 2009; Lottes 2009).

use raywright_lanes::{Float, Lanes, Mask, Uint, kernel};

use super::plane::{Canvas, FINISHED, PICTURE};
use super::{Spot, index_in};
use crate::film::Pixel;

/// The most pixels that a step is followed each way.
const REACH: u32 = 12;
/// The least contrast, as a share of the brighter side, that is an edge.
const EDGE: f32 = 0.12;
/// From this many samples on, their own jitter does better.
const FADES_AT: f32 = 4.0;

#[kernel(call)]
pub(super) fn smooth<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let own: Pixel<L> = spot.own(canvas, PICTURE);
    let pixel_at = |active: Mask<L>, right: Uint<L>, down: Uint<L>| {
        let (is_inside, index) = index_in(spot.frame.size, spot.x + right, spot.y + down);
        is_inside.select(canvas.read(PICTURE, active & is_inside, index), own)
    };
    let level = |pixel: Pixel<L>| (pixel.radiance.mean() + 0.25 * pixel.alpha).safe_sqrt();
    let beside = |right: i32, down: i32| {
        level(pixel_at(spot.active, Uint::of(right as u32), Uint::of(down as u32)))
    };
    let (centre, left, right, above, below) =
        (level(own), beside(-1, 0), beside(1, 0), beside(0, -1), beside(0, 1));
    let high = centre.max(left).max(right).max(above.max(below));
    let contrast = high - centre.min(left).min(right).min(above.min(below));
    let strength = 1.0 - spot.uniforms.batch.held.to_float() * (1.0 / (FADES_AT - 1.0));
    let smoothed =
        spot.active.when(contrast.gt(0.5 * EDGE * high) & strength.gt(0.0), own, |active| {
            let corners = [beside(-1, -1), beside(1, -1), beside(-1, 1), beside(1, 1)];
            let bend = |a: Float<L>, middle: Float<L>, b: Float<L>| (a + b - 2.0 * middle).abs();
            let lies_flat = (2.0 * bend(above, centre, below)
                + bend(corners[0], left, corners[2])
                + bend(corners[1], right, corners[3]))
            .ge(2.0 * bend(left, centre, right)
                + bend(corners[0], above, corners[1])
                + bend(corners[2], below, corners[3]));
            let (before, after) = lies_flat.select((above, below), (left, right));
            let (side, other) = (before - centre)
                .abs()
                .gt((after - centre).abs())
                .select((Uint::of(u32::MAX), before), (Uint::of(1), after));
            let at = |active, along: Uint<L>, across: Uint<L>| {
                let (right, down) = lies_flat.select((along, across), (across, along));
                pixel_at(active, right, down)
            };
            // The length of the step one way, and whether the edge then moves into this pixel's row.
            let follow = |way: u32| {
                let step = |active, (length, _): (Uint<L>, Float<L>)| {
                    let along = (length + 1) * way;
                    let change = level(at(active, along, Uint::of(0)))
                        + level(at(active, along, side))
                        - centre
                        - other;
                    (
                        (length + 1, change),
                        change.abs().lt(0.5 * (other - centre).abs()) & (length + 1).lt(REACH),
                    )
                };
                let (length, change) =
                    active.repeat(Mask::all(), (Uint::of(0), Float::of(0.0)), step);
                (
                    length.to_float() - 0.5,
                    (change * (other - centre)).gt(0.5 * (other - centre).squared()),
                )
            };
            let (back, ahead) = (follow(u32::MAX), follow(1));
            let (nearer, is_cut) = back.0.lt(ahead.0).select(back, ahead);
            let share = is_cut
                .keep(0.5 - nearer / (back.0 + ahead.0))
                .max(nearer.lt(1.0).keep(Float::of(0.125)))
                * strength;
            let other = at(active, Uint::of(0), side);
            Pixel {
                radiance: own.radiance.lerp(other.radiance, share),
                alpha: own.alpha.lerp(other.alpha, share),
            }
        });
    canvas.write(FINISHED, smoothed);
}
