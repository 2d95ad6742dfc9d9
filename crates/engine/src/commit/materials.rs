//! Packing materials.

use glam::Vec3;
use raywright_kernel::context::Features;
use raywright_kernel::material::texture::{Map, wrap};
use raywright_kernel::material::{self as packed, Parameters, flags, slot};
use raywright_kernel::math::{Rgb, Vec2};
use raywright_lanes::{Float, Mask, Quad, Scalar, Uint, Value, pack};
use raywright_scene::{
    AlphaMode, Filter, Handle, Material, Revision, Scene, Slot, TextureMap, UvSet, Wrap,
};

use super::Slots;
use super::textures::Textures;
use crate::heap::{Block, Heap};

#[derive(Default)]
pub struct Materials(Slots<Packed>);

struct Packed {
    /// It has room for every map, so that it stays put when the material is edited.
    block: Block,
    features: Features,
    emits: bool,
}

/// What else an edit of materials makes stale.
#[derive(Default)]
pub struct Changes {
    /// Some material began or ceased to let rays through.
    pub coverage: bool,
    /// Some material that emits, or did, was edited.
    pub emission: bool,
}

impl Materials {
    pub fn address(&self, material: Handle<Material>) -> u32 {
        self.0.get(material).block.address()
    }

    pub fn is_cutout(&self, material: Handle<Material>) -> bool {
        self.0.get(material).features.cutouts
    }

    pub fn features(&self) -> Features {
        self.0.iter().fold(Features::default(), |all, Packed { features: own, .. }| Features {
            textures: all.textures || own.textures,
            cutouts: all.cutouts || own.cutouts,
            transmission: all.transmission || own.transmission,
        })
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
            let slot = self.0.slot(handle);
            let Some(material) = material else {
                slot.take().into_iter().for_each(|old| heap.free(old.block));
                continue;
            };
            let features = Features {
                textures: !material.maps.is_empty(),
                cutouts: material.alpha_mode != AlphaMode::Opaque,
                transmission: material.transmission_weight > 0.0,
            };
            let block = match slot.take() {
                Some(old) => {
                    changes.coverage |= old.features.cutouts != features.cutouts;
                    changes.emission |= old.emits || material.emits();
                    old.block
                }
                None => heap.allocate(packed::Material::<Scalar>::CAPACITY as usize),
            };
            heap.write(block.address(), &quads(material, textures));
            *slot = Some(Packed { block, features, emits: material.emits() });
        }
        changes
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
        (material.emits_both_sides, flags::EMITS_BOTH_SIDES),
        (material.thin_walled, flags::THIN_WALLED),
        (material.base_tints_transmission, flags::BASE_TINTS_TRANSMISSION),
        (material.maps.contains_key(&Slot::Opacity), flags::OPACITY_MAP),
        (material.maps.contains_key(&Slot::Emission), flags::EMISSION_MAP),
        (absorbs, flags::ABSORBS),
    ];
    let record = packed::Material::<Scalar> {
        parameters: Parameters {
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
        },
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
    // Light sampling reads emission at full size, and hits must agree with it.
    let footprint_scale = if target == Slot::Emission {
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
