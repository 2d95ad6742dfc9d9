//! A texture's texels and their halvings, as they lie in one block.

use std::ops::Range;
use std::sync::LazyLock;

use glam::Vec4;
use raywright_kernel::display::{decode_srgb, encode_srgb};
use raywright_kernel::material::texture::format;
use raywright_lanes::{Float, Scalar};
use raywright_scene::{ColorSpace, Rect, Texels, Texture};

static LINEAR_FROM_SRGB: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| decode_srgb(Float::<Scalar>::of(byte as f32 / 255.0)).get())
});

/// The steps of linear light in which bytes are averaged: each code has five or more.
const STEPS: usize = 1 << 14;

/// From a code to its step, and back.
static SRGB_STEPS: LazyLock<([u16; 256], Vec<u8>)> = LazyLock::new(|| {
    let code = |step| encode_srgb(Float::<Scalar>::of(step as f32 / STEPS as f32)).get();
    (
        LINEAR_FROM_SRGB.map(|linear| (linear * STEPS as f32).round() as u16),
        (0..=STEPS).map(|step| (code(step) * 255.0 + 0.5) as u8).collect(),
    )
});

/// One level.
#[derive(Clone, Copy)]
pub struct Mipmap {
    pub width: usize,
    pub height: usize,
    pub format: u32,
    /// The quad of the block at which it starts.
    pub start: usize,
}

/// The texture, and then its halvings until one side is a single texel.
pub fn chain(texture: &Texture) -> impl Iterator<Item = Mipmap> + Clone {
    let format = match texture.texels() {
        Texels::Floats(_) => format::FLOATS,
        Texels::Bytes(_, ColorSpace::Srgb) => format::SRGB,
        Texels::Bytes(_, ColorSpace::Linear) => format::BYTES,
    };
    let full = Mipmap {
        width: texture.width() as usize,
        height: texture.height() as usize,
        format,
        start: 0,
    };
    std::iter::successors(Some(full), |&last| {
        let (width, height) = (last.width / 2, last.height / 2);
        (width.min(height) > 0).then_some(Mipmap { width, height, start: last.end(), ..last })
    })
}

/// Writes `rect` of the texture into `words`, its block, and all that depends on it in coarser levels.
/// `wrote` learns each range of words.
pub fn paint(
    words: &mut [u32],
    texture: &Texture,
    rect: Rect,
    mut wrote: impl FnMut(Range<usize>),
) {
    let span = |start: u32, len: u32| start as usize..(start + len) as usize;
    let (mut columns, mut rows, mut finer) =
        (span(rect.x, rect.width), span(rect.y, rect.height), None::<Mipmap>);
    for level in chain(texture) {
        if finer.is_some() {
            let halved = |span: Range<usize>, side: usize| {
                span.start.saturating_sub(1) / 2..span.end.div_ceil(2).min(side)
            };
            (columns, rows) = (halved(columns, level.width), halved(rows, level.height));
        }
        for y in rows.clone() {
            let texels = y * level.width + columns.start..y * level.width + columns.end;
            let place = level.word(texels.start)..level.word(texels.end);
            match finer {
                None => copy(&mut words[place.clone()], texture.texels(), texels),
                Some(finer)
                    if level.format != format::FLOATS && (finer.width | finer.height) % 2 == 0 =>
                {
                    let (above, own) = words.split_at_mut(place.start);
                    let row = |y: usize| &above[finer.word(y * finer.width + 2 * columns.start)..];
                    halve_bytes(
                        &mut own[..columns.len()],
                        [row(2 * y), row(2 * y + 1)],
                        level.format,
                    );
                }
                Some(finer) => columns.clone().for_each(|x| level.average(words, finer, x, y)),
            }
            wrote(place);
        }
        finer = Some(level);
    }
}

fn copy(words: &mut [u32], source: &Texels, range: Range<usize>) {
    let physical = |value: f32| if value.is_finite() { value.max(0.0) } else { 0.0 };
    match source {
        Texels::Bytes(texels, _) => {
            words
                .iter_mut()
                .zip(&texels[range])
                .for_each(|(word, &texel)| *word = u32::from_le_bytes(texel));
        }
        Texels::Floats(texels) => {
            let values = texels[range].as_flattened();
            words
                .iter_mut()
                .zip(values)
                .for_each(|(word, &value)| *word = physical(value).to_bits());
        }
    }
}

/// The usual case of [`Mipmap::average`], in integers.
fn halve_bytes(out: &mut [u32], [top, bottom]: [&[u32]; 2], format: u32) {
    let squares = top.as_chunks::<2>().0.iter().zip(bottom.as_chunks::<2>().0);
    let squares = out.iter_mut().zip(squares.map(|(&[a, b], &[c, d])| [a, b, c, d]));
    // Every other byte has room for its sum.
    let mean = |[a, b, c, d]: [u32; 4], shift: u32| {
        let part = |word: u32| (word >> shift) & 0x00ff_00ff;
        (((part(a) + part(b) + part(c) + part(d) + 0x0002_0002) >> 2) & 0x00ff_00ff) << shift
    };
    if format == format::BYTES {
        return squares.for_each(|(out, square)| *out = mean(square, 0) | mean(square, 8));
    }
    let (steps, codes) = &*SRGB_STEPS;
    for (out, square @ [a, b, c, d]) in squares {
        let curved = |shift: u32| {
            let step = |word: u32| usize::from(steps[usize::from((word >> shift) as u8)]);
            u32::from(codes[(step(a) + step(b) + step(c) + step(d) + 2) / 4]) << shift
        };
        *out = curved(0) | curved(8) | curved(16) | (mean(square, 8) & 0xff00_0000);
    }
}

