//! Packed materials, and their parameters at a point once textures are applied.
//!
//! A material's address is that of a [`Material`], then the opacity's [`Map`], then the other maps.

pub mod coverage;
pub mod texture;
mod textured;

use raywright_lanes::{Float, Lanes, Mask, Memory, Uint, Value, kernel};

use self::texture::Map;
pub use self::textured::{Textured, apply_textures};
use crate::math::Rgb;

/// The values of [`Map::slot`].
pub mod slot {
    #![expect(missing_docs, reason = "each names a parameter")]
    pub const BASE_COLOR: u32 = 0;
    pub const METALNESS: u32 = 1;
    pub const SPECULAR_WEIGHT: u32 = 2;
    pub const SPECULAR_COLOR: u32 = 3;
    pub const ROUGHNESS: u32 = 4;
    pub const TRANSMISSION: u32 = 5;
    pub const EMISSION: u32 = 6;
    pub const OPACITY: u32 = 7;
    pub const NORMAL: u32 = 8;
    /// The number of slots.
    pub const COUNT: u32 = 9;
}

/// The bits of [`Material::flags`].
pub mod flags {
    /// The back emits too.
    pub const EMITS_BOTH_SIDES: u32 = 1;
    /// The surface is a sheet.
    pub const THIN_WALLED: u32 = 2;
    /// The base colour tints transmitted light.
    pub const BASE_TINTS_TRANSMISSION: u32 = 4;
    /// Opacity is compared with the cutoff.
    pub const MASK: u32 = 8;
    /// Opacity is a probability.
    pub const BLEND: u32 = 16;
    /// The opacity's map is in use.
    pub const OPACITY_MAP: u32 = 32;
    /// The first of the other maps is the emission's.
    pub const EMISSION_MAP: u32 = 64;
    /// The inside absorbs light.
    pub const ABSORBS: u32 = 128;
    /// Vertex and instance colours multiply the emission, which is not sampled.
    pub const UNLIT: u32 = 256;
}

/// The parameters of OpenPBR that the BSDF reads.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "as in OpenPBR")]
pub struct Parameters<L: Lanes> {
    pub base_color: Rgb<L>,
    pub metalness: Float<L>,
    pub specular_color: Rgb<L>,
    pub specular_weight: Float<L>,
    pub transmission_color: Rgb<L>,
    pub transmission: Float<L>,
    pub roughness: Float<L>,
    pub ior: Float<L>,
}

/// A material before textures.
#[derive(Clone, Copy, Value)]
pub struct Material<L: Lanes> {
    /// What scatters light.
    pub parameters: Parameters<L>,
    /// Its [`flags`].
    pub flags: Uint<L>,
    /// The number of maps, not counting the opacity's.
    pub maps: Uint<L>,
    /// The radiance that it emits.
    pub emission: Rgb<L>,
    /// Scales the X and Y of the normal map.
    pub normal_scale: Float<L>,
    /// The halvings of light in a scene unit inside the solid.
    pub absorption: Rgb<L>,
    /// From 0 to 1.
    pub opacity: Float<L>,
    /// The least opacity that a mask draws.
    pub cutoff: Float<L>,
}

#[kernel]
impl<L: Lanes> Material<L> {
    /// The quads of a material with room for every map.
    pub const CAPACITY: u32 = Self::QUADS + slot::COUNT * Map::<L>::QUADS;

    /// Map `index` of the material at `address`. The opacity's is 0.
    fn map(memory: Memory<'_, L>, active: Mask<L>, address: Uint<L>, index: Uint<L>) -> Map<L> {
        memory.load(active, address + Self::QUADS + index * Map::<L>::QUADS)
    }
}
