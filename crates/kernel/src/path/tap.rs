//! What a path's first steps tell the passes that reuse and filter its light.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::Shaded;
use crate::film::Gain;
use crate::geometry::Ray;
use crate::geometry::mesh::Direction;
use crate::math::{Rgb, Vec3, pack_unorm, unpack_unorm};

/// Stands in for the distance to the environment, and can be squared.
pub(crate) const BEYOND: f32 = 1e9;

const IS_KNOWN: u32 = 1 << 30;

/// What one step of a path notes. It is zero unless the render [keeps taps](crate::context::Features::taps).
#[derive(Clone, Copy, Value)]
pub struct Tap<L: Lanes> {
    /// What the ray saw with no scattering.
    pub seen: Gain<L>,
    /// Where it ended.
    pub landing: Landing<L>,
    /// At the first step, the packed matte shares of the light sample and of the next ray.
    pub(super) shares: (Uint<L>, Uint<L>),
}

/// A point that light comes from.
#[derive(Clone, Copy, Value)]
pub struct Landing<L: Lanes> {
    /// In render space.
    pub position: Vec3<L>,
    /// A [`Direction`] with its lowest bit set, or 0 where there is no surface.
    normal: Uint<L>,
}

/// How the first vertex scattered.
#[derive(Clone, Copy, Value)]
pub struct Scatter<L: Lanes> {
    to_light: Direction<L>,
    reach: Float<L>,
    shares: (Uint<L>, Uint<L>),
}

#[kernel]
pub(super) fn pack_share<L: Lanes>(Rgb { x, y, z }: Rgb<L>) -> Uint<L> {
    pack_unorm(x, 10) | (pack_unorm(y, 10) << 10) | (pack_unorm(z, 10) << 20) | IS_KNOWN
}

#[kernel]
impl<L: Lanes> Landing<L> {
    pub(crate) fn on(position: Vec3<L>, normal: Vec3<L>) -> Self {
        Self { position, normal: Direction::new(normal).bits() | 1 }
    }

    pub(crate) fn beyond(ray: &Ray<L>) -> Self {
        Self { position: ray.direction.mul_add(Float::of(BEYOND), ray.origin), normal: Uint::of(0) }
    }

    pub(crate) fn is_surface(&self) -> Mask<L> {
        self.normal.ne(0)
    }

    /// Unspecified where there is no surface.
    pub(crate) fn normal(&self) -> Vec3<L> {
        Direction::from_bits(self.normal).unpack()
    }
}

#[kernel]
impl<L: Lanes> Scatter<L> {
    /// Of a path's first step, with its landing if the next ray hits nothing.
    pub fn of(Shaded { shadow, next, tap, .. }: &Shaded<L>) -> (Self, Landing<L>) {
        let (to_light, reach) =
            (Direction::new(shadow.ray.direction), shadow.ray.reach.min(BEYOND));
        (Self { to_light, reach, shares: tap.shares }, Landing::beyond(&next.ray))
    }

    /// The point of the light sample, for a vertex at `position`.
    pub(crate) fn light(&self, position: Vec3<L>) -> Landing<L> {
        Landing {
            position: self.to_light.unpack().mul_add(self.reach, position),
            normal: Uint::of(0),
        }
    }

    /// The matte shares of the light sample and of the rest, or `usual` where a detour came first.
    pub(crate) fn shares(&self, usual: Rgb<L>) -> (Rgb<L>, Rgb<L>) {
        let unpack = |word: Uint<L>| {
            let channel = |shift: u32| unpack_unorm(word, shift, 10);
            word.has(IS_KNOWN).select(Rgb::new(channel(0), channel(10), channel(20)), usual)
        };
        (unpack(self.shares.0), unpack(self.shares.1))
    }
}
