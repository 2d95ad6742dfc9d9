//! The committed state of one scene on one device.

use std::sync::{Arc, RwLock, RwLockReadGuard};

use raywright_scene::{Revision, Scene};
use web_time::Instant;

use crate::backend::Backend;
use crate::commit::Committed;
use crate::gpu::Compilation;
use crate::{BuildQuality, Device, Error, MemoryReport, Render, RenderSettings, UpdateReport};

const NOT_POISONED: &str = "no earlier update panicked";

/// Seconds of rendering for each triangle: some ten times what it takes to flatten one.
const FLATTENING_PAYS_AFTER: f64 = 5e-6;

/// A scene made ready to render.
///
/// It holds a copy of what it needs, so the scene, the engine and its renders can be dropped in any
/// order. Renders see the last committed state, and nothing newer.
pub struct Engine {
    shared: Arc<Shared>,
    quality: BuildQuality,
    last_update: UpdateReport,
    /// The scene's moment, while nothing else is left to commit or to upload.
    settled: Option<Revision>,
}

/// What an engine shares with its renders.
pub(crate) struct Shared {
    pub device: Device,
    pub backend: Arc<dyn Backend>,
    committed: RwLock<Committed>,
}

impl Shared {
    pub fn committed(&self) -> RwLockReadGuard<'_, Committed> {
        self.committed.read().expect(NOT_POISONED)
    }

    /// Waits for the shaders of what `pending` gives, and holds no lock meanwhile.
    pub fn wait_for(
        &self,
        pending: impl Fn(&Committed) -> Result<Option<Compilation>, Error>,
    ) -> Result<(), Error> {
        loop {
            let Some(compilation) = pending(&self.committed())? else { return Ok(()) };
            compilation.finish()?;
        }
    }

    /// Changes the committed scene in a way that changes no picture.
    fn amend(&self, change: impl FnOnce(&mut Committed)) -> Result<(), Error> {
        let committed = &mut *self.committed.write().expect(NOT_POISONED);
        change(committed);
        let changes = committed.take_changes();
        self.backend.sync(committed, &changes, false).map(drop)
    }

    /// The committed scene, with the blurred copies of its environment if they are `wanted`.
    pub fn committed_with_blurs(
        &self,
        wanted: bool,
    ) -> Result<RwLockReadGuard<'_, Committed>, Error> {
        loop {
            match self.committed() {
                scene if !wanted || scene.blurs().is_some() => return Ok(scene),
                scene => drop(scene),
            }
            self.amend(Committed::blur_environment)?;
        }
    }

    /// Flattens what edits have loosened, if that takes little beside `seconds` of rendering.
    pub fn flatten(&self, seconds: f64) -> Result<(), Error> {
        let pays = |committed: &Committed| {
            committed
                .flattening_cost()
                .is_some_and(|cost| seconds > cost as f64 * FLATTENING_PAYS_AFTER)
        };
        let pays = pays(&self.committed());
        if pays { self.amend(Committed::flatten) } else { Ok(()) }
    }
}

impl Engine {
    /// Commits `scene` to `device`.
    pub fn new(device: Device, scene: &Scene) -> Result<Self, Error> {
        Self::with_quality(device, scene, BuildQuality::default())
    }

    /// Commits `scene` to `device`, with trees of this quality.
    pub fn with_quality(
        device: Device,
        scene: &Scene,
        quality: BuildQuality,
    ) -> Result<Self, Error> {
        let backend = device.backend();
        let committed =
            RwLock::new(Committed::new(backend.format(), quality, device.pool().clone()));
        let shared = Arc::new(Shared { device, backend, committed });
        let mut engine =
            Self { shared, quality, last_update: UpdateReport::default(), settled: None };
        engine.update(scene)?;
        Ok(engine)
    }

    /// Commits the edits made to `scene` since the last update, and says whether they changed anything.
    /// If so, each render starts over when it is next refined.
    ///
    /// Another scene than last time replaces the old one. An invalid scene changes nothing.
    pub fn update(&mut self, scene: &Scene) -> Result<bool, Error> {
        if self.settled == Some(scene.revision()) {
            self.last_update = UpdateReport::default();
            return Ok(false);
        }
        self.commit(scene, false)
    }

    /// Commits `scene` as a new engine would, and so to the same bits.
    pub fn rebuild(&mut self, scene: &Scene) -> Result<(), Error> {
        self.commit(scene, true).map(drop)
    }

    /// Takes the objects that edits have moved back into one tree, which can trace twice as fast. It
    /// costs a build of that tree, and renders keep their samples.
    ///
    /// A long [`converge`](Render::converge) does this itself, and [`refine`](Render::refine) never does.
    pub fn flatten(&mut self) -> Result<(), Error> {
        self.shared.flatten(f64::INFINITY)
    }

    /// Has the next update build all trees again at this quality, if it is another.
    pub fn set_quality(&mut self, quality: BuildQuality) {
        (self.quality, self.settled) = (quality, None);
    }

    /// Starts a picture, with no samples yet. An engine can have any number of them.
    pub fn render(&self, settings: RenderSettings) -> Result<Render, Error> {
        Render::new(self.shared.clone(), settings)
    }

    /// The device that it renders on.
    pub fn device(&self) -> &Device {
        &self.shared.device
    }

    /// Whether the device's ray-tracing hardware traces the committed scene. See
    /// [`ray_queries`](crate::DeviceOptions::ray_queries).
    pub fn uses_ray_queries(&self) -> bool {
        self.shared.backend.uses_ray_queries()
    }

    /// What the last successful commit cost.
    pub fn last_update(&self) -> UpdateReport {
        self.last_update
    }

    /// The memory that it holds.
    pub fn memory(&self) -> MemoryReport {
        let committed = self.shared.committed();
        MemoryReport {
            packed: 16 * committed.heap().quads().len() as u64,
            idle: 16 * committed.heap().idle_quads() as u64,
            index: committed.index_bytes() as u64,
            device: self.device().allocated(),
        }
    }

    fn commit(&mut self, scene: &Scene, afresh: bool) -> Result<bool, Error> {
        let Shared { backend, committed, .. } = &*self.shared;
        let (committed, start) = (&mut *committed.write().expect(NOT_POISONED), Instant::now());
        let is_fresh = afresh || committed.is_of_another(scene);
        let changed = if is_fresh {
            committed.replace(scene, self.quality).map(|()| true)?
        } else {
            committed.update(scene, self.quality)?
        };
        self.settled = None;
        let sync = |committed: &mut Committed, is_fresh: bool| {
            let changes = committed.take_changes();
            backend.sync(committed, &changes, is_fresh)
        };
        let mut synced = sync(committed, is_fresh);
        // What was removed may have left a gap, which only packing anew closes.
        if matches!(synced, Err(Error::OutOfMemory { .. } | Error::TooLarge { .. }))
            && 8 * committed.heap().idle_quads() > committed.heap().quads().len()
        {
            committed.replace(scene, self.quality)?;
            synced = sync(committed, true);
        }
        let (trees, synced) = (std::mem::take(&mut committed.shop.work), synced?);
        self.last_update = UpdateReport {
            time: start.elapsed(),
            uploaded_bytes: synced.uploaded_bytes,
            trees,
            compiles: synced.compiles,
        };
        self.settled = Some(scene.revision());
        Ok(changed)
    }
}
