//! Passes: what pixels' centres show, motion, and the parts of the light.

use glam::{Affine3, DAffine3, DVec2, DVec3, Vec2, Vec3};
use raywright::scene::opencv::extrinsics_from_pose;
use raywright::scene::{
    Batch, Camera, Fog, Light, LightShape, Material, Node, Scene, look_at, shapes,
};
use raywright::{Aov, Engine, Error, Keyframe, LightPart, RenderSettings};

use crate::fixture::*;

fn at(channels: &[Vec<f32>], pixel: usize) -> Vec<f32> {
    channels.iter().map(|channel| channel[pixel]).collect()
}

#[test]
fn passes_describe_the_centres_of_pixels_and_ids_outlast_edits() {
    for device in devices() {
        let mut scene = stage(1.0);
        let ghost = place(&mut scene, card(), Material { opacity: 0.2, ..Material::default() });
        // It ends within the third column, past that one's centre.
        let part = shapes::quad(Vec3::new(-0.6, 0.0, -2.0), Vec3::X * 0.9, Vec3::Y);
        let material = scene.add(Material::metal(Vec3::new(0.9, 0.5, 0.1), 0.25));
        let batch = scene
            .add(Batch::new(vec![Affine3::from_translation(Vec3::X * 50.0), Affine3::IDENTITY]));
        let node = Node::batch(scene.add(part), material, batch);
        let node = scene.add(node);
        let mut engine = Engine::new(device.clone(), &scene).unwrap();
        let render = engine.render(RenderSettings::new(4, 4)).unwrap();
        for _ in 0..2 {
            for (pass, expected) in [
                (Aov::Depth, &[12.0][..]),
                (Aov::Distance, &[12.0]),
                (Aov::Position, &[0.25, 0.75, -2.0]),
                (Aov::Normal, &[0.0, 0.0, 1.0]),
                (Aov::Albedo, &[0.9, 0.5, 0.1]),
                (Aov::Roughness, &[0.25]),
                (Aov::Uv, &[1.75 / 1.8, 0.125]),
                (Aov::Instance, &[node.index() as f32 + 1.0, 1.0]),
                (Aov::Material, &[material.index() as f32 + 1.0]),
            ] {
                let found = floats(&render, pass, None);
                let is_right =
                    at(&found, 2).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4);
                assert!(is_right && found.len() == expected.len(), "{pass:?}: {:?}", at(&found, 2));
                assert!(at(&found, 3).iter().all(|&value| value == 0.0), "{pass:?}");
            }
            scene.remove(ghost).ok();
            engine.update(&scene).unwrap();
        }
    }
}

#[test]
fn a_cameras_motion_follows_from_depth_and_the_two_poses() {
    let (camera, size) = (Camera::Perspective { yfov: 0.9 }, (24, 16));
    let poses =
        [DVec3::new(0.0, 1.0, 3.0), DVec3::new(0.7, 0.8, 2.6)].map(|eye| look_at(eye, DVec3::ZERO));
    for device in devices() {
        let mut scene = Scene::new();
        place(&mut scene, shapes::sphere(2), Material::default());
        let eye = scene.add_camera(camera, poses[1]);
        let before = Keyframe::new(&scene).unwrap();
        scene.get_mut(eye).unwrap().transform = poses[0];
        let render = Engine::new(device, &scene).unwrap().render(sharp(size.0, size.1)).unwrap();
        let (depths, motion) =
            (floats(&render, Aov::Depth, None), floats(&render, Aov::Motion, Some(&before)));
        let lens = camera.intrinsics(size.0, size.1).unwrap();
        let (focal, centre) = (DVec2::new(lens.fx, lens.fy), DVec2::new(lens.cx, lens.cy));
        let carry = extrinsics_from_pose(poses[1]) * extrinsics_from_pose(poses[0]).inverse();
        let hits = Vec::from_iter(depths[0].iter().enumerate().filter(|(_, depth)| **depth > 0.0));
        assert!(hits.len() > 50);
        for (index, &depth) in hits {
            let pixel = DVec2::new((index % 24) as f64, (index / 24) as f64);
            let seen =
                carry.transform_point3(((pixel - centre) / focal).extend(1.0) * f64::from(depth));
            let expected = (seen.truncate() / seen.z * focal + centre - pixel).as_vec2();
            assert!(Vec2::from_slice(&at(&motion, index)).abs_diff_eq(expected, 1e-3));
        }
    }
}

