//! The cell offsets of consecutive rows, from which they are decoded a column at a time.

use std::ops::Range;

use super::{Cell, CellDecoder, CsvHeader, Dialect};
use crate::util::simd::{compute_prefix_xor, match_byte};

const MASK_BYTES: usize = 64;

/// Rows of one segment that are well-formed and have the header's cell count.
pub(crate) struct CellBlock<'a> {
    /// The text of the segment.
    pub(super) text: &'a str,
    pub(super) header: &'a CsvHeader,
    /// For each row, the start of each cell, and then the offset at which one more cell would start.
    starts: Vec<usize>,
}

impl<'a> CellBlock<'a> {
    pub fn new(text: &'a str, header: &'a CsvHeader) -> Self {
        Self { text, header, starts: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.starts.clear();
    }

    /// Appends the row at `range`, unless it is blank, a comment, ambiguous or malformed.
    #[inline]
    pub fn push_row(&mut self, range: Range<usize>, cells: &mut CellDecoder) -> bool {
        let header = self.header;
        let row = &self.text[range.clone()];
        if header.dialect.is_blank(row) || header.dialect.is_comment(row) || header.is_repeated_by(row) {
            return false;
        }
        let previous_length = self.starts.len();
        self.starts.push(range.start);
        let is_valid =
            match find_cell_starts(self.text.as_bytes(), range.clone(), header.dialect, &mut self.starts) {
                Some(LineCount::One) => true,
                Some(LineCount::Several) => header.check_merged_lines(row).is_ok(),
                None => {
                    self.starts.truncate(previous_length + 1);
                    let result = cells.split_syntax(row, header);
                    self.starts.extend(cells.get_cells().iter().map(|cell| range.start + cell.get_end() + 1));
                    result.is_ok()
                }
            };
        let is_appended = is_valid && self.starts.len() == previous_length + header.columns.len() + 1;
        if !is_appended {
            self.starts.truncate(previous_length);
        }
        is_appended
    }

    /// The bounds of a column's cells in `text`, with any quotes, in a range of the block's rows.
    #[inline(always)]
    pub(super) fn iter_bounds(
        &self,
        column_index: usize,
        rows: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        let stride = self.header.columns.len() + 1;
        let row_starts = self.starts[rows.start * stride..rows.end * stride].chunks_exact(stride);
        row_starts.map(move |starts| starts[column_index]..starts[column_index + 1] - 1)
    }

    pub(super) fn get_cell(&self, bounds: Range<usize>) -> Cell {
        Cell::from_bounds(self.text.as_bytes(), bounds, self.header.dialect)
    }
}

enum LineCount {
    One,
    Several,
}

/// Appends the offset after each separator of the `row` of `bytes`, and after the byte that follows the row.
///
/// It returns `None` unless quotes enclose entire cells and every line break, and nothing is escaped.
#[inline(always)]
fn find_cell_starts(
    bytes: &[u8],
    row: Range<usize>,
    dialect: Dialect,
    starts: &mut Vec<usize>,
) -> Option<LineCount> {
    let mut irregular_bytes = 0;
    let mut all_line_breaks = 0;
    // Each of these continues its mask from the previous one.
    let mut quoted_carry = 0;
    let mut boundary_carry = 1;
    let mut closing_carry = 0;
    for start in row.clone().step_by(MASK_BYTES) {
        let mut padded;
        let block = match bytes[start..].first_chunk() {
            Some(block) => block,
            None => {
                padded = [0; MASK_BYTES];
                padded[..bytes.len() - start].copy_from_slice(&bytes[start..]);
                &padded
            }
        };
        let in_row = u64::MAX >> MASK_BYTES.saturating_sub(row.end - start);
        let find_byte = |byte| match_byte(block, byte, 0) & in_row;
        let quotes = dialect.quote.map_or(0, find_byte);
        let line_breaks = find_byte(b'\n') | find_byte(b'\r');
        let quoted = compute_prefix_xor(quotes) ^ quoted_carry;
        let separators = find_byte(dialect.separator) & !quoted;

        let boundaries = separators | quotes;
        let closing_quotes = quotes & !quoted;
        irregular_bytes |= quotes & quoted & !(boundaries << 1 | boundary_carry);
        irregular_bytes |= (closing_quotes << 1 | closing_carry) & in_row & !boundaries;
        irregular_bytes |= line_breaks & !quoted | dialect.escape.map_or(0, find_byte);
        all_line_breaks |= line_breaks;
        quoted_carry = (quoted.cast_signed() >> (MASK_BYTES - 1)).cast_unsigned();
        boundary_carry = boundaries >> (MASK_BYTES - 1);
        closing_carry = closing_quotes >> (MASK_BYTES - 1);

        push_bit_offsets(separators, start + 1, starts);
    }
    starts.push(row.end + 1);
    let line_count = if all_line_breaks == 0 { LineCount::One } else { LineCount::Several };
    (irregular_bytes | quoted_carry == 0).then_some(line_count)
}

/// Appends `base` plus the index of each bit of `mask`. Eight are written at a time and the excess is
/// removed, since a branch on their number is often mispredicted.
#[inline(always)]
fn push_bit_offsets(mut mask: u64, base: usize, offsets: &mut Vec<usize>) {
    let length = offsets.len() + mask.count_ones() as usize;
    loop {
        offsets.extend((0..8).map(|_| {
            let offset = base + mask.trailing_zeros() as usize;
            mask &= mask.wrapping_sub(1);
            offset
        }));
        if mask == 0 {
            return offsets.truncate(length);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::split_cells;
    use super::super::test_support::{create_config, generate_dialect, generate_text};
    use super::*;

    proptest! {
        #![proptest_config(create_config())]

        #[test]
        fn cell_offsets_match_the_row_splitter(dialect in generate_dialect(), text in generate_text(), has_line_breaks: bool) {
            let row = if has_line_breaks { text } else { text.replace('\n', ",") };
            let mut expected = Vec::new();
            let is_well_formed = split_cells(row.as_bytes(), dialect, &mut expected);

            let mut starts = vec![0];
            if find_cell_starts(row.as_bytes(), 0..row.len(), dialect, &mut starts).is_some() {
                prop_assert!(is_well_formed);
            } else if is_well_formed {
                starts = [0].into_iter().chain(expected.iter().map(|cell| cell.get_end() + 1)).collect();
            } else {
                return Ok(());
            }
            let cells = starts.array_windows().map(|&[start, next]| Cell::from_bounds(row.as_bytes(), start..next - 1, dialect));
            prop_assert_eq!(cells.collect::<Vec<_>>(), expected);
        }
    }
}
