//! The flags that all rendering commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use raywright::{
    Aov, BuildQuality, DeviceChoice, DeviceOptions, Goal, PixelFilter, Render, RenderSettings,
    SamplingPattern,
};

use crate::look::{DisplayArguments, SurroundingsArguments};
use crate::method::{DenoiserName, Method, ModeName};
use crate::model::{ModelArguments, Moment};
use crate::staging::StageArguments;

/// What to render, and how.
#[derive(Args, Clone)]
pub struct Shot {
    /// A glTF, GLB, OBJ, FBX, PLY or STL model, a .toml scene file, or demo:cornell, demo:cornell-spheres, demo:lights or demo:materials
    pub file: PathBuf,
    /// auto takes a hardware GPU, else the CPU; a NAME is part of one from `raywright devices`
    #[arg(long, value_name = "auto|cpu|gpu|NAME", default_value = "auto")]
    pub device: DeviceChoice,
    /// Threads that build the scene and, on the CPU, render [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// Leave a GPU's ray-tracing hardware unused
    #[arg(long)]
    pub no_ray_queries: bool,
    #[command(flatten)]
    pub model: ModelArguments,
    #[command(flatten)]
    pub staging: StageArguments,
    #[command(flatten)]
    pub moment: Moment,
    #[command(flatten)]
    pub method: Method,
    #[command(flatten)]
    pub sampling: Sampling,
    #[command(flatten)]
    pub surroundings: SurroundingsArguments,
    #[command(flatten)]
    pub look: DisplayArguments,
}

impl Shot {
    pub fn settings(&self) -> RenderSettings {
        self.method.apply(self.sampling.settings())
    }

    pub fn device_options(&self) -> DeviceOptions {
        let mut options = DeviceOptions::default();
        (options.threads, options.ray_queries) = (self.threads, !self.no_ray_queries);
        options
    }

    /// The picture's width over its height.
    pub fn aspect(&self) -> f64 {
        f64::from(self.sampling.size.0) / f64::from(self.sampling.size.1)
    }

    /// Whether it gathers independent samples of paths, which can be stopped, resumed and merged.
    pub fn gathers_paths(&self) -> bool {
        self.method.mode == ModeName::Path
            && !matches!(self.method.denoise, Some(DenoiserName::Temporal))
    }

    pub fn validate(&self) -> anyhow::Result<()> {
        self.settings().validate()?;
        self.sampling.goal().validate()?;
        self.moment.validate()?;
        let Sampling { ref aov, noise, clamp, .. } = self.sampling;
        let has_parts = aov.iter().any(|pass| matches!(pass, Aov::Light(_)));
        anyhow::ensure!(
            noise.is_none() || self.gathers_paths(),
            "--noise needs --mode path, and another denoiser than temporal"
        );
        anyhow::ensure!(
            !has_parts
                || noise.or(clamp).or(self.method.render_scale.filter(|&own| own != 1.0)).is_none(),
            "with --render-scale, --noise or --clamp, the parts of the light in --aov would not add up to the picture"
        );
        Ok(self.look.display().validate()?)
    }
}

