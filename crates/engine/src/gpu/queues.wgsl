// The bindings of a wave, and its queues.
//
// A wave has a slot for each of its samples, and queues that hold only some of their paths. In each turn,
// new paths take the places of those that have ended, so that the GPU stays busy until the last have begun.

struct Wave {
    // The places in each queue.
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

// It starts as zeros.
struct Progress {
    // `plan` sets these, so that stages read no atomics, which would all queue for one cache line.
    survivors: u32,
    shadows: u32,
    // The slots that this turn begins, as a start and a count.
    new_slots: vec2u,
    // Counted from 1.
    turn: u32,
    // What stages have added since.
    pushed_paths: atomic<u32>,
    pushed_shadows: atomic<u32>,
    newcomers: atomic<u32>,
    // The paths and the shadow rays that traversal has handed out.
    taken: array<atomic<u32>, 4>,
    // The turn in which each block of slots began.
    births: array<u32>,
}

@group(0) @binding(0) var<uniform> wave: Wave;
@group(0) @binding(1) var<storage, read_write> work: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> progress: Progress;
@group(0) @binding(3) var<storage, read_write> film: array<vec4u>;

// Opens a turn. It begins all slots that are left, or whole blocks.
fn plan() {
    progress.turn += 1u;
    progress.survivors = atomicExchange(&progress.pushed_paths, 0u);
    progress.shadows = atomicExchange(&progress.pushed_shadows, 0u);
    let begun = progress.new_slots.x + progress.new_slots.y;
    let room = wave.capacity - progress.survivors;
    let left = wave.paths - begun;
    progress.new_slots = vec2u(begun, select(room / BLOCK * BLOCK, left, left <= room));
    atomicStore(&progress.newcomers, 0u);
    atomicStore(&progress.taken[0], 0u);
    atomicStore(&progress.taken[1], 0u);
}

fn begin_slot(index: u32) -> u32 {
    let slot = progress.new_slots.x + index;
    if slot % BLOCK == 0u {
        progress.births[slot / BLOCK] = progress.turn;
    }
    return slot;
}

// The steps behind the path in `slot`.
fn depth_of(slot: u32) -> u32 {
    return progress.turn - progress.births[slot / BLOCK];
}

fn path_count() -> u32 {
    if wave.is_sparse == 0u {
        return progress.survivors + progress.new_slots.y;
    }
    return progress.survivors + atomicLoad(&progress.newcomers);
}

// A queue's order varies from run to run, and nothing depends on it.
fn push_newcomer(index: u32) -> u32 {
    if wave.is_sparse == 0u {
        return progress.survivors + index;
    }
    return progress.survivors + atomicAdd(&progress.newcomers, 1u);
}

fn push_path() -> u32 {
    return atomicAdd(&progress.pushed_paths, 1u);
}

fn push_shadow() -> u32 {
    return atomicAdd(&progress.pushed_shadows, 1u);
}
