//! Fuzz over a coat over the base, of which each hit shades one.
//!
//! By OpenPBR's albedo scaling, a layer gets the light that those above do not reflect. So the whole is
//! a weighted sum, and picking one term at random, with stratified numbers, is unbiased. That keeps the
//! cost of a hit, and the size of a shader, that of one layer.

use std::f32::consts::TAU;

use raywright_lanes::{Float, Lanes, Mask, Value, kernel};

use super::facets::Facets;
use super::{Finish, fresnel, matte};
use crate::context::Features;
use crate::material::{Layered, Layers, Parameters};
use crate::math::{Mat3, Rgb, TINY, Vec2, Vec3};
use crate::sampling::warp;

/// A rough layer is picked at least this often, since a light can make its faint lobe bright.
const LEAST_CHANCE: f32 = 0.15;

/// The layer that a hit shades.
#[derive(Clone, Copy, Value)]
pub struct Layer<L: Lanes> {
    /// As for a plain material.
    pub parameters: Parameters<L>,
    /// The rest.
    pub finish: Finish<L>,
    /// Its shading frame.
    pub frame: Mat3<L>,
    /// Its weight, over the probability of picking it.
    pub weight: Rgb<L>,
    /// That probability. The layers' numbers `u` follow each other from the top down.
    pub chance: Float<L>,
}

/// A material with layers, as a ray meets it. Its normals are on the ray's side.
pub struct Stack<L: Lanes> {
    /// The base, as a plain material.
    pub base: Layer<L>,
    /// The layers.
    pub layered: Layered<L>,
    /// The direction to the viewer.
    pub wo: Vec3<L>,
    /// Whether the viewer is inside the solid, under the coat.
    pub is_inside: Mask<L>,
    /// Whether that solid scatters under its surface, so that light only leaves it.
    pub is_leaving_subsurface: Mask<L>,
}

/// The frame around `normal` whose X is `tangent`, turned by `angle`.
#[kernel]
fn frame<L: Lanes>(normal: Vec3<L>, tangent: Vec3<L>, angle: Float<L>) -> Mat3<L> {
    let x = normal.cross(tangent).cross(normal).normalize_or(Mat3::around(normal).x);
    let (sin, cos) = (angle * (1.0 / TAU)).sin_cos_turns();
    let x = x.mul_add(cos, normal.cross(x) * sin);
    Mat3 { x, y: normal.cross(x), z: normal }
}

#[kernel]
impl<L: Lanes> Stack<L> {
    /// `u` picks the layer, and `probe` serves the estimates of albedo.
    #[kernel(call)]
    pub fn pick(
        &self,
        features: Features,
        active: Mask<L>,
        u: Float<L>,
        probe: Vec2<L>,
    ) -> Layer<L> {
        let (layers, normal) = (&self.layered.layers, self.base.frame.z);
        let bare = Layer {
            finish: Finish { is_used: Mask::all(), u: probe, ..Finish::zero() },
            ..self.base
        };
        let nothing = Parameters { ior: bare.parameters.ior, ..Parameters::zero() };
        let mut base =
            Layer { frame: frame(normal, self.layered.tangent, layers.rotation), ..bare };
        let tint = layers.subsurface_tint;
        base.finish = Finish {
            anisotropy: layers.anisotropy,
            diffuse_roughness: layers.diffuse_roughness,
            subsurface: layers.subsurface,
            wandering: (tint * (1.0 - layers.subsurface_forward), tint * layers.subsurface_forward),
            film: layers.film,
            ..bare.finish
        };

        let (cover, (albedo, lobe)) = (
            (!self.is_inside).keep(layers.fuzz),
            matte::fuzz(self.wo.dot(normal), layers.fuzz_roughness),
        );
        let fuzzy = warp::choose(cover * albedo.max(LEAST_CHANCE), u);
        let weight =
            fuzzy.first.select(cover * albedo, 1.0 - cover * albedo) / fuzzy.probability.max(TINY);
        let fuzz = Layer {
            parameters: Parameters {
                base_color: layers.fuzz_color,
                ior: Float::of(1.0),
                ..nothing
            },
            finish: Finish { fuzz: lobe, ..Finish::zero() },
            frame: frame(normal, self.wo, Float::of(0.0)),
            ..bare
        };
        let is_coated = layers.coat.gt(0.0) & !self.is_inside & !fuzzy.first;
        let mut picked = active.when(is_coated, fuzzy.first.select(fuzz, base), |active| {
            self.pick_coat(features, active, base, fuzzy.rest)
        });
        (picked.weight, picked.chance) =
            (picked.weight * weight, picked.chance * fuzzy.probability);

        let way_out = Finish {
            subsurface: Float::of(1.0),
            wandering: (Rgb::zero(), Rgb::one()),
            ..bare.finish
        };
        self.is_leaving_subsurface
            .select(Layer { parameters: nothing, finish: way_out, ..bare }, picked)
    }

