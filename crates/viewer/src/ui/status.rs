//! Says what is going on: in the title, under the picture and on it.

use std::path::Path;

use egui::{Align, Context, Layout, Ui, vec2};

use super::Controls;
use crate::message::Activity;

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

impl Controls {
    fn state(&self) -> &'static str {
        match self.activity {
            _ if self.loading.is_some() => "loading",
            _ if self.load_error.is_some() => "error",
            None => "loading",
            Some(Activity::Failed(_)) => "error",
            Some(Activity::Compiling) => "compiling shaders",
            Some(Activity::Rendering) => "rendering",
            Some(Activity::Done) => "done",
        }
    }

    pub fn title(&self) -> String {
        let path = self.loading.as_ref().unwrap_or(&self.outline.path);
        // The window's title is a C string.
        format!("{} ({}) - Raywright", file_name(path), self.state()).replace('\0', "")
    }

    pub(super) fn status_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.strong(self.state());
            if let Some(frame) = &self.frame {
                let (milliseconds, (width, height)) =
                    (1e3 * frame.time.as_secs_f64(), frame.image.size);
                let texts = match frame.samples {
                    0 => ["preview".to_owned(), format!("{milliseconds:.1} ms a frame")],
                    _ if frame.is_pass => ["pass".to_owned(), format!("{milliseconds:.1} ms")],
                    samples => [
                        format!("{samples} of {} samples", self.wishes.samples),
                        format!("{milliseconds:.1} ms a sample"),
                    ],
                };
                let more = [format!("{width}x{height}"), format!("denoiser: {}", frame.denoiser)];
                for text in texts.into_iter().chain(more) {
                    ui.separator();
                    ui.label(text);
                }
            }
            if !self.outline.warnings.is_empty() {
                ui.separator();
                let text = format!("warnings: {}", self.outline.warnings.len());
                let label = ui.colored_label(ui.visuals().warn_fg_color, text);
                label.on_hover_text(self.outline.warnings.join("\n"));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.add(egui::Label::new(&self.device).truncate());
            });
        });
    }

    /// These show with the panels hidden too.
    pub(super) fn messages(&self, context: &Context) {
        let mut lines = Vec::<Result<String, String>>::new();
        if context.input(|own| !own.raw.hovered_files.is_empty()) {
            lines.push(Ok(
                "Drop a scene or a model to open it, or an .hdr or .exr to light this one".into(),
            ));
        }
        lines.extend(self.loading.as_ref().map(|path| Ok(format!("Loading {}", file_name(path)))));
        lines.extend(self.load_error.clone().map(Err));
        match &self.activity {
            Some(Activity::Compiling) => lines.push(Ok("Compiling shaders".into())),
            Some(Activity::Failed(error)) => lines.push(Err(error.clone())),
            _ => {}
        }
        if let Some((notice, until)) = &self.notice
            && let Some(left) = until.checked_duration_since(std::time::Instant::now())
        {
            lines.push(notice.clone());
            context.request_repaint_after(left);
        }
        let (painter, visuals) =
            (context.layer_painter(egui::LayerId::background()), &context.style().visuals);
        let mut corner = self.area.min + vec2(14.0, 12.0);
        for line in lines {
            let colour =
                if line.is_ok() { visuals.strong_text_color() } else { egui::Color32::LIGHT_RED };
            let (Ok(text) | Err(text)) = line;
            let text = painter.layout(
                text,
                egui::FontId::proportional(14.0),
                colour,
                self.area.width() - 28.0,
            );
            let area = egui::Rect::from_min_size(corner, text.size());
            painter.rect_filled(area.expand2(vec2(6.0, 4.0)), 4.0, visuals.panel_fill);
            painter.galley(corner, text, colour);
            corner.y = area.max.y + 12.0;
        }
    }
}
