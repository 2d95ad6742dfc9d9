//! STL, in text and in binary.

use glam::{Vec3, Vec4};
use raywright_scene::Mesh;

use crate::fixture::{TRIANGLE, assert_says, only};
use crate::formats::{corners, sample, try_import, warned};

fn binary(header: &[u8], spares: &[u16]) -> Vec<u8> {
    let mut file = header.to_vec();
    file.resize(80, b' ');
    file.extend((spares.len() as u32).to_le_bytes());
    for spare in spares {
        file.extend([&[0; 12], bytemuck::bytes_of(&TRIANGLE), &spare.to_le_bytes()].concat());
    }
    file
}

fn facet(last: &str) -> String {
    format!(
        "facet normal nan 0 0\n outer loop\nvertex 0 0 0\n\tvertex 1 0 0 \nvertex {last}\nendloop\nendfacet\n"
    )
}

#[test]
fn a_binary_file_may_begin_with_solid() {
    for name in ["part.STL", "part"] {
        let scene = warned(try_import(name, binary(b"solid part\n", &[0]), &[]), &[]).scene;
        let mesh = only::<Mesh>(&scene);
        assert_eq!(mesh.corners(0), TRIANGLE.map(Vec3::from));
        assert!(mesh.normals().is_none() && mesh.colors().is_none());
    }
}

#[test]
fn both_kinds_of_facet_colours_are_read() {
    let [red, green, blue] = [Vec3::X, Vec3::Y, Vec3::Z].map(|own| own.extend(1.0));
    let magics = b"COLOR=\0\xff\0\xff";
    let cases: [(&[u8], _, [Vec4; 2]); 3] = [
        (b"", [0x8000 | 31, 0x8000 | 31 << 10], [blue, red]),
        (magics, [31, 0x8000], [red, green]),
        (magics, [0, 0], [green, green]),
    ];
    for (header, spares, expected) in cases {
        let scene = warned(try_import("a.stl", binary(header, &spares), &[]), &[]).scene;
        let colors = only::<Mesh>(&scene).colors().unwrap();
        assert_eq!([colors[2], colors[3]], expected);
    }
}

#[test]
fn text_may_hold_several_solids_in_any_case() {
    let second = format!("solid\n{}{}endsolid", facet("0 1.#QNAN 0"), facet("0 2E0 0"));
    let text =
        format!("\u{feff}solid é\n{}endsolid é\n\n{}", facet("0 1 0"), second.to_uppercase());
    let scene = warned(try_import("a.stl", text.replace('\n', "\r\n"), &[]), &["not finite"]).scene;
    assert_eq!(Vec::from_iter(corners(&scene).iter().map(|own| own.y)), [0., 0., 1., 0., 0., 2.]);
}

#[test]
fn broken_files_are_errors_with_a_place() {
    let (mut huge, cut) = (binary(b"", &[0]), binary(b"solid", &[0, 0])[..150].to_vec());
    huge[80..84].fill(255);
    for (bytes, cause) in [
        (huge, "counts 4294967295 facets, but the file holds 1"),
        (cut, "counts 2 facets, but the file holds 1"),
        (
            format!("solid\n{}{}endsolid", facet("0 1 0"), facet("0 1,5 0")).into(),
            "facet 2: invalid float",
        ),
        (format!("solid\n{}", facet("0 1 0")).into(), "ends after facet 1"),
        ("solid\nendsolid".into(), "no face"),
    ] {
        assert_says(try_import("a.stl", bytes, &[]).unwrap_err(), cause);
    }
}

#[test]
fn the_samples_load_whole() {
    for (name, triangles) in [("stl/angle_block.STL", 704), ("stl/sphereWithHole.stl", 285)] {
        let Some(scene) = sample(name, &[]) else { return };
        assert_eq!(corners(&scene).len(), 3 * triangles);
    }
}
