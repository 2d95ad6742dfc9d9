//! From any format's arrays to a mesh: repairs, and tangents for normal maps.

mod origin;
mod parts;
pub(crate) mod plain;
mod tangents;

pub(crate) use origin::narrow;
#[cfg(feature = "fbx")]
pub(crate) use origin::origin_of;
pub(crate) use parts::{Built, Deformation, Parts};
