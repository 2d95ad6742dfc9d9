//! Packing the environment, and keeping emitting triangles in the light tree.

use std::collections::HashMap;

use raywright_kernel::geometry::instance::{InstanceRecord, Paint};
use raywright_kernel::geometry::mesh::Triangle;
use raywright_kernel::geometry::surface::Plane;
use raywright_kernel::light::emitter::Emitter;
use raywright_kernel::light::tree::{Id, NODE_QUADS, Tree};
use raywright_kernel::light::{Lights, environment};
use raywright_kernel::material::{self, flags};
use raywright_lanes::{Float, Mask, Memory, Scalar, Uint, Value};
use raywright_scene::Environment;

use super::space::HORIZON;
use crate::heap::{Block, Heap, Slab};
use crate::workshop::Workshop;

pub struct Lighting {
    environment: Block,
    environment_size: (u32, u32),
    samples_environment: bool,
    tree: Tree,
    nodes: Slab,
    /// By the address of their instances.
    lamps: HashMap<u32, Lamp>,
    is_edited: bool,
}

/// An instance with triangles that emit.
#[derive(Default)]
struct Lamp {
    table: Block,
    /// Those triangles, ascending.
    glowing: Vec<u32>,
    /// Those of them that have an area, with their nodes.
    emitters: Vec<(u32, Id)>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            environment: Block::default(),
            environment_size: (0, 0),
            samples_environment: false,
            tree: Tree::default(),
            nodes: Slab::new(NODE_QUADS),
            lamps: HashMap::new(),
            is_edited: false,
        }
    }
}

impl Lighting {
    pub fn lights(&self) -> Lights<Scalar> {
        let (width, height) = self.environment_size;
        let tree = self.tree.root(|id| self.nodes.address(id));
        let environment_chance = match (self.samples_environment, tree != 0) {
            (false, _) => 0.0,
            (true, false) => 1.0,
            // How much of either reaches a point depends on what is in the way, which is not known.
            (true, true) => 0.5,
        };
        Lights {
            environment: environment::Environment {
                address: Uint::of(self.environment.address()),
                width: Uint::of(width),
                height: Uint::of(height),
            },
            tree: Uint::of(tree),
            environment_chance: Float::of(environment_chance),
        }
    }

    pub fn update_environment(&mut self, heap: &mut Heap, source: Option<&Environment>) {
        let packed =
            source.map(|source| environment::build(source.width() as usize, source.texels()));
        heap.replace(&mut self.environment, packed.as_ref().map_or(&[], |packed| &packed.quads));
        self.environment_size = source.map_or((0, 0), |source| (source.width(), source.height()));
        self.samples_environment = packed.is_some_and(|packed| packed.worth_sampling);
    }

    /// The memory that it holds outside the heap.
    pub fn bytes(&self) -> usize {
        self.tree.bytes() + self.lamps.len() * size_of::<(u32, Lamp)>()
    }

