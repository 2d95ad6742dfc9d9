//! Reading and writing, tested through the public API.

mod animation;
mod bad_input;
mod choices;
#[cfg(feature = "fbx")]
mod fbx;
mod fixture;
mod formats;
mod geometry;
mod ies;
mod materials;
mod mutations;
mod nodes;
#[cfg(feature = "fbx")]
mod obj;
mod output;
mod pictures;
mod ply;
mod resolvers;
mod samples;
mod scene_file;
mod stl;
mod textures;
