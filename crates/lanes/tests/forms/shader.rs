//! Running a recorded kernel on whatever adapter there is.

use raywright_lanes::{Memory, Quad, Recorded, Uint, record};
use wgpu::BufferUsages as Usage;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

/// The most words that the kernel gives.
const STRIDE: usize = 128;

/// The words that `kernel` gives for each index of `inputs`, or None without an adapter.
pub fn run(
    inputs: &[Quad],
    kernel: impl Fn(Memory<'_, Recorded>, Uint<Recorded>) -> Vec<Uint<Recorded>>,
) -> Option<Vec<Vec<u32>>> {
    let mut count = 0;
    let body = record(|| {
        for word in kernel(Memory("input"), Uint::wgsl("id.x")) {
            Recorded::statement(format_args!("outputs[id.x * {STRIDE} + {count}] = {word};"));
            count += 1;
        }
    });
    let source = format!(
        "@group(0) @binding(0) var<storage, read> inputs: array<vec4u>;
        @group(0) @binding(1) var<storage, read_write> outputs: array<u32>;
        fn input(address: u32) -> vec4u {{ return inputs[address]; }}
        @compute @workgroup_size({}) fn main(@builtin(global_invocation_id) id: vec3u) {{ {body} }}",
        inputs.len()
    );
    let module = naga::front::wgsl::parse_str(&source).unwrap();
    naga::valid::Validator::new(Default::default(), Default::default()).validate(&module).unwrap();

    let request = wgpu::Instance::default().request_adapter(&Default::default());
    let Ok(adapter) = pollster::block_on(request) else {
        assert!(std::env::var_os("CI").is_none(), "there is no adapter");
        eprintln!("did not run: there is no adapter");
        return None;
    };
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let zeros = vec![0; 4 * STRIDE * inputs.len()];
    let input = buffer(bytemuck::cast_slice(inputs), Usage::STORAGE);
    let output = buffer(&zeros, Usage::STORAGE | Usage::COPY_SRC);
    let download = buffer(&zeros, Usage::MAP_READ | Usage::COPY_DST);
    let entries = [(0, &input), (1, &output)].map(|(binding, buffer)| wgpu::BindGroupEntry {
        binding,
        resource: buffer.as_entire_binding(),
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&output, 0, &download, 0, None);
    queue.submit([encoder.finish()]);
    download.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let bytes = download.get_mapped_range(..).unwrap();
    Some(bytemuck::cast_slice(&bytes).chunks(STRIDE).map(|words| words[..count].to_vec()).collect())
}
