//! The host's exact copy of a wide tree's shape and boxes, from which changed nodes are laid out.

use std::ops::Range;

use super::{Aabb, Format, MAX_WIDTH, union};

/// What a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Empty,
    Node(u32),
    /// The number means what the tree's owner likes, and has 31 bits.
    Leaf(u32),
}

const LEAF: u32 = 1 << 31;
const NONE: u32 = u32::MAX;

/// A child with its box, which is `Aabb::INVALID` while nothing in it can be hit.
pub type Child = (Aabb, Link);

#[derive(Clone, Copy)]
struct Node {
    /// The slot that holds it.
    place: u32,
    height: u32,
    /// Whether it must be laid out again. If so, its ancestors must too.
    is_marked: bool,
}

/// Node 0 is the root, and node `n` has the `width` slots from `n * width` on.
pub struct Skeleton {
    format: Format,
    width: usize,
    nodes: Vec<Node>,
    boxes: Vec<Aabb>,
    links: Vec<u32>,
}

impl Skeleton {
    /// A root with no children.
    pub fn new(format: Format) -> Self {
        let width = format.shape().width;
        let mut skeleton =
            Self { format, width, nodes: Vec::new(), boxes: Vec::new(), links: Vec::new() };
        skeleton.add_node();
        skeleton
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn node_count(&self) -> u32 {
        self.nodes.len() as u32
    }

    /// The most nodes on the way to a leaf, as of the last refit.
    pub fn depth(&self) -> u32 {
        self.nodes[0].height
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.boxes[..]) + size_of_val(&self.links[..])
    }

    pub fn slots(&self, node: u32) -> Range<usize> {
        node as usize * self.width..(node as usize + 1) * self.width
    }

    #[inline]
    pub fn node_of(&self, slot: usize) -> u32 {
        (slot >> self.width.trailing_zeros()) as u32
    }

    /// The slot that holds `node`.
    pub fn place(&self, node: u32) -> Option<usize> {
        Some(self.nodes[node as usize].place)
            .filter(|&place| place != NONE)
            .map(|place| place as usize)
    }

    #[inline]
    pub fn link(&self, slot: usize) -> Link {
        match self.links[slot] {
            NONE => Link::Empty,
            node @ ..LEAF => Link::Node(node),
            leaf => Link::Leaf(leaf - LEAF),
        }
    }

    pub fn boxes(&self, node: u32) -> &[Aabb] {
        &self.boxes[self.slots(node)]
    }

    pub fn bounds(&self, node: u32) -> Aabb {
        union(self.boxes(node).iter().copied())
    }

    /// The occupied slots of `node`.
    pub fn children(&self, node: u32) -> impl Iterator<Item = (usize, Child)> + Clone {
        let child = |slot: usize| (slot, (self.boxes[slot], self.link(slot)));
        self.slots(node).map(child).filter(|(_, (_, link))| *link != Link::Empty)
    }

    pub fn slot_box(&self, slot: usize) -> Aabb {
        self.boxes[slot]
    }

    /// A node with no parent and no children.
    pub fn add_node(&mut self) -> u32 {
        self.nodes.push(Node { place: NONE, height: 1, is_marked: true });
        self.boxes.resize(self.nodes.len() * self.width, Aabb::INVALID);
        self.links.resize(self.nodes.len() * self.width, NONE);
        self.node_count() - 1
    }

    /// Empties a node that no slot holds any more.
    pub fn clear_node(&mut self, node: u32) {
        self.nodes[node as usize].place = NONE;
        self.set_children(node, &[]);
    }

    /// The slot, counted within its node, that each of `children` is best in.
    pub fn arrange(&self, boxes: impl Iterator<Item = Aabb> + Clone) -> [u8; MAX_WIDTH] {
        self.format.arrange(boxes)
    }

    pub fn set_children(&mut self, node: u32, children: &[Child]) {
        let slots = self.slots(node);
        slots.clone().for_each(|slot| self.put(slot, (Aabb::INVALID, Link::Empty)));
        for (&child, slot) in
            children.iter().zip(self.arrange(children.iter().map(|child| child.0)))
        {
            self.put(slots.start + usize::from(slot), child);
        }
    }

    pub fn put(&mut self, slot: usize, (bounds, link): Child) {
        self.links[slot] = match link {
            Link::Empty => NONE,
            Link::Leaf(leaf) => leaf + LEAF,
            Link::Node(node) => {
                self.nodes[node as usize].place = slot as u32;
                node
            }
        };
        self.set_box(slot, bounds);
    }

    #[inline]
    pub fn set_box(&mut self, slot: usize, bounds: Aabb) {
        self.boxes[slot] = bounds;
        let mut next = Some(slot);
        while let Some(node) = next.map(|slot| self.node_of(slot))
            && !std::mem::replace(&mut self.nodes[node as usize].is_marked, true)
        {
            next = self.place(node);
        }
    }

    /// Brings the boxes above all changed slots up to date, and lists the nodes to lay out again.
    pub fn refit(&mut self) -> Vec<u32> {
        let mut marked = Vec::from_iter(self.nodes[0].is_marked.then_some(0));
        let mut next = 0;
        while let Some(&node) = marked.get(next) {
            let inner = self.links[self.slots(node)].iter().filter(|&&link| link < LEAF);
            marked.extend(inner.filter(|&&child| self.nodes[child as usize].is_marked));
            next += 1;
        }
        for &node in marked.iter().rev() {
            let inner = self.links[self.slots(node)].iter().filter(|&&link| link < LEAF);
            let height =
                1 + inner.map(|&child| self.nodes[child as usize].height).max().unwrap_or(0);
            self.nodes[node as usize] =
                Node { height, is_marked: false, ..self.nodes[node as usize] };
            if let Some(place) = self.place(node) {
                self.boxes[place] = self.bounds(node);
            }
        }
        marked
    }

    /// The sum of the areas of the nodes below the root.
    pub fn area(&self) -> f64 {
        let boxes = (1..self.node_count()).filter_map(|node| Some(self.boxes[self.place(node)?]));
        boxes.filter(Aabb::valid).map(|bounds| f64::from(bounds.half_area())).sum()
    }
}
