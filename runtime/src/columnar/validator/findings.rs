//! What the columnar validator has found in each row of a column.

use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};

use crate::util::simd::run_with_wide_vectors;

/// The number of values in a block test. A block that fails is still in the cache when its values are tested.
const BLOCK_ROWS: usize = 1024;
const WORD_BITS: usize = u64::BITS as usize;

/// The findings for the records of a batch, or for the items of a list column.
pub(super) struct Findings {
    row_count: usize,
    /// A bit for each suspect row.
    suspect_words: Vec<u64>,
    /// How many fields `unknown: drop` discards from each row. It is empty if there are none.
    pub dropped_field_counts: Vec<u32>,
}

impl Findings {
    pub fn new(row_count: usize) -> Self {
        let suspect_words = vec![0; row_count.div_ceil(WORD_BITS)];
        Self { row_count, suspect_words, dropped_field_counts: Vec::new() }
    }

    pub fn row_count(&self) -> usize {
        self.row_count
    }

    pub fn is_suspect(&self, row: usize) -> bool {
        self.suspect_words[row / WORD_BITS] >> (row % WORD_BITS) & 1 == 1
    }

    pub fn mark_row(&mut self, row: usize) {
        self.suspect_words[row / WORD_BITS] |= 1 << (row % WORD_BITS);
    }

    /// Marks the set bits of `rows`, except where `nulls` has a null.
    pub fn mark_rows(&mut self, rows: &BooleanBuffer, nulls: Option<&NullBuffer>) {
        let rows = nulls.map_or_else(|| rows.clone(), |nulls| rows & nulls.inner());
        for (suspect_word, word) in self.suspect_words.iter_mut().zip(rows.bit_chunks().iter_padded()) {
            *suspect_word |= word;
        }
    }

    /// Marks every row that is not null in `nulls`.
    pub fn mark_valid_rows(&mut self, nulls: Option<&NullBuffer>) {
        self.mark_rows(&BooleanBuffer::new_set(self.row_count), nulls);
    }

    /// Marks each row that is not null in `nulls`, and whose value fails `accepts`.
    pub fn mark_failures<T: Copy>(
        &mut self,
        values: &[T],
        nulls: Option<&NullBuffer>,
        accepts_all: impl Fn(&[T]) -> bool,
        accepts: impl Fn(T) -> bool,
    ) {
        if let Some(failures) = find_failures(values, accepts_all, accepts) {
            self.mark_rows(&failures, nulls);
        }
    }

    /// Counts a dropped field in every row that is not null in `nulls`.
    pub fn count_dropped_field(&mut self, nulls: Option<&NullBuffer>) {
        self.dropped_field_counts.resize(self.row_count, 0);
        for (row, count) in self.dropped_field_counts.iter_mut().enumerate() {
            *count += u32::from(nulls.is_none_or(|nulls| nulls.is_valid(row)));
        }
    }

    /// Adds the findings for `items` to the rows of the lists that `offsets` delimit.
    pub fn add_items(&mut self, items: Self, offsets: &[i64]) {
        if !items.dropped_field_counts.is_empty() {
            self.dropped_field_counts.resize(self.row_count, 0);
            for (count, &[start, end]) in self.dropped_field_counts.iter_mut().zip(offsets.array_windows()) {
                *count += items.dropped_field_counts[start as usize..end as usize].iter().sum::<u32>();
            }
        }
        let mut row = 0;
        for item_index in items.into_suspects().set_indices() {
            while offsets[row + 1] as usize <= item_index {
                row += 1;
            }
            self.mark_row(row);
        }
    }

    pub fn into_suspects(self) -> BooleanBuffer {
        build_bitmap(self.suspect_words, self.row_count)
    }
}

/// The `values` that fail `accepts`, if there are any. It is called only in a block that fails `accepts_all`.
pub(super) fn find_failures<T: Copy>(
    values: &[T],
    accepts_all: impl Fn(&[T]) -> bool,
    accepts: impl Fn(T) -> bool,
) -> Option<BooleanBuffer> {
    let mut words = Vec::new();
    for (block_index, block) in values.chunks(BLOCK_ROWS).enumerate() {
        if run_with_wide_vectors(
            #[inline(always)]
            || accepts_all(block),
        ) {
            continue;
        }
        words.resize(values.len().div_ceil(WORD_BITS), 0);
        let block_words = &mut words[block_index * BLOCK_ROWS / WORD_BITS..];
        for (word, word_values) in block_words.iter_mut().zip(block.chunks(WORD_BITS)) {
            *word = word_values.iter().rev().fold(0, |bits, &value| bits << 1 | u64::from(!accepts(value)));
        }
    }
    (!words.is_empty()).then(|| build_bitmap(words, values.len()))
}

fn build_bitmap(words: Vec<u64>, len: usize) -> BooleanBuffer {
    BooleanBuffer::new(Buffer::from_vec(words.into_iter().map(u64::to_le).collect::<Vec<_>>()), 0, len)
}

/// The rows among `row_count` that are not null in `nulls`.
pub(super) fn iter_valid_rows(row_count: usize, nulls: Option<&NullBuffer>) -> impl Iterator<Item = usize> {
    let all_rows = if nulls.is_none() { 0..row_count } else { 0..0 };
    all_rows.chain(nulls.into_iter().flat_map(NullBuffer::valid_indices))
}
