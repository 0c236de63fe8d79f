//! NDJSON: one JSON record on each line.

use std::collections::VecDeque;
use std::path::Path;

use memchr::memchr_iter;

use super::input::{FileVersion, GuardedReader, Input, LineRange, VersionGuard, open_lines};
use super::text::{RecordFraming, RecordSplitter, TextStream};
use super::{RecordSyntax, SourceContext};
use crate::{Error, Result};

struct LineFraming;

impl RecordFraming for LineFraming {
    fn find_record_ends(&mut self, bytes: &[u8], offset: u64, record_ends: &mut VecDeque<u64>) {
        record_ends.extend(memchr_iter(b'\n', bytes).map(|newline| offset + newline as u64 + 1));
    }

    fn allows_unterminated_record(&self) -> bool {
        true
    }
}

pub(super) fn split_lines<'a>(text: TextStream<'a>, context: SourceContext<'a>) -> RecordSplitter<'a> {
    RecordSplitter::new(text, RecordSyntax::Lines, LineFraming, context)
}

pub(super) fn open_input<'a>(input: Input<'a>, context: SourceContext<'a>) -> Result<RecordSplitter<'a>> {
    Ok(split_lines(context.open_text(input, None)?, context))
}

/// Opens only the lines in `line_range` of the file at `path`, which must still have `version`.
pub(super) fn open_line_range<'a>(
    path: &Path,
    version: Option<FileVersion>,
    line_range: &LineRange,
    context: SourceContext<'a>,
) -> Result<RecordSplitter<'a>> {
    let (lines, offset) =
        open_lines(path, &line_range.bytes).map_err(Error::map_read_error(&context.name))?;
    let guard = VersionGuard::new(lines.get_ref(), version).map_err(Error::map_read_error(&context.name))?;
    let text = TextStream::new(Box::new(GuardedReader::new(lines, guard)));
    Ok(split_lines(text, context).with_start(line_range.lines_before, offset))
}
