//! The Arrow type of each Parquet column, and the schema with which the `parquet` crate decodes it.

use std::slice;
use std::sync::Arc;

use arrow_schema::extension::{EXTENSION_TYPE_NAME_KEY, ExtensionType, Uuid};
use arrow_schema::{DataType, Field, Fields, TimeUnit};
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema};
use parquet::basic::{ConvertedType, LogicalType, Type as PhysicalType};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, SchemaDescriptor, Type, TypePtr};

use super::temporal::{INT96_SIZE, INTERVAL_SIZE};
use crate::columnar::{UNSPECIFIED_UNIT_KEY, UNSPECIFIED_ZONE_KEY};

/// One top-level column.
pub(super) struct ColumnSchema {
    /// Its Arrow type, which is also the decoder's type hint.
    pub field: Field,
    /// The index of its first leaf among the file's leaves.
    pub first_leaf_index: usize,
    /// A Parquet schema of this column alone, from [`rewrite_type`].
    descriptor: SchemaDescriptor,
}

/// Describes each top-level column. An INT96 timestamp has `int96_unit`, unless an Arrow schema gives another.
pub(super) fn build_column_schemas(
    metadata: &FileMetaData,
    int96_unit: TimeUnit,
) -> Result<Vec<ColumnSchema>> {
    let descriptor = metadata.schema_descr();
    // An embedded Arrow schema only refines the types, so one that is malformed or doesn't match is ignored.
    let key_values = metadata
        .key_value_metadata()
        .filter(|entries| entries.iter().any(|entry| entry.key == parquet::arrow::ARROW_SCHEMA_META_KEY));
    let embedded_schema =
        key_values.and_then(|entries| parquet_to_arrow_schema(descriptor, Some(entries)).ok());
    let default_int96_unit = embedded_schema.is_none().then_some(int96_unit);
    let schema = embedded_schema.map_or_else(|| parquet_to_arrow_schema(descriptor, None), Ok)?;

    let parquet_types = descriptor.root_schema().get_fields();
    if let Some(empty) = parquet_types.iter().find(|parquet_type| has_empty_group(parquet_type)) {
        return Err(ParquetError::General(format!(
            "the column `{}` has a group with no fields",
            empty.name()
        )));
    }
    let mut leaves = descriptor.columns().iter();
    let mut columns = Vec::new();
    for (field, parquet_type) in schema.fields().iter().zip(parquet_types) {
        let first_leaf_index = descriptor.num_columns() - leaves.len();
        let mut leaf_types = Vec::new();
        let field = refine_field(field, &mut leaves, default_int96_unit, &mut leaf_types);
        let parquet_type = rewrite_type(parquet_type, &mut leaf_types.iter())?;
        let root = Type::group_type_builder("schema").with_fields(vec![parquet_type]).build()?;
        columns.push(ColumnSchema {
            field,
            first_leaf_index,
            descriptor: SchemaDescriptor::new(Arc::new(root)),
        });
    }
    Ok(columns)
}

impl ColumnSchema {
    /// The indices of its leaves among the file's leaves.
    pub fn get_leaf_range(&self) -> std::ops::Range<usize> {
        self.first_leaf_index..self.first_leaf_index + self.descriptor.num_columns()
    }

    /// The decoder's description of the leaves that the normalized type `target` needs.
    pub fn select_levels(&self, target: &DataType) -> Result<FieldLevels> {
        let mut is_selected = Vec::new();
        select_leaves(self.field.data_type(), Some(target), &mut is_selected);
        let leaf_indices = (0..is_selected.len()).filter(|&index| is_selected[index]);
        let mask = ProjectionMask::leaves(&self.descriptor, leaf_indices);
        parquet_to_arrow_field_levels(&self.descriptor, mask, Some(&Fields::from(vec![self.field.clone()])))
    }
}

/// The decoder would omit such a group without an error.
fn has_empty_group(parquet_type: &Type) -> bool {
    parquet_type.is_group() && {
        let fields = parquet_type.get_fields();
        fields.is_empty() || fields.iter().any(|field| has_empty_group(field))
    }
}

/// Gives `field` layouts that have no 2 GB limit, and the logical types that the crate doesn't map.
/// Consumes its `leaves`, and appends the type of each to `leaf_types`.
fn refine_field(
    field: &Field,
    leaves: &mut slice::Iter<'_, ColumnDescPtr>,
    default_int96_unit: Option<TimeUnit>,
    leaf_types: &mut Vec<DataType>,
) -> Field {
    let mut refine_child =
        |child: &Field| Arc::new(refine_field(child, leaves, default_int96_unit, leaf_types));
    let data_type = match field.data_type() {
        DataType::Struct(members) => {
            DataType::Struct(members.iter().map(|member| refine_child(member)).collect())
        }
        DataType::Map(entry, is_sorted) => DataType::Map(refine_child(entry), *is_sorted),
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => DataType::LargeList(refine_child(item)),
        _ => {
            let leaf = leaves.next().expect("each scalar field is converted from one leaf");
            let field = refine_leaf(field.clone(), leaf, default_int96_unit);
            leaf_types.push(field.data_type().clone());
            return field;
        }
    };
    field.clone().with_data_type(data_type)
}

