//! From a material to the records that the kernel reads.

use glam::Vec3;
use raywright_kernel::bsdf::film::Film;
use raywright_kernel::context::Features;
use raywright_kernel::material::texture::{Map, reading, wrap};
use raywright_kernel::material::{self as packed, Layered, Layers, Parameters, Textured, flags};
use raywright_kernel::math::{self, Rgb, Vec2};
use raywright_kernel::medium::Medium;
use raywright_lanes::{Float, Mask, Quad, Scalar, Uint, Value, pack, words};
use raywright_scene::{AlphaMode, Filter, Material, Slot, TextureMap, UvSet, Wrap};

use super::textures::Textures;

fn lets_light_through(material: &Material) -> bool {
    material.transmission_weight + material.subsurface_weight > 0.0 && !material.unlit
}

fn is_solid(material: &Material) -> bool {
    lets_light_through(material) && !material.thin_walled
}

fn hides_back(material: &Material) -> bool {
    material.hides_back && !is_solid(material)
}

/// A solid holds one medium: that of the larger part.
fn holds_subsurface(material: &Material) -> bool {
    is_solid(material)
        && (1.0 - material.transmission_weight) * material.subsurface_weight
            > material.transmission_weight
}

fn is_layered(m: &Material) -> bool {
    let extras = m.base_diffuse_roughness
        + m.specular_roughness_anisotropy
        + m.subsurface_weight
        + m.coat_weight
        + m.fuzz_weight
        + m.thin_film_weight;
    // The tables for glass hold only for its own reflectance.
    let has_other_reflectance =
        m.specular_weight != 1.0 || m.maps.contains_key(&Slot::SpecularWeight);
    !m.unlit
        && (extras > 0.0
            || (is_solid(m) && (has_other_reflectance || m.transmission_dispersion_scale > 0.0)))
}

pub fn features(material: &Material) -> Features {
    Features {
        textures: !material.maps.is_empty(),
        cutouts: material.coverage() != AlphaMode::Opaque,
        hidden_backs: hides_back(material),
        transmission: lets_light_through(material),
        layers: is_layered(material),
        media: medium(material).albedo.max_element().get() > 0.0,
        bevels: material.bevel_radius > 0.0,
        catchers: material.catches_shadows,
        ..Features::default()
    }
}

/// What gets out through the coat.
pub fn emission(material: &Material) -> Vec3 {
    material.emission * Vec3::ONE.lerp(material.coat_color, material.coat_weight)
}

/// As in OpenPBR's sections on subsurface and on the translucent base.
fn medium(m: &Material) -> Medium<Scalar> {
    let (mut extinction, mut albedo, mut anisotropy) = (Vec3::ZERO, Vec3::ZERO, 0.0);
    if holds_subsurface(m) {
        anisotropy = m.subsurface_scatter_anisotropy.clamp(-0.99, 0.99);
        // Van de Hulst's inversion, from the colour that results to that of one collision.
        albedo = m.subsurface_color.map(|color| {
            let s = (4.09712 + 4.20863 * color
                - (9.59217 + color * (41.6808 + 17.7126 * color)).sqrt())
            .clamp(0.0, 1.0);
            (1.0 - s * s) / (1.0 - anisotropy * s * s)
        });
        extinction =
            (m.subsurface_radius * m.subsurface_radius_scale).max(Vec3::splat(1e-20)).recip();
    } else if is_solid(m) && m.transmission_depth > 0.0 {
        let absorption =
            m.transmission_color.map(|left| -left.max(1e-30).ln()) - m.transmission_scatter;
        // Where scattering exceeds the extinction, grey absorption is added.
        let total = absorption - absorption.min_element().min(0.0) + m.transmission_scatter;
        albedo = (m.transmission_scatter / total.max(Vec3::splat(1e-30))).min(Vec3::ONE);
        (extinction, anisotropy) =
            (total / m.transmission_depth, m.transmission_scatter_anisotropy);
    }
    Medium {
        extinction: Rgb::of(extinction.min(Vec3::splat(1e20))),
        ior: Float::of(m.specular_ior.clamp(1e-3, 1e3)),
        albedo: Rgb::of(albedo),
        anisotropy: Float::of(anisotropy),
    }
}

fn parameters(m: &Material) -> Parameters<Scalar> {
    let tints_inside = is_solid(m) && m.transmission_depth > 0.0;
    let lit = Parameters {
        base_color: Rgb::of(m.base_color * m.base_weight),
        metalness: Float::of(m.base_metalness),
        specular_color: Rgb::of(m.specular_color),
        specular_weight: Float::of(m.specular_weight),
        transmission_color: Rgb::of(if tints_inside { Vec3::ONE } else { m.transmission_color }),
        transmission: Float::of(m.transmission_weight),
        roughness: Float::of(m.specular_roughness),
        ior: Float::of(0.0),
    };
    Parameters { ior: medium(m).ior, ..Mask::of(!m.unlit).keep(lit) }
}

