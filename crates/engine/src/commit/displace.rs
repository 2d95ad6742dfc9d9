//! The displaced copies of meshes, which are packed in their place.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::{Vec2, Vec3};
use raywright_kernel::math;
use raywright_lanes::{Float, Mask, Memory};
use raywright_scene::{Displacement, Handle, Mark, Mesh, Revision, Scene, Texture};

use super::recipe;
use super::textures::Textures;
use crate::heap::Heap;

#[derive(Default)]
pub struct Displaced {
    copies: BTreeMap<Handle<Mesh>, Entry>,
    users: HashMap<Handle<Texture>, BTreeSet<Handle<Mesh>>>,
}

struct Entry {
    mesh: Mesh,
    texture: Handle<Texture>,
    /// Of the original and of its texture.
    marks: (Mark, Mark),
}

impl Displaced {
    pub fn is_empty(&self) -> bool {
        self.copies.is_empty()
    }

    pub fn get(&self, mesh: Handle<Mesh>) -> Option<&Mesh> {
        self.copies.get(&mesh).map(|copy| &copy.mesh)
    }

    pub fn using(&self, texture: Handle<Texture>) -> impl Iterator<Item = Handle<Mesh>> {
        self.users.get(&texture).into_iter().flatten().copied()
    }

    /// Drops the copy of a mesh that is gone.
    pub fn forget(&mut self, mesh: Handle<Mesh>) {
        let Some(Entry { texture, .. }) = self.copies.remove(&mesh) else { return };
        if self.users.get_mut(&texture).is_some_and(|users| users.remove(&mesh) && users.is_empty())
        {
            self.users.remove(&texture);
        }
    }

    /// Follows the edits of meshes and of their textures, and lists the meshes that have new copies.
    pub fn update(
        &mut self,
        heap: &Heap,
        scene: &Scene,
        since: Option<Revision>,
        textures: &Textures,
    ) -> BTreeSet<Handle<Mesh>> {
        let by_texture =
            scene.edited_since::<Texture>(since).flat_map(|(texture, _)| self.using(texture));
        let edited = scene.edited_since::<Mesh>(since).filter(|(handle, mesh)| {
            mesh.is_some_and(|mesh| mesh.displacement().is_some())
                || self.copies.contains_key(handle)
        });
        let mut suspects = BTreeSet::from_iter(by_texture.chain(edited.map(|(handle, _)| handle)));
        suspects.retain(|&handle| {
            let source = || {
                let mesh = scene.get(handle).ok()?;
                Some((
                    mesh,
                    mesh.displacement()?,
                    scene.get(mesh.displacement()?.map.texture).ok()?,
                ))
            };
            let is_current =
                source().zip(self.copies.get(&handle)).is_some_and(|((mesh, _, texture), old)| {
                    mesh.changes_since(old.marks.0).is_some_and(|mut all| all.next().is_none())
                        && texture
                            .changes_since(old.marks.1)
                            .is_some_and(|mut all| all.next().is_none())
                });
            if is_current {
                return false;
            }
            self.forget(handle);
            let Some((mesh, displacement, heights)) = source() else { return false };
            let (texture, marks) = (displacement.map.texture, (mesh.mark(), heights.mark()));
            self.users.entry(texture).or_default().insert(handle);
            self.copies.insert(
                handle,
                Entry { mesh: displace(heap, textures, mesh, displacement), texture, marks },
            );
            true
        });
        suspects
    }
}

/// For each key, the index of the first that equals it.
fn firsts<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut seen = HashMap::new();
    keys.enumerate().map(|(index, key)| *seen.entry(key).or_insert(index)).collect()
}

fn bits(vector: Vec3) -> [u32; 3] {
    // Adding 0 turns -0 into it.
    (vector + 0.0).to_array().map(f32::to_bits)
}

/// For each vertex, the mean normal of the faces around all in its group.
fn normals(mesh: &Mesh, groups: &[usize]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; groups.len()];
    for (index, triangle) in mesh.triangles().iter().enumerate() {
        let [a, b, c] = mesh.corners(index);
        let area = Some((b - a).cross(c - a)).filter(|area| area.is_finite()).unwrap_or_default();
        triangle.iter().for_each(|&vertex| sums[groups[vertex as usize]] += area);
    }
    groups.iter().map(|&group| sums[group].normalize_or_zero()).collect()
}

fn displace(heap: &Heap, textures: &Textures, mesh: &Mesh, by: &Displacement) -> Mesh {
    let (map, uvs) = (recipe::map(&by.map, textures), mesh.uvs(by.map.uv_set));
    let places = firsts(mesh.positions().iter().map(|&position| bits(position)));
    let directions = mesh.normals().map_or_else(|| normals(mesh, &places), <[Vec3]>::to_vec);
    // Each place moves by the mean of its vertices, so that seams stay closed.
    let mut moves = vec![(Vec3::ZERO, 0.0); places.len()];
    for (vertex, &place) in places.iter().enumerate() {
        let uv = uvs.map(|uvs| uvs[vertex]).filter(|uv| uv.is_finite()).unwrap_or(Vec2::ZERO);
        let texel =
            map.look_up(Memory(heap.quads()), Mask::all(), math::Vec2::of(uv), Float::of(0.0));
        moves[place].0 += directions[vertex].normalize_or_zero()
            * (texel.channel(map.channel).get() - by.midlevel)
            * by.scale;
        moves[place].1 += 1.0;
    }
    let mut moved = mesh.clone();
    for (position, &place) in moved.positions_mut(..).into_iter().flatten().zip(&places) {
        *position += moves[place].0 / moves[place].1;
    }
    // Vertices in one place with other normals lie on a hard edge, which stays one.
    let smooth = mesh.normals().map(|own| {
        let groups = firsts(places.iter().zip(own).map(|(place, &normal)| (place, bits(normal))));
        normals(&moved, &groups)
    });
    moved.set_normals(smooth).expect("there is one for each vertex");
    moved
}
