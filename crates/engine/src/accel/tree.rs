//! A tree of triangles in the heap, which can follow them as they move or go.

use std::ops::Range;

use super::build::build;
use super::collapse::Collapsed;
use super::skeleton::{Link, Skeleton};
use super::wear::Wear;
use super::{Aabb, BuildQuality, Format, Hull, Target, Triangle, binary, padded};
use crate::heap::{Block, Heap};
use crate::workshop::Workshop;

/// A tree that is built but not yet stored. Building needs no heap, so trees are built in parallel.
pub struct Plan {
    collapsed: Collapsed,
    omitted: Vec<u32>,
}

/// Its items are numbers, which the owner turns into triangles, or into None where none can be hit.
pub struct Tree {
    block: Block,
    skeleton: Skeleton,
    starts: Vec<u32>,
    items: Vec<u32>,
    leaf_slots: Vec<u32>,
    /// The items that were None when it was built.
    omitted: Vec<u32>,
    wear: Wear,
}

impl Plan {
    /// The tree over the items below `count`, or None if none of them is a triangle.
    pub fn new(
        shop: &Workshop,
        quality: BuildQuality,
        count: u32,
        triangle: impl Fn(u32) -> Option<Triangle>,
    ) -> Option<Self> {
        let (mut triangles, mut kept, mut omitted) = (Vec::new(), Vec::new(), Vec::new());
        for item in 0..count {
            let found = triangle(item);
            triangles.extend(found);
            if found.is_some() { &mut kept } else { &mut omitted }.push(item);
        }
        triangles.first()?;
        let boxes = binary::boxes_of(&triangles, quality);
        drop(triangles);
        let mut collapsed = build(shop, boxes, quality, shop.format.shape());
        collapsed.items.iter_mut().for_each(|item| *item = kept[*item as usize]);
        Some(Self { collapsed, omitted })
    }

    pub fn store(
        self,
        shop: &mut Workshop,
        triangle: impl Fn(u32) -> Option<Triangle> + Sync,
    ) -> Tree {
        let Self { collapsed: Collapsed { mut skeleton, starts, items }, omitted } = self;
        let mut leaf_slots = vec![0; starts.len() - 1];
        for (slot, (_, link)) in (0..skeleton.node_count()).flat_map(|node| skeleton.children(node))
        {
            if let Link::Leaf(leaf) = link {
                leaf_slots[leaf as usize] = slot as u32;
            }
        }
        let quads = skeleton.node_count() * shop.format.node_quads(false)
            + shop.format.leaf_quads(leaf_slots.len() as u32, items.len() as u32);
        let (block, nodes) = (shop.heap.allocate(quads as usize), skeleton.refit());
        let tree = Tree {
            block,
            wear: Wear::new(&skeleton),
            skeleton,
            starts,
            items,
            leaf_slots,
            omitted,
        };
        tree.write_leaves(shop, &tree.leaves(), triangle);
        tree.write_nodes(shop, nodes);
        shop.work.rebuilds += 1;
        tree
    }
}

impl Tree {
    pub fn root(&self) -> u32 {
        self.block.address()
    }

    pub fn depth(&self) -> u32 {
        self.skeleton.depth()
    }

    pub fn bounds(&self) -> Aabb {
        self.skeleton.bounds(0)
    }

    pub fn hull(&self) -> Option<Hull> {
        Hull::new(self.skeleton.boxes(0))
    }

    /// The memory that it holds outside the heap.
    pub fn bytes(&self) -> usize {
        self.skeleton.bytes() + 4 * (self.starts.len() + self.items.len() + self.leaf_slots.len())
    }

    pub fn leaves(&self) -> Vec<u32> {
        (0..self.leaf_slots.len() as u32).collect()
    }

    /// Reads the triangles of `leaves`, which ascend, again. Returns whether the tree is still good:
    /// it is not if it has worn out, or lacks a triangle.
    pub fn refit(
        &mut self,
        shop: &mut Workshop,
        leaves: &[u32],
        triangle: impl Fn(u32) -> Option<Triangle> + Sync,
    ) -> bool {
        for (&leaf, bounds) in leaves.iter().zip(self.write_leaves(shop, leaves, &triangle)) {
            self.skeleton.set_box(self.leaf_slots[leaf as usize] as usize, bounds);
        }
        let nodes = self.skeleton.refit();
        self.write_nodes(shop, nodes);
        shop.work.refits += 1;
        !self.wear.is_worn(&self.skeleton, leaves.len(), leaves.len(), self.leaf_slots.len())
            && self.omitted.iter().all(|&item| triangle(item).is_none())
    }

