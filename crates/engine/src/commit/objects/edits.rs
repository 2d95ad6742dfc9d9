//! From a scene's edits to tasks on the placements that they touch.

use raywright_scene::{Batch, BatchChange, Handle, Node, Object};

use super::{ALL, Objects, Placement, Site, Task, stride};
use crate::commit::{materials, meshes};
use crate::heap::Slab;

/// What the rest of a commit found.
pub struct Edits<'a> {
    /// Nodes that may have changed: the object that each shows, and whether it has moved.
    pub nodes: Vec<(Handle<Node>, Option<&'a Object>, bool)>,
    pub meshes: Vec<meshes::Change>,
    pub materials: materials::Changes,
    /// Whether all trees are to be built again.
    pub rebuild: bool,
}

impl Objects {
    /// Returns whether anything changed.
    pub(super) fn follow(&mut self, site: &mut Site<'_>, edits: &Edits<'_>) -> bool {
        let mut changed = false;
        for &(handle, object, moved) in &edits.nodes {
            changed |= self.follow_node(site, handle, object, moved);
        }
        for (handle, batch) in site.scene.edited_since::<Batch>(site.since) {
            for node in Vec::from_iter(self.by_batch.of(handle.index())) {
                // It gets other records if its instances start or stop moving.
                let owner = self.handle(node);
                let object = site.scene.get(owner).ok().and_then(|own| own.object.as_ref());
                changed |= self.follow_node(site, owner, object, false);
                changed |= batch.is_some_and(|batch| self.follow_batch(site, node, batch));
            }
        }
        for change in &edits.meshes {
            self.follow_mesh(site, change);
        }
        for &material in &edits.materials.coverage {
            self.looks.material_changed(material);
            Vec::from_iter(self.with_material(material))
                .into_iter()
                .for_each(|node| self.retag(node));
        }
        for &(material, rescans) in &edits.materials.emission {
            let task = if rescans { Task::Relight } else { Task::Remeasure };
            self.tasks
                .extend(self.looks.nodes_with_material(material).map(|node| (node, task.clone())));
        }
        changed
    }

    fn follow_node(
        &mut self,
        site: &mut Site<'_>,
        handle: Handle<Node>,
        object: Option<&Object>,
        moved: bool,
    ) -> bool {
        let node = handle.index();
        let kept = self.placements.get(node).zip(object).filter(|(old, object)| {
            old.handle == handle
                && old.batch.map(|(batch, _)| batch) == object.batch
                && old.moves == site.moves(node, object)
        });
        let Some((old, object)) = kept else {
            let removed = self.remove(site, node);
            return object.map(|object| self.add(site, handle, object)).is_some() || removed;
        };
        let (old_id, old) = (old.look, self.looks.get(old.look));
        let (moved, repainted) = (
            moved || old.mesh != object.mesh,
            old.mesh != object.mesh || old.materials != object.materials,
        );
        if moved {
            self.evict(node);
            self.tasks.push((node, Task::Place(ALL)));
        }
        if repainted {
            self.placements[node].look = self.looks.acquire(&mut site.shop.heap, object, node);
            self.looks.release(&mut site.shop.heap, old_id, node);
            // An opaque triangle that is still tagged as a cutout is only slower.
            if object.materials.iter().any(|&own| site.materials.is_cutout(own)) {
                self.retag(node);
            }
            self.tasks.extend([(node, Task::Paint(ALL)), (node, Task::Relight)]);
        }
        moved || repainted
    }

    fn follow_batch(&mut self, site: &mut Site<'_>, node: usize, batch: &Batch) -> bool {
        let (before, resized) = (self.tasks.len(), self.count(node) != batch.count());
        self.resize(site, node, batch.count());
        let Some((_, mark)) = &mut self.placements[node].batch else { return resized };
        let Some(changes) = batch.changes_since(std::mem::replace(mark, batch.mark())) else {
            self.tasks.push((node, Task::Place(ALL)));
            return true;
        };
        let drawn = |range: &std::ops::Range<usize>| range.start < range.end.min(batch.count());
        self.tasks.extend(changes.filter_map(|change| match change {
            BatchChange::Transforms(range) => drawn(&range).then_some((node, Task::Place(range))),
            BatchChange::Colors(range) => drawn(&range).then_some((node, Task::Paint(range))),
        }));
        resized || self.tasks.len() > before
    }

