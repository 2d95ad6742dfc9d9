//! Maps glTF's materials onto OpenPBR's parameters.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::RangeInclusive;

use glam::Vec3;
use raywright_scene::{AlphaMode, Handle, Material, Slot, Texture, TextureMap};

use super::bake::{Bakery, equivalent};
use super::buffers::Buffers;
use super::schema::{self, Place};
use super::{maps, textures};
use crate::Error;
use crate::error::{At, Fault};
use crate::model::Draft;
use crate::warnings::Warnings;

const UNIT: RangeInclusive<f32> = 0.0..=1.0;
const NON_NEGATIVE: RangeInclusive<f32> = 0.0..=f32::INFINITY;
/// Stands in for the infinite index that glTF writes as 0. It reflects 99.6% head on.
const MIRROR_IOR: f32 = 1000.0;

/// A material, and the numbers of the `TEXCOORD`s that its two sets stand for.
pub(super) type Added = (Handle<Material>, [u32; 2]);

/// Adds the `used` materials with their textures. `None` is glTF's default material.
pub(super) fn add(
    buffers: &Buffers,
    used: &BTreeSet<Option<usize>>,
    draft: &mut Draft,
) -> Result<BTreeMap<Option<usize>, Added>, Fault> {
    let default = schema::Material::default();
    let mut planned = Vec::new();
    for &index in used {
        let (source, place) = match index {
            Some(index) => buffers.document.get::<schema::Material>(index)?,
            None => (&default, Place::new("default materials", 0, "")),
        };
        let (maps, uv_sets) =
            maps::plan(buffers.document, source, &mut draft.warnings).at(place)?;
        planned.push((index, source, place, uv_sets, maps));
    }
    let before = Some(draft.scene.revision());
    let textures = textures::add(buffers, planned.iter().flat_map(|(.., maps)| maps), draft)?;
    let Draft { scene, warnings, .. } = draft;
    let (mut converted, mut rehearsal) = (Vec::new(), Bakery::rehearsal());
    for (index, source, place, uv_sets, maps) in planned {
        let maps = maps.iter().filter_map(|m| Some((m.slot, m.with(&textures)?))).collect();
        let material = convert(source, maps, &mut Factors { place, warnings });
        let has_glossiness = source.extensions.specular_glossiness.is_some();
        rehearsal.finish(&mut material.clone(), has_glossiness, scene)?;
        converted.push((index, place, uv_sets, material, has_glossiness));
    }
    let (mut added, mut bakery, mut needed) = (BTreeMap::new(), Bakery::default(), HashSet::new());
    for (index, place, uv_sets, mut material, has_glossiness) in converted {
        if bakery.finish(&mut material, has_glossiness, scene)? {
            let cause = "it lies differently from the roughness texture";
            warnings.add(format_args!("{place}: anisotropyTexture's strength is ignored: {cause}"));
        }
        material.validate().at(place)?;
        needed.extend(material.maps.values().map(|map| map.texture));
        added.insert(index, (scene.add(material), uv_sets));
    }
    let all = scene.edited_since::<Texture>(before).map(|(texture, _)| texture);
    for texture in Vec::from_iter(all.filter(|texture| !needed.contains(texture))) {
        scene.remove(texture)?;
    }
    Ok(added)
}

/// The material for one entry of a glTF file's `materials`, with `maps` for its textures.
///
/// Factors are clamped to their ranges. Nothing is baked, so with anisotropy a roughness map only approximates glTF's.
pub fn material_from_gltf(json: &str, maps: BTreeMap<Slot, TextureMap>) -> Result<Material, Error> {
    let source: schema::Material = serde_json::from_slice(json.as_bytes())
        .map_err(|cause| Fault::new(cause).in_file("a glTF material".as_ref()))?;
    let (place, mut warnings) = (Place::new("materials", 0, &source.name), Warnings::default());
    let mut own = convert(&source, maps, &mut Factors { place, warnings: &mut warnings });
    if own.specular_roughness_anisotropy > 0.0 {
        [own.specular_roughness, own.specular_roughness_anisotropy] =
            equivalent(own.specular_roughness, own.specular_roughness_anisotropy);
    }
    Ok(own)
}

