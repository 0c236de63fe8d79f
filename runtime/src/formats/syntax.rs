//! The syntaxes in which a chunk holds records as text.

use std::ops::Range;
use std::sync::Arc;

use super::csv::CsvHeader;
use crate::Code;

/// How the records of a segment are written.
#[derive(Debug, Clone)]
pub(crate) enum RecordSyntax {
    /// JSON, with one record on each line.
    Lines,
    /// Consecutive JSON values of any number of lines.
    Values,
    /// The elements of a JSON array.
    Array,
    /// JSON, with one record in each string of a column.
    Strings,
    Csv(Arc<CsvHeader>),
}

impl RecordSyntax {
    #[inline]
    pub fn csv_header(&self) -> Option<&CsvHeader> {
        if let Self::Csv(header) = self { Some(header) } else { None }
    }

    /// The violation code for a malformed record.
    pub fn error_code(&self) -> Code {
        if let Self::Csv(_) = self { Code::CsvSyntax } else { Code::JsonSyntax }
    }

    pub fn newline(&self) -> u8 {
        self.csv_header().map_or(b'\n', |header| header.dialect.newline)
    }

    /// Whether records end where their brackets balance, so that a malformed one hides the start of the next.
    pub fn is_bracket_delimited(&self) -> bool {
        matches!(self, Self::Values | Self::Array)
    }

    /// A rejected record's `bytes` as they are saved. JSON is put on one line, to be admitted again as NDJSON.
    pub fn to_raw_record(&self, bytes: &[u8]) -> Vec<u8> {
        if matches!(self, Self::Lines | Self::Csv(_)) {
            return bytes.to_vec();
        }
        bytes.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }).collect()
    }

    /// The range of `bytes` that belongs to the record, given whether they include its start and its end.
    /// A JSON value includes neither the white space around it nor the comma or bracket after it.
    #[inline]
    pub fn trim_record(&self, bytes: &[u8], has_start: bool, has_end: bool) -> Range<usize> {
        let value = match (self, bytes) {
            (Self::Lines | Self::Csv(_), _) => return 0..bytes.len(),
            (Self::Array, [element @ .., b',' | b']']) if has_end => element,
            (Self::Array | Self::Values | Self::Strings, _) => bytes,
        };
        let is_space = |byte: &&u8| matches!(byte, b' ' | b'\t' | b'\r' | b'\n');
        let trailing_count = if has_end { value.iter().rev().take_while(is_space).count() } else { 0 };
        let end = value.len() - trailing_count;
        let start = if has_start { value[..end].iter().take_while(is_space).count() } else { 0 };
        start..end
    }

    /// Whether `bytes`, which were delimited as the last record of a segment, hold no record: they are
    /// the white space after the last value of a file, or the end of an empty array.
    pub(super) fn is_trailer(&self, bytes: &[u8], is_first_record: bool) -> bool {
        let may_be_empty = match self {
            Self::Values => true,
            Self::Array => is_first_record && bytes.ends_with(b"]"),
            Self::Lines | Self::Strings | Self::Csv(_) => false,
        };
        may_be_empty && self.trim_record(bytes, true, true).is_empty()
    }

    /// Whether a line or row holds no record under any contract.
    #[inline]
    pub fn is_blank(&self, text: &str) -> bool {
        match self {
            Self::Csv(header) => {
                header.dialect.is_comment(text) || header.dialect.is_blank(text) && !header.is_empty_row(text)
            }
            Self::Lines => text.bytes().all(|byte| matches!(byte, b' ' | b'\t' | b'\r')),
            Self::Values | Self::Array | Self::Strings => false,
        }
    }

    /// Whether a line or row holds no record under the contract that it is read with.
    #[inline]
    pub fn is_skipped(&self, text: &str) -> bool {
        if let Self::Csv(header) = self { header.skips_row(text) } else { self.is_blank(text) }
    }
}
