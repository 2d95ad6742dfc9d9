//! `[materials.NAME.displacement]`, which acts on the meshes of the objects in that material.

use std::collections::BTreeMap;

use raywright_scene::{ColorSpace, Displacement, Material, Node, TextureMap};

use super::table::Table;
use super::{Build, materials};
use crate::error::Fault;

/// The most triangles that subdivision may give one mesh.
const MAX_TRIANGLES: u64 = 1 << 24;

pub(super) fn apply(definitions: Table, build: &mut Build) -> Result<(), Fault> {
    for name in definitions.keys() {
        if let Some(table) = definitions.need(name, Table::table)?.table("displacement")? {
            displace(table, name, build)?;
        }
    }
    Ok(())
}

fn displace(table: Table, material: &str, build: &mut Build) -> Result<(), Fault> {
    table.allow(&[&["texture", "scale", "midlevel", "subdivisions"]])?;
    let map = match table.table("texture") {
        Ok(Some(own)) => materials::map(own, ColorSpace::Linear, build)?,
        _ => TextureMap::new(build.texture(table, "texture", ColorSpace::Linear)?),
    };
    let (scale, midlevel) =
        (table.need("scale", Table::get)?, table.get("midlevel")?.unwrap_or(0.5));
    let (levels, scene) = (table.get::<u32>("subdivisions")?.unwrap_or(0), &mut build.draft.scene);
    let has_material = |node: &Node| {
        let all = node.object.iter().flat_map(|object| &object.materials);
        all.filter_map(|&own| scene.get::<Material>(own).ok()).any(|own| own.name == material)
    };
    let nodes = scene.iter::<Node>().filter(|(_, node)| has_material(node));
    let users = Vec::from_iter(
        nodes.filter_map(|(handle, node)| Some((handle, node.object.as_ref()?.mesh))),
    );
    // Objects in other materials may share a mesh, so each is copied.
    let mut copies = BTreeMap::new();
    for (node, original) in users {
        if let std::collections::btree_map::Entry::Vacant(entry) = copies.entry(original) {
            let mut mesh = scene.get(original)?.clone();
            if mesh.uvs(map.uv_set).is_none() {
                return Err(
                    table.fault("texture", "an object in this material has no texture coordinates")
                );
            }
            if 4u64.saturating_pow(levels).saturating_mul(mesh.triangles().len().max(1) as u64)
                > MAX_TRIANGLES
            {
                return Err(table.fault(
                    "subdivisions",
                    format_args!("a mesh would have more than {MAX_TRIANGLES} triangles"),
                ));
            }
            (0..levels).for_each(|_| mesh = mesh.subdivided());
            table.blame(
                "scale",
                mesh.set_displacement(Some(Displacement { map, scale, midlevel })),
            )?;
            entry.insert(scene.add(mesh));
        }
        scene.get_mut(node)?.object.iter_mut().for_each(|object| object.mesh = copies[&original]);
    }
    Ok(())
}
