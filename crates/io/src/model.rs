//! Turns a model file into a scene.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DQuat, DVec3};
use raywright_scene::animation::Animation;
use raywright_scene::{Handle, Node, Revision, Scene};

use crate::error::{At, Fault, refuse};
use crate::input::read_file;
use crate::names::choose;
use crate::warnings::Warnings;
use crate::{Error, Folder, Resolver, format};

/// A model, and what did not survive reading it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Import {
    /// The model at rest. Its first node holds the first camera, if there is one.
    pub scene: Scene,
    /// Its clips, skins and morph targets.
    pub animation: Animation,
    /// Each camera's node, with the name that the file gives the camera itself.
    pub cameras: Vec<(Handle<Node>, String)>,
    /// The names of the file's scenes, for [`ImportOptions::scene`].
    pub scenes: Vec<String>,
    /// The names of its material variants, for [`ImportOptions::variant`].
    pub variants: Vec<String>,
    /// One line for each thing that was dropped or repaired.
    pub warnings: Vec<String>,
    /// The other files on disk that the model uses.
    pub files: Vec<PathBuf>,
}

impl Import {
    /// The camera that has this name, whose node has it, or that has this number from 0.
    pub fn camera(&self, name: &str) -> Result<Handle<Node>, Error> {
        let node_name = |node| self.scene.get::<Node>(node).map_or("", |own| &own.name);
        let by_node = choose("camera", name, self.cameras.iter().map(|own| node_name(own.0)));
        let by_own = || self.cameras.iter().position(|own| own.1 == name);
        Ok(self.cameras[by_node.or_else(|fault| by_own().ok_or(fault)).map_err(unnamed)?].0)
    }

    /// The clips that have this name, or the one that has this number from 0.
    pub fn clips(&self, name: &str) -> Result<Vec<usize>, Error> {
        let clips = self.animation.clips();
        let first =
            choose("clip", name, clips.iter().map(|own| own.name.as_str())).map_err(unnamed)?;
        let is_namesake = |index: usize| index == first || clips[index].name == name;
        Ok((0..clips.len()).filter(|&index| is_namesake(index)).collect())
    }
}

impl From<Scene> for Import {
    fn from(scene: Scene) -> Self {
        let cameras = scene.iter::<Node>().filter(|(_, node)| node.camera.is_some());
        Self {
            cameras: cameras.map(|(node, _)| (node, String::new())).collect(),
            scene,
            ..Self::default()
        }
    }
}

fn unnamed(fault: Fault) -> Error {
    Error::UnknownName { cause: fault.to_string() }
}

/// Which of a model's contents to read, and what it may read. A number from 0 will do for a name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The scene, in place of the file's default one.
    pub scene: Option<String>,
    /// The material variant.
    pub variant: Option<String>,
    /// The model's direction that is turned to +Y. OBJ, PLY and STL files do not say theirs.
    pub up: Option<DVec3>,
    /// The folder that a model on disk cannot [climb out of](Folder::within).
    pub root: Option<PathBuf>,
    /// Whether a model on disk may name [any file](Folder::reading_any_file).
    pub reads_any_file: bool,
}

/// Reads a glTF, GLB, OBJ, FBX, PLY or STL file.
pub fn load_model(path: &Path) -> Result<Import, Error> {
    load_model_with(path, &ImportOptions::default())
}

/// The same, with options.
pub fn load_model_with(path: &Path, options: &ImportOptions) -> Result<Import, Error> {
    let mut draft = Draft::default();
    draft.load(path, options)?;
    draft.finish().map_err(|fault| fault.in_file(path))
}

