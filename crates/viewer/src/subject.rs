//! The scene that is shown, with its engine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use raywright::scene::animation::Animation;
use raywright::scene::glam::{DAffine3, DVec3};
use raywright::scene::{Bounds, Handle, Node, Scene, SceneError, rigid};
use raywright::{Device, Engine, Render, RenderSettings};

use crate::message::{Edit, Moment, View};
use crate::outline::Outline;
use crate::{Failure, Loaded};

pub struct Subject {
    pub scene: Scene,
    pub engine: Engine,
    pub path: PathBuf,
    /// Taken for the window as the scene is first shown.
    pub outline: Outline,
    pub is_metered: bool,
    animation: Animation,
    moment: Option<Moment>,
    bounds: Bounds,
    home: Handle<Node>,
    /// The viewer's own camera, so that moving about leaves the scene's alone.
    free: Handle<Node>,
}

impl Subject {
    pub fn new(
        Loaded { mut import, camera, is_metered }: Loaded,
        path: &Path,
        is_reload: bool,
        aspect: f64,
        device: Device,
    ) -> Result<Self, Failure> {
        let outline = Outline::new(&import, path.to_owned(), is_reload);
        let mut scene = std::mem::take(&mut import.scene);
        let bounds = scene.bounds()?.unwrap_or(Bounds::UNIT);
        let engine = Engine::new(device, &scene)?;
        // Where a scene has no camera, this is the one that frames it.
        let shape = RenderSettings::new(((aspect * 64.0) as u32).clamp(1, 4096), 64);
        let (lens, pose) = engine.render(shape)?.camera()?;
        let placed = scene.placed_nodes()?;
        let first =
            placed.iter().filter(|own| own.node.camera.is_some()).map(|own| own.handle).min();
        let home = camera.or(first).unwrap_or_else(|| scene.add_camera(lens, pose));
        let free = scene.add_camera(lens, pose);
        Ok(Self {
            engine,
            scene,
            path: path.to_owned(),
            outline,
            is_metered,
            animation: import.animation,
            moment: None,
            bounds,
            home,
            free,
        })
    }

    /// An edit that was meant for an earlier scene has a stale handle, and does nothing.
    pub fn edit(&mut self, edit: Edit) {
        let scene = &mut self.scene;
        match edit {
            Edit::Node(handle, new) => _ = scene.get_mut(handle).map(|own| *own = *new),
            Edit::Material(handle, new) => _ = scene.get_mut(handle).map(|own| *own = *new),
            Edit::Surroundings(new) => *scene.surroundings_mut() = new,
            Edit::Environment(new) => scene.set_environment(new),
        }
    }

    /// Gives the nodes that have moved.
    pub fn pose(
        &mut self,
        moment: Option<Moment>,
    ) -> Result<Vec<(Handle<Node>, DAffine3)>, Failure> {
        let before = self.scene.revision();
        if let Some(Moment { clip, seconds }) = moment.filter(|_| moment != self.moment) {
            let clip = clip.filter(|&clip| clip < self.animation.clips().len());
            let clips = clip.map_or_else(|| self.animation.default_clips(), |clip| vec![clip]);
            self.animation.pose(&mut self.scene, &clips, seconds)?;
            self.moment = moment;
        }
        let moved = self.scene.edited_since::<Node>(Some(before));
        Ok(moved.filter_map(|(handle, node)| Some((handle, node?.transform))).collect())
    }

    /// Gives the node to look through.
    pub fn aim(&mut self, view: View) -> Result<Handle<Node>, Failure> {
        match view {
            View::Camera(node) if self.scene.get(node).is_ok() => Ok(node),
            View::Camera(_) | View::Home => Ok(self.home),
            View::Free(viewpoint) => {
                let node = self.scene.get_mut(self.free)?;
                (node.camera, node.transform) = (Some(viewpoint.camera), viewpoint.pose);
                Ok(self.free)
            }
        }
    }

    /// How far ahead of a scene's camera the point to orbit is: the scene's middle if the camera looks at
    /// that, and else the nearer things in the middle of the picture.
    pub fn pivot_distance(&self, render: &Render) -> Result<f64, Failure> {
        let (settings, pose) = (render.settings(), rigid(render.camera()?.1));
        let mut depths = Vec::new();
        for (x, y) in (3..8).flat_map(|x| (3..8).map(move |y| (x, y))) {
            let pick = render.pick(settings.width * x / 10, settings.height * y / 10)?;
            depths.extend(pick.map(|pick| pick.depth).filter(|&depth| depth > 0.0));
        }
        depths.sort_by(f64::total_cmp);
        let near = depths.get(depths.len() / 4).copied();
        let middle = pose.inverse().transform_point3(self.bounds.centre());
        let is_looked_at = middle.truncate().length() < -0.15 * middle.z
            && near.is_none_or(|near| -middle.z < 2.0 * near);
        let others = near.unwrap_or(self.bounds.size().max(f64::from(f32::MIN_POSITIVE)));
        Ok(if is_looked_at { -middle.z } else { others })
    }

    /// The bounds of what a node and its descendants draw, in its own space.
    pub fn measure(&self, root: Handle<Node>) -> Result<Option<Bounds>, SceneError> {
        let (mut root_from, mut boxes) = (HashMap::new(), HashMap::new());
        let mut all = None;
        for placed in self.scene.placed_nodes()? {
            let transform = match placed.node.parent.and_then(|parent| root_from.get(&parent)) {
                _ if placed.handle == root => DAffine3::IDENTITY,
                Some(&parent) => parent * placed.node.transform,
                None => continue,
            };
            root_from.insert(placed.handle, transform);
            let Some(object) = &placed.node.object else { continue };
            let mesh = self.scene.get(object.mesh)?;
            let own = *boxes.entry(object.mesh).or_insert_with(|| {
                let points = mesh.positions().iter().map(|&own| DVec3::from(own));
                points.map(|own| Bounds { low: own, high: own }).reduce(Bounds::join)
            });
            let mut add = |transform: DAffine3| {
                let own = own.and_then(|own| own.transformed(transform));
                all = all.into_iter().chain(own).reduce(Bounds::join);
            };
            match object.batch.map(|batch| self.scene.get(batch)).transpose()? {
                Some(batch) => batch.transforms()[..batch.count()]
                    .iter()
                    .for_each(|own| add(transform * own.as_daffine3())),
                None => add(transform),
            }
        }
        Ok(all)
    }
}
