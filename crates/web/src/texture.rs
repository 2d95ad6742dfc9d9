//! Pictures for textures and environments.

use half::f16;
use raywright::scene::{ColorSpace, Rect, Texels, Texture};
use serde::Deserialize;

use crate::arrays::{Array, Arrays};
use crate::failure::Failure;
use crate::named::named;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Data {
    Bytes(Array),
    Halves(Array),
    Floats(Array),
    File(Array),
}

named!(SpaceName for ColorSpace: Srgb, Linear);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Picture {
    data: Data,
    size: Option<[u32; 2]>,
    color_space: Option<SpaceName>,
    #[serde(default)]
    flip_y: bool,
    #[serde(default)]
    invert_green: bool,
}

pub fn white() -> Texture {
    Texture::new(1, 1, Texels::Floats(vec![[1.0; 4]])).expect("the size is right")
}

impl Picture {
    pub fn read(&self, arrays: &Arrays) -> Result<Texture, Failure> {
        let space = self.color_space.map_or(ColorSpace::Srgb, ColorSpace::from);
        let [mut width, mut height] = self.size.unwrap_or_default();
        let mut texels = match self.data {
            Data::Bytes(array) => Texels::Bytes(arrays.read("data", array)?, space),
            Data::Floats(array) => Texels::Floats(arrays.read("data", array)?),
            Data::Halves(array) => {
                let halves: Vec<[f16; 4]> = arrays.read("data", array)?;
                Texels::Floats(halves.into_iter().map(|own| own.map(f16::to_f32)).collect())
            }
            Data::File(array) => {
                let bytes = arrays.read("file", array)?;
                let texture = raywright_io::import_texture("the picture", &bytes, space)?;
                (width, height) = (texture.width(), texture.height());
                texture.texels().clone()
            }
        };
        match &mut texels {
            Texels::Bytes(own, _) => self.orient(own, width, |green| !green),
            Texels::Floats(own) => self.orient(own, width, |green| 1.0 - green),
        }
        Ok(Texture::new(width, height, texels)?)
    }

    fn orient<T: Copy>(&self, texels: &mut [[T; 4]], width: u32, invert: fn(T) -> T) {
        if self.flip_y {
            texels.reverse();
            texels.chunks_mut(width.max(1) as usize).for_each(<[_]>::reverse);
        }
        if self.invert_green {
            texels.iter_mut().for_each(|texel| texel[1] = invert(texel[1]));
        }
    }

    /// Where it is of the same size and kind as the old one, only the rows that differ are edited.
    pub fn replace(&self, old: &mut Texture, arrays: &Arrays) -> Result<(), Failure> {
        let new = self.read(arrays)?;
        let is_as_large = (old.width(), old.height()) == (new.width(), new.height());
        match (old.texels(), new.texels()) {
            (Texels::Bytes(was, space), Texels::Bytes(now, own)) if is_as_large && space == own => {
                if let Some((rect, texels)) = changed_rows(was, now, new.width()) {
                    old.write_bytes(rect, texels)?;
                }
            }
            (Texels::Floats(was), Texels::Floats(now)) if is_as_large => {
                if let Some((rect, texels)) = changed_rows(was, now, new.width()) {
                    old.write_floats(rect, texels)?;
                }
            }
            _ => *old = new,
        }
        Ok(())
    }

    pub fn paste(
        &self,
        into: &mut Texture,
        [x, y]: [u32; 2],
        arrays: &Arrays,
    ) -> Result<(), Failure> {
        let part = self.read(arrays)?;
        let rect = Rect { x, y, width: part.width(), height: part.height() };
        Ok(match part.texels() {
            Texels::Bytes(texels, _) => into.write_bytes(rect, texels),
            Texels::Floats(texels) => into.write_floats(rect, texels),
        }?)
    }
}

fn changed_rows<'a, T: PartialEq>(old: &[T], new: &'a [T], width: u32) -> Option<(Rect, &'a [T])> {
    let side = width as usize;
    let rows = || old.chunks(side).zip(new.chunks(side)).map(|(was, now)| was != now);
    let (first, last) = (rows().position(|differs| differs)?, rows().rposition(|differs| differs)?);
    let rect = Rect { x: 0, y: first as u32, width, height: (last + 1 - first) as u32 };
    Some((rect, &new[first * side..(last + 1) * side]))
}
