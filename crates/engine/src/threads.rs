//! Handing work to a device's threads.

use rayon::ThreadPool;

/// Runs `work` in `pool`, and does nothing else until it is done.
///
/// A worker of the embedder's own pool would take other jobs while it waited, and those may want a lock
/// that it holds.
pub fn run<R: Send>(pool: &ThreadPool, work: impl FnOnce() -> R + Send) -> R {
    if rayon::current_thread_index().is_none() || pool.current_thread_index().is_some() {
        return pool.install(work);
    }
    let result = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
