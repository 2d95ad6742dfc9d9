//! `raywright view`.

use std::path::Path;

use anyhow::{Result, anyhow};
use raywright_viewer::{Loaded, Options};

use crate::arguments::Shot;
use crate::presets;
use crate::source::{self, Source};
use crate::timeline::Motion;

pub fn run(shot: Shot) -> Result<()> {
    let options = Options {
        path: shot.file.clone(),
        device: shot.device.clone(),
        device_options: shot.device_options(),
        settings: shot.settings(),
        denoiser: shot.method.denoiser(true)?,
        display: shot.look.display(),
        samples: shot.sampling.goal().samples,
    };
    let load = move |path: &Path, aspect: f64| -> Result<Loaded> {
        let mut own = Shot { file: path.into(), ..shot.clone() };
        // Names in one file mean nothing in another.
        if path != shot.file {
            (own.model.scene, own.model.variant, own.moment.camera, own.moment.clip) =
                Default::default();
        }
        let Source { import, camera, is_metered, .. } =
            source::load(&own, presets::scene_file(path)?, Motion::Still, aspect)?;
        Ok(Loaded { import, camera: Some(camera), is_metered })
    };
    raywright_viewer::run(options, move |path, aspect| {
        load(path, aspect).map_err(|cause| format!("{cause:#}"))
    })
    .map_err(|cause| anyhow!(cause))
}
