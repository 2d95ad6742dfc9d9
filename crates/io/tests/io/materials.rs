//! glTF's factors as OpenPBR's parameters.

use glam::Vec3;
use raywright_scene::{AlphaMode, Material};
use serde_json::{Value, json};

use crate::fixture::{Model, TRIANGLE, only};

fn convert(material: Value, warnings: &[&str]) -> Material {
    only::<Material>(&Model::with_material(material).load(warnings)).clone()
}

fn gltf_default() -> Material {
    Material {
        base_color: Vec3::ONE,
        base_metalness: 1.0,
        specular_roughness: 1.0,
        follows_gltf: true,
        thin_walled: true,
        ..Material::default()
    }
}

#[test]
fn a_missing_or_empty_material_has_gltfs_defaults() {
    assert_eq!(only::<Material>(&Model::new(&TRIANGLE).load(&[])), &gltf_default());
    assert_eq!(convert(json!({}), &[]), gltf_default());
}

#[test]
fn every_factor_arrives() {
    let source = json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.6, "roughnessFactor": 0.7,
        },
        "emissiveFactor": [1, 0.5, 0], "doubleSided": true, "alphaMode": "MASK", "alphaCutoff": 0.3,
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 8},
            "KHR_materials_ior": {"ior": 1.33},
            "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [4, 2, 1]},
            "KHR_materials_transmission": {"transmissionFactor": 0.9},
            "KHR_materials_volume": {
                "thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [0.5, 1, 0],
            },
        },
    });
    let expected = Material {
        base_color: Vec3::new(0.1, 0.2, 0.3),
        opacity: 0.4,
        base_metalness: 0.6,
        specular_roughness: 0.7,
        emission: Vec3::new(8.0, 4.0, 0.0),
        emits_both_sides: true,
        alpha_mode: AlphaMode::Mask { cutoff: 0.3 },
        specular_ior: 1.33,
        specular_weight: 2.0,
        specular_color: Vec3::new(1.0, 0.5, 0.25),
        transmission_weight: 0.9,
        thin_walled: false,
        transmission_depth: 2.0,
        transmission_color: Vec3::new(0.5, 1.0, 0.0),
        ..gltf_default()
    };
    assert_eq!(convert(source, &[]), expected);
}

#[test]
fn attenuation_needs_a_thickness_and_a_distance() {
    let volume = |volume| convert(json!({"extensions": {"KHR_materials_volume": volume}}), &[]);
    let sheet = volume(json!({"attenuationColor": [1, 0, 0], "attenuationDistance": 1}));
    assert_eq!(sheet, gltf_default());
    let clear = volume(json!({"attenuationColor": [1, 0, 0], "thicknessFactor": 1}));
    assert_eq!(clear, Material { thin_walled: false, ..gltf_default() });
}

#[test]
fn with_an_ior_of_zero_the_specular_colour_is_the_reflectance() {
    let extensions = json!({
        "KHR_materials_ior": {"ior": 0},
        "KHR_materials_specular": {"specularColorFactor": [0.5, 0.25, 0]},
    });
    let material = convert(json!({"extensions": extensions}), &[]);
    let fresnel = ((material.specular_ior - 1.0) / (material.specular_ior + 1.0)).powi(2);
    let reflectance = fresnel * material.specular_weight * material.specular_color;
    assert!(reflectance.abs_diff_eq(Vec3::new(0.5, 0.25, 0.0), 0.005));
}

#[test]
fn factors_out_of_range_are_clamped_and_named() {
    let pbr = json!({"baseColorFactor": [3, 2, 1, 1], "roughnessFactor": 7});
    let source = json!({"pbrMetallicRoughness": pbr, "emissiveFactor": [-1, 0, 0]});
    let warnings = ["materials[0]: baseColorFactor", "roughnessFactor", "emissiveFactor"];
    assert_eq!(convert(source, &warnings), gltf_default());
}
