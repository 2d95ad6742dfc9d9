//! The files that a render writes, checked before it starts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use raywright::scene::glam::DAffine3;
use raywright::scene::opencv::{Intrinsics, extrinsics_from_pose};
use raywright::scene::{Camera, Material, Node, Scene};
use raywright::{Aov, Channel, Picture, Values};
use raywright_io::{Exr, ExrSamples, OutputFile, PictureFormat, encode_jpeg, encode_png};
use serde::Serialize;

use crate::arguments::Sampling;
use crate::merge::Part;

/// A picture, with all that is saved beside it.
pub struct Print {
    pub picture: Picture,
    pub passes: Vec<Channel>,
    pub stats: Stats,
    pub part: Option<Part>,
}

/// What `--stats` writes. Times are in seconds.
#[derive(Serialize)]
pub struct Stats {
    pub device: String,
    pub backend: &'static str,
    pub mode: String,
    pub denoiser: String,
    pub spp: u32,
    pub mean_spp: f64,
    pub stopped_by: &'static str,
    pub load_s: f64,
    pub build_s: f64,
    pub compile_s: f64,
    pub render_s: f64,
    pub read_s: f64,
    pub denoise_s: f64,
    pub total_s: f64,
    pub exposure: f32,
    pub camera: CameraStats,
    /// For each pass of ids, the name of each.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ids: Ids,
}

pub type Ids = BTreeMap<&'static str, BTreeMap<usize, String>>;

pub fn ids(scene: &Scene, passes: &[Aov]) -> Ids {
    let mut ids = Ids::new();
    if passes.contains(&Aov::Instance) {
        let objects = scene.iter::<Node>().filter(|(_, node)| node.object.is_some());
        ids.insert(
            "instance",
            objects.map(|(handle, own)| (handle.index() + 1, own.name.clone())).collect(),
        );
    }
    if passes.contains(&Aov::Material) {
        let materials = scene.iter::<Material>();
        ids.insert(
            "material",
            materials.map(|(handle, own)| (handle.index() + 1, own.name.clone())).collect(),
        );
    }
    ids
}

/// The camera in OpenCV's terms, as rows of matrices.
#[derive(Serialize)]
pub struct CameraStats {
    intrinsics: Option<[[f64; 3]; 3]>,
    extrinsics: [[f64; 4]; 3],
}

impl CameraStats {
    pub fn new((camera, pose): (Camera, DAffine3), (width, height): (u32, u32)) -> Self {
        let matrix =
            |Intrinsics { fx, fy, cx, cy, .. }| [[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]];
        let columns = extrinsics_from_pose(pose).to_cols_array_2d();
        Self {
            intrinsics: camera.intrinsics(width, height).map(matrix),
            extrinsics: [0, 1, 2].map(|row| columns.map(|column| column[row])),
        }
    }
}

/// The format that `output` names, if that can hold the picture.
pub fn format_of(output: &Path, sampling: &Sampling) -> Result<PictureFormat> {
    let format = PictureFormat::from_path(output)?;
    let holds_passes = sampling.aov.is_empty() || format == PictureFormat::Exr;
    ensure!(holds_passes, "{}: only an .exr file holds the passes of --aov", output.display());
    format.check_size(sampling.size.0, sampling.size.1)?;
    Ok(format)
}

pub struct Outputs {
    picture: OutputFile,
    format: PictureFormat,
    stats: Option<OutputFile>,
}

impl Outputs {
    /// Checks that the files can be written.
    pub fn open(output: &Path, stats: Option<&Path>, sampling: &Sampling) -> Result<Self> {
        let format = format_of(output, sampling)?;
        let outputs = Self {
            picture: OutputFile::create(output)?,
            format,
            stats: stats.map(OutputFile::create).transpose()?,
        };
        let clashes = outputs.stats.as_ref().is_some_and(|stats| stats.replaces(output));
        ensure!(!clashes, "{}: the statistics would overwrite this picture", output.display());
        Ok(outputs)
    }

    /// Whether the picture is written through a display, rather than as it is.
    pub fn is_displayed(&self) -> bool {
        self.format != PictureFormat::Exr
    }

    /// Checks that none of them is one of `inputs`.
    pub fn spare(&self, inputs: &[PathBuf]) -> Result<()> {
        for input in inputs {
            let is_harmed =
                std::iter::once(&self.picture).chain(&self.stats).any(|file| file.replaces(input));
            ensure!(
                !is_harmed,
                "{}: an output would overwrite this file, which the render uses",
                input.display()
            );
        }
        Ok(())
    }

    /// The total time runs from `start` until the picture is written.
    pub fn write(
        self,
        Print { picture, passes, stats, part }: Print,
        start: Instant,
    ) -> Result<()> {
        let (width, height) = (picture.width(), picture.height());
        let bytes = match self.format {
            PictureFormat::Exr => {
                let mut exr = Exr::new(width, height, picture.pixels());
                exr.channels.extend(passes.into_iter().map(
                    |Channel { name, values }| match values {
                        Values::Floats(all) => (name, ExrSamples::F32(all)),
                        Values::Integers(all) => (name, ExrSamples::U32(all)),
                    },
                ));
                part.map_or(Ok(()), |part| part.put_into(&mut exr))?;
                exr.encode()
            }
            PictureFormat::Png => encode_png(width, height, &picture.to_srgb()),
            PictureFormat::Jpeg => encode_jpeg(width, height, &picture.to_srgb()),
        };
        self.picture.write(&bytes?)?;
        if let Some(file) = self.stats {
            let stats = Stats { total_s: start.elapsed().as_secs_f64(), ..stats };
            file.write((serde_json::to_string_pretty(&stats)? + "\n").as_bytes())?;
        }
        Ok(())
    }
}
