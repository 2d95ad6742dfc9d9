//! One wave of paths, from the camera to the film.

use glam::Vec4;
use raywright_kernel::context::{Features, Store, Uniforms};
use raywright_kernel::film::{self, Gain, Pixel, Tally};
use raywright_kernel::frame::Plane;
use raywright_kernel::frame::plane::{DIRECT, HIT, LANDING, SCATTER, SEEN, TAPS};
use raywright_kernel::geometry::{Hit, Ray};
use raywright_kernel::medium::Nest;
use raywright_kernel::path::{self, Path, Scatter, Shadow, Stash};
use raywright_lanes::{
    Float, Host, Job, Mask, Memory, Quad, Scalar, Uint, Value, broadcast, kernel,
};

use super::lanes_of;
use super::queue::Queue;
use super::trace::{FLIGHT, Flight, Packets, Target};
use crate::commit::Committed;
use crate::lanewise;

/// The paths in a wave: enough to keep lanes full after a few bounces, few enough for the L2 cache.
pub const WAVE: usize = 1024;

const PATH: usize = Path::<Scalar>::WORDS;

const PATHS: usize = 0;
const LANDED: usize = 1;
const ESCAPED: usize = 2;
const STRAYS: usize = 3;

/// One thread's buffers.
pub struct Workspace {
    paths: Queue<PATH>,
    landed: Queue<{ PATH + Hit::<Scalar>::WORDS }>,
    escaped: Queue<PATH>,
    shadows: Queue<{ Shadow::<Scalar>::WORDS }>,
    /// The paths and the shadows that no packet has settled.
    strays: Queue<PATH>,
    /// The nests of the paths in `paths`, `landed`, `escaped` and `strays`, in scenes that have solids.
    nests: [Queue<{ Nest::<Scalar>::WORDS }>; 4],
    samples: Samples,
    taps: Taps,
    /// By slot.
    stashes: Vec<Quad>,
    packets: Packets,
    flight: Box<Flight>,
}

impl Workspace {
    pub fn new() -> Self {
        Self {
            paths: Queue::new(),
            landed: Queue::new(),
            escaped: Queue::new(),
            shadows: Queue::new(),
            strays: Queue::new(),
            nests: [(); 4].map(|()| Queue::new()),
            samples: Samples(Box::new([Vec4::ZERO; WAVE])),
            taps: Taps(vec![[0; 4]; WAVE * (TAPS.len() - 1)]),
            stashes: vec![[0; 4]; WAVE * Stash::<Scalar>::QUADS as usize],
            packets: Packets::default(),
            flight: Box::new(Flight::new()),
        }
    }
}

/// The light that each slot has gathered.
struct Samples(Box<[Vec4; WAVE]>);

#[kernel]
impl Samples {
    fn add<L: Host>(&mut self, active: Mask<L>, slot: Uint<L>, gain: Gain<L>) {
        let (slots, gains) = (L::to_array(slot), lanewise::quads(gain));
        for lane in lanes_of(L::bits(active)) {
            self.0[slots[lane] as usize % WAVE] += bytemuck::cast::<_, Vec4>(gains[lane]);
        }
    }
}

/// A column for each of [`TAPS`] but the last, which is the sample.
struct Taps(Vec<Quad>);

#[kernel]
impl Taps {
    fn put<L: Host>(&mut self, plane: Plane, active: Mask<L>, slot: Uint<L>, value: impl Value<L>) {
        let column = TAPS.iter().position(|&own| own == plane).expect("it is a tap");
        lanewise::scatter(active, value, &mut self.0[column * WAVE..], slot);
    }
}

/// Where a wave's results go: a quad for each of its pixels.
pub enum Output<'a> {
    Light {
        pixels: usize,
        film: Option<Exposure<'a>>,
        /// In the order of [`TAPS`].
        taps: Option<[&'a mut [Quad]; TAPS.len()]>,
    },
    /// What the first rays hit, or else the rays with these origins and directions.
    Hits(&'a mut [Quad], Option<[&'a [Quad]; 2]>),
}

/// Some pixels of a film.
pub struct Exposure<'a> {
    pub before: &'a [Quad],
    pub after: &'a mut [Quad],
    pub tallies: &'a mut [Quad],
}

pub struct Wave<'a, 'o> {
    pub scene: &'a Committed,
    pub features: Features,
    pub uniforms: Uniforms<Scalar>,
    pub output: Output<'o>,
    pub workspace: &'a mut Workspace,
}

#[kernel]
impl Job for Wave<'_, '_> {
    type Output = ();