    pub fn free(self, heap: &mut Heap) {
        heap.free(self.block);
    }

    pub fn items_of(&self, leaf: u32) -> &[u32] {
        &self.items[self.starts[leaf as usize] as usize..self.starts[leaf as usize + 1] as usize]
    }

    fn node_address(&self, format: Format, node: u32) -> u32 {
        self.root() + node * format.node_quads(false)
    }

    fn leaf_span(&self, format: Format, leaf: u32) -> Range<u32> {
        let first = self.node_address(format, self.skeleton.node_count());
        let address = |leaf: u32| first + format.leaf_quads(leaf, self.starts[leaf as usize]);
        address(leaf)..address(leaf + 1)
    }

    fn write_leaves(
        &self,
        shop: &mut Workshop,
        leaves: &[u32],
        triangle: impl Fn(u32) -> Option<Triangle> + Sync,
    ) -> Vec<Aabb> {
        let format = shop.format;
        shop.rewrite(
            leaves,
            |&leaf| self.leaf_span(format, leaf),
            |&leaf, out| {
                let mut bounds = Aabb::INVALID;
                let grow = |found: &Option<Triangle>| {
                    bounds = found.map_or(bounds, |found| bounds.union(&found.bounds()))
                };
                format.write_leaf(
                    out,
                    self.items_of(leaf).iter().map(|&item| triangle(item)).inspect(grow),
                );
                if bounds.valid() { padded(bounds, bounds) } else { bounds }
            },
        )
    }

    fn write_nodes(&self, shop: &mut Workshop, mut nodes: Vec<u32>) {
        let format = shop.format;
        let span =
            |&node: &u32| self.node_address(format, node)..self.node_address(format, node + 1);
        nodes.sort_unstable();
        shop.rewrite(&nodes, span, |node, out| {
            let first = self.skeleton.slots(*node).start;
            let target = |slot: usize| match self.skeleton.link(first + slot) {
                Link::Empty => Target::Nothing,
                Link::Node(child) => Target::Node(self.node_address(format, child)),
                Link::Leaf(leaf) => Target::Triangles {
                    address: self.leaf_span(format, leaf).start,
                    count: self.items_of(leaf).len() as u32,
                },
            };
            format.write_node(out, span(node).start, self.skeleton.boxes(*node), target);
        });
    }
}

/// For each of some things, such as vertices, the leaves whose triangles depend on it.
pub struct LeafIndex {
    starts: Vec<u32>,
    leaves: Vec<u32>,
}

impl LeafIndex {
    /// `keys` gives the things, numbered below `count`, that an item depends on.
    pub fn new<const N: usize>(tree: &Tree, count: usize, keys: impl Fn(u32) -> [u32; N]) -> Self {
        let pairs = |visit: &mut dyn FnMut(usize, u32)| {
            let mut last_leaf = vec![u32::MAX; count];
            for leaf in tree.leaves() {
                for key in tree.items_of(leaf).iter().flat_map(|&item| keys(item)) {
                    if std::mem::replace(&mut last_leaf[key as usize], leaf) != leaf {
                        visit(key as usize, leaf);
                    }
                }
            }
        };
        let mut starts = vec![0; count + 1];
        pairs(&mut |key, _| starts[key] += 1);
        (0..count).for_each(|key| starts[key + 1] += starts[key]);
        let mut leaves = vec![0; starts[count] as usize];
        pairs(&mut |key, leaf| {
            starts[key] -= 1;
            leaves[starts[key] as usize] = leaf;
        });
        Self { starts, leaves }
    }

    /// The leaves that depend on any of `keys`, ascending.
    pub fn leaves(&self, keys: impl Iterator<Item = Range<usize>>) -> Vec<u32> {
        let of = |keys: Range<usize>| {
            &self.leaves[self.starts[keys.start] as usize..self.starts[keys.end] as usize]
        };
        let mut leaves: Vec<u32> = keys.flat_map(of).copied().collect();
        leaves.sort_unstable();
        leaves.dedup();
        leaves
    }

    pub fn bytes(&self) -> usize {
        4 * (self.starts.len() + self.leaves.len())
    }
}