#[test]
fn motion_follows_nodes_instances_and_vertices() {
    let mut scene = stage(1.0);
    let (mesh, batch) = (scene.add(card()), scene.add(Batch::new(vec![Affine3::IDENTITY])));
    let node = Node::batch(mesh, scene.add(Material::default()), batch);
    let node = scene.add(node);
    let render = Engine::new(cpu(), &scene).unwrap().render(sharp(4, 4)).unwrap();
    scene.get_mut(node).unwrap().transform = DAffine3::from_translation(DVec3::X);
    scene.get_mut(batch).unwrap().transforms_mut(..).unwrap()[0].translation.y = 0.25;
    scene
        .get_mut(mesh)
        .unwrap()
        .positions_mut(..)
        .unwrap()
        .iter_mut()
        .for_each(|point| point.x *= 3.0);
    let motion = floats(&render, Aov::Motion, Some(&Keyframe::new(&scene).unwrap()));
    // A unit is two pixels, and the last column is at 0.75.
    assert!(Vec2::from_slice(&at(&motion, 3)).abs_diff_eq(Vec2::new(2.0 + 3.0, -0.5), 1e-4));
}

fn parts() -> impl Iterator<Item = Aov> {
    Aov::ALL.into_iter().map(|(_, pass)| pass).filter(|pass| matches!(pass, Aov::Light(_)))
}

#[test]
fn the_parts_of_the_light_add_up_to_the_picture() {
    let mut scene = stage(0.5);
    let mixed = Material {
        base_color: Vec3::new(0.8, 0.3, 0.1),
        transmission_weight: 0.4,
        coat_weight: 0.5,
        emission: Vec3::splat(0.1),
        ..Material::default()
    };
    place(&mut scene, shapes::sphere(2), mixed);
    let lamp = Light::new(LightShape::Sphere { radius: 0.1, cone: None }, 1.0);
    scene.add_light(lamp, DAffine3::from_translation(DVec3::new(0.8, 0.8, 1.0)));
    scene.surroundings_mut().fog = Some(Fog {
        density: Vec3::splat(0.2),
        albedo: Vec3::splat(0.8),
        anisotropy: 0.0,
        centre: DVec3::ZERO,
        radius: 3.0,
    });
    for device in devices() {
        let mut render =
            Engine::new(device, &scene).unwrap().render(sharp(16, 16).with_bounces(4)).unwrap();
        render.converge(4).unwrap();
        let mut rest = Vec::from_iter(colors(&render.read_pixels().unwrap()));
        for pass in parts() {
            let part = floats(&render, pass, None);
            assert!(part[0].iter().sum::<f32>() > 0.1, "{pass:?}");
            rest.iter_mut()
                .enumerate()
                .for_each(|(pixel, rest)| *rest -= Vec3::from_slice(&at(&part, pixel)));
        }
        assert!(rest.iter().all(|rest| rest.abs_diff_eq(Vec3::ZERO, 1e-3)), "{rest:?}");
    }
}

#[test]
fn a_red_plastics_specular_part_is_grey_and_a_clamped_picture_has_no_parts() {
    let mut scene = stage(1.0);
    place(&mut scene, card(), Material { base_color: Vec3::X, ..Material::default() });
    let engine = Engine::new(cpu(), &scene).unwrap();
    let part = |part| mean(&picture(&engine, sharp(32, 32).with_part(part), 256));
    assert_near(part(LightPart::Specular), Vec3::splat(0.04), 0.002, &cpu());
    assert_near(part(LightPart::Diffuse), Vec3::X * 0.96, 0.003, &cpu());
    let mut clamped = engine.render(sharp(4, 4).with_clamp(1.0)).unwrap();
    clamped.converge(1).unwrap();
    assert!(matches!(clamped.passes(&Vec::from_iter(parts()), None), Err(Error::Parts(_))));
}
