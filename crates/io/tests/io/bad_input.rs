//! Broken files get one line that names the file, the place and the cause.

use glam::Vec3;
use raywright_io::load_model;
use raywright_scene::Mesh;
use serde_json::{Value, json};

use crate::fixture::{F32, Model, TRIANGLE, assert_says, glb, only};

fn valid() -> Model {
    let mut model = Model::with_material(json!({"emissiveFactor": [1, 1, 1]}));
    model.indices(&[0, 1, 2]);
    model.json["extensionsRequired"] = json!([]);
    model.json["cameras"] = json!([{"perspective": {"yfov": 1}}]);
    model.json["nodes"][0]["camera"] = json!(0);
    model
}

#[test]
fn each_defect_is_named() {
    let unbacked = json!({"componentType": F32, "type": "VEC3", "count": 4_000_000_000u32});
    let packed = |count: u64| {
        let meshopt = json!({
            "buffer": 0, "byteLength": 36, "byteStride": 12, "count": count, "mode": "ATTRIBUTES",
        });
        json!({"buffer": 0, "byteLength": 36, "extensions": {"EXT_meshopt_compression": meshopt}})
    };
    for (pointer, value, expected) in [
        ("/asset/version", json!("1.0"), "version 1.0 is not supported"),
        ("/extensionsRequired", json!(["ACME_fur"]), "unsupported extensions: ACME_fur"),
        ("/accessors/0/count", json!(4), "POSITION: accessors[0]: 4 elements from byte 0 do not"),
        ("/accessors/0/count", json!(2), "uses vertex 2, but the mesh has 2"),
        ("/accessors/0/count", json!("3"), "accessors[0].count: invalid type"),
        ("/accessors/0", unbacked, "without a buffer view are more than the limit"),
        ("/accessors/0/type", json!("VEC2"), "accessors[0] is VEC2, but must be VEC3"),
        ("/accessors/1/count", json!(2), "TEXCOORD_0 has 2 elements, but 3 are needed"),
        ("/accessors/2/count", json!(u64::MAX), "triangles are more than the limit"),
        ("/accessors/2/componentType", json!(F32), "indices must be unsigned"),
        ("/bufferViews/0/byteLength", json!(40), "do not fit the 36 of buffers[0]"),
        ("/bufferViews/0", packed(3), "the meshopt data is broken"),
        ("/bufferViews/0", packed(1 << 40), "decompressed bytes in all are more than the limit"),
        ("/bufferViews/0", packed(1 << 27), "decompressed bytes are more than the limit"),
        ("/buffers/0/byteLength", json!(99), "buffers[0] is cut short"),
        ("/buffers/0/uri", json!("lost.bin"), "cannot read \"lost.bin\""),
        ("/buffers/0/uri", json!("."), "is a directory"),
        ("/buffers/0/uri", json!("%2Fmodel.bin"), "absolute path"),
        ("/buffers/0/uri", json!("scheme://model.bin"), "only relative paths"),
        ("/buffers/0/uri", json!("data:;base64,!"), "not valid base64"),
        ("/nodes/0/mesh", json!(7), "nodes[0]: meshes[7] does not exist"),
        ("/nodes/0", json!({"rotation": [0, 0, 0, 0]}), "nodes[0]: the rotation"),
        ("/nodes", json!([{}, {"children": [0, 1]}]), "nodes[1] is its own ancestor"),
        ("/nodes", json!([{"children": [2]}, {"children": [2]}, {}]), "nodes[2] has two parents"),
        ("/scenes/0/nodes", json!([0, 0]), "nodes[0] is listed twice"),
        ("/cameras/0/perspective/yfov", json!(45), "cameras[0]: yfov is 45"),
        ("/materials/0/emissiveFactor/0", json!(1e99), "materials[0]: emission is inf"),
    ] {
        let mut model = valid();
        *model.json.pointer_mut(pointer).unwrap() = value;
        let error = model.try_load().expect_err(expected);
        assert_says(&error, expected);
        assert_says(&error, "model.gltf: ");
    }
}

#[test]
fn no_number_in_any_place_causes_a_panic() {
    fn numbers(value: &Value, pointer: String) -> Vec<String> {
        let below =
            |key: &dyn ToString, value| numbers(value, format!("{pointer}/{}", key.to_string()));
        match value {
            Value::Object(map) => map.iter().flat_map(|(key, item)| below(key, item)).collect(),
            Value::Array(list) => list.iter().zip(0..).flat_map(|(v, i)| below(&i, v)).collect(),
            _ => value.is_number().then_some(pointer).into_iter().collect(),
        }
    }
    let mut model = valid();
    model.json["bufferViews"][0]["byteStride"] = json!(12);
    model.json["bufferViews"][0]["byteOffset"] = json!(0);
    model.json["accessors"][0]["byteOffset"] = json!(0);
    let original = model.json.clone();
    for pointer in numbers(&original, String::new()) {
        for number in [0, 1, 2, 5, 1 << 31, 1 << 62, u64::MAX] {
            model.json = original.clone();
            *model.json.pointer_mut(&pointer).unwrap() = json!(number);
            if let Err(error) = model.try_load() {
                assert_says(error, "model.gltf: ");
            }
        }
    }
}

