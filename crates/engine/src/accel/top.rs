//! The tree of instances, edited in place like an R-tree: full nodes split, and sparse ones dissolve.

use raywright_kernel::geometry::instance::InstanceRecord;
use raywright_lanes::{Scalar, Value};

use super::build::build;
use super::collapse::Shape;
use super::skeleton::{Child, Link, Skeleton};
use super::wear::{BUILD_COST, Wear};
use super::{Aabb, Format, Target, union};
use crate::heap::{Heap, Slab};
use crate::workshop::Workshop;

/// Records lie at multiples of this, so that an address over it names an instance.
const RECORD_QUADS: u32 = InstanceRecord::<Scalar>::QUADS;
const PAGE: usize = 1024;

pub struct Top {
    skeleton: Skeleton,
    nodes: Slab,
    vacant: Vec<u32>,
    /// One more than the slot of each leaf, or 0, in pages: records are scattered over the heap.
    slots: Vec<Option<Box<[u32; PAGE]>>>,
    len: usize,
    wear: Wear,
}

impl Top {
    pub fn new(format: Format) -> Self {
        let (skeleton, nodes) = (Skeleton::new(format), Slab::new(format.node_quads(true)));
        Self {
            wear: Wear::new(&skeleton),
            skeleton,
            nodes,
            vacant: Vec::new(),
            slots: Vec::new(),
            len: 0,
        }
    }

    pub fn root(&self) -> u32 {
        if self.len == 0 { 0 } else { self.nodes.address(0) }
    }

