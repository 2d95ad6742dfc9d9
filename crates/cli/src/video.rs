//! An H.264 video, encoded by the user's `ffmpeg`.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Result, anyhow, ensure};
use raywright::Picture;
use raywright_io::OutputFile;
use tempfile::TempDir;

use crate::arguments::Shot;
use crate::interrupt;

/// Colours are tagged and converted as sRGB; players would otherwise guess.
const ENCODING: &str = "-c:v libx264 -crf 16 -vf scale=out_color_matrix=bt709,format=yuv420p \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart video.mp4";

pub struct Video {
    pub file: OutputFile,
    encoder: Child,
    /// Holds the video until it is whole, and the encoder's complaints.
    folder: TempDir,
}

impl Video {
    pub fn is_named(path: &Path) -> bool {
        path.extension().is_some_and(|own| own.eq_ignore_ascii_case("mp4"))
    }

    pub fn start(path: &Path, shot: &Shot) -> Result<Self> {
        let (width, height) = shot.sampling.size;
        ensure!(
            width % 2 == 0 && height % 2 == 0,
            "an .mp4 needs an even width and height, and --size is {width}x{height}"
        );
        let (file, folder) = (OutputFile::create(path)?, TempDir::new()?);
        let input = format!(
            "-v error -f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {} -i -",
            shot.moment.fps
        );
        let mut command = Command::new("ffmpeg");
        command.args(input.split(' ').chain(ENCODING.split(' '))).current_dir(&folder);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(folder.path().join("log"))?);
        // Ctrl-C must leave it to finish the frames that it has.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let encoder = command.spawn().map_err(|cause| anyhow!("an .mp4 needs ffmpeg, which cannot be run: {cause}; install it, or write pictures such as frames/####.png"))?;
        Ok(Self { file, encoder, folder })
    }

    pub fn push(&mut self, picture: &Picture) -> Result<()> {
        let input = self.encoder.stdin.as_mut().expect("it is piped");
        input.write_all(picture.to_srgb().as_flattened()).or_else(|cause| {
            self.wait()
                .and_then(|()| if interrupt::is_pending() { Ok(()) } else { Err(cause.into()) })
        })
    }

    fn wait(&mut self) -> Result<()> {
        let (status, log) = (self.encoder.wait()?, std::fs::read(self.folder.path().join("log"))?);
        // A scheduler may have asked it to stop too, and then it ends its file in good order.
        let was_stopped = interrupt::is_pending() && status.code() == Some(255);
        ensure!(
            status.success() || was_stopped,
            "ffmpeg failed ({status}): {}",
            String::from_utf8_lossy(&log).trim()
        );
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.wait()?;
        Ok(self.file.write(&std::fs::read(self.folder.path().join("video.mp4"))?)?)
    }
}
