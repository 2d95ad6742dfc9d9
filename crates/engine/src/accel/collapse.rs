//! Collapsing a binary tree into the wide one of least surface-area cost (Ylitie et al. 2017).

use obvhs::bvh2::Bvh2;

use super::skeleton::{Link, Skeleton};
use super::{Format, MAX_WIDTH};

/// The limits and costs of a wide tree. Visiting a node costs 1.
#[derive(Clone, Copy)]
pub struct Shape {
    pub width: usize,
    /// The most items in a leaf.
    pub leaf_size: u32,
    /// The cost of visiting a leaf.
    pub leaf_cost: f32,
    /// The cost of each of its items.
    pub item_cost: f32,
}

/// Among a node's children, nodes have consecutive numbers in the order of their slots, and so do leaves.
pub struct Collapsed {
    pub skeleton: Skeleton,
    /// Leaf `n` holds the items from `starts[n]` up to `starts[n + 1]`.
    pub starts: Vec<u32>,
    pub items: Vec<u32>,
}

/// The best ways to lay out one binary subtree.
#[derive(Clone, Copy, Default)]
pub struct Choices {
    /// At `n`: of `n + 1` slots, how many go to the first child, or 0 to stay in one piece.
    first_slots: [u8; MAX_WIDTH],
    /// The same, if it becomes a node and shares out that node's slots.
    first_slots_as_node: u8,
    /// Whether, in one piece, it is a leaf rather than a node.
    is_leaf: bool,
}

/// At `n`: the cost of a subtree in at most `n + 1` slots.
#[derive(Clone, Copy)]
pub struct Costs {
    costs: [f32; MAX_WIDTH],
    items: u32,
}

pub fn collapse(binary: &Bvh2, choices: &[Choices], format: Format, shape: Shape) -> Collapsed {
    let (mut skeleton, mut starts, mut items) = (Skeleton::new(format), vec![0], Vec::new());
    let (mut pending, mut pieces, mut children, mut below) =
        (vec![(0, 0)], Vec::new(), Vec::new(), Vec::new());
    let divide = |pieces: &mut Vec<_>, node: usize, first: u8, slots: usize| {
        let child = binary.nodes[node].first_index as usize;
        pieces.extend([(child + 1, slots - usize::from(first)), (child, first.into())]);
    };
    while let Some((node, source)) = pending.pop() {
        match choices[source] {
            // Only the root can be here as a leaf.
            Choices { is_leaf: true, .. } => pieces.push((source, 1)),
            own => divide(&mut pieces, source, own.first_slots_as_node, shape.width),
        }
        while let Some((piece, slots)) = pieces.pop() {
            match choices[piece].first_slots[slots - 1] {
                0 => children.push((0, piece)),
                first => divide(&mut pieces, piece, first, slots),
            }
        }
        let slots =
            skeleton.arrange(children.iter().map(|&(_, piece)| *binary.nodes[piece].aabb()));
        children.iter_mut().zip(slots).for_each(|(child, slot)| child.0 = slot);
        children.sort_unstable();
        for (slot, piece) in children.drain(..) {
            let link = if choices[piece].is_leaf {
                gather(binary, piece, &mut below, &mut items);
                starts.push(items.len() as u32);
                Link::Leaf(starts.len() as u32 - 2)
            } else {
                pending.push((skeleton.add_node(), piece));
                Link::Node(skeleton.node_count() - 1)
            };
            let slot = skeleton.slots(node).start + usize::from(slot);
            skeleton.put(slot, (*binary.nodes[piece].aabb(), link));
        }
    }
    Collapsed { skeleton, starts, items }
}

/// Appends the distinct items under `root`.
fn gather(binary: &Bvh2, root: usize, stack: &mut Vec<usize>, items: &mut Vec<u32>) {
    let start = items.len();
    stack.push(root);
    while let Some(index) = stack.pop() {
        let (node, first) = (&binary.nodes[index], binary.nodes[index].first_index as usize);
        if !node.is_leaf() {
            stack.extend([first, first + 1]);
        } else if !items[start..].contains(&binary.primitive_indices[first]) {
            items.push(binary.primitive_indices[first]);
        }
    }
}

/// Fills the `choices` of the nodes under `root`, and returns its costs. Leaves hold one item, unless they
/// stand for subtrees whose costs are `known`, by their numbers.
///
/// It solves each subtree after its children, without recursion: degenerate input makes deep trees.
pub fn choose(
    (binary, root): (&Bvh2, usize),
    shape: Shape,
    known: Option<&[Costs]>,
    choices: &mut [Choices],
) -> Costs {
    let (mut visits, mut solved) = (vec![(root, false)], Vec::<Costs>::new());
    while let Some((index, children_are_solved)) = visits.pop() {
        let (node, own) = (&binary.nodes[index], &mut choices[index]);
        let area = node.aabb().half_area();
        let as_leaf = |items: u32| area * (shape.leaf_cost + shape.item_cost * items as f32);
        if node.is_leaf() {
            own.is_leaf = true;
            let single = Costs { costs: [as_leaf(1); MAX_WIDTH], items: 1 };
            solved.push(known.map_or(single, |all| all[node.first_index as usize]));
        } else if !children_are_solved {
            let first = node.first_index as usize;
            visits.extend([(index, true), (first + 1, false), (first, false)]);
        } else if let (Some(second), Some(first)) = (solved.pop(), solved.pop()) {
            let items = first.items + second.items;
            // The cheapest way to share `slots` between the children, and the first one's share.
            let share = |slots: usize| {
                let cost = |n: usize| (first.costs[n - 1] + second.costs[slots - n - 1], n as u8);
                let most = (slots - 1).min(first.items as usize);
                let least = slots.saturating_sub(second.items as usize).clamp(1, most);
                (least + 1..=most)
                    .map(cost)
                    .fold(cost(least), |best, next| if next.0 < best.0 { next } else { best })
            };
            let (inside, first_slots) = share(shape.width);
            own.first_slots_as_node = first_slots;
            own.is_leaf = items <= shape.leaf_size && as_leaf(items) <= area + inside;
            let mut costs = [if own.is_leaf { as_leaf(items) } else { area + inside }; MAX_WIDTH];
            for slots in 2..shape.width {
                let (cost, first_slots) = share(slots);
                if cost < costs[0] {
                    (costs[slots - 1], own.first_slots[slots - 1]) = (cost, first_slots);
                }
            }
            solved.push(Costs { costs, items });
        }
    }
    solved[0]
}
