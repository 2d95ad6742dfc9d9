//! The committed state of one scene on one device.

use std::sync::{Arc, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use raywright_scene::Scene;

use crate::backend::Backend;
use crate::commit::Committed;
use crate::{Device, Error, Render, RenderSettings};

const NOT_POISONED: &str = "no earlier update panicked";

/// A scene made ready to render.
///
/// It holds a copy of what it needs, so the scene, the engine and its renders can be dropped in any
/// order. Renders see the last committed state, and nothing newer.
pub struct Engine {
    shared: Arc<Shared>,
    last_update: UpdateReport,
    /// Whether the device lacks part of the committed state, after a failure.
    behind: bool,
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
}

/// What a commit cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UpdateReport {
    /// Time spent packing, building trees and uploading.
    pub build_time: Duration,
    /// Time spent compiling shaders.
    pub compile_time: Duration,
    /// Bytes of packed data that were written: on a GPU, sent to it.
    pub uploaded_bytes: u64,
}

impl Engine {
    /// Commits `scene` to `device`.
    pub fn new(device: Device, scene: &Scene) -> Result<Self, Error> {
        let backend = device.backend()?;
        let committed = RwLock::new(Committed::new(backend.format()));
        let shared = Arc::new(Shared { device, backend, committed });
        let mut engine = Self { shared, last_update: UpdateReport::default(), behind: true };
        engine.update(scene)?;
        Ok(engine)
    }

    /// Commits the edits made to `scene` since the last update, and says whether there were any. If
    /// so, each render starts over when it is next refined.
    ///
    /// Another scene than last time replaces the old one. An invalid scene changes nothing.
    pub fn update(&mut self, scene: &Scene) -> Result<bool, Error> {
        let start = Instant::now();
        let Shared { device, backend, committed } = &*self.shared;
        let committed = &mut *committed.write().expect(NOT_POISONED);
        let changed = !committed.is_current(scene);
        if changed {
            device.pool().install(|| committed.update(scene))?;
        }
        self.last_update = UpdateReport::default();
        if changed || self.behind {
            self.behind = true;
            let dirty = committed.heap.take_dirty();
            let synced = device.pool().install(|| backend.sync(committed, &dirty))?;
            self.behind = false;
            self.last_update = UpdateReport {
                build_time: start.elapsed().saturating_sub(synced.compile_time),
                compile_time: synced.compile_time,
                uploaded_bytes: synced.uploaded_bytes,
            };
        }
        Ok(changed)
    }

    /// Starts a picture, with no samples yet. An engine can have any number of them.
    pub fn render(&self, settings: RenderSettings) -> Result<Render, Error> {
        Render::new(self.shared.clone(), settings)
    }

    /// The device that it renders on.
    pub fn device(&self) -> &Device {
        &self.shared.device
    }

    /// What the last successful [`new`](Self::new) or [`update`](Self::update) cost.
    pub fn last_update(&self) -> UpdateReport {
        self.last_update
    }
}
