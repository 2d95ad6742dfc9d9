//! Checks that the nodes form trees, and lists those of the default scene.

use super::schema::{Document, Node, Place, Scene};
use crate::error::{At, Fault, refuse};
use crate::warnings::Warnings;

/// A node of the scene.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub(super) index: usize,
    pub(super) parent: Option<usize>,
    pub(super) node: &'a Node,
    pub(super) place: Place<'a>,
}

/// The nodes of the scene that the file names, or else of its first, depth first.
pub(super) fn default_scene<'a>(
    document: &'a Document,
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
    let (scene, place) = document.get::<Scene>(document.scene.unwrap_or(0))?;
    if document.scenes.len() > 1 {
        warnings.add(format_args!("of {} scenes, only {place} is shown", document.scenes.len()));
    }
    let mut listed = vec![false; parents.len()];
    for &root in &scene.nodes {
        let (_, root_place) = document.get::<Node>(root).at(place)?;
        if parents[root].is_some() || std::mem::replace(&mut listed[root], true) {
            refuse!("{place}: {root_place} is listed twice, or is another node's child");
        }
    }
    walk(document, &parents, &scene.nodes)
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
    let mut stack: Vec<usize> = roots.iter().rev().copied().collect();
    while let Some(index) = stack.pop() {
        let (node, place) = document.get::<Node>(index)?;
        members.push(Member { index, parent: parents[index], node, place });
        stack.extend(node.children.iter().rev());
    }
    Ok(members)
}
