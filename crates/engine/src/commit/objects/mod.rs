//! Placing objects: their instance records, and the trees that lead rays to them.
//!
//! A ray pays for each instance that it enters, and the meshes of a room or a machine overlap badly.
//! So objects that stay still are *flattened* into one tree of triangles in render space, wherever that
//! copies little. The rest are instanced under a top-level tree, and a flattened object joins them at
//! its first move, until a long render has them flattened again.

mod bodies;
mod draws;
mod edits;
mod flat;
mod layout;
mod looks;
mod pack;

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DVec3;
use raywright_kernel::geometry::instance::InstanceRecord;
use raywright_lanes::{Scalar, Value};
use raywright_scene::{Batch, Handle, Mark, Material, Node, Object, Revision, Scene};

pub use self::bodies::{Body, Shape};
pub use self::draws::Draw;
pub use self::edits::Edits;
use self::flat::Flat;
use self::looks::Looks;
use super::hierarchy::Hierarchy;
use super::lights::Lighting;
use super::materials::Materials;
use super::meshes::Meshes;
use super::records::{Slots, Users};
use super::space::Focus;
use super::{Bounds, Space};
use crate::accel::{Format, Roots, Top};
use crate::commit::space::bounds_of;
use crate::heap::{Heap, Slab};
use crate::workshop::Workshop;

const RECORD_QUADS: u32 = InstanceRecord::<Scalar>::QUADS;

pub struct Objects {
    /// By node.
    placements: Slots<Placement>,
    placed: usize,
    /// How many of them move while the shutter is open.
    moving: usize,
    looks: Looks,
    by_batch: Users,
    /// For each block of records, its node and its first instance.
    owners: BTreeMap<u32, (u32, u32)>,
    space: Space,
    anchor: Focus,
    flat: Option<Flat>,
    top: Top,
    /// The triangles of the objects that have left the flat tree, or come since it was built.
    loosened: usize,
    /// Whether anything has moved, come or gone since this was last cleared.
    pub is_reshaped: bool,
    /// What this commit has yet to do, by node.
    tasks: Vec<(usize, Task)>,
    /// The instances that this commit has taken away.
    gone: Vec<u32>,
    /// The records of the [`Body`]s that have changed since this was last emptied.
    pub touched: Vec<Range<u32>>,
}

/// An instance's node, its index in the batch, and its materials.
pub type Identity<'a> = (Handle<Node>, usize, &'a [Handle<Material>]);

/// A visible object.
struct Placement {
    handle: Handle<Node>,
    look: usize,
    batch: Option<(Handle<Batch>, Mark)>,
    records: Slab,
    count: usize,
    /// Its number in the flat tree.
    member: Option<usize>,
    /// Whether each instance has a second record, for the moment when the shutter closes.
    moves: bool,
    /// Whether some instance may have lights.
    is_lit: bool,
}

/// The quads of each instance of a placement.
fn stride(moves: bool) -> u32 {
    RECORD_QUADS << u32::from(moves)
}

/// Work on the instances of one placement. Ranges may run past its count.
#[derive(Clone)]
enum Task {
    /// Write their records, and all that follows.
    Place(Range<usize>),
    /// Write their looks and colours.
    Paint(Range<usize>),
    /// Find all their boxes.
    Bound,
    /// Find which of their triangles emit, and measure those.
    Relight,
    /// Measure those that are known to.
    Remeasure,
}

const ALL: Range<usize> = 0..usize::MAX;

/// The rest of the commit, as placing objects needs it.
pub struct Site<'a> {
    pub scene: &'a Scene,
    pub since: Option<Revision>,
    pub shop: &'a mut Workshop,
    pub hierarchy: &'a Hierarchy,
    pub materials: &'a Materials,
    pub meshes: &'a mut Meshes,
    pub lighting: &'a mut Lighting,
}

