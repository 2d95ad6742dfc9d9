//! Errors of one line that name the file, the place and the cause.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is missing, forbidden or not a regular file.
    #[error("cannot read {}: {cause}", one_line(path.display()))]
    Read {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The file is broken, or needs something that is not supported.
    #[error("{}: {cause}", one_line(path.display()))]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The place in the file, and what is wrong there.
        cause: String,
    },
    /// The model has no camera or clip of that name.
    #[error("{cause}")]
    UnknownName {
        /// The name, and those that there are.
        cause: String,
    },
    /// The output cannot be written.
    #[error("cannot write {}: {cause}", one_line(path.display()))]
    Write {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The file's name does not say which picture format to write.
    #[error("cannot write {}: the name must end in .png, .jpg, .jpeg or .exr", one_line(path.display()))]
    UnknownFormat {
        /// The file.
        path: PathBuf,
    },
    /// The pixels do not fit the format.
    #[error("cannot encode the picture as {format}: {cause}")]
    Encode {
        /// The format asked for.
        format: crate::PictureFormat,
        /// What does not fit.
        cause: String,
    },
}

/// What is wrong with some bytes, wherever they came from.
#[derive(Clone, Debug)]
pub(crate) struct Fault(String);

impl Fault {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(one_line(cause))
    }

    pub(crate) fn in_file(self, path: &Path) -> Error {
        Error::Invalid { path: path.to_owned(), cause: self.0 }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<E: std::error::Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

/// Puts a place in front of a failure's cause.
pub(crate) trait At<T> {
    fn at(self, place: impl Display) -> Result<T, Fault>;
}

impl<T, E: Display> At<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T, Fault> {
        self.map_err(|cause| Fault::new(format_args!("{place}: {cause}")))
    }
}

/// Returns a [`Fault`] with a formatted cause.
macro_rules! refuse {
    ($($cause:tt)*) => {
        return Err($crate::error::Fault::new(format_args!($($cause)*)))
    };
}
pub(crate) use refuse;

/// Names come from files, and may hold line breaks or a terminal's escape codes.
pub(crate) fn one_line(text: impl Display) -> String {
    text.to_string().trim_end().replace(char::is_control, " ")
}
