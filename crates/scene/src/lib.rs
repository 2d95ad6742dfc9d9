//! What there is to render, as plain data that knows no device and no file format.
//!
//! A [`Scene`] owns meshes, textures, materials and nodes, and hands out typed [`Handle`]s to them.
//! Every mutable borrow goes through the scene, which notes it, so an edit cannot go unnoticed.
//!
//! Space is right-handed with Y up. Colours are linear with the primaries of sRGB.

mod camera;
pub mod demo;
mod environment;
mod error;
mod material;
mod mesh;
mod node;
mod pool;
mod scene;
pub mod shapes;
mod texture;

pub use camera::{Camera, look_at};
pub use environment::Environment;
pub use error::SceneError;
pub use glam;
pub use material::{AlphaMode, Material, Slot};
pub use mesh::Mesh;
pub use node::{Node, Object};
pub use pool::Handle;
pub use scene::{Placed, Resource, Revision, Scene};
pub use texture::{Channel, ColorSpace, Filter, Texels, Texture, TextureMap, UvSet, Wrap};
