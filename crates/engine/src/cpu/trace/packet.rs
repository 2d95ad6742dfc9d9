//! Traversal with a ray in each lane, for as long as the rays go the same way.
//!
//! That settles most rays from the camera and towards one light, and those that meet only a floor or a wall.
//! A ray that parts from the others is given up, to be traced [on its own](super::Flight). So is one with
//! two hits at nearly one distance, since the order of traversal would choose between them. Which rays
//! share a packet therefore changes no result.

use raywright_kernel::geometry::instance::Instance;
use raywright_kernel::geometry::intersect::{Slopes, TAGS, cross_triangle, roll};
use raywright_kernel::geometry::mesh::each;
use raywright_kernel::geometry::{Hit, Ray};
use raywright_kernel::material::coverage;
use raywright_kernel::math::Vec3;
use raywright_lanes::{Float, Host, Mask, Memory, Uint, Value, kernel};

use super::beam::Beam;
use super::{BOX_SLACK, Target};
use crate::accel::wide::{INDEX_ROW, INSTANCE_ROW, LINK_ROW, kind};
use crate::cpu::lanes_of;

/// Hits whose distances are within this factor may be found in either order.
const TIE: f32 = 1.0 + 1.0 / 4096.0;

/// Where packets settle few rays, only one in this many is tried.
const RETRY_EVERY: i32 = 6;

/// A link that some lanes have yet to follow.
#[derive(Clone, Copy)]
struct Pending {
    /// How far away its box is at least.
    near: f32,
    link: u32,
    lanes: u32,
}

/// What one thread keeps between packets.
#[derive(Default)]
pub struct Packets {
    stack: Vec<Pending>,
    /// Rises with each packet that settles most of its rays, and falls with the others.
    credit: i32,
}

/// The rays of a packet, in the space of one tree.
#[derive(Clone, Copy)]
struct Aim<L: Host> {
    origin: Vec3<L>,
    slopes: Slopes<L>,
    beam: Beam,
    /// Its address and maybe `CUTOUT`, or 0 in render space.
    instance: u32,
}

/// How far each ray has got.
#[derive(Clone, Copy)]
struct Search<L: Host> {
    /// The lanes that are neither blocked nor given up.
    live: u32,
    given_up: u32,
    hit: Hit<L>,
    distance: Float<L>,
    /// Hits up to here count, or tie.
    reach: Float<L>,
    is_tied: Mask<L>,
}

#[kernel]
impl<L: Host> Aim<L> {
    fn new(active: Mask<L>, (origin, direction): (Vec3<L>, Vec3<L>), instance: u32) -> Self {
        let beam = Beam::around(active, origin, direction);
        Self { origin, slopes: Slopes::new(direction), beam, instance }
    }
}

#[kernel]
impl<L: Host> Search<L> {
    /// Gives `lanes` up if so many `tests` cost more than they would on their own, and says whether it did.
    fn gives_up(&mut self, lanes: u32, tests: u32) -> bool {
        let is_dear = tests.count_ones() > lanes.count_ones();
        if is_dear {
            (self.live, self.given_up) = (self.live & !lanes, self.given_up | lanes);
        }
        is_dear
    }
}

#[kernel]
impl Packets {
    /// Forgets how earlier packets fared.
    pub fn start(&mut self) {
        self.credit = 0;
    }

    /// The lanes that are settled, and their hits. With `ANY`, a ray stops at any hit.
    pub fn trace<L: Host, const ANY: bool>(
        &mut self,
        target: &Target<'_>,
        active: Mask<L>,
        ray: &Ray<L>,
    ) -> (Mask<L>, Hit<L>) {
        if const { L::WIDTH != L::Vector::WIDTH } || self.credit < 0 {
            self.credit += 1;
            return Value::zero();
        }
        let (settled, hit) = self.search::<L, ANY>(target, active & ray.is_sound(), ray);
        let pays = 2 * L::bits(settled).count_ones() > L::bits(active).count_ones();
        self.credit =
            (self.credit + if pays { RETRY_EVERY } else { -RETRY_EVERY }).min(2 * RETRY_EVERY);
        (settled, hit)
    }

    #[kernel(call)]
    fn search<L: Host, const ANY: bool>(
        &mut self,
        target: &Target<'_>,
        active: Mask<L>,
        ray: &Ray<L>,
    ) -> (Mask<L>, Hit<L>) {
        let mut search = Search {
            live: L::bits(active),
            given_up: 0,
            hit: Hit::zero(),
            distance: ray.reach,
            reach: ray.reach,
            is_tied: Mask::of(false),
        };
        let (outer, temper) =
            (Aim::new(active, (ray.origin, ray.direction), 0), target.temper(ray));
        let (mut inner, mut inner_from) = (outer, usize::MAX);
        let root = |link: u32, lanes: u32| Pending { near: 0.0, link, lanes };
        self.stack.clear();
        for link in [target.roots.top, target.roots.flat] {
            if link != 0 {
                self.stack.push(root(link, search.live));
            }
        }
        while let Some(Pending { near, link, lanes }) = self.stack.pop() {
            if self.stack.len() < inner_from {
                inner_from = usize::MAX;
            }
            let aim = if inner_from == usize::MAX { &outer } else { &inner };
            let lanes = lanes & search.live & L::bits((search.reach * BOX_SLACK).ge(near));
            match link & kind::MASK {
                _ if lanes == 0 => {}
                kind::NODE => self.visit_node(target, aim, (link, lanes), &mut search),
                kind::LEAF => visit_leaf::<L, ANY>(target, aim, (link, lanes), temper, &mut search),
                _ => {
                    let (address, active) = (link & !kind::MASK, L::from_bits(lanes));
                    let instance = Instance::load(
                        Memory(target.heap),
                        Mask::all(),
                        Uint::of(address),
                        target.time(ray),
                    );
                    let [link, cutout] =
                        [L::to_array(instance.look.root)[0], L::to_array(instance.look.cutout)[0]];
                    inner = Aim::new(
                        active,
                        instance.enter(ray.origin, ray.direction),
                        address | cutout,
                    );
                    inner_from = self.stack.len();
                    self.stack.push(root(link, lanes));
                }
            }
        }
        (active & !L::from_bits(search.given_up) & !search.is_tied, search.hit)
    }

