//! Reading and writing, tested through the public API.

mod bad_input;
#[cfg(feature = "fbx")]
mod fbx;
mod fixture;
mod formats;
mod geometry;
mod ies;
mod materials;
mod nodes;
#[cfg(feature = "fbx")]
mod obj;
mod output;
mod pictures;
mod ply;
mod samples;
mod scene_file;
mod stl;
mod textures;
