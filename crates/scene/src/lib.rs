//! What there is to render, as plain data that knows no device and no file format.
//!
//! A [`Scene`] owns meshes, textures, materials, batches and nodes, and hands out typed [`Handle`]s to them.
//! Every mutable borrow goes through the scene, which notes it, so an edit cannot go unnoticed.
//!
//! Space is right-handed with Y up. Colours are linear with the primaries of sRGB.

pub mod animation;
mod batch;
mod bounds;
mod camera;
pub mod color;
pub mod demo;
mod environment;
mod error;
mod journal;
mod light;
mod material;
mod mesh;
mod node;
pub mod opencv;
mod pool;
mod scene;
pub mod shapes;
mod sky;
pub mod stage;
mod subdivision;
mod surroundings;
mod texture;

pub use batch::{Batch, BatchChange};
pub use bounds::Bounds;
pub use camera::{Camera, look_at, rigid};
pub use environment::Environment;
pub use error::SceneError;
pub use glam;
pub use journal::Mark;
pub use light::{Light, LightShape};
pub use material::{AlphaMode, Material, Slot};
pub use mesh::{Displacement, Mesh, MeshChange};
pub use node::{Node, Object, Pose};
pub use pool::Handle;
pub use scene::{Place, Placed, Resource, Revision, Scene};
pub use sky::{Daylight, Sky};
pub use surroundings::{Background, Fog, Surroundings};
pub use texture::{Channel, ColorSpace, Filter, Rect, Texels, Texture, TextureMap, UvSet, Wrap};
