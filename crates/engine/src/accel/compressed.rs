//! The GPU's layout: compressed nodes of eight children (Ylitie, Karras and Laine 2017).
//!
//! A node is five quads:
//!
//! | Quad | Words |
//! | --- | --- |
//! | 0 | the grid's origin x, y, z; the grid steps' three exponent bytes, and a bit for each slot that holds a node |
//! | 1 | the address of the first child node; that of the first triangle; a tag byte for each slot |
//! | 2, 3, 4 | for x, y and z: a byte for each slot's low side on the grid, and then for its high side |
//!
//! A node's tag is `1 << 5 | 24 + slot`. A leaf's is a bit for each of its items, shifted by 5, plus
//! the index of its first. Slot `s` holds the child that lies furthest towards octant `s`, so that
//! a ray finds its order by one exclusive or.
//!
//! A triangle is three quads: a corner each, then its index, its instance, and 1 if it is there.
//!
//! The children of a top-level node lie anywhere, so that it can be edited. It has two more quads, with
//! an address for each slot, to which it points with [`LINKED`] set. All its tags are those of nodes.

use glam::{UVec3, Vec3A};
use raywright_lanes::Quad;

use super::{Aabb, MAX_WIDTH, Target, Triangle, union};

pub const NODE_QUADS: u32 = 5;
pub const TOP_NODE_QUADS: u32 = NODE_QUADS + 2;
pub const TRIANGLE_QUADS: u32 = 3;

/// Set beside the address of a top-level node's addresses, and beside those that are of instances.
pub const LINKED: u32 = 1 << 31;

/// Boxes grow by this much of a grid step, for the rounding of the box test.
const MARGIN: f32 = 1.0 / 64.0;

pub(super) fn write_node(
    out: &mut [Quad],
    address: u32,
    boxes: &[Aabb],
    target: impl Fn(usize) -> Target,
) {
    let (mut tags, mut addresses, mut holds_node) = ([0; 8], [0; 8], 0);
    let (mut first_node, mut first_triangle, mut triangles) = (None, None, 0);
    for slot in 0..8 {
        let as_node = (1 << 5) | (24 + slot as u8);
        let tag = match target(slot) {
            Target::Nothing => 0,
            Target::Node(address) => {
                first_node.get_or_insert(address);
                (addresses[slot], holds_node) = (address, holds_node | (1 << slot));
                as_node
            }
            Target::Instance(address) => {
                addresses[slot] = address | LINKED;
                as_node
            }
            Target::Triangles { address, count } => {
                first_triangle.get_or_insert(address);
                triangles += count as u8;
                (((1 << count) - 1) << 5) | (triangles - count as u8)
            }
        };
        tags[slot] = if boxes[slot].valid() { tag } else { 0 };
    }
    if let [.., low, high] = &mut out[NODE_QUADS as usize..] {
        [*low, *high] = bytemuck::cast(addresses);
        first_node = Some((address + NODE_QUADS) | LINKED);
    }
    let (origin, exponents, [x, y, z]) = quantise(boxes);
    let steps = exponents.x | (exponents.y << 8) | (exponents.z << 16) | (holds_node << 24);
    let [low_tags, high_tags] = le_words(tags);
    let links = [first_node.unwrap_or(0), first_triangle.unwrap_or(0), low_tags, high_tags];
    out[..NODE_QUADS as usize].copy_from_slice(&[quad(origin.into(), steps), links, x, y, z]);
}

pub(super) fn write_leaf(out: &mut [Quad], triangles: impl Iterator<Item = Option<Triangle>>) {
    for (triangle, out) in triangles.zip(out.as_chunks_mut().0) {
        *out = triangle.map_or([[0; 4]; 3], |Triangle { corners: [a, b, c], index, instance }| {
            [quad(a, index), quad(b, instance), quad(c, 1)]
        });
    }
}

fn quad(point: glam::Vec3, word: u32) -> Quad {
    [point.x.to_bits(), point.y.to_bits(), point.z.to_bits(), word]
}

/// Gives out slots greedily, the best fit first.
pub(super) fn arrange(boxes: impl Iterator<Item = Aabb> + Clone) -> [u8; MAX_WIDTH] {
    let centre = union(boxes.clone()).center();
    let (mut fits, mut count) = ([[f32::NEG_INFINITY; 8]; 8], 0);
    for (bounds, fits) in boxes.zip(&mut fits) {
        let [x, y, z] =
            (bounds.center() - centre).clamp(Vec3A::splat(-1e37), Vec3A::splat(1e37)).to_array();
        *fits = [
            -x - y - z,
            x - y - z,
            y - x - z,
            x + y - z,
            z - x - y,
            x - y + z,
            y - x + z,
            x + y + z,
        ];
        count += 1;
    }
    let mut slots = [0; MAX_WIDTH];
    for _ in 0..count {
        let all = &fits.as_flattened()[..8 * count];
        let best =
            (1..all.len()).fold(0, |best, next| if all[next] > all[best] { next } else { best });
        slots[best / 8] = (best % 8) as u8;
        fits[best / 8] = [f32::NEG_INFINITY; 8];
        fits.iter_mut().for_each(|fits| fits[best % 8] = f32::NEG_INFINITY);
    }
    slots
}

/// The grid's origin and biased exponents, and the boxes on it, rounded outwards.
fn quantise(boxes: &[Aabb]) -> (Vec3A, UVec3, [Quad; 3]) {
    let Aabb { min: low, max: high } =
        Some(union(boxes.iter().copied())).filter(Aabb::valid).unwrap_or_default();
    // A flat side still needs steps that the origin can resolve.
    let extent = (high - low).max(low.abs() * 1e-6).max(Vec3A::splat(1e-18));
    let origin = (low - extent / 1024.0).map(f32::next_down);
    let least_step = ((high - origin) / (255.0 - 2.0 * MARGIN)).to_array();
    let exponents =
        UVec3::from(least_step.map(|step| ((step.to_bits() + 0x7f_ffff) >> 23).min(253)));
    let per_step =
        Vec3A::from(exponents.to_array().map(|exponent| f32::from_bits((254 - exponent) << 23)));
    let mut sides = [[[0; 8]; 2]; 3];
    for (slot, bounds) in boxes.iter().enumerate() {
        let low = (bounds.min - origin) * per_step - MARGIN;
        let high = (bounds.max - origin) * per_step + (1.0 + MARGIN);
        for (axis, [lows, highs]) in sides.iter_mut().enumerate() {
            (lows[slot], highs[slot]) = (low[axis] as u8, high[axis] as u8);
        }
    }
    (origin, exponents, sides.map(|side| bytemuck::cast(side.map(le_words))))
}

fn le_words(bytes: [u8; 8]) -> [u32; 2] {
    let both = u64::from_le_bytes(bytes);
    [both as u32, (both >> 32) as u32]
}
