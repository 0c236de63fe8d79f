//! Validates the rows of typed input: all of them a column at a time, and then the suspects as records.

use super::decoded_chunk::{DecodedChunk, TypedInput};
use super::decoder::DecodeSettings;
use crate::Result;
use crate::columnar::{
    AcceptedRows, ArrowRecords, Column, DecodedRows, DenseColumn, DenseRows, StringStorage, ValidatedColumns,
    is_ignored_column,
};
use crate::formats::table::TableSlice;
use crate::model::ValueSchema;
use crate::validate::ValidationContext;

/// Validates one slice of a typed table.
pub(super) struct SliceDecoder<'a> {
    pub settings: &'a DecodeSettings<'a>,
    pub slice: &'a TableSlice,
    /// The record, with the fields that the slice's directories supply.
    pub root: &'a ValueSchema,
    pub context: &'a mut ValidationContext,
}

impl SliceDecoder<'_> {
    pub fn decode_slice(mut self) -> Result<DecodedChunk<AcceptedRows>> {
        self.context.has_columns = true;
        let record = self.root.ty.as_struct().expect("a record is a struct");
        let batch = self.slice.read_rows(Some(record))?;
        let records = ArrowRecords::new(&batch, record)
            .map_err(|error| error.with_input_name(&self.slice.table.name))?;
        let columns = records.validate_columns(self.root, batch.num_rows(), self.context);
        let decoded = self.decide_suspects(&records, columns);
        let ignored_columns =
            batch.schema_ref().fields().iter().filter(|column| is_ignored_column(column, record));
        let ignored_columns = ignored_columns.map(|column| column.name().clone()).collect();
        let typed_input =
            TypedInput { batch, ignored_columns, stored_columns: self.slice.take_stored_columns() };
        Ok(DecodedChunk { typed_input: Some(typed_input), ..decoded })
    }

    /// The rows stay dense unless a suspect is accepted, since that may be stored with other values.
    fn decide_suspects(
        &mut self,
        records: &ArrowRecords<'_>,
        columns: ValidatedColumns,
    ) -> DecodedChunk<AcceptedRows> {
        let Self { settings, slice, root, .. } = *self;
        let ValidatedColumns { records: dense, suspects, mut dropped_field_counts, .. } = columns;
        let mut rejected = Vec::new();
        let mut accepted_rows = Vec::new();
        let mut merged = MergedColumn { column: None, row_count: 0 };
        let mut next_row = 0;
        for row in suspects.set_indices() {
            accepted_rows.extend(next_row..row as u32);
            next_row = row as u32 + 1;
            let record = records.get(row);
            let mut verdict = Ok(());
            // A default function must be called only once for each record.
            if merged.column.is_none() && !settings.contract.has_dynamic_defaults() {
                verdict = self.context.validate_input(record, |decoder| decoder.validate_value(root));
            }
            if verdict.is_ok() {
                let column = merged.append_rows(&dense, root, &accepted_rows);
                let index = accepted_rows.len();
                verdict =
                    self.context.validate_input(record, |decoder| column.decode_value(decoder, root, index));
                column.truncate(index + usize::from(verdict.is_ok()));
            }
            if let Err(violations) = verdict {
                rejected.push(settings.reject_typed_row(slice, row, record, violations));
                continue;
            }
            accepted_rows.push(row as u32);
            merged.row_count += 1;
            if self.context.dropped_key_count() > 0 {
                dropped_field_counts.resize(dense.row_count, 0);
                dropped_field_counts[row] = self.context.dropped_key_count();
            }
        }
        let is_selective = !rejected.is_empty() || merged.column.is_some();
        let selection = is_selective.then(|| {
            accepted_rows.extend(next_row..dense.row_count as u32);
            accepted_rows
        });
        let dropped_field_counts = list_nonzero_counts(&dropped_field_counts, selection.as_deref());
        let dense_rows = DenseRows {
            records: dense,
            selection,
            source_index: slice.source_index,
            first_line: slice.rows.start.cast_signed() + 1,
            input_bytes: slice.estimated_bytes,
        };
        DecodedChunk { rejected, dropped_field_counts, ..DecodedChunk::new(merged.finish(dense_rows, root)) }
    }
}

/// The accepted records in input order, once a suspect is among them.
struct MergedColumn {
    column: Option<Column>,
    row_count: usize,
}

impl MergedColumn {
    /// Appends those of `accepted_rows` that the column lacks, none of which is suspect.
    fn append_rows(&mut self, dense: &DenseColumn, root: &ValueSchema, accepted_rows: &[u32]) -> &mut Column {
        let column = self.column.get_or_insert_with(|| Column::new(root));
        if self.row_count < accepted_rows.len() {
            column.append_dense(
                self.row_count,
                dense,
                &accepted_rows[self.row_count..],
                StringStorage::Copied,
            );
            self.row_count = accepted_rows.len();
        }
        column
    }

    fn finish(mut self, rows: DenseRows, root: &ValueSchema) -> AcceptedRows {
        let Some(accepted_rows) = rows.selection.as_ref().filter(|_| self.column.is_some()) else {
            return AcceptedRows::Dense(rows);
        };
        let records = std::mem::take(self.append_rows(&rows.records, root, accepted_rows));
        let source_indices = vec![rows.source_index; rows.len()];
        AcceptedRows::Sparse(DecodedRows { records, source_indices, lines: rows.list_lines() })
    }
}

/// The index and count of each accepted row whose count is not 0. `counts` is empty, or has every input row.
fn list_nonzero_counts(counts: &[u32], selection: Option<&[u32]>) -> Vec<(u32, u32)> {
    let is_nonzero = |&(_, count): &(u32, u32)| count > 0;
    match selection.filter(|_| !counts.is_empty()) {
        Some(rows) => (0..).zip(rows.iter().map(|&row| counts[row as usize])).filter(is_nonzero).collect(),
        None => (0..).zip(counts.iter().copied()).filter(is_nonzero).collect(),
    }
}
