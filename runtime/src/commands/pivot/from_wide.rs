//! Reads a wide table, and its presence matrix if it has one. Their rows are matched by index.

use std::collections::BTreeSet;
use std::mem;

use rayon::prelude::*;

use super::from_long::build_metrics;
use super::index::IndexBuilder;
use super::matrix::Metric;
use super::paired_index::PairedIndexBuilder;
use super::publish::check_pair;
use super::ranked::RankedTable;
use super::read::TableSpec;
use super::row_set::RowSet;
use super::{Matrix, Reshape};
use crate::columnar::{Column, ColumnData};
use crate::error::refusal::RefusalCollector;
use crate::formats::table::OpenedTable;
use crate::model::PivotFields;
use crate::{Code, RefusalCode, Result, Violation};

impl<'a> Reshape<'a> {
    pub(super) fn read_wide(
        &self,
        value_table: &OpenedTable,
        presence_table: Option<&OpenedTable>,
    ) -> Result<Matrix<'a>> {
        let fields = self.fields;
        let pair_refusal = check_pair(self.contract, value_table, presence_table)?;
        let index_builder = IndexBuilder::new(fields.index);
        let mut dropped_columns = BTreeSet::new();
        let value_spec = TableSpec {
            has_optional_values: presence_table.is_some() || fields.options.sparse,
            ..self.build_spec(fields.build_wide_fields())
        };
        let (value_chunks, presence_chunks) = if let Some(presence_table) = presence_table {
            let paired_builder = PairedIndexBuilder::new(&index_builder);
            let value_chunks = value_spec.read_keyed_chunks(value_table, &mut dropped_columns, |chunk| {
                paired_builder.assign_value_ids(chunk)
            })?;
            let presence_spec = self.build_spec(fields.build_presence_fields());
            let presence_chunks =
                presence_spec.read_keyed_chunks(presence_table, &mut dropped_columns, |chunk| {
                    paired_builder.assign_presence_ids(chunk)
                })?;
            (value_chunks, Some(presence_chunks))
        } else {
            let value_chunks = value_spec.read_keyed_chunks(value_table, &mut dropped_columns, |chunk| {
                index_builder.assign_ids(chunk)
            })?;
            (value_chunks, None)
        };
        let index = index_builder.build();

        let mut refusals = RefusalCollector::default();
        let values = RankedTable::new(value_chunks, &index, "the wide table", &mut refusals);
        let presence = presence_chunks
            .map(|chunks| RankedTable::new(chunks, &index, "the presence matrix", &mut refusals));
        self.check_size(values.count_input_rows(), index.row_count, &mut refusals)?;
        if let Some(refusal) = pair_refusal {
            refusals.add_table_refusal(refusal);
        }
        // An invalid cell of a text file is null or missing by now, which would cause spurious refusals below.
        if value_table.is_text() || presence_table.is_some_and(OpenedTable::is_text) {
            mem::take(&mut refusals).into_result()?;
        }
        if let Some(presence) = &presence {
            record_unmatched_rows(&values, presence, &mut refusals);
        }

