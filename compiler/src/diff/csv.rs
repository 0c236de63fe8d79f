//! Changes that affect CSV input and not the equivalent JSON.

use std::collections::HashSet;

use indenture_runtime::Contract;
use indenture_runtime::constraints::{StringConstraints, TemporalConstraints, TemporalFormat};
use indenture_runtime::json::Document;
use indenture_runtime::model::{EmptyRows, Field, Type, ValueSchema};

use super::differ::{ContractDiffer, Location};
use super::rules::*;

/// How the text of a cell is parsed before the field's rules apply.
#[derive(PartialEq)]
enum CellSyntax {
    /// Not trimmed, and not compared with the contract's `null_values`.
    Verbatim,
    /// Verbatim if it is a value of the enum, and otherwise trimmed.
    Enum,
    Trimmed,
    Bool,
    Number,
    Json,
}

/// What happens to a row whose cells are all empty.
#[derive(Clone, Copy, PartialEq)]
enum EmptyRowOutcome {
    Skipped,
    Accepted,
    Rejected,
}

impl ContractDiffer<'_> {
    /// Compares the `csv` blocks, and the outcome of an empty row, which also depends on the fields.
    pub fn compare_csv_options(&mut self) {
        let (old_options, new_options) = (self.old.header().csv, self.new.header().csv);
        self.compare_csv_dialects(old_options, new_options);
        if let Some((rule, message)) = find_empty_row_change(self.old, self.new) {
            self.report(rule, "", message);
        } else if old_options.empty_rows != new_options.empty_rows {
            self.report(
                &CSV_OPTION_CHANGED,
                "",
                "`csv.empty_rows` differs, which affects no input that was admitted",
            );
        }
    }

    /// Reports a header that names only removed fields, since a header must name at least one field.
    pub fn compare_csv_headers(&mut self) {
        let (old_record, new_record) = (self.old.record(), self.new.record());
        if !self.old.header().csv.has_header() {
            return self.compare_column_positions();
        }
        let is_removed = |field: &Field| new_record.find_field_index(&field.name).is_none();
        let keeps_required_field =
            old_record.fields().iter().any(|field| field.is_required() && !is_removed(field));
        let is_reported = self.changes.iter().any(|change| change.breaks.producers);
        if !keeps_required_field && !is_reported && old_record.fields().iter().any(is_removed) {
            self.report(
                &INPUT_NAME_REMOVED,
                "",
                "a CSV header that names only removed fields is no longer recognized",
            );
        }
    }

    /// Reports the cells that a new type rejects, although it accepts every JSON value of the old type.
    pub fn compare_cell_syntax(&mut self, location: &Location<'_>, old: &ValueSchema, new: &ValueSchema) {
        let (old_syntax, new_syntax) = (get_cell_syntax(old), get_cell_syntax(new));
        if !location.is_csv_cell() || old_syntax == new_syntax {
            return;
        }
        let message = match (&new.ty, new_syntax) {
            (Type::String(constraints), CellSyntax::Verbatim) if accepts_any_string(constraints) => return,
            (_, CellSyntax::Verbatim) => {
                "a CSV cell now keeps its padding, which the string constraints can reject"
            }
            (_, CellSyntax::Json) => "a CSV cell must now be JSON text",
            _ => "a CSV cell is now parsed with a different syntax",
        };
        self.report(&CSV_CELL_REJECTED, &location.path, message);
    }

    /// Reports a removed string in the `null_values` of a `json` field. Its cell needed no JSON quotes.
    pub fn compare_null_cells(&mut self, location: &Location<'_>, old: &ValueSchema, new: &ValueSchema) {
        let is_removed_string =
            |value: &&Document| value.as_str().is_some() && !new.null_values.contains(value);
        if location.is_csv_cell()
            && matches!(new.ty, Type::Json(_))
            && !new.encoded
            && let Some(value) = old.null_values.iter().find(is_removed_string)
        {
            let message = format!("the CSV cell {value} no longer means null, and must now be JSON text");
            self.report(&CSV_CELL_REJECTED, &location.path, message);
        }
    }

    /// Whether a cell with the text of the new enum `value` was read as null or as another value.
    pub fn reinterprets_cell(&self, location: &Location<'_>, value: &str) -> bool {
        let meant_null = value.is_empty() || self.old.header().null_values.iter().any(|null| null == value);
        location.is_csv_cell() && (meant_null || value.trim() != value)
    }
}

