// Traversal of compressed wide trees, whose layout `accel/compressed.rs` describes.
//
// A group is some siblings still to visit: the address of the first, and a word of bits. For nodes
// the top byte says which, in the ray's order, and the low byte which slots hold nodes. For triangles
// the low 24 bits say which.

struct Ray { origin: vec3f, reach: f32, direction: vec3f, temper: u32, time: f32, is_sound: bool }
struct Aim { origin: vec3f, inverse: vec3f, shear: vec3f, major_axis: u32 }
struct Entered { origin: vec3f, direction: vec3f, root: u32, instance: u32 }
struct Crossing { hits: bool, distance: f32, barycentric: vec2u, is_back: bool }

const ITEM_BITS = 0x00ffffffu;
// A group that holds just the node at its address.
const ROOT_BITS = 0x80000000u;
// Covers the rounding of the box test (Ize 2013).
const BOX_SLACK = 1.000001;

// Has a bit for each axis along which the ray runs forwards. Slot s is visited in order of s ^ this,
// the highest first.
fn octant(aim: Aim) -> u32 {
    let bits = select(vec3u(1u, 2u, 4u), vec3u(0u), aim.inverse < vec3f(0.0));
    return bits.x | bits.y | bits.z;
}

fn bytes(word: u32) -> vec4f {
    return vec4f(vec4u(word, word >> 8u, word >> 16u, word >> 24u) & vec4u(0xffu));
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
    let start = (bitcast<vec3f>(grid.xyz) - aim.origin) * aim.inverse;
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

fn traverse(index: u32) -> vec4u {
    let ray = read_ray(index);
    var hit = vec4u(0u);
    var stack: array<vec2u, STACK>;
    var size = 0u;
    var nodes = vec2u(wave.flat_root, ROOT_BITS);
    if wave.top_root != 0u {
        if wave.flat_root == 0u {
            nodes.x = wave.top_root;
        } else {
            stack[0] = vec2u(wave.top_root, ROOT_BITS);
            size = 1u;
        }
    }
    if nodes.x == 0u || !ray.is_sound {
        return hit;
    }
    var reach = ray.reach;
    var aim = aim_ray(ray.origin, ray.direction);
    var order = octant(aim);
    // The instance that the ray is in, and the size of the stack when it went in.
    var instance = 0u;
    var outer_size = 0u;
    loop {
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
        var items = met.zw;
        while items.y != 0u {
            let place = firstLeadingBit(items.y);
            items.y ^= 1u << place;
            let a = heap(items.x + 3u * place);
            let b = heap(items.x + 3u * place + 1u);
            let c = heap(items.x + 3u * place + 2u);
            let crossing = cross_triangle(bitcast<vec3f>(a.xyz), bitcast<vec3f>(b.xyz), bitcast<vec3f>(c.xyz), aim, reach);
            let tagged = vec4u(b.w | instance, a.w, crossing.barycentric);
            if crossing.hits && c.w != 0u && stops_ray(tagged, ray.temper, crossing.is_back) {
                hit = vec4u(tagged.x & ~TAGS, tagged.yzw);
                reach = crossing.distance;
                if ANY_HIT {
                    items.y = 0u;
                    nodes.y = 0u;
                    size = 0u;
                }
            }
        }
        if nodes.y <= ITEM_BITS {
            if size == 0u {
                break;
            }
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
    return hit;
}

fn run(index: u32) {
    finish(index, traverse(index));
}
