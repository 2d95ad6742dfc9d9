//! A camera that just holds a model.

use glam::{DAffine3, DVec3};

use crate::{Bounds, Camera, SceneError};

/// The angle of view across the picture's shorter side, in radians.
const ANGLE: f64 = 0.55;
/// The share of the picture that the model's bounds may take.
const FILL: f64 = 0.92;

/// From where a model is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// Degrees from glTF's front, which is +Z, towards +X.
    pub azimuth: f64,
    /// Degrees above the horizon.
    pub elevation: f64,
    /// Times the distance at which the model just fits.
    pub distance: f64,
}

impl Default for Framing {
    fn default() -> Self {
        Self { azimuth: 22.0, elevation: 16.0, distance: 1.0 }
    }
}

impl Framing {
    /// Checks that the numbers are in range.
    pub fn validate(&self) -> Result<(), SceneError> {
        let check = |name, value: f64, holds: bool, range| {
            (holds && value.is_finite()).then_some(()).ok_or(SceneError::BadValue {
                name,
                value: value as f32,
                range,
            })
        };
        check("the azimuth", self.azimuth, true, "finite")?;
        check("the elevation", self.elevation, self.elevation.abs() <= 90.0, "from -90 to 90")?;
        check("the distance", self.distance, self.distance > 0.0, "finite and above 0")
    }

    /// The camera for a picture of this width over height, and its pose. If the model `turns` about the
    /// vertical through its centre, it fits at every angle.
    pub fn camera(&self, bounds: Bounds, aspect: f64, turns: bool) -> (Camera, DAffine3) {
        let slope_y = (ANGLE / 2.0).tan() / aspect.min(1.0);
        let pose = DAffine3::from_rotation_y(self.azimuth.to_radians())
            * DAffine3::from_rotation_x(-self.elevation.to_radians());
        let needed = |corner: DVec3, degrees: u16| {
            let local = pose.matrix3.transpose()
                * (corner - bounds.centre()).rotate_y(f64::from(degrees).to_radians());
            local.z + (local.x.abs() / aspect).max(local.y.abs()) / (slope_y * FILL)
        };
        let angles = (0..if turns { 360 } else { 1 }).step_by(5);
        let distance = angles
            .flat_map(|degrees| bounds.corners().map(move |own| needed(own, degrees)))
            .fold(0.0, f64::max);
        let translation = bounds.centre() + pose.z_axis * distance * self.distance;
        (
            Camera::Perspective { yfov: 2.0 * slope_y.atan() as f32 },
            DAffine3 { translation, ..pose },
        )
    }
}
