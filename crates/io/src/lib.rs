//! Models, scene files, environments and light profiles in, pictures out.
//!
//! What a file holds and the scene cannot is named in a warning. A file that is broken, or that
//! needs something unsupported, is an [`Error`] of one line.

mod error;
#[cfg(feature = "fbx")]
mod fbx;
mod format;
mod gltf;
mod ies;
mod input;
mod limits;
mod mesh;
mod model;
mod names;
mod output;
mod picture;
mod ply;
mod resolver;
mod scene_file;
mod stl;
mod warnings;

pub use error::Error;
pub use gltf::material_from_gltf;
pub use ies::{Profile, import_ies, load_ies};
pub use model::{Import, ImportOptions, import_model, load_model, load_model_with};
pub use output::OutputFile;
pub use picture::{
    Exr, ExrSamples, LinearPicture, PictureFormat, encode_jpeg, encode_png, import_environment,
    import_texture, linear_from_srgb, load_environment, load_linear_picture, load_texture,
};
pub use resolver::{FileKind, Folder, Resolver};
pub use scene_file::{SceneFile, Setting};
