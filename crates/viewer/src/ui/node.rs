//! The tab that lists the nodes, and edits the selected one and its light.

use egui::Ui;
use raywright::scene::glam::{DAffine3, DQuat, DVec3, EulerRot};
use raywright::scene::{Light, LightShape};

use super::widgets::{
    ANY, NON_NEGATIVE, POSITIVE, angle, choice, colour, heading, number, numbers, switch,
};
use super::{Controls, material};
use crate::message::Edit;

const LIST_ROWS: f32 = 7.0;

/// A transform in a scene file's terms. It is kept between edits, since other angles give the same
/// rotation and a scale of 0 forgets it.
#[derive(Clone, Copy)]
pub struct Placement {
    whole: DAffine3,
    /// About the parent's X, then Y, then Z.
    degrees: DVec3,
    scale: DVec3,
}

impl Placement {
    fn of(whole: DAffine3) -> Self {
        if !whole.matrix3.determinant().is_normal() {
            let scale = whole.matrix3.to_cols_array_2d().map(|axis| DVec3::from(axis).length());
            return Self { whole, degrees: DVec3::ZERO, scale: scale.into() };
        }
        let (scale, rotation, _) = whole.to_scale_rotation_translation();
        let angles = DVec3::from(rotation.normalize().to_euler(EulerRot::XYZEx));
        // So that no angle shows as -0.
        let tidy = |own: f64| if own.abs() < 1e-9 { 0.0 } else { own.to_degrees() };
        Self { whole, degrees: angles.map(tidy), scale }
    }

    fn compose(&mut self) {
        let DVec3 { x, y, z } = self.degrees.map(f64::to_radians);
        let rotation = DQuat::from_euler(EulerRot::XYZEx, x, y, z);
        self.whole =
            DAffine3::from_scale_rotation_translation(self.scale, rotation, self.whole.translation);
    }

    fn edit(&mut self, ui: &mut Ui, step: f64) -> bool {
        let moved = numbers(ui, "Position", self.whole.translation.as_mut(), ANY, Some(step));
        let shaped = numbers(ui, "Rotation", self.degrees.as_mut(), ANY, Some(0.5))
            | numbers(ui, "Scale", self.scale.as_mut(), ANY, None);
        // A move alone keeps any shear.
        if shaped {
            self.compose();
        }
        moved | shaped
    }
}

impl Controls {
    pub(super) fn objects_tab(&mut self, ui: &mut Ui) {
        self.list(ui);
        ui.separator();
        self.inspect_node(ui);
        self.inspect_material(ui);
    }

