//! An emitting triangle, sampled evenly by area.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::LightSample;
use crate::context::Store;
use crate::geometry::Hit;
use crate::material::{coverage, flags};
use crate::math::{Rgb, TINY, Vec2, Vec3};
use crate::sampling::warp;

/// An emitting triangle in render space.
#[derive(Clone, Copy, Value)]
pub struct Emitter<L: Lanes> {
    /// Its first corner.
    pub corner: Vec3<L>,
    /// From there to the other two.
    pub edges: (Vec3<L>, Vec3<L>),
    /// The unit normal of its front.
    pub normal: Vec3<L>,
    /// Its material's emission, before any texture.
    pub radiance: Rgb<L>,
    /// Its area.
    pub area: Float<L>,
    /// As for a [`Surface`](crate::geometry::surface::Surface).
    pub clearance: Float<L>,
    /// Its material's [`flags`].
    pub flags: Uint<L>,
    /// The address of its instance.
    pub instance: Uint<L>,
    /// Its index in the mesh.
    pub triangle: Uint<L>,
}

/// The density by solid angle of a point drawn evenly from `area`, seen at `distance` and `cosine`.
#[kernel]
pub fn solid_angle_pdf<L: Lanes>(area: Float<L>, distance: Float<L>, cosine: Float<L>) -> Float<L> {
    (distance.squared() / (area * cosine.abs()).max(TINY)).min(1.0 / TINY)
}

#[kernel]
impl<L: Lanes> Emitter<L> {
    /// Samples the light that reaches `from`.
    pub fn sample(
        &self,
        store: Store<'_, L>,
        active: Mask<L>,
        from: Vec3<L>,
        u: Vec2<L>,
    ) -> LightSample<L> {
        let barycentric = warp::triangle(u);
        let within = self.edges.0.mul_add(barycentric.x, self.edges.1 * barycentric.y);
        let toward = self.corner - from + within;
        let distance = toward.length();
        let direction = toward / distance.max(TINY);
        let cosine = -direction.dot(self.normal);
        let faces = cosine.gt(0.0) | self.flags.has(flags::EMITS_BOTH_SIDES);
        let mut radiance = faces.keep(self.radiance);
        if store.features.textures || store.features.cutouts {
            let varies = self.flags.has(flags::EMISSION_MAP | flags::MASK | flags::BLEND);
            radiance = active.when(faces & varies, radiance, |active| {
                let point = Hit { instance: self.instance, triangle: self.triangle, barycentric };
                radiance * coverage::emission_factor(store, active, point)
            });
        }
        // From afar, the triangle's corners and the ray's direction are rounded by the distance.
        let clearance = distance.mul_add(8.0 * f32::EPSILON, self.clearance);
        let pdf = solid_angle_pdf(self.area, distance, cosine);
        LightSample { direction, distance, radiance, pdf, clearance, cosine: cosine.abs() }
    }
}
