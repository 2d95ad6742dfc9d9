//! The GPU's layout: compressed nodes of eight children (Ylitie, Karras and Laine 2017).
//!
//! A node is five quads:
//!
//! | Quad | Words |
//! | --- | --- |
//! | 0 | the grid's origin x, y, z; the grid steps' three exponent bytes, and a bit for each slot that holds a node |
//! | 1 | the address of the first child node; that of the first item, with [`PORTALS`] if they are; a tag byte for each slot |
//! | 2, 3, 4 | for x, y and z: a byte for each slot's low side on the grid, and then for its high side |
//!
//! A node's tag is `1 << 5 | 24 + slot`. A leaf's is a bit for each of its items, shifted by 5, plus
//! the index of its first. Slot `s` holds the child that lies furthest towards octant `s`, so that
//! a ray finds its order by one exclusive or.
//!
//! A triangle is three quads: a corner each, then its index, its instance, and nothing.

use glam::{DVec3, Vec3A};
use obvhs::aabb::Aabb;
use raywright_lanes::{Quad, pack};

use super::Leaves;
use super::collapse::{Child, Shape, Target, WideTree};
use crate::heap::{Block, Heap};

pub const SHAPE: Shape = Shape { width: 8, leaf_size: 3, leaf_cost: 0.0, item_cost: 0.3 };

/// Set beside the address of a node's items if they are portals rather than triangles.
pub const PORTALS: u32 = 1 << 31;

const NODE_QUADS: usize = 5;

/// Boxes grow by this much of a grid step, for the rounding of the box test.
const MARGIN: f64 = 1.0 / 64.0;

pub fn store(heap: &mut Heap, tree: &WideTree, leaves: &Leaves) -> Block {
    let (item_quads, item_flag) = match leaves {
        Leaves::Triangles(_) => (3, 0),
        Leaves::Gateways(_) => (4, PORTALS),
    };
    let node_quads = tree.nodes.len() * NODE_QUADS;
    let block = heap.allocate(node_quads + tree.items.len() * item_quads);
    let (mut nodes, mut items) = (vec![[[0; 4]; NODE_QUADS]; tree.nodes.len()], Vec::new());
    // Child nodes are stored in the order of their slots, which is not the tree's.
    let (mut pending, mut placed) = (vec![(0, 0)], 1);
    while let Some((source, place)) = pending.pop() {
        let slots = assign_slots(tree.children(source));
        let first_child = block.address() + (placed * NODE_QUADS) as u32;
        let first_item = block.address() + (node_quads + items.len()) as u32;
        let (mut tags, mut holds_node, mut item_count) = ([0; 8], 0, 0);
        for (slot, child) in slots.iter().enumerate() {
            match child.map(|child| &child.target) {
                None => {}
                Some(&Target::Node(index)) => {
                    (tags[slot], holds_node) =
                        ((1 << 5) | (24 + slot as u8), holds_node | (1 << slot));
                    pending.push((index, placed));
                    placed += 1;
                }
                Some(Target::Leaf(range)) => {
                    tags[slot] = (((1 << range.len()) - 1) << 5) | item_count;
                    item_count += range.len() as u8;
                    tree.items[range.clone()]
                        .iter()
                        .for_each(|&item| write_item(&mut items, leaves, item as usize));
                }
            }
        }
        let (origin, exponents, [x, y, z]) = quantise(&slots);
        let [ox, oy, oz] = origin.to_array().map(f32::to_bits);
        let steps = u32::from_le_bytes([exponents[0], exponents[1], exponents[2], holds_node]);
        let [low_tags, high_tags] = le_words(tags);
        nodes[place] = [
            [ox, oy, oz, steps],
            [first_child, first_item | item_flag, low_tags, high_tags],
            x,
            y,
            z,
        ];
    }
    heap.write(block.address(), nodes.as_flattened());
    heap.write(block.address() + node_quads as u32, &items);
    block
}

fn write_item(out: &mut Vec<Quad>, leaves: &Leaves, item: usize) {
    match leaves {
        Leaves::Gateways(all) => pack(all[item].portal, out),
        Leaves::Triangles(all) => {
            let corners = all[item].corners.iter().zip([all[item].index, all[item].instance, 0]);
            out.extend(
                corners.map(|(c, word)| [c.x.to_bits(), c.y.to_bits(), c.z.to_bits(), word]),
            );
        }
    }
}

/// Gives out slots greedily, the best fit first.
fn assign_slots(children: &[Child]) -> [Option<&Child>; 8] {
    let centre =
        children.iter().fold(Aabb::empty(), |all, child| all.union(&child.bounds)).center();
    let mut fits = Vec::with_capacity(64);
    for (index, child) in children.iter().enumerate() {
        let octant = |slot: usize| {
            Vec3A::from_array([1, 2, 4].map(|bit| if slot & bit > 0 { 1.0 } else { -1.0 }))
        };
        fits.extend(
            (0..8).map(|slot| ((child.bounds.center() - centre).dot(octant(slot)), index, slot)),
        );
    }
    fits.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let (mut slots, mut is_placed) = ([None; 8], [false; 8]);
    for (_, index, slot) in fits {
        if slots[slot].is_none() && !is_placed[index] {
            (slots[slot], is_placed[index]) = (Some(&children[index]), true);
        }
    }
    slots
}

/// The grid's origin and biased exponents, and the boxes on it, rounded outwards.
fn quantise(slots: &[Option<&Child>; 8]) -> (Vec3A, [u8; 3], [Quad; 3]) {
    let all = slots.iter().flatten().fold(Aabb::empty(), |all, child| all.union(&child.bounds));
    let (low, high) = (all.min.as_dvec3(), all.max.as_dvec3());
    // A flat side still needs steps that the origin can resolve.
    let extent = (high - low).max(low.abs() * 1e-6).max(DVec3::splat(1e-18));
    let origin = (low - extent / 1024.0).as_vec3a().map(f32::next_down);
    let exponents = ((high - origin.as_dvec3()) / (255.0 - MARGIN)).map(|step| step.log2().ceil());
    let side = |axis: usize| {
        let on_grid =
            |value: f32| (f64::from(value) - f64::from(origin[axis])) / exponents[axis].exp2();
        let lows = slots.map(|slot| {
            slot.map_or(255, |child| (on_grid(child.bounds.min[axis]) - MARGIN).floor() as u8)
        });
        let highs = slots.map(|slot| {
            slot.map_or(0, |child| (on_grid(child.bounds.max[axis]) + MARGIN).ceil() as u8)
        });
        bytemuck::cast([le_words(lows), le_words(highs)])
    };
    (origin, exponents.to_array().map(|exponent| (exponent + 127.0) as u8), [0, 1, 2].map(side))
}

fn le_words(bytes: [u8; 8]) -> [u32; 2] {
    let both = u64::from_le_bytes(bytes);
    [both as u32, (both >> 32) as u32]
}
