//! Where a model, a shape, a light or the camera stands.

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use raywright_scene::look_at;

use super::table::Table;
use crate::error::Fault;

pub(super) const KEYS: &[&str] = &["position", "rotation", "target"];

/// Scales, if the table may, then turns about X, Y and Z in turn or aims -Z at the target, then moves.
pub(super) fn transform(table: Table) -> Result<DAffine3, Fault> {
    table.at_most_one(&["rotation", "target"])?;
    let position = table.point("position")?.unwrap_or_default();
    let pose = match table.point("target")? {
        Some(target) if target == position => {
            return Err(table.fault("target", "`target` must differ from `position`"));
        }
        Some(target) => look_at(position, target),
        None => {
            let [x, y, z] = table.numbers("rotation")?.unwrap_or_default().map(f64::to_radians);
            DAffine3::from_rotation_translation(DQuat::from_euler(EulerRot::ZYX, z, y, x), position)
        }
    };
    Ok(pose * DAffine3::from_scale(table.spread("scale")?.map_or(DVec3::ONE, DVec3::from)))
}
