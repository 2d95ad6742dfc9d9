//! Turning a scene's edits into packed data. This is the only code that reads the record of edits.

mod check;
mod lights;
mod materials;
mod meshes;
mod objects;
mod space;
mod textures;

use std::collections::BTreeMap;

use glam::DAffine3;
use raywright_kernel::bsdf::albedo;
use raywright_kernel::context::{Features, World};
use raywright_lanes::{Float, Scalar, Uint};
use raywright_scene::{Camera, Handle, Node, Revision, Scene};

use self::lights::Lighting;
use self::materials::Materials;
use self::meshes::Meshes;
use self::objects::Objects;
pub use self::space::{Bounds, Space};
use self::textures::Textures;
use crate::accel::{Format, Roots};
use crate::heap::Heap;
use crate::{Error, PixelFilter};

/// A scene as it was at its last commit, packed for the kernel.
pub struct Committed {
    pub heap: Heap,
    /// Counts the commits that changed something.
    pub commits: u64,
    /// The visible cameras with their places in the world, the first added first.
    pub cameras: BTreeMap<Handle<Node>, (Camera, DAffine3)>,
    revision: Option<Revision>,
    format: Format,
    albedo_tables: u32,
    filter_tables: [u32; PixelFilter::ALL.len()],
    textures: Textures,
    materials: Materials,
    meshes: Meshes,
    objects: Objects,
    lighting: Lighting,
}

impl Committed {
    /// The empty scene, for a back end that traverses trees in `format`.
    pub fn new(format: Format) -> Self {
        let mut heap = Heap::new();
        Self {
            albedo_tables: heap.insert(&albedo::pack()).address(),
            filter_tables: PixelFilter::ALL.map(|filter| heap.insert(&filter.pack()).address()),
            heap,
            commits: 0,
            cameras: BTreeMap::new(),
            revision: None,
            format,
            textures: Textures::default(),
            materials: Materials::default(),
            meshes: Meshes::default(),
            objects: Objects::default(),
            lighting: Lighting::default(),
        }
    }

    pub fn is_current(&self, scene: &Scene) -> bool {
        self.revision == Some(scene.revision())
    }

    /// Packs what was edited, or changes nothing if the scene is invalid.
    pub fn update(&mut self, scene: &Scene) -> Result<(), Error> {
        let placed = check::scene(scene)?;
        if self.revision.is_some_and(|revision| !scene.had(revision)) {
            *self = Self { commits: self.commits, ..Self::new(self.format) };
        }
        let (heap, since) = (&mut self.heap, self.revision);
        self.cameras = placed
            .iter()
            .filter_map(|placed| {
                Some((placed.handle, (placed.node.camera?, placed.world_from_node)))
            })
            .collect();
        self.textures.update(heap, scene, since);
        let material_changes = self.materials.update(heap, scene, since, &self.textures);
        let meshes_changed = self.meshes.update(heap, scene, since);

        let eye = self.cameras.values().next().map(|(_, pose)| pose.translation);
        let parts = objects::Parts { scene, format: self.format, materials: &self.materials };
        let stale = meshes_changed || material_changes.coverage;
        let moved = self.objects.update(heap, parts, &mut self.meshes, &placed, eye, stale);
        if moved || material_changes.emission {
            self.lighting.update_emitters(heap, scene, self.objects.instances());
        }
        if scene.environment_edited_since(since) {
            self.lighting.update_environment(heap, scene.environment());
        }
        self.revision = Some(scene.revision());
        self.commits += 1;
        Ok(())
    }

    pub fn world(&self) -> World<Scalar> {
        World {
            lights: self.lighting.lights(),
            albedo_tables: Uint::of(self.albedo_tables),
            unit: Float::of(self.space().unit as f32),
        }
    }

    pub fn features(&self) -> Features {
        self.materials.features()
    }

    pub fn roots(&self) -> Roots {
        self.objects.roots()
    }

    pub fn space(&self) -> Space {
        self.objects.space()
    }

    /// The bounds of what is visible, in the world.
    pub fn bounds(&self) -> Option<Bounds> {
        self.objects.bounds()
    }

    pub fn filter_table(&self, filter: PixelFilter) -> u32 {
        self.filter_tables[filter as usize]
    }
}

/// What is kept for each `Handle::index` of one kind of resource.
struct Slots<T>(Vec<Option<T>>);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Slots<T> {
    fn slot<R>(&mut self, handle: Handle<R>) -> &mut Option<T> {
        self.0.resize_with(self.0.len().max(handle.index() + 1), || None);
        &mut self.0[handle.index()]
    }

    fn get<R>(&self, handle: Handle<R>) -> &T {
        self.0[handle.index()].as_ref().expect("checked handles are packed")
    }

    fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flatten()
    }
}
