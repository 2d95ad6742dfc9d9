//! Generates MikkTSpace tangents, which glTF's normal maps assume where a file has none.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::parts::Parts;
use crate::error::Fault;

/// MikkTSpace recurses through the triangles that meet at a point, and compares them in pairs.
const MOST_TRIANGLES_AT_A_POINT: u32 = 1024;

/// So many fit a core's cache.
const SLAB_TRIANGLES: usize = 4096;
const MOST_SLABS: usize = 32;

/// Does nothing without normals or the texture coordinates `uv_set`: flat faces need no tangents.
pub(super) fn generate(
    parts: &mut Parts,
    uv_set: usize,
    flaws: &mut Vec<&'static str>,
) -> Result<(), Fault> {
    let (Some(normals), Some(uvs)) = (&parts.normals, &parts.uvs[uv_set]) else { return Ok(()) };
    if most_triangles_at_a_point(parts) > MOST_TRIANGLES_AT_A_POINT {
        flaws.push("too many triangles meet at one point for smooth tangents to be generated");
        return Ok(());
    }
    // A corner's tangent depends only on the triangles at its point, so slabs can be done apart.
    let (positions, borders) = (&parts.positions, slab_borders(parts));
    let slab_of = |vertex: u32| {
        borders.partition_point(|&border| border <= across(positions[vertex as usize]))
    };
    let mut faces = vec![Vec::new(); borders.len() + 1];
    for (face, triangle) in (0..).zip(&parts.triangles) {
        for slab in triangle.map(slab_of) {
            if faces[slab].last() != Some(&face) {
                faces[slab].push(face);
            }
        }
    }
    let generate = |faces: Vec<u32>| {
        let mut corners =
            Corners { parts, normals, uvs, tangents: vec![[Vec4::ZERO; 3]; faces.len()], faces };
        bevy_mikktspace::generate_tangents(&mut corners).map(|()| corners)
    };
    let slabs: Result<Vec<_>, _> = faces.into_par_iter().with_max_len(1).map(generate).collect();
    let mut corner_tangents = vec![[Vec4::ZERO; 3]; parts.triangles.len()];
    for (slab, Corners { faces, tangents, .. }) in slabs?.into_iter().enumerate() {
        for (face, tangents) in faces.into_iter().zip(tangents) {
            for corner in (0..3).filter(|&own| slab_of(parts.triangles[face as usize][own]) == slab)
            {
                corner_tangents[face as usize][corner] = tangents[corner];
            }
        }
    }

    // Corners of one vertex disagree along a mirror line, and then each side needs its own copy.
    let mut tangents = vec![None; parts.positions.len()];
    let mut copies = HashMap::new();
    let mut triangles = std::mem::take(&mut parts.triangles);
    for (vertex, &tangent) in triangles.iter_mut().flatten().zip(corner_tangents.as_flattened()) {
        if *tangents[*vertex as usize].get_or_insert(tangent) != tangent {
            let key = (*vertex, tangent.to_array().map(f32::to_bits));
            *vertex = *copies.entry(key).or_insert_with(|| {
                tangents.push(Some(tangent));
                parts.duplicate(*vertex)
            });
        }
    }
    parts
        .deformation
        .repeat(copies.into_iter().map(|((vertex, _), copy)| (vertex, copy)).collect());
    parts.triangles = triangles;
    parts.tangents = Some(tangents.into_iter().map(Option::unwrap_or_default).collect());
    Ok(())
}

/// Slabs lie across a direction that no flat part of a model is likely to face.
fn across(position: Vec3) -> f32 {
    position.dot(Vec3::new(0.61, 0.53, 0.59))
}

/// The ascending planes between slabs of about [`SLAB_TRIANGLES`].
fn slab_borders(parts: &Parts) -> Vec<f32> {
    let some = parts.triangles.iter().step_by(SLAB_TRIANGLES / 16);
    let mut places = Vec::from_iter(some.map(|own| across(parts.positions[own[0] as usize])));
    places.sort_unstable_by(f32::total_cmp);
    // Thinner slabs would share most of their triangles.
    let step = (places.len() / MOST_SLABS).max(16);
    places.into_iter().step_by(step).skip(1).collect()
}

/// Counts as MikkTSpace does: equal vertices are one, and collapsed triangles are none.
fn most_triangles_at_a_point(parts: &Parts) -> u32 {
    let mut at_vertex = vec![0; parts.positions.len()];
    for triangle in &parts.triangles {
        let [a, b, c] = triangle.map(|vertex| parts.positions[vertex as usize]);
        if a != b && b != c && c != a {
            triangle.iter().for_each(|&vertex| at_vertex[vertex as usize] += 1);
        }
    }
    let mut at_point = HashMap::with_capacity(at_vertex.len());
    for (position, count) in parts.positions.iter().zip(at_vertex) {
        // Adding 0 gives -0 the bits of 0.
        *at_point.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert(0) += count;
    }
    at_point.into_values().max().unwrap_or(0)
}

struct Corners<'a> {
    parts: &'a Parts,
    normals: &'a [Vec3],
    uvs: &'a [Vec2],
    faces: Vec<u32>,
    tangents: Vec<[Vec4; 3]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.parts.triangles[self.faces[face] as usize][corner] as usize
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.parts.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[self.vertex(face, corner)].normalize_or_zero().into()
    }

    /// The bitangent follows the second coordinate and must point up the picture; glTF's runs down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.uvs[self.vertex(face, corner)];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let space = space.filter(|space| Vec3::from(space.tangent()).is_finite());
        self.tangents[face][corner] = space.unwrap_or_default().tangent_encoded().into();
    }
}
