//! The light tree on the host, where emitters come, change and go.

use raywright_lanes::{Mask, Quad, Scalar, Uint, Value, pack};

use super::bounds::Bounds;
use super::build::{Group, split};
use super::{LEAF, Root};

/// The depth that building keeps to.
const BUILT_DEPTH: u32 = 32;
/// An insertion that goes deeper has part of the tree built again.
const MAX_DEPTH: u32 = 40;
/// The tree is built again after this many moves for each of its emitters.
const WORN_OUT: usize = 4;

/// A node's number. Numbers are dense, and reused.
pub type Id = u32;

#[derive(Clone, Copy, Default)]
struct Node {
    bounds: Bounds,
    parent: Option<Id>,
    children: Option<[Id; 2]>,
    emitters: u32,
    /// Whether its packed form is out of date. If so, its ancestors' are too.
    is_stale: bool,
}

/// A light tree. Change each emitter at most once, and then [`settle`](Self::settle) it.
#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    vacant: Vec<Id>,
    root: Option<Id>,
    /// Emitters that have yet to be linked in.
    arrivals: Vec<Id>,
    moves: usize,
    /// Powers only matter against each other, and their products must stay in range.
    unit_power: f64,
}

impl Tree {
    /// Adds an emitter that has area and radiance.
    pub fn add(&mut self, bounds: Bounds) -> Id {
        let id = self.allocate(Node { bounds, emitters: 1, ..Node::default() });
        self.arrivals.push(id);
        id
    }

    /// Replaces an emitter.
    pub fn set(&mut self, id: Id, new: Bounds) {
        let old = std::mem::replace(&mut self.node(id).bounds, new);
        self.moves += usize::from((old.low, old.high) != (new.low, new.high));
        let around = self.node(id).parent.map(|parent| self.node(parent).bounds);
        if around.is_some_and(|around| around.size_with(&new) > 2.0 * around.size()) {
            self.unlink(id);
            self.arrivals.push(id);
        } else {
            self.touch(id);
        }
    }

    /// Removes an emitter.
    pub fn remove(&mut self, id: Id) {
        self.unlink(id);
        self.vacant.push(id);
    }

    /// Completes the changes. Returns the nodes to pack again, and whether the tree was built anew.
    pub fn settle(&mut self) -> (Vec<Id>, bool) {
        let (arrivals, held) = (std::mem::take(&mut self.arrivals), self.emitters());
        self.moves += arrivals.len();
        let mut rebuilds = arrivals.len() > held / 2 || self.moves > WORN_OUT * held;
        if !rebuilds {
            arrivals.iter().for_each(|&id| self.link(id));
        } else {
            self.rebuild(self.root, arrivals, 0);
            self.moves = 0;
        }
        let mut stale = self.refit();
        let power = self.root.map(|root| self.node(root).bounds.power);
        if !rebuilds && power.is_some_and(|power| (power / self.unit_power).log10().abs() > 9.0) {
            self.rebuild(self.root, Vec::new(), 0);
            (stale, rebuilds) = (self.refit(), true);
        }
        if rebuilds {
            self.unit_power = power.unwrap_or(1.0);
        }
        (stale, rebuilds && power.is_some())
    }

    /// The way in, given each node's address.
    pub fn root(&self, address: impl Fn(Id) -> u32) -> Root<Scalar> {
        self.root.map_or(Root::zero(), |root| Root {
            link: Uint::of(self.link_to(root, address)),
            has_targets: Mask::of(self.nodes[root as usize].bounds.has_targets),
        })
    }

    /// Whether it has no emitters.
    pub fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    /// Appends a node's quads, but for an emitter's own.
    pub fn pack(&self, id: Id, address: impl Fn(Id) -> u32, quads: &mut Vec<Quad>) {
        let node = &self.nodes[id as usize];
        quads.push([node.parent.map_or(0, &address), 0, 0, 0]);
        if let Some(children) = node.children {
            let cluster = |id: Id| {
                self.nodes[id as usize].bounds.cluster(self.link_to(id, &address), self.unit_power)
            };
            pack((cluster(children[0]), cluster(children[1])), quads);
        }
    }

    /// One more than the highest [`Id`] so far.
    pub fn ids(&self) -> usize {
        self.nodes.len()
    }

