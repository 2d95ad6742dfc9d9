//! Even media: which one a ray is in, what it lets through, and where it scatters.

use std::f32::consts::{LN_2, LOG2_E};

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use crate::context::{Store, World};
use crate::geometry::{FAR, Ray};
use crate::material::{Material, flags};
use crate::math::{Rgb, TINY, Vec2, Vec3};

/// What fills a solid, or the fog.
#[derive(Clone, Copy, Value)]
pub struct Medium<L: Lanes> {
    /// The collisions in a scene unit.
    pub extinction: Rgb<L>,
    /// The index of refraction.
    pub ior: Float<L>,
    /// The share of collisions that scatter.
    pub albedo: Rgb<L>,
    /// The mean cosine of scattering.
    pub anisotropy: Float<L>,
}

#[kernel]
impl<L: Lanes> Medium<L> {
    /// What a deep layer of it reflects (van de Hulst 1980).
    pub fn color(&self) -> Rgb<L> {
        self.albedo.map(|albedo| {
            let s = ((1.0 - albedo) / (1.0 - albedo * self.anisotropy).max(TINY)).safe_sqrt();
            (1.0 - s) * (1.0 - 0.139 * s) / s.mul_add(1.17, 1.0)
        })
    }
}

/// A ball of a medium, in render space. With a radius of 0 there is none.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Fog<L: Lanes> {
    pub medium: Medium<L>,
    pub centre: Vec3<L>,
    pub radius: Float<L>,
}

/// The innermost four solids that a path is in, the one that counts first (Schmidt and Budge 2002).
///
/// Each is its material's address plus its priority, or 0.
#[derive(Clone, Copy, Value)]
pub struct Nest<L: Lanes>(Uint<L>, Uint<L>, Uint<L>, Uint<L>);

const PRIORITY: u32 = 3;

/// What crossing a surface does to a [`Nest`].
#[derive(Clone, Copy, Value)]
pub struct Boundary<L: Lanes> {
    /// The nest on the far side.
    pub beyond: Nest<L>,
    /// Whether the surface lies within a solid that outranks it, and so is not there.
    pub is_void: Mask<L>,
    /// Whether the path came to the back of a solid that it has not entered.
    pub is_unentered: Mask<L>,
    /// The index of refraction around the material.
    pub outer_ior: Float<L>,
}

#[kernel]
impl<L: Lanes> Nest<L> {
    /// The address of the material that the path is in, or 0.
    pub fn material(&self) -> Uint<L> {
        self.0 & !PRIORITY
    }

    /// For the material at `address` with these `flags`, met at its `front` or not.
    pub fn meet(
        self,
        store: Store<'_, L>,
        active: Mask<L>,
        address: Uint<L>,
        flags: Uint<L>,
        front: Mask<L>,
    ) -> Boundary<L> {
        let outside = Boundary { beyond: self, outer_ior: Float::of(1.0), ..Boundary::zero() };
        if !store.features.transmission {
            return outside;
        }
        let (Self(a, b, c, d), is_solid) = (self, flags.has(flags::SOLID));
        active.when(is_solid | a.ne(0), outside, |active| {
            let own = address | (flags >> flags::PRIORITY_SHIFT);
            let outranks = |entry: Uint<L>| (entry & PRIORITY).gt(own & PRIORITY);
            let deepest = outranks(c).select(Self(a, b, c, own), Self(a, b, own, c));
            let entered = outranks(a)
                .select(outranks(b).select(deepest, Self(a, own, b, c)), Self(own, a, b, c));
            let first = a.eq(own);
            let second = first | b.eq(own);
            let third = second | c.eq(own);
            let is_within = third | d.eq(own);
            let left = Self(
                first.select(b, a),
                second.select(c, b),
                third.select(d, c),
                (!is_within).keep(d),
            );
            let beyond = is_solid.select(front.select(entered, left), self);
            let outer = front.select(self, beyond).material();
            let ior =
                |active| store.memory.load::<Medium<L>>(active, outer + Material::<L>::MEDIUM).ior;
            Boundary {
                beyond,
                is_void: is_solid & (outranks(a) | (!front & is_within & !first)),
                is_unentered: is_solid & !front & !is_within,
                outer_ior: active.when(outer.ne(0), Float::of(1.0), ior),
            }
        })
    }
}

