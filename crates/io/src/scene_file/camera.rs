//! `[camera]`.

use glam::{DAffine3, DMat3, DVec3};
use raywright_scene::opencv::{Intrinsics, pose_from_extrinsics};
use raywright_scene::{Camera, Handle, Node, Scene};

use super::placement;
use super::table::{Kind, Table};
use crate::error::Fault;

type Reader = fn(Table) -> Result<Camera, Fault>;

const KINDS: &[Kind<Reader>] = &[
    ("perspective", (perspective, &["fov", "f_stop", "focus_distance", "sensor_height"])),
    ("orthographic", (orthographic, &["height"])),
    ("panorama", (|_| Ok(Camera::Panorama), &[])),
    ("opencv", (calibrated, &["fx", "fy", "cx", "cy", "size"])),
];

pub(super) fn add(table: Table, scene: &mut Scene) -> Result<Handle<Node>, Fault> {
    let camera =
        table.kind(&[placement::KEYS, &["extrinsics", "closing"]], KINDS, Some("perspective"))?(
            table,
        )?;
    table.blame("", camera.validate())?;
    let pose = match table.get("extrinsics")? {
        Some(rows) => extrinsics(table, rows)?,
        None => placement::transform(table)?,
    };
    let node = scene.add_camera(camera, pose);
    scene.get_mut(node)?.closing = placement::closing(table, &[])?;
    Ok(node)
}

fn perspective(table: Table) -> Result<Camera, Fault> {
    let degrees: f32 = table.get("fov")?.unwrap_or(40.0);
    if !(degrees > 0.0 && degrees < 180.0) {
        return Err(table.fault("fov", "`fov` must be between 0 and 180 degrees"));
    }
    let yfov = degrees.to_radians();
    let Some(f_stop) = table.get("f_stop")? else {
        return match ["focus_distance", "sensor_height"].into_iter().find(|key| table.has(key)) {
            Some(key) => Err(table.fault(key, format_args!("`{key}` needs an `f_stop`"))),
            None => Ok(Camera::Perspective { yfov }),
        };
    };
    let position = table.point("position")?.unwrap_or_default();
    let to_target = table.point("target")?.map(|target| target.distance(position) as f32);
    let focus_distance =
        table.need("focus_distance", |table, key| Ok(table.get(key)?.or(to_target)))?;
    let sensor_height = table.get("sensor_height")?.unwrap_or(0.024);
    Ok(Camera::ThinLens { yfov, f_stop, focus_distance, sensor_height })
}

fn orthographic(table: Table) -> Result<Camera, Fault> {
    Ok(Camera::Orthographic { half_height: table.need::<f32>("height", Table::get)? / 2.0 })
}

fn calibrated(table: Table) -> Result<Camera, Fault> {
    let [fx, fy, cx, cy] = ["fx", "fy", "cx", "cy"].map(|key| table.need(key, Table::get));
    let [width, height] = table.need("size", Table::get)?;
    Ok(Camera::Calibrated(Intrinsics { fx: fx?, fy: fy?, cx: cx?, cy: cy?, width, height }))
}

fn extrinsics(table: Table, mut rows: Vec<Vec<f64>>) -> Result<DAffine3, Fault> {
    placement::KEYS
        .iter()
        .chain(&["closing"])
        .try_for_each(|key| table.at_most_one(&["extrinsics", key]))?;
    rows.pop_if(|last| last[..] == [0.0, 0.0, 0.0, 1.0]);
    let refuse = |cause| Err(table.fault("extrinsics", format_args!("`extrinsics` must {cause}")));
    if rows.len() != 3 || rows.iter().any(|row| row.len() != 4) {
        return refuse("be three rows of four numbers");
    }
    let [x, y, z, t] = [0, 1, 2, 3].map(|i| DVec3::new(rows[0][i], rows[1][i], rows[2][i]));
    let rotation = DMat3::from_cols(x, y, z);
    let is_rigid = (rotation * rotation.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-2);
    if !(is_rigid && rotation.determinant() > 0.0 && t.is_finite()) {
        return refuse("be a rotation and a translation");
    }
    Ok(pose_from_extrinsics(DAffine3::from_mat3_translation(rotation, t)))
}
