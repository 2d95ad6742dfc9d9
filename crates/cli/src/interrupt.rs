//! Ctrl-C, and a scheduler's request to stop.

use std::sync::atomic::{AtomicBool, Ordering};

/// The exit status after either, as is usual.
pub const STATUS: u8 = 130;

static IS_PENDING: AtomicBool = AtomicBool::new(false);

/// From here on the first is only noted. A second ends the process at once.
pub fn catch() -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(|| {
        if IS_PENDING.swap(true, Ordering::Relaxed) {
            std::process::exit(STATUS.into());
        }
    })?)
}

pub fn is_pending() -> bool {
    IS_PENDING.load(Ordering::Relaxed)
}
