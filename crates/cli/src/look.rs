//! The flags for how a picture is shown, and for what surrounds the scene.

use std::path::PathBuf;

use clap::{ArgAction, Args, ValueEnum};
use raywright::scene::glam::Vec3;
use raywright::{Display, ToneMap};

// These are also the keys of a scene file's `[display]`.
#[derive(Args, Clone)]
#[command(next_help_heading = "Display, for .png and .jpg")]
pub struct DisplayArguments {
    /// Stops, or auto to meter the picture [default: auto for a file with lights, else 0]
    #[arg(long, value_name = "STOPS|auto", value_parser = exposure)]
    pub exposure: Option<Exposure>,
    /// What becomes of highlights
    #[arg(long, value_enum, default_value_t = Curve::PbrNeutral)]
    tone_map: Curve,
    /// The colour temperature of the light that looks white
    #[arg(long, value_name = "KELVIN", default_value_t = Display::default().white_balance)]
    white_balance: f32,
    /// From -1 for greener to 1 for more magenta
    #[arg(long, value_name = "X", default_value_t = 0.0)]
    tint: f32,
    /// From 0.25 to 4, about middle grey
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    contrast: f32,
    /// From 0 for grey to 4
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    saturation: f32,
    /// The share of light that is spread into a glow, such as 0.05
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    bloom: f32,
    /// The share of light that the corners lose
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    vignette: f32,
    /// Hide the bands of eight bits
    #[arg(long, action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value_t = false, default_missing_value = "true")]
    dither: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exposure {
    Metered,
    Stops(f32),
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Curve {
    PbrNeutral,
    Agx,
    Aces,
    Reinhard,
    None,
}

impl DisplayArguments {
    /// An exposure that is to be metered is left at 0.
    pub fn display(&self) -> Display {
        let mut display = Display::default();
        if let Some(Exposure::Stops(stops)) = self.exposure {
            display.exposure = stops;
        }
        display.tone_map = match self.tone_map {
            Curve::PbrNeutral => ToneMap::PbrNeutral,
            Curve::Agx => ToneMap::Agx,
            Curve::Aces => ToneMap::Aces,
            Curve::Reinhard => ToneMap::Reinhard,
            Curve::None => ToneMap::None,
        };
        (display.white_balance, display.tint) = (self.white_balance, self.tint);
        (display.contrast, display.saturation) = (self.contrast, self.saturation);
        (display.bloom, display.vignette, display.dither) =
            (self.bloom, self.vignette, self.dither);
        display
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Surroundings")]
pub struct SurroundingsArguments {
    /// An equirectangular .hdr or .exr, studio or none [default: the stage's, or studio if nothing shines]
    #[arg(long, value_name = "FILE|studio|none")]
    pub env: Option<PathBuf>,
    /// Turns the environment counter-clockwise, seen from above
    #[arg(long, value_name = "DEGREES")]
    pub env_rotation: Option<f32>,
    /// Multiplies the environment
    #[arg(long, value_name = "X")]
    pub env_strength: Option<f32>,
    /// What the camera sees behind the scene: environment, transparent, a linear R,G,B or a picture
    #[arg(long, value_name = "WHAT", value_parser = backdrop)]
    pub background: Option<Backdrop>,
    /// The same as --background transparent
    #[arg(long, conflicts_with = "background")]
    pub transparent: bool,
}

impl SurroundingsArguments {
    pub fn backdrop(&self) -> Option<&Backdrop> {
        self.background.as_ref().or(self.transparent.then_some(&Backdrop::Transparent))
    }
}

#[derive(Clone)]
pub enum Backdrop {
    Environment,
    Transparent,
    Color(Vec3),
    Picture(PathBuf),
}

fn exposure(text: &str) -> Result<Exposure, &'static str> {
    match text {
        "auto" => Ok(Exposure::Metered),
        _ => text.parse().map(Exposure::Stops).map_err(|_| "expected a number of stops, or auto"),
    }
}

fn backdrop(text: &str) -> Result<Backdrop, &'static str> {
    let numbers: Result<Vec<f32>, _> = text.split(',').map(|part| part.trim().parse()).collect();
    match (text, numbers.as_deref()) {
        ("environment", _) => Ok(Backdrop::Environment),
        ("transparent", _) => Ok(Backdrop::Transparent),
        (_, Ok(&[grey])) => Ok(Backdrop::Color(Vec3::splat(grey))),
        (_, Ok(&[red, green, blue])) => Ok(Backdrop::Color(Vec3::new(red, green, blue))),
        (_, Err(_)) if text.contains('.') => Ok(Backdrop::Picture(text.into())),
        _ => {
            Err("expected environment, transparent, a colour such as 0.8,0.9,1 or a picture's file")
        }
    }
}
