//! Null and empty counts for the columns of a published directory, and a pivot's heat map.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_select::filter::filter;

use super::PublishedDataset;
use crate::Result;
use crate::columnar::get_element_range;
use crate::model::layout::{ColumnLayout, ColumnType};
use crate::storage::Cells;
use crate::violation::path::PathSegment;

/// The counts for one column, or for one field nested in it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColumnStatistics {
    /// Such as `customer.name` or `tags[]`.
    pub path: String,
    /// The name of its type, without any fields, element type or enum values.
    pub ty: String,
    /// The number of values, including nulls but not those inside a null parent.
    pub slot_count: u64,
    /// The number of nulls.
    pub null_count: u64,
    /// The number of empty values, for a string, a binary value or a list.
    pub empty_count: Option<u64>,
}

/// A pivot's cells, counted in blocks of adjacent rows and metrics.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HeatMap {
    /// The number of rows in the wide table.
    pub row_count: usize,
    /// The number of rows and the number of metrics in a block.
    pub block_size: (usize, usize),
    /// For each group of metrics, its blocks from the first row to the last.
    pub blocks: Vec<Vec<Cells>>,
}

#[doc(hidden)]
impl PublishedDataset {
    /// The statistics of each column of the contract's table at `table_index`. NDJSON output has none.
    pub fn compute_column_statistics(&self, table_index: usize) -> Result<Vec<ColumnStatistics>> {
        if self.holds_ndjson() {
            return Ok(Vec::new());
        }
        let layout = &self.contract.tables()[table_index];
        let table = self.open_checked_table(layout)?;
        let mut statistics = Vec::new();
        add_member_entries(&layout.columns, "", &mut statistics);
        for batch_index in 0..table.batch_count() {
            count_members(
                table.read_batch(batch_index)?.columns(),
                &layout.columns,
                &mut statistics.iter_mut(),
            )?;
        }
        Ok(statistics)
    }

    /// A packed pivot's cells, in at most `max_row_blocks` by `max_metric_blocks` blocks.
    pub fn compute_heat_map(&self, max_row_blocks: usize, max_metric_blocks: usize) -> Result<HeatMap> {
        let matrix = self.read_matrix()?;
        let metric_count = self.contract.pivot().map_or(0, |pivot| pivot.metrics.len());
        let block_rows = matrix.rows().div_ceil(max_row_blocks).max(1);
        let block_metrics = metric_count.div_ceil(max_metric_blocks).max(1);
        Ok(HeatMap {
            row_count: matrix.rows(),
            block_size: (block_rows, block_metrics),
            blocks: matrix.count_cells_by_block(block_rows, block_metrics),
        })
    }
}

fn add_member_entries(layouts: &[ColumnLayout], parent_path: &str, statistics: &mut Vec<ColumnStatistics>) {
    for layout in layouts {
        add_entries(&layout.ty, &PathSegment::Key(&layout.name).append_to(parent_path), statistics);
    }
}

/// Appends zeroed statistics for a column and, depth first, for the fields nested in it.
fn add_entries(column_type: &ColumnType, path: &str, statistics: &mut Vec<ColumnStatistics>) {
    statistics.push(ColumnStatistics {
        path: path.to_owned(),
        ty: column_type.short_name(),
        empty_count: matches!(column_type, ColumnType::String | ColumnType::Binary | ColumnType::List(_))
            .then_some(0),
        ..ColumnStatistics::default()
    });
    if let ColumnType::Struct(layouts) = column_type {
        add_member_entries(layouts, path, statistics);
    } else if let ColumnType::List(element_type) = column_type {
        add_entries(element_type, &PathSegment::AnyIndex.append_to(path), statistics);
    }
}

type Entries<'a> = std::slice::IterMut<'a, ColumnStatistics>;

fn count_members(arrays: &[ArrayRef], layouts: &[ColumnLayout], entries: &mut Entries<'_>) -> Result<()> {
    for (array, layout) in arrays.iter().zip(layouts) {
        count_values(array, &layout.ty, entries)?;
    }
    Ok(())
}

/// Adds the counts of `array` to the next `entries`, which are in the order of [`add_entries`].
fn count_values(array: &ArrayRef, column_type: &ColumnType, entries: &mut Entries<'_>) -> Result<()> {
    let entry = entries.next().expect("each column has an entry");
    entry.slot_count += array.len() as u64;
    entry.null_count += array.null_count() as u64;
    let mut add_empty_count = |count: usize| *entry.empty_count.get_or_insert(0) += count as u64;
    match column_type {
        ColumnType::String => {
            add_empty_count(array.as_string_view().iter().filter(|text| *text == Some("")).count());
        }
        ColumnType::Binary => {
            add_empty_count(array.as_binary_view().iter().flatten().filter(|bytes| bytes.is_empty()).count());
        }
        ColumnType::Struct(layouts) => {
            count_members(drop_nulls(array)?.as_struct().columns(), layouts, entries)?
        }
        ColumnType::List(element_type) => {
            let valid_lists = drop_nulls(array)?;
            let lists = valid_lists.as_list::<i64>();
            add_empty_count(lists.offsets().lengths().filter(|&length| length == 0).count());
            let elements = get_element_range(lists.offsets());
            count_values(&lists.values().slice(elements.start, elements.len()), element_type, entries)?;
        }
        ColumnType::Bool
        | ColumnType::Int(_)
        | ColumnType::Float { .. }
        | ColumnType::Decimal { .. }
        | ColumnType::Enum(_)
        | ColumnType::Temporal(_) => {}
    }
    Ok(())
}

fn drop_nulls(array: &ArrayRef) -> Result<ArrayRef> {
    let Some(nulls) = array.nulls() else { return Ok(array.clone()) };
    Ok(filter(array, &BooleanArray::new(nulls.inner().clone(), None))?)
}
