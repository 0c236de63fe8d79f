//! Typed records as Arrow tables, nested as they are declared.

use std::sync::Arc;

use arrow_array::RecordBatch;
use rayon::prelude::*;

use crate::columnar::{
    AcceptedRows, ArrowRecords, ArrowTable, Column, ColumnTable, build_schema, list_schema_differences,
};
use crate::formats::table::TypedTable;
use crate::model::layout::build_nested_layout;
use crate::typed::{Record, read_record};
use crate::util::parallel::run_in_pool;
use crate::validate::ValidationContext;
use crate::{Contract, Error, Rejection, Result, Violations};

/// The number of records that one task converts.
const BATCH_ROWS: usize = 1 << 14;
/// The `source` of a rejected row of a table or frame.
const TABLE_SOURCE_NAME: &str = "frame";

/// Conversions between Arrow tables and every [`Record`].
pub trait Tables: Record {
    /// A table with a row for each record, and the schema of [`Contract::arrow_schema`].
    ///
    /// Each record is validated on its own, and the first that breaks a rule is [`Error::Rejected`].
    fn to_table(records: &[Self]) -> Result<ArrowTable>
    where
        Self: Sync,
    {
        let contract = Self::contract();
        let root = contract.root();
        let layouts = build_nested_layout(contract.record());
        let schema = build_schema(&layouts);
        let build_batch = |(batch_index, records): (usize, &[Self])| {
            let mut column = Column::new(root);
            let mut context = ValidationContext::default();
            for (row, record) in records.iter().enumerate() {
                let mut verdict = Ok(());
                record.visit_value(root, &mut |value| {
                    verdict = contract
                        .record_validator()
                        .map_or(Ok(()), |validate| validate(value))
                        .and_then(|()| {
                            context.validate_input(value, |decoder| column.decode_value(decoder, root, row))
                        });
                });
                verdict.map_err(|violations| {
                    reject_row("records", batch_index * BATCH_ROWS + row, violations)
                })?;
            }
            Ok(ColumnTable::project(&mut column, &layouts).into_batch(&schema)?)
        };
        // All results are collected first, so that the error is that of the earliest record.
        let batches: Vec<Result<_>> =
            run_in_pool(0, || records.par_chunks(BATCH_ROWS).enumerate().map(build_batch).collect())?;
        Ok(ArrowTable::new(schema, batches.into_iter().collect::<Result<Vec<_>>>()?))
    }

    /// A record for each row of `table`. Columns are matched by name, and judged by their values.
    ///
    /// Each row is validated on its own, and the first that breaks a rule is [`Error::Rejected`].
    fn from_table(table: &ArrowTable) -> Result<Vec<Self>> {
        let contract = Self::contract();
        let mut records = Vec::with_capacity(table.row_count());
        let table = TypedTable::from_table(TABLE_SOURCE_NAME.to_owned(), table.clone())?;
        let has_stored_values = list_schema_differences(&contract.arrow_schema(), &table.schema).is_empty();
        let schema = if has_stored_values {
            table.schema.clone()
        } else {
            table.build_record_schema(Some(contract.record()))?
        };
        // A table without rows gets an empty batch, so that its columns are checked too.
        for batch_index in 0..table.batch_count().max(1) {
            let batch = match table.batch_count() {
                0 => RecordBatch::new_empty(schema.clone()),
                _ => table.read_batch_as(batch_index, &schema)?,
            };
            let rows = if has_stored_values {
                ArrowRecords::from_stored(contract, &batch)?
            } else {
                ArrowRecords::new(&batch, contract.record())?
            };
            for row in 0..batch.num_rows() {
                let record = read_record(rows.get(row))
                    .map_err(|violations| reject_row(TABLE_SOURCE_NAME, records.len(), violations))?;
                records.push(record);
            }
        }
        Ok(records)
    }
}

impl<T: Record> Tables for T {}

fn reject_row(source: &str, row: usize, violations: Violations) -> Error {
    let rejection =
        Rejection { source: Arc::from(source), line: row as u64 + 1, offset: None, sha256: None, violations };
    Error::Rejected(rejection.into())
}

impl Contract {
    /// Returns the rows of `table` that this accepts, as it stores them, and the rejections of the
    /// others. Columns are matched by name, and judged by their values.
    pub fn split_table(&self, table: ArrowTable) -> Result<(ArrowTable, Vec<Rejection>)> {
        let layouts = build_nested_layout(self.record());
        let schema = build_schema(&layouts);
        let run = self.admit().table(TABLE_SOURCE_NAME, table).start_run()?.with_batch_sized_chunks();
        let (chunks, _) = run.map_chunks(|rows, rejections| {
            let batch = match rows {
                AcceptedRows::Sparse(mut rows) => {
                    ColumnTable::project(&mut rows.records, &layouts).into_batch(&schema)
                }
                AcceptedRows::Dense(rows) => rows.to_batch(&layouts, &schema, ""),
            };
            (batch, rejections)
        })?;
        let mut batches = Vec::new();
        let mut rejections = Vec::new();
        for (batch, chunk_rejections) in chunks {
            batches.push(batch?);
            rejections.extend(chunk_rejections);
        }
        Ok((ArrowTable::new(schema, batches), rejections))
    }
}
