//! OpenPBR's base substrate: metal, and a dielectric interface over a diffuse or a clear base.
//!
//! Directions are in the shading frame, whose +Z is on the side of `wo`, the direction to the viewer.
//! The three materials share one GGX surface, so their mix is one microfacet lobe, whose facets
//! reflect or transmit, beside one diffuse lobe. The diffuse lobe gets the light that the interface
//! does not reflect, by OpenPBR's albedo scaling.

pub mod albedo;
pub mod fresnel;
mod layering;
pub mod microfacet;

use std::f32::consts::FRAC_1_PI;

use raywright_lanes::{Float, Lanes, Mask, Value, kernel};

pub use self::layering::Side;
use self::microfacet::{Ggx, refract};
use crate::context::Features;
use crate::math::{Rgb, TINY, Vec2, Vec3};
use crate::sampling::warp;

/// Below this roughness the lobe is under a milliradian wide, and is taken as a perfect mirror.
const SMOOTH_BELOW: f32 = 0.02;

/// A material as seen from one direction.
#[derive(Clone, Copy, Value)]
pub struct Bsdf<L: Lanes> {
    wo: Vec3<L>,
    diffuse: Rgb<L>,
    /// The probability of sampling the microfacet lobe.
    facet_chance: Float<L>,
    facets: Facets<L>,
}

/// The microfacet lobe. Its weights make up for light that bounces between facets.
#[derive(Clone, Copy, Value)]
struct Facets<L: Lanes> {
    ggx: Ggx<L>,
    smooth: Mask<L>,
    metal_weight: Rgb<L>,
    metal_f0: Rgb<L>,
    gloss_weight: Rgb<L>,
    /// The index, at least 1, that sets the dielectric's reflectance.
    reflecting_eta: Float<L>,
    clear: Clear<L>,
}

/// The part of the microfacet lobe that lies over the clear base.
#[derive(Clone, Copy, Value)]
struct Clear<L: Lanes> {
    reflection_weight: Rgb<L>,
    transmission_weight: Rgb<L>,
    /// The far side's index over the near side's; 1 for a thin wall.
    eta: Float<L>,
    thin: Mask<L>,
}

/// The BSDF for one pair of directions.
#[derive(Clone, Copy, Value)]
pub struct Evaluation<L: Lanes> {
    /// The BSDF times `wi`'s cosine, for radiance. Perfect mirrors and windows are not in it.
    pub value: Rgb<L>,
    /// The density, by solid angle, with which [`Bsdf::sample`] gives `wi`.
    pub pdf: Float<L>,
}

/// A sampled direction.
#[derive(Clone, Copy, Value)]
pub struct Sample<L: Lanes> {
    /// The direction from which light arrives.
    pub wi: Vec3<L>,
    /// The value over the density; black if sampling failed.
    pub weight: Rgb<L>,
    /// The density by solid angle, or 0 for a perfect mirror or window.
    pub pdf: Float<L>,
    /// The index on `wi`'s side over that on `wo`'s.
    pub eta: Float<L>,
}

/// What one facet does with light.
#[derive(Clone, Copy, Value)]
struct Split<L: Lanes> {
    reflected: Rgb<L>,
    transmitted: Rgb<L>,
    reflection_chance: Float<L>,
}

#[kernel]
impl<L: Lanes> Facets<L> {
    fn split(&self, features: Features, cosine: Float<L>) -> Split<L> {
        let metal = self.metal_weight * fresnel::schlick(self.metal_f0, cosine);
        let reflected =
            self.gloss_weight.mul_add(fresnel::dielectric(self.reflecting_eta, cosine), metal);
        if !features.transmission {
            return Split {
                reflected,
                transmitted: Rgb::zero(),
                reflection_chance: Float::of(1.0),
            };
        }
        let reflectance = fresnel::interface(self.clear.eta, self.reflecting_eta, cosine);
        let reflected = self.clear.reflection_weight.mul_add(reflectance, reflected);
        let transmitted = self.clear.transmission_weight * (1.0 - reflectance);
        let through = transmitted.mean() / (reflected.mean() + transmitted.mean()).max(TINY);
        // Radiance is squeezed into a smaller solid angle in the denser medium.
        let transmitted = transmitted / self.clear.eta.squared();
        Split { reflected, transmitted, reflection_chance: 1.0 - through }
    }

