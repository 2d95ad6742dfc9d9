//! Collapsing a binary tree into the wide one of least surface-area cost (Ylitie et al. 2017).

use std::ops::Range;

use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;

const MAX_WIDTH: usize = 16;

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

pub struct Child {
    pub bounds: Aabb,
    pub target: Target,
}

pub enum Target {
    /// The index of a node.
    Node(usize),
    /// A range of [`WideTree::items`].
    Leaf(Range<usize>),
}

/// Node 0 is the root, and the nodes among a node's children have consecutive indices.
#[derive(Default)]
pub struct WideTree {
    pub nodes: Vec<Range<usize>>,
    pub children: Vec<Child>,
    pub items: Vec<u32>,
    pub depth: u32,
}

impl WideTree {
    pub fn children(&self, node: usize) -> &[Child] {
        &self.children[self.nodes[node].clone()]
    }
}

/// The best ways to lay out one binary subtree.
#[derive(Clone, Copy, Default)]
struct Choices {
    /// At `n`: of `n + 1` slots, how many go to the first child, or 0 to stay in one piece.
    first_slots: [u8; MAX_WIDTH],
    /// The same, if it becomes a node and shares out that node's slots.
    first_slots_as_node: u8,
    /// Whether, in one piece, it is a leaf rather than a node.
    is_leaf: bool,
}

/// At `n`: the cost of a subtree in at most `n + 1` slots.
struct Costs {
    costs: [f32; MAX_WIDTH],
    items: u32,
}

pub fn collapse(binary: &Bvh2, shape: Shape) -> WideTree {
    let choices = choose(binary, shape);
    let first_child = |node: usize| binary.nodes[node].first_index as usize;
    let mut tree = WideTree { nodes: vec![Range::default()], ..WideTree::default() };
    let (mut pending, mut pieces, mut below) = (vec![(0, 0, 1)], Vec::new(), Vec::new());
    while let Some((index, source, depth)) = pending.pop() {
        tree.depth = tree.depth.max(depth);
        let start = tree.children.len();
        let divide = |pieces: &mut Vec<_>, node: usize, first: u8, slots: usize| {
            pieces.extend([
                (first_child(node) + 1, slots - usize::from(first)),
                (first_child(node), first.into()),
            ]);
        };
        match choices[source].first_slots_as_node {
            // Only the root can be here as a leaf.
            first if first > 0 && !choices[source].is_leaf => {
                divide(&mut pieces, source, first, shape.width)
            }
            _ => pieces.push((source, 1)),
        }
        while let Some((node, slots)) = pieces.pop() {
            let Choices { first_slots, is_leaf, .. } = choices[node];
            if first_slots[slots - 1] > 0 {
                divide(&mut pieces, node, first_slots[slots - 1], slots);
                continue;
            }
            let target = if is_leaf {
                Target::Leaf(gather(binary, node, &mut below, &mut tree.items))
            } else {
                pending.push((tree.nodes.len(), node, depth + 1));
                tree.nodes.push(0..0);
                Target::Node(tree.nodes.len() - 1)
            };
            tree.children.push(Child { bounds: *binary.nodes[node].aabb(), target });
        }
        tree.nodes[index] = start..tree.children.len();
    }
    tree
}

/// Appends the distinct items under `root`.
fn gather(
    binary: &Bvh2,
    root: usize,
    stack: &mut Vec<usize>,
    items: &mut Vec<u32>,
) -> Range<usize> {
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
    start..items.len()
}

/// Solves each subtree after its children, without recursion: degenerate input makes deep trees.
fn choose(binary: &Bvh2, shape: Shape) -> Vec<Choices> {
    let mut choices = vec![Choices::default(); binary.nodes.len()];
    let (mut visits, mut solved) = (vec![(0, false)], Vec::<Costs>::new());
    while let Some((index, children_are_solved)) = visits.pop() {
        let (node, own) = (&binary.nodes[index], &mut choices[index]);
        let area = node.aabb().half_area();
        let as_leaf = |items: u32| area * (shape.leaf_cost + shape.item_cost * items as f32);
        if node.is_leaf() {
            own.is_leaf = true;
            solved.push(Costs { costs: [as_leaf(1); MAX_WIDTH], items: 1 });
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
    choices
}
