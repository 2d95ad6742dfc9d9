//! `[materials.NAME]`: changes to the models' materials, and new ones for shapes.

use glam::{Affine2, DVec2, Vec2};
use raywright_scene::{
    AlphaMode, Channel, ColorSpace, Filter, Material, Slot, TextureMap, UvSet, Wrap,
};

use super::Build;
use super::table::{Table, unknown};
use crate::error::Fault;

const OTHER_KEYS: &[&str] = &[
    "replace",
    "thin_walled",
    "priority",
    "emits_both_sides",
    "hides_back",
    "unlit",
    "displacement",
    "catches_shadows",
    "alpha_mode",
    "alpha_cutoff",
    "textures",
];
const MAP_KEYS: &[&str] = &[
    "file",
    "color_space",
    "channel",
    "uv_set",
    "scale",
    "rotation",
    "offset",
    "wrap",
    "filter",
    "floor",
];

/// `wanted` are the names that shapes ask for.
pub(super) fn apply(
    definitions: Table,
    wanted: &[Option<String>],
    build: &mut Build,
) -> Result<(), Fault> {
    for name in definitions.keys() {
        let table = definitions.need(name, Table::table)?;
        let all = || build.draft.scene.iter::<Material>();
        let mut handles =
            Vec::from_iter(all().filter(|(_, own)| own.name == name).map(|(handle, _)| handle));
        if handles.is_empty() {
            if !wanted.iter().flatten().any(|wanted| wanted == name) {
                let known = all().map(|(_, own)| own.name.as_str()).filter(|name| !name.is_empty());
                let cause = unknown("material", name, known);
                return Err(
                    definitions.fault(name, format_args!("no model or shape uses this: {cause}"))
                );
            }
            handles
                .push(build.draft.scene.add(Material { name: name.into(), ..Material::default() }));
        }
        for handle in handles {
            let material = edited(table, build.draft.scene.get(handle)?.clone(), build)?;
            *build.draft.scene.get_mut(handle)? = material;
        }
    }
    Ok(())
}

fn edited(table: Table, mut material: Material, build: &mut Build) -> Result<Material, Fault> {
    table.allow(&[Material::PARAMETERS, OTHER_KEYS])?;
    if table.get("replace")? == Some(true) {
        material = Material { name: material.name, ..Material::default() };
    }
    if let Some(textures) = table.table("textures")? {
        set_textures(textures, &mut material, build)?;
    }
    for key in table.keys() {
        match material.parameter_mut(key) {
            Some([number]) => table.set(key, number)?,
            Some(color) => table.need(key, Table::color)?.write_to_slice(color),
            None if key == "priority" => table.set(key, &mut material.priority)?,
            None => {}
        }
        table.blame(key, material.validate())?;
    }
    table.set("thin_walled", &mut material.thin_walled)?;
    table.set("hides_back", &mut material.hides_back)?;
    table.set("emits_both_sides", &mut material.emits_both_sides)?;
    table.set("unlit", &mut material.unlit)?;
    table.set("catches_shadows", &mut material.catches_shadows)?;
    set_alpha_mode(table, &mut material)?;
    Ok(material)
}

fn set_alpha_mode(table: Table, material: &mut Material) -> Result<(), Fault> {
    let modes = [
        ("auto", AlphaMode::Auto),
        ("opaque", AlphaMode::Opaque),
        ("mask", AlphaMode::Mask { cutoff: 0.5 }),
        ("blend", AlphaMode::Blend),
    ];
    let sets_opacity =
        table.has("opacity") || table.table("textures")?.is_some_and(|maps| maps.has("opacity"));
    material.alpha_mode = match table.choice("alpha_mode", &modes)? {
        Some(mode) => mode,
        // Most imported materials are opaque, and would ignore the new opacity.
        None if sets_opacity && material.alpha_mode == AlphaMode::Opaque => AlphaMode::Auto,
        None => material.alpha_mode,
    };
    if let AlphaMode::Mask { cutoff } = &mut material.alpha_mode {
        table.set("alpha_cutoff", cutoff)?;
    } else if table.has("alpha_cutoff") {
        return Err(table.fault("alpha_cutoff", "`alpha_cutoff` needs `alpha_mode = \"mask\"`"));
    }
    table.blame("alpha_cutoff", material.validate())
}

fn set_textures(textures: Table, material: &mut Material, build: &mut Build) -> Result<(), Fault> {
    textures.allow(&[&Vec::from_iter(Slot::ALL.iter().map(|(name, _)| *name))])?;
    for &(name, slot) in Slot::ALL.iter().filter(|(name, _)| textures.has(name)) {
        if matches!(textures.get(name), Ok(Some(false))) {
            material.maps.remove(&slot);
            continue;
        }
        // The texture shows as it is, unless the table has a factor too.
        let factor = material.parameter_mut(name).unwrap_or_default();
        factor.fill(1.0);
        let space = if factor.len() == 3 { ColorSpace::Srgb } else { ColorSpace::Linear };
        let map = match textures.table(name) {
            Ok(Some(table)) => map(table, space, build)?,
            _ => TextureMap::new(build.texture(textures, name, space)?),
        };
        material.maps.insert(slot, map);
        textures.blame(name, material.validate())?;
    }
    Ok(())
}

pub(super) fn map(table: Table, usual: ColorSpace, build: &mut Build) -> Result<TextureMap, Fault> {
    table.allow(&[MAP_KEYS])?;
    let spaces = [("srgb", ColorSpace::Srgb), ("linear", ColorSpace::Linear)];
    let channels = [("r", Channel::R), ("g", Channel::G), ("b", Channel::B), ("a", Channel::A)];
    let sets = [("first", UvSet::First), ("second", UvSet::Second)];
    let wraps = [("repeat", Wrap::Repeat), ("clamp", Wrap::Clamp), ("mirror", Wrap::Mirror)];
    let filters = [("linear", Filter::Linear), ("nearest", Filter::Nearest)];
    let pair = |numbers: [f64; 2]| DVec2::from(numbers).as_vec2();
    let space = table.choice("color_space", &spaces)?.unwrap_or(usual);
    let plain = TextureMap::new(build.texture(table, "file", space)?);
    Ok(TextureMap {
        channel: table.choice("channel", &channels)?.unwrap_or(plain.channel),
        uv_set: table.choice("uv_set", &sets)?.unwrap_or(plain.uv_set),
        transform: Affine2::from_scale_angle_translation(
            table.spread("scale")?.map_or(Vec2::ONE, pair),
            -table.angle("rotation")?.unwrap_or(0.0),
            table.numbers("offset")?.map_or(Vec2::ZERO, pair),
        ),
        wrap: table.choice("wrap", &wraps)?.map_or(plain.wrap, |wrap| [wrap; 2]),
        filter: table.choice("filter", &filters)?.unwrap_or(plain.filter),
        floor: table.get("floor")?.unwrap_or(plain.floor),
        ..plain
    })
}
