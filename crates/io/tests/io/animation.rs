//! Keys, skins and morph targets.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{DVec3, Mat4, Vec3};
use raywright_io::Import;
use raywright_scene::{Mesh, Node};
use serde_json::json;

use crate::fixture::{F32, Model, TRIANGLE, U8, assert_says, only};

/// Adds a clip with one channel, whose keys are at 1 and 3 seconds.
fn animate<const N: usize>(
    model: &mut Model,
    node: usize,
    path: &str,
    interpolation: &str,
    values: &[[f32; N]],
) {
    let input = model.accessor(&[1f32, 3.0], F32, "SCALAR");
    let output = model.accessor(values, F32, ["", "SCALAR", "", "VEC3", "VEC4"][N]);
    if model.json["animations"].is_null() {
        model.json["animations"] = json!([]);
    }
    model.push(
        "animations",
        json!({
            "name": path,
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        }),
    );
}

/// Where the triangle's second corner is in the world, for each node that draws it.
fn corners(import: &mut Import, clips: &[usize], time: f64) -> Vec<DVec3> {
    import.animation.pose(&mut import.scene, clips, time).unwrap();
    let placed = import.scene.placed_nodes().unwrap();
    let corner = |own: &raywright_scene::Placed| {
        let mesh = import.scene.get(own.node.object.as_ref()?.mesh).unwrap();
        Some(own.world_from_node.transform_point3(mesh.corners(0)[1].into()))
    };
    placed.iter().filter_map(corner).collect()
}

#[track_caller]
fn assert_at(import: &mut Import, clips: &[usize], time: f64, expected: [f64; 3]) {
    let found = corners(import, clips, time)[0];
    assert!(found.abs_diff_eq(expected.into(), 1e-6), "{found} at {time}");
}

#[test]
fn keys_are_interpolated_as_the_specification_says() {
    let y = |value: f32| [0.0, value, 0.0];
    // At a quarter of the way Hermite's weights are 27/32, 9/64, 5/32 and -3/64, and slopes count twice.
    let cubic =
        27.0 / 32.0 * 2.0 + 9.0 / 64.0 * 2.0 * 8.0 + 5.0 / 32.0 * 6.0 - 3.0 / 64.0 * 2.0 * 16.0;
    for (interpolation, values, between) in [
        ("STEP", vec![y(2.0), y(6.0)], 2.0),
        ("LINEAR", vec![y(2.0), y(6.0)], 3.0),
        ("CUBICSPLINE", vec![y(99.0), y(2.0), y(8.0), y(16.0), y(6.0), y(99.0)], cubic),
    ] {
        let mut model = Model::new(&TRIANGLE);
        animate(&mut model, 0, "translation", interpolation, &values);
        let import = &mut model.try_load().unwrap();
        assert_eq!(import.animation.clips()[0].duration(), 3.0);
        for (time, height) in [(-1.0, 2.0), (1.5, between), (3.0, 6.0), (9.0, 6.0)] {
            assert_at(import, &[0], time, [1.0, height, 0.0]);
        }
    }
}

#[test]
fn a_rotation_takes_the_short_arc_at_an_even_pace_and_keeps_a_mirror() {
    let mut model = Model::new(&TRIANGLE);
    model.json["nodes"][0]["scale"] = json!([2, -1, 1]);
    let keys = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2]];
    animate(&mut model, 0, "rotation", "LINEAR", &keys);
    let (sin, cos) = 22.5f64.to_radians().sin_cos();
    assert_at(&mut model.try_load().unwrap(), &[0], 1.5, [2.0 * cos, 2.0 * sin, 0.0]);
}

#[test]
fn another_clip_returns_nodes_to_rest_and_a_still_pose_edits_nothing() {
    let mut model = Model::new(&TRIANGLE);
    model.json["nodes"] = json!([{"children": [1]}, {"mesh": 0}]);
    animate(&mut model, 0, "translation", "LINEAR", &[[0.0, 5.0, 0.0]; 2]);
    animate(&mut model, 0, "scale", "LINEAR", &[[3.0; 3]; 2]);
    animate(&mut model, 1, "scale", "LINEAR", &[[2.0; 3]; 2]);
    let import = &mut model.try_load().unwrap();
    assert_eq!(import.animation.default_clips(), [0, 2]);
    assert_eq!((import.clips("scale").unwrap(), import.clips("1").unwrap()), (vec![1, 2], vec![1]));
    assert_says(
        import.clips("Run").unwrap_err(),
        "no clip \"Run\": the file has 0 \"translation\", 1",
    );
    assert_at(import, &[0, 2], 0.0, [2.0, 5.0, 0.0]);
    assert_at(import, &[1], 0.0, [3.0, 0.0, 0.0]);
    let before = import.scene.revision();
    assert_at(import, &[1], 2.0, [3.0, 0.0, 0.0]);
    assert_eq!(import.scene.revision(), before);
}

