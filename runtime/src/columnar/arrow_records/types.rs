//! Arrow data types as the model's input types, which decide whether a field accepts a column.

use arrow_schema::{DataType, TimeUnit as ArrowTimeUnit};

use crate::constraints::{IntWidth, TemporalKind, TimeUnit};
use crate::model::InputType;

/// Returns `None` for a nested `data_type`, and for one that no field type accepts.
pub(crate) fn get_input_type(data_type: &DataType) -> Option<InputType> {
    Some(match data_type {
        DataType::Boolean => InputType::Bool,
        DataType::Float32 => InputType::Float32,
        DataType::Float64 => InputType::Float64,
        DataType::Decimal128(precision, scale) => {
            InputType::Decimal { precision: (*precision).into(), scale: u32::try_from(*scale).ok()? }
        }
        DataType::Utf8View => InputType::String,
        DataType::Dictionary(_, values) if **values == DataType::Utf8View => InputType::String,
        DataType::Date32 => InputType::Temporal(TemporalKind::Date),
        DataType::Time64(ArrowTimeUnit::Nanosecond) => InputType::Temporal(TemporalKind::Time),
        DataType::Timestamp(unit, zone) => {
            InputType::Temporal(TemporalKind::Datetime { unit: convert_unit(*unit)?, utc: zone.is_some() })
        }
        DataType::Duration(unit) => {
            InputType::Temporal(TemporalKind::Duration { unit: convert_unit(*unit)? })
        }
        DataType::BinaryView => InputType::Binary,
        _ if data_type.is_integer() => {
            let bits = 8 * data_type.primitive_width()? as u32;
            InputType::Int(IntWidth { bits, signed: data_type.is_signed_integer() })
        }
        _ => return None,
    })
}

fn convert_unit(unit: ArrowTimeUnit) -> Option<TimeUnit> {
    match unit {
        ArrowTimeUnit::Second => None,
        ArrowTimeUnit::Millisecond => Some(TimeUnit::Milliseconds),
        ArrowTimeUnit::Microsecond => Some(TimeUnit::Microseconds),
        ArrowTimeUnit::Nanosecond => Some(TimeUnit::Nanoseconds),
    }
}

/// The name of `data_type` in a message, in the notation of the contract's column types.
pub(super) fn format_data_type(data_type: &DataType) -> String {
    match data_type {
        _ if let Some(input_type) = get_input_type(data_type) => input_type.to_string(),
        DataType::LargeList(element) => format!("List({})", format_data_type(element.data_type())),
        DataType::Struct(fields) => {
            let fields: Vec<_> = fields
                .iter()
                .map(|field| format!("{}: {}", field.name(), format_data_type(field.data_type())))
                .collect();
            format!("Struct({})", fields.join(", "))
        }
        other => other.to_string(),
    }
}
