//! Telling formats apart, and what the tests of OBJ, FBX, PLY and STL share.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use raywright_io::{Error, Import, import_model, load_model};
use raywright_scene::{Mesh, Scene};

use crate::fixture::assert_says;

pub fn try_import(
    name: &str,
    bytes: impl AsRef<[u8]>,
    others: &[(&str, &[u8])],
) -> Result<Import, Error> {
    let others =
        BTreeMap::from_iter(others.iter().map(|&(name, own)| (name.to_owned(), own.to_vec())));
    import_model(name, bytes.as_ref(), &others, &Default::default())
}

/// The model, which must give one warning for each of `expected`, which contains it.
#[track_caller]
pub fn warned(import: Result<Import, Error>, expected: &[&str]) -> Import {
    let import = import.unwrap();
    assert_eq!(import.warnings.len(), expected.len(), "{:?}", import.warnings);
    import.warnings.iter().zip(expected).for_each(|(warning, part)| assert_says(warning, part));
    import
}

#[track_caller]
pub fn sample(name: &str, expected: &[&str]) -> Option<Scene> {
    let path = crate::samples::data()?.join("formats").join(name);
    Some(warned(load_model(&path), expected).scene)
}

/// The corners in the world of every triangle that is drawn.
pub fn corners(scene: &Scene) -> Vec<DVec3> {
    let mut all = Vec::new();
    for placed in scene.placed_nodes().unwrap() {
        let Some(object) = &placed.node.object else { continue };
        let (mesh, world) = (scene.get(object.mesh).unwrap(), placed.pose().opening);
        let own = (0..mesh.triangles().len()).flat_map(|triangle| mesh.corners(triangle));
        all.extend(own.map(|corner| world.transform_point3(corner.as_dvec3())));
    }
    all
}

/// Each triangle's normal, as long as the triangle is large.
pub fn areas(mesh: &Mesh) -> Vec<Vec3> {
    let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a) / 2.0;
    (0..mesh.triangles().len()).map(|triangle| area(mesh.corners(triangle))).collect()
}

pub fn png(width: u32, texels: &[[u8; 4]]) -> Vec<u8> {
    let picture = image::RgbaImage::from_raw(width, texels.len() as u32 / width, texels.concat());
    let mut file = std::io::Cursor::new(Vec::new());
    picture.unwrap().write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

#[test]
fn other_files_are_refused_by_what_they_are() {
    for (name, bytes, cause) in [
        ("a.obj", "", "a.obj: the file is empty"),
        ("a.BLEND", "BLENDER-v300", "Blender files are not supported; the formats are glTF, GLB"),
        ("a.usdz", "PK", "USD files"),
        ("a.zip", "PK", "unpack it"),
        ("a.txt", "v 0 0 0", "not a model of a known format"),
        ("a.ply", "<html>", "not PLY"),
        ("a.stl", "<html>", "not STL"),
    ] {
        assert_says(try_import(name, bytes, &[]).unwrap_err(), cause);
    }
}

/// As 32-bit floats, their Y would be a multiple of a half.
pub const SURVEY: [[f64; 3]; 3] = [
    [500_000.123, 4_200_000.456, 7.0],
    [500_000.223, 4_200_000.456, 7.0],
    [500_000.123, 4_200_000.556, 7.1],
];

#[track_caller]
pub fn assert_surveyed(scene: &Scene, offset: DVec3) {
    let found = corners(scene);
    assert_eq!(found.len(), 3);
    for (found, expected) in found.into_iter().zip(SURVEY) {
        assert!(found.abs_diff_eq(DVec3::from(expected) + offset, 1e-6), "{found} {expected:?}");
    }
}

#[test]
fn survey_coordinates_keep_their_digits() {
    let lines = |word| SURVEY.map(|[x, y, z]| format!("{word}{x} {y} {z}")).join("\n");
    let ply = crate::ply::ascii("", &lines(""), "", "3 0 1 2");
    let header = ply.split_inclusive("end_header\n").next().unwrap();
    let header = header.replace("ascii", "binary_little_endian").replace("float", "double");
    let face = [3, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0];
    let stl =
        format!("solid\nfacet\nouter loop\n{}\nendloop\nendfacet\nendsolid", lines("vertex "));
    for (name, bytes) in [
        ("a.ply", [header.as_bytes(), bytemuck::bytes_of(&SURVEY), &face].concat()),
        ("a.ply", ply.into()),
        ("a.stl", stl.into()),
        #[cfg(feature = "fbx")]
        ("a.obj", format!("v 0 0 0\n{}\nf 2 3 4\n", lines("v ")).into()),
    ] {
        assert_surveyed(&warned(try_import(name, bytes, &[]), &[]).scene, DVec3::ZERO);
    }
}

#[test]
fn bytes_count_for_more_than_the_name() {
    let ply = crate::ply::ascii("", "0 0 0\n1 0 0\n0 1 0", "", "3 0 1 2");
    assert_eq!(
        corners(&warned(try_import("a.obj", ply, &[]), &[]).scene),
        [DVec3::ZERO, DVec3::X, DVec3::Y]
    );
}
