//! Rasterising each pixel's instance and triangle. All shading is left to compute shaders.
//!
//! A compute shader culls instances and lists their triangles in clusters, so that a scene of any number
//! of meshes takes four draw calls. Vertices are pulled from the heap.

mod list;
mod shaders;

use wgpu::{BindingResource, TextureFormat, TextureView};

use self::list::{CLUSTER, Lists, PEELED};
use self::shaders::CULL_GROUP;
pub use self::shaders::compile;
#[cfg(test)]
pub use self::shaders::sources;
use super::canvas::{Recorder, Sheets, tiles};
use super::connection::Buffer;
use super::pipelines::{Pipelines, bind, whole};
use super::{Connection, steps};
use crate::Error;
use crate::backend::Pass;
use crate::error::check_range;
use crate::program::Program;

/// Beyond about this many triangles, rays find a picture's surfaces sooner.
const QUICK_TRIANGLES: u64 = 1 << 22;

/// As [`Backend::raster_limits`](crate::backend::Backend::raster_limits). An instance takes a cluster at least.
pub fn limits(gpu: &Connection) -> (u64, u64) {
    let most = u64::from(gpu.buffer_quads / 3).min(1 << 25) * u64::from(CLUSTER);
    (most, if has_few_raster_units(gpu) { 0 } else { most.min(QUICK_TRIANGLES) })
}

/// Software, and NVIDIA's chips for data centres, cast rays faster than they rasterise.
fn has_few_raster_units(gpu: &Connection) -> bool {
    let is_named = |name: &&str| gpu.info.name.split([' ', '-']).any(|word| word == *name);
    gpu.device_type == wgpu::DeviceType::Cpu
        || ["H100", "H200", "H800", "GH200"].iter().any(is_named)
}

#[derive(Default)]
pub struct Raster {
    lists: Option<Lists>,
    targets: Option<Targets>,
}

struct Targets {
    size: (u32, u32),
    /// Of the opaque surfaces, and of the peeled layer.
    ids: [TextureView; 2],
    /// Of the opaque surfaces, and of the peeled layers in turn.
    depths: [TextureView; 3],
}

impl Targets {
    fn new(gpu: &Connection, size: (u32, u32)) -> Result<Self, Error> {
        check_range(
            "a rasterised picture's side",
            size.0.max(size.1).into(),
            1,
            gpu.device.limits().max_texture_dimension_2d.into(),
        )?;
        let view = |format: TextureFormat| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("raywright raster"),
                size: wgpu::Extent3d { width: size.0, height: size.1, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                    | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
                texture_binding_view_dimension: None,
            };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        Ok(Self { size, ids: [shaders::IDS; 2].map(view), depths: [shaders::DEPTH; 3].map(view) })
    }
}

/// The depth of the scene's farthest point, which only parallel rays need.
fn farthest(&Pass { scene, view, .. }: &Pass<'_>) -> f32 {
    let Some(bounds) = view.camera.orthographic.get().then(|| scene.bounds()).flatten() else {
        return 1.0;
    };
    let depth = |corner| {
        (scene.space().point(corner).as_vec3() - view.camera.position.get())
            .dot(view.camera.forward.get())
    };
    1.01 * bounds.corners().map(depth).fold(1e-6, f32::max)
}

impl Raster {
    /// As [`Op::Raster`](crate::program::Op::Raster).
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        pipelines: &Pipelines,
        (sheets, pages): (&Sheets, &[Buffer]),
        (program, pass): (&Program<'_>, &Pass<'_>),
        layer: Option<u32>,
    ) -> Result<(), Error> {
        let (gpu, size) = (recorder.gpu, (program.frame.size.0.get(), program.frame.size.1.get()));
        if self.lists.as_ref().is_none_or(|own| own.key != (pass.scene.edits, layer.is_some())) {
            self.lists = Some(Lists::new(gpu, pass.scene, layer.is_some(), self.lists.take())?);
        }
        let targets = self.targets.take().filter(|own| own.size == size);
        let Targets { ids, depths, .. } =
            self.targets.insert(targets.map_or_else(|| Targets::new(gpu, size), Ok)?);
        let (lists, layer) =
            (self.lists.as_ref().expect("they were just made"), layer.unwrap_or(0));
        let more = [[lists.run_count, lists.items, layer, farthest(pass).to_bits()], lists.starts];
        let offset =
            recorder.push(sheets, steps::block(pass, program.frame, size, more, &sheets.addresses));
        let group = |layout: usize, own: Vec<BindingResource<'_>>| {
            bind(
                &gpu.device,
                &pipelines.layouts[layout],
                [sheets.block_binding()].into_iter().chain(own),
            )
        };
        let draw = |recorder: &mut Recorder<'_>,
                    ids: &TextureView,
                    [depth, solid, peeled]: [usize; 3],
                    wanted: std::ops::Range<usize>| {
            let own = [
                lists.clusters.as_entire_binding(),
                BindingResource::TextureView(&depths[solid]),
                BindingResource::TextureView(&depths[peeled]),
            ];
            let group = group(1, own.into_iter().chain(whole(pages)).collect());
            let mut pass = begin(&mut recorder.encoder, ids, &depths[depth]);
            pass.set_bind_group(0, &group, &[offset]);
            for list in wanted.filter(|&list| lists.sizes[list] > 0) {
                pass.set_pipeline(&pipelines.draws[list]);
                pass.draw_indirect(&lists.commands, 16 * list as u64);
            }
        };
        if layer == 0 {
            gpu.upload(
                &lists.commands,
                0,
                &[0, 1, 2, 3].map(|list| [3 * CLUSTER, 0, 3 * CLUSTER * list, 0]),
            );
            let own = [&lists.runs, &lists.clusters, &lists.commands]
                .map(|buffer| buffer.as_entire_binding());
            let groups = lists.items.div_ceil(CULL_GROUP);
            let group = group(0, own.into_iter().chain(whole(pages)).collect());
            recorder.dispatch(
                &pipelines.stages[0],
                (&group, offset),
                (groups.min(1 << 15), groups.div_ceil(1 << 15)),
            );
            draw(recorder, &ids[0], [0, 1, 2], 0..PEELED);
        }
        let (peels, turn) = (lists.sizes[PEELED] > 0, layer as usize % 2);
        if peels {
            draw(recorder, &ids[1], [1 + turn, 0, 2 - turn], PEELED..PEELED + 1);
        }
        let views = [&ids[0], &ids[usize::from(peels)]].map(BindingResource::TextureView);
        recorder.dispatch(
            &pipelines.stages[1],
            (&group(2, whole(&sheets.banks).chain(views).collect()), offset),
            tiles(size),
        );
        Ok(())
    }
}

/// A pass that starts from no surface, infinitely far away.
fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    ids: &TextureView,
    depth: &TextureView,
) -> wgpu::RenderPass<'a> {
    let (load, store) = (wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), wgpu::StoreOp::Store);
    let ids = wgpu::RenderPassColorAttachment {
        view: ids,
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load, store },
    };
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(ids)],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
