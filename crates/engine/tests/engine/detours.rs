//! Bevels, split blends, and several wavelengths a sample.

use glam::Vec3;
use raywright::scene::{Light, LightShape, Material, shapes};
use raywright::{Picture, RenderSettings};

use crate::fixture::*;

#[test]
fn a_bevel_turns_the_normal_near_convex_and_concave_edges() {
    // The top of a box that ends at 0.5, or a floor that meets a wall there.
    let convex = shapes::cuboid(Vec3::splat(-4.0).with_z(-1.0), Vec3::new(0.5, 4.0, 0.0));
    let corners =
        [(-4.0, 0.0), (0.5, 0.0), (0.5, 1.0)].map(|(x, z)| [-4.0, 4.0].map(|y| Vec3::new(x, y, z)));
    let concave = raywright::scene::Mesh::new(
        corners.concat(),
        vec![[0, 2, 3], [0, 3, 1], [2, 4, 5], [2, 5, 3]],
    )
    .unwrap();
    for device in devices() {
        for (mesh, side) in [(&convex, 1.0), (&concave, -1.0)] {
            let mut scene = stage(0.0);
            place(
                &mut scene,
                mesh.clone(),
                Material { bevel_radius: 0.5, ..Material::matte(Vec3::ONE) },
            );
            let toward = Vec3::new(-0.6, 0.0, 0.8);
            let sun = Light::new(LightShape::Sun { angle: 0.0 }, std::f32::consts::PI);
            scene.add_light(sun, raywright::scene::look_at(toward.as_dvec3(), glam::DVec3::ZERO));
            for probes in [8, 0] {
                let picture = shoot(
                    &device,
                    &scene,
                    sharp(64, 64).with_bounces(1).with_bevel_probes(probes),
                    8,
                );
                for (column, found) in colors(&picture).take(48).enumerate() {
                    let nearness =
                        ((column as f32 + 0.5) / 16.0 - 2.0).max(0.0) * (probes / 8) as f32;
                    let expected = Vec3::new(side * nearness, 0.0, 1.0).normalize().dot(toward);
                    assert!(
                        (found.x - expected).abs() < 0.01,
                        "{side}, {probes}, {column}: {found}, not {expected}"
                    );
                }
            }
        }
    }
}

#[test]
fn split_blends_have_no_noise() {
    for device in devices() {
        let mut scene = stage(0.5);
        for (height, color, opacity) in [(1.0, Vec3::X, 0.25), (0.0, Vec3::Y, 0.6)] {
            let sheet = shapes::quad(Vec3::Z * height, Vec3::X * 2.0, Vec3::Y * 2.0);
            place(&mut scene, sheet, Material { opacity, ..Material::unlit(color) });
        }
        let expected = Vec3::new(0.25, 0.75 * 0.6, 0.0) + 0.75 * 0.4 * 0.5;
        for found in colors(&shoot(&device, &scene, sharp(8, 8).with_split_blends(true), 1)) {
            assert_near(found, expected, 1e-5, &device);
        }
    }
}

#[test]
fn detours_keep_the_mean_and_more_wavelengths_lessen_colour_noise() {
    let mut scene = stage(1.0);
    let glass = Material {
        transmission_dispersion_scale: 2.0,
        bevel_radius: 0.05,
        ..Material::glass(1.5, 0.0)
    };
    place(&mut scene, shapes::cuboid(Vec3::splat(-2.0), Vec3::new(2.0, 2.0, 0.0)), glass);
    place(
        &mut scene,
        shapes::quad(Vec3::Z, Vec3::X * 2.0, Vec3::Y * 2.0),
        Material { opacity: 0.3, ..Material::matte(Vec3::ONE) },
    );
    let noise = |picture: &Picture| {
        colors(picture).map(|color| color.max_element() - color.min_element()).sum::<f32>()
    };
    for device in devices() {
        let shoot = |settings: RenderSettings, samples| {
            shoot(&device, &scene, settings.with_split_blends(true), samples)
        };
        let [one, three] = [1, 3].map(|count| shoot(sharp(32, 32).with_wavelengths(count), 1));
        assert!(noise(&three) < 0.4 * noise(&one), "{} against {}", noise(&three), noise(&one));
        assert_near(mean(&shoot(sharp(32, 32).with_wavelengths(3), 32)), Vec3::ONE, 0.01, &device);
    }
}
