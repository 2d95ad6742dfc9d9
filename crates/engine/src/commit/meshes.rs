//! Packing meshes, and keeping the trees of those that are instanced.

use std::ops::Range;

use raywright_scene::{Handle, Mark, Mesh, MeshChange, Revision, Scene};

use super::Bounds;
use super::displace::Displaced;
use super::records::Slots;
use super::textures::Textures;
use super::vertices::{Chore, Layout, Part};
use crate::BuildQuality;
use crate::accel::{Hull, LeafIndex, Plan, Tree, Triangle};
use crate::commit::space::bounds_of;
use crate::heap::{Block, Heap, merged};
use crate::workshop::Workshop;

#[derive(Default)]
pub struct Meshes {
    packed: Slots<Packed>,
    pub displaced: Displaced,
    /// The depth of the deepest tree that there has been.
    pub depth: u32,
    /// The shapes that there have been.
    shapes: u64,
    /// The triangles of all meshes that were removed.
    pub retired: u64,
}

pub struct Packed {
    handle: Handle<Mesh>,
    mark: Mark,
    materials: usize,
    pub triangles: usize,
    /// The number of its shape, which is new whenever its triangles move.
    pub shape: u64,
    pub block: Block,
    pub flags: u32,
    /// None if no triangle can be hit.
    pub bounds: Option<Bounds>,
    /// Whether it is declared to change, or has.
    pub is_restless: bool,
    /// Whether its texture coordinates may have been edited.
    pub was_remapped: bool,
    /// Built when the mesh is first instanced rather than flattened.
    pub traced: Option<Traced>,
}

pub struct Traced {
    pub tree: Tree,
    pub hull: Option<Hull>,
    /// Made at the first edit of a few vertices.
    by_vertex: Option<LeafIndex>,
}

/// What follows from an edit of a mesh.
#[derive(Clone, Copy, Default)]
pub struct Change {
    pub mesh: usize,
    /// It has another address, or other flags.
    pub repacked: bool,
    /// Its triangles are elsewhere.
    pub moved: bool,
    /// Its instances may have other boxes.
    pub resized: bool,
    /// Its triangles have other materials.
    pub repainted: bool,
    /// Its texture coordinates may have changed, for the first time.
    pub remapped: bool,
}

/// The edits of one mesh, sorted.
#[derive(Default)]
struct Edits {
    positions: Vec<Range<usize>>,
    attributes: Vec<Range<usize>>,
    faces: Vec<Range<usize>>,
    layout: bool,
    topology: bool,
}

impl Edits {
    fn since(mesh: &Mesh, mark: Mark) -> Self {
        let Some(changes) = mesh.changes_since(mark) else {
            return Self { layout: true, topology: true, ..Self::default() };
        };
        let mut edits = Self::default();
        for change in changes {
            match change {
                MeshChange::Positions(range) => edits.positions.push(range),
                MeshChange::Attributes(range) => edits.attributes.push(range),
                MeshChange::FaceMaterials(range) => edits.faces.push(range),
                MeshChange::Layout => edits.layout = true,
                MeshChange::Triangles(range) => {
                    edits.topology |= !range.is_empty();
                    edits.faces.push(range);
                }
            }
        }
        Self {
            positions: merged(edits.positions),
            attributes: merged(edits.attributes),
            faces: merged(edits.faces),
            ..edits
        }
    }

    fn chores<'a>(&self, mesh: &'a Mesh, address: u32, chores: &mut Vec<Chore<'a>>) {
        let mut add = |part, range| chores.extend(Layout::of(mesh).chores(address, part, range));
        if self.layout {
            add(Part::Faces, 0..mesh.triangles().len());
            return add(Part::Vertices, 0..mesh.positions().len());
        }
        self.faces.iter().for_each(|range| add(Part::Faces, range.clone()));
        let part = if self.attributes.is_empty() { Part::Positions } else { Part::Vertices };
        merged([&self.positions[..], &self.attributes[..]].concat())
            .into_iter()
            .for_each(|range| add(part, range));
    }
}

fn triangle(mesh: &Mesh, index: u32) -> Option<Triangle> {
    Triangle::new(mesh.corners(index as usize), index, 0)
}

