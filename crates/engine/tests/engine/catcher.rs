//! Shadow catchers.

use glam::{DAffine3, DVec3, Vec3};
use raywright::Picture;
use raywright::scene::{Background, Light, LightShape, Material, Scene, look_at, shapes};

use crate::fixture::*;

fn floor(sky: f32) -> Scene {
    let mut scene = stage(sky);
    let catcher = Material { catches_shadows: true, ..Material::matte(Vec3::X) };
    place(&mut scene, shapes::quad(Vec3::ZERO, Vec3::X * 2.0, Vec3::Y * 2.0), catcher);
    scene
}

fn alpha(picture: &Picture) -> f32 {
    picture.pixels().iter().map(|pixel| pixel[3]).sum::<f32>() / picture.pixels().len() as f32
}

#[test]
fn a_catcher_with_no_shadow_on_it_is_not_there() {
    for device in devices() {
        for sky in [0.0, 0.5] {
            let mut scene = floor(sky);
            let plain = shoot(&device, &scene, sharp(8, 8), 1);
            assert!(colors(&plain).all(|color| color == Vec3::splat(sky)));
            scene.surroundings_mut().background = Background::Transparent;
            assert_eq!(shoot(&device, &scene, sharp(8, 8), 1).pixels(), [[0.0; 4]; 64]);
        }
    }
}

#[test]
fn a_shadow_takes_the_blocked_share_of_the_light_even_behind_glass() {
    for device in devices() {
        // A small, far plate hides a point light that gives 1 lux, but neither the sky's nor the sun's.
        let mut scene = floor(2.0 / std::f32::consts::PI);
        let far = DVec3::new(600.0, 0.0, 800.0);
        scene.add_light(Light::point(1e6 / 0.8), DAffine3::from_translation(far));
        scene.add_light(
            Light::new(LightShape::Sun { angle: 0.1 }, 2.0),
            look_at(DVec3::new(-(3f64.sqrt()), 0.0, 1.0), DVec3::ZERO),
        );
        let plate = shapes::quad(far.as_vec3() * 0.9, Vec3::X * 2.0, Vec3::Y * 2.0);
        place(&mut scene, plate, Material::matte(Vec3::ZERO));
        let found = mean(&shoot(&device, &scene, sharp(16, 16), 64));
        assert_near(found * std::f32::consts::FRAC_PI_2, Vec3::splat(0.75), 0.01, &device);

        let pane =
            Material { thin_walled: true, specular_weight: 0.0, ..Material::glass(1.5, 0.0) };
        let mut behind = floor(2.0 / std::f32::consts::PI);
        place(&mut behind, shapes::quad(Vec3::Z * 9.9, Vec3::X, Vec3::Y), pane);
        let found = mean(&shoot(&device, &behind, sharp(16, 16), 64));
        // The pane itself hides 1.3% of the sky.
        assert_near(found * std::f32::consts::FRAC_PI_2, Vec3::splat(0.987), 0.005, &device);

        scene.surroundings_mut().background = Background::Transparent;
        let found = alpha(&shoot(&device, &scene, sharp(16, 16), 64));
        assert!((found - 0.25).abs() < 0.01, "{found}");
    }
}

#[test]
fn a_coloured_background_shows_through_smooth_glass_and_on_a_catcher_behind_it() {
    for device in devices() {
        for mut scene in [stage(0.0), floor(0.0)] {
            scene.surroundings_mut().background = Background::Color(Vec3::ONE);
            let pane = Material { thin_walled: true, ..Material::glass(1.5, 0.0) };
            place(&mut scene, shapes::quad(Vec3::Z, Vec3::X, Vec3::Y), pane);
            assert_near(
                mean(&shoot(&device, &scene, sharp(16, 16), 64)),
                Vec3::splat(0.96),
                0.005,
                &device,
            );
        }
    }
}

#[test]
fn a_lamp_is_opaque_over_a_transparent_background_or_a_catcher() {
    for device in devices() {
        for mut scene in [stage(0.0), floor(0.0)] {
            scene.surroundings_mut().background = Background::Transparent;
            let half = Light::new(LightShape::Rectangle { size: glam::Vec2::new(1.0, 4.0) }, 1.0);
            scene.add_light(half, look_at(DVec3::Z, DVec3::Z * 2.0));
            assert!((alpha(&shoot(&device, &scene, sharp(8, 8), 4)) - 0.5).abs() < 1e-3);
        }
    }
}
