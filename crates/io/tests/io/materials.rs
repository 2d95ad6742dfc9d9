//! glTF's factors as OpenPBR's parameters.

use glam::Vec3;
use raywright_scene::{AlphaMode, Channel, Material, Scene, Slot, Texels};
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
        hides_back: true,
        thin_walled: true,
        alpha_mode: AlphaMode::Opaque,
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
        hides_back: false,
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

/// Texture 0 is one texel.
fn textured(material: Value, texel: [u8; 4]) -> Scene {
    let mut model = Model::with_material(material);
    model.texture("a.png");
    model.write("a.png", &raywright_io::encode_png(1, 1, &[texel]).unwrap());
    model.load(&[])
}

#[test]
fn coat_sheen_iridescence_and_dispersion_arrive() {
    let map = json!({"index": 0, "scale": 2});
    let extensions = json!({
        "KHR_materials_clearcoat": {
            "clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.1, "clearcoatTexture": map,
            "clearcoatRoughnessTexture": map, "clearcoatNormalTexture": map,
        },
        "KHR_materials_sheen": {
            "sheenColorFactor": [0.5, 0.25, 0], "sheenRoughnessFactor": 0.2,
            "sheenColorTexture": map, "sheenRoughnessTexture": map,
        },
        "KHR_materials_iridescence": {
            "iridescenceFactor": 0.7, "iridescenceTexture": map, "iridescenceThicknessTexture": map,
        },
        "KHR_materials_dispersion": {"dispersion": 0.4},
    });
    let mut found = only::<Material>(&textured(json!({"extensions": extensions}), [9; 4])).clone();
    let maps = std::mem::take(&mut found.maps);
    let expected = Material {
        coat_weight: 0.5,
        coat_roughness: 0.1,
        coat_ior: 1.5,
        coat_darkening: 0.0,
        coat_normal_scale: 2.0,
        fuzz_weight: 0.5,
        fuzz_color: Vec3::new(1.0, 0.5, 0.0),
        fuzz_roughness: 0.2,
        thin_film_weight: 0.7,
        thin_film_ior: 1.3,
        thin_film_thickness: 0.4,
        transmission_dispersion_scale: 0.4,
        ..gltf_default()
    };
    assert_eq!((found, maps.len()), (expected, 7));
    let scalars =
        [Slot::CoatWeight, Slot::CoatRoughness, Slot::FuzzRoughness, Slot::ThinFilmThickness];
    assert_eq!(
        scalars.map(|slot| maps[&slot].channel),
        [Channel::R, Channel::G, Channel::A, Channel::G]
    );
    assert_eq!(maps[&Slot::ThinFilmThickness].floor, 0.25);
}

#[test]
fn anisotropy_keeps_both_widths_of_the_lobe_with_or_without_textures() {
    let map = json!({"index": 0});
    let source = |pbr, anisotropy| json!({"pbrMetallicRoughness": pbr, "extensions": {"KHR_materials_anisotropy": anisotropy}});
    for pbr in [json!({"roughnessFactor": 0.4}), json!({"metallicRoughnessTexture": map})] {
        for anisotropy in [
            json!({"anisotropyStrength": 0.6}),
            json!({"anisotropyStrength": 1, "anisotropyTexture": map}),
        ] {
            let scene = textured(source(pbr.clone(), anisotropy), [255, 102, 153, 255]);
            let material = only::<Material>(&scene);
            let texel = |slot| {
                let Some(map) = material.maps.get(&slot) else { return 1.0 };
                let Texels::Bytes(texels, _) = scene.get(map.texture).unwrap().texels() else {
                    panic!("the picture holds bytes")
                };
                f32::from(texels[0][map.channel as usize]) / 255.0
            };
            let r = material.specular_roughness * texel(Slot::SpecularRoughness);
            let a =
                material.specular_roughness_anisotropy * texel(Slot::SpecularRoughnessAnisotropy);
            let along = r * r * (2.0 / (1.0 + (1.0 - a).powi(2))).sqrt();
            assert!((along - (0.16 + 0.84 * 0.36)).abs() < 0.005, "{along}");
            assert!(((1.0 - a) * along - 0.16).abs() < 0.005, "{a}");
        }
    }
}

#[test]
fn an_unlit_material_emits_its_base_colour_and_nothing_else() {
    let pbr = json!({"baseColorFactor": [1, 0, 0, 0.5], "baseColorTexture": {"index": 0}});
    let source = json!({
        "pbrMetallicRoughness": pbr, "alphaMode": "BLEND", "emissiveFactor": [0, 1, 0],
        "normalTexture": {"index": 0}, "extensions": {"KHR_materials_unlit": {}},
    });
    let mut found = only::<Material>(&textured(source, [9; 4])).clone();
    assert!(std::mem::take(&mut found.maps).into_keys().eq([Slot::Emission, Slot::Opacity]));
    assert_eq!(
        found,
        Material {
            opacity: 0.5,
            alpha_mode: AlphaMode::Blend,
            hides_back: true,
            ..Material::unlit(Vec3::X)
        }
    );
}
