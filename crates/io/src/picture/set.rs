//! Finds and decodes a model's pictures, in parallel, into one texture for each colour space.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::ErrorKind;
use std::ops::Deref;
use std::sync::Arc;

use rayon::prelude::*;
use raywright_scene::{ColorSpace, Handle, Texels, Texture};

use super::texture::TexturePicture;
use crate::error::{At, Fault};
use crate::limits;
use crate::model::{Draft, Source};
use crate::resolver::{Contents, FileKind, read_named};

/// Where a picture's bytes are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Location<'a> {
    Embedded(Cow<'a, [u8]>),
    /// As the model spells it.
    File(String),
}

/// One picture of a model, and the colour spaces that it is read in.
pub(crate) struct Wanted<'a> {
    /// The importer's number for it.
    pub(crate) key: usize,
    /// How a warning names it.
    pub(crate) place: String,
    pub(crate) location: Location<'a>,
    pub(crate) spaces: Vec<ColorSpace>,
}

/// The textures of the pictures that could be read, and whether each has an alpha below 1.
pub(crate) struct TextureSet(HashMap<(usize, ColorSpace), (Handle<Texture>, bool)>);

impl TextureSet {
    /// A picture that is lost or broken is only a warning. Too many texels in all are an error.
    pub(crate) fn add(
        wanted: &[Wanted],
        source: &Source,
        draft: &mut Draft,
    ) -> Result<Self, Fault> {
        let mut groups = Vec::<Vec<&Wanted>>::new();
        let mut numbers = HashMap::new();
        for own in wanted {
            let number = *numbers.entry(&own.location).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[number].push(own);
        }
        let spaces = |group: &[&Wanted]| {
            let is_used = |space: &ColorSpace| group.iter().any(|own| own.spaces.contains(space));
            Vec::from_iter([ColorSpace::Srgb, ColorSpace::Linear].into_iter().filter(is_used))
        };
        let contents = Contents::default();
        let measured: Vec<Result<_, Fault>> = (groups.par_iter())
            .map(|group| {
                let bytes = fetch(&group[0].location, source, &contents)?;
                Ok((TexturePicture::measure(&bytes)?.saturating_mul(spaces(group).len()), bytes))
            })
            .collect();
        drop(contents);
        limits::TEXTURE_BYTES.check(measured.iter().flatten().map(|&(size, _)| size))?;
        let decoded: Vec<_> = (measured.into_par_iter().zip(&groups).with_max_len(1))
            .map(|(measured, group)| decode(&measured?.1, spaces(group)))
            .collect();

        let mut added = HashMap::new();
        for (group, textures) in groups.iter().zip(decoded) {
            let lose = |cause| {
                draft.warnings.add(format_args!("{} is left out: {cause}", group[0].place));
                Vec::new()
            };
            for (space, texture, has_alpha) in textures.unwrap_or_else(lose) {
                let handle = draft.scene.add(texture);
                added.extend(group.iter().map(|own| ((own.key, space), (handle, has_alpha))));
            }
        }
        Ok(Self(added))
    }

    /// The texture, and whether it has an alpha below 1. `None` if the picture was lost.
    pub(crate) fn get(&self, key: usize, space: ColorSpace) -> Option<(Handle<Texture>, bool)> {
        self.0.get(&(key, space)).copied()
    }
}

enum Bytes<'a> {
    Embedded(&'a [u8]),
    File(Arc<Vec<u8>>),
}

impl Deref for Bytes<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Embedded(bytes) => bytes,
            Self::File(bytes) => bytes,
        }
    }
}

/// Exporters write paths of the machine that they ran on, so a picture that is not where the model
/// says is looked for where such files travel: beside the model, and in its folders of textures.
fn fetch<'a>(
    location: &'a Location,
    source: &Source,
    contents: &Contents,
) -> Result<Bytes<'a>, Fault> {
    let name = match location {
        Location::Embedded(bytes) => return Ok(Bytes::Embedded(bytes)),
        Location::File(name) => name,
    };
    let read = |name: &str| read_named(source.resolver, name, FileKind::Picture);
    let mut found = read(name);
    if found.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::NotFound) {
        let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let own = format!("{}.fbm", source.path.file_stem().unwrap_or_default().to_string_lossy());
        let mut others =
            [".", "textures", &own].into_iter().map(|folder| format!("{folder}/{file}"));
        found = others.find_map(|other| read(&other).ok()).map_or(found, Ok);
    }
    found.map(|bytes| Bytes::File(contents.share(bytes))).at(format_args!("cannot read \"{name}\""))
}

fn decode(
    bytes: &[u8],
    spaces: Vec<ColorSpace>,
) -> Result<Vec<(ColorSpace, Texture, bool)>, Fault> {
    let copies = std::iter::repeat_n(TexturePicture::decode(bytes)?, spaces.len());
    let convert = |(picture, space): (TexturePicture, _)| {
        let texture = picture.into_texture(space)?;
        let has_alpha = match texture.texels() {
            Texels::Bytes(texels, _) => texels.iter().any(|texel| texel[3] < u8::MAX),
            Texels::Floats(texels) => texels.iter().any(|texel| texel[3] < 1.0),
        };
        Ok((space, texture, has_alpha))
    };
    copies.zip(spaces).map(convert).collect()
}
