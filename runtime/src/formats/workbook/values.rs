//! Reads a cell as the type of its field.

use super::cell::{NANOS_PER_DAY, SheetCell};
use crate::constraints::{CheckResult, TemporalConstraints, TemporalKind, Token};
use crate::formats::csv::CsvHeader;
use crate::model::{Type, Value, ValueSchema};
use crate::{Code, Violation};

/// The value of `cell` in a field of `schema`, or `None` if the field is absent.
pub(super) fn read_cell<'a>(
    cell: &'a SheetCell,
    schema: &'a ValueSchema,
    header: &CsvHeader,
    buffers: &'a mut [String; 2],
) -> CheckResult<Option<Value<'a>>> {
    let [text_buffer, converted_buffer] = buffers;
    if let SheetCell::Text(text) = cell {
        // Blank text is a string in a string field, and elsewhere an empty cell.
        return header.read_cell(text, matches!(schema.ty, Type::String(_)), schema, converted_buffer);
    }
    if means_null(cell, schema, header, text_buffer) {
        return Ok(schema.nullable.then_some(Value::Null));
    }
    if let Some(violation) = cell.find_violation() {
        return Err(violation);
    }
    Ok(Some(match (cell, &schema.ty) {
        _ if schema.encoded => Value::String(format_exact_text(cell, text_buffer)?),
        (&SheetCell::Number(number), Type::Float(constraints)) if !constraints.is_float32 => {
            Value::Float(number, constraints)
        }
        (SheetCell::Number(_), Type::Int(_) | Type::Decimal(_)) => {
            let digits = format_exact_text(cell, text_buffer)?;
            if matches!(schema.ty, Type::Int(_)) && digits.contains('.') {
                return Err(Violation::new(Code::Precision, "an integer can't hold the fraction"));
            }
            Value::Json(digits)
        }
        (SheetCell::Number(_), Type::Bool { .. }) => {
            return header.read_cell(cell.format_text(text_buffer), false, schema, converted_buffer);
        }
        (SheetCell::Number(_), Type::Temporal(constraints)) => {
            read_temporal_number(format_exact_text(cell, text_buffer)?, constraints)?
        }
        (&SheetCell::Temporal(nanos, kind), Type::Temporal(constraints)) => {
            Value::Temporal(convert_temporal(nanos, kind, constraints)?, constraints)
        }
        (_, Type::String(constraints)) if !constraints.coerce => {
            let message = format!(
                "expected text, found {}; Excel may have changed what was typed, such as its leading zeros, \
                and `coerce: true` accepts that",
                describe_cell(cell)
            );
            return Err(Violation::new(Code::Type, message));
        }
        (_, Type::String(_) | Type::Enum(_)) => Value::String(format_exact_text(cell, text_buffer)?),
        (SheetCell::Temporal(..), other) if !matches!(other, Type::Json(_)) => {
            return Err(make_type_violation(cell, other.name()));
        }
        _ => read_untyped_cell(cell, text_buffer),
    }))
}

/// The value of a cell by its own type. A number keeps all of its digits, and a date or an error is text.
pub(super) fn read_untyped_cell<'a>(cell: &'a SheetCell, buffer: &'a mut String) -> Value<'a> {
    match *cell {
        SheetCell::Bool(value) => Value::Bool(value),
        SheetCell::Number(number) => Value::Json(SheetCell::format_stored_number(number, buffer)),
        SheetCell::Text(_)
        | SheetCell::Temporal(..)
        | SheetCell::Error(_)
        | SheetCell::InvalidDate(_)
        | SheetCell::Uncalculated => Value::String(cell.format_text(buffer)),
    }
}

