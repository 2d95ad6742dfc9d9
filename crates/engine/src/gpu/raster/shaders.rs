//! The rasteriser's shaders and pipelines. What they know of cameras, meshes and opacity is the kernel's.

use raywright_kernel::frame::plane::HIT;
use raywright_kernel::geometry::instance::Instance;
use raywright_kernel::geometry::intersect::CUTOUT;
use raywright_kernel::geometry::mesh::Triangle;
use raywright_kernel::geometry::{Hit, Ray, SEEING, SPLITTING};
use raywright_kernel::material::coverage;
use raywright_kernel::math::Vec3;
use raywright_lanes::{Float, Mask, Recorded, Uint};
use wgpu::{BindingType, ShaderStages, TextureFormat, TextureSampleType};

use super::list::{CLUSTER, ITEM_CLUSTERS};
use crate::gpu::pipelines::{self, Pipelines, layouts, moving_uniforms, storage};
use crate::gpu::shader::{self, Variant};
use crate::gpu::steps;
use crate::gpu::wgsl::{function, heap, read, vector};

type R = Recorded;

pub const IDS: TextureFormat = TextureFormat::Rg32Uint;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const CULL_GROUP: u32 = 64;

/// The nearest that is drawn, in render space, where a typical object has size 1.
const NEAR: f32 = 1e-4;

/// A point of render space in clip space. For parallel rays, the block holds the farthest depth.
fn clip(point: Vec3<R>) -> String {
    let view = shader::uniforms().view;
    let (at, divisor, depth) = view.camera.homogeneous(point);
    let at = view.offset.1.mul_add(-divisor, at);
    let (x, y) =
        (2.0 * at.x / view.camera.width.to_float(), -2.0 * at.y / view.camera.height.to_float());
    let z = view
        .camera
        .orthographic
        .select(1.0 - depth / Float::wgsl("bitcast<f32>(wave.more[0].w)"), Float::of(NEAR));
    format!("vec4f({x}, {y}, {z}, {divisor})")
}

/// Those of culling, of drawing, and of copying the ids to the canvas.
pub fn sources(variant: Variant) -> [String; 3] {
    let (store, all) = (shader::store(variant), Mask::all);
    let shared = format!(
        "const CLUSTER = {CLUSTER}u;\nconst ITEM_CLUSTERS = {ITEM_CLUSTERS}u;\nconst CULL_GROUP = {CULL_GROUP}u;\n{}{}",
        steps::declare_block(),
        heap((variant.pages, variant.page_quads), 4)
    );
    let clip_point = function("clip_point(instance: u32, point: vec3f) -> vec4f", || {
        let instance = Instance::load(store.memory, all(), Uint::wgsl("instance"), None);
        R::statement(format_args!("return {};", clip(instance.carry_point(vector("point")))));
    });
    let corner = function("corner(ids: vec2u, number: u32) -> Corner", || {
        let (triangle, number) = (
            Triangle::load(store.memory, all(), Uint::wgsl("ids.x"), Uint::wgsl("ids.y")),
            Uint::<R>::wgsl("number"),
        );
        // A mirrored front stays the front.
        let number =
            (triangle.instance.determinant.lt(0.0) & number.ne(0)).select(3 - number, number);
        let position =
            clip(triangle.instance.carry_point(triangle.corner(store.memory, all(), number)));
        R::statement(format_args!(
            "return Corner({position}, ids, vec2f(vec2({number}) == vec2(1u, 2u)));"
        ));
    });
    let stops = function("stops(hit: vec4u, pixel: vec2f, is_back: bool) -> bool", || {
        let (uniforms, hit): (_, Hit<R>) = (shader::uniforms(), read(|_| "hit".into()));
        // It stands for the camera's ray only as a source of randomness.
        let origin = Vec3::new(
            Float::wgsl("pixel.x"),
            Float::wgsl("pixel.y"),
            (uniforms.view.sample_offset + uniforms.batch.held).to_float(),
        );
        let reach = uniforms.view.splits_blends.select(Float::of(SPLITTING), Float::of(SEEING));
        let temper = coverage::ray_temper(
            store.features,
            &uniforms.view,
            &Ray { origin, reach, direction: origin, slot: hit.triangle },
        );
        let stops = coverage::stops_ray(
            store,
            all(),
            Hit { instance: hit.instance | CUTOUT, ..hit },
            (temper, Mask::wgsl("is_back")),
        );
        R::statement(format_args!("return {stops};"));
    });
    let fetch = format!(
        "@group(0) @binding({}) var solid: texture_2d<u32>;
        @group(0) @binding({}) var peeled: texture_2d<u32>;
        fn run(index: u32, at: vec2u) {{
            let front = textureLoad(peeled, at, 0).xy;
            put({}u, index, vec4(select(front, textureLoad(solid, at, 0).xy, front.x == 0u), 0u, 0u));
        }}",
        variant.banks + 1,
        variant.banks + 2,
        HIT.sheets().start,
    );
    [
        [&shared, &clip_point, include_str!("cull.wgsl")].concat(),
        [&shared, &corner, &stops, include_str!("draw.wgsl")].concat(),
        [
            steps::declare_block(),
            steps::declare_banks(variant.banks),
            fetch,
            steps::each_pixel(true),
        ]
        .concat(),
    ]
}

/// The layouts are those of the [`sources`]. The stages cull and copy, and there is a draw for each list.
pub fn compile(device: &wgpu::Device, variant: Variant) -> Pipelines {
    let textures = |sample_type| {
        [BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        }; 2]
    };
    let (block, pages) = (|| [moving_uniforms()].into_iter(), || storage(variant.pages, true));
    let cull = layouts(
        device,
        ShaderStages::COMPUTE,
        block().chain(storage(1, true)).chain(storage(2, false)).chain(pages()),
    );
    let draw = layouts(
        device,
        ShaderStages::VERTEX_FRAGMENT,
        block().chain(storage(1, true)).chain(textures(TextureSampleType::Depth)).chain(pages()),
    );
    let fetch = layouts(
        device,
        ShaderStages::COMPUTE,
        block().chain(storage(variant.banks, false)).chain(textures(TextureSampleType::Uint)),
    );
    let [cull_source, draw_source, fetch_source] = sources(variant);
    let module = &pipelines::module(device, "Draw", &draw_source);
    let lists =
        [("plain", None), ("plain", Some(wgpu::Face::Back)), ("asking", None), ("peeling", None)];
    let draws = lists.map(|(fragment, cull_mode)| {
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: Some(&draw.1),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(IDS.into())],
            }),
            multiview_mask: None,
            cache: None,
        })
    });
    let stages = vec![
        pipelines::compile(device, "Cull", &cull_source, Some(&cull.1), None),
        pipelines::compile(device, "Fetch", &fetch_source, Some(&fetch.1), None),
    ];
    Pipelines {
        layouts: vec![cull.0, draw.0, fetch.0],
        stages,
        draws: draws.into(),
        was_on_disk: false,
    }
}
