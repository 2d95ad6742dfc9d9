//! No ray slips between triangles or hits the surface that it left, at any scale.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use raywright::Engine;
use raywright::scene::{Camera, Environment, Material, Mesh, Node, Scene, look_at, shapes};

use crate::fixture::*;

/// Sizes, and distances from the origin in those sizes.
const PLACES: [(f64, f64); 5] = [(1.0, 0.0), (1e-9, 0.0), (1e9, 0.0), (1.0, 1e9), (1e-3, 3e4)];

/// `mesh` under a white sky. With `copies` far away, it is too costly to flatten, and is instanced.
fn under_sky(mesh: &Mesh, material: Material, transform: DAffine3, copies: usize) -> Scene {
    let mut scene = Scene::new();
    scene.set_environment(Some(Environment::uniform(Vec3::ONE)));
    let node = Node::object(scene.add(mesh.clone()), scene.add(material));
    scene.add(node.clone().with_transform(transform));
    for _ in 0..copies {
        let away = DAffine3::from_translation(DVec3::new(1e5, 2e5, 3e5));
        scene.add(node.clone().with_transform(transform * away));
    }
    scene
}

fn pose(size: f64, distance: f64, stretch: DVec3) -> DAffine3 {
    let turn = DQuat::from_scaled_axis(DVec3::new(0.3, 1.1, -0.7));
    DAffine3::from_scale_rotation_translation(stretch * size, turn, DVec3::splat(distance * size))
}

#[test]
fn no_light_leaks_into_a_closed_mesh() {
    let ball = shapes::sphere(6);
    for device in devices() {
        let mut engine = Engine::new(device, &Scene::new()).unwrap();
        for ((size, distance), copies) in PLACES.into_iter().zip([0, 8, 0, 8, 8]) {
            let transform = pose(size, distance, DVec3::new(1.0, -2.0, 0.5));
            let mut scene = under_sky(&ball, Material::matte(Vec3::ONE), transform, copies);
            let inside = scene.add_camera(Camera::Perspective { yfov: 2.5 }, transform);
            // These rays all pass within rounding of a vertex.
            let at_vertex = scene.add_camera(Camera::Perspective { yfov: 1e-6 }, transform);
            engine.update(&scene).unwrap();
            for (camera, bounces) in [(inside, 3), (at_vertex, 0)] {
                let found =
                    picture(&engine, sharp(32, 32).with_bounces(bounces).with_camera(camera), 16);
                assert_eq!(mean(&found), Vec3::ZERO, "{size}, {distance} on {:?}", engine.device());
            }
        }
    }
}

#[test]
fn a_convex_mesh_never_shadows_itself() {
    let (ball, grey) = (shapes::sphere(5).without_normals(), Vec3::splat(0.5));
    for device in devices() {
        let mut engine = Engine::new(device, &Scene::new()).unwrap();
        for (size, distance) in PLACES {
            // The second is made of slivers.
            for (stretch, copies) in
                [(DVec3::ONE, 0), (DVec3::new(300.0, 1.0, 1.0), 0), (DVec3::ONE, 32)]
            {
                let transform = pose(size, distance, stretch);
                let mut scene = under_sky(&ball, Material::matte(grey), transform, copies);
                let eye = transform.transform_point3(DVec3::Z * 30.0);
                scene.add_camera(
                    Camera::Perspective { yfov: 0.04 },
                    look_at(eye, transform.translation),
                );
                engine.update(&scene).unwrap();
                // Every path that leaves sees the sky, so that there is no noise to hide in.
                let found = picture(&engine, sharp(32, 32).with_bounces(1), 8);
                colors(&found).for_each(|color| assert_near(color, grey, 1e-4, engine.device()));
            }
        }
    }
}

#[test]
fn degenerate_triangles_and_transforms_spoil_nothing() {
    let odd = [Vec3::NAN, Vec3::INFINITY, Vec3::ZERO, Vec3::ZERO, Vec3::X, Vec3::X * 2.0];
    let rubbish =
        Mesh::new(odd.to_vec(), vec![[0, 4, 5], [1, 2, 4], [2, 3, 4], [2, 4, 5]]).unwrap();
    let corners = card().positions().to_vec();
    let pile = Mesh::new(corners, [[0, 1, 2], [0, 2, 3]].repeat(500)).unwrap();
    for device in devices() {
        let mut scene = stage(0.25);
        let mut engine = Engine::new(device, &scene).unwrap();
        place(&mut scene, rubbish.clone(), Material::lamp(Vec3::ONE));
        place(&mut scene, Mesh::default(), Material::lamp(Vec3::ONE));
        for scale in [0.0, f64::NAN, f64::INFINITY] {
            let node = place(&mut scene, card(), Material::lamp(Vec3::ONE));
            scene.get_mut(node).unwrap().transform = DAffine3::from_scale(DVec3::splat(scale));
        }
        engine.update(&scene).unwrap();
        assert_eq!(mean(&picture(&engine, sharp(8, 8), 4)), Vec3::splat(0.25));

        place(&mut scene, pile.clone(), Material::matte(Vec3::splat(0.5)));
        engine.update(&scene).unwrap();
        assert_near(
            mean(&picture(&engine, sharp(8, 8), 4)),
            Vec3::splat(0.125),
            1e-5,
            engine.device(),
        );
    }
}

#[test]
fn a_mirrored_or_flattened_instance_keeps_its_front() {
    for device in devices() {
        for scale in
            [DVec3::new(-1.0, 1.0, 1.0), DVec3::new(1.0, 1.0, 0.0), DVec3::new(-1.0, -1.0, 1.0)]
        {
            let mut scene = stage(0.0);
            let node = place(&mut scene, card(), Material::lamp(Vec3::ONE));
            scene.get_mut(node).unwrap().transform = DAffine3::from_scale(scale);
            assert_eq!(mean(&shoot(&device, &scene, sharp(4, 4), 1)), Vec3::ONE, "{scale}");
        }
    }
}

#[test]
fn a_scene_without_a_camera_is_framed() {
    let mut scene = Scene::new();
    let node = place(&mut scene, shapes::sphere(3), Material::lamp(Vec3::ONE));
    scene.get_mut(node).unwrap().transform = pose(1e4, 50.0, DVec3::ONE);
    for (width, height) in [(60, 20), (20, 60)] {
        let found = shoot(&cpu(), &scene, sharp(width, height), 4);
        let on_border = |index: u32| {
            [0, width - 1].contains(&(index % width)) || [0, height - 1].contains(&(index / width))
        };
        assert!((0..).zip(colors(&found)).all(|(i, color)| !on_border(i) || color == Vec3::ZERO));
        assert!(mean(&found).x > 0.02, "{}", mean(&found));
    }
}
