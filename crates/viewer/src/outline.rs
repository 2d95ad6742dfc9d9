//! The window's copy of what can be edited, so that it never waits for the scene.

use std::collections::BTreeMap;
use std::path::PathBuf;

use raywright::scene::glam::DAffine3;
use raywright::scene::{Handle, Material, Node, Surroundings};
use raywright_io::Import;

#[derive(Default)]
pub struct Outline {
    pub path: PathBuf,
    pub is_reload: bool,
    pub nodes: BTreeMap<Handle<Node>, Node>,
    pub materials: BTreeMap<Handle<Material>, Material>,
    pub cameras: Vec<Handle<Node>>,
    pub surroundings: Surroundings,
    /// Names, and lengths in seconds.
    pub clips: Vec<(String, f64)>,
    /// The length of the clips that play by default.
    pub duration: f64,
    pub warnings: Vec<String>,
}

impl Outline {
    pub fn new(import: &Import, path: PathBuf, is_reload: bool) -> Self {
        let Import { scene, animation, warnings, .. } = import;
        let clips = animation.clips().iter().map(|clip| (clip.name.clone(), clip.duration()));
        let clips = Vec::from_iter(clips);
        let cameras = scene.iter::<Node>().filter(|(_, node)| node.camera.is_some());
        Self {
            path,
            is_reload,
            nodes: scene.iter::<Node>().map(|(handle, own)| (handle, own.clone())).collect(),
            materials: scene
                .iter::<Material>()
                .map(|(handle, own)| (handle, own.clone()))
                .collect(),
            cameras: cameras.map(|(handle, _)| handle).collect(),
            surroundings: *scene.surroundings(),
            duration: animation.default_clips().iter().map(|&own| clips[own].1).fold(0.0, f64::max),
            clips,
            warnings: warnings.clone(),
        }
    }

    pub fn world_from_node(&self, handle: Handle<Node>) -> DAffine3 {
        let parent = |node: &&Node| self.nodes.get(&node.parent?);
        let chain = std::iter::successors(self.nodes.get(&handle), parent).take(self.nodes.len());
        chain.fold(DAffine3::IDENTITY, |below, node| node.transform * below)
    }

    pub fn node_name(&self, handle: Handle<Node>) -> String {
        let Some(node) = self.nodes.get(&handle) else { return String::new() };
        let kind = match node {
            Node { light: Some(_), .. } => "Light",
            Node { camera: Some(_), .. } => "Camera",
            Node { object: Some(_), .. } => "Object",
            _ => "Group",
        };
        name_or(&node.name, kind, handle.index())
    }

    pub fn material_name(&self, handle: Handle<Material>) -> String {
        name_or(self.materials.get(&handle).map_or("", |own| &own.name), "Material", handle.index())
    }
}

pub fn name_or(name: &str, kind: &str, index: usize) -> String {
    if name.is_empty() { format!("{kind} {index}") } else { name.to_owned() }
}