    fn evaluate(&self, features: Features, wo: Vec3<L>, wi: Vec3<L>) -> Evaluation<L> {
        let (through, eta) = (wi.z.lt(0.0), self.clear.eta);
        // A thin wall transmits the mirror image of what it reflects.
        let mut half = wo + Vec3::new(wi.x, wi.y, wi.z.abs());
        let bends = through & !self.clear.thin;
        if features.transmission {
            let bent = wi.mul_add(eta, wo);
            half = bends.select(bent.map(|component| component.times_sign_of(bent.z)), half);
        }
        let h = half.normalize();
        let cos_o = wo.dot(h);
        let split = self.split(features, cos_o);
        let mut facets = self.ggx.visible_density(wo, h) * 0.25;
        let mut valid = !through;
        let (mut color, mut chance) = (split.reflected, split.reflection_chance);
        if features.transmission {
            let cos_i = wi.dot(h);
            let jacobian = -4.0 * cos_o * cos_i * eta.squared() / half.length_squared().max(TINY);
            facets = bends.select(facets * jacobian, facets);
            valid = !bends | (cos_o.gt(0.0) & cos_i.lt(0.0));
            (color, chance) = through.select((split.transmitted, 1.0 - chance), (color, chance));
        }
        let value = color * (facets * self.ggx.unshadowed(wo, wi));
        valid.keep(Evaluation { value, pdf: facets * chance })
    }

    /// A direction, with the weight that it has if the surface is smooth; black if it is on the
    /// wrong side.
    fn sample(
        &self,
        features: Features,
        wo: Vec3<L>,
        disk: Vec2<L>,
        u: Float<L>,
    ) -> (Vec3<L>, Rgb<L>) {
        let h =
            self.smooth.select(Vec3::of(glam::Vec3::Z), self.ggx.sample_visible_normal(wo, disk));
        let (cosine, mirrored) = (wo.dot(h), wo.reflect(h));
        let split = self.split(features, cosine);
        if !features.transmission {
            return (mirrored, mirrored.z.gt(0.0).keep(split.reflected));
        }
        let Clear { eta, thin, .. } = self.clear;
        let bent = refract(wo, h, eta, fresnel::refracted_cosine(eta, cosine));
        let through = thin.select(Vec3::new(mirrored.x, mirrored.y, -mirrored.z), bent);
        let reflects = warp::choose(split.reflection_chance, u);
        let (wi, color) =
            reflects.first.select((mirrored, split.reflected), (through, split.transmitted));
        (wi, (wi.z.lt(0.0) ^ reflects.first).keep(color / reflects.probability.max(TINY)))
    }
}

#[kernel]
impl<L: Lanes> Bsdf<L> {
    /// Whether light from a direction chosen beforehand can scatter towards `wo`.
    pub fn is_rough(&self) -> Mask<L> {
        self.diffuse.max_element().gt(0.0) | self.has_rough_facets()
    }

    /// Whether light can come from below the surface.
    pub fn transmits(&self) -> Mask<L> {
        self.facets.clear.transmission_weight.max_element().gt(0.0)
    }

    /// The value and the density for light that arrives from `wi`.
    #[kernel(call)]
    pub fn evaluate(&self, features: Features, active: Mask<L>, wi: Vec3<L>) -> Evaluation<L> {
        let cosine = wi.z.max(0.0) * FRAC_1_PI;
        let facets = active.when(self.has_rough_facets(), Evaluation::zero(), |_| {
            self.facets.evaluate(features, self.wo, wi)
        });
        let value = self.diffuse.mul_add(cosine, facets.value);
        Evaluation { value, pdf: cosine.lerp(facets.pdf, self.facet_chance) }
    }

    /// Samples `wi`. `u` chooses the lobe and the direction, and `fresnel_u` the side.
    #[kernel(call)]
    pub fn sample(
        &self,
        features: Features,
        active: Mask<L>,
        u: Vec2<L>,
        fresnel_u: Float<L>,
    ) -> Sample<L> {
        let lobe = warp::choose(self.facet_chance, u.x);
        let disk = warp::disk(Vec2::new(lobe.rest, u.y));
        let diffuse = (warp::cosine_hemisphere(disk), Rgb::one());
        let (wi, if_smooth) = active
            .when(lobe.first, diffuse, |_| self.facets.sample(features, self.wo, disk, fresnel_u));
        let found = if_smooth.max_element().gt(0.0);
        let perfect = (if_smooth / lobe.probability.max(TINY), Float::of(0.0));
        let (weight, pdf) =
            active.when(found & !(lobe.first & self.facets.smooth), perfect, |active| {
                let Evaluation { value, pdf } = self.evaluate(features, active, wi);
                (pdf.gt(TINY).keep(value / pdf.max(TINY)), pdf)
            });
        Sample { wi, weight, pdf, eta: wi.z.lt(0.0).select(self.facets.clear.eta, Float::of(1.0)) }
    }

    fn has_rough_facets(&self) -> Mask<L> {
        self.facet_chance.gt(0.0) & !self.facets.smooth
    }
}
