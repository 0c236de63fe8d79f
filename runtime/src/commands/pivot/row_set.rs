//! A set of a wide table's rows, as a bitmap.

use std::ops::Range;

use arrow_buffer::bit_iterator::BitIndexU32Iterator;
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder};

use crate::columnar::Column;

pub(super) struct RowSetBuilder(BooleanBufferBuilder);

impl RowSetBuilder {
    /// An empty subset of `row_count` rows.
    pub fn new(row_count: usize) -> Self {
        let mut bitmap = BooleanBufferBuilder::new(row_count);
        bitmap.advance(row_count);
        Self(bitmap)
    }

    /// Adds `row`, and returns whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, row: u32) -> bool {
        let is_new = !self.0.get_bit(row as usize);
        self.0.set_bit(row as usize, true);
        is_new
    }

    pub fn build(self) -> RowSet {
        RowSet(self.0.build())
    }
}

#[derive(Debug, Clone)]
pub(super) struct RowSet(BooleanBuffer);

impl RowSet {
    /// An empty subset of `row_count` rows.
    pub fn new(row_count: usize) -> Self {
        Self(BooleanBuffer::new_unset(row_count))
    }

    /// The rows in which any of `columns` is not null.
    pub fn from_valid_rows<'a>(columns: impl IntoIterator<Item = &'a Column>, row_count: usize) -> Self {
        let mut rows = RowSetBuilder::new(row_count);
        for column in columns {
            for (row, _) in column.iter_valid_rows() {
                rows.insert(row);
            }
        }
        rows.build()
    }

    #[inline(always)]
    pub fn contains(&self, row: u32) -> bool {
        self.0.value(row as usize)
    }

    pub fn len(&self) -> usize {
        self.0.count_set_bits()
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    pub fn difference(&self, other: &Self) -> Self {
        Self(&self.0 & &!&other.0)
    }

    pub fn complement(&self) -> Self {
        Self(!&self.0)
    }

    /// The rows in the set, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.set_indices_u32()
    }

    /// The rows in the set that are within `rows`, as offsets from `rows.start`, in ascending order.
    #[inline(always)]
    pub fn iter_offsets(&self, rows: &Range<usize>) -> impl Iterator<Item = u32> {
        BitIndexU32Iterator::new(self.0.values(), self.0.offset() + rows.start, rows.len())
    }

    /// The bitmap as 64-bit words. The last one is padded with zeros.
    pub fn iter_words(&self) -> impl Iterator<Item = u64> {
        let chunks = self.0.bit_chunks();
        chunks.iter().chain([chunks.remainder_bits()]).take(self.0.len().div_ceil(64))
    }

    /// The bits of `rows`.
    pub fn slice_bitmap(&self, rows: &Range<usize>) -> BooleanBuffer {
        self.0.slice(rows.start, rows.len())
    }

    /// The indices that sort `rows`, which holds each row of the set once. Entries beyond the
    /// bitmap are skipped. No comparison is needed: a row's rank is the number of set bits before it.
    pub fn sort_indices(&self, rows: &[u32]) -> Vec<u32> {
        let mut rank_count = 0;
        let mut ranked_words = Vec::with_capacity(self.0.len().div_ceil(64));
        for word in self.iter_words() {
            ranked_words.push((word, rank_count));
            rank_count += word.count_ones();
        }
        let mut indices = vec![0; rank_count as usize];
        for (index, &row) in (0..).zip(rows) {
            if let Some((word, first_rank)) = ranked_words.get(row as usize / 64) {
                let lower_bits = word & !(u64::MAX << (row % 64));
                indices[(first_rank + lower_bits.count_ones()) as usize] = index;
            }
        }
        indices
    }
}
