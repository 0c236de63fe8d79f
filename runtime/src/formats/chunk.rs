//! Chunks: ranges of input that hold complete records, so that each can be decoded independently.

use std::fs::File;
use std::ops::Range;

use memchr::memchr_iter;

use super::RecordSyntax;
use super::input::Partition;
use super::table::TableSlice;
use super::workbook::SheetRows;
use crate::json::find_line_body;
use crate::validate::{decode_utf8, make_too_long_violation};
use crate::{Error, Violations};

/// Complete records from one or more inputs.
#[derive(Debug, Default)]
pub(crate) struct Chunk {
    /// Only the first `byte_count` bytes are input. The rest stay initialized, so that it can be reused.
    pub buffer: Vec<u8>,
    pub byte_count: usize,
    /// The offset in `buffer` at which each record ends.
    pub record_ends: Vec<usize>,
    pub segments: Vec<Segment>,
    /// A record that follows the segments, and was too long to hold in memory.
    pub oversize: Option<OversizeRecord>,
    /// Rows of a typed table. A chunk that has them has no text.
    pub slice: Option<TableSlice>,
    /// Rows of a workbook, which follow the segments.
    pub sheet_rows: Option<SheetRows>,
    /// An error that follows the segments and stops the run.
    pub fatal_error: Option<FatalError>,
    /// The number of rows that were skipped above CSV headers, and of footer lines.
    pub blank_count: u64,
    pub max_record_bytes: usize,
    /// The `key=value` directories that all of its inputs are in.
    pub partition: Partition,
}

impl Chunk {
    /// Half a megabyte is still in the core's own cache when it is decoded.
    pub const DEFAULT_BYTES: usize = 1 << 19;
    /// A rejection is far larger than a short invalid line, so the record count is limited as well.
    pub(super) const MAX_RECORDS: usize = 1 << 14;

    /// Whether it ends in something that no segment can follow.
    fn is_closed(&self) -> bool {
        self.oversize.is_some()
            || self.slice.is_some()
            || self.sheet_rows.is_some()
            || self.fatal_error.is_some()
    }

    pub(super) fn is_full(&self, max_bytes: usize) -> bool {
        self.is_closed() || self.byte_count >= max_bytes || self.record_ends.len() >= Self::MAX_RECORDS
    }

    pub(super) fn is_empty(&self) -> bool {
        self.record_ends.is_empty() && !self.is_closed() && self.blank_count == 0
    }

    pub fn get_bytes(&self, range: Range<usize>) -> &[u8] {
        &self.buffer[range]
    }

    /// The text of `segment`, if all of it is UTF-8. One check is faster than one for each record.
    pub fn get_segment_text(&self, segment: &Segment) -> Option<&str> {
        simdutf8::basic::from_utf8(self.get_bytes(segment.range.clone())).ok()
    }

    /// The text of the record at `span`, without its line ending or a byte-order mark.
    /// `segment_text` is the result of [`Self::get_segment_text`].
    #[inline(always)]
    pub fn get_record_text<'a>(
        &'a self,
        segment: &Segment,
        segment_text: Option<&'a str>,
        span: &RecordSpan,
    ) -> Result<&'a str, Violations> {
        let body =
            self.find_record_body(span).ok_or_else(|| make_too_long_violation(self.max_record_bytes))?;
        match segment_text {
            Some(text) => Ok(&text[body.start - segment.range.start..body.end - segment.range.start]),
            None => decode_utf8(self.get_bytes(body), segment.syntax.error_code()),
        }
    }

    /// The range of [`Self::get_record_text`] in `buffer`, unless the record is too long.
    #[inline(always)]
    pub fn find_record_body(&self, span: &RecordSpan) -> Option<Range<usize>> {
        let body = find_line_body(self.get_bytes(span.range.clone()), span.offset == Some(0));
        (body.len() <= self.max_record_bytes)
            .then(|| span.range.start + body.start..span.range.start + body.end)
    }

    /// The location of each record of `segment`.
    pub fn iter_spans<'a>(&'a self, segment: &'a Segment) -> impl Iterator<Item = RecordSpan> + 'a {
        let mut start = segment.range.start;
        let mut line = segment.first_line;
        let has_single_line_records = segment.line_count == segment.record_indices.len() as u64;
        // One search of the segment is faster than one for each record.
        let mut newlines =
            memchr_iter(segment.syntax.newline(), self.get_bytes(segment.range.clone())).peekable();
        self.record_ends[segment.record_indices.clone()].iter().map(move |&end| {
            let trimmed = segment.syntax.trim_record(self.get_bytes(start..end), true, true);
            let range = start + trimmed.start..start + trimmed.end;
            let offset = Some(segment.offset + (range.start - segment.range.start) as u64);
            let span = RecordSpan { source_index: segment.source_index, line, offset, range };
            if has_single_line_records {
                line += 1;
            } else {
                while newlines.next_if(|newline| segment.range.start + newline < end).is_some() {
                    line += 1;
                }
            }
            start = end;
            span
        })
    }
}

/// The part of a chunk that came from one input.
#[derive(Debug, Clone)]
pub(crate) struct Segment {
    pub source_index: u32,
    pub syntax: RecordSyntax,
    /// The number of its first line, from 1.
    pub first_line: u64,
    pub line_count: u64,
    /// The offset of its first byte in the input.
    pub offset: u64,
    /// Its range in [`Chunk::buffer`].
    pub range: Range<usize>,
    /// Its range in [`Chunk::record_ends`].
    pub record_indices: Range<usize>,
}

/// The location of one record.
#[derive(Debug, Clone)]
pub(crate) struct RecordSpan {
    pub source_index: u32,
    pub line: u64,
    /// The offset of its first byte in the input. A row of a typed table has none.
    pub offset: Option<u64>,
    /// Its range in [`Chunk::buffer`], with the line ending.
    pub range: Range<usize>,
}

/// A record longer than `max_record_bytes`, which was hashed as it was read.
#[derive(Debug)]
pub(crate) struct OversizeRecord {
    pub span: RecordSpan,
    pub sha256: [u8; 32],
    /// A temporary file that holds it, if that was requested.
    pub saved_copy: Option<File>,
}

/// Malformed input after which the start of the next record is unknown.
#[derive(Debug)]
pub(crate) struct FatalError {
    pub source_index: u32,
    pub message: String,
}

impl FatalError {
    /// The error for the JSON record at `span`, whose syntax error `message` describes.
    pub fn from_json_syntax(span: &RecordSpan, message: &str) -> Self {
        let start = span.offset.unwrap_or(0) + 1;
        let message =
            format!("it is not JSON in record {}, which starts at byte {start}: {message}", span.line);
        Self { source_index: span.source_index, message }
    }

    /// The error that stops a run whose inputs have these `source_names`.
    pub fn to_error(&self, source_names: &[impl std::fmt::Display]) -> Error {
        let cause = std::io::Error::other(self.message.clone());
        Error::map_read_error(&source_names[self.source_index as usize])(cause)
    }
}
