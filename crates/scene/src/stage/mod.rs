//! Lights, a ground and a camera around a bare model.
//!
//! ```
//! use raywright_scene::stage::{Stage, Staging};
//!
//! let mut scene = raywright_scene::demo::materials();
//! let rig = Staging { stage: Some(Stage::Dark), ..Staging::default() }.apply(&mut scene, 16.0 / 9.0)?;
//! rig.turn(&mut scene, 30f64.to_radians())?;
//! # Ok::<(), raywright_scene::SceneError>(())
//! ```

mod framing;
mod sets;

use glam::{DAffine3, DVec3, Quat};

pub use self::framing::Framing;
use crate::bounds::used_vertices;
use crate::{Bounds, Handle, Material, Node, Scene, SceneError};

/// The lights and the backdrop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Soft lights, a pale backdrop and a soft shadow.
    Studio,
    /// An open box with a red and a green wall, and a lamp in its ceiling.
    Cornell,
    /// A key and two rim lights, in the dark.
    Dark,
    /// The studio's lights, over a black mirror.
    Mirror,
    /// Nothing is added.
    None,
}

/// What the model stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// A wide floor, in the stage's own material.
    Plane,
    /// Only the shadow that would fall on one.
    Catcher,
    /// Nothing.
    None,
}

/// What to put around a model. What is left out suits the model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Staging {
    /// By default the studio, unless the model [lights itself](lights_itself). A scene's own environment is kept.
    pub stage: Option<Stage>,
    /// By default the stage's own, but none where no stage was chosen and the model has a camera, or
    /// where the camera would be under it.
    pub ground: Option<Ground>,
    /// By default the model's own camera, if it has one.
    pub framing: Option<Framing>,
    /// That camera; by default the first.
    pub camera: Option<Handle<Node>>,
    /// The room that the model takes; by default its present bounds.
    pub bounds: Option<Bounds>,
    /// Whether the rig is going to [turn](Rig::turn), so that the model must fit from every side.
    pub turns: bool,
}

/// The camera and the stage, which turn together.
#[derive(Clone, Copy, Debug)]
pub struct Rig {
    /// The camera to render through.
    pub camera: Handle<Node>,
    /// The stage that was built.
    pub stage: Stage,
    root: Handle<Node>,
    centre: DVec3,
    surroundings: Quat,
}

/// Whether a model has lamps, or is a whole scene: one with a camera and a surface that is brighter than white.
pub fn lights_itself(scene: &Scene) -> Result<bool, SceneError> {
    let placed = scene.placed_nodes()?;
    let materials =
        placed.iter().filter_map(|own| own.node.object.as_ref()).flat_map(|own| &own.materials);
    let is_bright = |&handle: &Handle<Material>| {
        scene.get(handle).is_ok_and(|own| own.emission.max_element() > 1.0)
    };
    Ok(placed.iter().any(|own| own.node.light.is_some_and(|light| light.shines()))
        || (placed.iter().any(|own| own.node.camera.is_some()) && materials.clone().any(is_bright)))
}

/// Whether framing can afford to look at each one.
fn has_few_vertices(scene: &Scene) -> Result<bool, SceneError> {
    let mut triangles = 0;
    scene.for_each_instance(|_, mesh, _| triangles += mesh.triangles().len())?;
    Ok(triangles <= 1 << 21)
}

fn visit_vertices(scene: &Scene, visit: &mut dyn FnMut(DVec3)) {
    let walk = scene.for_each_instance(|_, mesh, transform| {
        used_vertices(mesh, transform).for_each(&mut *visit)
    });
    walk.expect("the scene was walked before");
}

impl Staging {
    /// Adds it all to `scene`, for pictures of this width over height.
    pub fn apply(&self, scene: &mut Scene, aspect: f64) -> Result<Rig, SceneError> {
        self.framing.unwrap_or_default().validate()?;
        let placed = scene.placed_nodes()?;
        let cameras =
            placed.iter().filter(|own| self.camera.is_none_or(|wanted| wanted == own.handle));
        let first = cameras
            .filter_map(|own| Some((own.handle, own.node.camera?, own.world_from_node)))
            .min_by_key(|own| own.0);
        let stage = match self.stage {
            Some(stage) => stage,
            None if lights_itself(scene)? => Stage::None,
            None => Stage::Studio,
        };
        let is_whole = self.stage.is_none() && first.is_some();
        let ground = self.ground.unwrap_or(if is_whole { Ground::None } else { stage.ground() });
        let own = first.filter(|_| {
            self.framing.is_none() && (stage != Stage::Cornell || self.camera.is_some())
        });
        let is_untouched = own.is_some()
            && !self.turns
            && ground == Ground::None
            && matches!(stage, Stage::Studio | Stage::None);
        let bounds =
            if is_untouched || self.bounds.is_some() { self.bounds } else { scene.bounds()? };
        let measured = bounds.filter(|own| own.size() > 0.0);
        let bounds = measured.unwrap_or(Bounds::UNIT);

        let root = scene.add(Node { name: "stage".into(), ..Node::default() });
        let framing = self.framing.unwrap_or(stage.framing());
        let (lens, pose) = match own {
            Some((_, lens, pose)) => (lens, pose),
            None if stage == Stage::Cornell => framing.camera(sets::room(bounds), aspect),
            None => {
                let is_exact =
                    self.bounds.is_none() && measured.is_some() && has_few_vertices(scene)?;
                framing.fit(bounds.centre(), aspect, self.turns, |visit| match is_exact {
                    true => visit_vertices(scene, visit),
                    false => bounds.corners().for_each(visit),
                })
            }
        };
        let camera = match own {
            Some((handle, ..)) if !self.turns => handle,
            _ => scene.add(Node {
                name: "stage camera".into(),
                parent: Some(root),
                camera: Some(lens),
                transform: pose,
                ..Node::default()
            }),
        };
        let hides_model = self.ground != Some(Ground::Plane) && pose.translation.y < bounds.low.y;
        let ground = if hides_model { Ground::None } else { ground };
        sets::build(scene, root, (stage, ground), bounds, pose.z_axis);
        Ok(Rig {
            camera,
            stage,
            root,
            centre: bounds.centre(),
            surroundings: scene.surroundings().rotation,
        })
    }
}

impl Rig {
    /// Shows the model turned by `angle` radians, counter-clockwise as seen from above. It is the rig and the
    /// environment that turn the other way, which costs the same for any model.
    pub fn turn(&self, scene: &mut Scene, angle: f64) -> Result<(), SceneError> {
        let around = DAffine3::from_translation(self.centre);
        scene.get_mut(self.root)?.transform =
            around * DAffine3::from_rotation_y(-angle) * around.inverse();
        scene.surroundings_mut().rotation =
            Quat::from_rotation_y(-angle as f32) * self.surroundings;
        Ok(())
    }
}
