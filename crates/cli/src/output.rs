//! The files that a render writes, checked before it starts.

use anyhow::{Result, ensure};
use raywright::Picture;
use raywright_io::{OutputFile, PictureFormat, encode_exr, encode_jpeg, encode_png};
use serde::Serialize;

use crate::arguments::RenderArguments;

/// What `--stats` writes. Times are in seconds.
#[derive(Serialize)]
pub struct Stats {
    pub device: String,
    pub backend: &'static str,
    pub spp: u32,
    pub load_s: f64,
    pub build_s: f64,
    pub compile_s: f64,
    pub render_s: f64,
    pub total_s: f64,
}

pub struct PictureFile {
    file: OutputFile,
    format: PictureFormat,
}

/// The picture's file and the statistics' file, if they can be written without harm.
pub fn open(arguments: &RenderArguments) -> Result<(PictureFile, Option<OutputFile>)> {
    let RenderArguments { scene, env, output, stats, size: (width, height), .. } = arguments;
    let format = PictureFormat::from_path(output)?;
    format.check_size(*width, *height)?;
    let mut taken = Vec::new();
    for (path, is_written) in
        [(Some(scene), false), (env.as_ref(), false), (Some(output), true), (stats.as_ref(), true)]
    {
        let Some(path) = path else { continue };
        let real = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        ensure!(
            !(is_written && taken.contains(&real)),
            "{}: writing it would overwrite another file of this render",
            path.display()
        );
        taken.push(real);
    }
    let picture = PictureFile { file: OutputFile::create(output)?, format };
    Ok((picture, stats.as_deref().map(OutputFile::create).transpose()?))
}

impl PictureFile {
    pub fn write(self, picture: &Picture) -> Result<()> {
        let (width, height) = (picture.width(), picture.height());
        let bytes = match self.format {
            PictureFormat::Exr => encode_exr(width, height, picture.pixels()),
            PictureFormat::Png => encode_png(width, height, &picture.to_srgb()),
            PictureFormat::Jpeg => encode_jpeg(width, height, &picture.to_srgb()),
        };
        Ok(self.file.write(&bytes?)?)
    }
}
