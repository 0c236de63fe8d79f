//! Builds the columns of one table or struct column.

use super::{ColumnLayout, ColumnSource, ColumnType};
use crate::constraints::IntWidth;
use crate::model::{Field, StructSchema, Type, UnknownPolicy, ValueSchema};
use crate::violation::path::PathSegment;

/// A record's columns nested as declared: nothing is flattened or moved to a detail table.
pub fn build_nested_layout(record: &StructSchema) -> Vec<ColumnLayout> {
    build_member_columns(record, "", false)
}

/// The columns of a table that has only `fields`.
pub fn build_flat_layout(fields: Vec<Field>) -> Vec<ColumnLayout> {
    build_nested_layout(&StructSchema::new(fields, UnknownPolicy::Reject))
}

/// The columns of the struct at `path`. `is_split` is whether `flatten` and `table` apply.
pub(super) fn build_member_columns(
    structure: &StructSchema,
    path: &str,
    is_split: bool,
) -> Vec<ColumnLayout> {
    let mut builder = ColumnsBuilder { columns: Vec::new(), is_split };
    builder.add_members(structure, &ColumnPath::new(path));
    builder.columns
}

/// The type of the single column that stores `schema`. `is_split` is whether `flatten` and `table` apply.
pub(crate) fn build_column_type(schema: &ValueSchema, path: &str, is_split: bool) -> ColumnType {
    let build_element_type =
        |element| build_column_type(element, &PathSegment::AnyIndex.append_to(path), is_split);
    match &schema.ty {
        Type::Bool { .. } => ColumnType::Bool,
        Type::Int(constraints) => ColumnType::Int(constraints.width),
        Type::Float(constraints) => ColumnType::Float { is_float32: constraints.is_float32 },
        Type::Decimal(constraints) => {
            ColumnType::Decimal { precision: constraints.precision, scale: constraints.scale }
        }
        Type::String(_) | Type::Json(_) => ColumnType::String,
        Type::Binary(_) => ColumnType::Binary,
        Type::Enum(enum_values) => ColumnType::Enum(enum_values.values().clone()),
        Type::Temporal(constraints) => ColumnType::Temporal(constraints.kind),
        Type::Struct(structure) => ColumnType::Struct(build_member_columns(structure, path, is_split)),
        Type::List(list) => ColumnType::List(Box::new(build_element_type(&list.element))),
        Type::Map(map) => {
            let make_entry_column = |index, name: &str, ty, nullable| {
                let location = ColumnPath { field_indices: vec![index], nullable, ..ColumnPath::new(path) };
                location.make_column(name.to_owned(), ty, ColumnSource::Value)
            };
            let entry = vec![
                make_entry_column(0, "key", ColumnType::String, false),
                make_entry_column(1, "value", build_element_type(&map.value), map.value.nullable),
            ];
            ColumnType::List(Box::new(ColumnType::Struct(entry)))
        }
    }
}

/// The location of a value in the row or struct column that contains it.
#[derive(Debug, Clone, Default)]
pub(super) struct ColumnPath {
    /// The column names of the fields from that row or struct down to the value.
    pub names: Vec<String>,
    pub field_indices: Vec<usize>,
    /// The value's path in the record.
    pub path: String,
    /// Whether any of those fields can be null.
    pub nullable: bool,
}

impl ColumnPath {
    /// The location of the row or struct column itself.
    pub fn new(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    /// The location of the member with this `index` of `structure`, which is at `self`.
    pub fn append_member(&self, structure: &StructSchema, index: usize) -> Self {
        let field = &structure.members()[index];
        let prefix = match &self.names[..] {
            [outer_names @ .., _] if !structure.has_prefix => outer_names,
            names => names,
        };
        Self {
            names: [prefix, &[field.column_name().to_owned()]].concat(),
            field_indices: [&self.field_indices[..], &[index]].concat(),
            path: PathSegment::Key(&field.name).append_to(&self.path),
            nullable: self.nullable || field.can_be_null(),
        }
    }

    pub fn column_name(&self) -> String {
        self.names.join("_")
    }

    pub fn make_column(&self, name: String, ty: ColumnType, source: ColumnSource) -> ColumnLayout {
        ColumnLayout {
            name,
            ty,
            nullable: self.nullable && matches!(source, ColumnSource::Value | ColumnSource::Count),
            source,
            field_indices: self.field_indices.clone(),
            path: self.path.clone(),
        }
    }
}

pub(super) struct ColumnsBuilder {
    pub columns: Vec<ColumnLayout>,
    /// Whether `flatten` and `table` apply.
    pub is_split: bool,
}

impl ColumnsBuilder {
    pub fn add_members(&mut self, structure: &StructSchema, parent: &ColumnPath) {
        for (index, field) in structure.members().iter().enumerate() {
            // The tag says which rows have such a variant.
            if field.is_empty_variant() || self.is_split && field.variant_table().is_some() {
                continue;
            }
            let location = parent.append_member(structure, index);
            self.add_value(&field.schema, &location, field.can_be_null());
            if field.track_presence {
                let name = format!("{}_present", location.column_name());
                self.columns.push(location.make_column(name, ColumnType::Bool, ColumnSource::Present));
            }
        }
    }

    pub fn add_value(&mut self, schema: &ValueSchema, location: &ColumnPath, can_be_null: bool) {
        let name = location.column_name();
        if let Type::Struct(structure) = &schema.ty
            && self.is_split
            && structure.flatten
        {
            if can_be_null {
                self.columns.push(location.make_column(
                    format!("has_{name}"),
                    ColumnType::Bool,
                    ColumnSource::Has,
                ));
            }
            self.add_members(structure, location);
        } else if let Type::List(list) = &schema.ty
            && self.is_split
            && list.table.is_some()
        {
            let ty = ColumnType::Int(IntWidth::U32);
            self.columns.push(location.make_column(format!("{name}_count"), ty, ColumnSource::Count));
        } else {
            let ty = build_column_type(schema, &location.path, self.is_split);
            self.columns.push(location.make_column(name, ty, ColumnSource::Value));
        }
    }
}