    /// Measures the first `triangles` of the instance at `address`, which is packed, as lights. With
    /// `rescan`, others than before may emit.
    pub fn relight(&mut self, shop: &mut Workshop, address: u32, triangles: usize, rescan: bool) {
        let known = self.lamps.remove(&address);
        let rescan = rescan || known.is_none();
        let Lamp { mut table, mut glowing, emitters: mut before } = known.unwrap_or_default();
        if rescan {
            glowing =
                (0..triangles as u32).filter(|&index| glows(&shop.heap, address, index)).collect();
            let dark = before.extract_if(.., |(index, _)| glowing.binary_search(index).is_err());
            dark.for_each(|(_, id)| self.remove_emitter(id));
        }
        let found =
            shop.map(&glowing, 16 * glowing.len(), |&index| emitter(&shop.heap, address, index));
        let (heap, mut old, mut emitters) = (&mut shop.heap, before.iter().peekable(), Vec::new());
        for (index, emitter) in glowing.iter().copied().zip(found) {
            let known = old.next_if(|(triangle, _)| *triangle == index).map(|&(_, id)| id);
            match (known, emitter) {
                (None, None) => {}
                (Some(id), None) => self.tree.remove(id),
                (None, Some(emitter)) => emitters.push((index, self.tree.add(&emitter), emitter)),
                (Some(id), Some(emitter)) => {
                    self.tree.set(id, &emitter);
                    emitters.push((index, id, emitter));
                }
            }
        }
        self.nodes.reserve(heap, self.tree.ids());
        for &(_, id, emitter) in &emitters {
            heap.write_value(self.nodes.address(id) + 1, emitter);
        }
        let emitters = Vec::from_iter(emitters.into_iter().map(|(index, id, _)| (index, id)));
        if rescan || emitters != before {
            let mut words =
                vec![0; if glowing.is_empty() { 0 } else { triangles.next_multiple_of(4) }];
            emitters.iter().for_each(|&(index, id)| words[index as usize] = self.nodes.address(id));
            heap.replace(&mut table, words.as_chunks().0);
        }
        let place = address + InstanceRecord::<Scalar>::QUADS - Paint::<Scalar>::QUADS;
        let paint: Paint<Scalar> = Memory(heap.quads()).load(Mask::all(), Uint::of(place));
        heap.write_value(place, Paint { lights: Uint::of(table.address()), ..paint });
        self.is_edited |= !(emitters.is_empty() && before.is_empty());
        if !glowing.is_empty() {
            self.lamps.insert(address, Lamp { table, glowing, emitters });
        }
    }

    fn remove_emitter(&mut self, id: Id) {
        self.tree.remove(id);
        self.is_edited = true;
    }

    /// Takes out the lights of an instance that has gone.
    pub fn remove(&mut self, heap: &mut Heap, address: u32) {
        if let Some(Lamp { table, emitters, .. }) = self.lamps.remove(&address) {
            heap.free(table);
            emitters.into_iter().for_each(|(_, id)| self.remove_emitter(id));
        }
    }

    /// Takes out all instances' lights.
    pub fn remove_all(&mut self, heap: &mut Heap) {
        self.lamps.drain().for_each(|(_, lamp)| heap.free(lamp.table));
        self.nodes.clear(heap);
        self.tree = Tree::default();
    }

    /// Completes the edits of lights.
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

fn glows(heap: &Heap, instance: u32, index: u32) -> bool {
    let (memory, all) = (Memory::<Scalar>(heap.quads()), Mask::all());
    let material: material::Material<Scalar> =
        memory.load(all, Triangle::load(memory, all, Uint::of(instance), Uint::of(index)).material);
    (material.emission.max_element().gt(0.0) & !material.flags.has(flags::UNLIT)).get()
}

/// One triangle as a light, if it gives any. The kernel measures it, so that hits agree.
fn emitter(heap: &Heap, instance: u32, index: u32) -> Option<Emitter<Scalar>> {
    let (memory, all) = (Memory::<Scalar>(heap.quads()), Mask::all());
    let triangle = Triangle::load(memory, all, Uint::of(instance), Uint::of(index));
    let material: material::Material<Scalar> = memory.load(all, triangle.material);
    let corners = triangle.vertices(memory, all).map(|vertex| vertex.position);
    let Plane { normal, edges, area, clearance } = Plane::new(&triangle.instance, corners);
    let is_whole = corners
        .iter()
        .all(|&corner| triangle.instance.carry_point(corner).get().length() < HORIZON as f32)
        && normal.get().is_normalized();
    (is_whole && area.get() > 1e-24).then_some(Emitter {
        corner: triangle.instance.carry_point(corners[0]),
        edges,
        normal,
        radiance: material.emission,
        area,
        clearance,
        flags: material.flags,
        instance: Uint::of(instance),
        triangle: Uint::of(index),
    })
}
