//! What callers are promised: no wrong order, no silent substitute, and exactly the samples asked for.

use std::time::Duration;

use glam::Vec3;
use raywright::scene::{Material, Node, Scene, SceneError, demo};
use raywright::{Device, DeviceChoice, DeviceKind, Engine, Error, RenderSettings, Showing};

use crate::fixture::*;

#[test]
fn a_scene_may_come_before_or_after_its_engine_and_its_render() {
    let scene = demo::cornell();
    for device in devices() {
        let expected = shoot(&device, &scene, sharp(16, 16), 2);
        let mut engine = Engine::new(device, &Scene::new()).unwrap();
        let mut render = engine.render(sharp(16, 16)).unwrap();
        render.converge(2).unwrap();
        assert!(engine.update(&scene).unwrap());
        render.converge(2).unwrap();
        assert_eq!(render.read_pixels().unwrap(), expected);
    }
}

#[test]
fn a_scene_is_uploaded_once() {
    let scene = demo::cornell();
    for device in devices() {
        let mut engine = Engine::new(device, &scene).unwrap();
        assert!(engine.last_update().uploaded_bytes > 0);
        picture(&engine, sharp(4, 4), 1);
        assert!(!engine.update(&scene).unwrap());
        assert_eq!(engine.last_update().uploaded_bytes, 0);
    }
}

#[test]
fn a_device_is_never_swapped_for_another() {
    let has_hardware = Device::list().iter().any(|info| info.kind == DeviceKind::Gpu);
    let kind = |choice| open(&choice, |_| ()).map(|device| device.info().kind);
    assert_eq!(kind(DeviceChoice::Cpu), Ok(DeviceKind::Cpu));
    assert_eq!(
        kind(DeviceChoice::Auto),
        Ok(if has_hardware { DeviceKind::Gpu } else { DeviceKind::Cpu })
    );
    match kind(DeviceChoice::Gpu) {
        Ok(kind) => assert_eq!(kind, DeviceKind::Gpu),
        Err(error) => assert!(!has_hardware && error.to_string().contains("no hardware GPU")),
    }
    for name in ["abacus", ""] {
        assert!(matches!(kind(DeviceChoice::Named(name.into())), Err(Error::NoDevice(_))));
    }
}

#[test]
fn pixels_hold_exactly_the_samples_that_they_report() {
    // A sample is 0 or 1, so that a mean of any other number of them is no multiple of 1 / N.
    let mut scene = stage(1.0);
    let veil = Material {
        alpha_mode: raywright::scene::AlphaMode::Blend,
        opacity: 0.5,
        ..Material::matte(Vec3::ZERO)
    };
    place(&mut scene, card(), veil);
    for device in devices() {
        let mut render = Engine::new(device, &scene).unwrap().render(sharp(8, 8)).unwrap();
        assert_eq!(render.read_pixels(), Err(Error::NoSamples));
        for samples in [1, 7, 101, 13] {
            render.converge(samples).unwrap();
            let found = render.read_pixels().unwrap();
            assert_eq!(found.samples(), samples);
            let counts: Vec<f32> = colors(&found).map(|color| color.x * samples as f32).collect();
            assert!(counts.iter().all(|count| (count - count.round()).abs() < 1e-3));
            assert!(counts.iter().any(|&count| count != counts[0]));
        }
    }
}

#[test]
fn settings_and_sizes_stay_as_they_are_set() {
    let mut scene = demo::cornell();
    for device in devices() {
        let mut engine = Engine::new(device, &scene).unwrap();
        let mut render = engine.render(sharp(4, 4)).unwrap();
        for (width, height) in [(1, 1), (301, 3), (2, 67)] {
            let settings = sharp(width, height).with_bounces(2).with_seed(9);
            render.set_settings(settings).unwrap();
            scene.add(Node::default());
            engine.update(&scene).unwrap();
            while render.refine(Duration::ZERO).unwrap().showing != Showing::Current {}
            assert_eq!(render.settings(), settings);
            assert_eq!(render.read_pixels().unwrap(), picture(&engine, settings, 1));
        }
        let before = (render.settings(), render.read_pixels());
        for bad in [sharp(0, 4), sharp(65_536, 65_536), sharp(4, 4).with_bounces(5000)] {
            assert!(matches!(render.set_settings(bad), Err(Error::Setting { .. })));
        }
        assert_eq!((render.settings(), render.read_pixels()), before);
    }
}

#[test]
fn a_render_outlives_its_scene_its_engine_and_its_device() {
    for choice in std::iter::once(DeviceChoice::Cpu).chain(adapter()) {
        let (scene, device) = (stage(0.5), open(&choice, |_| ()).unwrap());
        let engine = Engine::new(device, &scene).unwrap();
        let mut render = engine.render(RenderSettings::new(3, 3)).unwrap();
        drop((scene, engine));
        let finish = move || render.converge(2).and_then(|_| render.read_pixels());
        assert_eq!(mean(&std::thread::spawn(finish).join().unwrap().unwrap()), Vec3::splat(0.5));
    }
}

#[test]
fn an_invalid_scene_is_refused_and_the_last_one_stays() {
    let mut scene = stage(0.0);
    let lamp = scene.add(Material { name: "bulb".into(), ..Material::lamp(Vec3::ONE) });
    let mesh = scene.add(card());
    scene.add(Node::object(mesh, lamp));
    let mut engine = Engine::new(cpu(), &scene).unwrap();
    scene.get_mut(lamp).unwrap().emission = Vec3::NAN;
    assert!(
        engine
            .update(&scene)
            .unwrap_err()
            .to_string()
            .starts_with("material \"bulb\": emission is NaN")
    );
    scene.get_mut(lamp).unwrap().emission = Vec3::X;
    scene.remove(mesh).unwrap();
    assert!(matches!(
        engine.update(&scene),
        Err(Error::Scene { cause: SceneError::StaleHandle("mesh"), .. })
    ));
    assert_eq!(mean(&picture(&engine, sharp(2, 2), 1)), Vec3::ONE);
}
