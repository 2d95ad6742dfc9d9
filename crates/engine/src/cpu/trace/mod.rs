//! Traversal of [wide trees](crate::accel::wide), with many rays in flight.
//!
//! A ray that runs on its own mispredicts at nearly every node, and waits for each cache miss. Here
//! rays advance one step a round, sorted into lists by the kind of step. Each list is a short loop
//! without unpredictable branches, whose iterations the processor overlaps.
//!
//! In place of a stack, a ray has a *frontier*: one vector of links with their distances. New
//! children go into the lanes that are free or out of reach, and the nearest link is taken next. A
//! frontier that overflows, or whose ray enters an instance, is shelved until the new one runs out.

mod beam;
mod packet;
mod state;
mod steps;
mod target;

use bytemuck::Zeroable;
use raywright_kernel::geometry::{Hit, Ray};
use raywright_kernel::math::Vec2;
use raywright_lanes::{Float, Host, Mask, Quad, Uint, kernel};

pub use self::packet::Packets;
use self::state::{Aims, Column, FREE, Found, Frontier, List, Row, Shelved, rows};
pub use self::target::Target;
use super::queue::Queue;
use crate::accel::Roots;

/// The rays in flight. Their state fits the L1 cache.
pub const FLIGHT: usize = 128;

/// Covers the rounding of the box test (Ize 2013).
const BOX_SLACK: f32 = 1.0 + 4.0 * f32::EPSILON;

/// The state of the rays in flight.
pub struct Flight {
    aims: Aims,
    frontiers: [Frontier; FLIGHT],
    shelves: [Vec<Shelved>; FLIGHT],
    /// The bits of each ray's reach, or 0 once a shadow ray is blocked.
    reaches: Column,
    tempers: Column,
    /// Whether any is not 0.
    has_tempers: bool,
    /// Each ray's origin and direction in render space, and its time, for entering instances.
    outer: [Quad; 2 * FLIGHT],
    found: Found,
    /// For each visit to a leaf in this round: its triangles' keys and barycentric coordinates.
    crossings: [[Row; 3]; FLIGHT],
    /// The rays whose next link is of each kind.
    lists: [List; 4],
    /// The rays that took a step in this round, and have yet to choose their next.
    stepped: List,
}

impl Flight {
    pub fn new() -> Self {
        Self {
            aims: Zeroable::zeroed(),
            frontiers: [Zeroable::zeroed(); _],
            shelves: [const { Vec::new() }; _],
            reaches: Zeroable::zeroed(),
            tempers: Zeroable::zeroed(),
            has_tempers: false,
            outer: [[0; 4]; _],
            found: Zeroable::zeroed(),
            crossings: [Zeroable::zeroed(); _],
            lists: Zeroable::zeroed(),
            stepped: Zeroable::zeroed(),
        }
    }
}

#[kernel]
impl Flight {
    /// Traces up to [`FLIGHT`] rays from `first` on, and returns how many. With `ANY`, a ray stops at
    /// any hit.
    pub fn trace<L: Host, const ANY: bool, const WORDS: usize>(
        &mut self,
        target: &Target<'_>,
        queue: &Queue<WORDS>,
        first: usize,
    ) -> usize {
        let count = (queue.len() - first).min(FLIGHT);
        for start in (0..count).step_by(L::WIDTH) {
            let (active, ray) = queue.get::<L, Ray<L>>(first + start);
            self.launch(target, active, start, &ray);
        }
        self.fly::<L, ANY>(target);
        count
    }

    /// What the rays from `start` on hit.
    pub fn hits<L: Host>(&self, start: usize) -> Hit<L> {
        let Found { instances, triangles, barycentrics: [u, v] } = &self.found;
        let barycentric =
            Vec2::new(Float::from_bits(u.read(start)), Float::from_bits(v.read(start)));
        Hit { instance: instances.read(start), triangle: triangles.read(start), barycentric }
    }

    /// Which of the shadow rays from `start` on hit nothing.
    pub fn missed<L: Host>(&self, start: usize) -> Mask<L> {
        self.reaches.read::<L>(start).ne(0)
    }

    #[kernel(call)]
    fn fly<L: Host, const ANY: bool>(&mut self, target: &Target<'_>) {
        while self.lists.iter().any(|list| list.len() > 0) {
            self.visit_nodes::<L>(target);
            self.visit_leaves::<L, ANY>(target);
            self.enter_instances::<L>(target);
            self.unshelve();
            self.choose_links::<L>();
        }
    }

    #[kernel(call)]
    fn launch<L: Host>(
        &mut self,
        target: &Target<'_>,
        active: Mask<L>,
        start: usize,
        ray: &Ray<L>,
    ) {
        let Roots { flat, top, .. } = target.roots;
        let (root, other) = if flat == 0 { (top, 0) } else { (flat, top) };
        let keys = (L::first(1) & Mask::of(other != 0)).select(Uint::of(0), Uint::of(FREE));
        for frontier in &mut self.frontiers[start..start + L::WIDTH] {
            frontier.write(keys, Uint::of(other));
        }
        self.aims.set_outer(start, ray);
        if top != 0 {
            let time = target.time(ray).unwrap_or(Float::of(0.0));
            let words = rows::<L, _, 8>((ray.origin, ray.direction, time));
            for lane in 0..L::WIDTH {
                let quad = |first: usize| std::array::from_fn(|word| words[first + word].0[lane]);
                self.outer[2 * (start + lane)..][..2].copy_from_slice(&[quad(0), quad(4)]);
            }
        }
        let tempers = target.temper(ray);
        self.tempers.write(start, tempers);
        self.has_tempers = (self.has_tempers && start > 0) || L::bits(active & tempers.ne(0)) != 0;
        // A shadow ray with no length is not traced, and not blocked either.
        let is_sound = ray.is_sound();
        self.reaches.write(start, is_sound.select(ray.reach.to_bits(), Uint::of(1)));
        self.found.instances.write(start, Uint::<L>::of(0));
        let is_traced = active & is_sound & Mask::of(root != 0);
        self.lists[0].push(is_traced, L::lane_numbers() + start as u32, Uint::of(root));
    }
}