    fn run<L: Host>(self) {
        let Self { scene, features, uniforms: plain, output, workspace } = self;
        let store = Store::<L> { memory: Memory(scene.heap().quads()), features };
        let uniforms: Uniforms<L> = broadcast(plain);
        let target =
            Target { heap: scene.heap().quads(), roots: scene.roots(), features, uniforms: &plain };
        let samples_log2 = plain.batch.samples_log2.get();
        let (pixels, tallies, rays) = match &output {
            Output::Light { pixels, film, .. } => {
                (*pixels, film.as_ref().map(|own| Memory::<L>(own.tallies)), None)
            }
            Output::Hits(hits, rays) => (hits.len(), None, *rays),
        };

        let count = pixels << samples_log2;
        for start in (0..count).step_by(L::WIDTH) {
            let (mut active, slot) = (L::first(count - start), L::lane_numbers() + start as u32);
            if let Some(tallies) = tallies {
                active = active
                    & tallies
                        .load::<Tally<L>>(active, slot >> samples_log2)
                        .takes_samples(&uniforms);
            }
            if let Some([origins, directions]) = rays {
                let (origin, reach): (_, Float<L>) = Memory(origins).load(active, slot);
                let ray =
                    Ray { origin, reach, direction: Memory(directions).load(active, slot), slot };
                workspace.paths.push(active & reach.gt(0.0), ray);
                workspace.push_nest(features, PATHS, active & reach.gt(0.0), Nest::zero());
            } else if L::bits(active) != 0 {
                workspace.paths.push(active, path::generate(store, &uniforms, active, slot));
                workspace.push_nest(features, PATHS, active, uniforms.view.nest);
            }
        }
        workspace.extend::<L>(&target);
        let (film, taps) = match output {
            Output::Light { film, taps, .. } => (film, taps),
            Output::Hits(hits, _) => return workspace.take_hits::<L>(hits),
        };
        workspace.samples.0.fill(Vec4::ZERO);
        if features.taps {
            workspace.taps.0.fill([0; 4]);
        }
        let mut depth = 0;
        while workspace.landed.len() + workspace.escaped.len() > 0 {
            workspace.shade(store, &uniforms, depth);
            workspace.connect::<L>(&target, depth);
            workspace.extend::<L>(&target);
            depth += 1;
        }
        let samples = bytemuck::cast_slice(&workspace.samples.0[..]);
        for (out, own) in
            taps.into_iter().flatten().zip(workspace.taps.0.chunks(WAVE).chain([samples]))
        {
            out.copy_from_slice(&own[..pixels]);
        }
        let Some(Exposure { before: front, after: back, tallies }) = film else { return };
        let samples = Memory::<L>(samples);
        for start in (0..pixels).step_by(L::WIDTH) {
            let (active, pixel) = lanewise::load::<L, Pixel<L>>(front, start);
            let first = (L::lane_numbers() + start as u32) << samples_log2;
            let before = (pixel, lanewise::load(tallies, start).1);
            let (pixel, tally) = film::accumulate(&uniforms, active, before, |active, number| {
                samples.load(active, first + number)
            });
            lanewise::store(pixel, back, start);
            lanewise::store(tally, tallies, start);
        }
    }
}

#[kernel]
impl Workspace {
    fn nest<L: Host>(&self, features: Features, queue: usize, start: usize) -> Nest<L> {
        if features.transmission { self.nests[queue].get(start).1 } else { Nest::zero() }
    }

    fn push_nest<L: Host>(
        &mut self,
        features: Features,
        queue: usize,
        keep: Mask<L>,
        nest: Nest<L>,
    ) {
        if features.transmission {
            self.nests[queue].push(keep, nest);
        }
    }

    fn clear_arrivals(&mut self) {
        self.escaped.clear();
        self.landed.clear();
        self.nests[LANDED].clear();
        self.nests[ESCAPED].clear();
    }

    /// Traces `paths`, and sorts them into `landed` and `escaped`.
    #[kernel(call)]
    fn extend<L: Host>(&mut self, target: &Target<'_>) {
        let features = target.features;
        self.packets.start();
        for start in (0..self.paths.len()).step_by(L::WIDTH) {
            let (active, ray) = self.paths.get::<L, Ray<L>>(start);
            let (settled, hit) = self.packets.trace::<L, false>(target, active, &ray);
            let (path, nest) =
                (self.paths.get::<L, Path<L>>(start).1, self.nest(features, PATHS, start));
            self.arrive(features, settled, (path, nest), hit);
            self.strays.push(active & !settled, path);
            self.push_nest(features, STRAYS, active & !settled, nest);
        }
        for first in (0..self.strays.len()).step_by(FLIGHT) {
            let count = self.flight.trace::<L::Vector, false, PATH>(target, &self.strays, first);
            for start in (0..count).step_by(L::WIDTH) {
                let (active, path) = self.strays.get::<L, Path<L>>(first + start);
                let nest = self.nest(features, STRAYS, first + start);
                self.arrive(features, active, (path, nest), self.flight.hits::<L>(start));
            }
        }
        self.paths.clear();
        self.strays.clear();
        self.nests[PATHS].clear();
        self.nests[STRAYS].clear();
    }

    fn arrive<L: Host>(
        &mut self,
        features: Features,
        active: Mask<L>,
        (path, nest): (Path<L>, Nest<L>),
        hit: Hit<L>,
    ) {
        // In a medium, a ray that hits nothing may scatter all the same.
        let lands = hit.instance.ne(0) | Mask::of(features.media || features.has_detours());
        self.landed.push(active & lands, (path, hit));
        self.escaped.push(active & !lands, path);
        self.push_nest(features, LANDED, active & lands, nest);
        self.push_nest(features, ESCAPED, active & !lands, nest);
    }

