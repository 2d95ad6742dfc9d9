//! Parses a document, refuses what it requires and the importer lacks, and names what is ignored.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::schema::{Asset, Document, Material};
use crate::error::{Fault, refuse};
use crate::limits;
use crate::warnings::Warnings;

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];

/// What decides whether the rest of a file can be understood.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Requirements {
    asset: Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
}

/// The lists whose items take far more memory than the `{}` that can stand for them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Lengths {
    nodes: Vec<IgnoredAny>,
    materials: Vec<IgnoredAny>,
}

/// Shorter JSON cannot hold more of those than the limits allow.
const SURELY_WITHIN_LIMITS: usize = 3 << 20;

pub(super) fn parse(json: &[u8], warnings: &mut Warnings) -> Result<Document, Fault> {
    // Read apart from the rest, which another version or an extension may lay out differently.
    let requirements: Requirements = serde_json::from_slice(json)
        .map_err(|cause| Fault::new(format_args!("not valid glTF: {cause}")))?;
    check_version(&requirements.asset, warnings)?;
    let missing: Vec<_> = unsupported(&requirements.extensions_required).collect();
    if !missing.is_empty() {
        refuse!("the file requires unsupported extensions: {}", missing.join(", "));
    }
    if json.len() > SURELY_WITHIN_LIMITS {
        let Lengths { nodes, materials } = serde_json::from_slice(json).unwrap_or_default();
        limits::NODES.check([nodes.len()])?;
        limits::MATERIALS.check([materials.len()])?;
    }
    let mut document: Document =
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(json))?;
    document.materials.iter_mut().for_each(Material::modernise);
    warn_of_ignored(&document, warnings);
    Ok(document)
}

fn check_version(asset: &Asset, warnings: &mut Warnings) -> Result<(), Fault> {
    let version = &asset.version;
    if version.split('.').next() != Some("2") {
        refuse!("glTF version {version} is not supported, only 2.0");
    }
    if let Some(least) = asset.min_version.as_ref().filter(|&least| least != "2.0") {
        refuse!("the file requires glTF version {least}, and only 2.0 is supported");
    }
    if version != "2.0" {
        warnings.add(format_args!("glTF version {version} is read as 2.0"));
    }
    Ok(())
}

fn unsupported<'a>(names: impl IntoIterator<Item = &'a String>) -> impl Iterator<Item = &'a str> {
    names.into_iter().map(String::as_str).filter(|name| !SUPPORTED.contains(name))
}

fn warn_of_ignored(document: &Document, warnings: &mut Warnings) {
    // Exporters forget to declare extensions, and those of materials change the picture most.
    let undeclared = document.materials.iter().flat_map(|m| m.extensions.others.keys());
    for name in unsupported(document.extensions_used.iter().chain(undeclared)) {
        warnings.add(format_args!("the extension {name} is not supported, and is ignored"));
    }
}
