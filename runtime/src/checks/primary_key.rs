//! Rejects each record whose primary key an earlier record has.

use std::sync::Arc;

use hashbrown::HashSet;

use super::{BatchCheck, RowViolations};
use crate::columnar::{AcceptedRows, RowSet};
use crate::util::key_index::{BatchKeyIndex, PreparedKeys};
use crate::{Contract, Error, Result, Violation};

/// The index of a record's input, and its line.
pub(crate) type RowLocation = (u32, i64);

pub(crate) struct PrimaryKeyCheck<'a> {
    violation: &'a Violation,
    index: Arc<BatchKeyIndex>,
    /// The number of rows that have kept their key.
    key_count: usize,
    /// The records whose primary key occurs first in another partition of a distributed job.
    known_duplicates: HashSet<RowLocation>,
}

impl<'a> PrimaryKeyCheck<'a> {
    /// The check of `contract`, unless it has no primary key.
    pub fn new(contract: &'a Contract) -> Option<Self> {
        let violation = contract.duplicate_key_violation()?;
        Some(Self { violation, index: Arc::default(), key_count: 0, known_duplicates: HashSet::new() })
    }

    /// Also rejects the records at `known_duplicates`.
    pub fn with_known_duplicates(self, known_duplicates: HashSet<RowLocation>) -> Self {
        Self { known_duplicates, ..self }
    }
}

impl BatchCheck for PrimaryKeyCheck<'_> {
    fn get_key_index(&self) -> Option<Arc<BatchKeyIndex>> {
        Some(Arc::clone(&self.index))
    }

    fn rejects_rows(&self) -> bool {
        true
    }

    fn check_rows(&mut self, rows: &AcceptedRows, keys: &PreparedKeys) -> Result<Vec<RowViolations>> {
        if self.key_count + rows.len() > BatchKeyIndex::MAX_KEYS {
            let max_records = BatchKeyIndex::MAX_KEYS;
            let message = format!("a batch with a primary key can have at most {max_records} records");
            return Err(Error::Usage(message));
        }
        let mut duplicate_rows = self.index.claim_keys(keys);
        self.key_count += rows.len() - duplicate_rows.len();
        if !self.known_duplicates.is_empty() {
            for row in 0..rows.len() as u32 {
                if self.known_duplicates.contains(&rows.get_location(row as usize)) {
                    duplicate_rows.push(row);
                }
            }
            duplicate_rows.sort_unstable();
            duplicate_rows.dedup();
        }
        let reject_row = |row| RowViolations { row, violations: self.violation.clone().into() };
        Ok(duplicate_rows.into_iter().map(reject_row).collect())
    }
}
