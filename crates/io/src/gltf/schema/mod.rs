//! The parts of glTF's JSON that the importer reads, under the specification's names.

mod animation;
mod data;
mod material;
mod scene;

use std::fmt::{self, Display};

use serde::Deserialize;

pub(super) use animation::{Animation, Channel, Interpolation, Skin};
pub(super) use data::{Accessor, Buffer, BufferView, Component, Meshopt, Sparse};
pub(super) use material::{AlphaMode, Image, Material, Sampler, Texture, TextureInfo};
pub(super) use scene::{Camera, Draco, Light, LightKind, Mesh, Node, Primitive, Scene};

use crate::error::{Fault, refuse};
use crate::names::abridged;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub extensions_used: Vec<String>,
    pub extensions: DocumentExtensions,
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub cameras: Vec<Camera>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub textures: Vec<Texture>,
    pub samplers: Vec<Sampler>,
    pub images: Vec<Image>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Buffer>,
    pub skins: Vec<Skin>,
    pub animations: Vec<Animation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asset {
    pub version: String,
    pub min_version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DocumentExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub punctual: Punctual,
    #[serde(rename = "KHR_materials_variants")]
    pub variants: Variants,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Variants {
    pub variants: Vec<Named>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Punctual {
    pub lights: Vec<Light>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Named {
    pub name: String,
}

/// An item of one of the document's lists, as messages name it: `meshes[3] "Wheel"`.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    list: &'static str,
    index: usize,
    name: &'a str,
}

impl<'a> Place<'a> {
    pub fn new(list: &'static str, index: usize, name: &'a str) -> Self {
        Self { list, index, name }
    }
}

impl Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", self.list, self.index)?;
        if self.name.is_empty() { Ok(()) } else { write!(f, " \"{}\"", abridged(self.name)) }
    }
}

/// What the document keeps in a list and refers to by index.
pub trait Listed: Sized {
    const LIST: &'static str;
    fn list(document: &Document) -> &[Self];
    fn name(&self) -> &str;
}

macro_rules! listed {
    ($($type:ty: $($field:ident).+ $list:literal,)*) => {$(
        impl Listed for $type {
            const LIST: &'static str = $list;

            fn list(document: &Document) -> &[Self] {
                &document.$($field).+
            }

            fn name(&self) -> &str {
                &self.name
            }
        }
    )*};
}

listed! {
    Scene: scenes "scenes",
    Node: nodes "nodes",
    Camera: cameras "cameras",
    Light: extensions.punctual.lights "lights",
    Skin: skins "skins",
    Animation: animations "animations",
    Mesh: meshes "meshes",
    Material: materials "materials",
    Texture: textures "textures",
    Sampler: samplers "samplers",
    Image: images "images",
    Accessor: accessors "accessors",
    BufferView: buffer_views "bufferViews",
    Buffer: buffers "buffers",
}

impl Document {
    /// Follows an index that came from the file.
    pub fn get<T: Listed>(&self, index: usize) -> Result<(&T, Place<'_>), Fault> {
        let list = T::list(self);
        match list.get(index) {
            Some(item) => Ok((item, Place::new(T::LIST, index, item.name()))),
            None => refuse!("{}[{index}] does not exist: the file has {}", T::LIST, list.len()),
        }
    }
}
