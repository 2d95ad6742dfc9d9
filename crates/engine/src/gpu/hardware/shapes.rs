//! Bottom-level structures, built from the meshes in the heap without an upload.

use std::collections::{BTreeMap, HashMap};

use raywright_kernel::geometry::mesh::{Face, each};
use raywright_kernel::math::Vec3;
use raywright_lanes::{Mask, Memory, Quad, Recorded, Uint};
use wgpu::{AccelerationStructureFlags as Flags, BufferUsages as Usage};

use crate::Error;
use crate::commit::Shape;
use crate::gpu::connection::Buffer;
use crate::gpu::shader::GROUP;
use crate::gpu::wgsl::{function, heap, write};
use crate::gpu::{Connection, pipelines};

/// The triangles that one workgroup copies.
const CHUNK: u32 = 1 << 12;

/// Shapes are built together until they come to this many triangles, or are this many.
const BATCH: (u32, usize) = (1 << 21, 1 << 12);

#[derive(Default)]
pub struct Shapes {
    /// By mesh, with the number of the shape.
    pub built: HashMap<usize, (u64, wgpu::Blas)>,
    /// With the number of pages that it reads.
    copier: Option<(usize, wgpu::ComputePipeline)>,
}

/// The shader that writes out the corners of chunks of triangles. Those that are not finite collapse.
fn source(pages: (u32, u32)) -> String {
    let copy = function("copy(mesh: u32, triangle: u32, place: u32)", || {
        let (memory, mesh) = (Memory::<Recorded>("heap"), Uint::wgsl("mesh"));
        let Face { corners: (a, b, c), .. } =
            memory.load(Mask::all(), mesh + Uint::wgsl("triangle"));
        let corners = each([a, b, c], |corner| memory.load::<Vec3<_>>(Mask::all(), mesh + corner));
        let is_finite = (corners[0].abs() + corners[1].abs() + corners[2].abs()).mean().is_finite();
        for (number, corner) in corners.into_iter().enumerate() {
            write(is_finite.keep(corner), |_| format!("corners[3u * place + {number}u]"));
        }
    });
    format!(
        "@group(0) @binding(0) var<storage, read> chunks: array<vec4u>;
        @group(0) @binding(1) var<storage, read_write> corners: array<vec4u>;
        {}{copy}
        @compute @workgroup_size({GROUP})
        fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {{
            let chunk = chunks[group.x];
            for (var index = chunk.y + thread; index < chunk.z; index += {GROUP}u) {{ copy(chunk.x, index, chunk.w + index); }}
        }}",
        heap(pages, 2),
    )
}

impl Shapes {
    /// Builds those of `wanted` that it lacks.
    pub fn add(
        &mut self,
        gpu: &Connection,
        pages: &[Buffer],
        wanted: impl Iterator<Item = Shape>,
    ) -> Result<(), Error> {
        let lacking = wanted
            .filter(|shape| self.built.get(&shape.mesh).is_none_or(|own| own.0 != shape.number));
        let mut shapes = Vec::from_iter(
            BTreeMap::from_iter(lacking.map(|shape| (shape.mesh, shape))).into_values(),
        );
        while let Some(last) = shapes.last().map(|shape| shape.triangles) {
            let mut room = BATCH.0.max(last);
            let fitting = shapes
                .iter()
                .rev()
                .take(BATCH.1)
                .map_while(|shape| room.checked_sub(shape.triangles).map(|left| room = left));
            let batch = shapes.split_off(shapes.len() - fitting.count());
            self.build(gpu, pages, &batch)?;
        }
        Ok(())
    }

    fn build(&mut self, gpu: &Connection, pages: &[Buffer], shapes: &[Shape]) -> Result<(), Error> {
        let (mut chunks, mut sizes, mut total) = (Vec::<Quad>::new(), Vec::new(), 0);
        for &Shape { address, triangles, .. } in shapes {
            chunks.extend(
                (0..triangles)
                    .step_by(CHUNK as usize)
                    .map(|start| [address, start, triangles.min(start + CHUNK), total]),
            );
            let size = wgpu::BlasTriangleGeometrySizeDescriptor {
                vertex_format: wgpu::VertexFormat::Float32x3,
                vertex_count: triangles.saturating_mul(3),
                index_format: None,
                index_count: None,
                flags: wgpu::AccelerationStructureGeometryFlags::OPAQUE,
            };
            sizes.push((size, total));
            total += triangles;
        }
        let corners =
            gpu.buffer("corners", 48 * u64::from(total), Usage::STORAGE | Usage::BLAS_INPUT)?;
        let list = gpu.storage("corners", chunks.len() as u32)?;
        gpu.upload(&list, 0, &chunks);

        self.copier.take_if(|(known, _)| *known != pages.len());
        let (_, copier) = self.copier.get_or_insert_with(|| {
            let source = source((pages.len() as u32, gpu.buffer_quads));
            (pages.len(), pipelines::compile(&gpu.device, "Corners", &source, None, None))
        });
        let resources = [list.as_entire_binding(), corners.as_entire_binding()]
            .into_iter()
            .chain(pipelines::whole(pages));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(copier);
        pass.set_bind_group(
            0,
            &pipelines::bind(&gpu.device, &copier.get_bind_group_layout(0), resources),
            &[],
        );
        pass.dispatch_workgroups(chunks.len() as u32, 1, 1);
        drop(pass);

        for (shape, (size, _)) in shapes.iter().zip(&sizes) {
            let descriptor = wgpu::CreateBlasDescriptor {
                label: None,
                flags: if shape.is_restless {
                    Flags::PREFER_FAST_BUILD
                } else {
                    Flags::PREFER_FAST_TRACE
                },
                update_mode: wgpu::AccelerationStructureUpdateMode::Build,
            };
            let sizes =
                wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: vec![size.clone()] };
            self.built
                .insert(shape.mesh, (shape.number, gpu.device.create_blas(&descriptor, sizes)));
        }
        let entries = Vec::from_iter(shapes.iter().zip(&sizes).map(|(shape, (size, first))| {
            wgpu::BlasBuildEntry {
                blas: &self.built[&shape.mesh].1,
                geometry: wgpu::BlasGeometries::TriangleGeometries(vec![
                    wgpu::BlasTriangleGeometry {
                        size,
                        vertex_buffer: &corners,
                        first_vertex: 3 * first,
                        vertex_stride: 16,
                        index_buffer: None,
                        first_index: None,
                        transform_buffer: None,
                        transform_buffer_offset: None,
                    },
                ]),
            }
        }));
        encoder.build_acceleration_structures(&entries, []);
        gpu.queue.submit([encoder.finish()]);
        Ok(())
    }
}
