//! The interface of an input format, and the choice of format for an input.

use std::sync::atomic::AtomicU64;

use super::input::{Input, Partition};
use super::text::TextStream;
use super::{Chunk, Format, ReadContext, csv, json, ndjson, table, workbook};
use crate::model::TextEncoding;
use crate::util::decoding::DecodingReader;
use crate::util::parameter::Parameter;
use crate::{Error, Result};

/// An open input, which is read from its first record to its last.
pub(super) trait RecordSource: Send {
    /// Appends complete records to `chunk` until it is full or the input ends.
    fn fill_chunk(&mut self, chunk: &mut Chunk) -> Result<SourceState>;

    /// The number of lines read so far, or of records where the format has no lines.
    fn line_count(&self) -> u64;

    /// The line that names the columns, if the format has one.
    fn header_line(&self) -> Option<&str> {
        None
    }

    /// The sheet that is read, if the input is a workbook.
    fn sheet_name(&self) -> Option<&str> {
        None
    }
}

/// Whether a source has more records.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum SourceState {
    Open,
    Ended,
}

/// What a format needs to open one input.
pub(super) struct SourceContext<'a> {
    pub name: String,
    /// The index of the input among the run's inputs.
    pub source_index: u32,
    pub partition: Partition,
    pub read: ReadContext<'a>,
}

impl<'a> SourceContext<'a> {
    /// The counter of stored bytes that have been read.
    pub fn bytes_read(&self) -> &'a AtomicU64 {
        self.read.bytes_read
    }

    /// Opens the decompressed text of `input`, as UTF-8. `encoding` applies unless it has a byte-order mark.
    pub fn open_text(&self, input: Input<'a>, encoding: Option<TextEncoding>) -> Result<TextStream<'a>> {
        let stream = input.open_stream(self.bytes_read()).map_err(Error::map_read_error(&self.name))?;
        Ok(TextStream::new(Box::new(DecodingReader::new(stream, encoding.map(|encoding| encoding.0)))))
    }

    /// The format that `input` is read as.
    pub fn resolve_format(&self, input: &Input<'_>) -> Result<Format> {
        if matches!(input, Input::Table { .. }) {
            return Ok(Format::Arrow);
        }
        let format = self.read.options.format.or(Format::from_path(&self.name));
        match (format, &self.read.options.records) {
            (_, None) => Ok(format.unwrap_or(Format::Ndjson)),
            (None | Some(Format::Json | Format::Ndjson), Some(_)) => Ok(Format::Json),
            (Some(other), Some(_)) => Err(Error::Usage(format!(
                "{} selects an array in JSON, and {} is {}",
                Parameter::Records,
                self.name,
                other.name()
            ))),
        }
    }
}

/// Opens `input` as `format`.
pub(super) fn open_source<'a>(
    input: Input<'a>,
    format: Format,
    context: SourceContext<'a>,
) -> Result<Box<dyn RecordSource + 'a>> {
    Ok(match (input, format) {
        (Input::JsonColumn { arrays, lines_before, .. }, _) => {
            Box::new(json::JsonColumnSource::new(arrays, lines_before, context))
        }
        (Input::File { path, version, line_range: Some(line_range), .. }, _) => {
            Box::new(ndjson::open_line_range(&path, version, &line_range, context)?)
        }
        (input, Format::Ndjson) => Box::new(ndjson::open_input(input, context)?),
        (input, Format::Json) => Box::new(json::open_input(input, context)?),
        (input, Format::Csv) => Box::new(csv::CsvSource::open(input, context)?),
        (input, Format::Excel) => Box::new(workbook::WorkbookSource::open(input, context)?),
        (input, Format::Parquet | Format::Arrow) => {
            Box::new(table::TypedSource::open(input, format, context)?)
        }
    })
}
