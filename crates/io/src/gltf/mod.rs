//! Imports the default scene of a glTF 2.0 file, reading only what that scene uses.

mod accessor;
mod anisotropy;
mod buffers;
mod camera;
mod container;
mod geometry;
mod hierarchy;
mod light;
mod maps;
mod material;
mod nodes;
mod objects;
mod parts;
mod schema;
mod support;
mod tangents;
mod textures;
mod uri;

use raywright_scene::Scene;

use crate::error::Fault;
use crate::input::Resolver;
use crate::warnings::Warnings;

/// Adds the file's default scene to `scene`, and gives the warnings.
pub(crate) fn import(
    bytes: &[u8],
    resolver: &dyn Resolver,
    scene: &mut Scene,
) -> Result<Vec<String>, Fault> {
    let mut warnings = Warnings::default();
    let container = container::split(bytes)?;
    let document = support::parse(container.json, &mut warnings)?;
    let buffers = buffers::Buffers::new(&document, container.binary, resolver);
    let members = hierarchy::default_scene(&document, &mut warnings)?;
    let objects = objects::add(&buffers, &members, scene, &mut warnings)?;
    nodes::add(&document, &members, &objects, scene, &mut warnings)?;
    Ok(warnings.into_lines())
}
