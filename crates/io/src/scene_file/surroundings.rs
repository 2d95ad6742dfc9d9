//! `[environment]`, `[sky]`, `[background]` and `[fog]`.

use glam::{Quat, Vec3};
use raywright_scene::{Background, ColorSpace, Daylight, Environment, Fog, Scene, Sky};

use super::Build;
use super::table::{Kind, Table};
use crate::error::Fault;
use crate::load_environment;

pub(super) fn set(root: Table, skips_environment: bool, build: &mut Build) -> Result<(), Fault> {
    let check = |table: Table, scene: &Scene| table.blame("", scene.surroundings().validate());
    if let Some(table) = root.table("environment")? {
        // The sky is a picture, which could not be turned or dimmed without its sun.
        if let Some(key) = table.keys().find(|&key| root.has("sky") && key != "ambient") {
            return Err(table.fault(key, format_args!("`{key}` cannot go with a [sky]")));
        }
        environment(table, skips_environment, build)?;
        check(table, &build.draft.scene)?;
    }
    if let Some(table) = root.table("sky")? {
        let Daylight { environment, sun, world_from_sun } = sky(table)?;
        if !skips_environment {
            build.draft.scene.set_environment(Some(environment));
            build.draft.scene.add_light(sun, world_from_sun);
        }
    }
    if let Some(table) = root.table("background")? {
        build.draft.scene.surroundings_mut().background = background(table, build)?;
        check(table, &build.draft.scene)?;
    }
    if let Some(table) = root.table("fog")? {
        build.draft.scene.surroundings_mut().fog = Some(fog(table)?);
        check(table, &build.draft.scene)?;
    }
    Ok(())
}

fn environment(table: Table, skips_picture: bool, build: &mut Build) -> Result<(), Fault> {
    table.allow(&[&["file", "studio", "strength", "rotation", "ambient"]])?;
    table.at_most_one(&["file", "studio"])?;
    let path = table.has("file").then(|| build.path(table, "file")).transpose()?;
    let environment = match (path, table.get("studio")?) {
        _ if skips_picture => None,
        (Some(path), _) => Some(table.blame("file", load_environment(&path))?),
        (None, studio) => (studio == Some(true)).then(Environment::studio),
    };
    build.draft.scene.set_environment(environment);
    let surroundings = build.draft.scene.surroundings_mut();
    surroundings.rotation = Quat::from_rotation_y(table.angle("rotation")?.unwrap_or(0.0));
    surroundings.ambient = table.color("ambient")?.unwrap_or(Vec3::ZERO);
    table.set("strength", &mut surroundings.strength)
}

fn sky(table: Table) -> Result<Daylight, Fault> {
    table.allow(&[&["elevation", "azimuth", "turbidity", "ground"]])?;
    let usual = Sky::default();
    let sky = Sky {
        elevation: table.angle("elevation")?.unwrap_or(usual.elevation),
        azimuth: table.angle("azimuth")?.unwrap_or(usual.azimuth),
        turbidity: table.get("turbidity")?.unwrap_or(usual.turbidity),
        ground: table.color("ground")?.unwrap_or(usual.ground),
    };
    table.blame("", sky.daylight())
}

type Reader = fn(Table, &mut Build) -> Result<Background, Fault>;

const BACKGROUNDS: &[Kind<Reader>] = &[
    ("environment", (|_, _| Ok(Background::Environment), &[])),
    ("transparent", (|_, _| Ok(Background::Transparent), &[])),
    ("color", (|table, _| table.need("color", Table::color).map(Background::Color), &["color"])),
    ("picture", (picture, &["file"])),
    ("ground", (ground, &["height", "radius"])),
];

fn background(table: Table, build: &mut Build) -> Result<Background, Fault> {
    table.kind(&[], BACKGROUNDS, None)?(table, build)
}

fn picture(table: Table, build: &mut Build) -> Result<Background, Fault> {
    build.texture(table, "file", ColorSpace::Srgb).map(Background::Picture)
}

fn ground(table: Table, _: &mut Build) -> Result<Background, Fault> {
    let [height, radius] = ["height", "radius"].map(|key| table.need(key, Table::get));
    Ok(Background::Ground { height: height?, radius: radius? })
}

fn fog(table: Table) -> Result<Fog, Fault> {
    table.allow(&[&["density", "albedo", "anisotropy", "position", "radius"]])?;
    Ok(Fog {
        density: table.need("density", Table::color)?,
        albedo: table.color("albedo")?.unwrap_or(Vec3::ONE),
        anisotropy: table.get("anisotropy")?.unwrap_or(0.0),
        centre: table.point("position")?.unwrap_or_default(),
        radius: table.need("radius", Table::get)?,
    })
}
