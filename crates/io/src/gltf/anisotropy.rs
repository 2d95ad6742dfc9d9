//! From glTF's anisotropy, which roughens one direction, to OpenPBR's, which keeps the mean roughness.

use raywright_scene::{
    Channel, ColorSpace, Material, Scene, SceneError, Slot, Texels, Texture, TextureMap,
};

const ROUGHNESS: Slot = Slot::SpecularRoughness;
const ANISOTROPY: Slot = Slot::SpecularRoughnessAnisotropy;

/// OpenPBR's roughness and anisotropy for the lobe that has glTF's roughness and strength.
fn equivalent(roughness: f32, strength: f32) -> [f32; 2] {
    let across = roughness * roughness;
    let along = across + (1.0 - across) * strength * strength;
    let anisotropy = if along > 0.0 { 1.0 - across / along } else { 0.0 };
    [((along * along + across * across) / 2.0).powf(0.25).min(1.0), anisotropy]
}

/// Converts a material that holds glTF's roughness and strength. The conversion is not linear, so
/// their textures are baked into a new one. Gives whether the strength's had to be dropped.
pub(super) fn convert(material: &mut Material, scene: &mut Scene) -> Result<bool, SceneError> {
    let factors = [material.specular_roughness, material.specular_roughness_anisotropy];
    if factors[1] == 0.0 {
        return Ok(false);
    }
    let mut maps = [ROUGHNESS, ANISOTROPY].map(|slot| material.maps.remove(&slot));
    let is_apart =
        matches!(maps, [Some(a), Some(b)] if (a.uv_set, a.transform) != (b.uv_set, b.transform));
    if is_apart {
        maps[1] = None;
    }
    let mut converted = equivalent(factors[0], factors[1]);
    if let Some(layout) = maps[0].or(maps[1]) {
        let baked = bake(scene, factors, maps)?;
        let texture = scene.add(baked);
        material.maps.insert(ROUGHNESS, TextureMap { texture, channel: Channel::R, ..layout });
        material.maps.insert(ANISOTROPY, TextureMap { texture, channel: Channel::G, ..layout });
        converted = [1.0; 2];
    }
    [material.specular_roughness, material.specular_roughness_anisotropy] = converted;
    Ok(is_apart)
}

fn bake(
    scene: &Scene,
    factors: [f32; 2],
    maps: [Option<TextureMap>; 2],
) -> Result<Texture, SceneError> {
    let source = |map: Option<TextureMap>| {
        map.map(|map| scene.get(map.texture).map(|texture| (texture, map.channel))).transpose()
    };
    let sources = [source(maps[0])?, source(maps[1])?];
    let largest = sources.iter().flatten().map(|(texture, _)| (texture.width(), texture.height()));
    let (width, height) = largest.max_by_key(|(width, height)| width * height).unwrap_or((1, 1));
    let texels = (0..width * height).map(|index| {
        let [roughness, strength] = sources.map(|source| {
            let Some((texture, channel)) = source else { return 1.0 };
            let x = index % width * texture.width() / width;
            let at = (index / width * texture.height() / height * texture.width() + x) as usize;
            match texture.texels() {
                Texels::Bytes(texels, _) => f32::from(texels[at][channel as usize]) / 255.0,
                Texels::Floats(texels) => texels[at][channel as usize],
            }
        });
        let [red, green] = equivalent(roughness * factors[0], strength * factors[1])
            .map(|value| (value * 255.0).round() as u8);
        [red, green, 0, u8::MAX]
    });
    Texture::new(width, height, Texels::Bytes(texels.collect(), ColorSpace::Linear))
}