/// Reads a model from memory, and touches no file but through `resolver`.
///
/// `name` stands in errors, and its ending tells an OBJ or STL file from others.
///
/// ```
/// use std::collections::BTreeMap;
///
/// let upload = BTreeMap::<String, Vec<u8>>::new();
/// let bytes = br#"{"asset": {"version": "2.0"}, "scenes": [{"name": "Empty"}]}"#;
/// let import = raywright_io::import_model("empty.gltf", bytes, &upload, &Default::default())?;
/// assert_eq!(import.scenes, ["Empty"]);
/// # Ok::<(), raywright_io::Error>(())
/// ```
pub fn import_model(
    name: &str,
    bytes: &[u8],
    resolver: &dyn Resolver,
    options: &ImportOptions,
) -> Result<Import, Error> {
    let (mut draft, path) = (Draft::default(), Path::new(name));
    let added = draft.add(&Source { path, bytes, resolver, options });
    added.and_then(|()| draft.finish()).map_err(|fault| fault.in_file(path))
}

/// What an importer reads.
pub(crate) struct Source<'a> {
    /// For its name alone.
    pub(crate) path: &'a Path,
    pub(crate) bytes: &'a [u8],
    pub(crate) resolver: &'a dyn Resolver,
    pub(crate) options: &'a ImportOptions,
}

/// What importers add to: an [`Import`] in the making.
#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) scene: Scene,
    pub(crate) animation: Animation,
    pub(crate) cameras: Vec<(Handle<Node>, String)>,
    pub(crate) scenes: Vec<String>,
    pub(crate) variants: Vec<String>,
    pub(crate) warnings: Warnings,
    pub(crate) files: Vec<PathBuf>,
}

impl Draft {
    /// Adds the model at `path`.
    pub(crate) fn load(&mut self, path: &Path, options: &ImportOptions) -> Result<(), Error> {
        let bytes = &read_file(path)?;
        let mut folder = Folder::new(path.parent().unwrap_or(path));
        if let Some(root) = &options.root {
            folder =
                folder.within(root).map_err(|cause| Error::Read { path: root.into(), cause })?;
        }
        if options.reads_any_file {
            folder = folder.reading_any_file();
        }
        let added = self.add(&Source { path, bytes, resolver: &folder, options });
        self.files.extend(folder.into_used());
        added.map_err(|fault| fault.in_file(path))
    }

    fn add(&mut self, source: &Source) -> Result<(), Fault> {
        (self.scenes, self.variants) = Default::default();
        let before = self.scene.revision();
        format::import(source, self)?;
        source.options.up.map_or(Ok(()), |up| self.stand_up(before, up))?;
        // An importer that lists no scenes or variants has not looked at these.
        let ImportOptions { scene, variant, .. } = source.options;
        for (what, wanted, names) in
            [("scene", scene, &self.scenes), ("variant", variant, &self.variants)]
        {
            if let Some(wanted) = wanted {
                choose(what, wanted, names.iter().map(String::as_str))?;
            }
        }
        Ok(())
    }

    /// Puts the roots that were added since `before` under one that turns `up` to +Y.
    fn stand_up(&mut self, before: Revision, up: DVec3) -> Result<(), Fault> {
        let Some(up) = up.try_normalize() else { refuse!("{up} is not a direction") };
        let added = self.scene.edited_since::<Node>(Some(before));
        let roots = Vec::from_iter(
            added.filter_map(|(handle, node)| node?.parent.is_none().then_some(handle)),
        );
        let transform = DAffine3::from_quat(DQuat::from_rotation_arc(up, DVec3::Y));
        let turned = self.scene.add(Node { transform, ..Node::default() });
        roots
            .into_iter()
            .try_for_each(|root| self.scene.get_mut(root).map(|own| own.parent = Some(turned)))?;
        Ok(())
    }

    /// Gives skinned and morphed meshes their shapes at rest.
    pub(crate) fn finish(self) -> Result<Import, Fault> {
        let Self { mut scene, mut animation, cameras, scenes, variants, warnings, files } = self;
        animation.pose(&mut scene, &[], 0.0).at("the pose at rest")?;
        let warnings = warnings.into_lines();
        Ok(Import { scene, animation, cameras, scenes, variants, warnings, files })
    }
}
