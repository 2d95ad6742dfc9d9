//! The tab for the view and its lens.

use egui::Ui;
use raywright::scene::Camera;

use super::Controls;
use super::widgets::{POSITIVE, angle, choice, heading, number, row, switch};
use crate::message::View;
use crate::viewpoint::Viewpoint;

const HELP: [(&str, &str); 13] = [
    ("Drag", "Orbit"),
    ("Shift + drag", "Pan; or the middle button"),
    ("Wheel", "Nearer and farther"),
    ("Right drag", "Look around"),
    ("W A S D Q E", "Fly; faster with Shift"),
    ("Click", "Select"),
    ("Double click", "Orbit that point"),
    ("Shift + click", "Focus the lens there"),
    ("F", "Frame the selection"),
    ("Home", "The first view"),
    ("Space", "Play or pause"),
    ("H", "Hide the panels"),
    ("Ctrl + Q", "Quit"),
];

impl Controls {
    pub(super) fn camera_tab(&mut self, ui: &mut Ui) {
        let mut views = vec![("First view".to_owned(), View::Home)];
        let named = |&node| (self.outline.node_name(node), View::Camera(node));
        views.extend(self.outline.cameras.iter().map(named));
        views.extend(self.viewpoint().map(|own| ("Free".to_owned(), View::Free(own))));
        choice(ui, "Look through", &mut self.wishes.view, &views);
        self.steer(|viewpoint| lens(ui, viewpoint));
        if let Some(viewpoint) = self.viewpoint() {
            heading(ui, "For a scene file");
            let [position, target] =
                [viewpoint.pose.translation, viewpoint.pivot()].map(|own| own.to_array());
            let digits = (3.0 - viewpoint.distance.log10()).clamp(0.0, 12.0) as usize;
            ui.monospace(format!("position = {position:.digits$?}\ntarget = {target:.digits$?}"));
        }
        heading(ui, "Mouse and keys");
        for (input, effect) in HELP {
            row(ui, input, |ui| ui.label(effect));
        }
    }
}

fn lens(ui: &mut Ui, Viewpoint { camera, distance, .. }: &mut Viewpoint) {
    let mut has_lens = matches!(camera, Camera::ThinLens { .. });
    match camera {
        Camera::Perspective { yfov } | Camera::ThinLens { yfov, .. } => {
            angle(ui, "Field of view", yfov, 1.0..=150.0);
            let (yfov, focus_distance) = (*yfov, *distance as f32);
            if switch(ui, "Depth of field", &mut has_lens) {
                // A scene's unit is unknown, so the sensor is full frame for a subject two metres away.
                let sensor_height = 0.012 * focus_distance;
                *camera = match has_lens {
                    true => Camera::ThinLens { yfov, f_stop: 1.4, focus_distance, sensor_height },
                    false => Camera::Perspective { yfov },
                };
            }
        }
        Camera::Orthographic { half_height } => {
            _ = number(ui, "Half height", half_height, POSITIVE)
        }
        Camera::Calibrated(_) | Camera::Panorama => {}
    }
    if let Camera::ThinLens { f_stop, focus_distance, .. } = camera {
        number(ui, "F-stop", f_stop, 0.01..=128.0);
        number(ui, "Focus distance", focus_distance, POSITIVE);
    }
}