#[test]
fn a_glb_loads_under_any_name_but_not_when_cut_short() {
    let mut model = Model::new(&TRIANGLE);
    model.json["buffers"][0]["uri"].take();
    let bytes = glb(&model.json, bytemuck::cast_slice(&TRIANGLE));
    let scene = model.load_bytes(&bytes).unwrap().scene;
    assert_eq!(only::<Mesh>(&scene).positions(), TRIANGLE.map(Vec3::from));
    for length in 0..bytes.len() {
        let mut cut = bytes[..length].to_vec();
        assert!(model.load_bytes(&cut).is_err());
        if let Some(stated_length) = cut.get_mut(8..12) {
            stated_length.copy_from_slice(&(length as u32).to_le_bytes());
            assert!(model.load_bytes(&cut).is_err());
        }
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let model = valid();
    let text = format!("\u{feff}{:#}\n", model.json).replace('\n', "\r\n");
    let scene = model.load_bytes(text.as_bytes()).unwrap().scene;
    assert_eq!(only::<Mesh>(&scene).positions(), TRIANGLE.map(Vec3::from));
}

#[test]
fn only_regular_files_are_read() {
    let folder = tempfile::tempdir().unwrap();
    assert_says(load_model(folder.path()).unwrap_err(), "is a directory");
    assert_says(load_model(&folder.path().join("lost.glb")).unwrap_err(), "lost.glb: ");
    #[cfg(unix)]
    assert_says(load_model("/dev/null".as_ref()).unwrap_err(), "not a regular file");
}

#[test]
fn small_files_that_ask_for_too_much_are_refused() {
    let mut model = valid();
    let chain = (1..=1 << 17).map(|next| json!({"children": [next]}));
    model.json["nodes"] = chain.chain([json!({})]).collect();
    assert_says(model.try_load().unwrap_err(), "levels of nodes are more than the limit");

    let materials = format!(
        r#"{{"asset": {{"version": "2.0"}}, "materials": [{}{{}}]}}"#,
        "{},".repeat(1 << 20)
    );
    assert_says(
        model.load_bytes(materials.as_bytes()).unwrap_err(),
        "materials are more than the limit",
    );

    let mut model = valid();
    let many =
        model.push("accessors", json!({"componentType": F32, "type": "VEC3", "count": 1 << 24}));
    let node = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": many}}}});
    (model.json["nodes"], model.json["scenes"][0]["nodes"]) =
        (vec![node; 5].into(), json!([0, 1, 2, 3, 4]));
    assert_says(model.try_load().unwrap_err(), "instances are more than the limit");

    // Each is the header of a run-length TGA picture of 16,384 squared.
    let mut model = valid();
    let primitive = model.primitive().clone();
    for index in 0..17 {
        model.write(
            &format!("{index}.tga"),
            &[0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 64, 0, 64, 32, 8],
        );
        model.texture(&format!("{index}.tga"));
        let mut own = primitive.clone();
        own["material"] =
            model.push("materials", json!({"emissiveTexture": {"index": index}})).into();
        model.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(own);
    }
    assert_says(model.try_load().unwrap_err(), "bytes of textures are more than the limit");
}

#[test]
fn what_many_share_counts_for_each_of_them() {
    let zeros = json!({"componentType": F32, "type": "VEC3", "count": 1 << 24});
    let mut model = valid();
    let primitive = |_| json!({"attributes": {"POSITION": model.push("accessors", zeros.clone())}});
    model.json["meshes"][0]["primitives"] = (0..2).map(primitive).collect();
    assert_says(model.try_load().unwrap_err(), "the meshes: 33554432 elements without a buffer");

    let mut model = valid();
    model.primitive()["targets"] = vec![json!({}); 5000].into();
    model.json["nodes"] = (0..5000).map(|own| json!({"mesh": 0, "weights": [own]})).collect();
    model.json["scenes"][0]["nodes"] = (0..5000).collect();
    assert_says(model.try_load().unwrap_err(), "morph targets are more than the limit");

    // Each material would get its own texture of 4 MiB.
    let mut model = valid();
    model.write("a.png", &crate::formats::png(1024, &vec![[9; 4]; 1 << 20]));
    model.texture("a.png");
    let primitive = model.primitive().clone();
    let brushed = |number: u32| {
        let own = json!({"anisotropyStrength": 1.0 / f64::from(number), "anisotropyTexture": {"index": 0}});
        let mut primitive = primitive.clone();
        primitive["material"] = model
            .push("materials", json!({"extensions": {"KHR_materials_anisotropy": own}}))
            .into();
        primitive
    };
    model.json["meshes"][0]["primitives"] = (1..4100).map(brushed).collect();
    assert_says(model.try_load().unwrap_err(), "bytes of textures are more than the limit");
}

#[test]
fn a_long_name_is_not_repeated_in_full() {
    let mut model = valid();
    let name = json!("é".repeat(1000));
    (model.json["nodes"][0]["name"], model.json["meshes"][0]["name"]) = (name.clone(), name);
    let primitive = model.primitive().clone();
    model.json["meshes"][0]["primitives"] = json!([primitive, primitive, {"attributes": {}}]);
    let scene = model.load(&[&format!("\"{}\": primitives[2]", "é".repeat(256))]);
    let lengths = scene.iter::<raywright_scene::Node>().map(|own| own.1.name.chars().count());
    assert_eq!(Vec::from_iter(lengths), [1000, 256, 256]);
}

#[test]
fn a_small_ktx2_picture_cannot_unpack_to_much() {
    let mut header = [0u32; 26];
    (header[5], header[6], header[24]) = (4, 4, 1 << 29);
    let mut model = Model::with_material(json!({"emissiveTexture": {"index": 0}}));
    model.write(
        "a.ktx2",
        &[b"\xabKTX 20\xbb\r\n\x1a\n", &bytemuck::bytes_of(&header)[12..]].concat(),
    );
    model.texture("a.ktx2");
    model.load(&["536870912 bytes are not one Basis Universal picture of 4x4"]);
}
