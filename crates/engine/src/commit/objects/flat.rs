//! The tree of flattened objects' triangles, in render space. It reads them from the heap.

use glam::DAffine3;
use raywright_kernel::geometry::instance::InstanceRecord;
use raywright_kernel::geometry::intersect::{CUTOUT, MIRRORED};
use raywright_kernel::geometry::mesh;
use raywright_kernel::material::{Material, flags};
use raywright_lanes::{Mask, Memory, Scalar, Uint};

use crate::accel::{LeafIndex, Plan, Tree, Triangle};
use crate::commit::space::{Bounds, HORIZON};
use crate::heap::Heap;
use crate::workshop::Workshop;

/// An object to flatten.
pub struct Member {
    pub address: u32,
    pub triangles: u32,
    /// In its mesh's space.
    pub bounds: Option<Bounds>,
}

pub struct Flat {
    pub tree: Tree,
    /// Of the members that it was built with, even those so far out that their triangles collapsed.
    pub bounds: Bounds,
    /// Each member's address, or None once it has left.
    members: Vec<Option<u32>>,
    remaining: usize,
    /// Each item's member, and its triangle there.
    sources: Vec<(u32, u32)>,
    by_member: LeafIndex,
    stale: Vec<usize>,
}

/// The transform of the instance at `address`, unless it is left out.
pub fn transform(heap: &Heap, address: u32) -> Option<DAffine3> {
    let record: InstanceRecord<Scalar> = Memory(heap.quads()).load(Mask::all(), Uint::of(address));
    let [x, y, z, w] = [record.linear.x, record.linear.y, record.linear.z, record.translation]
        .map(|column| column.get().as_dvec3());
    (x != glam::DVec3::ZERO).then(|| DAffine3::from_cols(x, y, z, w))
}

fn triangle(heap: &Heap, address: u32, index: u32) -> Option<Triangle> {
    let (memory, all) = (Memory::<Scalar>(heap.quads()), Mask::all());
    let own = mesh::Triangle::load(memory, all, Uint::of(address), Uint::of(index));
    let corners =
        own.vertices(memory, all).map(|vertex| own.instance.carry_point(vertex.position).get());
    let is_cutout = memory
        .load::<Material<Scalar>>(all, own.material)
        .flags
        .has(flags::MASK | flags::BLEND)
        .get();
    let is_near = corners.iter().all(|corner| corner.abs().element_sum() < HORIZON as f32);
    let mirrored = if own.instance.determinant.get() < 0.0 { MIRRORED } else { 0 };
    Triangle::new(corners, index, address | mirrored | if is_cutout { CUTOUT } else { 0 })
        .filter(|_| is_near)
}

impl Flat {
    /// None if no member has a triangle that can be hit.
    pub fn new(shop: &mut Workshop, members: &[Member]) -> Option<Self> {
        let boxes = members.iter().filter_map(|member| {
            member.bounds?.transformed(transform(&shop.heap, member.address)?)
        });
        let bounds = boxes.reduce(Bounds::join)?;
        let sources =
            Vec::from_iter((0..).zip(members).flat_map(|(number, member)| {
                (0..member.triangles).map(move |index| (number, index))
            }));
        let triangles = shop.map(&sources, 4 * sources.len(), |&(member, index)| {
            triangle(&shop.heap, members[member as usize].address, index)
        });
        let triangle = |item: u32| triangles[item as usize];
        let tree =
            Plan::new(shop, shop.quality, sources.len() as u32, triangle)?.store(shop, triangle);
        let by_member = LeafIndex::new(&tree, members.len(), |item| [sources[item as usize].0]);
        let members = Vec::from_iter(members.iter().map(|member| Some(member.address)));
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

    /// Returns the member's number of triangles.
    pub fn evict(&mut self, member: usize) -> usize {
        self.members[member] = None;
        self.remaining -= 1;
        self.stale.push(member);
        let before =
            |member: usize| self.sources.partition_point(|source| (source.0 as usize) < member);
        before(member + 1) - before(member)
    }

    /// Notes that other triangles of a member may be cutouts.
    pub fn retag(&mut self, member: usize) {
        self.stale.push(member);
    }

    /// Completes the edits, once the members are packed. None if all have left.
    pub fn settle(mut self, shop: &mut Workshop) -> Option<Self> {
        if self.remaining == 0 {
            self.free(&mut shop.heap);
            return None;
        }
        if !self.stale.is_empty() {
            let leaves =
                self.by_member.leaves(self.stale.drain(..).map(|member| member..member + 1));
            let read = |&item: &u32| {
                let (member, index) = self.sources[item as usize];
                Some((item, triangle(&shop.heap, self.members[member as usize]?, index)?))
            };
            let mut kept = Vec::from_iter(
                leaves.iter().flat_map(|&leaf| self.tree.items_of(leaf)).filter_map(read),
            );
            kept.sort_unstable_by_key(|&(item, _)| item);
            // Triangles only ever leave it, so it cannot wear.
            self.tree.refit(shop, &leaves, |item| {
                Some(kept[kept.binary_search_by_key(&item, |own| own.0).ok()?].1)
            });
        }
        Some(self)
    }

    pub fn free(self, heap: &mut Heap) {
        self.tree.free(heap);
    }
}
