//! Pictures that vary a material's parameters, and the way that they lie on a surface.

use glam::Affine2;

use crate::error::check_length;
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
        Ok(Self { width, height, texels })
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
        }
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
