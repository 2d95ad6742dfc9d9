//! OBJ, and its MTL.

use glam::{Vec2, Vec3};
use raywright_scene::{Channel, Material, Mesh, Node, Scene, Slot, Texels, Texture, UvSet, Wrap};

use crate::fixture::{assert_says, only};
use crate::formats::{areas, corners, png, sample, try_import, warned};

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 0.25\nvn 0 0 1\n";
const FACE: &str = "f 1/1/1 2/2/1 3/3/1\n";

#[track_caller]
fn with_library(library: &str, picture: &[u8], expected: &[&str]) -> Scene {
    let model = format!("mtllib My Paints.mtl\n{VERTICES}usemtl Paint\n{FACE}");
    let others = [("my paints.MTL", library.as_bytes()), ("maps/old wood.png", picture)];
    warned(try_import("a.OBJ", model, &others), expected).scene
}

#[track_caller]
fn material(statements: &str, expected: &[&str]) -> Material {
    only::<Material>(&with_library(&format!("newmtl Paint\n{statements}"), &[], expected)).clone()
}

#[test]
fn a_concave_face_is_covered_once() {
    let ell =
        "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf -6 -5 \\\r\n -4 -3 -2 -1 # L";
    let areas = areas(only(&warned(try_import("a.obj", ell, &[]), &[]).scene));
    assert!(areas.iter().all(|area| area.z >= 0.0), "{areas:?}");
    assert_eq!(areas.iter().sum::<Vec3>().z, 3.0);
}

#[test]
fn objects_keep_their_names_and_materials() {
    let model = format!(
        "\u{feff}mtllib a.mtl C:\\work\\b.mtl\n{VERTICES}o One\nusemtl B\n{FACE}l 1 2\nusemtl A\n{FACE}o Two\ng Part\nf 1 2 3"
    );
    let others: [(_, &[u8]); 2] =
        [("a.mtl", b"newmtl A\nKd 1 0 0"), ("b.mtl", b"# \xe9\nnewmtl B\nKd 0.5")];
    let scene = warned(try_import("a.obj", model, &others), &["points and lines"]).scene;
    let describe = |(_, node): (_, &Node)| {
        let object = node.object.as_ref().unwrap();
        let mesh = scene.get(object.mesh).unwrap();
        let color =
            |face| scene.get(object.materials[mesh.face_material(face)]).unwrap().base_color;
        (node.name.clone(), Vec::from_iter((0..mesh.triangles().len()).map(color)))
    };
    let expected = [("One".into(), vec![Vec3::splat(0.5), Vec3::X]), ("Two".into(), vec![Vec3::X])];
    assert_eq!(Vec::from_iter(scene.iter().map(describe)), expected);
}

#[test]
fn smoothing_groups_give_normals_where_there_are_none() {
    let normal = |first: &str, second: &str| {
        let roof =
            format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ns {first}\nf 1 2 3\ns {second}\nf 1 4 2");
        let scene = warned(try_import("a.obj", roof, &[]), &[]).scene;
        only::<Mesh>(&scene).normals().map(|all| all[0])
    };
    assert_eq!(normal("0", "off"), None);
    assert_eq!(normal("1", "2"), Some(Vec3::Z));
    assert_eq!(normal("1", "1"), Some(Vec3::new(0.0, 1.0, 1.0).normalize()));
}

#[test]
fn vertex_colours_become_linear() {
    let model =
        "v 0 0 0 1 0.5 0\nv 1 0 0 1 0.5 0\nv 0 1 0 1 0.5 0\nv nan 0 0 0 0 0\nf 1 2 3\nf 1 2 4";
    let scene = warned(try_import("a.obj", model, &[]), &["not finite"]).scene;
    assert!((only::<Mesh>(&scene).colors().unwrap()[0].y - 0.214).abs() < 1e-3);
    assert_eq!((corners(&scene).len(), only::<Material>(&scene).base_color), (3, Vec3::ONE));
}

