// Tests instances against the view, and lists the clusters of triangles of those that may show.
//
// A run is three quads: its first item, its first record's address, their stride and its mesh's triangles;
// the low corner of the mesh's bounds and its list; the high corner and the items for each instance.

@group(0) @binding(1) var<storage, read> runs: array<vec4u>;
// The instance, and the cluster's number times CLUSTER plus its triangles less 1.
@group(0) @binding(2) var<storage, read_write> clusters: array<vec2u>;
// An indirect draw for each list.
@group(0) @binding(3) var<storage, read_write> commands: array<atomic<u32>>;

@compute @workgroup_size(CULL_GROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let item = id.y * groups.x * CULL_GROUP + id.x;
    if item >= wave.more[0].y {
        return;
    }
    var first = 0u;
    var count = wave.more[0].x;
    while count > 1u {
        let half = count / 2u;
        first += select(0u, half, runs[3u * (first + half)].x <= item);
        count -= half;
    }
    let run = runs[3u * first];
    let low = runs[3u * first + 1u];
    let high = runs[3u * first + 2u];
    let instance = run.y + (item - run.x) / high.w * run.z;

    // It is out of view if all corners of its box are beyond one plane.
    var beyond = vec4(true);
    var is_behind = true;
    for (var corner = 0u; corner < 8u; corner++) {
        let at = clip_point(instance, bitcast<vec3f>(select(low.xyz, high.xyz, (vec3(corner) & vec3(1u, 2u, 4u)) != vec3(0u))));
        beyond &= vec4(at.xy, -at.xy) > at.wwww;
        is_behind &= at.z > at.w;
    }
    if any(beyond) || is_behind {
        return;
    }
    let start = (item - run.x) % high.w * ITEM_CLUSTERS;
    let own = min((run.w + CLUSTER - 1u) / CLUSTER - start, ITEM_CLUSTERS);
    let place = wave.more[1][low.w] + atomicAdd(&commands[4u * low.w + 1u], own);
    for (var index = 0u; index < own; index++) {
        let triangle = (start + index) * CLUSTER;
        clusters[place + index] = vec2(instance, triangle + min(run.w - triangle, CLUSTER) - 1u);
    }
}
