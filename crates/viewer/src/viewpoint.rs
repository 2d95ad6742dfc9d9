//! The viewer's camera, and the ways to move it. Drags are in heights of the picture, right and down.

use std::f64::consts::{FRAC_PI_2, PI};

use raywright::scene::glam::{DAffine3, DVec2, DVec3};
use raywright::scene::{Bounds, Camera, look_at, rigid};

/// Radians for a drag over the picture's height.
const ORBIT_RATE: f64 = PI;
const LOOK_RATE: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub camera: Camera,
    /// World from camera, without scale.
    pub pose: DAffine3,
    /// To the pivot, which is straight ahead. It sets the speed of every move.
    pub distance: f64,
}

impl Viewpoint {
    pub fn pivot(&self) -> DVec3 {
        self.pose.translation - self.pose.z_axis * self.distance
    }

    /// The height that the picture has at the pivot.
    fn span(&self) -> f64 {
        match (self.camera, self.camera.intrinsics(1, 1)) {
            (Camera::Orthographic { half_height }, _) => 2.0 * f64::from(half_height),
            (_, pinhole) => self.distance / pinhole.map_or(1.0, |own| own.fy),
        }
    }

    pub fn orbit(&mut self, drag: DVec2) {
        self.turn(self.pivot(), drag * ORBIT_RATE);
    }

    pub fn look(&mut self, drag: DVec2) {
        self.turn(self.pose.translation, drag * LOOK_RATE);
    }

    /// Turns about the vertical and about its own right, and stops at the poles.
    fn turn(&mut self, centre: DVec3, angles: DVec2) {
        let elevation = self.pose.z_axis.y.atan2(self.pose.y_axis.y.abs());
        let rise = (elevation + angles.y).clamp(-FRAC_PI_2, FRAC_PI_2) - elevation;
        let turn = DAffine3::from_translation(centre)
            * DAffine3::from_rotation_y(-angles.x)
            * DAffine3::from_axis_angle(self.pose.x_axis, -rise)
            * DAffine3::from_translation(-centre);
        self.pose = rigid(turn * self.pose);
    }

    /// What is as far as the pivot stays under the pointer.
    pub fn pan(&mut self, drag: DVec2) {
        self.pose.translation += self.pose.matrix3 * DVec3::new(-drag.x, drag.y, 0.0) * self.span();
    }

    /// Multiplies the distance to the pivot, and keeps sharp what was.
    pub fn dolly(&mut self, factor: f64) {
        let distance = (self.distance * factor).clamp(1e-20, 1e20);
        match &mut self.camera {
            // Its rays start at its place, so going nearer would only cut things off.
            Camera::Orthographic { half_height } => {
                return *half_height = (*half_height * factor as f32).clamp(1e-20, 1e20);
            }
            Camera::ThinLens { focus_distance, .. } => {
                let moved = f64::from(*focus_distance) + distance - self.distance;
                *focus_distance = moved.max(0.01 * distance) as f32;
            }
            _ => {}
        }
        self.pose.translation += self.pose.z_axis * (distance - self.distance);
        self.distance = distance;
    }

    /// Moves right, up in the world, and back, by so many distances to the pivot.
    pub fn fly(&mut self, way: DVec3) {
        let DAffine3 { matrix3, translation } = &mut self.pose;
        *translation +=
            (matrix3.x_axis * way.x + DVec3::Y * way.y + matrix3.z_axis * way.z) * self.distance;
    }

    /// Turns to `point`, and makes it the pivot.
    pub fn centre_on(&mut self, point: DVec3) {
        let distance = point.distance(self.pose.translation);
        if distance > 0.0 {
            (self.pose, self.distance) = (look_at(self.pose.translation, point), distance);
            self.focus_on(point);
        }
    }

    pub fn focus_on(&mut self, point: DVec3) {
        let depth = (self.pose.translation - point).dot(self.pose.z_axis) as f32;
        if let Camera::ThinLens { focus_distance, .. } = &mut self.camera
            && depth > 0.0
        {
            *focus_distance = depth;
        }
    }

