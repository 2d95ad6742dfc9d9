//! Clips that move nodes and deform meshes. Posing is made of a scene's ordinary edits.

mod curve;
mod deform;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

pub use self::curve::{Curve, Interpolation};
use self::deform::Bound;
pub use self::deform::{Deformable, Deformer, Influence, Shift, Skin};
use crate::error::check_length;
use crate::{Handle, Node, Scene, SceneError};

/// What a [`Track`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// Three numbers.
    Translation,
    /// A quaternion: X, Y, Z and W.
    Rotation,
    /// Three numbers.
    Scale,
    /// The weights of consecutive morph targets, from this one on.
    Weights(usize),
}

/// One property of one node over time.
#[derive(Clone, Debug)]
pub struct Track {
    /// The node.
    pub node: Handle<Node>,
    /// What changes.
    pub property: Property,
    /// Its values.
    pub curve: Arc<Curve>,
}

/// Tracks that play together.
#[derive(Clone, Debug, Default)]
pub struct Clip {
    /// For people; need not be unique.
    pub name: String,
    /// Its tracks.
    pub tracks: Vec<Track>,
}

impl Clip {
    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f64 {
        self.tracks.iter().map(|track| track.curve.end()).fold(0.0, f64::max)
    }
}

/// A node's transform in the parts that tracks replace: scale, rotation and translation.
pub type TransformParts = (DVec3, DQuat, DVec3);

/// A scene's clips, skins and morph targets.
///
/// ```
/// use raywright_scene::animation::{Animation, Clip, Curve, Interpolation, Property, Track};
/// use raywright_scene::{Node, Scene};
///
/// let mut scene = Scene::new();
/// let node = scene.add(Node::default());
/// let rise = Curve::new(vec![0.0, 2.0], vec![0., 0., 0., 0., 4., 0.], 3, Interpolation::Linear)?;
/// let track = Track { node, property: Property::Translation, curve: rise.into() };
/// let mut animation = Animation::default();
/// let clip = animation.add_clip(Clip { name: "Rise".into(), tracks: vec![track] })?;
/// animation.pose(&mut scene, &[clip], 0.5)?;
/// assert_eq!(scene.get(node)?.transform.translation.y, 1.0);
/// # Ok::<(), raywright_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Animation {
    clips: Vec<Clip>,
    deformers: Vec<Bound>,
    rests: HashMap<Handle<Node>, TransformParts>,
    /// The nodes that the last pose took from their rest.
    moved: Vec<Handle<Node>>,
}

impl Animation {
    /// The clips. Other methods name them by their index here.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// Adds a clip, and gives its index.
    pub fn add_clip(&mut self, clip: Clip) -> Result<usize, SceneError> {
        for Track { property, curve, .. } in &clip.tracks {
            let width = match property {
                Property::Translation | Property::Scale => 3,
                Property::Rotation => 4,
                Property::Weights(_) => continue,
            };
            check_length("numbers in a key", width, curve.width())?;
        }
        self.clips.push(clip);
        Ok(self.clips.len() - 1)
    }

    /// Adds a deformer. Its mesh's present shape is the one at rest, and stays until the next pose.
    pub fn add_deformer(&mut self, deformer: Deformer, scene: &Scene) -> Result<(), SceneError> {
        self.deformers.push(Bound::new(deformer, scene)?);
        Ok(())
    }

    /// Says how a node rests. Otherwise its transform is taken apart when a clip first moves it, which
    /// cannot tell which axis is mirrored, nor the rotation of a node of scale 0.
    pub fn set_rest(&mut self, node: Handle<Node>, parts: TransformParts) {
        self.rests.insert(node, parts);
    }

    /// Makes each node's copy move as that node does.
    pub fn repeat_on(&mut self, copies: &BTreeMap<Handle<Node>, Handle<Node>>) {
        for (node, &copy) in copies {
            self.rests.extend(self.rests.get(node).map(|&parts| (copy, parts)));
        }
        for Clip { tracks, .. } in &mut self.clips {
            let repeat = |own: &Track| Some(Track { node: *copies.get(&own.node)?, ..own.clone() });
            tracks.extend(Vec::from_iter(tracks.iter().filter_map(repeat)));
        }
    }

    /// The first clip, and each later one that shares no node with those before it in this list.
    /// Exporters write both a clip for each object and a clip for each action of one character.
    pub fn default_clips(&self) -> Vec<usize> {
        let mut taken = HashSet::new();
        let mut is_free = |&index: &usize| {
            let nodes = self.clips[index].tracks.iter().map(|track| track.node);
            let is_free = !nodes.clone().any(|node| taken.contains(&node));
            taken.extend(nodes.filter(|_| is_free));
            is_free
        };
        (0..self.clips.len()).filter(&mut is_free).collect()
    }

