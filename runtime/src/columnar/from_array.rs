//! Converts Arrow arrays of scalars to columns.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal128Type, DurationMicrosecondType, DurationMillisecondType, DurationNanosecondType, Float32Type,
    Float64Type, UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{Array, StringViewArray, downcast_integer_array};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, ScalarBuffer};
use arrow_schema::{DataType, TimeUnit};

use super::column::widen_float;
use super::view_cache::ViewCache;
use super::{Column, ColumnData, StringBuffer};
use crate::model::ValueSchema;

/// How the strings of an array are stored in a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StringStorage {
    /// As [`ColumnData::String`].
    Copied,
    /// As [`ColumnData::Dictionary`] if they repeat. One string can have several codes.
    Shared,
}

impl Column {
    /// The values of a normalized `array` whose type is the column type of the scalar `schema`.
    pub fn from_array(array: &dyn Array, schema: &ValueSchema, storage: StringStorage) -> Self {
        let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0);
        let valid_indices = nulls.map(|nulls| list_set_bits(nulls.inner()));
        let storage = if schema.null_values.is_empty() { storage } else { StringStorage::Copied };
        let data = Self::new(schema).data.convert_array(array, valid_indices.as_deref(), storage);
        let column = Self { valid_indices, explicit_null_indices: None, data };
        if schema.null_values.is_empty() { column } else { column.apply_null_values(schema) }
    }
}

impl ColumnData {
    /// The values at `rows` of `array`, or all of them, as scalars of this variant.
    pub(super) fn convert_array(
        &self,
        array: &dyn Array,
        rows: Option<&[u32]>,
        storage: StringStorage,
    ) -> Self {
        match self {
            Self::Bool(_) => {
                let values = array.as_boolean().values();
                let take_rows = |rows: &[u32]| rows.iter().map(|&row| values.value(row as usize)).collect();
                Self::Bool(rows.map_or_else(|| values.into(), take_rows))
            }
            Self::Int64(_) => Self::Int64(convert_integers(array, rows)),
            Self::Int128(_) => {
                Self::Int128(convert_values(array.as_primitive::<Decimal128Type>().values(), rows, |units| {
                    units
                }))
            }
            Self::Float(_) => Self::Float(match array.as_primitive_opt::<Float32Type>() {
                Some(floats) => convert_values(floats.values(), rows, widen_float),
                None => convert_values(array.as_primitive::<Float64Type>().values(), rows, |value| value),
            }),
            Self::String(_) => match storage {
                StringStorage::Copied => copy_strings(array.as_string_view(), rows),
                StringStorage::Shared => deduplicate_strings(array.as_string_view(), rows),
            },
            Self::Binary(_) => {
                let values = array.as_binary_view();
                let take_rows = |rows: &[u32]| rows.iter().map(|&row| values.value(row as usize)).collect();
                Self::Binary(rows.map_or_else(|| values.bytes_iter().collect(), take_rows))
            }
            Self::Dictionary { values, .. } => Self::Dictionary {
                codes: convert_keys(array.as_any_dictionary().keys(), rows),
                values: values.clone(),
            },
            Self::Struct { .. } | Self::List { .. } => unreachable!("only scalars are converted"),
        }
    }
}

/// The values of a primitive `array` whose native type is `T`.
pub(crate) fn get_native_values<T: ArrowNativeType>(array: &dyn Array) -> ScalarBuffer<T> {
    let data = array.to_data();
    ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len())
}

/// The units of a normalized duration array, which Arrow's `downcast_temporal_array` doesn't match.
pub(super) fn get_duration_units(array: &dyn Array) -> Option<&[i64]> {
    Some(match array.data_type() {
        DataType::Duration(TimeUnit::Millisecond) => array.as_primitive::<DurationMillisecondType>().values(),
        DataType::Duration(TimeUnit::Microsecond) => array.as_primitive::<DurationMicrosecondType>().values(),
        DataType::Duration(TimeUnit::Nanosecond) => array.as_primitive::<DurationNanosecondType>().values(),
        _ => return None,
    })
}

/// The entry of `table` for each of a dictionary's `keys`. A null row's key is arbitrary, and gets `default`
/// if it is out of range.
pub(super) fn map_keys<T: Copy>(keys: &dyn Array, table: &[T], default: T) -> Vec<T> {
    downcast_integer_array!(
        keys => keys.values().iter().map(|key| *table.get(key.as_usize()).unwrap_or(&default)).collect(),
        other => unreachable!("a dictionary's keys are integers, not {other}"),
    )
}

