//! Packing materials.

use glam::Vec3;
use raywright_kernel::context::Features;
use raywright_kernel::material::texture::{Map, wrap};
use raywright_kernel::material::{self as packed, Parameters, flags, slot};
use raywright_kernel::math::{Rgb, Vec2};
use raywright_lanes::{Float, Mask, Quad, Scalar, Uint, Value, pack};
use raywright_scene::{
    AlphaMode, Filter, Handle, Material, Revision, Scene, Slot, Texture, TextureMap, UvSet, Wrap,
};

use super::records::{Slots, Users};
use super::textures::Textures;
use crate::heap::{Block, Heap};

#[derive(Default)]
pub struct Materials {
    packed: Slots<Packed>,
    by_texture: Users,
    /// How many materials have each of the scene's features.
    feature_counts: Vec<usize>,
}

struct Packed {
    handle: Handle<Material>,
    /// It has room for every map, so that it stays put when the material is edited.
    block: Block,
    features: Features,
    textures: Vec<usize>,
    /// What its lights depend on, if it is one.
    light: Option<(Vec3, bool, bool, AlphaMode)>,
}

/// What an edit of materials changed.
#[derive(Default)]
pub struct Changes {
    pub any: bool,
    /// The materials that began or ceased to let rays through.
    pub coverage: Vec<usize>,
    /// The materials whose lights changed, and whether they began or ceased to be lights.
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
            let features = Features {
                textures: !material.maps.is_empty(),
                cutouts: material.alpha_mode != AlphaMode::Opaque,
                transmission: material.transmission_weight > 0.0,
                ..Features::default()
            };
            let has_map = material.maps.contains_key(&Slot::Emission);
            let light = material.emits().then_some((
                material.emission,
                material.emits_both_sides,
                has_map,
                material.alpha_mode,
            ));
            let (quads, is_new) = (quads(material, textures), old.is_none());
            let block = old.map(|old| {
                changes
                    .coverage
                    .extend((old.features.cutouts != features.cutouts).then_some(index));
                changes.emission.extend(
                    (old.light != light).then_some((index, old.light.is_some() != light.is_some())),
                );
                old.block
            });
            let block = block
                .unwrap_or_else(|| heap.allocate(packed::Material::<Scalar>::CAPACITY as usize));
            if is_new || !heap.quads()[block.address() as usize..].starts_with(&quads) {
                heap.write(block.address(), &quads);
                changes.any = true;
            }
            let textures: Vec<_> = material.maps.values().map(|map| map.texture.index()).collect();
            textures.iter().for_each(|&texture| self.by_texture.add(texture, index));
            self.count(features, 1);
            *self.packed.slot(index) = Some(Packed { handle, block, features, textures, light });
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

fn quads(material: &Material, textures: &Textures) -> Vec<Quad> {
    let absorbs = material.transmission_depth > 0.0 && !material.thin_walled;
    let halvings = |left: f32| (-left.max(1e-30).log2() / material.transmission_depth).min(1e30);
    let mut maps: Vec<_> =
        material.maps.iter().filter(|&(&slot, _)| slot != Slot::Opacity).collect();
    maps.sort_by_key(|&(&slot, _)| slot != Slot::Emission);
    let (alpha_flag, cutoff) = match material.alpha_mode {
        AlphaMode::Opaque => (0, 0.0),
        AlphaMode::Mask { cutoff } => (flags::MASK, cutoff),
        AlphaMode::Blend => (flags::BLEND, 0.0),
    };
    let flags = [
        (material.emits_both_sides || material.unlit, flags::EMITS_BOTH_SIDES),
        (material.thin_walled, flags::THIN_WALLED),
        (material.base_tints_transmission, flags::BASE_TINTS_TRANSMISSION),
        (material.maps.contains_key(&Slot::Opacity), flags::OPACITY_MAP),
        (material.maps.contains_key(&Slot::Emission), flags::EMISSION_MAP),
        (absorbs, flags::ABSORBS),
        (material.unlit, flags::UNLIT),
    ];
    let record = packed::Material::<Scalar> {
        parameters: Mask::of(!material.unlit).keep(Parameters {
            base_color: Rgb::of(material.base_color),
            metalness: Float::of(material.base_metalness),
            specular_color: Rgb::of(material.specular_color),
            specular_weight: Float::of(material.specular_weight),
            transmission_color: Rgb::of(if absorbs {
                Vec3::ONE
            } else {
                material.transmission_color
            }),
            transmission: Float::of(material.transmission_weight),
            roughness: Float::of(material.specular_roughness),
            ior: Float::of(material.specular_ior.clamp(1e-3, 1e3)),
        }),
        flags: Uint::of(
            flags.iter().filter(|(on, _)| *on).fold(alpha_flag, |all, (_, flag)| all | flag),
        ),
        maps: Uint::of(maps.len() as u32),
        emission: Rgb::of(material.emission),
        normal_scale: Float::of(material.normal_scale),
        absorption: Rgb::of(if absorbs {
            material.transmission_color.map(halvings)
        } else {
            Vec3::ZERO
        }),
        opacity: Float::of(material.opacity),
        cutoff: Float::of(cutoff),
    };
    let mut quads = Vec::new();
    pack(record, &mut quads);
    let opacity = material.maps.get(&Slot::Opacity).map(|own| map(Slot::Opacity, own, textures));
    pack(opacity.unwrap_or(Map::zero()), &mut quads);
    maps.into_iter().for_each(|(&slot, own)| pack(map(slot, own, textures), &mut quads));
    quads
}

fn map(target: Slot, map: &TextureMap, textures: &Textures) -> Map<Scalar> {
    let slot = match target {
        Slot::BaseColor => slot::BASE_COLOR,
        Slot::BaseMetalness => slot::METALNESS,
        Slot::SpecularWeight => slot::SPECULAR_WEIGHT,
        Slot::SpecularColor => slot::SPECULAR_COLOR,
        Slot::SpecularRoughness => slot::ROUGHNESS,
        Slot::TransmissionWeight => slot::TRANSMISSION,
        Slot::Emission => slot::EMISSION,
        Slot::Opacity => slot::OPACITY,
        Slot::Normal => slot::NORMAL,
    };
    let [across, down] = map.wrap.map(|mode| match mode {
        Wrap::Repeat => Uint::of(wrap::REPEAT),
        Wrap::Clamp => Uint::of(wrap::CLAMP),
        Wrap::Mirror => Uint::of(wrap::MIRROR),
    });
    let (linear, origin) = (map.transform.matrix2, map.transform.translation);
    // Light sampling reads emission at full size, and hits must agree with it. The mean of bumps is
    // a flat mirror, which shines far brighter.
    let footprint_scale = if matches!(target, Slot::Emission | Slot::Normal) {
        0.0
    } else {
        linear.x_axis.length().min(linear.y_axis.length())
    };
    Map {
        transform: (Vec2::of(linear.x_axis), Vec2::of(linear.y_axis), Vec2::of(origin)),
        texture: Uint::of(textures.address(map.texture)),
        slot: Uint::of(slot),
        footprint_scale: Float::of(footprint_scale),
        wrap: (across, down),
        channel: Uint::of(map.channel as u32),
        second_uv: Mask::of(map.uv_set == UvSet::Second),
        nearest: Mask::of(map.filter == Filter::Nearest),
    }
}
