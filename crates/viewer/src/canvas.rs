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

    /// Stretches `image` over `area`.
    pub fn show(&mut self, image: &Image, area: Rect) {
        let [columns, rows] = self.clip(area);
        let (width, height) = (image.size.0 as usize, image.size.1 as usize);
        let nearest = |at: usize, of: usize, size: usize| (2 * at + 1) * size / (2 * of);
        let sources = Vec::from_iter((0..columns.len()).map(|x| nearest(x, columns.len(), width)));
        for (y, row) in rows.clone().enumerate() {
            let source = &image.pixels[nearest(y, rows.len(), height) * width..][..width];
            let line = &mut self.pixels[row * self.width..][columns.clone()];
            for (x, (pixel, &column)) in line.iter_mut().zip(&sources).enumerate() {
                *pixel = match source[column] {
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