impl Site<'_> {
    fn moves(&self, node: usize, object: &Object) -> bool {
        let batch = object.batch.and_then(|batch| self.scene.get(batch).ok());
        self.hierarchy.world(node).closing.is_some()
            || batch.is_some_and(|own| own.closing().is_some())
    }

    fn eye(&self) -> Option<DVec3> {
        self.hierarchy.cameras.values().next().map(|(_, pose)| pose.translation)
    }
}

impl Objects {
    pub fn new(format: Format) -> Self {
        Self {
            placements: Slots::default(),
            placed: 0,
            moving: 0,
            looks: Looks::default(),
            by_batch: Users::default(),
            owners: BTreeMap::new(),
            space: Space::default(),
            anchor: Focus::default(),
            flat: None,
            top: Top::new(format),
            loosened: 0,
            is_reshaped: false,
            tasks: Vec::new(),
            gone: Vec::new(),
            touched: Vec::new(),
        }
    }

    /// Follows `edits`, and says whether anything changed.
    pub fn update(&mut self, site: &mut Site<'_>, edits: &Edits<'_>) -> bool {
        if !self.needs_layout(site, edits) {
            let changed = self.follow(site, edits);
            self.finish(site);
            if !self.focus(site).has_left(self.anchor) {
                return changed;
            }
        }
        self.lay_out(site);
        true
    }

    pub fn has_motion(&self) -> bool {
        self.moving > 0
    }

    pub fn space(&self) -> Space {
        self.space
    }

    pub fn roots(&self, mesh_depth: u32) -> Roots {
        let (flat, depth) =
            self.flat.as_ref().map_or((0, 0), |flat| (flat.tree.root(), flat.tree.depth()));
        Roots { flat, top: self.top.root(), depth: depth.max(self.top.depth() + mesh_depth) }
    }

    pub fn handle(&self, node: usize) -> Handle<Node> {
        self.placements[node].handle
    }

    /// The number of a node's instances.
    pub fn count(&self, node: usize) -> usize {
        self.placements.get(node).map_or(0, |placement| placement.count)
    }

    pub fn with_mesh(&self, mesh: usize) -> impl Iterator<Item = usize> {
        self.looks.nodes_with_mesh(mesh)
    }

    pub fn with_material(&self, material: usize) -> impl Iterator<Item = usize> {
        self.looks.nodes_with_material(material)
    }

    pub fn with_batch(&self, batch: usize) -> impl Iterator<Item = usize> {
        self.by_batch.of(batch)
    }

    /// Whose the instance at `address` is.
    pub fn identify(&self, address: u32) -> Option<Identity<'_>> {
        let (start, &(node, first)) = self.owners.range(..=address).next_back()?;
        let placement = self.placements.get(node as usize)?;
        let index = (first + (address - start) / stride(placement.moves)) as usize;
        Some((placement.handle, index, &self.looks.get(placement.look).materials))
    }

    /// The bounds of what is visible, in the world. This walks every instance.
    pub fn bounds(&self, heap: &Heap, meshes: &Meshes) -> Option<Bounds> {
        let instances = self.placements.iter().flat_map(|(_, placement)| {
            let own = meshes.get(self.looks.get(placement.look).mesh).bounds;
            let transform = move |index| flat::transform(heap, placement.records.address(index));
            (0..placement.count as u32).filter_map(move |index| own?.transformed(transform(index)?))
        });
        let Bounds { low, high } = instances.reduce(Bounds::join)?;
        Some(Bounds { low: self.space.world_point(low), high: self.space.world_point(high) })
    }

    /// The memory that it holds outside the heap, roughly.
    pub fn bytes(&self) -> usize {
        self.placements.bytes()
            + 80 * self.placed
            + self.top.bytes()
            + self.flat.as_ref().map_or(0, Flat::bytes)
    }

    fn traced_bounds(&self) -> Option<Bounds> {
        let flat = self.flat.as_ref().map(|flat| flat.bounds);
        flat.into_iter().chain(bounds_of(self.top.bounds())).reduce(Bounds::join)
    }

    fn focus(&self, site: &Site<'_>) -> Focus {
        Focus::new(self.traced_bounds(), site.eye().map(|eye| self.space.point(eye)))
    }
}
