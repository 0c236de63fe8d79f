//! Divides one text stream into chunks at record boundaries.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

use memchr::memchr_iter;
use sha2::{Digest, Sha256};

use super::{MAX_WRAPPER_BYTES, RecordFraming, TextStream, create_wrapper_size_error};
use crate::formats::json::StructureValidator;
use crate::formats::{
    Chunk, FatalError, OversizeRecord, RecordSource, RecordSpan, RecordSyntax, Segment, SourceContext,
    SourceState,
};
use crate::{Error, Result};

/// A byte-order mark and a CR don't count towards `max_record_bytes`.
const RECORD_OVERHEAD_BYTES: usize = 4;

/// The [`RecordSource`] of any text format, given the format's syntax and framing.
pub(in crate::formats) struct RecordSplitter<'a> {
    context: SourceContext<'a>,
    text: TextStream<'a>,
    syntax: RecordSyntax,
    framing: Box<dyn RecordFraming>,
    /// The number of lines before the next record.
    line_count: u64,
    /// The input offset of the next record.
    offset: u64,
    /// The input offset up to which `framing` has searched.
    searched_offset: u64,
    /// The input offsets of the record ends that have been found and not yet added to a chunk.
    record_ends: VecDeque<u64>,
}

impl RecordSource for RecordSplitter<'_> {
    fn fill_chunk(&mut self, chunk: &mut Chunk) -> Result<SourceState> {
        self.split_records(chunk).map_err(Error::map_read_error(&self.context.name))
    }

    fn line_count(&self) -> u64 {
        self.line_count
    }
}

impl<'a> RecordSplitter<'a> {
    pub fn new(
        text: TextStream<'a>,
        syntax: RecordSyntax,
        framing: impl RecordFraming + 'static,
        context: SourceContext<'a>,
    ) -> Self {
        Self {
            context,
            text,
            syntax,
            framing: Box::new(framing),
            line_count: 0,
            offset: 0,
            searched_offset: 0,
            record_ends: VecDeque::new(),
        }
    }

    /// Declares that the stream starts after `line_count` lines and `offset` bytes of its input.
    pub fn with_start(self, line_count: u64, offset: u64) -> Self {
        Self { line_count, offset, searched_offset: offset, ..self }
    }

    /// Discards the first `byte_count` bytes, which have been peeked at and hold no record.
    pub fn skip_prefix(mut self, byte_count: usize) -> Self {
        let line_count = self.count_lines(&self.text.lookahead[..byte_count], 0);
        self.text.lookahead.drain(..byte_count);
        self.with_start(line_count, byte_count as u64)
    }

    fn split_records(&mut self, chunk: &mut Chunk) -> io::Result<SourceState> {
        let start = chunk.byte_count;
        let chunk_bytes = self.context.read.chunk_bytes();
        chunk.byte_count += self.text.lookahead.len();
        grow_buffer(&mut chunk.buffer, chunk.byte_count);
        chunk.buffer[start..chunk.byte_count].copy_from_slice(&self.text.lookahead);
        self.read_until(chunk_bytes, start, chunk)?;
        while self.record_ends.is_empty() && !self.is_fully_searched() {
            if chunk.byte_count - start > chunk.max_record_bytes.saturating_add(RECORD_OVERHEAD_BYTES) {
                return self.skip_oversize_record(start, chunk);
            }
            self.read_until(chunk.byte_count + chunk_bytes, start, chunk)?;
        }
        let segment = self.take_segment(start, chunk);
        let end = segment.range.end;
        chunk.fatal_error = self.check_oversize_structure(chunk, &segment).err();
        chunk.segments.push(segment);
        if chunk.fatal_error.is_some() {
            return Ok(SourceState::Ended);
        }
        self.carry_over(end, chunk)
    }

    fn is_fully_searched(&self) -> bool {
        self.text.is_exhausted || self.framing.is_closed()
    }

    /// Moves as many record ends to `chunk` as it can hold. The first record begins at `start`.
    fn take_segment(&mut self, start: usize, chunk: &mut Chunk) -> Segment {
        let first_index = chunk.record_ends.len();
        let mut record_count = self.record_ends.len().min(Chunk::MAX_RECORDS - first_index);
        let taken_ends = self.record_ends.drain(..record_count);
        chunk.record_ends.extend(taken_ends.map(|end| start + (end - self.offset) as usize));
        let mut range = start..start;
        if let Some((&end, earlier_ends)) = chunk.record_ends[first_index..].split_last() {
            range.end = end;
            let last_record = chunk.get_bytes(earlier_ends.last().copied().unwrap_or(start)..end);
            if self.syntax.is_trailer(last_record, self.line_count == 0 && earlier_ends.is_empty()) {
                record_count -= 1;
            }
        }
        let segment = Segment {
            source_index: self.context.source_index,
            syntax: self.syntax.clone(),
            first_line: self.line_count + 1,
            line_count: self.count_lines(chunk.get_bytes(range.clone()), record_count),
            offset: self.offset,
            range,
            record_indices: first_index..first_index + record_count,
        };
        self.line_count += segment.line_count;
        self.offset += segment.range.len() as u64;
        segment
    }

    /// Checks the structure of the JSON records in `segment` that are too long to be decoded.
    fn check_oversize_structure(&self, chunk: &Chunk, segment: &Segment) -> Result<(), FatalError> {
        if !self.syntax.is_bracket_delimited() || segment.range.len() <= chunk.max_record_bytes {
            return Ok(());
        }
        for span in chunk.iter_spans(segment).filter(|span| span.range.len() > chunk.max_record_bytes) {
            check_structure(&mut StructureValidator::default(), chunk.get_bytes(span.range.clone()), &span)?;
        }
        Ok(())
    }

