//! `[[models]]` and `[[shapes]]`.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use glam::Vec3;
use raywright_scene::{Handle, Material, Mesh, Node, UvSet, shapes};

use super::table::{Table, unknown};
use super::{Build, displacement, materials, placement};
use crate::ImportOptions;
use crate::error::Fault;
use crate::model::Draft;

type Maker = fn() -> Mesh;

/// The sphere's radius and the others' sides are 1.
const SHAPES: &[(&str, Maker)] = &[
    ("sphere", || shapes::sphere(6)),
    ("box", || shapes::cuboid(Vec3::splat(-0.5), Vec3::splat(0.5))),
    ("plane", || shapes::quad(Vec3::ZERO, 0.5 * Vec3::X, -0.5 * Vec3::Z)),
];

pub(super) fn add(root: Table, build: &mut Build) -> Result<(), Fault> {
    let mut models = HashMap::new();
    for table in root.tables("models")? {
        add_placed_model(table, &mut models, build)?;
    }
    let shapes = root.tables("shapes")?;
    let mut wanted = Vec::new();
    for table in &shapes {
        table.allow(&[placement::KEYS, &["type", "scale", "material", "closing"]])?;
        wanted.push(table.get::<String>("material")?);
    }
    // A shape's misspelt material is the better error, as it also leaves a definition unused.
    let definitions = root.table("materials")?;
    let imported = build.draft.scene.iter::<Material>().map(|(_, material)| material.name.as_str());
    let known: Vec<_> = imported.chain(definitions.iter().flat_map(Table::keys)).collect();
    for (table, name) in shapes.iter().zip(&wanted) {
        if let Some(name) = name.as_deref().filter(|name| !known.contains(name)) {
            return Err(table.fault("material", unknown("material", name, known)));
        }
    }
    if let Some(definitions) = definitions {
        materials::apply(definitions, &wanted, build)?;
    }
    let mut meshes = HashMap::new();
    for (table, material) in shapes.into_iter().zip(wanted) {
        add_shape(table, material, &mut meshes, &mut build.draft)?;
    }
    definitions.map_or(Ok(()), |definitions| displacement::apply(definitions, build))
}

/// A model's file, scene and variant.
type Model = (PathBuf, Option<String>, Option<String>);

/// A model that is placed again shares the meshes and materials of the nodes in `models`.
fn add_placed_model(
    table: Table,
    models: &mut HashMap<Model, Vec<Handle<Node>>>,
    build: &mut Build,
) -> Result<(), Fault> {
    table.allow(&[placement::KEYS, &["file", "scene", "variant", "scale", "closing"]])?;
    let model = (build.path(table, "file")?, table.get("scene")?, table.get("variant")?);
    let Build { draft, options, .. } = build;
    let root = draft.scene.add(Node {
        transform: placement::transform(table)?,
        closing: placement::closing(table, &["scale"])?,
        ..Node::default()
    });
    // Each node of the model, and its copy for this placement.
    let mut copies = BTreeMap::new();
    if let Some(nodes) = models.get(&model) {
        for &node in nodes {
            let copy = draft.scene.get(node)?.clone();
            copies.insert(node, draft.scene.add(copy));
        }
        draft.animation.repeat_on(&copies);
    } else {
        let (path, scene, variant) = model.clone();
        let (before, earlier) = (Some(draft.scene.revision()), std::mem::take(&mut draft.warnings));
        table.blame(
            "file",
            draft.load(&path, &ImportOptions { scene, variant, ..options.clone() }),
        )?;
        for line in std::mem::replace(&mut draft.warnings, earlier).into_lines() {
            draft.warnings.add(format_args!("{}: {line}", path.display()));
        }
        copies.extend(draft.scene.edited_since::<Node>(before).map(|(node, _)| (node, node)));
        models.insert(model, copies.keys().copied().collect());
    }
    for &copy in copies.values() {
        let node = draft.scene.get_mut(copy)?;
        node.parent =
            Some(node.parent.and_then(|parent| copies.get(&parent).copied()).unwrap_or(root));
    }
    Ok(())
}

fn add_shape(
    table: Table,
    material: Option<String>,
    meshes: &mut HashMap<String, Handle<Mesh>>,
    Draft { scene, warnings, .. }: &mut Draft,
) -> Result<(), Fault> {
    let make = table.need("type", |table, key| table.choice(key, SHAPES))?;
    let name: String = table.need("type", Table::get)?;
    let mesh = *meshes.entry(name.clone()).or_insert_with(|| scene.add(make()));
    let named = scene.iter::<Material>().find(|(_, own)| Some(&own.name) == material.as_ref());
    let material =
        named.map(|(handle, _)| handle).unwrap_or_else(|| scene.add(Material::default()));
    if !scene.get(material)?.maps.is_empty() && scene.get(mesh)?.uvs(UvSet::First).is_none() {
        warnings.add(table.fault("material", format_args!("a {name} has no texture coordinates")));
    }
    scene.add(Node {
        name,
        transform: placement::transform(table)?,
        closing: placement::closing(table, &["scale"])?,
        ..Node::object(mesh, material)
    });
    Ok(())
}
