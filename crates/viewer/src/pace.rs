//! Fits previews and updates to the speed of the device.

use std::time::Duration;

/// What a preview aims to take.
const PREVIEW_TIME: Duration = Duration::from_millis(40);
const COARSEST: u32 = 16;

/// How much smaller than the picture a preview is, along each side.
pub struct Pace {
    pub divisor: u32,
    /// The previews in a row that were too slow. One alone may have had a build or a shader in it.
    late: u32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { divisor: 4, late: 0 }
    }
}

impl Pace {
    /// How long after a preview the next change is waited for. A slow device waits longer, since a frame
    /// at the full size cannot be stopped.
    pub fn rest_time(&self) -> Duration {
        Duration::from_millis(50) * self.divisor.min(5)
    }

    /// A change drops the temporal denoiser's history, so a divisor that is nearly right stays.
    pub fn observe(&mut self, took: Duration) {
        let (load, divisor) = (took.div_duration_f64(PREVIEW_TIME), f64::from(self.divisor));
        let fitting = ((divisor * load.sqrt()).ceil() as u32).clamp(1, COARSEST);
        self.late = if load > 1.5 { self.late + 1 } else { 0 };
        if self.late > 1 {
            (self.divisor, self.late) = (fitting.min(2 * self.divisor), 0);
        }
        self.divisor = self.divisor.min(fitting.max(self.divisor / 2));
    }
}

/// How long to sample before showing a new picture: briefly while each differs much from the last, and
/// long enough that denoising takes a small part.
pub fn update_time(since_change: Duration, showing: Duration) -> Duration {
    (since_change / 2).clamp(PREVIEW_TIME, Duration::from_secs(1)).max(3 * showing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_divisor_settles_where_previews_fit() {
        for (full_milliseconds, expected) in [(5, 1), (300, 3), (3000, 8), (1_000_000, COARSEST)] {
            let mut pace = Pace::default();
            for _ in 0..10 {
                pace.observe(Duration::from_millis(full_milliseconds) / pace.divisor.pow(2));
            }
            assert_eq!(pace.divisor, expected);
        }
    }

    #[test]
    fn one_hitch_changes_nothing() {
        let mut pace = Pace::default();
        pace.observe(Duration::from_secs(2));
        assert_eq!(pace.divisor, Pace::default().divisor);
    }
}
