//! Turns a model file into a scene.

use std::path::{Path, PathBuf};

use raywright_scene::Scene;

use crate::input::{Folder, read_file};
use crate::{Error, gltf};

/// A model, and what did not survive reading it.
#[derive(Debug)]
pub struct Import {
    /// The model's default scene. Its first node holds the first camera, if there is one.
    pub scene: Scene,
    /// One line for each thing that was dropped or repaired.
    pub warnings: Vec<String>,
    /// The other files that the model uses.
    pub files: Vec<PathBuf>,
}

/// Reads a glTF or GLB file, whatever its name ends in.
pub fn load_model(path: &Path) -> Result<Import, Error> {
    let mut scene = Scene::new();
    let (warnings, files) = add_model(path, &mut scene)?;
    Ok(Import { scene, warnings, files })
}

/// Adds a model to `scene`, and gives its warnings and the other files that it uses.
pub(crate) fn add_model(
    path: &Path,
    scene: &mut Scene,
) -> Result<(Vec<String>, Vec<PathBuf>), Error> {
    let bytes = read_file(path)?;
    let folder = Folder { path: path.parent().unwrap_or(path), asked: Default::default() };
    let warnings = gltf::import(&bytes, &folder, scene).map_err(|fault| fault.in_file(path))?;
    Ok((warnings, folder.asked.into_inner().unwrap_or_default()))
}
