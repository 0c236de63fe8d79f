//! Reads a table whose columns a contract declares, in chunks and in parallel.

use std::collections::BTreeSet;
use std::io::Seek;

use arrow_array::RecordBatch;
use rayon::prelude::*;

use super::index::KeyIds;
use crate::columnar::{
    ArrowTable, Column, ColumnData, ColumnTable, DecodedRows, StringStorage, build_schema,
    list_schema_differences,
};
use crate::commands::admit::{AdmitOptions, AdmitRun};
use crate::error::refusal::RefusalCollector;
use crate::formats::ReadOptions;
use crate::formats::input::{Input, strip_compression_extension};
use crate::formats::table::{OpenedTable, TextTable, TypedTable};
use crate::model::layout::build_flat_layout;
use crate::model::{
    ContractHeader, CsvOptions, EmptyRows, Field, StructSchema, Type, UnknownPolicy, ValueSchema,
};
use crate::violation::path::PathSegment;
use crate::{Code, Contract, Error, Format, Refusal, RefusalCode, Rejection, Result};

/// The most rows in a chunk of a typed table, which keeps a chunk's work in the CPU cache.
const MAX_CHUNK_ROWS: usize = 1 << 16;

/// The columns that a table must have, and how to read them.
pub(super) struct TableSpec<'a> {
    pub contract: &'a Contract,
    /// Scalar fields. Nulls are not checked here.
    pub fields: Vec<Field>,
    /// The number of leading fields that identify a row.
    pub key_count: usize,
    /// Whether an NDJSON record may omit the other fields.
    pub has_optional_values: bool,
    /// The options that override the contract's.
    pub csv: CsvOptions,
    pub sheet: Option<&'a str>,
}

/// Consecutive rows of a table.
pub(super) struct TableChunk {
    pub row_count: usize,
    pub columns: Vec<Column>,
    pub row_numbers: RowNumbers,
    /// The violations in these rows. In a text file an invalid value is read as null, or its row is omitted.
    pub refusals: RefusalCollector,
    /// The lines of a text file that have an invalid value, in ascending order.
    pub invalid_lines: Vec<u64>,
}

/// The numbers by which refusals identify a chunk's rows.
pub(super) enum RowNumbers {
    /// Consecutive numbers, starting at this one.
    Consecutive(u64),
    Lines(Vec<i64>),
}

impl RowNumbers {
    pub fn get(&self, row: u32) -> u64 {
        match self {
            Self::Consecutive(first) => first + u64::from(row),
            Self::Lines(lines) => lines[row as usize] as u64,
        }
    }
}

