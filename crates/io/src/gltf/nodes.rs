//! Adds the hierarchy to the scene.

use std::collections::HashMap;

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use raywright_scene::animation::TransformParts;
use raywright_scene::{Handle, Node};

use super::hierarchy::Member;
use super::schema::{self, Document};
use super::{camera, light};
use crate::error::{At, Fault, refuse};
use crate::model::Draft;
use crate::names::abridged;

/// The nodes that were added, by their index in the file.
pub(super) type Handles = HashMap<usize, Handle<Node>>;

/// Adds the nodes with their cameras and lights, and nothing to draw yet.
pub(super) fn add(
    document: &Document,
    members: &[Member],
    draft: &mut Draft,
) -> Result<Handles, Fault> {
    let Draft { scene, warnings, cameras, .. } = draft;
    // Handles sort by age, so the oldest camera node is that of the file's first camera.
    let mut cameras_first: Vec<_> = members.iter().collect();
    cameras_first.sort_by_key(|member| member.node.camera.unwrap_or(usize::MAX));
    let mut handles = HashMap::with_capacity(members.len());
    for &Member { index, node, place, is_in_scene, .. } in cameras_first {
        if node.matrix.is_some_and(|m| DMat4::from_cols_array(&m).row(3) != DVec4::W) {
            warnings.add(format_args!("{place}: the matrix's last row is read as 0, 0, 0, 1"));
        }
        let camera = node.camera.filter(|_| is_in_scene);
        let light = node.extensions.punctual.as_ref().filter(|_| is_in_scene);
        let light = light.map(|own| light::convert(document, own.light, warnings));
        let handle = scene.add(Node {
            name: node.name.clone(),
            transform: transform(node).at(place)?,
            visible: node
                .extensions
                .visibility
                .as_ref()
                .and_then(|own| own.visible)
                .unwrap_or(true),
            camera: camera.map(|index| camera::convert(document, index)).transpose().at(place)?,
            light: light.transpose().at(place)?,
            ..Node::default()
        });
        cameras
            .extend(camera.map(|index| (handle, abridged(&document.cameras[index].name).into())));
        handles.insert(index, handle);
    }
    for member in members {
        scene.get_mut(handles[&member.index])?.parent = member.parent.map(|index| handles[&index]);
    }
    Ok(handles)
}

pub(super) fn transform(node: &schema::Node) -> Result<DAffine3, Fault> {
    if let Some(matrix) = &node.matrix {
        let column = |index: usize| DVec3::from_slice(&matrix[4 * index..]);
        return Ok(DAffine3::from_cols(column(0), column(1), column(2), column(3)));
    }
    let (scale, rotation, translation) = parts(node)?;
    Ok(DAffine3::from_scale_rotation_translation(scale, rotation, translation))
}

/// Of a node without a matrix.
pub(super) fn parts(node: &schema::Node) -> Result<TransformParts, Fault> {
    // Files round their quaternions, which would scale and shear a little.
    let Some(rotation) = node.rotation.map_or(DVec4::W, DVec4::from).try_normalize() else {
        refuse!("the rotation is not a unit quaternion");
    };
    Ok((
        node.scale.map_or(DVec3::ONE, DVec3::from),
        DQuat::from_vec4(rotation),
        node.translation.into(),
    ))
}
