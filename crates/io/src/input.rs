//! Reads regular files: those that the user names, and those that a model names.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::Error;

/// Fetches the files that a model refers to.
pub(crate) trait Resolver: Sync {
    /// The bytes of the file at `name`, a path relative to the model.
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;
}

/// Resolves names from a folder on disk.
pub(crate) struct Folder<'a> {
    pub(crate) path: &'a Path,
    /// The files that were asked for.
    pub(crate) asked: Mutex<Vec<PathBuf>>,
}

impl Resolver for Folder<'_> {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let name = Path::new(name);
        if matches!(name.components().next(), Some(Component::RootDir | Component::Prefix(_))) {
            return Err(io::Error::other("a model may not use an absolute path"));
        }
        let path = self.path.join(name);
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).push(path.clone());
        read_regular(&path)
    }
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    read_regular(path).map_err(|cause| Error::Read { path: path.to_owned(), cause })
}

fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    // Asked before opening, which blocks on a pipe.
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len() as usize)?;
    // The system's pseudo-files claim to be regular and empty, and some never end.
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}
