//! The line endings, byte-order mark and size limit of a record in a text file.

use std::ops::Range;

pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// The longest record, unless a run sets another limit.
pub(crate) const MAX_RECORD_BYTES: usize = 64 << 20;

/// The range of the record in `line`: before the line ending, and after a byte-order mark that starts the file.
#[inline]
pub(crate) fn find_line_body(line: &[u8], starts_file: bool) -> Range<usize> {
    let start = if starts_file && line.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut line = line.strip_suffix(b"\n").unwrap_or(line);
    // Writing CRLF through a Windows text file gives two CRs.
    while let Some(shorter) = line.strip_suffix(b"\r") {
        line = shorter;
    }
    start..line.len()
}
