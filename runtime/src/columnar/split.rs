//! Splits nested records into the main and detail tables, as their layouts describe.
//!
//! A detail table holds a list's own elements and a count comes from its offsets, so values are moved, not copied.

use std::borrow::Cow;
use std::sync::Arc;

use super::column::{compose_indices, gather, iter_ranges};
use super::{Bitmap, Column, ColumnData, StringBuffer};
use crate::Contract;
use crate::model::layout::{ColumnLayout, ColumnSource, ColumnType, TableLayout};
use crate::util::encoded_keys::EncodedKeys;

/// Accepted records, with the source and line of each.
#[derive(Debug)]
pub(crate) struct DecodedRows {
    /// A struct column of the record's members.
    pub records: Column,
    /// The index of each record's input among the run's sources.
    pub source_indices: Vec<u32>,
    pub lines: Vec<i64>,
}

impl DecodedRows {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// The records at `rows`, which are in ascending order.
    pub fn take(&self, rows: &[u32]) -> Self {
        Self {
            records: self.records.take(rows),
            source_indices: gather(&self.source_indices, rows),
            lines: gather(&self.lines, rows),
        }
    }

    pub fn encode_keys(&self, contract: &Contract) -> EncodedKeys {
        let columns: Vec<_> = self.iter_key_columns(contract).map(|data| (data, true)).collect();
        EncodedKeys::new(&columns, self.len())
    }

    /// The values of each field of the primary key. They are never null, so there is one for each record.
    fn iter_key_columns(&self, contract: &Contract) -> impl Iterator<Item = &ColumnData> {
        contract.key().iter().map(|key| {
            &key.field_indices.iter().fold(&self.records, |column, &index| &column.members()[index]).data
        })
    }
}

/// Consecutive rows of a table.
#[derive(Debug, Clone, Default)]
pub(crate) struct ColumnTable {
    pub row_count: usize,
    pub columns: Vec<Column>,
}

impl ColumnTable {
    /// Moves the values of the struct column `records` into the columns that `layouts` describe.
    pub fn project(records: &mut Column, layouts: &[ColumnLayout]) -> Self {
        let row_count = records.data.len();
        let columns = layouts.iter().map(|layout| project_column(records, row_count, layout)).collect();
        Self { row_count, columns }
    }
}

/// The rows that `rows` add to each of the contract's tables.
pub(crate) fn split_into_tables(
    contract: &Contract,
    mut rows: DecodedRows,
    source_names: &Arc<StringBuffer>,
) -> Vec<ColumnTable> {
    let layouts = contract.tables();
    let has_detail_tables = layouts.len() > 1;
    let key_columns = if has_detail_tables {
        rows.iter_key_columns(contract).map(share_strings).collect()
    } else {
        Vec::new()
    };
    let lineage = Lineage { row_count: rows.len(), record_indices: None, list_indices: Vec::new() };
    let mut splitter = TableSplitter {
        layouts,
        source_files: ColumnData::Dictionary { codes: rows.source_indices, values: source_names.clone() },
        source_lines: ColumnData::Int64(rows.lines),
        key_columns,
        tables: vec![ColumnTable::default(); layouts.len()],
    };
    splitter.build_table(0, &mut rows.records, &lineage);
    splitter.tables
}

/// A copy of `data` in which strings are dictionary-encoded. Repeating a long string for each element
/// of a long list would take unbounded memory.
fn share_strings(data: &ColumnData) -> ColumnData {
    let ColumnData::String(strings) = data else { return data.clone() };
    ColumnData::Dictionary { codes: (0..data.len() as u32).collect(), values: strings.clone().into() }
}

/// The origin of a table's rows.
struct Lineage {
    row_count: usize,
    /// Each row's record. `None` in the main table.
    record_indices: Option<Vec<u32>>,
    /// For each enclosing list, the index of its table and each row's index in that list.
    list_indices: Vec<(usize, ColumnData)>,
}

impl Lineage {
    /// The lineage of the elements of the lists that have these `ends` and are in the rows `valid_indices`.
    fn enter_lists(&self, table_index: usize, valid_indices: Option<&[u32]>, ends: &[usize]) -> Self {
        let row_count = ends.last().copied().unwrap_or(0);
        let mut parent_rows = Vec::with_capacity(row_count);
        let mut element_indices = Vec::with_capacity(row_count);
        for (list_index, range) in iter_ranges(ends).enumerate() {
            let parent_row = valid_indices.map_or(list_index as u32, |rows| rows[list_index]);
            for element_index in 0..range.len() {
                parent_rows.push(parent_row);
                element_indices.push(element_index as i64);
            }
        }
        let mut lineage = self.select_rows(parent_rows);
        lineage.list_indices.push((table_index, ColumnData::Int64(element_indices)));
        lineage
    }

    /// The lineage of a detail table that has a row for each of `parent_rows`.
    fn select_rows(&self, parent_rows: Vec<u32>) -> Self {
        let row_count = parent_rows.len();
        let list_indices =
            self.list_indices.iter().map(|(table, indices)| (*table, indices.take(&parent_rows))).collect();
        let record_indices = match &self.record_indices {
            Some(record_indices) => gather(record_indices, &parent_rows),
            None => parent_rows,
        };
        Self { row_count, record_indices: Some(record_indices), list_indices }
    }

