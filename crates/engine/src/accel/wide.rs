//! The CPU's layout, in rows of one SIMD vector: a ray meets a whole node or leaf at once.
//!
//! - A node is seven rows: low x, high x, low y, high y, low z, high z, and its children's links.
//!   An unused lane has an inside-out box.
//! - A leaf is eleven: the three corners' x, their y, their z, the triangles' indices, and their
//!   instances. An unused lane is NaN.
//! - A link is an address, which is a multiple of four, plus one of [`kind`].

use raywright_kernel::geometry::intersect::Portal;
use raywright_lanes::{Scalar, Value, words};

use super::Leaves;
use super::collapse::{Shape, Target, WideTree};
use crate::heap::{Block, Heap};

/// What a link leads to.
pub mod kind {
    pub const NODE: u32 = 0;
    pub const LEAF: u32 = 1;
    pub const PORTAL: u32 = 2;
    pub const NOTHING: u32 = 3;
    pub const MASK: u32 = 3;
}

pub const LINK_ROW: usize = 6;
pub const INDEX_ROW: usize = 9;
pub const INSTANCE_ROW: usize = 10;

pub fn shape(width: usize) -> Shape {
    Shape { width, leaf_size: width as u32, leaf_cost: 1.2, item_cost: 0.0 }
}

pub fn store(heap: &mut Heap, width: usize, tree: &WideTree, leaves: &Leaves) -> Block {
    let quads = |rows: usize| (rows * width / 4).next_multiple_of(4);
    let node_quads = quads(LINK_ROW + 1);
    let (leaf_quads, leaf_kind) = match leaves {
        Leaves::Triangles(_) => (quads(INSTANCE_ROW + 1), kind::LEAF),
        Leaves::Gateways(_) => (Portal::<Scalar>::QUADS.next_multiple_of(4) as usize, kind::PORTAL),
    };
    let mut next_leaf = tree.nodes.len() * node_quads;
    let size = next_leaf + (tree.children.len() + 1 - tree.nodes.len()) * leaf_quads;
    let block = heap.allocate(size);
    let out = heap.edit(block.address(), size).as_flattened_mut();
    for node in 0..tree.nodes.len() {
        let at = |row: usize, lane: usize| 4 * node * node_quads + row * width + lane;
        for lane in 0..width {
            let child = tree.children(node).get(lane);
            for axis in 0..3 {
                let (low, high) = child.map_or((f32::INFINITY, f32::NEG_INFINITY), |c| {
                    (c.bounds.min[axis], c.bounds.max[axis])
                });
                (out[at(2 * axis, lane)], out[at(2 * axis + 1, lane)]) =
                    (low.to_bits(), high.to_bits());
            }
            out[at(LINK_ROW, lane)] = match child.map(|child| &child.target) {
                None => kind::NOTHING,
                Some(Target::Node(index)) => block.address() + (index * node_quads) as u32,
                Some(Target::Leaf(items)) => {
                    let start = next_leaf;
                    next_leaf += leaf_quads;
                    write_leaf(
                        &mut out[4 * start..4 * next_leaf],
                        width,
                        &tree.items[items.clone()],
                        leaves,
                    );
                    (block.address() + start as u32) | leaf_kind
                }
            };
        }
    }
    block
}

fn write_leaf(out: &mut [u32], width: usize, items: &[u32], leaves: &Leaves) {
    match leaves {
        Leaves::Gateways(all) => {
            out.copy_from_slice(&words::<_, 16>(all[items[0] as usize].portal))
        }
        Leaves::Triangles(all) => {
            out[..INDEX_ROW * width].fill(f32::NAN.to_bits());
            out[INDEX_ROW * width..].fill(0);
            for (lane, triangle) in items.iter().map(|&item| &all[item as usize]).enumerate() {
                for row in 0..INDEX_ROW {
                    out[row * width + lane] = triangle.corners[row % 3][row / 3].to_bits();
                }
                out[INDEX_ROW * width + lane] = triangle.index;
                out[INSTANCE_ROW * width + lane] = triangle.instance;
            }
        }
    }
}