impl TableSpec<'_> {
    /// Calls `map_chunk` with each chunk, on any thread, and returns its results in row order. The
    /// columns that `unknown: drop` discards are added to `dropped_columns`.
    pub fn read_chunks<T: Send>(
        &self,
        table: &OpenedTable,
        dropped_columns: &mut BTreeSet<String>,
        map_chunk: impl Fn(TableChunk) -> T + Send + Sync,
    ) -> Result<Vec<T>> {
        match table {
            OpenedTable::Typed(table) => self.read_typed_chunks(table, dropped_columns, map_chunk),
            OpenedTable::Text(table) => self.read_text_chunks(table, dropped_columns, map_chunk),
        }
    }

    /// [`Self::read_chunks`], pairing each chunk with the result of `assign_ids`.
    pub fn read_keyed_chunks(
        &self,
        table: &OpenedTable,
        dropped_columns: &mut BTreeSet<String>,
        assign_ids: impl Fn(&mut TableChunk) -> KeyIds + Send + Sync,
    ) -> Result<Vec<(TableChunk, KeyIds)>> {
        self.read_chunks(table, dropped_columns, |mut chunk| {
            let key_ids = assign_ids(&mut chunk);
            (chunk, key_ids)
        })
    }

    /// Reads all rows. The columns of a typed table are not converted, so they can check a conversion.
    pub fn read_table(&self, table: &OpenedTable) -> Result<ArrowTable> {
        let schema = build_schema(&build_flat_layout(self.fields.clone()));
        let batches: Vec<Result<_>> = match table {
            OpenedTable::Typed(table) => {
                let column_indices = self.find_columns(table)?;
                let batch_indices = (0..table.batch_count()).into_par_iter();
                batch_indices.map(|batch_index| table.read_columns(batch_index, &column_indices)).collect()
            }
            OpenedTable::Text(table) => self.read_text_chunks(table, &mut BTreeSet::new(), |chunk| {
                Ok(ColumnTable { row_count: chunk.row_count, columns: chunk.columns }.into_batch(&schema)?)
            })?,
        };
        let batches = batches.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(ArrowTable::new(batches.first().map_or(schema, RecordBatch::schema), batches))
    }

    fn read_typed_chunks<T: Send>(
        &self,
        table: &TypedTable,
        dropped_columns: &mut BTreeSet<String>,
        map_chunk: impl Fn(TableChunk) -> T + Send + Sync,
    ) -> Result<Vec<T>> {
        let column_indices = self.find_columns(table)?;
        for (column_index, field) in table.schema.fields().iter().enumerate() {
            if column_indices.binary_search(&column_index).is_err() {
                dropped_columns.insert(PathSegment::from_truncated_name(field.name()).append_to(""));
            }
        }
        let read_batch = |batch_index| -> Result<Vec<T>> {
            let batch = table.read_columns(batch_index, &column_indices)?;
            let first_row_number = table.get_row_range(batch_index).start + 1;
            let read_chunk = |start: usize| {
                let rows = batch.slice(start, MAX_CHUNK_ROWS.min(batch.num_rows() - start));
                map_chunk(self.convert_batch(&rows, first_row_number + start as u64))
            };
            let chunk_starts = (0..batch.num_rows()).into_par_iter().step_by(MAX_CHUNK_ROWS);
            Ok(chunk_starts.with_max_len(1).map(read_chunk).collect())
        };
        let batch_indices = (0..table.batch_count()).into_par_iter().with_max_len(1);
        let batch_results = batch_indices.map(read_batch).collect::<Result<Vec<_>>>()?;
        Ok(batch_results.into_iter().flatten().collect())
    }

    fn convert_batch(&self, batch: &RecordBatch, first_row_number: u64) -> TableChunk {
        let row_numbers = RowNumbers::Consecutive(first_row_number);
        let mut refusals = RefusalCollector::default();
        let mut columns = Vec::with_capacity(self.fields.len());
        for (column_index, (array, field)) in batch.columns().iter().zip(&self.fields).enumerate() {
            let storage =
                if column_index < self.key_count { StringStorage::Shared } else { StringStorage::Copied };
            let column = Column::from_array(array, &field.schema, storage);
            column.check(&field.schema, |row, violation| {
                refusals.record_violation(&violation.at(&field.name), row_numbers.get(row));
            });
            columns.push(column);
        }
        TableChunk { row_count: batch.num_rows(), columns, row_numbers, refusals, invalid_lines: Vec::new() }
    }

    /// The indices of the fields' columns, which must have the fields' order and types.
    fn find_columns(&self, table: &TypedTable) -> Result<Vec<usize>> {
        let expected = build_schema(&build_flat_layout(self.fields.clone()));
        let mut column_indices: Vec<_> = (0..table.schema.fields().len()).collect();
        if self.contract.record().unknown() == UnknownPolicy::Drop {
            let expected_names: BTreeSet<_> = expected.fields().iter().map(|field| field.name()).collect();
            column_indices.retain(|&index| expected_names.contains(table.schema.field(index).name()));
        }
        let differences = list_schema_differences(&expected, &table.schema.project(&column_indices)?);
        if differences.is_empty() {
            return Ok(column_indices);
        }
        Err(Refusal::for_table(RefusalCode::Schema, format!("{}: {}", table.name, differences.join("; ")))
            .into())
    }

    fn read_text_chunks<T: Send>(
        &self,
        table: &TextTable,
        dropped_columns: &mut BTreeSet<String>,
        map_chunk: impl Fn(TableChunk) -> T + Send + Sync,
    ) -> Result<Vec<T>> {
        let TextTable { name, file, format, guard, sheet } = table;
        (&*file).rewind().map_err(Error::map_read_error(name))?;
        let contract = self.build_row_contract(*format);
        // The file is decompressed already, so its name must not have a compression extension.
        let stream_name = strip_compression_extension(name).display().to_string();
        let inputs = vec![Input::Stream { name: stream_name, stream: Box::new(file) }];
        let read = ReadOptions {
            format: Some(*format),
            sheet: self.sheet.map(str::to_owned),
            ..ReadOptions::default()
        };
        let run = AdmitRun::new(&contract, inputs, AdmitOptions { read, ..AdmitOptions::default() })?;
        let refuses_extra_columns =
            format.has_header_row() && contract.record().unknown() == UnknownPolicy::Reject;
        let result = run.with_pivot_keys(self.key_count).map_chunks(|rows, rejections| {
            let rows = rows.into_sparse(&contract, StringStorage::Copied);
            map_chunk(convert_text_rows(rows, &rejections, refuses_extra_columns))
        });
        guard.check_unchanged().map_err(Error::map_read_error(name))?;
        let (results, manifest) = result?;
        if let Some(sheet_name) = manifest.sources.into_iter().find_map(|source| source.sheet) {
            sheet.get_or_init(|| sheet_name);
        }
        dropped_columns.extend(manifest.dropped_paths);
        Ok(results)
    }

    /// A record contract for the rows of a text file, in which every field is nullable.
    fn build_row_contract(&self, format: Format) -> Contract {
        let fields = self.fields.iter().enumerate().map(|(field_index, field)| Field {
            optional: self.has_optional_values && field_index >= self.key_count && !format.has_header_row(),
            ..Field::new(&field.name, ValueSchema { nullable: true, ..field.schema.clone() })
        });
        let mut fields: Vec<_> = fields.collect();
        // A sheet stores a metric such as 2031 as a number. Its text must still be a listed metric.
        if format == Format::Excel
            && let Some(pivot) = self.contract.pivot()
            && let Some(names) = fields[..self.key_count].get_mut(pivot.index.len())
            && let Type::String(constraints) = &mut names.schema.ty
        {
            constraints.coerce = true;
        }
        let record = StructSchema::new(fields, self.contract.record().unknown());
        let ContractHeader { null_values, csv, .. } = self.contract.header();
        // An index is never null, so an empty row is not a valid record.
        let csv = CsvOptions { empty_rows: Some(EmptyRows::Skip), ..self.csv.with_fallback(*csv) };
        let header = ContractHeader { null_values: null_values.clone(), csv, ..ContractHeader::default() };
        Contract::new(header, record, Vec::new())
    }
}

fn convert_text_rows(rows: DecodedRows, rejections: &[Rejection], refuses_extra_columns: bool) -> TableChunk {
    let mut refusals = RefusalCollector::default();
    for rejection in rejections {
        for violation in &rejection.violations {
            if refuses_extra_columns && violation.code == Code::ExtraKey {
                refusals.record(RefusalCode::Schema, rejection.line, || {
                    let path = &violation.path;
                    format!("the column {path} is not in the contract; `unknown: drop` would ignore it")
                });
            } else {
                refusals.record_violation(violation, rejection.line);
            }
        }
    }
    let ColumnData::Struct { members: columns, .. } = rows.records.data else {
        unreachable!("records are decoded into a struct column")
    };
    TableChunk {
        row_count: rows.lines.len(),
        columns,
        row_numbers: RowNumbers::Lines(rows.lines),
        refusals,
        invalid_lines: rejections.iter().map(|rejection| rejection.line).collect(),
    }
}