        let metrics = build_metrics(fields.metrics.len(), &mut refusals, |metric_index, refusals| {
            self.read_metric(metric_index, &values, presence.as_ref(), refusals)
        });
        let tables = [value_table].into_iter().chain(presence_table);
        let sources = tables.map(|table| self.describe_source(table, index.row_count)).collect();
        let matrix = self.build_matrix(index, metrics, sources, dropped_columns);
        if !fields.options.roster {
            values.record_rows(&matrix.find_empty_rows(), RefusalCode::EmptyRow, &mut refusals, || {
                "a row has no cell, so the long table would lose it".to_owned()
            });
        }
        if let Some(presence) = &presence {
            record_duplicate_order(&matrix, presence, &mut refusals);
        }
        refusals.into_result()?;
        Ok(matrix)
    }

    fn read_metric(
        &self,
        metric_index: usize,
        values: &RankedTable,
        presence: Option<&RankedTable>,
        refusals: &mut RefusalCollector,
    ) -> Metric {
        let fields = self.fields;
        let name = &fields.metrics[metric_index].value;
        let row_count = values.row_numbers.len();
        let columns: Vec<_> = (metric_index * fields.values.len()..)
            .zip(fields.values)
            .map(|(column_index, field)| values.scatter_column(column_index, &field.schema))
            .collect();
        let mut order = None;
        let present = if let Some(presence) = presence {
            let present = presence.read_presence(metric_index, name, refusals);
            let hidden_rows = RowSet::from_valid_rows(&columns, row_count).difference(&present);
            values.record_rows(&hidden_rows, RefusalCode::HiddenValue, refusals, || {
                format!("`{name}` has a value in a cell that is marked absent")
            });
            if fields.options.keep_order {
                order = Some(self.read_order(metric_index, &present, presence, refusals));
            }
            present
        } else if fields.options.sparse {
            RowSet::from_valid_rows(&columns, row_count)
        } else {
            values.rows.clone()
        };
        for (column, field) in columns.iter().zip(fields.values) {
            if field.schema.nullable {
                continue;
            }
            let message = format!("`{}` must not be null in a cell that is given", field.name);
            let violation = Violation::new(Code::Null, message).at(name);
            let null_rows = present.difference(&RowSet::from_valid_rows([column], row_count));
            for row in null_rows.iter() {
                refusals.record_violation(&violation, values.row_numbers[row as usize]);
            }
        }
        Metric { present, values: columns, order }
    }

    /// Reads a metric's long row numbers, which exactly its `present` cells must have.
    fn read_order(
        &self,
        metric_index: usize,
        present: &RowSet,
        presence: &RankedTable,
        refusals: &mut RefusalCollector,
    ) -> Column {
        let name = &self.fields.metrics[metric_index].value;
        let order = presence.scatter_column(
            self.fields.metrics.len() + metric_index,
            &PivotFields::build_row_number_schema(),
        );
        let numbered_rows = RowSet::from_valid_rows([&order], presence.row_numbers.len());
        presence.record_rows(&present.difference(&numbered_rows), RefusalCode::NullMask, refusals, || {
            format!("a given cell has null in `{name}_row`")
        });
        presence.record_rows(&numbered_rows.difference(present), RefusalCode::HiddenValue, refusals, || {
            format!("an absent cell has a number in `{name}_row`")
        });
        order
    }
}

/// Records each index value that only one of the two tables has.
fn record_unmatched_rows(values: &RankedTable, presence: &RankedTable, refusals: &mut RefusalCollector) {
    values.record_rows(&values.rows.difference(&presence.rows), RefusalCode::MaskIds, refusals, || {
        "the presence matrix lacks a row of the wide table".to_owned()
    });
    presence.record_rows(&presence.rows.difference(&values.rows), RefusalCode::MaskIds, refusals, || {
        "the wide table lacks a row of the presence matrix".to_owned()
    });
}

/// Records each cell whose long row number another cell has too.
fn record_duplicate_order(matrix: &Matrix<'_>, presence: &RankedTable, refusals: &mut RefusalCollector) {
    let mut cells = Vec::new();
    for order in matrix.metrics.iter().filter_map(|metric| metric.order.as_ref()) {
        let ColumnData::Int64(long_rows) = &order.data else { continue };
        cells.extend(
            order.iter_valid_rows().map(|(wide_row, index)| (long_rows[index as usize] as u32, wide_row)),
        );
    }
    cells.par_sort_unstable();
    for [(previous_long_row, _), (long_row, wide_row)] in cells.array_windows() {
        if previous_long_row == long_row {
            refusals.record(RefusalCode::DuplicateKey, presence.row_numbers[*wide_row as usize], || {
                "two cells have the same row number".to_owned()
            });
        }
    }
}
