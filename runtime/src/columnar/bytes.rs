//! Concatenated byte strings: the values of a binary column, and those of a string column as bytes.

use std::ops::Range;

use super::StringBuffer;
use super::column::{get_range, iter_ranges};

/// The values of a binary column, with the end offset of each.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct BinaryBuffer {
    pub bytes: Vec<u8>,
    pub ends: Vec<usize>,
}

impl BinaryBuffer {
    #[inline]
    pub fn push(&mut self, value: &[u8]) {
        self.bytes.extend_from_slice(value);
        self.ends.push(self.bytes.len());
    }

    /// Appends the values of `other` whose indices are in `range`.
    pub fn append_range(&mut self, other: &Self, range: Range<usize>) {
        for index in range {
            self.push(other.as_slices().get(index));
        }
    }

    /// Keeps the first `value_count` values.
    pub fn truncate(&mut self, value_count: usize) {
        self.ends.truncate(value_count);
        self.bytes.truncate(self.ends.last().copied().unwrap_or(0));
    }

    #[inline(always)]
    pub fn as_slices(&self) -> ByteSlices<'_> {
        ByteSlices { bytes: &self.bytes, ends: &self.ends }
    }
}

impl<'a> FromIterator<&'a [u8]> for BinaryBuffer {
    fn from_iter<I: IntoIterator<Item = &'a [u8]>>(values: I) -> Self {
        let mut buffer = Self::default();
        for value in values {
            buffer.push(value);
        }
        buffer
    }
}

impl StringBuffer {
    #[inline(always)]
    pub fn as_slices(&self) -> ByteSlices<'_> {
        ByteSlices { bytes: self.text.as_bytes(), ends: &self.ends }
    }
}

/// The values of a [`BinaryBuffer`] or a [`StringBuffer`], for code that treats both alike.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ByteSlices<'a> {
    pub bytes: &'a [u8],
    pub ends: &'a [usize],
}

impl<'a> ByteSlices<'a> {
    #[inline(always)]
    pub fn get(self, index: usize) -> &'a [u8] {
        &self.bytes[get_range(self.ends, index)]
    }

    pub fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        iter_ranges(self.ends).map(move |range| &self.bytes[range])
    }
}
