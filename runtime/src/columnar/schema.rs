//! The Arrow schema of a table layout.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Fields, Schema, SchemaRef};

use crate::constraints::{TemporalKind, TimeUnit};
use crate::model::ValueSchema;
use crate::model::layout::{ColumnLayout, ColumnType, build_column_type};

/// The field metadata from which Polars reads an `Enum` type. Each value is its byte length, `;` and its text.
const ENUM_VALUES_KEY: &str = "_PL_ENUM_VALUES2";

/// The schema of `columns` in memory. Its types are those that Polars takes without a copy.
pub(crate) fn build_schema(columns: &[ColumnLayout]) -> SchemaRef {
    Arc::new(Schema::new(build_fields(columns)))
}

/// The values of an enum column, if `field` declares them.
pub(crate) fn get_enum_values(field: &Field) -> Option<Vec<&str>> {
    let mut encoded = field.metadata().get(ENUM_VALUES_KEY)?.as_str();
    let mut values = Vec::new();
    while !encoded.is_empty() {
        let (length, rest) = encoded.split_once(';')?;
        let (value, rest) = rest.split_at_checked(length.parse().ok()?)?;
        values.push(value);
        encoded = rest;
    }
    Some(values)
}

fn build_fields(columns: &[ColumnLayout]) -> Fields {
    columns.iter().map(|column| build_field(&column.name, &column.ty)).collect()
}

/// Every field is nullable, because the members of a null struct are null.
pub(super) fn build_field(name: &str, column_type: &ColumnType) -> Field {
    let field = Field::new(name, build_data_type(column_type), true);
    let ColumnType::Enum(values) = column_type else { return field };
    let encoded: String = values.iter().map(|value| format!("{};{value}", value.len())).collect();
    field.with_dict_is_ordered(true).with_metadata(HashMap::from([(ENUM_VALUES_KEY.to_owned(), encoded)]))
}

/// The data type of the column that stores the scalar or `json` value `schema`.
pub(super) fn build_scalar_type(schema: &ValueSchema) -> DataType {
    build_data_type(&build_column_type(schema, "", false))
}

pub(super) fn build_data_type(column_type: &ColumnType) -> DataType {
    use DataType::{Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64};
    match column_type {
        ColumnType::Bool => DataType::Boolean,
        ColumnType::Int(width) => {
            let types =
                if width.signed { [Int8, Int16, Int32, Int64] } else { [UInt8, UInt16, UInt32, UInt64] };
            types[width.bits.ilog2() as usize - 3].clone()
        }
        ColumnType::Float { is_float32: true } => DataType::Float32,
        ColumnType::Float { is_float32: false } => DataType::Float64,
        ColumnType::Decimal { precision, scale } => DataType::Decimal128(*precision as u8, *scale as i8),
        ColumnType::String => DataType::Utf8View,
        ColumnType::Binary => DataType::BinaryView,
        ColumnType::Enum(values) => {
            let key_type = match values.len() {
                ..=0xff => UInt8,
                0x100..=0xffff => UInt16,
                _ => UInt32,
            };
            DataType::Dictionary(Box::new(key_type), Box::new(DataType::Utf8View))
        }
        ColumnType::Temporal(TemporalKind::Date) => DataType::Date32,
        ColumnType::Temporal(TemporalKind::Time) => DataType::Time64(arrow_schema::TimeUnit::Nanosecond),
        ColumnType::Temporal(TemporalKind::Datetime { unit, utc }) => {
            DataType::Timestamp(convert_unit(*unit), utc.then(|| "UTC".into()))
        }
        ColumnType::Temporal(TemporalKind::Duration { unit }) => DataType::Duration(convert_unit(*unit)),
        ColumnType::Struct(columns) => DataType::Struct(build_fields(columns)),
        ColumnType::List(element) => DataType::LargeList(Arc::new(build_field("item", element))),
    }
}

fn convert_unit(unit: TimeUnit) -> arrow_schema::TimeUnit {
    match unit {
        TimeUnit::Milliseconds => arrow_schema::TimeUnit::Millisecond,
        TimeUnit::Microseconds => arrow_schema::TimeUnit::Microsecond,
        TimeUnit::Nanoseconds => arrow_schema::TimeUnit::Nanosecond,
    }
}