    /// Keeps its direction, and moves so that `bounds` fit a picture of this width over height.
    pub fn frame(&mut self, bounds: Bounds, aspect: f64) {
        self.pose.translation += bounds.centre() - self.pivot();
        let diameter = (bounds.high - bounds.low).length();
        if diameter > 0.0 {
            self.dolly(1.1 * diameter / (self.span() * aspect.min(1.0)));
        }
        self.focus_on(bounds.centre());
    }

    /// Where the part of a line that is ahead lies in the picture, from its middle.
    pub fn project(&self, ends: [DVec3; 2]) -> Option<[DVec2; 2]> {
        let [a, b] = ends.map(|own| self.pose.inverse().transform_point3(own));
        let near = -1e-2 * self.distance;
        if (a.z > near && b.z > near) || self.camera == Camera::Panorama {
            return None;
        }
        let clip =
            |own: DVec3| if own.z > near { a.lerp(b, (near - a.z) / (b.z - a.z)) } else { own };
        Some([a, b].map(clip).map(|own| {
            let flat = DVec2::new(own.x, -own.y);
            match self.camera.intrinsics(1, 1) {
                Some(lens) => {
                    flat / -own.z * DVec2::new(lens.fx, lens.fy) + DVec2::from(lens.shift())
                }
                None => flat / self.span(),
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CAMERAS: [Camera; 2] =
        [Camera::Perspective { yfov: 0.7 }, Camera::Orthographic { half_height: 2.0 }];

    fn from_the_front(camera: Camera) -> Viewpoint {
        Viewpoint { camera, pose: look_at(DVec3::Z * 5.0, DVec3::ZERO), distance: 5.0 }
    }

    fn place(viewpoint: &Viewpoint, point: DVec3) -> DVec2 {
        viewpoint.project([point; 2]).unwrap()[0]
    }

    #[test]
    fn orbiting_keeps_the_pivot_and_stops_at_the_pole() {
        let mut own = from_the_front(CAMERAS[0]);
        own.orbit(DVec2::new(0.5, 0.0));
        assert!(own.pose.translation.abs_diff_eq(DVec3::X * -5.0, 1e-9));
        for _ in 0..3 {
            own.orbit(DVec2::new(0.1, 0.4));
        }
        assert!(own.pose.translation.abs_diff_eq(DVec3::Y * 5.0, 1e-9));
        own.orbit(DVec2::new(0.0, -0.5));
        assert!(own.pose.y_axis.abs_diff_eq(DVec3::Y, 1e-9) && own.pivot().length() < 1e-9);
    }

    #[test]
    fn the_picture_follows_a_pan_and_a_dolly() {
        for mut own in CAMERAS.map(from_the_front) {
            let drag = DVec2::new(0.2, -0.1);
            own.pan(drag);
            assert!(place(&own, DVec3::ZERO).abs_diff_eq(drag, 1e-6));
            own.dolly(0.5);
            assert!(place(&own, DVec3::ZERO).abs_diff_eq(2.0 * drag, 1e-6));
        }
    }

    #[test]
    fn what_is_framed_fills_the_picture() {
        let bounds = Bounds { low: DVec3::new(10.0, 3.0, -9.0), high: DVec3::new(10.2, 3.2, -8.8) };
        for mut own in CAMERAS.map(from_the_front) {
            own.frame(bounds, 1.5);
            let reach = bounds.corners().map(|corner| place(&own, corner).abs().max_element());
            assert!((0.25..0.5).contains(&reach.fold(0.0, f64::max)));
        }
    }

    #[test]
    fn centring_focuses_the_lens() {
        let lens = |focus_distance| Camera::ThinLens {
            yfov: 0.7,
            f_stop: 2.0,
            focus_distance,
            sensor_height: 0.024,
        };
        let (mut own, point) = (from_the_front(lens(1.0)), DVec3::new(6.0, 0.0, -3.0));
        own.centre_on(point);
        assert!(own.pivot().abs_diff_eq(point, 1e-9));
        assert_eq!(own.camera, lens(10.0));
    }
}
