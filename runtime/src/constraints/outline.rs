//! What the byte length and the first byte of a string prove about it.

use super::LengthBounds;

/// A sufficient condition for `min_length`, `max_length` and `non_blank` that does not read a string's text.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OutlineTest {
    min_ascii_bytes: u32,
    /// A code point has at most four bytes.
    min_bytes: u32,
    max_bytes: u32,
    /// Whether the first byte must be a visible ASCII character.
    pub checks_first_byte: bool,
}

impl OutlineTest {
    pub(super) fn new(lengths: LengthBounds, non_blank: bool) -> Self {
        let clamp = |length: usize| u32::try_from(length).unwrap_or(u32::MAX);
        let min_length = lengths.min.max(non_blank.into());
        Self {
            min_ascii_bytes: clamp(min_length),
            min_bytes: clamp(min_length.saturating_mul(4).saturating_sub(3)),
            max_bytes: clamp(lengths.max),
            checks_first_byte: non_blank,
        }
    }

    /// `is_ascii` is true only if the string is known to be ASCII. The lengths that pass are a range.
    #[inline(always)]
    pub fn accepts_length(self, byte_length: u32, is_ascii: bool) -> bool {
        ((byte_length >= self.min_bytes) | is_ascii & (byte_length >= self.min_ascii_bytes))
            & (byte_length <= self.max_bytes)
    }

    #[inline(always)]
    pub fn accepts_first_byte(self, first_byte: u8) -> bool {
        !self.checks_first_byte | first_byte.is_ascii_graphic()
    }
}
