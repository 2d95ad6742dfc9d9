//! The public sample files in `../shared/data`, beside the repository.

use std::fs;
use std::path::{Path, PathBuf};

use raywright_io::{load_environment, load_model};
use raywright_scene::{Mesh, Scene};
use serde_json::Value;

use crate::fixture::{Model, TRIANGLE, assert_says, glb, only};

const REFUSED: &[(&str, &str)] = &[
    ("Compatibility_04.gltf", "version 2.1"),
    ("Compatibility_05.gltf", "FAKE_materials_quantumRendering"),
];

pub fn data() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !folder.is_dir() {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", folder.display());
        eprintln!("did not run: {} is missing", folder.display());
        return None;
    }
    Some(folder)
}

pub fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

pub fn models(path: &Path) -> Vec<PathBuf> {
    let is_model = |path: &PathBuf| {
        let ending = path.extension().unwrap_or_default();
        ["gltf", "glb", "obj", "fbx", "ply", "stl"]
            .iter()
            .any(|own| ending.eq_ignore_ascii_case(own))
    };
    files(path).into_iter().filter(is_model).collect()
}

fn triangles_drawn(scene: &Scene) -> usize {
    let objects = scene.placed_nodes().unwrap().into_iter().filter_map(|p| p.node.object.as_ref());
    objects.map(|object| scene.get(object.mesh).unwrap().triangles().len()).sum()
}

#[test]
fn every_model_loads_whole_or_is_refused_for_its_reason() {
    let Some(data) = data() else { return };
    let mut refusals = 0;
    for path in models(&data) {
        if let Some((_, reason)) = REFUSED.iter().find(|(name, _)| path.ends_with(name)) {
            assert_says(load_model(&path).unwrap_err(), reason);
            refusals += 1;
        } else {
            let import = load_model(&path).unwrap();
            let warned = |part| import.warnings.iter().any(|warning| warning.contains(part));
            let has_content = triangles_drawn(&import.scene) > 0
                || !import.cameras.is_empty()
                || path.ends_with("max_physical_material_properties_7500_ascii.fbx");
            assert!(has_content || warned("points and lines"), "{path:?}");
            assert!(!warned("images["), "{path:?}: {:?}", import.warnings);
        }
    }
    assert_eq!(refusals, REFUSED.len());
}

#[test]
fn sizes_match_the_published_ones() {
    let Some(data) = data() else { return };
    for (name, triangles) in [
        ("scenes/WoodenStaircase/staircase.glb", 262_663),
        ("scenes/ChessBoard/chess-board.glb", 178_848),
        ("scenes/DreamApartment/dream-apartment.glb", 177_934),
        ("gltf/MetalRoughSpheresNoTextures/MetalRoughSpheresNoTextures.glb", 1_040_409),
    ] {
        assert_eq!(triangles_drawn(&load_model(&data.join(name)).unwrap().scene), triangles);
    }
    let sky = load_environment(&data.join("env/noon_grass_1k.hdr")).unwrap();
    assert_eq!((sky.width(), sky.height()), (1024, 512));
}

#[test]
fn generated_tangents_match_an_exporters() {
    let Some(data) = data() else { return };
    let path = data.join("gltf/NormalTangentMirrorTest/NormalTangentMirrorTest.glb");
    let bytes = fs::read(&path).unwrap();
    let json_length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let (json, rest) = bytes[20..].split_at(json_length);
    let mut json: Value = serde_json::from_slice(json).unwrap();
    let attributes = json["meshes"][0]["primitives"][0]["attributes"].as_object_mut().unwrap();
    attributes.remove("TANGENT").unwrap();

    let corner_tangents = |scene: Scene| -> Vec<_> {
        let mesh = only::<Mesh>(&scene);
        mesh.triangles().iter().flatten().map(|&v| mesh.tangents().unwrap()[v as usize]).collect()
    };
    let supplied = corner_tangents(load_model(&path).unwrap().scene);
    let stripped = Model::new(&TRIANGLE).load_bytes(&glb(&json, &rest[8..]));
    let generated = corner_tangents(stripped.unwrap().scene);
    assert!(supplied.iter().any(|t| t.w < 0.0) && supplied.iter().any(|t| t.w > 0.0));
    assert_eq!(generated.len(), supplied.len());
    for (generated, supplied) in generated.into_iter().zip(supplied) {
        assert!(generated.abs_diff_eq(supplied, 0.01), "{generated} for {supplied}");
    }
}
