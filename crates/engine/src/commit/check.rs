//! Finding what is wrong with a scene's edits before any of them is packed.

use std::collections::HashSet;
use std::fmt::Display;

use glam::DAffine3;
use raywright_scene::{
    Background, Batch, Handle, Material, Mesh, Node, Object, Place, Placed, Scene, SceneError,
    Texels, Texture,
};

use super::Committed;
use crate::Error;
use crate::heap::Heap;

// Generous numbers of quads, with trees and what the host keeps beside them.
const VERTEX_QUADS: u64 = 3;
const TRIANGLE_QUADS: u64 = 12;
const INSTANCE_QUADS: u64 = 16;
const EMITTER_QUADS: u64 = 48;

pub fn edits(state: &Committed, scene: &Scene, affected: &[Place<'_>]) -> Result<(), Error> {
    let (since, objects) = (state.revision, &state.objects);
    // Nodes that were not edited, but use something that was.
    let mut suspects = Vec::new();
    let mut growth = 0;
    for (handle, texture) in scene.edited_since::<Texture>(since) {
        let was_replaced = !texture.is_some_and(|texture| state.textures.follows(handle, texture));
        growth += texture.filter(|_| was_replaced).map_or(0, |texture| match texture.texels() {
            Texels::Bytes(texels, _) => texels.len() as u64 / 2,
            Texels::Floats(texels) => 2 * texels.len() as u64,
        });
        if was_replaced {
            let mut users = state
                .materials
                .using(handle)
                .filter_map(|user| Some((user, scene.get(user).ok()?)));
            users.try_for_each(|(handle, user)| material(scene, handle, user))?;
            for (mesh, own) in state
                .meshes
                .displaced
                .using(handle)
                .filter_map(|mesh| Some((mesh, scene.get(mesh).ok()?)))
            {
                displacement(scene, mesh, own)?;
            }
            let is_unedited = |&node: &Handle<Node>| affected.iter().all(|place| place.0 != node);
            for (handle, node) in state
                .lamps
                .using(handle)
                .filter(is_unedited)
                .filter_map(|node| Some((node, scene.get(node).ok()?)))
            {
                light(scene, node).map_err(at("node", &node.name, handle.index()))?;
            }
        }
    }
    for (handle, edited) in scene.edited_since::<Material>(since) {
        edited.map_or(Ok(()), |edited| material(scene, handle, edited))?;
        if !edited.is_some_and(|edited| state.materials.is_as_cheap(handle, edited)) {
            suspects.extend(objects.with_material(handle.index()));
        }
    }
    for (handle, mesh) in scene.edited_since::<Mesh>(since) {
        mesh.map_or(Ok(()), |mesh| displacement(scene, handle, mesh))?;
        if !mesh.is_some_and(|mesh| state.meshes.is_alike(handle, mesh)) {
            suspects.extend(objects.with_mesh(handle.index()));
            growth += mesh.map_or(0, |mesh| {
                VERTEX_QUADS * mesh.positions().len() as u64
                    + TRIANGLE_QUADS * mesh.triangles().len() as u64
            });
        }
    }
    for (handle, _) in scene.edited_since::<Batch>(since) {
        suspects.extend(objects.with_batch(handle.index()));
    }
    if scene.environment_edited_since(since) {
        growth += scene.environment().map_or(0, |environment| environment.texels().len() as u64);
    }

    let picture = || match scene.surroundings().background {
        Background::Picture(texture) => scene.get(texture).map(drop),
        _ => Ok(()),
    };
    let surroundings = scene.surroundings().validate().and_then(|()| picture());
    surroundings.map_err(|cause| Error::Scene { place: "the surroundings".into(), cause })?;

    let mut seen = HashSet::new();
    if !suspects.is_empty() {
        seen.extend(affected.iter().map(|(handle, _)| handle.index()));
    }
    let suspects =
        suspects.into_iter().filter(|&node| seen.insert(node)).map(|node| objects.handle(node));
    let unmoved = suspects.filter_map(|handle| Some((handle, scene.get(handle).ok()?)));
    let visible = affected.iter().filter_map(|(_, placed)| placed.as_ref());
    for placed in visible.clone() {
        camera(placed).and_then(|()| light(scene, placed.node)).map_err(at(
            "node",
            &placed.node.name,
            placed.handle.index(),
        ))?;
    }
    for (handle, node) in visible.map(|placed| (placed.handle, placed.node)).chain(unmoved) {
        let Node { name, object: Some(own), .. } = node else { continue };
        let (instances, each) = object(scene, own).map_err(at("node", name, handle.index()))?;
        let kept = if each == INSTANCE_QUADS { objects.count(handle.index()) } else { 0 };
        growth =
            growth.saturating_add((instances.saturating_sub(kept) as u64).saturating_mul(each));
    }
    let needed = growth.saturating_add(state.heap().quads().len() as u64);
    // The rest is left for trees that are built later.
    let limit = Heap::MAX_QUADS / 4 * 3;
    if needed > limit && growth > 0 {
        let needed = needed.saturating_mul(16);
        return Err(Error::TooLarge { needed, limit: 16 * limit, device: "the engine".into() });
    }
    Ok(())
}

fn material(scene: &Scene, handle: Handle<Material>, material: &Material) -> Result<(), Error> {
    let textures = || material.maps.values().try_for_each(|map| scene.get(map.texture).map(drop));
    material.validate().and_then(|()| textures()).map_err(at(
        "material",
        &material.name,
        handle.index(),
    ))
}

fn displacement(scene: &Scene, handle: Handle<Mesh>, mesh: &Mesh) -> Result<(), Error> {
    let texture = mesh.displacement().map(|own| scene.get(own.map.texture));
    texture.transpose().map(drop).map_err(at("mesh", "", handle.index()))
}

fn light(scene: &Scene, node: &Node) -> Result<(), SceneError> {
    let Some(light) = node.light else { return Ok(()) };
    light.texture.map_or(Ok(()), |texture| scene.get(texture).map(drop)).and(light.validate())
}

fn camera(Placed { node, world_from_node, closing, .. }: &Placed<'_>) -> Result<(), SceneError> {
    let Some(camera) = node.camera else { return Ok(()) };
    match closing
        .iter()
        .chain([world_from_node])
        .flat_map(DAffine3::to_cols_array)
        .find(|value| !value.is_finite())
    {
        Some(value) => Err(SceneError::BadValue {
            name: "the camera's transform",
            value: value as f32,
            range: "finite",
        }),
        None => camera.validate(),
    }
}

/// The object's number of instances, and the quads that each takes.
fn object(scene: &Scene, object: &Object) -> Result<(usize, u64), SceneError> {
    let mesh = scene.get(object.mesh)?;
    let (expected, found) = (mesh.material_count(), object.materials.len());
    if found < expected {
        return Err(SceneError::WrongLength { what: "materials", expected, found });
    }
    let emits =
        object.materials.iter().try_fold(false, |any, &own| Ok(any | scene.get(own)?.emits()))?;
    let instances = object.batch.map_or(Ok(1), |batch| scene.get(batch).map(Batch::count))?;
    Ok((
        instances,
        INSTANCE_QUADS + u64::from(emits) * EMITTER_QUADS * mesh.triangles().len() as u64,
    ))
}

fn at(kind: &str, name: &str, index: impl Display) -> impl FnOnce(SceneError) -> Error {
    move |cause| {
        let place =
            if name.is_empty() { format!("{kind} {index}") } else { format!("{kind} {name:?}") };
        Error::Scene { place, cause }
    }
}