fn get_cell_syntax(schema: &ValueSchema) -> CellSyntax {
    match &schema.ty {
        _ if schema.encoded => CellSyntax::Trimmed,
        Type::String(_) => CellSyntax::Verbatim,
        Type::Enum(_) => CellSyntax::Enum,
        Type::Bool { .. } => CellSyntax::Bool,
        Type::Int(_) | Type::Float(_) | Type::Decimal(_) => CellSyntax::Number,
        Type::Temporal(TemporalConstraints { format: TemporalFormat::Epoch { .. }, .. }) => {
            CellSyntax::Number
        }
        Type::Binary(_) | Type::Temporal(_) => CellSyntax::Trimmed,
        Type::Struct(_) | Type::List(_) | Type::Map(_) | Type::Json(_) => CellSyntax::Json,
    }
}

fn accepts_any_string(constraints: &StringConstraints) -> bool {
    StringConstraints { normalize: Default::default(), coerce: false, ..constraints.clone() }
        == StringConstraints::default()
}

/// Compares the outcomes of an empty row under the longest and the shortest header that `old` accepts.
/// A row whose cells hold only spaces also counts as empty.
fn find_empty_row_change(old: &Contract, new: &Contract) -> Option<(&'static Rule, &'static str)> {
    use EmptyRowOutcome::{Accepted, Rejected, Skipped};
    for (includes_optional, cell) in [(true, ""), (false, ""), (true, " "), (false, " ")] {
        let fields = old.record().fields().iter().filter(|field| includes_optional || field.is_required());
        let header: HashSet<&str> = fields.map(|field| field.name.as_str()).collect();
        match [old, new].map(|contract| get_empty_row_outcome(contract, &header, cell)) {
            [Skipped | Accepted, Rejected] => {
                let message = "a CSV row of empty cells is now ambiguous, and is rejected unless `csv.empty_rows` is set";
                return Some((&EMPTY_ROWS_REJECTED, message));
            }
            [Skipped, Accepted] => {
                return Some((
                    &EMPTY_ROWS_CHANGED,
                    "a CSV row of empty cells was skipped, and is now a record",
                ));
            }
            [Accepted, Skipped] => {
                return Some((
                    &EMPTY_ROWS_CHANGED,
                    "a CSV row of empty cells was a record, and is now skipped",
                ));
            }
            _ => {}
        }
    }
    None
}

/// Returns the outcome of a row that has the blank text `cell` in each column of `header`.
fn get_empty_row_outcome(contract: &Contract, header: &HashSet<&str>, cell: &str) -> EmptyRowOutcome {
    let mut members = Vec::new();
    for field in contract.record().fields().iter().filter(|field| header.contains(field.name.as_str())) {
        if !cell.is_empty() && get_cell_syntax(&field.schema) == CellSyntax::Verbatim {
            members.push((field.name.clone(), cell.into()));
        } else if field.schema.nullable {
            members.push((field.name.clone(), Document::Null));
        }
    }
    let record = Document::Object(members);
    if contract.check_json(record.to_string()).is_err() {
        return EmptyRowOutcome::Skipped;
    }
    match contract.header().csv.empty_rows {
        Some(EmptyRows::Keep) => EmptyRowOutcome::Accepted,
        Some(EmptyRows::Skip) => EmptyRowOutcome::Skipped,
        None => EmptyRowOutcome::Rejected,
    }
}