    fn follow_mesh(&mut self, site: &Site<'_>, change: &meshes::Change) {
        if change.repacked {
            self.looks.mesh_changed(change.mesh);
        }
        if !(change.moved || change.repainted || change.remapped) {
            return;
        }
        for node in Vec::from_iter(self.with_mesh(change.mesh)) {
            if change.moved {
                self.touch(node, ALL);
            }
            if change.moved && (self.evict(node) || change.resized) {
                self.tasks.push((node, Task::Bound));
            }
            let materials = &self.looks.get(self.placements[node].look).materials;
            let has_map = materials.iter().any(|&own| site.materials.has_emission_map(own));
            if (change.moved || change.repainted)
                && materials.iter().any(|&own| site.materials.is_cutout(own))
            {
                self.retag(node);
            }
            if change.repainted || change.repacked || (change.remapped && has_map) {
                self.tasks.push((node, Task::Relight));
            } else if change.moved && self.placements[node].is_lit {
                self.tasks.push((node, Task::Remeasure));
            }
        }
    }

    pub(super) fn add(&mut self, site: &mut Site<'_>, handle: Handle<Node>, object: &Object) {
        let node = handle.index();
        let batch = object.batch.and_then(|batch| Some((batch, site.scene.get(batch).ok()?)));
        batch.into_iter().for_each(|(batch, _)| self.by_batch.add(batch.index(), node));
        let moves = site.moves(node, object);
        self.moving += usize::from(moves);
        *self.placements.slot(node) = Some(Placement {
            moves,
            handle,
            look: self.looks.acquire(&mut site.shop.heap, object, node),
            batch: batch.map(|(handle, batch)| (handle, batch.mark())),
            records: Slab::new(stride(moves)),
            count: 0,
            member: None,
            is_lit: false,
        });
        self.placed += 1;
        self.loosened +=
            if batch.is_none() && !moves { site.meshes.get(object.mesh).triangles } else { 0 };
        self.resize(site, node, batch.map_or(1, |(_, batch)| batch.count()));
    }

    /// Returns whether the node had a placement.
    fn remove(&mut self, site: &mut Site<'_>, node: usize) -> bool {
        if self.placements.get(node).is_some() && !self.evict(node) {
            self.resize(site, node, 0);
        }
        let Some(placement) = self.placements.get(node) else { return false };
        (0..placement.count as u32).for_each(|index| {
            site.lighting.remove(&mut site.shop.heap, placement.records.address(index))
        });
        self.release(site, node);
        true
    }

    /// Frees a placement that no tree refers to any more.
    pub(super) fn release(&mut self, site: &mut Site<'_>, node: usize) {
        let Some(mut placement) = self.placements.slot(node).take() else { return };
        self.touched.extend(placement.records.spans(0..placement.count as u32));
        for address in placement.records.clear(&mut site.shop.heap) {
            self.owners.remove(&address);
        }
        placement
            .batch
            .into_iter()
            .for_each(|(batch, _)| self.by_batch.remove(batch.index(), node));
        self.looks.release(&mut site.shop.heap, placement.look, node);
        self.placed -= 1;
        self.moving -= usize::from(placement.moves);
        self.is_reshaped = true;
    }

    fn resize(&mut self, site: &mut Site<'_>, node: usize, count: usize) {
        self.touch(node, count..usize::MAX);
        let placement = &mut self.placements[node];
        let before = std::mem::replace(&mut placement.count, count);
        for address in (count..before).map(|index| placement.records.address(index as u32)) {
            self.gone.push(address);
            if placement.is_lit {
                site.lighting.remove(&mut site.shop.heap, address);
            }
        }
        if let Some((first, address)) = placement.records.reserve(&mut site.shop.heap, count) {
            self.owners.insert(address, (node as u32, first));
        }
        self.tasks.extend((before < count).then_some((node, Task::Place(before..count))));
    }

    /// Takes a node's triangles out of the flat tree, and says whether they were there.
    fn evict(&mut self, node: usize) -> bool {
        let member = self.placements[node].member.take();
        if let Some((member, flat)) = member.zip(self.flat.as_mut()) {
            self.loosened += flat.evict(member);
        }
        member.is_some()
    }

    fn retag(&mut self, node: usize) {
        self.touch(node, ALL);
        self.placements[node]
            .member
            .zip(self.flat.as_mut())
            .into_iter()
            .for_each(|(member, flat)| flat.retag(member));
    }
}
