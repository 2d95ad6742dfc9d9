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

use crate::Import;
use crate::error::Fault;
use crate::input::Resolver;
use crate::warnings::Warnings;

pub(crate) fn import(bytes: &[u8], resolver: &dyn Resolver) -> Result<Import, Fault> {
    let (mut scene, mut warnings) = (Scene::new(), Warnings::default());
    let container = container::split(bytes)?;
    let document = support::parse(container.json, &mut warnings)?;
    let buffers = buffers::Buffers::new(&document, container.binary, resolver);
    let members = hierarchy::default_scene(&document, &mut warnings)?;
    let objects = objects::add(&buffers, &members, &mut scene, &mut warnings)?;
    nodes::add(&document, &members, &objects, &mut scene, &mut warnings)?;
    Ok(Import { scene, warnings: warnings.into_lines(), files: Vec::new() })
}
