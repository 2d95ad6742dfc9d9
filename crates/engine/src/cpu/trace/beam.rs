//! A bound on several rays, against which a vector of boxes is tested at once.

use raywright_kernel::geometry::mesh::each;
use raywright_kernel::math::Vec3;
use raywright_lanes::{Float, Host, Mask, Uint, kernel};

use super::BOX_SLACK;
use super::state::rows;

/// Covers the rounding of the triangle test, as a share of a direction's length and of a triangle's size.
const MARGIN: f32 = 16.0 * f32::EPSILON;

/// Along each axis, the rays lie between two planes that each move at a steady rate. The upper planes are
/// stored mirrored, so that all six are lower bounds.
#[derive(Clone, Copy)]
pub struct Beam {
    starts: [f32; 6],
    /// One over each rate.
    inverses: [f32; 6],
}

/// Turns the bits of floats into integers of the same order, or back.
#[kernel]
fn ordered<L: Host>(bits: Uint<L>, is_negative: Mask<L>) -> Uint<L> {
    bits ^ is_negative.select(Uint::of(u32::MAX), Uint::of(1 << 31))
}

#[kernel]
impl Beam {
    pub fn around<L: Host>(active: Mask<L>, origin: Vec3<L>, direction: Vec3<L>) -> Self {
        let margin = Vec3::splat(direction.abs().max_element() * MARGIN);
        let bounds = rows::<L, _, 12>((origin, -origin, direction - margin, -direction - margin));
        let mut least = [0; 16];
        for first in (0..bounds.len()).step_by(L::WIDTH) {
            let keys = L::least_of_each(|row| {
                let bits = L::read(&bounds[(first + row) % bounds.len()].0);
                active.select(ordered(bits, bits.has(1 << 31)), Uint::of(u32::MAX))
            });
            L::write(ordered(keys, !keys.has(1 << 31)), &mut least[first..]);
        }
        let mut beam = Self { starts: [0.0; 6], inverses: [0.0; 6] };
        for plane in 0..6 {
            beam.starts[plane] = f32::from_bits(least[plane]);
            beam.inverses[plane] = (1.0 / f32::from_bits(least[6 + plane])).clamp(-1e30, 1e30);
        }
        beam
    }

    /// The boxes that some ray may meet, and how far away they are at least.
    pub fn meets<L: Host>(&self, low: [Float<L>; 3], high: [Float<L>; 3]) -> (Mask<L>, Float<L>) {
        let (mut near, mut far) = (Float::of(0.0), Float::of(f32::MAX / 2.0));
        for plane in 0..6 {
            let side = if plane < 3 { high[plane] } else { -low[plane - 3] };
            let inverse = Float::<L>::of(self.inverses[plane]);
            let distance = (side - self.starts[plane]) * inverse;
            // A plane that rises passes the box for good, and one that sinks has yet to clear it.
            (near, far) =
                inverse.gt(0.0).select((near, far.min(distance)), (near.max(distance), far));
        }
        (near.le(far * BOX_SLACK) & low[0].le(high[0]), near)
    }

    /// The triangles whose boxes some ray may meet, given their corners' coordinates along each axis.
    pub fn meets_triangles<L: Host>(&self, axes: [[Float<L>; 3]; 3]) -> Mask<L> {
        let (low, high) =
            (each(axes, |[a, b, c]| a.min(b).min(c)), each(axes, |[a, b, c]| a.max(b).max(c)));
        let margin = (high[0] - low[0]).max(high[1] - low[1]).max(high[2] - low[2]) * MARGIN;
        self.meets(each(low, |own| own - margin), each(high, |own| own + margin)).0
            & axes[0][0].is_finite()
    }
}
