//! From a layer's parameters to the weights of its lobes, conserving energy.
//!
//! The albedos of plain materials come from tables, and their lobes are scaled up to hold what bounces
//! between facets. Those of the others are estimated at each hit. An estimate must enter linearly to
//! stay unbiased, so there that light goes to the diffuse lobe.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::albedo::{Albedo, Table};
use super::facets::Facets;
use super::film::Film;
use super::matte::Matte;
use super::{Bsdf, fresnel};
use crate::context::Store;
use crate::material::{Parameters, flags};
use crate::math::{Rgb, TINY, Vec2, Vec3};

/// The cosine at which a metal's edge has its tint.
const EDGE: f32 = 1.0 / 7.0;

/// How a ray meets a material.
#[derive(Clone, Copy)]
pub struct Side<L: Lanes> {
    /// The direction to the viewer, in the shading frame.
    pub wo: Vec3<L>,
    /// Whether the viewer is at the front of the triangle, outside the solid.
    pub front: Mask<L>,
    /// The material's [`flags`].
    pub flags: Uint<L>,
}

/// What a [`Layer`](super::Layer) has beyond its [`Parameters`]. A plain material's is all zeros.
#[derive(Clone, Copy, Value)]
pub struct Finish<L: Lanes> {
    pub(super) is_used: Mask<L>,
    /// Whether it is the coat, which no light crosses.
    pub(super) is_coat: Mask<L>,
    pub(super) anisotropy: Float<L>,
    pub(super) diffuse_roughness: Float<L>,
    /// The share of the dielectric's amplitude of reflection that a coat takes away.
    pub(super) dimming: Float<L>,
    /// The share of the opaque base that is subsurface.
    pub(super) subsurface: Float<L>,
    /// What that reflects and transmits.
    pub(super) wandering: (Rgb<L>, Rgb<L>),
    pub(super) fuzz: Vec2<L>,
    pub(super) film: Film<L>,
    /// The random point for the estimate.
    pub(super) u: Vec2<L>,
}

/// What becomes of the light that meets the facets.
#[derive(Clone, Copy, Value)]
struct Energy<L: Lanes> {
    /// What a white metal loses between facets, over what it reflects.
    missing: Float<L>,
    gloss_boost: Float<L>,
    gloss_albedo: Rgb<L>,
    clear_boost: Float<L>,
    /// What no boost makes up for.
    metal_lost: Float<L>,
    clear_lost: Rgb<L>,
}

#[kernel]
impl<L: Lanes> Parameters<L> {
    /// Whether there is more to the material than a diffuse base.
    pub fn has_facets(&self) -> Mask<L> {
        (self.metalness + self.specular_weight + self.transmission).gt(0.0)
    }
}

impl<L: Lanes> Bsdf<L> {
    /// The BSDF of a layer. `tables` is the address of the albedo tables.
    #[kernel(call)]
    pub fn new(
        store: Store<'_, L>,
        tables: Uint<L>,
        active: Mask<L>,
        (p, finish): (&Parameters<L>, &Finish<L>),
        side: Side<L>,
    ) -> Self {
        let wo = Vec3::new(side.wo.x, side.wo.y, side.wo.z.max(1e-6));
        let mut bsdf = Self::lambertian(wo, p.base_color);
        let plain = (bsdf.diffuse, bsdf.facet_chance, bsdf.facets, Rgb::zero());
        let through;
        (bsdf.diffuse, bsdf.facet_chance, bsdf.facets, through) =
            active.when(p.has_facets() | finish.is_used, plain, |active| {
                weigh(store, tables, active, (p, finish), Side { wo, ..side })
            });
        if store.features.layers {
            bsdf.matte = Matte::rough(p.base_color, finish.diffuse_roughness, wo.z);
            bsdf.matte.through_chance =
                through.mean() / (through.mean() + bsdf.diffuse.mean()).max(TINY);
            (bsdf.matte.through, bsdf.matte.fuzz) =
                (through / bsdf.facets.eta.squared(), finish.fuzz);
        }
        bsdf
    }
}

