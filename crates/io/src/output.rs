//! Writes a file whole or not at all, and finds out early whether it can.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Error;

/// A place that was found writable. Nothing on disk changes until [`write`](Self::write).
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    sink: Sink,
}

#[derive(Debug)]
enum Sink {
    /// A regular file at the end of any symbolic links. It need not exist.
    Replace(PathBuf),
    /// A pipe, a device or an inherited descriptor, which a rename would destroy.
    Stream(File),
}

impl OutputFile {
    /// Checks that `path` can be written. Like a shell, it waits for a named pipe's reader.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let path = path.to_owned();
        match Sink::open(&path) {
            Ok(sink) => Ok(Self { path, sink }),
            Err(cause) => Err(Error::Write { path, cause }),
        }
    }

    /// Whether writing it would replace the file at `path`, be that there yet or not.
    pub fn replaces(&self, path: &Path) -> bool {
        matches!((&self.sink, follow_links(path)), (Sink::Replace(own), Ok(other)) if *own == other)
    }

    /// Makes `bytes` the file's contents. If that fails, a regular file is as it was.
    pub fn write(self, bytes: &[u8]) -> Result<(), Error> {
        match self.sink {
            Sink::Replace(target) => replace(&target, bytes),
            Sink::Stream(mut stream) => stream.write_all(bytes),
        }
        .map_err(|cause| Error::Write { path: self.path, cause })
    }
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        if path.to_string_lossy().ends_with(path::is_separator) || path.is_dir() {
            return Err(ErrorKind::IsADirectory.into());
        }
        let existing = match File::options().append(true).open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        let target = follow_links(path)?;
        match existing {
            Some(file) if is_descriptor(&target) || !file.metadata()?.is_file() => {
                Ok(Self::Stream(file))
            }
            // The trial file goes at once, so a render that is killed leaves nothing behind.
            _ => temporary_beside(&target).map(|_| Self::Replace(target)),
        }
    }
}

/// Unlike `canonicalize`, this accepts a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    loop {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(ErrorKind::IsADirectory.into());
        };
        let folder = folder.canonicalize()?;
        path = folder.join(name);
        if is_descriptor(&path) || !path.is_symlink() {
            return Ok(path);
        }
        path = folder.join(path.read_link()?);
    }
}

/// `/dev/stdout` leads here, and looks like a regular file when it is redirected to one.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/dev/fd")
}

fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    // `tempfile`'s own files are private to their owner, which an output should not be.
    tempfile::Builder::new().prefix(".raywright-").make_in(folder, |path| File::create_new(path))
}

fn replace(target: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut temporary = temporary_beside(target)?;
    let file = temporary.as_file_mut();
    if let Ok(old) = fs::metadata(target) {
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    temporary.persist(target)?;
    Ok(())
}
