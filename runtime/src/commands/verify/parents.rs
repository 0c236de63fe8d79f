//! The link from a detail table to its parent: which rows belong to which, and whether they say so.

use std::iter::repeat_n;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{ArrayRef, RecordBatch, UInt32Array, UInt64Array};
use arrow_select::take::take;

use super::VerificationError;
use super::dataset::fail_on_errors;
use super::tables::StoredRows;
use crate::columnar::{ArrowTable, find_differing_rows};
use crate::formats::table::TableRows;
use crate::model::layout::{ColumnLayout, ColumnSource, ColumnType, TableLayout};
use crate::{Contract, Result};

/// The location of an array in a table: a column, and then the members of nested struct columns.
struct ArrayPath {
    column_index: usize,
    member_indices: Vec<usize>,
}

impl ArrayPath {
    /// Finds the array from `source` for the value at `field_indices`.
    fn find(layouts: &[ColumnLayout], field_indices: &[usize], source: ColumnSource) -> Option<Self> {
        layouts.iter().enumerate().find_map(|(column_index, layout)| {
            let remaining_indices = field_indices.strip_prefix(&layout.field_indices[..])?;
            if remaining_indices.is_empty() && layout.source == source {
                return Some(Self { column_index, member_indices: Vec::new() });
            }
            let ColumnType::Struct(members) = &layout.ty else { return None };
            let member = Self::find(members, remaining_indices, source)?;
            let member_indices = [&[member.column_index], &member.member_indices[..]].concat();
            Some(Self { column_index, member_indices })
        })
    }

    fn get_member<'a>(&self, column: &'a ArrayRef) -> &'a ArrayRef {
        self.member_indices.iter().fold(column, |array, &index| array.as_struct().column(index))
    }

    fn get_array<'a>(&self, batch: &'a RecordBatch) -> &'a ArrayRef {
        self.get_member(batch.column(self.column_index))
    }
}

/// How a detail table refers to its parent. Both are in input order, so the parent's `_count` column,
/// or its tag, says which rows belong to each of its own.
pub(super) struct ParentLink<'a> {
    layout: &'a TableLayout,
    pub parent_index: usize,
    /// The parent's `_count` array, or the tag of a variant.
    counts: ArrayPath,
    /// The parent's array for each leading column of the table. In a list's table, the next is the index.
    inherited_arrays: Vec<ArrayPath>,
}

impl<'a> ParentLink<'a> {
    /// The link of each detail table, in the order of [`Contract::tables`].
    pub fn list_links(contract: &'a Contract) -> Vec<Self> {
        let detail_tables = contract.tables().iter().enumerate().skip(1);
        let links = detail_tables.map(|(table_index, layout)| Self::new(contract, table_index, layout));
        links.collect::<Option<_>>().expect("a parent table has the columns that its detail tables refer to")
    }

    fn new(contract: &Contract, table_index: usize, layout: &'a TableLayout) -> Option<Self> {
        let parent_index = layout.parent?;
        let parent_columns = &contract.tables()[parent_index].columns;
        let mut inherited_arrays = Vec::new();
        let inherited_columns = layout.columns.iter().take_while(|column| {
            column.source.identifies_row() && column.source != ColumnSource::Index(table_index)
        });
        for (column_index, column) in inherited_columns.enumerate() {
            inherited_arrays.push(match column.source {
                ColumnSource::Key(key_index) if parent_index == 0 => {
                    let field_indices = &contract.key()[key_index].field_indices;
                    ArrayPath::find(parent_columns, field_indices, ColumnSource::Value)?
                }
                _ => ArrayPath { column_index, member_indices: Vec::new() },
            });
        }
        let counts = match &layout.variant {
            Some(variant) => ArrayPath::find(parent_columns, &variant.tag_indices, ColumnSource::Value)?,
            None => ArrayPath::find(parent_columns, &layout.field_indices, ColumnSource::Count)?,
        };
        Some(Self { layout, parent_index, counts, inherited_arrays })
    }

    /// The number of detail rows that `parent_rows` count. Only the column with the counts is decoded.
    pub fn count_detail_rows(&self, parent_rows: &TableRows<'_>) -> Result<u64> {
        let mut row_count = 0;
        for column in parent_rows.read_column(self.counts.column_index) {
            row_count += iter_counts(&self.convert_to_counts(self.counts.get_member(&column?))?)
                .map(u64::from)
                .sum::<u64>();
        }
        Ok(row_count)
    }