/// The diffuse reflection, the chance of the facets, the facets, and the diffuse transmission.
#[kernel]
fn weigh<L: Lanes>(
    store: Store<'_, L>,
    tables: Uint<L>,
    active: Mask<L>,
    (p, finish): (&Parameters<L>, &Finish<L>),
    side: Side<L>,
) -> (Rgb<L>, Float<L>, Facets<L>, Rgb<L>) {
    let (features, wo, one) = (store.features, side.wo, Float::of(1.0));
    // OpenPBR's specular weight scales the reflectance head on by changing the index.
    let amplitude =
        (fresnel::amplitude(p.ior) * p.specular_weight.sqrt() * (1.0 - finish.dimming)).min(0.9999);
    let mut facets = Facets::new(p.roughness, fresnel::index_from_amplitude(amplitude));
    let (opaque, clear) =
        ((1.0 - p.metalness) * (1.0 - p.transmission), (1.0 - p.metalness) * p.transmission);
    if features.transmission {
        facets.thin = side.flags.has(flags::THIN_WALLED);
        // At an index of exactly 1 no facet would explain the refracted direction.
        let ior = (p.ior - 1.0).abs().lt(1e-3).select(Float::of(1.001), p.ior);
        facets.eta = (side.flags.has(flags::SOLID) & !finish.is_coat)
            .select(side.front.select(ior, 1.0 / ior), one);
    }
    let mut energy = tabulated(
        Albedo::new(store.memory, tables, wo.z, p.roughness),
        store,
        active,
        &facets,
        (amplitude, clear, wo.z),
    );
    if features.layers {
        (facets.ggx, facets.film) = (facets.ggx.stretched(finish.anisotropy), finish.film);
        energy = active.when(finish.is_used, energy, |active| {
            let (shares, is_even) =
                (facets.estimate(features, active, wo, finish.u), finish.anisotropy.le(0.0));
            Energy {
                missing: is_even.keep(energy.missing),
                gloss_boost: one,
                gloss_albedo: shares.reflected,
                clear_boost: one,
                metal_lost: (!is_even).keep((1.0 - shares.mirrored).max(0.0)),
                clear_lost: (Rgb::one() - shares.reflected - shares.refracted).max(Rgb::zero()),
            }
        });
    }

    let follows_gltf = side.flags.has(flags::FOLLOWS_GLTF);
    let (metal, edge) = follows_gltf.select(
        (p.metalness, Rgb::one()),
        (p.metalness * p.specular_weight.min(1.0), p.specular_color),
    );
    facets.metal_f0 = p.base_color;
    facets.metal_dip = fresnel::schlick(p.base_color, Float::of(EDGE))
        * (Rgb::one() - edge)
        * Float::of(1.0 / (EDGE * (1.0 - EDGE).powi(6)));
    facets.metal_weight = p.base_color.mul_add(energy.missing, Rgb::one()) * metal;

    // Towards a thinner medium, the opaque part has no gloss. As in OpenPBR, only the outside is tinted.
    let (gloss, is_outside) = (facets.eta.ge(1.0).keep(one), side.front | facets.eta.eq(1.0));
    let tint = is_outside.select(p.specular_color, Rgb::one());
    let gloss_albedo = energy.gloss_albedo.map(|own| (own * gloss * tint.max_element()).min(1.0));
    let filter = p.transmission_color * follows_gltf.select(p.base_color, Rgb::one()) * clear;
    facets.reflection_weight =
        tint * (opaque * gloss).mul_add(energy.gloss_boost, clear * energy.clear_boost);
    facets.transmission_weight = filter * energy.clear_boost;

    let under = (Rgb::one() - gloss_albedo) * opaque;
    let (mut diffuse, mut through) = (under * p.base_color, Rgb::zero());
    if features.layers {
        // What the facets lose mostly ends up in the denser medium.
        let (lost, leaves) = (energy.clear_lost * filter, facets.eta.lt(1.0));
        let metallic = p.base_color * p.base_color * (metal * energy.metal_lost);
        diffuse = diffuse.lerp(under * finish.wandering.0, finish.subsurface)
            + metallic
            + leaves.keep(lost);
        through = (under * finish.wandering.1).mul_add(finish.subsurface, (!leaves).keep(lost));
    }
    let metal_albedo = fresnel::schlick(p.base_color, wo.z).mean() * metal;
    let facet_albedo = gloss_albedo.mean().mul_add(opaque, metal_albedo) + clear;
    (
        diffuse,
        facet_albedo / (facet_albedo + diffuse.mean() + through.mean()).max(TINY),
        facets,
        through,
    )
}

#[kernel]
fn tabulated<L: Lanes>(
    albedo: Albedo<'_, L>,
    store: Store<'_, L>,
    active: Mask<L>,
    facets: &Facets<L>,
    (amplitude, clear, cosine): (Float<L>, Float<L>, Float<L>),
) -> Energy<L> {
    let (one, reflection) = (Float::of(1.0), Uint::of(Table::Reflection as u32));
    let white = facets.smooth.select(one, albedo.get(active, reflection, one));
    let missing = 1.0 / white - 1.0;
    let gloss_boost = amplitude.squared().mul_add(missing, 1.0);
    let exact = fresnel::dielectric(facets.reflecting_eta, cosine);
    let gloss_albedo = Rgb::splat(
        facets.smooth.select(exact, albedo.get(active, reflection, amplitude)) * gloss_boost,
    );
    let mut clear_boost = one;
    if store.features.transmission {
        clear_boost = active.when(clear.gt(0.0) & !facets.smooth, one, |active| {
            let table = facets
                .eta
                .lt(1.0)
                .select(Uint::of(Table::Leaving as u32), Uint::of(Table::Entering as u32));
            1.0 / facets
                .thin
                .select(white, albedo.get(active, table, fresnel::amplitude(facets.eta)))
                .max(0.01)
        });
    }
    Energy { missing, gloss_boost, gloss_albedo, clear_boost, ..Energy::zero() }
}
