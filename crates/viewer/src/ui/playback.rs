//! Plays a scene's clips by the clock, and drops the frames that there is no time for.

use std::time::Instant;

use egui::{Slider, SliderClamping, Ui};

use super::Controls;
use super::widgets::menu;
use crate::message::Moment;
use crate::outline::name_or;

#[derive(Default)]
pub struct Playback {
    /// While it plays, when the time was last advanced.
    advanced_at: Option<Instant>,
}

impl Controls {
    fn moment(&self) -> Moment {
        self.wishes.moment.unwrap_or(Moment { clip: None, seconds: 0.0 })
    }

    fn duration(&self) -> f64 {
        let clip = self.moment().clip.and_then(|clip| self.outline.clips.get(clip));
        clip.map_or(self.outline.duration, |own| own.1)
    }

    pub(super) fn toggle_playback(&mut self) {
        let starts = self.playback.advanced_at.is_none() && self.duration() > 0.0;
        self.playback.advanced_at = starts.then(Instant::now);
    }

    /// Each new time brings a frame, and each frame a redraw that comes here again.
    pub(super) fn advance(&mut self) {
        let (moment, duration, now) = (self.moment(), self.duration(), Instant::now());
        if let Some(last) = self.playback.advanced_at.take().filter(|_| duration > 0.0) {
            let seconds = (moment.seconds + (now - last).as_secs_f64()) % duration;
            self.wishes.moment = Some(Moment { seconds, ..moment });
            self.playback.advanced_at = Some(now);
        }
    }

    pub(super) fn is_playing(&self) -> bool {
        self.playback.advanced_at.is_some()
    }

    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let (mut moment, duration) = (self.moment(), self.duration());
        ui.horizontal(|ui| {
            let button = egui::Button::new(if self.is_playing() { "Pause" } else { "Play" });
            if ui.add_sized([48.0, ui.spacing().interact_size.y], button).clicked() {
                self.toggle_playback();
            }
            let mut clips = vec![("Default clips".to_owned(), None)];
            let named = self.outline.clips.iter().enumerate();
            clips.extend(named.map(|(i, own)| (name_or(&own.0, "Clip", i), Some(i))));
            if menu(ui, "clip", &mut moment.clip, &clips) {
                self.wishes.moment = Some(Moment { seconds: 0.0, ..moment });
            }
            ui.spacing_mut().slider_width = (ui.available_width() - 70.0).max(20.0);
            let slider =
                Slider::new(&mut moment.seconds, 0.0..=duration).clamping(SliderClamping::Edits);
            if ui.add(slider.custom_formatter(|own, _| format!("{own:.2}")).suffix(" s")).changed()
            {
                (self.wishes.moment, self.playback.advanced_at) = (Some(moment), None);
            }
        });
    }
}
