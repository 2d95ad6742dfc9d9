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

use raywright_scene::{ColorSpace, Handle, Texture};

use self::table::Table;
use crate::error::{Fault, refuse};
use crate::input::read_file;
use crate::model::Draft;
use crate::{Error, Import, ImportOptions, load_texture};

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
        Self::from_bytes(path, read_file(path)?)
    }

    /// The same for the contents of a file at `path`, which need not exist.
    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Self, Error> {
        let text = String::from_utf8(bytes);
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
        self.load_with(&ImportOptions::default())
    }

    /// The same, with `options` for its models. A root holds for the files that it names itself, too.
    pub fn load_with(&self, options: &ImportOptions) -> Result<Import, Error> {
        self.read(|root| {
            if options.scene.is_some() || options.variant.is_some() || options.up.is_some() {
                refuse!("a scene file gives each of its [[models]] a `scene`, a `variant` and a `rotation` of its own");
            }
            let mut build = Build {
                folder: self.path.parent().unwrap_or(&self.path).into(),
                options: options.clone(),
                ..Build::default()
            };
            if let Some(table) = root.table("camera")? {
                let node = camera::add(table, &mut build.draft.scene)?;
                build.draft.cameras.push((node, "camera".into()));
            }
            objects::add(root, &mut build)?;
            for table in root.tables("lights")? {
                lights::add(table, &mut build)?;
            }
            surroundings::set(root, self.skips_environment, &mut build)?;
            Draft { scenes: Vec::new(), variants: Vec::new(), ..build.draft }.finish()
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
    options: ImportOptions,
    draft: Draft,
    textures: HashMap<(PathBuf, ColorSpace), Handle<Texture>>,
}

impl Build {
    /// The file that `key` names, which is noted as used.
    fn path(&mut self, table: Table, key: &str) -> Result<PathBuf, Fault> {
        let path = self.folder.join(table.need::<String>(key, Table::get)?);
        if let Some(root) = &self.options.root {
            let is_inside =
                path.canonicalize().and_then(|own| Ok(own.starts_with(root.canonicalize()?)));
            if !is_inside.unwrap_or(false) {
                return Err(table.fault(key, "there is no such file inside the root folder"));
            }
        }
        self.draft.files.push(path.clone());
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
        let handle = self.draft.scene.add(table.blame(key, load_texture(&name.0, space))?);
        self.textures.insert(name, handle);
        Ok(handle)
    }
}
