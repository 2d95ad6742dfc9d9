//! The steps of one round.

use std::hint::select_unpredictable;

use raywright_kernel::geometry::Hit;
use raywright_kernel::geometry::instance::Instance;
use raywright_kernel::geometry::intersect::{Crossing, TAGS, cross_triangle};
use raywright_kernel::material::coverage;
use raywright_kernel::math::Vec3;
use raywright_lanes::{Float, Host, Mask, Memory, Uint, kernel};

use super::state::{FREE, Frontier, INSIDE, LANE, Shelved, rows};
use super::{BOX_SLACK, FLIGHT, Flight, Target};
use crate::accel::wide::{INDEX_ROW, INSTANCE_ROW, LINK_ROW, kind};
use crate::cpu::lanes_of;

#[cold]
#[inline(never)]
fn shelve_full(shelf: &mut Vec<Shelved>, frontier: &Frontier, ray: usize) {
    shelf.push(Shelved { frontier: *frontier, ray });
}

#[kernel]
impl Flight {
    /// Adds the children that each ray meets to its frontier.
    #[kernel(call)]
    pub(super) fn visit_nodes<L: Host>(&mut self, target: &Target<'_>) {
        let (list, target) = (&self.lists[kind::NODE as usize], &Target { ..*target });
        for index in 0..list.len() {
            let (ray, node) = list.get(index);
            let (aim, frontier, reach) =
                (self.aims.of(ray), &mut self.frontiers[ray % FLIGHT], self.reaches.get(ray));
            let plane = |axis: usize, flip: usize| {
                let side = Float::<L>::from_bits(target.row(node, aim.near_row(axis) ^ flip));
                (side - aim.origin(axis)) * aim.inverse(axis)
            };
            let near = plane(0, 0).max(plane(1, 0)).max(plane(2, 0).max(0.0));
            let far = plane(0, L::WIDTH)
                .min(plane(1, L::WIDTH))
                .min(plane(2, L::WIDTH).min(f32::from_bits(reach)));
            let met = near.le(far * BOX_SLACK);
            let new_keys = L::compress(near.to_bits(), met, Uint::of(FREE));
            let new_links = L::compress(target.row(node, LINK_ROW * L::WIDTH), met, Uint::of(0));

            let keys = L::read(&frontier.keys.0);
            let mut free = (keys & !LANE).gt(reach);
            if L::bits(met).count_ones() > L::bits(free).count_ones() {
                shelve_full(&mut self.shelves[ray % FLIGHT], frontier, ray);
                free = Mask::all();
            }
            let keys = (L::expand(new_keys, free, keys) & !LANE) | L::lane_numbers();
            frontier.write(keys, L::expand(new_links, free, L::read(&frontier.links.0)));
        }
        self.stepped.append_rays::<L>(list);
    }

    /// Shortens each ray to the nearest triangle that it hits, or with `ANY` ends it.
    #[kernel(call)]
    pub(super) fn visit_leaves<L: Host, const ANY: bool>(&mut self, target: &Target<'_>) {
        let (list, target) = (&self.lists[kind::LEAF as usize], &Target { ..*target });
        for index in 0..list.len() {
            let (ray, leaf) = list.get(index);
            let Crossing { hits, distance, barycentric, .. } =
                self.cross_leaf::<L, ANY>(target, ray, leaf);
            if ANY {
                self.reaches
                    .set(ray, select_unpredictable(L::bits(hits) != 0, 0, self.reaches.get(ray)));
            } else {
                let keys =
                    hits.select((distance.to_bits() & !LANE) | L::lane_numbers(), Uint::of(FREE));
                self.crossings[index % FLIGHT] = rows::<L, _, 3>((keys, barycentric));
            }
        }
        self.stepped.append_rays::<L>(list);
        if ANY {
            return;
        }
        for start in (0..list.len()).step_by(L::WIDTH) {
            let crossings = &self.crossings[start..start + L::WIDTH];
            let nearest = L::least_of_each(|visit| L::read(&crossings[visit][0].0));
            let keys = L::to_array(nearest);
            for visit in lanes_of(L::bits(L::first(list.len() - start) & nearest.ne(FREE))) {
                let ((ray, leaf), lane) =
                    (list.get(start + visit), (keys[visit] & LANE) as usize % L::WIDTH);
                let word = |row: usize| target.words::<L>(leaf, row * L::WIDTH)[lane];
                self.reaches.set(ray, keys[visit] & !LANE);
                self.found
                    .instances
                    .set(ray, (word(INSTANCE_ROW) | self.aims.of(ray).instance()) & !TAGS);
                self.found.triangles.set(ray, word(INDEX_ROW));
                self.found.barycentrics[0].set(ray, crossings[visit % L::WIDTH][1].0[lane]);
                self.found.barycentrics[1].set(ray, crossings[visit % L::WIDTH][2].0[lane]);
            }
        }
    }