    fn list(&mut self, ui: &mut Ui) {
        ui.add(egui::TextEdit::singleline(&mut self.filter).hint_text("Find by name"));
        let filter = self.filter.to_lowercase();
        let matches = |&node: &_| {
            filter.is_empty() || self.outline.node_name(node).to_lowercase().contains(&filter)
        };
        let nodes = Vec::from_iter(self.outline.nodes.keys().copied().filter(matches));
        let height = ui.spacing().interact_size.y;
        let mut area = egui::ScrollArea::vertical().id_salt("nodes").auto_shrink([false, true]);
        if let Some(selection) = &mut self.selection
            && std::mem::take(&mut selection.is_new)
            && let Ok(row) = nodes.binary_search(&selection.node)
        {
            let pitch = height + ui.spacing().item_spacing.y;
            area = area.vertical_scroll_offset((row as f32 - 2.0).max(0.0) * pitch);
        }
        area.max_height(LIST_ROWS * height).show_rows(ui, height, nodes.len(), |ui, rows| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            for &node in &nodes[rows] {
                let is_selected = self.selection.as_ref().is_some_and(|own| own.node == node);
                if ui.selectable_label(is_selected, self.outline.node_name(node)).clicked() {
                    self.select(node, None);
                    self.selection.iter_mut().for_each(|own| own.is_new = false);
                }
            }
        });
    }

    fn inspect_node(&mut self, ui: &mut Ui) {
        let distance = self.viewpoint().map_or(1.0, |own| own.distance);
        let Some(selection) = &mut self.selection else {
            ui.weak("Click on something in the picture, or in the list.");
            return;
        };
        let handle = selection.node;
        let Some(mut node) = self.outline.nodes.get(&handle).cloned() else { return };
        ui.add(
            egui::Label::new(egui::RichText::new(self.outline.node_name(handle)).strong())
                .truncate(),
        );
        let mut changed = switch(ui, "Visible", &mut node.visible);

        let parent = node.parent.map(|own| self.outline.world_from_node(own));
        let unit =
            parent.map(|own| own.x_axis.length()).filter(|own| own.is_normal()).unwrap_or(1.0);
        let kept = selection.placement.filter(|own| own.whole == node.transform);
        let placement =
            selection.placement.insert(kept.unwrap_or_else(|| Placement::of(node.transform)));
        if placement.edit(ui, 0.002 * distance / unit) {
            // What blurs goes on doing so by as much.
            let change = placement.whole * node.transform.inverse();
            node.closing = node.closing.map(|own| change * own).filter(DAffine3::is_finite);
            (node.transform, changed) = (placement.whole, true);
        }
        if let Some(light) = &mut node.light {
            changed |= edit_light(ui, light);
        }
        if changed && node.light.is_none_or(|own| own.validate().is_ok()) {
            self.outline.nodes.insert(handle, node.clone());
            self.edit(Edit::Node(handle, Box::new(node)));
        }
    }

    fn inspect_material(&mut self, ui: &mut Ui) {
        let Some(selection) = &mut self.selection else { return };
        let object = self.outline.nodes.get(&selection.node).and_then(|own| own.object.as_ref());
        let Some((object, handle)) = object.zip(selection.material.as_mut()) else { return };
        ui.separator();
        let named = object.materials.iter().map(|&own| (self.outline.material_name(own), own));
        choice(ui, "Material", handle, &Vec::from_iter(named));
        let handle = *handle;
        let Some(mut own) = self.outline.materials.get(&handle).cloned() else { return };
        if material::edit(ui, &mut own) && own.validate().is_ok() {
            self.outline.materials.insert(handle, own.clone());
            self.edit(Edit::Material(handle, Box::new(own)));
        }
    }
}

fn edit_light(ui: &mut Ui, light: &mut Light) -> bool {
    heading(ui, "Light");
    let (unit, shaped) = match &mut light.shape {
        LightShape::Sphere { radius, cone } => {
            let mut changed = number(ui, "Radius", radius, NON_NEGATIVE);
            if let Some([inner, outer]) = cone {
                changed |= angle(ui, "Inner angle", inner, 0.0..=180.0);
                changed |= angle(ui, "Outer angle", outer, 0.0..=180.0);
                *inner = inner.min(*outer);
            }
            ("Candela", changed)
        }
        LightShape::Rectangle { size } => {
            ("Nits", numbers(ui, "Size", size.as_mut(), POSITIVE, None))
        }
        LightShape::Disk { radius } => ("Nits", number(ui, "Radius", radius, POSITIVE)),
        LightShape::Sun { angle: own } => ("Lux", angle(ui, "Angle", own, 0.0..=90.0)),
    };
    shaped
        | number(ui, unit, &mut light.intensity, NON_NEGATIVE)
        | colour(ui, "Colour", &mut light.color)
        | switch(ui, "Seen directly", &mut light.is_visible)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_are_a_scene_file_s_and_come_back() {
        let whole = DAffine3::from_translation(DVec3::ONE)
            * DAffine3::from_rotation_z(30f64.to_radians())
            * DAffine3::from_rotation_y(20f64.to_radians())
            * DAffine3::from_rotation_x(10f64.to_radians())
            * DAffine3::from_scale(DVec3::new(1.0, 2.0, 3.0));
        let mut placement = Placement::of(whole);
        assert!(placement.degrees.abs_diff_eq(DVec3::new(10.0, 20.0, 30.0), 1e-9));
        placement.compose();
        assert!(placement.whole.abs_diff_eq(whole, 1e-9));
        assert!(Placement::of(DAffine3::from_scale(DVec3::X)).degrees.is_finite());
    }
}
