//! A growable sequence of booleans.

use std::ops::Range;

use arrow_buffer::bit_iterator::BitIterator;
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder};

/// Arrow's bitmap builder, with the traits of a collection. The bits past its length are always zero.
#[derive(Debug)]
pub(crate) struct Bitmap(BooleanBufferBuilder);

impl Bitmap {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(BooleanBufferBuilder::new(capacity))
    }

    /// `len` bits, of which those at `set_indices` are set. `None` sets all.
    pub fn from_indices(set_indices: Option<&[u32]>, len: usize) -> Self {
        let mut bitmap = Self::with_capacity(len);
        bitmap.0.append_n(len, set_indices.is_none());
        for &index in set_indices.unwrap_or_default() {
            bitmap.set(index as usize);
        }
        bitmap
    }

    /// The bits in `range` of `bytes`, least significant bit first.
    pub fn from_packed(bytes: &[u8], range: Range<usize>) -> Self {
        let mut bitmap = Self::with_capacity(range.len());
        bitmap.0.append_packed_range(range, bytes);
        bitmap
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> bool {
        self.0.get_bit(index)
    }

    #[inline]
    pub fn set(&mut self, index: usize) {
        self.0.set_bit(index, true);
    }

    #[inline]
    pub fn push(&mut self, value: bool) {
        self.0.append(value);
    }

    /// Appends the bits in `range` of `other`.
    pub fn append_range(&mut self, other: &Self, range: Range<usize>) {
        self.0.append_packed_range(range, other.as_bytes());
    }

    pub fn as_builder_mut(&mut self) -> &mut BooleanBufferBuilder {
        &mut self.0
    }

    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    pub fn iter(&self) -> BitIterator<'_> {
        BitIterator::new(self.as_bytes(), 0, self.len())
    }

    /// The packed bits, least significant bit first.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_slice()
    }
}

impl Default for Bitmap {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Clone for Bitmap {
    fn clone(&self) -> Self {
        Self::from_packed(self.as_bytes(), 0..self.len())
    }
}

impl PartialEq for Bitmap {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.as_bytes() == other.as_bytes()
    }
}

impl FromIterator<bool> for Bitmap {
    fn from_iter<I: IntoIterator<Item = bool>>(values: I) -> Self {
        let values = values.into_iter();
        let mut bitmap = Self::with_capacity(values.size_hint().0);
        for value in values {
            bitmap.push(value);
        }
        bitmap
    }
}

impl From<&BooleanBuffer> for Bitmap {
    fn from(buffer: &BooleanBuffer) -> Self {
        Self::from_packed(buffer.values(), buffer.offset()..buffer.offset() + buffer.len())
    }
}

impl From<Bitmap> for BooleanBuffer {
    fn from(bitmap: Bitmap) -> Self {
        bitmap.0.build()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_past_the_length_are_zero() {
        let mut truncated = Bitmap::from_indices(None, 13);
        truncated.truncate(3);
        for bitmap in [truncated, Bitmap::from_indices(None, 3), Bitmap::from_packed(&[0xff; 2], 6..9)] {
            assert_eq!(bitmap.as_bytes(), [0b111]);
        }
    }
}
