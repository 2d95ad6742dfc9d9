//! Lights that are no meshes, and the surroundings.

use std::f32::consts::{FRAC_1_PI, PI};

use glam::{DAffine3, DVec3, Quat, Vec2, Vec3};
use raywright::Engine;
use raywright::scene::{
    Background, Camera, Environment, Light, LightShape, Material, Scene, Texels, Texture, look_at,
    shapes,
};

use crate::fixture::*;

const BALL: LightShape = LightShape::Sphere { radius: 0.6, cone: None };
const DISK: LightShape = LightShape::Disk { radius: 1.0 };
const SQUARE: LightShape = LightShape::Rectangle { size: Vec2::splat(2.0) };

/// A tiny patch of a card of this size, seen from close by.
fn patch(size: f32, material: Material) -> Scene {
    let mut scene = Scene::new();
    place(&mut scene, shapes::quad(Vec3::ZERO, Vec3::X * size, Vec3::Y * size), material);
    let pose = DAffine3::from_translation(DVec3::Z * 0.002);
    scene.add_camera(Camera::Orthographic { half_height: 1e-4 }, pose);
    scene
}

fn stripes(
    scene: &mut Scene,
    width: u32,
    levels: &[f32],
) -> Option<raywright::scene::Handle<Texture>> {
    let texels = Texels::Floats(levels.iter().map(|&level| [level; 4]).collect());
    Some(scene.add(Texture::new(width, levels.len() as u32 / width, texels).unwrap()))
}

#[test]
fn each_light_gives_its_irradiance_at_any_scale() {
    let (above, aslant) = (DVec3::Z, DVec3::new(1.2, 0.0, 1.6));
    let spot = |cone| LightShape::Sphere { radius: 0.0, cone: Some(cone) };
    let halfway = (0.5 * (1.0 + 0.2f32.cos())).acos();
    // The shape, its place, what it aims at, and the irradiance for each unit of intensity.
    let cases = [
        (Light::point(1.0).shape, aslant, DVec3::X, 0.8 / 4.0),
        (BALL, aslant, DVec3::X, 0.8 / 4.0),
        (spot([0.1, 0.2]), aslant, DVec3::ZERO, 0.8 / 4.0),
        (spot([0.0, 0.2]), above, DVec3::X * f64::from(halfway.tan()), 0.25),
        (spot([0.1, 0.2]), above, DVec3::X, 0.0),
        (DISK, above, DVec3::ZERO, PI / 2.0),
        (DISK, above, above * 2.0, 0.0),
        (SQUARE, above, DVec3::ZERO, 4.0 * 0.5f32.sqrt() * 0.5f32.sqrt().atan()),
        (LightShape::Sun { angle: 0.0 }, aslant, DVec3::ZERO, 0.8),
        (LightShape::Sun { angle: 0.0093 }, aslant, DVec3::ZERO, 0.8),
        (LightShape::Sun { angle: 1.0 }, aslant, DVec3::ZERO, 0.8),
    ];
    for device in devices() {
        for ((shape, place, target, expected), size) in
            cases.into_iter().flat_map(|case| [(case, 0.5), (case, 30.0)])
        {
            let mut scene = patch(size, Material::matte(Vec3::ONE));
            scene.add_light(Light::new(shape, 1e5), look_at(place, target));
            let found = mean(&shoot(&device, &scene, sharp(8, 8), 128)) * PI / 1e5;
            assert!(
                (found.x - expected).abs() <= 0.003 * expected,
                "{found}, not {expected}: {shape:?}, {size}, {device:?}"
            );
        }
    }
}

#[test]
fn sampling_a_light_and_meeting_it_by_chance_agree() {
    for device in devices() {
        for shape in [BALL, DISK, SQUARE, LightShape::Sun { angle: 1.0 }] {
            let mut scene = patch(0.2, Material::metal(Vec3::ONE, 0.6));
            let texture = stripes(&mut scene, 2, &[0.2, 1.0, 3.0, 0.5])
                .filter(|_| !matches!(shape, LightShape::Sun { .. }));
            for side in [-1.0, 2.0] {
                scene.add_light(
                    Light { texture, ..Light::new(shape, 1.0) },
                    look_at(DVec3::new(side, 0.3, 1.5), DVec3::ZERO),
                );
            }
            let sampled = mean(&shoot(&device, &scene, sharp(16, 16), 256));
            // No light sample gets through a pane, though all light does.
            let pane = Material { thin_walled: true, ..Material::glass(1.0, 0.0) };
            place(&mut scene, shapes::quad(Vec3::Z * 0.01, Vec3::X * 9.0, Vec3::Y * 9.0), pane);
            assert_near(
                mean(&shoot(&device, &scene, sharp(16, 16), 1024)) / sampled,
                Vec3::ONE,
                0.01,
                &device,
            );
        }
    }
}

