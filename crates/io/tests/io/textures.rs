//! Images, samplers and the slots that read them.

use std::f32::consts::FRAC_PI_2;

use glam::Vec2;
use image::{ImageBuffer, Rgb};
use raywright_io::encode_png;
use raywright_scene::{Channel, ColorSpace, Filter, Material, Slot, Texels, Texture, UvSet, Wrap};
use serde_json::{Value, json};

use crate::fixture::{Model, only};

fn textured(material: Value, texel: [u8; 4]) -> Model {
    let mut model = Model::with_material(material);
    model.write("a b.png", &encode_png(1, 1, &[texel]).unwrap());
    model.texture("a%20b.png");
    model
}

fn base_colored(alpha_mode: &str) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": alpha_mode})
}

#[test]
fn slots_share_one_texture_for_each_colour_space() {
    let (info, texel) = (json!({"index": 0}), [10, 20, 30, 40]);
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": info, "metallicRoughnessTexture": info},
        "emissiveTexture": info, "normalTexture": {"index": 0, "scale": 0.5}, "alphaMode": "BLEND",
        "extensions": {
            "KHR_materials_specular": {"specularTexture": info, "specularColorTexture": info},
            "KHR_materials_transmission": {"transmissionTexture": info},
        },
    });
    let mut model = textured(material, texel);
    model.texture("unused and missing.png");
    let scene = model.load(&[]);
    assert_eq!(scene.iter::<Texture>().count(), 2);
    let material = only::<Material>(&scene);
    assert_eq!(material.normal_scale, 0.5);
    for (slot, channel, space) in [
        (Slot::BaseColor, Channel::R, ColorSpace::Srgb),
        (Slot::Opacity, Channel::A, ColorSpace::Srgb),
        (Slot::BaseMetalness, Channel::B, ColorSpace::Linear),
        (Slot::SpecularRoughness, Channel::G, ColorSpace::Linear),
        (Slot::SpecularWeight, Channel::A, ColorSpace::Linear),
        (Slot::SpecularColor, Channel::R, ColorSpace::Srgb),
        (Slot::TransmissionWeight, Channel::R, ColorSpace::Linear),
        (Slot::Emission, Channel::R, ColorSpace::Srgb),
        (Slot::Normal, Channel::R, ColorSpace::Linear),
    ] {
        let map = material.maps[&slot];
        let found = (map.channel, scene.get(map.texture).unwrap().texels());
        assert_eq!(found, (channel, &Texels::Bytes(vec![texel], space)), "{slot:?}");
    }
}

#[test]
fn there_is_an_opacity_map_only_where_it_can_matter() {
    for (mode, alpha, expected) in [("MASK", 9, true), ("MASK", 255, false), ("OPAQUE", 9, false)] {
        let scene = textured(base_colored(mode), [0, 0, 0, alpha]).load(&[]);
        assert_eq!(only::<Material>(&scene).maps.contains_key(&Slot::Opacity), expected);
    }
}

#[test]
fn samplers_and_transforms_arrive() {
    let change = json!({"offset": [10, 20], "rotation": FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
    let info = json!({"index": 0, "extensions": {"KHR_texture_transform": change}});
    let mut model = textured(json!({"emissiveTexture": info}), [0; 4]);
    model.json["samplers"] = json!([{"magFilter": 9728, "wrapS": 33071, "wrapT": 33648}]);
    model.json["textures"][0]["sampler"] = json!(0);
    let map = only::<Material>(&model.load(&["lacks the TEXCOORD_1"])).maps[&Slot::Emission];
    assert_eq!((map.uv_set, map.filter), (UvSet::Second, Filter::Nearest));
    assert_eq!(map.wrap, [Wrap::Clamp, Wrap::Mirror]);
    assert!(map.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(13.0, 18.0), 1e-5));
}

#[test]
fn sixteen_bits_become_linear_floats() {
    let model = textured(base_colored("OPAQUE"), [0; 4]);
    let picture = ImageBuffer::from_pixel(1, 1, Rgb([32_768u16, 100, 65_535]));
    picture.save(model.folder.path().join("a b.png")).unwrap();
    let scene = model.load(&[]);
    let Texels::Floats(texels) = only::<Texture>(&scene).texels() else { panic!("not floats") };
    for (found, expected) in texels[0].into_iter().zip([0.214_05, 0.000_118_1, 1.0, 1.0]) {
        assert!((found / expected - 1.0).abs() < 1e-3, "{found} for {expected}");
    }
}

#[test]
fn a_picture_that_cannot_be_had_is_a_warning() {
    let mut model = textured(base_colored("MASK"), [0; 4]);
    model.write("notes.txt", b"no picture");
    model.write("wide.png", &encode_png(40_000, 1, &vec![[0; 4]; 40_000]).unwrap());
    // Under another name, since the last part of a path is also looked for beside the model.
    let elsewhere = tempfile::tempdir().unwrap();
    let absolute = elsewhere.path().join("c.png");
    std::fs::copy(model.folder.path().join("a b.png"), &absolute).unwrap();
    for (uri, warning) in [
        ("lost.png", "images[0] is left out: cannot read \"lost.png\""),
        ("notes.txt", "not a picture"),
        ("wide.png", "40000x1"),
        (absolute.to_str().unwrap(), "cannot read"),
    ] {
        model.json["images"][0]["uri"] = json!(uri);
        assert!(only::<Material>(&model.load(&[warning])).maps.is_empty());
    }
}
