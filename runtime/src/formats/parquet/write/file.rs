//! Appends encoded row groups to a file, and writes its footer.

use std::io::{self, Write};

use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::basic::Encoding;
use parquet::column::page::PageWriter;
use parquet::errors::ParquetError;
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, KeyValue, ParquetMetaData, ParquetMetaDataWriter, RowGroupMetaData,
};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, SchemaDescPtr};

use super::pages::EncodedPages;
use super::row_group::ColumnChunk;
use super::{Compression, RowGroup, RowGroupEncoder};

const MAGIC: &[u8] = b"PAR1";
const FORMAT_VERSION: i32 = 1;
const CREATED_BY: &str = concat!("indenture version ", env!("CARGO_PKG_VERSION"));

/// Two variants of the `ColumnOrder` union, in Thrift's compact protocol.
const TYPE_DEFINED_ORDER: [u8; 3] = [0x1c, 0, 0];
const IEEE_754_TOTAL_ORDER: [u8; 3] = [0x2c, 0, 0];

/// A Parquet file that is being written.
pub(crate) struct ParquetWriter<W: Write> {
    output: TrackedWrite<W>,
    schema: SchemaDescPtr,
    compression: Compression,
    key_values: Vec<KeyValue>,
    row_groups: Vec<RowGroupMetaData>,
}

impl<W: Write + Send> ParquetWriter<W> {
    /// Starts a file for the row groups of `encoder`.
    pub fn new(output: W, encoder: &RowGroupEncoder<'_>) -> io::Result<Self> {
        let mut writer = Self {
            output: TrackedWrite::new(output),
            schema: encoder.parquet_schema.clone(),
            compression: encoder.compression,
            key_values: Vec::new(),
            row_groups: Vec::new(),
        };
        writer.add_metadata(ARROW_SCHEMA_META_KEY, encode_arrow_schema(&encoder.arrow_schema));
        writer.output.write_all(MAGIC)?;
        Ok(writer)
    }

    /// Adds an entry to the file's key-value metadata.
    pub fn add_metadata(&mut self, key: &str, value: String) {
        self.key_values.push(KeyValue::new(key.to_owned(), value));
    }

    /// The number of rows written so far.
    pub fn row_count(&self) -> u64 {
        self.row_groups.iter().map(|row_group| row_group.num_rows().cast_unsigned()).sum()
    }

    /// Appends `row_group`, unless it has no rows.
    pub fn write_row_group(&mut self, row_group: RowGroup) -> io::Result<()> {
        if row_group.row_count == 0 {
            return Ok(());
        }
        let schema = self.schema.clone();
        let file_offset = self.output.bytes_written();
        let mut columns = Vec::with_capacity(schema.num_columns());
        for (chunk, descriptor) in row_group.column_chunks.into_iter().zip(schema.columns()) {
            columns.push(self.write_column_chunk(chunk, descriptor.clone()).map_err(into_io_error)?);
        }
        let metadata = RowGroupMetaData::builder(schema)
            .set_num_rows(row_group.row_count as i64)
            .set_file_offset(file_offset as i64)
            .set_total_byte_size(columns.iter().map(ColumnChunkMetaData::uncompressed_size).sum())
            .set_column_metadata(columns);
        self.row_groups.push(metadata.build()?);
        Ok(())
    }

    /// Writes the footer, and returns the output.
    pub fn finish(mut self) -> io::Result<W> {
        let column_count = self.schema.num_columns();
        let file_metadata = FileMetaData::new(
            FORMAT_VERSION,
            self.row_count().cast_signed(),
            Some(CREATED_BY.to_owned()),
            Some(self.key_values),
            self.schema,
            None,
        );
        let mut footer = Vec::new();
        ParquetMetaDataWriter::new(&mut footer, &ParquetMetaData::new(file_metadata, self.row_groups))
            .finish()?;
        replace_float_column_orders(&mut footer, column_count)?;
        self.output.write_all(&footer)?;
        self.output.flush()?;
        Ok(self.output.into_inner()?)
    }

    fn write_column_chunk(
        &mut self,
        chunk: ColumnChunk,
        descriptor: ColumnDescPtr,
    ) -> Result<ColumnChunkMetaData, ParquetError> {
        match chunk {
            ColumnChunk::Encoded(pages) => self.write_pages(*pages, descriptor),
            ColumnChunk::Copied(chunk) => {
                let offset = self.output.bytes_written();
                self.output.write_all(&chunk.stored.bytes)?;
                chunk.build_metadata(descriptor, offset)
            }
        }
    }