/// Whether the `null_values` of the field or the contract list the text of `cell`.
fn means_null(cell: &SheetCell, schema: &ValueSchema, header: &CsvHeader, buffer: &mut String) -> bool {
    if schema.null_values.is_empty() && header.null_values.is_empty() {
        return false;
    }
    let text = cell.format_text(buffer);
    // As in CSV, the contract's list doesn't apply to text that the field would keep.
    let is_kept = match &schema.ty {
        Type::Enum(values) => values.find_index(text).is_some(),
        other => matches!(other, Type::String(_)),
    };
    let uses_contract_list = !is_kept || matches!(cell, SheetCell::Error(_));
    schema.cell_means_null(text) || uses_contract_list && header.null_values.iter().any(|null| null == text)
}

fn format_exact_text<'a>(cell: &'a SheetCell, buffer: &'a mut String) -> CheckResult<&'a str> {
    if cell.is_rounded_integer() {
        let message = "has more than the 15 digits that Excel keeps, so it may be rounded; store it as text";
        return Err(Violation::new(Code::Precision, message));
    }
    Ok(cell.format_text(buffer))
}

/// Reads the `digits` of a cell that has no date format as an epoch, or in a format such as `%Y%m%d`.
fn read_temporal_number<'a>(digits: &'a str, constraints: &TemporalConstraints) -> CheckResult<Value<'a>> {
    if constraints.format.has_epoch() {
        return Ok(Value::Json(digits));
    }
    let mut json = String::new();
    if let Ok(units) = constraints.parse_units(Token::String(digits)) {
        constraints.write_json(units * constraints.kind.unit_nanos(), &mut json);
    }
    // A number that has lost a leading zero could be read as another date.
    if json.trim_matches('"') == digits {
        return Ok(Value::String(digits));
    }
    Err(Violation::new(
        Code::Type,
        "expected a date or time, found a number; give the cell a date or time format",
    ))
}

/// Converts the `nanos` of a cell of `kind` to those of a field with these `constraints`.
fn convert_temporal(nanos: i128, kind: TemporalKind, constraints: &TemporalConstraints) -> CheckResult<i128> {
    use TemporalKind::{Date, Datetime, Duration, Time};
    match (kind, constraints.kind) {
        (Date, Date) | (Time, Time) | (Time | Duration { .. }, Duration { .. }) => Ok(nanos),
        (Duration { .. }, Time) if (0..NANOS_PER_DAY).contains(&nanos) => Ok(nanos),
        (Datetime { .. }, Date) => {
            Err(Violation::new(Code::Precision, "a date can't hold the cell's time of day"))
        }
        (Date | Datetime { .. }, Datetime { utc: true, .. }) if constraints.zone.is_none() => {
            let message = "a date cell has no offset; set `zone` to the name of its zone, such as `Etc/UTC`, or to `none`";
            Err(Violation::new(Code::Format, message))
        }
        (Date | Datetime { .. }, Datetime { .. }) => constraints.convert_local_nanos(nanos),
        (Date | Datetime { .. }, Time | Duration { .. })
        | (Time | Duration { .. }, Date | Time | Datetime { .. }) => Err(make_type_violation(
            &SheetCell::Temporal(nanos, kind),
            Type::Temporal(constraints.clone()).name(),
        )),
    }
}

fn make_type_violation(cell: &SheetCell, type_name: &str) -> Violation {
    Violation::new(
        Code::Type,
        format!("expected a cell of the type {type_name}, found {}", describe_cell(cell)),
    )
}

fn describe_cell(cell: &SheetCell) -> &'static str {
    match cell {
        SheetCell::Text(_) => "text",
        SheetCell::Number(_) => "a number",
        SheetCell::Bool(_) => "a boolean",
        SheetCell::Temporal(_, TemporalKind::Date | TemporalKind::Datetime { .. }) => "a date",
        SheetCell::Temporal(_, TemporalKind::Time) => "a time",
        SheetCell::Temporal(_, TemporalKind::Duration { .. }) => "a duration",
        SheetCell::Error(_) | SheetCell::InvalidDate(_) | SheetCell::Uncalculated => "an error",
    }
}
