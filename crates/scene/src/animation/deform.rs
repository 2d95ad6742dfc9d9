//! Morph targets and linear-blend skinning.

use std::mem::take;

use glam::{Affine3A, DAffine3, Mat3A, Vec3, Vec3A, Vec4};

use crate::error::check_length;
use crate::{Handle, Mesh, Node, Scene, SceneError};

/// What a morph target of weight 1 adds to one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shift {
    /// The vertex.
    pub vertex: u32,
    /// Added to its position.
    pub position: Vec3,
    /// Added to its normal.
    pub normal: Vec3,
    /// Added to its tangent.
    pub tangent: Vec3,
}

/// How strongly one joint carries one vertex. A vertex's weights count in proportion to their sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// The vertex.
    pub vertex: u32,
    /// An index into [`Skin::joints`].
    pub joint: u32,
    /// Above 0.
    pub weight: f32,
}

/// Nodes that carry a mesh's vertices. A vertex without influences stays with the mesh's node.
#[derive(Clone, Debug)]
pub struct Skin {
    /// The node that draws the mesh.
    pub node: Handle<Node>,
    /// Each joint, and the transform from the mesh at rest to that joint's space.
    pub joints: Vec<(Handle<Node>, DAffine3)>,
    /// In any order.
    pub influences: Vec<Influence>,
}

/// What changes one mesh's shape: morph targets first, then a skin.
#[derive(Clone, Debug)]
pub struct Deformer {
    /// The mesh. Every node that draws it shows the same shape.
    pub mesh: Handle<Mesh>,
    /// The node whose [`Weights`](super::Property::Weights) tracks drive the targets.
    pub driver: Handle<Node>,
    /// Each morph target's weight at rest, and the vertices that it moves.
    pub targets: Vec<(f64, Vec<Shift>)>,
    /// Its skin.
    pub skin: Option<Skin>,
}

/// A deformer whose shifts and influences have gone into its shape.
#[derive(Clone, Debug)]
pub(super) struct Bound {
    pub(super) deformer: Deformer,
    pub(super) shape: Deformable,
}

/// A mesh's shape at rest, for a caller who has weights and joint matrices of its own.
#[derive(Clone, Debug)]
pub struct Deformable {
    mesh: Handle<Mesh>,
    targets: Vec<Vec<Shift>>,
    influences: Vec<Influence>,
    joints: usize,
    rest: Vertices,
    /// The inputs of the shape that the mesh now has.
    shown: Option<(Vec<f64>, Vec<Affine3A>)>,
}

/// An array that the mesh lacks is empty.
#[derive(Clone, Debug)]
struct Vertices {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    tangents: Vec<Vec4>,
}

impl Bound {
    pub(super) fn new(mut deformer: Deformer, scene: &Scene) -> Result<Self, SceneError> {
        let targets = deformer.targets.iter_mut().map(|(_, shifts)| take(shifts)).collect();
        let skin =
            deformer.skin.as_mut().map(|skin| (take(&mut skin.influences), skin.joints.len()));
        let (influences, joints) = skin.unwrap_or_default();
        let shape = Deformable::new(scene, deformer.mesh, targets, influences, joints)?;
        Ok(Self { deformer, shape })
    }
}

