//! A render's settings, its denoiser and its display. What is absent is left alone.

use std::time::Duration;

use raywright::{Denoiser, Error, Mode, PixelFilter, Preview, Render, Resolution, ToneMap};
use serde::Deserialize;

use crate::edit::given;
use crate::failure::Failure;
use crate::ids::{Id, Ids};
use crate::named::named;

named!(ModeName for Mode: Path, Realtime, Deferred, Forward);
named!(FilterName for PixelFilter: Box, Gaussian, BlackmanHarris);
named!(DenoiserName for Denoiser: Usual, None, Atrous, Temporal);
named!(ToneMapName for ToneMap: PbrNeutral, Agx, Aces, Reinhard, None);

pub fn milliseconds(count: f64) -> Result<Duration, Failure> {
    Duration::try_from_secs_f64(count / 1e3)
        .map_err(|_| Failure::argument(format!("{count} ms is not a time")))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Fallback {
    bounces: u32,
    frame_time: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Patch {
    pub width: Option<u32>,
    pub height: Option<u32>,
    mode: Option<ModeName>,
    bounces: Option<u32>,
    seed: Option<u32>,
    filter: Option<FilterName>,
    scale: Option<f32>,
    #[serde(default, deserialize_with = "given")]
    camera: Option<Option<Id>>,
    #[serde(default, deserialize_with = "given")]
    clamp: Option<Option<f32>>,
    #[serde(default, deserialize_with = "given")]
    preview: Option<Option<Fallback>>,
    denoiser: Option<DenoiserName>,
    exposure: Option<f32>,
    tone_map: Option<ToneMapName>,
    bloom: Option<f32>,
    vignette: Option<f32>,
    white_balance: Option<f32>,
    tint: Option<f32>,
    saturation: Option<f32>,
    contrast: Option<f32>,
    dither: Option<bool>,
}

impl Patch {
    pub fn apply(self, render: &mut Render, ids: &Ids) -> Result<(), Failure> {
        let (mut settings, mut display) = (render.settings(), render.display());
        macro_rules! take {
            ($to:ident: $($field:ident),*) => { $($to.$field = self.$field.map_or($to.$field, Into::into);)* };
        }
        take!(settings: width, height, mode, bounces, seed, filter, clamp);
        take!(display: exposure, tone_map, bloom, vignette, white_balance, tint, saturation, contrast, dither);
        settings.resolution = self.scale.map_or(settings.resolution, Resolution::Scaled);
        if let Some(camera) = self.camera {
            settings.camera = ids.optional(camera)?;
        }
        if let Some(preview) = self.preview {
            let resolve = |Fallback { bounces, frame_time }| {
                milliseconds(frame_time)
                    .map(|time| Preview { bounces, resolution: Resolution::FrameTime(time) })
            };
            settings.fallback = preview.map(resolve).transpose()?;
        }
        display.validate()?;
        let (old, denoiser) = (render.denoiser().clone(), self.denoiser.map(Denoiser::from));
        let set = |render: &mut Render| -> Result<(), Error> {
            // The old denoiser may not suit the new mode.
            if denoiser.is_some() && settings.mode != render.settings().mode {
                render.set_denoiser(Denoiser::Usual)?;
            }
            render.set_settings(settings)?;
            denoiser.clone().map_or(Ok(()), |own| render.set_denoiser(own))
        };
        let before = render.settings();
        if let Err(error) = set(render) {
            if denoiser.is_some() {
                render.set_settings(before).and_then(|()| render.set_denoiser(old))?;
            }
            return Err(error.into());
        }
        Ok(render.set_display(display)?)
    }
}
