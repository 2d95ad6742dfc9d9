//! The hierarchy that places meshes and cameras in the world.

use glam::DAffine3;

use crate::{Batch, Camera, Handle, Light, Material, Mesh};

/// A place in the hierarchy, which can hold an object, a camera and a light.
#[derive(Clone, Debug)]
pub struct Node {
    /// For people; need not be unique.
    pub name: String,
    /// The node that this one moves and hides with.
    pub parent: Option<Handle<Node>>,
    /// From this node's space to its parent's. An object whose world transform is not finite is
    /// left out.
    pub transform: DAffine3,
    /// The transform as the shutter closes, if the node moves while that is open. Objects and cameras on
    /// it and below it blur, each point along a straight line. Lights stay.
    pub closing: Option<DAffine3>,
    /// Whether the node and its descendants are in the picture.
    pub visible: bool,
    /// What is drawn here.
    pub object: Option<Object>,
    /// A camera, which looks down the node's -Z with +Y up. The node's scale does not affect it.
    pub camera: Option<Camera>,
    /// A light.
    pub light: Option<Light>,
}

/// An instance of a mesh. Any number of objects can share one mesh.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// The geometry.
    pub mesh: Handle<Mesh>,
    /// One material for each of the mesh's [`material_count`](Mesh::material_count).
    pub materials: Vec<Handle<Material>>,
    /// With a batch, the mesh is drawn once for each of its instances.
    pub batch: Option<Handle<Batch>>,
}

impl Default for Node {
    fn default() -> Self {
        Self {
            name: String::new(),
            parent: None,
            transform: DAffine3::IDENTITY,
            closing: None,
            visible: true,
            object: None,
            camera: None,
            light: None,
        }
    }
}

impl Node {
    /// A node at the origin that draws `mesh` in one material.
    pub fn object(mesh: Handle<Mesh>, material: Handle<Material>) -> Self {
        Self {
            object: Some(Object { mesh, materials: vec![material], batch: None }),
            ..Self::default()
        }
    }

    /// A node at the origin that draws `mesh` in one material for each instance of `batch`.
    pub fn batch(mesh: Handle<Mesh>, material: Handle<Material>, batch: Handle<Batch>) -> Self {
        let object = Object { mesh, materials: vec![material], batch: Some(batch) };
        Self { object: Some(object), ..Self::default() }
    }

    /// This node with another transform.
    #[must_use]
    pub fn with_transform(self, transform: DAffine3) -> Self {
        Self { transform, ..self }
    }
}

/// A node's place in the world while the shutter is open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// As it opens.
    pub opening: DAffine3,
    /// As it closes, if the node or an ancestor moves.
    pub closing: Option<DAffine3>,
}

impl Pose {
    /// The pose of a child of the node that has this one.
    #[must_use]
    pub fn of_child(&self, child: &Node) -> Self {
        let closing =
            || self.closing.unwrap_or(self.opening) * child.closing.unwrap_or(child.transform);
        Self {
            opening: self.opening * child.transform,
            closing: self.closing.or(child.closing).map(|_| closing()),
        }
    }
}
