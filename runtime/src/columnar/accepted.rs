//! The accepted records of a chunk, in whichever form their input gave.

use super::{DecodedRows, DenseRows, StringStorage};
use crate::Contract;
use crate::util::encoded_keys::EncodedKeys;

/// Accepted records, with the source and line of each.
#[derive(Debug)]
pub(crate) enum AcceptedRows {
    /// Records that were decoded one at a time.
    Sparse(DecodedRows),
    /// Typed input that passed the columnar validator.
    Dense(DenseRows),
}

/// Consecutive records from which some can still be removed.
pub(crate) trait RowSet {
    fn len(&self) -> usize;

    /// The index of the input of the record at `index`, and its line.
    fn get_location(&self, index: usize) -> (u32, i64);

    /// Keeps the records at `indices`, which are in ascending order.
    fn retain_rows(&mut self, indices: &[u32]);
}

impl RowSet for DecodedRows {
    fn len(&self) -> usize {
        self.lines.len()
    }

    fn get_location(&self, index: usize) -> (u32, i64) {
        (self.source_indices[index], self.lines[index])
    }

    fn retain_rows(&mut self, indices: &[u32]) {
        *self = self.take(indices);
    }
}

impl RowSet for AcceptedRows {
    fn len(&self) -> usize {
        match self {
            Self::Sparse(rows) => rows.len(),
            Self::Dense(rows) => rows.len(),
        }
    }

    fn get_location(&self, index: usize) -> (u32, i64) {
        match self {
            Self::Sparse(rows) => rows.get_location(index),
            Self::Dense(rows) => (rows.source_index, rows.get_line(index)),
        }
    }

    fn retain_rows(&mut self, indices: &[u32]) {
        match self {
            Self::Sparse(rows) => rows.retain_rows(indices),
            Self::Dense(rows) => rows.retain_rows(indices),
        }
    }
}

impl AcceptedRows {
    pub fn encode_keys(&self, contract: &Contract) -> EncodedKeys {
        match self {
            Self::Sparse(rows) => rows.encode_keys(contract),
            Self::Dense(rows) => rows.encode_keys(contract),
        }
    }

    /// About how many bytes the records take.
    pub fn memory_size(&self) -> usize {
        let location_bytes = (size_of::<u32>() + size_of::<i64>()) * self.len();
        match self {
            Self::Sparse(rows) => location_bytes + rows.records.memory_size(),
            Self::Dense(rows) => location_bytes + rows.input_bytes,
        }
    }

    pub fn into_sparse(self, contract: &Contract, storage: StringStorage) -> DecodedRows {
        match self {
            Self::Sparse(rows) => rows,
            Self::Dense(rows) => rows.to_sparse(contract, storage, |_| false),
        }
    }
}
