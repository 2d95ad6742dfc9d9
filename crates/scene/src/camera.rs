//! Projections, and a way to aim them.

use glam::{DAffine3, DVec3};

use crate::SceneError;
use crate::error::Domain;
use crate::opencv::Intrinsics;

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
    /// A perspective with depth of field. Its aperture is a disk, whose diameter is the focal length
    /// over the f-stop. It gathers as much light as a pinhole.
    ThinLens {
        /// As for a pinhole.
        yfov: f32,
        /// The lower, the more blur.
        f_stop: f32,
        /// From the lens to the plane that is sharp, in scene units.
        focus_distance: f32,
        /// With `yfov` it gives the focal length. In scene units: 0.024 is full frame, in metres.
        sensor_height: f32,
    },
    /// A pinhole with OpenCV's intrinsics.
    Calibrated(Intrinsics),
    /// Every direction, laid out as in an [`Environment`](crate::Environment), at any picture size.
    Panorama,
}

impl Camera {
    /// Checks that the parameters are in range.
    pub fn validate(&self) -> Result<(), SceneError> {
        match *self {
            Self::Perspective { yfov } => Domain::Angle.check("yfov", &[yfov]),
            Self::Orthographic { half_height } => {
                Domain::Positive.check("half_height", &[half_height])
            }
            Self::ThinLens { yfov, f_stop, focus_distance, sensor_height } => {
                Domain::Angle.check("yfov", &[yfov])?;
                Domain::Positive.check("f_stop", &[f_stop])?;
                Domain::Positive.check("focus_distance", &[focus_distance])?;
                Domain::Positive.check("sensor_height", &[sensor_height])
            }
            Self::Calibrated(intrinsics) => intrinsics.validate(),
            Self::Panorama => Ok(()),
        }
    }

    /// OpenCV's intrinsics for a picture of this size, if the camera has a perspective.
    pub fn intrinsics(&self, width: u32, height: u32) -> Option<Intrinsics> {
        let own = match *self {
            Self::Perspective { yfov } | Self::ThinLens { yfov, .. } => {
                let focal = 0.5 / (f64::from(yfov) / 2.0).tan();
                Intrinsics { fx: focal, fy: focal, cx: 0.0, cy: 0.0, width: 1, height: 1 }
            }
            Self::Calibrated(intrinsics) => intrinsics,
            Self::Orthographic { .. } | Self::Panorama => return None,
        };
        Some(own.resized(width, height))
    }
}

/// A node's transform as its camera takes it: without scale, shear or mirroring.
pub fn rigid(pose: DAffine3) -> DAffine3 {
    let forward = -pose.z_axis.normalize_or(DVec3::Z);
    let right = forward.cross(pose.y_axis).normalize_or(forward.any_orthonormal_vector());
    DAffine3::from_cols(right, right.cross(forward), -forward, pose.translation)
}

/// The transform of a camera at `eye` that faces `target`, with +Y up, or -Z when it looks along Y.
pub fn look_at(eye: DVec3, target: DVec3) -> DAffine3 {
    let back = (eye - target).normalize_or(DVec3::Z);
    let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
    DAffine3::from_cols(right, back.cross(right), back, eye)
}
