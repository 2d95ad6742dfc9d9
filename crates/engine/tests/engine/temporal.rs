//! Sequences of frames under the temporal denoiser.

use glam::{DAffine3, DVec3, Vec3};
use raywright::scene::{Camera, Handle, Light, Material, Node, Scene, demo, look_at, shapes};
use raywright::{Denoiser, Device, Engine, Mode, Picture, Render, RenderSettings, Resolution};

use crate::fixture::*;

struct Film {
    scene: Scene,
    engine: Engine,
    render: Render,
}

impl Film {
    fn new(device: &Device, scene: Scene, settings: RenderSettings) -> Self {
        let engine = Engine::new(device.clone(), &scene).unwrap();
        Self { render: engine.render(settings).unwrap(), scene, engine }
    }

    fn frames(&mut self, count: u32) -> Picture {
        let held = if self.engine.update(&self.scene).unwrap() { 0 } else { self.render.samples() };
        self.render.converge(held + count).unwrap();
        self.render.read_pixels().unwrap()
    }

    fn put(&mut self, node: Handle<Node>, transform: DAffine3) {
        self.scene.get_mut(node).unwrap().transform = transform;
    }
}

fn realtime(side: u32) -> RenderSettings {
    RenderSettings::new(side, side).with_bounces(4).with_mode(Mode::Realtime)
}

#[test]
fn a_still_picture_takes_fresh_samples_and_comes_to_rest() {
    for device in devices() {
        let mut film = Film::new(&device, demo::cornell(), realtime(48));
        let (before, samples) = (film.frames(48), film.render.read_samples().unwrap());
        let change = difference(&before, &film.frames(1));
        assert!(change > 0.0 && change < 1.0 / 255.0, "{change}");
        assert!(difference(&samples, &film.render.read_samples().unwrap()) > 0.0);
    }
}

#[test]
fn no_trace_of_a_light_or_a_shadow_is_left_after_eight_frames() {
    for (device, mode) in
        devices().into_iter().flat_map(|own| [(own.clone(), Mode::Realtime), (own, Mode::Deferred)])
    {
        let mut scene = stage(0.0);
        place(&mut scene, card(), Material::matte(Vec3::ONE));
        let at = |x, z| DAffine3::from_translation(DVec3::new(x, 0.0, z));
        scene.add_light(Light::point(100.0), at(5.0, 5.0));
        let bright = scene.add_light(Light::point(1e5), at(0.0, 12.0));
        let ball = place(&mut scene, shapes::sphere(2), Material::matte(Vec3::ZERO));
        let mut film = Film::new(&device, scene, realtime(32).with_mode(mode));
        film.put(ball, at(2.5, 2.5));
        film.frames(40);
        film.scene.remove(bright).unwrap();
        assert!(film.frames(9).pixels()[16 * 32 + 16][0] < 1e-3, "{mode:?}");
        film.put(ball, at(2.5, 20.0));
        let (found, expected) =
            (film.frames(9), picture(&film.engine, RenderSettings::new(32, 32), 64));
        assert_near(mean(&found) / mean(&expected), Vec3::ONE, 0.01, &device);
    }
}

#[test]
fn history_follows_a_moving_camera() {
    let pose = |frame: u32| look_at(DVec3::new(0.05 * f64::from(frame), 2.0, 4.0), DVec3::ZERO);
    for device in devices() {
        let mut scene = Scene::new();
        scene.set_environment(Some(raywright::scene::Environment::uniform(Vec3::ONE)));
        let camera = scene.add_camera(Camera::Perspective { yfov: 0.6 }, pose(0));
        place(
            &mut scene,
            shapes::quad(Vec3::NEG_Y, Vec3::X * 20.0, Vec3::NEG_Z * 20.0),
            Material::matte(Vec3::splat(0.7)),
        );
        place(&mut scene, shapes::sphere(3), Material::matte(Vec3::new(0.8, 0.3, 0.1)));
        let mut film = Film::new(&device, scene, realtime(64));
        for frame in 0..20 {
            film.put(camera, pose(frame));
            film.frames(1);
        }
        let reference = picture(&film.engine, realtime(64).with_mode(Mode::Path), 256);
        let (found, lone) =
            (film.render.read_pixels().unwrap(), picture(&film.engine, realtime(64), 1));
        let (found, lone) = (difference(&found, &reference), difference(&lone, &reference));
        assert!(found < 0.6 * lone, "{found}, and {lone} with no history");
    }
}

