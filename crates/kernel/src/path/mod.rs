//! The stages of a path, as pure functions of its state. Back ends put traversal and queues between.
//!
//! [`generate`] starts a path. After each traversal, [`escape`] ends it or [`shade`] continues it and
//! may cast a [`Shadow`]. Whatever light they find is added to the sample's slot, and the
//! [film](crate::film) takes the finished samples.

pub(crate) mod arrive;
mod bevel;
mod catcher;
mod detour;
pub mod effects;
mod parts;
pub(crate) mod shade;
pub(crate) mod tap;
pub(crate) mod vertex;

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

pub use self::arrive::escape;
pub use self::detour::{Stash, shade_with_detours};
pub use self::parts::LightPart;
pub use self::shade::{Shaded, shade, shade_any};
pub use self::tap::{Landing, Scatter, Tap};
use crate::context::{Features, Store, Uniforms};
use crate::film::Gain;
use crate::geometry::instance::Instance;
use crate::geometry::mesh::Triangle;
use crate::geometry::{Hit, Ray, SEEING, SPLITTING};
use crate::light::mis_weight;
use crate::light::tree::Receiver;
use crate::math::{Rgb, Vec2, Vec3, pack_snorm, unpack_snorm};
use crate::sampling::sobol::{self, Dimension, Sampler};
use crate::sampling::{filter, warp};

/// The most steps of a path that do not count as bounces: in a solid's medium, or on a detour.
pub const MAX_FREE_STEPS: u32 = 1024;

/// The bits of a path's state.
mod state {
    /// They count its steps that were no bounces.
    pub const FREE_STEPS: u32 = 0xfff;
    /// It gathers what its next surface emits, and ends. Only in a hybrid render, as is the next.
    pub const LAST: u32 = 1 << 12;
    /// It already has the light from beyond the scene along its ray.
    pub const HAS_SKY: u32 = 1 << 13;
    /// The first of three, one for each channel that counts towards the render's part.
    pub const KEEPS_RED: u32 = 1 << 16;
    /// Those are set. Only in a render of one part.
    pub const SORTED: u32 = 1 << 19;
    /// It has done more than cross smooth surfaces.
    pub const SCATTERED: u32 = 1 << 20;
    /// It carries one wavelength.
    pub const SPECTRAL: u32 = 1 << 21;
    /// Its ray is a bevel's probe.
    pub const PROBING: u32 = 1 << 22;
    /// The rest of a ray that split waits for it to end.
    pub const HAS_BEHIND: u32 = 1 << 23;
    /// It is one of several, each with a wavelength.
    pub const FORKED: u32 = 1 << 24;
    /// The place of its number among those.
    pub const FORK_SHIFT: u32 = 25;
}

/// A path on its way to the next surface.
#[derive(Clone, Copy, Value)]
pub struct Path<L: Lanes> {
    /// It comes first, so that traversal can read a queue of paths as a queue of rays.
    pub ray: Ray<L>,
    /// What light found from here on is worth.
    pub(crate) throughput: Rgb<L>,
    /// The density with which the ray's direction was drawn, or 0 if no light sample could give it.
    pdf: Float<L>,
    /// The [`Receiver`]'s normal at the ray's origin, at 10 bits a component.
    receiver_normal: Uint<L>,
    /// See [`state`].
    state: Uint<L>,
    /// The index of refraction here, over that at the camera.
    eta: Float<L>,
    /// The length of the path so far.
    travelled: Float<L>,
}

/// What a sample gains unless something blocks the ray.
#[derive(Clone, Copy, Value)]
pub struct Shadow<L: Lanes> {
    /// It comes first, as in [`Path`].
    pub ray: Ray<L>,
    /// The gain.
    pub gain: Gain<L>,
}

#[kernel]
impl<L: Lanes> Path<L> {
    /// One that has yet to meet anything.
    pub(crate) fn along(ray: Ray<L>, throughput: Rgb<L>) -> Self {
        Self { ray, throughput, eta: Float::of(1.0), ..Self::zero() }
    }

    pub(crate) fn scattered_if(self, has_scattered: Mask<L>) -> Self {
        Self { state: self.state | has_scattered.keep(Uint::of(state::SCATTERED)), ..self }
    }

