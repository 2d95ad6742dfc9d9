//! Cuts ufbx's polygons, whose corners have an index for each attribute, into indexed triangles.

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3};

use super::{rgb, vector};
use crate::error::{Fault, refuse};
use crate::limits;
use crate::mesh::{Parts, origin_of, plain};
use crate::warnings::Warnings;

const NONE: u32 = u32::MAX;

/// Some faces of a mesh.
#[derive(Default)]
pub(super) struct Piece {
    pub(super) parts: Parts,
    /// What was subtracted from the positions.
    pub(super) origin: DVec3,
    /// The file's vertex for each of these.
    pub(super) sources: Vec<u32>,
    /// The indices of the file's materials that the faces use.
    pub(super) slots: Vec<u32>,
    /// For each triangle, an index into `slots`.
    pub(super) face_materials: Vec<u16>,
}

/// What can differ among the corners at one vertex.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Attributes {
    normal: Vec3,
    uvs: [Vec2; 2],
    color: Vec3,
}

type Bits = [u32; 10];

pub(super) struct Cutter<'a> {
    mesh: &'a ufbx::Mesh,
    /// Each vertex's first copy in the piece under way. Most have no other.
    firsts: Vec<u32>,
}

fn value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

impl<'a> Cutter<'a> {
    pub(super) fn new(mesh: &'a ufbx::Mesh, warnings: &mut Warnings) -> Self {
        if mesh.num_point_faces + mesh.num_line_faces > 0 {
            warnings.add("points and lines have no surface, and are left out");
        }
        Self { mesh, firsts: vec![NONE; mesh.vertices.len()] }
    }

