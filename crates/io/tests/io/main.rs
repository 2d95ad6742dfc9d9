//! Reading and writing, tested through the public API.

mod animation;
mod bad_input;
mod choices;
mod fixture;
mod geometry;
mod ies;
mod materials;
mod mutations;
mod nodes;
mod output;
mod pictures;
mod resolvers;
mod samples;
mod scene_file;
mod textures;