fn layers(m: &Material) -> Layers<Scalar> {
    let (number, index) = (Float::of, |ior: f32| Float::of(ior.clamp(1e-2, 1e2)));
    let dispersion =
        (m.transmission_dispersion_scale / m.transmission_dispersion_abbe_number).min(1.0);
    Layers {
        diffuse_roughness: number(m.base_diffuse_roughness),
        anisotropy: number(m.specular_roughness_anisotropy),
        rotation: number(m.specular_rotation.clamp(-1e4, 1e4)),
        dispersion: number(if is_solid(m) { dispersion } else { 0.0 }),
        subsurface: number(m.subsurface_weight),
        subsurface_tint: Rgb::of(if holds_subsurface(m) { Vec3::ONE } else { m.subsurface_color }),
        subsurface_forward: number(if holds_subsurface(m) {
            1.0
        } else if m.thin_walled {
            0.5 + 0.5 * m.subsurface_scatter_anisotropy
        } else {
            0.0
        }),
        coat: number(m.coat_weight),
        coat_color: Rgb::of(m.coat_color),
        coat_roughness: number(m.coat_roughness),
        coat_anisotropy: number(m.coat_roughness_anisotropy),
        coat_rotation: number(m.coat_rotation.clamp(-1e4, 1e4)),
        coat_ior: index(m.coat_ior),
        coat_darkening: number(m.coat_darkening),
        coat_normal_scale: number(m.coat_normal_scale),
        fuzz: number(m.fuzz_weight),
        fuzz_color: Rgb::of(m.fuzz_color),
        fuzz_roughness: number(m.fuzz_roughness),
        film: Film {
            weight: number(m.thin_film_weight),
            thickness: number(m.thin_film_thickness),
            ior: index(m.thin_film_ior),
        },
    }
}

pub fn quads(m: &Material, textures: &Textures) -> Vec<Quad> {
    let (alpha_flag, cutoff) = match m.coverage() {
        AlphaMode::Mask { cutoff } => (flags::MASK, cutoff),
        AlphaMode::Blend => (flags::BLEND, 0.0),
        AlphaMode::Opaque | AlphaMode::Auto => (0, 0.0),
    };
    let flags = [
        (m.emits_both_sides || m.unlit, flags::EMITS_BOTH_SIDES),
        (m.thin_walled, flags::THIN_WALLED),
        (m.follows_gltf, flags::FOLLOWS_GLTF),
        (m.maps.contains_key(&Slot::Opacity), flags::OPACITY_MAP),
        (m.maps.contains_key(&Slot::Emission), flags::EMISSION_MAP),
        (is_solid(m), flags::SOLID),
        (lets_light_through(m) && m.thin_walled, flags::TRANSLUCENT),
        (holds_subsurface(m), flags::SUBSURFACE),
        (is_layered(m), flags::LAYERED),
        (m.unlit, flags::UNLIT),
        (hides_back(m), flags::HIDES_BACK),
        (is_solid(m) && m.transmission_dispersion_scale > 0.0, flags::DISPERSIVE),
        (m.catches_shadows, flags::CATCHER),
    ];
    let flags = flags.iter().filter(|(on, _)| *on).fold(alpha_flag, |all, (_, flag)| all | flag);
    let mut maps =
        Vec::from_iter(m.maps.iter().filter_map(|(&slot, own)| Some((target(slot)?, slot, own))));
    maps.sort_by_key(|&(target, slot, _)| (target.is_layer, slot != Slot::Emission));
    let layer_maps = maps.iter().filter(|(target, ..)| target.is_layer).count();
    let record = packed::Material::<Scalar> {
        parameters: parameters(m),
        flags: Uint::of(flags | (u32::from(m.priority) << flags::PRIORITY_SHIFT)),
        maps: Uint::of((maps.len() - layer_maps) as u32),
        emission: Rgb::of(emission(m)),
        normal_scale: Float::of(m.normal_scale),
        opacity: Float::of(m.opacity),
        cutoff: Float::of(cutoff),
        layer_maps: Uint::of(layer_maps as u32),
        bevel_radius: Float::of(m.bevel_radius),
    };
    let mut quads = Vec::new();
    pack(record, &mut quads);
    pack(medium(m), &mut quads);
    pack(layers(m), &mut quads);
    pack(m.maps.get(&Slot::Opacity).map_or(Map::zero(), |own| map(own, textures)), &mut quads);
    for (Target { first, count, .. }, slot, own) in maps {
        let channel = match slot {
            Slot::Emission => reading::LIGHT,
            Slot::Normal | Slot::CoatNormal => reading::NORMAL,
            Slot::Tangent => reading::TANGENT,
            _ if count == 3 && slot != Slot::BaseWeight => reading::WEIGHTS,
            _ => own.channel as u32,
        };
        let mut map = Map {
            target: (Uint::of(first), Uint::of(count)),
            channel: Uint::of(channel),
            ..map(own, textures)
        };
        // Light sampling reads emission at full size, and hits must agree with it. The mean of bumps is a
        // flat mirror, which shines far brighter.
        map.footprint_scale = Mask::of(channel <= reading::WEIGHTS).keep(map.footprint_scale);
        pack(map, &mut quads);
    }
    quads
}

