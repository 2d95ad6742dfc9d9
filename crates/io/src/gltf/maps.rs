//! Works out which image each of a material's slots reads, and how.

use glam::{Affine2, Vec2};
use raywright_scene::{Channel, ColorSpace, Filter, Slot, TextureMap, UvSet, Wrap};

use super::schema::{AlphaMode, Document, Material, Sampler, Texture, TextureInfo};
use crate::error::{At, Fault, refuse};
use crate::picture::TextureSet;
use crate::warnings::Warnings;

const NEAREST: u32 = 9728;
const REPEAT: u32 = 10497;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// A texture map whose image is not decoded yet.
pub(super) struct PlannedMap {
    pub(super) slot: Slot,
    pub(super) image: usize,
    pub(super) space: ColorSpace,
    pub(super) channel: Channel,
    uv_set: UvSet,
    transform: Affine2,
    wrap: [Wrap; 2],
    filter: Filter,
}

impl PlannedMap {
    /// `None` if the image was lost, or if the map would read an alpha that is 1 throughout.
    pub(super) fn with(&self, textures: &TextureSet) -> Option<TextureMap> {
        let &Self { image, space, channel, uv_set, transform, wrap, filter, .. } = self;
        let (texture, has_alpha) = textures.get(image, space)?;
        (channel != Channel::A || has_alpha).then_some(TextureMap {
            texture,
            channel,
            uv_set,
            transform,
            wrap,
            filter,
            floor: 0.0,
        })
    }
}

/// A material's maps, and the numbers of the `TEXCOORD`s that its two sets stand for.
pub(super) fn plan(
    document: &Document,
    material: &Material,
    warnings: &mut Warnings,
) -> Result<(Vec<PlannedMap>, [u32; 2]), Fault> {
    let slots = slots(material);
    let set_of = |info: &TextureInfo| info.extensions.transform.tex_coord.unwrap_or(info.tex_coord);
    let used = Vec::from_iter(slots.iter().filter_map(|slot| slot.1).map(set_of));
    let mut uv_sets = [0, 1];
    for &set in &used {
        if !uv_sets.contains(&set) {
            uv_sets
                .iter_mut()
                .rfind(|own| !used.contains(own))
                .into_iter()
                .for_each(|own| *own = set);
        }
    }
    let mut maps = Vec::new();
    for (slot, info, space, channel) in slots {
        let Some(info) = info else { continue };
        let (texture, place) = document.get::<Texture>(info.index)?;
        // A plain picture beside a KTX2 one is what that was made from.
        let Some(image) =
            texture.extensions.webp.source.or(texture.source).or(texture.extensions.ktx2.source)
        else {
            warnings.add(format_args!("{place} has no image of a known format, and is left out"));
            continue;
        };
        let (change, set) = (&info.extensions.transform, set_of(info));
        let uv_set = match uv_sets.iter().position(|&own| own == set) {
            Some(0) => UvSet::First,
            Some(_) => UvSet::Second,
            None => {
                warnings.add(format_args!(
                    "{place} is left out where TEXCOORD_{set} is a material's third set"
                ));
                continue;
            }
        };
        // The rotation is counter-clockwise in a picture whose second axis points down.
        let transform = Affine2::from_scale_angle_translation(
            change.scale.map_or(Vec2::ONE, Vec2::from),
            -change.rotation,
            change.offset.into(),
        );
        let (wrap, filter) = sampling(document, texture.sampler).at(place)?;
        maps.push(PlannedMap { slot, image, space, channel, uv_set, transform, wrap, filter });
    }
    Ok((maps, uv_sets))
}

fn slots(material: &Material) -> Vec<(Slot, Option<&TextureInfo>, ColorSpace, Channel)> {
    use Channel::{A, B, G, R};
    use ColorSpace::{Linear, Srgb};
    let (pbr, extensions) = (&material.pbr_metallic_roughness, &material.extensions);
    let base = pbr.base_color_texture.as_ref();
    // Alpha is linear in either space, so this shares the base colour's texture.
    let opacity =
        (Slot::Opacity, base.filter(|_| material.alpha_mode != AlphaMode::Opaque), Srgb, A);
    if extensions.unlit.is_some() {
        return vec![(Slot::Emission, base, Srgb, R), opacity];
    }
    let packed = pbr.metallic_roughness_texture.as_ref();
    let (specular, coat) = (&extensions.specular, &extensions.clearcoat);
    let (sheen, film) = (&extensions.sheen, &extensions.iridescence);
    let transmission = extensions.transmission.transmission_texture.as_ref();
    let anisotropy = extensions.anisotropy.anisotropy_texture.as_ref();
    let leaf = &extensions.diffuse_transmission;
    vec![
        (Slot::BaseColor, base, Srgb, R),
        opacity,
        (Slot::BaseMetalness, packed, Linear, B),
        (Slot::SpecularRoughness, packed, Linear, G),
        (Slot::SpecularWeight, specular.specular_texture.as_ref(), Linear, A),
        (Slot::SpecularColor, specular.specular_color_texture.as_ref(), Srgb, R),
        (Slot::SpecularRoughnessAnisotropy, anisotropy, Linear, B),
        (Slot::Tangent, anisotropy, Linear, R),
        (Slot::TransmissionWeight, transmission, Linear, R),
        (Slot::SubsurfaceWeight, leaf.diffuse_transmission_texture.as_ref(), Linear, A),
        (Slot::SubsurfaceColor, leaf.diffuse_transmission_color_texture.as_ref(), Srgb, R),
        (Slot::CoatWeight, coat.clearcoat_texture.as_ref(), Linear, R),
        (Slot::CoatRoughness, coat.clearcoat_roughness_texture.as_ref(), Linear, G),
        (Slot::CoatNormal, coat.clearcoat_normal_texture.as_ref(), Linear, R),
        (Slot::FuzzColor, sheen.sheen_color_texture.as_ref(), Srgb, R),
        (Slot::FuzzRoughness, sheen.sheen_roughness_texture.as_ref(), Srgb, A),
        (Slot::ThinFilmWeight, film.iridescence_texture.as_ref(), Linear, R),
        (Slot::ThinFilmThickness, film.iridescence_thickness_texture.as_ref(), Linear, G),
        (Slot::Emission, material.emissive_texture.as_ref(), Srgb, R),
        (Slot::Normal, material.normal_texture.as_ref(), Linear, R),
    ]
}

fn sampling(document: &Document, sampler: Option<usize>) -> Result<([Wrap; 2], Filter), Fault> {
    let Some(index) = sampler else { return Ok(([Wrap::Repeat; 2], Filter::Linear)) };
    let (sampler, place) = document.get::<Sampler>(index)?;
    let wrap = |code: Option<u32>| match code.unwrap_or(REPEAT) {
        REPEAT => Ok(Wrap::Repeat),
        CLAMP_TO_EDGE => Ok(Wrap::Clamp),
        MIRRORED_REPEAT => Ok(Wrap::Mirror),
        other => refuse!("{place}: {other} is not a wrap mode"),
    };
    let filter = if sampler.mag_filter == Some(NEAREST) { Filter::Nearest } else { Filter::Linear };
    Ok(([wrap(sampler.wrap_s)?, wrap(sampler.wrap_t)?], filter))
}
