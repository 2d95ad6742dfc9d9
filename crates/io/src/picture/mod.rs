//! Picture files: environments and textures in, renders out.

mod decode;
mod encode;
mod exr;
mod format;
mod ktx2;
mod linear;
mod set;
mod texture;

pub use self::exr::{Exr, ExrSamples};
pub use encode::{encode_jpeg, encode_png};
pub use format::PictureFormat;
pub use linear::{LinearPicture, import_environment, load_environment, load_linear_picture};
pub(crate) use set::{Location, TextureSet, Wanted};
pub(crate) use texture::begins_a_picture;
pub use texture::{import_texture, linear_from_srgb, load_texture};
