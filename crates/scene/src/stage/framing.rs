//! A camera that just holds a model.

use glam::{DAffine3, DVec3};

use crate::{Bounds, Camera, SceneError};

/// The angle of view across the picture's shorter side, in radians.
const ANGLE: f64 = 0.55;
/// The share of the picture that the model takes. The rest is for its shadow.
const FILL: f64 = 0.8;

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

    /// The camera that holds `bounds` in a picture of this width over height, and its pose.
    pub fn camera(&self, bounds: Bounds, aspect: f64) -> (Camera, DAffine3) {
        self.fit(bounds.centre(), aspect, false, |visit| bounds.corners().for_each(visit))
    }

    /// The same for the points that `points` visits. If they turn about the vertical through `centre`, they
    /// fit at every angle.
    pub(super) fn fit(
        &self,
        centre: DVec3,
        aspect: f64,
        turns: bool,
        points: impl FnOnce(&mut dyn FnMut(DVec3)),
    ) -> (Camera, DAffine3) {
        let slope = (ANGLE / 2.0).tan() / aspect.min(1.0);
        let (across, up) = (slope * FILL * aspect, slope * FILL);
        let pose = DAffine3::from_rotation_y(self.azimuth.to_radians())
            * DAffine3::from_rotation_x(-self.elevation.to_radians());
        // Each side of the view is pushed in until it touches.
        let sides = [(1.0, 0.0, across), (-1.0, 0.0, across), (0.0, 1.0, up), (0.0, -1.0, up)]
            .map(|own| pose.matrix3 * DVec3::from(own));
        let (mut reach, spans) = ([f64::MIN; 4], sides.map(|side| side.with_y(0.0).length()));
        points(&mut |point| {
            let own = point - centre;
            for ((most, side), span) in reach.iter_mut().zip(sides).zip(spans) {
                *most = most.max(if turns {
                    side.y * own.y + span * own.with_y(0.0).length()
                } else {
                    side.dot(own)
                });
            }
        });
        let [right, left, top, bottom] = reach;
        let distance = ((right + left) / across).max((top + bottom) / up) * self.distance;
        let translation =
            centre + pose.matrix3 * DVec3::new(right - left, top - bottom, distance) / 2.0;
        (Camera::Perspective { yfov: 2.0 * slope.atan() as f32 }, DAffine3 { translation, ..pose })
    }
}
