//! From any format's arrays to a mesh: repairs, and tangents for normal maps.

mod origin;
mod parts;
pub(crate) mod plain;
mod tangents;

pub(crate) use origin::{narrow, origin_of};
pub(crate) use parts::{Built, Deformation, Parts};