    /// Moves the bytes after `end` out of `chunk`, to begin the next one.
    fn carry_over(&mut self, end: usize, chunk: &mut Chunk) -> io::Result<SourceState> {
        chunk.buffer[end..chunk.byte_count].clone_into(&mut self.text.lookahead);
        chunk.byte_count = end;
        if !self.record_ends.is_empty() || !self.is_fully_searched() {
            return Ok(SourceState::Open);
        }
        if self.framing.is_closed() {
            let (_, is_complete) = self.text.peek_bytes(MAX_WRAPPER_BYTES)?;
            if !is_complete {
                return Err(create_wrapper_size_error());
            }
        }
        // The error goes in the chunk, since decoding may find the syntax error that caused it.
        if let Err(message) = self.framing.check_trailer(&self.text.lookahead, self.line_count) {
            chunk.fatal_error = Some(FatalError { source_index: self.context.source_index, message });
        }
        Ok(SourceState::Ended)
    }

    /// Fills `chunk` to `byte_count` even if reads are short, so that chunk boundaries depend only on
    /// the input. Then finds the record ends in the new bytes. The next record begins at `start`.
    fn read_until(&mut self, byte_count: usize, start: usize, chunk: &mut Chunk) -> io::Result<()> {
        while chunk.byte_count < byte_count && !self.text.is_exhausted {
            // Growing in steps saves a small run from zeroing the memory of a full chunk.
            grow_buffer(&mut chunk.buffer, byte_count.min(chunk.byte_count * 2 + 4096));
            let end = byte_count.min(chunk.buffer.len());
            match self.text.stream.read(&mut chunk.buffer[chunk.byte_count..end]) {
                Ok(0) => self.text.is_exhausted = true,
                Ok(read_count) => chunk.byte_count += read_count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        let unsearched_start = start + (self.searched_offset - self.offset) as usize;
        self.find_record_ends(chunk.get_bytes(unsearched_start..chunk.byte_count));
        Ok(())
    }

    fn find_record_ends(&mut self, bytes: &[u8]) {
        self.framing.find_record_ends(bytes, self.searched_offset, &mut self.record_ends);
        self.searched_offset += bytes.len() as u64;
        // The last record needs no line ending.
        if self.text.is_exhausted
            && self.framing.allows_unterminated_record()
            && self.record_ends.back().copied().unwrap_or(self.offset) < self.searched_offset
        {
            self.record_ends.push_back(self.searched_offset);
        }
    }

    /// Reads past the record that begins at `start`, and hashes it without holding it in memory.
    fn skip_oversize_record(&mut self, start: usize, chunk: &mut Chunk) -> io::Result<SourceState> {
        let mut span = RecordSpan {
            source_index: self.context.source_index,
            line: self.line_count + 1,
            offset: Some(self.offset),
            range: start..start,
        };
        let mut saved_copy = self.context.read.saves_oversize_records.then(tempfile::tempfile).transpose()?;
        let mut validator = self.syntax.is_bracket_delimited().then(StructureValidator::default);
        let mut hasher = Sha256::new();
        let mut newline_count = 0;
        let mut last_byte = None;
        loop {
            let record_end = self.record_ends.pop_front();
            let block_length = (record_end.unwrap_or(self.searched_offset) - self.offset) as usize;
            let block = chunk.get_bytes(start..start + block_length);
            let trimmed = self.syntax.trim_record(block, last_byte.is_none(), record_end.is_some());
            span.offset = span.offset.map(|offset| offset + trimmed.start as u64);
            let bytes = &block[trimmed];
            if let Some(validator) = &mut validator
                && let Err(error) = check_structure(validator, bytes, &span)
            {
                chunk.fatal_error = Some(error);
                return Ok(SourceState::Ended);
            }
            hasher.update(bytes);
            if let Some(file) = &mut saved_copy {
                file.write_all(&self.syntax.to_raw_record(bytes))?;
            }
            newline_count += memchr_iter(self.syntax.newline(), bytes).count() as u64;
            last_byte = bytes.last().copied().or(last_byte);
            self.offset += block_length as u64;
            chunk.buffer.copy_within(start + block_length..chunk.byte_count, start);
            chunk.byte_count -= block_length;
            if record_end.is_some() || self.text.is_exhausted {
                break;
            }
            self.read_until(start + self.context.read.chunk_bytes(), start, chunk)?;
        }
        chunk.oversize = Some(OversizeRecord { span, sha256: hasher.finalize().into(), saved_copy });
        let state = self.carry_over(start, chunk)?;
        self.line_count += if self.syntax.is_bracket_delimited() {
            1
        } else {
            newline_count + u64::from(last_byte != Some(self.syntax.newline()))
        };
        Ok(state)
    }

    /// The number of lines in `bytes`, which hold `record_count` records. Only a CSV row counts as several.
    fn count_lines(&self, bytes: &[u8], record_count: usize) -> u64 {
        let Some(header) = self.syntax.csv_header() else { return record_count as u64 };
        let newline = header.dialect.newline;
        let has_unterminated_line = bytes.last().is_some_and(|&last_byte| last_byte != newline);
        memchr_iter(newline, bytes).count() as u64 + u64::from(has_unterminated_line)
    }
}

/// Checks the next `bytes` of the JSON record at `span`.
fn check_structure(
    validator: &mut StructureValidator,
    bytes: &[u8],
    span: &RecordSpan,
) -> Result<(), FatalError> {
    validator.check_bytes(bytes);
    validator.describe_error().map_or(Ok(()), |message| Err(FatalError::from_json_syntax(span, &message)))
}

fn grow_buffer(buffer: &mut Vec<u8>, min_length: usize) {
    buffer.resize(min_length.max(buffer.len()), 0);
}
