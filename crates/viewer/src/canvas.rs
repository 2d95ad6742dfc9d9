//! The window's pixels. They are drawn on the CPU, so that a window needs no GPU and never waits for one.

use std::ops::Range;

use egui::Rect;

/// The side of the squares behind what is transparent.
const CHECK: usize = 12;

/// sRGB with straight alpha, in rows from the top.
pub struct Image {
    pub size: (u32, u32),
    pub pixels: Vec<[u8; 4]>,
}

/// `0x00RRGGBB`, in rows from the top.
pub struct Canvas<'a> {
    pub width: usize,
    pub pixels: &'a mut [u32],
}

/// Those of `within` whose centres are from `low` up to `high`. So shapes that share an edge share no pixel.
pub fn covered(low: f32, high: f32, within: &Range<usize>) -> Range<usize> {
    let first = |edge: f32| ((edge - 0.5).ceil() as usize).clamp(within.start, within.end);
    first(low)..first(high).max(first(low))
}

/// Premultiplied `colour` on top of `pixel`.
pub fn over(colour: [u8; 4], pixel: u32) -> u32 {
    let [blue, green, red, _] = pixel.to_le_bytes();
    let mix = |top: u8, under: u8| top.saturating_add(times(under, 255 - colour[3]));
    u32::from_le_bytes([mix(colour[2], blue), mix(colour[1], green), mix(colour[0], red), 0])
}

/// The product of two shares of 255.
pub fn times(a: u8, b: u8) -> u8 {
    ((u32::from(a) * u32::from(b) + 127) / 255) as u8
}

impl Canvas<'_> {
    /// The columns and rows that are in `area`.
    pub fn clip(&self, area: Rect) -> [Range<usize>; 2] {
        [
            covered(area.min.x, area.max.x, &(0..self.width)),
            covered(area.min.y, area.max.y, &(0..self.pixels.len() / self.width)),
        ]
    }

    /// Stretches `image` over `area`, bilinearly.
    pub fn show(&mut self, image: &Image, area: Rect) {
        let [columns, rows] = self.clip(area);
        let (width, height) = (image.size.0 as usize, image.size.1 as usize);
        let across = Vec::from_iter(taps(columns.len(), width));
        let mut source = vec![0; width];
        for (y, (upper, lower, weight)) in taps(rows.len(), height).enumerate() {
            let [upper, lower] = [upper, lower].map(|row| &image.pixels[row * width..][..width]);
            for (own, (&upper, &lower)) in source.iter_mut().zip(upper.iter().zip(lower)) {
                *own = blend(u32::from_le_bytes(upper), u32::from_le_bytes(lower), weight);
            }
            let line = &mut self.pixels[(rows.start + y) * self.width..][columns.clone()];
            for (x, (pixel, &(left, right, weight))) in line.iter_mut().zip(&across).enumerate() {
                *pixel = match blend(source[left], source[right], weight).to_le_bytes() {
                    [red, green, blue, 255] => u32::from_le_bytes([blue, green, red, 0]),
                    [red, green, blue, alpha] => over(
                        [red, green, blue, 255].map(|own| times(own, alpha)),
                        [0x0060_6060, 0x0080_8080][(x / CHECK + y / CHECK) % 2],
                    ),
                };
            }
        }
    }
}

/// For each of `count` pixels, the two of `size` that its centre is between, and the second's share of 256.
fn taps(count: usize, size: usize) -> impl Iterator<Item = (usize, usize, u32)> {
    (0..count).map(move |at| {
        let place = ((2 * at + 1) * size * 128 / count).saturating_sub(128);
        (place / 256, (place / 256 + 1).min(size - 1), (place % 256) as u32)
    })
}

/// Mixes four bytes, two at a time.
fn blend(a: u32, b: u32, weight: u32) -> u32 {
    const EVEN: u32 = 0x00ff_00ff;
    let mix = |a: u32, b: u32| (((a & EVEN) * (256 - weight) + (b & EVEN) * weight) >> 8) & EVEN;
    mix(a, b) | (mix(a >> 8, b >> 8) << 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown<const WIDTH: usize>(row: [[u8; 4]; 2]) -> [u32; WIDTH] {
        let (mut pixels, image) = ([0; WIDTH], Image { size: (2, 1), pixels: row.into() });
        Canvas { width: WIDTH, pixels: &mut pixels }.show(&image, Rect::EVERYTHING);
        pixels
    }

    #[test]
    fn a_picture_is_exact_at_its_size_and_smooth_when_enlarged() {
        assert_eq!(shown([[1, 2, 3, 255], [9, 9, 9, 0]]), [0x0001_0203, 0x0060_6060]);
        assert_eq!(shown([[0, 0, 0, 255], [0, 0, 200, 255]]), [0, 50, 150, 200]);
    }
}
