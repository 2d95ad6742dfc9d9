//! Drawing a film's picture into a texture, without leaving the GPU.

use raywright_kernel::display::Display;
use raywright_kernel::display::bloom::{CELLS, Grid};
use raywright_kernel::film::{self, Pixel};
use raywright_lanes::{Mask, Memory, Recorded, Scalar, Uint, Value, pack, record};

use super::connection::Buffer;
use super::film::Band;
use super::wgsl::read;
use super::{Connection, pipelines};
use crate::backend::Presentation;
use crate::error::check_range;
use crate::{Error, TextureKind};

const UNIFORM_QUADS: u32 = 2 + Display::<Scalar>::QUADS;
const TILE: u32 = 8;
/// Where the bloom's spread cells start, after the gathered ones.
const SPREAD: u32 = CELLS * CELLS;

/// What a dispatch does. It has an invocation for each cell of the bloom's grid, or for each pixel.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Gather,
    Spread,
    Show,
}

pub struct Presenter {
    pub texture: wgpu::Texture,
    kind: TextureKind,
    pipeline: wgpu::ComputePipeline,
    uniforms: Buffer,
    cells: Buffer,
}

type Pair = (Uint<Recorded>, Uint<Recorded>);

fn pair(x: &str, y: &str) -> Pair {
    (Uint::wgsl(x), Uint::wgsl(y))
}

fn size() -> Pair {
    pair("given[0].z", "given[0].w")
}

/// Whether the band holds the picture's pixel `at`, and its value if so.
fn fetch(active: Mask<Recorded>, at: Pair) -> (Mask<Recorded>, Pixel<Recorded>) {
    let index =
        film::nearest(at, pair("given[0].x", "given[0].y"), size()) - Uint::wgsl("given[1].x");
    let is_held = index.lt(Uint::wgsl("given[1].y"));
    let pixel = Memory("read_film").load(active & is_held, index + Uint::wgsl("given[1].z"));
    (is_held, is_held.keep(pixel))
}

fn spell(Pixel { radiance: rgb, alpha }: Pixel<Recorded>) -> String {
    format!("vec4f({}, {}, {}, {alpha})", rgb.x, rgb.y, rgb.z)
}

/// The grid and this invocation's cell. Those beyond the grid return.
fn cell() -> (Grid<Recorded>, Uint<Recorded>) {
    let (grid, cell) = (Grid::over(size()), Uint::wgsl(format_args!("id.y * {CELLS}u + id.x")));
    Recorded::statement(format_args!("if {cell} >= {} {{ return; }}", grid.cells()));
    (grid, cell)
}

/// Each band adds its part of a cell's mean to those of the bands before.
fn gather() {
    let (grid, cell) = cell();
    let part = spell(grid.gather(Mask::all(), cell, |active, at| fetch(active, at).1));
    Recorded::statement(format_args!(
        "cells[{cell}] = {part} + select(cells[{cell}], vec4f(), given[1].x == 0u);"
    ));
}

fn spread() {
    let (grid, cell) = cell();
    let veil = spell(grid.spread(Memory("read_cell"), Mask::all(), cell));
    Recorded::statement(format_args!("cells[{SPREAD}u + {cell}] = {veil};"));
}

fn show(kind: TextureKind) {
    let at = pair("id.x", "id.y");
    let (is_held, mut pixel) = fetch(Mask::all(), at);
    Recorded::statement(format_args!("if any(id.xy >= given[0].zw) || !{is_held} {{ return; }}"));
    if kind == TextureKind::Display {
        let display: Display<Recorded> = read(|n| format!("given[2 + {n}]"));
        pixel = display.present(Mask::all(), pixel, at, size(), |active| {
            Grid::over(size()).veil(Memory("read_cell"), active, Uint::of(SPREAD), at)
        });
    }
    Recorded::statement(format_args!("textureStore(picture, id.xy, {});", spell(pixel)));
}

pub fn source(kind: TextureKind) -> String {
    let steps = [
        (Step::Gather, record(gather)),
        (Step::Spread, record(spread)),
        (Step::Show, record(|| show(kind))),
    ];
    let body = steps
        .map(|(step, body)| format!("if given[1].w == {}u {{ {body} }}", step as u32))
        .concat();
    let format = if kind == TextureKind::Display { "rgba8unorm" } else { "rgba32float" };
    format!(
        "@group(0) @binding(0) var<uniform> given: array<vec4u, {UNIFORM_QUADS}>;
        @group(0) @binding(1) var<storage, read> film: array<vec4u>;
        @group(0) @binding(2) var picture: texture_storage_2d<{format}, write>;
        @group(0) @binding(3) var<storage, read_write> cells: array<vec4f>;
        fn read_film(address: u32) -> vec4u {{ return film[address]; }}
        fn read_cell(address: u32) -> vec4u {{ return bitcast<vec4u>(cells[address]); }}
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
        let cells = gpu.storage("the bloom", 2 * SPREAD)?;
        Ok(Self { texture, kind, pipeline, uniforms: gpu.uniforms(UNIFORM_QUADS)?, cells })
    }

    pub fn suits(&self, presentation: Presentation) -> bool {
        (self.texture.width(), self.texture.height()) == presentation.to
            && self.kind == presentation.kind
    }

    /// Draws the picture that `bands` hold.
    pub fn draw(&self, gpu: &Connection, bands: &[Band], presentation: Presentation) {
        let run = |step, bands: &[Band]| {
            bands.iter().for_each(|band| self.dispatch(gpu, step, band, presentation));
        };
        if self.kind == TextureKind::Display && presentation.display.bloom.get() > 0.0 {
            run(Step::Gather, bands);
            run(Step::Spread, &bands[..1]);
        }
        run(Step::Show, bands);
    }

    fn dispatch(
        &self,
        gpu: &Connection,
        step: Step,
        band: &Band,
        Presentation { layer, from, to, display, .. }: Presentation,
    ) {
        let first = band.pixels.start;
        let mut quads = vec![
            [from.0, from.1, to.0, to.1],
            [first, band.pixels.len() as u32, band.offset(layer, first), step as u32],
        ];
        pack(display, &mut quads);
        gpu.upload(&self.uniforms, 0, &quads);
        let view = self.texture.create_view(&Default::default());
        let resources = [
            self.uniforms.as_entire_binding(),
            band.buffer.as_entire_binding(),
            wgpu::BindingResource::TextureView(&view),
            self.cells.as_entire_binding(),
        ];
        let group =
            pipelines::bind(&gpu.device, &self.pipeline.get_bind_group_layout(0), resources);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        let (across, down) = if step == Step::Show { to } else { (CELLS, CELLS) };
        pass.dispatch_workgroups(across.div_ceil(TILE), down.div_ceil(TILE), 1);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