fn convert(
    source: &schema::Material,
    maps: BTreeMap<Slot, TextureMap>,
    factors: &mut Factors,
) -> Material {
    let (pbr, extensions) = (&source.pbr_metallic_roughness, &source.extensions);
    let [red, green, blue, alpha] = pbr.base_color_factor.unwrap_or([1.0; 4]);
    let strength = extensions.emissive.emissive_strength.unwrap_or(1.0);
    let transmission = extensions.transmission.transmission_factor;
    let mut material = Material {
        name: source.name.clone(),
        base_color: factors.color("baseColorFactor", [red, green, blue], UNIT),
        base_metalness: factors.scalar("metallicFactor", pbr.metallic_factor.unwrap_or(1.0), UNIT),
        specular_roughness: {
            factors.scalar("roughnessFactor", pbr.roughness_factor.unwrap_or(1.0), UNIT)
        },
        transmission_weight: factors.scalar("transmissionFactor", transmission, UNIT),
        follows_gltf: true,
        emission: factors.color("emissiveFactor", source.emissive_factor, NON_NEGATIVE)
            * factors.scalar("emissiveStrength", strength, NON_NEGATIVE),
        emits_both_sides: source.double_sided,
        hides_back: !source.double_sided,
        opacity: factors.scalar("baseColorFactor", alpha, UNIT),
        alpha_mode: match source.alpha_mode {
            schema::AlphaMode::Opaque => AlphaMode::Opaque,
            schema::AlphaMode::Blend => AlphaMode::Blend,
            schema::AlphaMode::Mask => {
                let cutoff = source.alpha_cutoff.unwrap_or(0.5);
                AlphaMode::Mask { cutoff: factors.scalar("alphaCutoff", cutoff, NON_NEGATIVE) }
            }
        },
        normal_scale: source.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0),
        maps,
        ..Material::default()
    };
    if extensions.unlit.is_some() {
        let Material { name, base_color, opacity, alpha_mode, hides_back, maps, .. } = material;
        return Material {
            name,
            opacity,
            alpha_mode,
            hides_back,
            maps,
            ..Material::unlit(base_color)
        };
    }
    set_specular(&mut material, source, factors);
    set_volume(&mut material, source, factors);
    set_diffuse_transmission(&mut material, source, factors);
    set_coat(&mut material, source, factors);
    set_fuzz(&mut material, source, factors);
    set_thin_film(&mut material, source, factors);
    material
}

fn set_specular(material: &mut Material, source: &schema::Material, factors: &mut Factors) {
    let specular = &source.extensions.specular;
    let weight = factors.scalar("specularFactor", specular.specular_factor.unwrap_or(1.0), UNIT);
    let color = specular.specular_color_factor.unwrap_or([1.0; 3]);
    let color = factors.color("specularColorFactor", color, NON_NEGATIVE);
    // OpenPBR's colour stops at 1, and only its weight leaves light for the base. So the weight takes
    // what is above 1, and all of the level where the colour is the reflectance itself.
    let (ior, level) = match source.extensions.ior.ior.unwrap_or(1.5) {
        0.0 => (MIRROR_IOR, color.max_element()),
        ior => (factors.scalar("ior", ior, 1.0..=f32::INFINITY), color.max_element().max(1.0)),
    };
    material.specular_ior = ior;
    material.specular_weight = weight * level;
    material.specular_color = if level > 0.0 { color / level } else { Vec3::ONE };
    let anisotropy = &source.extensions.anisotropy;
    material.specular_roughness_anisotropy =
        factors.scalar("anisotropyStrength", anisotropy.anisotropy_strength, UNIT);
    material.specular_rotation = anisotropy.anisotropy_rotation;
}

fn set_volume(material: &mut Material, source: &schema::Material, factors: &mut Factors) {
    let volume = &source.extensions.volume;
    material.thin_walled = volume.thickness_factor <= 0.0;
    // glTF gives 20 over the Abbe number, and 20 is OpenPBR's default one.
    material.transmission_dispersion_scale =
        factors.scalar("dispersion", source.extensions.dispersion.dispersion, NON_NEGATIVE);
    if let Some(distance) = volume.attenuation_distance.filter(|distance| distance.is_finite())
        && !material.thin_walled
    {
        let color = volume.attenuation_color.unwrap_or([1.0; 3]);
        material.transmission_color = factors.color("attenuationColor", color, UNIT);
        material.transmission_depth = factors.scalar("attenuationDistance", distance, NON_NEGATIVE);
    }
}

