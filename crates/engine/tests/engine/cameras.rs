//! Panoramas, depth of field and OpenCV's conventions.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use raywright::Engine;
use raywright::scene::opencv::{Intrinsics, extrinsics_from_pose, pose_from_extrinsics};
use raywright::scene::{Camera, Environment, Material, Scene, look_at, shapes};

use crate::fixture::{assert_near, card, colors, devices, mean, place, sharp, shoot};

/// A camera inside a box.
fn room(camera: Camera, pose: DAffine3) -> Scene {
    let mut scene = Scene::new();
    place(&mut scene, shapes::cuboid(Vec3::splat(-5.0), Vec3::splat(6.0)), Material::default());
    scene.add_camera(camera, pose);
    scene
}

#[test]
fn what_a_pixel_shows_projects_onto_its_whole_coordinates() {
    let given = Intrinsics { fx: 50.0, fy: 61.0, cx: 20.25, cy: 30.5, width: 64, height: 48 };
    let rotation = DQuat::from_scaled_axis(DVec3::new(0.3, -1.1, 0.5));
    let extrinsics = DAffine3::from_rotation_translation(rotation, DVec3::new(0.5, -1.0, 2.0));
    let pose = pose_from_extrinsics(extrinsics);
    let calibrated = Camera::Calibrated(given);
    assert_eq!(calibrated.intrinsics(64, 48), Some(given));
    let doubled = calibrated.intrinsics(128, 96).unwrap();
    assert_eq!((doubled.fx, doubled.cx, doubled.cy), (100.0, 41.0, 61.5));
    for device in devices() {
        for (camera, width) in
            [(calibrated, 64), (calibrated, 31), (Camera::Perspective { yfov: 1.0 }, 64)]
        {
            let scene = room(camera, pose * DAffine3::from_scale(DVec3::splat(3.0)));
            let render =
                Engine::new(device.clone(), &scene).unwrap().render(sharp(width, 48)).unwrap();
            let (camera, pose) = render.camera().unwrap();
            assert!(extrinsics_from_pose(pose).abs_diff_eq(extrinsics, 1e-12));
            let Intrinsics { fx, fy, cx, cy, .. } = camera.intrinsics(width, 48).unwrap();
            for (x, y) in [(0, 0), (30, 5), (17, 47)] {
                let pick = render.pick(x, y).unwrap().unwrap();
                let p = extrinsics.transform_point3(pick.position);
                let error = DVec3::new(fx * p.x / p.z + cx, fy * p.y / p.z + cy, p.z)
                    - DVec3::new(x.into(), y.into(), pick.depth);
                assert!(error.length() < 1e-3, "{camera:?} at {x}, {y}: {error}");
            }
        }
    }
}

#[test]
fn a_panorama_is_laid_out_as_an_environment_is() {
    let texels = (0..32 * 16).map(|i| Vec3::new((i % 32) as f32, (i / 32) as f32, 1.0));
    let mut scene = Scene::new();
    scene.set_environment(Some(Environment::new(32, 16, texels.clone().collect()).unwrap()));
    scene.add_camera(Camera::Panorama, DAffine3::IDENTITY);
    for device in devices() {
        let picture = shoot(&device, &scene, sharp(32, 16), 64);
        for (found, texel) in colors(&picture).zip(texels.clone()) {
            if (1.0..31.0).contains(&texel.x) && (1.0..15.0).contains(&texel.y) {
                assert_near(found, texel, 0.05, &device);
            }
        }
        let engine = Engine::new(device, &room(Camera::Panorama, DAffine3::IDENTITY)).unwrap();
        let behind = engine.render(sharp(32, 16)).unwrap().pick(0, 8).unwrap().unwrap();
        assert!((behind.position.z - 6.0).abs() < 1e-4 && behind.depth == behind.distance);
    }
}

#[test]
fn a_lens_is_sharp_at_its_focus_and_blurs_by_its_f_stop_elsewhere() {
    // A focal length of 8 at f/4 gives an aperture of radius 1. A pixel covers 0.05 at the card.
    let yfov = 2.0 * 0.1f32.atan();
    for device in devices() {
        let row = |focus_distance| {
            let mut scene = Scene::new();
            let lamp = place(&mut scene, card(), Material::lamp(Vec3::ONE));
            // Its left edge runs down the middle of the picture.
            scene.get_mut(lamp).unwrap().transform =
                DAffine3::from_scale(DVec3::splat(20.0)) * DAffine3::from_translation(DVec3::X);
            let camera = Camera::ThinLens { yfov, f_stop: 4.0, focus_distance, sensor_height: 1.6 };
            scene.add_camera(camera, look_at(DVec3::Z * 10.0, DVec3::ZERO));
            let picture = shoot(&device, &scene, sharp(40, 40).with_bounces(0), 64);
            assert_near(mean(&picture), Vec3::splat(0.5), 0.005, &device);
            let column = |x| colors(&picture).skip(x).step_by(40).map(|c| c.x).sum::<f32>() / 40.0;
            Vec::from_iter((0..40).map(column))
        };
        let sharp = row(10.0);
        assert!(sharp[19] < 0.002 && sharp[20] > 0.998, "{sharp:?}");
        // Focused twice as far, a point of the card is a disk of radius 0.5, which the edge cuts.
        for (x, found) in row(20.0).into_iter().enumerate() {
            let t = ((x as f32 - 19.5) * 0.05 / 0.5).clamp(-1.0, 1.0);
            let expected = 0.5 + (t.asin() + t * (1.0 - t * t).sqrt()) / std::f32::consts::PI;
            assert!((found - expected).abs() < 0.015, "{x}: {found}, not {expected}");
        }
    }
}
