//! From boxes to a wide tree, on all threads.
//!
//! Many boxes are cut into parts that fit a core's cache. The top of each part's binary tree is thrown away,
//! and one tree is built over the subtrees that are left, which mends the cuts. Parts do not depend on the
//! number of threads, so neither does the tree.

use std::collections::BinaryHeap;

use obvhs::bvh2::Bvh2;

use super::collapse::{Choices, Collapsed, Costs, Shape, choose, collapse};
use super::{Aabb, BuildQuality, binary};
use crate::workshop::Workshop;

/// The most boxes in a part.
const PART: usize = 1 << 15;

/// The subtrees that are kept of it.
const SUBTREES: usize = 1 << 10;

struct Part {
    tree: Bvh2,
    choices: Vec<Choices>,
    /// The roots of its subtrees.
    roots: Vec<(usize, Costs)>,
}

/// There must be a box.
pub fn build(
    shop: &Workshop,
    (boxes, items): (Vec<Aabb>, Vec<u32>),
    quality: BuildQuality,
    shape: Shape,
) -> Collapsed {
    let Part { tree, choices, .. } = if boxes.len() <= PART {
        Part::new(&boxes, items, (quality, shape), 1)
    } else {
        let mut order =
            Vec::from_iter((0..).zip(&boxes).map(|(index, own)| (own.center().to_array(), index)));
        let part = |order: &[([f32; 3], u32)]| {
            let (boxes, items): (Vec<_>, _) = order
                .iter()
                .map(|&(_, index)| (boxes[index as usize], items[index as usize]))
                .unzip();
            Part::new(&boxes, items, (quality, shape), SUBTREES)
        };
        let parts = crate::threads::run(&shop.threads, || halve(&mut order, &part));
        drop((order, boxes, items));
        join(parts, (quality, shape))
    };
    collapse(&tree, &choices, shop.format, shape)
}

/// Cuts at the median of the centres along their longest side, until a part is small.
fn halve(
    order: &mut [([f32; 3], u32)],
    part: &(impl Fn(&[([f32; 3], u32)]) -> Part + Sync),
) -> Vec<Part> {
    if order.len() <= PART {
        return vec![part(order)];
    }
    let bounds = super::union(order.iter().map(|&(centre, _)| Aabb::from_point(centre.into())));
    let (axis, middle) = (bounds.largest_axis(), order.len() / 2);
    order.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = order.split_at_mut(middle);
    let (mut parts, more) = rayon::join(|| halve(low, part), || halve(high, part));
    parts.extend(more);
    parts
}

impl Part {
    fn new(
        boxes: &[Aabb],
        items: Vec<u32>,
        (quality, shape): (BuildQuality, Shape),
        subtrees: usize,
    ) -> Self {
        let tree = binary::over_boxes(boxes, items, quality);
        // The largest are opened first. The bits of areas have their order.
        let entry = |index: usize| (tree.nodes[index].aabb().half_area().to_bits(), index);
        let (mut open, mut roots) = (BinaryHeap::from([entry(0)]), Vec::new());
        while let Some((_, index)) = open.pop() {
            let (node, first) = (&tree.nodes[index], tree.nodes[index].first_index as usize);
            if node.is_leaf() || open.len() + roots.len() + 1 >= subtrees {
                roots.push(index);
            } else {
                open.extend([entry(first), entry(first + 1)]);
            }
        }
        let mut choices = vec![Choices::default(); tree.nodes.len()];
        let roots = roots
            .into_iter()
            .map(|root| (root, choose((&tree, root), shape, None, &mut choices)))
            .collect();
        Self { tree, choices, roots }
    }
}

/// One tree over the subtrees of `parts`.
fn join(parts: Vec<Part>, (quality, shape): (BuildQuality, Shape)) -> Part {
    let subtrees = parts.iter().flat_map(|part| {
        part.roots.iter().map(|&(root, costs)| (*part.tree.nodes[root].aabb(), costs))
    });
    let (boxes, costs): (Vec<_>, Vec<_>) = subtrees.unzip();
    // Every ray goes through the top, which is small enough for the best effort.
    let mut tree = binary::over_boxes(
        &boxes,
        Vec::new(),
        if quality == BuildQuality::Fast { quality } else { BuildQuality::Best },
    );
    let (mut choices, own_nodes) = (vec![Choices::default(); tree.nodes.len()], tree.nodes.len());
    choose((&tree, 0), shape, Some(&costs), &mut choices);
    let (more, mut roots) = (parts.iter().map(|part| part.tree.nodes.len()).sum(), Vec::new());
    tree.nodes.reserve_exact(more);
    choices.reserve_exact(more);
    for part in parts {
        let (first_node, first_item) = (tree.nodes.len(), tree.primitive_indices.len());
        tree.nodes.extend(part.tree.nodes.into_iter().map(|mut node| {
            node.first_index += if node.is_leaf() { first_item } else { first_node } as u32;
            node
        }));
        tree.primitive_indices.extend(part.tree.primitive_indices);
        choices.extend(part.choices);
        roots.extend(part.roots.into_iter().map(|(root, _)| first_node + root));
    }
    for index in 0..own_nodes {
        if tree.nodes[index].is_leaf() {
            let root = roots[tree.nodes[index].first_index as usize];
            (tree.nodes[index], choices[index]) = (tree.nodes[root], choices[root]);
        }
    }
    Part { tree, choices, roots: Vec::new() }
}
