//! JSON: an array of records, consecutive records, or a column of JSON strings.

mod boundaries;
mod column;
mod structure;
mod wrapper;

use std::collections::VecDeque;
use std::io;

use boundaries::{Delimiter, ValueScanner};
pub(super) use column::JsonColumnSource;
pub(super) use structure::StructureValidator;
use wrapper::{JsonLayout, Wrapper, detect_layout};

use super::input::Input;
use super::text::{MAX_WRAPPER_BYTES, RecordFraming, RecordSplitter, TextStream, create_wrapper_size_error};
use super::{RecordSyntax, SourceContext, ndjson};
use crate::{Error, Result};

/// Detects how `input` holds its records, and skips whatever precedes the first.
pub(super) fn open_input<'a>(input: Input<'a>, context: SourceContext<'a>) -> Result<RecordSplitter<'a>> {
    let mut text = context.open_text(input, None)?;
    let layout = read_layout(&mut text, context.read.options.records.as_deref())
        .map_err(Error::map_read_error(&context.name))?;
    Ok(match layout {
        JsonLayout::Lines => ndjson::split_lines(text, context),
        JsonLayout::Values { start } => {
            let framing = JsonFraming { scanner: ValueScanner::new(Delimiter::None), wrapper: None };
            RecordSplitter::new(text, RecordSyntax::Values, framing, context).skip_prefix(start)
        }
        JsonLayout::Array { start, wrapper } => {
            let framing =
                JsonFraming { scanner: ValueScanner::new(Delimiter::Comma), wrapper: Some(wrapper) };
            RecordSplitter::new(text, RecordSyntax::Array, framing, context).skip_prefix(start)
        }
    })
}

/// Peeks at more and more of `text` until its layout is certain.
fn read_layout(text: &mut TextStream<'_>, records_path: Option<&str>) -> io::Result<JsonLayout> {
    let mut byte_count = 1 << 16;
    loop {
        let (prefix, is_complete) = text.peek_bytes(byte_count)?;
        match detect_layout(prefix, is_complete, records_path).map_err(io::Error::other)? {
            Some(layout) => return Ok(layout),
            None if byte_count < MAX_WRAPPER_BYTES => byte_count *= 4,
            None => return Err(create_wrapper_size_error()),
        }
    }
}

struct JsonFraming {
    scanner: ValueScanner,
    /// What surrounds the records, if they are the elements of an array.
    wrapper: Option<Wrapper>,
}

impl RecordFraming for JsonFraming {
    fn find_record_ends(&mut self, bytes: &[u8], offset: u64, record_ends: &mut VecDeque<u64>) {
        self.scanner.find_value_ends(bytes, |end| record_ends.push_back(offset + end as u64));
    }

    fn allows_unterminated_record(&self) -> bool {
        !self.is_closed()
    }

    fn is_closed(&self) -> bool {
        self.scanner.is_closed()
    }

    fn check_trailer(&self, trailer: &[u8], record_count: u64) -> Result<(), String> {
        match &self.wrapper {
            Some(wrapper) if self.is_closed() => wrapper.check_suffix(trailer),
            Some(_) => Err(format!("it ends in or after record {record_count}, before the array is closed")),
            None if self.scanner.is_inside_value() => Err(format!(
                "a bracket or a quote in or after record {} is never closed",
                record_count.max(1)
            )),
            None => Ok(()),
        }
    }
}
