//! How many samples to take in the next step, from how long the last one took.

use std::time::Duration;

/// More samples of one pixel at a time than this are no more coherent.
const MAX_SAMPLES_LOG2: u32 = 6;

/// An estimate of the time that one sample of every pixel takes.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    seconds_per_sample: f64,
}

impl Pace {
    pub fn new(pixels: u64, paths_per_second: f64) -> Self {
        Self { seconds_per_sample: pixels as f64 / paths_per_second }
    }

    pub fn observe(&mut self, samples_log2: u32, took: Duration) {
        self.seconds_per_sample = took.as_secs_f64() / f64::from(1 << samples_log2);
    }

    /// The logarithm of the largest step, of at most `wanted` samples, that fits in `time`.
    pub fn step(&self, wanted: u32, time: Duration) -> Option<u32> {
        let affordable = (time.as_secs_f64() / self.seconds_per_sample.max(1e-9)) as u32;
        wanted.min(affordable).checked_ilog2().map(|log2| log2.min(MAX_SAMPLES_LOG2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_fit_the_time_and_never_overshoot() {
        let mut pace = Pace::new(1000, 1e6);
        pace.observe(2, Duration::from_millis(40));
        let step = |wanted, millis| pace.step(wanted, Duration::from_millis(millis));
        assert_eq!(
            [step(100, 95), step(3, 95), step(100, 9), step(0, 95)],
            [Some(3), Some(1), None, None]
        );
        assert_eq!(step(u32::MAX, 1_000_000), Some(MAX_SAMPLES_LOG2));
    }
}