    /// The numbers of the faces that have a surface.
    pub(super) fn polygons(&self) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.mesh.faces)
            .filter(|(_, face)| face.num_indices >= 3)
            .map(|(number, _)| number)
    }

    /// Takes faces by number, each with the smoothing group, or 0, that counts if it lacks normals.
    pub(super) fn cut(&mut self, faces: &[(u32, u32)]) -> Result<Piece, Fault> {
        let mesh = self.mesh;
        let smooth = self.check_and_smooth(faces)?;
        let uv_sets = [0, 1].map(|set| match set {
            0 => Some(&mesh.vertex_uv).filter(|own| own.exists),
            _ => mesh.uv_sets.get(set).map(|own| &own.vertex_uv).filter(|own| own.exists),
        });
        let (normals, colors) = (&mesh.vertex_normal, &mesh.vertex_color);
        let corners = || faces.iter().flat_map(|own| self.corners(own.0));
        let has =
            |indices: &[u32]| corners().any(|own| indices.get(own).is_some_and(|&i| i != NONE));
        let position = |corner: usize| vector(mesh.vertices[mesh.vertex_indices[corner] as usize]);
        let mut piece = Piece { origin: origin_of(corners().map(position)), ..Piece::default() };
        piece.parts.normals = (!smooth.is_empty() || has(&normals.indices)).then(Vec::new);
        piece.parts.uvs =
            uv_sets.map(|set| set.filter(|own| has(&own.indices)).map(|_| Vec::new()));
        piece.parts.colors = has(&colors.indices).then(Vec::new);

        let (mut others, mut slots) = (HashMap::<(u32, Bits), u32>::new(), HashMap::new());
        let (mut cut, mut vertices, mut last_slot) = (Vec::new(), Vec::new(), None);
        for &(number, group) in faces {
            vertices.clear();
            let mut flat = None;
            for corner in self.corners(number) {
                let source = mesh.vertex_indices[corner];
                let mut own = Attributes::default();
                if piece.parts.normals.is_some() {
                    let given = value(&normals.values, &normals.indices, corner);
                    let given = given.map(|own| vector(own).as_vec3());
                    own.normal = (given.or_else(|| smooth.get(&(source, group)).copied()))
                        .unwrap_or_else(|| *flat.get_or_insert_with(|| self.normal(number)));
                }
                for (index, set) in uv_sets.iter().enumerate() {
                    let uv = set.and_then(|set| value(&set.values, &set.indices, corner));
                    if piece.parts.uvs[index].is_some() {
                        let uv = uv.map_or(Vec2::ZERO, |uv| Vec2::new(uv.x as f32, uv.y as f32));
                        own.uvs[index] = plain::flip_v(uv);
                    }
                }
                if piece.parts.colors.is_some() {
                    own.color =
                        value(&colors.values, &colors.indices, corner).map_or(Vec3::ONE, rgb);
                }
                let (bits, first) = (bytemuck::cast(own), &mut self.firsts[source as usize]);
                let add = |piece: &mut Piece| piece.add(source, mesh, own);
                if *first == NONE {
                    *first = add(&mut piece);
                }
                let is_first = piece.bits(*first) == bits;
                vertices.push(if is_first {
                    *first
                } else {
                    *others.entry((source, bits)).or_insert_with(|| add(&mut piece))
                });
            }
            let face = mesh.faces[number as usize];
            let count = ufbx::triangulate_face_vec(&mut cut, mesh, face) as usize;
            let vertex = |corner: u32| vertices[(corner - face.index_begin) as usize];
            piece
                .parts
                .triangles
                .extend(cut.as_chunks().0[..count].iter().map(|own| own.map(vertex)));

            let slot = mesh.face_material.get(number as usize).copied().unwrap_or(0);
            let index = match last_slot {
                Some((last, index)) if last == slot => index,
                _ => *slots.entry(slot).or_insert_with(|| {
                    piece.slots.push(slot);
                    piece.slots.len() - 1
                }),
            };
            last_slot = Some((slot, index));
            let Ok(index) = u16::try_from(index) else { refuse!("it has over 65536 materials") };
            piece.face_materials.resize(piece.parts.triangles.len(), index);
        }
        piece.sources.iter().for_each(|&source| self.firsts[source as usize] = NONE);
        piece.parts.colors.iter_mut().for_each(|colors| plain::decode_colors(colors));
        Ok(piece)
    }

    fn corners(&self, face: u32) -> std::ops::Range<usize> {
        let ufbx::Face { index_begin, num_indices } = self.mesh.faces[face as usize];
        index_begin as usize..index_begin as usize + num_indices as usize
    }

    /// As long as the face is large.
    fn normal(&self, face: u32) -> Vec3 {
        let face = self.mesh.faces[face as usize];
        vector(ufbx::get_weighted_face_normal(&self.mesh.vertex_position, face)).as_vec3()
    }

    /// Checks the faces, and sums the normals of those that lack them by vertex and smoothing group.
    fn check_and_smooth(&self, faces: &[(u32, u32)]) -> Result<HashMap<(u32, u32), Vec3>, Fault> {
        let (mesh, mut sums) = (self.mesh, HashMap::new());
        for &(number, group) in faces {
            let corners = self.corners(number);
            limits::CORNERS.check([corners.len()])?;
            let vertices = mesh.vertex_indices.get(corners.clone());
            let is_there = |&vertex: &u32| (vertex as usize) < mesh.vertices.len();
            let Some(vertices) = vertices.filter(|own| own.iter().all(is_there)) else {
                refuse!(
                    "face {number} names a vertex that is not among the {}",
                    mesh.vertices.len()
                );
            };
            if group != 0
                && mesh.vertex_normal.indices.get(corners.start).is_none_or(|&i| i == NONE)
            {
                let normal = Some(self.normal(number)).filter(|own| own.is_finite());
                for &vertex in vertices {
                    *sums.entry((vertex, group)).or_default() += normal.unwrap_or_default();
                }
            }
        }
        Ok(sums)
    }
}

impl Piece {
    fn add(&mut self, source: u32, mesh: &ufbx::Mesh, own: Attributes) -> u32 {
        let Parts { positions, normals, uvs, colors, .. } = &mut self.parts;
        positions.push((vector(mesh.vertices[source as usize]) - self.origin).as_vec3());
        normals.iter_mut().for_each(|all| all.push(own.normal));
        for (all, uv) in uvs.iter_mut().zip(own.uvs) {
            all.iter_mut().for_each(|all| all.push(uv));
        }
        colors.iter_mut().for_each(|all| all.push(own.color.extend(1.0)));
        self.sources.push(source);
        self.sources.len() as u32 - 1
    }

    fn bits(&self, vertex: u32) -> Bits {
        fn at<T: Copy + Default>(all: &Option<Vec<T>>, vertex: u32) -> T {
            all.as_ref().map_or_else(T::default, |all| all[vertex as usize])
        }
        let Parts { normals, uvs, colors, .. } = &self.parts;
        bytemuck::cast(Attributes {
            normal: at(normals, vertex),
            uvs: uvs.each_ref().map(|all| at(all, vertex)),
            color: at(colors, vertex).truncate(),
        })
    }
}
