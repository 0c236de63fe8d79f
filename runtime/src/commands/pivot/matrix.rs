//! A pivot's validated cells, and their wide form.

use std::ops::Range;

use rayon::prelude::*;

use super::index::IndexColumn;
use super::row_set::RowSet;
use crate::columnar::{ArrowTable, Column, ColumnData, ColumnTable, build_schema};
use crate::model::PivotFields;
use crate::model::layout::ColumnLayout;
use crate::storage::{Cells, ProtectedFiles, SourceEntry};
use crate::util::parallel;
use crate::{Contract, Result};

/// The target size of a row group of the wide table, in 8-byte words.
const ROW_GROUP_WORDS: usize = 16 << 20;
const MAX_ROW_GROUP_ROWS: usize = 1 << 17;

/// A table that satisfies its pivot contract, ready to be written long or wide.
#[derive(Debug)]
pub struct Matrix<'a> {
    pub(super) contract: &'a Contract,
    pub(super) fields: PivotFields<'a>,
    pub(crate) threads: usize,
    /// The files that it was read from.
    pub(super) inputs: ProtectedFiles,
    /// The tables that it was read from, for the manifest.
    pub(super) sources: Vec<SourceEntry>,
    pub(super) row_count: usize,
    pub(super) index: Vec<IndexColumn>,
    pub(super) metrics: Vec<Metric>,
    pub(super) dropped_columns: Vec<String>,
}

/// One metric's cells.
#[derive(Debug)]
pub(super) struct Metric {
    pub present: RowSet,
    /// A column over all rows for each of the contract's values.
    pub values: Vec<Column>,
    /// Each present cell's row in the long table, under `keep_order`.
    pub order: Option<Column>,
}

impl Matrix<'_> {
    /// The input columns that `unknown: drop` left out, in sort order.
    pub fn dropped_columns(&self) -> &[String] {
        &self.dropped_columns
    }

    /// The number of rows in the wide table.
    pub fn rows(&self) -> usize {
        self.row_count
    }

    /// How many cells hold a value, hold null, or were not given.
    pub fn cells(&self) -> Cells {
        let count_values = |metric: &Metric| match &metric.values[..] {
            [column] => column.data.len(),
            columns => RowSet::from_valid_rows(columns, self.row_count).len(),
        };
        let values = self.metrics.iter().map(count_values).sum::<usize>() as u64;
        let given = self.count_present_cells() as u64;
        Cells {
            values,
            nulls: given - values,
            absent: self.row_count as u64 * self.metrics.len() as u64 - given,
        }
    }

    /// [`Self::cells`] for each block of `block_rows` by `block_metrics` cells, by metric and then by row.
    pub(crate) fn count_cells_by_block(&self, block_rows: usize, block_metrics: usize) -> Vec<Vec<Cells>> {
        let count_metric_group = |metrics: &[Metric]| {
            let build_absent_block = |start: usize| Cells {
                absent: (block_rows.min(self.row_count - start) * metrics.len()) as u64,
                ..Cells::default()
            };
            let mut blocks: Vec<_> =
                (0..self.row_count).step_by(block_rows).map(build_absent_block).collect();
            for metric in metrics {
                let valid_rows = RowSet::from_valid_rows(&metric.values, self.row_count);
                for row in metric.present.iter() {
                    let block = &mut blocks[row as usize / block_rows];
                    block.absent -= 1;
                    if valid_rows.contains(row) {
                        block.values += 1;
                    } else {
                        block.nulls += 1;
                    }
                }
            }
            blocks
        };
        self.metrics.par_chunks(block_metrics).map(count_metric_group).collect()
    }

    /// The value matrix: the index, then each metric's values. A cell that was not given is null.
    pub fn to_value_table(&self) -> Result<ArrowTable> {
        let row_groups = self.list_row_groups();
        self.build_table(&self.contract.tables()[0].columns, row_groups.len(), |group_index| {
            self.slice_values(row_groups[group_index].clone())
        })
    }

    /// The presence matrix: the index, then for each metric whether its cell was given.
    pub fn to_presence_table(&self) -> Result<ArrowTable> {
        let row_groups = self.list_row_groups();
        self.build_table(&self.contract.tables()[1].columns, row_groups.len(), |group_index| {
            self.slice_presence(row_groups[group_index].clone())
        })
    }

    /// Calls `build_chunk` for each chunk index in parallel, and returns the chunks as one table.
    pub(super) fn build_table(
        &self,
        layouts: &[ColumnLayout],
        chunk_count: usize,
        build_chunk: impl Fn(usize) -> ColumnTable + Send + Sync,
    ) -> Result<ArrowTable> {
        let schema = build_schema(layouts);
        let build_batch = |chunk_index| build_chunk(chunk_index).into_batch(&schema);
        let batches = parallel::run_in_pool(self.threads, || {
            (0..chunk_count).into_par_iter().map(build_batch).collect::<Result<Vec<_>, _>>()
        })??;
        Ok(ArrowTable::new(schema, batches))
    }

    pub(super) fn count_present_cells(&self) -> usize {
        self.metrics.iter().map(|metric| metric.present.len()).sum()
    }

    /// The wide table's rows in ranges that take about the same memory, whatever the table's width.
    pub(super) fn list_row_groups(&self) -> Vec<Range<usize>> {
        // An absent cell takes one bit, and every row group adds to the footer for every column.
        let cells_per_row = self.count_present_cells() / self.row_count.max(1);
        let words_per_row = cells_per_row.max(self.metrics.len().div_ceil(64));
        let group_rows = (ROW_GROUP_WORDS / words_per_row).clamp(1, MAX_ROW_GROUP_ROWS).next_multiple_of(64);
        let starts = (0..self.row_count).step_by(group_rows);
        starts.map(|start| start..self.row_count.min(start + group_rows)).collect()
    }

    pub(super) fn take_index_columns(&self, rows: &[u32]) -> Vec<Column> {
        self.index.iter().map(|column| column.take_rows(rows)).collect()
    }

    fn slice_index_columns(&self, rows: &Range<usize>) -> Vec<Column> {
        self.take_index_columns(&Vec::from_iter(rows.start as u32..rows.end as u32))
    }

    /// The `rows` of the value matrix.
    pub(super) fn slice_values(&self, rows: Range<usize>) -> ColumnTable {
        let mut columns = self.slice_index_columns(&rows);
        let value_columns = self.metrics.par_iter().flat_map_iter(|metric| &metric.values);
        columns.par_extend(value_columns.map(|column| column.slice(rows.clone())));
        ColumnTable { row_count: rows.len(), columns }
    }

    /// The `rows` of the presence matrix.
    pub(super) fn slice_presence(&self, rows: Range<usize>) -> ColumnTable {
        let mut columns = self.slice_index_columns(&rows);
        for metric in &self.metrics {
            columns.push(ColumnData::Bool((&metric.present.slice_bitmap(&rows)).into()).into());
        }
        for order in self.metrics.iter().filter_map(|metric| metric.order.as_ref()) {
            columns.push(order.slice(rows.clone()));
        }
        ColumnTable { row_count: rows.len(), columns }
    }

    /// The rows in which no cell is present.
    pub(super) fn find_empty_rows(&self) -> RowSet {
        let mut occupied_rows = RowSet::new(self.row_count);
        for metric in &self.metrics {
            occupied_rows = occupied_rows.union(&metric.present);
        }
        occupied_rows.complement()
    }
}
