//! Rules that span records, and so are checked in input order.

mod primary_key;
mod reject_limit;

pub(crate) use primary_key::{PrimaryKeyCheck, RowLocation};
pub use reject_limit::MaxRejects;

use std::sync::Arc;

use crate::columnar::AcceptedRows;
use crate::storage::Counts;
use crate::util::key_index::{BatchKeyIndex, PreparedKeys};
use crate::{Result, Violations};

/// A rule about a batch of records as a whole. It can reject rows, fail the run, or both.
pub(crate) trait BatchCheck: Send {
    /// The index that prepares the `keys` of [`Self::check_rows`] while decoding, if it reads them.
    fn get_key_index(&self) -> Option<Arc<BatchKeyIndex>> {
        None
    }

    /// Whether [`Self::check_rows`] can reject a row. If so, each row's location is kept until it has run.
    fn rejects_rows(&self) -> bool {
        false
    }

    /// Checks the next `rows` of the batch, which have passed every earlier check, and returns those
    /// to reject in ascending order. It runs under a lock, so it must not wait on the thread pool.
    fn check_rows(&mut self, _rows: &AcceptedRows, _keys: &PreparedKeys) -> Result<Vec<RowViolations>> {
        Ok(Vec::new())
    }

    /// Whether a run that ends with these `counts` has passed.
    fn is_satisfied(&self, _counts: Counts) -> bool {
        true
    }
}

/// A decoded row that is to be rejected.
pub(crate) struct RowViolations {
    /// Its index among the rows that were checked.
    pub row: u32,
    pub violations: Violations,
}