/// The words of `Textured`, or of `Layered`, that a map changes.
#[derive(Clone, Copy)]
struct Target {
    is_layer: bool,
    first: u32,
    count: u32,
}

/// None for the opacity, which traversal reads.
fn target(slot: Slot) -> Option<Target> {
    let (mut base, mut top) = (Textured::<Scalar>::zero(), Layered::<Scalar>::zero());
    let (p, l, one, ones) =
        (&mut base.parameters, &mut top.layers, Float::of(1.0), math::Vec3::one());
    match slot {
        Slot::BaseWeight | Slot::BaseColor => p.base_color = ones,
        Slot::BaseMetalness => p.metalness = one,
        Slot::BaseDiffuseRoughness => l.diffuse_roughness = one,
        Slot::SpecularWeight => p.specular_weight = one,
        Slot::SpecularColor => p.specular_color = ones,
        Slot::SpecularRoughness => p.roughness = one,
        Slot::SpecularRoughnessAnisotropy => l.anisotropy = one,
        Slot::SpecularRotation => l.rotation = one,
        Slot::SpecularIor => p.ior = one,
        Slot::TransmissionWeight => p.transmission = one,
        Slot::TransmissionColor => p.transmission_color = ones,
        Slot::TransmissionDispersionScale => l.dispersion = one,
        Slot::SubsurfaceWeight => l.subsurface = one,
        Slot::SubsurfaceColor => l.subsurface_tint = ones,
        Slot::CoatWeight => l.coat = one,
        Slot::CoatColor => l.coat_color = ones,
        Slot::CoatRoughness => l.coat_roughness = one,
        Slot::CoatRoughnessAnisotropy => l.coat_anisotropy = one,
        Slot::CoatRotation => l.coat_rotation = one,
        Slot::CoatIor => l.coat_ior = one,
        Slot::CoatDarkening => l.coat_darkening = one,
        Slot::FuzzWeight => l.fuzz = one,
        Slot::FuzzColor => l.fuzz_color = ones,
        Slot::FuzzRoughness => l.fuzz_roughness = one,
        Slot::ThinFilmWeight => l.film.weight = one,
        Slot::ThinFilmThickness => l.film.thickness = one,
        Slot::ThinFilmIor => l.film.ior = one,
        Slot::Emission => base.emission = ones,
        Slot::Normal => base.normal = ones,
        Slot::CoatNormal => top.coat_normal = ones,
        Slot::Tangent => top.tangent = ones,
        Slot::Opacity => {}
    }
    [words::<_, 64>(base), words(top)].into_iter().zip([false, true]).find_map(
        |(words, is_layer)| {
            let count = words.iter().filter(|&&word| word != 0).count() as u32;
            Some(Target {
                is_layer,
                first: words.iter().position(|&word| word != 0)? as u32,
                count,
            })
        },
    )
}

/// A map with no target.
pub fn map(map: &TextureMap, textures: &Textures) -> Map<Scalar> {
    let [across, down] = map.wrap.map(|mode| match mode {
        Wrap::Repeat => Uint::of(wrap::REPEAT),
        Wrap::Clamp => Uint::of(wrap::CLAMP),
        Wrap::Mirror => Uint::of(wrap::MIRROR),
    });
    let (linear, origin) = (map.transform.matrix2, map.transform.translation);
    Map {
        transform: (Vec2::of(linear.x_axis), Vec2::of(linear.y_axis), Vec2::of(origin)),
        texture: Uint::of(textures.address(map.texture)),
        target: Value::zero(),
        floor: Float::of(map.floor),
        footprint_scale: Float::of(linear.x_axis.length().min(linear.y_axis.length())),
        wrap: (across, down),
        channel: Uint::of(map.channel as u32),
        second_uv: Mask::of(map.uv_set == UvSet::Second),
        nearest: Mask::of(map.filter == Filter::Nearest),
    }
}
