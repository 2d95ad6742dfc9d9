//! Accessor layouts, topologies and tangents.

use glam::{Vec2, Vec3, Vec4};
use raywright_scene::{Mesh, UvSet};
use serde_json::json;

use crate::fixture::{F32, I8, Model, TRIANGLE, U8, U16, only};

fn row(count: usize) -> Vec<[f32; 3]> {
    (0..count).map(|i| [i as f32, (i % 2) as f32, 0.0]).collect()
}

fn normal_mapped(positions: &[[f32; 3]], uvs: &[[f32; 2]], indices: &[u32]) -> Model {
    let mut model = Model::new(positions);
    model.attribute("NORMAL", &vec![Vec3::Z; positions.len()], F32, "VEC3");
    model.attribute("TEXCOORD_0", uvs, F32, "VEC2");
    model.indices(indices);
    model.write("flat.png", &raywright_io::encode_png(1, 1, &[[128, 128, 255, 255]]).unwrap());
    model.texture("flat.png");
    model.json["materials"] = json!([{"normalTexture": {"index": 0}}]);
    model.primitive()["material"] = json!(0);
    model
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, expected) in
        [(5, [[0, 1, 2], [1, 3, 2], [2, 3, 4]]), (6, [[1, 2, 0], [2, 3, 0], [3, 4, 0]])]
    {
        let mut model = Model::new(&row(5));
        model.primitive()["mode"] = json!(mode);
        assert_eq!(only::<Mesh>(&model.load(&[])).triangles(), expected);
    }
}

#[test]
fn quantised_and_interleaved_attributes_are_decoded() {
    let mut model = Model::new(&TRIANGLE);
    model.attribute("NORMAL", &[[0i8, -128, 0, 9], [127, 0, 0, 9], [0, 0, 127, 9]], I8, "VEC3");
    model.attribute("COLOR_0", &[[9u8, 255, 51, 0]; 3], U8, "VEC3");
    model.attribute("TEXCOORD_0", &[[65_535u16, 13_107]; 3], U16, "VEC2");
    model.attribute("TEXCOORD_1", &[[300u16, 7]; 3], U16, "VEC2");
    for index in 1..=3 {
        model.json["accessors"][index]["normalized"] = json!(true);
        model.json["bufferViews"][index]["byteStride"] = json!(4);
    }
    model.json["accessors"][2]["byteOffset"] = json!(1);
    let scene = model.load(&[]);
    let mesh = only::<Mesh>(&scene);
    assert_eq!(mesh.normals().unwrap(), [Vec3::NEG_Y, Vec3::X, Vec3::Z]);
    assert_eq!(mesh.colors().unwrap(), [Vec4::new(1.0, 0.2, 0.0, 1.0); 3]);
    assert_eq!(mesh.uvs(UvSet::First).unwrap(), [Vec2::new(1.0, 0.2); 3]);
    assert_eq!(mesh.uvs(UvSet::Second).unwrap(), [Vec2::new(300.0, 7.0); 3]);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut model = Model::new(&row(6));
    model.indices(&[5, 1, 3]);
    let (targets, values) = (model.view(&[2u16, 3]), model.view(&[[8f32; 3], [9.0; 3]]));
    model.json["accessors"][0]["sparse"] = json!({
        "count": 2,
        "indices": {"bufferView": targets, "componentType": U16},
        "values": {"bufferView": values},
    });
    let scene = model.load(&[]);
    let expected = [[5.0, 1.0, 0.0], [1.0, 1.0, 0.0], [9.0; 3]].map(Vec3::from);
    assert_eq!(only::<Mesh>(&scene).corners(0), expected);
    assert_eq!(only::<Mesh>(&scene).positions().len(), 3, "unused vertices are not copied");

    model.json["accessors"][0]["bufferView"].take();
    model.primitive()["indices"].take();
    let expected = [0.0, 0.0, 8.0, 9.0, 0.0, 0.0].map(Vec3::splat);
    assert_eq!(only::<Mesh>(&model.load(&[])).positions(), expected);
}

