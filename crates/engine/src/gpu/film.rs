//! A film on the GPU, in bands of pixels whose three layers fit one buffer.

use std::ops::Range;
use std::sync::Arc;

use raywright_lanes::Quad;

use super::connection::Buffer;
use super::present::Presenter;
use super::waves::Exposure;
use super::{Connection, Gpu};
use crate::Error;
use crate::backend::{Film, Pass, Presentation, TALLIES};

pub struct GpuFilm {
    backend: Arc<Gpu>,
    gpu: Arc<Connection>,
    bands: Vec<Band>,
    presenter: Option<Presenter>,
}

pub struct Band {
    pub buffer: Buffer,
    pub pixels: Range<u32>,
}

impl Band {
    /// The quad that holds `pixel` in `layer`.
    pub fn offset(&self, layer: usize, pixel: u32) -> u32 {
        (layer * self.pixels.len()) as u32 + pixel - self.pixels.start
    }
}

impl GpuFilm {
    pub fn new(backend: Arc<Gpu>, pixels: usize) -> Result<Self, Error> {
        let gpu = backend.link.connection()?;
        let band = |start: u32| {
            let pixels = start..(pixels as u32).min(start + gpu.buffer_quads / 3);
            Ok(Band { buffer: gpu.storage("a picture", 3 * pixels.len() as u32)?, pixels })
        };
        let bands = gpu.guard(|| {
            (0..pixels as u32).step_by(gpu.buffer_quads as usize / 3).map(band).collect()
        })?;
        Ok(Self { backend, gpu, bands, presenter: None })
    }

    /// Each band that holds some of `pixels`, with those.
    fn parts(&self, pixels: Range<u32>) -> impl Iterator<Item = (&Band, Range<u32>)> {
        let part =
            move |band: &Band| band.pixels.start.max(pixels.start)..band.pixels.end.min(pixels.end);
        self.bands.iter().map(move |band| (band, part(band))).filter(|(_, part)| !part.is_empty())
    }
}

impl Film for GpuFilm {
    fn add_samples(&mut self, pass: &Pass<'_>, front: usize, is_sparse: bool) -> Result<(), Error> {
        self.backend.run(pass, |waves, job| {
            // The engine may have moved to a new connection.
            self.gpu.check()?;
            for (band, part) in self.parts(pass.pixels.clone()) {
                let offsets =
                    [front, 1 - front, TALLIES].map(|layer| band.offset(layer, part.start));
                waves.expose(job, part, Exposure { buffer: &band.buffer, offsets, is_sparse })?;
            }
            job.gpu.wait(None)
        })
    }

    fn read(&self, layer: usize, pixels: usize) -> Result<Vec<Quad>, Error> {
        let mut quads = Vec::with_capacity(pixels);
        for (band, Range { start, end }) in self.parts(0..pixels as u32) {
            self.gpu.guard(|| {
                self.gpu.download(
                    &band.buffer,
                    band.offset(layer, start)..band.offset(layer, end),
                    &mut quads,
                )
            })?;
        }
        Ok(quads)
    }

    fn write(&mut self, layer: usize, quads: &[Quad]) -> Result<(), Error> {
        self.gpu.guard(|| {
            for (band, Range { start, end }) in self.parts(0..quads.len() as u32) {
                self.gpu.upload(
                    &band.buffer,
                    band.offset(layer, start),
                    &quads[start as usize..end as usize],
                );
            }
            Ok(())
        })
    }

    fn present(&mut self, presentation: Presentation) -> Result<wgpu::Texture, Error> {
        let old = self.presenter.take().filter(|presenter| presenter.suits(presentation));
        let presenter = self.gpu.guard(|| {
            let presenter = old.map_or_else(|| Presenter::new(&self.gpu, presentation), Ok)?;
            presenter.draw(&self.gpu, &self.bands, presentation);
            Ok(presenter)
        })?;
        Ok(self.presenter.insert(presenter).texture.clone())
    }

    fn is_lost(&self) -> bool {
        self.gpu.check().is_err()
    }
}
