//! A typed table as a source of records. Its batches are only listed here, and read while decoding.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use super::TypedTable;
use crate::formats::input::Input;
use crate::formats::parquet::{RowGroupStream, StoredColumn};
use crate::formats::{Chunk, Format, RecordSource, SourceContext, SourceState};
use crate::model::StructSchema;
use crate::util::parallel::lock;
use crate::{Contract, Error, Result};

/// The assumed size of a value in memory or in an Arrow file, which sets how many rows a slice holds.
const BYTES_PER_CELL: u64 = 16;
/// A slice takes this many times the bytes of a chunk of text, since each of its columns has a fixed cost.
const SLICE_CHUNK_RATIO: u64 = 16;
const MAX_SLICE_ROWS: u64 = 1 << 16;
/// The limit for a slice of a Parquet file, whose memory is not the caller's already.
const MAX_PARQUET_SLICE_BYTES: u64 = 16 << 20;
/// A Parquet row group within both of these limits is one slice, so that its column chunks can be copied.
/// About five slices are in memory at a time.
const MAX_WHOLE_GROUP_BYTES: u64 = 40 << 20;
const MAX_WHOLE_GROUP_ROWS: u64 = 300_000;

/// Consecutive rows of one of a table's batches.
pub(crate) struct TableSlice {
    pub source_index: u32,
    pub table: Arc<TypedTable>,
    batch: Arc<SlicedBatch>,
    /// Its index among the slices of the batch.
    slice_index: usize,
    /// The rows that have been read from a stream, which gives each slice only once.
    streamed_rows: Mutex<Vec<RecordBatch>>,
    /// Its rows in the table, from 0.
    pub rows: Range<u64>,
    /// About how many bytes its rows take in memory.
    pub estimated_bytes: usize,
}

/// What the slices of a batch share.
struct SlicedBatch {
    batch_index: usize,
    /// The number of rows in each slice but the last.
    slice_rows: usize,
    /// A reader for each schema that the batch is read with.
    readers: Mutex<Vec<(SchemaRef, BatchReader)>>,
}

#[derive(Clone)]
enum BatchReader {
    Loaded(RecordBatch),
    Streamed(Arc<RowGroupStream>),
}

impl TableSlice {
    /// Reads its rows. The columns that `record` drops are not decoded.
    pub fn read_rows(&self, record: Option<&StructSchema>) -> Result<RecordBatch> {
        let schema = self.table.build_record_schema(record)?;
        if self.rows.is_empty() {
            return Ok(RecordBatch::new_empty(schema));
        }
        let mut streamed_rows = lock(&self.streamed_rows);
        if let Some(rows) = streamed_rows.iter().find(|rows| *rows.schema_ref() == schema) {
            return Ok(rows.clone());
        }
        match (self.open_reader(schema)?, self.table.as_parquet()) {
            (BatchReader::Streamed(stream), Some(file)) => {
                let rows = self.table.check_read(|| stream.read_slice(file, self.slice_index))?;
                Ok(streamed_rows.push_mut(rows).clone())
            }
            (BatchReader::Loaded(batch), _) => Ok(batch
                .slice(self.slice_index * self.batch.slice_rows, (self.rows.end - self.rows.start) as usize)),
            (BatchReader::Streamed(_), None) => unreachable!("only Parquet is streamed"),
        }
    }

    /// The chunks of each column that was read, if it is a whole Parquet row group. Otherwise it is empty.
    pub fn take_stored_columns(&self) -> Vec<StoredColumn> {
        match lock(&self.batch.readers).first() {
            Some((_, BatchReader::Streamed(stream))) => stream.take_stored_columns(),
            Some((_, BatchReader::Loaded(_))) | None => Vec::new(),
        }
    }

    fn open_reader(&self, schema: SchemaRef) -> Result<BatchReader> {
        let SlicedBatch { batch_index, slice_rows, readers } = &*self.batch;
        let mut readers = lock(readers);
        if let Some((_, reader)) = readers.iter().find(|(reader_schema, _)| *reader_schema == schema) {
            return Ok(reader.clone());
        }
        let reader = if self.table.as_parquet().is_some() {
            let rows = self.table.get_row_range(*batch_index);
            let row_count = (rows.end - rows.start) as usize;
            BatchReader::Streamed(
                RowGroupStream::new(*batch_index, row_count, *slice_rows, schema.clone()).into(),
            )
        } else {
            BatchReader::Loaded(self.table.read_batch_as(*batch_index, &schema)?)
        };
        readers.push((schema, reader.clone()));
        Ok(reader)
    }
}

impl std::fmt::Debug for TableSlice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "rows {:?} of {}", self.rows, self.table.name)
    }
}

pub(in crate::formats) struct TypedSource<'a> {
    table: Arc<TypedTable>,
    /// The schema with which it is expected to be read.
    schema: SchemaRef,
    unlisted_batches: Range<usize>,
    /// The slice to give next.
    next_slice: Option<TableSlice>,
    row_count: u64,
    file_bytes: u64,
    context: SourceContext<'a>,
}

