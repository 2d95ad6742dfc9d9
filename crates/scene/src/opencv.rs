//! Cameras in OpenCV's terms.
//!
//! Its camera looks down +Z, with +X right and +Y down. The centre of the top left pixel is (0, 0), so
//! the middle of the picture is at `((width - 1) / 2, (height - 1) / 2)`.

use glam::{DAffine3, DMat3, DVec3};

use crate::error::Domain;
use crate::{SceneError, camera::rigid};

/// Turns either kind of camera space into the other.
const HALF_TURN: DAffine3 = DAffine3 {
    matrix3: DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0)),
    translation: DVec3::ZERO,
};

/// A pinhole without distortion, which shows the point `(x, y, z)` of its own space at the pixel
/// `(fx * x / z + cx, fy * y / z + cy)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intrinsics {
    /// The focal length, in pixels across.
    pub fx: f64,
    /// The focal length, in pixels down.
    pub fy: f64,
    /// The column of the principal point.
    pub cx: f64,
    /// The row of the principal point.
    pub cy: f64,
    /// Pixels across the picture that these figures are for.
    pub width: u32,
    /// Pixels down it.
    pub height: u32,
}

impl Intrinsics {
    /// The same camera for another picture, with the same middle and the same vertical extent.
    #[must_use]
    pub fn resized(self, width: u32, height: u32) -> Self {
        let scale = f64::from(height) / f64::from(self.height);
        let (x, y) = self.shift();
        let (fx, fy) = (self.fx * scale, self.fy * scale);
        Self {
            fx,
            fy,
            cx: middle(width) + x * scale,
            cy: middle(height) + y * scale,
            width,
            height,
        }
    }

    /// The pixels by which the principal point lies right of and below the picture's middle.
    pub fn shift(&self) -> (f64, f64) {
        (self.cx - middle(self.width), self.cy - middle(self.height))
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        Domain::Positive.check("fx or fy", &[self.fx as f32, self.fy as f32])?;
        Domain::Finite.check("cx or cy", &[self.cx as f32, self.cy as f32])?;
        Domain::Positive.check("the intrinsics' size", &[self.width as f32, self.height as f32])
    }
}

fn middle(pixels: u32) -> f64 {
    (f64::from(pixels) - 1.0) / 2.0
}

/// The world transform of a camera's node, from the extrinsics `[R | t]`, which take the world into
/// OpenCV's camera space.
pub fn pose_from_extrinsics(camera_from_world: DAffine3) -> DAffine3 {
    camera_from_world.inverse() * HALF_TURN
}

/// The extrinsics `[R | t]` of the camera at a node with this world transform.
pub fn extrinsics_from_pose(world_from_node: DAffine3) -> DAffine3 {
    (rigid(world_from_node) * HALF_TURN).inverse()
}
