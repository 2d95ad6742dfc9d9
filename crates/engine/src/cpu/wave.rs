//! One wave of paths, from the camera to the film.

use raywright_kernel::context::{Features, Store, Uniforms};
use raywright_kernel::geometry::{Hit, Ray};
use raywright_kernel::math::Rgb;
use raywright_kernel::path::{self, Path, Pixel, Shadow};
use raywright_lanes::{
    Float, Host, Job, Mask, Memory, Scalar, Uint, Value, broadcast, kernel, words,
};

use super::lanes_of;
use super::queue::Queue;
use super::trace::{FLIGHT, Flight, Target};
use crate::commit::Committed;

/// The paths in a wave: enough to keep lanes full after a few bounces, few enough for the L2 cache.
pub const WAVE: usize = 1024;

const PATH: usize = Path::<Scalar>::WORDS;

/// One thread's buffers.
pub struct Workspace {
    paths: Queue<PATH>,
    landed: Queue<{ PATH + Hit::<Scalar>::WORDS }>,
    escaped: Queue<PATH>,
    shadows: Queue<{ Shadow::<Scalar>::WORDS }>,
    samples: Samples,
    flight: Box<Flight>,
}

impl Workspace {
    pub fn new() -> Self {
        Self {
            paths: Queue::new(),
            landed: Queue::new(),
            escaped: Queue::new(),
            shadows: Queue::new(),
            samples: Samples(vec![glam::Vec3::ZERO; WAVE]),
            flight: Box::new(Flight::new()),
        }
    }
}

/// The light that each slot has gathered.
struct Samples(Vec<glam::Vec3>);

#[kernel]
impl Samples {
    fn add<L: Host>(&mut self, active: Mask<L>, slot: Uint<L>, light: Rgb<L>) {
        let slots = L::to_array(slot);
        let channel = |value: Float<L>| L::to_array(value.to_bits());
        let (red, green, blue) = (channel(light.x), channel(light.y), channel(light.z));
        for lane in lanes_of(L::bits(active)) {
            self.0[slots[lane] as usize] +=
                glam::Vec3::from([red[lane], green[lane], blue[lane]].map(f32::from_bits));
        }
    }
}

pub struct Wave<'a> {
    pub scene: &'a Committed,
    pub features: Features,
    pub uniforms: Uniforms<Scalar>,
    pub pixels: &'a mut [[f32; 4]],
    pub workspace: &'a mut Workspace,
}

#[kernel]
impl Job for Wave<'_> {
    type Output = ();

    fn run<L: Host>(self) {
        let Self { scene, features, uniforms: plain, pixels, workspace } = self;
        let store = Store::<L> { memory: Memory(scene.heap.quads()), features };
        let uniforms: Uniforms<L> = broadcast(plain);
        let target = Target {
            heap: scene.heap.quads(),
            roots: scene.roots(),
            features,
            seed: plain.view.seed.get(),
        };
        let (samples_log2, held) = (plain.batch.samples_log2.get(), plain.batch.first_sample.get());
        let count = pixels.len() << samples_log2;

        workspace.samples.0.fill(glam::Vec3::ZERO);
        for start in (0..count).step_by(L::WIDTH) {
            let (active, slot) = (L::first(count - start), L::lane_numbers() + start as u32);
            workspace.paths.push(active, path::generate(store, &uniforms, active, slot));
        }
        let mut depth = 0;
        while workspace.paths.len() > 0 {
            workspace.extend::<L>(&target);
            workspace.shade(store, &uniforms, depth);
            workspace.connect::<L>(&target);
            depth += 1;
        }
        for (pixel, samples) in pixels.iter_mut().zip(workspace.samples.0.chunks(1 << samples_log2))
        {
            let mut mean = Pixel::<Scalar> {
                radiance: Rgb::of(glam::Vec3::from_slice(pixel)),
                alpha: Float::of(pixel[3]),
            };
            for (held, &sample) in (held..).zip(samples) {
                mean = path::accumulate(mean, Uint::of(held), Rgb::of(sample));
            }
            *pixel = words(mean).map(f32::from_bits);
        }
    }
}

impl Workspace {
    /// Traces `paths`, and sorts them into `landed` and `escaped`.
    #[kernel(call)]
    fn extend<L: Host>(&mut self, target: &Target<'_>) {
        for first in (0..self.paths.len()).step_by(FLIGHT) {
            let count = self.flight.trace::<L::Vector, false, PATH>(target, &self.paths, first);
            for start in (0..count).step_by(L::WIDTH) {
                let (active, path) = self.paths.get::<L, Path<L>>(first + start);
                let hit = self.flight.hits::<L>(start);
                self.landed.push(active & hit.instance.ne(0), (path, hit));
                self.escaped.push(active & hit.instance.eq(0), path);
            }
        }
        self.paths.clear();
    }

    /// Empties `escaped` and `landed` into the samples, `shadows` and `paths`.
    #[kernel(call)]
    fn shade<L: Host>(&mut self, store: Store<'_, L>, uniforms: &Uniforms<L>, depth: u32) {
        for start in (0..self.escaped.len()).step_by(L::WIDTH) {
            let (active, path) = self.escaped.get::<L, Path<L>>(start);
            let light = path::escape(store, uniforms, active, &path);
            self.samples.add(active & light.max_element().gt(0.0), path.ray.slot, light);
        }
        for start in (0..self.landed.len()).step_by(L::WIDTH) {
            let (active, (path, hit)) = self.landed.get::<L, (Path<L>, Hit<L>)>(start);
            let shaded = path::shade(store, uniforms, active, Uint::of(depth), &path, hit);
            self.samples.add(
                active & shaded.emitted.max_element().gt(0.0),
                path.ray.slot,
                shaded.emitted,
            );
            self.shadows.push(active & shaded.casts_shadow(), shaded.shadow);
            self.paths.push(active & shaded.goes_on(), shaded.next);
        }
        self.escaped.clear();
        self.landed.clear();
    }

    /// Traces `shadows`, and adds the light of those that nothing blocks.
    #[kernel(call)]
    fn connect<L: Host>(&mut self, target: &Target<'_>) {
        for first in (0..self.shadows.len()).step_by(FLIGHT) {
            let count = self.flight.trace::<L::Vector, true, _>(target, &self.shadows, first);
            for start in (0..count).step_by(L::WIDTH) {
                let (active, Shadow { ray: Ray { slot, .. }, radiance }) =
                    self.shadows.get::<L, _>(first + start);
                self.samples.add(active & self.flight.missed::<L>(start), slot, radiance);
            }
        }
        self.shadows.clear();
    }
}
