//! `raywright merge`, and the note by which an EXR file says which samples it holds.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use raywright_io::{Exr, ExrSamples, OutputFile, PictureFormat};
use serde::{Deserialize, Serialize};

use crate::command::MergeArguments;
use crate::job::Job;
use crate::{counted, say};

const NOTE: &str = "raywright";
const VERSION: u32 = 1;
/// The channel with each pixel's samples, where they differ.
const COUNTS: &str = "samples";

#[derive(Deserialize, Serialize)]
pub struct Part {
    version: u32,
    job: Job,
    samples: Vec<Range<u32>>,
    #[serde(skip)]
    counts: Option<Vec<u32>>,
}

impl Part {
    pub fn new(job: Job, samples: Range<u32>, counts: Option<Vec<u32>>) -> Self {
        Self { version: VERSION, job, samples: vec![samples], counts }
    }

    pub fn put_into(mut self, exr: &mut Exr) -> Result<()> {
        exr.channels.extend(self.counts.take().map(|own| (COUNTS.into(), ExrSamples::U32(own))));
        exr.notes.insert(NOTE.into(), serde_json::to_string(&self)?);
        Ok(())
    }

    fn take_from(exr: &mut Exr) -> Result<Self> {
        let note = exr.notes.get(NOTE).context("it does not say which samples it holds; only a full-size render of --mode path with no denoiser does")?;
        let mut part: Self =
            serde_json::from_str(note).context("its note of samples is damaged")?;
        ensure!(part.version <= VERSION, "it is from a later release");
        if let Some(ExrSamples::U32(counts)) = exr.channels.remove(COUNTS) {
            part.counts = Some(counts);
        }
        Ok(part)
    }

    fn total(&self) -> usize {
        self.samples.iter().map(ExactSizeIterator::len).sum()
    }
}

/// The parts so far. Ids are those of the first, since they are the same in all.
struct Sum {
    first: Exr,
    part: Part,
    weights: Vec<f64>,
    totals: BTreeMap<String, Vec<f64>>,
}

impl Sum {
    fn new(first: Exr, job: Job) -> Self {
        let weights = vec![0.0; first.width as usize * first.height as usize];
        let floats = first.channels.iter().filter(|(_, own)| !matches!(own, ExrSamples::U32(_)));
        let totals = floats.map(|(name, _)| (name.clone(), weights.clone())).collect();
        Self {
            first,
            part: Part { version: VERSION, job, samples: Vec::new(), counts: None },
            weights,
            totals,
        }
    }

    fn add(&mut self, exr: &Exr, part: Part) -> Result<()> {
        if let Some(cause) = self.part.job.difference(&part.job) {
            bail!("it is not of the same picture as the first: {cause}");
        }
        let has_same_shape = (exr.width, exr.height) == (self.first.width, self.first.height)
            && exr.channels.keys().eq(self.first.channels.keys());
        ensure!(has_same_shape, "it has another size or other passes than the first");
        for (own, held) in part
            .samples
            .iter()
            .flat_map(|own| self.part.samples.iter().map(move |held| (own, held)))
        {
            let both = own.start.max(held.start)..own.end.min(held.end);
            ensure!(
                both.is_empty(),
                "samples {} to {} are in an earlier part too; give each its own --sample-offset",
                both.start,
                both.end - 1
            );
        }
        let total = part.total() as f64;
        let weight =
            |pixel: usize| part.counts.as_ref().map_or(total, |counts| counts[pixel].into());
        for (name, sums) in &mut self.totals {
            for (pixel, (sum, value)) in
                sums.iter_mut().zip(exr.channels[name].values_as_f32()).enumerate()
            {
                *sum += weight(pixel) * f64::from(value);
            }
        }
        self.weights.iter_mut().enumerate().for_each(|(pixel, sum)| *sum += weight(pixel));
        self.part.samples.extend(part.samples);
        Ok(())
    }

    fn finish(self) -> Result<Exr> {
        let Self { first: mut exr, mut part, weights, totals } = self;
        for (name, sums) in totals {
            let means =
                sums.iter().zip(&weights).map(|(sum, weight)| (sum / weight.max(1.0)) as f32);
            exr.channels.insert(name, ExrSamples::F32(means.collect()));
        }
        let total = part.total() as f64;
        part.counts = weights
            .iter()
            .any(|&own| own != total)
            .then(|| weights.iter().map(|&own| own as u32).collect());
        part.put_into(&mut exr)?;
        Ok(exr)
    }
}

pub fn run(MergeArguments { parts, output }: MergeArguments) -> Result<()> {
    ensure!(
        PictureFormat::from_path(&output)? == PictureFormat::Exr,
        "{}: a merged picture must be an .exr",
        output.display()
    );
    let (file, mut sum) = (OutputFile::create(&output)?, None);
    let mut add = |path: &Path, mut exr: Exr| {
        ensure!(!file.replaces(path), "the merged picture would overwrite it");
        let part = Part::take_from(&mut exr)?;
        sum.get_or_insert_with(|| Sum::new(exr.clone(), part.job.clone())).add(&exr, part)
    };
    for path in &parts {
        add(path, Exr::load(path)?)
            .map_err(|cause| anyhow::anyhow!("{}: {cause}", path.display()))?;
    }
    let sum = sum.context("there is nothing to merge")?;
    let samples = counted(sum.part.total(), "sample");
    file.write(&sum.finish()?.encode()?)?;
    say(&format!("wrote {} with {samples}", output.display()));
    Ok(())
}
