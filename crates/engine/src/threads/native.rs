//! The system's threads.

use std::panic::resume_unwind;
use std::thread::{self, JoinHandle};

pub use pollster::block_on;
pub use rayon::ThreadPool;

use crate::Error;

/// By default with a thread for each core.
pub fn pool(threads: Option<usize>) -> Result<ThreadPool, Error> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0));
    builder.thread_name(|i| format!("raywright-{i}")).build().map_err(Error::device)
}

/// Whether [`block_on`] works.
pub fn can_wait() -> bool {
    true
}

/// Runs `work` in `pool`, and does nothing else until it is done.
///
/// A worker of the embedder's own pool would take other jobs while it waited, and those may want a lock
/// that it holds.
pub fn run<R: Send>(pool: &ThreadPool, work: impl FnOnce() -> R + Send) -> R {
    if rayon::current_thread_index().is_none() || pool.current_thread_index().is_some() {
        return pool.install(work);
    }
    let result = thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    result.unwrap_or_else(|panic| resume_unwind(panic))
}

/// `work` of each index below `count`, on a thread each.
pub fn each<R: Send>(count: usize, work: &(impl Fn(usize) -> R + Sync)) -> Vec<R> {
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..count).map(|index| scope.spawn(move || work(index))));
        threads
            .into_iter()
            .map(|own| own.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    })
}

/// Work on a thread of its own. Dropping it waits for that.
pub struct Task(Option<JoinHandle<()>>);

impl Task {
    pub fn start(name: &str, work: impl FnOnce() + Send + 'static) -> Result<Self, Error> {
        let thread = thread::Builder::new().name(name.into()).spawn(work);
        Ok(Self(Some(thread.map_err(Error::device)?)))
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        drop(self.0.take().map(JoinHandle::join));
    }
}
