//! Finished pixels: shown, encoded and saved.

use std::path::PathBuf;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use raywright_io::{Exr, ExrSamples, OutputFile, PictureFormat, encode_jpeg, encode_png};

use crate::error::{Result, bad_value};
use crate::settings::display;
use crate::value::Any;

#[pyclass(module = "raywright._native", frozen)]
pub struct Picture(raywright::Picture);

impl Picture {
    pub fn new(picture: raywright::Picture) -> Self {
        Self(picture)
    }

    /// Hands `take` the size and the eight-bit pixels, without the GIL.
    fn shown<T: Send>(
        &self,
        keywords: &Bound<PyDict>,
        take: impl FnOnce(u32, u32, Vec<[u8; 4]>) -> Result<T> + Send,
    ) -> Result<T> {
        let display = display(keywords)?;
        keywords.py().detach(|| {
            let mut own = self.0.clone();
            own.set_display(display)?;
            take(own.width(), own.height(), own.to_srgb())
        })
    }
}

#[pymethods]
impl Picture {
    /// The width, the height, the samples and the denoiser.
    fn info(&self) -> (u32, u32, u32, &str) {
        (self.0.width(), self.0.height(), self.0.samples(), self.0.denoiser())
    }

    fn pixels<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        PyArray1::from_slice(py, self.0.pixels().as_flattened())
    }

    fn metered_exposure(&self, py: Python) -> f32 {
        py.detach(|| self.0.metered_exposure())
    }

    fn srgb<'py>(&self, display: &Bound<'py, PyDict>) -> Result<Bound<'py, PyArray1<u8>>> {
        let codes = self.shown(display, |_, _, codes| Ok(codes.into_flattened()))?;
        Ok(PyArray1::from_vec(display.py(), codes))
    }

    fn png(&self, display: &Bound<PyDict>) -> Result<Vec<u8>> {
        self.shown(display, |width, height, codes| Ok(encode_png(width, height, &codes)?))
    }

    /// Writes a PNG or a JPEG.
    fn save(&self, path: PathBuf, display: &Bound<PyDict>) -> Result<()> {
        let is_jpeg = PictureFormat::from_path(&path)? == PictureFormat::Jpeg;
        let encode = if is_jpeg { encode_jpeg } else { encode_png };
        self.shown(display, |width, height, codes| {
            Ok(OutputFile::create(&path)?.write(&encode(width, height, &codes)?)?)
        })
    }
}

/// Writes flat channels of 32-bit floats or integers.
#[pyfunction]
pub fn save_exr(
    py: Python,
    path: PathBuf,
    size: [u32; 2],
    channels: Vec<(String, Any)>,
) -> Result<()> {
    let [width, height] = size;
    let mut exr = Exr { width, height, channels: Default::default(), notes: Default::default() };
    for (name, values) in channels {
        let floats = values.extract::<PyReadonlyArray1<f32>>();
        let samples = match (floats, values.extract::<PyReadonlyArray1<u32>>()) {
            (Ok(all), _) => Some(ExrSamples::F32(all.as_array().to_vec())),
            (_, Ok(all)) => Some(ExrSamples::U32(all.as_array().to_vec())),
            _ => None,
        };
        let samples = samples.filter(|all| all.len() == width as usize * height as usize);
        let wrong = || bad_value(format!("{name} needs a float32 or a uint32 for each pixel"));
        let samples = samples.ok_or_else(wrong)?;
        exr.channels.insert(name, samples);
    }
    py.detach(|| Ok(OutputFile::create(&path)?.write(&exr.encode()?)?))
}

/// Finds out early whether a picture can be saved there.
#[pyfunction]
pub fn check_output(path: PathBuf) -> Result<()> {
    PictureFormat::from_path(&path)?;
    Ok(OutputFile::create(&path).map(drop)?)
}
