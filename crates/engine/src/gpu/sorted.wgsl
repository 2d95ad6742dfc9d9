// Shades a workgroup's paths with the hits first and the misses last, so that few subgroups do both.

var<workgroup> order: array<u32, MOST_ITEMS>;
var<workgroup> ends: array<atomic<u32>, 2>;

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    // The host does not know how many there are, so groups share them out.
    let all = path_count();
    let size = (all + groups.x * GROUP - 1u) / (groups.x * GROUP) * GROUP;
    let items = min(vec2u(group.x, group.x + 1u) * size, vec2u(all));
    let count = items.y - items.x;
    for (var index = items.x + thread; index < items.y; index += GROUP) {
        if is_hit(index) {
            order[atomicAdd(&ends[0], 1u)] = index;
        } else {
            order[count - 1u - atomicAdd(&ends[1], 1u)] = index;
        }
    }
    workgroupBarrier();
    for (var place = thread; place < count; place += GROUP) {
        run(order[place]);
    }
}
