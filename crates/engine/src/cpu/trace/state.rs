//! The arrays that hold the rays in flight.
//!
//! Indices are reduced modulo a power of two rather than checked, which costs less in inner loops.

use bytemuck::Zeroable;
use raywright_kernel::geometry::Ray;
use raywright_kernel::geometry::intersect::{Slopes, roll};
use raywright_kernel::math::Vec3;
use raywright_lanes::{Float, Host, Mask, Uint, Value, kernel};

use super::FLIGHT;

/// The key of a free lane of a frontier, and of a triangle that was missed.
pub const FREE: u32 = u32::MAX;

/// A key is the bits of a distance, with these, its last digits, replaced by its lane.
pub const LANE: u32 = 15;

/// Added to a ray's number while it is inside an instance.
pub const INSIDE: usize = FLIGHT;

/// The lanes of one vector.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [u32; 16]);

/// The first `N` words of `value`, a row each.
#[kernel]
pub fn rows<L: Host, T: Value<L>, const N: usize>(value: T) -> [Row; N] {
    let (mut rows, mut count) = ([Row([0; 16]); N], 0);
    let mut put = |word: Uint<L>| {
        L::write(word, &mut rows[count].0);
        count += 1;
    };
    value.to_words(&mut put);
    rows
}

/// A word for each of `N` rays. The padding keeps columns from sharing cache sets.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Column<const N: usize = FLIGHT>([u32; N], [u32; 16]);

#[kernel]
impl<const N: usize> Column<N> {
    pub fn get(&self, index: usize) -> u32 {
        self.0[index % N]
    }

    pub fn set(&mut self, index: usize, word: u32) {
        self.0[index % N] = word;
    }

    pub fn read<L: Host>(&self, start: usize) -> Uint<L> {
        L::read(&self.0[start..])
    }

    pub fn write<L: Host>(&mut self, start: usize, value: Uint<L>) {
        L::write(value, &mut self.0[start..]);
    }
}

/// Rays, and the links that they visit next.
#[derive(Clone, Copy, Zeroable)]
pub struct List {
    rays: [u32; FLIGHT + 16],
    links: [u32; FLIGHT + 16],
    len: usize,
}

#[kernel]
impl List {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn get(&self, index: usize) -> (usize, u32) {
        (self.rays[index % FLIGHT] as usize, self.links[index % FLIGHT])
    }

    /// The rays and links from `start` on, and the lanes that hold one.
    pub fn read<L: Host>(&self, start: usize) -> (Mask<L>, Uint<L>, Uint<L>) {
        (L::first(self.len - start), L::read(&self.rays[start..]), L::read(&self.links[start..]))
    }

    pub fn push<L: Host>(&mut self, keep: Mask<L>, rays: Uint<L>, links: Uint<L>) {
        L::write(L::compress(rays, keep, rays), &mut self.rays[self.len..]);
        L::write(L::compress(links, keep, links), &mut self.links[self.len..]);
        self.len += L::bits(keep).count_ones() as usize;
    }

    pub fn push_ray(&mut self, ray: usize) {
        self.rays[self.len % FLIGHT] = ray as u32;
        self.len += 1;
    }

    pub fn append_rays<L: Host>(&mut self, other: &Self) {
        for start in (0..other.len).step_by(L::WIDTH) {
            L::write(L::read(&other.rays[start..]), &mut self.rays[self.len + start..]);
        }
        self.len += other.len;
    }
}

/// The links that a ray has yet to follow, by their keys.
#[derive(Clone, Copy, Zeroable)]
pub struct Frontier {
    pub keys: Row,
    pub links: Row,
}

#[kernel]
impl Frontier {
    pub fn write<L: Host>(&mut self, keys: Uint<L>, links: Uint<L>) {
        L::write(keys, &mut self.keys.0);
        L::write(links, &mut self.links.0);
    }
}

/// A frontier put aside.
pub struct Shelved {
    pub frontier: Frontier,
    /// The ray's number at the time, which says whether it was [`INSIDE`].
    pub ray: usize,
}

/// Each ray's nearest hit so far. An instance of 0 means none.
#[derive(Clone, Copy, Zeroable)]
pub struct Found {
    pub instances: Column,
    pub triangles: Column,
    pub barycentrics: [Column; 2],
}

/// Rays ready to broadcast: each in render space, and again in the instance that it is [`INSIDE`].
#[derive(Clone, Copy, Zeroable)]
pub struct Aims([Column<{ 2 * FLIGHT }>; 19]);

/// One of [`Aims`].
#[derive(Clone, Copy)]
pub struct Aim<'a>(&'a Aims, usize);

#[kernel]
impl Aims {
    pub fn of(&self, ray: usize) -> Aim<'_> {
        Aim(self, ray)
    }

    /// Aims the rays from `start` on, in render space.
    pub fn set_outer<L: Host>(&mut self, start: usize, ray: &Ray<L>) {
        let mut column = 0;
        let mut put = |word: Uint<L>| {
            self.0[column].write(start, word);
            column += 1;
        };
        Self::fields(ray.origin, ray.direction, Uint::of(0)).to_words(&mut put);
    }

    /// Aims the first `count` of `rays`, which are [`INSIDE`] `instance`.
    pub fn set_inner<L: Host>(
        &mut self,
        rays: Uint<L>,
        count: usize,
        (origin, direction): (Vec3<L>, Vec3<L>),
        instance: Uint<L>,
    ) {
        let words = rows::<L, _, 19>(Self::fields(origin, direction, instance));
        for (lane, &ray) in L::to_array(rays)[..count].iter().enumerate() {
            for (column, row) in self.0.iter_mut().zip(&words) {
                column.set(ray as usize, row.0[lane]);
            }
        }
    }

    /// The columns, in the order in which [`Aim`] numbers them.
    fn fields<L: Host>(origin: Vec3<L>, direction: Vec3<L>, instance: Uint<L>) -> impl Value<L> {
        let Slopes { inverse, major_axis, shear } = Slopes::new(direction);
        let near =
            |axis: u32, inverse: Float<L>| ((inverse.to_bits() >> 31) + 2 * axis) * L::WIDTH as u32;
        let near_rows = (near(0, inverse.x), near(1, inverse.y), near(2, inverse.z));
        let Vec3 { x, y, z } =
            roll(Vec3::of(glam::vec3(0.0, 3.0, 6.0) * L::WIDTH as f32), major_axis);
        let leaf_rows = (x.to_uint(), y.to_uint(), z.to_uint());
        ((origin, inverse, near_rows), (roll(origin, major_axis), shear, leaf_rows), instance)
    }
}

#[kernel]
impl Aim<'_> {
    fn word(self, column: usize) -> u32 {
        self.0.0[column].get(self.1)
    }

    pub fn origin(self, axis: usize) -> f32 {
        f32::from_bits(self.word(axis))
    }

    pub fn inverse(self, axis: usize) -> f32 {
        f32::from_bits(self.word(3 + axis))
    }

    /// The offset of the node's row on whose planes the ray enters.
    pub fn near_row(self, axis: usize) -> usize {
        self.word(6 + axis) as usize
    }

    pub fn rolled_origin(self, axis: usize) -> f32 {
        f32::from_bits(self.word(9 + axis))
    }

    pub fn shear(self, axis: usize) -> f32 {
        f32::from_bits(self.word(12 + axis))
    }

    /// The offset of the leaf's first row for a rolled axis.
    pub fn leaf_row(self, axis: usize) -> usize {
        self.word(15 + axis) as usize
    }

    /// Its address and maybe `CUTOUT`, or 0 in render space.
    pub fn instance(self) -> u32 {
        self.word(18)
    }
}