    /// Empties `escaped` and `landed` into `hits`, by slot.
    #[kernel(call)]
    fn take_hits<L: Host>(&mut self, hits: &mut [Quad]) {
        hits.fill([0; 4]);
        for start in (0..self.landed.len()).step_by(L::WIDTH) {
            let (active, (path, hit)) = self.landed.get::<L, (Path<L>, Hit<L>)>(start);
            let (slots, quads) = (L::to_array(path.ray.slot), lanewise::quads(hit));
            lanes_of(L::bits(active)).for_each(|lane| hits[slots[lane] as usize] = quads[lane]);
        }
        self.clear_arrivals();
    }

    /// Empties `escaped` and `landed` into the samples, `shadows` and `paths`.
    #[kernel(call)]
    fn shade<L: Host>(&mut self, store: Store<'_, L>, uniforms: &Uniforms<L>, depth: u32) {
        for start in (0..self.escaped.len()).step_by(L::WIDTH) {
            let (active, path) = self.escaped.get::<L, Path<L>>(start);
            let gain = path::escape(
                store,
                uniforms,
                active,
                (&path, self.nest(store.features, ESCAPED, start)),
            );
            self.samples.add(active & gain.counts(), path.ray.slot, gain);
            if store.features.taps && depth == 0 {
                self.taps.put(SEEN, active, path.ray.slot, gain);
            }
        }
        for start in (0..self.landed.len()).step_by(L::WIDTH) {
            let (active, (path, hit)) = self.landed.get::<L, (Path<L>, Hit<L>)>(start);
            let (tapped, slot) = (store.features.taps.then_some(depth), path.ray.slot);
            let (nest, depth) = (self.nest(store.features, LANDED, start), Uint::of(depth));
            let shaded = if store.features == store.features.common() {
                // A copy in which the rest is known to be off has far fewer values to keep.
                L::call(|| {
                    let store = Store { features: store.features.common(), ..store };
                    path::shade(store, uniforms, active, depth, (&path, nest), (hit, None), false)
                })
            } else if store.features.has_detours() {
                let place = path.ray.slot * Stash::<L>::QUADS;
                let stash = Memory(&self.stashes[..]).load(active, place);
                let (shaded, stash) = path::shade_with_detours(
                    store,
                    uniforms,
                    active,
                    depth,
                    (path, nest),
                    (hit, stash),
                );
                lanewise::scatter(active, stash, &mut self.stashes, place);
                shaded
            } else {
                path::shade_any(store, uniforms, active, depth, (&path, nest), (hit, None))
            };
            if tapped == Some(0) {
                let (scatter, landing) = Scatter::of(&shaded);
                self.taps.put(HIT, active, slot, hit);
                self.taps.put(SEEN, active, slot, shaded.tap.seen);
                self.taps.put(SCATTER, active, slot, scatter);
                self.taps.put(LANDING, active, slot, landing);
            } else if tapped == Some(1) {
                self.taps.put(LANDING, active, slot, shaded.tap.landing);
            }
            self.samples.add(active & shaded.gain.counts(), path.ray.slot, shaded.gain);
            self.shadows.push(active & shaded.casts_shadow(), shaded.shadow);
            self.paths.push(active & shaded.goes_on(), shaded.next);
            self.push_nest(store.features, PATHS, active & shaded.goes_on(), shaded.nest);
        }
        self.clear_arrivals();
    }

    /// Traces `shadows`, and adds the light of those that nothing blocks.
    #[kernel(call)]
    fn connect<L: Host>(&mut self, target: &Target<'_>, depth: u32) {
        let is_tapped = target.features.taps && depth == 0;
        self.packets.start();
        for start in (0..self.shadows.len()).step_by(L::WIDTH) {
            let (active, ray) = self.shadows.get::<L, Ray<L>>(start);
            let (settled, hit) = self.packets.trace::<L, true>(target, active, &ray);
            let shadow = self.shadows.get::<L, Shadow<L>>(start).1;
            self.deliver(settled & hit.instance.eq(0), shadow, is_tapped);
            self.strays.push(active & !settled, shadow);
        }
        for first in (0..self.strays.len()).step_by(FLIGHT) {
            let count = self.flight.trace::<L::Vector, true, _>(target, &self.strays, first);
            for start in (0..count).step_by(L::WIDTH) {
                let (active, shadow) = self.strays.get::<L, _>(first + start);
                self.deliver(active & self.flight.missed::<L>(start), shadow, is_tapped);
            }
        }
        self.shadows.clear();
        self.strays.clear();
    }

    fn deliver<L: Host>(
        &mut self,
        is_lit: Mask<L>,
        Shadow { ray, gain }: Shadow<L>,
        is_tapped: bool,
    ) {
        self.samples.add(is_lit, ray.slot, gain);
        if is_tapped {
            self.taps.put(DIRECT, is_lit, ray.slot, gain);
        }
    }
}
