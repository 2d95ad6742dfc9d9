//! The microfacet lobe that metal, gloss and glass share.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::film::Film;
use super::microfacet::{Ggx, SMOOTH_BELOW, refract};
use super::{Evaluation, fresnel};
use crate::context::Features;
use crate::math::{Rgb, TINY, Vec2, Vec3};
use crate::sampling::warp;

/// The facets from which an albedo is estimated.
const PROBES: u32 = 4;

/// The lobe. Its weights make up for light that bounces between facets.
#[derive(Clone, Copy, Value)]
pub struct Facets<L: Lanes> {
    pub ggx: Ggx<L>,
    pub smooth: Mask<L>,
    pub metal_weight: Rgb<L>,
    pub metal_f0: Rgb<L>,
    /// The depth of the dip in the metal's reflectance at 82 degrees (Kutz, Hašan and Edmondson 2021).
    pub metal_dip: Rgb<L>,
    pub reflection_weight: Rgb<L>,
    pub transmission_weight: Rgb<L>,
    /// The index, at least 1, that sets the dielectric's reflectance.
    pub reflecting_eta: Float<L>,
    /// The far side's index over the near side's; 1 for a thin wall, or if no light crosses.
    pub eta: Float<L>,
    pub thin: Mask<L>,
    pub film: Film<L>,
}

/// What one facet does with light.
#[derive(Clone, Copy, Value)]
struct Split<L: Lanes> {
    reflected: Rgb<L>,
    transmitted: Rgb<L>,
    reflection_chance: Float<L>,
}

/// The shares of light that leave after one bounce.
#[derive(Clone, Copy, Value)]
pub struct Shares<L: Lanes> {
    /// From a perfect mirror's facets.
    pub mirrored: Float<L>,
    /// From the dielectric's, by reflection.
    pub reflected: Rgb<L>,
    /// From the dielectric's, by refraction.
    pub refracted: Rgb<L>,
}

#[kernel]
impl<L: Lanes> Facets<L> {
    /// A dielectric with no weight yet.
    pub fn new(roughness: Float<L>, reflecting_eta: Float<L>) -> Self {
        let smooth = roughness.lt(SMOOTH_BELOW);
        Self {
            ggx: Ggx::isotropic(roughness),
            smooth,
            reflecting_eta,
            eta: Float::of(1.0),
            ..Self::zero()
        }
    }

    /// Those of the metal and of the dielectric.
    fn reflectances(
        &self,
        features: Features,
        active: Mask<L>,
        cosine: Float<L>,
    ) -> (Rgb<L>, Rgb<L>) {
        let dip = cosine * ((1.0 - cosine).squared() * (1.0 - cosine)).squared();
        let metal =
            self.metal_dip.mul_add(-dip, fresnel::schlick(self.metal_f0, cosine)).max(Rgb::zero());
        // From inside, light is reflected as it would be at the angle that it has outside.
        let mut outer = cosine;
        if features.transmission {
            outer = self.eta.lt(1.0).select(fresnel::refracted_cosine(self.eta, cosine), cosine);
        }
        let mut both = (metal, Rgb::splat(fresnel::dielectric(self.reflecting_eta, outer)));
        if features.layers {
            both = active.when(self.film.weight.gt(0.0), both, |_| {
                self.film.cover(outer, self.reflecting_eta, both)
            });
        }
        if features.transmission {
            both.1 = outer.le(0.0).select(Rgb::one(), both.1);
        }
        both
    }

    fn split(&self, features: Features, active: Mask<L>, cosine: Float<L>) -> Split<L> {
        let (metal, dielectric) = self.reflectances(features, active, cosine);
        let reflected = self.metal_weight * metal + self.reflection_weight * dielectric;
        if !features.transmission {
            return Split {
                reflected,
                transmitted: Rgb::zero(),
                reflection_chance: Float::of(1.0),
            };
        }
        let transmitted = self.transmission_weight * (Rgb::one() - dielectric);
        let through = transmitted.mean() / (reflected.mean() + transmitted.mean()).max(TINY);
        // Radiance is squeezed into a smaller solid angle in the denser medium.
        Split {
            reflected,
            transmitted: transmitted / self.eta.squared(),
            reflection_chance: 1.0 - through,
        }
    }

