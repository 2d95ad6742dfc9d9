//! Scenes whose radiance is known, in closed form or from other renderers.

use std::f32::consts::{FRAC_1_PI, PI};

use glam::{DAffine3, DVec3, Vec3};
use raywright::scene::{Camera, Environment, Material, Scene, demo, look_at, shapes};
use raywright::{Device, DeviceChoice, DeviceKind};

use crate::fixture::*;

#[test]
fn the_diffuse_cornell_box_matches_its_reference() {
    let Some(path) = shared("peers/reference/cornell_diffuse.exr") else { return };
    let reference = raywright_io::load_environment(&path).unwrap();
    let paints = [Vec3::new(0.8, 0.7, 0.4), Vec3::new(0.4, 0.5, 0.8)].map(Material::matte);
    let ball = shapes::sphere(4).without_normals();
    let scene = demo::cornell_with(ball, paints, 0.5, Vec3::new(17.0, 12.0, 4.0));
    let expected = blocks(reference.texels().iter().copied(), 160, 20);
    for device in devices() {
        let found = shoot(&device, &scene, sharp(160, 160).with_bounces(8), 512);
        let ratio = mean(&found) / (expected.iter().sum::<Vec3>() / expected.len() as f32);
        assert_near(ratio, Vec3::ONE, 0.003, &device);
        for (found, expected) in blocks(colors(&found), 160, 20).into_iter().zip(&expected) {
            let (found, expected) = (found.element_sum(), expected.element_sum());
            assert!((found - expected).abs() <= 0.01 * expected, "{found}, not {expected}");
        }
    }
}

#[test]
fn white_things_vanish_in_a_furnace() {
    let white = Vec3::ONE;
    let materials = [
        (Material::matte(white), 0.002),
        (Material { base_color: white, ..Material::default() }, 0.005),
        (Material::metal(white, 0.6), 0.005),
        (Material::glass(1.5, 0.0), 0.005),
        (Material::glass(1.5, 0.5), 0.005),
    ];
    for device in devices() {
        for (material, tolerance) in materials.clone() {
            let mut scene = stage(1.0);
            place(&mut scene, shapes::sphere(3).without_normals(), material);
            let floor = shapes::quad(-1.1 * Vec3::Z, 2.0 * Vec3::X, 2.0 * Vec3::Y);
            place(&mut scene, floor, Material::matte(white));
            let found = shoot(&device, &scene, sharp(16, 16).with_bounces(128), 256);
            assert_near(mean(&found), white, tolerance, &device);
        }
    }
}

#[test]
fn each_bounce_adds_one_term_in_a_glowing_room() {
    let mut scene = Scene::new();
    let wall = Material {
        emission: Vec3::ONE,
        emits_both_sides: true,
        ..Material::matte(Vec3::splat(0.5))
    };
    place(&mut scene, shapes::cuboid(-Vec3::ONE, Vec3::new(1.0, 2.0, 3.0)), wall);
    scene.add_camera(Camera::Perspective { yfov: 2.0 }, DAffine3::IDENTITY);
    let isas = Device::list().into_iter().filter(|info| info.kind == DeviceKind::Cpu);
    let cpus = isas.map(|info| open(&DeviceChoice::Named(info.name), |_| ()).unwrap());
    for device in cpus.chain(gpu()) {
        for (bounces, expected) in [(0, 1.0), (1, 1.5), (2, 1.75), (40, 2.0)] {
            let found = shoot(&device, &scene, sharp(16, 16).with_bounces(bounces), 128);
            assert_near(mean(&found), Vec3::splat(expected), 0.006, &device);
        }
    }
}