    /// Poses `scene` as `clips` have it after `seconds`; where they disagree, the later one wins.
    /// What they do not move is at rest.
    ///
    /// Only nodes and meshes that change are edited. Those that were removed are skipped.
    pub fn pose(
        &mut self,
        scene: &mut Scene,
        clips: &[usize],
        seconds: f64,
    ) -> Result<(), SceneError> {
        if !seconds.is_finite() {
            return Err(SceneError::BadAnimation("the time is not finite"));
        }
        if clips.iter().any(|&clip| clip >= self.clips.len()) {
            return Err(SceneError::BadAnimation("there is no clip of that index"));
        }
        let mut poses = BTreeMap::new();
        let mut weights = HashMap::<_, Vec<_>>::new();
        for track in clips.iter().flat_map(|&clip| &self.clips[clip].tracks) {
            if let Property::Weights(first) = track.property {
                weights.entry(track.node).or_default().push((first, track.curve.clone()));
                continue;
            }
            let Ok(node) = scene.get(track.node) else { continue };
            let rest = self.rests.entry(track.node).or_insert_with(|| take_apart(node.transform));
            let (scale, rotation, translation) = poses.entry(track.node).or_insert(*rest);
            let vector = match track.property {
                Property::Rotation => {
                    *rotation = track.curve.rotation_at(seconds);
                    continue;
                }
                Property::Scale => scale,
                _ => translation,
            };
            vector.as_mut().iter_mut().zip(track.curve.at(seconds)).for_each(|(to, new)| *to = new);
        }
        for node in std::mem::replace(&mut self.moved, poses.keys().copied().collect()) {
            poses.entry(node).or_insert(self.rests[&node]);
        }
        for (node, (scale, rotation, translation)) in poses {
            let transform = DAffine3::from_scale_rotation_translation(scale, rotation, translation);
            if scene.get(node).is_ok_and(|own| own.transform != transform) {
                scene.get_mut(node)?.transform = transform;
            }
        }
        self.deform(scene, &weights, seconds)
    }

    fn deform(
        &mut self,
        scene: &mut Scene,
        keyed: &HashMap<Handle<Node>, Vec<(usize, Arc<Curve>)>>,
        seconds: f64,
    ) -> Result<(), SceneError> {
        let mut worlds = Worlds::default();
        for bound in &mut self.deformers {
            let Deformer { mesh, driver, targets, skin } = &bound.deformer;
            if scene.get(*mesh).is_err()
                || skin.as_ref().is_some_and(|s| scene.get(s.node).is_err())
            {
                continue;
            }
            let mut weights = Vec::from_iter(targets.iter().map(|target| target.0));
            // A curve may be far wider than the targets are many.
            for (first, curve) in keyed.get(driver).into_iter().flatten() {
                weights
                    .iter_mut()
                    .skip(*first)
                    .zip(curve.at(seconds))
                    .for_each(|(own, new)| *own = new);
            }
            let mut joints = Vec::new();
            if let Some(skin) = skin {
                let mesh_from_world = worlds.of(scene, skin.node)?.inverse();
                for &(joint, joint_from_rest) in &skin.joints {
                    let matrix = mesh_from_world * worlds.of(scene, joint)? * joint_from_rest;
                    joints.push(matrix.as_affine3a());
                }
            }
            bound.shape.show(scene, weights, joints)?;
        }
        Ok(())
    }
}

fn take_apart(transform: DAffine3) -> TransformParts {
    if transform.matrix3.determinant().is_normal() {
        return transform.to_scale_rotation_translation();
    }
    let lengths = transform.matrix3.to_cols_array_2d().map(|axis| DVec3::from(axis).length());
    (lengths.into(), DQuat::IDENTITY, transform.translation)
}

/// The world transforms that have been needed. Hidden joints have them too. `None` is one under way.
#[derive(Default)]
struct Worlds(HashMap<Handle<Node>, Option<DAffine3>>);

impl Worlds {
    fn of(&mut self, scene: &Scene, node: Handle<Node>) -> Result<DAffine3, SceneError> {
        let (mut chain, mut next, mut world) = (Vec::new(), Some(node), DAffine3::IDENTITY);
        while let Some((handle, Ok(node))) = next.map(|handle| (handle, scene.get(handle))) {
            if let Some(known) = self.0.get(&handle) {
                world = known.ok_or(SceneError::Cycle)?;
                break;
            }
            self.0.insert(handle, None);
            chain.push((handle, node.transform));
            next = node.parent;
        }
        for (handle, transform) in chain.into_iter().rev() {
            world *= transform;
            self.0.insert(handle, Some(world));
        }
        Ok(world)
    }
}
