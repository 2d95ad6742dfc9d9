//! What decides a picture besides its samples. Checkpoints and parts to merge carry it, and must agree on it.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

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

fn digests(files: &[PathBuf]) -> Result<Vec<String>> {
    let digest = |path: &PathBuf| {
        let mut hash = Sha256::new();
        File::open(path)
            .and_then(|mut file| std::io::copy(&mut file, &mut hash))
            .with_context(|| format!("cannot read {} again", path.display()))?;
        Ok(format!("{:x}", hash.finalize()))
    };
    let mut all =
        files.iter().filter(|path| path.is_file()).map(digest).collect::<Result<Vec<_>>>()?;
    all.sort();
    all.dedup();
    Ok(all)
}

fn name(value: impl clap::ValueEnum) -> Option<String> {
    value.to_possible_value().map(|own| own.get_name().into())
}

impl Job {
    pub fn new(
        Shot { file, model, staging, moment, method, sampling, surroundings, .. }: &Shot,
        files: &[PathBuf],
    ) -> Result<Self> {
        let word = |path: &PathBuf| {
            if files.contains(path) { json!("a file") } else { json!(path.to_string_lossy()) }
        };
        let background = surroundings.backdrop().map(|own| match own {
            Backdrop::Environment => json!("environment"),
            Backdrop::Transparent => json!("transparent"),
            Backdrop::Color(color) => json!(color.to_array()),
            Backdrop::Picture(path) => word(path),
        });
        let flags = json!({
            FILES: (word(file), digests(files)?),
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
