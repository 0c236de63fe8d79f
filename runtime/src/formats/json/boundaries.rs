//! Finds where consecutive JSON values end, 64 bytes at a time.
//!
//! This step is serial, so it only counts brackets outside strings. Decoding checks the syntax.

use crate::util::simd::{compute_prefix_xor, match_byte};

const BLOCK_BYTES: usize = 64;
/// The bit in which `[` differs from `{`, and `]` from `}`.
const BRACKET_BIT: u8 = 0x20;

/// What separates consecutive values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Delimiter {
    /// In an array, a value ends after the comma or closing bracket that follows it.
    Comma,
    /// At the top level of a file, a value ends after its own closing bracket.
    None,
}

#[derive(Debug)]
pub(super) struct ValueScanner {
    delimiter: Delimiter,
    /// The number of open brackets in the current value. It is negative once the array has closed.
    depth: i64,
    /// All ones inside a string, and otherwise zero.
    string_mask: u64,
    /// Whether the next byte follows a backslash.
    is_escaped: bool,
}

impl ValueScanner {
    pub fn new(delimiter: Delimiter) -> Self {
        Self { delimiter, depth: 0, string_mask: 0, is_escaped: false }
    }

    pub fn is_closed(&self) -> bool {
        self.depth < 0
    }

    /// Whether a bracket or a string is open.
    pub fn is_inside_value(&self) -> bool {
        self.depth > 0 || self.string_mask != 0
    }

    /// Calls `on_end` with the offset of each value end in the next `bytes` of the text.
    pub fn find_value_ends(&mut self, bytes: &[u8], mut on_end: impl FnMut(usize)) {
        let (full_blocks, remainder) = bytes.as_chunks::<BLOCK_BYTES>();
        let mut padded_block = [b' '; BLOCK_BYTES];
        padded_block[..remainder.len()].copy_from_slice(remainder);
        let partial_block = (!remainder.is_empty()).then_some((&padded_block, remainder.len()));
        let blocks = full_blocks.iter().map(|block| (block, BLOCK_BYTES)).chain(partial_block);
        for (block_index, (block, length)) in blocks.enumerate() {
            if self.is_closed() {
                return;
            }
            self.scan_block(block, length, |end| on_end(block_index * BLOCK_BYTES + end));
        }
    }

    #[inline(always)]
    fn scan_block(&mut self, block: &[u8; BLOCK_BYTES], length: usize, mut on_end: impl FnMut(usize)) {
        let quotes =
            match_byte(block, b'"', 0) & !self.find_escaped_bytes(match_byte(block, b'\\', 0), length);
        let in_string = compute_prefix_xor(quotes) ^ self.string_mask;
        self.string_mask = (in_string.cast_signed() >> 63).cast_unsigned();
        let opens = match_byte(block, b'{', BRACKET_BIT) & !in_string;
        let closes = match_byte(block, b'}', BRACKET_BIT) & !in_string;
        let separators = match self.delimiter {
            Delimiter::Comma => match_byte(block, b',', 0) & !in_string,
            Delimiter::None => closes,
        };
        // Inside a value that is too deep to end in this block, only the depth matters.
        let can_end = self.depth <= i64::from(closes.count_ones());
        let mut structural = opens | closes | if can_end { separators } else { 0 };
        while structural != 0 {
            let index = structural.trailing_zeros();
            structural &= structural - 1;
            self.depth += (opens >> index & 1).cast_signed() - (closes >> index & 1).cast_signed();
            if self.depth + (!separators >> index & 1).cast_signed() <= 0 {
                on_end(index as usize + 1);
                if self.delimiter == Delimiter::None {
                    self.depth = 0;
                } else if self.is_closed() {
                    return;
                }
            }
        }
    }

    /// The mask of the bytes that follow an unescaped backslash, in a block of `length` bytes.
    #[inline(always)]
    fn find_escaped_bytes(&mut self, backslashes: u64, length: usize) -> u64 {
        let mut escaped = u128::from(self.is_escaped);
        let mut pending = backslashes & !(escaped as u64);
        while pending != 0 {
            escaped |= 2 << pending.trailing_zeros();
            pending &= (pending - 1) & !(escaped as u64);
        }
        self.is_escaped = escaped >> length & 1 == 1;
        escaped as u64
    }
}
