//! A chunk's records between decoding and the last batch check.

use arrow_array::RecordBatch;

use super::decoder::DecodeSettings;
use crate::checks::RowViolations;
use crate::columnar::{ArrowRecords, DecodedRows, RowSet};
use crate::formats::parquet::StoredColumn;
use crate::formats::{Chunk, RecordSpan};
use crate::sink::RejectedRecord;
use crate::util::key_index::PreparedKeys;

/// A chunk whose rows are [`DecodedRows`] while text is being decoded, and `AcceptedRows` afterwards.
#[derive(Debug)]
pub(super) struct DecodedChunk<Rows = DecodedRows> {
    pub rows: Rows,
    /// In input order.
    pub rejected: Vec<RejectedRecord>,
    pub blank_count: u64,
    /// Each row that lost fields to `unknown: drop`, with how many.
    pub dropped_field_counts: Vec<(u32, u32)>,
    /// The paths of the fields that `unknown: drop` matched.
    pub dropped_paths: Vec<String>,
    /// The location of each row's text, if [`DecodeSettings::keeps_spans`] or if formulas are deferred.
    pub spans: Vec<RecordSpan>,
    /// What the rows were read from, if the input is typed.
    pub typed_input: Option<TypedInput>,
    /// Each row's primary key, if there is a [`DecodeSettings::key_index`].
    pub keys: PreparedKeys,
}

/// The slice of a typed table that a chunk holds.
#[derive(Debug)]
pub(super) struct TypedInput {
    pub batch: RecordBatch,
    /// The names of the columns that were left out because they only locate the rows.
    pub ignored_columns: Vec<String>,
    /// The chunks of each column, if the batch is a whole Parquet row group.
    pub stored_columns: Vec<StoredColumn>,
}

impl<Rows> DecodedChunk<Rows> {
    pub fn new(rows: Rows) -> Self {
        Self {
            rows,
            rejected: Vec::new(),
            blank_count: 0,
            dropped_field_counts: Vec::new(),
            dropped_paths: Vec::new(),
            spans: Vec::new(),
            typed_input: None,
            keys: PreparedKeys::default(),
        }
    }

    pub fn map_rows<Other>(self, map: impl FnOnce(Rows) -> Other) -> DecodedChunk<Other> {
        let Self {
            rows,
            rejected,
            blank_count,
            dropped_field_counts,
            dropped_paths,
            spans,
            typed_input,
            keys,
        } = self;
        let rows = map(rows);
        DecodedChunk {
            rows,
            rejected,
            blank_count,
            dropped_field_counts,
            dropped_paths,
            spans,
            typed_input,
            keys,
        }
    }
}

impl<Rows: RowSet> DecodedChunk<Rows> {
    /// Moves `failed_rows`, which are in ascending order, to the rejections. `chunk` is what was decoded.
    pub fn reject_rows(
        &mut self,
        failed_rows: Vec<RowViolations>,
        chunk: &Chunk,
        settings: &DecodeSettings<'_>,
    ) {
        if failed_rows.is_empty() {
            return;
        }
        let mut removed_rows = failed_rows.iter().map(|failed| failed.row).peekable();
        let kept_rows: Vec<u32> =
            (0..self.rows.len() as u32).filter(|row| removed_rows.next_if_eq(row).is_none()).collect();
        if let (Some(slice), Some(input)) = (&chunk.slice, &self.typed_input) {
            let contract = chunk.partition.apply_to(settings.contract);
            let records =
                ArrowRecords::new(&input.batch, contract.record()).expect("the batch has been matched");
            for RowViolations { row, violations } in failed_rows {
                let (_, line) = self.rows.get_location(row as usize);
                let slice_row = (line.cast_unsigned() - 1 - slice.rows.start) as usize;
                self.rejected.push(settings.reject_typed_row(
                    slice,
                    slice_row,
                    records.get(slice_row),
                    violations,
                ));
            }
        } else {
            for RowViolations { row, violations } in failed_rows {
                self.rejected.push(settings.reject_record(chunk, &self.spans[row as usize], violations));
            }
            self.spans = kept_rows.iter().map(|&row| self.spans[row as usize].clone()).collect();
        }
        self.rejected.sort_by_key(|record| (record.source_index, record.rejection.line));
        self.dropped_field_counts.retain_mut(|(row, _)| {
            let Ok(new_row) = kept_rows.binary_search(row) else { return false };
            *row = new_row as u32;
            true
        });
        self.keys = self.keys.take_rows(&kept_rows);
        self.rows.retain_rows(&kept_rows);
    }
}
