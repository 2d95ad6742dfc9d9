//! Adaptive sampling: which pixels are clean enough to stop.

use glam::Vec2;
use raywright_kernel::film::Tally;
use raywright_lanes::{Mask, Memory, Quad, Scalar, Uint, words};

/// Pixels are first judged at this many samples. With fewer, rare light goes unnoticed.
const FIRST_CHECK: u32 = 32;

/// A pixel is judged with those up to this far from it, since its own estimate is noisy.
const RADIUS: usize = 3;

/// The first count above `samples` at which pixels are judged. Fixed counts keep a render repeatable.
pub fn next_check(samples: u32) -> u32 {
    let step = (samples / 2).max(FIRST_CHECK / 2).ilog2();
    (((samples >> step) + 1) << step).max(FIRST_CHECK)
}

/// Stops the pixels around which the noise is at most `target`, and returns how many go on.
pub fn judge(tallies: &mut [Quad], width: usize, target: f32) -> u32 {
    let tally = |quad: &Quad| {
        Memory::<Scalar>(std::slice::from_ref(quad)).load::<Tally<Scalar>>(Mask::all(), Uint::of(0))
    };
    let height = tallies.len() / width;
    let near = |at: usize, side: usize| at.saturating_sub(RADIUS)..side.min(at + RADIUS + 1);
    // Each is the noise and a count of 1. The noise of a stopped pixel never falls, so it is left out.
    let own = |tally: Tally<Scalar>| {
        if tally.is_stopped().get() {
            Vec2::ZERO
        } else {
            Vec2::new(tally.squared_noise().get(), 1.0)
        }
    };
    let own: Vec<Vec2> = tallies.iter().map(|quad| own(tally(quad))).collect();
    let rows: Vec<Vec2> = own
        .chunks(width)
        .flat_map(|row| (0..width).map(move |x| row[near(x, width)].iter().sum()))
        .collect();
    let mut going = 0;
    for (y, row) in tallies.chunks_mut(width).enumerate() {
        for (x, quad) in row.iter_mut().enumerate() {
            let around: Vec2 = near(y, height).map(|y| rows[y * width + x]).sum();
            let judged = tally(quad).stop(Mask::of(around.x <= target * target * around.y));
            *quad = words(judged);
            going += u32::from(!judged.is_stopped().get());
        }
    }
    going
}

#[cfg(test)]
mod tests {
    #[test]
    fn checks_thin_out() {
        let checks = std::iter::successors(Some(0), |&last| Some(super::next_check(last)));
        assert!(checks.skip(1).take(7).eq([32, 48, 64, 96, 128, 192, 256]));
        assert_eq!(super::next_check(100), 128);
    }
}
