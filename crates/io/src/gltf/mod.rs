//! Imports one scene of a glTF 2.0 file, reading only what that scene uses.

mod accessor;
mod bake;
mod buffers;
mod camera;
mod clips;
mod container;
mod draco;
mod geometry;
mod hierarchy;
mod light;
mod maps;
mod material;
mod nodes;
mod objects;
mod placement;
mod schema;
mod support;
mod textures;
mod uri;
mod vertices;

pub use self::material::material_from_gltf;
use crate::error::Fault;
use crate::model::{Draft, Source};
use crate::names::choose;

pub(crate) fn import(source: &Source, draft: &mut Draft) -> Result<(), Fault> {
    let container = container::split(source.bytes)?;
    let document = &support::parse(container.json, &mut draft.warnings)?;
    draft.scenes = document.scenes.iter().map(|own| own.name.clone()).collect();
    draft.variants =
        document.extensions.variants.variants.iter().map(|own| own.name.clone()).collect();
    let chosen = |what, wanted: &Option<String>, names: &[String]| {
        wanted.as_ref().map(|own| choose(what, own, names.iter().map(String::as_str))).transpose()
    };
    let scene = chosen("scene", &source.options.scene, &draft.scenes)?;
    let variant = chosen("variant", &source.options.variant, &draft.variants)?;

    let buffers = &buffers::Buffers::new(document, container.binary, source)?;
    let members = hierarchy::members(document, scene, &mut draft.warnings)?;
    let handles = &nodes::add(document, &members, draft)?;
    let pieces = objects::add(buffers, &members, variant, draft)?;
    let morphing = &clips::morphing(document);
    placement::Placer { buffers, handles, morphing }.place(&members, &pieces, draft)?;
    clips::add(buffers, handles, draft)
}
