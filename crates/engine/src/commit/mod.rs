//! Turning a scene's edits into packed data. This is the only code that reads the record of edits.
//!
//! A commit first checks the edits, and changes nothing if one is invalid. Nothing here walks the whole
//! scene, except to [lay it out](objects) anew.

mod blur;
mod check;
mod displace;
mod grove;
mod hierarchy;
mod lamps;
mod lights;
mod materials;
mod meshes;
mod mipmaps;
mod objects;
mod recipe;
mod records;
mod sky;
mod space;
mod textures;
mod vertices;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{BVec3, DAffine3};
use raywright_kernel::bsdf::albedo;
use raywright_kernel::context::{Features, World};
use raywright_lanes::{Float, Scalar, Uint};
use raywright_scene::{Camera, Handle, Node, Place, Revision, Scene};

use self::hierarchy::Hierarchy;
use self::lamps::{Lamps, Room};
use self::lights::Lighting;
use self::materials::Materials;
use self::meshes::Meshes;
pub use self::objects::{Body, Draw, Shape};
use self::objects::{Edits, Identity, Objects, Site};
use self::sky::Sky;
pub use self::space::{Bounds, Space};
use self::textures::Textures;
use crate::accel::{Format, Roots};
use crate::heap::{Heap, merged};
use crate::threads::ThreadPool;
use crate::workshop::Workshop;
use crate::{BuildQuality, Error, PixelFilter, TreeWork};

/// A scene as it was at its last commit, packed for the kernel.
pub struct Committed {
    pub shop: Workshop,
    /// Counts the commits that changed something.
    pub commits: u64,
    /// Counts those that changed more than cameras.
    pub edits: u64,
    revision: Option<Revision>,
    albedo_tables: u32,
    filter_tables: [u32; PixelFilter::ALL.len()],
    sky: Sky,
    lamps: Lamps,
    hierarchy: Hierarchy,
    textures: Textures,
    materials: Materials,
    meshes: Meshes,
    objects: Objects,
    lighting: Lighting,
    bounds: OnceLock<Option<Bounds>>,
    drawn_triangles: OnceLock<u64>,
}

/// What a device has yet to take in, as ascending addresses.
#[derive(Default)]
pub struct Changes {
    pub written: Vec<Range<u32>>,
    /// The records of the [`Body`]s that have come, gone or changed.
    pub bodies: Vec<Range<u32>>,
}

impl Committed {
    /// The empty scene, for a back end that traverses trees in `format`.
    pub fn new(format: Format, quality: BuildQuality, threads: Arc<ThreadPool>) -> Self {
        let mut heap = Heap::new();
        Self {
            albedo_tables: heap.insert(&albedo::pack()).address(),
            filter_tables: PixelFilter::ALL.map(|filter| heap.insert(&filter.pack()).address()),
            shop: Workshop { heap, format, quality, work: TreeWork::default(), threads },
            commits: 0,
            edits: 0,
            revision: None,
            sky: Sky::default(),
            lamps: Lamps::default(),
            hierarchy: Hierarchy::default(),
            textures: Textures::default(),
            materials: Materials::default(),
            meshes: Meshes::default(),
            objects: Objects::new(format),
            lighting: Lighting::default(),
            bounds: OnceLock::new(),
            drawn_triangles: OnceLock::new(),
        }
    }

    /// Whether the next update of `scene` would start from nothing.
    pub fn is_of_another(&self, scene: &Scene) -> bool {
        self.revision.is_none_or(|revision| !scene.had(revision))
    }

    /// Packs all of `scene` as if for the first time, or changes nothing if it is invalid.
    pub fn replace(&mut self, scene: &Scene, quality: BuildQuality) -> Result<(), Error> {
        let mut fresh = Self::new(self.shop.format, quality, self.shop.threads.clone());
        fresh.update(scene, quality)?;
        *self = Self { commits: self.commits + 1, edits: self.edits + 1, ..fresh };
        Ok(())
    }

