//! Sequences, warps and pixel filters.

use std::f32::consts::{FRAC_1_PI, PI};

use glam::Vec2;
use raywright_kernel::camera::place;
use raywright_kernel::sampling::filter::{self, PixelFilter};
use raywright_kernel::sampling::sobol::{Dimension, Sampler};
use raywright_kernel::sampling::warp;
use raywright_lanes::{Float, Memory, Scalar, Uint};

use crate::all;
use crate::chi_square::{fits_sphere, fits_square};

fn sampler(seed: u32, pixel: u32, sample: u32, depth: u32) -> Sampler<Scalar> {
    Sampler::new(Uint::of(seed), Uint::of(pixel), Uint::of(sample), Uint::of(depth))
}

#[test]
fn each_aligned_power_of_two_of_samples_is_a_net() {
    for (first, pixel) in [(0, 0), (256, 17), (1 << 20, 99_999)] {
        let points: Vec<_> = (first..first + 256)
            .map(|sample| sampler(3, pixel, sample, 2).point(Dimension::Light).get())
            .collect();
        for columns in (0..=8).map(|log2| (1 << log2) as f32) {
            let cell =
                |p: &Vec2| (p.x * columns).floor() + columns * (p.y * 256.0 / columns).floor();
            let mut cells: Vec<_> = points.iter().map(|point| cell(point) as u32).collect();
            cells.sort_unstable();
            assert!(cells.into_iter().eq(0..256));
        }
    }
}

#[test]
fn a_light_sample_is_stratified_with_the_ray_before_it() {
    for (depth, before) in [(0, Dimension::Pixel), (1, Dimension::Bsdf), (5, Dimension::Bsdf)] {
        let cell = |sample: u32| {
            let ray = sampler(3, 17, sample, depth.max(1) - 1).point(before).get();
            let light = sampler(3, 17, sample, depth).point(Dimension::Light).get();
            [ray.x, ray.y, light.x, light.y]
                .iter()
                .fold(0, |cell, own| 4 * cell + (own * 4.0) as u32)
        };
        let mut cells = Vec::from_iter((1 << 20..(1 << 20) + 256).map(cell));
        cells.sort_unstable();
        assert!(cells.into_iter().eq(0..256));
    }
}

#[test]
fn each_pixel_of_the_largest_pictures_finds_its_place() {
    for width in [1, 3, 1920, 4097, 65_535, 65_536] {
        let rows = ((1 << 28) / width).min(65_536);
        for (x, y) in (0..rows).flat_map(|y| [(0, y), (width - 1, y)]) {
            let (column, row) = place(Uint::<Scalar>::of(y * width + x), Uint::of(width));
            assert_eq!((column.get(), row.get()), (x, y));
        }
    }
}

#[test]
fn seeds_pixels_depths_and_dimensions_are_independent() {
    let number = |sampler: Sampler<Scalar>| sampler.number(Dimension::Roulette).get();
    let others: [&dyn Fn(u32, u32) -> f32; 5] = [
        &|pixel, sample| number(sampler(1, pixel, sample, 0)),
        &|pixel, sample| number(sampler(0, pixel ^ (1 << 20), sample, 0)),
        &|pixel, sample| number(sampler(0, pixel, sample, 1)),
        &|pixel, sample| sampler(0, pixel, sample, 0).point(Dimension::Bsdf).y.get(),
        &|pixel, sample| sampler(0, pixel, sample, 0).noise().get() as f32 / 2f32.powi(32),
    ];
    for (index, other) in others.into_iter().enumerate() {
        let mut pixel = 0;
        let pair = |_: &mut _| {
            pixel += 1;
            Some(Vec2::new(number(sampler(0, pixel, pixel % 5, 0)), other(pixel, pixel % 5)))
        };
        assert!(fits_square(pair, |_| 1.0), "pair {index}");
    }
}

#[test]
fn independent_points_are_uniform() {
    let mut sample = 0;
    let point = |_: &mut _| {
        sample += 1;
        Some(sampler(0, 0, sample, 0).independent().point(Dimension::Light).get())
    };
    assert!(fits_square(point, |_| 1.0));
}

#[test]
fn warps_follow_their_densities() {
    assert!(fits_square(
        |random| Some(warp::disk(random.point()).get() / 2.0 + 0.5),
        |point| if (point - 0.5).length() < 0.5 { 4.0 / PI } else { 0.0 },
    ));
    assert!(fits_sphere(
        |random| Some(warp::cosine_hemisphere(warp::disk(random.point())).get()),
        |direction| direction.z.max(0.0) * FRAC_1_PI,
    ));
    assert!(fits_square(
        |random| Some(warp::triangle(random.point()).get()),
        |point| 1.0 + (1e4 * (1.0 - point.x - point.y)).round().clamp(-1.0, 1.0),
    ));
}

#[test]
fn a_choice_leaves_a_uniform_number() {
    let choice = |random: &mut crate::Random| {
        let choice = warp::choose(Float::of(0.2), random.number());
        let side = if choice.first.get() { 0.0 } else { 0.5 };
        Some(Vec2::new(side + random.number().get() / 2.0, choice.rest.get()))
    };
    assert!(fits_square(choice, |point| if point.x < 0.5 { 0.4 } else { 1.6 }));
}

#[test]
fn pixel_filters_are_sampled_by_their_weight() {
    for kind in PixelFilter::ALL {
        let (table, width) = (kind.pack(), 2.0 * kind.radius());
        let weight = |share: f32| kind.weight((f64::from(share) - 0.5) * width) as f32;
        let mean = (0..1000).map(|i| weight((i as f32 + 0.5) / 1000.0)).sum::<f32>() / 1000.0;
        let sample = |random: &mut crate::Random| {
            let offset = filter::sample(Memory(&table[..]), all(), Uint::of(0), random.point());
            Some(offset.get() / width as f32 + 0.5)
        };
        assert!(fits_square(sample, |p| weight(p.x) * weight(p.y) / (mean * mean)), "{kind:?}");
    }
}
