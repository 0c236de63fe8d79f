//! Checks that a chunk's values are valid, and are what admitting its records would store.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use arrow_array::RecordBatch;

use super::VerificationError;
use super::replay::{ReplayedChunk, end_line};
use super::tables::StoredRows;
use crate::columnar::{
    ArrowRecords, ArrowTable, Column, ColumnTable, DecodedRows, DenseRows, RecordWriter, StringStorage,
    ValidatedColumns, build_schema, find_differing_rows, split_into_tables,
};
use crate::validate::ValidationContext;
use crate::{Contract, Result, Violation};

pub(super) struct ValueChecker<'a> {
    contract: &'a Contract,
    key_paths: Vec<String>,
    writes_json: bool,
}

impl<'a> ValueChecker<'a> {
    pub fn new(contract: &'a Contract, writes_json: bool) -> Self {
        Self { contract, key_paths: contract.key_paths(), writes_json }
    }

    /// Adds the errors, primary keys and JSON of `tables`, which are in the order of [`Contract::tables`],
    /// to `replayed`. Returns the rows of the main table whose primary key has a violation.
    pub fn check_values(&self, tables: &[StoredRows], replayed: &mut ReplayedChunk) -> Result<Vec<usize>> {
        let batches: Vec<_> = tables.iter().map(|table| table.batch.clone()).collect();
        let records = ArrowRecords::rejoin(self.contract, &batches)?;
        let root = self.contract.root();
        let columns =
            records.validate_columns(root, batches[0].num_rows(), &mut ValidationContext::default());
        if columns.suspects.has_true() || !columns.records.is_stored_as(self.contract.tables(), &batches) {
            return self.readmit_records(&records, &columns, tables, replayed);
        }
        let rows = DenseRows {
            records: columns.records,
            selection: None,
            source_index: 0,
            first_line: 0,
            input_bytes: 0,
        };
        replayed.keys = rows.encode_keys(self.contract);
        if self.writes_json {
            let records = rows.to_sparse(self.contract, StringStorage::Copied, |_| false).records;
            replayed.json = RecordWriter::new(&records, root).into_lines();
        }
        Ok(Vec::new())
    }

    /// [`Self::check_values`] by admitting `records` again, which finds the cause of each error. Only the
    /// suspects of `columns` go through the record validator.
    fn readmit_records(
        &self,
        records: &ArrowRecords<'_>,
        columns: &ValidatedColumns,
        tables: &[StoredRows],
        replayed: &mut ReplayedChunk,
    ) -> Result<Vec<usize>> {
        let root = self.contract.root();
        let row_count = tables[0].batch.num_rows();
        let mut context = ValidationContext::default();
        let mut admitted = Column::new(root);
        let mut invalid_key_rows = Vec::new();
        let append_clean_rows = |admitted: &mut Column, rows: Range<usize>| {
            if !rows.is_empty() {
                let rows: Vec<_> = (rows.start as u32..rows.end as u32).collect();
                admitted.append_dense(admitted.data.len(), &columns.records, &rows, StringStorage::Copied);
            }
        };
        let mut next_row = 0;
        for row in columns.suspects.set_indices() {
            append_clean_rows(&mut admitted, next_row..row);
            next_row = row + 1;
            let valid_count = admitted.data.len();
            let verdict = context.validate_input(records.get(row), |decoder| {
                admitted.decode_value(decoder, root, valid_count)
            });
            if let Err(violations) = verdict {
                admitted.truncate(valid_count);
                if violations.iter().any(|violation| self.is_in_key(violation)) {
                    invalid_key_rows.push(row);
                }
                replayed.add_invalid_record(tables[0].get_row_number(row), &violations);
            }
        }
        append_clean_rows(&mut admitted, next_row..row_count);
        let rows = without_locations(admitted);
        replayed.keys = rows.encode_keys(self.contract);
        // Without the invalid records, the admitted rows don't line up with the stored ones.
        if rows.len() == row_count {
            if self.writes_json {
                replayed.json = RecordWriter::new(&rows.records, root).into_lines();
            }
            replayed.value_errors = self.compare_with_stored(rows, tables)?;
        }
        if self.writes_json && !replayed.value_errors.is_empty() {
            replayed.json = format_unchecked(records, row_count);
        }
        Ok(invalid_key_rows)
    }

    /// Whether `violation` is about a field of the primary key, or a struct that holds one.
    fn is_in_key(&self, violation: &Violation) -> bool {
        let mut remainders = self.key_paths.iter().filter_map(|path| path.strip_prefix(&*violation.path));
        remainders.any(|remainder| remainder.is_empty() || remainder.starts_with(['.', '[']))
    }

    /// Returns an error for the first row of each stored column that `rows` do not reproduce. It fails
    /// if a detail row belongs to none of them.
    fn compare_with_stored(
        &self,
        rows: DecodedRows,
        tables: &[StoredRows],
    ) -> Result<Vec<VerificationError>> {
        let mut errors = Vec::new();
        let admitted_tables = split_into_tables(self.contract, rows, &Arc::default());
        for ((table, layout), stored) in admitted_tables.into_iter().zip(self.contract.tables()).zip(tables) {
            if table.row_count < stored.batch.num_rows() {
                let name = &layout.name;
                let message =
                    format!("{name}.parquet has rows of a list or variant that its record doesn't have");
                return Err(VerificationError::new("parent", message).into());
            }
            // Converting one column at a time bounds the memory of a wide table.
            for ((column, column_layout), array) in
                table.columns.into_iter().zip(&layout.columns).zip(stored.batch.columns())
            {
                let is_absent = column.data.len() == 0 && array.null_count() == array.len();
                if is_absent || column_layout.source.identifies_row() {
                    continue;
                }
                let name = &column_layout.name;
                let schema = build_schema(slice::from_ref(column_layout));
                let expected = ColumnTable { row_count: table.row_count, columns: vec![column] };
                let expected = ArrowTable::from(expected.into_batch(&schema)?);
                let actual = RecordBatch::try_from_iter([(name, Arc::clone(array))])?;
                if let Some(&row) = find_differing_rows(&expected, &actual.into(), 0).first() {
                    let subject = stored.describe_row(row, layout);
                    let message = format!("{subject} has a `{name}` that admitting its record doesn't give");
                    errors.push(VerificationError::new("stored", message));
                }
            }
        }
        Ok(errors)
    }
}

/// `records` with zero as each input and line, since the columns that identify a row are checked separately.
fn without_locations(records: Column) -> DecodedRows {
    let row_count = records.data.len();
    DecodedRows { records, source_indices: vec![0; row_count], lines: vec![0; row_count] }
}

/// The stored values of `records` as NDJSON, whether or not they are valid.
fn format_unchecked(records: &ArrowRecords<'_>, row_count: usize) -> String {
    let mut json = String::new();
    for row in 0..row_count {
        let start = json.len();
        // A value that has no JSON form is also a violation, which has been reported.
        _ = records.get(row).write_json(&mut json);
        end_line(start, &mut json);
    }
    json
}
