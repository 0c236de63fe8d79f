//! The scan that checks a published directory's records again, whichever files hold them.

use std::collections::HashMap;

use super::dataset::{MAX_ERRORS, fail_on_errors};
use super::{PublishedDataset, VerificationError};
use crate::checks::RowLocation;
use crate::scan::run_pipeline;
use crate::util::encoded_keys::EncodedKeys;
use crate::util::key_index::BatchKeyIndex;
use crate::util::parallel::GroupCounter;
use crate::{Result, Violations};

/// Threads synchronize after each group of chunks, and about three groups of JSON are in memory.
const JSON_CHUNKS_PER_THREAD: usize = 5;
/// Without JSON, a checked chunk takes no memory.
const EMPTY_CHUNKS_PER_THREAD: usize = 1024;

/// A callback that receives records as NDJSON.
type RecordsWriter<'a> = dyn FnMut(&str) -> Result<()> + Send + 'a;

/// Where a replay sends its results, in input order.
pub(super) struct ReplayOutput<'a> {
    /// Receives the errors in each chunk's values. An error that it returns stops the replay.
    pub report_errors: &'a mut (dyn FnMut(Vec<VerificationError>) -> Result<()> + Send),
    /// Receives each chunk's records as NDJSON, if they are needed.
    pub write_records: Option<&'a mut RecordsWriter<'a>>,
}

/// Consecutive records that have been checked again. Records are numbered from 1.
#[derive(Default)]
pub(super) struct ReplayedChunk {
    /// The records as NDJSON.
    pub json: String,
    /// The primary keys of the valid records.
    pub keys: EncodedKeys,
    pub value_errors: Vec<VerificationError>,
    first_number: u64,
    record_count: u64,
    /// The numbers of the records that have violations, in ascending order.
    invalid_numbers: Vec<u64>,
    first_location: Option<RowLocation>,
    last_location: Option<RowLocation>,
    /// The numbers of the first few records that don't come after the previous one in the input.
    unordered_numbers: Vec<u64>,
}

impl ReplayedChunk {
    pub fn new(first_number: u64) -> Self {
        Self { first_number, ..Self::default() }
    }

    /// Adds the next records, which are from these `lines` of one input.
    pub fn add_locations(&mut self, source_index: u32, lines: &[i64]) {
        let (Some(&first_line), Some(&last_line)) = (lines.first(), lines.last()) else { return };
        let first_location = (source_index, first_line);
        let first_number = self.first_number + self.record_count;
        if self.last_location >= Some(first_location) {
            self.unordered_numbers.push(first_number);
        }
        if !lines.is_sorted_by(|previous, line| previous < line) {
            let pairs = (first_number + 1..).zip(lines.array_windows());
            let unordered_pairs = pairs.filter(|(_, [previous, line])| previous >= line);
            self.unordered_numbers.extend(unordered_pairs.map(|(number, _)| number));
        }
        self.unordered_numbers.truncate(MAX_ERRORS);
        self.first_location.get_or_insert(first_location);
        self.last_location = Some((source_index, last_line));
        self.record_count += lines.len() as u64;
    }

    /// Adds a record that has no entry in [`Self::keys`].
    pub fn add_invalid_record(&mut self, record_number: u64, violations: &Violations) {
        self.invalid_numbers.push(record_number);
        self.add_violations(record_number, violations);
    }

    pub fn is_valid(&self, record_number: u64) -> bool {
        self.invalid_numbers.binary_search(&record_number).is_err()
    }

    fn add_violations(&mut self, record_number: u64, violations: &Violations) {
        if self.value_errors.len() < MAX_ERRORS {
            let message = format!("record {record_number} has {violations}");
            self.value_errors.push(VerificationError::new(violations.first().code.as_str(), message));
        }
    }

    /// The number of the record that has this index among the valid records.
    fn find_valid_number(&self, valid_index: u32) -> u64 {
        let mut number = self.first_number + u64::from(valid_index);
        for &invalid_number in &self.invalid_numbers {
            number += u64::from(invalid_number <= number);
        }
        number
    }

    /// Fails unless the records are in input order, and come after `previous_location`.
    fn check_order(&self, previous_location: Option<RowLocation>) -> Result<()> {
        let first_number = (previous_location >= self.first_location).then_some(&self.first_number);
        fail_on_errors(first_number.into_iter().chain(&self.unordered_numbers).map(|number| {
            let message = format!("record {number} doesn't come after the one before it in the input");
            VerificationError::new("source", message)
        }))
    }
}

/// Ends the record that begins at `start` in `json`. Line breaks inside a `json` value become spaces.
pub(super) fn end_line(start: usize, json: &mut String) {
    crate::json::join_lines_from(start, json);
    json.push('\n');
}

/// The index of each of the manifest's sources, by name.
pub(super) struct SourceIndices<'a>(HashMap<&'a str, u32>);

impl<'a> SourceIndices<'a> {
    pub fn new(dataset: &'a PublishedDataset) -> Self {
        Self(dataset.manifest().sources.iter().map(|source| source.name.as_str()).zip(0..).collect())
    }

    pub fn find_index(&self, source_file: Option<&str>, record_number: u64) -> Result<u32> {
        source_file.and_then(|name| self.0.get(name).copied()).ok_or_else(|| {
            let message =
                format!("record {record_number} has a `source_file` that the manifest doesn't list");
            VerificationError::new("source", message).into()
        })
    }
}

impl PublishedDataset {
    /// Passes `chunks`, none of which is empty, to `decode` on any thread, checks the order and the primary
    /// keys of their records, and returns the number of records.
    pub(super) fn replay_chunks<Chunk>(
        &self,
        chunks: impl Iterator<Item = Result<Chunk>> + Send,
        decode: impl Fn(Chunk) -> Result<ReplayedChunk> + Sync,
        output: ReplayOutput<'_>,
    ) -> Result<u64> {
        let ReplayOutput { report_errors, mut write_records } = output;
        let mut record_count = 0;
        let mut last_location = None;
        let key_index = BatchKeyIndex::default();
        let decode = |chunk| {
            let mut replayed = decode(chunk)?;
            Ok((key_index.prepare_keys(std::mem::take(&mut replayed.keys)), replayed))
        };
        let chunks_per_thread =
            if write_records.is_some() { JSON_CHUNKS_PER_THREAD } else { EMPTY_CHUNKS_PER_THREAD };
        let mut groups = GroupCounter::new(chunks_per_thread);
        let check = |(keys, mut chunk): (_, ReplayedChunk)| {
            chunk.check_order(last_location)?;
            last_location = chunk.last_location;
            record_count += chunk.record_count;
            if let Some(violation) = self.contract.duplicate_key_violation() {
                for valid_index in key_index.claim_keys(&keys).into_iter().take(MAX_ERRORS) {
                    chunk.add_violations(chunk.find_valid_number(valid_index), &violation.clone().into());
                }
            }
            report_errors(chunk.value_errors)?;
            Ok(groups.add_item(chunk.json))
        };
        let write = |group: Vec<String>| match &mut write_records {
            Some(write_records) => group.iter().try_for_each(|json| write_records(json)),
            None => Ok(()),
        };
        run_pipeline(chunks, decode, check, Ok, write)?;
        Ok(record_count)
    }
}
