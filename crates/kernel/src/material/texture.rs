//! Filtered look-ups in packed textures.
//!
//! Textures are plain heap data, so there is no limit on their number and both back ends filter alike.
//! A texture's address is that of [`FOOTPRINTS`] [`Level`]s: entry `k` is the coarsest mipmap whose
//! texels are no wider than `2^-k` in texture coordinates.

use raywright_lanes::{Float, Lanes, Mask, Memory, Uint, Value, kernel};

use crate::display::decode_srgb;
use crate::math::{Rgb, Vec2, unpack_unorm};

/// The number of [`Level`]s at a texture's address. The last is always the full picture.
pub const FOOTPRINTS: u32 = 16;

/// The values of [`Level::format`].
pub mod format {
    /// A word a texel, linear.
    pub const BYTES: u32 = 0;
    /// A word a texel, with the sRGB curve on R, G and B.
    pub const SRGB: u32 = 1;
    /// A quad a texel.
    pub const FLOATS: u32 = 2;
}

/// The values of [`Map::wrap`].
pub mod wrap {
    /// The texture again.
    pub const REPEAT: u32 = 0;
    /// The texels of the edge.
    pub const CLAMP: u32 = 1;
    /// The texture's mirror image.
    pub const MIRROR: u32 = 2;
}

/// The values of [`Map::channel`] that read R, G and B.
pub mod reading {
    /// As weights, of at most 1.
    pub const WEIGHTS: u32 = 4;
    /// As they are.
    pub const LIGHT: u32 = 5;
    /// As a normal, which replaces its target.
    pub const NORMAL: u32 = 6;
    /// As a direction along the surface, which replaces its target.
    pub const TANGENT: u32 = 7;
}

/// One mipmap.
#[derive(Clone, Copy, Value)]
pub struct Level<L: Lanes> {
    /// The address of its texels, in rows from the top.
    pub texels: Uint<L>,
    /// Texels across.
    pub width: Uint<L>,
    /// Texels down.
    pub height: Uint<L>,
    /// How a texel is stored.
    pub format: Uint<L>,
}

/// A texture as one parameter uses it.
#[derive(Clone, Copy, Value)]
pub struct Map<L: Lanes> {
    /// The images of the u and v axes, and of the origin, in the texture.
    pub transform: (Vec2<L>, Vec2<L>, Vec2<L>),
    /// The address of the texture.
    pub texture: Uint<L>,
    /// The first of the words that it multiplies, and their number.
    pub target: (Uint<L>, Uint<L>),
    /// What a texel of 0 counts as.
    pub floor: Float<L>,
    /// Scales the footprint: by the transform, or to 0 where mipmaps must not be used.
    pub footprint_scale: Float<L>,
    /// What lies beyond the edges, across and down.
    pub wrap: (Uint<L>, Uint<L>),
    /// The channel that it reads, from 0 for R to 3 for A, or one of [`reading`].
    pub channel: Uint<L>,
    /// Whether it lies on the second texture coordinates.
    pub second_uv: Mask<L>,
    /// Whether texels are not blended.
    pub nearest: Mask<L>,
}

/// A filtered texel.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Rgba<L: Lanes> {
    pub rgb: Rgb<L>,
    pub alpha: Float<L>,
}

#[kernel]
impl<L: Lanes> Rgba<L> {
    /// One channel, from 0 for R to 3 for A.
    pub fn channel(self, index: Uint<L>) -> Float<L> {
        let odd = index.has(1);
        index.has(2).select(odd.select(self.alpha, self.rgb.z), odd.select(self.rgb.y, self.rgb.x))
    }

    fn lerp(self, other: Self, t: Float<L>) -> Self {
        Self { rgb: self.rgb.lerp(other.rgb, t), alpha: self.alpha.lerp(other.alpha, t) }
    }
}

/// The two texels on either side of `coordinate` along one axis, and the weight of the second.
#[kernel]
pub fn neighbours<L: Lanes>(
    coordinate: Float<L>,
    size: Uint<L>,
    mode: Uint<L>,
) -> (Uint<L>, Uint<L>, Float<L>) {
    let repeats = mode.eq(wrap::REPEAT);
    let mirrored = (coordinate - 2.0 * coordinate.mul_add(0.5, 0.5).floor()).abs();
    let bounded = mode.eq(wrap::MIRROR).select(mirrored, coordinate);
    let inside = repeats.select(coordinate - coordinate.floor(), bounded).clamp(0.0, 1.0);
    let place = inside.mul_add(size.to_float(), 0.5);
    // The minimum keeps NaN inside the texture, whatever the device makes of it.
    let (after, last) = (place.to_uint().min(size), size - 1);
    let first = after.eq(0).select(repeats.keep(last), after - 1);
    let second = after.eq(size).select((!repeats).keep(last), after);
    (first, second, place - place.floor())
}

#[kernel]
impl<L: Lanes> Level<L> {
    fn texel(self, memory: Memory<'_, L>, active: Mask<L>, index: Uint<L>) -> Rgba<L> {
        active.branch(
            self.format.eq(format::FLOATS),
            |active| memory.load(active, self.texels + index),
            |active| {
                let word = memory.load_word(active, self.texels, index);
                let byte = |place: u32| unpack_unorm(word, 8 * place, 8);
                let rgb = Rgb::new(byte(0), byte(1), byte(2));
                let curved = self.format.eq(format::SRGB);
                Rgba {
                    rgb: active.when(curved, rgb, |_| rgb.map(|c| decode_srgb(c))),
                    alpha: byte(3),
                }
            },
        )
    }
}

impl<L: Lanes> Map<L> {
    /// Where the mesh's coordinates `uv` lie in the texture.
    #[kernel]
    pub(super) fn place(&self, uv: Vec2<L>) -> Vec2<L> {
        let (u_axis, v_axis, origin) = self.transform;
        u_axis.mul_add(uv.x, v_axis.mul_add(uv.y, origin))
    }

    /// The texture at the mesh's coordinates `uv`, with no detail lost that is wider than `footprint`.
    #[kernel(call)]
    pub fn look_up(
        &self,
        memory: Memory<'_, L>,
        active: Mask<L>,
        uv: Vec2<L>,
        footprint: Float<L>,
    ) -> Rgba<L> {
        let exponent = ((footprint * self.footprint_scale).to_bits() >> 23) & 0xff;
        let entry = (127 - exponent.min(127)).min(FOOTPRINTS - 1);
        let level: Level<L> = memory.load(active, self.texture + entry);
        let at = self.place(uv);
        let (left, right, across) = neighbours(at.x, level.width, self.wrap.0);
        let (top, bottom, down) = neighbours(at.y, level.height, self.wrap.1);
        let weight = |t: Float<L>| self.nearest.select((t + 0.5).floor(), t);
        let row = |y: Uint<L>| {
            let texel = |x: Uint<L>| level.texel(memory, active, y * level.width + x);
            texel(left).lerp(texel(right), weight(across))
        };
        let Rgba { rgb, alpha } = row(top).lerp(row(bottom), weight(down));
        let raise = |value: Float<L>| value.mul_add(1.0 - self.floor, self.floor);
        Rgba { rgb: rgb.map(raise), alpha: raise(alpha) }
    }
}