impl<'a> TypedSource<'a> {
    pub fn open(input: Input<'a>, format: Format, context: SourceContext<'a>) -> Result<Self> {
        let name = context.name.clone();
        let (table, file_bytes) = if let Input::Table { table, .. } = input {
            (TypedTable::from_table(name, table)?, 0)
        } else {
            let file_bytes = std::fs::metadata(&name).map_or(0, |metadata| metadata.len());
            let file = input.into_file().map_err(Error::map_read_error(&name))?;
            (TypedTable::open(name, file, format)?, file_bytes)
        };
        let schema = table.build_record_schema(context.read.contract.map(Contract::record));
        let mut source = Self {
            schema: schema.unwrap_or_else(|_| table.schema.clone()),
            unlisted_batches: 0..table.batch_count(),
            table: Arc::new(table),
            next_slice: None,
            row_count: 0,
            file_bytes,
            context,
        };
        // An empty table has one slice, so that its columns are checked.
        source.next_slice = source.start_next_batch()?.or_else(|| Some(source.build_first_slice(0, 0..0, 0)));
        Ok(source)
    }

    /// The first slice of the next batch that has rows. A batch's slices have about the same size.
    fn start_next_batch(&mut self) -> Result<Option<TableSlice>> {
        let table = &self.table;
        let Some(batch_index) = self.unlisted_batches.find(|&index| !table.get_row_range(index).is_empty())
        else {
            return Ok(None);
        };
        let rows = table.get_row_range(batch_index);
        let row_count = rows.end - rows.start;
        let chunk_bytes = self.context.read.chunk_bytes() as u64;
        let mut max_bytes = chunk_bytes.saturating_mul(SLICE_CHUNK_RATIO);
        let mut is_whole = false;
        let batch_bytes = if let Some(file) = table.as_parquet() {
            let batch_bytes =
                table.check_read(|| Ok(file.estimate_decoded_bytes(batch_index, &self.schema)))?;
            // Smaller chunks than the default shrink the limit in proportion.
            let default_bytes = Chunk::DEFAULT_BYTES as u64;
            let max_whole_bytes = MAX_WHOLE_GROUP_BYTES / default_bytes * chunk_bytes.min(default_bytes);
            is_whole = batch_bytes <= max_whole_bytes && row_count <= MAX_WHOLE_GROUP_ROWS;
            max_bytes = max_bytes.min(MAX_PARQUET_SLICE_BYTES);
            batch_bytes
        } else {
            row_count.saturating_mul(BYTES_PER_CELL * self.schema.flattened_fields().len() as u64)
        };
        let slice_count = if is_whole {
            1
        } else {
            batch_bytes.div_ceil(max_bytes).max(row_count.div_ceil(MAX_SLICE_ROWS))
        };
        let first_rows = rows.start..rows.start + row_count.div_ceil(slice_count);
        Ok(Some(self.build_first_slice(batch_index, first_rows, batch_bytes / slice_count.min(row_count))))
    }

    fn build_first_slice(&self, batch_index: usize, rows: Range<u64>, estimated_bytes: u64) -> TableSlice {
        let slice_rows = (rows.end - rows.start) as usize;
        TableSlice {
            source_index: self.context.source_index,
            table: Arc::clone(&self.table),
            batch: Arc::new(SlicedBatch { batch_index, slice_rows, readers: Mutex::default() }),
            slice_index: 0,
            streamed_rows: Mutex::default(),
            rows,
            estimated_bytes: estimated_bytes.min(u32::MAX.into()) as usize,
        }
    }

    fn find_next_slice(&mut self, previous: &TableSlice) -> Result<Option<TableSlice>> {
        if previous.rows.end == self.table.row_count() {
            return Ok(None);
        }
        let batch_end = self.table.get_row_range(previous.batch.batch_index).end;
        if previous.rows.end == batch_end {
            return self.start_next_batch();
        }
        let rows = previous.rows.end..batch_end.min(previous.rows.end + previous.batch.slice_rows as u64);
        Ok(Some(TableSlice {
            table: Arc::clone(&previous.table),
            batch: Arc::clone(&previous.batch),
            slice_index: previous.slice_index + 1,
            streamed_rows: Mutex::default(),
            rows,
            ..*previous
        }))
    }
}

impl RecordSource for TypedSource<'_> {
    fn fill_chunk(&mut self, chunk: &mut Chunk) -> Result<SourceState> {
        // A slice does not share its chunk with text.
        if chunk.record_ends.is_empty()
            && let Some(slice) = self.next_slice.take()
        {
            let fraction = (slice.rows.end - slice.rows.start) as f64 / self.table.row_count().max(1) as f64;
            self.context
                .bytes_read()
                .fetch_add((self.file_bytes as f64 * fraction) as u64, Ordering::Relaxed);
            self.row_count = slice.rows.end;
            self.next_slice = self.find_next_slice(&slice)?;
            chunk.slice = Some(slice);
        }
        Ok(if self.next_slice.is_none() { SourceState::Ended } else { SourceState::Open })
    }

    fn line_count(&self) -> u64 {
        self.row_count
    }
}
