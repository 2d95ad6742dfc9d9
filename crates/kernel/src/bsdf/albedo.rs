//! How much light a rough interface scatters in one bounce, from tables.
//!
//! What is missing from that is what further bounces between the microfacets carry, and lobes are
//! scaled up to hold it (Turquin 2019). The axes are the square root of the view cosine, the
//! roughness, and the square root of the [Fresnel amplitude](super::fresnel::amplitude).
//!
//! `albedo.bin` holds [`integrate`]'s results as 16-bit fractions, since they take seconds to
//! compute. The example `albedo_tables` writes it, and the white-furnace tests check it.

use raywright_lanes::{Float, Lanes, Mask, Memory, Quad, Uint, kernel};

use super::fresnel;
use super::microfacet::{Ggx, refract};
use crate::math::{Vec2, Vec3, unpack_unorm};

/// Entries along each axis.
pub const SIDE: u32 = 32;

/// The entries of all tables, with the cosine running fastest.
pub const ENTRIES: &[u8] = include_bytes!("albedo.bin");

/// What is integrated.
#[derive(Clone, Copy, Debug)]
pub enum Table {
    /// A dielectric's reflection. At an amplitude of 1, a white metal's.
    Reflection,
    /// Reflection and refraction, into the denser medium.
    Entering,
    /// Reflection and refraction, out of the denser medium.
    Leaving,
}

impl Table {
    /// The tables, in the order in which they are stored.
    pub const ALL: [Self; 3] = [Self::Reflection, Self::Entering, Self::Leaving];
}

/// The tables as [`Albedo`] reads them: a cell's eight corners in one quad, for a single load.
pub fn pack() -> Vec<Quad> {
    let (entries, _) = ENTRIES.as_chunks::<2>();
    let side = SIDE as usize;
    // Cells on the far faces are never read, so their corners can be anything.
    let entry = |i: usize| u32::from(u16::from_le_bytes(entries[i.min(entries.len() - 1)]));
    let offsets = [0, side, side * side, side * side + side];
    (0..entries.len()).map(|i| offsets.map(|o| entry(i + o) | (entry(i + o + 1) << 16))).collect()
}

/// The tables at one view cosine and roughness.
#[derive(Clone, Copy)]
pub struct Albedo<'a, L: Lanes> {
    memory: Memory<'a, L>,
    cell: Uint<L>,
    within: Vec2<L>,
}

/// The cell along one axis, and the place within it.
#[kernel]
fn locate<L: Lanes>(coordinate: Float<L>) -> (Uint<L>, Float<L>) {
    let place = coordinate.clamp(0.0, 1.0) * (SIDE - 1) as f32;
    let cell = place.to_uint().min(SIDE - 2);
    (cell, place - cell.to_float())
}

#[kernel]
impl<'a, L: Lanes> Albedo<'a, L> {
    /// `tables` is the address of what [`pack`] gave.
    pub fn new(
        memory: Memory<'a, L>,
        tables: Uint<L>,
        cosine: Float<L>,
        roughness: Float<L>,
    ) -> Self {
        let (x, y) = (locate(cosine.sqrt()), locate(roughness));
        Self { memory, cell: tables + x.0 + y.0 * SIDE, within: Vec2::new(x.1, y.1) }
    }

    /// The albedo in the [`Table`] with this number.
    pub fn get(&self, active: Mask<L>, table: Uint<L>, amplitude: Float<L>) -> Float<L> {
        let (slice, depth) = locate(amplitude.sqrt());
        let (a, b, c, d) =
            self.memory.load(active, self.cell + (table * SIDE + slice) * (SIDE * SIDE));
        let row = |pair| unpack_unorm(pair, 0, 16).lerp(unpack_unorm(pair, 16, 16), self.within.x);
        row(a).lerp(row(b), self.within.y).lerp(row(c).lerp(row(d), self.within.y), depth)
    }
}

/// One sample of the albedo at `coordinates` of `table`, given a uniform point of the unit disk.
#[kernel]
pub fn integrate<L: Lanes>(table: Table, coordinates: Vec3<L>, disk: Vec2<L>) -> Float<L> {
    let cosine = coordinates.x.squared().max(1e-4);
    let wo = Vec3::new((1.0 - cosine.squared()).safe_sqrt(), Float::of(0.0), cosine);
    let ggx = Ggx::isotropic(coordinates.y);
    let dense = fresnel::index_from_amplitude(coordinates.z.squared());
    let eta = if matches!(table, Table::Leaving) { 1.0 / dense } else { dense };
    let h = ggx.sample_visible_normal(wo, disk);
    let (mirrored, reflectance) = (wo.reflect(h), fresnel::interface(eta, dense, wo.dot(h)));
    let reflected = mirrored.z.gt(0.0).keep(reflectance * ggx.unshadowed(wo, mirrored));
    if matches!(table, Table::Reflection) {
        return reflected;
    }
    let bent = refract(wo, h, eta, fresnel::refracted_cosine(eta, wo.dot(h)));
    reflected + bent.z.lt(0.0).keep((1.0 - reflectance) * ggx.unshadowed(wo, bent))
}