#[test]
fn statements_map_onto_parameters() {
    let plastic = material(
        "Kd .1 .2 .3\nKs .25 .25 0\nNs 30\nNi 1\nTr .25\nKe 4 2 0\nillum 4\nTf 1 1 1",
        &[],
    );
    assert_eq!(
        (plastic.base_color, plastic.emission),
        (Vec3::new(0.1, 0.2, 0.3), Vec3::new(4., 2., 0.))
    );
    assert_eq!((plastic.specular_weight, plastic.specular_color), (0.5, Vec3::new(1.0, 1.0, 0.0)));
    assert_eq!(
        [plastic.specular_roughness, plastic.specular_ior, plastic.opacity],
        [0.5, 1.5, 0.75]
    );
    assert_eq!(plastic.transmission_weight, 0.0);
    let metal = material("Pr .2\nPm 1\nPc .5\nPs .1\nNs 30", &[]);
    assert_eq!(
        [metal.specular_roughness, metal.base_metalness, metal.coat_weight, metal.fuzz_weight],
        [0.2, 1.0, 0.5, 0.1]
    );
    let glass = material("illum 7\nNi 1.33\nTf 0 1 1\nd 0.1", &[]);
    assert_eq!(
        [glass.transmission_weight, glass.specular_ior, glass.opacity, glass.base_color.x],
        [1.0, 1.33, 1.0, 0.0]
    );
    let mirror = material("illum 5\nKd 0 0 0\nKs .9 .9 .9", &[]);
    assert_eq!([mirror.base_metalness, mirror.base_color.x], [1.0, 0.9]);
    let odd = material(
        "Kd 2 0 0\nd 0\ndisp a.png",
        &["base_color is brought", "opacity of 0", "\"disp\" picture"],
    );
    assert_eq!((odd.base_color, odd.opacity), (Vec3::X, 1.0));
    let blender =
        with_library("# Blender 4.2\nnewmtl Paint\nNs 250\nKa .7 .7 .7\nillum 3", &[], &[]);
    let blender = only::<Material>(&blender);
    assert_eq!([blender.specular_roughness, blender.base_metalness], [0.5, 0.7]);
}

#[test]
fn a_picture_replaces_its_colour_and_follows_its_options() {
    let library = "newmtl Paint\r\n\tKd 0 0 0\r\n\tMAP_KD -clamp on -o 0.5 -s 2 4 1 Maps\\Old Wood.png \r\n\
                   map_d maps/old wood.png";
    let scene = with_library(library, &png(1, &[[9; 4]]), &[]);
    let material = only::<Material>(&scene);
    let map = material.maps[&Slot::BaseColor];
    assert_eq!((material.base_color, map.wrap), (Vec3::ONE, [Wrap::Clamp; 2]));
    assert_eq!(material.maps[&Slot::Opacity].channel, Channel::A);
    // The file's (0, 0.25) becomes (0.5, 1), which is the top.
    let uv = only::<Mesh>(&scene).uvs(UvSet::First).unwrap()[2];
    assert_eq!(map.transform.transform_point2(uv), Vec2::new(0.5, 0.0));
}

#[test]
fn a_bump_map_may_hold_normals_or_heights() {
    let second_normal = |texels: &[[u8; 4]]| {
        let scene =
            with_library("newmtl Paint\nmap_Bump -bm 2 maps/old wood.png", &png(4, texels), &[]);
        assert_eq!(only::<Material>(&scene).normal_scale, 2.0);
        assert!(only::<Mesh>(&scene).tangents().is_some());
        let Texels::Bytes(texels, _) = only::<Texture>(&scene).texels() else { panic!("floats") };
        texels[1]
    };
    assert_eq!(second_normal(&[[100, 128, 250, 255]; 4]), [100, 128, 250, 255]);
    // Ground that rises to the right leans left.
    assert_eq!(
        second_normal(&[0, 128, 255, 128].map(|own| [own, own, own, 255])),
        [125, 128, 255, 255]
    );
}

#[test]
fn what_is_missing_is_a_warning() {
    assert_eq!(
        material("Kd 1 0 0\nmap_Kd lost.png", &["cannot read \"lost.png\""]).base_color,
        Vec3::X
    );
    with_library("newmtl\nKd 1 0 0", &[], &["material \"Paint\" is not defined"]);
    let model = format!("mtllib lost.mtl\n{VERTICES}usemtl Paint\n{FACE}curv 0 1 1 2");
    warned(try_import("a.obj", model, &[]), &["line 11: \"curv\"", "\"lost.mtl\" are left out"]);
}

#[test]
fn broken_files_are_errors_with_a_line() {
    for (rest, cause) in [
        ("f 1 2 4", "line 8: there is no \"v\" 4 among 3"),
        ("f 7 8 9", "line 8: there is no \"v\" 7"),
        ("f 1/1 2/2 3/9", "line 8: there is no \"vt\" 9"),
        ("v 1,5 0 0\nf 1 2 3", "line 8, \"v 1,5 0 0\": the data is malformed"),
        ("f 1 2 3\nv 1", "line 9, "),
        ("", "no faces"),
    ] {
        assert_says(try_import("a.obj", format!("{VERTICES}{rest}"), &[]).unwrap_err(), cause);
    }
}

#[test]
fn the_samples_load_whole() {
    let Some(spider) = sample("obj/spider/spider.obj", &[]) else { return };
    assert_eq!((corners(&spider).len(), spider.iter::<Texture>().count()), (3 * 1368, 4));
    let areas = areas(only(&sample("obj/concave_polygon.obj", &[]).unwrap()));
    let covered: f32 = areas.iter().map(|area| area.length()).sum();
    assert!((covered - areas.iter().sum::<Vec3>().length()).abs() < 1e-5);
}