/// A thin wall's subsurface, all of which goes on to the other side.
fn set_diffuse_transmission(
    material: &mut Material,
    source: &schema::Material,
    factors: &mut Factors,
) {
    let leaf = &source.extensions.diffuse_transmission;
    let weight =
        factors.scalar("diffuseTransmissionFactor", leaf.diffuse_transmission_factor, UNIT);
    if weight == 0.0 {
        return;
    }
    if !material.thin_walled {
        let outcome = "with diffuse transmission, its volume becomes a thin wall";
        factors.warnings.add(format_args!("{}: {outcome}", factors.place));
        (material.thin_walled, material.transmission_color) = (true, Vec3::ONE);
    }
    let color = leaf.diffuse_transmission_color_factor.unwrap_or([1.0; 3]);
    material.subsurface_color = factors.color("diffuseTransmissionColorFactor", color, UNIT);
    (material.subsurface_weight, material.subsurface_scatter_anisotropy) = (weight, 1.0);
}

fn set_coat(material: &mut Material, source: &schema::Material, factors: &mut Factors) {
    let coat = &source.extensions.clearcoat;
    material.coat_weight = factors.scalar("clearcoatFactor", coat.clearcoat_factor, UNIT);
    if material.coat_weight > 0.0 {
        material.coat_roughness =
            factors.scalar("clearcoatRoughnessFactor", coat.clearcoat_roughness_factor, UNIT);
        material.coat_normal_scale =
            coat.clearcoat_normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0);
        (material.coat_ior, material.coat_darkening) = (1.5, 0.0);
    }
}

fn set_fuzz(material: &mut Material, source: &schema::Material, factors: &mut Factors) {
    let sheen = &source.extensions.sheen;
    let color = factors.color("sheenColorFactor", sheen.sheen_color_factor, UNIT);
    // glTF dims the base by the colour's greatest channel, as OpenPBR does by the weight.
    material.fuzz_weight = color.max_element();
    if material.fuzz_weight > 0.0 {
        material.fuzz_color = color / material.fuzz_weight;
        material.fuzz_roughness =
            factors.scalar("sheenRoughnessFactor", sheen.sheen_roughness_factor, UNIT);
    }
}

fn set_thin_film(material: &mut Material, source: &schema::Material, factors: &mut Factors) {
    let film = &source.extensions.iridescence;
    material.thin_film_weight = factors.scalar("iridescenceFactor", film.iridescence_factor, UNIT);
    if material.thin_film_weight == 0.0 {
        return;
    }
    let ior = film.iridescence_ior.unwrap_or(1.3);
    material.thin_film_ior = factors.scalar("iridescenceIor", ior, 1.0..=f32::INFINITY);
    let most = film.iridescence_thickness_maximum.unwrap_or(400.0);
    let nanometres = factors.scalar("iridescenceThicknessMaximum", most, NON_NEGATIVE);
    material.thin_film_thickness = nanometres / 1000.0;
    if let Some(map) = material.maps.get_mut(&Slot::ThinFilmThickness)
        && nanometres > 0.0
    {
        let least = film.iridescence_thickness_minimum.unwrap_or(100.0);
        map.floor =
            factors.scalar("iridescenceThicknessMinimum", least, 0.0..=nanometres) / nanometres;
    }
}

/// Clamps one material's factors, with a warning for each that was out of range.
struct Factors<'a> {
    place: Place<'a>,
    warnings: &'a mut Warnings,
}

impl Factors<'_> {
    fn scalar(&mut self, name: &str, value: f32, range: RangeInclusive<f32>) -> f32 {
        let clamped = value.clamp(*range.start(), *range.end());
        if clamped != value {
            self.warnings.add(format_args!("{}: {name} is clamped to {clamped}", self.place));
        }
        clamped
    }

    fn color(&mut self, name: &str, color: [f32; 3], range: RangeInclusive<f32>) -> Vec3 {
        color.map(|value| self.scalar(name, value, range.clone())).into()
    }
}
