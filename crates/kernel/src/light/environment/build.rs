//! Packing an environment with the quadtree that samples it.

use std::f64::consts::PI;
use std::ops::Range;

use glam::Vec3;
use raywright_lanes::{Float, Quad, Uint, pack};

use super::{Node, Texel};
use crate::math::Rgb;

/// A rectangle with less than this share of the weight is not cut further.
const LEAF_SHARE: f64 = 1.0 / 2048.0;

/// The share of the mean radiance that is left to BSDF sampling (MIS compensation, Karlík et al. 2019).
const COMPENSATION: f64 = 1.0;

/// A packed environment.
pub struct Packed {
    /// The texels, then the quadtree.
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
    let mut builder =
        Builder { width, weights, total, pdfs: vec![0.0; texels.len()], nodes: vec![[0; 4]] };
    if worth_sampling {
        builder.cut(0, 0..width, 0..height);
    }
    let mut quads = Vec::with_capacity(texels.len() + builder.nodes.len());
    for (&radiance, &pdf) in texels.iter().zip(&builder.pdfs) {
        pack(Texel { radiance: Rgb::of(radiance), pdf: Float::of(pdf) }, &mut quads);
    }
    quads.extend(builder.nodes);
    Packed { quads, worth_sampling }
}

/// Each texel's light above the compensation, and the sum of all light in the same unit.
fn sampling_weights(width: usize, height: usize, texels: &[Vec3]) -> (Vec<f32>, f64) {
    let level = |x: usize, y: usize| texels[y * width + x].as_dvec3().element_sum() / 3.0;
    let sine = |y: usize| ((y as f64 + 0.5) / height as f64 * PI).sin();
    let row_light = |y: usize| sine(y) * (0..width).map(|x| level(x, y)).sum::<f64>();
    let light: f64 = (0..height).map(row_light).sum();
    let mean = light / (width as f64 * (0..height).map(sine).sum::<f64>());
    // The mean of a bilinear picture over one texel takes an eighth from each neighbour.
    let blur = |before: f64, own: f64, after: f64| 0.75 * own + 0.125 * (before + after);
    let mut weights = Vec::with_capacity(texels.len());
    for y in 0..height {
        let (above, below, sine) = (y.saturating_sub(1), (y + 1).min(height - 1), sine(y));
        let column: Vec<f64> =
            (0..width).map(|x| blur(level(x, above), level(x, y), level(x, below))).collect();
        weights.extend((0..width).map(|x| {
            let (before, after) =
                (x.checked_sub(1).unwrap_or(width - 1), if x + 1 < width { x + 1 } else { 0 });
            let own = blur(column[before], column[x], column[after]);
            ((own - COMPENSATION * mean).max(0.0) * sine) as f32
        }));
    }
    (weights, light)
}

struct Builder {
    width: usize,
    weights: Vec<f32>,
    total: f64,
    pdfs: Vec<f32>,
    nodes: Vec<Quad>,
}

impl Builder {
    fn cut(&mut self, node: usize, columns: Range<usize>, rows: Range<usize>) {
        let halves = |range: Range<usize>| {
            let middle = range.start + range.len().div_ceil(2);
            [range.start..middle, middle..range.end]
        };
        let (columns, rows) = (halves(columns), halves(rows));
        let first_child = self.nodes.len();
        let (mut sums, mut is_cut) = ([0.0; 4], 0);
        for (child, sum) in sums.iter_mut().enumerate() {
            let (columns, rows) = (columns[child % 2].clone(), rows[child / 2].clone());
            let spans =
                rows.clone().map(|y| y * self.width + columns.start..y * self.width + columns.end);
            *sum = spans.clone().flat_map(|span| &self.weights[span]).map(|&w| f64::from(w)).sum();
            let texels = columns.len() * rows.len();
            if texels > 1 && *sum > LEAF_SHARE * self.total {
                is_cut |= 1 << child;
                self.nodes.resize(self.nodes.len().max(first_child + 4), [0; 4]);
                self.cut(first_child + child, columns, rows);
            } else {
                let pdf = (*sum / self.total * self.pdfs.len() as f64 / texels as f64) as f32;
                spans.for_each(|span| self.pdfs[span].fill(pdf));
            }
        }
        let chance = |first: f64, second: f64| {
            Float::of(if second > 0.0 { (first / (first + second)) as f32 } else { 1.0 })
        };
        let record = Node {
            left_chance: chance(sums[0] + sums[2], sums[1] + sums[3]),
            upper_chance: (chance(sums[0], sums[2]), chance(sums[1], sums[3])),
            children: Uint::of(((first_child as u32) << 4) | is_cut),
        };
        let mut quad = Vec::new();
        pack(record, &mut quad);
        self.nodes[node] = quad[0];
    }
}
