//! Converts glTF's cameras.

use raywright_scene::Camera;

use super::schema::{self, Document};
use crate::error::{At, Fault, refuse};

pub(super) fn convert(document: &Document, index: usize) -> Result<Camera, Fault> {
    let (source, place) = document.get::<schema::Camera>(index)?;
    let camera = match (&source.perspective, &source.orthographic) {
        (Some(lens), None) => Camera::Perspective { yfov: lens.yfov },
        (None, Some(view)) => Camera::Orthographic { half_height: view.ymag },
        _ => refuse!("{place} must be either perspective or orthographic"),
    };
    camera.validate().at(place)?;
    Ok(camera)
}