/// `default_int96_unit` is `None` if an Arrow schema has given the unit and the zone.
fn refine_leaf(mut field: Field, leaf: &ColumnDescriptor, default_int96_unit: Option<TimeUnit>) -> Field {
    let mut data_type = match field.data_type() {
        // A row group may have more distinct values than the writer's key type can index.
        DataType::Dictionary(_, value_type) if value_type.is_string() => {
            DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::LargeUtf8))
        }
        DataType::Dictionary(_, value_type) => value_type.as_ref().clone(),
        data_type if data_type.is_string() || leaf.converted_type() == ConvertedType::ENUM => {
            DataType::Utf8View
        }
        DataType::Binary => DataType::BinaryView,
        _ if leaf.converted_type() == ConvertedType::INTERVAL => DataType::Duration(TimeUnit::Millisecond),
        data_type => data_type.clone(),
    };
    let metadata = field.metadata_mut();
    if leaf.logical_type_ref() == Some(&LogicalType::Uuid) {
        metadata.insert(EXTENSION_TYPE_NAME_KEY.to_owned(), Uuid::NAME.to_owned());
    }
    if leaf.physical_type() == PhysicalType::INT96 {
        metadata.insert(UNSPECIFIED_UNIT_KEY.to_owned(), String::new());
        if let Some(unit) = default_int96_unit {
            metadata.insert(UNSPECIFIED_ZONE_KEY.to_owned(), String::new());
            data_type = DataType::Timestamp(unit, None);
        }
    }
    field.with_data_type(data_type)
}

/// Replaces the leaf types that the crate would decode unsafely with others that have the same encodings.
///
/// INT96 becomes raw bytes, because the crate wraps a timestamp that overflows and truncates a fraction.
/// So does INTERVAL, whose months it would drop. All text becomes STRING, so that it is validated as UTF-8.
fn rewrite_type(parquet_type: &TypePtr, leaf_types: &mut slice::Iter<'_, DataType>) -> Result<TypePtr> {
    let basic_info = parquet_type.get_basic_info();
    if parquet_type.is_group() {
        let fields = parquet_type.get_fields().iter().map(|field| rewrite_type(field, leaf_types));
        return Ok(Arc::new(Type::GroupType {
            basic_info: basic_info.clone(),
            fields: fields.collect::<Result<_>>()?,
        }));
    }
    let builder = match (parquet_type.get_physical_type(), leaf_types.next()) {
        (PhysicalType::INT96, _) => {
            Type::primitive_type_builder(basic_info.name(), PhysicalType::FIXED_LEN_BYTE_ARRAY)
                .with_length(INT96_SIZE)
        }
        (PhysicalType::FIXED_LEN_BYTE_ARRAY, Some(DataType::Duration(_))) => {
            Type::primitive_type_builder(basic_info.name(), PhysicalType::FIXED_LEN_BYTE_ARRAY)
                .with_length(INTERVAL_SIZE)
        }
        (PhysicalType::BYTE_ARRAY, Some(DataType::Utf8View | DataType::Dictionary(..))) => {
            Type::primitive_type_builder(basic_info.name(), PhysicalType::BYTE_ARRAY)
                .with_logical_type(Some(LogicalType::String))
        }
        _ => return Ok(parquet_type.clone()),
    };
    Ok(Arc::new(builder.with_repetition(basic_info.repetition()).build()?))
}

/// Appends, for each leaf of `source`, whether it must be decoded.
///
/// With no `target`, none is. With the target `Null`, only enough are to find the nulls of the parent.
fn select_leaves(source: &DataType, target: Option<&DataType>, is_selected: &mut Vec<bool>) {
    let get_child_target = |index: usize| {
        target.map(|target| match target {
            DataType::Struct(members) => members[index].data_type(),
            DataType::LargeList(item) => item.data_type(),
            _ => &DataType::Null,
        })
    };
    match source {
        DataType::Struct(members) => {
            // Parquet stores the nulls of a struct only in its leaves, so one member is always needed.
            let is_needed = |index| get_child_target(index).is_some_and(|target| !target.is_null());
            let needs_first = !(0..members.len()).any(is_needed);
            for (index, member) in members.iter().enumerate() {
                let target =
                    get_child_target(index).filter(|_| is_needed(index) || (needs_first && index == 0));
                select_leaves(member.data_type(), target, is_selected);
            }
        }
        DataType::LargeList(item) => select_leaves(item.data_type(), get_child_target(0), is_selected),
        // The decoder needs both the keys and the values of a map.
        DataType::Map(entry, _) if let DataType::Struct(members) = entry.data_type() => {
            for (index, member) in members.iter().enumerate() {
                let target = get_child_target(0).map(|entry| match entry {
                    DataType::Struct(targets) => targets[index].data_type(),
                    _ => &DataType::Null,
                });
                select_leaves(member.data_type(), target, is_selected);
            }
        }
        _ => is_selected.push(target.is_some()),
    }
}
