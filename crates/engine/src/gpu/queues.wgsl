// The bindings of a wave, and its queues.

struct Wave {
    // The slots of each column of `work`.
    capacity: u32,
    paths: u32,
    pixels: u32,
    // Whether some pixels take no samples.
    is_sparse: u32,
    // Where the wave's first pixel is in each layer of `film`.
    front: u32,
    back: u32,
    tallies: u32,
    @align(16) flat_root: u32,
    top_root: u32,
    // The kernel's `Uniforms`.
    uniforms: array<vec4u, UNIFORM_QUADS>,
}

@group(0) @binding(0) var<uniform> wave: Wave;
// The scattering events behind the paths that are being traced.
@group(0) @binding(1) var<uniform> depth: u32;
@group(0) @binding(2) var<storage, read_write> work: array<vec4u>;
// For each depth, its paths and its shadow rays.
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> film: array<vec4u>;

fn path_count() -> u32 {
    if depth == 0u && wave.is_sparse == 0u {
        return wave.paths;
    }
    return atomicLoad(&counts[2u * depth]);
}

fn shadow_count() -> u32 {
    return atomicLoad(&counts[2u * depth + 1u]);
}

// A queue's order varies from run to run, and nothing depends on it.
fn push_path(at_depth: u32) -> u32 {
    return atomicAdd(&counts[2u * at_depth], 1u);
}

fn push_shadow() -> u32 {
    return atomicAdd(&counts[2u * depth + 1u], 1u);
}

// The items that one workgroup takes. The host does not know the count, so groups share it out.
fn share(group: u32, groups: u32) -> vec2u {
    let count = item_count();
    let size = (count + groups * GROUP - 1u) / (groups * GROUP) * GROUP;
    return vec2u(group * size, min(group * size + size, count));
}
