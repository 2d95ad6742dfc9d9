//! How much to trace next, from how long tracing took.
//!
//! A *step* adds a power of two of samples to every pixel. It is taken in *slices* of pixels, so that a
//! budget is kept however large the picture, no watchdog fires, and an update never waits for long.

use std::time::Duration;

use crate::Resolution;

/// More samples of one pixel at a time than this are no more coherent.
const MAX_SAMPLES_LOG2: u32 = 6;

pub const LONGEST_SLICE: Duration = Duration::from_millis(60);

/// That of a GPU in a scene with walks through media. It idles for some 30 ms while the longest ones end.
pub const LONGEST_SLICE_WITH_WALKS: Duration = Duration::from_millis(250);

/// Seconds for each path.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// Over the last step, which covers all of the picture.
    typical: f64,
    /// Over the last slice.
    recent: f64,
    /// Whether the scene or the settings have changed since the last step.
    pub is_in_doubt: bool,
}

fn seconds_each(paths: u64, took: Duration) -> f64 {
    (took.as_secs_f64() / paths as f64).max(1e-12)
}

impl Pace {
    pub fn new(paths_per_second: f64) -> Self {
        Self { typical: 1.0 / paths_per_second, recent: 0.0, is_in_doubt: false }
    }

    pub fn observe_slice(&mut self, paths: u64, took: Duration) {
        self.recent = seconds_each(paths, took);
    }

    pub fn observe_step(&mut self, paths: u64, took: Duration) {
        *self = Self { typical: seconds_each(paths, took), recent: 0.0, is_in_doubt: false };
    }

    /// The logarithm of the largest step, of at most `wanted` samples, that fits in `time`.
    pub fn step(&self, pixels: u32, wanted: u32, time: Duration) -> Option<u32> {
        let affordable = (time.as_secs_f64() / (self.typical * f64::from(pixels))) as u32;
        wanted.min(affordable).checked_ilog2().map(|log2| log2.min(MAX_SAMPLES_LOG2))
    }

    /// How many of a step's `remaining` paths to trace now, with `time` left.
    pub fn slice(&self, remaining: u64, time: Duration, longest: Duration) -> u64 {
        let fitting = |time: Duration| {
            (time.min(longest).as_secs_f64() / self.typical.max(self.recent)) as u64
        };
        let time = if self.is_in_doubt { time / 4 } else { time };
        // Parts of a picture differ in cost, so half the time is kept to make up for that.
        if remaining <= fitting(time) { remaining } else { fitting(time / 2) }
    }

    /// The size at which to trace a picture of size `full`, which was last traced at `last`.
    pub fn size(&self, resolution: Resolution, full: (u32, u32), last: (u32, u32)) -> (u32, u32) {
        let area = |size: (u32, u32)| f64::from(size.0) * f64::from(size.1);
        let divisor = match resolution {
            Resolution::Full => 1.0,
            Resolution::Divided(divisor) => divisor.into(),
            // A little more, so that rounding adds no pixel.
            Resolution::Scaled(share) => 1.000_001 / f64::from(share),
            Resolution::FrameTime(frame) => {
                let affordable = frame.as_secs_f64() / self.typical;
                // A size that about fits is kept, so that the picture does not shimmer.
                if (0.6..1.0).contains(&(area(last) / affordable)) {
                    return last;
                }
                (area(full) / (0.8 * affordable)).sqrt().clamp(1.0, 16.0)
            }
        };
        let side = |full: u32| (f64::from(full) / divisor).ceil() as u32;
        (side(full.0), side(full.1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn millis(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn steps_fit_the_time_and_never_overshoot() {
        let mut pace = Pace::new(1e6);
        pace.observe_step(4000, millis(40));
        let step = |wanted, time| pace.step(1000, wanted, millis(time));
        assert_eq!(
            [step(100, 95), step(3, 95), step(100, 9), step(0, 95)],
            [Some(3), Some(1), None, None]
        );
        assert_eq!(step(u32::MAX, 1_000_000), Some(MAX_SAMPLES_LOG2));
    }

    #[test]
    fn slices_are_short_and_shrink_where_the_picture_is_costly() {
        let mut pace = Pace::new(f64::from(1 << 20));
        assert_eq!(pace.slice(10_000, millis(16), LONGEST_SLICE), 10_000);
        assert_eq!(pace.slice(1 << 30, millis(16), LONGEST_SLICE), 8388);
        assert_eq!(pace.slice(1 << 30, Duration::MAX, LONGEST_SLICE), 62_914);
        pace.observe_slice(1 << 18, millis(1000));
        assert_eq!(pace.slice(10_000, millis(16), LONGEST_SLICE), 2097);
        pace.is_in_doubt = true;
        assert_eq!(pace.slice(10_000, millis(16), LONGEST_SLICE), 524);
    }

    #[test]
    fn the_resolution_follows_the_frame_time() {
        let (full, frame) = ((1000, 500), Resolution::FrameTime(millis(10)));
        let size = |rate: f64, last| Pace::new(rate).size(frame, full, last);
        assert_eq!(size(1e9, (10, 5)), full);
        assert_eq!(size(1e6, full), (127, 64));
        assert_eq!(size(1.1e6, (127, 64)), (127, 64));
        assert_eq!(size(1.0, full), (63, 32));
    }
}