#[test]
fn a_thousand_lights_and_many_suns_add_up() {
    let mut scene = patch(1.0, Material::matte(Vec3::ONE));
    let (mut random, mut expected) = (fastrand::Rng::with_seed(4), 0.0);
    for index in 0..1050 {
        let place = DVec3::new(
            20.0 * random.f64() - 10.0,
            20.0 * random.f64() - 10.0,
            1.0 + 5.0 * random.f64(),
        );
        let (shape, intensity, falloff) = match index {
            ..1000 => (
                LightShape::Sphere { radius: 0.3 * random.f32(), cone: None },
                random.f32(),
                place.length_squared(),
            ),
            _ => (LightShape::Sun { angle: 0.1 * random.f32() }, 0.1, 1.0),
        };
        scene.add_light(Light::new(shape, intensity), look_at(place, DVec3::ZERO));
        expected += intensity * (place.normalize().z / falloff) as f32 * FRAC_1_PI;
    }
    for device in devices() {
        assert_near(
            mean(&shoot(&device, &scene, sharp(16, 16), 256)) / expected,
            Vec3::ONE,
            0.005,
            &device,
        );
    }
}

#[test]
fn a_lights_picture_is_upright_and_a_profile_runs_from_its_axis() {
    for device in devices() {
        let mut scene = stage(0.0);
        let texture = stripes(&mut scene, 2, &[1.0, 2.0, 3.0, 4.0]);
        let node = scene.add_light(
            Light { texture, ..Light::new(SQUARE, 1.0) },
            look_at(DVec3::ZERO, DVec3::Z),
        );
        let found = shoot(&device, &scene, sharp(4, 4), 1);
        assert_eq!([0, 3, 12, 15].map(|corner| found.pixels()[corner][0]), [1.0, 2.0, 3.0, 4.0]);
        scene.get_mut(node).unwrap().light.as_mut().unwrap().is_visible = false;
        assert_eq!(mean(&shoot(&device, &scene, sharp(4, 4), 1)), Vec3::ZERO);

        // The patch lies 45 degrees from the axis: towards +X, and then towards +Y.
        for (side, expected) in [(DVec3::X, 0.5 * (1.0 + 8.0)), (DVec3::Y, 0.5 * (1.0 + 2.0))] {
            let mut scene = patch(1.0, Material::matte(Vec3::ONE));
            let texture = stripes(&mut scene, 4, &[1.0, 2.0, 4.0, 8.0, 0.0, 0.0, 0.0, 0.0]);
            scene.add_light(
                Light { texture, ..Light::point(PI * 8f32.sqrt()) },
                DAffine3::from_translation(DVec3::Z - side),
            );
            assert_near(
                mean(&shoot(&device, &scene, sharp(2, 2), 4)),
                Vec3::splat(expected),
                0.01,
                &device,
            );
        }
    }
}

#[test]
fn the_environment_turns_and_scales_and_ambient_light_adds_to_it() {
    let texels = (0..64)
        .map(|index| Vec3::splat(if (8..24).contains(&(index % 32)) { 1.0 } else { 0.0 }))
        .collect();
    let front_half = Environment::new(32, 2, texels).unwrap();
    for device in devices() {
        let mut scene = patch(1.0, Material::matte(Vec3::ONE));
        scene.set_environment(Some(front_half.clone()));
        let mut engine = Engine::new(device, &scene).unwrap();
        for (turns, lit) in [(0.25, 0.5), (0.5, 0.998)] {
            let around = scene.surroundings_mut();
            (around.rotation, around.strength, around.ambient) =
                (Quat::from_rotation_y(2.0 * PI * turns), 2.0, Vec3::X);
            engine.update(&scene).unwrap();
            assert_eq!(engine.last_update().uploaded_bytes, 0);
            assert_near(
                mean(&picture(&engine, sharp(16, 16), 64)),
                Vec3::X + 2.0 * lit,
                0.01,
                engine.device(),
            );
        }
    }
}

