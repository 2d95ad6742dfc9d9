//! The GGX distribution of microfacets (Walter et al. 2007), around +Z.

use std::f32::consts::FRAC_1_PI;

use raywright_lanes::{Float, Lanes, Value, kernel};

use crate::math::{TINY, Vec2, Vec3};

/// Below this roughness the lobe is under a milliradian wide, and is taken as a perfect mirror.
pub const SMOOTH_BELOW: f32 = 0.02;

/// A GGX surface.
#[derive(Clone, Copy, Value)]
pub struct Ggx<L: Lanes> {
    /// The slopes' scale along X and along Y.
    pub alpha: Vec2<L>,
}

#[kernel]
impl<L: Lanes> Ggx<L> {
    /// The same in all directions.
    pub fn isotropic(roughness: Float<L>) -> Self {
        Self { alpha: Vec2::splat(roughness.max(SMOOTH_BELOW).squared()) }
    }

    /// Rougher along X, by OpenPBR's mapping, which keeps the mean square.
    pub fn stretched(self, anisotropy: Float<L>) -> Self {
        let along = self.alpha.x * (2.0 / ((1.0 - anisotropy).squared() + 1.0)).sqrt();
        Self {
            alpha: Vec2::new(along, (along * (1.0 - anisotropy)).max(SMOOTH_BELOW * SMOOTH_BELOW)),
        }
    }

    /// The density of microfacet normals, by their area over the surface's.
    pub fn density(self, h: Vec3<L>) -> Float<L> {
        // From the sideways components, which keep their precision near the pole.
        let area = self.alpha.x * self.alpha.y;
        let spread = Vec3::new(h.x * self.alpha.y, h.y * self.alpha.x, h.z * area).length_squared();
        (area / spread.max(TINY)).squared() * area * FRAC_1_PI
    }

    /// `|cos| * (1 + 2 * Lambda)`, with Smith's Lambda: finite even at the horizon.
    pub fn stretch(self, w: Vec3<L>) -> Float<L> {
        Vec3::new(w.x * self.alpha.x, w.y * self.alpha.y, w.z).length()
    }

    /// The density of the normals visible from `wo`, over their cosine with it.
    pub fn visible_density(self, wo: Vec3<L>, h: Vec3<L>) -> Float<L> {
        2.0 * self.density(h) / (wo.z + self.stretch(wo)).max(TINY)
    }

    /// The share of the microfacets visible from `wo` that `wi` sees too: the height-correlated
    /// G2 / G1 (Heitz 2014).
    pub fn unshadowed(self, wo: Vec3<L>, wi: Vec3<L>) -> Float<L> {
        let (outgoing, cos_i) = (self.stretch(wo), wi.z.abs());
        cos_i * (wo.z + outgoing) / cos_i.mul_add(outgoing, wo.z * self.stretch(wi)).max(TINY)
    }

    /// Samples a normal that is visible from `wo`, given a uniform point of the unit disk.
    ///
    /// Spherical caps (Dupuy and Benyoub 2023): Heitz's distribution without building a basis.
    pub fn sample_visible_normal(self, wo: Vec3<L>, disk: Vec2<L>) -> Vec3<L> {
        let scale = |v: Vec3<L>| Vec3::new(v.x * self.alpha.x, v.y * self.alpha.y, v.z).normalize();
        let view = scale(wo);
        let (cap_height, share) = (1.0 + view.z, disk.x.mul_add(disk.x, disk.y.squared()));
        let drop = share * cap_height;
        let aside = disk * (cap_height * (2.0 - drop)).safe_sqrt();
        scale(Vec3::new(view.x + aside.x, view.y + aside.y, (cap_height - drop).max(1e-7)))
    }
}

/// `wo` refracted through a facet with normal `h`, where `cos_t` is the refracted cosine.
#[kernel]
pub fn refract<L: Lanes>(wo: Vec3<L>, h: Vec3<L>, eta: Float<L>, cos_t: Float<L>) -> Vec3<L> {
    let inverse = 1.0 / eta;
    h.mul_add(wo.dot(h).mul_add(inverse, -cos_t), wo * -inverse)
}
