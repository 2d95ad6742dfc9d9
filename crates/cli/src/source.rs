//! From the scene and the environment that the command line names to a lit scene.

use std::f64::consts::TAU;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use raywright::Keyframe;
use raywright::scene::glam::Quat;
use raywright::scene::stage::{Ground, Rig, Stage, Staging};
use raywright::scene::{Background, ColorSpace, Environment, Handle, Node, Scene, demo};
use raywright_io::{Import, SceneFile};

use crate::arguments::Shot;
use crate::look::{Backdrop, Exposure, SurroundingsArguments};
use crate::model::ModelArguments;
use crate::timeline::{Motion, Timeline};

/// A lit and staged scene. Its import lists all files that it came from.
pub struct Source {
    pub import: Import,
    pub camera: Handle<Node>,
    pub timeline: Timeline,
    /// What to tell the user, besides the import's warnings.
    pub notes: Vec<&'static str>,
    /// By default, whether it is a file with lights, which are in candela, lux and nits.
    pub is_metered: bool,
    rig: Rig,
    has_sky: bool,
}

impl Source {
    /// Moves everything to the frame of this `index`, from 0. If it `wants_next`, gives the one after.
    pub fn go_to(&mut self, index: u32, wants_next: bool) -> Result<Option<Keyframe>> {
        let mut next = None;
        if wants_next {
            self.go_to(index + 1, false)?;
            next = Some(Keyframe::new(&self.import.scene)?);
        }
        if let Motion::Turntable(frames) = self.timeline.motion {
            let scene = &mut self.import.scene;
            let rotation = scene.surroundings().rotation;
            self.rig.turn(scene, TAU * f64::from(index) / f64::from(frames))?;
            // A sky stays with its sun.
            if self.has_sky {
                scene.surroundings_mut().rotation = rotation;
            }
        } else {
            self.timeline.pose(&mut self.import, index)?;
        }
        Ok(next)
    }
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

pub fn load(shot: &Shot, file: Option<SceneFile>, motion: Motion, aspect: f64) -> Result<Source> {
    let Shot { file: path, surroundings: flags, model, moment, .. } = shot;
    let file = file.map(|file| if flags.env.is_some() { file.without_environment() } else { file });
    let (has_sky, is_demo) =
        (file.as_ref().is_some_and(SceneFile::has_sky), demo_name(path).is_some());
    ensure!(
        !has_sky || flags.env_rotation.or(flags.env_strength).is_none(),
        "--env-rotation and --env-strength would part the scene's sky from its sun; edit its [sky]"
    );
    let is_bare = file.is_none() && !is_demo && flags.env.as_deref() != Some(Path::new("none"));
    let mut import = import(path, file, model)?;
    let named = moment.camera.as_ref().map(|name| import.camera(name)).transpose()?;
    let timeline = Timeline::new(&mut import, moment, motion)?;
    let bounds = timeline.bounds(&mut import)?;
    let is_metered = shot
        .look
        .exposure
        .map_or_else(|| !is_demo && has_lights(&import.scene), |own| own == Exposure::Metered);

    surround(&mut import, flags)?;
    let (scene, turns) = (&mut import.scene, matches!(motion, Motion::Turntable(_)));
    let (had_environment, asked) = (scene.environment().is_some(), shot.staging.staging());
    let stage = asked.stage.or((!is_bare).then_some(Stage::None));
    let fills_view = matches!(stage, Some(Stage::Dark | Stage::Mirror))
        && matches!(flags.backdrop(), Some(Backdrop::Transparent));
    let ground = asked.ground.or(fills_view.then_some(Ground::Catcher));
    let rig =
        Staging { stage, ground, camera: named, bounds, turns, ..asked }.apply(scene, aspect)?;
    let mut notes = Vec::new();
    match flags.env {
        Some(ref name) if name == Path::new("none") => {
            scene.set_environment(None);
            notes.extend((!scene.has_light()).then_some("warning: nothing shines"));
        }
        Some(_) => {}
        None if !scene.has_light() => {
            notes.push("the scene has no light, so it gets the studio environment");
            scene.set_environment(Some(Environment::studio()));
        }
        None if stage.is_some() || had_environment => {}
        None if rig.stage == Stage::None => {
            notes.push("only the model's own lights are on; --env studio adds more")
        }
        None => notes.push("the model stands in the studio; --stage chooses another"),
    }
    set_background(&mut import, flags.backdrop())?;
    let camera = named.filter(|_| !turns).unwrap_or(rig.camera);
    Ok(Source { import, camera, timeline, notes, is_metered, rig, has_sky })
}

fn has_lights(scene: &Scene) -> bool {
    let placed = scene.placed_nodes().unwrap_or_default();
    placed.iter().any(|placed| placed.node.light.is_some_and(|light| light.shines()))
}

fn surround(Import { scene, files, .. }: &mut Import, flags: &SurroundingsArguments) -> Result<()> {
    match flags.env.as_deref() {
        Some(name) if name == Path::new("studio") => {
            scene.set_environment(Some(Environment::studio()))
        }
        Some(path) if path != Path::new("none") => {
            scene.set_environment(Some(raywright_io::load_environment(path)?));
            files.push(path.into());
        }
        _ => {}
    }
    let surroundings = scene.surroundings_mut();
    surroundings.strength = flags.env_strength.unwrap_or(surroundings.strength);
    if let Some(degrees) = flags.env_rotation {
        ensure!(degrees.is_finite(), "--env-rotation is {degrees}, but must be finite");
        surroundings.rotation = Quat::from_rotation_y(degrees.to_radians());
    }
    Ok(surroundings.validate()?)
}

fn set_background(
    Import { scene, files, .. }: &mut Import,
    backdrop: Option<&Backdrop>,
) -> Result<()> {
    scene.surroundings_mut().background = match backdrop {
        None => return Ok(()),
        Some(Backdrop::Environment) => Background::Environment,
        Some(Backdrop::Transparent) => Background::Transparent,
        Some(Backdrop::Color(color)) => Background::Color(*color),
        Some(Backdrop::Picture(path)) => {
            files.push(path.clone());
            Background::Picture(scene.add(raywright_io::load_texture(path, ColorSpace::Srgb)?))
        }
    };
    Ok(scene.surroundings().validate()?)
}

fn built_in(name: &str) -> Result<Scene> {
    let (_, make) = demo::ALL.iter().find(|(known, _)| *known == name).with_context(|| {
        let known: Vec<_> = demo::ALL.iter().map(|(known, _)| format!("demo:{known}")).collect();
        format!("there is no demo:{name}; the demos are: {}", known.join(", "))
    })?;
    Ok(make())
}
