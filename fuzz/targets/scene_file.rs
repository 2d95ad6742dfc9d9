//! Any bytes load or are refused. The file lies in an empty folder that it cannot leave.

#![no_main]

use std::sync::LazyLock;

use raywright_io::{ImportOptions, SceneFile};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("a temporary folder"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = ImportOptions::default();
    options.root = Some(FOLDER.path().into());
    if let Ok(file) = SceneFile::from_bytes(&FOLDER.path().join("a.toml"), bytes.into()) {
        drop(file.settings(&["size", "spp"], &["exposure"]));
        if let Ok(import) = file.load_with(&options) {
            import.scene.placed_nodes().expect("its nodes form trees");
        }
    }
});
