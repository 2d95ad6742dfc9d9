//! Saves a picture under a name that is free.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Writes `png` into `folder` as the scene's name and the first number that no file has.
pub fn save(folder: &Path, scene: &Path, png: &[u8]) -> io::Result<PathBuf> {
    // A demo's name has a colon, which Windows refuses.
    let stem =
        scene.file_stem().map_or("scene".into(), |own| own.to_string_lossy().replace(':', "-"));
    for number in 1..=u32::MAX {
        let path = folder.join(format!("{stem}-{number:03}.png"));
        match File::create_new(&path).map(|mut file| file.write_all(png)) {
            Ok(Ok(())) => return Ok(path),
            Ok(Err(error)) => return fs::remove_file(&path).and(Err(error)),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_file_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let taken = folder.path().join("car-001.png");
        fs::write(&taken, "old").unwrap();
        let path = save(folder.path(), Path::new("models/car.glb"), b"new").unwrap();
        assert_eq!(path, folder.path().join("car-002.png"));
        assert_eq!([taken, path].map(|own| fs::read(own).unwrap()), [b"old", b"new"]);
        assert!(save(&folder.path().join("missing"), Path::new("car.glb"), b"").is_err());
    }
}
