//! Building binary trees with one item a leaf, by locally ordered clustering and reinsertion.

use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};

use super::Triangle;

/// The share of the nodes that is tried in other places. Ten times as many save 7% of a ray's steps,
/// and take up to three times as long to build.
const REINSERTED: f32 = 0.05;

/// None if there are no triangles.
pub fn over_triangles(triangles: &[Triangle]) -> Option<Bvh2> {
    let bounds = |triangle: &Triangle| {
        let tight = Aabb::from_points(&triangle.corners.map(Into::into));
        // The triangle test rounds by the triangle's size, and must never accept a ray that its box missed.
        let margin = 4.0 * f32::EPSILON * tight.diagonal().max_element();
        Aabb::new(tight.min - margin, tight.max + margin)
    };
    over_boxes(triangles.iter().map(bounds).collect())
}

/// None if there are no boxes.
pub fn over_boxes(boxes: Vec<Aabb>) -> Option<Bvh2> {
    boxes.first()?;
    let (items, distance) = ((0..boxes.len() as u32).collect(), PlocSearchDistance::Medium);
    let mut builder = PlocBuilder::with_capacity(boxes.len());
    let mut tree = builder.build(distance, &boxes, items, SortPrecision::U64, 2);
    ReinsertionOptimizer::default().run(&mut tree, REINSERTED, None);
    Some(tree)
}
