//! What an engine tells of its costs.

use std::time::Duration;

/// What a commit cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UpdateReport {
    /// Time spent checking, packing, building and uploading. It is 0 if the scene was not touched.
    pub time: Duration,
    /// Bytes of packed data that were written: on a GPU, sent to it.
    pub uploaded_bytes: u64,
    /// What was done to trees.
    pub trees: TreeWork,
    /// Sets of shaders that began to compile, on other threads.
    pub compiles: u32,
}

/// What a commit did to trees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TreeWork {
    /// Trees of triangles or instances that were edited in place.
    pub refits: u32,
    /// Those that were built, for the first time or again.
    pub rebuilds: u32,
    /// 1 if the light tree was edited in place.
    pub light_refits: u32,
    /// 1 if the light tree was built.
    pub light_rebuilds: u32,
}

/// The memory that an engine holds, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryReport {
    /// The packed scene, on the host.
    pub packed: u64,
    /// The part of that which is free for later edits.
    pub idle: u64,
    /// What the host keeps beside it to follow edits, roughly.
    pub index: u64,
    /// The GPU's buffers, of all the device's engines and renders.
    pub device: u64,
}
