//! Profiles the rows of a workbook, whose cells have types.

use crate::constraints::TemporalKind;
use crate::formats::csv::HeaderColumn;
use crate::formats::workbook::{SheetCell, SheetHeader, SheetRow, SheetRows};
use crate::profile::{InputProfile, TypeCandidates, ValueProfile};

/// Adds the rows of `sheet`, which is in the input `source_name`, to `profile`.
pub(super) fn observe_sheet_rows(sheet: &SheetRows, source_name: &str, profile: &mut InputProfile) {
    let header = &*sheet.header;
    // Only the first column with no name can be a field: an index, as pandas saves one.
    let index_column = header.find_first_unnamed_column();
    let mut buffer = String::new();
    for row in &sheet.rows {
        if row.is_blank() {
            let has_whitespace = row.text_bytes > 0;
            profile.csv.has_whitespace_row |= has_whitespace;
            profile.csv.has_empty_row |= !has_whitespace;
        } else if let Err(message) = check_row(row, header, index_column) {
            profile.malformed_count += 1;
            profile.first_malformed.get_or_insert_with(|| format!("{source_name}:{}: {message}", row.number));
        } else {
            observe_row(row, header, &mut profile.records, &mut buffer);
        }
    }
}

/// Fails if no contract could accept `row`.
fn check_row(row: &SheetRow, header: &SheetHeader, index_column: Option<usize>) -> Result<(), String> {
    header.check_row(row).map_err(|violations| violations.first().message.to_string())?;
    if let Some((column, _)) =
        header.iter_unnamed_cells(row).find(|(column, _)| Some(*column) != index_column)
    {
        return Err(format!("{} has a value, and no name", SheetHeader::format_column_name(*column)));
    }
    match row.cells.iter().find_map(|(column, cell)| Some((*column, cell.find_violation()?))) {
        Some((column, violation)) => {
            Err(format!("in {}, {}", SheetHeader::format_column_name(column), violation.message))
        }
        None => Ok(()),
    }
}

fn observe_row(row: &SheetRow, header: &SheetHeader, records: &mut ValueProfile, buffer: &mut String) {
    records.add_value(TypeCandidates::OBJECT);
    let object = records.object.get_or_insert_default();
    object.count += 1;
    for (column, cell) in header.iter_columns(row) {
        let name = match column {
            HeaderColumn::Unknown(name) => name,
            HeaderColumn::Unnamed if cell.is_some_and(|cell| !cell.is_blank()) => "",
            HeaderColumn::Unnamed | HeaderColumn::Field(_) => continue,
        };
        let index = object.insert_field(name);
        let profile = &mut object.fields[index];
        profile.is_from_cells = true;
        match cell {
            None => profile.null_count += 1,
            Some(SheetCell::Text(text)) => observe_text(text, profile),
            Some(cell) => observe_typed_cell(cell, profile, buffer),
        }
    }
}

/// Text is not taken for a number or a Boolean, since the sheet could have stored it as one.
fn observe_text(text: &str, profile: &mut ValueProfile) {
    profile.add_distinct_string(text);
    let candidates = match text.trim() {
        "NA" => {
            profile.has_na = true;
            TypeCandidates::ANY
        }
        "" => {
            profile.has_blank = true;
            TypeCandidates::ANY
        }
        _ => profile.observe_text_cell(text),
    };
    profile.add_value(candidates);
}

/// Under `coerce`, a string field holds any cell but a rounded integer.
fn observe_typed_cell(cell: &SheetCell, profile: &mut ValueProfile, buffer: &mut String) {
    profile.has_typed_cell = true;
    let text = cell.format_text(buffer);
    profile.add_distinct_string(text);
    let candidates = match cell {
        SheetCell::Number(_) if cell.is_rounded_integer() => {
            profile.observe_number(text);
            return profile.add_value(TypeCandidates::FLOAT64);
        }
        SheetCell::Number(number) if number.fract() == 0.0 => profile.observe_number(text),
        // Its text may be an integer, which would lose the digits after the fifteenth.
        SheetCell::Number(_) => {
            profile.observe_number(text) & (TypeCandidates::NUMBER | TypeCandidates::FLOAT64)
        }
        SheetCell::Bool(_) => TypeCandidates::ANY_BOOL,
        SheetCell::Temporal(_, TemporalKind::Date) => {
            TypeCandidates::DATE | TypeCandidates::LOCAL | TypeCandidates::MICROS
        }
        SheetCell::Temporal(_, TemporalKind::Datetime { .. }) => profile.observe_string(text, 0),
        SheetCell::Temporal(_, TemporalKind::Time) => TypeCandidates::TIME | TypeCandidates::DURATION,
        SheetCell::Temporal(_, TemporalKind::Duration { .. }) => TypeCandidates::DURATION,
        SheetCell::Text(_) | SheetCell::Error(_) | SheetCell::InvalidDate(_) | SheetCell::Uncalculated => {
            TypeCandidates::empty()
        }
    };
    profile.add_value(candidates | TypeCandidates::STRING);
}
