//! Labelled rows. Each says whether the user changed its value, and else leaves that exactly alone.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{Align, ComboBox, DragValue, Label, Layout, Slider, SliderClamping, Ui, vec2};
use raywright::scene::glam::Vec3;

const LABEL_WIDTH: f32 = 112.0;

pub const UNIT: RangeInclusive<f64> = 0.0..=1.0;
pub const NON_NEGATIVE: RangeInclusive<f64> = 0.0..=1e30;
pub const POSITIVE: RangeInclusive<f64> = 1e-6..=1e30;
pub const ANY: RangeInclusive<f64> = -1e30..=1e30;

pub fn row<R>(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui) -> R) -> R {
    let add_both = |ui: &mut Ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(Label::new(label).truncate());
        });
        add(ui)
    };
    ui.horizontal(add_both).inner
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.strong(text);
}

pub fn slider(ui: &mut Ui, label: &str, value: &mut f32, range: RangeInclusive<f32>) -> bool {
    let slider = Slider::new(value, range).clamping(SliderClamping::Edits);
    row(ui, label, |ui| ui.add(slider).changed())
}

/// Without a `speed` for each point of a drag, a value changes in proportion to itself.
pub fn numbers<T: Numeric>(
    ui: &mut Ui,
    label: &str,
    values: &mut [T],
    range: RangeInclusive<f64>,
    speed: Option<f64>,
) -> bool {
    row(ui, label, |ui| {
        let least = if T::INTEGRAL { 0.1 } else { 0.002 };
        values.iter_mut().fold(false, |changed, value| {
            let speed = speed.unwrap_or((0.01 * value.to_f64().abs()).max(least));
            let drag = DragValue::new(value).speed(speed).range(range.clone());
            let drag = drag.clamp_existing_to_range(false).update_while_editing(false);
            ui.add(if T::INTEGRAL { drag } else { drag.max_decimals(4) }).changed() | changed
        })
    })
}

pub fn number<T: Numeric>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    range: RangeInclusive<f64>,
) -> bool {
    numbers(ui, label, std::slice::from_mut(value), range, None)
}

/// Shows radians in degrees.
pub fn angle(ui: &mut Ui, label: &str, radians: &mut f32, range: RangeInclusive<f32>) -> bool {
    let mut degrees = radians.to_degrees();
    slider(ui, label, &mut degrees, range).then(|| *radians = degrees.to_radians()).is_some()
}

/// A linear colour. One that is brighter than white keeps its brightness.
pub fn colour(ui: &mut Ui, label: &str, value: &mut Vec3) -> bool {
    let scale = value.max_element().max(1.0);
    let mut rgb = (*value / scale).to_array();
    let changed = row(ui, label, |ui| ui.color_edit_button_rgb(&mut rgb).changed());
    // An open picker takes the rounding of its own conversions for a change.
    let changed = changed && !Vec3::from(rgb).abs_diff_eq(*value / scale, 1e-5);
    changed.then(|| *value = Vec3::from(rgb).clamp(Vec3::ZERO, Vec3::ONE) * scale).is_some()
}

pub fn switch(ui: &mut Ui, label: &str, value: &mut bool) -> bool {
    row(ui, label, |ui| ui.checkbox(value, "").changed())
}

pub fn choice<T: PartialEq + Copy>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    options: &[(impl AsRef<str>, T)],
) -> bool {
    row(ui, label, |ui| menu(ui, label, value, options))
}

pub fn menu<T: PartialEq + Copy>(
    ui: &mut Ui,
    id: &str,
    value: &mut T,
    options: &[(impl AsRef<str>, T)],
) -> bool {
    let old = *value;
    let name = options.iter().find(|own| own.1 == old).map_or("", |own| own.0.as_ref());
    let menu = ComboBox::from_id_salt(id).selected_text(name).width(150.0).height(400.0).truncate();
    menu.show_ui(ui, |ui| {
        for (name, option) in options {
            ui.selectable_value(value, *option, name.as_ref());
        }
    });
    *value != old
}
