//! Simple meshes.

use glam::{Vec2, Vec3};

use crate::{Mesh, UvSet};

const VALID: &str = "a built-in shape is valid";

/// A parallelogram that faces along `half_right.cross(half_up)`, with one upright texture on it.
pub fn quad(centre: Vec3, half_right: Vec3, half_up: Vec3) -> Mesh {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    let positions = corners.map(|(x, y): (f32, f32)| centre + x * half_right + y * half_up);
    let uvs = corners.map(|(x, y)| Vec2::new(1.0 + x, 1.0 - y) / 2.0);
    Mesh::new(positions.to_vec(), vec![[0, 1, 2], [0, 2, 3]])
        .and_then(|mesh| mesh.with_uvs(UvSet::First, uvs.to_vec()))
        .expect(VALID)
}

/// A closed, flat-shaded box between two corners.
pub fn cuboid(low: Vec3, high: Vec3) -> Mesh {
    let corner =
        |i: u32| Vec3::select(glam::BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0), high, low);
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    Mesh::new((0..8).map(corner).collect(), triangles.collect()).expect(VALID)
}

/// A smooth unit sphere: an octahedron divided `level` times, into `8 * 4^level` triangles.
pub fn sphere(level: u8) -> Mesh {
    let points = vec![Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z];
    let equator = [(0, 1), (1, 3), (3, 4), (4, 0)];
    let triangles = equator.into_iter().flat_map(|(a, b)| [[a, b, 2], [b, a, 5]]).collect();
    let mut mesh = Mesh::new(points, triangles).expect(VALID);
    for _ in 0..level {
        let old = mesh.positions().len();
        mesh = mesh.subdivided();
        mesh.positions_mut(old..)
            .expect(VALID)
            .iter_mut()
            .for_each(|point| *point = point.normalize());
    }
    let normals = mesh.positions().to_vec();
    mesh.with_normals(normals).expect(VALID)
}
