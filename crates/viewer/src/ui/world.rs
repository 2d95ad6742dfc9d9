//! The tab for the environment, the background and fog.

use egui::Ui;
use raywright::scene::glam::{EulerRot, Quat, Vec3};
use raywright::scene::{Background, Environment, Surroundings};

use super::Controls;
use super::widgets::{
    NON_NEGATIVE, POSITIVE, angle, choice, colour, heading, number, numbers, row, slider,
};
use crate::message::Edit;

impl Controls {
    pub(super) fn world_tab(&mut self, ui: &mut Ui) {
        row(ui, "Environment", |ui| {
            if ui.button("Studio").clicked() {
                self.edit(Edit::Environment(Some(Environment::studio())));
            }
            if ui.button("White").clicked() {
                self.edit(Edit::Environment(Some(Environment::uniform(Vec3::ONE))));
            }
            if ui.button("None").clicked() {
                self.edit(Edit::Environment(None));
            }
        });
        row(ui, "", |ui| ui.weak("Or drop an .hdr or .exr file"));
        let mut own = self.outline.surroundings;
        if edit(ui, &mut own, self.first_background) && own.validate().is_ok() {
            self.outline.surroundings = own;
            self.edit(Edit::Surroundings(own));
        }
    }
}

/// `first` is the file's background, which may be of a kind that cannot be made here.
fn edit(ui: &mut Ui, own: &mut Surroundings, first: Background) -> bool {
    let mut changed = number(ui, "Strength", &mut own.strength, NON_NEGATIVE);
    let (mut turn, tilt, roll) = own.rotation.normalize().to_euler(EulerRot::YXZ);
    if angle(ui, "Rotation", &mut turn, -179.9..=179.9) {
        (own.rotation, changed) = (Quat::from_euler(EulerRot::YXZ, turn, tilt, roll), true);
    }
    changed |= numbers(ui, "Ambient", own.ambient.as_mut(), NON_NEGATIVE, None);

    heading(ui, "Background");
    let mut kinds = vec![
        ("environment", Background::Environment),
        ("colour", Background::Color(Vec3::splat(0.18))),
        ("transparent", Background::Transparent),
    ];
    match first {
        Background::Picture(_) => kinds.push(("picture", first)),
        Background::Ground { .. } => kinds.push(("ground", first)),
        _ => {}
    }
    for (_, kind) in &mut kinds {
        if std::mem::discriminant(kind) == std::mem::discriminant(&own.background) {
            *kind = own.background;
        }
    }
    changed |= choice(ui, "Kind", &mut own.background, &kinds);
    changed |= match &mut own.background {
        Background::Color(value) => colour(ui, "Colour", value),
        Background::Ground { height, radius } => {
            number(ui, "Height", height, POSITIVE) | number(ui, "Radius", radius, POSITIVE)
        }
        _ => false,
    };
    if let Some(fog) = &mut own.fog {
        heading(ui, "Fog");
        changed |= numbers(ui, "Density", fog.density.as_mut(), NON_NEGATIVE, None)
            | colour(ui, "Albedo", &mut fog.albedo)
            | slider(ui, "Anisotropy", &mut fog.anisotropy, -1.0..=1.0)
            | number(ui, "Radius", &mut fog.radius, POSITIVE);
    }
    changed
}