#[test]
fn each_node_morphs_by_its_own_weights() {
    let mut model = Model::new(&TRIANGLE);
    let targets = [Vec3::Y, Vec3::Z].map(
        |shift| json!({"POSITION": model.accessor(&[Vec3::ZERO, shift, Vec3::ZERO], F32, "VEC3")}),
    );
    model.primitive()["targets"] = json!(targets);
    model.json["meshes"][0]["weights"] = json!([0.5, 0]);
    model.json["nodes"] =
        json!([{"mesh": 0}, {"mesh": 0, "weights": [0, 2]}, {"mesh": 0}, {"mesh": 0}]);
    model.json["scenes"][0]["nodes"] = json!([0, 1, 2, 3]);
    animate(&mut model, 0, "weights", "LINEAR", &[[0.0], [1.0], [4.0], [3.0]]);
    let import = &mut model.try_load().unwrap();
    assert_eq!(import.scene.iter::<Mesh>().count(), 3);
    let before = Some(import.scene.revision());
    let expected = [[1.0, 2.0, 2.0], [1.0, 0.0, 2.0], [1.0, 0.5, 0.0], [1.0, 0.5, 0.0]];
    assert_eq!(corners(import, &[0], 2.0), expected.map(DVec3::from));
    assert_eq!(import.scene.edited_since::<Mesh>(before).count(), 1);
}

fn skinned() -> Model {
    let mut model = Model::new(&TRIANGLE);
    model.attribute("NORMAL", &[[0f32, 0.0, 1.0]; 3], F32, "VEC3");
    for set in 0..2u8 {
        model.attribute(&format!("JOINTS_{set}"), &[[set, 0, 0, 0]; 3], U8, "VEC4");
        model.attribute(&format!("WEIGHTS_{set}"), &[[0.2f32, 0.0, 0.0, 0.0]; 3], F32, "VEC4");
    }
    let matrices = model.accessor(&[Mat4::IDENTITY, Mat4::from_translation(-Vec3::Y)], F32, "MAT4");
    model.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": matrices}]);
    // The joints are outside the scene, and the mesh's own transform must count for nothing.
    model.json["nodes"] = json!([{"mesh": 0, "skin": 0, "scale": [0, 0, 0]}, {"children": [2]}, {"translation": [0, 3, 0]}]);
    model
}

#[test]
fn a_skin_blends_its_joints_and_turns_normals() {
    let mut model = skinned();
    animate(&mut model, 1, "rotation", "STEP", &[[0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2]; 2]);
    let import = &mut model.try_load().unwrap();
    assert_eq!(only::<Mesh>(&import.scene).positions()[1], Vec3::new(1.0, 1.0, 0.0));
    assert_at(import, &[0], 0.0, [0.0, 1.0, -1.0]);
    assert!(only::<Mesh>(&import.scene).normals().unwrap()[0].abs_diff_eq(Vec3::X, 1e-6));
    assert_at(
        &mut model.load_with(|own| own.up = Some(DVec3::X)).unwrap(),
        &[],
        0.0,
        [-1.0, 1.0, 0.0],
    );
}

#[test]
fn a_mirrored_skeleton_does_not_turn_its_skin_inside_out() {
    let mut model = skinned();
    model.json["nodes"][0] = json!({"mesh": 0, "skin": 0});
    model.json["scenes"][0]["nodes"][0] =
        model.push("nodes", json!({"scale": [1, 1, -1], "children": [0, 1]})).into();
    let scene = model.load(&[]);
    let placed = scene.placed_nodes().unwrap();
    let world = placed.iter().find(|own| own.node.object.is_some()).unwrap().pose().opening;
    let normal = only::<Mesh>(&scene).normals().unwrap()[0].as_dvec3();
    assert_eq!(world.transform_vector3(normal), DVec3::NEG_Z);
    assert_eq!(crate::formats::corners(&scene)[1], DVec3::new(1.0, 1.0, 0.0));
}

#[test]
fn a_far_skeleton_keeps_its_skin_precise() {
    let (mut model, far) = (skinned(), DVec3::from(crate::formats::SURVEY[0]));
    model.json["nodes"][1]["translation"] = json!(far.to_array());
    let found = crate::formats::corners(&model.load(&[]))[1] - far;
    assert!(found.abs_diff_eq(DVec3::new(1.0, 1.0, 0.0), 1e-6), "{found}");
}