    fn cross_leaf<L: Host, const ANY: bool>(
        &self,
        target: &Target<'_>,
        ray: usize,
        leaf: u32,
    ) -> Crossing<L> {
        let aim = self.aims.of(ray);
        let corner = |corner: usize| {
            let along = |axis: usize| {
                Float::<L>::from_bits(target.row(leaf, aim.leaf_row(axis) + corner * L::WIDTH))
                    - aim.rolled_origin(axis)
            };
            Vec3::new(along(0), along(1), along(2))
        };
        let shear =
            Vec3::new(Float::of(aim.shear(0)), Float::of(aim.shear(1)), Float::of(aim.shear(2)));
        let reach = Float::of(f32::from_bits(self.reaches.get(ray)));
        let crossing = cross_triangle([corner(0), corner(1), corner(2)], shear, reach);
        if !(target.features.cutouts || (!ANY && self.has_tempers)) {
            return crossing;
        }
        let hit = Hit {
            instance: target.row(leaf, INSTANCE_ROW * L::WIDTH) | aim.instance(),
            triangle: target.row(leaf, INDEX_ROW * L::WIDTH),
            barycentric: crossing.barycentric,
        };
        let own = (Uint::of(self.tempers.get(ray)), crossing.is_back);
        let hits = crossing.hits & coverage::stops_ray(target.store(), crossing.hits, hit, own);
        Crossing { hits, ..crossing }
    }

    /// Shelves each ray's frontier, and starts it on the instance's own tree.
    #[kernel(call)]
    pub(super) fn enter_instances<L: Host>(&mut self, target: &Target<'_>) {
        let list = &self.lists[kind::INSTANCE as usize];
        for start in (0..list.len()).step_by(L::WIDTH) {
            let ((active, rays, links), count) =
                (list.read::<L>(start), (list.len() - start).min(L::WIDTH));
            let address = links & !kind::MASK;
            let (origin, direction, time) = Memory(&self.outer[..]).load(active, rays << 1);
            let instance = Instance::<L>::load(
                Memory(target.heap),
                active,
                address,
                target.features.motion.then_some(time),
            );
            self.aims.set_inner(
                rays + INSIDE as u32,
                count,
                instance.enter(origin, direction),
                address | instance.look.cutout,
            );
            for (index, root) in (start..start + count).zip(L::to_array(instance.look.root)) {
                let ray = list.get(index).0;
                let frontier = &mut self.frontiers[ray % FLIGHT];
                self.shelves[ray % FLIGHT].push(Shelved { frontier: *frontier, ray });
                frontier.write(L::first(1).select(Uint::of(0), Uint::of(FREE)), Uint::of(root));
                self.stepped.push_ray(ray + INSIDE);
            }
        }
    }

    /// Ends the rays whose frontier ran out, unless they have shelved one.
    pub(super) fn unshelve(&mut self) {
        let list = &self.lists[kind::NOTHING as usize];
        for index in 0..list.len() {
            let number = list.get(index).0 % FLIGHT;
            match self.shelves[number].pop() {
                None => {}
                Some(_) if self.reaches.get(number) == 0 => self.shelves[number].clear(),
                Some(Shelved { frontier, ray }) => {
                    self.frontiers[number] = frontier;
                    self.stepped.push_ray(ray);
                }
            }
        }
    }

    /// Takes the nearest link out of each stepped ray's frontier, and sorts the rays by its kind.
    #[kernel(call)]
    pub(super) fn choose_links<L: Host>(&mut self) {
        self.lists.iter_mut().for_each(|list| list.clear());
        for start in (0..self.stepped.len()).step_by(L::WIDTH) {
            let number = |lane: usize| self.stepped.get(start + lane).0 % FLIGHT;
            let keys = L::least_of_each(|lane| L::read(&self.frontiers[number(lane)].keys.0));
            let (lanes, mut links, mut reaches) = (L::to_array(keys & LANE), [0; 16], [0; 16]);
            for lane in 0..(self.stepped.len() - start).min(L::WIDTH) {
                let (frontier, nearest) =
                    (&mut self.frontiers[number(lane)], lanes[lane] as usize % 16);
                frontier.keys.0[nearest] = FREE;
                (links[lane], reaches[lane]) =
                    (frontier.links.0[nearest], self.reaches.get(number(lane)));
            }
            let (active, rays, _) = self.stepped.read::<L>(start);
            let links = (keys & !LANE)
                .lt(L::read(&reaches))
                .select(L::read(&links), Uint::of(kind::NOTHING));
            for (kind, list) in (0..).zip(&mut self.lists) {
                list.push(active & (links & kind::MASK).eq(kind), rays, links);
            }
        }
        self.stepped.clear();
    }
}