/// The converted values of `rows`, or of every row.
fn convert_values<S: Copy, T>(values: &[S], rows: Option<&[u32]>, convert: impl Fn(S) -> T) -> Vec<T> {
    match rows {
        None => values.iter().copied().map(convert).collect(),
        Some(rows) => rows.iter().map(|&row| convert(values[row as usize])).collect(),
    }
}

/// The values of an integer, temporal or decimal array, as [`ColumnData::Int64`] stores them.
pub(crate) fn convert_integers(array: &dyn Array, rows: Option<&[u32]>) -> Vec<i64> {
    fn widen<S: ArrowNativeType + Into<i64>>(array: &dyn Array, rows: Option<&[u32]>) -> Vec<i64> {
        convert_values(&get_native_values::<S>(array), rows, Into::into)
    }
    match array.data_type() {
        DataType::Int8 => widen::<i8>(array, rows),
        DataType::Int16 => widen::<i16>(array, rows),
        DataType::Int32 | DataType::Date32 => widen::<i32>(array, rows),
        DataType::Int64 | DataType::Time64(_) | DataType::Timestamp(..) | DataType::Duration(_) => {
            widen::<i64>(array, rows)
        }
        DataType::UInt8 => widen::<u8>(array, rows),
        DataType::UInt16 => widen::<u16>(array, rows),
        DataType::UInt32 => widen::<u32>(array, rows),
        DataType::UInt64 => {
            convert_values(array.as_primitive::<UInt64Type>().values(), rows, u64::cast_signed)
        }
        // A decimal with more digits than its precision stays out of range.
        DataType::Decimal128(..) => {
            let units = array.as_primitive::<Decimal128Type>().values();
            convert_values(units, rows, |units| units.try_into().unwrap_or(i64::MAX))
        }
        other => unreachable!("{other} is not the column type of an integer, temporal or decimal field"),
    }
}

/// The keys of a normalized enum, which are indices into its declared values.
pub(super) fn convert_keys(keys: &dyn Array, rows: Option<&[u32]>) -> Vec<u32> {
    match keys.data_type() {
        DataType::UInt8 => convert_values(keys.as_primitive::<UInt8Type>().values(), rows, u32::from),
        DataType::UInt16 => convert_values(keys.as_primitive::<UInt16Type>().values(), rows, u32::from),
        _ => convert_values(keys.as_primitive::<UInt32Type>().values(), rows, |key| key),
    }
}

fn copy_strings(array: &StringViewArray, rows: Option<&[u32]>) -> ColumnData {
    fn copy_rows(array: &StringViewArray, rows: impl ExactSizeIterator<Item = usize> + Clone) -> ColumnData {
        let byte_count = rows.clone().map(|row| array.views()[row] as u32 as usize).sum();
        let mut strings =
            StringBuffer { text: String::with_capacity(byte_count), ends: Vec::with_capacity(rows.len()) };
        for row in rows {
            strings.push(array.value(row));
        }
        ColumnData::String(strings)
    }
    match rows {
        None => copy_rows(array, 0..array.len()),
        Some(rows) => copy_rows(array, rows.iter().map(|&row| row as usize)),
    }
}

fn deduplicate_strings(array: &StringViewArray, rows: Option<&[u32]>) -> ColumnData {
    const MAX_SAMPLE_SIZE: usize = 8192;
    let value_count = rows.map_or(array.len(), <[u32]>::len);
    let sample_size = value_count.min(MAX_SAMPLE_SIZE);
    let mut strings = StringBuffer::default();
    let mut codes = Vec::with_capacity(value_count);
    let mut cache = ViewCache::new(value_count);
    let views: &[u128] = array.views();
    for index in 0..value_count {
        let row = rows.map_or(index, |rows| rows[index] as usize);
        codes.push(cache.get_or_insert_with(views[row], || {
            strings.push(array.value(row));
            strings.ends.len() as u32 - 1
        }));
        // If most strings of the sample were distinct, copying is faster.
        if codes.len() == sample_size && strings.ends.len() > sample_size * 3 / 4 {
            return copy_strings(array, rows);
        }
    }
    ColumnData::Dictionary { codes, values: Arc::new(strings) }
}

/// The indices of the bits that are set.
fn list_set_bits(bits: &BooleanBuffer) -> Vec<u32> {
    let mut indices = Vec::with_capacity(bits.count_set_bits());
    for (start, mut word) in (0_u32..).step_by(64).zip(bits.bit_chunks().iter_padded()) {
        if word == u64::MAX {
            indices.extend(start..start + 64);
            continue;
        }
        while word != 0 {
            indices.push(start + word.trailing_zeros());
            word &= word - 1;
        }
    }
    indices
}
