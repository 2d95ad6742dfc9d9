//! Bounding volume hierarchies: built binary by `obvhs`, collapsed, edited, and laid out for a back end.

mod binary;
mod build;
mod collapse;
pub mod compressed;
mod hull;
mod skeleton;
mod top;
mod tree;
mod wear;
pub mod wide;

use glam::Vec3;
pub use obvhs::aabb::Aabb;
use raywright_lanes::Quad;

use self::collapse::Shape;
pub use self::hull::Hull;
pub use self::top::Top;
pub use self::tree::{LeafIndex, Plan, Tree};

/// The most children of a node.
const MAX_WIDTH: usize = 16;

/// How much time building a tree may take, to make tracing it quicker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BuildQuality {
    /// For pictures of few samples.
    Fast,
    /// For most uses.
    #[default]
    Balanced,
    /// For long renders. Large triangles are split between leaves.
    Best,
}

/// How a back end wants its trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// [Nodes and leaves as wide as a SIMD vector](wide), of so many lanes.
    Wide(usize),
    /// [Quantised nodes of eight children](compressed).
    Compressed,
}

/// What a node's slot leads to, by address.
#[derive(Clone, Copy)]
enum Target {
    Nothing,
    Node(u32),
    Triangles { address: u32, count: u32 },
    Instance(u32),
}

impl Format {
    fn shape(self) -> Shape {
        match self {
            Self::Wide(width) => {
                Shape { width, leaf_size: width as u32, leaf_cost: 1.2, item_cost: 0.0 }
            }
            Self::Compressed => Shape { width: 8, leaf_size: 3, leaf_cost: 0.0, item_cost: 0.3 },
        }
    }

    /// The slot for each of a node's children.
    fn arrange(self, boxes: impl Iterator<Item = Aabb> + Clone) -> [u8; MAX_WIDTH] {
        match self {
            Self::Wide(_) => std::array::from_fn(|child| child as u8),
            Self::Compressed => compressed::arrange(boxes),
        }
    }

    fn node_quads(self, is_top: bool) -> u32 {
        match self {
            Self::Wide(width) => wide::node_quads(width),
            Self::Compressed if is_top => compressed::TOP_NODE_QUADS,
            Self::Compressed => compressed::NODE_QUADS,
        }
    }

    /// The quads of so many leaves with so many triangles in all.
    fn leaf_quads(self, leaves: u32, triangles: u32) -> u32 {
        match self {
            Self::Wide(width) => leaves * wide::leaf_quads(width),
            Self::Compressed => triangles * compressed::TRIANGLE_QUADS,
        }
    }

    /// Fills `out`, the quads of the node at `address`.
    fn write_node(
        self,
        out: &mut [Quad],
        address: u32,
        boxes: &[Aabb],
        target: impl Fn(usize) -> Target,
    ) {
        match self {
            Self::Wide(_) => wide::write_node(out, boxes, target),
            Self::Compressed => compressed::write_node(out, address, boxes, target),
        }
    }

    /// Fills `out`, the quads of a leaf.
    fn write_leaf(self, out: &mut [Quad], triangles: impl Iterator<Item = Option<Triangle>>) {
        match self {
            Self::Wide(width) => wide::write_leaf(out, width, triangles),
            Self::Compressed => compressed::write_leaf(out, triangles),
        }
    }
}

/// Where traversal starts. An address of 0 means that there is no such tree.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roots {
    /// The tree of flattened triangles.
    pub flat: u32,
    /// The tree of instances.
    pub top: u32,
    /// At least the number of nodes on the way to any triangle.
    pub depth: u32,
}

/// A triangle as traversal sees it.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    /// Its index in its mesh.
    pub index: u32,
    /// The address of its instance and its `TAGS`, or 0 in a mesh's own tree.
    pub instance: u32,
}

impl Triangle {
    /// None if it has no area, or is not finite.
    #[inline]
    pub fn new(corners: [Vec3; 3], index: u32, instance: u32) -> Option<Self> {
        let [a, b, c] = corners;
        let in_full = || {
            let (a, b, c) = (a.as_dvec3(), b.as_dvec3(), c.as_dvec3());
            (b - a).cross(c - a).length_squared().is_normal()
        };
        let (a, b, c) = (a.to_vec3a(), b.to_vec3a(), c.to_vec3a());
        ((b - a).cross(c - a).length_squared().is_normal() || in_full()).then_some(Self {
            corners,
            index,
            instance,
        })
    }

    #[inline]
    fn bounds(&self) -> Aabb {
        let [a, b, c] = self.corners;
        let (a, b, c) = (a.to_vec3a(), b.to_vec3a(), c.to_vec3a());
        Aabb::new(a.min(b).min(c), a.max(b).max(c))
    }
}

/// The triangle test rounds by the triangle's size, and must never accept a ray that its box missed.
fn padded(bounds: Aabb, by_size_of: Aabb) -> Aabb {
    let margin = 4.0 * f32::EPSILON * by_size_of.diagonal().max_element();
    Aabb::new(bounds.min - margin, bounds.max + margin)
}

fn union(boxes: impl Iterator<Item = Aabb>) -> Aabb {
    boxes.fold(Aabb::INVALID, |all, own| all.union(&own))
}
