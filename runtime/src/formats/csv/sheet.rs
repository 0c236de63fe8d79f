//! What the sheet of a workbook shares with CSV: the search for its header, and the reading of text cells.

use super::cells::{CellContent, classify_cell};
use super::columns::{ColumnMatcher, HeaderColumn, list_field_indices, list_missing_fields};
use super::positional::{list_column_layouts, list_numbered_columns};
use super::unions::VariantMatcher;
use super::{Cell, CsvHeader, Dialect};
use crate::Contract;
use crate::constraints::CheckResult;
use crate::model::{CsvOptions, CsvSymbol, StructSchema, Value, ValueSchema};
use crate::validate::check_single_value;

/// Unlike a comma or a semicolon, a tab implies nothing about the decimal mark.
const SEPARATOR: &str = "\t";

/// How well the names in one row fit a record.
pub(in crate::formats) struct NameMatch<'a> {
    /// The number of fields that the row names.
    pub field_count: usize,
    /// The required fields that it doesn't name.
    pub missing_fields: Vec<&'a str>,
}

impl<'a> NameMatch<'a> {
    /// The match of the first of `rows` that is complete, or else of the one that names the most fields.
    pub fn find_best(rows: &[Vec<String>], record: &'a StructSchema) -> Self {
        let matcher = ColumnMatcher::new(record);
        let variant_matcher = VariantMatcher::new(record);
        let mut best = Self { field_count: 0, missing_fields: list_missing_fields(record, &[]) };
        for names in rows {
            let columns = matcher.match_columns(names);
            let field_indices = list_field_indices(&columns);
            let candidate = Self {
                field_count: field_indices.len() + variant_matcher.count_columns(&columns),
                missing_fields: list_missing_fields(record, &field_indices),
            };
            if candidate.is_complete() {
                return candidate;
            }
            if candidate.field_count > best.field_count {
                best = candidate;
            }
        }
        best
    }

    /// Whether the row is the record's header.
    pub fn is_complete(&self) -> bool {
        self.field_count > 0 && self.missing_fields.is_empty()
    }
}

impl CsvOptions {
    /// The options of the CSV text that stands for a sheet: these, without any that concerns syntax.
    pub(in crate::formats) fn to_sheet_options(self) -> Self {
        Self {
            delimiter: SEPARATOR.chars().next(),
            quote: Some(CsvSymbol::Char('"')),
            escape: None,
            comment: None,
            encoding: None,
            ..self
        }
    }
}

impl CsvHeader {
    /// Finds the header among the first `rows` of a sheet, which have one length, as if the sheet were saved
    /// as CSV. It is found by the names of `contract`, unless it `is_guessed`. Returns it with its row number.
    pub(in crate::formats) fn find_in_sheet(
        rows: &[Vec<String>],
        contract: Option<&Contract>,
        is_guessed: bool,
        options: CsvOptions,
    ) -> Result<(Self, u64), String> {
        let quote_name = |name: &String| {
            if name.is_empty() { String::new() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
        };
        let format_row =
            |names: &Vec<String>| names.iter().map(quote_name).collect::<Vec<_>>().join(SEPARATOR) + "\n";
        let text: String = rows.iter().map(format_row).collect();
        let options = options.to_sheet_options();
        let found = match contract {
            Some(contract) if !is_guessed => Self::find_columns(text.as_bytes(), true, contract, options)?,
            _ => Self::guess_from_rows(text.as_bytes(), true, contract, options)?,
        };
        Ok((found.header, found.rows_above + 1))
    }

    /// Assigns the columns of a sheet that has no header, and whose first rows have up to `width` cells.
    pub(in crate::formats) fn assign_in_sheet(
        width: usize,
        contract: Option<&Contract>,
        options: CsvOptions,
    ) -> Self {
        let columns: Vec<HeaderColumn> = match contract.map(|contract| list_column_layouts(contract.record()))
        {
            Some([partial, _]) if width <= partial.len() => partial,
            Some([_, full]) => full,
            None => list_numbered_columns(width),
        };
        let options = options.to_sheet_options();
        Self::from_columns(Dialect::list_candidates(b"", options)[0], columns, contract, options)
    }

    /// The row of CSV that has these blank `cells`.
    pub(in crate::formats) fn format_blank_row<'a>(cells: impl Iterator<Item = &'a str>) -> String {
        cells.collect::<Vec<_>>().join(SEPARATOR)
    }

    /// Whether a cell's `text` is blank or one of the contract's null values.
    pub(in crate::formats) fn is_null_text(&self, text: &str) -> bool {
        self.is_null_cell(text, &Cell::from_text(text, false))
    }

    /// The value of a cell's `text` in a field of `schema`, or `None` if the field is absent. Empty text is
    /// an empty cell, unless it `is_explicit`.
    pub(in crate::formats) fn read_cell<'a>(
        &self,
        text: &'a str,
        is_explicit: bool,
        schema: &'a ValueSchema,
        buffer: &'a mut String,
    ) -> CheckResult<Option<Value<'a>>> {
        Ok(Some(match classify_cell(text, &Cell::from_text(text, is_explicit), schema, self, buffer)? {
            CellContent::Absent => return Ok(None),
            CellContent::Scalar(json) => Value::Json(json),
            CellContent::Nested(json) => Value::Json(check_single_value(json)?),
            CellContent::Text(text) => Value::String(text),
            CellContent::Temporal(nanos, constraints) => Value::Temporal(nanos, constraints),
        }))
    }
}
