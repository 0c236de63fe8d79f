//! Arrow types and values as text. Different types, and different values of a type, give different text.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Decimal128Type, Float16Type, Float32Type, Float64Type, Time64NanosecondType,
    TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType,
};
use arrow_array::{Array, downcast_primitive_array};
use arrow_schema::{DataType, Field, TimeUnit};

use super::get_enum_values;
use crate::constraints::{self, TemporalKind};
use crate::json::write_scaled;

/// The type of `field` as Polars names it. Layouts that hold the same values have the same name.
pub(crate) fn format_field_type(field: &Field) -> String {
    match field.data_type() {
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => "String".to_owned(),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => "Binary".to_owned(),
        DataType::Decimal128(precision, scale) => format!("Decimal({precision}, {scale})"),
        DataType::Date32 => "Date".to_owned(),
        DataType::Time64(TimeUnit::Nanosecond) => "Time".to_owned(),
        DataType::Timestamp(unit, None) => format!("Datetime({})", format_unit(*unit)),
        DataType::Timestamp(unit, Some(zone)) => format!("Datetime({}, {zone})", format_unit(*unit)),
        DataType::Duration(unit) => format!("Duration({})", format_unit(*unit)),
        DataType::Dictionary(_, value_type) if value_type.is_string() => match get_enum_values(field) {
            Some(values) => format!("Enum({values:?})"),
            None => "Categorical".to_owned(),
        },
        DataType::List(element) | DataType::LargeList(element) => {
            format!("List({})", format_field_type(element))
        }
        DataType::Struct(fields) => {
            let members =
                fields.iter().map(|field| format!("{}: {}", field.name(), format_field_type(field)));
            format!("Struct({})", join_with_commas(members))
        }
        data_type => data_type.to_string(),
    }
}

fn format_unit(unit: TimeUnit) -> &'static str {
    match unit {
        TimeUnit::Second => "s",
        TimeUnit::Millisecond => "ms",
        TimeUnit::Microsecond => "us",
        TimeUnit::Nanosecond => "ns",
    }
}

/// The value at `row`, with no float rounded and no list shortened.
pub(super) fn format_cell(array: &dyn Array, row: usize) -> String {
    if array.is_null(row) || array.data_type().is_null() {
        return "null".to_owned();
    }
    macro_rules! format_float {
        ($float_type:ty) => {{
            let value = array.as_primitive::<$float_type>().value(row);
            if value.is_nan() { format!("NaN({:#x})", value.to_bits()) } else { format!("{value:?}") }
        }};
    }
    if let Some(text) = format_temporal_cell(array, row) {
        return text;
    }
    match array.data_type() {
        DataType::Boolean => array.as_boolean().value(row).to_string(),
        DataType::Float16 => format_float!(Float16Type),
        DataType::Float32 => format_float!(Float32Type),
        DataType::Float64 => format_float!(Float64Type),
        DataType::Decimal128(_, scale @ 0..) => {
            let mut text = String::new();
            write_scaled(array.as_primitive::<Decimal128Type>().value(row), *scale as u32, &mut text);
            text
        }
        DataType::Utf8 => format!("{:?}", array.as_string::<i32>().value(row)),
        DataType::LargeUtf8 => format!("{:?}", array.as_string::<i64>().value(row)),
        DataType::Utf8View => format!("{:?}", array.as_string_view().value(row)),
        DataType::BinaryView => format!("0x{}", hex::encode(array.as_binary_view().value(row))),
        DataType::Dictionary(..) => {
            let cell = array.slice(row, 1);
            let dictionary = cell.as_any_dictionary();
            format_cell(dictionary.values(), dictionary.normalized_keys()[0])
        }
        DataType::List(_) => format_list(&array.as_list::<i32>().value(row)),
        DataType::LargeList(_) => format_list(&array.as_list::<i64>().value(row)),
        DataType::FixedSizeList(..) => format_list(&array.as_fixed_size_list().value(row)),
        DataType::Struct(_) => {
            let members = array.as_struct().columns().iter().map(|member| format_cell(member, row));
            format!("{{{}}}", join_with_commas(members))
        }
        _ => downcast_primitive_array!(
            array => format!("{:?}", array.value(row)),
            _ => format!("{:?}", array.slice(row, 1)),
        ),
    }
}

/// A date, time or datetime in ISO 8601. Returns `None` for other types, and for a value beyond the calendar.
fn format_temporal_cell(array: &dyn Array, row: usize) -> Option<String> {
    use constraints::TimeUnit::{Microseconds, Milliseconds, Nanoseconds};
    let (kind, units) = match array.data_type() {
        DataType::Date32 => (TemporalKind::Date, array.as_primitive::<Date32Type>().value(row).into()),
        DataType::Time64(TimeUnit::Nanosecond) => {
            (TemporalKind::Time, array.as_primitive::<Time64NanosecondType>().value(row))
        }
        DataType::Timestamp(unit, zone) => {
            let (unit, units) = match unit {
                TimeUnit::Second => return None,
                TimeUnit::Millisecond => {
                    (Milliseconds, array.as_primitive::<TimestampMillisecondType>().value(row))
                }
                TimeUnit::Microsecond => {
                    (Microseconds, array.as_primitive::<TimestampMicrosecondType>().value(row))
                }
                TimeUnit::Nanosecond => {
                    (Nanoseconds, array.as_primitive::<TimestampNanosecondType>().value(row))
                }
            };
            (TemporalKind::Datetime { unit, utc: zone.is_some() }, units)
        }
        _ => return None,
    };
    let units = i128::from(units);
    kind.can_format(units * kind.unit_nanos()).then(|| kind.format_value(units))
}

fn format_list(elements: &dyn Array) -> String {
    format!("[{}]", join_with_commas((0..elements.len()).map(|index| format_cell(elements, index))))
}

fn join_with_commas(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
