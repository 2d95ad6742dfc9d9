//! Pictures that vary a material's parameters, and the way that they lie on a surface.

use std::ops::Range;

use glam::Affine2;

use crate::error::{Domain, check_length};
use crate::journal::{Entry, Journal, Mark, within};
use crate::{Handle, SceneError};

/// RGBA texels in rows, from the top. Alpha is linear and not multiplied in.
#[derive(Clone, Debug, PartialEq)]
pub enum Texels {
    /// Eight bits a channel.
    Bytes(Vec<[u8; 4]>, ColorSpace),
    /// Linear values. Those that are negative or not finite count as 0.
    Floats(Vec<[f32; 4]>),
}

/// How the R, G and B of an eight-bit texture are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// The sRGB curve, as for colours.
    Srgb,
    /// In proportion, as for normals and roughness.
    Linear,
}

/// A picture for materials to use. Mipmaps are made when it is committed.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    width: u32,
    height: u32,
    texels: Texels,
    journal: Journal<Rect>,
}

/// A rectangle of texels or pixels, counted from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// Its first column.
    pub x: u32,
    /// Its first row.
    pub y: u32,
    /// Its number of columns.
    pub width: u32,
    /// Its number of rows.
    pub height: u32,
}

impl Rect {
    /// The whole of a picture of this size.
    pub fn sized(width: u32, height: u32) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    /// The indices of each of its rows in a picture of this size, if it lies within that.
    pub fn rows(
        self,
        width: u32,
        height: u32,
    ) -> Result<impl Iterator<Item = Range<usize>>, SceneError> {
        let span = |start: u32, len: u32, side: u32| {
            within(start as usize..start.saturating_add(len) as usize, side as usize)
        };
        let (Range { start, end }, rows) =
            (span(self.x, self.width, width)?, span(self.y, self.height, height)?);
        Ok(rows.map(move |y| y * width as usize + start..y * width as usize + end))
    }

    /// Its number of texels.
    pub fn area(self) -> usize {
        self.width as usize * self.height as usize
    }
}

impl Entry for Rect {
    fn absorb(&mut self, other: &Self) -> bool {
        let (right, bottom) = (
            (self.x + self.width).max(other.x + other.width),
            (self.y + self.height).max(other.y + other.height),
        );
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        *self = Self { x, y, width: right - x, height: bottom - y };
        true
    }
}

fn paste<T: Copy>(
    all: &mut [T],
    (width, height): (u32, u32),
    rect: Rect,
    part: &[T],
) -> Result<(), SceneError> {
    let rows = rect.rows(width, height)?;
    check_length("texels", rect.area(), part.len())?;
    rows.zip(part.chunks(rect.width.max(1) as usize))
        .for_each(|(row, new)| all[row].copy_from_slice(new));
    Ok(())
}

impl Texture {
    /// The most texels along either side of a texture or an environment.
    pub const MAX_SIDE: u32 = 32_768;

    /// A texture of `width * height` texels.
    pub fn new(width: u32, height: u32, texels: Texels) -> Result<Self, SceneError> {
        let count = match &texels {
            Texels::Bytes(texels, _) => texels.len(),
            Texels::Floats(texels) => texels.len(),
        };
        check_picture(width, height, count)?;
        Ok(Self { width, height, texels, journal: Journal::default() })
    }

    /// Texels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Texels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The texels.
    pub fn texels(&self) -> &Texels {
        &self.texels
    }

    /// Replaces a rectangle of an eight-bit texture with `texels`, in rows.
    pub fn write_bytes(&mut self, rect: Rect, texels: &[[u8; 4]]) -> Result<(), SceneError> {
        let Texels::Bytes(all, _) = &mut self.texels else {
            return Err(SceneError::WrongTexels("bytes"));
        };
        paste(all, (self.width, self.height), rect, texels).map(|()| self.note(rect))
    }

    /// Replaces a rectangle of a float texture with `texels`, in rows.
    pub fn write_floats(&mut self, rect: Rect, texels: &[[f32; 4]]) -> Result<(), SceneError> {
        let Texels::Floats(all) = &mut self.texels else {
            return Err(SceneError::WrongTexels("floats"));
        };
        paste(all, (self.width, self.height), rect, texels).map(|()| self.note(rect))
    }

    /// Changes how an eight-bit texture is read.
    pub fn set_color_space(&mut self, space: ColorSpace) -> Result<(), SceneError> {
        let Texels::Bytes(_, own) = &mut self.texels else {
            return Err(SceneError::WrongTexels("bytes"));
        };
        if std::mem::replace(own, space) != space {
            self.journal = Journal::default();
        }
        Ok(())
    }

    /// The present moment, for [`changes_since`](Self::changes_since).
    pub fn mark(&self) -> Mark {
        self.journal.mark()
    }

    /// The rectangles written after `mark`, or None if anything may have changed.
    pub fn changes_since(&self, mark: Mark) -> Option<impl Iterator<Item = Rect>> {
        self.journal.since(mark)
    }

    pub(crate) fn is_black(&self) -> bool {
        match &self.texels {
            Texels::Bytes(texels, _) => texels.iter().all(|texel| texel[..3] == [0; 3]),
            Texels::Floats(texels) => {
                !texels.iter().flat_map(|texel| &texel[..3]).any(|&v| v > 0.0)
            }
        }
    }

    fn note(&mut self, rect: Rect) {
        self.journal.record(rect, self.width as usize * self.height as usize / 16);
    }
}

pub(crate) fn check_picture(width: u32, height: u32, texels: usize) -> Result<(), SceneError> {
    if ![width, height].iter().all(|side| (1..=Texture::MAX_SIDE).contains(side)) {
        return Err(SceneError::BadSize { width, height });
    }
    check_length("texels", width as usize * height as usize, texels)
}

/// A texture as one material parameter uses it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureMap {
    /// The picture.
    pub texture: Handle<Texture>,
    /// The channel that a scalar parameter reads. Colours and normals read R, G and B.
    pub channel: Channel,
    /// The mesh's coordinates to use. A mesh that lacks them has (0, 0) everywhere.
    pub uv_set: UvSet,
    /// From the mesh's coordinates to the texture's.
    pub transform: Affine2,
    /// What lies beyond the texture's edges, across and down.
    pub wrap: [Wrap; 2],
    /// What lies between texel centres.
    pub filter: Filter,
    /// What a texel of 0 counts as, from 0 to 1. A texel of 1 still counts as 1.
    pub floor: f32,
}

impl TextureMap {
    /// Repeats `texture` smoothly over the first texture coordinates. Scalars read its R.
    pub fn new(texture: Handle<Texture>) -> Self {
        Self {
            texture,
            channel: Channel::R,
            uv_set: UvSet::First,
            transform: Affine2::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            filter: Filter::Linear,
            floor: 0.0,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        Domain::Unit.check("a texture's floor", &[self.floor])?;
        Domain::Finite.check("a texture's transform", &self.transform.to_cols_array())
    }
}

/// One channel of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// Red.
    R,
    /// Green.
    G,
    /// Blue.
    B,
    /// Alpha.
    A,
}

/// One of a mesh's two sets of texture coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UvSet {
    /// glTF's `TEXCOORD_0`.
    First,
    /// glTF's `TEXCOORD_1`.
    Second,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texels of the edge.
    Clamp,
    /// The texture's mirror image.
    Mirror,
}

/// What lies between the centres of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// A blend of the nearest four.
    Linear,
    /// The nearest one.
    Nearest,
}
