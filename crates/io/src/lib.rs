//! Models, scene files, environments and light profiles in, pictures out.
//!
//! What a file holds and the scene cannot is named in a warning. A file that is broken, or that
//! needs something unsupported, is an [`Error`] of one line.

mod error;
mod gltf;
mod ies;
mod input;
mod limits;
mod model;
mod output;
mod picture;
mod scene_file;
mod warnings;

pub use error::Error;
pub use ies::{Profile, load_ies};
pub use model::{Import, load_model};
pub use output::OutputFile;
pub use picture::{
    ExrSamples, LinearPicture, PictureFormat, encode_exr, encode_jpeg, encode_png,
    load_environment, load_linear_picture, load_texture,
};
pub use scene_file::{SceneFile, Setting};