    /// Each row's index in the list that became the table `table_index`.
    fn get_list_indices(&self, table_index: usize) -> Column {
        let entry = self.list_indices.iter().find(|(table, _)| *table == table_index);
        entry.map(|(_, indices)| indices.clone()).unwrap_or_default().into()
    }

    /// Each row's value, given each record's. The main table is built last, so it takes the original.
    fn map_record_values(&self, record_values: &mut ColumnData) -> Column {
        match &self.record_indices {
            Some(record_indices) => record_values.take(record_indices).into(),
            None => std::mem::take(record_values).into(),
        }
    }
}

struct TableSplitter<'a> {
    layouts: &'a [TableLayout],
    source_files: ColumnData,
    source_lines: ColumnData,
    key_columns: Vec<ColumnData>,
    tables: Vec<ColumnTable>,
}

impl TableSplitter<'_> {
    /// Builds the detail tables below a table, and then the table itself, from the column of its rows.
    fn build_table(&mut self, table_index: usize, rows: &mut Column, lineage: &Lineage) {
        for (detail_index, layout) in self.layouts.iter().enumerate() {
            if layout.parent != Some(table_index) {
                continue;
            }
            let (valid_indices, data) = find_member(rows, &layout.field_indices);
            if let ColumnData::List { ends, items } = data {
                let detail_lineage = lineage.enter_lists(detail_index, valid_indices.as_deref(), ends);
                self.build_table(detail_index, items, &detail_lineage);
            } else {
                // A variant's table has a row for each parent row in which it is selected.
                let parent_rows = valid_indices.unwrap_or_else(|| (0..lineage.row_count as u32).collect());
                self.build_table(
                    detail_index,
                    &mut std::mem::take(data).into(),
                    &lineage.select_rows(parent_rows),
                );
            }
        }
        let columns = self.layouts[table_index].columns.iter().map(|layout| match layout.source {
            ColumnSource::File => lineage.map_record_values(&mut self.source_files),
            ColumnSource::Line => lineage.map_record_values(&mut self.source_lines),
            ColumnSource::Key(key_index) => lineage.map_record_values(&mut self.key_columns[key_index]),
            ColumnSource::Index(list_table_index) => lineage.get_list_indices(list_table_index),
            ColumnSource::Value | ColumnSource::Present | ColumnSource::Has | ColumnSource::Count => {
                project_column(rows, lineage.row_count, layout)
            }
        });
        self.tables[table_index] = ColumnTable { row_count: lineage.row_count, columns: columns.collect() };
    }
}

/// The rows of `column` in which the nested member at `field_indices` has a value, and those values.
fn find_member<'a>(
    column: &'a mut Column,
    field_indices: &[usize],
) -> (Option<Vec<u32>>, &'a mut ColumnData) {
    match (field_indices, &mut column.data) {
        ([index, remaining @ ..], ColumnData::Struct { members, .. }) => {
            let (member_indices, data) = find_member(&mut members[*index], remaining);
            let valid_indices = match column.valid_indices.as_deref() {
                None => member_indices,
                own_indices => compose_indices(own_indices, member_indices.as_deref()).map(Cow::into_owned),
            };
            (valid_indices, data)
        }
        (_, data) => (column.valid_indices.clone(), data),
    }
}

/// The column that `layout` describes, from a column of `row_count` rows.
fn project_column(rows: &mut Column, row_count: usize, layout: &ColumnLayout) -> Column {
    let (valid_indices, data) = find_member(rows, &layout.field_indices);
    let data = match (layout.source, data) {
        (ColumnSource::Has, _) => {
            return ColumnData::Bool(Bitmap::from_indices(valid_indices.as_deref(), row_count)).into();
        }
        (ColumnSource::Present, _) => {
            let mut is_present = Bitmap::from_indices(valid_indices.as_deref(), row_count);
            for row in find_explicit_nulls(rows, &layout.field_indices) {
                is_present.set(row as usize);
            }
            return ColumnData::Bool(is_present).into();
        }
        (ColumnSource::Count, ColumnData::List { ends, .. }) => {
            ColumnData::Int64(iter_ranges(ends).map(|range| range.len() as i64).collect())
        }
        (_, data) => project_values(data, &layout.ty),
    };
    Column { valid_indices, explicit_null_indices: None, data }
}

/// The rows of `column` in which the nested member at `field_indices` was given as null.
fn find_explicit_nulls(column: &Column, field_indices: &[usize]) -> Vec<u32> {
    let Some((&index, remaining)) = field_indices.split_first() else {
        return column.explicit_null_indices.clone().unwrap_or_default();
    };
    let null_indices = find_explicit_nulls(&column.members()[index], remaining);
    match &column.valid_indices {
        Some(valid_indices) => gather(valid_indices, &null_indices),
        None => null_indices,
    }
}

/// Moves the values out of `data`, and gives each struct among them the fields of its column type.
fn project_values(data: &mut ColumnData, column_type: &ColumnType) -> ColumnData {
    let mut data = std::mem::take(data);
    if let ColumnType::Struct(layouts) = column_type {
        let table = ColumnTable::project(&mut data.into(), layouts);
        return ColumnData::Struct { len: table.row_count, members: table.columns };
    }
    if let (ColumnData::List { items, .. }, ColumnType::List(element_type)) = (&mut data, column_type) {
        items.data = project_values(&mut items.data, element_type);
    }
    data
}
