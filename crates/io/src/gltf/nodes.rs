//! Adds the hierarchy to the scene.

use std::collections::HashMap;

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use raywright_scene::{Node, Scene};

use super::hierarchy::Member;
use super::objects::Objects;
use super::schema::{self, Document};
use super::{camera, light};
use crate::error::{At, Fault, refuse};
use crate::limits;
use crate::warnings::Warnings;

pub(super) fn add(
    document: &Document,
    members: &[Member],
    objects: &Objects,
    scene: &mut Scene,
    warnings: &mut Warnings,
) -> Result<(), Fault> {
    let objects_of = |member: &Member| member.node.mesh.map_or(&[][..], |mesh| &objects[&mesh]);
    limits::OBJECTS.check(members.iter().map(|member| objects_of(member).len()))?;

    // Handles sort by age, so the oldest camera node is that of the file's first camera.
    let mut cameras_first: Vec<_> = members.iter().collect();
    cameras_first.sort_by_key(|member| member.node.camera.unwrap_or(usize::MAX));
    let mut handles = HashMap::with_capacity(members.len());
    for member in cameras_first {
        let Member { node, place, .. } = member;
        if node.matrix.is_some_and(|m| DMat4::from_cols_array(&m).row(3) != DVec4::W) {
            warnings.add(format_args!("{place}: the matrix's last row is read as 0, 0, 0, 1"));
        }
        let camera = node.camera.map(|index| camera::convert(document, index));
        let light = node.extensions.punctual.as_ref();
        let light = light.map(|own| light::convert(document, own.light, warnings));
        let (sole, several) = match objects_of(member) {
            [sole] => (Some(sole.clone()), &[][..]),
            several => (None, several),
        };
        let handle = scene.add(Node {
            name: node.name.clone(),
            transform: transform(node).at(place)?,
            camera: camera.transpose().at(place)?,
            light: light.transpose().at(place)?,
            object: sole,
            ..Node::default()
        });
        for object in several {
            let object = Some(object.clone());
            scene.add(Node { parent: Some(handle), object, ..Node::default() });
        }
        handles.insert(member.index, handle);
    }
    for member in members {
        scene.get_mut(handles[&member.index])?.parent = member.parent.map(|index| handles[&index]);
    }
    Ok(())
}

fn transform(node: &schema::Node) -> Result<DAffine3, Fault> {
    if let Some(matrix) = &node.matrix {
        let column = |index: usize| DVec3::from_slice(&matrix[4 * index..]);
        return Ok(DAffine3::from_cols(column(0), column(1), column(2), column(3)));
    }
    // Files round their quaternions, which would scale and shear a little.
    let Some(rotation) = node.rotation.map_or(DVec4::W, DVec4::from).try_normalize() else {
        refuse!("the rotation is not a unit quaternion");
    };
    Ok(DAffine3::from_scale_rotation_translation(
        node.scale.map_or(DVec3::ONE, DVec3::from),
        DQuat::from_vec4(rotation),
        node.translation.into(),
    ))
}
