//! Where a model, a shape, a light or the camera stands.

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use raywright_scene::look_at;

use super::table::Table;
use crate::error::Fault;

pub(super) const KEYS: &[&str] = &["position", "rotation", "target"];

/// Scales, if the table may, then turns about X, Y and Z in turn or aims -Z at the target, then moves.
pub(super) fn transform(table: Table) -> Result<DAffine3, Fault> {
    amended(table, table)
}

/// The transform as the shutter closes: what `closing` gives, and else what `table` does.
pub(super) fn closing(table: Table, more_keys: &[&str]) -> Result<Option<DAffine3>, Fault> {
    let Some(closing) = table.table("closing")? else { return Ok(None) };
    closing.allow(&[KEYS, more_keys])?;
    amended(table, closing).map(Some)
}

fn amended<'a>(base: Table<'a>, changes: Table<'a>) -> Result<DAffine3, Fault> {
    let with = |keys: &[&str]| if keys.iter().any(|key| changes.has(key)) { changes } else { base };
    let (position, aim) =
        (with(&["position"]).point("position")?.unwrap_or_default(), with(&["rotation", "target"]));
    aim.at_most_one(&["rotation", "target"])?;
    let pose = match aim.point("target")? {
        Some(target) if target == position => {
            return Err(aim.fault("target", "`target` must differ from `position`"));
        }
        Some(target) => look_at(position, target),
        None => {
            let [x, y, z] = aim.numbers("rotation")?.unwrap_or_default().map(f64::to_radians);
            DAffine3::from_rotation_translation(DQuat::from_euler(EulerRot::ZYX, z, y, x), position)
        }
    };
    Ok(pose
        * DAffine3::from_scale(with(&["scale"]).spread("scale")?.map_or(DVec3::ONE, DVec3::from)))
}
