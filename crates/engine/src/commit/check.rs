//! Finding what is wrong with a scene before any of it is packed.

use std::fmt::Display;

use raywright_scene::{Material, Mesh, Node, Placed, Scene, SceneError, Texels, Texture};

use crate::Error;
use crate::heap::Heap;

/// The visible nodes, if the scene is valid.
pub fn scene(scene: &Scene) -> Result<Vec<Placed<'_>>, Error> {
    for (handle, material) in scene.iter::<Material>() {
        let textures =
            || material.maps.values().try_for_each(|map| scene.get(map.texture).map(drop));
        material.validate().and_then(|()| textures()).map_err(at(
            "material",
            &material.name,
            handle.index(),
        ))?;
    }
    let placed = scene
        .placed_nodes()
        .map_err(|cause| Error::Scene { place: "the hierarchy".into(), cause })?;
    for placed in &placed {
        node(scene, placed).map_err(at("node", &placed.node.name, placed.handle.index()))?;
    }
    size(scene, &placed)?;
    Ok(placed)
}

fn node(
    scene: &Scene,
    Placed { node, world_from_node, .. }: &Placed<'_>,
) -> Result<(), SceneError> {
    let Node { camera, object, .. } = node;
    if let Some(camera) = camera {
        camera.validate()?;
        if let Some(value) =
            world_from_node.to_cols_array().into_iter().find(|value| !value.is_finite())
        {
            return Err(SceneError::BadValue {
                name: "the camera's transform",
                value: value as f32,
                range: "finite",
            });
        }
    }
    if let Some(object) = object {
        let (expected, found) = (scene.get(object.mesh)?.material_count(), object.materials.len());
        if found < expected {
            return Err(SceneError::WrongLength { what: "materials", expected, found });
        }
        object.materials.iter().try_for_each(|&material| scene.get(material).map(drop))?;
    }
    Ok(())
}

/// Refuses a scene whose packed form might not fit the heap's addresses.
fn size(scene: &Scene, placed: &[Placed<'_>]) -> Result<(), Error> {
    // Generous numbers of quads for each thing, trees and mipmaps included.
    let meshes = scene
        .iter::<Mesh>()
        .map(|(_, mesh)| 3 * mesh.positions().len() + 12 * mesh.triangles().len());
    let textures = scene.iter::<Texture>().map(|(_, texture)| match texture.texels() {
        Texels::Bytes(texels, _) => texels.len() / 2,
        Texels::Floats(texels) => 2 * texels.len(),
    });
    let objects = placed.iter().filter_map(|placed| placed.node.object.as_ref()).map(|object| {
        let emits =
            object.materials.iter().any(|&material| scene.get(material).is_ok_and(Material::emits));
        let emitters = scene.get(object.mesh).map_or(0, |mesh| mesh.triangles().len());
        16 + if emits { 12 * emitters } else { 0 }
    });
    let environment = scene.environment().map(|environment| environment.texels().len());
    let quads = meshes
        .chain(textures)
        .chain(objects)
        .chain(environment)
        .map(|quads| quads as u64)
        .sum::<u64>();
    // Half is left for gaps, and for the old copies of what is being replaced.
    let limit = Heap::MAX_QUADS / 2;
    if quads > limit {
        return Err(Error::TooLarge {
            needed: 16 * quads,
            limit: 16 * limit,
            device: "the engine".into(),
        });
    }
    Ok(())
}

fn at(kind: &str, name: &str, index: impl Display) -> impl FnOnce(SceneError) -> Error {
    move |cause| {
        let place =
            if name.is_empty() { format!("{kind} {index}") } else { format!("{kind} {name:?}") };
        Error::Scene { place, cause }
    }
}
