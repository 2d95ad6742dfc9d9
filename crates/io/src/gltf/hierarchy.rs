//! Checks that the nodes form trees, and lists those of one scene.

use std::collections::BTreeSet;

use glam::DAffine3;

use super::nodes;
use super::schema::{Document, Node, Place, Scene};
use crate::error::{At, Fault, refuse};
use crate::limits;
use crate::warnings::Warnings;

/// A node of the scene.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub(super) index: usize,
    pub(super) parent: Option<usize>,
    pub(super) node: &'a Node,
    pub(super) place: Place<'a>,
    /// Whether neither it nor an ancestor is hidden.
    pub(super) is_shown: bool,
    /// At rest.
    pub(super) world_from_node: DAffine3,
    /// Nodes from outside the scene are there to carry its skins.
    pub(super) is_in_scene: bool,
}

impl Member<'_> {
    pub(super) fn is_mirrored(&self) -> bool {
        self.world_from_node.matrix3.determinant() < 0.0
    }

    pub(super) fn mesh(&self) -> Option<usize> {
        self.node.mesh.filter(|_| self.is_in_scene)
    }
}

/// The nodes of the `wanted` scene, or of the one that the file names, or else of its first, depth first.
pub(super) fn members<'a>(
    document: &'a Document,
    wanted: Option<usize>,
    warnings: &mut Warnings,
) -> Result<Vec<Member<'a>>, Fault> {
    let parents = parents(document)?;
    let roots: Vec<_> = (0..parents.len()).filter(|&index| parents[index].is_none()).collect();
    let everything = walk(document, &parents, &roots)?;
    if everything.len() < parents.len() {
        // With one parent each, the nodes that no root reaches hang from a cycle.
        let mut reached = vec![false; parents.len()];
        everything.iter().for_each(|member| reached[member.index] = true);
        let start = reached.iter().position(|reached| !reached);
        let on_cycle = (0..parents.len()).fold(start, |node, _| parents[node?]);
        refuse!("{} is its own ancestor", document.get::<Node>(on_cycle.unwrap_or_default())?.1);
    }
    if document.scene.is_none() && document.scenes.is_empty() {
        warnings.add("the file has no scene, so all of its nodes are shown");
        return Ok(everything);
    }
    let (scene, place) = document.get::<Scene>(wanted.or(document.scene).unwrap_or(0))?;
    if document.scenes.len() > 1 && wanted.is_none() {
        warnings.add(format_args!("of {} scenes, only {place} is shown", document.scenes.len()));
    }
    let mut listed = vec![false; parents.len()];
    for &root in &scene.nodes {
        let (_, root_place) = document.get::<Node>(root).at(place)?;
        if parents[root].is_some() || std::mem::replace(&mut listed[root], true) {
            refuse!("{place}: {root_place} is listed twice, or is another node's child");
        }
    }
    let mut members = walk(document, &parents, &scene.nodes)?;
    members.iter().for_each(|member| listed[member.index] = true);
    let mut needed = vec![false; parents.len()];
    let skins = BTreeSet::from_iter(members.iter().filter_map(|member| member.node.skin));
    for skin in skins.into_iter().filter_map(|index| document.skins.get(index)) {
        for &joint in skin.joints.iter().filter(|&&joint| listed.get(joint) == Some(&false)) {
            let mut next = Some(joint);
            while let Some(node) = next.filter(|&node| !std::mem::replace(&mut needed[node], true))
            {
                next = parents[node];
            }
        }
    }
    let outside = everything.into_iter().filter(|member| needed[member.index]);
    members.extend(outside.map(|member| Member { is_in_scene: false, ..member }));
    Ok(members)
}

fn parents(document: &Document) -> Result<Vec<Option<usize>>, Fault> {
    let mut parents = vec![None; document.nodes.len()];
    for index in 0..parents.len() {
        let (node, place) = document.get::<Node>(index)?;
        for &child in &node.children {
            let (_, child_place) = document.get::<Node>(child).at(place)?;
            if let Some(other) = parents[child].replace(index) {
                refuse!("{child_place} has two parents: nodes[{other}] and nodes[{index}]");
            }
        }
    }
    Ok(parents)
}

/// Keeps its own stack, so that depth costs none of the thread's.
fn walk<'a>(
    document: &'a Document,
    parents: &[Option<usize>],
    roots: &[usize],
) -> Result<Vec<Member<'a>>, Fault> {
    let mut members = Vec::new();
    let mut stack =
        Vec::from_iter(roots.iter().rev().map(|&root| (root, 1, true, DAffine3::IDENTITY)));
    while let Some((index, depth, is_shown, world_from_parent)) = stack.pop() {
        let (node, place) = document.get::<Node>(index)?;
        limits::NODE_DEPTH.check([depth]).at(place)?;
        let is_shown = is_shown
            && node.extensions.visibility.as_ref().and_then(|own| own.visible) != Some(false);
        let world_from_node = world_from_parent * nodes::transform(node).unwrap_or_default();
        members.push(Member {
            index,
            parent: parents[index],
            node,
            place,
            is_shown,
            world_from_node,
            is_in_scene: true,
        });
        stack.extend(
            node.children.iter().rev().map(|&child| (child, depth + 1, is_shown, world_from_node)),
        );
    }
    Ok(members)
}
