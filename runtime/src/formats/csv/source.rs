//! A CSV input as a source of records.

use std::collections::VecDeque;
use std::sync::Arc;

use super::footer::{FooterLineCount, FooterReader};
use super::header::HeaderMatch;
use super::{CsvHeader, QUOTE_HINT, RowScanner};
use crate::formats::input::Input;
use crate::formats::text::{RecordFraming, RecordSplitter, TextStream};
use crate::formats::{Chunk, RecordSource, RecordSyntax, SourceContext, SourceState};
use crate::{Error, Refusal, RefusalCode, Result};

pub(in crate::formats) struct CsvSource<'a> {
    splitter: RecordSplitter<'a>,
    header_line: Option<String>,
    /// The number of rows above the header, until the first chunk counts them as blank.
    skipped_row_count: u64,
    footer_line_count: FooterLineCount,
}

impl<'a> CsvSource<'a> {
    /// Finds the header of `input`, and skips to the row after it.
    pub fn open(input: Input<'a>, context: SourceContext<'a>) -> Result<Self> {
        let footer_line_count = FooterLineCount::default();
        let mut text = open_rows(input, &context, footer_line_count.clone())?;
        let (prefix, is_complete) =
            text.peek_bytes(CsvHeader::SEARCHED_BYTES).map_err(Error::map_read_error(&context.name))?;
        let HeaderMatch { header, line, end, rows_above } = locate_header(prefix, is_complete, &context)
            .map_err(|message| {
                Refusal::for_table(RefusalCode::Schema, format!("{}: {message}", context.name))
            })?;
        let framing = RowScanner::new(header.dialect);
        let mut splitter =
            RecordSplitter::new(text, RecordSyntax::Csv(Arc::new(header)), framing, context).skip_prefix(end);
        if line.is_none() {
            // A byte-order mark alone is not a line.
            splitter = splitter.with_start(rows_above, end as u64);
        }
        Ok(Self { splitter, header_line: line, skipped_row_count: rows_above, footer_line_count })
    }

    fn count_footer_lines(&self) -> u64 {
        self.footer_line_count.get().copied().unwrap_or(0)
    }
}

/// Opens the text of `input` up to its footer.
pub(super) fn open_rows<'a>(
    input: Input<'a>,
    context: &SourceContext<'a>,
    footer_line_count: FooterLineCount,
) -> Result<TextStream<'a>> {
    let options = context.read.resolve_csv_options();
    options.check_options().map_err(Error::Usage)?;
    let text = context.open_text(input, options.encoding)?;
    Ok(match options.skip_footer {
        None | Some(0) => text,
        Some(line_count) => {
            TextStream::new(Box::new(FooterReader::new(text.into_reader(), line_count, footer_line_count)))
        }
    })
}

fn locate_header(
    prefix: &[u8],
    is_complete: bool,
    context: &SourceContext<'_>,
) -> Result<HeaderMatch, String> {
    let options = context.read.resolve_csv_options();
    let contract = context.read.contract.map(|contract| context.partition.apply_to(contract));
    if !options.has_header() {
        return CsvHeader::assign_by_position(prefix, is_complete, contract.as_deref(), options);
    }
    if let Some(contract) = &contract {
        let result = CsvHeader::find_columns(prefix, is_complete, contract, options);
        if result.is_ok() || !context.read.guesses_header {
            return result;
        }
    }
    CsvHeader::guess_from_rows(prefix, is_complete, contract.as_deref(), options)
}

impl RecordSource for CsvSource<'_> {
    fn fill_chunk(&mut self, chunk: &mut Chunk) -> Result<SourceState> {
        chunk.blank_count += std::mem::take(&mut self.skipped_row_count);
        let state = self.splitter.fill_chunk(chunk)?;
        if state == SourceState::Ended {
            chunk.blank_count += self.count_footer_lines();
        }
        Ok(state)
    }

    fn line_count(&self) -> u64 {
        self.splitter.line_count() + self.count_footer_lines()
    }

    fn header_line(&self) -> Option<&str> {
        self.header_line.as_deref()
    }
}

impl RecordFraming for RowScanner {
    fn find_record_ends(&mut self, bytes: &[u8], offset: u64, record_ends: &mut VecDeque<u64>) {
        self.visit_row_ends(bytes, |end| record_ends.push_back(offset + end as u64));
    }

    fn allows_unterminated_record(&self) -> bool {
        !self.is_quoted()
    }

    fn check_trailer(&self, _trailer: &[u8], line_count: u64) -> Result<(), String> {
        if !self.is_quoted() {
            return Ok(());
        }
        Err(format!("a quote in the row at line {} is never closed; {QUOTE_HINT}", line_count + 1))
    }
}
