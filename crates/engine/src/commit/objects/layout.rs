//! Placing all objects anew: choosing render space, and the objects to flatten.

use std::collections::BTreeMap;

use raywright_scene::{Batch, Handle, Mesh, Object};

use super::flat::{Flat, Member};
use super::{Edits, Objects, Site};
use crate::accel::{Aabb, Top};
use crate::commit::Space;
use crate::commit::meshes::Meshes;
use crate::workshop::Workshop;

/// The most triangles that flattening may add by copying shared meshes.
const COPY_BUDGET: usize = 1 << 17;

/// The instances of a batch that stand for it when render space is chosen.
const SAMPLED_INSTANCES: usize = 256;

impl Objects {
    /// Whether `edits` bring the first objects, or so much that laying out all costs little more.
    pub(super) fn needs_layout(&self, site: &Site<'_>, edits: &Edits<'_>) -> bool {
        let shown =
            || edits.nodes.iter().filter_map(|&(handle, object, _)| Some((handle, object?)));
        if edits.rebuild || self.traced_bounds().is_none() {
            let has_batches = site.scene.edited_since::<Batch>(site.since).next().is_some();
            return edits.rebuild
                || has_batches
                || shown().next().is_some()
                || edits.meshes.iter().any(|own| own.moved);
        }
        let is_fresh = |object: &Object| {
            let mesh = site.meshes.get(object.mesh);
            object.batch.is_none()
                && !mesh.is_restless
                && mesh.traced.is_none()
                && self.with_mesh(object.mesh.index()).next().is_none()
        };
        let fresh = shown()
            .filter(|(_, object)| is_fresh(object))
            .filter_map(|(_, object)| site.scene.get(object.mesh).ok());
        let (objects, triangles) =
            fresh.fold((0, 0), |(objects, sum), mesh| (objects + 1, sum + mesh.triangles().len()));
        // One object gains nothing from being flattened, since nothing of it overlaps another.
        objects > 1
            && 2 * triangles
                > self.flat.as_ref().map_or(0, Flat::size) + self.placed + self.top.len()
    }

    pub(super) fn lay_out(&mut self, site: &mut Site<'_>) {
        for node in Vec::from_iter(self.placements.iter().map(|(node, _)| node)) {
            self.release(site, node);
        }
        self.flat.take().into_iter().for_each(|flat| flat.free(&mut site.shop.heap));
        std::mem::replace(&mut self.top, Top::new(site.shop.format)).free(&mut site.shop.heap);
        site.lighting.remove_all(&mut site.shop.heap);

        let (scene, mut visible) = (site.scene, Vec::from_iter(site.hierarchy.visible()));
        visible.sort_unstable();
        let objects = visible
            .into_iter()
            .filter_map(|handle| Some((handle, scene.get(handle).ok()?.object.as_ref()?)));
        objects.for_each(|(handle, object)| self.add(site, handle, object));
        self.space = self.fitting_space(site);
        let is_still =
            |node, mesh| !site.hierarchy.is_restless(node) && !site.meshes.get(mesh).is_restless;
        let members = self.choose_members(site.meshes, is_still);
        self.finish(site);
        (self.flat, self.loosened) = (Flat::new(site.shop, &members), 0);
        self.anchor = self.focus(site);
        site.shop.heap.keep_room();
    }

    fn fitting_space(&self, site: &Site<'_>) -> Space {
        let mut boxes = Vec::new();
        for (node, placement) in self.placements.iter() {
            let (source, bounds) = (
                self.source((site.scene, site.hierarchy, site.meshes), node),
                site.meshes.get(self.looks.get(placement.look).mesh).bounds,
            );
            let sampled =
                (0..placement.count).step_by(placement.count.div_ceil(SAMPLED_INSTANCES).max(1));
            boxes.extend(
                sampled.filter_map(|index| bounds?.transformed(source.world_from_instance(index))),
            );
        }
        Space::fitting(&boxes, site.eye())
    }

    /// The triangles that flattening again would go through, if enough are loose for it to pay.
    pub fn flattening_cost(&self) -> Option<usize> {
        let flat = self.flat.as_ref().map_or(0, Flat::size);
        (16 * self.loosened > flat).then_some(flat.max(self.loosened) + self.placed)
    }

    /// Flattens all that can be, whether it has moved or not. The picture stays the same.
    pub fn flatten(&mut self, shop: &mut Workshop, meshes: &Meshes) {
        self.flat.take().into_iter().for_each(|flat| flat.free(&mut shop.heap));
        let members = self.choose_members(meshes, |_, _| true);
        self.top.update(
            shop,
            members.len(),
            members.iter().map(|member| (member.address, Aabb::INVALID)),
        );
        (self.flat, self.loosened) = (Flat::new(shop, &members), 0);
    }

    /// Numbers the objects to flatten: those that already are, and then those whose copies cost least.
    fn choose_members(
        &mut self,
        meshes: &Meshes,
        is_still: impl Fn(usize, Handle<Mesh>) -> bool,
    ) -> Vec<Member> {
        let mut uses = BTreeMap::<_, Vec<usize>>::new();
        for (node, placement) in self.placements.iter() {
            let mesh = self.looks.get(placement.look).mesh;
            if placement.batch.is_none() && !placement.moves && is_still(node, mesh) {
                uses.entry(mesh).or_default().push(node);
            }
        }
        let mut groups =
            Vec::from_iter(uses.into_iter().map(|(mesh, nodes)| {
                ((nodes.len() - 1) * meshes.get(mesh).triangles, mesh, nodes)
            }));
        groups.sort_by_key(|&(copies, ..)| copies);
        let (mut members, mut spent) = (Vec::new(), 0);
        for (copies, mesh, nodes) in groups {
            spent += copies;
            for node in nodes {
                let (placement, mesh) = (&mut self.placements[node], meshes.get(mesh));
                if spent <= COPY_BUDGET || placement.member.is_some() {
                    placement.member = Some(members.len());
                    members.push(Member {
                        address: placement.records.address(0),
                        triangles: mesh.triangles as u32,
                        bounds: mesh.bounds,
                    });
                }
            }
        }
        members
    }
}
