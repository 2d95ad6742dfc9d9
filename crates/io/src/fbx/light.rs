//! Converts FBX's lights, which have no units, so that pixels come out as in the program they are from.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;
use raywright_scene::{Light, LightShape};
use ufbx::{LightDecay, LightType};

use super::{affine, is_from_blender, number, place, vector};
use crate::warnings::Warnings;

pub(super) fn convert(
    file: &ufbx::Scene,
    own: &ufbx::Light,
    node: &ufbx::Node,
    warnings: &mut Warnings,
) -> Light {
    let mut warn = |what| warnings.add(format_args!("{}: {what}", place("light", &node.element)));
    let half = |degrees: f64| (degrees.to_radians() as f32 / 2.0).clamp(0.0, PI);
    let outer = half(own.outer_angle);
    let shape = match own.type_ {
        LightType::Directional => LightShape::Sun { angle: 0.0 },
        LightType::Spot => LightShape::Sphere {
            radius: 0.0,
            cone: Some([half(own.inner_angle).min(outer), outer]),
        },
        LightType::Area => {
            warn("an area light has no size in FBX, and becomes a wide spot");
            LightShape::Sphere { radius: 0.0, cone: Some([0.0, FRAC_PI_2]) }
        }
        LightType::Point => LightShape::Sphere { radius: 0.0, cone: None },
        LightType::Volume => {
            warn("a volume light becomes a point");
            LightShape::Sphere { radius: 0.0, cone: None }
        }
    };
    let per_unit = match (is_from_blender(file), own.type_) {
        // Blender writes a sun's irradiance, and the power of other lights.
        (true, LightType::Directional) => 1.0,
        (true, LightType::Area) => 1.0 / PI,
        (true, _) => 1.0 / (4.0 * PI),
        // Elsewhere an intensity of 1 makes a white surface white.
        (false, LightType::Directional) => PI,
        (false, _) => {
            if own.decay != LightDecay::Quadratic {
                warn(
                    "it fades with the square of the distance, and has its brightness at the origin",
                );
            }
            let unit = file.settings.unit_meters as f32;
            let start =
                number(&own.element, "DecayStart").filter(|&own| own > 0.0).unwrap_or(1.0) * unit;
            let distance = (affine(&node.node_to_world).translation.length() as f32).max(start);
            PI * distance * distance * (start / distance).powi(own.decay as i32)
        }
    };
    let (color, intensity) = (vector(own.color).as_vec3(), own.intensity as f32 * per_unit);
    if intensity < 0.0 || color.min_element() < 0.0 {
        warn("negative light is left out");
    }
    Light { color: color.max(Vec3::ZERO), ..Light::new(shape, intensity.max(0.0)) }
}