    /// Whether the ray is the camera's.
    fn is_first(&self) -> Mask<L> {
        self.travelled.eq(0.0)
    }

    /// The share of light found by this ray that is its own, where light sampling has `light_pdf`.
    fn mis_weight(&self, light_pdf: Float<L>) -> Float<L> {
        self.pdf.gt(0.0).select(mis_weight(self.pdf, light_pdf), Float::of(1.0))
    }
}

#[kernel]
fn pack_normal<L: Lanes>(Vec3 { x, y, z }: Vec3<L>) -> Uint<L> {
    pack_snorm(x, 10) | (pack_snorm(y, 10) << 10) | (pack_snorm(z, 10) << 20)
}

#[kernel]
fn receiver<L: Lanes>(position: Vec3<L>, packed_normal: Uint<L>) -> Receiver<L> {
    let component = |shift: u32| unpack_snorm(packed_normal, shift, 10);
    Receiver { position, normal: Vec3::new(component(0), component(10), component(20)) }
}

#[kernel]
impl<L: Lanes> Uniforms<L> {
    fn pixel(&self, slot: Uint<L>) -> Uint<L> {
        self.batch.first_pixel + (slot >> self.batch.samples_log2)
    }

    /// A sample's moment, from 0 to 1 while the shutter is open, in a scene whose objects move.
    pub fn time(&self, features: Features, slot: Uint<L>) -> Option<Float<L>> {
        features.motion.then(|| self.moment(self.sampler(features, slot, Uint::of(0))))
    }

    fn moment(&self, first: Sampler<L>) -> Float<L> {
        (!self.view.is_probe).keep(first.number(Dimension::Time))
    }

    /// The triangle of `hit`, where the sample in `slot` sees it.
    pub(crate) fn triangle(
        &self,
        store: Store<'_, L>,
        active: Mask<L>,
        hit: Hit<L>,
        slot: Uint<L>,
    ) -> Triangle<L> {
        let instance =
            Instance::load(store.memory, active, hit.instance, self.time(store.features, slot));
        Triangle::of(store.memory, active, instance, hit.triangle)
    }

    /// From a pixel's centre to its sample.
    pub(crate) fn jitter(
        &self,
        store: Store<'_, L>,
        active: Mask<L>,
        sampler: Sampler<L>,
    ) -> Vec2<L> {
        let own =
            filter::sample(store.memory, active, self.view.filter, sampler.point(Dimension::Pixel));
        (!self.view.is_probe).keep(self.view.offset.0.select(self.view.offset.1, own))
    }

    pub(crate) fn sampler(&self, features: Features, slot: Uint<L>, depth: Uint<L>) -> Sampler<L> {
        let within = slot & ((1 << self.batch.samples_log2) - 1);
        let sample = self.view.sample_offset + self.batch.held + within;
        let mut own = (self.pixel(slot), sample);
        if features.taps {
            own = self.view.spreads.select(sobol::share_tile(own, self.view.camera.width), own);
        }
        let sampler = Sampler::new(self.view.seed, own.0, own.1, depth);
        if features.independent { sampler.independent() } else { sampler }
    }
}

/// The camera's path for one `slot` of the batch.
#[kernel(call)]
pub fn generate<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    slot: Uint<L>,
) -> Path<L> {
    let sampler = uniforms.sampler(store.features, slot, Uint::of(0));
    let (view, pixel, offset) =
        (&uniforms.view, uniforms.pixel(slot), uniforms.jitter(store, active, sampler));
    let lens = || (!view.is_probe).keep(warp::disk(sampler.point(Dimension::Lens)));
    let opening = view.camera.ray(pixel, offset, lens);
    let (origin, direction) = active.when(view.is_moving, opening, |_| {
        let (closing, time) = (view.closing.ray(pixel, offset, lens), uniforms.moment(sampler));
        (opening.0.lerp(closing.0, time), opening.1.lerp(closing.1, time).normalize_or(opening.1))
    });
    let reach = view.splits_blends.select(Float::of(SPLITTING), Float::of(SEEING));
    let ray = Ray { origin, reach, direction, slot };
    Path::along(ray, Rgb::one())
}
