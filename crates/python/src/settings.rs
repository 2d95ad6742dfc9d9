//! A render's settings and its display, from keyword arguments.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use raywright::{
    Aov, BuildQuality, Display, Effects, LightPart, Mode, PixelFilter, Preview, RenderSettings,
    Resolution, SamplingPattern, Showing, Stop, ToneMap, Visibility,
};

use crate::error::Result;
use crate::fields::assign;
use crate::value::{Any, Read, Write, attribute, choose, class, each_keyword, named, names};

names!(BuildQuality: Fast "fast", Balanced "balanced", Best "best");
names!(LightPart: Diffuse "diffuse", Specular "specular", Transmission "transmission",
    Volume "volume", Emission "emission", Background "background");
names!(Mode: Path "path", Realtime "realtime", Deferred "deferred", Forward "forward");
names!(PixelFilter: Box "box", Gaussian "gaussian", BlackmanHarris "blackman-harris");
names!(SamplingPattern: Sobol "sobol", Independent "independent");
names!(Showing: Nothing "nothing", Outdated "outdated", Fallback "fallback", Current "current");
names!(Stop: Samples "samples", Time "time", Noise "noise", Cancelled "cancelled");
names!(ToneMap: PbrNeutral "pbr-neutral", Agx "agx", Aces "aces", Reinhard "reinhard", None "none");
names!(Visibility: Auto "auto", Raster "raster", Rays "rays");

impl Read for Aov {
    fn read(value: &Any) -> Result<Self> {
        choose(&Self::ALL, value)
    }
}

impl Read for Effects {
    fn read(value: &Any) -> Result<Self> {
        let all = [("shadows", 0), ("occlusion", 1), ("reflections", 2), ("indirect", 3)];
        let mut chosen = [false; 4];
        for name in value.try_iter()? {
            chosen[choose(&all, &name?)?] = true;
        }
        let [shadows, occlusion, reflections, indirect] = chosen;
        Ok(Self { shadows, occlusion, reflections, indirect })
    }
}

/// A number is the share of the pixels along each side.
impl Read for Resolution {
    fn read(value: &Any) -> Result<Self> {
        if value.is_instance(&class(value.py(), "FrameTime")?)? {
            return attribute(value, "seconds").map(Self::FrameTime);
        }
        f32::read(value).map(|share| if share == 1.0 { Self::Full } else { Self::Scaled(share) })
    }
}

impl Read for Preview {
    fn read(value: &Any) -> Result<Self> {
        Ok(Self {
            bounces: attribute(value, "bounces")?,
            resolution: attribute(value, "resolution")?,
        })
    }
}

/// They must hold a size.
pub fn settings(keywords: &Bound<PyDict>) -> Result<RenderSettings> {
    let mut own = RenderSettings::new(0, 0);
    each_keyword(keywords, |name, value| {
        assign!(own, name, value; mode, paths_per_frame, reuses_samples, effects, visibility,
            bounces, seed, filter, camera, sample_offset, clamp, pattern, light_candidates,
            wavelengths, bevel_probes, splits_blends, part, resolution, fallback);
        if name == "size" {
            [own.width, own.height] = named(name, value)?;
        }
        Ok(name == "size")
    })?;
    Ok(own)
}

/// Without a number for it, the exposure is 0.
pub fn display(keywords: &Bound<PyDict>) -> Result<Display> {
    let mut own = Display::default();
    each_keyword(keywords, |name, value| {
        if name == "exposure" && String::read(value).is_ok_and(|word| word == "auto") {
            return Ok(true);
        }
        assign!(own, name, value; bloom, vignette, exposure, white_balance, tint, saturation,
            contrast, tone_map, dither);
        Ok(false)
    })?;
    own.validate()?;
    Ok(own)
}

#[pyfunction]
pub fn check_display(keywords: &Bound<PyDict>) -> Result<()> {
    display(keywords).map(drop)
}

#[pyfunction]
pub fn check_passes(names: &Any) -> Result<()> {
    named::<Vec<Aov>>("passes", names).map(drop)
}
