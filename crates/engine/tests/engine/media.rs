//! Absorption, scattering and solids inside solids.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3};
use raywright::scene::{Camera, Fog, Light, Material, Mesh, Scene, shapes};

use crate::fixture::*;

fn slab(low: f32, high: f32) -> Mesh {
    shapes::cuboid(
        Vec3::new(-50.0 - high, -50.0 - high, low),
        Vec3::new(50.0 + high, 50.0 + high, high),
    )
}

/// It halves light in a unit of length, and neither bends nor reflects it.
fn dye(priority: u8) -> Material {
    Material {
        transmission_color: Vec3::splat(0.5),
        transmission_depth: 1.0,
        priority,
        ..Material::glass(1.0, 0.0)
    }
}

fn through(solids: Vec<(Mesh, Material)>, expected: f32) {
    let mut scene = stage(0.0);
    place(&mut scene, card(), Material::lamp(Vec3::ONE));
    for (mesh, material) in solids {
        place(&mut scene, mesh, material);
    }
    for device in devices() {
        assert_near(
            mean(&shoot(&device, &scene, sharp(16, 16), 256)) / expected,
            Vec3::ONE,
            0.004,
            &device,
        );
    }
}

#[test]
fn a_medium_goes_on_after_a_solid_inside_it_and_around_a_camera() {
    through(vec![(slab(1.0, 4.0), dye(0)), (slab(2.0, 3.0), Material::glass(1.0, 0.0))], 0.25);
    through(vec![(slab(9.0, 12.0), dye(0))], 0.5);
}

#[test]
fn the_higher_priority_fills_an_overlap() {
    let clear = |priority| Material { priority, ..Material::glass(1.0, 0.0) };
    through(vec![(slab(1.0, 3.0), dye(2)), (slab(2.0, 4.0), clear(1))], 0.25);
    through(vec![(slab(1.0, 3.0), dye(1)), (slab(2.0, 4.0), clear(2))], 0.5);
    through(vec![(slab(1.0, 4.0), dye(1)), (slab(2.0, 3.0), clear(0))], 0.125);
}

#[test]
fn ice_in_water_in_a_glass_reflects_by_the_ratios_of_their_indices() {
    // Each of the three has two faces, and a pile of them transmits by the sum of their R / T.
    let faces = [1.5f32, 1.5 / 1.33, 1.33 / 1.1].map(|eta| ((eta - 1.0) / (eta + 1.0)).powi(2));
    let expected = 1.0 / (1.0 + faces.iter().map(|r| 2.0 * r / (1.0 - r)).sum::<f32>());
    let solids = [(1.0, 1.5), (2.0, 1.33), (3.0, 1.1)]
        .map(|(inset, ior)| (slab(inset, 8.0 - inset), Material::glass(ior, 0.0)));
    through(solids.into(), expected);
}

#[test]
fn subsurface_has_the_colour_that_it_is_given() {
    let color = Vec3::new(0.8, 0.5, 0.2);
    let mut scene = stage(1.0);
    let skin = Material {
        subsurface_weight: 1.0,
        subsurface_color: color,
        subsurface_radius: 0.05,
        ..Material::matte(Vec3::ZERO)
    };
    place(&mut scene, slab(-9.0, 0.0), skin);
    for device in devices() {
        assert_near(mean(&shoot(&device, &scene, sharp(32, 32), 64)), color, 0.01, &device);
    }
}