    /// The number of its lights.
    pub fn lights(&self) -> usize {
        (self.nodes.len() - self.vacant.len()).div_ceil(2)
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.vacant[..])
    }

    fn emitters(&self) -> usize {
        self.root.map_or(0, |root| self.nodes[root as usize].emitters as usize)
    }

    fn link_to(&self, id: Id, address: impl Fn(Id) -> u32) -> u32 {
        2 * address(id) + if self.nodes[id as usize].children.is_none() { LEAF } else { 0 }
    }

    fn node(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    fn allocate(&mut self, node: Node) -> Id {
        let id = self.vacant.pop().unwrap_or(self.nodes.len() as Id);
        self.nodes.resize(self.nodes.len().max(id as usize + 1), node);
        *self.node(id) = node;
        id
    }

    fn touch(&mut self, id: Id) {
        let mut next = Some(id);
        while let Some(id) = next {
            self.node(id).is_stale = true;
            next = self.node(id).parent.filter(|&parent| !self.node(parent).is_stale);
        }
    }

    /// Puts `new` where `old` was under `parent`, and brings the counts above it up to date.
    fn replace(&mut self, parent: Option<Id>, old: Id, new: Id) {
        self.node(new).parent = parent;
        match parent.and_then(|parent| self.node(parent).children.as_mut()) {
            Some(children) => children[usize::from(children[1] == old)] = new,
            None => self.root = Some(new),
        }
        self.touch(new);
        let mut next = parent;
        while let Some(id) = next {
            let children = self.node(id).children.into_iter().flatten();
            self.node(id).emitters = children.map(|child| self.node(child).emitters).sum();
            next = self.node(id).parent;
        }
    }

    fn join(&mut self, children: [Id; 2]) -> Id {
        let [a, b] = children.map(|id| *self.node(id));
        let (bounds, emitters) = (a.bounds.join(b.bounds), a.emitters + b.emitters);
        let id = self.allocate(Node {
            bounds,
            parent: None,
            children: Some(children),
            emitters,
            is_stale: true,
        });
        for child in children {
            (self.node(child).parent, self.node(child).is_stale) = (Some(id), true);
        }
        id
    }

    fn unlink(&mut self, id: Id) {
        let Some(parent) = self.node(id).parent.take() else { return self.root = None };
        let Node { children, parent: above, .. } = *self.node(parent);
        let sibling = children.into_iter().flatten().find(|&child| child != id);
        self.replace(above, parent, sibling.expect("a parent has two children"));
        self.vacant.push(parent);
    }

    /// Descends to where the emitter adds least, and stops at a node that it lies far outside.
    fn link(&mut self, id: Id) {
        let (new, mut depth) = (self.node(id).bounds, 0);
        let mut at = self.root.expect("an empty tree is built, not added to");
        while let Node { children: Some(children), bounds, .. } = *self.node(at)
            && bounds.size_with(&new) <= 4.0 * bounds.size()
        {
            let joined = (bounds.low.min(new.low), bounds.high.max(new.high));
            (self.node(at).bounds.low, self.node(at).bounds.high) = joined;
            let [first, second] = children.map(|child| {
                let Node { bounds, emitters, .. } = *self.node(child);
                let after = (bounds.power + new.power) * f64::from(bounds.size_with(&new));
                (after - bounds.power * f64::from(bounds.size()), emitters)
            });
            (at, depth) = (children[usize::from(second < first)], depth + 1);
        }
        let parent = self.node(at).parent;
        let mut top = self.join([at, id]);
        self.replace(parent, at, top);
        if depth >= MAX_DEPTH {
            while let Some(parent) = self.node(top).parent
                && depth + 2 * self.node(top).emitters.ilog2() > BUILT_DEPTH
            {
                (top, depth) = (parent, depth - 1);
            }
            self.rebuild(Some(top), Vec::new(), depth);
        }
    }

    /// Builds the subtree of `top`, which is `depth` down, anew and with `emitters` added.
    fn rebuild(&mut self, top: Option<Id>, mut emitters: Vec<Id>, depth: u32) {
        let (parent, mut pending) =
            (top.and_then(|top| self.node(top).parent), Vec::from_iter(top));
        while let Some(id) = pending.pop() {
            let children = self.node(id).children;
            pending.extend(children.into_iter().flatten());
            if children.is_some() { &mut self.vacant } else { &mut emitters }.push(id);
        }
        let mut items: Vec<_> =
            emitters.iter().map(|&id| (Group::of(&self.node(id).bounds), id)).collect();
        if !items.is_empty() {
            let built = self.build(&mut items, BUILT_DEPTH - depth);
            self.replace(parent, top.unwrap_or(built), built);
        }
    }

    fn build(&mut self, items: &mut [(Group, Id)], levels: u32) -> Id {
        if let [(_, id)] = *items {
            return id;
        }
        let middle = split(items, levels);
        let (first, second) = items.split_at_mut(middle);
        let children = [first, second].map(|part| self.build(part, levels.saturating_sub(1)));
        self.join(children)
    }

    /// Brings the stale nodes' bounds up to date, and lists them.
    fn refit(&mut self) -> Vec<Id> {
        let mut stale = Vec::from_iter(self.root.filter(|&root| self.node(root).is_stale));
        let mut next = 0;
        while let Some(&id) = stale.get(next) {
            let children = self.node(id).children.into_iter().flatten();
            stale.extend(children.filter(|&child| self.node(child).is_stale));
            next += 1;
        }
        for &id in stale.iter().rev() {
            if let Some([a, b]) = self.node(id).children {
                self.node(id).bounds = self.node(a).bounds.join(self.node(b).bounds);
            }
            self.node(id).is_stale = false;
        }
        stale
    }
}
