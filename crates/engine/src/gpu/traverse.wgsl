// Traversal of compressed wide trees, whose layout `accel/compressed.rs` describes.
//
// A group is some siblings still to visit: the address of the first, and a word of bits. For nodes
// the top byte says which, in the ray's order, and the low byte which slots hold nodes. For triangles
// the low 24 bits say which.

struct Aim { origin: vec3f, inverse: vec3f, shear: vec3f, major_axis: u32 }
struct Entered { origin: vec3f, direction: vec3f, root: u32, instance: u32 }
struct Crossing { hits: bool, distance: f32, barycentric: vec2u, is_back: bool }

const ITEM_BITS = 0x00ffffffu;
// A group that holds just the node at its address.
const ROOT_BITS = 0x80000000u;
// Covers the rounding of the box test (Ize 2013).
const BOX_SLACK = 1.000001;
// The most triangles in a step, since invocations that have none wait for them.
const TESTS = 2u;
// The steps that an invocation takes before it looks whether to take another ray. One that waited for
// the slowest of its subgroup would idle for most of the time.
const STRIDE = 4u;

// Has a bit for each axis along which the ray runs forwards. Slot s is visited in order of s ^ this,
// the highest first.
fn octant(aim: Aim) -> u32 {
    let bits = select(vec3u(1u, 2u, 4u), vec3u(0u), aim.inverse < vec3f(0.0));
    return bits.x | bits.y | bits.z;
}

// Each byte plus 1,024, by way of the half floats that have those values. That is quicker than converting.
fn bytes(word: u32) -> vec4f {
    let even = unpack2x16float((word & 0x00ff00ffu) | 0x64006400u);
    let odd = unpack2x16float(((word >> 8u) & 0x00ff00ffu) | 0x64006400u);
    return vec4f(even.x, odd.x, even.y, odd.y);
}

// The group bits of those of four children that the ray meets.
fn meet_four(tags: u32, near: vec3u, far: vec3u, step: vec3f, start: vec3f, reach: f32, order: u32) -> u32 {
    let enter = max(
        max(fma(bytes(near.x), step.xxxx, start.xxxx), fma(bytes(near.y), step.yyyy, start.yyyy)),
        max(fma(bytes(near.z), step.zzzz, start.zzzz), vec4f(0.0)),
    );
    let leave = min(
        min(fma(bytes(far.x), step.xxxx, start.xxxx), fma(bytes(far.y), step.yyyy, start.yyyy)),
        min(fma(bytes(far.z), step.zzzz, start.zzzz), vec4f(reach)),
    );
    let is_node = ((tags & (tags << 1u)) >> 4u) & 0x01010101u;
    let places = (tags ^ (is_node * order)) & 0x1f1f1f1fu;
    let patterns = (tags >> 5u) & 0x07070707u;
    let shifts = vec4u(0u, 8u, 16u, 24u);
    let bits = ((vec4u(patterns) >> shifts) & vec4u(0xffu)) << (vec4u(places) >> shifts);
    let met = select(vec4u(0u), bits, enter <= leave * BOX_SLACK);
    return met.x | met.y | met.z | met.w;
}

// The group of child nodes, and the group of items, that the ray meets in a node.
fn visit(address: u32, aim: Aim, reach: f32, order: u32) -> vec4u {
    let grid = heap(address);
    let links = heap(address + 1u);
    let x = heap(address + 2u);
    let y = heap(address + 3u);
    let z = heap(address + 4u);
    let exponents = vec3u(grid.w, grid.w >> 8u, grid.w >> 16u) & vec3u(0xffu);
    let step = bitcast<vec3f>(exponents << vec3u(23u)) * aim.inverse;
    let start = (bitcast<vec3f>(grid.xyz) - aim.origin) * aim.inverse - 1024.0 * step;
    let backwards = aim.inverse < vec3f(0.0);
    var bits = 0u;
    {
        let low = vec3u(x.x, y.x, z.x);
        let high = vec3u(x.z, y.z, z.z);
        bits |= meet_four(links.z, select(low, high, backwards), select(high, low, backwards), step, start, reach, order);
    }
    {
        let low = vec3u(x.y, y.y, z.y);
        let high = vec3u(x.w, y.w, z.w);
        bits |= meet_four(links.w, select(low, high, backwards), select(high, low, backwards), step, start, reach, order);
    }
    return vec4u(links.x, (bits & ~ITEM_BITS) | (grid.w >> 24u), links.y, bits & ITEM_BITS);
}

