//! Drawing a film's picture into a texture, without leaving the GPU.

use raywright_kernel::display::Display;
use raywright_kernel::film::{self, Pixel};
use raywright_lanes::{Recorded, Scalar, Uint, Value, pack, record};

use super::connection::Buffer;
use super::film::Band;
use super::shader::read;
use super::{Connection, pipelines};
use crate::backend::Presentation;
use crate::error::check_range;
use crate::{Error, TextureKind};

const UNIFORM_QUADS: u32 = 2 + Display::<Scalar>::QUADS;
const TILE: u32 = 8;

pub struct Presenter {
    pub texture: wgpu::Texture,
    kind: TextureKind,
    pipeline: wgpu::ComputePipeline,
    uniforms: Buffer,
}

pub fn source(kind: TextureKind) -> String {
    let body = record(|| {
        let pair = |x: &str, y: &str| (Uint::<Recorded>::wgsl(x), Uint::wgsl(y));
        let index = film::nearest(
            pair("id.x", "id.y"),
            pair("given[0].x", "given[0].y"),
            pair("given[0].z", "given[0].w"),
        );
        Recorded::statement(format_args!("let index = {index} - given[1].x;"));
        Recorded::statement("if any(id.xy >= given[0].zw) || index >= given[1].y { return; }");
        let mut pixel: Pixel<Recorded> = read(|_| "film[given[1].z + index]".into());
        if kind == TextureKind::Display {
            pixel = read::<Display<Recorded>>(|n| format!("given[2 + {n}]")).present(pixel);
        }
        let Pixel { radiance: rgb, alpha } = pixel;
        Recorded::statement(format_args!(
            "textureStore(picture, id.xy, vec4f({}, {}, {}, {alpha}));",
            rgb.x, rgb.y, rgb.z
        ));
    });
    let format = if kind == TextureKind::Display { "rgba8unorm" } else { "rgba32float" };
    format!(
        "@group(0) @binding(0) var<uniform> given: array<vec4u, {UNIFORM_QUADS}>;
        @group(0) @binding(1) var<storage, read> film: array<vec4u>;
        @group(0) @binding(2) var picture: texture_storage_2d<{format}, write>;
        @compute @workgroup_size({TILE}, {TILE}) fn main(@builtin(global_invocation_id) id: vec3u) {{ {body} }}"
    )
}

impl Presenter {
    pub fn new(
        gpu: &Connection,
        Presentation { to: (width, height), kind, .. }: Presentation,
    ) -> Result<Self, Error> {
        use wgpu::TextureUsages as Usage;
        check_range(
            "a texture's side",
            width.max(height).into(),
            1,
            gpu.device.limits().max_texture_dimension_2d.into(),
        )?;
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("raywright picture"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: match kind {
                TextureKind::Display => wgpu::TextureFormat::Rgba8Unorm,
                TextureKind::Linear => wgpu::TextureFormat::Rgba32Float,
            },
            usage: Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING | Usage::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let pipeline = pipelines::compile(&gpu.device, "Present", &source(kind), None, None);
        Ok(Self { texture, kind, pipeline, uniforms: gpu.uniforms(UNIFORM_QUADS)? })
    }

    pub fn suits(&self, presentation: Presentation) -> bool {
        (self.texture.width(), self.texture.height()) == presentation.to
            && self.kind == presentation.kind
    }

    /// Draws the part of the picture that `band` holds.
    pub fn draw(
        &self,
        gpu: &Connection,
        band: &Band,
        Presentation { layer, from, to, display, .. }: Presentation,
    ) {
        let first = band.pixels.start;
        let mut quads = vec![
            [from.0, from.1, to.0, to.1],
            [first, band.pixels.len() as u32, band.offset(layer, first), 0],
        ];
        pack(display, &mut quads);
        gpu.upload(&self.uniforms, 0, &quads);
        let view = self.texture.create_view(&Default::default());
        let resources = [
            self.uniforms.as_entire_binding(),
            band.buffer.as_entire_binding(),
            wgpu::BindingResource::TextureView(&view),
        ];
        let entries = Vec::from_iter(
            (0..)
                .zip(resources)
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
        );
        let layout = &self.pipeline.get_bind_group_layout(0);
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(to.0.div_ceil(TILE), to.1.div_ceil(TILE), 1);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
