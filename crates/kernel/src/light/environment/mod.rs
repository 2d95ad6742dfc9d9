//! An equirectangular environment, sampled by descending a quadtree over its texels.
//!
//! Descent keeps stratified points stratified, which an alias table would not. The tree stops where a
//! rectangle holds little light, so it stays in cache however large the picture is.

mod build;

use std::f32::consts::{FRAC_1_PI, PI};

use raywright_lanes::{Float, Lanes, Mask, Memory, Uint, Value, kernel};

pub use self::build::{Packed, build};
use super::LightSample;
use crate::geometry::FAR;
use crate::material::texture::{neighbours, wrap};
use crate::math::{Mat3, Rgb, Vec2, Vec3};
use crate::sampling::warp;

/// Where an environment is. With a width of 0 there is none.
#[derive(Clone, Copy, Value)]
pub struct Environment<L: Lanes> {
    /// The address of the texels, which the quadtree follows.
    pub address: Uint<L>,
    /// Texels across.
    pub width: Uint<L>,
    /// Texels down.
    pub height: Uint<L>,
    /// From its own directions to those of render space.
    pub rotation: Mat3<L>,
    /// Multiplies its radiance.
    pub strength: Float<L>,
}

#[derive(Clone, Copy, Value)]
struct Texel<L: Lanes> {
    radiance: Rgb<L>,
    /// The density of sampling over the unit square of the picture.
    pdf: Float<L>,
}

/// A rectangle cut in four. The left and upper parts get the odd texel.
#[derive(Clone, Copy, Value)]
struct Node<L: Lanes> {
    left_chance: Float<L>,
    /// The probability of the upper part, on the left and on the right.
    upper_chance: (Float<L>, Float<L>),
    /// 16 times the index of the first of four children, plus a bit for each that is cut further.
    /// Their order is upper left, upper right, lower left, lower right.
    children: Uint<L>,
}

/// A rectangle of texels on the way down.
#[derive(Clone, Copy, Value)]
struct Descent<L: Lanes> {
    node: Uint<L>,
    corner: Vec2<L>,
    size: Vec2<L>,
    u: Vec2<L>,
    probability: Float<L>,
}

/// From a density over the picture to one by solid angle.
#[kernel]
fn by_solid_angle<L: Lanes>(pdf: Float<L>, sin_theta: Float<L>) -> Float<L> {
    pdf / (sin_theta.max(1e-6) * (2.0 * PI * PI))
}

#[kernel]
impl<L: Lanes> Environment<L> {
    /// The radiance that arrives from the unit `direction`, and the density of sampling it.
    pub fn evaluate(
        &self,
        memory: Memory<'_, L>,
        active: Mask<L>,
        direction: Vec3<L>,
    ) -> (Rgb<L>, Float<L>) {
        let direction = self.rotation.apply_transposed(direction);
        let sin_theta = direction.x.mul_add(direction.x, direction.z.squared()).sqrt();
        let u = direction.x.atan2(-direction.z).mul_add(0.5 * FRAC_1_PI, 0.5);
        let texel =
            self.look_up(memory, active, Vec2::new(u, sin_theta.atan2(direction.y) * FRAC_1_PI));
        (texel.radiance, by_solid_angle(texel.pdf, sin_theta))
    }

    /// Samples a direction. Only for an environment that is [worth it](Packed::worth_sampling).
    pub fn sample(&self, memory: Memory<'_, L>, active: Mask<L>, u: Vec2<L>) -> LightSample<L> {
        let nodes = self.address + self.width * self.height;
        let whole = Vec2::new(self.width.to_float(), self.height.to_float());
        let start = Descent { size: whole, u, probability: Float::of(1.0), ..Descent::zero() };
        let leaf = active.repeat(Mask::all(), start, |active, at| {
            let node: Node<L> = memory.load(active, nodes + at.node);
            let left = warp::choose(node.left_chance, at.u.x);
            let upper =
                warp::choose(left.first.select(node.upper_chance.0, node.upper_chance.1), at.u.y);
            let first_size = at.size.map(|size| size.mul_add(0.5, 0.5).floor());
            let skipped =
                Vec2::new((!left.first).keep(first_size.x), (!upper.first).keep(first_size.y));
            let second_size = at.size - first_size;
            let size = Vec2::new(
                left.first.select(first_size.x, second_size.x),
                upper.first.select(first_size.y, second_size.y),
            );
            let child = (!left.first).keep(Uint::of(1)) | (!upper.first).keep(Uint::of(2));
            let next = Descent {
                node: (node.children >> 4) + child,
                corner: at.corner + skipped,
                size,
                u: Vec2::new(left.rest, upper.rest),
                probability: at.probability * left.probability * upper.probability,
            };
            (next, (node.children >> child).has(1))
        });
        let share = whole.map(|texels| 1.0 / texels);
        let (uv, extent) = ((leaf.corner + leaf.size * leaf.u) * share, leaf.size * share);
        let (sin_theta, cos_theta) = (0.5 * uv.y).sin_cos_turns();
        let (sin_phi, cos_phi) = (uv.x - 0.5).sin_cos_turns();
        LightSample {
            direction: self.rotation.apply(Vec3::new(
                sin_theta * sin_phi,
                cos_theta,
                -sin_theta * cos_phi,
            )),
            distance: Float::of(FAR),
            radiance: self.look_up(memory, active, uv).radiance,
            pdf: by_solid_angle(leaf.probability / (extent.x * extent.y), sin_theta),
            clearance: Float::of(0.0),
            cosine: Float::of(1.0),
        }
    }

    /// The blended radiance, and the nearest texel's density.
    #[kernel(call)]
    fn look_up(&self, memory: Memory<'_, L>, active: Mask<L>, uv: Vec2<L>) -> Texel<L> {
        let (left, right, across) = neighbours(uv.x, self.width, Uint::of(wrap::REPEAT));
        let (top, bottom, down) = neighbours(uv.y, self.height, Uint::of(wrap::CLAMP));
        let blend = |a: Texel<L>, b: Texel<L>, t: Float<L>| Texel {
            radiance: a.radiance.mul_add(1.0 - t, b.radiance * t),
            pdf: t.lt(0.5).select(a.pdf, b.pdf),
        };
        let row = |y: Uint<L>| {
            let start = self.address + y * self.width;
            blend(memory.load(active, start + left), memory.load(active, start + right), across)
        };
        let texel = blend(row(top), row(bottom), down);
        Texel { radiance: texel.radiance * self.strength, ..texel }
    }
}
