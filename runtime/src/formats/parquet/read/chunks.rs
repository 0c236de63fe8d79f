//! Supplies the pages of a column to the `parquet` crate's decoder.

use std::cell::RefCell;
use std::io::{self, BufReader, Read};
use std::iter::{Once, once};
use std::sync::Arc;

use bytes::Bytes;
use parquet::arrow::arrow_reader::RowGroups;
use parquet::column::page::{Page, PageIterator, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use super::pages::{VisitedPages, strip_padding};
use super::stored::StoredChunk;
use crate::formats::byte_range::RangeReader;

/// Page headers are read through a buffer of this size.
const HEADER_BUFFER_BYTES: usize = 512;

/// The chunks of one top-level column in one row group.
pub(super) struct ColumnChunks<'a> {
    pub file: &'a Arc<RangeReader>,
    pub metadata: &'a ParquetMetaData,
    pub row_group: &'a RowGroupMetaData,
    /// The index of the column's first leaf among the file's leaves.
    pub first_leaf_index: usize,
    /// If set, each chunk is read whole and is added here with its leaf index. Otherwise a page is read at a time.
    pub stored_chunks: Option<RefCell<Vec<(usize, StoredChunk)>>>,
}

impl RowGroups for ColumnChunks<'_> {
    fn num_rows(&self) -> usize {
        self.row_group.num_rows() as usize
    }

    fn column_chunks(&self, leaf_index: usize) -> Result<Box<dyn PageIterator>> {
        let chunk = self.row_group.column(self.first_leaf_index + leaf_index);
        let range = FileRange::new(self.file, chunk)?;
        let mut stored_chunk = None;
        let pages = if let Some(stored_chunks) = &self.stored_chunks {
            let bytes = range.get_bytes(0, range.len() as usize)?;
            let stored = stored_chunk.insert(StoredChunk::new(bytes.clone(), range.start, chunk));
            stored_chunks.borrow_mut().push((leaf_index, stored.clone()));
            open_pages(bytes, chunk)?
        } else {
            open_pages(range, chunk)?
        };
        let column = chunk.column_descr_ptr();
        let visit = move |page: &mut Page| {
            let was_padded = strip_padding(page, &column);
            if let Some(stored_chunk) = &stored_chunk {
                stored_chunk.add_page(page, was_padded);
            }
        };
        Ok(Box::new(SingleChunk(once(Box::new(VisitedPages { pages, visit })))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(once(self.row_group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.metadata
    }
}

/// The pages of `chunk`, whose bytes are `source`. The reader verifies each page that has a CRC.
pub(super) fn open_pages(
    source: impl ChunkReader + 'static,
    chunk: &ColumnChunkMetaData,
) -> Result<Box<dyn PageReader>> {
    let chunk =
        chunk.clone().into_builder().set_dictionary_page_offset(None).set_data_page_offset(0).build()?;
    // The row count is used only with a page index.
    Ok(Box::new(SerializedPageReader::new(Arc::new(source), &chunk, 0, None)?))
}

/// The bytes of a column chunk in its file.
pub(super) struct FileRange {
    file: Arc<RangeReader>,
    start: u64,
    end: u64,
}

impl FileRange {
    pub fn new(file: &Arc<RangeReader>, chunk: &ColumnChunkMetaData) -> Result<Self> {
        if let Some(path) = chunk.file_path().filter(|path| !path.is_empty()) {
            return Err(ParquetError::General(format!("its pages are in another file, {path:?}")));
        }
        // Some writers give the offset 0 for a dictionary page that doesn't exist.
        let start =
            chunk.dictionary_page_offset().filter(|&offset| offset > 0).unwrap_or(chunk.data_page_offset());
        let start = start.cast_unsigned();
        let length = chunk.compressed_size().cast_unsigned();
        file.check_range(start, length)?;
        Ok(Self { file: Arc::clone(file), start, end: start + length })
    }
}

impl Length for FileRange {
    fn len(&self) -> u64 {
        self.end - self.start
    }
}

impl ChunkReader for FileRange {
    type T = BufReader<Self>;

    fn get_read(&self, offset: u64) -> Result<Self::T> {
        let start = self.start.saturating_add(offset).min(self.end);
        Ok(BufReader::with_capacity(
            HEADER_BUFFER_BYTES,
            Self { file: Arc::clone(&self.file), start, end: self.end },
        ))
    }

    fn get_bytes(&self, offset: u64, length: usize) -> Result<Bytes> {
        Ok(self.file.read_range(self.start.saturating_add(offset), length as u64)?.into())
    }
}

impl Read for FileRange {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.file.read_range(self.start, self.len().min(buffer.len() as u64))?;
        self.start += bytes.len() as u64;
        bytes.as_slice().read(buffer)
    }
}

struct SingleChunk(Once<Box<dyn PageReader>>);

impl Iterator for SingleChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(Ok)
    }
}

impl PageIterator for SingleChunk {}