    /// The number of instances.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn depth(&self) -> u32 {
        self.skeleton.depth()
    }

    pub fn bounds(&self) -> Aabb {
        self.skeleton.bounds(0)
    }

    /// The memory that it holds outside the heap.
    pub fn bytes(&self) -> usize {
        self.skeleton.bytes() + 4 * PAGE * self.slots.iter().flatten().count()
    }

    pub fn free(mut self, heap: &mut Heap) {
        self.nodes.clear(heap);
    }

    /// Gives each of `count` instances, named by its address, a new box, or takes it out if that is not valid. An
    /// instance may come twice only if the first takes it out.
    pub fn update(
        &mut self,
        shop: &mut Workshop,
        count: usize,
        changes: impl Iterator<Item = (u32, Aabb)>,
    ) {
        if count == 0 {
            return;
        }
        // When much moves, it mostly moves together.
        let is_bulk = count * 8 > self.len;
        let mut arrivals = Vec::new();
        changes.for_each(|(address, bounds)| {
            let leaf = address / RECORD_QUADS;
            match self.slot(leaf) {
                Some(slot)
                    if bounds.min.x <= bounds.max.x && (is_bulk || self.suits(slot, bounds)) =>
                {
                    self.skeleton.set_box(slot, bounds)
                }
                slot => {
                    slot.into_iter().for_each(|slot| self.remove(leaf, slot));
                    arrivals.extend(bounds.valid().then_some((bounds, leaf)));
                }
            }
        });
        let mut stale = Vec::new();
        let mut is_good = arrivals.len() <= self.len / 2;
        if is_good {
            let cost = count + BUILD_COST * arrivals.len();
            arrivals.drain(..).for_each(|(bounds, leaf)| self.insert(bounds, leaf));
            stale = self.skeleton.refit();
            is_good = !self.wear.is_worn(&self.skeleton, count, cost, self.len);
            shop.work.refits += u32::from(is_good);
        }
        if !is_good {
            stale = self.rebuild(shop, arrivals);
        }
        self.write(shop, stale);
    }

    #[inline]
    fn slot(&self, leaf: u32) -> Option<usize> {
        let page = self.slots.get(leaf as usize / PAGE)?.as_ref()?;
        (page[leaf as usize % PAGE] as usize).checked_sub(1)
    }

    fn set_slot(&mut self, leaf: u32, slot: Option<usize>) {
        self.slots.resize(self.slots.len().max(leaf as usize / PAGE + 1), None);
        let page = self.slots[leaf as usize / PAGE].get_or_insert_with(|| Box::new([0; PAGE]));
        page[leaf as usize % PAGE] = slot.map_or(0, |slot| slot as u32 + 1);
    }

    /// Whether a leaf can stay in `slot` with these bounds. A drift is left to the wear.
    fn suits(&self, slot: usize, bounds: Aabb) -> bool {
        let others =
            self.skeleton.children(self.skeleton.node_of(slot)).filter(|&(other, _)| other != slot);
        let around = union(others.map(|(_, child)| child.0));
        let area = around.union(&bounds).half_area();
        area <= 1.05 * around.union(&self.skeleton.slot_box(slot)).half_area()
            && area <= 2.0 * around.half_area()
    }

    fn children(&self, node: u32) -> Vec<Child> {
        self.skeleton.children(node).map(|(_, child)| child).collect()
    }

    fn set_children(&mut self, node: u32, children: &[Child]) {
        self.skeleton.set_children(node, children);
        self.find_leaves(node);
    }

    fn find_leaves(&mut self, node: u32) {
        for slot in self.skeleton.slots(node) {
            if let Link::Leaf(leaf) = self.skeleton.link(slot) {
                self.set_slot(leaf, Some(slot));
            }
        }
    }

    fn remove(&mut self, leaf: u32, slot: usize) {
        self.set_slot(leaf, None);
        self.skeleton.put(slot, (Aabb::INVALID, Link::Empty));
        self.len -= 1;
        let mut node = self.skeleton.node_of(slot);
        while let Some(parent) = self.skeleton.place(node).map(|place| self.skeleton.node_of(place))
        {
            let both = self.skeleton.children(node).chain(self.skeleton.children(parent));
            if both.clone().count() > self.skeleton.width() + 1 {
                break;
            }
            let joined: Vec<_> =
                both.map(|(_, child)| child).filter(|child| child.1 != Link::Node(node)).collect();
            self.skeleton.clear_node(node);
            self.vacant.push(node);
            self.set_children(parent, &joined);
            node = parent;
        }
    }

    /// Descends to where the leaf adds least area, and stops at a node that it lies far outside.
    fn insert(&mut self, bounds: Aabb, leaf: u32) {
        let mut node = 0;
        loop {
            let cost = |&(_, (own, link)): &(usize, Child)| {
                let kept =
                    if matches!(link, Link::Node(_)) { 0.999 * own.half_area() } else { 0.0 };
                own.union(&bounds).half_area() - kept
            };
            match self
                .skeleton
                .children(node)
                .map(|child| (cost(&child), child))
                .min_by(|a, b| a.0.total_cmp(&b.0))
            {
                Some((growth, (slot, (own, Link::Node(child)))))
                    if growth <= 3.0 * own.half_area() =>
                {
                    self.skeleton.set_box(slot, own.union(&bounds));
                    node = child;
                }
                _ => break,
            }
        }
        self.len += 1;
        self.add_child(node, (bounds, Link::Leaf(leaf)));
    }

    fn add_child(&mut self, node: u32, child: Child) {
        let mut children = self.children(node);
        children.push(child);
        if children.len() <= self.skeleton.width() {
            return self.set_children(node, &children);
        }
        let middle = split(&mut children);
        let (first, second) = children.split_at(middle);
        let sibling = self.new_node(second);
        let Some(place) = self.skeleton.place(node) else {
            let halves = [self.new_node(first), sibling];
            return self.set_children(node, &halves);
        };
        self.set_children(node, first);
        self.skeleton.set_box(place, self.skeleton.bounds(node));
        self.add_child(self.skeleton.node_of(place), sibling);
    }

    fn new_node(&mut self, children: &[Child]) -> Child {
        let node = self.vacant.pop().unwrap_or_else(|| self.skeleton.add_node());
        self.set_children(node, children);
        (self.skeleton.bounds(node), Link::Node(node))
    }

    /// Builds it anew with `leaves` added, and lists all its nodes.
    fn rebuild(&mut self, shop: &mut Workshop, mut leaves: Vec<(Aabb, u32)>) -> Vec<u32> {
        for (_, (bounds, link)) in
            (0..self.skeleton.node_count()).flat_map(|node| self.skeleton.children(node))
        {
            if let Link::Leaf(leaf) = link {
                leaves.push((bounds, leaf));
            }
        }
        std::mem::replace(self, Self::new(shop.format)).free(&mut shop.heap);
        let (boxes, leaves): (Vec<_>, Vec<_>) = leaves.into_iter().unzip();
        self.len = boxes.len();
        if self.len > 0 {
            let shape =
                Shape { leaf_size: 1, leaf_cost: 1.0, item_cost: 0.0, ..shop.format.shape() };
            let built = build(shop, (boxes, leaves), shop.quality, shape);
            self.skeleton = built.skeleton;
            for slot in 0..self.skeleton.slots(self.skeleton.node_count()).start {
                if let Link::Leaf(index) = self.skeleton.link(slot) {
                    let leaf = built.items[index as usize];
                    self.skeleton.put(slot, (self.skeleton.slot_box(slot), Link::Leaf(leaf)));
                    self.set_slot(leaf, Some(slot));
                }
            }
            shop.work.rebuilds += 1;
        }
        let nodes = self.skeleton.refit();
        self.wear = Wear::new(&self.skeleton);
        nodes
    }

    fn write(&mut self, shop: &mut Workshop, nodes: Vec<u32>) {
        self.nodes.reserve(&mut shop.heap, self.skeleton.node_count() as usize);
        let mut nodes: Vec<_> =
            nodes.into_iter().map(|node| (self.nodes.span(node), node)).collect();
        nodes.sort_unstable_by_key(|(span, _)| span.start);
        let format = shop.format;
        shop.rewrite(
            &nodes,
            |(span, _)| span.clone(),
            |(span, node), out| {
                let first = self.skeleton.slots(*node).start;
                let target = |slot: usize| match self.skeleton.link(first + slot) {
                    Link::Empty => Target::Nothing,
                    Link::Node(child) => Target::Node(self.nodes.address(child)),
                    Link::Leaf(leaf) => Target::Instance(leaf * RECORD_QUADS),
                };
                format.write_node(out, span.start, self.skeleton.boxes(*node), target);
            },
        );
    }
}

/// Reorders `children` into the two groups of least area, and returns the size of the first.
fn split(children: &mut [Child]) -> usize {
    let sort = |children: &mut [Child], axis: usize| {
        children.sort_by(|a, b| a.0.center_axis(axis).total_cmp(&b.0.center_axis(axis)));
    };
    let area = |part: &[Child]| union(part.iter().map(|child| child.0)).half_area();
    let (mut best, least) = ((f32::INFINITY, 0, children.len() / 2), children.len().div_ceil(4));
    for axis in 0..3 {
        sort(children, axis);
        for middle in least..=children.len() - least {
            let cost = area(&children[..middle]) + area(&children[middle..]);
            if cost < best.0 {
                best = (cost, axis, middle);
            }
        }
    }
    sort(children, best.1);
    best.2
}
