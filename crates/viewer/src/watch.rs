//! Notices that files have changed, by polling: that survives editors that save by renaming, and works
//! on network drives.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// `None` for a file that is missing.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let data = path.metadata().ok()?;
    Some((data.modified().ok()?, data.len()))
}

#[derive(Default)]
pub struct Watch {
    stamps: BTreeMap<PathBuf, Stamp>,
    is_changing: bool,
}

impl Watch {
    /// Watches these files alone. One that was watched already keeps its stamp, so that a save during a
    /// load is not missed.
    pub fn follow(&mut self, files: &[PathBuf]) {
        let known = |path: &PathBuf| self.stamps.get(path).copied().unwrap_or_else(|| stamp(path));
        self.stamps = files.iter().map(|path| (path.clone(), known(path))).collect();
    }

    /// Whether files had changed by the last poll and have been left alone since, as after a whole save.
    pub fn poll(&mut self) -> bool {
        let mut differs = false;
        for (path, old) in &mut self.stamps {
            let new = stamp(path);
            differs |= std::mem::replace(old, new) != new;
        }
        std::mem::replace(&mut self.is_changing, differs) && !differs
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_change_is_told_once_when_writing_has_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let files = [folder.path().join("shot.toml")];
        let mut watch = Watch::default();
        fs::write(&files[0], "a").unwrap();
        watch.follow(&files);
        assert_eq!([watch.poll(), watch.poll()], [false, false]);
        for text in ["ab", "abc"] {
            fs::write(&files[0], text).unwrap();
            assert!(!watch.poll());
        }
        assert_eq!([watch.poll(), watch.poll()], [true, false]);

        fs::remove_file(&files[0]).unwrap();
        watch.follow(&files);
        assert_eq!([watch.poll(), watch.poll()], [false, true], "a change during a load");
    }
}
