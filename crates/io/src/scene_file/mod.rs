//! The scene file: models, materials, lights, a camera and settings, in TOML.

mod camera;
mod displacement;
mod lights;
mod materials;
mod objects;
mod placement;
mod surroundings;
mod table;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use raywright_scene::{ColorSpace, Handle, Scene, Texture};

use self::table::Table;
use crate::error::Fault;
use crate::input::read_file;
use crate::warnings::Warnings;
use crate::{Error, Import, load_texture};

const VERSION: u32 = 1;
const SECTIONS: &[&str] = &[
    "version",
    "models",
    "shapes",
    "materials",
    "lights",
    "camera",
    "environment",
    "sky",
    "background",
    "fog",
    "render",
    "display",
];

/// A scene file of a known version. The files that it names are not read until [`load`](Self::load).
#[derive(Clone, Debug)]
pub struct SceneFile {
    path: PathBuf,
    text: String,
    has_sky: bool,
    skips_environment: bool,
}

/// One key of `[render]` or `[display]`, whose meaning is the caller's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// Its name.
    pub key: String,
    /// Its value as it would be typed on a command line: `[4, 3]` is `4x3`.
    pub value: String,
    /// Where it stands, from 1.
    pub line: usize,
}

impl SceneFile {
    /// Reads the file, and checks its syntax, its version and its sections' names.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let text = String::from_utf8(read_file(path)?);
        let text = text.map_err(|_| Fault::new("a scene file must be UTF-8").in_file(path))?;
        let file = Self { path: path.to_owned(), text, has_sky: false, skips_environment: false };
        let has_sky = file.read(|root| {
            if let Some(version) = root.get::<u32>("version")?.filter(|&version| version != VERSION)
            {
                return Err(root.fault(
                    "version",
                    format_args!("the version is {version}, and only {VERSION} is supported"),
                ));
            }
            root.allow(&[SECTIONS])?;
            match root.has("version") {
                true => Ok(root.has("sky")),
                false => {
                    Err(root
                        .fault("", format_args!("the file must start with `version = {VERSION}`")))
                }
            }
        })?;
        Ok(Self { has_sky, ..file })
    }

    /// The same without its environment's picture, or its sky and sun, for a caller who has another.
    #[must_use]
    pub fn without_environment(self) -> Self {
        Self { has_sky: false, skips_environment: true, ..self }
    }

    /// Whether it is lit by a sun and sky.
    pub fn has_sky(&self) -> bool {
        self.has_sky
    }

    /// The keys of `[render]` and `[display]`, which must be among those given for each. A later one
    /// overrides an earlier: an OpenCV camera's `size` comes first.
    pub fn settings(&self, render: &[&str], display: &[&str]) -> Result<Vec<Setting>, Error> {
        self.read(|root| {
            let camera = root.table("camera")?.filter(|camera| camera.has("size"));
            let mut keys = Vec::from_iter(camera.map(|camera| (camera, "size")));
            for (section, known) in [("render", render), ("display", display)] {
                if let Some(table) = root.table(section)? {
                    table.allow(&[known])?;
                    keys.extend(table.keys().map(|key| (table, key)));
                }
            }
            let setting = |(table, key): (Table, &str)| {
                Ok(Setting { key: key.into(), value: table.spelled(key)?, line: table.line(key) })
            };
            keys.into_iter().map(setting).collect()
        })
    }

    /// Builds the scene. The file's own camera comes before those of its models.
    pub fn load(&self) -> Result<Import, Error> {
        self.read(|root| {
            let mut build = Build {
                folder: self.path.parent().unwrap_or(&self.path).into(),
                ..Build::default()
            };
            if let Some(table) = root.table("camera")? {
                camera::add(table, &mut build.scene)?;
            }
            objects::add(root, &mut build)?;
            for table in root.tables("lights")? {
                lights::add(table, &mut build)?;
            }
            surroundings::set(root, self.skips_environment, &mut build)?;
            let Build { scene, warnings, files, .. } = build;
            Ok(Import { scene, warnings: warnings.into_lines(), files })
        })
    }

    fn read<T>(&self, read: impl FnOnce(Table) -> Result<T, Fault>) -> Result<T, Error> {
        table::parse(&self.text, read).map_err(|fault| fault.in_file(&self.path))
    }
}

/// A scene in the making.
#[derive(Default)]
struct Build {
    folder: PathBuf,
    scene: Scene,
    warnings: Warnings,
    files: Vec<PathBuf>,
    textures: HashMap<(PathBuf, ColorSpace), Handle<Texture>>,
}

impl Build {
    /// The file that `key` names, which is noted as used.
    fn path(&mut self, table: Table, key: &str) -> Result<PathBuf, Fault> {
        let path = self.folder.join(table.need::<String>(key, Table::get)?);
        self.files.push(path.clone());
        Ok(path)
    }

    /// The picture that `key` names, read once however often it is named.
    fn texture(
        &mut self,
        table: Table,
        key: &str,
        space: ColorSpace,
    ) -> Result<Handle<Texture>, Fault> {
        let name = (self.path(table, key)?, space);
        if let Some(&handle) = self.textures.get(&name) {
            return Ok(handle);
        }
        let handle = self.scene.add(table.blame(key, load_texture(&name.0, space))?);
        self.textures.insert(name, handle);
        Ok(handle)
    }
}
