//! Reading and writing, tested through the public API.

mod bad_input;
mod fixture;
mod geometry;
mod ies;
mod materials;
mod nodes;
mod output;
mod pictures;
mod samples;
mod scene_file;
mod textures;