#[test]
fn hidden_ambient_light_lights_surfaces_and_not_the_background() {
    for device in devices() {
        let mut empty = Scene::new();
        empty.set_environment(Some(Environment::uniform(Vec3::Y)));
        for (mut scene, expected) in
            [(empty, Vec3::Y), (patch(1.0, Material::matte(Vec3::ONE)), Vec3::X)]
        {
            let around = scene.surroundings_mut();
            (around.ambient, around.hides_ambient) = (Vec3::X, true);
            let engine = Engine::new(device.clone(), &scene).unwrap();
            assert_near(
                mean(&picture(&engine, sharp(16, 16), 64)),
                expected,
                0.01,
                engine.device(),
            );
        }
    }
}

#[test]
fn backgrounds_are_transparent_a_picture_or_the_ground() {
    for device in devices() {
        let mut scene = stage(1.0);
        let veil = Material { opacity: 0.25, ..Material::matte(Vec3::splat(0.5)) };
        place(&mut scene, shapes::quad(Vec3::X, Vec3::X, Vec3::Y), veil);
        scene.surroundings_mut().background = Background::Transparent;
        let found = shoot(&device, &scene, sharp(2, 2), 4096);
        let [red, _, _, alpha] = found.pixels()[1];
        assert!(
            found.pixels()[0] == [0.0; 4]
                && (alpha - 0.25).abs() < 0.025
                && (red - alpha / 2.0).abs() < 1e-4
        );

        let mut scene = stage(0.0);
        scene.surroundings_mut().background =
            Background::Picture(stripes(&mut scene, 2, &[1.0, 2.0, 3.0, 4.0]).unwrap());
        assert!(
            colors(&shoot(&device, &scene, sharp(2, 2), 1))
                .map(|color| color.x)
                .eq([1.0, 2.0, 3.0, 4.0])
        );

        // A row's value is its angle from the zenith, in turns of 180 degrees.
        let mut scene = Scene::new();
        scene.set_environment(
            Environment::new(
                1,
                64,
                (0..64).map(|row| Vec3::splat((row as f32 + 0.5) / 64.0)).collect(),
            )
            .ok(),
        );
        scene.surroundings_mut().background = Background::Ground { height: 2.0, radius: 50.0 };
        scene.add_camera(
            Camera::Perspective { yfov: 1e-4 },
            look_at(DVec3::new(9.0, 1.0, 7.0), DVec3::X * 2.0),
        );
        assert_near(
            mean(&shoot(&device, &scene, sharp(1, 1), 1)),
            Vec3::splat(0.75),
            1e-3,
            &device,
        );
    }
}

#[test]
fn bad_texels_of_an_environment_count_as_black() {
    let with = |texel: f32| {
        let mut scene = stage(0.0);
        let texels =
            (0..32).map(|index| Vec3::splat(if index % 5 == 0 { texel } else { index as f32 }));
        scene.set_environment(raywright::scene::Environment::new(8, 4, texels.collect()).ok());
        place(&mut scene, raywright::scene::shapes::sphere(2), Material::default());
        shoot(&cpu(), &scene, sharp(8, 8), 4)
    };
    let black = with(0.0);
    assert!(mean(&black).x > 1.0);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -3.0] {
        assert_eq!(with(bad), black, "{bad}");
    }
}

#[test]
fn a_scene_far_from_the_origin_looks_as_it_does_there() {
    let at = |device: &raywright::Device, offset: DVec3| {
        let mut scene = raywright::scene::demo::cornell();
        scene.add_light(Light::point(0.3), DAffine3::from_translation(DVec3::new(0.2, 1.0, 0.5)));
        let roots =
            scene.iter::<raywright::scene::Node>().filter(|(_, node)| node.parent.is_none());
        for root in Vec::from_iter(roots.map(|(handle, _)| handle)) {
            scene.get_mut(root).unwrap().transform.translation += offset;
        }
        blocks(colors(&shoot(device, &scene, sharp(32, 32).with_bounces(3), 16)), 32, 8)
    };
    for device in devices() {
        let (near, far) = (at(&device, DVec3::ZERO), at(&device, DVec3::new(6.4e6, -3e7, 1e8)));
        near.into_iter()
            .zip(far)
            .for_each(|(near, far)| assert_near(far / near, Vec3::ONE, 0.01, &device));
    }
}