#[test]
fn upscaling_finds_detail_that_no_single_frame_has() {
    let half = realtime(48).with_resolution(Resolution::Scaled(0.5));
    for device in devices() {
        let mut scene = stage(0.0);
        for bar in 0..8 {
            let centre = Vec3::X * (bar as f32 * 0.25 - 0.87);
            place(
                &mut scene,
                shapes::quad(centre, Vec3::X * 0.06, Vec3::new(0.1, 2.0, 0.0)),
                Material::unlit(Vec3::ONE),
            );
        }
        let mut film = Film::new(&device, scene, half);
        let reference = picture(&film.engine, RenderSettings::new(48, 48), 64);
        let upscaled = difference(&film.frames(32), &reference);
        film.render.set_denoiser(Denoiser::None).unwrap();
        let repeated = difference(&film.frames(1), &reference);
        assert!(upscaled < 0.7 * repeated, "{upscaled}, and {repeated} with pixels repeated");
    }
}

/// A ball on a floor.
fn yard(camera: Camera, floor: Material, ball: Material) -> Scene {
    let mut scene = Scene::new();
    scene.set_environment(Some(raywright::scene::Environment::studio()));
    scene.add_camera(camera, look_at(DVec3::new(0.0, 1.0, 5.0), DVec3::ZERO));
    place(&mut scene, shapes::quad(Vec3::NEG_Y, Vec3::X * 8.0, Vec3::NEG_Z * 8.0), floor);
    place(&mut scene, shapes::sphere(3), ball);
    scene
}

#[test]
fn lenses_parallel_rays_and_blends_behind_glass_converge_to_the_picture_of_paths() {
    let (grey, red) = (|| Material::matte(Vec3::splat(0.5)), || Material::matte(Vec3::X));
    let lens =
        Camera::ThinLens { yfov: 0.7, f_stop: 0.05, focus_distance: 2.0, sensor_height: 0.024 };
    let blend = Material { opacity: 0.5, ..Material::default() };
    for (scene, scale) in [
        (yard(lens, grey(), red()), 0.9),
        (yard(Camera::Orthographic { half_height: 2.0 }, grey(), red()), 0.5),
        (yard(Camera::Perspective { yfov: 0.4 }, blend, Material::glass(1.5, 0.0)), 1.0),
    ] {
        let engine = Engine::new(cpu(), &scene).unwrap();
        let reference = picture(&engine, realtime(64).with_mode(Mode::Path), 256);
        let found = picture(&engine, realtime(64).with_resolution(Resolution::Scaled(scale)), 64);
        assert!(
            difference(&found, &reference) < 0.025,
            "{scale}: {}",
            difference(&found, &reference)
        );
        assert_near(mean(&found) / mean(&reference), Vec3::ONE, 0.03, &cpu());
    }
}

#[test]
fn a_caught_shadow_is_denoised() {
    let catcher = Material { catches_shadows: true, ..Material::default() };
    let mut scene = yard(Camera::Perspective { yfov: 0.7 }, catcher, Material::default());
    scene.surroundings_mut().background = raywright::scene::Background::Transparent;
    let mut film = Film::new(&cpu(), scene, realtime(64));
    let reference = picture(&film.engine, realtime(64).with_mode(Mode::Path), 256);
    let error = |own: Picture| {
        own.pixels().iter().zip(reference.pixels()).map(|(a, b)| (a[3] - b[3]).powi(2)).sum::<f32>()
    };
    let (clean, raw) = (error(film.frames(4)), error(film.render.read_samples().unwrap()));
    assert!(clean < 0.4 * raw, "{clean} from {raw}");
}
