//! The rows of a sheet as records.

use std::sync::Arc;

use super::values::{read_cell, read_untyped_cell};
use super::{SheetCell, SheetHeader, SheetRow};
use crate::formats::csv::HeaderColumn;
use crate::model::{ChildKey, ChildVisitor, Container, Field, StructSchema, Value};
use crate::violation::Violation;
use crate::violation::path::PathSegment;

/// Consecutive rows below the header of a sheet.
#[derive(Debug)]
pub(crate) struct SheetRows {
    pub source_index: u32,
    pub header: Arc<SheetHeader>,
    pub rows: Vec<SheetRow>,
}

/// A row, with each cell read as its field of `schema`.
pub(crate) struct SheetRecord<'a> {
    pub row: &'a SheetRow,
    pub header: &'a SheetHeader,
    pub schema: &'a StructSchema,
}

impl SheetRecord<'_> {
    pub fn as_value(&self) -> Value<'_> {
        Value::Object(self, 0)
    }

    /// Appends its JSON, and returns the violations of the cells that were written without their field's type.
    pub fn write_json(&self, output: &mut String) -> Vec<Violation> {
        let mut violations = Vec::new();
        if self.as_value().write_json(output).is_err() {
            self.visit_children(0, &mut |key, value| {
                if let (ChildKey::Name(name), Value::Invalid(violation, _)) = (key, value) {
                    violations.push(violation.clone().within(PathSegment::Key(name)));
                }
            });
        }
        violations
    }

    /// The index of the row's variant, if the record is a union.
    fn select_variant(&self) -> Option<usize> {
        self.header.csv.select_variant(self.schema, |column_index| {
            let (_, cell) = self.header.iter_columns(self.row).nth(column_index)?;
            Some(cell?.format_text(&mut String::new()).to_owned())
        })
    }

    fn visit_field(
        &self,
        field: &Field,
        cell: Option<&SheetCell>,
        buffers: &mut [String; 2],
        visit: &mut ChildVisitor<'_>,
    ) {
        let key = ChildKey::Name(&field.name);
        let Some(cell) = cell else {
            if field.schema.nullable {
                visit(key, Value::Null);
            }
            return;
        };
        match read_cell(cell, &field.schema, &self.header.csv, buffers) {
            Ok(Some(value)) => visit(key, value),
            Ok(None) => {}
            Err(violation) => {
                let mut buffer = String::new();
                visit(key, Value::Invalid(&violation, &read_untyped_cell(cell, &mut buffer)));
            }
        }
    }
}

impl Container for SheetRecord<'_> {
    fn visit_children(&self, _row: usize, visit: &mut ChildVisitor<'_>) {
        let header = &self.header.csv;
        let variant_index = self.select_variant();
        let mut buffers = <[String; 2]>::default();
        for (column_index, (column, cell)) in self.header.iter_columns(self.row).enumerate() {
            let field = header.find_field(self.schema, column_index, variant_index);
            if header.is_unselected_column(column_index, field)
                && cell.is_none_or(|cell| header.is_null_text(cell.format_text(&mut buffers[0])))
            {
                continue;
            }
            if let Some(field) = field {
                self.visit_field(field, cell, &mut buffers, visit);
            } else if let HeaderColumn::Unknown(name) = column {
                let value = cell.map_or(Value::Null, |cell| read_untyped_cell(cell, &mut buffers[0]));
                visit(ChildKey::Name(name), value);
            }
        }
        for (column_index, cell) in self.header.iter_unnamed_cells(self.row) {
            let name = SheetHeader::format_column_name(*column_index);
            visit(ChildKey::Name(&name), read_untyped_cell(cell, &mut buffers[0]));
        }
    }
}