    fn write_pages(
        &mut self,
        EncodedPages { dictionary_page, data_page }: EncodedPages,
        descriptor: ColumnDescPtr,
    ) -> Result<ColumnChunkMetaData, ParquetError> {
        let mut metadata = ColumnChunkMetaData::builder(descriptor)
            .set_compression(self.compression.to_codec())
            .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, data_page.encoding()])
            .set_num_values(data_page.num_values().into());
        if let Some(statistics) = data_page.compressed_page().statistics() {
            metadata = metadata.set_statistics(statistics.clone());
        }
        let mut page_writer = SerializedPageWriter::new(&mut self.output);
        let dictionary = dictionary_page.map(|page| page_writer.write_page(page)).transpose()?;
        let data = page_writer.write_page(data_page)?;
        metadata = metadata
            .set_dictionary_page_offset(dictionary.as_ref().map(|page| page.offset.cast_signed()))
            .set_data_page_offset(data.offset.cast_signed());
        let dictionary = dictionary.unwrap_or_default();
        metadata
            .set_total_compressed_size((dictionary.compressed_size + data.compressed_size) as i64)
            .set_total_uncompressed_size((dictionary.uncompressed_size + data.uncompressed_size) as i64)
            .build()
    }
}

/// Declares the type-defined order for every column of a serialized `footer`.
///
/// The `parquet` crate always declares the IEEE 754 total order for floats, and readers that predate
/// that order, such as Polars 0.55, refuse the file. The order has no effect, since floats have no bounds here.
fn replace_float_column_orders(footer: &mut [u8], column_count: usize) -> io::Result<()> {
    // The column orders are the last field of the metadata, which ends with a stop byte.
    let end = footer.len() - FOOTER_SIZE - 1;
    let start = end - column_count * TYPE_DEFINED_ORDER.len();
    for order in footer[start..end].as_chunks_mut().0 {
        if ![TYPE_DEFINED_ORDER, IEEE_754_TOTAL_ORDER].contains(order) {
            return Err(io::Error::other("the Parquet footer does not end with its column orders"));
        }
        *order = TYPE_DEFINED_ORDER;
    }
    Ok(())
}

/// Unwraps an I/O error, so that the caller sees its kind and its own message.
fn into_io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |cause| *cause),
        other => other.into(),
    }
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;
    use parquet::basic::ColumnOrder;
    use parquet::file::metadata::ParquetMetaDataReader;

    use super::*;
    use crate::columnar::{ColumnData, ColumnTable};
    use crate::model::layout::{ColumnLayout, ColumnSource, ColumnType};

    fn write_floats<W: Write + Send>(output: W, row_count: usize) -> io::Result<W> {
        let columns = [true, false].map(|single| ColumnLayout {
            name: format!("single_{single}"),
            ty: ColumnType::Float { is_float32: single },
            nullable: false,
            source: ColumnSource::Value,
            field_indices: Vec::new(),
            path: String::new(),
        });
        let values = ColumnData::Float((0..row_count).map(|row| row as f64).collect());
        let table = ColumnTable { row_count, columns: vec![values.into(); 2] };
        let encoder = RowGroupEncoder::new(&columns, Compression::None)?;
        let mut writer = ParquetWriter::new(output, &encoder)?;
        writer.write_row_group(encoder.encode_rows(&[&table], &[])?)?;
        writer.finish()
    }

    #[test]
    fn floats_have_the_type_defined_order_and_no_bounds() {
        let file = Bytes::from(write_floats(Vec::new(), 3).unwrap());
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&file).unwrap();
        for index in 0..2 {
            assert!(matches!(
                metadata.file_metadata().column_order(index),
                ColumnOrder::TYPE_DEFINED_ORDER(_)
            ));
            let statistics = metadata.row_group(0).column(index).statistics().unwrap();
            assert_eq!(statistics.null_count_opt(), Some(0));
            assert_eq!(statistics.min_bytes_opt(), None);
            assert_eq!(statistics.max_bytes_opt(), None);
        }
    }

    #[test]
    fn write_error_keeps_its_kind_in_a_page_and_in_the_footer() {
        for row_count in [10_000, 1] {
            let error = write_floats(&mut [0_u8; 16][..], row_count).unwrap_err();
            assert_eq!(error.kind(), io::ErrorKind::WriteZero, "{row_count} rows");
        }
    }
}