// These are also the keys of a scene file's `[render]`.
#[derive(Args, Clone)]
#[command(next_help_heading = "Sampling")]
pub struct Sampling {
    /// Pixels across and down
    #[arg(long, value_name = "WxH", default_value = "600x600", value_parser = size)]
    pub size: (u32, u32),
    /// Samples for each pixel, or frames in the modes other than path; with --time-limit or --noise, the most [default: 256; with --time-limit no limit; with --noise 16384]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Render::MAX_SAMPLES)))]
    pub spp: Option<u32>,
    /// The index of the first sample, so that renders of other ranges can be averaged with this one
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub sample_offset: u32,
    /// Stop sampling after this time: seconds, or such as 500ms, 2m or 1h30m
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub time_limit: Option<Duration>,
    /// Stop each pixel at this relative error, such as 0.02; slightly biased
    #[arg(long, value_name = "ERROR")]
    pub noise: Option<f32>,
    /// More channels for an .exr, with commas between: depth, distance, position, normal, albedo, roughness, uv, motion, instance, material, diffuse, specular, transmission, volume, emission, background
    #[arg(long, value_name = "LIST", value_parser = passes, default_value = "", hide_default_value = true)]
    // Spelt out, so that a later list replaces an earlier one.
    pub aov: std::vec::Vec<Aov>,
    /// Wavelengths that each sample follows through a dispersive material
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub wavelengths: u32,
    /// Rays that look for edges on a bevelled material; 0 turns bevels off
    #[arg(long, value_name = "N", default_value_t = 8)]
    pub bevel_probes: u32,
    /// Follow both ways at blended surfaces that the camera sees, so that they add no noise
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_value_t = false, default_missing_value = "true", action = clap::ArgAction::Set)]
    pub split_blends: bool,
    /// The most that one sample counts; hides fireflies, and darkens [default: no clamp]
    #[arg(long, value_name = "RADIANCE")]
    pub clamp: Option<f32>,
    /// Where random numbers come from
    #[arg(long, value_enum, default_value_t = Pattern::Sobol)]
    pub pattern: Pattern,
    /// Light samples at each bounce, of which one is traced
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub light_candidates: u32,
    /// How much time to spend on building trees
    #[arg(long, value_enum, default_value_t = Bvh::Balanced)]
    pub bvh: Bvh,
    /// The most scattering events on a path; 1 is direct light only
    #[arg(long, value_name = "N", default_value_t = RenderSettings::DEFAULT_BOUNCES)]
    pub bounces: u32,
    /// Every random choice depends on it
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u32,
    /// The pixel filter
    #[arg(long, value_enum, default_value_t = Filter::BlackmanHarris)]
    pub filter: Filter,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Filter {
    Box,
    Gaussian,
    BlackmanHarris,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Pattern {
    Sobol,
    Independent,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Bvh {
    Fast,
    Balanced,
    Best,
}

impl Sampling {
    pub fn goal(&self) -> Goal {
        let usual = match (self.time_limit, self.noise) {
            (Some(_), _) => Render::MAX_SAMPLES,
            (None, Some(_)) => 16_384,
            (None, None) => 256,
        };
        let mut goal = Goal::from(self.spp.unwrap_or(usual));
        (goal.time_limit, goal.noise) = (self.time_limit, self.noise);
        goal
    }

    pub fn quality(&self) -> BuildQuality {
        match self.bvh {
            Bvh::Fast => BuildQuality::Fast,
            Bvh::Balanced => BuildQuality::Balanced,
            Bvh::Best => BuildQuality::Best,
        }
    }

    pub fn settings(&self) -> RenderSettings {
        let filter = match self.filter {
            Filter::Box => PixelFilter::Box,
            Filter::Gaussian => PixelFilter::Gaussian,
            Filter::BlackmanHarris => PixelFilter::BlackmanHarris,
        };
        let pattern = match self.pattern {
            Pattern::Sobol => SamplingPattern::Sobol,
            Pattern::Independent => SamplingPattern::Independent,
        };
        let mut settings = RenderSettings::new(self.size.0, self.size.1)
            .with_bounces(self.bounces)
            .with_seed(self.seed)
            .with_filter(filter)
            .with_sample_offset(self.sample_offset)
            .with_pattern(pattern)
            .with_wavelengths(self.wavelengths)
            .with_bevel_probes(self.bevel_probes)
            .with_split_blends(self.split_blends)
            .with_light_candidates(self.light_candidates);
        settings.clamp = self.clamp;
        settings
    }
}

fn passes(text: &str) -> Result<Vec<Aov>, String> {
    let mut passes = Vec::new();
    for word in text.split([',', ' ']).filter(|word| !word.is_empty()) {
        let known = Aov::ALL.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        let names = || Aov::ALL.map(|(name, _)| name).join(", ");
        let (_, pass) = known.ok_or_else(|| format!("{word} is none of {}", names()))?;
        if !passes.contains(&pass) {
            passes.push(pass);
        }
    }
    Ok(passes)
}

pub fn time(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .or_else(|| humantime::parse_duration(text).ok())
        .ok_or("expected seconds, or a time such as 500ms or 2m")
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let sides = text.split_once(['x', 'X', '×']);
    let parsed =
        sides.and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok()));
    parsed.ok_or("expected a width and a height, such as 1280x720")
}
