//! From the scene and the environment that the command line names to a lit scene.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use raywright::scene::glam::Quat;
use raywright::scene::{Background, ColorSpace, Environment, Handle, Node, Scene, demo};
use raywright::{Aov, Keyframe};
use raywright_io::{Import, SceneFile};

use crate::arguments::RenderArguments;
use crate::look::{Backdrop, SurroundingsArguments};
use crate::model::ModelArguments;

/// A lit scene.
pub struct Source {
    pub scene: Scene,
    /// The camera that was named.
    pub camera: Option<Handle<Node>>,
    /// The next frame, for the motion pass.
    pub next: Option<Keyframe>,
    /// What to tell the user about it.
    pub notes: Vec<String>,
    /// The files that it came from.
    pub files: Vec<PathBuf>,
    /// Whether it is a file with lights, which are in candela, lux and nits. Demos are lit for the screen.
    pub is_in_real_units: bool,
}

fn demo_name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix("demo:")
}

/// The demo, scene file or model at `path`, as it is.
pub fn import(path: &Path, file: Option<SceneFile>, flags: &ModelArguments) -> Result<Import> {
    if let Some(name) = demo_name(path) {
        let is_chosen = flags.scene.is_some() || flags.variant.is_some() || flags.up.is_some();
        ensure!(!is_chosen, "--scene, --variant and --up are for models, and not for a demo");
        return Ok(built_in(name)?.into());
    }
    let options = flags.options();
    let mut import = file.map_or_else(
        || raywright_io::load_model_with(path, &options),
        |file| file.load_with(&options),
    )?;
    import.files.push(path.into());
    Ok(import)
}

pub fn load(arguments: &RenderArguments, file: Option<SceneFile>) -> Result<Source> {
    let RenderArguments { file: path, surroundings: flags, model, moment, sampling, .. } =
        arguments;
    let file = file.map(|file| if flags.env.is_some() { file.without_environment() } else { file });
    ensure!(
        !file.as_ref().is_some_and(SceneFile::has_sky)
            || flags.env_rotation.or(flags.env_strength).is_none(),
        "--env-rotation and --env-strength would part the scene's sky from its sun; edit its [sky]"
    );
    let mut import = import(path, file, model)?;
    let camera = moment.camera.as_ref().map(|name| import.camera(name)).transpose()?;
    let next = moment.pose(&mut import, sampling.aov.contains(&Aov::Motion))?;
    let Import { scene, warnings, files, .. } = import;
    let notes = warnings.iter().map(|warning| format!("warning: {warning}")).collect();
    let is_in_real_units = demo_name(path).is_none() && has_lights(&scene);
    let mut source = Source { scene, camera, next, notes, files, is_in_real_units };
    light(&mut source, flags.env.as_deref())?;
    surround(&mut source, flags)?;
    Ok(source)
}

fn has_lights(scene: &Scene) -> bool {
    let placed = scene.placed_nodes().unwrap_or_default();
    placed.iter().any(|placed| placed.node.light.is_some_and(|light| light.shines()))
}

fn light(
    Source { scene, notes, files, .. }: &mut Source,
    environment: Option<&Path>,
) -> Result<()> {
    match environment {
        Some(name) if name == Path::new("none") => scene.set_environment(None),
        Some(name) if name == Path::new("studio") => {
            scene.set_environment(Some(Environment::studio()))
        }
        Some(path) => {
            scene.set_environment(Some(raywright_io::load_environment(path)?));
            files.push(path.into());
        }
        None if scene.environment().is_some() => {}
        None if scene.has_light() => {
            notes.extend(
                files
                    .first()
                    .map(|_| "only the scene's own lights are on; --env studio adds more".into()),
            );
        }
        None => {
            notes.push("the scene has no light, so it gets the studio environment".into());
            scene.set_environment(Some(Environment::studio()));
        }
    }
    Ok(())
}

fn surround(Source { scene, files, .. }: &mut Source, flags: &SurroundingsArguments) -> Result<()> {
    let background = match &flags.background {
        None => scene.surroundings().background,
        Some(Backdrop::Environment) => Background::Environment,
        Some(Backdrop::Transparent) => Background::Transparent,
        Some(Backdrop::Color(color)) => Background::Color(*color),
        Some(Backdrop::Picture(path)) => {
            files.push(path.clone());
            Background::Picture(scene.add(raywright_io::load_texture(path, ColorSpace::Srgb)?))
        }
    };
    let surroundings = scene.surroundings_mut();
    surroundings.background = background;
    surroundings.strength = flags.env_strength.unwrap_or(surroundings.strength);
    if let Some(degrees) = flags.env_rotation {
        ensure!(degrees.is_finite(), "--env-rotation is {degrees}, but must be finite");
        surroundings.rotation = Quat::from_rotation_y(degrees.to_radians());
    }
    Ok(surroundings.validate()?)
}

fn built_in(name: &str) -> Result<Scene> {
    let (_, make) = demo::ALL.iter().find(|(known, _)| *known == name).with_context(|| {
        let known: Vec<_> = demo::ALL.iter().map(|(known, _)| format!("demo:{known}")).collect();
        format!("there is no demo:{name}; the demos are: {}", known.join(", "))
    })?;
    Ok(make())
}
