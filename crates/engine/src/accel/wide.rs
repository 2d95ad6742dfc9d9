//! The CPU's layout, in rows of one SIMD vector: a ray meets a whole node or leaf at once.
//!
//! - A node is seven rows: low x, high x, low y, high y, low z, high z, and its children's links.
//!   An unused lane has an inside-out box.
//! - A leaf is eleven: the three corners' x, their y, their z, the triangles' indices, and their
//!   instances. An unused lane is NaN.
//! - A link is an address, which is a multiple of four, plus one of [`kind`].

use raywright_lanes::Quad;

use super::{Aabb, Target, Triangle};

/// What a link leads to.
pub mod kind {
    pub const NODE: u32 = 0;
    pub const LEAF: u32 = 1;
    pub const INSTANCE: u32 = 2;
    pub const NOTHING: u32 = 3;
    pub const MASK: u32 = 3;
}

pub const LINK_ROW: usize = 6;
pub const INDEX_ROW: usize = 9;
pub const INSTANCE_ROW: usize = 10;

/// Nodes and leaves are whole cache lines.
fn quads(rows: usize, width: usize) -> u32 {
    (rows * width / 4).next_multiple_of(4) as u32
}

pub fn node_quads(width: usize) -> u32 {
    quads(LINK_ROW + 1, width)
}

pub fn leaf_quads(width: usize) -> u32 {
    quads(INSTANCE_ROW + 1, width)
}

pub(super) fn write_node(out: &mut [Quad], boxes: &[Aabb], target: impl Fn(usize) -> Target) {
    let (out, width) = (out.as_flattened_mut(), boxes.len());
    for (lane, bounds) in boxes.iter().enumerate() {
        for axis in 0..3 {
            out[2 * axis * width + lane] = bounds.min[axis].to_bits();
            out[(2 * axis + 1) * width + lane] = bounds.max[axis].to_bits();
        }
        out[LINK_ROW * width + lane] = match target(lane) {
            Target::Nothing => kind::NOTHING,
            Target::Node(address) => address | kind::NODE,
            Target::Triangles { address, .. } => address | kind::LEAF,
            Target::Instance(address) => address | kind::INSTANCE,
        };
    }
}

pub(super) fn write_leaf(
    out: &mut [Quad],
    width: usize,
    mut triangles: impl Iterator<Item = Option<Triangle>>,
) {
    let out = &mut out.as_flattened_mut()[..(INSTANCE_ROW + 1) * width];
    for lane in 0..width {
        let unused = Triangle { corners: [glam::Vec3::NAN; 3], index: 0, instance: 0 };
        let triangle = triangles.next().flatten().unwrap_or(unused);
        for row in 0..INDEX_ROW {
            out[row * width + lane] = triangle.corners[row % 3][row / 3].to_bits();
        }
        out[INDEX_ROW * width + lane] = triangle.index;
        out[INSTANCE_ROW * width + lane] = triangle.instance;
    }
}
