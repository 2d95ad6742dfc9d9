//! Values that change with time, as glTF's samplers define them.

use glam::DQuat;

use crate::SceneError;
use crate::error::check_length;

/// What lies between two keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// The earlier key's value.
    Step,
    /// A straight line; for rotations, the shorter arc.
    Linear,
    /// A Hermite spline. Each key holds its slope on arriving, its value and its slope on leaving.
    Cubic,
}

/// Keys of one or more numbers each. Before the first and after the last, their values hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    times: Vec<f64>,
    values: Vec<f64>,
    width: usize,
    interpolation: Interpolation,
}

impl Curve {
    /// A curve with `width` numbers in a value. Times are in seconds, and may not decrease.
    pub fn new(
        times: Vec<f64>,
        values: Vec<f64>,
        width: usize,
        interpolation: Interpolation,
    ) -> Result<Self, SceneError> {
        let per_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
        check_length("keyed values", times.len().saturating_mul(width * per_key), values.len())?;
        if values.is_empty() {
            return Err(SceneError::BadAnimation("a curve has no keys"));
        }
        if !times.iter().chain(&values).all(|number| number.is_finite()) {
            return Err(SceneError::BadAnimation("a key is not finite"));
        }
        if !times.is_sorted() {
            return Err(SceneError::BadAnimation("the times of keys decrease"));
        }
        Ok(Self { times, values, width, interpolation })
    }

    /// The numbers in a value.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The time of the last key.
    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// The value at `time`.
    pub fn at(&self, time: f64) -> impl Iterator<Item = f64> {
        let (from, to, share) = self.span(time);
        let length = self.times[to] - self.times[from];
        (0..self.width).map(move |index| {
            let number = |row: usize| self.values[row * self.width + index];
            if self.interpolation != Interpolation::Cubic {
                return number(from) + (number(to) - number(from)) * share;
            }
            let rest = 1.0 - share;
            let eased = share * share * (3.0 - 2.0 * share);
            let slopes = number(3 * from + 2) * rest - number(3 * to) * share;
            number(3 * from + 1) * (1.0 - eased)
                + number(3 * to + 1) * eased
                + slopes * length * share * rest
        })
    }

    /// The same for a curve of quaternions. One of length 0 turns nothing.
    pub(super) fn rotation_at(&self, time: f64) -> DQuat {
        let unit = |numbers| glam::DVec4::from_slice(numbers).normalize_or(glam::DVec4::W);
        if self.interpolation == Interpolation::Cubic {
            return DQuat::from_vec4(unit(&Vec::from_iter(self.at(time))));
        }
        let (from, to, share) = self.span(time);
        let [from, to] = [from, to].map(|key| DQuat::from_vec4(unit(&self.values[4 * key..])));
        from.slerp(to, share)
    }

    /// The keys around `time`, and how far it lies from the first to the second.
    fn span(&self, time: f64) -> (usize, usize, f64) {
        let next = self.times.partition_point(|&key| key <= time);
        let from = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return (from, from, 0.0);
        }
        (from, next, (time - self.times[from]) / (self.times[next] - self.times[from]))
    }
}
