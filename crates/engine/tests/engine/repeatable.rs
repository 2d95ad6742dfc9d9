//! A seed and a sample count decide every bit.

use std::time::Duration;

use glam::Vec3;
use raywright::scene::{AlphaMode, Environment, Material, Scene, demo, shapes};
use raywright::{DeviceChoice, Engine, RenderSettings};

use crate::fixture::*;

/// It draws on every source of randomness.
fn scene() -> Scene {
    let veil = Material { alpha_mode: AlphaMode::Blend, opacity: 0.5, ..Material::default() };
    let mut scene = demo::cornell_with(
        shapes::sphere(2),
        [veil, Material::glass(1.5, 0.2)],
        0.5,
        Vec3::splat(9.0),
    );
    scene.set_environment(Some(Environment::studio()));
    scene
}

#[test]
fn threads_and_batches_change_no_bit() {
    let (scene, settings) = (scene(), RenderSettings::new(37, 23).with_seed(5));
    for choice in std::iter::once(DeviceChoice::Cpu).chain(adapter()) {
        let [one, many] =
            [1, 5].map(|threads| open(&choice, |options| options.threads = Some(threads)).unwrap());
        let expected = shoot(&one, &scene, settings, 27);
        let mut render = Engine::new(many, &scene).unwrap().render(settings).unwrap();
        render.refine(Duration::ZERO).unwrap();
        for samples in [2, 5, 6, 23, 27] {
            render.converge(samples).unwrap();
        }
        assert_eq!(render.read_pixels().unwrap(), expected, "{choice:?}");
    }
}

#[test]
fn neither_packets_nor_the_threads_that_build_choose_between_coinciding_surfaces() {
    let mut scene = stage(1.0);
    // Together they are built in parts.
    for color in [Vec3::X, Vec3::Y] {
        place(&mut scene, shapes::sphere(5), Material::matte(color));
        place(&mut scene, card(), Material::matte(color));
    }
    for info in
        raywright::Device::list().into_iter().filter(|own| own.kind == raywright::DeviceKind::Cpu)
    {
        let [one, many] = [1, 5].map(|threads| {
            open(&DeviceChoice::Named(info.name.clone()), |options| options.threads = Some(threads))
                .unwrap()
        });
        let mut render = Engine::new(many, &scene).unwrap().render(sharp(40, 40)).unwrap();
        for samples in 1..=16 {
            render.converge(samples).unwrap();
        }
        assert!(render.read_pixels().unwrap() == shoot(&one, &scene, sharp(40, 40), 16), "{info}");
    }
}

#[test]
fn every_pixel_depends_on_the_seed() {
    for device in devices() {
        let engine = Engine::new(device, &scene()).unwrap();
        let [a, b] = [0, 1].map(|seed| picture(&engine, sharp(16, 16).with_seed(seed), 4));
        assert!(colors(&a).zip(colors(&b)).all(|(a, b)| a != b));
    }
}

#[test]
fn passing_a_blended_surface_depends_on_the_seed() {
    let mut scene = stage(1.0);
    let veil =
        Material { alpha_mode: AlphaMode::Blend, opacity: 0.5, ..Material::matte(Vec3::ZERO) };
    place(&mut scene, card(), veil);
    for device in devices() {
        let [a, b] = [0, 1].map(|seed| shoot(&device, &scene, sharp(32, 32).with_seed(seed), 1));
        let differing = colors(&a).zip(colors(&b)).filter(|(a, b)| a != b).count();
        assert!((440..584).contains(&differing), "{differing} of 1024");
    }
}

#[test]
fn a_resumed_render_gives_the_bits_of_an_unbroken_one() {
    let (scene, settings) = (raywright::scene::demo::cornell(), sharp(24, 24).with_bounces(3));
    for (device, noise) in
        devices().into_iter().flat_map(|own| [(own.clone(), None), (own, Some(0.1))])
    {
        let start =
            || raywright::Engine::new(device.clone(), &scene).unwrap().render(settings).unwrap();
        let goal = |samples: u32| {
            noise.map_or(samples.into(), |own| raywright::Goal::from(samples).with_noise(own))
        };
        let (mut whole, mut first, mut second) = (start(), start(), start());
        whole.converge(goal(100)).unwrap();
        first.converge(goal(53)).unwrap();
        let bytes = first.checkpoint().unwrap().to_bytes();
        assert!(raywright::Checkpoint::from_bytes(&bytes[..bytes.len() - 16]).is_err());
        second.resume(&raywright::Checkpoint::from_bytes(&bytes).unwrap()).unwrap();
        second.converge(goal(100)).unwrap();
        assert_eq!(second.read_pixels().unwrap(), whole.read_pixels().unwrap());
        assert_eq!(second.checkpoint().unwrap().counts().contains(&32), noise.is_some());
    }
}
