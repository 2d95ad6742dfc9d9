//! The edge-avoiding à-trous wavelet (Dammertz et al. 2010), steered by variance (Schied et al. 2017).
//!
//! Two pixels weigh each other alike, by the sum of their variances. Weights that only the centre's
//! variance set would let dark pixels refuse light that bright ones give away, which darkens the picture.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::guides::{Albedo, Normal};
use super::plane::{ALBEDO, Canvas, GUIDE, NORMAL, SIFTED, SIGNALS};
use super::{Spot, index_in};
use crate::math::{Rgb, TINY, Vec2, Vec3, pack_snorm, unpack_snorm};

/// A pixel is an outlier if it is this many times brighter than all around it.
const OUTLIER: f32 = 3.0;

// A tap's weight halves for each unit of these.
/// Its nearness may miss the centre's plane by so much of the slope, and of the nearness itself.
const PLANE_TOLERANCE: (f32, f32) = (0.4, 0.02);
/// For the squared difference of normals.
const TURN_PENALTY: f32 = 24.0;
/// For the squared distance in taps.
const DISTANCE_PENALTY: f32 = 0.9;
/// For the squared difference of signals, over their variance.
const SIGNAL_PENALTY: f32 = 0.2;
/// The shiny signal is filtered over a pixel, and this many more at full roughness.
const ROUGH_RADIUS: f32 = 5.0;

/// Light with its albedo divided out, and its noise.
#[derive(Clone, Copy, Value)]
pub struct Signal<L: Lanes> {
    /// The light.
    pub color: Rgb<L>,
    /// The variance of its brightness. Until it is prepared, it is negated if it rests on few samples.
    pub variance: Float<L>,
}

#[derive(Clone, Copy, Value)]
struct Guide<L: Lanes> {
    /// Ten bits a component. A mean of normals is shorter than 1.
    normal: Uint<L>,
    /// One over the distance, which is about linear across a plane.
    nearness: Float<L>,
    /// Its change from pixel to pixel, as the upper halves of two floats.
    slope: Uint<L>,
    roughness: Float<L>,
}

#[kernel]
impl<L: Lanes> Guide<L> {
    fn normal(&self) -> Vec3<L> {
        let component = |shift: u32| unpack_snorm(self.normal, shift, 10);
        Vec3::new(component(0), component(10), component(20))
    }
}

#[kernel(call)]
pub(super) fn prepare<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let nearness_at = |right: i32, down: i32| {
        let (is_inside, index) = spot.beside(right, down);
        is_inside.select(
            1.0 / canvas.read::<Albedo<L>>(ALBEDO, is_inside, index).distance,
            Float::of(1e20),
        )
    };
    let nearness = nearness_at(0, 0);
    // The gentler side is the one on the same surface.
    let slope = |right: i32, down: i32| {
        let (ahead, behind) =
            (nearness_at(right, down) - nearness, nearness - nearness_at(-right, -down));
        (ahead.abs().lt(behind.abs()).select(ahead, behind).clamp(-nearness, nearness).to_bits()
            + 0x8000)
            >> 16
    };
    let Normal { direction: Vec3 { x, y, z }, roughness } = spot.own(canvas, NORMAL);
    let normal = pack_snorm(x, 10) | (pack_snorm(y, 10) << 10) | (pack_snorm(z, 10) << 20);
    let guide = Guide { normal, nearness, slope: slope(1, 0) | (slope(0, 1) << 16), roughness };
    let first = steady(spot, canvas, 0);
    let second =
        spot.active.when(spot.frame.has_second, Signal::zero(), |_| steady(spot, canvas, 1));
    canvas.write(GUIDE, guide);
    canvas.write(SIGNALS, (first, second));
}

