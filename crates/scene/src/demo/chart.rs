//! The rows of the chart of materials.

use glam::Vec3;

use crate::Material;

/// The material at a place along a row, from 0 to 1.
type Row = fn(f32) -> Material;

pub(super) const ROWS: [(&str, Row); 8] = [
    ("diffuse", |t| Material {
        base_diffuse_roughness: t,
        ..Material::matte(Vec3::new(0.75, 0.38, 0.22))
    }),
    ("metal", |t| Material {
        specular_color: Vec3::ONE.lerp(Vec3::new(0.2, 0.5, 1.0), t),
        ..Material::metal(Vec3::new(0.95, 0.72, 0.38), 0.05 + 0.4 * t)
    }),
    ("anisotropy", |t| Material {
        specular_roughness_anisotropy: 0.95 * t,
        ..Material::metal(Vec3::splat(0.9), 0.4)
    }),
    ("transmission", transmission),
    ("subsurface", |t| Material {
        subsurface_weight: 1.0,
        subsurface_color: Vec3::new(0.9, 0.62, 0.5),
        subsurface_radius: 0.02 * 25f32.powf(t),
        ..Material::default()
    }),
    ("coat", |t| Material { coat_weight: t, ..Material::metal(Vec3::new(0.7, 0.06, 0.05), 0.55) }),
    ("fuzz", |t| Material {
        fuzz_weight: 1.0,
        fuzz_color: Vec3::new(0.7, 0.75, 1.0),
        fuzz_roughness: 0.15 + 0.85 * t,
        ..Material::matte(Vec3::new(0.03, 0.04, 0.25))
    }),
    ("thin film", |t| Material {
        thin_film_weight: 1.0,
        thin_film_thickness: 0.1 + 0.45 * t,
        thin_film_ior: 1.8,
        ..Material::metal(Vec3::splat(0.35), 0.15)
    }),
];

/// Clear, dispersive and frosted glass, then two depths of absorption and two of scattering.
fn transmission(t: f32) -> Material {
    let clear = Material::glass(1.5, 0.0);
    let filled = |transmission_depth, scatter| Material {
        transmission_color: Vec3::new(0.25, 0.6, 0.45),
        transmission_depth,
        transmission_scatter: Vec3::splat(scatter),
        ..clear.clone()
    };
    match (t * 6.0).round() as u32 {
        0 => clear,
        1 => Material { transmission_dispersion_scale: 2.0, ..clear },
        2 => Material::glass(1.5, 0.3),
        3 => filled(1.5, 0.0),
        4 => filled(0.4, 0.0),
        5 => filled(0.4, 0.5),
        _ => filled(0.08, 0.5),
    }
}
