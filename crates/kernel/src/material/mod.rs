//! Packed materials, and their parameters at a point once textures are applied.
//!
//! A material's address is that of a [`Material`], then its [`Medium`], its [`Layers`], the opacity's
//! [`Map`], the maps of [`Textured`] and those of [`Layered`].

pub mod coverage;
pub mod texture;
mod textured;

use raywright_lanes::{Float, Lanes, Mask, Memory, Uint, Value, kernel};

use self::texture::Map;
pub use self::textured::{Layered, Point, Textured};
use crate::bsdf::film::Film;
use crate::math::Rgb;
use crate::medium::Medium;

/// The bits of [`Material::flags`].
pub mod flags {
    /// The back emits too.
    pub const EMITS_BOTH_SIDES: u32 = 1;
    /// The surface is a sheet.
    pub const THIN_WALLED: u32 = 2;
    /// The base colour tints transmitted light, and metal ignores the specular weight and colour.
    pub const FOLLOWS_GLTF: u32 = 4;
    /// Opacity is compared with the cutoff.
    pub const MASK: u32 = 8;
    /// Opacity is a probability.
    pub const BLEND: u32 = 16;
    /// The opacity's map is in use.
    pub const OPACITY_MAP: u32 = 32;
    /// The first of the other maps is the emission's.
    pub const EMISSION_MAP: u32 = 64;
    /// Light can get inside.
    pub const SOLID: u32 = 128;
    /// Vertex and instance colours multiply the emission, which is not sampled.
    pub const UNLIT: u32 = 256;
    /// Its [`Layers`](super::Layers) do something.
    pub const LAYERED: u32 = 512;
    /// The medium is that of subsurface scattering, which light leaves diffusely.
    pub const SUBSURFACE: u32 = 1024;
    /// It is no material's, but a [lamp's](crate::light::lamp).
    pub const LAMP: u32 = 2048;
    /// It shows the background, darkened by shadows.
    pub const CATCHER: u32 = 1 << 16;
    /// It parts colours.
    pub const DISPERSIVE: u32 = 1 << 17;
    /// The camera looks through its back.
    pub const HIDES_BACK: u32 = 1 << 18;
    /// It is a sheet that light can cross.
    pub const TRANSLUCENT: u32 = 1 << 15;
    /// The place of the two bits of its priority.
    pub const PRIORITY_SHIFT: u32 = 30;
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

/// The parameters that only some materials use.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "as in OpenPBR")]
pub struct Layers<L: Lanes> {
    pub diffuse_roughness: Float<L>,
    pub anisotropy: Float<L>,
    pub rotation: Float<L>,
    /// One over the Abbe number.
    pub dispersion: Float<L>,
    pub subsurface: Float<L>,
    /// Multiplies light that goes under the surface.
    pub subsurface_tint: Rgb<L>,
    /// The share of it that goes on to the other side.
    pub subsurface_forward: Float<L>,
    pub coat: Float<L>,
    pub coat_color: Rgb<L>,
    pub coat_roughness: Float<L>,
    pub coat_anisotropy: Float<L>,
    pub coat_rotation: Float<L>,
    pub coat_ior: Float<L>,
    pub coat_darkening: Float<L>,
    pub coat_normal_scale: Float<L>,
    pub fuzz: Float<L>,
    pub fuzz_color: Rgb<L>,
    pub fuzz_roughness: Float<L>,
    pub film: Film<L>,
}

/// A material before textures.
#[derive(Clone, Copy, Value)]
pub struct Material<L: Lanes> {
    /// What scatters light.
    pub parameters: Parameters<L>,
    /// Its [`flags`].
    pub flags: Uint<L>,
    /// The number of the maps of [`Textured`].
    pub maps: Uint<L>,
    /// The radiance that it emits.
    pub emission: Rgb<L>,
    /// Scales the X and Y of the normal map.
    pub normal_scale: Float<L>,
    /// From 0 to 1.
    pub opacity: Float<L>,
    /// The least opacity that a mask draws.
    pub cutoff: Float<L>,
    /// The number of the maps of [`Layered`].
    pub layer_maps: Uint<L>,
    /// In scene units.
    pub bevel_radius: Float<L>,
}

#[kernel]
impl<L: Lanes> Material<L> {
    /// The offset of its medium.
    pub const MEDIUM: u32 = Self::QUADS;
    const LAYERS: u32 = Self::MEDIUM + Medium::<L>::QUADS;
    const MAPS: u32 = Self::LAYERS + Layers::<L>::QUADS;

    /// The quads of a material with so many maps.
    pub fn quads(maps: u32) -> u32 {
        Self::MAPS + maps * Map::<L>::QUADS
    }

    /// The layers of the material at `address`, before textures.
    pub fn layers(memory: Memory<'_, L>, active: Mask<L>, address: Uint<L>) -> Layers<L> {
        memory.load(active, address + Self::LAYERS)
    }

    /// Map `index` of the material at `address`. The opacity's is 0.
    fn map(memory: Memory<'_, L>, active: Mask<L>, address: Uint<L>, index: Uint<L>) -> Map<L> {
        memory.load(active, address + Self::MAPS + index * Map::<L>::QUADS)
    }
}
