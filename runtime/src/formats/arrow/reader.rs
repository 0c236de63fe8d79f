//! Reads the record batches of an Arrow IPC file or stream, in any order and on any thread.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::fs::File;
use std::io;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{read_dictionary, read_footer_length, read_record_batch};
use arrow_ipc::{Message, root_as_footer, root_as_message};
use arrow_schema::SchemaRef;

use crate::columnar::normalize_batch;
use crate::formats::byte_range::RangeReader;
use crate::formats::library_error::summarize_library_error;
use crate::violation::path::PathSegment;

const FILE_MAGIC: &[u8] = b"ARROW1";
/// The footer's length and the magic bytes, which end a file.
const FILE_TRAILER_SIZE: u64 = 10;
/// Precedes the length of a message, except in data from before Arrow 0.15.
const CONTINUATION_MARKER: u32 = u32::MAX;

pub(crate) struct ArrowReader {
    file: RangeReader,
    schema: SchemaRef,
    batches: Vec<BatchEntry>,
    /// The dictionaries by id. A stream adds a version when it replaces one. Never empty.
    dictionary_versions: Vec<HashMap<i64, ArrayRef>>,
}

struct BatchEntry {
    header: MessageHeader,
    row_count: usize,
    dictionary_version: usize,
}

/// A message's metadata, and the location of its body.
struct MessageHeader {
    flatbuffer: Vec<u8>,
    body_offset: u64,
    body_length: u64,
}

impl ArrowReader {
    /// Reads the schema, the dictionaries and the header of each batch.
    pub fn open(file: File) -> io::Result<Self> {
        let file = RangeReader::new(file)?;
        match file.read_range(0, FILE_MAGIC.len() as u64)?.as_slice() {
            FILE_MAGIC => Self::open_file(file),
            [b'F', b'E', b'A', b'1', ..] => {
                Err(io::Error::other("it is Feather version 1, which is not Arrow IPC"))
            }
            _ => Self::open_stream(file),
        }
    }

    fn open_file(file: RangeReader) -> io::Result<Self> {
        let trailer = file.read_before(file.size(), FILE_TRAILER_SIZE)?;
        let footer_length =
            read_footer_length(std::array::from_fn(|index| trailer[index])).map_err(build_format_error)?;
        let footer = file.read_before(file.size() - FILE_TRAILER_SIZE, footer_length as u64)?;
        let footer = root_as_footer(&footer).map_err(build_format_error)?;
        let mut reader = Self::new(file, footer.schema())?;
        for block in footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten() {
            let header = MessageHeader::read(&reader.file, block.offset().cast_unsigned())?;
            let header = header.ok_or_else(|| build_format_error("the footer lists an empty message"))?;
            // The footer's length includes any padding after the metadata.
            let body_offset = block.offset().saturating_add(block.metaDataLength().into()).cast_unsigned();
            reader.add_message(MessageHeader { body_offset, ..header })?;
        }
        Ok(reader)
    }

    fn open_stream(file: RangeReader) -> io::Result<Self> {
        let header = MessageHeader::read(&file, 0).ok().flatten();
        let header =
            header.ok_or_else(|| build_format_error("it starts with neither `ARROW1` nor a schema"))?;
        let mut reader = Self::new(file, header.parse()?.header_as_schema())?;
        let mut offset = header.get_end_offset();
        while offset < reader.file.size() {
            let Some(header) = MessageHeader::read(&reader.file, offset)? else {
                if reader.file.size() - offset > 8 {
                    return Err(build_format_error("data follows the end-of-stream marker"));
                }
                return Ok(reader);
            };
            offset = header.get_end_offset();
            reader.add_message(header)?;
        }
        // The format makes the marker optional, but nothing else reveals truncation between two batches.
        Err(io::Error::other(
            "the Arrow stream has no end-of-stream marker, so it is truncated or its writer was not closed",
        ))
    }

    fn new(file: RangeReader, schema: Option<arrow_ipc::Schema<'_>>) -> io::Result<Self> {
        let schema = schema.ok_or_else(|| build_format_error("it has no schema"))?;
        if !schema.endianness().equals_to_target_endianness() {
            return Err(io::Error::other("its byte order is not this machine's"));
        }
        if let Some(column) = schema.fields().into_iter().flatten().find(has_128_bit_integers) {
            let path = PathSegment::Key(column.name().unwrap_or_default()).append_to("");
            return Err(io::Error::other(format!(
                "the column `{path}` has Polars' Int128 or UInt128, which is not an Arrow type; \
                cast it to Decimal or String, or remove it, before writing the file"
            )));
        }
        let schema = Arc::new(try_fb_to_schema(schema).map_err(build_format_error)?);
        Ok(Self { file, schema, batches: Vec::new(), dictionary_versions: vec![HashMap::new()] })
    }

