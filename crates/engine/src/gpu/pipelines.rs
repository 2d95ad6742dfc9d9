//! Compiling a shader variant, and binding buffers to it.

use wgpu::{BindingResource, BindingType, BufferBindingType, ShaderStages};

use super::connection::{Buffer, catch};
use super::disk::DiskCache;
use super::shader::{self, Stage, Variant};
use super::{hardware, raster, steps};
use crate::Error;
use crate::program::Tool;

/// The storage buffers that are not pages of the heap: the queues, their counts and the film, or else
/// the banks of a canvas.
pub const WORK_BINDINGS: u32 = 3;

/// What a [`Tool`] runs.
#[derive(Default)]
pub struct Pipelines {
    pub layouts: Vec<wgpu::BindGroupLayout>,
    /// For paths, one for each [`Stage`].
    pub stages: Vec<wgpu::ComputePipeline>,
    pub draws: Vec<wgpu::RenderPipeline>,
    pub was_on_disk: bool,
}

pub const fn buffer(ty: BufferBindingType, has_dynamic_offset: bool) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

/// Uniforms that each dispatch finds at an offset of its own.
pub fn moving_uniforms() -> BindingType {
    buffer(BufferBindingType::Uniform, true)
}

pub fn storage(count: u32, read_only: bool) -> impl Iterator<Item = BindingType> {
    (0..count).map(move |_| buffer(BufferBindingType::Storage { read_only }, false))
}

/// The layouts of one group, whose bindings are numbered from 0, and of a pipeline that has just that.
pub fn layouts(
    device: &wgpu::Device,
    visibility: ShaderStages,
    bindings: impl IntoIterator<Item = BindingType>,
) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = &Vec::from_iter((0..).zip(bindings).map(entry));
    let group =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let descriptor = wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(&group)],
        immediate_size: 0,
    };
    let pipeline = device.create_pipeline_layout(&descriptor);
    (group, pipeline)
}

pub fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries = &Vec::from_iter((0..).zip(resources).map(entry));
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

/// So many quads of a buffer, from a dynamic offset on.
pub fn window(buffer: &wgpu::Buffer, quads: u32) -> BindingResource<'_> {
    BindingResource::Buffer(wgpu::BufferBinding {
        buffer,
        offset: 0,
        size: wgpu::BufferSize::new(16 * u64::from(quads)),
    })
}

pub fn whole(buffers: &[Buffer]) -> impl Iterator<Item = BindingResource<'_>> {
    buffers.iter().map(|buffer| buffer.as_entire_binding())
}

fn caught<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, Error> {
    let (result, failure) = catch(device, work);
    failure.map_or(Ok(result), |failure| Err(Error::device(failure)))
}

impl Pipelines {
    pub fn compile(
        device: &wgpu::Device,
        variant: Variant,
        disk: Option<&DiskCache>,
    ) -> Result<Self, Error> {
        let (own, count) = match variant.tool {
            Tool::Raster => return caught(device, || raster::compile(device, variant)),
            Tool::Paths => {
                let uniforms = [buffer(BufferBindingType::Uniform, false)];
                (
                    Vec::from_iter(uniforms.into_iter().chain(storage(WORK_BINDINGS, false))),
                    Stage::ALL.len(),
                )
            }
            _ => (
                Vec::from_iter(
                    [moving_uniforms()].into_iter().chain(storage(variant.banks, false)),
                ),
                1,
            ),
        };
        let bindings = own
            .into_iter()
            .chain(storage(variant.pages, true))
            .chain(hardware::BINDINGS.into_iter().filter(|_| variant.has_ray_queries()));
        let (layout, pipeline_layout) =
            caught(device, || layouts(device, ShaderStages::COMPUTE, bindings))?;
        let compile = |index: usize| {
            let (label, source) = match (variant.tool, Stage::ALL[index]) {
                (Tool::Paths, stage) => (format!("{stage:?}"), shader::source(variant, stage)),
                (tool, _) => (format!("{tool:?}"), steps::source(variant)),
            };
            let compile =
                |cache: Option<&_>| compile(device, &label, &source, Some(&pipeline_layout), cache);
            caught(device, || match disk {
                Some(disk) => disk.with(device, &source, |cache| compile(Some(cache))),
                None => (compile(None), false),
            })
        };
        let compiled: Result<_, _> = crate::threads::each(count, &compile).into_iter().collect();
        let (stages, on_disk): (_, Vec<bool>) = compiled?;
        Ok(Self {
            layouts: vec![layout],
            stages,
            draws: Vec::new(),
            was_on_disk: on_disk.into_iter().all(|found| found),
        })
    }
}

/// One of our own shaders.
pub fn module(device: &wgpu::Device, label: &str, source: &str) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    };
    #[expect(unsafe_code, reason = "wgpu's checks in shaders cost 8% of the speed")]
    // SAFETY: every address is one that the commit packed, or 0; queues hold at most a wave; a pixel's
    // index is checked against its picture; the stack is sized for the deepest tree; every loop walks a
    // finite tree or list; no divisor is 0.
    unsafe {
        device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
    }
}

/// Compiles one of our own compute shaders.
pub fn compile(
    device: &wgpu::Device,
    label: &str,
    source: &str,
    layout: Option<&wgpu::PipelineLayout>,
    cache: Option<&wgpu::PipelineCache>,
) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(label),
        layout,
        module: &module(device, label, source),
        entry_point: None,
        compilation_options: Default::default(),
        cache,
    })
}
