//! Packing an environment with the patches by which it is sampled.

use std::f64::consts::PI;
use std::ops::Range;

use glam::Vec3;
use raywright_lanes::{Float, Quad, Scalar, Value, pack};

use super::{GUIDE, Patch, Texel};
use crate::math::{Rgb, Vec2};

/// A rectangle with less than this share of the weight is not cut further.
const LEAF_SHARE: f64 = 1.0 / 2048.0;

/// One with less than this is left to BSDF sampling, as a random number has too few bits to place a point in it.
const LEAST_SHARE: f64 = 1.0 / (1 << 18) as f64;

/// A packed environment.
pub struct Packed {
    /// The texels, then the guide and the patches.
    pub quads: Vec<Quad>,
    /// Whether any part is brighter than the rest. If not, sampling the BSDF alone is better.
    pub worth_sampling: bool,
}

/// Packs `texels`, which are finite and not negative, in rows of `width`.
pub fn build(width: usize, texels: &[Vec3]) -> Packed {
    let height = texels.len() / width;
    let (weights, light) = sampling_weights(width, height, texels);
    let total: f64 = weights.iter().map(|&weight| f64::from(weight)).sum();
    let worth_sampling = total > 1e-3 * light;
    let mut tree = Quadtree { width, weights, total, leaves: Vec::new() };
    if worth_sampling {
        tree.cut([0..width, 0..height], (0, 0));
    }
    let kept: f64 = tree.leaves.iter().map(|(_, weight)| weight).sum();
    let (mut pdfs, mut patches, mut so_far) = (vec![0.0; texels.len()], Vec::new(), 0.0);
    for ([columns, rows], weight) in tree.leaves {
        let (start, end) = ((so_far / kept) as f32, ((so_far + weight) / kept) as f32);
        let pair = |x: usize, y: usize| Vec2::of(glam::vec2(x as f32, y as f32));
        let (corner, size) = (pair(columns.start, rows.start), pair(columns.len(), rows.len()));
        let pdf = (end - start) * (texels.len() as f32 / (columns.len() * rows.len()) as f32);
        rows.for_each(|y| pdfs[y * width..][columns.clone()].fill(pdf));
        patches.push(Patch::<Scalar> { span: (Float::of(end), Float::of(start)), corner, size });
        so_far += weight;
    }
    let mut quads = Vec::with_capacity(texels.len() + GUIDE as usize + 2 * patches.len());
    for (&radiance, &pdf) in texels.iter().zip(&pdfs) {
        pack(Texel { radiance: Rgb::of(radiance), pdf: Float::of(pdf) }, &mut quads);
    }
    if worth_sampling {
        let first_of = |part: u32| {
            let before =
                patches.partition_point(|own| own.span.0.get() <= part as f32 / GUIDE as f32);
            GUIDE / 4 + before as u32 * Patch::<Scalar>::QUADS
        };
        quads.extend((0..GUIDE).step_by(4).map(|part| [0, 1, 2, 3].map(|n| first_of(part + n))));
        patches.into_iter().for_each(|patch| pack(patch, &mut quads));
    }
    Packed { quads, worth_sampling }
}

/// Each texel's light above the mean, and the sum of all light in the same unit. The rest is left to
/// BSDF sampling (MIS compensation, Karlík et al. 2019).
fn sampling_weights(width: usize, height: usize, texels: &[Vec3]) -> (Vec<f32>, f64) {
    let level = |x: usize, y: usize| texels[y * width + x].as_dvec3().element_sum() / 3.0;
    let sine = |y: usize| ((y as f64 + 0.5) / height as f64 * PI).sin();
    let row_light = |y: usize| sine(y) * (0..width).map(|x| level(x, y)).sum::<f64>();
    let light: f64 = (0..height).map(row_light).sum();
    let mean = light / (width as f64 * (0..height).map(sine).sum::<f64>());
    let row = |y: usize| {
        let sine = sine(y);
        (0..width).map(move |x| ((level(x, y) - mean).max(0.0) * sine) as f32)
    };
    let weights = (0..height).flat_map(row).collect();
    (weights, light)
}

/// Columns and rows.
type Rectangle = [Range<usize>; 2];

struct Quadtree {
    width: usize,
    weights: Vec<f32>,
    total: f64,
    /// With their weights, in the order of the curve.
    leaves: Vec<(Rectangle, f64)>,
}

impl Quadtree {
    /// Covers a rectangle with patches. The curve runs from the corner `entry` along the `axis`.
    fn cut(&mut self, [columns, rows]: Rectangle, (entry, axis): (usize, usize)) {
        let (width, texels) = (self.width, columns.len() * rows.len());
        let spans = rows.clone().map(|y| y * width + columns.start..y * width + columns.end);
        let weights = spans.flat_map(|span| &self.weights[span]);
        let weight: f64 = weights.map(|&own| f64::from(own)).sum();
        if texels > 1 && weight > LEAF_SHARE * self.total {
            let half = |range: &Range<usize>, which: usize| {
                let middle = range.start + range.len().div_ceil(2);
                if which == 0 { range.start..middle } else { middle..range.end }
            };
            // A corner has a bit for each axis.
            let (along, across) = (1 << axis, 2 >> axis);
            for (child, entry, axis) in [
                (entry, entry, 1 - axis),
                (entry ^ across, entry, axis),
                (entry ^ 3, entry, axis),
                (entry ^ along, entry ^ 3, 1 - axis),
            ] {
                self.cut([half(&columns, child & 1), half(&rows, child >> 1)], (entry, axis));
            }
        } else if weight > LEAST_SHARE * self.total {
            self.leaves.push(([columns, rows], weight));
        }
    }
}
