//! One thread, which hands control back to the browser while it waits.

use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Wake, Waker};

use crate::Error;

/// How a call waits for WebGPU, which only answers through the event loop. Without one there is no GPU.
#[derive(Clone, Copy)]
pub struct Suspension {
    /// Lets the event loop run until `wake` is called, as a `WebAssembly.Suspending` import can.
    pub sleep: fn(),
    /// Ends that sleep.
    pub wake: fn(),
}

static SUSPENSION: OnceLock<Suspension> = OnceLock::new();

impl Suspension {
    /// Makes it the one that all devices use, unless there is one.
    pub fn install(self) {
        SUSPENSION.get_or_init(|| self);
    }
}

impl Wake for Suspension {
    fn wake(self: Arc<Self>) {
        (self.wake)();
    }
}

pub fn can_wait() -> bool {
    SUSPENSION.get().is_some()
}

pub fn block_on<R>(future: impl Future<Output = R>) -> R {
    let suspension = *SUSPENSION.get().expect("a GPU is only opened with a suspension");
    let (mut future, waker) = (pin!(future), Waker::from(Arc::new(suspension)));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(result) => return result,
            Poll::Pending => (suspension.sleep)(),
        }
    }
}

pub struct ThreadPool;

impl ThreadPool {
    pub fn current_num_threads(&self) -> usize {
        1
    }
}

pub fn pool(threads: Option<usize>) -> Result<ThreadPool, Error> {
    crate::error::check_range("the number of threads", threads.unwrap_or(1) as u64, 1, 1)?;
    Ok(ThreadPool)
}

/// Rayon's global pool is the calling thread here.
pub fn run<R>(_: &ThreadPool, work: impl FnOnce() -> R) -> R {
    work()
}

pub fn each<R>(count: usize, work: &impl Fn(usize) -> R) -> Vec<R> {
    (0..count).map(work).collect()
}

/// Work that was done on the spot.
pub struct Task;

impl Task {
    pub fn start(_: &str, work: impl FnOnce()) -> Result<Self, Error> {
        work();
        Ok(Self)
    }
}
