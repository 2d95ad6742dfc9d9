//! From a render's settings and the committed cameras to what the kernel reads.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DVec2};
use raywright_kernel::camera;
use raywright_kernel::context::View;
use raywright_kernel::light::Chances;
use raywright_kernel::math::{Vec2, Vec3};
use raywright_lanes::{Float, Mask, Scalar, Uint, Value};
use raywright_scene::stage::Framing;
use raywright_scene::{Camera, rigid};

use crate::commit::{Bounds, Committed};
use crate::{Error, Mode, RenderSettings};

/// The camera that `settings` look through, and its world transform.
pub fn chosen_camera(
    scene: &Committed,
    settings: &RenderSettings,
) -> Result<(Camera, DAffine3), Error> {
    let aspect = f64::from(settings.width) / f64::from(settings.height);
    match settings.camera {
        Some(node) => scene.cameras().get(&node).copied().ok_or(Error::NoSuchCamera),
        None => Ok(scene.cameras().values().next().copied().unwrap_or_else(|| {
            Framing::default().camera(scene.bounds().unwrap_or(Bounds::UNIT), aspect)
        })),
    }
}

/// The view for a picture that is traced at `size`.
pub fn resolve(
    scene: &Committed,
    settings: &RenderSettings,
    size: (u32, u32),
) -> Result<View<Scalar>, Error> {
    let (camera, pose) = chosen_camera(scene, settings)?;
    let closing = settings
        .camera
        .or(scene.cameras().keys().next().copied())
        .and_then(|node| scene.closing(node));
    let [camera, last] = [pose, closing.unwrap_or(pose)]
        .map(|pose| pack_camera(scene, settings, (camera, pose), size));
    Ok(View {
        camera,
        is_moving: Mask::of(closing.is_some()),
        closing: last,
        wavelengths: Uint::of(settings.wavelengths),
        bevel_probes: Uint::of(settings.bevel_probes),
        splits_blends: Mask::of(settings.splits_blends),
        filter: Uint::of(scene.filter_table(settings.filter)),
        bounces: Uint::of(match settings.mode {
            Mode::Deferred => settings
                .bounces
                .min(1 + u32::from(settings.effects.reflections || settings.effects.indirect)),
            _ => settings.bounces,
        }),
        seed: Uint::of(settings.seed),
        sample_offset: Uint::of(settings.sample_offset),
        clamp: Float::of(settings.clamp.unwrap_or(f32::MAX)),
        light_candidates: Uint::of(settings.light_candidates),
        chances: chances(scene.light_kinds().into()),
        sorts_lights: Mask::of(false),
        part: Uint::of(settings.part.map_or(0, |part| part as u32)),
        is_probe: Mask::of(false),
        effects: Uint::of(settings.effects.bits()),
        offset: Value::zero(),
        spreads: Mask::of(false),
        seeks_solids: Mask::of(false),
        nest: Value::zero(),
    })
}

/// Chances in proportion to `weights`.
pub fn chances(weights: glam::Vec3) -> Chances<Scalar> {
    let [environment, suns, near] =
        (weights / weights.element_sum().max(f32::MIN_POSITIVE)).to_array().map(Float::of);
    Chances { environment, suns, near }
}

fn pack_camera(
    scene: &Committed,
    settings: &RenderSettings,
    (camera, pose): (Camera, DAffine3),
    (width, height): (u32, u32),
) -> camera::Camera<Scalar> {
    let (pose, unit) = (rigid(pose), scene.space().unit);
    let full = DVec2::new(settings.width.into(), settings.height.into());
    let (pixel, shift) = match (camera, camera.intrinsics(settings.width, settings.height)) {
        (_, Some(pinhole)) => (1.0 / DVec2::new(pinhole.fx, pinhole.fy), pinhole.shift().into()),
        (Camera::Orthographic { half_height }, _) => {
            (DVec2::splat(2.0 * f64::from(half_height) / unit / full.y), DVec2::ZERO)
        }
        _ => (DVec2::new(TAU, PI) / full, DVec2::ZERO),
    };
    let coarseness = full / DVec2::new(width.into(), height.into());
    let (pixel, shift) = (pixel * coarseness, shift / coarseness);
    let (aperture, convergence) = match camera {
        Camera::ThinLens { yfov, f_stop, focus_distance, sensor_height } => {
            let focal_length = f64::from(sensor_height) / 2.0 / (f64::from(yfov) / 2.0).tan();
            let radius = focal_length / f64::from(f_stop) / 2.0;
            (radius / unit, radius / f64::from(focus_distance))
        }
        _ => (0.0, 0.0),
    };
    camera::Camera {
        position: Vec3::of(scene.space().point(pose.translation).as_vec3()),
        forward: Vec3::of(-pose.z_axis.as_vec3()),
        right: Vec3::of((pose.x_axis * pixel.x).as_vec3()),
        down: Vec3::of((pose.y_axis * -pixel.y).as_vec3()),
        orthographic: Mask::of(matches!(camera, Camera::Orthographic { .. })),
        panorama: Mask::of(camera == Camera::Panorama),
        shift: Vec2::of(shift.as_vec2()),
        aperture: Float::of(aperture as f32),
        convergence: Float::of(convergence as f32),
        width: Uint::of(width),
        height: Uint::of(height),
    }
}
