//! The cells and rows of a sheet, whatever the contract.

use std::fmt::Write;

use calamine::{CellErrorType, DataRef, ExcelDateTime};

use crate::constraints::{TemporalKind, TimeUnit};
use crate::{Code, Violation};

/// Excel shows, and keeps of typed input, this many significant digits.
const SIGNIFICANT_DIGITS: usize = 15;
const NANOS_PER_MILLI: i128 = 1_000_000;
const MILLIS_PER_DAY: i128 = 86_400_000;
pub(super) const NANOS_PER_DAY: i128 = MILLIS_PER_DAY * NANOS_PER_MILLI;
/// The serial number of 29 February 1900, which only Excel's calendar has.
const FALSE_LEAP_DAY: i128 = 60;

const LOCAL_DATETIME: TemporalKind = TemporalKind::Datetime { unit: TimeUnit::Nanoseconds, utc: false };
const DURATION: TemporalKind = TemporalKind::Duration { unit: TimeUnit::Nanoseconds };

/// The day from which a workbook counts its dates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum DateSystem {
    From1900,
    From1904,
}

/// A cell that is not empty.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum SheetCell {
    Text(String),
    /// A finite number.
    Number(f64),
    Bool(bool),
    /// The nanoseconds of a date, a time, a duration, or a datetime without a zone that is not at midnight.
    Temporal(i128, TemporalKind),
    Error(CellErrorType),
    /// A number that is formatted as a date, and is none.
    InvalidDate(f64),
    /// A formula whose result the workbook doesn't store.
    Uncalculated,
}

impl SheetCell {
    /// Returns `None` for an empty cell.
    pub(super) fn from_data(data: DataRef<'_>, date_system: DateSystem) -> Option<Self> {
        Some(match data {
            DataRef::Empty => return None,
            DataRef::String(text) | DataRef::DurationIso(text) => Self::Text(text),
            DataRef::SharedString(text) => Self::Text(text.to_owned()),
            DataRef::Int(integer) => Self::Number(integer as f64),
            DataRef::Float(number) if number.is_finite() => Self::Number(number),
            DataRef::Float(_) => Self::Error(CellErrorType::Num),
            DataRef::Bool(value) => Self::Bool(value),
            DataRef::DateTime(serial) => {
                Self::from_serial(serial, date_system).unwrap_or(Self::InvalidDate(serial.as_f64()))
            }
            DataRef::DateTimeIso(text) => Self::from_iso(&text).unwrap_or(Self::Text(text)),
            DataRef::Error(error) => Self::Error(error),
        })
    }

    /// Converts a number of days to the nearest millisecond, which is Excel's resolution.
    fn from_serial(serial: ExcelDateTime, date_system: DateSystem) -> Option<Self> {
        let days = Some(serial.as_f64()).filter(|days| days.abs() < f64::from(u32::MAX))?;
        let nanos = (days * MILLIS_PER_DAY as f64).round() as i128 * NANOS_PER_MILLI;
        if serial.is_duration() {
            return Some(Self::Temporal(nanos, DURATION));
        }
        let serial_of_1970 = match (nanos.div_euclid(NANOS_PER_DAY), date_system) {
            (..0, _) | (FALSE_LEAP_DAY, DateSystem::From1900) => return None,
            (0, _) => return Some(Self::Temporal(nanos, TemporalKind::Time)),
            (..FALSE_LEAP_DAY, DateSystem::From1900) => 25_568,
            (_, DateSystem::From1900) => 25_569,
            (_, DateSystem::From1904) => 24_107,
        };
        let nanos = nanos - serial_of_1970 * NANOS_PER_DAY;
        TemporalKind::Date
            .limits()
            .contains(nanos.div_euclid(NANOS_PER_DAY))
            .then(|| Self::from_datetime(nanos))
    }

    /// A workbook in the strict file format stores its dates and times as ISO 8601.
    fn from_iso(text: &str) -> Option<Self> {
        [LOCAL_DATETIME, TemporalKind::Date, TemporalKind::Time].into_iter().find_map(|kind| {
            let (units, true) = kind.parse_iso(text)? else { return None };
            let nanos = units * kind.unit_nanos();
            Some(if kind == LOCAL_DATETIME {
                Self::from_datetime(nanos)
            } else {
                Self::Temporal(nanos, kind)
            })
        })
    }

    fn from_datetime(nanos: i128) -> Self {
        Self::Temporal(nanos, if nanos % NANOS_PER_DAY == 0 { TemporalKind::Date } else { LOCAL_DATETIME })
    }

