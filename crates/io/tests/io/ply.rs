//! PLY, in text and in binary.

use glam::{Vec2, Vec3};
use raywright_scene::{Material, Mesh, Slot, UvSet};

use crate::fixture::{TRIANGLE, assert_says, only};
use crate::formats::{areas, corners, png, sample, try_import, warned};

const CORNERS: &str = "0 0 0\n1 0 0\n0 1 0";
const RGB: &str = "property uchar red\nproperty uchar green\nproperty uchar blue\n";

/// A file with these lines of data, and more lines of header after those of each element.
pub fn ascii(of_vertices: &str, vertices: &str, of_faces: &str, faces: &str) -> String {
    format!(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
         {of_vertices}element face {}\nproperty list uchar int vertex_indices\n{of_faces}end_header\n\
         {vertices}\n{faces}\n",
        vertices.lines().count(),
        faces.lines().count()
    )
}

#[test]
fn a_concave_face_is_covered_once_from_either_side() {
    let ell = "2 0 0\n2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0";
    for (face, side) in [("6 0 1 2 3 4 5", 1.0), ("6 5 4 3 2 1 0", -1.0)] {
        let scene = warned(try_import("a.ply", ascii("", ell, "", face), &[]), &[]).scene;
        let areas = areas(only(&scene));
        assert!(areas.iter().all(|area| area.z * side > 0.0), "{areas:?}");
        assert_eq!(areas.iter().sum::<Vec3>().z, 3.0 * side);
    }
}

#[test]
fn colours_of_vertices_or_faces_become_linear() {
    let by_vertex =
        ascii(RGB, &format!("{CORNERS}\n").replace('\n', " 255 188 0\n"), "", "3 0 1 2");
    for file in [by_vertex, ascii("", CORNERS, RGB, "3 0 1 2 255 188 0")] {
        let scene = warned(try_import("a.ply", file, &[]), &[]).scene;
        let color = only::<Mesh>(&scene).colors().unwrap()[2].truncate();
        assert!(color.abs_diff_eq(Vec3::new(1.0, 0.503, 0.0), 1e-3), "{color}");
        assert_eq!(only::<Material>(&scene).base_color, Vec3::ONE);
    }
}

#[test]
fn binary_files_may_have_either_byte_order() {
    for (order, bytes) in [("little", f32::to_le_bytes as fn(f32) -> _), ("big", f32::to_be_bytes)]
    {
        let text = ascii("", CORNERS, "", "3").replace("ascii", &format!("binary_{order}_endian"));
        let mut file = Vec::from(text.replace(" int ", " uchar ").split(CORNERS).next().unwrap());
        file.extend(TRIANGLE.as_flattened().iter().copied().flat_map(bytes).chain([3, 0, 1, 2]));
        let scene = warned(try_import("a.ply", &file, &[]), &[]).scene;
        assert_eq!(only::<Mesh>(&scene).corners(0), TRIANGLE.map(Vec3::from));
        assert_says(
            try_import("a.ply", &file[..file.len() - 1], &[]).unwrap_err(),
            "face 0: the file is cut short",
        );
    }
}

#[test]
fn faces_take_meshlab_textures() {
    let header = "property list uchar float texcoord\nproperty int texnumber\n\
                  comment TextureFile lost.png\ncomment TextureFile My Skin.png\n";
    let file = ascii("", CORNERS, header, "3 0 1 2 6 0 0 1 0 0 .25 1");
    let import = try_import("a.ply", file, &[("my skin.png", &png(1, &[[9; 4]]))]);
    let scene = warned(import, &["lost.png"]).scene;
    let mesh = only::<Mesh>(&scene);
    assert_eq!(mesh.uvs(UvSet::First).unwrap()[2], Vec2::new(0.0, 0.75));
    let object = only::<raywright_scene::Node>(&scene).object.as_ref().unwrap();
    assert!(
        scene
            .get(object.materials[mesh.face_material(0)])
            .unwrap()
            .maps
            .contains_key(&Slot::BaseColor)
    );
}

#[test]
fn strips_keep_their_side() {
    let file = ascii("", "0 0 0\n1 0 0\n0 1 0\n1 1 0", "", "8 0 1 2 3 -1 0 1 2")
        .replace("face", "tristrips");
    let scene = warned(try_import("a.ply", file, &[]), &[]).scene;
    assert_eq!(areas(only(&scene)), [Vec3::Z / 2.0; 3]);
}

#[test]
fn untidy_text_is_read_and_losses_are_named() {
    let file = ascii("", "0 0 0\n1.\t0 0 \n0 .5 0\nnan 0 0", "", "3 0 1 2\n3 0 1 3\n2 0 1");
    let file = format!("\u{feff}{}", file.replace('\n', "\r\n\r\n"));
    let scene = warned(try_import("a.ply", file, &[]), &["points and lines", "not finite"]).scene;
    assert_eq!(areas(only(&scene)), [Vec3::Z / 4.0]);
}

#[test]
fn broken_files_are_errors_with_a_place() {
    let good = ascii("", CORNERS, "", "3 0 1 2");
    for (file, cause) in [
        (ascii("", CORNERS, "", ""), "point cloud"),
        (
            good.replace("vertex 3", "vertex 4000000000"),
            "4000000000 of element \"vertex\" do not fit",
        ),
        (good.replace("3 0 1 2", "3 0 1 3"), "face 0: there is no vertex 3 among 3"),
        (good.replace("1 0 0", "1 zero 0"), "vertex 1: "),
        (good.replace("float z", "float w"), "lacks x, y or z"),
        (good.replace("float z", "quad z"), "the header: Line 6"),
    ] {
        assert_says(try_import("a.ply", file, &[]).unwrap_err(), cause);
    }
}

#[test]
fn the_samples_load_whole() {
    let Some(scan) = sample("ply/reference.ply", &[]) else { return };
    assert!(corners(&scan).len() == 3 * 1610 && only::<Mesh>(&scan).colors().is_some());
    let cube = sample("ply/cube_uv.ply", &[]).unwrap();
    assert!(corners(&cube).len() == 36 && only::<Mesh>(&cube).uvs(UvSet::First).is_some());
}
