//! Adds the meshes and materials that the scene's nodes draw, each once.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use raywright_scene::{Handle, Material, Mesh, Object, Scene, Slot};

use super::buffers::Buffers;
use super::geometry::{Recipe, Topology, UV_ATTRIBUTES};
use super::hierarchy::Member;
use super::material;
use super::schema::{self, Document, Place, Primitive};
use crate::error::{At, Fault};
use crate::limits;
use crate::mesh::Built;
use crate::model::Draft;
use crate::warnings::Warnings;

/// The objects of each glTF mesh in use: one for each primitive that has triangles.
pub(super) type Objects = BTreeMap<usize, Vec<Object>>;

/// A primitive that can be drawn.
struct Drawn<'a> {
    mesh: usize,
    place: String,
    primitive: &'a Primitive,
    topology: Topology,
    positions: usize,
}

pub(super) fn add(
    buffers: &Buffers,
    members: &[Member],
    draft: &mut Draft,
) -> Result<Objects, Fault> {
    let mut objects = Objects::new();
    let mut drawn = Vec::new();
    for member in members {
        if let Some(index) = member.node.mesh
            && objects.insert(index, Vec::new()).is_none()
        {
            let (mesh, place) = buffers.document.get::<schema::Mesh>(index).at(member.place)?;
            drawn.extend(drawable(buffers.document, index, mesh, place, &mut draft.warnings)?);
        }
    }
    let used: BTreeSet<_> = drawn.iter().map(|drawn| drawn.primitive.material).collect();
    let materials = material::add(buffers, &used, draft)?;
    let Draft { scene, warnings, .. } = draft;
    let material_of = |drawn: &Drawn| materials[&drawn.primitive.material];

    let mut recipes = Vec::new();
    for drawn in &drawn {
        recipes.push(recipe(drawn, scene.get::<Material>(material_of(drawn))?, warnings));
    }
    let meshes = add_meshes(buffers, &drawn, &recipes, scene, warnings)?;
    for (drawn, recipe) in drawn.iter().zip(&recipes) {
        let object = meshes.get(recipe).map(|&mesh| Object {
            mesh,
            materials: vec![material_of(drawn)],
            batch: None,
        });
        objects.entry(drawn.mesh).or_default().extend(object);
    }
    Ok(objects)
}

fn drawable<'a>(
    document: &Document,
    index: usize,
    mesh: &'a schema::Mesh,
    mesh_place: Place,
    warnings: &mut Warnings,
) -> Result<Vec<Drawn<'a>>, Fault> {
    let mut drawn = Vec::new();
    for (number, primitive) in mesh.primitives.iter().enumerate() {
        let place = format!("{mesh_place}: primitives[{number}]");
        if let Some(material) = primitive.material {
            document.get::<schema::Material>(material).at(&place)?;
        }
        if !primitive.targets.is_empty() {
            warnings.add(format_args!("{mesh_place}: morph targets are ignored"));
        }
        match (Topology::of(primitive).at(&place)?, primitive.attributes.get("POSITION")) {
            (None, _) => warnings.add("points and lines have no surface, and are left out"),
            (_, None) => warnings.add(format_args!("{place} has no POSITION, and is left out")),
            (Some(topology), Some(&positions)) => {
                drawn.push(Drawn { mesh: index, place, primitive, topology, positions });
            }
        }
    }
    Ok(drawn)
}

fn recipe<'a>(drawn: &Drawn<'a>, material: &Material, warnings: &mut Warnings) -> Recipe<'a> {
    let &Drawn { ref place, primitive, topology, positions, .. } = drawn;
    let attributes = &primitive.attributes;
    for name in material.maps.values().map(|map| UV_ATTRIBUTES[map.uv_set as usize]) {
        if !attributes.contains_key(name) {
            warnings.add(format_args!("{place} lacks the {name} that its textures need"));
        }
    }
    let in_tangent_space = [Slot::Normal, Slot::CoatNormal, Slot::Tangent];
    let map = in_tangent_space.iter().find_map(|slot| material.maps.get(slot));
    let normal_map_uvs = map.map(|map| map.uv_set);
    Recipe { topology, positions, indices: primitive.indices, attributes, normal_map_uvs }
}

/// Builds each distinct recipe, in parallel. One that yields no triangle gets no mesh.
fn add_meshes<'a>(
    buffers: &Buffers,
    drawn: &[Drawn],
    recipes: &[Recipe<'a>],
    scene: &mut Scene,
    warnings: &mut Warnings,
) -> Result<HashMap<Recipe<'a>, Handle<Mesh>>, Fault> {
    let mut seen = HashSet::new();
    let distinct: Vec<_> = recipes.iter().zip(drawn).filter(|&(r, _)| seen.insert(r)).collect();
    limits::TRIANGLES.check(distinct.iter().map(|(r, _)| r.triangle_count(buffers.document)))?;
    // Every result is kept, so that the error reported does not depend on timing.
    let built: Vec<_> = distinct.par_iter().map(|(recipe, _)| recipe.build(buffers)).collect();
    let mut meshes = HashMap::new();
    for ((&recipe, Drawn { place, .. }), built) in distinct.into_iter().zip(built) {
        let Built { mesh, flaws, .. } = built.at(place)?;
        flaws.iter().for_each(|flaw| warnings.add(format_args!("{place}: {flaw}")));
        if mesh.triangles().is_empty() {
            warnings.add(format_args!("{place} has no triangles, and is left out"));
        } else {
            meshes.insert(recipe, scene.add(mesh));
        }
    }
    Ok(meshes)
}
