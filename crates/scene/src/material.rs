//! The surface model: OpenPBR's base, specular, transmission, emission and geometry parameters.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::error::Domain;
use crate::{SceneError, TextureMap};

/// How a surface scatters and emits light. Names and defaults are OpenPBR's.
///
/// Surfaces block and reflect light on both sides.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// For people; need not be unique.
    pub name: String,
    /// The albedo of the diffuse base, and a metal's reflectance head on.
    pub base_color: Vec3,
    /// 0 for a dielectric, 1 for a metal.
    pub base_metalness: f32,
    /// Scales a dielectric's reflectance head on. With 0, the diffuse base is Lambertian.
    pub specular_weight: f32,
    /// Tints a dielectric's reflection.
    pub specular_color: Vec3,
    /// From 0 for a mirror to 1. GGX's alpha is its square.
    pub specular_roughness: f32,
    /// The dielectric's index of refraction.
    pub specular_ior: f32,
    /// 0 for a diffuse base, 1 for a see-through one.
    pub transmission_weight: f32,
    /// What is left of white light after `transmission_depth` inside the solid. With a depth of 0
    /// or thin walls, it tints light as it crosses the surface instead.
    pub transmission_color: Vec3,
    /// In scene units.
    pub transmission_depth: f32,
    /// Whether the base colour tints light as it crosses the surface, as in glTF.
    pub base_tints_transmission: bool,
    /// Whether the surface is a sheet, which bends no light, rather than the skin of a solid.
    pub thin_walled: bool,
    /// The radiance that the front emits.
    pub emission: Vec3,
    /// Whether the back emits too.
    pub emits_both_sides: bool,
    /// Whether the surface shows just its emission, from both sides, times vertex and instance colours.
    /// It scatters nothing, and is not sampled as a light.
    pub unlit: bool,
    /// From 0 for absent to 1; see `alpha_mode`.
    pub opacity: f32,
    /// What opacity does.
    pub alpha_mode: AlphaMode,
    /// Scales the X and Y of the normal map.
    pub normal_scale: f32,
    /// Textures that multiply parameters.
    pub maps: BTreeMap<Slot, TextureMap>,
}

/// What a material's opacity does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface is absent where opacity is below the cutoff.
    Mask {
        /// The least opacity that is drawn.
        cutoff: f32,
    },
    /// Opacity is the share of rays that the surface stops.
    Blend,
}

/// A parameter that takes a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// [`Material::base_color`].
    BaseColor,
    /// [`Material::base_metalness`].
    BaseMetalness,
    /// [`Material::specular_weight`].
    SpecularWeight,
    /// [`Material::specular_color`].
    SpecularColor,
    /// [`Material::specular_roughness`].
    SpecularRoughness,
    /// [`Material::transmission_weight`].
    TransmissionWeight,
    /// [`Material::emission`].
    Emission,
    /// [`Material::opacity`].
    Opacity,
    /// A tangent-space normal map, as in glTF: +X is right in the picture and +Y is up.
    Normal,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec3::splat(0.8),
            base_metalness: 0.0,
            specular_weight: 1.0,
            specular_color: Vec3::ONE,
            specular_roughness: 0.3,
            specular_ior: 1.5,
            transmission_weight: 0.0,
            transmission_color: Vec3::ONE,
            transmission_depth: 0.0,
            base_tints_transmission: false,
            thin_walled: false,
            emission: Vec3::ZERO,
            emits_both_sides: false,
            unlit: false,
            opacity: 1.0,
            alpha_mode: AlphaMode::Opaque,
            normal_scale: 1.0,
            maps: BTreeMap::new(),
        }
    }
}

impl Material {
    /// A Lambertian surface.
    pub fn matte(base_color: Vec3) -> Self {
        Self { base_color, specular_weight: 0.0, ..Self::default() }
    }

    /// A metal.
    pub fn metal(base_color: Vec3, specular_roughness: f32) -> Self {
        Self { base_color, base_metalness: 1.0, specular_roughness, ..Self::default() }
    }

    /// Clear, solid glass.
    pub fn glass(specular_ior: f32, specular_roughness: f32) -> Self {
        Self { transmission_weight: 1.0, specular_ior, specular_roughness, ..Self::default() }
    }

    /// A black surface whose front emits `radiance`.
    pub fn lamp(radiance: Vec3) -> Self {
        Self { emission: radiance, ..Self::matte(Vec3::ZERO) }
    }

    /// A surface that shows `color` whatever the light.
    pub fn unlit(color: Vec3) -> Self {
        Self { unlit: true, ..Self::lamp(color) }
    }

    /// Whether the material is a light.
    pub fn emits(&self) -> bool {
        self.emission.max_element() > 0.0 && !self.unlit
    }

    /// Checks that the parameters are in range.
    pub fn validate(&self) -> Result<(), SceneError> {
        Domain::Unit.check("base_color", self.base_color.as_ref())?;
        Domain::Unit.check("base_metalness", &[self.base_metalness])?;
        Domain::NonNegative.check("specular_weight", &[self.specular_weight])?;
        Domain::Unit.check("specular_color", self.specular_color.as_ref())?;
        Domain::Unit.check("specular_roughness", &[self.specular_roughness])?;
        Domain::Positive.check("specular_ior", &[self.specular_ior])?;
        Domain::Unit.check("transmission_weight", &[self.transmission_weight])?;
        Domain::Unit.check("transmission_color", self.transmission_color.as_ref())?;
        Domain::NonNegative.check("transmission_depth", &[self.transmission_depth])?;
        Domain::NonNegative.check("emission", self.emission.as_ref())?;
        Domain::Unit.check("opacity", &[self.opacity])?;
        Domain::Finite.check("normal_scale", &[self.normal_scale])?;
        if let AlphaMode::Mask { cutoff } = self.alpha_mode {
            Domain::NonNegative.check("the alpha cutoff", &[cutoff])?;
        }
        self.maps.values().try_for_each(|map| {
            Domain::Finite.check("a texture's transform", &map.transform.to_cols_array())
        })
    }
}
