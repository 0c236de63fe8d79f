//! Thread pools. Each run has its own, so that it never waits on, or delays, the caller's other work.

mod ordered;

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use ordered::{GroupCounter, GroupItem, map_in_groups, map_ordered};
use rayon::ThreadPoolBuildError;

const MAX_THREADS: usize = 1024;
/// The validator recurses once for each level of nesting, and its frames are large in a debug build.
const STACK_BYTES: usize = 16 << 20;

thread_local! {
    static IS_POOL_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Calls `work` on a pool of `thread_count` threads, where 0 is one for each core. A call from
/// inside such a pool stays on that pool.
pub(crate) fn run_in_pool<T: Send>(
    thread_count: usize,
    work: impl FnOnce() -> T + Send,
) -> Result<T, ThreadPoolBuildError> {
    if IS_POOL_THREAD.get() {
        return Ok(work());
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count.min(MAX_THREADS))
        .stack_size(STACK_BYTES)
        .start_handler(|_| IS_POOL_THREAD.set(true))
        .build()?;
    Ok(pool.install(work))
}

/// Locks `mutex` even if it is poisoned, since that panic is already propagating to the caller.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A value for each thread of the current pool, created on first use.
pub(crate) struct PerThread<T>(Vec<Mutex<Option<T>>>);

impl<T> PerThread<T> {
    pub fn new() -> Self {
        Self((0..rayon::current_num_threads()).map(|_| Mutex::new(None)).collect())
    }

    /// Calls `work` with this thread's index and value. `work` must not wait on the pool, or this
    /// thread may steal a task that locks the same value.
    pub fn with_value<R>(&self, create: impl FnOnce() -> T, work: impl FnOnce(usize, &mut T) -> R) -> R {
        let thread_index = rayon::current_thread_index().unwrap_or(0);
        work(thread_index, lock(&self.0[thread_index]).get_or_insert_with(create))
    }

    pub fn into_values(self) -> impl Iterator<Item = Option<T>> {
        self.0.into_iter().map(|value| lock(&value).take())
    }
}
