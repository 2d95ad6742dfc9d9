//! A scene as a page has it, and each edit of it. One that fails changes nothing.

use std::collections::HashMap;

use raywright::scene::animation::{Animation, Deformable};
use raywright::scene::{Batch, Handle, Material, Mesh, Node, Resource, Scene, Texture};
use serde::{Deserialize, Deserializer};

use crate::arrays::Arrays;
use crate::failure::Failure;
use crate::ids::{Id, Ids};
use crate::{material, mesh, node, surroundings, texture};

#[derive(Default)]
pub struct Model {
    pub scene: Scene,
    pub ids: Ids,
    pub animation: Animation,
    pub deformables: HashMap<Handle<Mesh>, Deformable>,
    /// The first edit that failed since the last flush, and how many did.
    pub failed: Option<(Failure, usize)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Mesh,
    Texture,
    Material,
    Batch,
    Node,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Edit {
    /// Adds something blank and edits it, or neither.
    Add(Kind, Id, Box<Edit>),
    Remove(Id),
    SetMesh(Id, mesh::Whole),
    SetVertices(Id, mesh::Vertices),
    SetDeformer(Id, mesh::Deformer),
    Deform(Id, mesh::Deformation),
    SetTexture(Id, texture::Picture),
    WriteTexels(Id, [u32; 2], texture::Picture),
    SetMaterial(Id, material::Patch),
    SetNode(Id, Box<node::Patch>),
    SetInstances(Id, node::Instances),
    SetEnvironment(Option<surroundings::Source>),
    SetSurroundings(surroundings::Patch),
    Pose(f64, Option<Vec<usize>>),
}

/// For a field that is left alone if absent, and cleared by null.
pub fn given<'a, D: Deserializer<'a>, T: Deserialize<'a>>(
    reader: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(reader).map(Some)
}

impl Model {
    pub fn apply(&mut self, edit: Edit, arrays: &Arrays) -> Result<(), Failure> {
        match edit {
            Edit::Add(kind, id, fill) => {
                match kind {
                    Kind::Mesh => self.add(id, Mesh::default()),
                    Kind::Texture => self.add(id, texture::white()),
                    Kind::Material => self.add(id, Material::default()),
                    Kind::Batch => self.add(id, Batch::default()),
                    Kind::Node => self.add(id, Node::default()),
                }
                self.apply(*fill, arrays).or_else(|failure| self.remove(id).and(Err(failure)))?;
            }
            Edit::Remove(id) => self.remove(id)?,
            Edit::SetMesh(id, whole) => whole.apply(self, id, arrays)?,
            Edit::SetVertices(id, vertices) => vertices.apply(self, id, arrays)?,
            Edit::SetDeformer(id, deformer) => deformer.apply(self, id, arrays)?,
            Edit::Deform(id, deformation) => deformation.apply(self, id, arrays)?,
            Edit::SetTexture(id, picture) => picture.replace(self.get_mut(id)?, arrays)?,
            Edit::WriteTexels(id, at, picture) => picture.paste(self.get_mut(id)?, at, arrays)?,
            Edit::SetMaterial(id, patch) => patch.apply(self, id)?,
            Edit::SetNode(id, patch) => patch.apply(self, id)?,
            Edit::SetInstances(id, instances) => instances.apply(self.get_mut(id)?, arrays)?,
            Edit::SetEnvironment(source) => {
                self.scene.set_environment(source.map(|own| own.read(arrays)).transpose()?);
            }
            Edit::SetSurroundings(patch) => patch.apply(self)?,
            Edit::Pose(seconds, clips) => {
                let clips = clips.unwrap_or_else(|| self.animation.default_clips());
                self.animation.pose(&mut self.scene, &clips, seconds)?;
            }
        }
        Ok(())
    }

    /// Reports the edits that have failed, once.
    pub fn flush(&mut self) -> Result<(), Failure> {
        match self.failed.take() {
            None => Ok(()),
            Some((first, 1)) => Err(first),
            Some((first, count)) => {
                let message = format!("{} (the first of {count} failed edits)", first.message);
                Err(Failure { message, ..first })
            }
        }
    }

    pub fn get<T: Resource>(&self, id: Id) -> Result<&T, Failure> {
        Ok(self.scene.get(self.ids.get(id)?)?)
    }

    pub fn get_mut<T: Resource>(&mut self, id: Id) -> Result<&mut T, Failure> {
        Ok(self.scene.get_mut(self.ids.get(id)?)?)
    }

    fn add<T: Resource>(&mut self, id: Id, value: T) {
        self.ids.insert(id, self.scene.add(value));
    }

    fn remove(&mut self, id: Id) -> Result<(), Failure> {
        if let Ok(mesh) = self.ids.get::<Mesh>(id) {
            self.deformables.remove(&mesh);
            self.scene.remove(mesh)?;
        } else if let Ok(texture) = self.ids.get::<Texture>(id) {
            self.scene.remove(texture)?;
        } else if let Ok(material) = self.ids.get::<Material>(id) {
            self.scene.remove(material)?;
        } else if let Ok(batch) = self.ids.get::<Batch>(id) {
            self.scene.remove(batch)?;
        } else {
            self.scene.remove(self.ids.get::<Node>(id)?)?;
        }
        self.ids.remove(id);
        Ok(())
    }
}