// Traces the ray `first`, and then those that `take_ray` gives, until one is `NO_RAY`.
fn trace_all(first: u32) {
    var stack: array<vec2u, STACK>;
    var size = 0u;
    var nodes = vec2u(0u);
    var items = vec2u(0u);
    var hit = vec4u(0u);
    var reach = 0.0;
    var temper = 0u;
    var aim: Aim;
    var order = 0u;
    // The instance that the ray is in, and the size of the stack when it went in.
    var instance = 0u;
    var outer_size = 0u;
    var index = first;
    var is_busy = false;
    while index != NO_RAY {
        if !is_busy {
            let ray = read_ray(index);
            stack[0] = vec2u(wave.top_root, ROOT_BITS);
            size = u32(wave.flat_root != 0u && wave.top_root != 0u);
            nodes = vec2u(select(wave.flat_root, wave.top_root, wave.flat_root == 0u), ROOT_BITS);
            hit = vec4u(0u);
            reach = ray.reach;
            temper = ray.temper;
            aim = aim_ray(ray.origin, ray.direction);
            order = octant(aim);
            instance = 0u;
            is_busy = ray.is_sound && nodes.x != 0u;
        }
        for (var steps = 0u; is_busy && steps < STRIDE; steps += 1u) {
            if items.y == 0u {
                let place = firstLeadingBit(nodes.y);
                nodes.y ^= 1u << place;
                if nodes.y > ITEM_BITS {
                    stack[size] = nodes;
                    size += 1u;
                }
                let slot = (place - 24u) ^ order;
                var address = nodes.x + 5u * countOneBits(nodes.y & ((1u << slot) - 1u));
                if nodes.x >= LINKED {
                    address = heap(nodes.x - LINKED + (slot >> 2u))[slot & 3u];
                    if address >= LINKED {
                        let entered = enter(address - LINKED, read_ray(index));
                        aim = aim_ray(entered.origin, entered.direction);
                        order = octant(aim);
                        instance = entered.instance;
                        outer_size = size;
                        address = entered.root;
                    }
                }
                let met = visit(address, aim, reach, order);
                nodes = met.xy;
                items = met.zw;
            }
            for (var tests = 0u; items.y != 0u && tests < TESTS; tests += 1u) {
                let place = firstLeadingBit(items.y);
                items.y ^= 1u << place;
                let a = heap(items.x + 3u * place);
                let b = heap(items.x + 3u * place + 1u);
                let c = heap(items.x + 3u * place + 2u);
                let crossing = cross_triangle(bitcast<vec3f>(a.xyz), bitcast<vec3f>(b.xyz), bitcast<vec3f>(c.xyz), aim, reach);
                let tagged = vec4u(b.w | instance, a.w, crossing.barycentric);
                if crossing.hits && c.w != 0u && stops_ray(tagged, temper, crossing.is_back) {
                    hit = vec4u(tagged.x & ~TAGS, tagged.yzw);
                    reach = crossing.distance;
                    if ANY_HIT {
                        items.y = 0u;
                        nodes.y = 0u;
                        size = 0u;
                    }
                }
            }
            let has_more = nodes.y > ITEM_BITS || items.y != 0u;
            is_busy = has_more || size != 0u;
            if is_busy && !has_more {
                if instance != 0u && size == outer_size {
                    let outer = read_ray(index);
                    aim = aim_ray(outer.origin, outer.direction);
                    order = octant(aim);
                    instance = 0u;
                }
                size -= 1u;
                nodes = stack[size];
            }
        }
        if !is_busy {
            finish(index, hit);
            index = take_ray();
        }
    }
}