/// The part of a ray that runs through a medium.
#[derive(Clone, Copy, Value)]
pub struct Stretch<L: Lanes> {
    /// The medium, with its extinction by the unit of render space.
    pub medium: Medium<L>,
    start: Float<L>,
    length: Float<L>,
}

/// Where a ray's free flight ends.
#[derive(Clone, Copy, Value)]
pub struct Flight<L: Lanes> {
    /// Whether it scatters before the end of its stretch.
    pub scatters: Mask<L>,
    /// If so, how far along the ray.
    pub distance: Float<L>,
    /// What multiplies the path's throughput.
    pub weight: Rgb<L>,
}

#[kernel]
impl<L: Lanes> Stretch<L> {
    /// The first `distance` of a ray inside `material`, or with 0 outside all solids.
    pub fn new(
        store: Store<'_, L>,
        world: &World<L>,
        active: Mask<L>,
        material: Uint<L>,
        ray: &Ray<L>,
        distance: Float<L>,
    ) -> Self {
        let mut stretch = Self::zero();
        if store.features.media {
            let toward = world.fog.centre - ray.origin;
            let half = (world.fog.radius.squared() - toward.cross(ray.direction).length_squared())
                .safe_sqrt();
            let start = (toward.dot(ray.direction) - half).max(0.0);
            let length = ((toward.dot(ray.direction) + half).min(distance) - start).max(0.0);
            stretch = Self { medium: world.fog.medium, start, length };
        }
        if store.features.transmission {
            // A ray can only leave the scene from inside a solid whose mesh is open, and keeps its light.
            stretch = active.when(material.ne(0) & distance.lt(FAR), stretch, |active| Self {
                medium: store.memory.load(active, material + Material::<L>::MEDIUM),
                start: Float::of(0.0),
                length: distance,
            });
        }
        stretch.medium.extinction =
            stretch.medium.extinction.map(|own| (own * world.unit).min(1e15));
        stretch
    }

    /// The share of light that gets through, by Beer's law.
    pub fn transmittance(&self, store: Store<'_, L>, active: Mask<L>) -> Rgb<L> {
        if !store.features.transmission {
            return Rgb::one();
        }
        active.when(
            (self.length * self.medium.extinction.max_element()).gt(0.0),
            Rgb::one(),
            |_| self.through(self.length),
        )
    }

    fn through(&self, length: Float<L>) -> Rgb<L> {
        self.medium.extinction.map(|own| (own * length.min(1e15) * -LOG2_E).exp2())
    }

    /// Samples a collision by one channel, which `throughput` picks, and weighs it against all three.
    pub fn fly(
        &self,
        store: Store<'_, L>,
        active: Mask<L>,
        throughput: Rgb<L>,
        u: impl Fn() -> Vec2<L>,
    ) -> Flight<L> {
        let passes = Flight { weight: self.transmittance(store, active), ..Flight::zero() };
        if !store.features.media {
            return passes;
        }
        let Medium { extinction, albedo, .. } = self.medium;
        active.when(((extinction * albedo).max_element() * self.length).gt(0.0), passes, |_| {
            let (u, chances) = (u(), throughput / (3.0 * throughput.mean()).max(TINY));
            let other = u.x.lt(chances.x + chances.y).select(extinction.y, extinction.z);
            let length = (1.0 - u.y).log2() * -LN_2
                / u.x.lt(chances.x).select(extinction.x, other).max(TINY);
            let scatters = length.lt(self.length);
            let through = self.through(length.min(self.length));
            let (value, density) = scatters
                .select((through * extinction * albedo, through * extinction), (through, through));
            Flight {
                scatters,
                distance: self.start + length,
                weight: value / density.dot(chances).max(TINY),
            }
        })
    }
}
