//! Keeping the lights of nodes in the light trees.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Mat3, Vec2, Vec3};
use raywright_kernel::light::lamp::{Lamp, flags};
use raywright_kernel::light::tree::{Bounds, Id};
use raywright_kernel::material::flags::LAMP;
use raywright_kernel::math;
use raywright_lanes::{Scalar, Uint, pack};
use raywright_scene::{Handle, Light, LightShape, Node, Place, Texture, TextureMap, Wrap};

use super::grove::Grove;
use super::records::Users;
use super::space::{HORIZON, Space};
use super::textures::Textures;
use crate::heap::{Block, Heap};

#[derive(Default)]
pub struct Lamps {
    pub suns: Grove,
    all: BTreeMap<usize, Entry>,
    by_texture: Users,
    textured: usize,
}

struct Entry {
    handle: Handle<Node>,
    light: Light,
    pose: DAffine3,
    id: Option<Id>,
    map: Block,
}

fn is_sun(light: &Light) -> bool {
    matches!(light.shape, LightShape::Sun { .. })
}

/// What placing lamps works with.
pub struct Room<'a> {
    pub heap: &'a mut Heap,
    pub near: &'a mut Grove,
    pub textures: &'a Textures,
    pub space: Space,
}

impl Lamps {
    pub fn has_textures(&self) -> bool {
        self.textured > 0
    }

    /// The nodes whose lights use whatever was committed in the slot of `texture`.
    pub fn using(&self, texture: Handle<Texture>) -> impl Iterator<Item = Handle<Node>> {
        self.by_texture.of(texture.index()).map(|node| self.all[&node].handle)
    }

    /// Follows `nodes`, and says whether any light changed. With `afresh`, the tree of near lights was
    /// cleared, and render space may be another.
    pub fn update(&mut self, room: &mut Room<'_>, nodes: &[Place<'_>], afresh: bool) -> bool {
        if afresh {
            self.suns.clear(room.heap);
            self.all.values_mut().for_each(|entry| entry.id = None);
        }
        let mut stale = Vec::new();
        for &(handle, placed) in nodes {
            let new = placed
                .and_then(|placed| Some((handle, placed.node.light?, placed.world_from_node)));
            if self.all.get(&handle.index()).map(|old| (old.handle, old.light, old.pose)) != new {
                self.replace(room, handle.index(), new);
                stale.push(handle.index());
            }
        }
        let changed = !stale.is_empty();
        for node in if afresh { self.all.keys().copied().collect() } else { stale } {
            if let Some(entry) = self.all.get_mut(&node) {
                let grove = if is_sun(&entry.light) { &mut self.suns } else { &mut *room.near };
                entry.id = grove.put(room.heap, entry.id, lamp(entry, room.space));
            }
        }
        changed
    }

    fn replace(
        &mut self,
        room: &mut Room<'_>,
        node: usize,
        new: Option<(Handle<Node>, Light, DAffine3)>,
    ) {
        let mut id = None;
        if let Some(old) = self.all.remove(&node) {
            room.heap.free(old.map);
            old.light
                .texture
                .into_iter()
                .for_each(|texture| self.by_texture.remove(texture.index(), node));
            self.textured -= usize::from(old.light.texture.is_some());
            id = old.id;
            if let Some(id) =
                id.take_if(|_| new.is_none_or(|(_, light, _)| is_sun(&light) != is_sun(&old.light)))
            {
                if is_sun(&old.light) { &mut self.suns } else { &mut *room.near }.remove(id);
            }
        }
        let Some((handle, light, pose)) = new else { return };
        let mut quads = Vec::new();
        if let Some(texture) = light.texture {
            let across = if matches!(light.shape, LightShape::Sphere { .. }) {
                Wrap::Repeat
            } else {
                Wrap::Clamp
            };
            pack(
                super::recipe::map(
                    &TextureMap { wrap: [across, Wrap::Clamp], ..TextureMap::new(texture) },
                    room.textures,
                ),
                &mut quads,
            );
            self.by_texture.add(texture.index(), node);
            self.textured += 1;
        }
        self.all.insert(node, Entry { handle, light, pose, id, map: room.heap.insert(&quads) });
    }
}

/// None if it gives no light, or is nowhere.
fn lamp(Entry { light, pose, map, .. }: &Entry, space: Space) -> Option<(Bounds, Lamp<Scalar>)> {
    let forward = -pose.z_axis.try_normalize()?;
    let right = forward.cross(pose.y_axis).normalize_or(forward.any_orthonormal_vector());
    let (mut centre, per_unit) = (space.point(pose.translation), 1.0 / space.unit);
    let length = |scene: f32| (f64::from(scene) * per_unit).min(1e12) as f32;
    let (mut level, mut cone) = (f64::from(light.intensity), None);
    let (size, kind) = match light.shape {
        LightShape::Sphere { radius, cone: own } => {
            (level, cone) = (level * per_unit * per_unit, own);
            (Vec2::splat(length(radius)), 0)
        }
        LightShape::Rectangle { size } => {
            ((size / 2.0).map(length).max(Vec2::splat(1e-12)), flags::RECTANGLE)
        }
        LightShape::Disk { radius } => (Vec2::splat(length(radius).max(1e-12)), flags::DISK),
        LightShape::Sun { angle } => {
            centre = -forward;
            (Vec2::splat((angle / 2.0).sin()), 0)
        }
    };
    // As glTF has it: the square of a ramp in the cosine.
    let ramp = cone.map_or(Vec2::Y, |[inner, outer]| {
        Vec2::new(1.0, -outer.cos()) / (inner.cos() - outer.cos()).max(1e-6)
    });
    let axes = [right, right.cross(forward), forward].map(DVec3::as_vec3);
    let lamp = Lamp {
        centre: math::Vec3::of(centre.as_vec3()),
        axes: math::Mat3::of(Mat3::from_cols(axes[0], axes[1], axes[2])),
        light: math::Rgb::of((light.color.as_dvec3() * level).as_vec3().min(Vec3::splat(1e24))),
        size: math::Vec2::of(size),
        flags: Uint::of(LAMP | kind | if light.is_visible { 0 } else { flags::HIDDEN }),
        map: Uint::of(map.address()),
        cone: math::Vec2::of(ramp),
    };
    let is_there = lamp.light.max_element().get() > 0.0 && centre.length() < HORIZON;
    is_there.then(|| (Bounds::of_lamp(&lamp, cone.map_or(PI, |[_, outer]| outer)), lamp))
}
