//! The real-time, deferred and forward modes.

use glam::{DAffine3, DVec3, Vec3};
use raywright::scene::{
    Background, Camera, Light, LightShape, Material, Scene, demo, look_at, shapes,
};
use raywright::{Aov, Denoiser, Effects, Engine, Goal, Mode, RenderSettings, Visibility};

use crate::fixture::*;

const FAST_MODES: [Mode; 3] = [Mode::Realtime, Mode::Deferred, Mode::Forward];

#[test]
fn every_mode_shades_an_open_surface_as_paths_do() {
    let materials = [
        Material::matte(Vec3::new(0.2, 0.5, 0.8)),
        Material::default(),
        Material::metal(Vec3::splat(0.8), 0.5),
    ];
    for material in materials {
        let mut scene = stage(0.5);
        place(&mut scene, card(), material);
        scene.add_light(Light::point(3.0), DAffine3::from_translation(DVec3::new(0.5, 0.0, 2.0)));
        scene.add_light(
            Light::new(LightShape::Sun { angle: 0.1 }, 1.0),
            look_at(DVec3::ONE, DVec3::ZERO),
        );
        let expected = mean(&shoot(&cpu(), &scene, sharp(32, 32), 64));
        for device in devices() {
            let engine = Engine::new(device.clone(), &scene).unwrap();
            for mode in FAST_MODES {
                let found = mean(&picture(&engine, sharp(32, 32).with_mode(mode), 16));
                assert_near(found / expected, Vec3::ONE, 0.02, &device);
            }
        }
    }
}

#[test]
fn a_room_is_as_bright_as_paths_of_as_many_bounces_make_it() {
    let (scene, settings) = (demo::cornell(), RenderSettings::new(64, 64).with_bounces(6));
    let cases = [
        (settings.with_mode(Mode::Realtime), 6, 0.03),
        (settings.with_mode(Mode::Realtime).with_paths_per_frame(2).with_reuse(false), 6, 0.03),
        (settings.with_mode(Mode::Deferred).with_effects(Effects::DIRECT), 1, 0.02),
    ];
    for (own, bounces, tolerance) in cases {
        let expected = mean(&shoot(&cpu(), &scene, settings.with_bounces(bounces), 256));
        for device in devices() {
            assert_near(
                mean(&shoot(&device, &scene, own, 64)) / expected,
                Vec3::ONE,
                tolerance,
                &device,
            );
        }
    }
}

#[test]
fn each_deferred_effect_can_be_turned_off() {
    // A wall to the right of the view, which hides the sun or much of the sky, or else reflects the sun.
    let scene = |floor: Material, wall: Material, sky: f32, sun: f64| {
        let mut scene = stage(sky);
        place(&mut scene, card(), floor);
        place(
            &mut scene,
            shapes::quad(Vec3::new(1.1, 0.0, 4.0), Vec3::Z * 4.0, Vec3::Y * 9.0),
            wall,
        );
        let light = Light::new(LightShape::Sun { angle: 0.01 }, 1.0 - sky);
        scene.add_light(light, look_at(DVec3::new(sun, 0.0, 1.0), DVec3::ZERO));
        scene
    };
    let (white, black) = (|| Material::matte(Vec3::ONE), || Material::matte(Vec3::ZERO));
    let all = Effects::ALL;
    let cases = [
        (scene(white(), black(), 0.0, 1.0), Effects { shadows: false, ..all }, 0.0..0.01),
        (scene(white(), black(), 1.0, 1.0), Effects { occlusion: false, ..all }, 0.5..0.7),
        (scene(white(), white(), 0.0, -1.0), Effects { indirect: false, ..all }, 1.3..1.5),
        (
            scene(Material::metal(Vec3::ONE, 0.4), white(), 0.0, -9.0),
            Effects { reflections: false, ..all },
            1.5..99.0,
        ),
    ];
    for device in devices() {
        for (scene, effects, expected) in &cases {
            let (engine, settings) = (
                Engine::new(device.clone(), scene).unwrap(),
                sharp(32, 32).with_mode(Mode::Deferred),
            );
            let [on, off] = [all, *effects]
                .map(|own| mean(&picture(&engine, settings.with_effects(own), 16)).x);
            assert!(expected.contains(&(on / off)), "{effects:?}: {on} over {off}");
        }
    }
}

#[test]
fn a_blended_surface_shows_what_is_behind_it_in_every_mode() {
    let mut scene = stage(0.0);
    scene.surroundings_mut().background = Background::Transparent;
    for (depth, color) in [(1.0, Vec3::X), (0.0, Vec3::Y)] {
        let pane = shapes::quad(Vec3::Z * depth, Vec3::X * 2.0, Vec3::Y * 2.0);
        place(&mut scene, pane, Material { opacity: 0.5, ..Material::unlit(color) });
    }
    for device in devices() {
        let engine = Engine::new(device.clone(), &scene).unwrap();
        for mode in FAST_MODES {
            let picture = picture(&engine, sharp(32, 32).with_mode(mode), 16);
            assert_near(mean(&picture), Vec3::new(0.5, 0.25, 0.0), 0.02, &device);
            let alpha = picture.pixels().iter().map(|pixel| pixel[3]).sum::<f32>() / 1024.0;
            assert!((alpha - 0.75).abs() < 0.02, "{mode:?}: {alpha}");
        }
    }
}

