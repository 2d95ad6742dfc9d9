//! Edits of nodes, with their cameras and lights, and of batches.

use std::iter::successors;

use raywright::scene::glam::{Affine3, DAffine3, DMat4, DVec3, Mat4, Vec3};
use raywright::scene::{self, Batch, LightShape, Node, SceneError, look_at};
use serde::Deserialize;

use crate::arrays::{Array, Arrays, write_changes};
use crate::edit::{Model, given};
use crate::failure::Failure;
use crate::ids::{Id, Ids};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Patch {
    name: Option<String>,
    #[serde(default, deserialize_with = "given")]
    parent: Option<Option<Id>>,
    matrix: Option<[f64; 16]>,
    look_at: Option<Aim>,
    visible: Option<bool>,
    #[serde(default, deserialize_with = "given")]
    object: Option<Option<Object>>,
    #[serde(default, deserialize_with = "given")]
    camera: Option<Option<Camera>>,
    #[serde(default, deserialize_with = "given")]
    light: Option<Option<Light>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Aim {
    eye: [f64; 3],
    target: [f64; 3],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Object {
    mesh: Id,
    materials: Vec<Id>,
    batch: Option<Id>,
}

#[derive(Deserialize)]
#[serde(
    tag = "type",
    rename_all = "kebab-case",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
enum Camera {
    Perspective { yfov: f32 },
    Orthographic { half_height: f32 },
    ThinLens { yfov: f32, f_stop: f32, focus_distance: f32, sensor_height: f32 },
    Panorama,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
enum Shape {
    Sphere { radius: f32, cone: Option<[f32; 2]> },
    Rectangle { size: [f32; 2] },
    Disk { radius: f32 },
    Sun { angle: f32 },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Light {
    shape: Shape,
    intensity: f32,
    color: Option<[f32; 3]>,
    texture: Option<Id>,
    visible: Option<bool>,
}

impl Object {
    fn resolve(self, ids: &Ids) -> Result<scene::Object, Failure> {
        let materials =
            self.materials.into_iter().map(|id| ids.get(id)).collect::<Result<_, _>>()?;
        Ok(scene::Object { mesh: ids.get(self.mesh)?, materials, batch: ids.optional(self.batch)? })
    }
}

impl Camera {
    fn resolve(self) -> Result<scene::Camera, Failure> {
        let camera = match self {
            Self::Perspective { yfov } => scene::Camera::Perspective { yfov },
            Self::Orthographic { half_height } => scene::Camera::Orthographic { half_height },
            Self::ThinLens { yfov, f_stop, focus_distance, sensor_height } => {
                scene::Camera::ThinLens { yfov, f_stop, focus_distance, sensor_height }
            }
            Self::Panorama => scene::Camera::Panorama,
        };
        camera.validate()?;
        Ok(camera)
    }
}

impl Light {
    fn resolve(self, ids: &Ids) -> Result<scene::Light, Failure> {
        let light = scene::Light {
            shape: match self.shape {
                Shape::Sphere { radius, cone } => LightShape::Sphere { radius, cone },
                Shape::Rectangle { size } => LightShape::Rectangle { size: size.into() },
                Shape::Disk { radius } => LightShape::Disk { radius },
                Shape::Sun { angle } => LightShape::Sun { angle },
            },
            color: self.color.map_or(Vec3::ONE, Vec3::from),
            intensity: self.intensity,
            texture: ids.optional(self.texture)?,
            is_visible: self.visible.unwrap_or(true),
        };
        light.validate()?;
        Ok(light)
    }
}

impl Patch {
    pub fn apply(self, model: &mut Model, id: Id) -> Result<(), Failure> {
        let (mut node, ids) = (model.get::<Node>(id)?.clone(), &model.ids);
        node.name = self.name.unwrap_or(node.name);
        node.visible = self.visible.unwrap_or(node.visible);
        node.transform = match (self.matrix, self.look_at) {
            (Some(_), Some(_)) => return Err(Failure::argument("give matrix or lookAt, not both")),
            (Some(matrix), None) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix)),
            (None, Some(aim)) => look_at(DVec3::from(aim.eye), DVec3::from(aim.target)),
            (None, None) => node.transform,
        };
        if let Some(parent) = self.parent {
            node.parent = ids.optional(parent)?;
            let own = ids.get(id)?;
            if successors(node.parent, |&above| model.scene.get(above).ok()?.parent)
                .any(|above| above == own)
            {
                return Err(SceneError::Cycle.into());
            }
        }
        if let Some(object) = self.object {
            node.object = object.map(|own| own.resolve(ids)).transpose()?;
        }
        if let Some(camera) = self.camera {
            node.camera = camera.map(Camera::resolve).transpose()?;
        }
        if let Some(light) = self.light {
            node.light = light.map(|own| own.resolve(ids)).transpose()?;
        }
        *model.get_mut(id)? = node;
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Instances {
    #[serde(default)]
    first: usize,
    matrices: Option<Array>,
    #[serde(default, deserialize_with = "given")]
    colors: Option<Option<Array>>,
    count: Option<usize>,
}

impl Instances {
    /// Matrices may run past the end, and the batch then grows.
    pub fn apply(self, batch: &mut Batch, arrays: &Arrays) -> Result<(), Failure> {
        let matrices: Vec<Mat4> = arrays.optional("matrices", self.matrices)?.unwrap_or_default();
        let colors: Option<Vec<Vec3>> = arrays.optional("colors", self.colors.flatten())?;
        let end = |length: usize| self.first.saturating_add(length);
        let grows = self.first <= batch.capacity();
        let capacity = batch.capacity().max(if grows { end(matrices.len()) } else { 0 });
        let needed = end(colors.as_ref().map_or(0, Vec::len)).max(self.count.unwrap_or(0));
        if needed > capacity {
            return Err(Failure::argument(format!(
                "the batch has {capacity} matrices, not {needed}"
            )));
        }
        batch.grow(capacity);
        let matrices = Vec::from_iter(matrices.into_iter().map(Affine3::from_mat4));
        write_changes(
            batch,
            (self.first, &matrices),
            |own| Some(own.transforms()),
            Batch::transforms_mut,
        )?;
        match colors {
            Some(own) => {
                write_changes(batch, (self.first, &own), Batch::colors, Batch::colors_mut)?
            }
            None if self.colors.is_some() => batch.set_colors(None)?,
            None => {}
        }
        Ok(self.count.map_or(Ok(()), |count| batch.set_count(count))?)
    }
}
