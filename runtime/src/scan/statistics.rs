//! The running counts of a scan.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::decoded_chunk::DecodedChunk;
use crate::columnar::{AcceptedRows, RowSet};
use crate::sink::ValidatedChunk;
use crate::storage::{Counts, Manifest, RejectionCount};
use crate::violation::path::write_without_indices;
use crate::{Contract, Rejection};

/// Unknown fields can produce any number of paths. Those beyond this many are counted together.
const MAX_PATHS: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct RunStatistics {
    pub counts: Counts,
    dropped_field_count: u64,
    dropped_paths: BTreeSet<String>,
    ignored_columns: BTreeSet<String>,
    rejections: Vec<RejectionCount>,
    /// The index in `rejections` of each reason, which is a code, a space and a path.
    reason_indices: HashMap<String, usize>,
    reason_buffer: String,
}

impl RunStatistics {
    /// Counts a chunk that has passed through every check, and returns what a sink needs of it.
    pub fn add_chunk(&mut self, chunk: DecodedChunk<AcceptedRows>) -> ValidatedChunk {
        self.counts.accepted += chunk.rows.len() as u64;
        self.counts.blank += chunk.blank_count;
        for (_, field_count) in chunk.dropped_field_counts {
            self.dropped_field_count += u64::from(field_count);
        }
        // The first paths in sort order are kept, so that the result does not depend on the chunks.
        for path in chunk.dropped_paths {
            self.dropped_paths.insert(path);
            if self.dropped_paths.len() > MAX_PATHS {
                self.dropped_paths.pop_last();
            }
        }
        for record in &chunk.rejected {
            self.add_rejection(&record.rejection);
        }
        let mut stored_columns = Vec::new();
        if let Some(input) = chunk.typed_input {
            self.ignored_columns.extend(input.ignored_columns);
            if chunk.rejected.is_empty() {
                stored_columns = input.stored_columns;
            }
        }
        ValidatedChunk { rows: chunk.rows, rejected: chunk.rejected, stored_columns }
    }

    fn add_rejection(&mut self, rejection: &Rejection) {
        self.counts.rejected += 1;
        let reason = &mut self.reason_buffer;
        reason.clear();
        reason.extend([rejection.code().as_str(), " "]);
        let path_start = reason.len();
        write_without_indices(rejection.path(), reason);
        if self.rejections.len() >= MAX_PATHS && !self.reason_indices.contains_key(reason) {
            reason.replace_range(path_start.., "*");
        }
        let index = *self.reason_indices.entry_ref(reason).or_insert(self.rejections.len());
        if index == self.rejections.len() {
            self.rejections.push(RejectionCount {
                code: rejection.code(),
                path: reason[path_start..].to_owned(),
                count: 0,
                source: rejection.source.to_string(),
                line: rejection.line,
                message: rejection.violations.first().message.to_string(),
            });
        }
        self.rejections[index].count += 1;
    }

    /// A manifest with these counts. It lists the most frequent reason first, and ties in input order.
    pub fn into_manifest(mut self, contract: &Contract) -> Manifest {
        self.rejections.sort_by_key(|rejection| Reverse(rejection.count));
        Manifest {
            counts: self.counts,
            dropped_keys: self.dropped_field_count,
            dropped_paths: self.dropped_paths.into_iter().collect(),
            ignored_columns: self.ignored_columns.into_iter().collect(),
            rejections: self.rejections,
            ..Manifest::new(contract)
        }
    }
}
