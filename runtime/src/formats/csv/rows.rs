//! Where rows end. A quote is special only at the start of a cell, as RFC 4180 has it.

use super::Dialect;
use crate::util::simd::{compute_prefix_xor, match_byte};

const BLOCK_BYTES: usize = 64;

/// Where the next byte is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ScanState {
    RowStart,
    /// Or after a closing quote, where another quote is the second of a doubled pair.
    CellStart,
    Unquoted,
    Quoted,
    AfterUnquotedEscape,
    AfterQuotedEscape,
    Comment,
}

/// Finds the ends of rows in text that arrives in parts.
#[derive(Debug, Clone)]
pub(crate) struct RowScanner {
    dialect: Dialect,
    state: ScanState,
}

impl RowScanner {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, state: ScanState::RowStart }
    }

    /// Whether the text so far ends inside quotes.
    pub fn is_quoted(&self) -> bool {
        matches!(self.state, ScanState::Quoted | ScanState::AfterQuotedEscape)
    }

    /// Consumes `bytes` up to the end of a row, and returns the offset after its newline.
    pub fn find_row_end(&mut self, bytes: &[u8]) -> Option<usize> {
        bytes.iter().position(|&byte| self.scan_byte(byte)).map(|index| index + 1)
    }

    /// Consumes `bytes`, and calls `visit` with the offset after each row's newline.
    pub fn visit_row_ends(&mut self, bytes: &[u8], mut visit: impl FnMut(usize)) {
        for (start, part) in (0..).step_by(BLOCK_BYTES).zip(bytes.chunks(BLOCK_BYTES)) {
            let mut row_ends =
                part.as_array().and_then(|block| self.scan_block(block)).unwrap_or_else(|| {
                    (0..)
                        .zip(part)
                        .fold(0, |ends, (index, &byte)| ends | u64::from(self.scan_byte(byte)) << index)
                });
            while row_ends != 0 {
                visit(start + row_ends.trailing_zeros() as usize + 1);
                row_ends &= row_ends - 1;
            }
        }
    }

    /// Returns whether `byte` ends a row.
    #[inline(always)]
    fn scan_byte(&mut self, byte: u8) -> bool {
        use ScanState::*;
        let dialect = self.dialect;
        self.state = match self.state {
            Quoted if Some(byte) == dialect.quote => CellStart,
            Quoted if Some(byte) == dialect.escape => AfterQuotedEscape,
            Quoted | AfterQuotedEscape => Quoted,
            AfterUnquotedEscape => Unquoted,
            _ if byte == dialect.newline => RowStart,
            Comment => Comment,
            RowStart if Some(byte) == dialect.comment => Comment,
            RowStart | CellStart if Some(byte) == dialect.quote => Quoted,
            RowStart | CellStart if dialect.is_separator_padding(byte) => CellStart,
            _ if byte == dialect.separator => CellStart,
            _ if Some(byte) == dialect.escape && dialect.is_dump() => AfterUnquotedEscape,
            RowStart | CellStart | Unquoted => Unquoted,
        };
        self.state == RowStart
    }

    /// The mask of the bytes of `block` that end a row, if the parity of its quotes alone decides that.
    /// Otherwise it consumes nothing.
    #[inline(always)]
    fn scan_block(&mut self, block: &[u8; BLOCK_BYTES]) -> Option<u64> {
        use ScanState::*;
        let Self { dialect, state } = *self;
        let find_byte = |byte: Option<u8>| byte.map_or(0, |byte| match_byte(block, byte, 0));
        let quotes = find_byte(dialect.quote);
        let newlines = match_byte(block, dialect.newline, 0);
        let separators = match_byte(block, dialect.separator, 0);
        let escapes = find_byte(dialect.escape);
        let quoted = compute_prefix_xor(quotes) ^ if state == Quoted { u64::MAX } else { 0 };

        let row_starts = newlines << 1 | u64::from(state == RowStart);
        let cell_starts = row_starts | (separators | quotes) << 1 | u64::from(state == CellStart);
        let literal_quotes = quotes & quoted & !cell_starts;
        let comments = find_byte(dialect.comment) & row_starts;
        let structural_escapes = escapes & ((quotes | newlines) >> 1 | 1 << (BLOCK_BYTES - 1));
        let last_byte = block[BLOCK_BYTES - 1];
        if literal_quotes | comments | structural_escapes != 0
            || dialect.is_separator_padding(last_byte)
            || matches!(state, AfterUnquotedEscape | AfterQuotedEscape | Comment)
        {
            return None;
        }

        let has_last_byte = |mask: u64| mask >> (BLOCK_BYTES - 1) != 0;
        self.state = if has_last_byte(quoted) {
            Quoted
        } else if has_last_byte(newlines) {
            RowStart
        } else if has_last_byte(separators | quotes) {
            CellStart
        } else {
            Unquoted
        };
        Some(newlines & !quoted)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::test_support::{create_config, generate_dialect, generate_text};
    use super::*;

    proptest! {
        #![proptest_config(create_config())]

        #[test]
        fn block_scan_matches_byte_scan(dialect in generate_dialect(), text in generate_text(), part_length in 1..200_usize) {
            let mut byte_scanner = RowScanner::new(dialect);
            let expected: Vec<_> = (1..).zip(text.bytes()).filter(|&(_, byte)| byte_scanner.scan_byte(byte)).map(|(end, _)| end).collect();

            let mut scanner = RowScanner::new(dialect);
            let mut ends = Vec::new();
            for (part_index, part) in text.as_bytes().chunks(part_length).enumerate() {
                scanner.visit_row_ends(part, |end| ends.push(part_index * part_length + end));
            }
            prop_assert_eq!(ends, expected);
            prop_assert_eq!(scanner.is_quoted(), byte_scanner.is_quoted());
        }
    }
}
