//! Bounding volume hierarchies: built binary by `obvhs`, collapsed, and laid out for a back end.

mod binary;
mod collapse;
pub mod compressed;
pub mod wide;

use glam::{DAffine3, Vec3, Vec3A};
use obvhs::aabb::Aabb;
use raywright_kernel::geometry::intersect::Portal;
use raywright_lanes::Scalar;

use self::collapse::{Shape, WideTree};
use crate::commit::Bounds;
use crate::heap::{Block, Heap};

/// How a back end wants its trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// [Nodes and leaves as wide as a SIMD vector](wide), of so many lanes.
    Wide(usize),
    /// [Quantised nodes of eight children](compressed).
    Compressed,
}

/// Where traversal starts. An address of 0 means that there is no such tree.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roots {
    /// The tree of flattened triangles.
    pub flat: u32,
    /// The tree of instances.
    pub top: u32,
    /// The most nodes on the way to any triangle.
    pub depth: u32,
}

/// A triangle as traversal sees it.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    /// Its index in its mesh.
    pub index: u32,
    /// As in a [`Portal`], or 0 in a mesh's own tree.
    pub instance: u32,
}

impl Triangle {
    pub fn can_be_hit(&self) -> bool {
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec3());
        let doubled_area = (b - a).cross(c - a).length_squared();
        doubled_area > 0.0 && doubled_area.is_finite()
    }
}

/// An instance as traversal sees it.
pub struct Gateway {
    pub portal: Portal<Scalar>,
    pub bounds: Aabb,
}

/// What a tree holds.
pub enum Leaves {
    Triangles(Vec<Triangle>),
    Gateways(Vec<Gateway>),
}

/// A tree that is built but not yet stored. Building needs no heap, so trees are built in parallel.
pub struct Plan {
    format: Format,
    leaves: Leaves,
    tree: WideTree,
}

/// A tree in the heap.
pub struct Tree {
    block: Block,
    depth: u32,
    /// The boxes of the root's children, which bound a turned instance more tightly than one box.
    hull: Vec<Bounds>,
}

impl Plan {
    /// None if there are no leaves.
    pub fn new(format: Format, leaves: Leaves) -> Option<Self> {
        let (width, triangles) = match format {
            Format::Wide(width) => (width, wide::shape(width)),
            Format::Compressed => (compressed::SHAPE.width, compressed::SHAPE),
        };
        let tree = match &leaves {
            Leaves::Triangles(all) => collapse::collapse(&binary::over_triangles(all)?, triangles),
            Leaves::Gateways(all) => {
                let shape = Shape { width, leaf_size: 1, leaf_cost: 1.0, item_cost: 0.0 };
                collapse::collapse(
                    &binary::over_boxes(all.iter().map(|gateway| gateway.bounds).collect())?,
                    shape,
                )
            }
        };
        Some(Self { format, leaves, tree })
    }

    pub fn store(self, heap: &mut Heap) -> Tree {
        let Self { format, leaves, tree } = self;
        let block = match format {
            Format::Wide(width) => wide::store(heap, width, &tree, &leaves),
            Format::Compressed => compressed::store(heap, &tree, &leaves),
        };
        let widen = |Aabb { min, max }: Aabb| Bounds { low: min.as_dvec3(), high: max.as_dvec3() };
        Tree {
            block,
            depth: tree.depth,
            hull: tree.children(0).iter().map(|child| widen(child.bounds)).collect(),
        }
    }
}

impl Tree {
    pub fn root(&self) -> u32 {
        self.block.address()
    }

    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// A box around everything in the tree once it is transformed, with room for rounding.
    pub fn bounds_under(&self, transform: DAffine3) -> Aabb {
        let parts = self.hull.iter().filter_map(|part| part.transformed(transform));
        parts.reduce(Bounds::join).map_or(Aabb::from_point(Vec3A::ZERO), |Bounds { low, high }| {
            let reach = low.abs().max(high.abs()).max(transform.translation.abs()).max_element();
            let margin = 4.0 * f64::from(f32::EPSILON) * reach;
            Aabb::new((low - margin).as_vec3a(), (high + margin).as_vec3a())
        })
    }

    pub fn free(self, heap: &mut Heap) {
        heap.free(self.block);
    }
}
