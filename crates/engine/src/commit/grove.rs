//! A light tree in the heap.

use raywright_kernel::light::tree::{Bounds, Id, NODE_QUADS, Root, Tree};
use raywright_lanes::{Scalar, Value};

use crate::heap::{Heap, Slab};
use crate::workshop::Workshop;

pub struct Grove {
    tree: Tree,
    nodes: Slab,
    is_edited: bool,
}

impl Default for Grove {
    fn default() -> Self {
        Self { tree: Tree::default(), nodes: Slab::new(NODE_QUADS), is_edited: false }
    }
}

impl Grove {
    pub fn is_empty(&self) -> bool {
        self.tree.is_empty()
    }

    pub fn lights(&self) -> usize {
        self.tree.lights()
    }

    pub fn root(&self) -> Root<Scalar> {
        self.tree.root(|id| self.nodes.address(id))
    }

    pub fn address(&self, id: Id) -> u32 {
        self.nodes.address(id)
    }

    pub fn bytes(&self) -> usize {
        self.tree.bytes()
    }

    /// Adds, replaces or removes a light, and returns its node.
    pub fn put(
        &mut self,
        heap: &mut Heap,
        old: Option<Id>,
        new: Option<(Bounds, impl Value<Scalar>)>,
    ) -> Option<Id> {
        let Some((bounds, record)) = new else {
            old.into_iter().for_each(|id| self.remove(id));
            return None;
        };
        let id =
            old.inspect(|&id| self.tree.set(id, bounds)).unwrap_or_else(|| self.tree.add(bounds));
        self.nodes.reserve(heap, self.tree.ids());
        heap.write_value(self.nodes.address(id) + 1, record);
        self.is_edited = true;
        Some(id)
    }

    pub fn remove(&mut self, id: Id) {
        self.tree.remove(id);
        self.is_edited = true;
    }

    pub fn clear(&mut self, heap: &mut Heap) {
        std::mem::take(self).nodes.clear(heap);
    }

    /// Completes the edits.
    pub fn settle(&mut self, shop: &mut Workshop) {
        if !std::mem::take(&mut self.is_edited) {
            return;
        }
        let (stale, rebuilt) = self.tree.settle();
        *if rebuilt { &mut shop.work.light_rebuilds } else { &mut shop.work.light_refits } += 1;
        self.nodes.reserve(&mut shop.heap, self.tree.ids());
        let mut quads = Vec::new();
        for id in stale {
            quads.clear();
            self.tree.pack(id, |id| self.nodes.address(id), &mut quads);
            shop.heap.write(self.nodes.address(id), &quads);
        }
    }
}
