//! Lights that are not meshes. Their units are glTF's, and a pixel's value is in nits.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use crate::error::Domain;
use crate::{Handle, SceneError, Texture};

/// A light at a node, which shines down the node's -Z. The node's scale does not affect it.
///
/// It casts no shadow of its own, and light passes through it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Its form.
    pub shape: LightShape,
    /// Multiplies its intensity.
    pub color: Vec3,
    /// In candela for a sphere, in lux for a sun, and in nits for a rectangle or a disk.
    pub intensity: f32,
    /// Multiplies its light. On a rectangle or a disk it lies upright for one who faces the light.
    ///
    /// For a sphere it is a profile by direction: down the picture runs the angle from -Z, from 0 to
    /// 180 degrees, and across it the angle around that, from +X through +Y. A sun takes none.
    pub texture: Option<Handle<Texture>>,
    /// Whether the camera sees it. Reflections always do.
    pub is_visible: bool,
}

/// The form of a [`Light`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightShape {
    /// A sphere, or a point if its radius is 0. With a cone it is a spot light.
    Sphere {
        /// In scene units. It does not change the intensity.
        radius: f32,
        /// The angles from the axis, in radians, at which the light begins to fade and is gone.
        cone: Option<[f32; 2]>,
    },
    /// A rectangle in the node's XY plane.
    Rectangle {
        /// Its sides.
        size: Vec2,
    },
    /// A disk in the node's XY plane.
    Disk {
        /// In scene units.
        radius: f32,
    },
    /// Light from infinitely far away.
    Sun {
        /// The angle across its disk, in radians. The real one's is 0.0093.
        angle: f32,
    },
}

impl Light {
    /// A white, visible light.
    pub fn new(shape: LightShape, intensity: f32) -> Self {
        Self { shape, color: Vec3::ONE, intensity, texture: None, is_visible: true }
    }

    /// A point that shines evenly.
    pub fn point(candela: f32) -> Self {
        Self::new(LightShape::Sphere { radius: 0.0, cone: None }, candela)
    }

    /// Whether it gives any light.
    pub fn shines(&self) -> bool {
        self.intensity * self.color.max_element() > 0.0
    }

    /// Checks that the parameters are in range.
    pub fn validate(&self) -> Result<(), SceneError> {
        Domain::NonNegative.check("a light's colour", self.color.as_ref())?;
        Domain::NonNegative.check(
            "a light's intensity",
            &[self.intensity, self.intensity * self.color.max_element()],
        )?;
        let refuse = |name, value, range| Err(SceneError::BadValue { name, value, range });
        match self.shape {
            LightShape::Sphere { cone: Some([inner, outer]), .. }
                if !(0.0 <= inner && inner <= outer && outer <= PI) =>
            {
                refuse(
                    "a cone's outer angle",
                    outer,
                    "from its inner angle, which is at least 0, to pi",
                )
            }
            LightShape::Sphere { radius, .. } => {
                Domain::NonNegative.check("a light's radius", &[radius])
            }
            LightShape::Rectangle { size } => {
                Domain::Positive.check("a light's size", size.as_ref())
            }
            LightShape::Disk { radius } => Domain::Positive.check("a light's radius", &[radius]),
            LightShape::Sun { .. } if self.texture.is_some() => {
                refuse("a sun's number of textures", 1.0, "0")
            }
            LightShape::Sun { angle } if !(0.0..3.0).contains(&angle) => {
                refuse("a sun's angle", angle, "from 0 to under 3")
            }
            LightShape::Sun { .. } => Ok(()),
        }
    }
}
