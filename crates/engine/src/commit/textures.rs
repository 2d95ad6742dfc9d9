//! Packing textures, whole or by rectangle.

use raywright_kernel::material::texture::{FOOTPRINTS, Level};
use raywright_lanes::{Scalar, Uint};
use raywright_scene::{Handle, Mark, Rect, Revision, Scene, Texture};

use super::mipmaps::{self, Mipmap};
use super::records::Slots;
use crate::heap::{Block, Heap};
use crate::workshop::Workshop;

#[derive(Default)]
pub struct Textures {
    packed: Slots<Packed>,
    /// Those that have a table, and no texels yet.
    waiting: Vec<Handle<Texture>>,
}

struct Packed {
    handle: Handle<Texture>,
    mark: Mark,
    /// The table of levels. It stays put when the texture is edited, since materials point to it.
    table: Block,
    texels: Block,
}

impl Textures {
    pub fn address(&self, texture: Handle<Texture>) -> u32 {
        self.packed[texture.index()].table.address()
    }

    /// Whether `texture` is the one that was packed in its slot, with at most some texels changed.
    pub fn follows(&self, handle: Handle<Texture>, texture: &Texture) -> bool {
        self.packed
            .get(handle.index())
            .is_some_and(|old| old.handle == handle && texture.changes_since(old.mark).is_some())
    }

    /// Returns whether anything changed. New textures have an address, but wait to be [filled](Self::fill).
    pub fn update(&mut self, shop: &mut Workshop, scene: &Scene, since: Option<Revision>) -> bool {
        let mut changed = false;
        for (handle, texture) in scene.edited_since::<Texture>(since) {
            let (slot, heap) = (self.packed.slot(handle.index()), &mut shop.heap);
            if let Some((texture, old)) = texture.zip(slot.as_mut())
                && let Some(rects) = texture.changes_since(old.mark).map(Vec::from_iter)
                && rects.iter().map(|rect| rect.area()).sum::<usize>() < all_of(texture).area()
            {
                for rect in rects.into_iter().filter(|rect| rect.area() > 0) {
                    repaint(heap, &old.texels, texture, rect);
                    changed = true;
                }
                (old.handle, old.mark) = (handle, texture.mark());
                continue;
            }
            changed = true;
            let table = slot.take().map(|old| {
                heap.free(old.texels);
                old.table
            });
            let Some(texture) = texture else {
                table.into_iter().for_each(|table| heap.free(table));
                continue;
            };
            let table = table.unwrap_or_else(|| heap.allocate(FOOTPRINTS as usize));
            *slot = Some(Packed { handle, mark: texture.mark(), table, texels: Block::default() });
            self.waiting.push(handle);
        }
        changed
    }

    /// Packs the texels of the textures that wait. Done last, that adds nothing to the memory that
    /// building trees takes for a moment.
    pub fn fill(&mut self, shop: &mut Workshop, scene: &Scene) {
        let mut whole = Vec::new();
        for handle in self.waiting.drain(..) {
            let (own, texture) =
                (&mut self.packed[handle.index()], scene.get(handle).expect("it was just seen"));
            own.texels = shop.heap.allocate(mipmaps::chain(texture).last().map_or(0, Mipmap::end));
            write_table(&mut shop.heap, own.table.address(), own.texels.address(), texture);
            whole.push((own.texels.span(), texture));
        }
        whole.sort_unstable_by_key(|(span, _)| span.start);
        shop.rewrite(
            &whole,
            |(span, _)| span.clone(),
            |(_, texture), quads| {
                mipmaps::paint(quads.as_flattened_mut(), texture, all_of(texture), drop);
            },
        );
    }
}

fn all_of(texture: &Texture) -> Rect {
    Rect::sized(texture.width(), texture.height())
}

fn repaint(heap: &mut Heap, block: &Block, texture: &Texture, rect: Rect) {
    let (start, mut rows) = (block.address(), Vec::new());
    mipmaps::paint(heap.unnoted()[start as usize..].as_flattened_mut(), texture, rect, |words| {
        rows.push(words)
    });
    for words in rows {
        heap.note(start + (words.start / 4) as u32..start + words.end.div_ceil(4) as u32);
    }
}

fn write_table(heap: &mut Heap, table: u32, texels: u32, texture: &Texture) {
    for entry in 0..FOOTPRINTS {
        let is_fine =
            |mipmap: &Mipmap| mipmap.start == 0 || mipmap.width.min(mipmap.height) >= 1 << entry;
        let mipmap = mipmaps::chain(texture).take_while(is_fine).last().expect("the first is fine");
        let level: Level<Scalar> = Level {
            texels: Uint::of(texels + mipmap.start as u32),
            width: Uint::of(mipmap.width as u32),
            height: Uint::of(mipmap.height as u32),
            format: Uint::of(mipmap.format),
        };
        heap.write_value(table + entry, level);
    }
}
