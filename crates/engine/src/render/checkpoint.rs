//! A render's samples, taken out and put back.

use std::time::Duration;

use raywright_kernel::film::Tally;
use raywright_lanes::{Mask, Memory, Quad, Scalar, Uint};

use super::Render;
use super::accumulation::{Run, Shown};
use crate::Error;
use crate::backend::TALLIES;

const MAGIC: u32 = u32::from_le_bytes(*b"RWCK");
const VERSION: u32 = 1;
const HEADER_QUADS: usize = 3;

/// All that a render of paths needs to go on as if it had never stopped.
///
/// It knows nothing of the scene or the settings, which the caller must keep the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    size: (u32, u32),
    samples: u32,
    paths: u64,
    adapted: Option<(f32, u32, u32)>,
    /// The pixels, and then their tallies.
    quads: Vec<Quad>,
}

impl Checkpoint {
    /// The most samples in any pixel.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// The samples in each traced pixel, in rows. They differ only under a noise target.
    pub fn counts(&self) -> Vec<u32> {
        let tallies = Memory::<Scalar>(&self.quads[self.quads.len() / 2..]);
        let count =
            |index| tallies.load::<Tally<Scalar>>(Mask::all(), Uint::of(index)).samples().get();
        (0..self.size.0 * self.size.1).map(count).collect()
    }

    /// Its stored form, which later releases read too.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (target, checked, going) = self.adapted.unwrap_or_default();
        let header: [Quad; HEADER_QUADS] = [
            [MAGIC, VERSION, self.size.0, self.size.1],
            [self.samples, self.paths as u32, (self.paths >> 32) as u32, 0],
            [target.to_bits(), checked, going, 0],
        ];
        header.iter().chain(&self.quads).flatten().flat_map(|word| word.to_le_bytes()).collect()
    }

    /// Reads that.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (quads, rest) = bytes.as_chunks::<16>();
        let mut quads = Vec::from_iter(
            quads.iter().map(|own| bytemuck::cast::<_, Quad>(*own).map(u32::from_le)),
        );
        let Some(
            &[
                [MAGIC, version, width, height],
                [samples, low, high, _],
                [target, checked, going, _],
            ],
        ) = quads.first_chunk::<HEADER_QUADS>()
        else {
            return Err(Error::Checkpoint("it is none"));
        };
        let pixels = u64::from(width) * u64::from(height);
        quads.drain(..HEADER_QUADS);
        if version > VERSION {
            return Err(Error::Checkpoint("it is from a later release"));
        }
        if !rest.is_empty()
            || Some(quads.len() as u64) != pixels.checked_mul(2)
            || !(1..=Render::MAX_SAMPLES).contains(&samples)
            || u64::from(going) > pixels
        {
            return Err(Error::Checkpoint("it is cut short or damaged"));
        }
        let (paths, adapted) = (
            u64::from(high) << 32 | u64::from(low),
            (checked > 0).then_some((f32::from_bits(target), checked, going)),
        );
        Ok(Self { size: (width, height), samples, paths, adapted, quads })
    }
}

impl Render {
    /// Its samples so far. Any that are under way are finished first.
    pub fn checkpoint(&mut self) -> Result<Checkpoint, Error> {
        self.check_resumable()?;
        while self.own.partial() > 0.0 {
            self.own.work(&self.shared, Self::MAX_SAMPLES, Duration::MAX, Duration::ZERO)?;
        }
        let shown = self
            .own
            .shown
            .filter(|_| self.own.shows(self.shared.committed().commits))
            .ok_or(Error::NoSamples)?;
        let (Run { size, samples, paths, adapted, .. }, film) = (self.own.run, &self.own.film);
        let pixels = (size.0 * size.1) as usize;
        let quads = [film.read(shown.layer, pixels)?, film.read(TALLIES, pixels)?].concat();
        Ok(Checkpoint { size, samples, paths, adapted, quads })
    }

    /// Takes the samples of `checkpoint` for its own, as samples of the committed scene.
    pub fn resume(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        self.check_resumable()?;
        let (&Checkpoint { size, samples, paths, adapted, ref quads }, settings) =
            (checkpoint, self.settings());
        if size != self.own.pace.size(settings.resolution, (settings.width, settings.height), size)
        {
            return Err(Error::Checkpoint("it is of another size"));
        }
        let (pixels, tallies) = quads.split_at(quads.len() / 2);
        self.own.restart();
        self.own.shown = None;
        self.own.film.write(0, pixels)?;
        self.own.film.write(TALLIES, tallies)?;
        let commit = Some(self.shared.committed().commits);
        self.own.run = Run { commit, size, samples, paths, adapted, ..Run::default() };
        self.own.shown = Some(Shown::new(0, size, samples));
        Ok(())
    }

    fn check_resumable(&self) -> Result<(), Error> {
        match self.own.takes_frames() {
            true => Err(Error::Checkpoint(
                "it needs the path mode, and another denoiser than the temporal one",
            )),
            false => Ok(()),
        }
    }
}
