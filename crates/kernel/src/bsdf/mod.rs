//! OpenPBR's base substrate: metal, and a dielectric interface over a diffuse or a clear base.
//!
//! Directions are in the shading frame, whose +Z is on the side of `wo`, the direction to the viewer.
//! The three materials share one GGX surface, so their mix is one microfacet lobe, whose facets
//! reflect or transmit, beside one diffuse lobe. The diffuse lobe gets the light that the interface
//! does not reflect, by OpenPBR's albedo scaling. Coat and fuzz are [layers](Stack) of the same form.

pub mod albedo;
mod facets;
pub mod film;
pub mod fresnel;
mod layering;
mod matte;
pub mod microfacet;
mod stack;

use raywright_lanes::{Float, Lanes, Mask, Value, kernel};

use self::facets::Facets;
pub use self::layering::{Finish, Side};
use self::matte::Matte;
pub use self::stack::{Layer, Stack};
use crate::context::Features;
use crate::math::{Rgb, TINY, Vec2, Vec3};
use crate::sampling::warp;

/// One [`Layer`] of a material, or a medium, as seen from one direction.
#[derive(Clone, Copy, Value)]
pub struct Bsdf<L: Lanes> {
    wo: Vec3<L>,
    diffuse: Rgb<L>,
    /// The probability of sampling the microfacet lobe.
    facet_chance: Float<L>,
    facets: Facets<L>,
    matte: Matte<L>,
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

#[kernel]
impl<L: Lanes> Bsdf<L> {
    /// Scattering in a medium with this mean cosine. +Z points back along the ray.
    pub fn phase(anisotropy: Float<L>) -> Self {
        let matte = Matte::phase(anisotropy.clamp(-0.99, 0.99));
        Self {
            wo: Vec3::of(glam::Vec3::Z),
            diffuse: Rgb::one(),
            matte,
            ..Self::lambertian(Vec3::zero(), Rgb::zero())
        }
    }

    fn lambertian(wo: Vec3<L>, diffuse: Rgb<L>) -> Self {
        Self {
            wo,
            diffuse,
            facets: Facets { eta: Float::of(1.0), ..Facets::zero() },
            ..Self::zero()
        }
    }

    /// Whether light from a direction chosen beforehand can scatter towards `wo`.
    pub fn is_rough(&self) -> Mask<L> {
        self.diffuse.max_element().max(self.matte.through_chance).gt(0.0) | self.has_rough_facets()
    }

    /// Whether light can come from below the surface.
    pub fn transmits(&self) -> Mask<L> {
        self.facets.transmission_weight.max_element().max(self.matte.through_chance).gt(0.0)
            | self.matte.is_phase
    }

    /// Whether it is a medium's.
    pub fn is_phase(&self) -> Mask<L> {
        self.matte.is_phase
    }

    /// About the shares of even light that the matte and the facets reflect and that the facets let
    /// through, and the facets' roughness squared.
    pub fn albedos(
        &self,
        features: Features,
        active: Mask<L>,
    ) -> (Rgb<L>, Rgb<L>, Rgb<L>, Float<L>) {
        let (reflected, transmitted) =
            active.when(self.facet_chance.gt(0.0), Value::zero(), |active| {
                self.facets.albedos(features, active, self.wo.z)
            });
        let alpha = self.facets.ggx.alpha;
        (self.diffuse + self.matte.through, reflected, transmitted, (alpha.x * alpha.y).sqrt())
    }

    /// The share of the value for `wi` that is not the facets'.
    pub fn matte_share(&self, features: Features, active: Mask<L>, wi: Vec3<L>) -> Rgb<L> {
        let matte = self.matte.evaluate(features, active, self.diffuse, self.wo, wi).value;
        let whole = self.evaluate(features, active, wi).value;
        let share = |matte: Float<L>, whole: Float<L>| {
            whole.gt(matte).select(matte / whole.max(TINY), Float::of(1.0))
        };
        Rgb::new(share(matte.x, whole.x), share(matte.y, whole.y), share(matte.z, whole.z))
    }

    /// The value and the density for light that arrives from `wi`.
    #[kernel(call)]
    pub fn evaluate(&self, features: Features, active: Mask<L>, wi: Vec3<L>) -> Evaluation<L> {
        let matte = self.matte.evaluate(features, active, self.diffuse, self.wo, wi);
        let facets = active.when(self.has_rough_facets(), Evaluation::zero(), |active| {
            self.facets.evaluate(features, active, self.wo, wi)
        });
        Evaluation {
            value: matte.value + facets.value,
            pdf: matte.pdf.lerp(facets.pdf, self.facet_chance),
        }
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
        let diffuse = (self.matte.sample(features, disk, fresnel_u), Rgb::one());
        let (wi, if_smooth) = active.when(lobe.first, diffuse, |active| {
            self.facets.sample(features, active, self.wo, disk, fresnel_u)
        });
        let found = if_smooth.max_element().gt(0.0);
        let perfect = (if_smooth / lobe.probability.max(TINY), Float::of(0.0));
        let (weight, pdf) =
            active.when(found & !(lobe.first & self.facets.smooth), perfect, |active| {
                let Evaluation { value, pdf } = self.evaluate(features, active, wi);
                (pdf.gt(TINY).keep(value / pdf.max(TINY)), pdf)
            });
        Sample { wi, weight, pdf, eta: wi.z.lt(0.0).select(self.facets.eta, Float::of(1.0)) }
    }

    fn has_rough_facets(&self) -> Mask<L> {
        self.facet_chance.gt(0.0) & !self.facets.smooth
    }
}
