//! Keeping emitting triangles in the light tree.

use std::collections::HashMap;

use raywright_kernel::geometry::instance::{InstanceRecord, Paint};
use raywright_kernel::geometry::mesh::Triangle;
use raywright_kernel::geometry::surface::Plane;
use raywright_kernel::light::emitter::Emitter;
use raywright_kernel::light::tree::{Bounds, Id};
use raywright_kernel::material::{self, coverage, flags};
use raywright_lanes::{Mask, Memory, Scalar, Uint, Value};

use super::grove::Grove;
use super::space::HORIZON;
use crate::heap::{Block, Heap};
use crate::workshop::Workshop;

#[derive(Default)]
pub struct Lighting {
    /// It holds lamps too.
    pub near: Grove,
    /// Whether that tree was cleared since this was.
    pub was_cleared: bool,
    /// By the address of their instances.
    glowers: HashMap<u32, Glower>,
}

/// An instance with triangles that emit.
#[derive(Default)]
struct Glower {
    table: Block,
    /// Those triangles, ascending, with the share of their emission that textures leave.
    glowing: Vec<(u32, f32)>,
    /// Those of them that have an area, with their nodes.
    emitters: Vec<(u32, Id)>,
}

impl Lighting {
    /// The memory that it holds outside the heap.
    pub fn bytes(&self) -> usize {
        self.near.bytes() + self.glowers.len() * size_of::<(u32, Glower)>()
    }

    /// Measures the first `triangles` of the instance at `address`, which is packed, as lights. With
    /// `rescan`, others than before may emit. If it `reads_maps`, those that a texture blacks out do not.
    pub fn relight(
        &mut self,
        shop: &mut Workshop,
        address: u32,
        triangles: usize,
        rescan: bool,
        reads_maps: bool,
    ) {
        let known = self.glowers.remove(&address);
        let rescan = rescan || known.is_none();
        let Glower { mut table, mut glowing, emitters: mut before } = known.unwrap_or_default();
        if rescan {
            let all = Vec::from_iter(0..triangles as u32);
            let shares = shop
                .map(&all, 16 * triangles, |&index| glow(&shop.heap, address, index, reads_maps));
            glowing = all.into_iter().zip(shares).filter(|&(_, share)| share > 0.0).collect();
            let dark = before.extract_if(.., |(index, _)| {
                glowing.binary_search_by_key(index, |own| own.0).is_err()
            });
            dark.for_each(|(_, id)| self.near.remove(id));
        }
        let found = shop
            .map(&glowing, 16 * glowing.len(), |&(index, _)| emitter(&shop.heap, address, index));
        let (heap, mut old, mut emitters) = (&mut shop.heap, before.iter().peekable(), Vec::new());
        for ((index, share), emitter) in glowing.iter().copied().zip(found) {
            let known = old.next_if(|(triangle, _)| *triangle == index).map(|&(_, id)| id);
            let id = self.near.put(
                heap,
                known,
                emitter.map(|emitter| (Bounds::of(&emitter).dimmed(share), emitter)),
            );
            emitters.extend(id.map(|id| (index, id)));
        }
        if rescan || emitters != before {
            let mut words =
                vec![0; if glowing.is_empty() { 0 } else { triangles.next_multiple_of(4) }];
            emitters.iter().for_each(|&(index, id)| words[index as usize] = self.near.address(id));
            heap.replace(&mut table, words.as_chunks().0);
        }
        let place = address + InstanceRecord::<Scalar>::QUADS - Paint::<Scalar>::QUADS;
        let paint: Paint<Scalar> = Memory(heap.quads()).load(Mask::all(), Uint::of(place));
        heap.write_value(place, Paint { lights: Uint::of(table.address()), ..paint });
        if !glowing.is_empty() {
            self.glowers.insert(address, Glower { table, glowing, emitters });
        }
    }

    /// Takes out the lights of an instance that has gone.
    pub fn remove(&mut self, heap: &mut Heap, address: u32) {
        if let Some(Glower { table, emitters, .. }) = self.glowers.remove(&address) {
            heap.free(table);
            emitters.into_iter().for_each(|(_, id)| self.near.remove(id));
        }
    }

    /// Takes out all instances' lights.
    pub fn remove_all(&mut self, heap: &mut Heap) {
        self.glowers.drain().for_each(|(_, own)| heap.free(own.table));
        self.near.clear(heap);
        self.was_cleared = true;
    }
}

/// About the share of its material's emission that a triangle gives, or 0 if it is no light.
fn glow(heap: &Heap, instance: u32, index: u32, reads_maps: bool) -> f32 {
    let (memory, all) = (Memory::<Scalar>(heap.quads()), Mask::all());
    let triangle = Triangle::load(memory, all, Uint::of(instance), Uint::of(index));
    let material: material::Material<Scalar> = memory.load(all, triangle.material);
    match (material.emission.max_element().gt(0.0) & !material.flags.has(flags::UNLIT)).get() {
        true if reads_maps && material.flags.has(flags::EMISSION_MAP).get() => {
            coverage::mean_emission(memory, &triangle)
        }
        emits => f32::from(u8::from(emits)),
    }
}

/// One triangle as a light, if it gives any. The kernel measures it, so that hits agree.
fn emitter(heap: &Heap, instance: u32, index: u32) -> Option<Emitter<Scalar>> {
    let (memory, all) = (Memory::<Scalar>(heap.quads()), Mask::all());
    let triangle = Triangle::load(memory, all, Uint::of(instance), Uint::of(index));
    let material: material::Material<Scalar> = memory.load(all, triangle.material);
    let corners = triangle.vertices(memory, all).map(|vertex| vertex.position);
    let Plane { normal, edges, area, clearance, .. } = Plane::new(&triangle.instance, corners);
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
