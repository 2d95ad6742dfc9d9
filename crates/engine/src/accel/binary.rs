//! Building binary trees with one item a leaf, by locally ordered clustering and reinsertion.

use obvhs::bvh2::Bvh2;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use obvhs::splits::split_aabbs_preset;

use super::{Aabb, BuildQuality, Triangle, padded};

/// The boxes to build over, and the triangle of each. At the best quality, a large one has several.
pub fn boxes_of(triangles: &[Triangle], quality: BuildQuality) -> (Vec<Aabb>, Vec<u32>) {
    let mut boxes: Vec<Aabb> = triangles.iter().map(Triangle::bounds).collect();
    let mut items: Vec<u32> = (0..boxes.len() as u32).collect();
    if quality == BuildQuality::Best {
        let convert = |triangle: &Triangle| {
            let [v0, v1, v2] = triangle.corners.map(Into::into);
            obvhs::triangle::Triangle { v0, v1, v2 }
        };
        let areas = boxes.iter().map(Aabb::half_area);
        let (mean, largest) =
            (areas.clone().sum::<f32>() / boxes.len() as f32, areas.fold(0.0, f32::max));
        split_aabbs_preset(
            &mut boxes,
            &mut items,
            &Vec::from_iter(triangles.iter().map(convert)),
            mean,
            largest,
        );
    }
    for (bounds, &item) in boxes.iter_mut().zip(&items) {
        *bounds = padded(*bounds, triangles[item as usize].bounds());
    }
    (boxes, items)
}

/// There must be a box.
pub fn over_boxes(boxes: &[Aabb], items: Vec<u32>, quality: BuildQuality) -> Bvh2 {
    // The second number is the share of the nodes that is tried in other places.
    let (distance, reinserted) = match quality {
        BuildQuality::Fast => (PlocSearchDistance::VeryLow, 0.0),
        BuildQuality::Balanced => (PlocSearchDistance::Medium, 0.05),
        BuildQuality::Best => (PlocSearchDistance::Medium, 0.7),
    };
    let numbers = (0..boxes.len() as u32).collect();
    let mut tree = PlocBuilder::with_capacity(boxes.len()).build(
        distance,
        boxes,
        numbers,
        SortPrecision::U64,
        2,
    );
    // A leaf holds its box's number, which this table turns into the item.
    tree.primitive_indices = items;
    if reinserted > 0.0 {
        ReinsertionOptimizer::default().run(&mut tree, reinserted, None);
    }
    tree
}
