//! From any format's arrays to a mesh: repairs, and tangents for normal maps.

mod parts;
pub(crate) mod plain;
mod tangents;

pub(crate) use parts::{Built, Deformation, Parts};