/// Mirrored, one-sided, blended and hidden things, one of which passes behind the camera.
fn yard(camera: Camera) -> Scene {
    let mut scene = Scene::new();
    scene.set_environment(Some(raywright::scene::Environment::uniform(Vec3::ONE)));
    scene.add_camera(camera, look_at(DVec3::new(1.0, 3.0, 7.0), DVec3::ZERO));
    place(
        &mut scene,
        shapes::quad(Vec3::NEG_Y, Vec3::X * 20.0, Vec3::NEG_Z * 20.0),
        Material::matte(Vec3::splat(0.3)),
    );
    let materials = [
        Material { hides_back: true, ..Material::matte(Vec3::X) },
        Material { opacity: 0.5, ..Material::matte(Vec3::Y) },
        Material::glass(1.5, 0.0),
        Material::metal(Vec3::Z, 0.3),
    ];
    for index in 0..40 {
        let ball = place(&mut scene, shapes::sphere(2), materials[index % 4].clone());
        let (column, row) = ((index % 10) as f64, (index / 10) as f64);
        let scale = DVec3::new(if index % 3 == 0 { -0.6 } else { 0.6 }, 0.6, 0.6);
        scene.get_mut(ball).unwrap().transform =
            DAffine3::from_translation(DVec3::new(2.0 * column - 9.0, 0.0, 2.0 - 3.0 * row))
                * DAffine3::from_scale(scale);
    }
    scene
}

#[test]
fn the_rasteriser_and_rays_give_the_same_picture() {
    let Some(gpu) = gpu() else { return };
    for camera in [Camera::Perspective { yfov: 0.8 }, Camera::Orthographic { half_height: 3.0 }] {
        let scene = yard(camera);
        let engine = Engine::new(gpu.clone(), &scene).unwrap();
        for (mode, frames, tolerance) in [(Mode::Forward, 1, 0.005), (Mode::Deferred, 16, 0.02)] {
            let settings = RenderSettings::new(96, 64).with_mode(mode);
            let drawn = picture(&engine, settings.with_visibility(Visibility::Raster), frames);
            for rays in [
                picture(&engine, settings.with_visibility(Visibility::Rays), frames),
                shoot(&cpu(), &scene, settings, frames),
            ] {
                let found = difference(&drawn, &rays);
                assert!(found < tolerance, "{mode:?} through {camera:?}: {found}");
            }
        }
    }
}

#[test]
fn modes_switch_with_no_upload_share_their_passes_and_show_edits_at_once() {
    for device in devices() {
        let mut scene = stage(1.0);
        let node = place(&mut scene, card(), Material::matte(Vec3::splat(0.5)));
        let mut engine = Engine::new(device.clone(), &scene).unwrap();
        let mut render = engine.render(sharp(16, 16)).unwrap();
        for mode in FAST_MODES.into_iter().chain([Mode::Path]) {
            render.set_settings(sharp(16, 16).with_mode(mode)).unwrap();
            assert!(!engine.update(&scene).unwrap());
            render.converge(5).unwrap();
            assert_eq!(render.read_pixels().unwrap().samples(), 5);
            assert!(
                floats(&render, Aov::Depth, None)[0]
                    .iter()
                    .all(|depth| (depth - 10.0).abs() < 1e-3)
            );
            for (x, expected) in [(9.0, 1.0), (0.0, 0.5)] {
                scene.get_mut(node).unwrap().transform = DAffine3::from_translation(DVec3::X * x);
                engine.update(&scene).unwrap();
                render.converge(1).unwrap();
                assert_near(
                    mean(&render.read_pixels().unwrap()),
                    Vec3::splat(expected),
                    0.05,
                    &device,
                );
            }
        }
    }
}

#[test]
fn what_cannot_run_is_an_error_that_says_why() {
    let engine = Engine::new(cpu(), &demo::cornell()).unwrap();
    let attempt = |settings: RenderSettings, denoiser: Denoiser, goal: Goal| {
        let mut render = engine.render(settings)?;
        render.set_denoiser(denoiser)?;
        render.converge(goal)
    };
    let (forward, one) = (sharp(8, 8).with_mode(Mode::Forward), Goal::from(1));
    let cases = [
        (forward.with_visibility(Visibility::Raster), Denoiser::Usual, one, "no rasteriser"),
        (forward, Denoiser::Temporal, one, "history"),
        (forward, Denoiser::Usual, one.with_noise(0.1), "noise target"),
        (forward.with_paths_per_frame(0), Denoiser::Usual, one, "paths a frame"),
    ];
    for (settings, denoiser, goal, cause) in cases {
        let message = attempt(settings, denoiser, goal).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn frosted_and_milky_solids_are_not_black() {
    let milk = Material {
        transmission_depth: 0.1,
        transmission_color: Vec3::splat(0.5),
        transmission_scatter: Vec3::splat(0.69),
        ..Material::glass(1.3, 0.0)
    };
    for (mode, material) in [(Mode::Deferred, Material::glass(1.5, 0.3)), (Mode::Forward, milk)] {
        let mut scene = stage(1.0);
        place(
            &mut scene,
            shapes::quad(Vec3::Z * -30.0, Vec3::X * 99.0, Vec3::Y * 99.0),
            Material::matte(Vec3::ONE),
        );
        place(&mut scene, shapes::cuboid(Vec3::splat(-2.0), Vec3::splat(2.0)), material);
        let found = mean(&shoot(&cpu(), &scene, sharp(16, 16).with_mode(mode), 16));
        assert!((0.6..1.1).contains(&found.x), "{mode:?}: {found}");
    }
}
