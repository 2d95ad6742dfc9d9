//! Cuts polygons, which may be concave, into triangles.

use earcut::{Earcut, utils3d};
use glam::{DVec2, Vec3};

/// Triangles that face as the polygon does, as numbers of its corners.
pub(super) fn triangulate(corners: &[Vec3]) -> Vec<[usize; 3]> {
    let points = Vec::from_iter(corners.iter().map(|own| own.as_dvec3().to_array()));
    let mut flat = Vec::new();
    let is_flattened = corners.iter().all(|corner| corner.is_finite())
        && utils3d::project3d_to_2d(&points, points.len(), &mut flat);
    let turn = |corners: [usize; 3]| {
        let [a, b, c] = corners.map(|corner| DVec2::from(flat[corner % flat.len()]));
        (b - a).perp_dot(c - a)
    };
    // The flattened polygon runs counter-clockwise.
    if !is_flattened || (0..flat.len()).all(|first| turn([first, first + 1, first + 2]) > 0.0) {
        return (2..corners.len()).map(|last| [0, last - 1, last]).collect();
    }
    let mut cut = Vec::<usize>::new();
    Earcut::new().earcut_slice(&flat, &[], &mut cut);
    let face_up =
        |&[a, b, c]: &[usize; 3]| if turn([a, b, c]) < 0.0 { [a, c, b] } else { [a, b, c] };
    cut.as_chunks().0.iter().map(face_up).collect()
}
