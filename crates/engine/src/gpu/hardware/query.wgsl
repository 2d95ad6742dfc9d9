// Traversal by ray queries, of the two structures that `mod.rs` describes.

const FORCE_CANDIDATES = 2u;
const ACCEPT_FIRST = 4u;

// The hit, with its instance tagged, or 0 in place of a ghost.
fn tagged_hit(found: RayIntersection) -> vec4u {
    return vec4u(addresses[found.instance_custom_data], found.primitive_index, bitcast<vec2u>(found.barycentrics));
}

// A miss has no reach.
struct Found { hit: vec4u, reach: f32 }

fn query(structure: acceleration_structure, ray: Ray, reach: f32, is_careful: bool) -> Found {
    var search: ray_query;
    let flags = select(0u, FORCE_CANDIDATES, is_careful) | select(0u, ACCEPT_FIRST, ANY_HIT);
    rayQueryInitialize(&search, structure, RayDesc(flags, 0xffu, 0.0, reach, ray.origin, ray.direction));
    while rayQueryProceed(&search) {
        let candidate = rayQueryGetCandidateIntersection(&search);
        let hit = tagged_hit(candidate);
        if hit.x != 0u && stops_ray(hit, ray.temper, !candidate.front_face) {
            rayQueryConfirmIntersection(&search);
        }
    }
    let found = rayQueryGetCommittedIntersection(&search);
    if found.kind == RAY_QUERY_INTERSECTION_NONE {
        return Found();
    }
    return Found(tagged_hit(found), max(found.t, 1e-30));
}

fn trace(ray: Ray) -> vec4u {
    // Opaque triangles are only asked about where they may let this ray through, or one was a ghost.
    let is_picky = !ANY_HIT && ray.temper > NOISE;
    var found = Found();
    var is_careful = is_picky;
    for (var is_open = true; is_open; is_careful = true) {
        found = query(settled, ray, ray.reach, is_careful);
        is_open = !is_careful && found.reach > 0.0 && found.hit.x == 0u;
    }
    if addresses[0] != 0u && !(ANY_HIT && found.hit.x != 0u) {
        let nearer = query(restless, ray, select(ray.reach, found.reach, found.hit.x != 0u), is_picky);
        found.hit = select(found.hit, nearer.hit, nearer.hit.x != 0u);
    }
    return vec4u(found.hit.x & ~TAGS, found.hit.yzw);
}

fn trace_all(first: u32) {
    for (var index = first; index != NO_RAY; index = take_ray()) {
        let ray = read_ray(index);
        var hit = vec4u(0u);
        if ray.is_sound {
            hit = trace(ray);
        }
        finish(index, hit);
    }
}
