//! Committing a scene.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use raywright::{MemoryReport, TreeWork, UpdateReport};

use crate::device::Device;
use crate::error::Result;
use crate::render::Render;
use crate::scene::Scene;
use crate::settings::settings;
use crate::value::{Any, Write, build, named};

#[pyclass(module = "raywright._native", frozen)]
pub struct Engine(Mutex<raywright::Engine>);

impl Engine {
    fn lock(&self) -> std::sync::MutexGuard<'_, raywright::Engine> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new(device: &Device, scene: &Scene, quality: &Any) -> Result<Self> {
        let (py, quality) = (quality.py(), named("quality", quality)?);
        let engine = scene.detached(py, |own| {
            raywright::Engine::with_quality(device.0.clone(), &own.scene, quality)
        });
        Ok(Self(Mutex::new(engine?)))
    }

    fn update(&self, py: Python, scene: &Scene) -> Result<bool> {
        Ok(scene.detached(py, |own| self.lock().update(&own.scene))?)
    }

    fn rebuild(&self, py: Python, scene: &Scene) -> Result<()> {
        Ok(scene.detached(py, |own| self.lock().rebuild(&own.scene))?)
    }

    fn flatten(&self, py: Python) -> Result<()> {
        Ok(py.detach(|| self.lock().flatten())?)
    }

    fn render(&self, keywords: &Bound<PyDict>) -> Result<Render> {
        let settings = settings(keywords)?;
        Ok(Render::new(keywords.py().detach(|| self.lock().render(settings))?))
    }

    fn last_update<'py>(this: &Bound<'py, Self>) -> Result<Any<'py>> {
        let own = this.get();
        let UpdateReport { time: seconds, uploaded_bytes, trees, compiles, .. } =
            this.py().detach(|| own.lock().last_update());
        let TreeWork { refits, rebuilds, .. } = trees;
        build!(this, "UpdateReport", seconds, uploaded_bytes, refits, rebuilds, compiles)
    }

    fn memory<'py>(this: &Bound<'py, Self>) -> Result<Any<'py>> {
        let own = this.get();
        let MemoryReport { packed, idle, index, device, .. } =
            this.py().detach(|| own.lock().memory());
        build!(this, "MemoryReport", packed, idle, index, device)
    }
}