#[test]
fn meshopt_views_are_decompressed() {
    let mut model = Model::new(&TRIANGLE);
    let workspace = &mut meshoptimizer_rs::Workspace::default();
    let version = meshoptimizer_rs::codec::VertexEncoding::new(0, 2).unwrap();
    let raw = bytemuck::cast_slice(&TRIANGLE);
    let packed = meshoptimizer_rs::codec::encode_vertex_buffer(raw, 3, 12, version, workspace);
    let packed = packed.unwrap();
    model.json["buffers"][0]["uri"].take();
    model.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] = json!({
        "buffer": model.view(&packed), "byteLength": packed.len(),
        "byteStride": 12, "count": 3, "mode": "ATTRIBUTES",
    });
    assert_eq!(only::<Mesh>(&model.load(&[])).positions(), TRIANGLE.map(Vec3::from));
}

#[test]
fn what_cannot_be_drawn_is_named() {
    let mut positions = row(7);
    positions[4][0] = f32::NAN;
    let mut model = Model::new(&positions);
    model.attribute("COLOR_0", &[[2f32, 0.5, f32::NAN]; 7], F32, "VEC3");
    let triangles = model.primitive().clone();
    let with_mode = |mode: u32| json!({"attributes": triangles["attributes"], "mode": mode});
    model.json["meshes"][0]["primitives"] = json!([with_mode(0), triangles, with_mode(1)]);
    let scene =
        model.load(&["points and lines", "a corner", "set to 0", "are clamped", "incomplete"]);
    assert_eq!(only::<Mesh>(&scene).triangles(), [[0, 1, 2]]);
    assert_eq!(only::<Mesh>(&scene).colors().unwrap()[0], Vec4::new(1.0, 0.5, 0.0, 1.0));
}

#[test]
fn generated_bitangents_point_up_the_picture_on_both_sides_of_a_mirror() {
    let positions = [TRIANGLE[0], TRIANGLE[1], TRIANGLE[2], [-1.0, 0.0, 0.0]];
    let uvs = [[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0]];
    let scene = normal_mapped(&positions, &uvs, &[0, 1, 2, 0, 2, 3]).load(&[]);
    let mesh = only::<Mesh>(&scene);
    assert_eq!(mesh.positions().len(), 6);
    for (triangle, right) in mesh.triangles().iter().zip([Vec3::X, Vec3::NEG_X]) {
        for tangent in triangle.map(|vertex| mesh.tangents().unwrap()[vertex as usize]) {
            assert!(tangent.truncate().abs_diff_eq(right, 1e-6));
            assert!((Vec3::Z.cross(tangent.truncate()) * tangent.w).abs_diff_eq(Vec3::Y, 1e-6));
        }
    }
}

#[test]
fn only_a_huge_fan_goes_without_tangents() {
    for (sides, warnings) in [(1024, &[][..]), (100_000, &["too many triangles meet"])] {
        let rim = (0..=sides).map(|i| Vec2::from_angle(i as f32 * 6.0 / sides as f32));
        let uvs: Vec<[f32; 2]> = [Vec2::ZERO].into_iter().chain(rim).map(Into::into).collect();
        let positions: Vec<_> = uvs.iter().map(|&[x, y]| [x, y, 0.0]).collect();
        let indices: Vec<_> = (1..=sides).flat_map(|i| [0, i, i + 1]).collect();
        let scene = normal_mapped(&positions, &uvs, &indices).load(warnings);
        assert_eq!(only::<Mesh>(&scene).tangents().is_some(), warnings.is_empty());
    }
}

#[test]
fn tangent_generation_survives_degenerate_triangles() {
    normal_mapped(&[[f32::NAN; 3]; 3], &[[0.0; 2]; 3], &[0, 1, 2])
        .load(&["not finite", "no triangles"]);

    let indices = [[0, 1, 2].repeat(3), [3, 3, 3].repeat(100_000)].concat();
    let uvs = [[0.0, 3e38], [-3e38, 0.0], [3e38, -3e38], [0.0; 2]];
    let scene = normal_mapped(&row(4), &uvs, &indices).try_load().unwrap().scene;
    assert!(only::<Mesh>(&scene).tangents().unwrap().iter().all(|tangent| tangent.is_finite()));
}
