//! An exact comparison of two tables, which shares no code with the reshaping that it checks.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::Schema;

use super::ArrowTable;
use super::display::{format_cell, format_field_type};
use crate::error::{Differences, format_name_list};

/// At most this many differences are described.
const MAX_DESCRIBED: usize = 5;
/// Columns are compared in blocks of this many rows, and cell by cell only where a block differs.
const BLOCK_ROWS: usize = 1 << 14;

/// Compares column names, order and types, and then the cells of each row.
///
/// Floats are compared by their bits, so `0.0` is not `-0.0`, and a NaN equals only itself.
pub(crate) fn compare_tables(expected: &ArrowTable, actual: &ArrowTable) -> Result<(), Differences> {
    check_schemas(&expected.schema, &actual.schema)?;
    let mut count = 0;
    let mut descriptions = Vec::new();
    if expected.row_count() != actual.row_count() {
        count += 1;
        descriptions.push(format!(
            "the number of rows is {}, not {}",
            actual.row_count(),
            expected.row_count()
        ));
    }
    let mut cells = Vec::new();
    for column_index in 0..expected.schema.fields().len() {
        let rows = find_differing_rows(expected, actual, column_index);
        count += rows.len();
        cells.extend(rows.into_iter().take(MAX_DESCRIBED).map(|row| (row, column_index)));
    }
    if count == 0 {
        return Ok(());
    }
    cells.sort_unstable();
    for &(row, column_index) in cells.iter().take(MAX_DESCRIBED) {
        descriptions.push(format!(
            "row {} of `{}` is {}, not {}",
            row + 1,
            expected.schema.field(column_index).name(),
            format_table_cell(actual, row, column_index),
            format_table_cell(expected, row, column_index),
        ));
    }
    Err(Differences { count, first: descriptions, first_row: cells.first().map(|&(row, _)| row) })
}

pub(super) fn check_schemas(expected: &Schema, actual: &Schema) -> Result<(), Differences> {
    let descriptions = list_schema_differences(expected, actual);
    if descriptions.is_empty() {
        return Ok(());
    }
    Err(Differences { count: descriptions.len(), first: descriptions, first_row: None })
}

/// Describes how the column names, order and types of `actual` differ from those of `expected`.
pub(crate) fn list_schema_differences(expected: &Schema, actual: &Schema) -> Vec<String> {
    let expected_types = map_names_to_types(expected);
    let actual_types = map_names_to_types(actual);
    let missing: Vec<_> = expected_types.keys().filter(|name| !actual_types.contains_key(*name)).collect();
    let extra: Vec<_> = actual_types.keys().filter(|name| !expected_types.contains_key(*name)).collect();
    let mut differences = Vec::new();
    if !missing.is_empty() {
        differences.push(format!("it lacks {}", format_name_list(&missing)));
    }
    if !extra.is_empty() {
        differences.push(format!("it should not have {}", format_name_list(&extra)));
    }
    if differences.is_empty() {
        let mut field_pairs = (1..).zip(expected.fields().iter().zip(actual.fields()));
        if let Some((number, (expected, actual))) =
            field_pairs.find(|(_, (expected, actual))| expected.name() != actual.name())
        {
            differences.push(format!("column {number} is `{}`, not `{}`", actual.name(), expected.name()));
        } else if expected.fields().len() != actual.fields().len() {
            differences.push("two columns have the same name".to_owned());
        }
    }
    let type_differences = expected_types.iter().filter_map(|(name, expected_type)| {
        let actual_type = actual_types.get(name)?;
        (actual_type != expected_type).then(|| format!("`{name}` is {actual_type}, not {expected_type}"))
    });
    differences.extend(type_differences.take(MAX_DESCRIBED));
    differences
}

fn map_names_to_types(schema: &Schema) -> indexmap::IndexMap<&str, String> {
    schema.fields().iter().map(|field| (field.name().as_str(), format_field_type(field))).collect()
}

/// The rows, from 0, that both tables have and in which the column at `column_index` differs.
pub(crate) fn find_differing_rows(
    expected: &ArrowTable,
    actual: &ArrowTable,
    column_index: usize,
) -> Vec<usize> {
    let mut rows = Vec::new();
    let mut expected_arrays = expected.iter_column(column_index).cloned();
    let mut actual_arrays = actual.iter_column(column_index).cloned();
    let mut remaining = expected_arrays.next().zip(actual_arrays.next());
    let mut first_row = 0;
    while let Some((expected_array, actual_array)) = remaining {
        let length = expected_array.len().min(actual_array.len()).min(BLOCK_ROWS);
        if !are_arrays_identical(&expected_array.slice(0, length), &actual_array.slice(0, length)) {
            let differs = |&row: &usize| format_cell(&expected_array, row) != format_cell(&actual_array, row);
            rows.extend((0..length).filter(differs).map(|row| first_row + row));
        }
        first_row += length;
        remaining = skip_rows(&expected_array, length, &mut expected_arrays).zip(skip_rows(
            &actual_array,
            length,
            &mut actual_arrays,
        ));
    }
    rows
}

/// `array` without its first `row_count` rows, or the next array if none remain.
fn skip_rows(
    array: &ArrayRef,
    row_count: usize,
    next_arrays: &mut impl Iterator<Item = ArrayRef>,
) -> Option<ArrayRef> {
    match array.len() - row_count {
        0 => next_arrays.next(),
        remaining_rows => Some(array.slice(row_count, remaining_rows)),
    }
}

/// A fast test of equality. It may return false for equal arrays that differ under a null or in layout.
pub(super) fn are_arrays_identical(expected: &dyn Array, actual: &dyn Array) -> bool {
    let has_same_nulls = || {
        expected.len() == actual.len()
            && expected.null_count() == actual.null_count()
            && (expected.null_count() == 0 || expected.nulls() == actual.nulls())
    };
    if let (Some(expected), Some(actual)) = (expected.as_struct_opt(), actual.as_struct_opt()) {
        let mut members = expected.columns().iter().zip(actual.columns());
        has_same_nulls() && members.all(|(expected, actual)| are_arrays_identical(expected, actual))
    } else if let (Some(expected), Some(actual)) =
        (expected.as_list_opt::<i64>(), actual.as_list_opt::<i64>())
    {
        let [expected_elements, actual_elements] = [expected, actual].map(|lists| {
            let range = get_element_range(lists.offsets());
            lists.values().slice(range.start, range.len())
        });
        has_same_nulls()
            && expected.offsets().lengths().eq(actual.offsets().lengths())
            && are_arrays_identical(&expected_elements, &actual_elements)
    } else if let (Some(expected), Some(actual)) =
        (expected.as_any_dictionary_opt(), actual.as_any_dictionary_opt())
        && are_arrays_identical(expected.keys(), actual.keys())
        && are_arrays_identical(expected.values(), actual.values())
    {
        true
    } else {
        // Arrow compares primitive values by their bytes.
        let (expected, actual) = (expected.to_data(), actual.to_data());
        expected.ptr_eq(&actual) || expected == actual
    }
}

/// The range of elements that the lists with these `offsets` hold.
pub(crate) fn get_element_range(offsets: &[i64]) -> Range<usize> {
    offsets[0] as usize..offsets[offsets.len() - 1] as usize
}

fn format_table_cell(table: &ArrowTable, mut row: usize, column_index: usize) -> String {
    for array in table.iter_column(column_index) {
        if row < array.len() {
            return format_cell(array, row);
        }
        row -= array.len();
    }
    unreachable!("a differing row is within both tables")
}
