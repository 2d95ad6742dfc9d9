//! Keeping materials packed, and telling what their edits change.

use glam::Vec3;
use raywright_kernel::context::Features;
use raywright_kernel::material as packed;
use raywright_lanes::Scalar;
use raywright_scene::{AlphaMode, Handle, Material, Revision, Scene, Slot, Texture, TextureMap};

use super::recipe;
use super::records::{Slots, Users};
use super::textures::Textures;
use crate::heap::{Block, Heap};

/// Room for more maps, so that a material seldom has to move.
const SPARE_MAPS: u32 = 3;

#[derive(Default)]
pub struct Materials {
    packed: Slots<Packed>,
    by_texture: Users,
    /// How many materials have each of the scene's features.
    feature_counts: Vec<usize>,
}

struct Packed {
    handle: Handle<Material>,
    block: Block,
    features: Features,
    textures: Vec<usize>,
    /// What its lights depend on, if it is one.
    light: Option<(Vec3, bool, AlphaMode)>,
    /// The texture of that light.
    map: Option<TextureMap>,
    /// Whether that, or its texels, have been edited.
    was_remapped: bool,
}

/// What an edit of materials changed.
#[derive(Default)]
pub struct Changes {
    pub any: bool,
    /// Whether lights will be measured by a texture.
    pub reads_texels: bool,
    /// The materials that began or ceased to let rays through, or have another address.
    pub coverage: Vec<usize>,
    /// The materials whose lights changed, and whether other triangles than before may emit.
    pub emission: Vec<(usize, bool)>,
}

impl Materials {
    pub fn address(&self, material: Handle<Material>) -> u32 {
        self.packed[material.index()].block.address()
    }

    pub fn is_cutout(&self, material: Handle<Material>) -> bool {
        self.packed[material.index()].features.cutouts
    }

    pub fn emits(&self, material: Handle<Material>) -> bool {
        self.packed[material.index()].light.is_some()
    }

    pub fn has_emission_map(&self, material: Handle<Material>) -> bool {
        self.packed[material.index()].map.is_some()
    }

    pub fn was_remapped(&self, material: Handle<Material>) -> bool {
        self.packed[material.index()].was_remapped
    }

    /// Whether `edited` is the material that was packed in its slot, and has not become a light.
    pub fn is_as_cheap(&self, handle: Handle<Material>, edited: &Material) -> bool {
        self.packed
            .get(handle.index())
            .is_some_and(|old| old.handle == handle && (old.light.is_some() || !edited.emits()))
    }

    /// The materials that use whatever was committed in the slot of `texture`.
    pub fn using(&self, texture: Handle<Texture>) -> impl Iterator<Item = Handle<Material>> {
        self.by_texture.of(texture.index()).map(|user| self.packed[user].handle)
    }

    pub fn features(&self) -> Features {
        let mut features = Features::default();
        features
            .of_scene()
            .into_iter()
            .zip(&self.feature_counts)
            .for_each(|(on, &count)| *on = count > 0);
        features
    }

    pub fn update(
        &mut self,
        heap: &mut Heap,
        scene: &Scene,
        since: Option<Revision>,
        textures: &Textures,
    ) -> Changes {
        let mut changes = Changes::default();
        for (texture, _) in scene.edited_since::<Texture>(since) {
            for user in self.by_texture.of(texture.index()) {
                let own = &mut self.packed[user];
                if own.map.is_some_and(|map| map.texture == texture)
                    && !std::mem::replace(&mut own.was_remapped, true)
                {
                    changes.emission.push((user, true));
                }
            }
        }
        for (handle, material) in scene.edited_since::<Material>(since) {
            let (index, old) = (handle.index(), self.packed.slot(handle.index()).take());
            if let Some(old) = &old {
                old.textures.iter().for_each(|&texture| self.by_texture.remove(texture, index));
                self.count(old.features, -1);
            }
            let Some(material) = material else {
                changes.any |= old.map(|old| heap.free(old.block)).is_some();
                continue;
            };
            let features = recipe::features(material);
            let map = material.maps.get(&Slot::Emission).copied().filter(|_| material.emits());
            changes.reads_texels |= map.is_some();
            let light = material.emits().then_some((
                recipe::emission(material),
                material.emits_both_sides,
                material.coverage(),
            ));
            let (quads, is_new) = (
                recipe::quads(material, textures),
                old.as_ref().is_none_or(|old| old.handle != handle),
            );
            let mut block = Block::default();
            let mut was_remapped = false;
            if let Some(old) = old {
                let is_switched =
                    old.light.is_some() != light.is_some() || old.map.is_some() != map.is_some();
                was_remapped = !is_new && (old.was_remapped || (!is_switched && old.map != map));
                let rescans = is_switched || was_remapped != old.was_remapped;
                changes
                    .emission
                    .extend((rescans || old.light != light).then_some((index, rescans)));
                changes.coverage.extend(
                    (old.features.cutouts != features.cutouts
                        || old.block.span().len() < quads.len())
                    .then_some(index),
                );
                block = old.block;
            }
            let is_new = is_new || block.span().len() < quads.len();
            if block.span().len() < quads.len() {
                heap.free(block);
                block = heap.allocate(packed::Material::<Scalar>::quads(
                    material.maps.len() as u32 + SPARE_MAPS,
                ) as usize);
            }
            if is_new || !heap.quads()[block.address() as usize..].starts_with(&quads) {
                heap.write(block.address(), &quads);
                changes.any = true;
            }
            let textures: Vec<_> = material.maps.values().map(|map| map.texture.index()).collect();
            textures.iter().for_each(|&texture| self.by_texture.add(texture, index));
            self.count(features, 1);
            *self.packed.slot(index) =
                Some(Packed { handle, block, features, textures, light, map, was_remapped });
        }
        changes
    }

    fn count(&mut self, mut features: Features, step: isize) {
        let features = features.of_scene();
        self.feature_counts.resize(features.len(), 0);
        for (count, _) in self.feature_counts.iter_mut().zip(features).filter(|(_, on)| **on) {
            *count = count.saturating_add_signed(step);
        }
    }
}
