//! The tab for the mode, the denoiser, the pass and the display.

use egui::Ui;
use raywright::{Aov, Mode, Render, RenderSettings, ToneMap};

use super::Controls;
use super::widgets::{choice, heading, number, numbers, row, slider, switch};
use crate::message::{Command, Denoising, Request, Wishes};

const MODES: [(&str, Mode); 4] = [
    ("path", Mode::Path),
    ("realtime", Mode::Realtime),
    ("deferred", Mode::Deferred),
    ("forward", Mode::Forward),
];

const TONE_MAPS: [(&str, ToneMap); 5] = [
    ("PBR Neutral", ToneMap::PbrNeutral),
    ("AgX", ToneMap::Agx),
    ("ACES", ToneMap::Aces),
    ("Reinhard", ToneMap::Reinhard),
    ("None", ToneMap::None),
];

impl Controls {
    pub(super) fn render_tab(&mut self, ui: &mut Ui) {
        let Wishes { settings, denoising, pass, display, samples, .. } = &mut self.wishes;
        if choice(ui, "Mode", &mut settings.mode, &MODES) {
            *denoising = Denoising::Auto;
        }
        let mut denoisers = vec![
            ("auto", Denoising::Auto),
            ("none", Denoising::None),
            ("atrous", Denoising::Atrous),
            ("temporal", Denoising::Temporal),
            (&self.external_name, Denoising::External),
        ];
        denoisers.retain(|own| (own.1, settings.mode) != (Denoising::Temporal, Mode::Forward));
        choice(ui, "Denoiser", denoising, &denoisers);
        let passes = Aov::ALL.map(|(name, own)| (name, Some(own)));
        choice(ui, "Pass", pass, &[&[("picture", None)], &passes[..]].concat());
        number(ui, "Samples", samples, 1.0..=Render::MAX_SAMPLES.into());
        match settings.mode {
            Mode::Path | Mode::Realtime => {
                number(
                    ui,
                    "Bounces",
                    &mut settings.bounces,
                    0.0..=RenderSettings::MAX_BOUNCES.into(),
                );
            }
            Mode::Deferred => {
                switch(ui, "Shadows", &mut settings.effects.shadows);
                switch(ui, "Occlusion", &mut settings.effects.occlusion);
                switch(ui, "Reflections", &mut settings.effects.reflections);
                switch(ui, "Indirect", &mut settings.effects.indirect);
            }
            Mode::Forward => {}
        }
        if settings.mode == Mode::Realtime {
            number(ui, "Paths a frame", &mut settings.paths_per_frame, 1.0..=64.0);
        }

        heading(ui, "Display");
        numbers(
            ui,
            "Exposure",
            std::slice::from_mut(&mut display.exposure),
            -64.0..=64.0,
            Some(0.02),
        );
        let meters = row(ui, "Metered", |ui| {
            ui.label(format!("{:+.1}", self.frame.as_ref().map_or(0.0, |own| own.metered)));
            ui.button("Meter now").clicked()
        });
        choice(ui, "Tone map", &mut display.tone_map, &TONE_MAPS);
        slider(ui, "White balance", &mut display.white_balance, 2e3..=15e3);
        slider(ui, "Tint", &mut display.tint, -1.0..=1.0);
        slider(ui, "Saturation", &mut display.saturation, 0.0..=4.0);
        slider(ui, "Contrast", &mut display.contrast, 0.25..=4.0);
        slider(ui, "Bloom", &mut display.bloom, 0.0..=1.0);
        slider(ui, "Vignette", &mut display.vignette, 0.0..=1.0);
        if meters {
            self.command(Command::Meter);
        }
        self.file_section(ui);
    }

    fn file_section(&mut self, ui: &mut Ui) {
        heading(ui, "File");
        let hint = "Drop a file, or type its path";
        let field = ui.add(egui::TextEdit::singleline(&mut self.typed_path).hint_text(hint));
        let is_entered = field.lost_focus() && ui.input(|own| own.key_pressed(egui::Key::Enter));
        if is_entered && !self.typed_path.trim().is_empty() {
            self.to_open = Some(self.typed_path.trim().into());
        }
        ui.horizontal(|ui| {
            if ui.button("Screenshot (P)").clicked() {
                self.command(Command::Screenshot);
            }
            if ui.button("Reload (R)").clicked() {
                _ = self.requests.send(Request::Reload);
            }
        });
        if !self.outline.warnings.is_empty() {
            heading(ui, "Warnings");
        }
        for warning in &self.outline.warnings {
            ui.colored_label(ui.visuals().warn_fg_color, warning);
        }
    }
}