fn bounds(mesh: &Mesh) -> Option<Bounds> {
    let solid = (0..mesh.triangles().len() as u32).filter_map(|index| triangle(mesh, index));
    let boxes = solid.map(|Triangle { corners: [a, b, c], .. }| (a.min(b).min(c), a.max(b).max(c)));
    let (low, high) = boxes.reduce(|all, own| (all.0.min(own.0), all.1.max(own.1)))?;
    Some(Bounds { low: low.as_dvec3(), high: high.as_dvec3() })
}

impl Meshes {
    pub fn get(&self, mesh: Handle<Mesh>) -> &Packed {
        &self.packed[mesh.index()]
    }

    /// Whether `mesh` is the one that was packed in its slot, no larger and with no more materials.
    pub fn is_alike(&self, handle: Handle<Mesh>, mesh: &Mesh) -> bool {
        self.packed.get(handle.index()).is_some_and(|old| {
            old.handle == handle
                && mesh.changes_since(old.mark).is_some()
                && mesh.material_count() <= old.materials
        })
    }

    /// The memory that it holds outside the heap.
    pub fn bytes(&self) -> usize {
        let traced = self.packed.iter().filter_map(|(_, packed)| packed.traced.as_ref());
        let trees =
            traced.map(|own| own.tree.bytes() + own.by_vertex.as_ref().map_or(0, LeafIndex::bytes));
        self.packed.bytes() + trees.sum::<usize>()
    }

    pub fn update(
        &mut self,
        shop: &mut Workshop,
        scene: &Scene,
        since: Option<Revision>,
        textures: &Textures,
    ) -> Vec<Change> {
        let (mut changes, mut chores, mut unmeasured) = (Vec::new(), Vec::new(), Vec::new());
        // A slot's new mesh may have come without a word of the old one.
        for (handle, _) in scene.edited_since::<Mesh>(since) {
            let old =
                self.packed.get(handle.index()).map(|old| old.handle).filter(|&old| old != handle);
            old.into_iter().for_each(|old| self.displaced.forget(old));
        }
        let copied = self.displaced.update(&shop.heap, scene, since, textures);
        let edited =
            scene.edited_since::<Mesh>(since).filter(|(handle, _)| !copied.contains(handle));
        for (handle, mesh) in
            edited.chain(copied.iter().map(|&handle| (handle, scene.get(handle).ok())))
        {
            let slot = self.packed.slot(handle.index());
            if let Some(mut gone) = slot.take_if(|old| mesh.is_none() || old.handle != handle) {
                gone.drop_tree(&mut shop.heap);
                shop.heap.free(gone.block);
                self.retired += gone.triangles as u64;
                changes.push(Change { mesh: handle.index(), ..Change::default() });
            }
            let Some(mesh) = mesh else { continue };
            let known = slot
                .as_ref()
                .filter(|_| !copied.contains(&handle))
                .map_or(Mark::default(), |old| old.mark);
            let (is_new, edits, mark) = (slot.is_none(), Edits::since(mesh, known), mesh.mark());
            let mesh = self.displaced.get(handle).unwrap_or(mesh);
            let packed = slot.get_or_insert_with(|| Packed {
                handle,
                mark: Mark::default(),
                materials: 0,
                triangles: 0,
                shape: 0,
                block: Block::default(),
                flags: 0,
                bounds: None,
                is_restless: false,
                was_remapped: false,
                traced: None,
            });
            if edits.layout {
                shop.heap.free(std::mem::take(&mut packed.block));
                (packed.block, packed.flags) =
                    (shop.heap.allocate(Layout::of(mesh).quads()), Layout::of(mesh).flags);
            }
            let before = chores.len();
            edits.chores(mesh, packed.block.address(), &mut chores);
            let moved = edits.topology || !edits.positions.is_empty();
            let resized = moved && packed.follow(shop, mesh, &edits);
            if moved {
                self.shapes += 1;
                packed.shape = self.shapes;
            }
            if moved && packed.traced.is_none() {
                unmeasured.push((handle.index(), mesh));
            }
            packed.is_restless |= mesh.is_dynamic() || (moved && !is_new);
            (packed.mark, packed.materials) = (mark, mesh.material_count());
            packed.triangles = mesh.triangles().len();
            if edits.layout || chores.len() > before {
                let repainted = !edits.faces.is_empty();
                let remapped = (!edits.attributes.is_empty() || (edits.layout && !is_new))
                    && !std::mem::replace(&mut packed.was_remapped, true);
                changes.push(Change {
                    mesh: handle.index(),
                    repacked: edits.layout,
                    moved,
                    resized,
                    repainted,
                    remapped,
                });
            }
        }
        chores.sort_unstable_by_key(|chore| chore.span.start);
        shop.rewrite(&chores, |chore| chore.span.clone(), Chore::run);
        let work = unmeasured.iter().map(|(_, mesh)| mesh.triangles().len()).sum();
        for (&(index, _), bounds) in
            unmeasured.iter().zip(shop.map(&unmeasured, work, |(_, mesh)| bounds(mesh)))
        {
            self.packed[index].bounds = bounds;
        }
        changes
    }

