//! The tree of flattened objects' triangles, in render space.

use glam::DAffine3;
use raywright_kernel::geometry::intersect::CUTOUT;
use raywright_scene::Scene;

use super::looks::Looks;
use crate::accel::{LeafIndex, Plan, Tree, Triangle};
use crate::commit::materials::Materials;
use crate::commit::space::{Bounds, HORIZON};
use crate::heap::Heap;
use crate::workshop::Workshop;

/// An object in the tree.
#[derive(Clone, Copy)]
pub struct Member {
    pub address: u32,
    pub look: usize,
    pub transform: DAffine3,
    pub bounds: Bounds,
}

pub struct Flat {
    pub tree: Tree,
    /// Of the members that it was built with, even those so far out that their triangles collapsed.
    pub bounds: Bounds,
    /// None for those that have left.
    members: Vec<Option<Member>>,
    remaining: usize,
    /// Each item's member, and its triangle there.
    sources: Vec<(u32, u32)>,
    by_member: LeafIndex,
    stale: Vec<usize>,
}

/// What a member's triangles are read from.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub scene: &'a Scene,
    pub looks: &'a Looks,
    pub materials: &'a Materials,
}

impl Reader<'_> {
    fn triangle(self, members: &[Option<Member>], (member, index): (u32, u32)) -> Option<Triangle> {
        let Member { address, look, transform, .. } = members[member as usize].as_ref()?;
        let look = self.looks.get(*look);
        let mesh = self.scene.get(look.mesh).ok()?;
        let corners = mesh
            .corners(index as usize)
            .map(|corner| transform.transform_point3(corner.as_dvec3()).as_vec3());
        let is_cutout =
            self.materials.is_cutout(look.materials[mesh.face_material(index as usize)]);
        let is_near = corners.iter().all(|corner| corner.abs().element_sum() < HORIZON as f32);
        Triangle::new(corners, index, if is_cutout { address | CUTOUT } else { *address })
            .filter(|_| is_near)
    }
}

impl Flat {
    /// None if no member has a triangle that can be hit.
    pub fn new(shop: &mut Workshop, reader: Reader<'_>, members: Vec<Member>) -> Option<Self> {
        let mut sources = Vec::new();
        for (number, member) in (0..).zip(&members) {
            let mesh = reader.scene.get(reader.looks.get(member.look).mesh).ok()?;
            sources.extend((0..mesh.triangles().len() as u32).map(|index| (number, index)));
        }
        let bounds = members.iter().map(|member| member.bounds).reduce(Bounds::join)?;
        let members = Vec::from_iter(members.into_iter().map(Some));
        let triangle = |item: u32| reader.triangle(&members, sources[item as usize]);
        let tree = Plan::new(shop.format, shop.quality, sources.len() as u32, triangle)?
            .store(shop, triangle);
        let by_member = LeafIndex::new(&tree, members.len(), |item| [sources[item as usize].0]);
        Some(Self {
            tree,
            bounds,
            remaining: members.len(),
            members,
            sources,
            by_member,
            stale: Vec::new(),
        })
    }

    /// The triangles that it was built over.
    pub fn size(&self) -> usize {
        self.sources.len()
    }

    pub fn bytes(&self) -> usize {
        self.tree.bytes()
            + self.by_member.bytes()
            + size_of_val(&self.sources[..])
            + size_of_val(&self.members[..])
    }

    pub fn evict(&mut self, member: usize) {
        self.members[member] = None;
        self.remaining -= 1;
        self.stale.push(member);
    }

    /// Gives a member another look of the same mesh. With `retag`, its cutouts may have changed.
    pub fn repaint(&mut self, member: usize, look: usize, retag: bool) {
        self.members[member].iter_mut().for_each(|member| member.look = look);
        self.stale.extend(retag.then_some(member));
    }

    /// Completes the edits. None once all members have left.
    pub fn settle(mut self, shop: &mut Workshop, reader: Reader<'_>) -> Option<Self> {
        if self.remaining == 0 {
            self.free(&mut shop.heap);
            return None;
        }
        if !self.stale.is_empty() {
            let leaves =
                self.by_member.leaves(self.stale.drain(..).map(|member| member..member + 1));
            // Triangles only ever leave it, so it cannot wear.
            self.tree.refit(shop, &leaves, |item| {
                reader.triangle(&self.members, self.sources[item as usize])
            });
        }
        Some(self)
    }

    pub fn free(self, heap: &mut Heap) {
        self.tree.free(heap);
    }
}
