//! Reads the row groups of a Parquet file, in any order and on any thread.

mod chunks;
mod pages;
mod schema;
mod stored;
mod stream;
mod temporal;

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use parquet::basic::Type as PhysicalType;
use parquet::column::page::Page;
use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader,
    ParquetStatisticsPolicy,
};

use self::chunks::{FileRange, open_pages};
use self::pages::find_longest_entry;
use self::schema::{ColumnSchema, build_column_schemas};
pub(super) use self::stored::StoredChunk;
pub(crate) use self::stored::StoredColumn;
pub(crate) use self::stream::RowGroupStream;
use self::temporal::TemporalDecoder;
use crate::formats::byte_range::RangeReader;

/// The footer's length and the magic bytes, which end a file.
const TRAILER_SIZE: u64 = 8;

pub(crate) struct ParquetReader {
    file: Arc<RangeReader>,
    metadata: ParquetMetaData,
    schema: SchemaRef,
    columns_by_name: HashMap<String, ColumnSchema>,
    temporal_decoder: TemporalDecoder,
}

impl ParquetReader {
    /// Reads and checks the footer.
    pub fn open(file: File) -> io::Result<Self> {
        let file = RangeReader::new(file)?;
        let metadata = read_footer(&file)?;
        check_row_counts(&metadata)?;
        let entries = metadata.file_metadata().key_value_metadata().into_iter().flatten();
        let key_values: HashMap<_, _> =
            entries.map(|entry| (entry.key.clone(), entry.value.clone().unwrap_or_default())).collect();
        let temporal_decoder = TemporalDecoder::new(&key_values);
        let columns = build_column_schemas(metadata.file_metadata(), temporal_decoder.default_int96_unit)?;
        let fields: Vec<_> = columns.iter().map(|column| column.field.clone()).collect();
        let schema = Arc::new(Schema::new(fields).with_metadata(key_values));
        let columns_by_name =
            columns.into_iter().map(|column| (column.field.name().clone(), column)).collect();
        Ok(Self { file: Arc::new(file), metadata, schema, columns_by_name, temporal_decoder })
    }

    /// The schema before normalization, with the file's key-value metadata.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// The number of rows in each row group.
    pub fn list_row_counts(&self) -> Vec<usize> {
        self.metadata.row_groups().iter().map(|row_group| row_group.num_rows() as usize).collect()
    }

    /// Reads a row group with the normalized schema `target`. A column or member of type `Null` is not read.
    pub fn read_row_group(&self, row_group_index: usize, target: &SchemaRef) -> io::Result<RecordBatch> {
        let row_count = self.metadata.row_group(row_group_index).num_rows() as usize;
        if row_count == 0 {
            return Ok(RecordBatch::new_empty(target.clone()));
        }
        RowGroupStream::new(row_group_index, row_count, row_count, target.clone()).read_slice(self, 0)
    }

    /// The number of values and nulls in all leaf columns of a row group.
    pub fn count_values(&self, row_group_index: usize) -> u64 {
        let chunks = self.metadata.row_group(row_group_index).columns();
        chunks.iter().map(|chunk| chunk.num_values().cast_unsigned()).fold(0, u64::saturating_add)
    }

    /// About how many bytes the columns of `target` take in a row group, once they are decoded and each
    /// reference to a dictionary is replaced with its longest string.
    pub fn estimate_decoded_bytes(&self, row_group_index: usize, target: &Schema) -> u64 {
        let chunks = self.metadata.row_group(row_group_index).columns();
        let mut byte_count: u64 = 0;
        for field in target.fields().iter().filter(|field| !field.data_type().is_null()) {
            for chunk in &chunks[self.columns_by_name[field.name()].get_leaf_range()] {
                byte_count = byte_count.saturating_add(self.estimate_chunk_bytes(chunk));
            }
        }
        byte_count
    }

    fn estimate_chunk_bytes(&self, chunk: &ColumnChunkMetaData) -> u64 {
        let count_bytes =
            |value_bytes: usize| chunk.num_values().cast_unsigned().saturating_mul(value_bytes as u64);
        match chunk.column_type() {
            PhysicalType::BYTE_ARRAY => {
                let text_bytes = count_bytes(self.find_longest_dictionary_entry(chunk).unwrap_or(0));
                text_bytes
                    .max(chunk.uncompressed_size().cast_unsigned())
                    .saturating_add(count_bytes(size_of::<u128>()))
            }
            PhysicalType::FIXED_LEN_BYTE_ARRAY => {
                count_bytes(size_of::<u128>().max(chunk.column_descr().type_length() as usize))
            }
            _ => count_bytes(size_of::<u64>()),
        }
    }

    /// Any error is left for decoding to report.
    fn find_longest_dictionary_entry(&self, chunk: &ColumnChunkMetaData) -> Option<usize> {
        let mut pages = open_pages(FileRange::new(&self.file, chunk).ok()?, chunk).ok()?;
        pages.peek_next_page().ok()?.filter(|page| page.is_dict)?;
        let Page::DictionaryPage { buf, .. } = pages.get_next_page().ok()?? else { return None };
        Some(find_longest_entry(&buf))
    }
}

fn read_footer(file: &RangeReader) -> io::Result<ParquetMetaData> {
    let trailer = file.read_before(file.size(), TRAILER_SIZE.min(file.size()))?;
    let footer_length = match trailer.split_first_chunk() {
        Some((length, b"PAR1")) => u32::from_le_bytes(*length),
        Some((_, b"PARE")) => return Err(io::Error::other("it is encrypted")),
        _ => {
            return Err(io::Error::other(
                "it is truncated or is not a Parquet file: it doesn't end with `PAR1`",
            ));
        }
    };
    let footer = file.read_before(file.size() - TRAILER_SIZE, footer_length.into())?;
    // Statistics are never used, so malformed ones must not make a file unreadable.
    let options = ParquetMetaDataOptions::new().with_column_stats_policy(ParquetStatisticsPolicy::SkipAll);
    Ok(ParquetMetaDataReader::decode_metadata_with_options(&footer, Some(&options))?)
}

/// Checks the row groups' counts, which size allocations, against the footer's other counts.
fn check_row_counts(metadata: &ParquetMetaData) -> io::Result<()> {
    let mut total_row_count: i64 = 0;
    for (index, row_group) in metadata.row_groups().iter().enumerate() {
        let row_count = row_group.num_rows();
        for chunk in row_group.columns() {
            let value_count = chunk.num_values();
            if row_count < 0 || value_count < row_count || (row_count == 0 && value_count > 0) {
                return Err(io::Error::other(format!(
                    "row group {index} declares {row_count} rows, but its column `{}` declares {value_count} values",
                    chunk.column_path().string()
                )));
            }
        }
        total_row_count = total_row_count.saturating_add(row_count);
    }
    // Some writers leave the file's count at 0.
    let file_row_count = metadata.file_metadata().num_rows();
    if file_row_count != 0 && file_row_count != total_row_count {
        return Err(io::Error::other(format!(
            "its footer declares {file_row_count} rows, but its row groups have {total_row_count}"
        )));
    }
    Ok(())
}
