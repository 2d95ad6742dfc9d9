//! Hierarchies, instances and cameras.

use glam::DVec3;
use raywright_scene::{Camera, Mesh, Node};
use serde_json::json;

use crate::fixture::{Model, TRIANGLE, only};

#[test]
fn transforms_compose_in_double_precision() {
    let mut model = Model::new(&TRIANGLE);
    model.json["nodes"] = json!([
        {"children": [1], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 100_000_000.25, 0, 0, 1]},
        {"mesh": 0, "translation": [0, 0, 3], "rotation": [0, 0, 0.707, 0.707], "scale": [2, 5, 5]},
    ]);
    let scene = model.load(&[]);
    let point = scene.placed_nodes().unwrap()[1].world_from_node.transform_point3(DVec3::X);
    assert!(point.abs_diff_eq(DVec3::new(100_000_000.25, 2.0, 3.0), 1e-6), "{point}");
}

#[test]
fn a_deep_chain_shares_one_mesh() {
    let depth = 50_000;
    let mut model = Model::new(&TRIANGLE);
    let link = |i: usize| json!({"mesh": 0, "children": [i + 1], "translation": [1, 0, 0]});
    model.json["nodes"] = (0..depth).map(link).chain([json!({})]).collect();
    let scene = model.load(&[]);
    only::<Mesh>(&scene);
    let deepest = scene.placed_nodes().unwrap()[depth];
    assert_eq!(deepest.world_from_node.translation.x, depth as f64);
}

#[test]
fn each_primitive_is_an_object_that_moves_with_its_node() {
    let mut model = Model::new(&TRIANGLE);
    let primitive = |material| json!({"attributes": {"POSITION": 0}, "material": material});
    model.json["meshes"][0]["primitives"] = json!([primitive(1), primitive(0)]);
    model.json["materials"] = json!([{"name": "a"}, {"name": "b"}]);
    model.json["nodes"][0]["translation"] = json!([0, 4, 0]);
    let scene = model.load(&[]);
    let drawn = scene.placed_nodes().unwrap().into_iter().filter_map(|placed| {
        let material = scene.get(placed.node.object.as_ref()?.materials[0]).unwrap();
        Some((material.name.as_str(), placed.world_from_node.translation.y))
    });
    assert_eq!(drawn.collect::<Vec<_>>(), [("b", 4.0), ("a", 4.0)]);
}

#[test]
fn the_first_camera_of_the_default_scene_is_added_first() {
    let mut model = Model::new(&TRIANGLE);
    let lens = |yfov| json!({"perspective": {"yfov": yfov}});
    model.json["cameras"] = json!([lens(0.1), {"orthographic": {"ymag": 3}}, lens(0.5)]);
    model.json["nodes"] = json!([{"camera": 0}, {"camera": 2, "children": [2]}, {"camera": 1}]);
    model.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [1], "name": "Night"}]);
    model.json["scene"] = json!(1);
    let scene = model.load(&["only scenes[1] \"Night\""]);
    let mut nodes: Vec<_> = scene.iter::<Node>().collect();
    nodes.sort_by_key(|&(handle, _)| handle);
    let cameras: Vec<_> = nodes.iter().filter_map(|(_, node)| node.camera).collect();
    assert_eq!(
        cameras,
        [Camera::Orthographic { half_height: 3.0 }, Camera::Perspective { yfov: 0.5 }]
    );
    assert_eq!(nodes[0].1.parent, Some(nodes[1].0));
}

#[test]
fn what_is_ignored_is_named() {
    let mut model = Model::with_material(json!({"extensions": {"ACME_scales": {}}}));
    model.json["extensionsUsed"] = json!(["KHR_materials_ior", "ACME_fur"]);
    model.primitive()["targets"] = json!([{"TEXCOORD_0": 1}]);
    model.json["meshes"][0]["name"] = json!("Left\nwing");
    model.load(&["ACME_fur", "ACME_scales", "\"Left wing\": primitives[0]: morphs of texture"]);
}

#[test]
fn punctual_lights_arrive_at_their_nodes() {
    use raywright_scene::{Light, LightShape};
    let load = |light| {
        let mut model = Model::new(&TRIANGLE);
        model.json["extensions"]["KHR_lights_punctual"]["lights"] = json!([light]);
        model.json["nodes"][0]["extensions"]["KHR_lights_punctual"]["light"] = json!(0);
        model.try_load().map(|import| import.scene.iter::<Node>().next().unwrap().1.light.unwrap())
    };
    assert_eq!(load(json!({"type": "point"})).unwrap(), Light::point(1.0));
    let sun = load(json!({"type": "directional", "intensity": 9, "color": [1, 0, 0]})).unwrap();
    assert_eq!(
        sun,
        Light { color: glam::Vec3::X, ..Light::new(LightShape::Sun { angle: 0.0 }, 9.0) }
    );
    let spot = load(json!({"type": "spot", "spot": {"innerConeAngle": 0.5}})).unwrap();
    let cone = Some([0.5, std::f32::consts::FRAC_PI_4]);
    assert_eq!(spot.shape, LightShape::Sphere { radius: 0.0, cone });
    let error = load(json!({"type": "point", "intensity": -1})).unwrap_err();
    crate::fixture::assert_says(error, "lights[0]: a light's intensity");
}
