//! An input table that has one row for each index value: a value matrix, a presence matrix or a roster.

use std::mem;

use arrow_buffer::bit_iterator::BitIndexU32Iterator;

use super::index::{Index, KeyIds, NO_ROW};
use super::read::TableChunk;
use super::row_set::{RowSet, RowSetBuilder};
use super::scatter::{Segment, scatter_segments};
use crate::RefusalCode;
use crate::columnar::{Column, ColumnData};
use crate::error::refusal::RefusalCollector;
use crate::model::ValueSchema;

/// A table whose rows have been mapped to rows of the wide table.
pub(super) struct RankedTable {
    /// Each chunk without its index columns, and the wide row of each of its rows.
    chunks: Vec<(TableChunk, Vec<u32>)>,
    /// The wide rows that the table has.
    pub rows: RowSet,
    /// For each wide row, its row number in the input.
    pub row_numbers: Vec<u64>,
}

impl RankedTable {
    /// Moves the refusals of `chunks` to `refusals`, and records each duplicate index value.
    pub fn new(
        chunks: Vec<(TableChunk, KeyIds)>,
        index: &Index,
        table_description: &str,
        refusals: &mut RefusalCollector,
    ) -> Self {
        let mut ranked_chunks = Vec::with_capacity(chunks.len());
        let mut rows = RowSetBuilder::new(index.row_count);
        let mut row_numbers = vec![0; index.row_count];
        for (mut chunk, KeyIds { thread_index, ids: mut wide_rows }) in chunks {
            refusals.merge(mem::take(&mut chunk.refusals));
            for (row, wide_row) in (0..).zip(&mut wide_rows).filter(|(_, id)| **id != NO_ROW) {
                *wide_row = index.ranks[thread_index][*wide_row as usize];
                let row_number = chunk.row_numbers.get(row);
                if rows.insert(*wide_row) {
                    row_numbers[*wide_row as usize] = row_number;
                } else {
                    refusals.record(RefusalCode::DuplicateKey, row_number, || {
                        format!("an earlier row of {table_description} has the same index")
                    });
                    *wide_row = NO_ROW;
                }
            }
            ranked_chunks.push((chunk, wide_rows));
        }
        Self { chunks: ranked_chunks, rows: rows.build(), row_numbers }
    }

    /// The number of rows that were read, including invalid ones.
    pub fn count_input_rows(&self) -> usize {
        self.chunks.iter().map(|(chunk, _)| chunk.row_count).sum()
    }

    /// The column at `column_index` after the index columns, in the wide table's row order.
    pub fn scatter_column(&self, column_index: usize, schema: &ValueSchema) -> Column {
        let segments = self.chunks.iter().map(|(chunk, wide_rows)| Segment {
            column: &chunk.columns[column_index],
            rows: 0..chunk.row_count,
            wide_rows,
        });
        scatter_segments(schema, self.row_numbers.len(), segments)
    }

    /// The wide rows in which the Boolean column at `column_index` is true. Records each null.
    pub fn read_presence(&self, column_index: usize, name: &str, refusals: &mut RefusalCollector) -> RowSet {
        let mut present = RowSetBuilder::new(self.row_numbers.len());
        for (chunk, wide_rows) in &self.chunks {
            let column = &chunk.columns[column_index];
            for row in column.iter_null_rows(chunk.row_count) {
                refusals.record(RefusalCode::NullMask, chunk.row_numbers.get(row), || {
                    format!("the presence matrix has null in `{name}`")
                });
            }
            let ColumnData::Bool(flags) = &column.data else { continue };
            for value_index in BitIndexU32Iterator::new(flags.as_bytes(), 0, flags.len()) {
                let row =
                    column.valid_indices.as_ref().map_or(value_index, |rows| rows[value_index as usize]);
                let wide_row = wide_rows[row as usize];
                if wide_row != NO_ROW {
                    present.insert(wide_row);
                }
            }
        }
        present.build()
    }

    /// Records the same refusal for each of `wide_rows`, at its row number in this table.
    pub fn record_rows(
        &self,
        wide_rows: &RowSet,
        code: RefusalCode,
        refusals: &mut RefusalCollector,
        build_message: impl Fn() -> String,
    ) {
        for wide_row in wide_rows.iter() {
            refusals.record(code, self.row_numbers[wide_row as usize], &build_message);
        }
    }
}
