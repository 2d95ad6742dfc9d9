//! The committed place of each node, and finding the nodes that an edit moves.

use std::collections::{BTreeMap, HashSet};

use glam::DAffine3;
use raywright_scene::{Camera, Handle, Node, Place, Placed, Pose, Revision, Scene};

use super::records::{Slots, Users};
use crate::Error;

#[derive(Default)]
pub struct Hierarchy {
    nodes: Slots<Entry>,
    children: Users,
    /// The visible cameras with their places in the world, the first added first.
    pub cameras: BTreeMap<Handle<Node>, (Camera, DAffine3)>,
}

struct Entry {
    handle: Handle<Node>,
    parent: Option<Handle<Node>>,
    /// None while it is hidden.
    world: Option<Pose>,
    /// Whether it has moved, come or gone since it was first committed.
    is_restless: bool,
}

impl Hierarchy {
    pub fn world(&self, node: usize) -> Pose {
        self.nodes[node].world.expect("only visible nodes are placed")
    }

    pub fn is_restless(&self, node: usize) -> bool {
        self.nodes[node].is_restless
    }

    pub fn visible(&self) -> impl Iterator<Item = Handle<Node>> {
        self.nodes.iter().filter_map(|(_, entry)| entry.world.map(|_| entry.handle))
    }

    pub fn bytes(&self) -> usize {
        self.nodes.bytes()
    }

    fn entry(&self, node: Handle<Node>) -> Option<&Entry> {
        self.nodes.get(node.index()).filter(|entry| entry.handle == node)
    }

    /// The edited nodes, and the descendants of those that moved. This changes nothing.
    pub fn resolve<'a>(
        &self,
        scene: &'a Scene,
        since: Option<Revision>,
    ) -> Result<Vec<Place<'a>>, Error> {
        let known = |node: Handle<Node>| self.entry(node)?.world;
        let (mut affected, mut moved) = (Vec::new(), Vec::new());
        for (handle, node) in scene.edited_since::<Node>(since) {
            affected.push(handle);
            let stays = node.zip(self.entry(handle)).is_some_and(|(node, entry)| {
                let above =
                    node.parent.map_or(Some(Pose::default()), known).filter(|_| node.visible);
                node.parent == entry.parent
                    && above.map(|above| above.of_child(node)) == entry.world
            });
            if !stays && self.children.of(handle.index()).next().is_some() {
                moved.push(handle.index());
            }
        }
        let mut seen = HashSet::new();
        while let Some(parent) = moved.pop() {
            for child in self.children.of(parent).filter(|&child| seen.insert(child)) {
                affected.extend(
                    Some(self.nodes[child].handle).filter(|&handle| scene.get(handle).is_ok()),
                );
                moved.push(child);
            }
        }
        let places = scene.place_nodes(affected.into_iter(), known);
        places.map_err(|cause| Error::Scene { place: "the hierarchy".into(), cause })
    }

    /// Takes in one of the nodes that were resolved. Returns whether it moved, came or went, and whether
    /// a camera changed.
    pub fn apply(&mut self, scene: &Scene, &(handle, placed): &Place<'_>) -> (bool, bool) {
        let (index, world) = (handle.index(), placed.as_ref().map(Placed::pose));
        let old = self.nodes.slot(index).take();
        let old_camera =
            old.as_ref().and_then(|old| Some((old.handle, self.cameras.remove(&old.handle)?)));
        let camera =
            placed.and_then(|placed| Some((handle, (placed.node.camera?, placed.world_from_node))));
        self.cameras.extend(camera);

        let node = scene.get(handle).ok();
        let (old_parent, parent) =
            (old.as_ref().and_then(|old| old.parent), node.and_then(|node| node.parent));
        if old_parent != parent {
            old_parent.into_iter().for_each(|parent| self.children.remove(parent.index(), index));
            parent.into_iter().for_each(|parent| self.children.add(parent.index(), index));
        }
        let same = old.filter(|old| old.handle == handle);
        let moved = same.as_ref().is_none_or(|old| old.world != world);
        let is_restless = same.is_some_and(|old| old.is_restless || moved);
        *self.nodes.slot(index) = node.map(|_| Entry { handle, parent, world, is_restless });
        (moved, old_camera != camera || (moved && camera.is_some()))
    }
}
