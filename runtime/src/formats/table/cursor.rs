//! Divides a Parquet table into consecutive row ranges of any length, which any thread can then decode.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use arrow_array::{ArrayRef, RecordBatch};

use super::TypedTable;
use crate::columnar::ArrowTable;
use crate::formats::parquet::{ParquetReader, RowGroupStream};
use crate::{Error, Result};

/// A row group that has more values and nulls than this is decoded in several slices.
const MAX_SLICE_VALUES: u64 = 1 << 22;

/// A position in a table. Advancing it decodes nothing.
pub(crate) struct TableCursor<'a> {
    pub table: &'a TypedTable,
    pub taken_row_count: u64,
    file: &'a ParquetReader,
    unlisted_groups: Range<usize>,
    /// The current slice, with the rows of it that have not been taken.
    current: Option<SliceRows<'a>>,
}

impl<'a> TableCursor<'a> {
    /// A cursor at the start of `table`, which must be a Parquet file.
    pub fn new(table: &'a TypedTable) -> Self {
        let file = table.as_parquet().expect("the table is a Parquet file");
        Self { table, taken_row_count: 0, file, unlisted_groups: 0..table.batch_count(), current: None }
    }

    pub fn count_remaining_rows(&self) -> u64 {
        self.table.row_count() - self.taken_row_count
    }

    /// The number of next rows that are decoded together, which is 0 only at the end of the table.
    pub fn count_slice_rows(&mut self) -> usize {
        if self.current.as_ref().is_none_or(|current| current.rows.is_empty()) {
            let next_slice = self.current.take().and_then(|current| {
                self.start_slice(Arc::clone(&current.slice.stream), current.slice.slice_index + 1)
            });
            self.current = next_slice.or_else(|| self.start_next_group());
        }
        self.current.as_ref().map_or(0, |current| current.rows.len())
    }

    /// The first slice of the next row group that has rows.
    fn start_next_group(&mut self) -> Option<SliceRows<'a>> {
        let table = self.table;
        let group_index = self.unlisted_groups.find(|&index| !table.get_row_range(index).is_empty())?;
        let table_rows = table.get_row_range(group_index);
        let row_count = (table_rows.end - table_rows.start) as usize;
        let slice_count = self.file.count_values(group_index).div_ceil(MAX_SLICE_VALUES).max(1);
        let slice_rows = row_count.div_ceil(slice_count as usize);
        self.start_slice(
            RowGroupStream::new(group_index, row_count, slice_rows, table.schema.clone()).into(),
            0,
        )
    }

    /// Returns `None` if `slice_index` is past the last slice of `stream`.
    fn start_slice(&self, stream: Arc<RowGroupStream>, slice_index: usize) -> Option<SliceRows<'a>> {
        let Self { table, file, .. } = *self;
        let rows = 0..stream.count_slice_rows(slice_index);
        (!rows.is_empty()).then(|| {
            let columns = table.schema.fields().iter().map(|_| OnceLock::new()).collect();
            let first_unclaimed_index = AtomicUsize::new(0);
            let slice = SharedSlice { table, file, stream, slice_index, columns, first_unclaimed_index };
            SliceRows { slice: Arc::new(slice), rows }
        })
    }

    /// Returns the next `row_count` rows, which must be at most [`Self::count_remaining_rows`].
    pub fn take_rows(&mut self, row_count: usize) -> TableRows<'a> {
        let mut slices = Vec::new();
        let mut missing_count = row_count;
        while missing_count > 0 {
            let length = self.count_slice_rows().min(missing_count);
            let SliceRows { slice, rows } = self.current.as_mut().expect("the table has that many rows");
            slices.push(SliceRows { slice: Arc::clone(slice), rows: rows.start..rows.start + length });
            rows.start += length;
            missing_count -= length;
        }
        let rows_before = self.taken_row_count;
        self.taken_row_count += row_count as u64;
        TableRows { table: self.table, slices, rows_before }
    }
}

/// Consecutive rows of a table.
pub(crate) struct TableRows<'a> {
    table: &'a TypedTable,
    slices: Vec<SliceRows<'a>>,
    /// The number of the table's rows that precede them.
    pub rows_before: u64,
}

impl TableRows<'_> {
    /// The values of one column, as an array for each slice.
    pub fn read_column(&self, column_index: usize) -> impl Iterator<Item = Result<ArrayRef>> {
        self.slices.iter().map(move |slice| slice.read_column(column_index))
    }

    /// The values of every column. They are copied only if they are in several slices.
    pub fn read_batch(&self) -> Result<RecordBatch> {
        let schema = &self.table.schema;
        let mut batches = Vec::new();
        for rows in &self.slices {
            rows.slice.decode_unclaimed_columns();
            let columns = (0..schema.fields().len()).map(|index| rows.read_column(index));
            batches.push(RecordBatch::try_new(schema.clone(), columns.collect::<Result<_>>()?)?);
        }
        Ok(ArrowTable::new(schema.clone(), batches).concat_batches()?)
    }
}

/// Consecutive rows of a slice.
struct SliceRows<'a> {
    slice: Arc<SharedSlice<'a>>,
    rows: Range<usize>,
}

impl SliceRows<'_> {
    fn read_column(&self, column_index: usize) -> Result<ArrayRef> {
        match self.slice.decode_column(column_index) {
            Ok(array) if array.len() == self.rows.len() => Ok(Arc::clone(array)),
            Ok(array) => Ok(array.slice(self.rows.start, self.rows.len())),
            Err(cause) => Err(Error::map_read_error(&self.slice.table.name)(io::Error::other(cause.clone()))),
        }
    }
}

/// A slice of a row group whose columns are each decoded once, by the first thread that needs them.
struct SharedSlice<'a> {
    table: &'a TypedTable,
    file: &'a ParquetReader,
    stream: Arc<RowGroupStream>,
    slice_index: usize,
    /// Each column's array, or the reason why it can't be read.
    columns: Vec<OnceLock<Result<ArrayRef, String>>>,
    first_unclaimed_index: AtomicUsize,
}

impl SharedSlice<'_> {
    fn decode_column(&self, column_index: usize) -> &Result<ArrayRef, String> {
        self.columns[column_index].get_or_init(|| {
            let read_column = || self.stream.read_column(self.file, self.slice_index, column_index);
            self.table.guard_read(read_column).map_err(|cause| cause.to_string())
        })
    }

    /// Threads that need the slice at the same time divide its columns, instead of waiting for each other.
    fn decode_unclaimed_columns(&self) {
        loop {
            let column_index = self.first_unclaimed_index.fetch_add(1, Ordering::Relaxed);
            if column_index >= self.columns.len() || self.decode_column(column_index).is_err() {
                return;
            }
        }
    }
}
