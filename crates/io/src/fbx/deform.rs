//! Turns skins and blend shapes into deformers.

use std::collections::HashMap;

use glam::Vec3;
use raywright_scene::animation::{Deformer, Influence, Shift, Skin};
use raywright_scene::{Handle, Node};

use super::objects::Drawn;
use super::{affine, vector};
use crate::error::Fault;
use crate::limits;
use crate::mesh::Deformation;

/// For each blend channel's element: the nodes that it shapes, and its first morph target on each.
pub(super) type Targets = HashMap<u32, Vec<(Handle<Node>, usize)>>;

fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    (&mesh.blend_deformers).into_iter().flat_map(|own| &own.channels)
}

/// A channel has several if it passes through in-between shapes.
fn shapes(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendShape> {
    channels(mesh).flat_map(|own| &own.keyframes).map(|own| &*own.shape)
}

fn clusters(mesh: &ufbx::Mesh) -> impl Iterator<Item = (&ufbx::SkinCluster, &ufbx::Node)> {
    let all = (&mesh.skin_deformers).into_iter().take(1).flat_map(|skin| &skin.clusters);
    all.filter_map(|cluster| Some((cluster, cluster.bone_node.as_deref()?)))
}

pub(super) fn deforms(mesh: &ufbx::Mesh) -> bool {
    shapes(mesh).next().is_some() || clusters(mesh).next().is_some()
}

/// The number of its shifts and influences in the file.
pub(super) fn size(mesh: &ufbx::Mesh) -> usize {
    let influences = clusters(mesh).map(|(own, _)| own.vertices.len());
    shapes(mesh).map(|own| own.offset_vertices.len()).chain(influences).sum()
}

/// `sources` has the file's vertex for each of the mesh's.
pub(super) fn read(mesh: &ufbx::Mesh, sources: &[u32]) -> Result<Deformation, Fault> {
    let mut deformation = Deformation::default();
    if !deforms(mesh) {
        return Ok(deformation);
    }
    let mut all = vec![Vec::new(); mesh.vertices.len()];
    (0..).zip(sources).for_each(|(vertex, &source)| all[source as usize].push(vertex));
    // Exporters leave weights for vertices that have since been deleted.
    let copies = |source: u32| all.get(source as usize).map_or(&[][..], |own: &Vec<u32>| own);
    let moved = shapes(mesh).flat_map(|own| &own.offset_vertices);
    let moved = moved.chain(clusters(mesh).flat_map(|(own, _)| &own.vertices));
    limits::ANIMATION_VALUES.check(moved.map(|&source| copies(source).len()))?;

    for shape in shapes(mesh) {
        let mut shifts = Vec::new();
        for (index, (&source, &offset)) in
            shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate()
        {
            let weight = shape.offset_weights.get(index).copied().unwrap_or(1.0);
            let scaled = |offset| (vector(offset) * weight).as_vec3();
            let normal = shape.normal_offsets.get(index).copied().map_or(Vec3::ZERO, scaled);
            let shift = Shift { position: scaled(offset), normal, ..Shift::default() };
            shifts.extend(copies(source).iter().map(|&vertex| Shift { vertex, ..shift }));
        }
        deformation.targets.push(shifts);
    }
    for (joint, (cluster, _)) in (0..).zip(clusters(mesh)) {
        for (&source, &weight) in cluster.vertices.iter().zip(&cluster.weights) {
            let influence = |&vertex| Influence { vertex, joint, weight: weight as f32 };
            deformation.influences.extend(copies(source).iter().map(influence));
        }
    }
    Ok(deformation)
}

/// The deformer of the mesh that is drawn on `node`. Its channels are noted in `targets`.
pub(super) fn bind(
    mesh: &ufbx::Mesh,
    Drawn { mesh: handle, file_from_mesh, deformation, .. }: Drawn,
    node: Handle<Node>,
    nodes: &[Handle<Node>],
    targets: &mut Targets,
) -> Deformer {
    let mut weights = Vec::new();
    for channel in channels(mesh).filter(|own| !own.keyframes.is_empty()) {
        targets.entry(channel.element.element_id).or_default().push((node, weights.len()));
        weights.extend(shape_weights(channel, channel.weight));
    }
    let joint = |(cluster, bone): (&ufbx::SkinCluster, &ufbx::Node)| {
        (nodes[bone.element.typed_id as usize], affine(&cluster.geometry_to_bone) * file_from_mesh)
    };
    let joints = Vec::from_iter(clusters(mesh).map(joint));
    let Deformation { targets: shifts, influences } = deformation;
    let skin = (!joints.is_empty()).then_some(Skin { node, joints, influences });
    Deformer {
        mesh: handle,
        driver: node,
        targets: weights.into_iter().zip(shifts).collect(),
        skin,
    }
}

/// The weights of a channel at which a shape is whole, with its number, and 0 for none; in order.
pub(super) fn stops(channel: &ufbx::BlendChannel) -> Vec<(f64, Option<usize>)> {
    let shapes = channel.keyframes.iter().enumerate().map(|(n, own)| (own.target_weight, Some(n)));
    let mut stops = Vec::from_iter(shapes.filter(|stop| stop.0.is_finite()).chain([(0.0, None)]));
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    stops.dedup_by_key(|stop| stop.0);
    stops
}

/// The weight of each of a channel's shapes. It blends the two around `weight`, or the last two.
pub(super) fn shape_weights(channel: &ufbx::BlendChannel, weight: f64) -> Vec<f64> {
    let (stops, mut weights) = (stops(channel), vec![0.0; channel.keyframes.len()]);
    if stops.len() > 1 && weight.is_finite() {
        let next = stops.partition_point(|stop| stop.0 < weight).clamp(1, stops.len() - 1);
        let (from, to) = (stops[next - 1], stops[next]);
        let share = (weight - from.0) / (to.0 - from.0);
        from.1.into_iter().for_each(|shape| weights[shape] = 1.0 - share);
        to.1.into_iter().for_each(|shape| weights[shape] = share);
    }
    weights
}
