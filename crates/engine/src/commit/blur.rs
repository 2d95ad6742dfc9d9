//! The environment as rough surfaces mirror it when seen head on (Karis 2013).

use std::f32::consts::{PI, TAU};

use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use raywright_kernel::frame::paint::BLURS;
use raywright_lanes::Quad;

/// The texels of each of [`BLURS`], from those of an equirectangular picture.
pub fn all(texels: &[Quad], width: usize) -> Vec<Quad> {
    let (mut source, mut quads) = (
        Map::resized(width, texels.len() / width, BLURS[0].1 as usize, |index| {
            Vec4::from(texels[index].map(f32::from_bits)).truncate().into()
        }),
        Vec::new(),
    );
    for (alpha, height) in BLURS {
        if source.height != height as usize {
            source = Map::resized(2 * source.height, source.height, height as usize, |index| {
                source.texels[index]
            });
        }
        quads.par_extend(
            (0..source.height).into_par_iter().flat_map_iter(|row| source.blurred_row(row, alpha)),
        );
    }
    quads
}

/// A picture twice as wide as it is high.
struct Map {
    height: usize,
    texels: Vec<Vec3A>,
}

/// The sine and cosine of a row's angle from the top.
fn latitude(row: usize, height: usize) -> (f32, f32) {
    (PI * (row as f32 + 0.5) / height as f32).sin_cos()
}

impl Map {
    /// Each texel is the mean, by solid angle, of what it covers of a picture of `width` and `rows`.
    fn resized(
        width: usize,
        rows: usize,
        height: usize,
        texel: impl Fn(usize) -> Vec3A + Sync,
    ) -> Self {
        // The texels that one of `count` covers of a `side`, and how much of each.
        let covered = |index: usize, count: usize, side: usize| {
            let (from, to) = (index * side, (index + 1) * side);
            (from / count..to.div_ceil(count))
                .map(move |own| (own, (to.min((own + 1) * count) - from.max(own * count)) as f32))
        };
        let mean = |index: usize| {
            let (mut sum, mut total) = (Vec3A::ZERO, 0.0);
            for (y, down) in covered(index / (2 * height), height, rows) {
                let down = down * latitude(y, rows).0;
                for (x, across) in covered(index % (2 * height), 2 * height, width) {
                    (sum, total) = (
                        sum + texel(y * width + x).min(Vec3A::splat(1e20)) * (across * down),
                        total + across * down,
                    );
                }
            }
            sum / total
        };
        Self { height, texels: (0..2 * height * height).into_par_iter().map(mean).collect() }
    }

    /// A weight depends on the two rows and on the columns between, so one serves a whole row.
    fn blurred_row(&self, row: usize, alpha: f32) -> impl Iterator<Item = Quad> {
        let (width, own) = (2 * self.height, latitude(row, self.height));
        let (mut sums, mut total) = (vec![Vec3A::ZERO; width], 0.0);
        for (y, texels) in self.texels.chunks(width).enumerate() {
            let other = latitude(y, self.height);
            for shift in 0..width {
                let cosine =
                    own.1 * other.1 + own.0 * other.0 * (TAU * shift as f32 / width as f32).cos();
                // GGX's density of the half vector, over its peak.
                let spread = alpha * alpha / (1.0 + (alpha * alpha - 1.0) * (1.0 + cosine) / 2.0);
                if cosine > 0.0 && spread > 0.01 {
                    let weight = spread * spread * cosine * other.0;
                    let turned = texels[shift..].iter().chain(&texels[..shift]);
                    sums.iter_mut().zip(turned).for_each(|(sum, texel)| *sum += texel * weight);
                    total += weight;
                }
            }
        }
        sums.into_iter().map(move |sum| (sum / total).extend(0.0).to_array().map(f32::to_bits))
    }
}
