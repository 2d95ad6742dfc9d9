//! The wide lobe: diffuse reflection and transmission, fuzz, or a medium's phase function.

use std::f32::consts::{FRAC_1_PI, LOG2_E, PI};

use raywright_lanes::{Float, Lanes, Mask, Value, kernel};

use super::Evaluation;
use crate::context::Features;
use crate::math::{Rgb, TINY, Vec2, Vec3};
use crate::sampling::warp;

/// How the wide lobe departs from Lambert's. All zeros is no departure.
#[derive(Clone, Copy, Value)]
pub struct Matte<L: Lanes> {
    /// That of the energy-preserving Oren-Nayar model (Portsmouth, Kutz and Hill 2024).
    roughness: Float<L>,
    /// The factor of its term for further bounces.
    bounced: Rgb<L>,
    /// What is transmitted diffusely.
    pub through: Rgb<L>,
    /// The probability of sampling that.
    pub through_chance: Float<L>,
    /// The scale and the shear that turn the fuzz's lobe into a cosine (Zeltner, Burley and Chiang 2022).
    pub fuzz: Vec2<L>,
    /// Whether it is Henyey and Greenstein's phase function, with +Z back along the ray.
    pub is_phase: Mask<L>,
    /// That function's mean cosine.
    pub anisotropy: Float<L>,
}

/// One over the normalisation of a rough diffuse surface.
#[kernel]
fn rough_divisor<L: Lanes>(roughness: Float<L>) -> Float<L> {
    roughness.mul_add(0.5 - 2.0 / (3.0 * PI), 1.0)
}

/// The share of light that a white, rough surface does not return in one bounce.
#[kernel]
fn rough_loss<L: Lanes>(roughness: Float<L>, cosine: Float<L>) -> Float<L> {
    let fit =
        (1.0 - cosine).polynomial([0.0, 0.057_108_53, 0.491_881_87, -0.332_181_44, 0.071_442_99]);
    (1.0 - roughness.mul_add(fit, 1.0) / rough_divisor(roughness)).max(0.0)
}

/// The albedo of white fuzz, and its lobe, by the fits that MaterialX makes to Zeltner's tables.
#[kernel]
pub fn fuzz<L: Lanes>(cosine: Float<L>, roughness: Float<L>) -> (Float<L>, Vec2<L>) {
    let (c, r) = (cosine.clamp(0.0, 1.0), roughness.clamp(0.01, 1.0));
    let width =
        r.polynomial([0.0, 0.020_660_7, 1.584_91]) / r.polynomial([0.037_942_4, 1.322_27, 1.0]);
    let peak = r.polynomial([0.0, -0.193_854, -1.148_85, 1.7932, 0.0, -0.959_43]) / (r + 0.046_391);
    let floor = r.polynomial([0.0, 0.000_654_023, -0.020_781_8, 0.119_681])
        / r.polynomial([1.262_64, -1.920_21, 1.0]);
    let bell =
        (((c - peak) / width).squared() * (-0.5 * LOG2_E)).exp2() / (width * (2.0 * PI).sqrt());
    let scale = r * (2.581_26 * c + 0.813_703 * r) / (1.0 + c * (0.310_327 * c + 2.609_94 * r));
    let divisor = 0.000_025_405_3 + c * (1.712_28 - 1.715_06 * r) + 1.341_74 * r.squared();
    let shear = (1.0 - c).sqrt() * (r - 1.0) * r * r.squared() / divisor;
    ((bell + floor).clamp(0.0, 1.0), Vec2::new(scale, shear))
}

#[kernel]
impl<L: Lanes> Matte<L> {
    /// A phase function.
    pub fn phase(anisotropy: Float<L>) -> Self {
        Self { is_phase: Mask::all(), anisotropy, ..Self::zero() }
    }

    /// A diffuse surface of this `albedo` and `roughness`, seen at `cosine`.
    pub fn rough(albedo: Rgb<L>, roughness: Float<L>, cosine: Float<L>) -> Self {
        let mean =
            roughness.mul_add(2.0 / 3.0 - 28.0 / (15.0 * PI), 1.0) / rough_divisor(roughness);
        let share = rough_loss(roughness, cosine) / (1.0 - mean).max(1e-6);
        let bounced = albedo.map(|own| share * own * mean / (1.0 - own * (1.0 - mean)));
        Self { roughness, bounced, ..Self::zero() }
    }

    /// For a lobe whose reflection has this `color`.
    pub fn evaluate(
        &self,
        features: Features,
        active: Mask<L>,
        color: Rgb<L>,
        wo: Vec3<L>,
        wi: Vec3<L>,
    ) -> Evaluation<L> {
        let even = |pdf: Float<L>| Evaluation { value: color * pdf, pdf };
        let mut found = even(wi.z.max(0.0) * FRAC_1_PI);
        if features.layers {
            found.value = active.when(self.roughness.gt(0.0), found.value, |_| {
                let across = wo.x.mul_add(wi.x, wo.y * wi.y);
                let retro = across.gt(0.0).select(across / wo.z.max(wi.z), across);
                let once = self.roughness.mul_add(retro, 1.0) / rough_divisor(self.roughness);
                found.value
                    * self.bounced.mul_add(rough_loss(self.roughness, wi.z), Rgb::splat(once))
            });
            found = active.when(self.fuzz.x.gt(0.0), found, |_| {
                let Vec2 { x: scale, y: shear } = self.fuzz;
                let stretch = Vec3::new(wi.x.mul_add(scale, wi.z * shear), wi.y * scale, wi.z)
                    .length_squared();
                even(found.pdf * (scale / stretch.max(1e-12)).squared())
            });
            let below = (-wi.z).max(0.0) * FRAC_1_PI;
            found = Evaluation {
                value: self.through.mul_add(below, found.value),
                pdf: found.pdf.lerp(below, self.through_chance),
            };
        }
        if features.media {
            let g = self.anisotropy;
            let spread = (2.0 * g).mul_add(wi.z, g.mul_add(g, 1.0)).max(1e-6);
            found = self.is_phase.select(
                even((1.0 - g.squared()) * (0.25 * FRAC_1_PI) / (spread * spread.sqrt())),
                found,
            );
        }
        found
    }

    /// A direction, from a uniform point of the unit disk and a number that chooses the side.
    pub fn sample(&self, features: Features, disk: Vec2<L>, u: Float<L>) -> Vec3<L> {
        let mut wi = warp::cosine_hemisphere(disk);
        if features.layers {
            let Vec2 { x: scale, y: shear } = self.fuzz;
            wi = scale
                .gt(0.0)
                .select(Vec3::new(wi.x - shear * wi.z, wi.y, wi.z * scale).normalize(), wi);
            wi.z = u.lt(self.through_chance).select(-wi.z, wi.z);
        }
        if features.media {
            let (g, share) = (self.anisotropy, disk.x.mul_add(disk.x, disk.y.squared()));
            let s = share.mul_add(2.0, -1.0);
            // The usual inverse, multiplied out so that it holds at g = 0.
            let above = s + 0.5 * g * (s.squared() + 3.0 + g * (2.0 * s + g * (s.squared() - 1.0)));
            let forward = (above / g.mul_add(s, 1.0).squared()).clamp(-1.0, 1.0);
            let aside = disk * ((1.0 - forward.squared()) / share.max(TINY)).sqrt();
            wi = self.is_phase.select(Vec3::new(aside.x, aside.y, -forward), wi);
        }
        wi
    }
}
