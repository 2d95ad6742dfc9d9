//! Edits of the environment and of what lies around the objects.

use raywright::scene::glam::{Quat, Vec3};
use raywright::scene::{Background, ColorSpace, Environment, Texels};
use raywright_io::linear_from_srgb;
use serde::Deserialize;

use crate::arrays::{Array, Arrays};
use crate::edit::Model;
use crate::failure::Failure;
use crate::ids::Id;
use crate::texture::Picture;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    Studio,
    File(String, Array),
    Picture(Picture),
}

impl Source {
    pub fn read(self, arrays: &Arrays) -> Result<Environment, Failure> {
        let texture = match self {
            Self::Studio => return Ok(Environment::studio()),
            Self::File(name, bytes) => {
                return Ok(raywright_io::import_environment(&name, &arrays.read("file", bytes)?)?);
            }
            Self::Picture(picture) => picture.read(arrays)?,
        };
        let texels = match texture.texels() {
            Texels::Floats(texels) => texels.iter().map(|own| Vec3::from_slice(own)).collect(),
            Texels::Bytes(texels, space) => {
                let decode = if *space == ColorSpace::Srgb { linear_from_srgb } else { |own| own };
                let linear = |own: &[u8; 4]| own.map(|byte| decode(f32::from(byte) / 255.0));
                texels.iter().map(|own| Vec3::from_slice(&linear(own))).collect()
            }
        };
        Ok(Environment::new(texture.width(), texture.height(), texels)?)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Behind {
    Environment,
    Transparent,
    Color([f32; 3]),
    Picture(Id),
    Ground { height: f32, radius: f32 },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Patch {
    hides_ambient: Option<bool>,
    strength: Option<f32>,
    rotation: Option<[f32; 4]>,
    ambient: Option<[f32; 3]>,
    background: Option<Behind>,
}

impl Patch {
    pub fn apply(self, model: &mut Model) -> Result<(), Failure> {
        let mut own = *model.scene.surroundings();
        own.strength = self.strength.unwrap_or(own.strength);
        own.rotation = self.rotation.map_or(own.rotation, Quat::from_array);
        own.ambient = self.ambient.map_or(own.ambient, Vec3::from);
        own.hides_ambient = self.hides_ambient.unwrap_or(own.hides_ambient);
        own.background = match self.background {
            None => own.background,
            Some(Behind::Environment) => Background::Environment,
            Some(Behind::Transparent) => Background::Transparent,
            Some(Behind::Color(color)) => Background::Color(color.into()),
            Some(Behind::Picture(id)) => Background::Picture(model.ids.get(id)?),
            Some(Behind::Ground { height, radius }) => Background::Ground { height, radius },
        };
        own.validate()?;
        *model.scene.surroundings_mut() = own;
        Ok(())
    }
}
