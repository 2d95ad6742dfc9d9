//! Compiling a shader variant, and binding buffers to it.

use super::Connection;
use super::connection::{Buffer, catch};
use super::disk::DiskCache;
use super::shader::{self, Stage, Variant};
use crate::Error;

/// The storage buffers that are not pages of the heap: the queues, their counts and the film.
pub const WORK_BINDINGS: u32 = 3;

/// A pipeline for each [`Stage`].
pub struct Pipelines {
    layout: wgpu::BindGroupLayout,
    stages: Vec<wgpu::ComputePipeline>,
    pub was_on_disk: bool,
}

/// The buffers of one wave, in the order of their bindings.
pub struct Bindings<'a> {
    pub uniforms: &'a wgpu::Buffer,
    /// Each depth's number, [`DEPTH_STRIDE`] bytes apart.
    pub depths: &'a wgpu::Buffer,
    pub work: &'a wgpu::Buffer,
    pub counts: &'a wgpu::Buffer,
    pub film: &'a wgpu::Buffer,
    pub pages: &'a [Buffer],
}

/// The widest alignment that a device may ask of a dynamic offset.
pub const DEPTH_STRIDE: u32 = 256;

impl Pipelines {
    pub fn compile(
        device: &wgpu::Device,
        variant: Variant,
        disk: Option<&DiskCache>,
    ) -> Result<Self, Error> {
        let entry = |binding: u32| {
            let ty = match binding {
                0 | 1 => wgpu::BufferBindingType::Uniform,
                _ => wgpu::BufferBindingType::Storage { read_only: binding >= 2 + WORK_BINDINGS },
            };
            let ty = wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: binding == 1,
                min_binding_size: None,
            };
            wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            }
        };
        let entries: Vec<_> = (0..2 + WORK_BINDINGS + variant.pages).map(entry).collect();
        let ((layout, pipeline_layout), failure) = catch(device, || {
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            });
            let descriptor = wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&layout)],
                immediate_size: 0,
            };
            (layout.clone(), device.create_pipeline_layout(&descriptor))
        });
        failure.map_or(Ok(()), |failure| Err(Error::device(failure)))?;
        let compile = |stage: Stage| {
            let source = shader::source(variant, stage);
            let compile = |cache: Option<&_>| {
                compile(device, &format!("{stage:?}"), &source, Some(&pipeline_layout), cache)
            };
            let (compiled, failure) = catch(device, || match disk {
                Some(disk) => disk.with(device, &source, |cache| compile(Some(cache))),
                None => (compile(None), false),
            });
            failure.map_or(Ok(compiled), |failure| Err(Error::device(failure)))
        };
        let compiled = std::thread::scope(|scope| {
            let threads = Stage::ALL.map(|stage| scope.spawn(move || compile(stage)));
            threads.map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        });
        let (stages, on_disk): (_, Vec<bool>) = compiled.into_iter().collect::<Result<_, _>>()?;
        Ok(Self { layout, stages, was_on_disk: on_disk.into_iter().all(|found| found) })
    }

    pub fn stage(&self, stage: Stage) -> &wgpu::ComputePipeline {
        &self.stages[stage as usize]
    }

    pub fn bind(&self, gpu: &Connection, bindings: &Bindings<'_>) -> wgpu::BindGroup {
        let Bindings { uniforms, depths, work, counts, film, pages } = *bindings;
        let buffers = [uniforms, depths, work, counts, film]
            .into_iter()
            .chain(pages.iter().map(|page| &**page));
        let entry = |(binding, buffer)| {
            let size = wgpu::BufferSize::new(if binding == 1 { 16 } else { 0 });
            wgpu::BindGroupEntry {
                binding,
                resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset: 0,
                    size,
                }),
            }
        };
        let entries: Vec<_> = (0..).zip(buffers).map(entry).collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }
}

/// Compiles one of our own shaders.
pub fn compile(
    device: &wgpu::Device,
    label: &str,
    source: &str,
    layout: Option<&wgpu::PipelineLayout>,
    cache: Option<&wgpu::PipelineCache>,
) -> wgpu::ComputePipeline {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    };
    #[expect(unsafe_code, reason = "wgpu's checks in shaders cost 8% of the speed")]
    // SAFETY: every address is one that the commit packed, or 0; queues hold at most a wave; the
    // stack is sized for the deepest tree; every loop walks a finite tree or list; no divisor is 0.
    let module = unsafe {
        device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
    };
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(label),
        layout,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache,
    })
}