    /// Whether it is text of only spaces, such as the result of the formula `=""`.
    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Text(text) if text.bytes().all(|byte| byte == b' '))
    }

    /// Whether it is a number whose integer part has more digits than Excel keeps.
    pub fn is_rounded_integer(&self) -> bool {
        matches!(self, Self::Number(number) if number.abs() >= 10_f64.powi(SIGNIFICANT_DIGITS as i32))
    }

    /// The violation by a cell that has no value of any type.
    pub fn find_violation(&self) -> Option<Violation> {
        Some(match self {
            Self::Text(_) | Self::Number(_) | Self::Bool(_) | Self::Temporal(..) => return None,
            Self::Error(CellErrorType::Other(_)) => Violation::new(Code::Type, "the cell has an error"),
            Self::Error(error) => Violation::new(
                Code::Type,
                format!("the cell has the error {error}; if it means null, list it under `null_values`"),
            ),
            Self::InvalidDate(_) => Violation::new(
                Code::Format,
                "the cell is formatted as a date, but its number is no real date",
            ),
            Self::Uncalculated => Violation::new(
                Code::Type,
                "the cell's formula has no stored result; open the workbook in Excel and save it",
            ),
        })
    }

    /// The shortest JSON that is read as `number`. Only an integer that Excel keeps exactly is written as one.
    pub fn format_stored_number(number: f64, buffer: &mut String) -> &str {
        buffer.clear();
        if Self::Number(number).is_rounded_integer() {
            _ = write!(buffer, "{number:e}");
        } else {
            _ = write!(buffer, "{number}");
        }
        buffer
    }

    /// Its text, without its number format. A number has at most 15 significant digits and no exponent, and
    /// a date or time is in ISO 8601.
    pub fn format_text<'a>(&'a self, buffer: &'a mut String) -> &'a str {
        buffer.clear();
        match self {
            Self::Text(text) => return text,
            Self::Bool(value) => return if *value { "TRUE" } else { "FALSE" },
            Self::Uncalculated => return "#UNCALCULATED",
            Self::Number(number) => write_rounded_number(*number, buffer),
            Self::Temporal(nanos, kind) => *buffer = kind.format_value(nanos / kind.unit_nanos()),
            Self::Error(error) => _ = write!(buffer, "{error}"),
            Self::InvalidDate(serial) => _ = write!(buffer, "{serial}"),
        }
        buffer
    }
}

/// Writes `number` to the empty `buffer`, rounded to [`SIGNIFICANT_DIGITS`].
fn write_rounded_number(number: f64, buffer: &mut String) {
    _ = write!(buffer, "{number}");
    if buffer.len() > SIGNIFICANT_DIGITS {
        let rounded = format!("{number:.*e}", SIGNIFICANT_DIGITS - 1)
            .parse()
            .ok()
            .filter(|rounded: &f64| rounded.is_finite());
        *buffer = rounded.unwrap_or(number).to_string();
    }
}

/// One row of a sheet.
#[derive(Debug, Clone, Default)]
pub(crate) struct SheetRow {
    /// The number that Excel shows, from 1.
    pub number: u64,
    /// Each cell with the index of its column, in ascending order.
    pub cells: Vec<(usize, SheetCell)>,
    /// The total length of its text. A row that exceeds `max_record_bytes` lacks the later cells.
    pub text_bytes: usize,
}

impl SheetRow {
    pub fn is_blank(&self) -> bool {
        self.cells.iter().all(|(_, cell)| cell.is_blank())
    }

    /// The cell in each of `columns`, or `None` where it is empty.
    pub fn iter_cells(&self, columns: std::ops::Range<usize>) -> impl Iterator<Item = Option<&SheetCell>> {
        let first_index = self.cells.partition_point(|(column, _)| *column < columns.start);
        let mut cells = self.cells[first_index..].iter().peekable();
        columns.map(move |column| cells.next_if(|(other, _)| *other == column).map(|(_, cell)| cell))
    }
}

#[cfg(test)]
mod tests {
    use calamine::ExcelDateTimeType;

    use super::*;

    fn format_serial(days: f64, date_system: DateSystem) -> Option<String> {
        let serial =
            ExcelDateTime::new(days, ExcelDateTimeType::DateTime, date_system == DateSystem::From1904);
        SheetCell::from_serial(serial, date_system)
            .map(|cell| cell.format_text(&mut String::new()).to_owned())
    }

    #[test]
    fn serial_numbers_follow_the_date_system() {
        let cases = [
            (0.5, Some("12:00:00"), Some("12:00:00")),
            (1.0, Some("1900-01-01"), Some("1904-01-02")),
            (59.0, Some("1900-02-28"), Some("1904-02-29")),
            (60.0, None, Some("1904-03-01")),
            (61.25, Some("1900-03-01T06:00:00"), Some("1904-03-02T06:00:00")),
            (47_849.999_999_999_99, Some("2031-01-02"), Some("2035-01-03")),
            (2_958_465.0, Some("9999-12-31"), None),
            (2_958_466.0, None, None),
            (-0.5, None, None),
            (f64::NAN, None, None),
            (1e300, None, None),
        ];
        for (days, from_1900, from_1904) in cases {
            assert_eq!(format_serial(days, DateSystem::From1900).as_deref(), from_1900, "{days}");
            assert_eq!(format_serial(days, DateSystem::From1904).as_deref(), from_1904, "{days}");
        }
    }

    #[test]
    fn iso_cells_are_the_same_as_serial_numbers() {
        for (text, days) in [
            ("1900-03-01", 61.0),
            ("1900-03-01T00:00:00", 61.0),
            ("1900-03-01T06:00:00", 61.25),
            ("12:00:00", 0.5),
        ] {
            let serial = ExcelDateTime::new(days, ExcelDateTimeType::DateTime, false);
            assert_eq!(SheetCell::from_iso(text), SheetCell::from_serial(serial, DateSystem::From1900));
        }
    }

    #[test]
    fn numbers_have_fifteen_significant_digits() {
        let cases = [
            (0.1 + 0.2, "0.3"),
            (-1.0 / 3.0, "-0.333333333333333"),
            (1e-7, "0.0000001"),
            (999_999_999_999_999.0, "999999999999999"),
        ];
        for (number, expected) in cases {
            assert_eq!(SheetCell::Number(number).format_text(&mut String::new()), expected);
        }
    }
}
