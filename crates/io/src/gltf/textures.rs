//! Decodes the images that materials use, in parallel, into one texture for each colour space.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use raywright_scene::{Channel, ColorSpace, Handle, Scene, Texels, Texture, TextureMap};

use super::buffers::Buffers;
use super::maps::PlannedMap;
use super::schema::Image;
use super::uri;
use crate::error::{At, Fault, refuse};
use crate::picture::TexturePicture;
use crate::warnings::Warnings;

/// The textures of the images that could be read.
pub(super) struct Textures(HashMap<(usize, ColorSpace), Added>);

struct Added {
    handle: Handle<Texture>,
    has_alpha: bool,
}

impl Textures {
    pub(super) fn add<'a>(
        buffers: &Buffers,
        maps: impl Iterator<Item = &'a PlannedMap>,
        scene: &mut Scene,
        warnings: &mut Warnings,
    ) -> Result<Self, Fault> {
        let mut uses = BTreeMap::<usize, Vec<ColorSpace>>::new();
        for map in maps {
            let spaces = uses.entry(map.image).or_default();
            if !spaces.contains(&map.space) {
                spaces.push(map.space);
            }
        }
        // A broken reference is the model's fault, and an error. A lost picture is only a warning.
        let mut jobs = Vec::new();
        for (index, spaces) in uses {
            let (image, place) = buffers.document.get::<Image>(index)?;
            let source = match (&image.uri, image.buffer_view) {
                (_, Some(view)) => Source::Embedded(buffers.view(view).at(place)?.0),
                (Some(uri), None) => Source::Uri(uri),
                (None, None) => refuse!("{place} has no data"),
            };
            jobs.push((index, place, source, spaces));
        }
        let decoded: Vec<_> = (jobs.par_iter().with_max_len(1))
            .map(|(_, _, source, spaces)| decode(buffers, source, spaces))
            .collect();

        let mut added = HashMap::new();
        for ((index, place, _, spaces), textures) in jobs.into_iter().zip(decoded) {
            match textures {
                Ok(textures) => {
                    for (space, texture) in spaces.into_iter().zip(textures) {
                        let has_alpha = has_alpha(&texture);
                        added.insert(
                            (index, space),
                            Added { handle: scene.add(texture), has_alpha },
                        );
                    }
                }
                Err(cause) => warnings.add(format_args!("{place} is left out: {cause}")),
            }
        }
        Ok(Self(added))
    }

    /// `None` if the image was lost, or if the map would read an alpha that is 1 throughout.
    pub(super) fn map(&self, plan: &PlannedMap) -> Option<TextureMap> {
        let added = self.0.get(&(plan.image, plan.space))?;
        (plan.channel != Channel::A || added.has_alpha).then(|| plan.with(added.handle))
    }
}

enum Source<'a> {
    Embedded(&'a [u8]),
    Uri(&'a str),
}

fn decode(
    buffers: &Buffers,
    source: &Source,
    spaces: &[ColorSpace],
) -> Result<Vec<Texture>, Fault> {
    let bytes = match *source {
        Source::Embedded(bytes) => Cow::Borrowed(bytes),
        Source::Uri(uri) => Cow::Owned(uri::fetch(uri, buffers.resolver)?),
    };
    let copies = std::iter::repeat_n(TexturePicture::decode(&bytes)?, spaces.len());
    copies.zip(spaces).map(|(picture, &space)| picture.into_texture(space)).collect()
}

fn has_alpha(texture: &Texture) -> bool {
    match texture.texels() {
        Texels::Bytes(texels, _) => texels.iter().any(|texel| texel[3] < u8::MAX),
        Texels::Floats(texels) => texels.iter().any(|texel| texel[3] < 1.0),
    }
}
