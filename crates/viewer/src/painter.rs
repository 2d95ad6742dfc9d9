//! Rasterises the controls' triangles.

use std::collections::HashMap;
use std::ops::Range;

use egui::epaint::{Primitive, Vertex};
use egui::{ClippedPrimitive, ColorImage, ImageData, TextureId, TexturesDelta};
use raywright::scene::glam::Vec4;

use crate::canvas::{Canvas, covered, over, times};

#[derive(Default)]
pub struct Painter {
    textures: HashMap<TextureId, ColorImage>,
}

impl Painter {
    pub fn paint(
        &mut self,
        canvas: &mut Canvas<'_>,
        primitives: &[ClippedPrimitive],
        changes: TexturesDelta,
        pixels_per_point: f32,
    ) {
        for (id, change) in changes.set {
            let ImageData::Color(patch) = change.image;
            match change.pos.zip(self.textures.get_mut(&id)) {
                Some(([x, y], whole)) => {
                    for (row, texels) in patch.pixels.chunks(patch.width().max(1)).enumerate() {
                        let start = (y + row) * whole.width() + x;
                        whole.pixels[start..][..texels.len()].copy_from_slice(texels);
                    }
                }
                None => _ = self.textures.insert(id, ColorImage::clone(&patch)),
            }
        }
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some(texture) = self.textures.get(&mesh.texture_id) else { continue };
            let clip = canvas.clip(*clip_rect * pixels_per_point);
            for corners in mesh.indices.as_chunks::<3>().0 {
                let corners = corners.map(|index| mesh.vertices[index as usize]);
                let corners = corners.map(|own| Vertex { pos: own.pos * pixels_per_point, ..own });
                fill(canvas, corners, texture, &clip);
            }
        }
        self.textures.retain(|id, _| !changes.free.contains(id));
    }
}

/// Glyphs lie on whole pixels, so the nearest texel is the right one.
fn fill(
    canvas: &mut Canvas<'_>,
    mut corners: [Vertex; 3],
    texture: &ColorImage,
    [columns, rows]: &[Range<usize>; 2],
) {
    corners.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
    let [a, b, c] = corners;
    let (to_b, to_c) = (b.pos - a.pos, c.pos - a.pos);
    let area = to_b.x * to_c.y - to_b.y * to_c.x;
    if !area.is_normal() {
        return;
    }
    let colours = corners.map(|own| Vec4::from(own.color.to_array().map(f32::from)));
    let shade = |x: f32, y: f32| {
        let offset = egui::pos2(x, y) - a.pos;
        let u = (offset.x * to_c.y - offset.y * to_c.x) / area;
        let v = (to_b.x * offset.y - to_b.y * offset.x) / area;
        let colour = colours[0] * (1.0 - u - v) + colours[1] * u + colours[2] * v + 0.5;
        let uv = a.uv + (b.uv - a.uv) * u + (c.uv - a.uv) * v;
        let texel = |at: f32, side: usize| ((at * side as f32) as usize).min(side - 1);
        let texel = texture[(texel(uv.x, texture.width()), texel(uv.y, texture.height()))];
        std::array::from_fn(|i| times(colour[i] as u8, texel[i]))
    };
    let is_flat = [b, c].iter().all(|own| (own.color, own.uv) == (a.color, a.uv));
    let flat: Option<[u8; 4]> = is_flat.then(|| shade(a.pos.x, a.pos.y));
    for row in covered(a.pos.y, c.pos.y, rows) {
        let y = row as f32 + 0.5;
        let cross = |top: Vertex, end: Vertex| {
            top.pos.x + (end.pos.x - top.pos.x) * (y - top.pos.y) / (end.pos.y - top.pos.y)
        };
        let (long, short) = (cross(a, c), if y < b.pos.y { cross(a, b) } else { cross(b, c) });
        let span = covered(long.min(short), long.max(short), columns);
        let line = &mut canvas.pixels[row * canvas.width..][span.clone()];
        match flat {
            Some(colour @ [.., 255]) => line.fill(over(colour, 0)),
            Some(colour) => line.iter_mut().for_each(|pixel| *pixel = over(colour, *pixel)),
            None => {
                for (pixel, x) in line.iter_mut().zip(span) {
                    *pixel = over(shade(x as f32 + 0.5, y), *pixel);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use egui::epaint::ImageDelta;
    use egui::{Color32, Mesh, Rect, TextureOptions, pos2};

    use super::*;

    #[test]
    fn a_clipped_rectangle_covers_each_of_its_pixels_once() {
        let mut mesh = Mesh::default();
        let area = Rect::from_min_max(pos2(-3.0, 1.0), pos2(3.0, 7.0));
        mesh.add_colored_rect(area, Color32::from_rgba_premultiplied(100, 0, 0, 100));
        let white =
            ImageDelta::full(ColorImage::filled([1, 1], Color32::WHITE), TextureOptions::NEAREST);
        let changes = TexturesDelta { set: vec![(TextureId::default(), white)], free: Vec::new() };
        let clip_rect = Rect::from_min_max(pos2(-9.0, -9.0), pos2(99.0, 3.0));
        let primitives = [ClippedPrimitive { clip_rect, primitive: Primitive::Mesh(mesh) }];
        let mut pixels = [0xff; 64];
        Painter::default().paint(
            &mut Canvas { width: 8, pixels: &mut pixels },
            &primitives,
            changes,
            2.0,
        );
        for (i, pixel) in pixels.into_iter().enumerate() {
            let is_inside = i % 8 < 6 && (2..6).contains(&(i / 8));
            assert_eq!(pixel, if is_inside { 0x0064_009b } else { 0xff }, "pixel {i}");
        }
    }
}
