//! The columns of a table that don't match their contract.

use crate::{Error, Refusal, RefusalCode};

/// A message lists at most this many columns.
const MAX_LISTED_COLUMNS: usize = 1000;

/// A description of each column that doesn't match.
#[derive(Debug, Default)]
pub(super) struct Mismatches(Vec<String>);

impl Mismatches {
    pub fn new(message: String) -> Self {
        Self(vec![message])
    }

    /// Returns the value of `result`, or adds its mismatches to these.
    pub fn collect_result<T>(&mut self, result: Result<T, Self>) -> Option<T> {
        result.map_err(|mismatches| self.0.extend(mismatches.0)).ok()
    }

    /// Returns `value` if there are no mismatches.
    pub fn into_result<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Mismatches> for Error {
    fn from(Mismatches(mut messages): Mismatches) -> Self {
        if let unlisted_count @ 1.. = messages.len().saturating_sub(MAX_LISTED_COLUMNS) {
            messages.truncate(MAX_LISTED_COLUMNS);
            messages.push(format!("and {unlisted_count} more"));
        }
        Refusal::for_table(RefusalCode::Schema, messages.join("; ")).into()
    }
}
