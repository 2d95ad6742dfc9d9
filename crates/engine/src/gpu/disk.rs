//! Compiled shaders on disk: a file for each, which is the driver's data after a checksum of it.
//!
//! A cache that cannot be read or written only costs time, so its failures are not reported.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The files that are kept. The oldest go first.
const MOST_FILES: usize = 512;
const EXTENSION: &str = "pipeline";

#[derive(Clone)]
pub struct DiskCache {
    folder: PathBuf,
    driver: String,
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl DiskCache {
    /// None if the device cannot hand out what it compiled. Such drivers keep caches of their own.
    pub fn new(device: &wgpu::Device, folder: &Path) -> Option<Self> {
        let info = device.adapter_info();
        let key = wgpu::util::pipeline_cache_key(&info)
            .filter(|_| device.features().contains(wgpu::Features::PIPELINE_CACHE))?;
        Some(Self { folder: folder.into(), driver: key + &info.driver_info })
    }

    /// Runs `compile` with the cache for `source`, and says whether that held anything.
    pub fn with<T>(
        &self,
        device: &wgpu::Device,
        source: &str,
        compile: impl FnOnce(&wgpu::PipelineCache) -> T,
    ) -> (T, bool) {
        let path = self.folder.join(format!("{:016x}.{EXTENSION}", digest((&self.driver, source))));
        let file = fs::read(&path).unwrap_or_default();
        let data = file
            .split_first_chunk()
            .filter(|(sum, data)| u64::from_le_bytes(**sum) == digest(data))
            .map(|(_, data)| data);
        #[expect(unsafe_code, reason = "wgpu has no other way to a pipeline cache")]
        // SAFETY: the checksum shows that `data` is what `get_data` gave, below, for this driver.
        let cache = unsafe {
            device.create_pipeline_cache(&wgpu::PipelineCacheDescriptor {
                label: None,
                data,
                fallback: true,
            })
        };
        let compiled = compile(&cache);
        if let Some(new) =
            cache.get_data().filter(|new| data.is_none_or(|old| old.len() != new.len()))
        {
            let _ = self.store(&path, &new);
        }
        (compiled, data.is_some())
    }

    fn store(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&[&digest(data).to_le_bytes(), data].concat())?;
        file.persist(path)?;
        let paths = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path());
        let own =
            paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        let mut dated = Vec::from_iter(
            own.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))),
        );
        dated.sort_unstable();
        dated.iter().rev().skip(MOST_FILES).try_for_each(|(_, path)| fs::remove_file(path))
    }
}
