//! Edits of meshes.

use raywright::scene::animation::{Deformable, Influence, Shift};
use raywright::scene::glam::{Affine3A, Mat4, Vec3};
use raywright::scene::{Mesh, SceneError, UvSet};
use serde::Deserialize;

use crate::arrays::{Array, Arrays, write_changes};
use crate::edit::Model;
use crate::failure::Failure;
use crate::ids::Id;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Whole {
    positions: Array,
    indices: Option<Array>,
    normals: Option<Array>,
    tangents: Option<Array>,
    uvs: Option<Array>,
    uvs1: Option<Array>,
    colors: Option<Array>,
    face_materials: Option<Array>,
    #[serde(default)]
    dynamic: bool,
}

impl Whole {
    pub fn apply(self, model: &mut Model, id: Id, arrays: &Arrays) -> Result<(), Failure> {
        let positions: Vec<Vec3> = arrays.read("positions", self.positions)?;
        let triangles = match arrays.optional("indices", self.indices)? {
            Some(triangles) => triangles,
            None if positions.len().is_multiple_of(3) => {
                (0..positions.len() as u32).step_by(3).map(|a| [a, a + 1, a + 2]).collect()
            }
            None => return Err(Failure::argument("without indices, vertices must come in threes")),
        };
        let mut mesh = Mesh::new(positions, triangles)?;
        mesh.set_normals(arrays.optional("normals", self.normals)?)?;
        mesh.set_tangents(arrays.optional("tangents", self.tangents)?)?;
        mesh.set_uvs(UvSet::First, arrays.optional("uvs", self.uvs)?)?;
        mesh.set_uvs(UvSet::Second, arrays.optional("uvs1", self.uvs1)?)?;
        mesh.set_colors(arrays.optional("colors", self.colors)?)?;
        if let Some(indices) = arrays.optional("faceMaterials", self.face_materials)? {
            mesh = mesh.with_face_materials(indices)?;
        }
        *model.get_mut(id)? = if self.dynamic { mesh.into_dynamic() } else { mesh };
        model.deformables.remove(&model.ids.get(id)?);
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Attribute {
    Positions,
    Normals,
    Tangents,
    Uvs,
    Uvs1,
    Colors,
}

#[derive(Deserialize)]
pub struct Vertices {
    attribute: Attribute,
    first: usize,
    values: Array,
}

impl Vertices {
    pub fn apply(self, model: &mut Model, id: Id, arrays: &Arrays) -> Result<(), Failure> {
        let mesh: &mut Mesh = model.get_mut(id)?;
        macro_rules! write {
            ($has:expr, $borrow:expr) => {
                write_changes(
                    mesh,
                    (self.first, &arrays.read("values", self.values)?),
                    $has,
                    $borrow,
                )
            };
        }
        match self.attribute {
            Attribute::Positions => write!(|own| Some(own.positions()), Mesh::positions_mut),
            Attribute::Normals => write!(Mesh::normals, Mesh::normals_mut),
            Attribute::Tangents => write!(Mesh::tangents, Mesh::tangents_mut),
            Attribute::Colors => write!(Mesh::colors, Mesh::colors_mut),
            Attribute::Uvs | Attribute::Uvs1 => {
                let is_first = matches!(self.attribute, Attribute::Uvs);
                let set = if is_first { UvSet::First } else { UvSet::Second };
                write!(|own| own.uvs(set), |own, range| own.uvs_mut(set, range))
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deformer {
    targets: Vec<Target>,
    skin: Option<Skin>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Target {
    positions: Option<Array>,
    normals: Option<Array>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Skin {
    joint_count: usize,
    joints: Array,
    weights: Array,
}

fn for_each_vertex<T: bytemuck::Pod>(
    arrays: &Arrays,
    what: &str,
    array: Option<Array>,
    count: usize,
) -> Result<Vec<T>, Failure> {
    let values = arrays.optional(what, array)?.unwrap_or_else(|| vec![T::zeroed(); count]);
    match values.len() {
        given if given == count => Ok(values),
        given => Err(Failure::argument(format!("{what} are for {given} vertices, not {count}"))),
    }
}

impl Deformer {
    pub fn apply(self, model: &mut Model, id: Id, arrays: &Arrays) -> Result<(), Failure> {
        let (mesh, count) = (model.ids.get(id)?, model.get::<Mesh>(id)?.positions().len());
        if model.deformables.contains_key(&mesh) {
            return Err(SceneError::BadAnimation(
                "the mesh has a deformer: set the mesh anew first",
            )
            .into());
        }
        let shifts = |target: &Target| {
            let positions =
                for_each_vertex(arrays, "a target's positions", target.positions, count)?;
            let normals = for_each_vertex(arrays, "a target's normals", target.normals, count)?;
            let moved = (0..).zip(positions.into_iter().zip(normals));
            let moved = moved.filter(|&(_, own)| own != (Vec3::ZERO, Vec3::ZERO));
            Ok(Vec::from_iter(moved.map(|(vertex, (position, normal))| Shift {
                vertex,
                position,
                normal,
                tangent: Vec3::ZERO,
            })))
        };
        let targets = self.targets.iter().map(shifts).collect::<Result<_, Failure>>()?;
        let (mut influences, mut joint_count) = (Vec::new(), 0);
        if let Some(skin) = self.skin {
            let joints: Vec<[u32; 4]> =
                for_each_vertex(arrays, "joints", Some(skin.joints), count)?;
            let weights: Vec<[f32; 4]> =
                for_each_vertex(arrays, "weights", Some(skin.weights), count)?;
            for (vertex, (joints, weights)) in (0..).zip(joints.into_iter().zip(weights)) {
                let carried = joints.into_iter().zip(weights).filter(|own| own.1 != 0.0);
                influences.extend(carried.map(|(joint, weight)| Influence {
                    vertex,
                    joint,
                    weight,
                }));
            }
            joint_count = skin.joint_count;
        }
        let deformable = Deformable::new(&model.scene, mesh, targets, influences, joint_count)?;
        model.deformables.insert(mesh, deformable);
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deformation {
    weights: Vec<f64>,
    joints: Array,
}

impl Deformation {
    pub fn apply(self, model: &mut Model, id: Id, arrays: &Arrays) -> Result<(), Failure> {
        let deformable = model.deformables.get_mut(&model.ids.get(id)?);
        let deformable = deformable.ok_or(SceneError::BadAnimation("the mesh has no deformer"))?;
        let joints: Vec<Mat4> = arrays.read("joints", self.joints)?;
        let joints = joints.into_iter().map(Affine3A::from_mat4).collect();
        Ok(deformable.show(&mut model.scene, self.weights, joints)?)
    }
}