    /// Builds the trees that `wanted` lack, and lists those meshes.
    pub fn build_trees(
        &mut self,
        shop: &mut Workshop,
        scene: &Scene,
        mut wanted: Vec<Handle<Mesh>>,
    ) -> Vec<usize> {
        wanted.retain(|&mesh| self.get(mesh).traced.is_none() && self.get(mesh).bounds.is_some());
        wanted.sort_unstable();
        wanted.dedup();
        let meshes: Vec<&Mesh> = wanted
            .iter()
            .filter_map(|&mesh| self.displaced.get(mesh).or(scene.get(mesh).ok()))
            .collect();
        let work = meshes.iter().map(|mesh| 64 * mesh.triangles().len()).sum();
        let plans = shop.map(&meshes, work, |mesh| {
            let quality = if mesh.is_dynamic() { BuildQuality::Fast } else { shop.quality };
            Plan::new(shop, quality, mesh.triangles().len() as u32, |index| triangle(mesh, index))
        });
        for ((handle, mesh), plan) in wanted.iter().zip(meshes).zip(plans) {
            let tree = plan.map(|plan| plan.store(shop, |index| triangle(mesh, index)));
            self.depth = self.depth.max(tree.as_ref().map_or(0, Tree::depth));
            self.packed[handle.index()].traced =
                tree.map(|tree| Traced { hull: tree.hull(), tree, by_vertex: None });
        }
        wanted.into_iter().map(Handle::index).collect()
    }

    /// Whether an update may read the texels of a displacement.
    pub fn displaces(&self, scene: &Scene, since: Option<Revision>) -> bool {
        let mut edited = scene.edited_since::<Mesh>(since).filter_map(|(_, mesh)| mesh);
        !self.displaced.is_empty() || edited.any(|mesh| mesh.displacement().is_some())
    }

    pub fn drop_trees(&mut self, heap: &mut Heap) {
        for index in Vec::from_iter(self.packed.iter().map(|(index, _)| index)) {
            self.packed[index].drop_tree(heap);
        }
    }
}

impl Packed {
    fn drop_tree(&mut self, heap: &mut Heap) {
        self.traced.take().into_iter().for_each(|traced| traced.tree.free(heap));
    }

    /// Refits the tree to moved vertices, or drops it. Returns whether the hull may have changed.
    fn follow(&mut self, shop: &mut Workshop, mesh: &Mesh, edits: &Edits) -> bool {
        if let Some(Traced { tree, hull, by_vertex }) =
            self.traced.as_mut().filter(|_| !edits.topology)
        {
            let vertices = mesh.positions().len();
            let leaves = if 4 * edits.positions.iter().map(Range::len).sum::<usize>() >= vertices {
                tree.leaves()
            } else {
                let index = by_vertex.get_or_insert_with(|| {
                    LeafIndex::new(tree, vertices, |item| mesh.triangles()[item as usize])
                });
                index.leaves(edits.positions.iter().cloned())
            };
            if tree.refit(shop, &leaves, |index| triangle(mesh, index)) {
                self.bounds = bounds_of(tree.bounds());
                return std::mem::replace(hull, tree.hull()) != *hull;
            }
        }
        self.drop_tree(&mut shop.heap);
        true
    }
}
