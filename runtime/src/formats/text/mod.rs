//! What the text formats share: dividing a byte stream between its records.

mod splitter;

use std::collections::VecDeque;
use std::io::{self, Read};

pub(super) use splitter::RecordSplitter;

use super::input::ByteStream;

/// Finds where records end in text that arrives in blocks.
pub(super) trait RecordFraming: Send {
    /// Appends the input offset of each record end in `bytes`, which start at `offset` in the input.
    fn find_record_ends(&mut self, bytes: &[u8], offset: u64, record_ends: &mut VecDeque<u64>);

    /// Whether the text after the last record end is a record, if the input stops here.
    fn allows_unterminated_record(&self) -> bool;

    /// Whether no more records can follow.
    fn is_closed(&self) -> bool {
        false
    }

    /// Checks the text that follows the last record of the input, after `line_count` lines.
    fn check_trailer(&self, _trailer: &[u8], _line_count: u64) -> Result<(), String> {
        Ok(())
    }
}

/// A byte stream that can be read ahead.
pub(super) struct TextStream<'a> {
    stream: ByteStream<'a>,
    /// The bytes that have been read and not yet consumed.
    lookahead: Vec<u8>,
    is_exhausted: bool,
}

impl<'a> TextStream<'a> {
    pub fn new(stream: ByteStream<'a>) -> Self {
        Self { stream, lookahead: Vec::new(), is_exhausted: false }
    }

    /// The bytes that have not been consumed.
    pub fn into_reader(self) -> impl Read + Send + 'a {
        io::Cursor::new(self.lookahead).chain(self.stream)
    }

    /// Returns at least the next `byte_count` bytes, if there are so many, and whether the stream ends there.
    pub fn peek_bytes(&mut self, byte_count: usize) -> io::Result<(&[u8], bool)> {
        let missing_count = byte_count.saturating_sub(self.lookahead.len());
        let read_count = self.stream.by_ref().take(missing_count as u64).read_to_end(&mut self.lookahead)?;
        self.is_exhausted |= read_count < missing_count;
        Ok((&self.lookahead, self.is_exhausted))
    }
}

/// The most text before or after an array of records. It is held in memory to be checked.
pub(super) const MAX_WRAPPER_BYTES: usize = 64 << 20;

pub(super) fn create_wrapper_size_error() -> io::Error {
    let max_mebibytes = MAX_WRAPPER_BYTES >> 20;
    io::Error::other(format!(
        "it has more than {max_mebibytes} MiB of other text around its array of records"
    ))
}
