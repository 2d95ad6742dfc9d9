//! What decides a picture besides its samples. Checkpoints and parts to merge carry it, and must agree on it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::arguments::Shot;
use crate::look::Backdrop;

/// By the name of each flag. Files count by their contents, so that machines may keep them anywhere.
#[derive(Clone, Deserialize, Serialize)]
pub struct Job(BTreeMap<String, Value>);

const FILES: &str = "files";

fn digest(path: &Path) -> Result<String> {
    let mut hash = Sha256::new();
    File::open(path)
        .and_then(|mut file| std::io::copy(&mut file, &mut hash))
        .with_context(|| format!("cannot read {} again", path.display()))?;
    Ok(format!("{:x}", hash.finalize()))
}

fn name(value: impl clap::ValueEnum) -> Option<String> {
    value.to_possible_value().map(|own| own.get_name().into())
}

impl Job {
    pub fn new(
        Shot { file, model, staging, moment, method, sampling, surroundings, .. }: &Shot,
        files: &[PathBuf],
    ) -> Result<Self> {
        let readable = files.iter().filter(|path| path.is_file());
        let digests: BTreeMap<_, _> =
            readable.map(|path| Ok((path, digest(path)?))).collect::<Result<_>>()?;
        let word = |path: &PathBuf| {
            digests.get(path).map_or_else(|| json!(path.to_string_lossy()), |own| json!(own))
        };
        let picture = if let Some(Backdrop::Picture(path)) = surroundings.backdrop() {
            Some(path)
        } else {
            None
        };
        // What the scene names by itself keeps its name on any machine.
        let named = digests.iter().filter(|&(&path, _)| {
            ![Some(file), surroundings.env.as_ref(), picture].contains(&Some(path))
        });
        let named = BTreeSet::from_iter(
            named.map(|(path, own)| (path.file_name().map(|own| own.to_string_lossy()), own)),
        );
        let background = surroundings.backdrop().map(|own| match own {
            Backdrop::Environment => json!("environment"),
            Backdrop::Transparent => json!("transparent"),
            Backdrop::Color(color) => json!(color.to_array()),
            Backdrop::Picture(path) => word(path),
        });
        let flags = json!({
            FILES: (word(file), named),
            "scene": model.scene, "variant": model.variant, "up": model.up.and_then(name),
            "stage": staging.stage.and_then(name), "ground": staging.ground.and_then(name),
            "azimuth": staging.azimuth, "elevation": staging.elevation, "distance": staging.distance,
            "camera": moment.camera, "time": moment.time, "clip": moment.clip, "fps": moment.fps,
            "render-scale": method.render_scale, "size": sampling.size, "noise": sampling.noise,
            "wavelengths": sampling.wavelengths, "bevel-probes": sampling.bevel_probes,
            "split-blends": sampling.split_blends, "clamp": sampling.clamp, "pattern": name(sampling.pattern),
            "light-candidates": sampling.light_candidates, "bounces": sampling.bounces, "seed": sampling.seed,
            "filter": name(sampling.filter), "env": surroundings.env.as_ref().map(word),
            "env-rotation": surroundings.env_rotation, "env-strength": surroundings.env_strength,
            "background": background,
        });
        // Through text, so that numbers round as those of a stored job have.
        Ok(serde_json::from_str(&flags.to_string())?)
    }

    pub fn with(mut self, flag: &str, value: Value) -> Self {
        self.0.insert(flag.into(), value);
        self
    }

    /// What sets it apart from `other`, if anything. A flag that a release did not have counts as not given.
    pub fn difference(&self, other: &Self) -> Option<String> {
        self.0.keys().chain(other.0.keys()).find_map(|flag| {
            let [own, theirs] = [self, other].map(|job| job.0.get(flag).unwrap_or(&Value::Null));
            let show = |value: &Value| {
                if value.is_null() { "not given".into() } else { value.to_string() }
            };
            (own != theirs).then(|| match flag.as_str() {
                FILES => "the scene's files differ".into(),
                _ => format!("--{flag} is {} in one and {} in the other", show(own), show(theirs)),
            })
        })
    }
}
