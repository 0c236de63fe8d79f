//! Runs work on a background thread, so that the caller releases the GIL and still handles Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pyo3::prelude::*;

use crate::errors;

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// The time that an interrupted run has to remove its files. A run that is blocked on a pipe does so later.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(1);
/// Validation recurses once for each level of nesting.
const STACK_BYTES: usize = 16 << 20;

pub type ResultSender<T> = SyncSender<indenture::Result<T>>;

/// The results of a background thread. Dropping it cancels the thread.
pub struct Task<T> {
    results: Mutex<Receiver<indenture::Result<T>>>,
    is_cancelled: Arc<AtomicBool>,
}

impl<T: Send + 'static> Task<T> {
    /// `work` receives the cancellation flag. It returns its last result, and may send earlier ones.
    pub fn spawn(
        work: impl FnOnce(Arc<AtomicBool>, &ResultSender<T>) -> indenture::Result<T> + Send + 'static,
    ) -> PyResult<Self> {
        let (sender, results) = sync_channel(1);
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let task = Self { results: Mutex::new(results), is_cancelled: is_cancelled.clone() };
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || _ = sender.send(work(is_cancelled, &sender)))?;
        Ok(task)
    }

    /// Waits for the next result. A signal cancels the thread and raises its exception.
    pub fn receive_result(&self, py: Python<'_>) -> PyResult<T> {
        let receive = |timeout| {
            py.detach(|| match self.results.lock() {
                Ok(results) => results.recv_timeout(timeout),
                Err(_) => Err(RecvTimeoutError::Disconnected),
            })
        };
        loop {
            match receive(SIGNAL_CHECK_INTERVAL) {
                Ok(result) => return result.map_err(errors::convert_error),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(errors::build_usage_error("the run ended without a result"));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(error) = py.check_signals() {
                self.is_cancelled.store(true, Ordering::Relaxed);
                _ = receive(CLEANUP_TIMEOUT);
                return Err(error);
            }
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

/// Runs `work`, which must have no side effects, since it continues in the background after a signal.
pub fn run_task<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> indenture::Result<T> + Send + 'static,
) -> PyResult<T> {
    Task::spawn(|_, _| work())?.receive_result(py)
}
