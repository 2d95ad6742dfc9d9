//! Converts the lights of `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;
use raywright_scene::{Light, LightShape};

use super::schema::{self, Document, LightKind};
use crate::error::{At, Fault};
use crate::warnings::Warnings;

pub(super) fn convert(
    document: &Document,
    index: usize,
    warnings: &mut Warnings,
) -> Result<Light, Fault> {
    let (source, place) = document.get::<schema::Light>(index)?;
    if source.range.is_some() {
        warnings.add("a light's range is ignored: it fades with the square of the distance");
    }
    let cone = [source.spot.inner_cone_angle, source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4)];
    let shape = match source.kind {
        LightKind::Directional => LightShape::Sun { angle: 0.0 },
        LightKind::Point => LightShape::Sphere { radius: 0.0, cone: None },
        LightKind::Spot => LightShape::Sphere { radius: 0.0, cone: Some(cone) },
    };
    let color = source.color.map_or(Vec3::ONE, Vec3::from);
    let light = Light { color, ..Light::new(shape, source.intensity.unwrap_or(1.0)) };
    light.validate().at(place)?;
    Ok(light)
}
