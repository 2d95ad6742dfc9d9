//! Runs ufbx within limits, with no way to open a file.

use std::cell::Cell;

use ufbx::{AllocatorOpts, ErrorType, LoadOpts, ProgressCb, SceneRoot, WarningType};

use crate::warnings::Warnings;

const MOST_NODE_DEPTH: u32 = 4096;

pub(super) struct Failure {
    /// How far the file was read.
    pub(super) offset: usize,
    pub(super) cause: String,
}

/// Deflate can expand a thousand times. Real meshes take up to some twenty times their file.
pub(super) fn allowance(file_length: usize) -> AllocatorOpts {
    let memory_limit = file_length.saturating_mul(64).saturating_add(1 << 30);
    AllocatorOpts { memory_limit, ..AllocatorOpts::default() }
}

pub(super) fn load(
    bytes: &[u8],
    options: LoadOpts,
    warnings: &mut Warnings,
) -> Result<SceneRoot, Failure> {
    let offset = Cell::new(0);
    let note = |progress: &ufbx::Progress| {
        offset.set(offset.get().max(progress.bytes_read as usize));
        ufbx::ProgressResult::Continue
    };
    let options = LoadOpts {
        temp_allocator: allowance(bytes.len()),
        result_allocator: allowance(bytes.len()),
        node_depth_limit: MOST_NODE_DEPTH,
        // The default would put another vertex in a stray index's place.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        load_external_files: false,
        open_file_cb: ufbx::OpenFileCb::Ref(&|_, _| None),
        skip_mesh_parts: true,
        progress_cb: ProgressCb::Ref(&note),
        ..options
    };
    let file = ufbx::load_memory(bytes, options)
        .map_err(|error| Failure { offset: offset.get().min(bytes.len()), cause: cause(&error) })?;
    for warning in &file.metadata.warnings {
        // Names in old encodings do no harm, and an OBJ's outline names its unknown statements.
        if !matches!(warning.type_, WarningType::BadUnicode | WarningType::UnknownObjDirective) {
            match file.elements.get(warning.element_id as usize) {
                Some(own) => warnings.add(format_args!(
                    "{}: {}",
                    super::place("element", own),
                    warning.description
                )),
                None => warnings.add(&warning.description),
            }
        }
    }
    Ok(file)
}

pub(super) fn cause(error: &ufbx::Error) -> String {
    match error.type_ {
        ErrorType::Unknown => {
            "the data is malformed or cut short, or an index is out of range".into()
        }
        ErrorType::TruncatedFile => "the file is cut short".into(),
        ErrorType::MemoryLimit => {
            "it expands past the limit of 1 GiB and 64 times the file's size".into()
        }
        ErrorType::NodeDepthLimit => {
            format!("nodes lie deeper than the limit of {MOST_NODE_DEPTH}")
        }
        _ => error.description.to_lowercase(),
    }
}
