//! The stages that validate a scan's records against a contract.

use std::sync::Arc;

use super::decoded_chunk::DecodedChunk;
use super::decoder::{ChunkDecoder, DecodeSettings};
use super::{InputScan, RunStatistics};
use crate::checks::BatchCheck;
use crate::columnar::{AcceptedRows, RowSet};
use crate::formats::Chunk;
use crate::sink::{RawRecord, RejectedRecord, ValidatedChunk};
use crate::storage::{Counts, Manifest};
use crate::util::parallel::{GroupItem, PerThread};
use crate::{Contract, Result};

/// A row group ends with the chunk that brings it to this many records.
const MAX_GROUP_ROWS: usize = 60_000;
/// Or to this much memory. About three groups are in memory at a time.
const MAX_GROUP_BYTES: usize = 32 << 20;
/// Or to this much for each column. Larger pages compress no better, and are slower to allocate.
const MAX_COLUMN_BYTES: usize = 2 << 20;
/// The memory that a violation takes: two strings, and later its JSON.
const VIOLATION_BYTES: usize = 600;

/// A scan that sorts records into rows and rejections.
pub(crate) struct ValidationScan<'a> {
    pub input: InputScan<'a>,
    pub contract: &'a Contract,
    /// The `source_file` of each input.
    pub source_names: Vec<Arc<str>>,
    /// They are applied in this order.
    pub checks: Vec<Box<dyn BatchCheck + 'a>>,
    /// Whether a rejection comes with its record's bytes.
    pub keeps_raw_records: bool,
    /// See [`DecodeSettings::required_field_count`].
    pub required_field_count: Option<usize>,
    /// Receives the counts at the start and after each chunk. An error stops the scan.
    pub report_progress: &'a (dyn Fn(Counts) -> Result<()> + Sync),
}

impl ValidationScan<'_> {
    /// Runs on the current thread pool. Each group of chunks is passed to `encode` on any thread, and
    /// the result to `write` in order.
    pub fn run_stages<Encoded: Send>(
        self,
        encode: impl Fn(Vec<ValidatedChunk>) -> Result<Encoded> + Sync,
        write: impl FnMut(Encoded) -> Result<()> + Send,
    ) -> Result<Manifest> {
        let Self { input, contract, mut checks, report_progress, .. } = self;
        let settings = DecodeSettings {
            contract,
            source_names: self.source_names,
            keeps_raw_records: self.keeps_raw_records,
            decodes_csv_by_row: input.context.options.decodes_csv_by_row,
            required_field_count: self.required_field_count,
            key_index: checks.iter().find_map(|check| check.get_key_index()),
            keeps_spans: checks.iter().any(|check| check.rejects_rows())
                || contract.record_validator().is_some(),
        };
        let decoders = PerThread::new();
        let decode_chunk = |chunk: &mut Chunk| {
            decoders.with_value(|| ChunkDecoder::new(&settings), |_, decoder| decoder.decode_chunk(chunk))
        };
        let mut statistics = RunStatistics::default();
        let mut group_size = RowGroupSize::new(contract);
        let check_chunk = |chunk: &Chunk, mut decoded: DecodedChunk<AcceptedRows>| {
            for check in &mut checks {
                let failed_rows = check.check_rows(&decoded.rows, &decoded.keys)?;
                decoded.reject_rows(failed_rows, chunk, &settings);
            }
            let validated = statistics.add_chunk(decoded);
            report_progress(statistics.counts)?;
            Ok(GroupItem { ends_group: group_size.add_chunk(&validated), value: validated })
        };
        report_progress(Counts::default())?;
        let mut sources = input.run_stages(decode_chunk, check_chunk, encode, write)?;
        for (source, name) in sources.iter_mut().zip(&settings.source_names) {
            source.name = name.to_string();
        }
        let passed = checks.iter().all(|check| check.is_satisfied(statistics.counts));
        Ok(Manifest { passed, sources, ..statistics.into_manifest(contract) })
    }
}

/// Decides where row groups end, from the chunks alone.
struct RowGroupSize {
    row_count: usize,
    byte_count: usize,
    max_bytes: usize,
}

impl RowGroupSize {
    fn new(contract: &Contract) -> Self {
        let column_bytes = contract.root().count_nodes() * MAX_COLUMN_BYTES;
        Self {
            row_count: 0,
            byte_count: 0,
            max_bytes: column_bytes.clamp(MAX_GROUP_BYTES / 4, MAX_GROUP_BYTES),
        }
    }

    /// Adds `chunk` to the current group, and returns whether it ends that group.
    fn add_chunk(&mut self, chunk: &ValidatedChunk) -> bool {
        self.row_count += chunk.rows.len();
        self.byte_count += chunk.rows.memory_size();
        self.byte_count += chunk.rejected.iter().map(estimate_rejection_bytes).sum::<usize>();
        let is_full = self.row_count >= MAX_GROUP_ROWS || self.byte_count >= self.max_bytes;
        if is_full {
            self.row_count = 0;
            self.byte_count = 0;
        }
        is_full
    }
}

fn estimate_rejection_bytes(record: &RejectedRecord) -> usize {
    let raw_bytes = if let Some(RawRecord::Bytes(bytes)) = &record.raw { bytes.len() } else { 0 };
    raw_bytes + VIOLATION_BYTES * record.rejection.violations.len()
}
