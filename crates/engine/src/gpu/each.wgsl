// Runs a stage once for each item.

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let items = share(group.x, groups.x);
    for (var index = items.x + thread; index < items.y; index += GROUP) {
        run(index);
    }
}
