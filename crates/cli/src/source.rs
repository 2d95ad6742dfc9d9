//! From the scene and the environment that the command line names to a lit scene.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use raywright::scene::{Environment, Scene, demo};
use raywright_io::Import;

/// A lit scene.
pub struct Source {
    pub scene: Scene,
    /// What to tell the user about it.
    pub notes: Vec<String>,
    /// The files that it came from.
    pub files: Vec<PathBuf>,
}

pub fn load(path: &Path, environment: Option<&Path>) -> Result<Source> {
    let mut source = match path.to_str().and_then(|text| text.strip_prefix("demo:")) {
        Some(name) => Source { scene: built_in(name)?, notes: Vec::new(), files: Vec::new() },
        None => {
            let Import { scene, warnings, mut files } = raywright_io::load_model(path)?;
            files.push(path.into());
            Source {
                scene,
                notes: warnings.iter().map(|warning| format!("warning: {warning}")).collect(),
                files,
            }
        }
    };
    let Source { scene, notes, files } = &mut source;
    match environment {
        Some(name) if name == Path::new("none") => scene.set_environment(None),
        Some(name) if name == Path::new("studio") => {
            scene.set_environment(Some(Environment::studio()))
        }
        Some(path) => {
            scene.set_environment(Some(raywright_io::load_environment(path)?));
            files.push(path.into());
        }
        None if scene.has_light() => {
            notes.extend(
                files
                    .first()
                    .map(|_| "only the model's own lights are on; --env studio adds more".into()),
            );
        }
        None => {
            notes.push("the scene has no light, so it gets the studio environment".into());
            scene.set_environment(Some(Environment::studio()));
        }
    }
    Ok(source)
}

fn built_in(name: &str) -> Result<Scene> {
    let (_, make) = demo::ALL.iter().find(|(known, _)| *known == name).with_context(|| {
        let known: Vec<_> = demo::ALL.iter().map(|(known, _)| format!("demo:{known}")).collect();
        format!("there is no demo:{name}; the demos are: {}", known.join(", "))
    })?;
    Ok(make())
}
