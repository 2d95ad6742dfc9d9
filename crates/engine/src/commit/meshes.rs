//! Packing meshes, and keeping the trees of those that are instanced.

use glam::{Vec2, Vec4};
use rayon::prelude::*;
use raywright_kernel::geometry::mesh::{Direction, Face, Vertex, VertexExtras, VertexFrame, flags};
use raywright_kernel::math;
use raywright_lanes::{Float, Quad, Scalar, Uint, pack};
use raywright_scene::{Handle, Mesh, Revision, Scene, UvSet};

use super::{Bounds, Slots};
use crate::accel::{Format, Leaves, Plan, Tree, Triangle};
use crate::heap::{Block, Heap};

#[derive(Default)]
pub struct Meshes(Slots<Packed>);

pub struct Packed {
    pub block: Block,
    pub flags: u32,
    /// None if no triangle can be hit.
    pub bounds: Option<Bounds>,
    /// Built when the mesh is first instanced rather than flattened.
    pub tree: Option<Tree>,
}

impl Meshes {
    pub fn get(&self, mesh: Handle<Mesh>) -> &Packed {
        self.0.get(mesh)
    }

    /// Returns whether a mesh that was already packed has changed.
    pub fn update(&mut self, heap: &mut Heap, scene: &Scene, since: Option<Revision>) -> bool {
        let edited: Vec<_> = scene.edited_since::<Mesh>(since).collect();
        let packed: Vec<_> = edited
            .par_iter()
            .map(|(_, mesh)| mesh.map(|mesh| (quads(mesh), bounds(mesh))))
            .collect();
        let mut changed = false;
        for ((handle, _), packed) in edited.into_iter().zip(packed) {
            let slot = self.0.slot(handle);
            if let Some(old) = slot.take() {
                changed = true;
                heap.free(old.block);
                old.tree.into_iter().for_each(|tree| tree.free(heap));
            }
            *slot = packed.map(|((quads, flags), bounds)| Packed {
                block: heap.insert(&quads),
                flags,
                bounds,
                tree: None,
            });
        }
        changed
    }

    /// Builds the trees that `meshes` lack.
    pub fn build_trees(
        &mut self,
        heap: &mut Heap,
        format: Format,
        meshes: &[(Handle<Mesh>, &Mesh)],
    ) {
        let lacking = meshes.par_iter().filter(|(handle, _)| self.get(*handle).tree.is_none());
        let plan = |&(handle, mesh): &(Handle<Mesh>, &Mesh)| {
            let triangle = |index: usize| Triangle {
                corners: mesh.corners(index),
                index: index as u32,
                instance: 0,
            };
            let triangles = (0..mesh.triangles().len()).map(triangle).filter(Triangle::can_be_hit);
            (handle, Plan::new(format, Leaves::Triangles(triangles.collect())))
        };
        for (handle, plan) in lacking.map(plan).collect::<Vec<_>>() {
            if let Some(packed) = self.0.slot(handle) {
                packed.tree = plan.map(|plan| plan.store(heap));
            }
        }
    }
}

fn bounds(mesh: &Mesh) -> Option<Bounds> {
    let corners = (0..mesh.triangles().len()).map(|index| mesh.corners(index));
    let solid = corners.filter(|&corners| Triangle { corners, index: 0, instance: 0 }.can_be_hit());
    Bounds::around(solid.flatten().map(|corner| corner.as_dvec3()))
}

/// The mesh's faces and vertices, and the flags that say what the vertices hold.
fn quads(mesh: &Mesh) -> (Vec<Quad>, u32) {
    let has_extras = mesh.colors().is_some() || mesh.uvs(UvSet::Second).is_some();
    let has_frames = has_extras || mesh.tangents().is_some() || mesh.uvs(UvSet::First).is_some();
    let flag = |on: bool, flag: u32| if on { flag } else { 0 };
    let flags = flag(mesh.normals().is_some(), flags::NORMALS)
        | flag(mesh.tangents().is_some(), flags::TANGENTS)
        | flag(has_frames, flags::FRAMES)
        | flag(has_extras, flags::EXTRAS);
    let (faces, stride) =
        (mesh.triangles().len(), 1 + u32::from(has_frames) + u32::from(has_extras));
    let mut quads = Vec::with_capacity(faces + stride as usize * mesh.positions().len());
    for (index, corners) in mesh.triangles().iter().enumerate() {
        let corners =
            corners.map(|vertex| Uint::<Scalar>::of(faces as u32 + vertex * stride)).into();
        pack(Face { corners, material: Uint::of(mesh.face_material(index) as u32) }, &mut quads);
    }
    let direction = |vector: glam::Vec3| {
        Direction::<Scalar>::new(math::Vec3::of(vector.normalize_or(glam::Vec3::Z)))
    };
    for (index, &position) in mesh.positions().iter().enumerate() {
        let uv = |set| {
            math::Vec2::of(
                mesh.uvs(set)
                    .map(|uvs| uvs[index])
                    .filter(|uv| uv.is_finite())
                    .unwrap_or(Vec2::ZERO),
            )
        };
        let normal = direction(mesh.normals().map_or(glam::Vec3::Z, |normals| normals[index]));
        pack(Vertex { position: math::Vec3::of(position), normal }, &mut quads);
        if has_frames {
            let tangent = mesh.tangents().map_or(Vec4::ONE, |tangents| tangents[index]);
            let handedness = Float::of(if tangent.w < 0.0 { -1.0 } else { 1.0 });
            pack(
                VertexFrame {
                    uv: uv(UvSet::First),
                    tangent: direction(tangent.truncate()),
                    handedness,
                },
                &mut quads,
            );
        }
        if has_extras {
            let color = mesh.colors().map_or(Vec4::ONE, |colors| colors[index]);
            pack(
                VertexExtras::new(
                    uv(UvSet::Second),
                    math::Vec3::of(color.truncate()),
                    Float::of(color.w),
                ),
                &mut quads,
            );
        }
    }
    (quads, flags)
}
