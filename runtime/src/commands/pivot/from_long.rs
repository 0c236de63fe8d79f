//! Packing: finds each cell's wide row, sets its presence bit, and stores its values.

use std::collections::BTreeSet;
use std::mem;
use std::ops::Range;

use rayon::prelude::*;

use super::index::{Index, IndexBuilder, KeyIds, NO_ROW};
use super::matrix::Metric;
use super::ranked::RankedTable;
use super::read::TableChunk;
use super::row_set::RowSetBuilder;
use super::scatter::{Segment, scatter_segments};
use super::{Matrix, Reshape};
use crate::columnar::{Column, ColumnData, StringBuffer, gather};
use crate::error::refusal::RefusalCollector;
use crate::formats::table::OpenedTable;
use crate::model::PivotFields;
use crate::{Code, RefusalCode, Result, Violation};

/// A refusal quotes at most this many characters of an unknown metric name.
const MAX_QUOTED_CHARS: usize = 64;

/// A chunk of the long table, with its cells grouped by metric.
struct GroupedChunk {
    /// Holds only the value columns, in the order of the cells.
    chunk: TableChunk,
    /// Each cell's row in the chunk as it was read.
    source_rows: Vec<u32>,
    /// Each cell's key id.
    key_ids: KeyIds,
    /// The index of each metric's first cell, and then the number of cells.
    metric_offsets: Vec<u32>,
}

impl<'a> Reshape<'a> {
    pub(super) fn read_long(&self, long: &OpenedTable, roster: Option<&OpenedTable>) -> Result<Matrix<'a>> {
        let fields = self.fields;
        let index_builder = IndexBuilder::new(fields.index);
        let mut dropped_columns = BTreeSet::new();
        let mut chunks = self.build_long_spec().read_chunks(long, &mut dropped_columns, |chunk| {
            GroupedChunk::new(chunk, fields, &index_builder)
        })?;
        let roster_chunks = match roster {
            Some(roster) => self.build_spec(fields.index.to_vec()).read_keyed_chunks(
                roster,
                &mut dropped_columns,
                |chunk| index_builder.assign_ids(chunk),
            )?,
            None => Vec::new(),
        };
        let index = index_builder.build();

        let mut refusals = RefusalCollector::default();
        for grouped in &mut chunks {
            refusals.merge(mem::take(&mut grouped.chunk.refusals));
        }
        let long_row_count = chunks.iter().map(|grouped| grouped.chunk.row_count).sum();
        let mut sources = vec![self.describe_source(long, long_row_count)];
        if let Some(roster) = roster {
            let ranked_roster = RankedTable::new(roster_chunks, &index, "the roster", &mut refusals);
            sources.push(self.describe_source(roster, ranked_roster.count_input_rows()));
        }
        self.check_size(long_row_count, index.row_count, &mut refusals)?;

        let metrics = build_metrics(fields.metrics.len(), &mut refusals, |metric_index, refusals| {
            gather_metric(metric_index, &chunks, &index, fields, refusals)
        });
        refusals.into_result()?;
        Ok(self.build_matrix(index, metrics, sources, dropped_columns))
    }
}

/// Calls `build_metric` for each metric index in parallel, and merges what it records into `refusals`.
pub(super) fn build_metrics(
    metric_count: usize,
    refusals: &mut RefusalCollector,
    build_metric: impl Fn(usize, &mut RefusalCollector) -> Metric + Sync,
) -> Vec<Metric> {
    let run_task = |metric_index| {
        let mut refusals = RefusalCollector::default();
        (build_metric(metric_index, &mut refusals), refusals)
    };
    let (metrics, collectors): (Vec<_>, Vec<_>) = (0..metric_count).into_par_iter().map(run_task).unzip();
    for collector in collectors {
        refusals.merge(collector);
    }
    metrics
}

impl GroupedChunk {
    /// Groups the rows by a counting sort. Rows with a null key or an unknown metric are left out.
    fn new(mut chunk: TableChunk, fields: PivotFields<'_>, index_builder: &IndexBuilder<'_>) -> Self {
        let KeyIds { thread_index, ids } = index_builder.assign_ids(&mut chunk);
        let metric_indices = take_metric_indices(&mut chunk, fields);
        let iter_cells = || {
            let rows = (0..).zip(ids.iter().zip(&metric_indices));
            rows.filter(|&(_, (&id, &metric_index))| id != NO_ROW && metric_index != NO_ROW)
                .map(|(row, (_, &metric_index))| (row, metric_index as usize))
        };

        // The offsets start shifted by one entry, and filling `source_rows` shifts them back.
        let mut metric_offsets = vec![0; fields.metrics.len() + 2];
        for (_, metric_index) in iter_cells() {
            metric_offsets[metric_index + 2] += 1;
        }
        for index in 1..metric_offsets.len() {
            metric_offsets[index] += metric_offsets[index - 1];
        }
        let cell_count = metric_offsets.pop().unwrap_or(0);
        let mut source_rows = vec![0; cell_count as usize];
        for (row, metric_index) in iter_cells() {
            let next_cell = &mut metric_offsets[metric_index + 1];
            source_rows[*next_cell as usize] = row;
            *next_cell += 1;
        }

        record_null_values(&mut chunk, fields);
        chunk.columns =
            chunk.columns.iter().map(|column| column.permute(chunk.row_count, &source_rows)).collect();
        let key_ids = KeyIds { thread_index, ids: gather(&ids, &source_rows) };
        Self { chunk, source_rows, key_ids, metric_offsets }
    }