#[test]
fn fog_dims_what_is_behind_it_and_scatters_a_point_light() {
    let fog = Fog {
        density: Vec3::new(0.1, 0.2, 0.4),
        albedo: Vec3::ZERO,
        anisotropy: 0.0,
        centre: DVec3::ZERO,
        radius: 3.0,
    };
    for device in devices() {
        let mut scene = Scene::new();
        scene.add_camera(
            raywright::scene::Camera::Orthographic { half_height: 1e-3 },
            DAffine3::from_translation(DVec3::Z * 10.0),
        );
        let around = scene.surroundings_mut();
        (around.ambient, around.fog) = (Vec3::ONE, Some(fog));
        assert_near(
            mean(&shoot(&device, &scene, sharp(2, 2), 1)),
            (-6.0 * fog.density).exp(),
            1e-4,
            &device,
        );
        scene.surroundings_mut().fog = Some(Fog { albedo: Vec3::ONE, anisotropy: 0.5, ..fog });
        assert_near(mean(&shoot(&device, &scene, sharp(32, 32), 64)), Vec3::ONE, 0.005, &device);

        let around = scene.surroundings_mut();
        (around.ambient, around.fog) = (Vec3::ZERO, Some(Fog { albedo: Vec3::splat(0.5), ..fog }));
        scene.add_light(Light::point(1.0), DAffine3::from_translation(DVec3::X));
        let once = (0..600).map(|step| {
            let along = (step as f32 + 0.5) / 100.0;
            let to_light = (along - 3.0).hypot(1.0);
            0.01 * 0.5 * fog.density * (-(along + to_light) * fog.density).exp()
                / (4.0 * PI * to_light * to_light)
        });
        let found = mean(&shoot(&device, &scene, sharp(32, 32).with_bounces(1), 64));
        assert_near(found / once.sum::<Vec3>(), Vec3::ONE, 0.01, &device);
    }
}

#[test]
fn a_prism_bends_blue_more_than_red() {
    // A wedge of 0.3 radians turns a ray towards its thick end, at +X, onto lamps 100 units on.
    let mut wedge = shapes::cuboid(Vec3::new(-2.0, -2.0, -1.0), Vec3::new(2.0, 2.0, 0.0));
    wedge
        .positions_mut(..)
        .unwrap()
        .iter_mut()
        .filter(|point| point.z < 0.0)
        .for_each(|point| point.z -= point.x * 0.3f32.tan());
    let turn = |ior: f32| ((ior * 0.3f32.sin()).asin() - 0.3).tan();
    for device in devices() {
        let mut scene = stage(0.0);
        place(
            &mut scene,
            wedge.clone(),
            Material { transmission_dispersion_scale: 4.0, ..Material::glass(1.5, 0.0) },
        );
        let beyond = Vec3::new(1000.0 * turn(1.55) + 500.0, 0.0, -1000.0);
        place(
            &mut scene,
            shapes::quad(beyond, Vec3::X * 500.0, Vec3::Y * 9.0),
            Material::lamp(Vec3::ONE),
        );
        let found = mean(&shoot(&device, &scene, sharp(16, 16).with_bounces(2), 64));
        // The index passes 1.55 below 510 nm: 13% of green and 95% of blue, of which the faces reflect 10%.
        assert!(found.abs_diff_eq(Vec3::new(0.0, 0.132, 0.948) * 0.9, 0.01), "{found}");
    }
}

#[test]
fn a_ray_that_slips_into_a_blended_solid_is_not_dimmed_on_its_way_there() {
    let tinted = Material {
        transmission_color: Vec3::splat(0.5),
        transmission_depth: 1.0,
        opacity: 0.5,
        ..Material::glass(1.0, 0.0)
    };
    let mut scene = stage(1.0);
    place(
        &mut scene,
        shapes::cuboid(Vec3::new(-2.0, -2.0, -1.0), Vec3::new(2.0, 2.0, 0.0)),
        tinted,
    );
    for splits in [false, true] {
        // A quarter of the rays meet both faces.
        let found = mean(&shoot(&cpu(), &scene, sharp(32, 32).with_split_blends(splits), 64));
        assert_near(found, Vec3::splat(0.875), 0.005, &cpu());
    }
}

#[test]
fn a_camera_under_water_sees_it_in_front_of_everything() {
    let wall = Material::lamp(Vec3::ONE);
    // Inside a tank, beside it, and under a lone pane that faces up.
    let pane = shapes::quad(Vec3::Y * 3.0, Vec3::X * 9.0, Vec3::Z * -9.0);
    for (mesh, expected) in [(slab(-1.0, 5.0), 0.25), (slab(-1.0, 1.0), 0.5), (pane, 1.0)] {
        let mut scene = Scene::new();
        scene.add_camera(
            Camera::Perspective { yfov: 0.01 },
            DAffine3::from_translation(DVec3::Z * 2.0),
        );
        place(&mut scene, card(), wall.clone());
        place(&mut scene, mesh, dye(0));
        for device in devices() {
            assert_near(
                mean(&shoot(&device, &scene, sharp(8, 8), 64)),
                Vec3::splat(expected),
                0.004,
                &device,
            );
        }
    }
}
