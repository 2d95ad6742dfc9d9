//! Models from files, their stages, and lists of what they hold.

use std::collections::BTreeMap;
use std::io;

use raywright::scene::glam::{DAffine3, DMat4};
use raywright::scene::stage::{Stage, Staging};
use raywright::scene::{Material, Node};
use raywright_io::{FileKind, ImportOptions, Resolver};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::arrays::{Array, Arrays};
use crate::edit::Model;
use crate::failure::Failure;
use crate::host;
use crate::ids::Counter;
use crate::named::named;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    name: String,
    bytes: Array,
    url: Option<String>,
    files: BTreeMap<String, Array>,
    scene: Option<String>,
    variant: Option<String>,
}

impl File {
    /// The model, and what the page is told of it.
    pub fn import(self, arrays: &Arrays) -> Result<(Model, Value), Failure> {
        let read = |(name, bytes): (String, Array)| Ok((name, arrays.read("a file", bytes)?));
        let files: BTreeMap<_, _> =
            self.files.into_iter().map(read).collect::<Result<_, Failure>>()?;
        let resolver = |name: &str, kind: FileKind| match (files.read(name, kind), &self.url) {
            (Err(missing), Some(url)) => host::read_beside(url, name)
                .map_err(|cause| io::Error::other(cause.as_string().unwrap_or_default()))?
                .ok_or(missing),
            (result, _) => result,
        };
        let mut options = ImportOptions::default();
        (options.scene, options.variant) = (self.scene, self.variant);
        let bytes = arrays.read("the file", self.bytes)?;
        let import = raywright_io::import_model(&self.name, &bytes, &resolver, &options)?;
        let clips = import.animation.clips().iter();
        let clips =
            Vec::from_iter(clips.map(|own| json!({"name": own.name, "duration": own.duration()})));
        let facts = json!({"warnings": import.warnings, "scenes": import.scenes, "variants": import.variants, "clips": clips});
        Ok((Model { scene: import.scene, animation: import.animation, ..Model::default() }, facts))
    }
}

named!(StageName for Stage: Studio, Cornell, Dark, Mirror, None);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Staged {
    stage: Option<StageName>,
    aspect: f64,
}

fn columns(transform: DAffine3) -> Value {
    json!(DMat4::from(transform).to_cols_array())
}

impl Model {
    /// Gives the camera.
    pub fn stage(&mut self, staged: Staged, counter: &mut Counter) -> Result<Value, Failure> {
        if staged.aspect <= 0.0 {
            return Err(Failure::argument("aspect must be above 0"));
        }
        let stage = staged.stage.map(Stage::from);
        let rig = Staging { stage, ..Staging::default() }.apply(&mut self.scene, staged.aspect)?;
        Ok(json!(self.ids.of(rig.camera, counter)))
    }

    pub fn bounds(&self) -> Result<Value, Failure> {
        let corners = |own: raywright::scene::Bounds| json!({"low": own.low.to_array(), "high": own.high.to_array()});
        Ok(self.scene.bounds()?.map_or(Value::Null, corners))
    }

    pub fn materials(&mut self, counter: &mut Counter) -> Value {
        let entry = |(handle, own): (_, &Material)| json!({"id": self.ids.of(handle, counter), "name": own.name});
        self.scene.iter().map(entry).collect()
    }

    pub fn nodes(&mut self, counter: &mut Counter) -> Result<Value, Failure> {
        let placed = self.scene.placed_nodes()?;
        let worlds =
            BTreeMap::from_iter(placed.iter().map(|own| (own.handle, own.world_from_node)));
        let entry = |(handle, own): (_, &Node)| {
            json!({
                "id": self.ids.of(handle, counter),
                "name": own.name,
                "parent": own.parent.map(|parent| self.ids.of(parent, counter)),
                "matrix": columns(own.transform),
                "worldMatrix": worlds.get(&handle).copied().map(columns),
                "isCamera": own.camera.is_some(),
            })
        };
        Ok(self.scene.iter().map(entry).collect())
    }
}
