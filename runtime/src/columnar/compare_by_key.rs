//! An exact comparison of two tables whose rows may be in different orders.

use std::hash::BuildHasher;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, RecordBatch, UInt64Array, downcast_integer_array,
    downcast_temporal_array, new_empty_array, types::Decimal128Type,
};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use arrow_select::concat::concat;
use arrow_select::take::take;
use foldhash::quality::FixedState;
use rayon::prelude::*;

use super::ArrowTable;
use super::compare::{are_arrays_identical, check_schemas, compare_tables};
use super::from_array::get_duration_units;
use crate::Result;

/// One cell of a key column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum KeyValue<'a> {
    Null,
    Integer(i128),
    String(&'a str),
    Binary(&'a [u8]),
}

/// [`compare_tables`] after sorting both tables by the columns `key_names`, if they have all of them.
pub(crate) fn compare_tables_by_key(
    expected: &ArrowTable,
    actual: &ArrowTable,
    key_names: &[&str],
) -> Result<()> {
    check_schemas(&expected.schema, &actual.schema)?;
    let key_indices: Result<Vec<_>, _> =
        key_names.iter().map(|name| expected.schema.index_of(name)).collect();
    let Ok(key_indices) = key_indices else { return Ok(compare_tables(expected, actual)?) };
    if expected.row_count() == actual.row_count() && are_equal_in_hash_order(expected, actual, &key_indices) {
        return Ok(());
    }
    Ok(compare_tables(&sort_table(expected, &key_indices)?, &sort_table(actual, &key_indices)?)?)
}

/// Any row order that makes the tables equal proves it, and that of the keys' hashes is the fastest to find.
fn are_equal_in_hash_order(expected: &ArrowTable, actual: &ArrowTable, key_indices: &[usize]) -> bool {
    let (expected_order, actual_order) =
        rayon::join(|| sort_rows_by_hash(expected, key_indices), || sort_rows_by_hash(actual, key_indices));
    let mut expected_rows = vec![0; actual_order.len()];
    for ((_, expected_row), (_, actual_row)) in expected_order.into_iter().zip(actual_order) {
        expected_rows[actual_row] = expected_row as u64;
    }
    let expected_rows = UInt64Array::from(expected_rows);
    let is_column_equal = |column_index| -> Result<bool, ArrowError> {
        let expected_column = concat_column(expected, column_index)?;
        let mut first_row = 0;
        for actual_array in actual.iter_column(column_index) {
            let reordered =
                take(&expected_column, &expected_rows.slice(first_row, actual_array.len()), None)?;
            if !are_arrays_identical(&reordered, &decode_dictionary(actual_array)?) {
                return Ok(false);
            }
            first_row += actual_array.len();
        }
        Ok(true)
    };
    let column_indices = (0..expected.schema.fields().len()).into_par_iter();
    column_indices.all(|column_index| is_column_equal(column_index).unwrap_or(false))
}

/// Each row's key hash and index, in ascending order of the hash.
fn sort_rows_by_hash(table: &ArrowTable, key_indices: &[usize]) -> Vec<(u64, usize)> {
    let mut rows: Vec<_> = (0..table.row_count()).map(|row| (0, row)).collect();
    let mut remaining = &mut rows[..];
    let batches: Vec<_> = table
        .batches
        .iter()
        .filter_map(|batch| Some((batch, remaining.split_off_mut(..batch.num_rows())?)))
        .collect();
    batches.into_par_iter().for_each(|(batch, rows)| {
        for &column_index in key_indices {
            visit_key_values(batch.column(column_index), |row, value| {
                let (hash, _) = &mut rows[row];
                *hash = FixedState::default().hash_one((*hash, value));
            });
        }
    });
    rows.par_sort_unstable_by_key(|&(hash, _)| hash);
    rows
}

/// `table` in ascending order of its keys, with nulls first, and with its dictionaries decoded.
fn sort_table(table: &ArrowTable, key_indices: &[usize]) -> Result<ArrowTable, ArrowError> {
    let columns = (0..table.schema.fields().len())
        .map(|column_index| concat_column(table, column_index))
        .collect::<Result<Vec<_>, _>>()?;
    let key_count = key_indices.len();
    let mut keys = vec![KeyValue::Null; table.row_count() * key_count];
    for (key_index, &column_index) in key_indices.iter().enumerate() {
        visit_key_values(&columns[column_index], |row, value| keys[row * key_count + key_index] = value);
    }
    let mut rows: Vec<_> = (0..table.row_count() as u64).collect();
    rows.par_sort_by_key(|&row| &keys[row as usize * key_count..][..key_count]);
    let rows = UInt64Array::from(rows);
    let mut fields = Vec::new();
    let mut sorted_columns = Vec::new();
    for (field, column) in table.schema.fields().iter().zip(&columns) {
        fields.push(Field::new(field.name(), column.data_type().clone(), true));
        sorted_columns.push(take(column, &rows, None)?);
    }
    Ok(RecordBatch::try_new(Arc::new(Schema::new(fields)), sorted_columns)?.into())
}

/// A column as one array. A dictionary is decoded, since merging those of all batches could overflow its keys.
fn concat_column(table: &ArrowTable, column_index: usize) -> Result<ArrayRef, ArrowError> {
    let arrays = table.iter_column(column_index).map(decode_dictionary).collect::<Result<Vec<_>, _>>()?;
    if arrays.is_empty() {
        return decode_dictionary(&new_empty_array(table.schema.field(column_index).data_type()));
    }
    concat(&arrays.iter().map(AsRef::as_ref).collect::<Vec<_>>())
}

fn decode_dictionary(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    match array.as_any_dictionary_opt() {
        Some(dictionary) => take(dictionary.values(), dictionary.keys(), None),
        None => Ok(array.clone()),
    }
}

/// Calls `visit` with each row that is not null and its value. It skips types that no index can have.
fn visit_key_values<'a>(array: &'a dyn Array, mut visit: impl FnMut(usize, KeyValue<'a>)) {
    let visit = &mut visit;
    if let Some(dictionary) = array.as_any_dictionary_opt() {
        if let Some(strings) = dictionary.values().as_string_view_opt()
            && !strings.is_empty()
        {
            let keys = dictionary.normalized_keys().into_iter().enumerate();
            let values = keys.map(|(row, key)| array.is_valid(row).then(|| strings.value(key)));
            visit_values(values, KeyValue::String, visit);
        }
        return;
    }
    downcast_integer_array!(
        array => visit_integers(array, visit),
        DataType::Decimal128(..) => visit_integers(array.as_primitive::<Decimal128Type>(), visit),
        DataType::Boolean => visit_values(array.as_boolean(), |flag| KeyValue::Integer(flag.into()), visit),
        DataType::Utf8View => visit_values(array.as_string_view(), KeyValue::String, visit),
        DataType::BinaryView => visit_values(array.as_binary_view(), KeyValue::Binary, visit),
        DataType::Duration(_) => {
            let units = get_duration_units(array).unwrap_or_default().iter().enumerate();
            let values = units.map(|(row, &units)| array.is_valid(row).then_some(i128::from(units)));
            visit_values(values, KeyValue::Integer, visit);
        }
        _ => downcast_temporal_array!(array => visit_integers(array, visit), _ => {}),
    );
}

fn visit_integers<'a, T: ArrowPrimitiveType<Native: Into<i128>>>(
    array: &arrow_array::PrimitiveArray<T>,
    visit: &mut impl FnMut(usize, KeyValue<'a>),
) {
    visit_values(array, |value| KeyValue::Integer(value.into()), visit);
}

fn visit_values<'a, T>(
    values: impl IntoIterator<Item = Option<T>>,
    convert: impl Fn(T) -> KeyValue<'a>,
    visit: &mut impl FnMut(usize, KeyValue<'a>),
) {
    for (row, value) in values.into_iter().enumerate() {
        if let Some(value) = value {
            visit(row, convert(value));
        }
    }
}
