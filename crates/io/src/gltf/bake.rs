//! New textures, for the parameters that glTF and OpenPBR do not relate by a factor.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use rayon::prelude::*;
use raywright_scene::{
    Channel, ColorSpace, Handle, Material, Scene, Slot, Texels, Texture, TextureMap,
};

use crate::error::Fault;
use crate::limits;
use crate::picture::linear_from_srgb;

const ROUGHNESS: Slot = Slot::SpecularRoughness;
const ANISOTROPY: Slot = Slot::SpecularRoughnessAnisotropy;

type Sources = [Option<Handle<Texture>>; 2];

#[derive(PartialEq, Eq, Hash)]
enum Formula {
    /// With the bits of the two factors.
    Anisotropy([u32; 2]),
    Tint,
    Reflectance,
}

/// Bakes each texture once, however many materials need it.
#[derive(Default)]
pub(super) struct Bakery {
    baked: HashMap<(Formula, Sources), Handle<Texture>>,
    bytes: usize,
    /// Whether it only counts the bytes, and lets a source stand for what would be baked.
    is_rehearsal: bool,
}

/// OpenPBR's roughness and anisotropy for the lobe that has glTF's roughness and strength.
pub(super) fn equivalent(roughness: f32, strength: f32) -> [f32; 2] {
    let across = roughness * roughness;
    let along = across + (1.0 - across) * strength * strength;
    let anisotropy = if along > 0.0 { 1.0 - across / along } else { 0.0 };
    [((along * along + across * across) / 2.0).powf(0.25).min(1.0), anisotropy]
}

impl Bakery {
    /// One that finds whether the textures are within the limit, before any is allocated.
    pub(super) fn rehearsal() -> Self {
        Self { is_rehearsal: true, ..Self::default() }
    }

    /// Does what a material needs. Gives whether its anisotropy's strength texture had to be dropped.
    pub(super) fn finish(
        &mut self,
        material: &mut Material,
        has_glossiness: bool,
        scene: &mut Scene,
    ) -> Result<bool, Fault> {
        if has_glossiness {
            self.glossiness(material, scene)?;
        }
        self.anisotropy(material, scene)
    }

    /// From glTF's anisotropy, which roughens one direction, to OpenPBR's, which keeps the mean
    /// roughness.
    fn anisotropy(&mut self, material: &mut Material, scene: &mut Scene) -> Result<bool, Fault> {
        let factors = [material.specular_roughness, material.specular_roughness_anisotropy];
        if factors[1] == 0.0 {
            return Ok(false);
        }
        let mut maps = [ROUGHNESS, ANISOTROPY].map(|slot| material.maps.remove(&slot));
        let is_apart = matches!(maps, [Some(a), Some(b)] if (a.uv_set, a.transform) != (b.uv_set, b.transform));
        if is_apart {
            maps[1] = None;
        }
        let mut converted = equivalent(factors[0], factors[1]);
        if let Some(layout) = maps[0].or(maps[1]) {
            let key = (
                Formula::Anisotropy(factors.map(f32::to_bits)),
                maps.map(|map| Some(map?.texture)),
            );
            let channels = maps.map(|map| map.map_or(0, |own| own.channel as usize));
            let texture = self.bake(scene, key, ColorSpace::Linear, |[roughness, strength]| {
                let [red, green] = equivalent(
                    roughness[channels[0]] * factors[0],
                    strength[channels[1]] * factors[1],
                );
                Vec4::new(red, green, 0.0, 1.0)
            })?;
            material.maps.insert(ROUGHNESS, TextureMap { texture, channel: Channel::R, ..layout });
            material.maps.insert(ANISOTROPY, TextureMap { texture, channel: Channel::G, ..layout });
            converted = [1.0; 2];
        }
        [material.specular_roughness, material.specular_roughness_anisotropy] = converted;
        Ok(is_apart)
    }

    /// Parts a specular-glossiness texture, which the material holds as its specular colour, into a tint,
    /// a roughness and a reflectance. Only as a weight does that rise towards the edges.
    fn glossiness(&mut self, material: &mut Material, scene: &mut Scene) -> Result<(), Fault> {
        let Some(&layout) = material.maps.get(&Slot::SpecularColor) else { return Ok(()) };
        let sources = [Some(layout.texture), None];
        let tint =
            self.bake(scene, (Formula::Tint, sources), ColorSpace::Linear, |[texel, _]| {
                let (color, level) = (texel.truncate(), texel.truncate().max_element());
                if level > 0.0 { color / level } else { Vec3::ONE }.extend(1.0 - texel.w)
            })?;
        // A dielectric's 4% needs finer steps than linear bytes have.
        let reflectance =
            self.bake(scene, (Formula::Reflectance, sources), ColorSpace::Srgb, |[texel, _]| {
                Vec3::splat(srgb_from_linear(texel.truncate().max_element())).extend(1.0)
            })?;
        let floor = std::mem::replace(&mut material.specular_roughness, 1.0);
        material.maps.extend([
            (Slot::SpecularColor, TextureMap { texture: tint, ..layout }),
            (ROUGHNESS, TextureMap { texture: tint, channel: Channel::A, floor, ..layout }),
            (Slot::SpecularWeight, TextureMap { texture: reflectance, ..layout }),
        ]);
        Ok(())
    }

    /// A texture as large as the larger source. `code` gets linear texels, and white for no source.
    fn bake(
        &mut self,
        scene: &mut Scene,
        key: (Formula, Sources),
        space: ColorSpace,
        code: impl Fn([Vec4; 2]) -> Vec4 + Sync,
    ) -> Result<Handle<Texture>, Fault> {
        if let Some(&texture) = self.baked.get(&key) {
            return Ok(texture);
        }
        let sources = key.1.map(|source| scene.get(source?).ok());
        let sizes = sources.iter().flatten().map(|own| (own.width(), own.height()));
        let (width, height) = sizes.max_by_key(|(width, height)| width * height).unwrap_or((1, 1));
        self.bytes += 4 * (width * height) as usize;
        limits::TEXTURE_BYTES.check([self.bytes])?;
        if let Some(source) = key.1[0].or(key.1[1]).filter(|_| self.is_rehearsal) {
            self.baked.insert(key, source);
            return Ok(source);
        }
        let curve: [f32; 256] = std::array::from_fn(|byte| linear_from_srgb(byte as f32 / 255.0));
        let read = |texture: &Texture, index: u32| {
            let x = index % width * texture.width() / width;
            let at = (index / width * texture.height() / height * texture.width() + x) as usize;
            match texture.texels() {
                Texels::Floats(texels) => Vec4::from(texels[at]),
                Texels::Bytes(texels, ColorSpace::Linear) => {
                    Vec4::from(texels[at].map(f32::from)) / 255.0
                }
                Texels::Bytes(texels, ColorSpace::Srgb) => {
                    Vec4::from(texels[at].map(|byte| curve[usize::from(byte)]))
                        .with_w(f32::from(texels[at][3]) / 255.0)
                }
            }
        };
        let texels = (0..width * height).into_par_iter().map(|index| {
            let texel =
                code(sources.map(|source| source.map_or(Vec4::ONE, |own| read(own, index))));
            (texel * 255.0 + 0.5).to_array().map(|value| value as u8)
        });
        let texture =
            scene.add(Texture::new(width, height, Texels::Bytes(texels.collect(), space))?);
        self.baked.insert(key, texture);
        Ok(texture)
    }
}

/// The encoding curve of IEC 61966-2-1.
fn srgb_from_linear(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