#[test]
fn a_primitive_without_weights_stays_with_its_node() {
    let mut model = skinned();
    model.json["nodes"][0] = json!({"mesh": 0, "skin": 0, "translation": [0, 0, 5]});
    let skinned = model.primitive().clone();
    model.json["meshes"][0]["primitives"] = json!([skinned, {"attributes": {"POSITION": 0}}]);
    let corners = crate::formats::corners(&model.load(&["nodes[0]: its skin is ignored for"]));
    assert!(corners.contains(&DVec3::Y) && corners.contains(&(DVec3::Z * 5.0)), "{corners:?}");
}

#[test]
fn a_curve_wider_than_its_targets_drives_those_that_there_are() {
    let mut model = Model::new(&TRIANGLE);
    model.primitive()["targets"] = json!([{"POSITION": 0}]);
    let input = model.accessor(&[0f32], F32, "SCALAR");
    let output = model.accessor(&[2f32; 1 << 16], F32, "SCALAR");
    let channels = vec![json!({"sampler": 0, "target": {"node": 0, "path": "weights"}}); 1 << 14];
    model.json["animations"] =
        json!([{"samplers": [{"input": input, "output": output}], "channels": channels}]);
    assert_at(&mut model.try_load().unwrap(), &[0], 0.0, [3.0, 0.0, 0.0]);
}

#[test]
fn sparse_targets_move_the_vertices_in_use_of_a_large_accessor() {
    let mut model = Model::new(&TRIANGLE);
    let zeros = json!({"componentType": F32, "type": "VEC3", "count": 1 << 24});
    let mut target = zeros.clone();
    target["sparse"] = json!({
        "count": 2,
        "indices": {"bufferView": model.view(&[5u16, 900]), "componentType": 5123},
        "values": {"bufferView": model.view(&[Vec3::X, Vec3::Y])},
    });
    model.json["accessors"][0] = zeros;
    model.indices(&[7, 900, 1000]);
    model.primitive()["targets"] = json!([{"POSITION": model.push("accessors", target)}]);
    model.json["meshes"][0]["weights"] = json!([2]);
    assert_eq!(only::<Mesh>(&model.load(&[])).positions(), [Vec3::ZERO, Vec3::Y * 2.0, Vec3::ZERO]);
}

#[test]
fn broken_skins_are_refused_and_senseless_channels_left_out() {
    let mut model = skinned();
    model.json["skins"][0]["joints"] = json!([1]);
    assert_says(
        model.try_load().unwrap_err(),
        "nodes[0]: a vertex names a joint that its skin lacks",
    );
    model.json["skins"][0]["joints"] = json!([1, 2, 0]);
    assert_says(model.try_load().unwrap_err(), "has 3 joints, but 2 matrices");

    let mut model = Model::new(&TRIANGLE);
    animate(&mut model, 0, "scale", "LINEAR", &[[f32::NAN; 3]; 2]);
    for pointer in ["/nodes/0/translation", "/cameras/0/perspective/yfov"] {
        animate(&mut model, 0, "pointer", "LINEAR", &[[1.0; 3]; 2]);
        let last = model.json["animations"].as_array_mut().unwrap().last_mut().unwrap();
        last["channels"][0]["target"]["extensions"] =
            json!({"KHR_animation_pointer": {"pointer": pointer}});
    }
    let scene = model.load(&["channels[0] is left out: a key is not finite", "/yfov is ignored"]);
    assert!(only::<Node>(&scene).transform.is_finite());
    assert_at(&mut model.try_load().unwrap(), &[0, 1, 2], 0.0, [2.0, 1.0, 1.0]);
}

#[test]
fn a_scene_file_plays_each_placement_of_a_model() {
    let mut model = Model::new(&TRIANGLE);
    animate(&mut model, 0, "translation", "STEP", &[[0.0, 5.0, 0.0]; 2]);
    model.try_load().unwrap();
    let placed = |z: u32| format!("[[models]]\nfile = 'model.gltf'\nposition = [0, 0, {z}]\n");
    let text = format!("version = 1\n{}{}", placed(1), placed(2));
    let file =
        raywright_io::SceneFile::from_bytes(&model.folder.path().join("a.toml"), text.into());
    let found = corners(&mut file.unwrap().load().unwrap(), &[0], 0.0);
    assert_eq!(found, [DVec3::new(1.0, 5.0, 1.0), DVec3::new(1.0, 5.0, 2.0)]);
}
