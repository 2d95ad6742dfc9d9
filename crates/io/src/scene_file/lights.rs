//! `[[lights]]`.

use glam::{DVec2, Vec3};
use raywright_scene::{ColorSpace, Light, LightShape, Sky};

use super::table::{Kind, Table};
use super::{Build, placement};
use crate::error::Fault;
use crate::load_ies;

type Reader = fn(Table) -> Result<LightShape, Fault>;

const KINDS: &[Kind<Reader>] = &[
    ("point", (|table| sphere(table, None), &["radius", "ies"])),
    ("spot", (spot, &["radius", "ies", "inner_angle", "outer_angle"])),
    ("rectangle", (rectangle, &["size", "texture"])),
    (
        "disk",
        (
            |table| Ok(LightShape::Disk { radius: table.need("radius", Table::get)? }),
            &["radius", "texture"],
        ),
    ),
    (
        "sun",
        (
            |table| Ok(LightShape::Sun { angle: table.angle("angle")?.unwrap_or(Sky::SUN_ANGLE) }),
            &["angle"],
        ),
    ),
];

pub(super) fn add(table: Table, build: &mut Build) -> Result<(), Fault> {
    let common = [placement::KEYS, &["color", "intensity", "visible"]];
    let mut light = Light::new(table.kind(&common, KINDS, None)?(table)?, 0.0);
    let mut measured = None;
    if table.has("ies") {
        let profile = table.blame("ies", load_ies(&build.path(table, "ies")?))?;
        (measured, light.texture) =
            (Some(profile.candela), Some(build.draft.scene.add(profile.texture)));
    } else if table.has("texture") {
        light.texture = Some(build.texture(table, "texture", ColorSpace::Srgb)?);
    }
    light.intensity = table.need("intensity", |table, key| Ok(table.get(key)?.or(measured)))?;
    light.color = table.color("color")?.unwrap_or(Vec3::ONE);
    table.set("visible", &mut light.is_visible)?;
    table.blame("", light.validate())?;
    build.draft.scene.add_light(light, placement::transform(table)?);
    Ok(())
}

fn sphere(table: Table, cone: Option<[f32; 2]>) -> Result<LightShape, Fault> {
    Ok(LightShape::Sphere { radius: table.get("radius")?.unwrap_or(0.0), cone })
}

fn spot(table: Table) -> Result<LightShape, Fault> {
    let outer = table.angle("outer_angle")?.unwrap_or(45f32.to_radians());
    sphere(table, Some([table.angle("inner_angle")?.unwrap_or(0.0), outer]))
}

fn rectangle(table: Table) -> Result<LightShape, Fault> {
    Ok(LightShape::Rectangle { size: DVec2::from(table.need("size", Table::spread)?).as_vec2() })
}
