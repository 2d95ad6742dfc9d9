//! Where the files that a model names come from, and which of them it may have.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::input::{open_regular, read_rest};

/// What a model wants a file for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A texture.
    Picture,
    /// A glTF buffer.
    Buffer,
    /// An OBJ file's MTL.
    MaterialLibrary,
}

/// Fetches the files that a model names. It is called from several threads.
pub trait Resolver: Sync {
    /// The bytes of the file `name`.
    ///
    /// The name is relative to the model, with `/` between its parts, and comes from the model: it may
    /// hold `..`. It is never a URL or an absolute path. After [`ErrorKind::NotFound`], a picture is
    /// looked for under other names.
    fn read(&self, name: &str, kind: FileKind) -> io::Result<Vec<u8>>;
}

impl<F: Fn(&str, FileKind) -> io::Result<Vec<u8>> + Sync> Resolver for F {
    fn read(&self, name: &str, kind: FileKind) -> io::Result<Vec<u8>> {
        self(name, kind)
    }
}

/// Files in memory by their names, such as those of an upload.
impl Resolver for BTreeMap<String, Vec<u8>> {
    fn read(&self, name: &str, _: FileKind) -> io::Result<Vec<u8>> {
        let name = if self.contains_key(name) { name } else { in_any_case(name, self.keys())? };
        Ok(self[name].clone())
    }
}

/// The one of `names` that differs from `wanted` in letter case at most.
fn in_any_case<T: AsRef<str>>(wanted: &str, names: impl Iterator<Item = T>) -> io::Result<T> {
    let wanted = wanted.to_lowercase();
    let mut found = names.filter(|name| name.as_ref().to_lowercase() == wanted);
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(io::Error::new(ErrorKind::NotFound, "there is no such file")),
        _ => Err(io::Error::other("several files have that name, in other letter cases")),
    }
}

/// Asks `resolver` for a name as a model spells it, unless that leads anywhere but to a relative path.
pub(crate) fn read_named(
    resolver: &dyn Resolver,
    name: &str,
    kind: FileKind,
) -> io::Result<Vec<u8>> {
    let name = name.replace('\\', "/");
    let parts = Vec::from_iter(name.split('/').filter(|&part| !part.is_empty() && part != "."));
    // A colon makes a URL, a drive or one of Windows' streams.
    if name.starts_with('/') || parts.first().is_some_and(|first| first.contains(':')) {
        let cause = "only relative paths are allowed, and no URL or absolute path";
        return Err(io::Error::new(ErrorKind::NotFound, cause));
    }
    resolver.read(&parts.join("/"), kind)
}

/// Keeps equal files once, since a model can spell one file's name in any number of ways.
#[derive(Default)]
pub(crate) struct Contents(Mutex<BTreeSet<Arc<Vec<u8>>>>);

impl Contents {
    pub(crate) fn share(&self, bytes: Vec<u8>) -> Arc<Vec<u8>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let shared = all.get(&bytes).cloned().unwrap_or_else(|| bytes.into());
        all.insert(shared.clone());
        shared
    }
}

/// The files on disk around a model. Where no name matches exactly, letter case is ignored.
///
/// It reads a file only if that is of the kind wanted: a buffer ends in `.bin`, `.glbin` or `.glbuf`, a
/// material library in `.mtl`, and a picture begins as one or ends in `.tga`. Links are followed first.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    root: Option<PathBuf>,
    reads_any_file: bool,
    used: Mutex<Vec<PathBuf>>,
}

impl Folder {
    /// Resolves names from the folder at `path`.
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), root: None, reads_any_file: false, used: Mutex::default() }
    }

    /// The same, but for files outside `root`, whether `..` or a link leads to them.
    pub fn within(self, root: &Path) -> io::Result<Self> {
        Ok(Self { root: Some(root.canonicalize()?), ..self })
    }

    /// The same for files of any name. A buffer's bytes can be read back from a picture of the model.
    #[must_use]
    pub fn reading_any_file(self) -> Self {
        Self { reads_any_file: true, ..self }
    }

    /// The files that were found.
    pub fn into_used(self) -> Vec<PathBuf> {
        let mut used = self.used.into_inner().unwrap_or_else(PoisonError::into_inner);
        used.sort();
        used.dedup();
        used
    }

    /// Follows `name` a part at a time, so that no answer tells what there is outside the root.
    fn find(&self, name: &str) -> io::Result<PathBuf> {
        let outside = || io::Error::new(ErrorKind::NotFound, "it lies outside the root folder");
        let mut path = Path::new(".").join(&self.path).canonicalize()?;
        for part in Path::new(name).components() {
            let may_list = self.root.as_ref().is_none_or(|root| path.starts_with(root));
            match part {
                Component::ParentDir => drop(path.pop()),
                Component::Normal(part) if may_list => {
                    let mut next = path.join(part);
                    if !next.exists() {
                        let names = fs::read_dir(&path)?.flatten();
                        let names = names.filter_map(|entry| entry.file_name().into_string().ok());
                        next = path.join(in_any_case(&part.to_string_lossy(), names)?);
                    }
                    path = next.canonicalize()?;
                }
                Component::Normal(part) => path.push(part),
                _ => return Err(outside()),
            }
        }
        let is_inside = self.root.as_ref().is_none_or(|root| path.starts_with(root));
        if is_inside { Ok(path) } else { Err(outside()) }
    }
}

impl Resolver for Folder {
    fn read(&self, name: &str, kind: FileKind) -> io::Result<Vec<u8>> {
        let path = self.find(name)?;
        self.used.lock().unwrap_or_else(PoisonError::into_inner).push(path.clone());
        let (mut file, mut start) = (open_regular(&path)?, Vec::new());
        let (endings, refusal): (&[&str], _) = match kind {
            FileKind::Buffer => (&["bin", "glbin", "glbuf"], "a buffer's name must end in .bin"),
            FileKind::MaterialLibrary => (&["mtl"], "a material library's name must end in .mtl"),
            FileKind::Picture => {
                (&mut file).take(32).read_to_end(&mut start)?;
                (&["tga"], "not a picture of a known format")
            }
        };
        let ending = path.extension().unwrap_or_default();
        let is_allowed = self.reads_any_file
            || endings.iter().any(|own| ending.eq_ignore_ascii_case(own))
            || crate::picture::begins_a_picture(&start);
        if is_allowed { read_rest(file, start) } else { Err(io::Error::other(refusal)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_files_are_kept_once() {
        let contents = Contents::default();
        let [first, other, again] = [1, 2, 1].map(|byte| contents.share(vec![byte]));
        assert!(Arc::ptr_eq(&first, &again) && *other == [2]);
    }
}
