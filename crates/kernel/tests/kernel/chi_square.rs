//! Pearson's test of a sampler against its density.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::Random;

pub const SAMPLES: usize = 200_000;
const SIDE: usize = 24;
/// Points along each side of a cell at which the density is summed.
const FINE: usize = 24;

/// How many standard deviations the counts lie from what is expected.
fn deviation(counts: &[f64], expected: &[f64]) -> f64 {
    let (mut sum, mut cells, mut pooled) = (0.0, 0.0, (0.0, 0.0));
    for (&count, &expected) in counts.iter().zip(expected) {
        if expected < 10.0 {
            pooled = (pooled.0 + count, pooled.1 + expected);
        } else {
            (sum, cells) = (sum + (count - expected).powi(2) / expected, cells + 1.0);
        }
    }
    sum += (pooled.0 - pooled.1).powi(2) / pooled.1.max(10.0);
    // Wilson and Hilferty's transform of chi-square into a normal variable.
    let variance = 2.0 / (9.0 * cells);
    ((sum / cells).cbrt() - 1.0 + variance) / f64::sqrt(variance)
}

/// A right sampler fails once in 30,000 seeds.
pub fn counts_fit(counts: &[f64], expected: &[f64]) -> bool {
    deviation(counts, expected) < 4.0
}

/// Whether points of the unit square follow `density`. Failed samples are the mass that it lacks.
pub fn fits_square(
    mut sample: impl FnMut(&mut Random) -> Option<Vec2>,
    density: impl Fn(Vec2) -> f32,
) -> bool {
    let (mut counts, mut expected) = (vec![0.0; SIDE * SIDE], vec![0.0; SIDE * SIDE]);
    let cell = |point: Vec2| {
        let [x, y] = point.to_array().map(|share| ((share * SIDE as f32) as usize).min(SIDE - 1));
        y * SIDE + x
    };
    let mut random = Random(0);
    for point in (0..SAMPLES).filter_map(|_| sample(&mut random)) {
        counts[cell(point)] += 1.0;
    }
    let steps = SIDE * FINE;
    for index in 0..steps * steps {
        let point =
            (Vec2::new((index % steps) as f32, (index / steps) as f32) + 0.5) / steps as f32;
        expected[cell(point)] +=
            f64::from(density(point)) * SAMPLES as f64 / (steps * steps) as f64;
    }
    counts_fit(&counts, &expected)
}

/// Whether directions follow `density`, which is by solid angle.
pub fn fits_sphere(
    mut sample: impl FnMut(&mut Random) -> Option<Vec3>,
    density: impl Fn(Vec3) -> f32,
) -> bool {
    let flatten =
        |d: Vec3| Vec2::new(d.y.atan2(d.x) / TAU + 0.5, d.truncate().length().atan2(d.z) / PI);
    let over_square = |point: Vec2| {
        let (ring, z) = (point.y * PI).sin_cos();
        density((Vec2::from_angle((point.x - 0.5) * TAU) * ring).extend(z)) * ring * PI * TAU
    };
    fits_square(|random| sample(random).map(flatten), over_square)
}

#[test]
fn a_density_that_is_off_by_a_twentieth_fails() {
    let uniform = |random: &mut Random| Some(random.point().get());
    assert!(fits_square(uniform, |_| 1.0));
    assert!(!fits_square(uniform, |point| if point.x < 0.5 { 0.95 } else { 1.05 }));
}
