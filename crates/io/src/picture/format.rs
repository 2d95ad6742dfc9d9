//! The formats that a render can be saved in.

use std::fmt::{self, Display};
use std::path::Path;

use crate::Error;
use crate::error::one_line;

/// A format that pictures are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureFormat {
    /// Eight-bit sRGB with alpha, lossless.
    Png,
    /// Eight-bit sRGB without alpha, lossy.
    Jpeg,
    /// Linear 32-bit floats with alpha, lossless.
    Exr,
}

impl PictureFormat {
    /// The format that `path`'s extension names, in any letter case.
    pub fn from_path(path: &Path) -> Result<Self, Error> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("jpg" | "jpeg") => Ok(Self::Jpeg),
            Some("exr") => Ok(Self::Exr),
            _ => Err(Error::UnknownFormat { path: path.to_owned() }),
        }
    }

    /// Checks that the format can hold a picture of this size.
    pub fn check_size(self, width: u32, height: u32) -> Result<(), Error> {
        let most = match self {
            // The header has room for 65,535, but libjpeg reads no more than this.
            Self::Jpeg => 65_500,
            Self::Png | Self::Exr => i32::MAX as u32,
        };
        if [width, height].iter().all(|side| (1..=most).contains(side)) {
            return Ok(());
        }
        Err(self.error(format_args!("it is {width}x{height}, and a side must be from 1 to {most}")))
    }

    pub(super) fn error(self, cause: impl Display) -> Error {
        Error::Encode { format: self, cause: one_line(cause) }
    }
}

impl Display for PictureFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::Exr => "EXR",
        })
    }
}
