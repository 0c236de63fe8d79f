//! The schemas that a Parquet file declares.

use std::sync::Arc;

use arrow_schema::{DataType, Field, Fields, Schema};
use parquet::arrow::ArrowSchemaConverter;
use parquet::errors::ParquetError;
use parquet::schema::types::SchemaDescriptor;

use crate::columnar::build_schema;
use crate::model::layout::ColumnLayout;

/// The schema for the file's `ARROW:schema` entry, from which readers restore enums and other Arrow types.
pub fn build_arrow_schema(columns: &[ColumnLayout]) -> Schema {
    Schema::new(convert_fields(build_schema(columns).fields()))
}

pub fn build_parquet_schema(arrow_schema: &Schema) -> Result<SchemaDescriptor, ParquetError> {
    ArrowSchemaConverter::new().schema_root("root").convert(arrow_schema)
}

fn convert_fields(fields: &Fields) -> Fields {
    fields.iter().map(|field| convert_field(field)).collect()
}

fn convert_field(field: &Field) -> Field {
    let data_type = match field.data_type() {
        // PyArrow would return string views, which it can't filter or sort.
        DataType::Utf8View => DataType::LargeUtf8,
        DataType::Dictionary(key_type, _) => {
            DataType::Dictionary(key_type.clone(), Box::new(DataType::LargeUtf8))
        }
        DataType::BinaryView => DataType::LargeBinary,
        DataType::Struct(fields) => DataType::Struct(convert_fields(fields)),
        // The Parquet specification requires this name.
        DataType::LargeList(item) => DataType::LargeList(Arc::new(convert_field(item).with_name("element"))),
        other => other.clone(),
    };
    field.clone().with_data_type(data_type)
}
