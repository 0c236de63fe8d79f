//! A bit for each row of a block. Unlike Arrow's bitmaps, it needs no allocation.

use std::array;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

use arrow_buffer::bit_chunk_iterator::BitChunks;
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder};

use crate::util::simd::{match_byte, run_with_wide_vectors};

/// The operands and the result of an operator on this many rows fit in the first-level cache.
pub(super) const BLOCK_ROWS: usize = 1024;

/// The bits past the end of a shorter block are arbitrary, unless it says otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Mask([u64; BLOCK_ROWS / 64]);

impl Mask {
    pub const NONE: Self = Self([0; _]);
    pub const ALL: Self = Self([u64::MAX; _]);

    /// The first `row_count` bits.
    pub fn from_row_count(row_count: usize) -> Self {
        Self(array::from_fn(|index| !u64::MAX.unbounded_shl(row_count.saturating_sub(64 * index) as u32)))
    }

    /// The bits of `rows` in `bits`.
    pub fn from_bits(bits: &BooleanBuffer, rows: Range<usize>) -> Self {
        let mut words = BitChunks::new(bits.values(), bits.offset() + rows.start, rows.len()).iter_padded();
        Self(array::from_fn(|_| words.next().unwrap_or(0)))
    }

    /// Collects a byte for each flag before packing them, so that the loop over `flags` is vectorized.
    #[inline(always)]
    pub fn from_flags(flags: impl Iterator<Item = bool>) -> Self {
        run_with_wide_vectors(
            #[inline(always)]
            || {
                let mut bytes = [0; BLOCK_ROWS];
                for (byte, flag) in bytes.iter_mut().zip(flags) {
                    *byte = u8::from(flag);
                }
                Self(array::from_fn(|index| match_byte(&bytes.as_chunks().0[index], 1, 0)))
            },
        )
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 != 0
    }

    pub fn set(&mut self, index: usize, value: bool) {
        let word = &mut self.0[index / 64];
        *word = *word & !(1 << (index % 64)) | u64::from(value) << (index % 64);
    }

    /// The indices of the bits that are set.
    pub fn iter_indices(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(word_index, mut word)| {
            std::iter::from_fn(move || {
                let bit_index = word.lowest_one()?;
                word &= word - 1;
                Some(64 * word_index + bit_index as usize)
            })
        })
    }

    /// Appends the first `row_count` bits to `builder`.
    pub fn append_to(self, builder: &mut BooleanBufferBuilder, row_count: usize) {
        builder.append_packed_range(0..row_count, self.0.map(u64::to_le_bytes).as_flattened());
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitOrAssign for Mask {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
