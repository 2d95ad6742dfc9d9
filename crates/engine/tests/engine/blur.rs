//! Motion blur.

use glam::{Affine3, DAffine3, DVec3, Vec3};
use raywright::scene::{Batch, Material, Node, Scene, shapes};

use crate::fixture::*;

/// A lamp over the picture's left half, whose edge then crosses the right half.
fn wipe(mover: &str) -> Scene {
    let mut scene = stage(0.0);
    let mesh = scene.add(shapes::quad(Vec3::X * -2.0, Vec3::X * 2.0, Vec3::Y * 2.0));
    let (batch, parent) =
        (scene.add(Batch::new(vec![Affine3::IDENTITY])), scene.add(Node::default()));
    let mut node =
        Node { parent: Some(parent), ..Node::object(mesh, scene.add(Material::lamp(Vec3::ONE))) };
    let step = DAffine3::from_translation(DVec3::X);
    match mover {
        "node" => node.closing = Some(step),
        "parent" => scene.get_mut(parent).unwrap().closing = Some(step),
        "instance" => {
            scene.get_mut(batch).unwrap().closing_mut(..).unwrap()[0].translation.x = 1.0;
            node.object.as_mut().unwrap().batch = Some(batch);
        }
        _ => {
            let (eye, _) = scene.iter::<Node>().find(|(_, own)| own.camera.is_some()).unwrap();
            let camera = scene.get_mut(eye).unwrap();
            camera.closing = Some(step.inverse() * camera.transform);
        }
    }
    scene.add(node);
    scene
}

#[test]
fn a_moving_edge_leaves_an_even_ramp() {
    for device in devices() {
        for mover in ["node", "parent", "instance", "camera"] {
            let picture = shoot(&device, &wipe(mover), sharp(8, 8), 512);
            let expected = [1.0, 1.0, 1.0, 1.0, 0.875, 0.625, 0.375, 0.125];
            for (found, expected) in colors(&picture).zip(expected) {
                assert!((found.x - expected).abs() < 0.02, "{mover}: {found}, not {expected}");
            }
        }
    }
}

#[test]
fn shadows_blur_with_what_casts_them() {
    for device in devices() {
        // Above the camera, a roof slides over the right half.
        let mut scene = stage(0.0);
        place(&mut scene, card(), Material::matte(Vec3::ONE));
        let sun = raywright::scene::Light::new(
            raywright::scene::LightShape::Sun { angle: 0.0 },
            std::f32::consts::PI,
        );
        scene.add_light(sun, DAffine3::IDENTITY);
        let roof = shapes::quad(Vec3::new(-2.0, 0.0, 11.0), Vec3::X * 2.0, Vec3::Y * 2.0);
        let roof = place(&mut scene, roof, Material::matte(Vec3::ZERO));
        scene.get_mut(roof).unwrap().closing = Some(DAffine3::from_translation(DVec3::X));
        assert_near(
            mean(&shoot(&device, &scene, sharp(16, 16), 64)),
            Vec3::splat(0.25),
            0.005,
            &device,
        );
    }
}