    /// Packs what was edited, or changes nothing if that is invalid. Says whether anything changed.
    pub fn update(&mut self, scene: &Scene, quality: BuildQuality) -> Result<bool, Error> {
        let (since, rebuild) = (self.revision, quality != self.shop.quality);
        if since == Some(scene.revision()) && !rebuild {
            return Ok(false);
        }
        let affected = self.hierarchy.resolve(scene, since)?;
        check::edits(self, scene, &affected)?;

        let Self {
            shop,
            hierarchy,
            textures,
            materials,
            meshes,
            objects,
            lighting,
            sky,
            lamps,
            ..
        } = self;
        let mut changed = textures.update(shop, scene, since);
        if meshes.displaces(scene, since) {
            textures.fill(shop, scene);
        }
        if rebuild {
            shop.quality = quality;
            meshes.drop_trees(&mut shop.heap);
        }
        let mut has_moved = false;
        let follow = |node: &Place<'_>| {
            let (moved, camera_changed) = hierarchy.apply(scene, node);
            has_moved |= camera_changed;
            (
                node.0,
                node.1.and(scene.get(node.0).ok()).and_then(|node| node.object.as_ref()),
                moved,
            )
        };
        let edits = Edits {
            nodes: affected.iter().map(follow).collect(),
            materials: materials.update(&mut shop.heap, scene, since, textures),
            meshes: meshes.update(shop, scene, since, textures),
            rebuild,
        };
        if edits.materials.reads_texels {
            textures.fill(shop, scene);
        }
        changed |= sky.update(&mut shop.heap, scene, since, textures) | edits.materials.any;
        let mut site = Site { scene, since, shop, hierarchy, materials, meshes, lighting };
        changed |= objects.update(&mut site, &edits) || !edits.meshes.is_empty();
        if std::mem::take(&mut objects.is_reshaped) {
            self.bounds = OnceLock::new();
        }
        let afresh = std::mem::take(&mut lighting.was_cleared);
        let mut room = Room {
            heap: &mut shop.heap,
            near: &mut lighting.near,
            textures,
            space: objects.space(),
        };
        changed |= lamps.update(&mut room, &affected, afresh);
        lighting.near.settle(shop);
        lamps.suns.settle(shop);
        textures.fill(shop, scene);
        if since.is_none() {
            shop.heap.keep_room();
        }
        self.revision = Some(scene.revision());
        if changed {
            (self.edits, self.drawn_triangles) = (self.edits + 1, OnceLock::new());
        }
        self.commits += u64::from(changed || has_moved);
        Ok(changed || has_moved)
    }

    /// What has changed since the last call.
    pub fn take_changes(&mut self) -> Changes {
        Changes {
            written: self.shop.heap.take_dirty(),
            bodies: merged(std::mem::take(&mut self.objects.touched)),
        }
    }

    /// Those whose records start in `addresses`, in that order.
    pub fn bodies(&self, addresses: Range<u32>) -> impl Iterator<Item = Body> {
        self.objects.bodies((self.heap(), &self.meshes, &self.materials), addresses)
    }

    /// The triangles of all meshes that were removed.
    pub fn retired_triangles(&self) -> u64 {
        self.meshes.retired
    }

    /// The triangles that [`flatten`](Self::flatten) would go through, if it would gain anything.
    pub fn flattening_cost(&self) -> Option<usize> {
        self.objects.flattening_cost()
    }

    /// Flattens the objects that edits have made instances.
    pub fn flatten(&mut self) {
        self.objects.flatten(&mut self.shop, &self.meshes);
        self.shop.work = TreeWork::default();
    }

    /// The address of the environment's blurred copies, which is 0 without an environment. None until they are made.
    pub fn blurs(&self) -> Option<u32> {
        self.sky.blurs()
    }

    pub fn blur_environment(&mut self) {
        self.sky.blur(&mut self.shop);
    }

    /// Whether there is an environment to sample, a sun, and a lamp or an emitting triangle.
    pub fn light_kinds(&self) -> BVec3 {
        BVec3::new(
            self.sky.is_sampled(),
            !self.lamps.suns.is_empty(),
            !self.lighting.near.is_empty(),
        )
    }

    /// The number of lamps and emitting triangles.
    pub fn near_lights(&self) -> usize {
        self.lighting.near.lights()
    }

    /// What a rasteriser has to draw. This walks every object.
    pub fn draws(&self) -> impl Iterator<Item = Draw> {
        self.objects.draws(self.heap(), &self.meshes, &self.materials)
    }

    /// Their triangles, with each instance's rounded up to whole clusters.
    pub fn drawn_triangles(&self) -> u64 {
        let own = |draw: Draw| {
            u64::from(draw.triangles.next_multiple_of(Draw::CLUSTER)) * u64::from(draw.instances)
        };
        *self.drawn_triangles.get_or_init(|| self.draws().map(own).sum())
    }

    pub fn heap(&self) -> &Heap {
        &self.shop.heap
    }

    /// The visible cameras with their places in the world, the first added first.
    pub fn cameras(&self) -> &BTreeMap<Handle<Node>, (Camera, DAffine3)> {
        &self.hierarchy.cameras
    }

    /// Where a visible node is as the shutter closes, if it moves.
    pub fn closing(&self, node: Handle<Node>) -> Option<DAffine3> {
        self.hierarchy.world(node.index()).closing
    }

    pub fn world(&self) -> World<Scalar> {
        World {
            lights: self.sky.lights(&self.lighting.near, &self.lamps.suns),
            albedo_tables: Uint::of(self.albedo_tables),
            unit: Float::of(self.space().unit as f32),
            background: self.sky.background(self.space()),
            fog: self.sky.fog(self.space()),
        }
    }

    pub fn features(&self) -> Features {
        let (own, has_fog) = (self.materials.features(), self.sky.surroundings.fog.is_some());
        Features {
            textures: own.textures || self.lamps.has_textures() || self.sky.has_picture(),
            transmission: own.transmission || has_fog,
            media: own.media || has_fog,
            motion: self.objects.has_motion(),
            ..own
        }
    }

    pub fn roots(&self) -> Roots {
        self.objects.roots(self.meshes.depth)
    }

    pub fn space(&self) -> Space {
        self.objects.space()
    }

    /// The bounds of what is visible, in the world. The first call after objects change walks them all.
    pub fn bounds(&self) -> Option<Bounds> {
        *self.bounds.get_or_init(|| self.objects.bounds(self.heap(), &self.meshes))
    }

    /// Whose the instance at `address` is.
    pub fn identify(&self, address: u32) -> Option<Identity<'_>> {
        self.objects.identify(address)
    }

    pub fn filter_table(&self, filter: PixelFilter) -> u32 {
        self.filter_tables[filter as usize]
    }

    /// The memory that is held beside the heap, to edit it.
    pub fn index_bytes(&self) -> usize {
        self.hierarchy.bytes() + self.meshes.bytes() + self.objects.bytes() + self.lighting.bytes()
    }
}
