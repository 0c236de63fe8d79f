//! Writes a column of records as JSON.
//!
//! The keys, and the routine that formats each column, are chosen once. Rows are then written in order,
//! so each column only advances an index.

mod structs;
mod values;

use self::structs::StructWriter;
use super::Column;
use crate::json::JsonWriter;
use crate::model::ValueSchema;
use crate::model::layout::{SOURCE_FILE, SOURCE_LINE};

/// The form in which a value is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RecordForm {
    /// As the contract accepts it.
    Input,
    /// The same inside an `encoded` value, whose line breaks are escaped.
    EncodedInput,
    /// As `accepted.ndjson` has it: decoded, with computed columns, and with kept fields under `_extra`.
    Annotated,
}

/// Writes the rows of a column of records in order, each without a line break.
pub(crate) struct RecordWriter<'a> {
    records: StructWriter<'a>,
    row_count: usize,
    next_row: usize,
}

impl<'a> RecordWriter<'a> {
    /// A writer of records as the contract accepts them. `column` was decoded with the struct `schema`.
    pub fn new(column: &'a Column, schema: &'a ValueSchema) -> Self {
        Self::with_form(column, schema, RecordForm::Input, &[])
    }

    /// A writer of the lines of `accepted.ndjson`.
    pub fn annotated(column: &'a Column, schema: &'a ValueSchema) -> Self {
        Self::with_form(column, schema, RecordForm::Annotated, &[SOURCE_FILE, SOURCE_LINE])
    }

    fn with_form(column: &'a Column, schema: &'a ValueSchema, form: RecordForm, reserved: &[&str]) -> Self {
        let record = schema.ty.as_struct().expect("a record is a struct");
        let records = StructWriter::new(column, record, form, reserved);
        Self { records, row_count: column.data.len(), next_row: 0 }
    }

    /// About how many bytes the JSON of all records has.
    pub fn estimate_size(&self) -> usize {
        self.records.estimated_size
    }

    /// Returns all records as NDJSON.
    pub fn into_lines(mut self) -> String {
        let mut lines = String::with_capacity(self.estimate_size());
        while self.next_row < self.row_count {
            self.write_next(&mut lines);
            lines.push('\n');
        }
        lines
    }

    /// Appends the next record.
    pub fn write_next(&mut self, output: &mut String) {
        JsonWriter::new(output).write_object(|object| self.records.write_members(self.next_row, object));
        self.next_row += 1;
    }

    /// Appends the next record as a line of `accepted.ndjson`.
    pub fn write_line(&mut self, source_file: &str, source_line: i64, output: &mut String) {
        JsonWriter::new(output).write_object(|object| {
            object.write_plain_key(SOURCE_FILE).write_string(source_file);
            object.write_plain_key(SOURCE_LINE).write_integer(source_line);
            self.records.write_members(self.next_row, object);
        });
        output.push('\n');
        self.next_row += 1;
    }
}

/// Removes the first of `rows` if it is `row`, and returns whether it was.
#[inline(always)]
fn take_row(rows: &mut &[u32], row: usize) -> bool {
    let is_first = rows.first() == Some(&(row as u32));
    *rows = &rows[usize::from(is_first)..];
    is_first
}
