//! Scatters values that were read in any order into a column of the wide table.

use std::ops::Range;

use super::index::NO_ROW;
use super::row_set::RowSetBuilder;
use crate::columnar::Column;
use crate::model::ValueSchema;

/// Consecutive rows of a column, with the destination of each.
pub(super) struct Segment<'a> {
    pub column: &'a Column,
    pub rows: Range<usize>,
    /// The wide row of each of `rows`, or [`NO_ROW`] to skip it.
    pub wide_rows: &'a [u32],
}

/// The values of `segments` as a column of `row_count` rows. No wide row may occur twice.
///
/// The values are concatenated first, so that sorting them reads from contiguous memory.
pub(super) fn scatter_segments<'a>(
    schema: &ValueSchema,
    row_count: usize,
    segments: impl IntoIterator<Item = Segment<'a>>,
) -> Column {
    let mut data = Column::new(schema).data;
    let mut valid_rows = Vec::new();
    for Segment { column, rows, wide_rows } in segments {
        let value_range = column.get_value_range(rows.clone());
        match &column.valid_indices {
            Some(valid_indices) if value_range.len() < rows.len() => {
                let source_rows = valid_indices[value_range.clone()].iter();
                valid_rows.extend(source_rows.map(|&row| wide_rows[row as usize - rows.start]));
            }
            _ => valid_rows.extend_from_slice(wide_rows),
        }
        data.append(&column.data, value_range);
    }
    if !valid_rows.is_sorted() || valid_rows.last() == Some(&NO_ROW) {
        let mut row_set = RowSetBuilder::new(row_count);
        for &row in valid_rows.iter().filter(|&&row| row != NO_ROW) {
            row_set.insert(row);
        }
        let row_set = row_set.build();
        data = data.take(&row_set.sort_indices(&valid_rows));
        valid_rows.clear();
        valid_rows.extend(row_set.iter());
    }
    Column { valid_indices: Some(valid_rows), explicit_null_indices: None, data }
}
