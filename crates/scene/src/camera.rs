//! Projections, and a way to aim them.

use glam::{DAffine3, DVec3};

use crate::SceneError;
use crate::error::Domain;

/// A projection. It keeps its vertical extent at every picture size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Camera {
    /// A pinhole.
    Perspective {
        /// The angle from the top of the picture to its bottom, in radians.
        yfov: f32,
    },
    /// Parallel rays, which start on the camera's XY plane.
    Orthographic {
        /// The distance from the centre of the picture to its top, in scene units.
        half_height: f32,
    },
}

impl Camera {
    /// Checks that the parameters are in range.
    pub fn validate(&self) -> Result<(), SceneError> {
        match *self {
            Self::Perspective { yfov } => Domain::Angle.check("yfov", &[yfov]),
            Self::Orthographic { half_height } => {
                Domain::Positive.check("half_height", &[half_height])
            }
        }
    }
}

/// The transform of a camera at `eye` that faces `target`, with +Y up, or -Z when it looks along Y.
pub fn look_at(eye: DVec3, target: DVec3) -> DAffine3 {
    let back = (eye - target).normalize_or(DVec3::Z);
    let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
    DAffine3::from_cols(right, back.cross(right), back, eye)
}