impl Mipmap {
    /// The quad after its last.
    pub fn end(self) -> usize {
        self.word(self.width * self.height).div_ceil(4)
    }

    fn word(self, texel: usize) -> usize {
        4 * self.start + texel * if self.format == format::FLOATS { 4 } else { 1 }
    }

    /// Makes a texel the mean, in linear light, of exactly the area that it covers.
    fn average(self, words: &mut [u32], finer: Self, x: usize, y: usize) {
        // A texel of an odd side covers parts of three.
        let taps = |i: usize, full: usize| {
            let odd = || [full / 2 - i, full / 2, i + 1].map(|share| share as f32 / full as f32);
            (2 * i..)
                .zip(if full.is_multiple_of(2) { [0.5, 0.5, 0.0] } else { odd() })
                .take(2 + full % 2)
        };
        let mut sum = Vec4::ZERO;
        for (row, down) in taps(y, finer.height) {
            for (column, across) in taps(x, finer.width) {
                sum += down * across * finer.read(words, row * finer.width + column);
            }
        }
        self.write(words, y * self.width + x, sum);
    }

    fn read(self, words: &[u32], texel: usize) -> Vec4 {
        let words = &words[self.word(texel)..];
        let bytes = words[0].to_le_bytes();
        let curved = |channel: usize| LINEAR_FROM_SRGB[usize::from(bytes[channel])];
        match self.format {
            format::FLOATS => Vec4::from_slice(bytemuck::cast_slice(words)),
            format::SRGB => Vec4::new(curved(0), curved(1), curved(2), f32::from(bytes[3]) / 255.0),
            _ => Vec4::from(bytes.map(f32::from)) / 255.0,
        }
    }

    fn write(self, words: &mut [u32], texel: usize, linear: Vec4) {
        let words = &mut words[self.word(texel)..];
        let curved = |value: f32| encode_srgb(Float::<Scalar>::of(value)).get();
        let code = match self.format {
            format::FLOATS => return linear.write_to_slice(bytemuck::cast_slice_mut(words)),
            format::SRGB => linear.truncate().map(curved).extend(linear.w),
            _ => linear,
        };
        words[0] = u32::from_le_bytes((code * 255.0 + 0.5).to_array().map(|value| value as u8));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn painted(texture: &Texture) -> Vec<u32> {
        let mut words = vec![0; 4 * chain(texture).last().unwrap().end()];
        paint(&mut words, texture, Rect::sized(texture.width(), texture.height()), drop);
        words
    }

    fn patterned() -> Texture {
        let texels = (0..15 * 10).map(|i| [(i * i % 11) as f32; 4]).collect();
        Texture::new(15, 10, Texels::Floats(texels)).unwrap()
    }

    #[test]
    fn mipmaps_of_odd_sides_keep_the_mean() {
        let (texture, words) = (patterned(), painted(&patterned()));
        let mean = |level: Mipmap| {
            let count = level.width * level.height;
            (0..count).map(|texel| level.read(&words, texel).x).sum::<f32>() / count as f32
        };
        assert!(chain(&texture).map(|m| (m.width, m.height)).eq([
            (15, 10),
            (7, 5),
            (3, 2),
            (1, 1)
        ]));
        let means: Vec<_> = chain(&texture).map(mean).collect();
        assert!(means.iter().all(|mean| (mean - means[0]).abs() < 1e-5), "{means:?}");
    }

    #[test]
    fn a_rectangle_reaches_every_texel_that_depends_on_it() {
        let (mut texture, mut words) = (patterned(), painted(&patterned()));
        for (x, y) in (0..14).flat_map(|x| (0..10).map(move |y| (x, y))) {
            let rect = Rect { x, y, width: 2, height: 1 };
            texture.write_floats(rect, &[[(x * y) as f32; 4]; 2]).unwrap();
            paint(&mut words, &texture, rect, drop);
            assert_eq!(words, painted(&texture));
        }
    }

    #[test]
    fn bytes_are_halved_as_floats_would_be() {
        for space in [ColorSpace::Srgb, ColorSpace::Linear] {
            let texels =
                (0..64 * 64u32).map(|i| i.wrapping_mul(0x9e37_79b9).to_le_bytes()).collect();
            let texture = Texture::new(64, 64, Texels::Bytes(texels, space)).unwrap();
            let (quick, levels) = (painted(&texture), Vec::from_iter(chain(&texture)));
            let mut exact = quick.clone();
            (0..32 * 32).for_each(|i| levels[1].average(&mut exact, levels[0], i % 32, i / 32));
            let [quick, exact] =
                [&quick, &exact].map(|words| bytemuck::cast_slice::<u32, u8>(words));
            assert!(quick.iter().zip(exact).all(|(a, &b)| a.abs_diff(b) <= 1));
        }
    }

    #[test]
    fn srgb_texels_are_averaged_as_light() {
        let checks = Texels::Bytes(vec![[0; 4], [255; 4], [255; 4], [0; 4]], ColorSpace::Srgb);
        let [red, _, _, alpha] = painted(&Texture::new(2, 2, checks).unwrap())[4].to_le_bytes();
        assert_eq!((red, alpha), (188, 128));
    }
}