    /// About the shares of light that are reflected and let through, in all directions.
    pub fn albedos(
        &self,
        features: Features,
        active: Mask<L>,
        cosine: Float<L>,
    ) -> (Rgb<L>, Rgb<L>) {
        // Rough facets meet the viewer more squarely than the surface does.
        let spread = self.ggx.alpha.x.min(1.0);
        let Split { reflected, transmitted, .. } =
            self.split(features, active, cosine.lerp(0.8, spread.sqrt() * (1.0 - cosine)));
        // The weights make up for what one bounce loses, which grows with the roughness.
        let kept = 1.0 - 0.68 * spread * spread.sqrt() * cosine.mul_add(0.5, 0.5);
        (
            (reflected * kept).map(|own| own.min(1.0)),
            (transmitted * self.eta.squared() * kept).map(|own| own.min(1.0)),
        )
    }

    /// An unbiased estimate from a few facets, for surfaces that no table covers.
    #[kernel(call)]
    pub fn estimate(
        &self,
        features: Features,
        active: Mask<L>,
        wo: Vec3<L>,
        u: Vec2<L>,
    ) -> Shares<L> {
        let probe = |active: Mask<L>, (number, sum): (Uint<L>, Shares<L>)| {
            let share = 1.0 / PROBES as f32;
            let (sin, cos) = number.to_float().mul_add(0.381_966, u.y).sin_cos_turns();
            let disk = Vec2::new(cos, sin) * ((number.to_float() + u.x) * share).sqrt();
            let h = self
                .smooth
                .select(Vec3::of(glam::Vec3::Z), self.ggx.sample_visible_normal(wo, disk));
            let leaves = |wi: Vec3<L>, side: Mask<L>| {
                side.keep(self.smooth.select(Float::of(1.0), self.ggx.unshadowed(wo, wi))) * share
            };
            let (up, down) = (
                wo.reflect(h),
                refract(wo, h, self.eta, fresnel::refracted_cosine(self.eta, wo.dot(h))),
            );
            let (mirrored, (_, dielectric)) =
                (leaves(up, up.z.gt(0.0)), self.reflectances(features, active, wo.dot(h)));
            let refracted = self.thin.select(mirrored, leaves(down, down.z.lt(0.0)));
            let sum = Shares {
                mirrored: sum.mirrored + mirrored,
                reflected: dielectric.mul_add(mirrored, sum.reflected),
                refracted: (Rgb::one() - dielectric).mul_add(refracted, sum.refracted),
            };
            ((number + 1, sum), number.lt(PROBES - 1))
        };
        active.repeat(Mask::all(), Value::zero(), probe).1
    }

    pub fn evaluate(
        &self,
        features: Features,
        active: Mask<L>,
        wo: Vec3<L>,
        wi: Vec3<L>,
    ) -> Evaluation<L> {
        let (through, eta) = (wi.z.lt(0.0), self.eta);
        // A thin wall transmits the mirror image of what it reflects.
        let mut half = wo + Vec3::new(wi.x, wi.y, wi.z.abs());
        let bends = through & !self.thin;
        if features.transmission {
            let bent = wi.mul_add(eta, wo);
            half = bends.select(bent.map(|component| component.times_sign_of(bent.z)), half);
        }
        let h = half.normalize();
        let cos_o = wo.dot(h);
        let split = self.split(features, active, cos_o);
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
    pub fn sample(
        &self,
        features: Features,
        active: Mask<L>,
        wo: Vec3<L>,
        disk: Vec2<L>,
        u: Float<L>,
    ) -> (Vec3<L>, Rgb<L>) {
        let h =
            self.smooth.select(Vec3::of(glam::Vec3::Z), self.ggx.sample_visible_normal(wo, disk));
        let (cosine, mirrored) = (wo.dot(h), wo.reflect(h));
        let split = self.split(features, active, cosine);
        if !features.transmission {
            return (mirrored, mirrored.z.gt(0.0).keep(split.reflected));
        }
        let Self { eta, thin, .. } = *self;
        let bent = refract(wo, h, eta, fresnel::refracted_cosine(eta, cosine));
        let through = thin.select(Vec3::new(mirrored.x, mirrored.y, -mirrored.z), bent);
        let reflects = warp::choose(split.reflection_chance, u);
        let (wi, color) =
            reflects.first.select((mirrored, split.reflected), (through, split.transmitted));
        (wi, (wi.z.lt(0.0) ^ reflects.first).keep(color / reflects.probability.max(TINY)))
    }
}
