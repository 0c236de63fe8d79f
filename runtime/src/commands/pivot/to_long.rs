//! Unpacking: the present cells, by index and then metric name, or in their original order.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::Matrix;
use super::index::NO_ROW;
use crate::columnar::{ArrowTable, Column, ColumnData, ColumnTable, StringBuffer, gather};
use crate::formats::table::write_table;
use crate::model::layout::build_flat_layout;
use crate::util::parallel;
use crate::{Compression, Result};

/// The approximate number of cells in a chunk of the long table.
const CHUNK_CELLS: usize = 1 << 17;

/// Cells in output order. Each vector has an entry for each cell.
struct CellList {
    wide_rows: Vec<u32>,
    metric_indices: Vec<u32>,
    /// For each value column and then the order column, the index of the cell's value, or [`NO_ROW`] for null.
    value_indices: Vec<Vec<u32>>,
}

impl CellList {
    fn take_cells(&self, cells: &[u32]) -> Self {
        Self {
            wide_rows: gather(&self.wide_rows, cells),
            metric_indices: gather(&self.metric_indices, cells),
            value_indices: self.value_indices.iter().map(|indices| gather(indices, cells)).collect(),
        }
    }

    /// Each cell's metric index and value index in the column at `column_index`.
    fn iter_values(&self, column_index: usize) -> impl Iterator<Item = (u32, u32)> {
        self.metric_indices.iter().copied().zip(self.value_indices[column_index].iter().copied())
    }
}

