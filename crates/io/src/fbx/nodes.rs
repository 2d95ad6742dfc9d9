//! Adds the hierarchy, under a root that converts the file's units and axes.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat};
use raywright_scene::{Handle, Node, look_at};

use super::{affine, camera, light, place, vector};
use crate::error::{At, Fault};
use crate::model::Draft;

/// Returns the scene's node for each of the file's.
pub(super) fn add(file: &ufbx::Scene, draft: &mut Draft) -> Result<Vec<Handle<Node>>, Fault> {
    // Cameras look down +X and lights down -Y, so each gets a child node that is turned.
    let mut turned = Vec::new();
    for node in &file.nodes {
        let Some(own) = &node.camera else { continue };
        let Some(camera) = camera::convert(own, node, &mut draft.warnings) else { continue };
        let camera =
            Node { camera: Some(camera), ..holder(node, DAffine3::from_rotation_y(-FRAC_PI_2)) };
        let handle = draft.scene.add(camera);
        draft.cameras.push((handle, own.element.name.to_string()));
        turned.push((handle, node));
    }
    for node in &file.nodes {
        let Some(own) = node.light.as_ref().filter(|own| own.cast_light) else { continue };
        let light = light::convert(file, own, node, &mut draft.warnings);
        light.validate().at(place("light", &node.element))?;
        let light =
            Node { light: Some(light), ..holder(node, DAffine3::from_rotation_x(-FRAC_PI_2)) };
        turned.push((draft.scene.add(light), node));
    }

    let mut handles = Vec::new();
    for node in &file.nodes {
        let ufbx::Transform { translation, rotation: q, scale } = node.local_transform;
        let parts = (vector(scale), DQuat::from_xyzw(q.x, q.y, q.z, q.w), vector(translation));
        let transform = affine(&node.node_to_parent);
        if !transform.is_finite() {
            let place = place("node", &node.element);
            draft.warnings.add(format_args!("{place} is left out: its transform is not finite"));
        }
        let (name, visible) =
            (node.element.name.to_string(), node.visible && transform.is_finite());
        let handle = draft.scene.add(Node { name, transform, visible, ..Node::default() });
        draft.animation.set_rest(handle, parts);
        handles.push(handle);
    }
    let handle = |node: &ufbx::Node| handles[node.element.typed_id as usize];
    for node in &file.nodes {
        draft.scene.get_mut(handle(node))?.parent = node.parent.as_deref().map(handle);
    }
    for (child, node) in turned {
        draft.scene.get_mut(child)?.parent = Some(handle(node));
    }
    let layers = file.display_layers.iter().filter(|layer| !layer.visible);
    let groups = file.lod_groups.iter().flat_map(|group| &group.element.instances);
    let coarser_levels = groups.flat_map(|node| (&node.children).into_iter().skip(1));
    for node in layers.flat_map(|layer| &layer.nodes).chain(coarser_levels) {
        draft.scene.get_mut(handle(node))?.visible = false;
    }
    Ok(handles)
}

/// The child of `node` for its camera or light: turned by `turn`, or towards its target as that rests.
fn holder(node: &ufbx::Node, turn: DAffine3) -> Node {
    let target = node.element.connections_dst.iter().find(|own| own.dst_prop == "LookAtProperty");
    let aimed = target.and_then(|own| ufbx::as_node(&own.src)).map(|target| {
        let world = affine(&node.node_to_world);
        world.inverse() * look_at(world.translation, affine(&target.node_to_world).translation)
    });
    let transform = aimed.filter(DAffine3::is_finite).unwrap_or(turn);
    Node { name: node.element.name.to_string(), transform, ..Node::default() }
}