    /// The number of detail rows for each row of `array`, which is the parent's array at [`Self::counts`].
    fn convert_to_counts(&self, array: &ArrayRef) -> Result<ArrayRef> {
        let Some(variant) = &self.layout.variant else { return Ok(Arc::clone(array)) };
        let tags = array.as_any_dictionary();
        let count_rows = |name| u32::from(name == Some(variant.name.as_str()));
        let counts_by_tag =
            UInt32Array::from_iter_values(tags.values().as_string_view().iter().map(count_rows));
        Ok(take(&counts_by_tag, tags.keys(), None)?)
    }

    /// The row of `parent` that counts each detail row.
    fn list_parent_rows(&self, parent: &RecordBatch) -> Result<UInt64Array> {
        let counts = self.convert_to_counts(self.counts.get_array(parent))?;
        let mut parent_rows = Vec::new();
        for (parent_row, count) in (0..).zip(iter_counts(&counts)) {
            parent_rows.extend(repeat_n(parent_row, count as usize));
        }
        Ok(parent_rows.into())
    }

    /// The columns that must identify the detail rows of `parent`, which are counted by its `parent_rows`.
    fn build_identifiers(&self, parent: &RecordBatch, parent_rows: &UInt64Array) -> Result<RecordBatch> {
        let mut arrays = Vec::new();
        for path in &self.inherited_arrays {
            arrays.push(take(path.get_array(parent), parent_rows, None)?);
        }
        if self.layout.variant.is_none() {
            let mut list_indices = Vec::with_capacity(parent_rows.len());
            for count in iter_counts(self.counts.get_array(parent)) {
                list_indices.extend(0..count);
            }
            arrays.push(Arc::new(UInt32Array::from(list_indices)));
        }
        Ok(RecordBatch::try_from_iter(self.layout.columns.iter().map(|column| &column.name).zip(arrays))?)
    }
}

/// A null list has no rows.
fn iter_counts(counts: &ArrayRef) -> impl Iterator<Item = u32> {
    counts.as_primitive::<UInt32Type>().iter().map(Option::unwrap_or_default)
}

/// Fails if a detail row of `tables` is not identified by its parent's key and its index in their list.
///
/// `invalid_key_rows` are the rows of the main table, in ascending order, whose primary key has a violation.
/// That is reported instead, so their keys are not compared.
pub(super) fn check_parents(
    links: &[ParentLink<'_>],
    tables: &[StoredRows],
    invalid_key_rows: &[usize],
) -> Result<()> {
    let mut parent_rows_by_link: Vec<UInt64Array> = Vec::new();
    for (link, stored) in links.iter().zip(&tables[1..]) {
        let parent = &tables[link.parent_index].batch;
        let parent_rows = link.list_parent_rows(parent)?;
        let expected = ArrowTable::from(link.build_identifiers(parent, &parent_rows)?);
        parent_rows_by_link.push(parent_rows);
        let has_invalid_key = |mut row: usize| {
            let mut table_index = parent_rows_by_link.len();
            while let Some(link_index) = table_index.checked_sub(1) {
                row = parent_rows_by_link[link_index].value(row) as usize;
                table_index = links[link_index].parent_index;
            }
            invalid_key_rows.binary_search(&row).is_ok()
        };
        let actual = ArrowTable::from(stored.batch.clone());
        let mut errors = Vec::new();
        for (column_index, column) in link.layout.columns[..expected.schema.fields().len()].iter().enumerate()
        {
            let is_key = matches!(column.source, ColumnSource::Key(_));
            let mut rows = find_differing_rows(&expected, &actual, column_index).into_iter();
            if let Some(row) = rows.find(|&row| !(is_key && has_invalid_key(row))) {
                let subject = stored.describe_row(row, link.layout);
                let name = &column.name;
                let message =
                    format!("{subject} doesn't belong to the parent that counts it, going by `{name}`");
                errors.push(VerificationError::new("parent", message));
            }
        }
        fail_on_errors(errors)?;
    }
    Ok(())
}
