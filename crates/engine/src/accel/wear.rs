//! When an edited tree has become slow enough to build again.

use super::skeleton::Skeleton;

/// Building costs about as much as refitting the same items so many times.
pub const BUILD_COST: usize = 32;

/// A tree is built again once its area has grown by this factor.
const WORN_OUT: f64 = 2.0;
/// And by this one, once its edits have cost as much as a build.
const WORN: f64 = 1.2;
/// Or once it is this much deeper.
const EXTRA_DEPTH: u32 = 6;

/// A tree as it was built, and the edits since.
pub struct Wear {
    area: f64,
    root_area: f64,
    depth: u32,
    cost: usize,
    unchecked: usize,
}

impl Wear {
    pub fn new(built: &Skeleton) -> Self {
        Self {
            area: built.area(),
            root_area: root_area(built),
            depth: built.depth(),
            cost: 0,
            unchecked: 0,
        }
    }

    /// Takes in an edit of `touched` of the tree's `size` items, at the `cost` of so many refits.
    pub fn is_worn(&mut self, tree: &Skeleton, touched: usize, cost: usize, size: usize) -> bool {
        (self.cost, self.unchecked) = (self.cost + cost, self.unchecked + touched);
        // Measuring walks the tree, so that is spread over a share of its items too.
        if self.unchecked * 32 < size {
            return tree.depth() > self.depth + EXTRA_DEPTH;
        }
        self.unchecked = 0;
        let shrinkage = (root_area(tree) / self.root_area).min(1.0);
        let limit = if self.cost >= BUILD_COST * size { WORN } else { WORN_OUT };
        tree.area() > limit * self.area * shrinkage || tree.depth() > self.depth + EXTRA_DEPTH
    }
}

fn root_area(tree: &Skeleton) -> f64 {
    tree.bounds(0).half_area().into()
}
