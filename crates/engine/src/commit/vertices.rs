//! Writing ranges of a mesh's faces and vertices into its block.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};
use raywright_kernel::geometry::mesh::{Direction, Face, Vertex, VertexExtras, VertexFrame, flags};
use raywright_kernel::math;
use raywright_lanes::{Float, Quad, Scalar, Uint, words};
use raywright_scene::{Mesh, UvSet};

/// The elements in one [`Chore`].
const CHORE: usize = 2048;

/// What a mesh's vertices hold, and so how its block is laid out.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    mesh: &'a Mesh,
    pub flags: u32,
    /// The quads of a vertex.
    stride: usize,
}

#[derive(Clone, Copy)]
pub enum Part {
    Faces,
    Vertices,
    Positions,
}

/// A piece of writing.
pub struct Chore<'a> {
    layout: Layout<'a>,
    part: Part,
    elements: Range<usize>,
    pub span: Range<u32>,
}

impl<'a> Layout<'a> {
    pub fn of(mesh: &'a Mesh) -> Self {
        let has_extras = mesh.colors().is_some() || mesh.uvs(UvSet::Second).is_some();
        let has_frames =
            has_extras || mesh.tangents().is_some() || mesh.uvs(UvSet::First).is_some();
        let flag = |on: bool, flag: u32| if on { flag } else { 0 };
        let flags = flag(mesh.normals().is_some(), flags::NORMALS)
            | flag(mesh.tangents().is_some(), flags::TANGENTS)
            | flag(has_frames, flags::FRAMES)
            | flag(has_extras, flags::EXTRAS);
        Self { mesh, flags, stride: 1 + usize::from(has_frames) + usize::from(has_extras) }
    }

    pub fn quads(self) -> usize {
        self.vertex_offset(self.mesh.positions().len())
    }

    fn vertex_offset(self, vertex: usize) -> usize {
        self.mesh.triangles().len() + vertex * self.stride
    }

    /// The chores that write `elements` of a `part` of the mesh at `address`.
    pub fn chores(
        self,
        address: u32,
        part: Part,
        elements: Range<usize>,
    ) -> impl Iterator<Item = Chore<'a>> {
        let at = move |element| {
            address
                + if let Part::Faces = part { element } else { self.vertex_offset(element) } as u32
        };
        elements.clone().step_by(CHORE).map(move |start| {
            let end = elements.end.min(start + CHORE);
            Chore { layout: self, part, elements: start..end, span: at(start)..at(end) }
        })
    }
}

impl Chore<'_> {
    /// Fills `out`, the quads of its span.
    pub fn run(&self, out: &mut [Quad]) {
        let Layout { mesh, stride, .. } = self.layout;
        let elements = self.elements.clone();
        match self.part {
            Part::Faces => {
                for (index, out) in elements.zip(out) {
                    let offset = |vertex: u32| {
                        Uint::<Scalar>::of(self.layout.vertex_offset(vertex as usize) as u32)
                    };
                    let material = Uint::of(mesh.face_material(index) as u32);
                    *out = words(Face {
                        corners: mesh.triangles()[index].map(offset).into(),
                        material,
                    });
                }
            }
            Part::Vertices => elements
                .zip(out.chunks_mut(stride))
                .for_each(|(index, out)| vertex(mesh, index, out)),
            Part::Positions => {
                for (position, out) in
                    mesh.positions()[elements].iter().zip(out.iter_mut().step_by(stride))
                {
                    out[..3].copy_from_slice(&position.to_array().map(f32::to_bits));
                }
            }
        }
    }
}

fn vertex(mesh: &Mesh, index: usize, out: &mut [Quad]) {
    let direction =
        |vector: Vec3| Direction::<Scalar>::new(math::Vec3::of(vector.normalize_or(Vec3::Z)));
    let uv = |set| {
        math::Vec2::of(
            mesh.uvs(set).map(|uvs| uvs[index]).filter(|uv| uv.is_finite()).unwrap_or(Vec2::ZERO),
        )
    };
    let normal = direction(mesh.normals().map_or(Vec3::Z, |normals| normals[index]));
    out[0] = words(Vertex { position: math::Vec3::of(mesh.positions()[index]), normal });
    if let Some(out) = out.get_mut(1) {
        let tangent = mesh.tangents().map_or(Vec4::ONE, |tangents| tangents[index]);
        let handedness = Float::of(if tangent.w < 0.0 { -1.0 } else { 1.0 });
        *out = words(VertexFrame {
            uv: uv(UvSet::First),
            tangent: direction(tangent.truncate()),
            handedness,
        });
    }
    if let Some(out) = out.get_mut(2) {
        let color = mesh.colors().map_or(Vec4::ONE, |colors| colors[index]);
        *out = words(VertexExtras::new(
            uv(UvSet::Second),
            math::Vec3::of(color.truncate()),
            Float::of(color.w),
        ));
    }
}
