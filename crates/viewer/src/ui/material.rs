//! An editor for every parameter of a material.

use std::ops::RangeInclusive;

use egui::{CollapsingHeader, Ui};
use raywright::scene::Material;
use raywright::scene::glam::Vec3;

use super::widgets::{ANY, NON_NEGATIVE, POSITIVE, UNIT, colour, numbers, slider, switch};

/// Titles, with what the names of their parameters begin with.
const GROUPS: [(&str, &str); 8] = [
    ("Base", "base_"),
    ("Specular", "specular_"),
    ("Transmission", "transmission_"),
    ("Subsurface", "subsurface_"),
    ("Coat", "coat_"),
    ("Fuzz", "fuzz_"),
    ("Thin film", "thin_film_"),
    ("Emission and more", ""),
];

/// Says whether anything was changed.
pub fn edit(ui: &mut Ui, material: &mut Material) -> bool {
    let group_of = |name: &str| GROUPS.iter().position(|own| name.starts_with(own.1));
    let mut changed = false;
    for (index, (title, prefix)) in GROUPS.into_iter().enumerate() {
        CollapsingHeader::new(title).default_open(index < 2).show_unindented(ui, |ui| {
            for name in Material::PARAMETERS.iter().filter(|name| group_of(name) == Some(index)) {
                let label = name[prefix.len()..].replace('_', " ");
                let Some(values) = material.parameter_mut(name) else { continue };
                changed |= parameter(ui, &label, values, range_of(name));
            }
            if prefix.is_empty() {
                changed |= switch(ui, "thin walled", &mut material.thin_walled)
                    | switch(ui, "unlit", &mut material.unlit)
                    | switch(ui, "emits both sides", &mut material.emits_both_sides)
                    | switch(ui, "catches shadows", &mut material.catches_shadows);
            }
        });
    }
    changed
}

fn parameter(ui: &mut Ui, label: &str, values: &mut [f32], range: RangeInclusive<f64>) -> bool {
    match values {
        [value] if *range.end() == 1.0 => slider(ui, label, value, *range.start() as f32..=1.0),
        [_, _, _] if range == UNIT => {
            let mut own = Vec3::from_slice(values);
            colour(ui, label, &mut own).then(|| own.write_to_slice(values)).is_some()
        }
        _ => numbers(ui, label, values, range, None),
    }
}

/// The widest range whose ends a material accepts, so that no list of ranges is kept twice.
fn range_of(name: &str) -> RangeInclusive<f64> {
    let accepts = |value: f64| {
        let mut material = Material::default();
        material.parameter_mut(name).into_iter().for_each(|own| own.fill(value as f32));
        material.validate().is_ok()
    };
    let mut ranges = [ANY, NON_NEGATIVE, POSITIVE, -1.0..=1.0].into_iter();
    ranges.find(|own| accepts(*own.start()) && accepts(*own.end())).unwrap_or(UNIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_the_material_s_own() {
        let names = [
            "base_color",
            "specular_ior",
            "emission",
            "coat_rotation",
            "subsurface_scatter_anisotropy",
        ];
        assert_eq!(names.map(range_of), [UNIT, POSITIVE, NON_NEGATIVE, ANY, -1.0..=1.0]);
    }

    #[test]
    fn looking_at_a_material_changes_nothing() {
        let original = Material::metal(Vec3::new(0.123_456, 0.7, 0.31), 0.123_456_7);
        let (context, mut material) = (egui::Context::default(), original.clone());
        context.memory_mut(|own| own.set_everything_is_visible(true));
        _ = context.run(egui::RawInput::default(), |context| {
            egui::CentralPanel::default().show(context, |ui| assert!(!edit(ui, &mut material)));
        });
        assert_eq!(material, original);
    }
}
