//! Removes the last lines of a file, before its rows are split. A footer need not be CSV.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::{Arc, OnceLock};

/// The longest footer. This many bytes are withheld until the file ends.
const MAX_FOOTER_BYTES: usize = 1 << 20;

/// The number of lines that were removed, blank ones included. It is set when the file ends.
pub(super) type FooterLineCount = Arc<OnceLock<u64>>;

/// A stream without its footer.
pub(super) struct FooterReader<R> {
    stream: R,
    /// The `skip_footer` option, which is not zero.
    skipped_count: usize,
    withheld: VecDeque<u8>,
    has_released_bytes: bool,
    removed_count: FooterLineCount,
}

impl<R> FooterReader<R> {
    pub fn new(stream: R, skipped_count: usize, removed_count: FooterLineCount) -> Self {
        Self { stream, skipped_count, withheld: VecDeque::new(), has_released_bytes: false, removed_count }
    }

    /// Removes the footer from `withheld`, which holds the end of the file.
    fn remove_footer(&mut self) -> io::Result<()> {
        let bytes = self.withheld.make_contiguous();
        let mut start = bytes.len();
        for _ in 0..self.skipped_count.min(bytes.len()) {
            let before_blank_lines = bytes[..start].trim_ascii_end();
            start = memchr::memrchr2(b'\r', b'\n', before_blank_lines).map_or(0, |newline| newline + 1);
        }
        let footer = &bytes[start..];
        if footer.len() > MAX_FOOTER_BYTES || start == 0 && self.has_released_bytes {
            return Err(io::Error::other(format!(
                "the {} lines of `skip_footer` exceed the limit of {} MiB",
                self.skipped_count,
                MAX_FOOTER_BYTES >> 20
            )));
        }
        let newline = if footer.contains(&b'\n') { b'\n' } else { b'\r' };
        let line_count = footer.split_inclusive(|&byte| byte == newline).count();
        self.removed_count.get_or_init(|| line_count as u64);
        self.withheld.truncate(start);
        Ok(())
    }
}

impl<R: Read> Read for FooterReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.removed_count.get().is_none() {
            // The extra byte is the line ending before a footer of the greatest length.
            let missing_count =
                (MAX_FOOTER_BYTES + 1 + buffer.len()).saturating_sub(self.withheld.len()) as u64;
            if io::copy(&mut self.stream.by_ref().take(missing_count), &mut self.withheld)? < missing_count {
                self.remove_footer()?;
            }
        }
        self.has_released_bytes = true;
        self.withheld.read(buffer)
    }
}
