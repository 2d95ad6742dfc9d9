// Draws a list of clusters into a picture of instances and triangles. Nearer is greater.

@group(0) @binding(1) var<storage, read> clusters: array<vec2u>;
// Of the opaque surfaces, and of the layer that was peeled last.
@group(0) @binding(2) var solid_depth: texture_depth_2d;
@group(0) @binding(3) var peeled_depth: texture_depth_2d;

struct Corner {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) ids: vec2u,
    @location(1) barycentric: vec2f,
}

// A list's draw starts at the vertex that gives its number.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> Corner {
    let cluster = clusters[wave.more[1][index / (3u * CLUSTER)] + number];
    let within = index / 3u % CLUSTER;
    if within > cluster.y % CLUSTER {
        return Corner(vec4(2.0, 2.0, 2.0, 1.0), vec2(0u), vec2(0.0));
    }
    return corner(vec2(cluster.x, cluster.y - cluster.y % CLUSTER + within), index % 3u);
}

@fragment
fn plain(at: Corner) -> @location(0) vec2u {
    return at.ids;
}

@fragment
fn asking(at: Corner, @builtin(front_facing) is_front: bool) -> @location(0) vec2u {
    if !stops(vec4(at.ids, bitcast<vec2u>(at.barycentric)), at.position.xy, !is_front) {
        discard;
    }
    return at.ids;
}

@fragment
fn peeling(at: Corner, @builtin(front_facing) is_front: bool) -> @location(0) vec2u {
    let pixel = vec2u(at.position.xy);
    let is_done = wave.more[0].z > 0u && at.position.z >= textureLoad(peeled_depth, pixel, 0);
    if is_done || at.position.z < textureLoad(solid_depth, pixel, 0) {
        discard;
    }
    if !stops(vec4(at.ids, bitcast<vec2u>(at.barycentric)), at.position.xy, !is_front) {
        discard;
    }
    return at.ids;
}
