//! What lies around and between the objects. Changing any of it uploads next to nothing.

use glam::{DVec3, Quat, Vec3};

use crate::error::Domain;
use crate::{Handle, SceneError, Texture};

/// How the [environment](crate::Environment) is used, and what there is besides it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surroundings {
    /// Multiplies the environment.
    pub strength: f32,
    /// Turns the environment.
    pub rotation: Quat,
    /// Luminance that comes from all directions, on top of the environment's.
    pub ambient: Vec3,
    /// Whether the background leaves that out, as a rasteriser's does.
    pub hides_ambient: bool,
    /// What the camera sees where there is no object.
    pub background: Background,
    /// The medium outside all solids.
    pub fog: Option<Fog>,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self {
            strength: 1.0,
            rotation: Quat::IDENTITY,
            ambient: Vec3::ZERO,
            hides_ambient: false,
            background: Background::default(),
            fog: None,
        }
    }
}

/// What the camera sees where there is no object. It lights nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Background {
    /// The environment and the ambient light.
    #[default]
    Environment,
    /// One luminance.
    Color(Vec3),
    /// A picture, stretched over the frame.
    Picture(Handle<Texture>),
    /// Nothing: alpha is 0.
    Transparent,
    /// The environment, projected onto the ground at y = 0 and a dome over it.
    Ground {
        /// The height above the origin from which the environment was taken.
        height: f32,
        /// The dome's radius.
        radius: f32,
    },
}

/// An even medium that fills a ball. The environment and suns shine into it from outside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// The collisions in a scene unit, for each channel.
    pub density: Vec3,
    /// The share of them that scatter light rather than absorb it.
    pub albedo: Vec3,
    /// From -1 for scattering backwards to 1 for forwards.
    pub anisotropy: f32,
    /// The ball's centre.
    pub centre: DVec3,
    /// The ball's radius.
    pub radius: f32,
}

impl Surroundings {
    /// Checks that the parameters are in range.
    pub fn validate(&self) -> Result<(), SceneError> {
        Domain::NonNegative.check("strength", &[self.strength])?;
        Domain::Positive.check("the rotation's length", &[self.rotation.length()])?;
        Domain::NonNegative.check("ambient", self.ambient.as_ref())?;
        match self.background {
            Background::Color(color) => {
                Domain::NonNegative.check("the background", color.as_ref())?
            }
            Background::Ground { height, radius } => {
                Domain::Positive.check("the ground's height or radius", &[height, radius])?
            }
            _ => {}
        }
        self.fog.map_or(Ok(()), |Fog { density, albedo, anisotropy, centre, radius }| {
            Domain::NonNegative.check("the fog's density", density.as_ref())?;
            Domain::Unit.check("the fog's albedo", albedo.as_ref())?;
            Domain::Signed.check("the fog's anisotropy", &[anisotropy])?;
            Domain::Finite.check("the fog's centre", centre.as_vec3().as_ref())?;
            Domain::Positive.check("the fog's radius", &[radius])
        })
    }
}