impl Deformable {
    /// Takes the mesh's present shape as the one at rest. `influences` name so many `joints`.
    pub fn new(
        scene: &Scene,
        handle: Handle<Mesh>,
        targets: Vec<Vec<Shift>>,
        mut influences: Vec<Influence>,
        joints: usize,
    ) -> Result<Self, SceneError> {
        let mesh = scene.get(handle)?;
        let count = mesh.positions().len();
        let shifted = targets.iter().flatten().map(|own| own.vertex);
        let carried = influences.iter().map(|own| own.vertex);
        if shifted.chain(carried).any(|vertex| vertex as usize >= count) {
            return Err(SceneError::BadAnimation("a deformer moves a vertex that its mesh lacks"));
        }
        if influences.iter().any(|own| own.joint as usize >= joints) {
            return Err(SceneError::BadAnimation("a vertex names a joint that its skin lacks"));
        }
        if !influences.iter().all(|own| own.weight > 0.0 && own.weight.is_finite()) {
            return Err(SceneError::BadAnimation("a joint's weight is not above 0 and finite"));
        }
        influences.sort_by_key(|own| own.vertex);
        let rest = Vertices {
            positions: mesh.positions().into(),
            normals: mesh.normals().unwrap_or_default().into(),
            tangents: mesh.tangents().unwrap_or_default().into(),
        };
        Ok(Self { mesh: handle, targets, influences, joints, rest, shown: None })
    }

    /// Gives the mesh the shape of these weights and mesh-space joint matrices, unless it has it.
    pub fn show(
        &mut self,
        scene: &mut Scene,
        weights: Vec<f64>,
        joints: Vec<Affine3A>,
    ) -> Result<(), SceneError> {
        check_length("morph weights", self.targets.len(), weights.len())?;
        check_length("joint matrices", self.joints, joints.len())?;
        let inputs = (weights, joints);
        if self.shown.as_ref() == Some(&inputs) {
            return Ok(());
        }
        let mut shape = self.rest.clone();
        for (shifts, &weight) in self.targets.iter().zip(&inputs.0) {
            if weight != 0.0 {
                shape.morph(shifts, weight as f32);
            }
        }
        shape.skin(&self.influences, &inputs.1);
        shape.write(scene.get_mut(self.mesh)?)?;
        self.shown = Some(inputs);
        Ok(())
    }
}

impl Vertices {
    fn morph(&mut self, shifts: &[Shift], weight: f32) {
        for shift in shifts {
            let vertex = shift.vertex as usize;
            self.positions[vertex] += shift.position * weight;
            self.normals.get_mut(vertex).into_iter().for_each(|own| *own += shift.normal * weight);
            if let Some(own) = self.tangents.get_mut(vertex) {
                *own += (shift.tangent * weight).extend(0.0);
            }
        }
    }

    fn skin(&mut self, influences: &[Influence], joints: &[Affine3A]) {
        for own in influences.chunk_by(|a, b| a.vertex == b.vertex) {
            let total: f32 = own.iter().map(|influence| influence.weight).sum();
            let (mut linear, mut offset) = (Mat3A::ZERO, Vec3A::ZERO);
            for influence in own {
                let (joint, share) = (&joints[influence.joint as usize], influence.weight / total);
                linear += joint.matrix3 * share;
                offset += joint.translation * share;
            }
            let vertex = own[0].vertex as usize;
            self.positions[vertex] = linear * self.positions[vertex] + Vec3::from(offset);
            if let Some(normal) = self.normals.get_mut(vertex) {
                // The cofactors keep a normal on the side from which corners run counter-clockwise.
                let Mat3A { x_axis: x, y_axis: y, z_axis: z } = linear;
                *normal = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * *normal;
            }
            if let Some(tangent) = self.tangents.get_mut(vertex) {
                *tangent = (linear * tangent.truncate()).extend(tangent.w);
            }
        }
    }

    fn write(&self, mesh: &mut Mesh) -> Result<(), SceneError> {
        let count = self.positions.len();
        check_length("a deformed mesh's vertices", count, mesh.positions().len())?;
        mesh.positions_mut(..)?.copy_from_slice(&self.positions);
        if !self.normals.is_empty() {
            for (own, normal) in mesh.normals_mut(..)?.iter_mut().zip(&self.normals) {
                *own = normal.normalize_or_zero();
            }
        }
        if !self.tangents.is_empty() {
            for (own, tangent) in mesh.tangents_mut(..)?.iter_mut().zip(&self.tangents) {
                *own = tangent.truncate().normalize_or_zero().extend(tangent.w);
            }
        }
        Ok(())
    }
}
