//! From a render's settings and the committed cameras to what the kernel reads.

use glam::{DAffine3, DVec3};
use raywright_kernel::camera;
use raywright_kernel::context::View;
use raywright_kernel::math::Vec3;
use raywright_lanes::{Float, Mask, Scalar, Uint};
use raywright_scene::{Camera, look_at};

use crate::commit::{Bounds, Committed};
use crate::{Error, RenderSettings};

/// Where the framing camera stands, seen from the model: at glTF's front, a little right and above.
const FRAMING_DIRECTION: DVec3 = DVec3::new(0.4, 0.3, 1.0);
/// The framing camera's angle of view across the picture's shorter side, in radians.
const FRAMING_ANGLE: f64 = 0.55;
/// The share of the picture that the model's bounds may take.
const FRAMING_FILL: f64 = 0.92;

/// The view for a picture that is traced at `width` by `height`.
pub fn resolve(
    scene: &Committed,
    settings: &RenderSettings,
    (width, height): (u32, u32),
) -> Result<View<Scalar>, Error> {
    let aspect = f64::from(settings.width) / f64::from(settings.height);
    let (camera, pose) = match settings.camera {
        Some(node) => *scene.cameras().get(&node).ok_or(Error::NoSuchCamera)?,
        None => scene
            .cameras()
            .values()
            .next()
            .copied()
            .unwrap_or_else(|| frame(scene.bounds(), aspect)),
    };
    let (half_height, orthographic) = match camera {
        Camera::Perspective { yfov } => ((f64::from(yfov) / 2.0).tan(), false),
        Camera::Orthographic { half_height } => (f64::from(half_height) / scene.space().unit, true),
    };
    let pixel = 2.0 * half_height / f64::from(height);
    let pixel_width = 2.0 * half_height * aspect / f64::from(width);
    let forward = -pose.z_axis.normalize_or(DVec3::Z);
    let right = forward.cross(pose.y_axis).normalize_or(forward.any_orthonormal_vector());
    let camera = camera::Camera {
        position: Vec3::of(scene.space().point(pose.translation).as_vec3()),
        forward: Vec3::of(forward.as_vec3()),
        right: Vec3::of((right * pixel_width).as_vec3()),
        down: Vec3::of((forward.cross(right) * pixel).as_vec3()),
        orthographic: Mask::of(orthographic),
        width: Uint::of(width),
        height: Uint::of(height),
    };
    Ok(View {
        camera,
        filter: Uint::of(scene.filter_table(settings.filter)),
        bounces: Uint::of(settings.bounces),
        seed: Uint::of(settings.seed),
        sample_offset: Uint::of(settings.sample_offset),
        clamp: Float::of(settings.clamp.unwrap_or(f32::MAX)),
        light_candidates: Uint::of(settings.light_candidates),
        is_probe: Mask::of(false),
    })
}

/// A camera that just holds `bounds` in a picture of this width over height.
fn frame(bounds: Option<Bounds>, aspect: f64) -> (Camera, DAffine3) {
    let bounds = bounds.unwrap_or(Bounds { low: -DVec3::ONE, high: DVec3::ONE });
    let slope_y = (FRAMING_ANGLE / 2.0).tan() / aspect.min(1.0);
    let pose = look_at(FRAMING_DIRECTION, DVec3::ZERO);
    let needed = |corner: DVec3| {
        let local = pose.matrix3.transpose() * (corner - bounds.centre());
        local.z + (local.x.abs() / aspect).max(local.y.abs()) / (slope_y * FRAMING_FILL)
    };
    let distance = bounds.corners().map(needed).fold(0.0, f64::max);
    let translation = bounds.centre() + pose.z_axis * distance;
    (Camera::Perspective { yfov: 2.0 * slope_y.atan() as f32 }, DAffine3 { translation, ..pose })
}
