//! From a material's parameters to the weights of its lobes, conserving energy.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::albedo::{Albedo, Table};
use super::microfacet::Ggx;
use super::{Bsdf, Clear, Facets, SMOOTH_BELOW, fresnel};
use crate::context::Store;
use crate::material::{Parameters, flags};
use crate::math::{Rgb, TINY, Vec3};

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

#[kernel]
impl<L: Lanes> Parameters<L> {
    /// Whether there is more to the material than a Lambertian base.
    pub fn has_facets(&self) -> Mask<L> {
        (self.metalness + self.specular_weight + self.transmission).gt(0.0)
    }
}

impl<L: Lanes> Bsdf<L> {
    /// The BSDF of a material with `parameters`. `tables` is the address of the albedo tables.
    #[kernel(call)]
    pub fn new(
        store: Store<'_, L>,
        tables: Uint<L>,
        active: Mask<L>,
        parameters: &Parameters<L>,
        side: Side<L>,
    ) -> Self {
        let wo = Vec3::new(side.wo.x, side.wo.y, side.wo.z.max(1e-6));
        let lambertian = Self { wo, diffuse: parameters.base_color, ..Self::zero() };
        active.when(parameters.has_facets(), lambertian, |active| {
            layer(store, tables, active, parameters, Side { wo, ..side })
        })
    }
}

#[kernel]
fn layer<L: Lanes>(
    store: Store<'_, L>,
    tables: Uint<L>,
    active: Mask<L>,
    p: &Parameters<L>,
    side: Side<L>,
) -> Bsdf<L> {
    let (wo, one) = (side.wo, Float::of(1.0));
    let albedo = Albedo::new(store.memory, tables, wo.z, p.roughness);
    let smooth = p.roughness.lt(SMOOTH_BELOW);
    // OpenPBR's specular weight scales the reflectance head on by changing the index.
    let amplitude = (fresnel::amplitude(p.ior) * p.specular_weight.sqrt()).min(0.9999);
    let reflecting_eta = fresnel::index_from_amplitude(amplitude);
    let reflection = Uint::of(Table::Reflection as u32);
    let white = smooth.select(one, albedo.get(active, reflection, one));
    let missing = 1.0 / white - 1.0;

    let exact = fresnel::dielectric(reflecting_eta, wo.z);
    let gloss_boost = amplitude.squared().mul_add(missing, 1.0);
    let gloss_albedo =
        smooth.select(exact, albedo.get(active, reflection, amplitude)) * gloss_boost;
    let gloss_albedo = (gloss_albedo * p.specular_color.max_element()).min(1.0);
    let opaque = (1.0 - p.metalness) * (1.0 - p.transmission);
    let diffuse = p.base_color * (opaque * (1.0 - gloss_albedo));

    let mut facets = Facets {
        ggx: Ggx { alpha: p.roughness.max(SMOOTH_BELOW).squared() },
        smooth,
        metal_weight: p.base_color.mul_add(missing, Rgb::one()) * p.metalness,
        metal_f0: p.base_color,
        gloss_weight: p.specular_color * (opaque * gloss_boost),
        reflecting_eta,
        clear: Clear { eta: one, ..Clear::zero() },
    };
    let clear_share = (1.0 - p.metalness) * p.transmission;
    if store.features.transmission {
        facets.clear = active.when(clear_share.gt(0.0), facets.clear, |active| {
            let thin = side.flags.has(flags::THIN_WALLED);
            // At an index of exactly 1 no facet would explain the refracted direction.
            let ior = (p.ior - 1.0).abs().lt(1e-3).select(Float::of(1.001), p.ior);
            let eta = thin.select(one, side.front.select(ior, 1.0 / ior));
            let table = eta
                .lt(1.0)
                .select(Uint::of(Table::Leaving as u32), Uint::of(Table::Entering as u32));
            let solid = smooth.select(one, albedo.get(active, table, fresnel::amplitude(ior)));
            let weight = clear_share / thin.select(white, solid).max(0.01);
            let base_tints = side.flags.has(flags::BASE_TINTS_TRANSMISSION);
            let tint = p.transmission_color * base_tints.select(p.base_color, Rgb::one());
            Clear {
                // As in OpenPBR, only reflection on the outside is tinted.
                reflection_weight: (side.front | thin).select(p.specular_color, Rgb::one())
                    * weight,
                transmission_weight: tint * weight,
                eta,
                thin,
            }
        });
    }

    let metal_albedo = fresnel::schlick(p.base_color, wo.z).mean() * p.metalness;
    let facet_albedo = gloss_albedo.mul_add(opaque, metal_albedo) + clear_share;
    let facet_chance = facet_albedo / (facet_albedo + diffuse.mean()).max(TINY);
    Bsdf { wo, diffuse, facet_chance, facets }
}
