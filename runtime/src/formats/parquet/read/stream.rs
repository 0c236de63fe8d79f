//! Decodes a row group in slices, so that memory does not grow with its size.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use arrow_array::{ArrayRef, NullArray, RecordBatch, RecordBatchOptions};
use arrow_schema::{Field, SchemaRef};
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::errors::{ParquetError, Result};

use super::chunks::ColumnChunks;
use super::{ParquetReader, StoredColumn};
use crate::columnar::ArrayNormalizer;
use crate::formats::library_error::summarize_library_error;
use crate::util::parallel::lock;
use crate::violation::path::PathSegment;

/// A row group whose slices are each read once, in about their order and on any thread.
///
/// Each column has its own lock, so the threads that read consecutive slices follow each other through them.
pub(crate) struct RowGroupStream {
    row_group_index: usize,
    row_count: usize,
    slice_rows: usize,
    /// It is normalized. A column or member of type `Null` is not read.
    schema: SchemaRef,
    columns: Vec<Mutex<ColumnStream>>,
}

#[derive(Default)]
struct ColumnStream {
    /// It is opened for the first slice, and closed after the last.
    decoder: Option<ParquetRecordBatchReader>,
    next_slice_index: usize,
    /// The slices that were decoded on the way to a later one, by index.
    unclaimed_slices: HashMap<usize, ArrayRef>,
    /// The error that ended decoding.
    error: Option<String>,
    stored: Option<StoredColumn>,
}

impl RowGroupStream {
    pub fn new(row_group_index: usize, row_count: usize, slice_rows: usize, schema: SchemaRef) -> Self {
        let columns = schema.fields().iter().map(|_| Mutex::default()).collect();
        Self { row_group_index, row_count, slice_rows, schema, columns }
    }

    pub fn read_slice(&self, reader: &ParquetReader, slice_index: usize) -> io::Result<RecordBatch> {
        let arrays = (0..self.columns.len()).map(|index| self.read_column(reader, slice_index, index));
        let options = RecordBatchOptions::new().with_row_count(Some(self.count_slice_rows(slice_index)));
        RecordBatch::try_new_with_options(self.schema.clone(), arrays.collect::<io::Result<_>>()?, &options)
            .map_err(io::Error::other)
    }

    /// Reads one column of a slice.
    pub fn read_column(
        &self,
        reader: &ParquetReader,
        slice_index: usize,
        column_index: usize,
    ) -> io::Result<ArrayRef> {
        let field = self.schema.field(column_index);
        if field.data_type().is_null() {
            return Ok(Arc::new(NullArray::new(self.count_slice_rows(slice_index))));
        }
        let path = PathSegment::Key(field.name()).append_to("");
        let column = &self.columns[column_index];
        let array = self.claim_slice(reader, field, &mut lock(column), slice_index).map_err(|cause| {
            let index = self.row_group_index;
            io::Error::other(format!("the column `{path}` in row group {index} can't be decoded: {cause}"))
        })?;
        let normalizer = ArrayNormalizer {
            clears_masked_values: false,
            decode_scalars: &|array, target| reader.temporal_decoder.decode_array(array, target),
        };
        normalizer.convert_array(&array, field, &path)
    }

    /// The stored form of each column, once a row group of a single slice has been read. Otherwise it is empty.
    pub fn take_stored_columns(&self) -> Vec<StoredColumn> {
        if !self.is_single_slice() {
            return Vec::new();
        }
        self.columns
            .iter()
            .map(|column| lock(column).stored.take().unwrap_or(StoredColumn::Unavailable))
            .collect()
    }

    fn is_single_slice(&self) -> bool {
        self.row_count <= self.slice_rows
    }

    /// The number of rows in a slice, which is 0 past the last one.
    pub fn count_slice_rows(&self, slice_index: usize) -> usize {
        self.slice_rows.min(self.row_count.saturating_sub(slice_index * self.slice_rows))
    }

    fn claim_slice(
        &self,
        reader: &ParquetReader,
        field: &Field,
        column: &mut ColumnStream,
        slice_index: usize,
    ) -> Result<ArrayRef, String> {
        while column.next_slice_index <= slice_index && column.error.is_none() {
            // It stays set if the decoder panics.
            column.error = Some("its pages are damaged".to_owned());
            let result = self.decode_next_slice(reader, field, column);
            column.error = result.err().map(summarize_library_error);
        }
        column.unclaimed_slices.remove(&slice_index).ok_or_else(|| column.error.clone().unwrap_or_default())
    }

    /// Decodes a slice, and checks that the pages have exactly the rows that the row group declares.
    fn decode_next_slice(
        &self,
        reader: &ParquetReader,
        field: &Field,
        column: &mut ColumnStream,
    ) -> Result<()> {
        let mut decoder = match column.decoder.take() {
            Some(decoder) => decoder,
            None => self.open_decoder(reader, field, &mut column.stored)?,
        };
        let slice_index = column.next_slice_index;
        let is_last = (slice_index + 1) * self.slice_rows >= self.row_count;
        let batch = decoder
            .next()
            .transpose()?
            .filter(|batch| batch.num_rows() == self.count_slice_rows(slice_index));
        let has_more_rows = is_last && decoder.next().transpose()?.is_some();
        let Some(batch) = batch.filter(|_| !has_more_rows) else {
            let message =
                format!("its pages don't hold the {} rows that the footer declares", self.row_count);
            return Err(ParquetError::General(message));
        };
        column.unclaimed_slices.insert(slice_index, batch.column(0).clone());
        column.next_slice_index += 1;
        column.decoder = (!is_last).then_some(decoder);
        Ok(())
    }

    fn open_decoder(
        &self,
        reader: &ParquetReader,
        field: &Field,
        stored: &mut Option<StoredColumn>,
    ) -> Result<ParquetRecordBatchReader> {
        let column = &reader.columns_by_name[field.name()];
        let chunks = ColumnChunks {
            file: &reader.file,
            metadata: &reader.metadata,
            row_group: reader.metadata.row_group(self.row_group_index),
            first_leaf_index: column.first_leaf_index,
            stored_chunks: self.is_single_slice().then(RefCell::default),
        };
        let levels = column.select_levels(field.data_type())?;
        // With room for one more row, a single slice reaches the end of its pages in one call.
        let batch_rows = self.slice_rows + usize::from(self.is_single_slice());
        let decoder = ParquetRecordBatchReader::try_new_with_row_groups(&levels, &chunks, batch_rows, None)?;
        if let Some(stored_chunks) = chunks.stored_chunks.filter(|_| !reader.temporal_decoder.rebases_dates())
        {
            let mut chunks_by_index: HashMap<_, _> = stored_chunks.into_inner().into_iter().collect();
            let mut leaves = (0..).map(|leaf_index| chunks_by_index.remove(&leaf_index));
            *stored = Some(StoredColumn::new(column.field.data_type(), &mut leaves));
        }
        Ok(decoder)
    }
}
