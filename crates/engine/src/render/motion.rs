//! Where what a pixel shows lies in the picture at another moment.

use std::collections::{BTreeMap, HashMap};
use std::f64::consts::{PI, TAU};

use glam::{Affine3, DAffine3, DVec2, DVec3, Vec3};
use raywright_scene::{Batch, Camera, Handle, Mesh, Node, Scene, SceneError, rigid};

use super::Pick;
use crate::RenderSettings;

/// Where a scene's cameras, objects and vertices are at one moment, for [`Aov::Motion`](super::Aov::Motion).
#[derive(Clone, Debug, Default)]
pub struct Keyframe {
    cameras: BTreeMap<Handle<Node>, (Camera, DAffine3)>,
    objects: HashMap<Handle<Node>, Placement>,
    meshes: HashMap<Handle<Mesh>, Shape>,
    batches: HashMap<Handle<Batch>, Vec<Affine3>>,
}

#[derive(Clone, Debug)]
struct Placement {
    world: DAffine3,
    mesh: Handle<Mesh>,
    batch: Option<Handle<Batch>>,
}

#[derive(Clone, Debug)]
struct Shape {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Keyframe {
    /// Copies them from `scene`, as it is now.
    pub fn new(scene: &Scene) -> Result<Self, SceneError> {
        let mut frame = Self::default();
        for placed in scene.placed_nodes()? {
            let (handle, world) = (placed.handle, placed.world_from_node);
            frame.cameras.extend(placed.node.camera.map(|camera| (handle, (camera, world))));
            let object = placed.node.object.as_ref();
            frame.objects.extend(
                object.map(|own| (handle, Placement { world, mesh: own.mesh, batch: own.batch })),
            );
        }
        let shape = |mesh: &Mesh| Shape {
            positions: mesh.positions().into(),
            triangles: mesh.triangles().into(),
        };
        // A displaced mesh moves as a rigid one.
        let plain = scene.iter::<Mesh>().filter(|(_, mesh)| mesh.displacement().is_none());
        frame.meshes.extend(plain.map(|(handle, mesh)| (handle, shape(mesh))));
        frame
            .batches
            .extend(scene.iter::<Batch>().map(|(handle, own)| (handle, own.transforms().into())));
        Ok(frame)
    }

    /// The pixels, right and down, from where `camera` shows `pick` to where this moment does. What is
    /// hidden or missing here has stood still. It is 0 for a point that this moment's camera has behind it.
    pub(super) fn motion(
        &self,
        settings: &RenderSettings,
        camera: (Camera, DAffine3),
        pick: &Pick,
    ) -> DVec2 {
        let then = match settings.camera {
            Some(node) => self.cameras.get(&node),
            None => self.cameras.values().next(),
        };
        let to = project(
            settings,
            *then.unwrap_or(&camera),
            self.position(pick).unwrap_or(pick.position),
        );
        let mut motion = to
            .zip(project(settings, camera, pick.position))
            .map_or(DVec2::ZERO, |(to, from)| to - from);
        if camera.0 == Camera::Panorama {
            let width = f64::from(settings.width);
            motion.x -= (motion.x / width).round() * width;
        }
        if motion.is_finite() { motion } else { DVec2::ZERO }
    }

    fn position(&self, pick: &Pick) -> Option<DVec3> {
        let Placement { world, mesh, batch } = self.objects.get(&pick.node)?;
        let deformed = self.meshes.get(mesh).and_then(|Shape { positions, triangles }| {
            let [a, b, c] = triangles.get(pick.triangle)?.map(|index| positions[index as usize]);
            Some(a + (b - a) * pick.barycentric.x + (c - a) * pick.barycentric.y)
        });
        let instance = match batch {
            Some(batch) => self.batches.get(batch)?.get(pick.instance)?.as_daffine3(),
            None => DAffine3::IDENTITY,
        };
        Some(
            world.transform_point3(
                instance.transform_point3(deformed.unwrap_or(pick.local).as_dvec3()),
            ),
        )
    }
}

/// Where `point` is in the picture, in pixels from its middle.
fn project(
    settings: &RenderSettings,
    (camera, pose): (Camera, DAffine3),
    point: DVec3,
) -> Option<DVec2> {
    let pose = rigid(pose);
    let seen = pose.matrix3.transpose() * (point - pose.translation);
    let (across, depth) = (DVec2::new(seen.x, -seen.y), -seen.z);
    let size = DVec2::new(settings.width.into(), settings.height.into());
    match (camera, camera.intrinsics(settings.width, settings.height)) {
        (_, Some(own)) => (depth > 0.0)
            .then(|| across / depth * DVec2::new(own.fx, own.fy) + DVec2::from(own.shift())),
        (Camera::Orthographic { half_height }, _) => {
            Some(across * size.y / f64::from(2.0 * half_height))
        }
        _ => Some(
            DVec2::new(across.x.atan2(depth) / TAU, across.y.atan2(across.x.hypot(depth)) / PI)
                * size,
        ),
    }
}
