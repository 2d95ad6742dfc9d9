//! Scenes, cameras and variants by name, and the extensions that change what a node or a material is.

use glam::{Vec2, Vec3};
use raywright_io::encode_png;
use raywright_scene::{Batch, Channel, Material, Mesh, Node, Slot, Texels, Texture, UvSet};
use serde_json::json;

use crate::fixture::{F32, Model, TRIANGLE, assert_says, only};

#[test]
fn a_scene_and_a_camera_are_chosen_by_name_or_number() {
    let mut model = Model::new(&TRIANGLE);
    model.json["cameras"] =
        json!([{"perspective": {"yfov": 1}}, {"name": "Wide", "perspective": {"yfov": 2}}]);
    model.json["nodes"] =
        json!([{"mesh": 0}, {"name": "Top", "camera": 1}, {"name": "Side", "camera": 0}]);
    model.json["scenes"] =
        json!([{"name": "Part", "nodes": [0]}, {"name": "Rig", "nodes": [1, 2]}]);
    model.load(&["of 2 scenes, only scenes[0] \"Part\" is shown"]);
    for name in ["Rig", "1"] {
        let import = model.load_with(|own| own.scene = Some(name.into())).unwrap();
        assert!(import.warnings.is_empty() && import.scene.iter::<Mesh>().count() == 0);
        let node = |name| &import.scene.get::<Node>(import.camera(name).unwrap()).unwrap().name;
        assert_eq!(["Top", "Wide", "1", "0"].map(node), ["Top", "Top", "Top", "Side"]);
        assert_says(import.camera("2").unwrap_err(), "the file has 0 \"Side\", 1 \"Top\"");
    }
    assert_says(
        model.load_with(|own| own.scene = Some("rig".into())).unwrap_err(),
        "no scene \"rig\"",
    );
}

#[test]
fn a_variant_replaces_materials() {
    let mut model = Model::with_material(json!({"name": "Plain"}));
    model.push("materials", json!({"name": "Gold"}));
    model.json["extensions"] =
        json!({"KHR_materials_variants": {"variants": [{"name": "Base"}, {"name": "Luxe"}]}});
    model.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}});
    for (variant, material) in [(None, "Plain"), (Some("Base"), "Plain"), (Some("Luxe"), "Gold")] {
        let import = model.load_with(|own| own.variant = variant.map(Into::into)).unwrap();
        assert_eq!(import.variants, ["Base", "Luxe"]);
        assert_eq!(only::<Material>(&import.scene).name, material);
    }
}

#[test]
fn instances_become_a_batch_and_a_hidden_node_is_hidden() {
    let mut model = Model::new(&TRIANGLE);
    let attributes = json!({
        "TRANSLATION": model.accessor(&[Vec3::ZERO, Vec3::Z], F32, "VEC3"),
        "ROTATION": model.accessor(&[[0f32, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]], F32, "VEC4"),
        "SCALE": model.accessor(&[Vec3::ONE, Vec3::splat(2.0)], F32, "VEC3"),
    });
    model.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}, "KHR_node_visibility": {"visible": false}});
    let scene = model.load(&[]);
    let points = only::<Batch>(&scene).transforms().iter().map(|own| own.transform_point3(Vec3::X));
    assert_eq!(Vec::from_iter(points), [Vec3::X, Vec3::new(-2.0, 0.0, 1.0)]);
    assert!(!only::<Node>(&scene).visible);
}

#[test]
fn any_two_sets_of_coordinates_can_be_used() {
    let mut model = Model::with_material(json!({"emissiveTexture": {"index": 0, "texCoord": 3}}));
    model.attribute("TEXCOORD_3", &[[7f32, 8.0]; 3], F32, "VEC2");
    model.write("a.png", &encode_png(1, 1, &[[9; 4]]).unwrap());
    model.texture("a.png");
    let scene = model.load(&[]);
    assert_eq!(only::<Material>(&scene).maps[&Slot::Emission].uv_set, UvSet::Second);
    assert_eq!(only::<Mesh>(&scene).uvs(UvSet::Second).unwrap()[0], Vec2::new(7.0, 8.0));
}

#[test]
fn specular_glossiness_keeps_its_reflectance_and_roughness() {
    let old = json!({"diffuseFactor": [0.1, 0.2, 0.3, 1], "specularFactor": [0.5, 0.25, 0.25], "glossinessFactor": 0.75});
    let mut model =
        Model::with_material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": old}}));
    let scene = model.load(&[]);
    let own = only::<Material>(&scene);
    assert_eq!(
        (own.base_color, own.base_metalness, own.specular_roughness),
        (Vec3::new(0.1, 0.2, 0.3), 0.0, 0.25)
    );
    assert_eq!(own.specular_color * own.specular_weight, Vec3::new(0.5, 0.25, 0.25));
    assert!(own.specular_ior > 100.0);

    model.json["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"]["specularGlossinessTexture"] =
        json!({"index": 0});
    model.write("a.png", &encode_png(1, 1, &[[188, 137, 0, 51]]).unwrap());
    model.texture("a.png");
    let scene = model.load(&[]);
    let own = only::<Material>(&scene);
    let texel = |slot| match scene.get(own.maps[&slot].texture).unwrap().texels() {
        Texels::Bytes(texels, _) => texels[0],
        Texels::Floats(_) => panic!("baked textures hold bytes"),
    };
    // The codes 188 and 137 stand for a half and a quarter.
    assert_eq!(
        (texel(Slot::SpecularWeight)[0], texel(Slot::SpecularColor)),
        (188, [255, 127, 0, 204])
    );
    let roughness = own.maps[&Slot::SpecularRoughness];
    assert_eq!(
        (own.specular_roughness, roughness.floor, roughness.channel),
        (1.0, 0.25, Channel::A)
    );
    assert_eq!(scene.iter::<Texture>().count(), 2);
}

#[test]
fn diffuse_transmission_is_a_thin_walls_subsurface() {
    let leaf =
        json!({"diffuseTransmissionFactor": 0.5, "diffuseTransmissionColorFactor": [0, 1, 0]});
    let scene =
        Model::with_material(json!({"extensions": {"KHR_materials_diffuse_transmission": leaf}}))
            .load(&[]);
    let own = only::<Material>(&scene);
    assert_eq!(
        (own.subsurface_weight, own.subsurface_color, own.subsurface_scatter_anisotropy),
        (0.5, Vec3::Y, 1.0)
    );
    assert!(own.thin_walled);
}
