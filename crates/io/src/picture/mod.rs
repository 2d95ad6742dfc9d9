//! Picture files: environments and textures in, renders out.

mod decode;
mod encode;
mod format;
mod linear;
mod texture;

pub use encode::{ExrSamples, encode_exr, encode_jpeg, encode_png};
pub use format::PictureFormat;
pub use linear::{LinearPicture, load_environment, load_linear_picture};
pub(crate) use texture::TexturePicture;
pub use texture::load_texture;