    /// The coat, or `base` as it is under that.
    fn pick_coat(
        &self,
        features: Features,
        active: Mask<L>,
        base: Layer<L>,
        u: Float<L>,
    ) -> Layer<L> {
        let Layers { coat: cover, coat_roughness: roughness, coat_ior, .. } = self.layered.layers;
        let eta = coat_ior.max(1.0 / coat_ior.max(1e-2));
        let frame = frame(
            self.layered.coat_normal,
            self.layered.tangent,
            self.layered.layers.coat_rotation,
        );
        let mut wo = frame.apply_transposed(self.wo);
        wo.z = wo.z.max(1e-6);
        let (mut facets, anisotropy) =
            (Facets::new(roughness, eta), self.layered.layers.coat_anisotropy);
        facets.ggx = facets.ggx.stretched(anisotropy);
        // The base's estimate multiplies this one, and so must be independent of it.
        let probe =
            Vec2::new(u * 4096.0, base.finish.u.x * 4096.0).map(|value| value - value.floor());
        let albedo = facets
            .estimate(
                Features { layers: false, transmission: false, ..features },
                active,
                wo,
                probe,
            )
            .reflected
            .x;
        let chance = cover
            * fresnel::dielectric(eta, wo.z).clamp(
                (!facets.smooth).keep(Float::of(LEAST_CHANCE)),
                facets.smooth.select(Float::of(1.0), Float::of(0.5)),
            );
        let on_top = warp::choose(chance, u);
        let parameters = Parameters {
            specular_color: Rgb::one(),
            specular_weight: Float::of(1.0),
            roughness,
            ior: eta,
            ..Parameters::zero()
        };
        let finish = Finish {
            is_used: Mask::all(),
            is_coat: Mask::all(),
            anisotropy,
            u: base.finish.u,
            ..Finish::zero()
        };
        let coat = Layer { parameters, finish, frame, weight: base.weight * cover, ..base };
        let mut under = self.under_coat(base, eta, wo.z);
        under.weight = under.weight * (1.0 - cover * albedo);
        let picked = on_top.first.select(coat, under);
        Layer {
            weight: picked.weight / on_top.probability.max(TINY),
            chance: on_top.probability,
            ..picked
        }
    }

    /// The base, tinted, darkened, roughened and dimmed by a coat of index `eta`.
    fn under_coat(&self, mut base: Layer<L>, eta: Float<L>, cosine: Float<L>) -> Layer<L> {
        let (layers, p) = (&self.layered.layers, base.parameters);
        let slant = 1.0 / fresnel::refracted_cosine(eta, cosine).max(0.05);
        let tint = layers.coat_color.map(|own| (own.max(TINY).log2() * slant).exp2());

        // The share of the light from the base that the coat turns back: for a rough base, a fit to
        // the mean reflectance gives it.
        let mean = ((10_893.0 * eta - 1438.2) / eta.polynomial([1.0, 10_212.0, -774.4]).max(1.0))
            .log2()
            * std::f32::consts::LN_2;
        let amplitude = fresnel::amplitude(p.ior);
        let gloss = (amplitude.squared() * p.specular_weight).min(1.0);
        let spread = Float::of(1.0).lerp(p.roughness, gloss).lerp(p.roughness, p.metalness);
        let trapped = fresnel::dielectric(eta, cosine)
            .lerp(1.0 - (1.0 - mean.clamp(0.0, 1.0)) / eta.squared(), spread)
            .min(0.999);
        let dielectric = p
            .base_color
            .lerp(layers.subsurface_tint, layers.subsurface)
            .lerp(p.transmission_color, p.transmission);
        let albedo = dielectric.lerp(Rgb::one(), gloss).lerp(p.base_color, p.metalness);
        let darkening = Rgb::one().lerp(
            albedo.map(|own| (1.0 - trapped) / (1.0 - own * trapped)),
            layers.coat * layers.coat_darkening,
        );
        base.weight = base.weight * Rgb::one().lerp(tint, layers.coat) * darkening;

        let blurred = (p.roughness.squared().squared()
            + 2.0 * layers.coat_roughness.squared().squared())
        .min(1.0)
        .sqrt()
        .sqrt();
        base.parameters.roughness = p.roughness.lerp(blurred, layers.coat);
        base.finish.dimming =
            layers.coat * (1.0 - fresnel::amplitude(p.ior / eta) / amplitude.max(1e-3));
        base
    }
}
