//! A column of strings as input, each of which is the JSON of one record.

use std::collections::VecDeque;

use arrow_array::{Array, StringViewArray};

use crate::Result;
use crate::formats::{Chunk, RecordSource, RecordSyntax, Segment, SourceContext, SourceState};

pub(in crate::formats) struct JsonColumnSource<'a> {
    context: SourceContext<'a>,
    /// The strings that have not been read.
    arrays: VecDeque<StringViewArray>,
    /// The number of strings before the next one, and their total length.
    line_count: u64,
    offset: u64,
}

impl<'a> JsonColumnSource<'a> {
    pub fn new(arrays: Vec<StringViewArray>, lines_before: u64, context: SourceContext<'a>) -> Self {
        Self { context, arrays: arrays.into(), line_count: lines_before, offset: 0 }
    }
}

impl RecordSource for JsonColumnSource<'_> {
    /// A null string is read as JSON's `null`.
    fn fill_chunk(&mut self, chunk: &mut Chunk) -> Result<SourceState> {
        let start = chunk.byte_count;
        let first_index = chunk.record_ends.len();
        let chunk_bytes = self.context.read.chunk_bytes();
        chunk.buffer.truncate(start);
        for text in self.arrays.iter().flatten() {
            chunk.buffer.extend_from_slice(text.unwrap_or("null").as_bytes());
            chunk.byte_count = chunk.buffer.len();
            chunk.record_ends.push(chunk.byte_count);
            if chunk.is_full(chunk_bytes) {
                break;
            }
        }
        let record_count = chunk.record_ends.len() - first_index;
        chunk.segments.push(Segment {
            source_index: self.context.source_index,
            syntax: RecordSyntax::Strings,
            first_line: self.line_count + 1,
            line_count: record_count as u64,
            offset: self.offset,
            range: start..chunk.byte_count,
            record_indices: first_index..chunk.record_ends.len(),
        });
        self.line_count += record_count as u64;
        self.offset += (chunk.byte_count - start) as u64;
        let mut consumed_count = record_count;
        while let Some(array) = self.arrays.pop_front() {
            if consumed_count < array.len() {
                self.arrays.push_front(array.slice(consumed_count, array.len() - consumed_count));
                break;
            }
            consumed_count -= array.len();
        }
        Ok(if self.arrays.is_empty() { SourceState::Ended } else { SourceState::Open })
    }

    fn line_count(&self) -> u64 {
        self.line_count
    }
}