    /// Stacks the children that some of `lanes` meet, the nearest on top.
    fn visit_node<L: Host>(
        &mut self,
        target: &Target<'_>,
        aim: &Aim<L>,
        (node, lanes): (u32, u32),
        search: &mut Search<L>,
    ) {
        let sides = |side: usize| {
            each([0, 2, 4], |row: usize| {
                Float::from_bits(target.row::<L>(node, (row + side) * L::WIDTH))
            })
        };
        let (children, order) = aim.beam.meets(sides(0), sides(1));
        let children = L::bits(children);
        if search.gives_up(lanes, children) {
            return;
        }
        let (Aim { origin, slopes: Slopes { inverse, .. }, .. }, mut met, mut wanted) =
            (aim, [0; 16], 0);
        for child in lanes_of(children) {
            let word = |row: usize| target.words::<L>(node, row * L::WIDTH)[child % L::WIDTH];
            let planes = |side: usize| {
                let [x, y, z] =
                    each([0, 2, 4], |row: usize| Float::from_bits(Uint::of(word(row + side))));
                (Vec3::new(x, y, z) - *origin) * *inverse
            };
            let (low, high) = (planes(0), planes(1));
            let near = low.zip(high, |a, b| a.min(b)).max_element().max(0.0);
            let far = low.max(high);
            let far = far.x.min(far.y).min(far.z.min(search.reach));
            met[child] = lanes & L::bits(near.le(far * BOX_SLACK));
            wanted |= u32::from(met[child] != 0) << child;
        }
        let (order, first) = (L::to_array(order.to_bits()), self.stack.len());
        for child in lanes_of(wanted) {
            let link = target.words::<L>(node, LINK_ROW * L::WIDTH)[child % L::WIDTH];
            let (own, mut place) = (
                Pending { near: f32::from_bits(order[child]), link, lanes: met[child] },
                self.stack.len(),
            );
            self.stack.push(own);
            while place > first && self.stack[place - 1].near < own.near {
                self.stack.swap(place - 1, place);
                place -= 1;
            }
        }
    }
}

#[kernel]
fn visit_leaf<L: Host, const ANY: bool>(
    target: &Target<'_>,
    aim: &Aim<L>,
    (leaf, lanes): (u32, u32),
    temper: Uint<L>,
    search: &mut Search<L>,
) {
    let along = |axis: usize| {
        each([0, 1, 2], |corner: usize| {
            Float::<L>::from_bits(target.row(leaf, (3 * axis + corner) * L::WIDTH))
        })
    };
    let triangles = L::bits(aim.beam.meets_triangles(each([0, 1, 2], along)));
    if search.gives_up(lanes, triangles) {
        return;
    }
    let (active, Slopes { major_axis, shear, .. }) = (L::from_bits(lanes), aim.slopes);
    let has_tempers = target.features.cutouts || (!ANY && L::bits(temper.ne(0)) != 0);
    for triangle in lanes_of(triangles) {
        let word = |row: usize| {
            Uint::<L>::of(target.words::<L>(leaf, row * L::WIDTH)[triangle % L::WIDTH])
        };
        let corner = |corner: usize| {
            let [x, y, z] = each([0, 3, 6], |row: usize| Float::from_bits(word(row + corner)));
            roll(Vec3::new(x, y, z) - aim.origin, major_axis)
        };
        let crossing = cross_triangle(each([0, 1, 2], corner), shear, search.reach);
        let tagged = Hit {
            instance: word(INSTANCE_ROW) | aim.instance,
            triangle: word(INDEX_ROW),
            barycentric: crossing.barycentric,
        };
        let mut hits = active & crossing.hits;
        if has_tempers {
            hits = hits
                & coverage::stops_ray(target.store(), hits, tagged, (temper, crossing.is_back));
        }
        let hit = Hit { instance: tagged.instance & !TAGS, ..tagged };
        if ANY {
            search.hit.instance = hits.select(hit.instance, search.hit.instance);
            search.live &= !L::bits(hits);
        } else {
            // A triangle that was split between leaves is met again.
            let is_new = hits
                & (hit.triangle.ne(search.hit.triangle) | hit.instance.ne(search.hit.instance));
            let reach = crossing.distance * TIE;
            search.is_tied = is_new.select(reach.ge(search.distance), search.is_tied);
            (search.hit, search.distance, search.reach) = (hits
                & crossing.distance.lt(search.distance))
            .select((hit, crossing.distance, reach), (search.hit, search.distance, search.reach));
        }
    }
}