impl Matrix<'_> {
    /// The long table.
    pub fn to_long_table(&self) -> Result<ArrowTable> {
        let layouts = build_flat_layout(self.fields.build_long_fields());
        self.with_long_chunks(|chunk_count, build_chunk| self.build_table(&layouts, chunk_count, build_chunk))
    }

    /// Writes the long table as Parquet, Arrow or NDJSON, by the extension of `path`.
    pub fn write_long(&self, path: impl AsRef<Path>, compression: Compression) -> Result<()> {
        let path = path.as_ref();
        self.inputs.check_output(path)?;
        self.with_long_chunks(|chunk_count, build_chunk| {
            write_table(path, self.fields.build_long_fields(), compression, (chunk_count, build_chunk))
        })
    }

    /// The index values that have no cells, which the long table can't hold.
    pub fn to_roster_table(&self) -> Result<ArrowTable> {
        self.build_table(&build_flat_layout(self.fields.index.to_vec()), 1, |_| self.build_roster())
    }

    /// Writes the index values that have no cells, as [`Self::write_long`] writes the long table.
    pub fn write_roster(&self, path: impl AsRef<Path>, compression: Compression) -> Result<()> {
        let path = path.as_ref();
        self.inputs.check_output(path)?;
        parallel::run_in_pool(self.threads, || {
            write_table(path, self.fields.index.to_vec(), compression, (1, &|_| self.build_roster()))
        })?
    }

    fn build_roster(&self) -> ColumnTable {
        let rows: Vec<_> = self.find_empty_rows().iter().collect();
        ColumnTable { row_count: rows.len(), columns: self.take_index_columns(&rows) }
    }

    /// Calls `consume` with the number of chunks, and a function that builds the chunk at an index.
    fn with_long_chunks<T: Send>(
        &self,
        consume: impl FnOnce(usize, &(dyn Fn(usize) -> ColumnTable + Sync)) -> Result<T> + Send,
    ) -> Result<T> {
        let metric_names = Arc::new(self.fields.metrics.values().iter().collect());
        let mut metric_order: Vec<usize> = (0..self.metrics.len()).collect();
        metric_order.sort_by_key(|&metric_index| &self.fields.metrics[metric_index].value);
        parallel::run_in_pool(self.threads, || {
            if self.has_order() {
                let cells = self.list_cells(0..self.row_count, &metric_order);
                let original_order = self.sort_by_long_row(&cells);
                let chunks: Vec<_> = original_order.chunks(CHUNK_CELLS).collect();
                return consume(chunks.len(), &|chunk_index| {
                    self.build_long_chunk(cells.take_cells(chunks[chunk_index]), &metric_names)
                });
            }
            let chunk_rows = (CHUNK_CELLS * self.row_count / self.count_present_cells().max(1)).max(1);
            consume(self.row_count.div_ceil(chunk_rows), &|chunk_index| {
                let start = chunk_index * chunk_rows;
                let cells = self.list_cells(start..self.row_count.min(start + chunk_rows), &metric_order);
                self.build_long_chunk(cells, &metric_names)
            })
        })?
    }

    /// Whether the cells have long row numbers. Those of a wide table without a presence matrix do not.
    fn has_order(&self) -> bool {
        self.metrics.iter().any(|metric| metric.order.is_some())
    }

    /// The present cells of `rows`, by row and then by `metric_order`. This is a counting sort.
    fn list_cells(&self, rows: Range<usize>, metric_order: &[usize]) -> CellList {
        let mut next_cells = vec![0_u32; rows.len() + 1];
        for metric in &self.metrics {
            for offset in metric.present.iter_offsets(&rows) {
                next_cells[offset as usize + 1] += 1;
            }
        }
        for offset in 1..next_cells.len() {
            next_cells[offset] += next_cells[offset - 1];
        }
        let cell_count = next_cells[rows.len()] as usize;
        let column_count = self.fields.values.len() + usize::from(self.has_order());
        let mut cells = CellList {
            wide_rows: vec![0; cell_count],
            metric_indices: vec![0; cell_count],
            value_indices: vec![vec![NO_ROW; cell_count]; column_count],
        };
        for &metric_index in metric_order {
            let metric = &self.metrics[metric_index];
            let columns = metric.values.iter().chain(&metric.order);
            for (column, value_indices) in columns.zip(&mut cells.value_indices) {
                let valid_rows = column.valid_indices.as_deref().unwrap_or_default();
                for value_index in column.get_value_range(rows.clone()) {
                    let cell = next_cells[valid_rows[value_index] as usize - rows.start];
                    value_indices[cell as usize] = value_index as u32;
                }
            }
            for offset in metric.present.iter_offsets(&rows) {
                let next_cell = &mut next_cells[offset as usize];
                cells.wide_rows[*next_cell as usize] = rows.start as u32 + offset;
                cells.metric_indices[*next_cell as usize] = metric_index as u32;
                *next_cell += 1;
            }
        }
        cells
    }

    /// The indices of `cells`, in the order of their long row numbers.
    fn sort_by_long_row(&self, cells: &CellList) -> Vec<u32> {
        let sources: Vec<_> =
            self.metrics.iter().filter_map(|metric| Some(&metric.order.as_ref()?.data)).collect();
        let ColumnData::Int64(long_rows) =
            sources[0].interleave(&sources, cells.iter_values(self.fields.values.len()))
        else {
            unreachable!("row numbers are integers")
        };
        let mut sort_keys: Vec<u64> =
            (0..).zip(long_rows).map(|(cell, long_row)| long_row.cast_unsigned() << 32 | cell).collect();
        sort_keys.par_sort_unstable();
        sort_keys.into_iter().map(|sort_key| sort_key as u32).collect()
    }

    fn build_long_chunk(&self, cells: CellList, metric_names: &Arc<StringBuffer>) -> ColumnTable {
        let value_columns: Vec<_> = (0..self.fields.values.len())
            .map(|column_index| self.gather_values(&cells, column_index))
            .collect();
        let mut columns = self.take_index_columns(&cells.wide_rows);
        columns.push(
            ColumnData::Dictionary { codes: cells.metric_indices, values: metric_names.clone() }.into(),
        );
        columns.extend(value_columns);
        ColumnTable { row_count: cells.wide_rows.len(), columns }
    }

    /// The long table's value column at `column_index`, for `cells`.
    fn gather_values(&self, cells: &CellList, column_index: usize) -> Column {
        let sources: Vec<_> = self.metrics.iter().map(|metric| &metric.values[column_index].data).collect();
        let value_indices = &cells.value_indices[column_index];
        let valid_indices = value_indices.contains(&NO_ROW).then(|| {
            (0..).zip(value_indices).filter_map(|(cell, &index)| (index != NO_ROW).then_some(cell)).collect()
        });
        let valid_values = cells.iter_values(column_index).filter(|&(_, value_index)| value_index != NO_ROW);
        Column {
            valid_indices,
            explicit_null_indices: None,
            data: sources[0].interleave(&sources, valid_values),
        }
    }
}