    fn add_message(&mut self, header: MessageHeader) -> io::Result<()> {
        let message = header.parse()?;
        let mut dictionary_version = self.dictionary_versions.len() - 1;
        if let Some(dictionary) = message.header_as_dictionary_batch() {
            // A delta only appends values, so earlier batches can share the result.
            let is_in_use =
                self.batches.last().is_some_and(|batch| batch.dictionary_version == dictionary_version);
            if is_in_use && !dictionary.isDelta() {
                self.dictionary_versions.push(self.dictionary_versions[dictionary_version].clone());
                dictionary_version += 1;
            }
            let body = header.read_body(&self.file)?;
            let dictionaries = &mut self.dictionary_versions[dictionary_version];
            return read_dictionary(&body, dictionary, &self.schema, dictionaries, &message.version())
                .map_err(build_format_error);
        }
        let batch = header.parse_record_batch()?;
        let row_count = usize::try_from(batch.length()).map_err(build_format_error)?;
        if batch
            .nodes()
            .and_then(|nodes| nodes.iter().next())
            .is_some_and(|column| column.length() != batch.length())
        {
            return Err(build_format_error(format_args!(
                "a batch of {row_count} rows has a column of another length"
            )));
        }
        self.batches.push(BatchEntry { header, row_count, dictionary_version });
        Ok(())
    }

    /// The schema as it is stored, with its key-value metadata.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// The number of rows in each batch.
    pub fn list_row_counts(&self) -> Vec<usize> {
        self.batches.iter().map(|batch| batch.row_count).collect()
    }

    /// Reads a batch with the normalized schema `target`. A column of type `Null` is not decoded.
    pub fn read_batch(&self, batch_index: usize, target: &SchemaRef) -> io::Result<RecordBatch> {
        let decoded_fields = target.fields().iter().filter(|field| !field.data_type().is_null());
        let decoded_names: HashSet<_> = decoded_fields.map(|field| field.name()).collect();
        let fields = self.schema.fields();
        let projection: Vec<_> =
            (0..fields.len()).filter(|&index| decoded_names.contains(fields[index].name())).collect();
        let BatchEntry { header, dictionary_version, .. } = &self.batches[batch_index];
        let batch = read_record_batch(
            &header.read_body(&self.file)?,
            header.parse_record_batch()?,
            self.schema(),
            &self.dictionary_versions[*dictionary_version],
            Some(&projection),
            &header.parse()?.version(),
        );
        normalize_batch(&batch.map_err(build_format_error)?, target)
    }
}

impl MessageHeader {
    /// Reads the header at `offset`. Returns `None` for the end-of-stream marker.
    fn read(file: &RangeReader, mut offset: u64) -> io::Result<Option<Self>> {
        let mut read_word = || {
            let bytes = file.read_range(offset, 4)?;
            offset += 4;
            io::Result::Ok(u32::from_le_bytes(std::array::from_fn(|index| bytes[index])))
        };
        let length = match read_word()? {
            CONTINUATION_MARKER => u64::from(read_word()?),
            length => u64::from(length),
        };
        if length == 0 {
            return Ok(None);
        }
        let flatbuffer = file.read_range(offset, length)?;
        let body_length =
            root_as_message(&flatbuffer).map_err(build_format_error)?.bodyLength().cast_unsigned();
        let body_offset = offset + length;
        file.check_range(body_offset, body_length)?;
        Ok(Some(Self { flatbuffer, body_offset, body_length }))
    }

    fn parse(&self) -> io::Result<Message<'_>> {
        root_as_message(&self.flatbuffer).map_err(build_format_error)
    }

    fn parse_record_batch(&self) -> io::Result<arrow_ipc::RecordBatch<'_>> {
        let message = self.parse()?;
        message.header_as_record_batch().ok_or_else(|| {
            build_format_error(format_args!("expected a record batch, found {:?}", message.header_type()))
        })
    }

    fn get_end_offset(&self) -> u64 {
        self.body_offset + self.body_length
    }

    fn read_body(&self, file: &RangeReader) -> io::Result<Buffer> {
        file.read_range(self.body_offset, self.body_length).map(Buffer::from_vec)
    }
}

fn has_128_bit_integers(field: &arrow_ipc::Field<'_>) -> bool {
    field.type_as_int().is_some_and(|integer| integer.bitWidth() == 128)
        || field.children().into_iter().flatten().any(|child| has_128_bit_integers(&child))
}

fn build_format_error(cause: impl Display) -> io::Error {
    let cause = summarize_library_error(cause);
    io::Error::other(format!("it is not valid Arrow IPC data: {cause}"))
}
