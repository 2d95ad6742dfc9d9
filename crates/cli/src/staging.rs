//! The flags that put a stage, a ground and a camera around a model.

use clap::{Args, ValueEnum};
use raywright::scene::stage::{Framing, Ground, Stage, Staging};

#[derive(Args, Clone)]
#[command(next_help_heading = "Staging")]
pub struct StageArguments {
    /// Lights and a backdrop [default: studio for a model with no lights of its own, else none]
    #[arg(long, value_enum)]
    pub stage: Option<StageName>,
    /// What the model stands on [default: the stage's own; none for a model with a camera]
    #[arg(long, value_enum)]
    pub ground: Option<GroundName>,
    /// Frame the model from so far around it, from its front towards +X [default: 22]
    #[arg(long, value_name = "DEGREES", conflicts_with = "camera")]
    pub azimuth: Option<f64>,
    /// Frame it from so far above the horizon [default: 16]
    #[arg(long, value_name = "DEGREES", conflicts_with = "camera")]
    pub elevation: Option<f64>,
    /// Frame it from so many times the distance at which it just fits [default: 1]
    #[arg(long, value_name = "X", conflicts_with = "camera")]
    pub distance: Option<f64>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum StageName {
    Studio,
    Cornell,
    Dark,
    Mirror,
    None,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum GroundName {
    Plane,
    Catcher,
    None,
}

impl StageArguments {
    pub fn staging(&self) -> Staging {
        let stage = self.stage.map(|name| match name {
            StageName::Studio => Stage::Studio,
            StageName::Cornell => Stage::Cornell,
            StageName::Dark => Stage::Dark,
            StageName::Mirror => Stage::Mirror,
            StageName::None => Stage::None,
        });
        let ground = self.ground.map(|name| match name {
            GroundName::Plane => Ground::Plane,
            GroundName::Catcher => Ground::Catcher,
            GroundName::None => Ground::None,
        });
        let usual = stage.map_or_else(Framing::default, Stage::framing);
        let framing = self.azimuth.or(self.elevation).or(self.distance).map(|_| Framing {
            azimuth: self.azimuth.unwrap_or(usual.azimuth),
            elevation: self.elevation.unwrap_or(usual.elevation),
            distance: self.distance.unwrap_or(usual.distance),
        });
        Staging { stage, ground, framing, ..Staging::default() }
    }
}
