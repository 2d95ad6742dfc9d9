//! Packing textures with their mipmaps.

use glam::Vec4;
use rayon::prelude::*;
use raywright_kernel::display::{decode_srgb, encode_srgb};
use raywright_kernel::material::texture::{FOOTPRINTS, Level, format};
use raywright_lanes::{Float, Scalar, Uint};
use raywright_scene::{ColorSpace, Handle, Revision, Scene, Texels, Texture};

use super::Slots;
use crate::heap::{Block, Heap};

#[derive(Default)]
pub struct Textures(Slots<Packed>);

struct Packed {
    /// The table of levels. It stays put when the texture is edited, since materials point to it.
    table: Block,
    levels: Vec<Block>,
}

impl Textures {
    pub fn address(&self, texture: Handle<Texture>) -> u32 {
        self.0.get(texture).table.address()
    }

    pub fn update(&mut self, heap: &mut Heap, scene: &Scene, since: Option<Revision>) {
        let edited: Vec<_> = scene.edited_since::<Texture>(since).collect();
        // A few at a time, so that the mipmaps of all are never held twice.
        for group in edited.chunks(2 * rayon::current_num_threads()) {
            let chains: Vec<_> =
                group.par_iter().map(|(_, texture)| texture.map(mipmaps)).collect();
            for (&(handle, _), chain) in group.iter().zip(chains) {
                let slot = self.0.slot(handle);
                let table = slot.take().map(|old| {
                    old.levels.into_iter().for_each(|level| heap.free(level));
                    old.table
                });
                let table = table.unwrap_or_else(|| heap.allocate(FOOTPRINTS as usize));
                match chain {
                    Some(chain) => *slot = Some(store(heap, table, &chain)),
                    None => heap.free(table),
                }
            }
        }
    }
}

fn store(heap: &mut Heap, table: Block, chain: &[Mipmap]) -> Packed {
    let levels: Vec<Block> = chain.iter().map(|mipmap| heap.insert_words(&mipmap.words)).collect();
    for entry in 0..FOOTPRINTS {
        let is_fine = |mipmap: &Mipmap| mipmap.width.min(mipmap.height) >= 1 << entry;
        let index = chain.iter().rposition(is_fine).unwrap_or(0);
        let level: Level<Scalar> = Level {
            texels: Uint::of(levels[index].address()),
            width: Uint::of(chain[index].width as u32),
            height: Uint::of(chain[index].height as u32),
            format: Uint::of(chain[index].format),
        };
        heap.write_value(table.address() + entry, level);
    }
    Packed { table, levels }
}

struct Mipmap {
    width: usize,
    height: usize,
    format: u32,
    words: Vec<u32>,
}

/// The texture, and then its halvings until one side is a single texel.
fn mipmaps(texture: &Texture) -> Vec<Mipmap> {
    let physical = |value: f32| if value.is_finite() { value.max(0.0) } else { 0.0 };
    let (format, words) = match texture.texels() {
        Texels::Floats(texels) => {
            (format::FLOATS, texels.as_flattened().iter().map(|&v| physical(v).to_bits()).collect())
        }
        Texels::Bytes(texels, space) => (
            if *space == ColorSpace::Srgb { format::SRGB } else { format::BYTES },
            texels.iter().map(|&texel| u32::from_le_bytes(texel)).collect(),
        ),
    };
    let full = Mipmap {
        width: texture.width() as usize,
        height: texture.height() as usize,
        format,
        words,
    };
    let codec = Codec::new(format);
    std::iter::successors(Some(full), |last| {
        (last.width.min(last.height) > 1).then(|| last.halved(&codec))
    })
    .collect()
}

impl Mipmap {
    /// Each texel is the mean, in linear light, of exactly the area that it covers.
    fn halved(&self, codec: &Codec) -> Self {
        let (width, height) = (self.width / 2, self.height / 2);
        // A texel of an odd side covers parts of three.
        let taps = |i: usize, halved: usize, full: usize| {
            let weights = [halved - i, halved, i + 1].map(|share| share as f32 / full as f32);
            (2 * i..)
                .zip(if full.is_multiple_of(2) { [0.5, 0.5, 0.0] } else { weights })
                .take(2 + full % 2)
        };
        let (mut words, mut row) = (Vec::new(), vec![Vec4::ZERO; self.width]);
        for y in 0..height {
            row.fill(Vec4::ZERO);
            for (source, weight) in taps(y, height, self.height) {
                for (x, sum) in row.iter_mut().enumerate() {
                    *sum += weight * codec.decode(&self.words, source * self.width + x);
                }
            }
            for x in 0..width {
                codec.encode(
                    taps(x, width, self.width).map(|(x, weight)| row[x] * weight).sum(),
                    &mut words,
                );
            }
        }
        Self { width, height, format: self.format, words }
    }
}

/// Converts between stored texels and linear values.
struct Codec {
    format: u32,
    linear_from_byte: [f32; 256],
}

impl Codec {
    fn new(format: u32) -> Self {
        let linear = |byte: usize| {
            let code = byte as f32 / 255.0;
            if format == format::SRGB { decode_srgb(Float::<Scalar>::of(code)).get() } else { code }
        };
        Self { format, linear_from_byte: std::array::from_fn(linear) }
    }

    fn decode(&self, words: &[u32], index: usize) -> Vec4 {
        if self.format == format::FLOATS {
            return Vec4::from_slice(bytemuck::cast_slice(&words[4 * index..]));
        }
        let [r, g, b, a] = words[index].to_le_bytes();
        let [r, g, b] = [r, g, b].map(|byte| self.linear_from_byte[usize::from(byte)]);
        Vec4::new(r, g, b, f32::from(a) / 255.0)
    }

    fn encode(&self, linear: Vec4, words: &mut Vec<u32>) {
        let curved = |value: f32| encode_srgb(Float::<Scalar>::of(value)).get();
        let code = match self.format {
            format::FLOATS => return words.extend(linear.to_array().map(f32::to_bits)),
            format::SRGB => linear.truncate().map(curved).extend(linear.w),
            _ => linear,
        };
        words.push(u32::from_le_bytes((code * 255.0 + 0.5).to_array().map(|value| value as u8)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mipmaps_of_odd_sides_keep_the_mean() {
        let texels: Vec<_> = (0..7 * 5).map(|i| [(i * i % 11) as f32; 4]).collect();
        let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len() as f32;
        let expected = mean(texels.as_flattened());
        let chain = mipmaps(&Texture::new(7, 5, Texels::Floats(texels)).unwrap());
        assert_eq!(
            chain.iter().map(|m| (m.width, m.height)).collect::<Vec<_>>(),
            [(7, 5), (3, 2), (1, 1)]
        );
        for mipmap in chain {
            assert!((mean(bytemuck::cast_slice(&mipmap.words)) - expected).abs() < 1e-5);
        }
    }

    #[test]
    fn srgb_texels_are_averaged_as_light() {
        let checks = vec![[0; 4], [255; 4], [255; 4], [0; 4]];
        let chain = mipmaps(&Texture::new(2, 2, Texels::Bytes(checks, ColorSpace::Srgb)).unwrap());
        let [red, _, _, alpha] = chain[1].words[0].to_le_bytes();
        assert_eq!((red, alpha), (188, 128));
    }
}
