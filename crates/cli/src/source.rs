//! From the scene and the environment that the command line names to a lit scene.

use std::path::Path;

use anyhow::{Context, Result};
use raywright::scene::{Environment, Scene, demo};

/// The scene, and what to tell the user about it.
pub fn load(source: &Path, environment: Option<&Path>) -> Result<(Scene, Vec<String>)> {
    let (mut scene, mut notes) = match source.to_str().and_then(|text| text.strip_prefix("demo:")) {
        Some(name) => (built_in(name)?, Vec::new()),
        None => {
            let import = raywright_io::load_model(source)?;
            (
                import.scene,
                import.warnings.iter().map(|warning| format!("warning: {warning}")).collect(),
            )
        }
    };
    match environment {
        Some(path) if path == Path::new("none") => scene.set_environment(None),
        Some(path) if path == Path::new("studio") => {
            scene.set_environment(Some(Environment::studio()))
        }
        Some(path) => scene.set_environment(Some(raywright_io::load_environment(path)?)),
        None if scene.has_light() && !source.is_file() => {}
        None if scene.has_light() => {
            notes.push("only the model's own lights are on; --env studio adds more".into());
        }
        None => {
            notes.push("the scene has no light, so it gets the studio environment".into());
            scene.set_environment(Some(Environment::studio()));
        }
    }
    Ok((scene, notes))
}

fn built_in(name: &str) -> Result<Scene> {
    let (_, make) = demo::ALL.iter().find(|(known, _)| *known == name).with_context(|| {
        let known: Vec<_> = demo::ALL.iter().map(|(known, _)| format!("demo:{known}")).collect();
        format!("there is no demo:{name}; the demos are: {}", known.join(", "))
    })?;
    Ok(make())
}
