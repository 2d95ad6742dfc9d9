//! The flags that choose a mode and a denoiser.

use anyhow::Result;
use clap::{Args, ValueEnum};
use raywright::{Denoiser, Effects, Mode, RenderSettings, Resolution, Visibility};

// These are also keys of a scene file's `[render]`.
#[derive(Args, Clone)]
#[command(next_help_heading = "Mode and denoiser")]
pub struct Method {
    /// How the picture is made
    #[arg(long, value_enum, default_value_t = ModeName::Path)]
    pub mode: ModeName,
    /// auto takes the best that there is for the mode [default: auto, but none for an .exr]
    #[arg(long, value_enum)]
    pub denoise: Option<DenoiserName>,
    /// The share of the pixels along each side that is traced; the temporal denoiser upscales
    #[arg(long, value_name = "SHARE")]
    pub render_scale: Option<f32>,
    /// The paths for each pixel in a frame of the realtime mode [default: 1]
    #[arg(long, value_name = "N")]
    pub paths_per_frame: Option<u32>,
    /// Whether the realtime mode reuses light across pixels and frames [default: true]
    #[arg(long, value_name = "BOOL")]
    pub restir: Option<bool>,
    /// What the deferred mode traces, with commas between: shadows, occlusion, reflections, indirect; or none [default: all four]
    #[arg(long, value_name = "LIST", value_parser = effects)]
    pub effects: Option<Effects>,
    /// How the deferred and forward modes find surfaces [default: whichever is likely to be faster]
    #[arg(long, value_enum)]
    pub visibility: Option<VisibilityName>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ModeName {
    Path,
    Realtime,
    Deferred,
    Forward,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum DenoiserName {
    Auto,
    None,
    Atrous,
    Temporal,
    Oidn,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum VisibilityName {
    Raster,
    Rays,
}

fn effects(text: &str) -> Result<Effects, String> {
    let mut effects = Effects::NONE;
    for word in
        text.to_lowercase().split([',', ' ']).filter(|word| !word.is_empty() && *word != "none")
    {
        *match word {
            "shadows" => &mut effects.shadows,
            "occlusion" => &mut effects.occlusion,
            "reflections" => &mut effects.reflections,
            "indirect" => &mut effects.indirect,
            _ => {
                return Err(format!("{word} is none of shadows, occlusion, reflections, indirect"));
            }
        } = true;
    }
    Ok(effects)
}

impl Method {
    fn mode(&self) -> Mode {
        match self.mode {
            ModeName::Path => Mode::Path,
            ModeName::Realtime => Mode::Realtime,
            ModeName::Deferred => Mode::Deferred,
            ModeName::Forward => Mode::Forward,
        }
    }

    /// Lines that name the flags which this mode has no use for.
    pub fn idle_flags(&self) -> impl Iterator<Item = String> {
        let mode = self.mode();
        [
            ("--paths-per-frame", self.paths_per_frame.is_some() && mode != Mode::Realtime),
            ("--restir", self.restir.is_some() && mode != Mode::Realtime),
            ("--effects", self.effects.is_some() && mode != Mode::Deferred),
            (
                "--visibility",
                self.visibility.is_some() && matches!(mode, Mode::Path | Mode::Realtime),
            ),
        ]
        .into_iter()
        .filter(|&(_, is_idle)| is_idle)
        .map(|(flag, _)| format!("warning: {flag} does nothing in this --mode"))
    }

    pub fn apply(&self, settings: RenderSettings) -> RenderSettings {
        let visibility = match self.visibility {
            None => Visibility::Auto,
            Some(VisibilityName::Raster) => Visibility::Raster,
            Some(VisibilityName::Rays) => Visibility::Rays,
        };
        settings
            .with_mode(self.mode())
            .with_resolution(self.render_scale.map_or(Resolution::Full, Resolution::Scaled))
            .with_paths_per_frame(self.paths_per_frame.unwrap_or(1))
            .with_reuse(self.restir.unwrap_or(true))
            .with_effects(self.effects.unwrap_or(Effects::ALL))
            .with_visibility(visibility)
    }

    /// `is_displayed` says whether the picture is for looking at, rather than for further work.
    pub fn denoiser(&self, is_displayed: bool) -> Result<Denoiser> {
        let usual = if is_displayed { DenoiserName::Auto } else { DenoiserName::None };
        Ok(match self.denoise.unwrap_or(usual) {
            DenoiserName::Auto => Denoiser::best(self.mode())?,
            DenoiserName::None => Denoiser::None,
            DenoiserName::Atrous => Denoiser::Atrous,
            DenoiserName::Temporal => Denoiser::Temporal,
            DenoiserName::Oidn => Denoiser::oidn()?,
        })
    }
}
