//! A denoiser that is written in Python.

use std::sync::{Mutex, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use raywright::{Denoise, Guides, Needs};

/// Calls `function(width, height, pixels, albedo, normal, distance, variance)` with flat arrays.
pub struct Callback {
    function: Py<PyAny>,
    /// The engine passes on only a message, so the exception waits here.
    raised: Mutex<Option<PyErr>>,
}

impl Callback {
    pub fn new(function: Py<PyAny>) -> Self {
        Self { function, raised: Mutex::new(None) }
    }

    pub fn swap_raised(&self, new: Option<PyErr>) -> Option<PyErr> {
        std::mem::replace(&mut self.raised.lock().unwrap_or_else(PoisonError::into_inner), new)
    }

    fn call(&self, py: Python, pixels: &mut [f32], guides: &Guides) -> PyResult<()> {
        let Guides { width, height, albedo, normal, distance, variance, .. } = guides;
        let [noisy, albedo, normal, distance, variance] =
            [&*pixels, cast_slice(albedo), cast_slice(normal), distance, variance]
                .map(|values| PyArray1::from_slice(py, values));
        let arguments = (width, height, noisy, albedo, normal, distance, variance);
        let clean: PyReadonlyArray1<f32> = self.function.bind(py).call1(arguments)?.extract()?;
        let clean = clean.as_slice().ok().filter(|own| own.len() == pixels.len());
        pixels.copy_from_slice(clean.ok_or_else(|| PyValueError::new_err("wrong size"))?);
        Ok(())
    }
}

impl Denoise for Callback {
    fn name(&self) -> &str {
        "python"
    }

    fn needs(&self) -> Needs {
        Needs { surfaces: true, variance: true }
    }

    fn denoise(&self, pixels: &mut [[f32; 4]], guides: &Guides) -> Result<(), String> {
        Python::attach(|py| {
            self.call(py, cast_slice_mut(pixels), guides).map_err(|error| {
                let message = error.to_string();
                self.swap_raised(Some(error));
                message
            })
        })
    }
}