#[test]
fn a_square_lamp_gives_its_form_factor_from_its_front_alone() {
    // A point one unit under the centre of a square of side 2.
    let form_factor = 4.0 * FRAC_1_PI * 0.5f32.sqrt() * 0.5f32.sqrt().atan();
    for device in devices() {
        for (right, both, expected) in
            [(-1.0, false, form_factor), (1.0, false, 0.0), (1.0, true, form_factor)]
        {
            let mut scene = Scene::new();
            place(&mut scene, card(), Material::matte(Vec3::ONE));
            let lamp = Material { emits_both_sides: both, ..Material::lamp(Vec3::ONE) };
            place(&mut scene, shapes::quad(Vec3::Z, right * Vec3::X, Vec3::Y), lamp);
            let pose = look_at(DVec3::Z * 0.5, DVec3::ZERO);
            scene.add_camera(Camera::Orthographic { half_height: 1e-3 }, pose);
            let found = shoot(&device, &scene, sharp(8, 8), 256);
            assert_near(mean(&found), Vec3::splat(expected), 0.002, &device);
        }
    }
}

#[test]
fn a_sun_beyond_half_precision_keeps_its_energy_and_its_place() {
    // One texel, 5.6 degrees right of and above +Z. Bilinear blending keeps its integral.
    let (width, height, radiance) = (32, 16, 1e6);
    let mut texels = vec![Vec3::ZERO; width * height];
    texels[7 * width + 31] = Vec3::splat(radiance);
    let step = PI / height as f32;
    // The blend's tent has a variance of a sixth of a texel on each axis.
    let irradiance =
        radiance * step * step * (step / 2.0).cos().powi(3) * (1.0 - step * step / 4.0);
    for device in devices() {
        let mut scene = stage(0.0);
        scene.set_environment(Environment::new(width as u32, height as u32, texels.clone()).ok());
        place(&mut scene, card(), Material::matte(Vec3::ONE));
        let found = shoot(&device, &scene, sharp(16, 16), 256);
        assert_near(mean(&found) * PI / irradiance, Vec3::ONE, 0.005, &device);

        let mut seen = Scene::new();
        seen.set_environment(scene.environment().cloned());
        let (sin, cos) = f64::from(step / 2.0).sin_cos();
        let sun = look_at(DVec3::ZERO, DVec3::new(cos * sin, sin, cos * cos));
        seen.add_camera(Camera::Perspective { yfov: 1e-4 }, sun);
        assert_near(
            mean(&shoot(&device, &seen, sharp(1, 1), 4)) / radiance,
            Vec3::ONE,
            0.002,
            &device,
        );
    }
}

#[test]
fn a_slab_of_glass_reflects_and_absorbs_by_fresnel_and_beer() {
    let (left, reflected) = (Vec3::new(0.9, 0.5, 0.1), 0.04f32);
    let glass = Material {
        transmission_color: left,
        transmission_depth: 0.25,
        ..Material::glass(1.5, 0.0)
    };
    let crossing = left * left;
    let through = (1.0 - reflected).powi(2) * crossing / (1.0 - (reflected * crossing).powf(2.0));
    for device in devices() {
        let mut scene = stage(0.0);
        place(
            &mut scene,
            shapes::cuboid(Vec3::new(-2.0, -2.0, 1.0), Vec3::new(2.0, 2.0, 1.5)),
            glass.clone(),
        );
        place(&mut scene, card(), Material::lamp(Vec3::ONE));
        assert_near(mean(&shoot(&device, &scene, sharp(16, 16), 256)), through, 0.002, &device);
    }
}

#[test]
fn the_gpu_and_the_cpu_agree_on_a_real_model() {
    let (Some(gpu), Some(path)) = (gpu(), shared("data/scenes/ToyCar/ToyCar.gltf")) else { return };
    let mut scene = raywright_io::load_model(&path).unwrap().scene;
    scene.set_environment(Some(Environment::studio()));
    let [on_cpu, on_gpu] = [&cpu(), &gpu].map(|device| shoot(device, &scene, sharp(48, 48), 32));
    for (found, expected) in
        blocks(colors(&on_gpu), 48, 12).into_iter().zip(blocks(colors(&on_cpu), 48, 12))
    {
        assert_near(found, expected, 0.01 * expected.max_element(), &gpu);
    }
}
