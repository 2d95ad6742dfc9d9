//! Turns a model file into a scene.

use std::path::Path;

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
}

/// Reads a glTF or GLB file, whatever its name ends in.
pub fn load_model(path: &Path) -> Result<Import, Error> {
    let bytes = read_file(path)?;
    let folder = Folder(path.parent().unwrap_or(path));
    gltf::import(&bytes, &folder).map_err(|fault| fault.in_file(path))
}