/// A signal with its variance averaged over 3 by 3 pixels, and dimmed if it is an outlier.
#[kernel(call)]
fn steady<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &impl Canvas<L>, which: usize) -> Signal<L> {
    let signal_at = |active: Mask<L>, right: i32, down: i32| {
        let (is_inside, index) = spot.beside(right, down);
        (
            is_inside,
            is_inside.keep(canvas.read::<Signal<L>>(SIFTED.half(which), active & is_inside, index)),
        )
    };
    let own = signal_at(spot.active, 0, 0).1;
    let level = own.color.mean();
    let (mut total, mut variance, mut sum, mut squares, mut peak) =
        (Float::of(0.0), Float::of(0.0), Float::of(0.0), Float::of(0.0), Float::of(0.0));
    for tap in [0, 1, 2, 3, 5, 6, 7, 8] {
        let (is_inside, other) = signal_at(spot.active, tap % 3 - 1, tap / 3 - 1);
        total = total + is_inside.keep(Float::of(1.0));
        (variance, peak) = (variance + other.variance.abs(), peak.max(other.color.mean()));
        (sum, squares) = (sum + other.color.mean(), squares + other.color.mean().squared());
    }
    // Where light is sparse, the nearest pixels may all have missed it.
    peak = spot.active.when(level.gt(OUTLIER * peak), peak, |active| {
        spot.peak_around(canvas, active, SIFTED.half(which))
    });
    // A small, bright thing that many samples agree on is no outlier.
    let is_young = own.variance.to_bits().has(1 << 31);
    let least = (!is_young).keep(level - 3.0 * own.variance.abs().sqrt());
    let kept = level.min(OUTLIER * peak).max(least);
    let scale = kept / level.max(TINY);
    let steadied = (own.variance.abs() * scale.squared()).mul_add(2.0, variance) / (total + 2.0);
    let spread =
        (squares + kept.squared()) / (total + 1.0) - ((sum + kept) / (total + 1.0)).squared();
    Signal { color: own.color * scale, variance: steadied.max(is_young.keep(spread)).min(1e30) }
}

#[kernel(call)]
pub(super) fn sift<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let stride = spot.frame.arguments.0;
    let own: Guide<L> = spot.own(canvas, GUIDE);
    let slope =
        Vec2::new(Float::from_bits(own.slope << 16), Float::from_bits(own.slope & 0xffff_0000))
            * stride.to_float();
    let normal = own.normal();
    // Each tap's index, and the logarithm of its weight before the signal has a say.
    let mut taps = [(Mask::all(), Uint::of(0), Float::of(0.0)); 8];
    for (tap, number) in taps.iter_mut().zip([0i32, 1, 2, 3, 5, 6, 7, 8]) {
        let (right, down) = (number % 3 - 1, number / 3 - 1);
        let (is_inside, index) = index_in(
            spot.frame.size,
            spot.x + stride * right as u32,
            spot.y + stride * down as u32,
        );
        let other: Guide<L> = canvas.read(GUIDE, spot.active & is_inside, index);
        let (across, along) = (slope.x * right as f32, slope.y * down as f32);
        let step = (other.nearness - own.nearness - across - along).abs()
            / (across.abs() + along.abs())
                .mul_add(PLANE_TOLERANCE.0, own.nearness * PLANE_TOLERANCE.1);
        let turn = (other.normal() - normal).length_squared() * TURN_PENALTY;
        *tap = (
            spot.active & is_inside,
            index,
            -(step + turn + DISTANCE_PENALTY * (right * right + down * down) as f32),
        );
    }
    let filter = |which: usize, penalty: Float<L>| {
        let centre: Signal<L> = spot.own(canvas, SIGNALS.half(which));
        let (mut sum, mut total) = (centre, Float::of(1.0));
        for (is_inside, index, geometry) in taps {
            let other: Signal<L> = canvas.read(SIGNALS.half(which), is_inside, index);
            let difference = (other.color - centre.color).abs().mean()
                / (centre.variance + other.variance + TINY).sqrt();
            let weight =
                (geometry - penalty - difference.min(1e6).squared() * SIGNAL_PENALTY).exp2();
            let (weight, other) = is_inside.keep((weight, other));
            sum.color = other.color.mul_add(weight, sum.color);
            (sum.variance, total) =
                (other.variance.mul_add(weight.squared(), sum.variance), total + weight);
        }
        Signal { color: sum.color / total, variance: sum.variance / total.squared() }
    };
    let first = filter(0, Float::of(0.0));
    // The reflections in smooth surfaces have edges that no guide shows.
    let sharpness = spot
        .frame
        .arguments
        .1
        .ne(0)
        .keep(stride.to_float() / own.roughness.mul_add(ROUGH_RADIUS, 1.0))
        .squared();
    let second = spot.active.when(spot.frame.has_second, Signal::zero(), |_| filter(1, sharpness));
    canvas.write(SIFTED, (first, second));
}
