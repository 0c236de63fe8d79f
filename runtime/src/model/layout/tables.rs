//! Builds the main table, and a detail table for each list or variant with `table`.

use super::columns::{ColumnPath, ColumnsBuilder, build_column_type, build_member_columns};
use super::{ColumnLayout, ColumnSource, ColumnType, SOURCE_FILE, SOURCE_LINE, TableLayout, VariantSelector};
use crate::constraints::IntWidth;
use crate::model::{KeyField, ListSchema, StructSchema, Type, ValueSchema, VariantTable};
use crate::violation::path::PathSegment;

/// Returns the main table and then the detail tables, in depth-first order.
pub(crate) fn build_table_layouts(name: &str, record: &StructSchema, key: &[KeyField]) -> Vec<TableLayout> {
    let mut columns = build_provenance_columns();
    columns.extend(build_member_columns(record, "", true));
    let key_columns =
        if key.is_empty() { build_provenance_columns() } else { build_key_columns(record, key) };
    let mut builder = TablesBuilder {
        tables: vec![TableLayout::new_root(name, columns)],
        key_column_count: key_columns.len(),
    };
    builder.visit_struct(record, &ColumnPath::default(), 0, &key_columns);
    builder.tables
}

fn build_provenance_columns() -> Vec<ColumnLayout> {
    let root = ColumnPath::default();
    vec![
        root.make_column(SOURCE_FILE.to_owned(), ColumnType::String, ColumnSource::File),
        root.make_column(SOURCE_LINE.to_owned(), ColumnType::Int(IntWidth::I64), ColumnSource::Line),
    ]
}

fn build_key_columns(record: &StructSchema, key: &[KeyField]) -> Vec<ColumnLayout> {
    let mut columns = Vec::new();
    for (key_index, key_field) in key.iter().enumerate() {
        let mut location = ColumnPath::default();
        let mut parent = record;
        for (field, &index) in key_field.fields(record).zip(&key_field.field_indices) {
            location = location.append_member(parent, index);
            parent = field.schema.ty.as_struct().unwrap_or(parent);
        }
        if let Some(field) = key_field.fields(record).last() {
            let ty = build_column_type(&field.schema, &location.path, true);
            columns.push(location.make_column(location.column_name(), ty, ColumnSource::Key(key_index)));
        }
    }
    columns
}

/// In its methods, `table_index` is the table that contains the value, and `row_key` the columns that
/// identify a row of that table.
struct TablesBuilder {
    tables: Vec<TableLayout>,
    /// The number of leading columns of a detail table that identify the record.
    key_column_count: usize,
}

impl TablesBuilder {
    fn visit_struct(
        &mut self,
        structure: &StructSchema,
        location: &ColumnPath,
        table_index: usize,
        row_key: &[ColumnLayout],
    ) {
        for (index, field) in structure.members().iter().enumerate() {
            let member = location.append_member(structure, index);
            let (Some(VariantTable { name, parent_key }), Some(union)) =
                (field.variant_table(), structure.as_union())
            else {
                self.visit_value(&field.schema, &member, table_index, row_key);
                continue;
            };
            let tag_indices = location.append_member(structure, union.tag_index()).field_indices;
            let variant = Some(VariantSelector { tag_indices, name: field.name.clone() });
            let row =
                DetailRow { schema: &field.schema, path: &member.path, key: row_key, parent_key, variant };
            self.add_table(name, &member, table_index, row);
        }
    }

    fn visit_value(
        &mut self,
        schema: &ValueSchema,
        location: &ColumnPath,
        table_index: usize,
        row_key: &[ColumnLayout],
    ) {
        match &schema.ty {
            Type::Struct(structure) => self.visit_struct(structure, location, table_index, row_key),
            Type::List(list) => self.visit_list(list, location, table_index, row_key),
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Enum(_)
            | Type::Temporal(_)
            | Type::Json(_)
            | Type::Map(_) => {}
        }
    }

    fn visit_list(
        &mut self,
        list: &ListSchema,
        location: &ColumnPath,
        table_index: usize,
        row_key: &[ColumnLayout],
    ) {
        let Some(name) = &list.table else { return };
        let index_column = location.make_column(
            format!("{}_index", location.names.last().map_or("", String::as_str)),
            ColumnType::Int(IntWidth::U32),
            ColumnSource::Index(self.tables.len()),
        );
        let row = DetailRow {
            schema: &list.element,
            path: &PathSegment::AnyIndex.append_to(&location.path),
            key: &[row_key, &[index_column]].concat(),
            parent_key: &list.parent_key,
            variant: None,
        };
        self.add_table(name, location, table_index, row);
    }

    /// Adds the detail table of the list or variant at `location`, and the tables below it.
    fn add_table(&mut self, name: &str, location: &ColumnPath, parent_index: usize, row: DetailRow<'_>) {
        let mut builder = ColumnsBuilder { columns: row.key.to_vec(), is_split: true };
        for (column, name) in builder.columns[..self.key_column_count].iter_mut().zip(row.parent_key) {
            column.name.clone_from(name);
        }
        let mut row_location = ColumnPath::new(row.path);
        if let Some(structure) = row.schema.ty.as_struct() {
            builder.add_members(structure, &row_location);
        } else {
            row_location.names = vec!["value".to_owned()];
            row_location.nullable = row.schema.nullable;
            builder.add_value(row.schema, &row_location, false);
        }
        self.tables.push(TableLayout {
            name: name.to_owned(),
            columns: builder.columns,
            parent: Some(parent_index),
            field_indices: location.field_indices.clone(),
            path: location.path.clone(),
            variant: row.variant,
        });
        self.visit_value(row.schema, &row_location, self.tables.len() - 1, row.key);
    }
}

/// The value that is a row of a detail table.
struct DetailRow<'a> {
    schema: &'a ValueSchema,
    path: &'a str,
    /// The columns that identify the row.
    key: &'a [ColumnLayout],
    /// Overrides the names of those that identify the record.
    parent_key: &'a [String],
    variant: Option<VariantSelector>,
}
