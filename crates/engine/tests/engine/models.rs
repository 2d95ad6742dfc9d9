//! The public sample models, rendered.

use std::fs;
use std::path::{Path, PathBuf};

use raywright::scene::{Environment, Scene};
use raywright::{Aov, Device, Engine, Keyframe, Picture};
use raywright_io::{Import, load_model};

use crate::fixture::*;

fn models(path: &Path) -> Vec<PathBuf> {
    let ending = path.extension().unwrap_or_default();
    let is_model = ["gltf", "glb", "obj", "fbx", "ply", "stl"]
        .iter()
        .any(|own| ending.eq_ignore_ascii_case(own));
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| models(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(is_model.then(|| path.into())),
    }
}

fn posed(mut import: Import, time: f64) -> Scene {
    let clips = import.animation.default_clips();
    import.animation.pose(&mut import.scene, &clips, time).unwrap();
    import.scene.set_environment(Some(Environment::studio()));
    import.scene
}

/// The mean difference, over the mean.
fn difference(a: &Picture, b: &Picture) -> f32 {
    let total: f32 = colors(a).zip(colors(b)).map(|(a, b)| (a - b).abs().element_sum()).sum();
    total / a.pixels().len() as f32 / mean(a).element_sum()
}

#[test]
fn every_model_shows_but_the_two_that_must_be_refused() {
    let (Some(data), device) = (shared("data"), cpu()) else { return };
    let mut refused = Vec::new();
    for path in models(&data) {
        let Ok(import) = load_model(&path) else {
            refused.push(path.file_name().unwrap().to_owned());
            continue;
        };
        let scene = posed(import, 0.4);
        let has_objects = scene.placed_nodes().unwrap().iter().any(|own| own.node.object.is_some());
        let mut render =
            Engine::new(device.clone(), &scene).unwrap().render(sharp(48, 48)).unwrap();
        render.converge(2).unwrap();
        let level = mean(&render.read_pixels().unwrap());
        assert!(level.is_finite() && level.max_element() > 0.0, "{path:?}");
        assert_eq!(
            floats(&render, Aov::Depth, None)[0].iter().any(|&depth| depth > 0.0),
            has_objects,
            "{path:?}"
        );
    }
    refused.sort();
    assert_eq!(refused, ["Compatibility_04.gltf", "Compatibility_05.gltf"]);
}

#[test]
fn encodings_of_one_model_give_one_picture() {
    let (Some(data), device) = (shared("data/gltf"), cpu()) else { return };
    let picture = |name: &str, time| {
        shoot(&device, &posed(load_model(&data.join(name)).unwrap(), time), sharp(48, 48), 32)
    };
    let numbered = |name: &str, number: u32| format!("generator/{name}/{name}_{number:02}.gltf");
    let mut pairs = [
        ["RiggedFigure/RiggedFigure.glb", "RiggedFigure/glTF-Draco/RiggedFigure.gltf"],
        [
            "AnimatedMorphCube/AnimatedMorphCube.glb",
            "AnimatedMorphCube/glTF-Quantized/AnimatedMorphCube.gltf",
        ],
        [
            "SimpleSparseAccessor/SimpleSparseAccessor.gltf",
            "SimpleSparseAccessor/glTF-Embedded/SimpleSparseAccessor.gltf",
        ],
        ["BoxWebP/box-textured-separate.gltf", "BoxWebP/box-textured-with-fallback.gltf"],
    ]
    .map(|pair| pair.map(String::from))
    .to_vec();
    pairs.extend(
        [4, 5, 11, 12, 13, 14, 15]
            .map(|own| [6, own].map(|own| numbered("Mesh_PrimitiveMode", own))),
    );
    pairs.extend((1..5).map(|own| [0, own].map(|own| numbered("Buffer_Interleaved", own))));
    pairs.extend((1..6).map(|own| [0, own].map(|own| numbered("Mesh_PrimitiveVertexColor", own))));
    for [first, second] in &pairs {
        let found = difference(&picture(first, 0.8), &picture(second, 0.8));
        assert!(found < 0.005, "{second} differs by {found}");
    }
    // The measure does tell two poses apart.
    assert!(
        pairs[..2]
            .iter()
            .all(|[own, _]| difference(&picture(own, 0.0), &picture(own, 0.8)) > 0.005)
    );
}

#[test]
fn a_pose_is_an_incremental_edit_and_has_motion() {
    let Some(path) = shared("data/gltf/Fox/Fox.glb") else { return };
    let at = |device: &Device, time| {
        shoot(device, &posed(load_model(&path).unwrap(), time), sharp(32, 32), 16)
    };
    for device in devices() {
        let Import { mut scene, mut animation, .. } = load_model(&path).unwrap();
        scene.set_environment(Some(Environment::studio()));
        let mut engine = Engine::new(device.clone(), &scene).unwrap();
        let mut before = Keyframe::default();
        for time in [0.1, 0.2, 0.6] {
            before = Keyframe::new(&scene).unwrap();
            animation.pose(&mut scene, &[0], time).unwrap();
            engine.update(&scene).unwrap();
        }
        let trees = engine.last_update().trees;
        assert!(trees.rebuilds == 0 && trees.refits > 0, "{trees:?}");
        assert!(difference(&picture(&engine, sharp(32, 32), 16), &at(&device, 0.6)) < 1e-3);
        let flow = floats(&engine.render(sharp(32, 32)).unwrap(), Aov::Motion, Some(&before));
        assert!(flow[0].iter().any(|pixels| pixels.abs() > 0.5));
    }
}

#[test]
fn a_scene_larger_than_a_binding_gives_the_same_picture() {
    let (Some(path), Some(adapter)) =
        (shared("data/gltf/NormalTangentMirrorTest/NormalTangentMirrorTest.glb"), adapter())
    else {
        return;
    };
    let (scene, binding) = (posed(load_model(&path).unwrap(), 0.0), 16 << 20);
    let engine =
        Engine::new(open(&adapter, |own| own.buffer_bytes = Some(binding)).unwrap(), &scene)
            .unwrap();
    assert!(engine.memory().packed > 2 * binding, "{:?}", engine.memory());
    assert!(
        difference(&picture(&engine, sharp(48, 48), 8), &shoot(&cpu(), &scene, sharp(48, 48), 8))
            < 0.005
    );
}
