//! Parquet files, Arrow files and in-memory tables, as record batches that any thread can read.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use crate::columnar::{ArrowTable, normalize_batch, normalize_schema, normalize_schema_leniently};
use crate::formats::arrow::ArrowReader;
use crate::formats::input::VersionGuard;
use crate::formats::parquet::ParquetReader;
use crate::model::StructSchema;
use crate::{Error, Format, Result};

/// The most rows in a batch of an in-memory table, which keeps a batch's work in the CPU cache.
const MAX_MEMORY_BATCH_ROWS: usize = 1 << 16;

/// A table whose columns have types. Its batches have only the types of [`normalize_schema`].
pub(crate) struct TypedTable {
    pub name: String,
    /// The schema of the batches of [`Self::read_batch`].
    pub schema: SchemaRef,
    /// The schema before normalization.
    source_schema: SchemaRef,
    /// The index of each batch's first row, and then the row count.
    row_offsets: Vec<u64>,
    source: BatchSource,
    /// Checks a file after each read.
    guard: Option<VersionGuard>,
}

enum BatchSource {
    Memory(Vec<RecordBatch>),
    Parquet(ParquetReader),
    Arrow(ArrowReader),
}

impl TypedTable {
    pub fn from_table(name: String, table: ArrowTable) -> Result<Self> {
        let mut batches = Vec::new();
        for batch in &table.batches {
            for start in (0..batch.num_rows()).step_by(MAX_MEMORY_BATCH_ROWS) {
                batches.push(batch.slice(start, MAX_MEMORY_BATCH_ROWS.min(batch.num_rows() - start)));
            }
        }
        let row_counts: Vec<_> = batches.iter().map(RecordBatch::num_rows).collect();
        Self::new(&name, table.schema, &row_counts, BatchSource::Memory(batches))
            .map_err(Error::map_read_error(&name))
    }

    /// Reads the metadata of a Parquet or Arrow file. No read uses or moves the cursor of `file`.
    pub fn open(name: String, file: File, format: Format) -> Result<Self> {
        let guard = VersionGuard::new(&file, None).map_err(Error::map_read_error(&name))?;
        let table = catch_decoder_panic(|| {
            if format == Format::Parquet {
                let reader = ParquetReader::open(file)?;
                Self::new(&name, reader.schema(), &reader.list_row_counts(), BatchSource::Parquet(reader))
            } else {
                let reader = ArrowReader::open(file)?;
                Self::new(&name, reader.schema(), &reader.list_row_counts(), BatchSource::Arrow(reader))
            }
        });
        // A concurrent change is reported in preference to the decoding error that it causes.
        let table = guard.check_unchanged().and(table).map_err(Error::map_read_error(&name))?;
        Ok(Self { guard: Some(guard), ..table })
    }

    fn new(
        name: &str,
        source_schema: SchemaRef,
        row_counts: &[usize],
        source: BatchSource,
    ) -> io::Result<Self> {
        let mut row_offsets = vec![0];
        let mut total_row_count = 0;
        for &row_count in row_counts {
            total_row_count += row_count as u64;
            row_offsets.push(total_row_count);
        }
        let schema = normalize_schema_leniently(&source_schema)?;
        Ok(Self { name: name.to_owned(), schema, source_schema, row_offsets, source, guard: None })
    }

    /// The value of `key` in a file's key-value metadata.
    pub fn get_metadata(&self, key: &str) -> Option<&str> {
        match self.source {
            // Metadata in memory may describe a table that this one was derived from.
            BatchSource::Memory(_) => None,
            BatchSource::Parquet(_) | BatchSource::Arrow(_) => {
                self.source_schema.metadata().get(key).map(String::as_str)
            }
        }
    }

    pub fn batch_count(&self) -> usize {
        self.row_offsets.len() - 1
    }

    pub fn row_count(&self) -> u64 {
        self.row_offsets[self.batch_count()]
    }

    /// The indices in the table of the rows of a batch.
    pub fn get_row_range(&self, batch_index: usize) -> Range<u64> {
        self.row_offsets[batch_index]..self.row_offsets[batch_index + 1]
    }

    /// The schema to give [`Self::read_batch_as`] for rows that are validated against `record`, if any.
    ///
    /// What `unknown: drop` discards has the type `Null`, and an INT96 timestamp has its field's type.
    pub fn build_record_schema(&self, record: Option<&StructSchema>) -> Result<SchemaRef> {
        normalize_schema(&self.source_schema, record).map_err(Error::map_read_error(&self.name))
    }

    /// Reads every column of a batch.
    pub fn read_batch(&self, batch_index: usize) -> Result<RecordBatch> {
        self.read_batch_as(batch_index, &self.schema)
    }

    /// Reads the columns of a batch that have `column_indices`.
    pub fn read_columns(&self, batch_index: usize, column_indices: &[usize]) -> Result<RecordBatch> {
        self.read_batch_as(batch_index, &Arc::new(self.schema.project(column_indices)?))
    }

    /// Reads a batch with `schema`, which is from [`Self::build_record_schema`] or has some of the
    /// table's columns. A column of type `Null` is not decoded.
    pub fn read_batch_as(&self, batch_index: usize, schema: &SchemaRef) -> Result<RecordBatch> {
        self.check_read(|| match &self.source {
            BatchSource::Memory(batches) => normalize_batch(&batches[batch_index], schema),
            BatchSource::Parquet(reader) => reader.read_row_group(batch_index, schema),
            BatchSource::Arrow(reader) => reader.read_batch(batch_index, schema),
        })
    }

    /// The reader of a Parquet file, whose row groups need not be read whole.
    pub(super) fn as_parquet(&self) -> Option<&ParquetReader> {
        if let BatchSource::Parquet(reader) = &self.source { Some(reader) } else { None }
    }

    /// Calls `read`, and returns a panic or a concurrent change of the file as an error.
    pub(super) fn check_read<T>(&self, read: impl FnOnce() -> io::Result<T>) -> Result<T> {
        self.guard_read(read).map_err(Error::map_read_error(&self.name))
    }

    /// [`Self::check_read`] without the table's name in the error.
    pub(super) fn guard_read<T>(&self, read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let result = catch_decoder_panic(read);
        self.guard.as_ref().map_or(Ok(()), VersionGuard::check_unchanged).and(result)
    }
}

thread_local! {
    static IS_READING_TABLE: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread would be caught and returned as an unreadable input, so that a
/// program's panic hook can suppress its message.
pub fn is_reading_table() -> bool {
    IS_READING_TABLE.get()
}

/// Returns a panic in `read` as an error. The decoders panic on some damaged files.
pub(in crate::formats) fn catch_decoder_panic<T>(read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let was_reading = IS_READING_TABLE.replace(true);
    let result = catch_unwind(AssertUnwindSafe(read));
    IS_READING_TABLE.set(was_reading);
    result.unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no detail");
        Err(io::Error::other(format!("it is damaged, or has a type that can't be read ({message})")))
    })
}
