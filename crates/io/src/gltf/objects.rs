//! Adds the meshes and materials that the scene's nodes draw, each once.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use rayon::prelude::*;
use raywright_scene::{Handle, Material, Mesh, Object, Scene, Slot};

use super::buffers::Buffers;
use super::geometry::{Recipe, Topology, uv_attribute};
use super::hierarchy::Member;
use super::material;
use super::schema::{self, Document, Place, Primitive};
use crate::error::{At, Fault};
use crate::limits;
use crate::mesh::{Built, Deformation};
use crate::model::Draft;
use crate::warnings::Warnings;

/// A primitive that has triangles, at rest.
#[derive(Clone)]
pub(super) struct Piece {
    pub(super) object: Object,
    pub(super) deformation: Rc<Deformation>,
}

/// The pieces of each glTF mesh in use.
pub(super) type Pieces = BTreeMap<usize, Vec<Piece>>;

type Meshes<'a> = HashMap<Recipe<'a>, (Handle<Mesh>, Rc<Deformation>)>;

/// A primitive that can be drawn.
struct Drawn<'a> {
    mesh: usize,
    place: String,
    primitive: &'a Primitive,
    material: Option<usize>,
    topology: Topology,
    positions: usize,
}

pub(super) fn add(
    buffers: &Buffers,
    members: &[Member],
    variant: Option<usize>,
    draft: &mut Draft,
) -> Result<Pieces, Fault> {
    let mut pieces = Pieces::new();
    let mut drawn = Vec::new();
    for member in members {
        if let Some(index) = member.mesh()
            && pieces.insert(index, Vec::new()).is_none()
        {
            let mesh = buffers.document.get::<schema::Mesh>(index).at(member.place)?;
            drawn.extend(drawable(buffers.document, index, mesh, variant, &mut draft.warnings)?);
        }
    }
    let used: BTreeSet<_> = drawn.iter().map(|drawn| drawn.material).collect();
    let materials = material::add(buffers, &used, draft)?;
    let Draft { scene, warnings, .. } = draft;

    let mut recipes = Vec::new();
    for drawn in &drawn {
        let (material, uv_sets) = materials[&drawn.material];
        recipes.push(recipe(drawn, scene.get::<Material>(material)?, uv_sets, warnings));
    }
    let meshes = add_meshes(buffers, &drawn, &recipes, scene, warnings)?;
    for (drawn, recipe) in drawn.iter().zip(&recipes) {
        let piece = meshes.get(recipe).cloned().map(|(mesh, deformation)| Piece {
            object: Object { mesh, materials: vec![materials[&drawn.material].0], batch: None },
            deformation,
        });
        pieces.entry(drawn.mesh).or_default().extend(piece);
    }
    Ok(pieces)
}

fn drawable<'a>(
    document: &Document,
    index: usize,
    (mesh, mesh_place): (&'a schema::Mesh, Place),
    variant: Option<usize>,
    warnings: &mut Warnings,
) -> Result<Vec<Drawn<'a>>, Fault> {
    let mut drawn = Vec::new();
    for (number, primitive) in mesh.primitives.iter().enumerate() {
        let place = format!("{mesh_place}: primitives[{number}]");
        let mut mappings = primitive.extensions.variants.mappings.iter();
        let mapping =
            variant.and_then(|wanted| mappings.find(|own| own.variants.contains(&wanted)));
        let material = mapping.map(|own| own.material).or(primitive.material);
        if let Some(material) = material {
            document.get::<schema::Material>(material).at(&place)?;
        }
        match (Topology::of(primitive).at(&place)?, primitive.attributes.get("POSITION")) {
            (None, _) => warnings.add("points and lines have no surface, and are left out"),
            (_, None) => warnings.add(format_args!("{place} has no POSITION, and is left out")),
            (Some(topology), Some(&positions)) => {
                drawn.push(Drawn { mesh: index, place, primitive, material, topology, positions });
            }
        }
    }
    Ok(drawn)
}

fn recipe<'a>(
    drawn: &Drawn<'a>,
    material: &Material,
    uv_sets: [u32; 2],
    warnings: &mut Warnings,
) -> Recipe<'a> {
    let &Drawn { ref place, primitive, topology, positions, .. } = drawn;
    let attributes = &primitive.attributes;
    for name in material.maps.values().map(|map| uv_attribute(uv_sets[map.uv_set as usize])) {
        if !attributes.contains_key(&name) {
            warnings.add(format_args!("{place} lacks the {name} that its textures need"));
        }
    }
    let in_tangent_space = [Slot::Normal, Slot::CoatNormal, Slot::Tangent];
    let map = in_tangent_space.iter().find_map(|slot| material.maps.get(slot));
    let normal_map_uvs = map.map(|map| map.uv_set);
    let (targets, draco) = (&primitive.targets, primitive.extensions.draco.as_ref());
    let indices = primitive.indices;
    Recipe { topology, positions, indices, attributes, targets, draco, uv_sets, normal_map_uvs }
}

/// Builds each distinct recipe, in parallel. One that yields no triangle gets no mesh.
fn add_meshes<'a>(
    buffers: &Buffers,
    drawn: &[Drawn],
    recipes: &[Recipe<'a>],
    scene: &mut Scene,
    warnings: &mut Warnings,
) -> Result<Meshes<'a>, Fault> {
    let mut seen = HashSet::new();
    let distinct: Vec<_> = recipes.iter().zip(drawn).filter(|&(r, _)| seen.insert(r)).collect();
    limits::TRIANGLES.check(distinct.iter().map(|(r, _)| r.triangle_count(buffers.document)))?;
    limits::UNBACKED_ELEMENTS
        .check(distinct.iter().map(|(r, _)| r.unbacked_size(buffers.document)))
        .at("the meshes")?;
    limits::SPARSE_ELEMENTS.check(distinct.iter().map(|(r, _)| r.sparse_size(buffers.document)))?;
    limits::ANIMATION_VALUES
        .check(distinct.iter().map(|(r, _)| r.deformation_size(buffers.document)))?;
    // Every result is kept, so that the error reported does not depend on timing.
    let built: Vec<_> = distinct.par_iter().map(|(recipe, _)| recipe.build(buffers)).collect();
    let mut meshes = HashMap::new();
    for ((&recipe, Drawn { place, .. }), built) in distinct.into_iter().zip(built) {
        let Built { mesh, deformation, flaws } = built.at(place)?;
        flaws.iter().for_each(|flaw| warnings.add(format_args!("{place}: {flaw}")));
        if mesh.triangles().is_empty() {
            warnings.add(format_args!("{place} has no triangles, and is left out"));
        } else {
            meshes.insert(recipe, (scene.add(mesh), deformation.into()));
        }
    }
    Ok(meshes)
}
