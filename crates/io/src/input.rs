//! Reads regular files, and nothing that could block or never end.

use std::fs::{self, File};
use std::io::{self, Read, Take};
use std::path::Path;

use crate::Error;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = open_regular(path).and_then(|file| read_rest(file, Vec::new()));
    bytes.map_err(|cause| Error::Read { path: path.to_owned(), cause })
}

pub(crate) fn open_regular(path: &Path) -> io::Result<Take<File>> {
    // Asked before opening, which blocks on a pipe.
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    // The system's pseudo-files claim to be regular and empty, and some never end.
    Ok(File::open(path)?.take(metadata.len()))
}

pub(crate) fn read_rest(mut file: Take<File>, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    bytes.try_reserve_exact(file.limit() as usize)?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
