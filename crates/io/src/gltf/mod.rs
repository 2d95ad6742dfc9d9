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
mod schema;
mod support;
mod textures;
mod uri;

use crate::error::Fault;
use crate::model::{Draft, Source};

pub(crate) fn import(source: &Source, draft: &mut Draft) -> Result<(), Fault> {
    let container = container::split(source.bytes)?;
    let document = support::parse(container.json, &mut draft.warnings)?;
    let buffers = buffers::Buffers::new(&document, container.binary, source);
    let members = hierarchy::default_scene(&document, &mut draft.warnings)?;
    let objects = objects::add(&buffers, &members, draft)?;
    nodes::add(&document, &members, &objects, &mut draft.scene, &mut draft.warnings)
}
