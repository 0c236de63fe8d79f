//! Numbers as a spreadsheet writes them, converted to JSON numbers.

use super::CsvHeader;
use crate::constraints::CheckResult;
use crate::json::{Number, write_scaled};
use crate::model::{DecimalMark, Type};
use crate::{Code, Violation};

/// A cell of a number field as JSON, or `None` if it is not a number at all.
#[inline(always)]
pub(crate) fn read_number<'a>(
    cell: &'a str,
    ty: &Type,
    header: &CsvHeader,
    buffer: &'a mut String,
) -> CheckResult<Option<&'a str>> {
    let exponent_marker = if matches!(ty, Type::Int(_) | Type::Decimal(_)) { b'e' } else { 0 };
    let allows_point = header.decimal_mark == DecimalMark::Point && !matches!(ty, Type::Int(_));
    if Number::is_valid(cell)
        && !cell.bytes().any(|byte| byte | 0x20 == exponent_marker || byte == b'.' && !allows_point)
    {
        return Ok(Some(cell));
    }
    normalize_number(cell, ty, header, buffer)
}

#[inline(never)]
fn normalize_number<'a>(
    cell: &str,
    ty: &Type,
    header: &CsvHeader,
    buffer: &'a mut String,
) -> CheckResult<Option<&'a str>> {
    buffer.clear();
    let unsigned = cell.strip_prefix(['+', '-', '−']).unwrap_or(cell);
    let negative = cell.starts_with(['-', '−']);
    if let Type::Float(constraints) = ty
        && let Some(value) = parse_non_finite(unsigned)
    {
        constraints.write_json(if negative { -value } else { value }, buffer);
        return Ok(Some(buffer));
    }
    let (digits, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let is_grouping = |character: char| {
        matches!(character, '.' | ',' | '\'' | ' ' | '\u{a0}' | '\u{202f}')
            || is_thousands_separator(character, header)
    };
    if !digits.contains(|character: char| character.is_ascii_digit())
        || !digits.chars().all(|character| character.is_ascii_digit() || is_grouping(character))
    {
        return Ok(None);
    }
    let (integer_digits, fraction) = split_at_mark(digits, header)?;
    // Only a file that commas separate rules out that `1.000` or `1,000` is one thousand.
    let is_mark_certain = header.mark_is_given || header.dialect.separator == b',';
    if matches!(ty, Type::Int(_))
        && !is_mark_certain
        && exponent.is_empty()
        && could_be_thousands(integer_digits, fraction)
    {
        return Err(create_mark_violation(header));
    }
    let point = if fraction.is_empty() { "" } else { "." };
    buffer.extend([if negative { "-" } else { "" }, if integer_digits.is_empty() { "0" } else { "" }]);
    buffer.extend(integer_digits.chars().filter(char::is_ascii_digit));
    buffer.extend([point, fraction, exponent]);
    if !Number::is_valid(buffer) {
        return Ok(None);
    }
    if !matches!(ty, Type::Float(_)) && is_rounded_by_spreadsheet(buffer) {
        let message = "looks like a long number that a spreadsheet has rounded; save it with all its digits";
        return Err(Violation::new(Code::Precision, message));
    }
    if let Type::Int(_) = ty {
        let (value, true) = Number::split(buffer).scaled(0) else {
            return Err(Violation::new(Code::Precision, "an integer can't hold the fraction"));
        };
        buffer.clear();
        write_scaled(value, 0, buffer);
    }
    Ok(Some(buffer))
}

/// Whether a float field reads `cell` as NaN or an infinity.
pub(crate) fn is_non_finite(cell: &str) -> bool {
    parse_non_finite(cell.strip_prefix('-').unwrap_or(cell)).is_some()
}

fn parse_non_finite(text: &str) -> Option<f64> {
    let equals = |known: &str| text.eq_ignore_ascii_case(known);
    if equals("nan") {
        Some(f64::NAN)
    } else {
        (equals("inf") || equals("infinity")).then_some(f64::INFINITY)
    }
}

/// The digits before and after the decimal mark. Only the declared separator may group thousands.
fn split_at_mark<'a>(digits: &'a str, header: &CsvHeader) -> CheckResult<(&'a str, &'a str)> {
    let all_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let split = |mark| {
        Some(digits.split_once(mark).unwrap_or((digits, "")))
            .filter(|(integer_digits, _)| all_digits(integer_digits) || is_grouped(integer_digits, header))
            .filter(|(_, fraction)| all_digits(fraction))
    };
    let parts = match header.decimal_mark {
        DecimalMark::Point => split('.'),
        DecimalMark::Comma => split(',').or_else(|| {
            split('.').filter(|(integer_digits, fraction)| {
                !header.mark_is_given && !could_be_thousands(integer_digits, fraction)
            })
        }),
    };
    parts.ok_or_else(|| create_mark_violation(header))
}

/// Whether `character` is the `thousands_separator`, or the typographic form that spreadsheets give it.
fn is_thousands_separator(character: char, header: &CsvHeader) -> bool {
    let ascii_form = match character {
        '\u{a0}' | '\u{202f}' => ' ',
        '’' => '\'',
        _ => character,
    };
    header.options.get_thousands_separator() == Some(ascii_form)
}

/// Whether the `thousands_separator` divides `integer_digits` into groups of three, counted from the end.
fn is_grouped(integer_digits: &str, header: &CsvHeader) -> bool {
    let mut groups = integer_digits.split(|character| is_thousands_separator(character, header));
    let is_group = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    groups
        .next()
        .is_some_and(|first| is_group(first) && (1..=3).contains(&first.len()) && !first.starts_with('0'))
        && groups.all(|group| is_group(group) && group.len() == 3)
}

fn could_be_thousands(integer_digits: &str, fraction: &str) -> bool {
    (1..=3).contains(&integer_digits.len()) && !integer_digits.starts_with('0') && fraction.len() == 3
}

/// The message names both marks, since recommending the other one would read a thousands separator as a mark.
fn create_mark_violation(header: &CsvHeader) -> Violation {
    let mark = if header.decimal_mark == DecimalMark::Point { "point" } else { "comma" };
    let message = match header.options.get_thousands_separator() {
        Some(separator) => format!(
            "the decimal mark is a {mark}, and the thousands separator `{separator}` must have three digits after it"
        ),
        None => format!(
            "the decimal mark is a {mark}, and the number may have another mark or a thousands separator; \
            the `decimal_mark` option `point` reads 1.5 and `comma` reads 1,5, and `thousands_separator` reads 1,000"
        ),
    };
    Violation::new(Code::Format, message)
}

/// A spreadsheet saves a number of twelve digits or more as `1.23457E+15`, or `1E+15` where those
/// digits are zeros, and the other digits are lost. Programs that write a round number exactly use a small `e`.
pub(crate) fn is_rounded_by_spreadsheet(number: &str) -> bool {
    let Some((digits, exponent)) = number.split_once(['e', 'E']) else { return false };
    let fraction_length = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let min_fraction_length = if number.contains('E') { 0 } else { 3 };
    exponent
        .parse()
        .is_ok_and(|exponent| exponent >= 11 && (min_fraction_length..exponent).contains(&fraction_length))
}
