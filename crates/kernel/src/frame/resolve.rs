//! Temporal anti-aliasing, which also upscales: jittered frames add up at the output's size.

use raywright_lanes::{Float, Lanes, Mask, Value, kernel};

use super::history::{Motion, STALE_FRAMES, STILL_FRAMES};
use super::plane::{Canvas, KEPT, KEPT_BEFORE, LIGHT, MOTION, SHOWN};
use super::{Spot, index_in, whole};
use crate::film::{Gain, Pixel};
use crate::geometry::instance::PackedRgb;
use crate::math::{Rgb, Vec2};

/// A sample's weight halves this often for each squared pixel of distance.
const BELL: f32 = 3.5;
/// The most frames that are kept while the camera moves, since each resampling blurs.
const MOVING_FRAMES: f32 = 3.0;

#[derive(Clone, Copy, Value)]
struct Kept<L: Lanes> {
    light: PackedRgb<L>,
    clear: Float<L>,
    weight: Float<L>,
}

#[kernel]
fn zip<L: Lanes>(
    a: Gain<L>,
    b: Gain<L>,
    function: impl Fn(Float<L>, Float<L>) -> Float<L>,
) -> Gain<L> {
    Gain { clear: function(a.clear, b.clear), light: a.light.zip(b.light, function) }
}

/// The last output at `at`, by Catmull and Rom's cubic, which keeps it sharp, and its weight there.
#[kernel]
fn resample<L: Lanes>(
    spot: &Spot<'_, '_, L>,
    canvas: &impl Canvas<L>,
    active: Mask<L>,
    at: Vec2<L>,
) -> (Gain<L>, Float<L>) {
    let weights = |t: Float<L>| {
        let rest = 1.0 - t;
        [
            -0.5 * t * rest.squared(),
            t.polynomial([1.0, 0.0, -2.5, 1.5]),
            rest.polynomial([1.0, 0.0, -2.5, 1.5]),
            -0.5 * t.squared() * rest,
        ]
    };
    let ((x, across), (y, down)) = (whole(at.x), whole(at.y));
    let (across, down) = (weights(across), weights(down));
    let (mut sum, mut weight, mut total) = (Gain::zero(), Float::of(0.0), Float::of(0.0));
    // The corners weigh almost nothing.
    for tap in [1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 13, 14] {
        let (is_inside, index) =
            index_in(spot.frame.output, x + tap as u32 % 4 - 1, y + tap as u32 / 4 - 1);
        let kept: Kept<L> = canvas.read(KEPT_BEFORE, active & is_inside, index);
        let share = is_inside.keep(across[tap % 4] * down[tap / 4]);
        sum = zip(Gain { light: kept.light.unpack(), clear: kept.clear }, sum, |own, sum| {
            own.mul_add(share, sum)
        });
        (weight, total) = (kept.weight.mul_add(share, weight), total + share);
    }
    let scale = total.gt(0.5).keep(1.0 / total.max(0.5));
    (zip(sum, sum, |own, _| own * scale), (weight * scale).max(0.0))
}

#[kernel(call)]
pub(super) fn resolve<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let (frame, past) = (spot.frame, &spot.frame.past);
    let scale = Vec2::new(
        frame.size.0.to_float() / frame.output.0.to_float(),
        frame.size.1.to_float() / frame.output.1.to_float(),
    );
    let at = spot.place().map(|own| own + 0.5) * scale;
    let (x, y, upscales) = (whole(at.x).0, whole(at.y).0, scale.x.min(scale.y).lt(1.0));
    let is_moving = past.has_moved | past.is_stale;
    let unbounded =
        |value: f32| Gain { light: Rgb::splat(Float::of(value)), clear: Float::of(value) };
    let (mut sum, mut weight, mut low, mut high) =
        (Gain::zero(), Float::of(0.0), unbounded(1e30), unbounded(0.0));
    let mut nearest = (Vec2::zero(), Float::of(1e30));
    for tap in 0..9u32 {
        let (x, y) = (x + tap % 3 - 1, y + tap / 3 - 1);
        let (is_inside, index) = index_in(frame.size, x, y);
        let active = spot.active & is_inside;
        let (own, motion): (Gain<L>, Motion<L>) =
            (canvas.read(LIGHT, active, index), canvas.read(MOTION, active, index));
        // Many frames of full size are already spread by the pixel filter; a few would show their jitter.
        // A wide skirt fills in until a sample lands near.
        let apart =
            Vec2::new(x.to_float(), y.to_float()).map(|own| own + 0.5) + motion.jitter() - at;
        let bell = |apart: Vec2<L>| (apart.x.mul_add(apart.x, apart.y.squared()) * -BELL).exp2();
        let share = is_inside.keep((upscales | is_moving).select(
            bell(apart).mul_add(0.02, bell(apart / scale) + 1e-6),
            Float::of(f32::from(tap == 4)),
        ));
        (sum, weight) = (zip(own, sum, |own, sum| own.mul_add(share, sum)), weight + share);
        (low, high) = is_inside
            .select((zip(own, low, |a, b| a.min(b)), zip(own, high, |a, b| a.max(b))), (low, high));
        // An edge moves with what is in front.
        nearest = (is_inside & motion.distance.lt(nearest.1))
            .select((motion.offset, motion.distance), nearest);
    }
    let (old, held) = spot.active.when(past.exists, Value::zero(), |active| {
        let kept: Kept<L> = spot.own(canvas, KEPT_BEFORE);
        let still =
            (Gain { light: kept.light.unpack(), clear: kept.clear }, kept.weight.min(STILL_FRAMES));
        active.when(is_moving, still, |active| {
            // The frame before may have been traced at another size.
            let earlier = Vec2::new(
                past.camera.width.to_float() / frame.output.0.to_float(),
                past.camera.height.to_float() / frame.output.1.to_float(),
            );
            let (old, held) = resample(
                spot,
                canvas,
                active,
                ((at + nearest.0) / earlier).map(|own| (own - 0.5).clamp(-1e6, 1e6)),
            );
            let frames = past.is_stale.select(Float::of(STALE_FRAMES), Float::of(MOVING_FRAMES));
            (
                zip(zip(old, low, |a, b| a.max(b)), high, |a, b| a.min(b)),
                held.min(frames * (scale.x * scale.y * 1.4).min(1.0)),
            )
        })
    });
    let mean = zip(old, sum, |old, sum| old.mul_add(held, sum) / (held + weight));
    canvas.write(SHOWN, Pixel { radiance: mean.light, alpha: (1.0 - mean.clear).clamp(0.0, 1.0) });
    canvas.write(
        KEPT,
        Kept { light: PackedRgb::new(mean.light), clear: mean.clear, weight: held + weight },
    );
}
