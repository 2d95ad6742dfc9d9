//! The mouse and the keys over the picture, and the box around the selection.

use egui::{Color32, Key, PointerButton, Response, Sense, Stroke, Ui, Vec2, vec2};
use raywright::scene::Bounds;
use raywright::scene::glam::{DVec2, DVec3};

use super::Controls;
use crate::message::{Command, Purpose};

/// Distances to the pivot that are flown in a second, and how many times more with Shift.
const FLIGHT_SPEED: f64 = 0.6;
const HASTE: f64 = 4.0;
/// The logarithm of the change in distance, for a point of scrolling.
const DOLLY_RATE: f64 = 0.003;
const HIGHLIGHT: Color32 = Color32::from_rgb(255, 160, 40);

const FLIGHT_KEYS: [(Key, DVec3); 6] = [
    (Key::W, DVec3::NEG_Z),
    (Key::S, DVec3::Z),
    (Key::A, DVec3::NEG_X),
    (Key::D, DVec3::X),
    (Key::Q, DVec3::NEG_Y),
    (Key::E, DVec3::Y),
];

fn precise(own: Vec2) -> DVec2 {
    DVec2::new(own.x.into(), own.y.into())
}

impl Controls {
    pub(super) fn viewport(&mut self, ui: &mut Ui) {
        self.area = ui.max_rect();
        let pixels = (self.area.size() * ui.pixels_per_point()).round().max(Vec2::splat(1.0));
        (self.wishes.settings.width, self.wishes.settings.height) =
            (pixels.x as u32, pixels.y as u32);
        // It takes no focus, which would turn the shortcuts off.
        let response = ui.allocate_rect(self.area, Sense::CLICK | Sense::DRAG);
        self.drag(ui, &response);
        self.click(ui, &response);
        if !ui.ctx().wants_keyboard_input() {
            self.fly(ui);
        }
        self.mark_selection(ui);
    }

    fn drag(&mut self, ui: &Ui, response: &Response) {
        let (pans, scroll) = ui.input(|own| (own.modifiers.shift, own.raw_scroll_delta.y));
        let drag = precise(response.drag_delta() / self.area.height());
        if drag != DVec2::ZERO {
            self.steer(|own| match () {
                () if response.dragged_by(PointerButton::Secondary) => own.look(drag),
                () if response.dragged_by(PointerButton::Primary) && !pans => own.orbit(drag),
                () => own.pan(drag),
            });
        }
        if scroll != 0.0 && response.hovered() {
            self.steer(|own| own.dolly((-DOLLY_RATE * f64::from(scroll)).exp()));
        }
    }

    fn click(&mut self, ui: &Ui, response: &Response) {
        let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) else {
            return;
        };
        let purpose = match () {
            () if ui.input(|own| own.modifiers.shift) => Purpose::Focus,
            () if response.double_clicked() || response.triple_clicked() => Purpose::Centre,
            () => Purpose::Select,
        };
        self.command(Command::Pick(precise((at - self.area.min) / self.area.size()), purpose));
    }

    fn fly(&mut self, ui: &Ui) {
        let way = ui.input(|input| {
            let is_held = |key: Key| input.key_down(key) || input.key_pressed(key);
            let held = FLIGHT_KEYS.iter().filter(|own| is_held(own.0) && !input.modifiers.command);
            let speed = FLIGHT_SPEED * if input.modifiers.shift { HASTE } else { 1.0 };
            held.map(|own| own.1).sum::<DVec3>() * speed * f64::from(input.stable_dt.min(0.1))
        });
        if way != DVec3::ZERO {
            self.steer(|own| own.fly(way));
            ui.ctx().request_repaint();
        }
    }

    pub(super) fn frame_selection(&mut self) {
        let Some(selection) = &self.selection else { return };
        let own = selection.bounds.unwrap_or(Bounds { low: DVec3::ZERO, high: DVec3::ZERO });
        let aspect = self.aspect();
        if let Some(bounds) = own.transformed(self.outline.world_from_node(selection.node)) {
            self.steer(|own| own.frame(bounds, aspect));
        }
    }

    /// What draws nothing, such as a light, gets a ring and a line down its -Z.
    fn mark_selection(&self, ui: &Ui) {
        let Some((selection, frame)) = self.selection.as_ref().zip(self.frame.as_ref()) else {
            return;
        };
        let (world, stroke) =
            (self.outline.world_from_node(selection.node), Stroke::new(1.0, HIGHLIGHT));
        let line = |ends: [DVec3; 2]| {
            let ends = frame
                .viewpoint
                .project(ends)
                .filter(|own| own.iter().all(|end| end.is_finite()))?;
            let ends = ends.map(|own| {
                self.area.center() + vec2(own.x as f32, own.y as f32) * self.area.height()
            });
            ui.painter().line_segment(ends, stroke);
            Some(ends[0])
        };
        let Some(bounds) = selection.bounds else {
            let ahead = -world.z_axis.normalize_or_zero() * 0.1 * frame.viewpoint.distance;
            if let Some(place) = line([world.translation, world.translation + ahead]) {
                ui.painter().circle_stroke(place, 7.0, stroke);
            }
            return;
        };
        let corners = Vec::from_iter(bounds.corners().map(|own| world.transform_point3(own)));
        for (corner, axis) in (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, axis))) {
            if corner & axis == 0 {
                line([corners[corner], corners[corner | axis]]);
            }
        }
    }
}
