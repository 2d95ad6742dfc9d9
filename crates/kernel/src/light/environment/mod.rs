//! An equirectangular environment, sampled by inverting a distribution over patches of its texels.
//!
//! The patches follow a Hilbert curve, which keeps stratified points stratified as an alias table would not.
//! They are the leaves of a quadtree that stops where a rectangle holds little light, so they stay in cache
//! however large the picture is. Points are spread around their texel as its light is by bilinear filtering,
//! so that even a sun of one texel adds no noise.

mod build;

use std::f32::consts::{FRAC_1_PI, PI};

use raywright_lanes::{Float, Lanes, Mask, Memory, Uint, Value, kernel};

pub use self::build::{Packed, build};
use super::LightSample;
use crate::geometry::FAR;
use crate::material::texture::{neighbours, wrap};
use crate::math::{BELOW_ONE, Mat3, Rgb, Vec2, Vec3};
use crate::sampling::warp;

/// The words of the guide, which holds the first patch of each of so many equal parts of the distribution.
const GUIDE: u32 = 8192;

/// Where an environment is. With a width of 0 there is none.
#[derive(Clone, Copy, Value)]
pub struct Environment<L: Lanes> {
    /// The address of the texels, which the guide and the patches follow.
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
    /// The density of sampling at its centre, over the unit square of the picture.
    pdf: Float<L>,
}

/// A rectangle of texels that is sampled evenly.
#[derive(Clone, Copy, Value)]
struct Patch<L: Lanes> {
    /// The distribution at its end and at its start.
    span: (Float<L>, Float<L>),
    corner: Vec2<L>,
    size: Vec2<L>,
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
        let guide = self.address + self.width * self.height;
        let whole = Vec2::new(self.width.to_float(), self.height.to_float());
        let part = (u.x * GUIDE as f32).to_uint().min(GUIDE - 1);
        let first = guide + memory.load_word(active, guide, part);
        let address = active.repeat(Mask::all(), first, |active, address| {
            let is_before = memory.load::<Float<L>>(active, address).le(u.x.min(BELOW_ONE));
            (address + is_before.keep(Uint::of(Patch::<L>::QUADS)), is_before)
        });
        let Patch { span: (end, start), corner, size } = memory.load(active, address);
        let within = size * Vec2::new(((u.x - start) / (end - start)).min(BELOW_ONE), u.y);
        let spread = |corner: Float<L>, within: Float<L>| {
            corner + within.floor() + 0.5 + warp::tent(within - within.floor())
        };
        let Vec2 { x: u, y: v } = corner.zip(within, spread).zip(whole, |at, texels| at / texels);
        // Rows are clamped at the poles, which is the same as folding them over.
        let uv = Vec2::new(u, v.abs().min(2.0 - v));
        let texel = self.look_up(memory, active, uv);
        let (sin_theta, cos_theta) = (0.5 * uv.y).sin_cos_turns();
        let (sin_phi, cos_phi) = (uv.x - 0.5).sin_cos_turns();
        LightSample {
            direction: self.rotation.apply(Vec3::new(
                sin_theta * sin_phi,
                cos_theta,
                -sin_theta * cos_phi,
            )),
            distance: Float::of(FAR),
            radiance: texel.radiance,
            pdf: by_solid_angle(texel.pdf, sin_theta),
            clearance: Float::of(0.0),
            cosine: Float::of(1.0),
        }
    }

    /// The blended radiance and density.
    #[kernel(call)]
    fn look_up(&self, memory: Memory<'_, L>, active: Mask<L>, uv: Vec2<L>) -> Texel<L> {
        let (left, right, across) = neighbours(uv.x, self.width, Uint::of(wrap::REPEAT));
        let (top, bottom, down) = neighbours(uv.y, self.height, Uint::of(wrap::CLAMP));
        let blend = |a: Texel<L>, b: Texel<L>, t: Float<L>| Texel {
            radiance: a.radiance.mul_add(1.0 - t, b.radiance * t),
            pdf: a.pdf.mul_add(1.0 - t, b.pdf * t),
        };
        let row = |y: Uint<L>| {
            let start = self.address + y * self.width;
            blend(memory.load(active, start + left), memory.load(active, start + right), across)
        };
        let texel = blend(row(top), row(bottom), down);
        Texel { radiance: texel.radiance * self.strength, ..texel }
    }
}