    fn get_cell_range(&self, metric_index: usize) -> Range<usize> {
        self.metric_offsets[metric_index] as usize..self.metric_offsets[metric_index + 1] as usize
    }
}

/// Records a violation for each null in a value column that is not nullable.
fn record_null_values(chunk: &mut TableChunk, fields: PivotFields<'_>) {
    for (column, field) in chunk.columns.iter().zip(fields.values) {
        if field.schema.nullable {
            continue;
        }
        let violation = Violation::new(Code::Null, "must not be null").at(&field.name);
        for row in column.iter_null_rows(chunk.row_count) {
            let row_number = chunk.row_numbers.get(row);
            // An invalid value in a text file was replaced by null, and is already recorded.
            if chunk.invalid_lines.binary_search(&row_number).is_err() {
                chunk.refusals.record_violation(&violation, row_number);
            }
        }
    }
}

/// Removes the column of metric names from `chunk`, and returns each row's metric index or [`NO_ROW`].
fn take_metric_indices(chunk: &mut TableChunk, fields: PivotFields<'_>) -> Vec<u32> {
    let column = chunk.columns.remove(0);
    for row in column.iter_null_rows(chunk.row_count) {
        chunk.refusals.record(RefusalCode::NullKey, chunk.row_numbers.get(row), || {
            format!("`{}` is null", fields.names.name)
        });
    }
    let look_up_names = |names: &StringBuffer| -> Vec<u32> {
        let look_up_name = |name| fields.metrics.find_index(name).map_or(NO_ROW, |index| index as u32);
        names.iter().map(look_up_name).collect()
    };
    let (names, codes) = match &column.data {
        ColumnData::Dictionary { codes, values } => (&**values, Some(codes)),
        ColumnData::String(names) => (names, None),
        _ => unreachable!("the metric names are read as strings"),
    };
    let mut value_metrics = look_up_names(names);
    if let Some(codes) = codes {
        value_metrics = gather(&value_metrics, codes);
    }
    if value_metrics.len() == chunk.row_count && !value_metrics.contains(&NO_ROW) {
        return value_metrics;
    }
    let mut row_metrics = vec![NO_ROW; chunk.row_count];
    for ((row, value_index), metric_index) in column.iter_valid_rows().zip(value_metrics) {
        row_metrics[row as usize] = metric_index;
        if metric_index == NO_ROW {
            let name = names.get(codes.map_or(value_index, |codes| codes[value_index as usize]) as usize);
            chunk.refusals.record(RefusalCode::UnknownMetric, chunk.row_numbers.get(row), || {
                let name: String = name.chars().take(MAX_QUOTED_CHARS).collect();
                format!("the contract has no metric {name:?}")
            });
        }
    }
    row_metrics
}

/// Builds one metric's columns from all chunks, and records its duplicate cells.
fn gather_metric(
    metric_index: usize,
    chunks: &[GroupedChunk],
    index: &Index,
    fields: PivotFields<'_>,
    refusals: &mut RefusalCollector,
) -> Metric {
    let mut present = RowSetBuilder::new(index.row_count);
    let mut chunk_wide_rows = Vec::with_capacity(chunks.len());
    for grouped in chunks {
        let cells = grouped.get_cell_range(metric_index);
        let KeyIds { thread_index, ids } = &grouped.key_ids;
        let mut wide_rows = gather(&index.ranks[*thread_index], &ids[cells.clone()]);
        for (wide_row, cell) in wide_rows.iter_mut().zip(cells) {
            if !present.insert(*wide_row) {
                let row_number = grouped.chunk.row_numbers.get(grouped.source_rows[cell]);
                refusals.record(RefusalCode::DuplicateKey, row_number, || {
                    let name = &fields.metrics[metric_index].value;
                    format!("an earlier row has the same index and the metric {name:?}")
                });
                *wide_row = NO_ROW;
            }
        }
        chunk_wide_rows.push(wide_rows);
    }
    let mut values = Vec::with_capacity(fields.values.len());
    for (column_index, field) in fields.values.iter().enumerate() {
        let segments = chunks.iter().zip(&chunk_wide_rows).map(|(grouped, wide_rows)| Segment {
            column: &grouped.chunk.columns[column_index],
            rows: grouped.get_cell_range(metric_index),
            wide_rows,
        });
        values.push(scatter_segments(&field.schema, index.row_count, segments));
    }
    let order = fields.options.keep_order.then(|| {
        let wide_rows = chunk_wide_rows.concat();
        let column = list_long_row_numbers(metric_index, chunks);
        let segment = Segment { column: &column, rows: 0..wide_rows.len(), wide_rows: &wide_rows };
        scatter_segments(&PivotFields::build_row_number_schema(), index.row_count, [segment])
    });
    Metric { present: present.build(), values, order }
}

/// The long row of each of a metric's cells, from 1. Unlike a line number, it is the same in every format.
fn list_long_row_numbers(metric_index: usize, chunks: &[GroupedChunk]) -> Column {
    let mut row_numbers = Vec::new();
    let mut first_row_number = 1;
    for grouped in chunks {
        let source_rows = &grouped.source_rows[grouped.get_cell_range(metric_index)];
        row_numbers.extend(source_rows.iter().map(|&row| first_row_number + i64::from(row)));
        first_row_number += grouped.chunk.row_count as i64;
    }
    ColumnData::Int64(row_numbers).into()
}
