//! Parsing and formatting ISO 8601. The parser reads eight bytes at a time.

use std::fmt::Write;

use chrono::{Datelike, NaiveDate, Timelike};

use super::duration::{parse_duration, write_duration};
use super::kind::{ParsedTime, SECONDS_PER_DAY, TemporalKind, Timestamp, to_chrono};
use crate::json::POWERS_OF_TEN;

impl TemporalKind {
    /// Returns the units of ISO 8601 `text`, rounded down, and whether they are exact.
    #[inline(always)]
    pub fn parse_iso(self, text: &str) -> Option<(i128, bool)> {
        let parsed = self.parse_strict(text).filter(|parsed| parsed.has_offset == self.is_utc())?;
        Some(parsed.timestamp.to_units(self))
    }

    /// Parses ISO 8601 `text`. A datetime may have an offset or not.
    #[inline(always)]
    pub(super) fn parse_strict(self, text: &str) -> Option<ParsedTime> {
        let bytes = text.as_bytes();
        let timestamp = match self {
            Self::Date => {
                Timestamp { seconds: parse_date(bytes.try_into().ok()?)?, nanos: 0, is_exact: true }
            }
            Self::Time => match *bytes {
                [hour_tens, hour_ones, b':', minute_tens, minute_ones] => {
                    parse_time(&[hour_tens, hour_ones, b':', minute_tens, minute_ones, b':', b'0', b'0'])?.0
                }
                _ => parse_time(bytes).filter(|(_, rest)| rest.is_empty())?.0,
            },
            Self::Datetime { .. } => return parse_datetime(bytes),
            Self::Duration { .. } => parse_duration(text)?,
        };
        Some(ParsedTime::without_offset(timestamp))
    }

    /// Returns the ISO 8601 text of `units`.
    pub fn format_value(self, units: i128) -> String {
        let mut text = String::new();
        self.write_iso(units * self.unit_nanos(), &mut text);
        text
    }

    /// Appends the ISO 8601 text of a count of nanoseconds.
    pub(super) fn write_iso(self, nanos: i128, output: &mut String) {
        match (self, to_chrono(nanos)) {
            (Self::Duration { .. }, _) => write_duration(nanos, output),
            (_, None) => output.push_str("out of range"),
            (Self::Date, Some(datetime)) => write_date(datetime.date(), output),
            // The hour does not wrap at 24, so that the parser rejects a time outside one day.
            (Self::Time, Some(datetime)) => {
                write_time(datetime.and_utc().timestamp().div_euclid(3600), datetime, output)
            }
            (Self::Datetime { utc, .. }, Some(datetime)) => {
                write_date(datetime.date(), output);
                output.push('T');
                write_time(datetime.hour().into(), datetime, output);
                if utc {
                    output.push('Z');
                }
            }
        }
    }
}

#[inline]
fn write_date(date: NaiveDate, output: &mut String) {
    match date.year() {
        year @ 0..=9999 => {
            write_digits::<2>(year.cast_unsigned() / 100, output);
            write_digits::<2>(year.cast_unsigned(), output);
        }
        year => _ = write!(output, "{year:04}"),
    }
    for number in [date.month(), date.day()] {
        output.push('-');
        write_digits::<2>(number, output);
    }
}

#[inline]
fn write_time(hour: i64, time: impl Timelike, output: &mut String) {
    match hour {
        0..=99 => write_digits::<2>(hour as u32, output),
        _ => _ = write!(output, "{hour:02}"),
    }
    for number in [time.minute(), time.second()] {
        output.push(':');
        write_digits::<2>(number, output);
    }
    let nanos = time.nanosecond();
    if nanos == 0 {
        return;
    }
    output.push('.');
    write_digits::<3>(nanos / 1_000_000, output);
    if !nanos.is_multiple_of(1_000_000) {
        write_digits::<3>(nanos / 1_000, output);
    }
    if !nanos.is_multiple_of(1_000) {
        write_digits::<3>(nanos, output);
    }
}

/// Each number below 1,000 in three digits.
static DIGIT_TRIPLES: &str = {
    static TRIPLES: [[u8; 3]; 1000] = {
        let mut triples = [[0; 3]; 1000];
        let mut number = 0;
        while number < triples.len() {
            triples[number] =
                [b'0' + (number / 100) as u8, b'0' + (number / 10 % 10) as u8, b'0' + (number % 10) as u8];
            number += 1;
        }
        triples
    };
    let Ok(text) = str::from_utf8(TRIPLES.as_flattened()) else { unreachable!() };
    text
};

/// Appends the last `COUNT` decimal digits of `number`, at most three. It is several times faster than `write!`.
#[inline(always)]
fn write_digits<const COUNT: usize>(number: u32, output: &mut String) {
    let end = 3 * (number as usize % 1000 + 1);
    output.push_str(&DIGIT_TRIPLES[end - COUNT..end]);
}

#[inline(always)]
fn parse_datetime(text: &[u8]) -> Option<ParsedTime> {
    let (day, [b'T' | b't' | b' ', rest @ ..]) = text.split_first_chunk()? else { return None };
    let (clock, offset_text) = parse_time(rest)?;
    let has_offset = !offset_text.is_empty();
    let offset = if has_offset { parse_offset(offset_text)? } else { 0 };
    let timestamp = Timestamp { seconds: parse_date(day)? + clock.seconds - offset, ..clock };
    Some(ParsedTime { timestamp, has_offset })
}

#[inline(always)]
fn parse_two_digits(tens: u8, ones: u8, limit: u32) -> Option<u32> {
    let tens = u32::from(tens.wrapping_sub(b'0'));
    let ones = u32::from(ones.wrapping_sub(b'0'));
    (ones < 10 && tens * 10 + ones < limit).then_some(tens * 10 + ones)
}

/// The two-digit numbers in eight bytes that are laid out as `template`, where `0` stands for any digit.
/// Each is at the index of its first digit.
#[inline(always)]
fn parse_digit_pairs(text: &[u8; 8], template: &[u8; 8]) -> Option<[u8; 8]> {
    let limits = u64::from_le_bytes(template.map(|byte| if byte == b'0' { 0x76 } else { 0x7f }));
    let digits = u64::from_le_bytes(*text) ^ u64::from_le_bytes(*template);
    let is_match = (digits.wrapping_add(limits) | digits) & 0x8080_8080_8080_8080 == 0;
    is_match.then(|| (digits * 10 + (digits >> 8)).to_le_bytes())
}

#[inline(always)]
fn parse_date(text: &[u8; 10]) -> Option<i64> {
    let [century, _, year, _, _, month, ..] =
        parse_digit_pairs(text.first_chunk()?, b"0000-00-")?.map(u32::from);
    convert_date(century * 100 + year, month, parse_two_digits(text[8], text[9], 32)?)
}

/// The seconds from 1970 to the start of a day, if the calendar has it. `year` has at most four digits.
#[inline(always)]
pub(super) fn convert_date(year: u32, month: u32, day: u32) -> Option<i64> {
    // Every month has its first 28 days, so only the others need a calendar.
    if !(1..=12).contains(&month)
        || day == 0
        || day > 28 && NaiveDate::from_ymd_opt(year as i32, month, day).is_none()
    {
        return None;
    }
    // Years are counted from a March 400 years earlier, which puts the leap day last and keeps them positive.
    let year = year + 400 - u32::from(month < 3);
    let month = (month + 9) % 12;
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    Some((i64::from(days) - 865_566) * SECONDS_PER_DAY)
}

/// A leap second is rejected, because no column type represents one.
#[inline(always)]
fn parse_time(text: &[u8]) -> Option<(Timestamp, &[u8])> {
    let (clock, rest) = text.split_first_chunk()?;
    let [hour @ ..24, _, _, minute @ ..60, _, _, second @ ..60, _] = parse_digit_pairs(clock, b"00:00:00")?
    else {
        return None;
    };
    let seconds = i64::from(hour) * 3600 + i64::from(minute) * 60 + i64::from(second);
    let Some(rest) = rest.strip_prefix(b".") else {
        return Some((Timestamp { seconds, nanos: 0, is_exact: true }, rest));
    };
    let digit_count = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (nanos, is_exact) = parse_fraction(&rest[..digit_count]);
    (digit_count > 0).then_some((Timestamp { seconds, nanos, is_exact }, &rest[digit_count..]))
}

/// The nanoseconds of the fractional `digits` of a second, and whether all digits past the ninth are zero.
#[inline(always)]
pub(super) fn parse_fraction(digits: &[u8]) -> (u32, bool) {
    let (kept, dropped) = digits.split_at(digits.len().min(9));
    let nanos = kept.iter().fold(0, |nanos, digit| nanos * 10 + u32::from(digit - b'0'))
        * POWERS_OF_TEN[9 - kept.len()] as u32;
    (nanos, dropped.iter().all(|&digit| digit == b'0'))
}

#[inline(always)]
fn parse_offset(text: &[u8]) -> Option<i64> {
    match *text {
        [b'Z' | b'z'] => Some(0),
        [sign @ (b'+' | b'-'), hour_tens, hour_ones, b':', minute_tens, minute_ones] => {
            let seconds = i64::from(
                parse_two_digits(hour_tens, hour_ones, 24)? * 3600
                    + parse_two_digits(minute_tens, minute_ones, 60)? * 60,
            );
            Some(if sign == b'-' { -seconds } else { seconds })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatted_datetimes_agree_with_chrono() {
        let kind = TemporalKind::Datetime { unit: crate::constraints::TimeUnit::Nanoseconds, utc: true };
        for seconds in [-62_167_219_200, -1, 0, 951_782_400, 1_735_689_599, 253_402_300_799] {
            for nanos in [0, 1, 1_000, 1_000_000, 20_300_000, 999_999_999] {
                let expected = chrono::DateTime::from_timestamp(seconds, nanos).unwrap();
                let units = i128::from(seconds) * 1_000_000_000 + i128::from(nanos);
                assert_eq!(kind.format_value(units), format!("{expected:?}"));
            }
        }
    }

    #[test]
    fn dates_agree_with_chrono() {
        let years = [0, 1, 4, 100, 400, 1899, 1900, 1969, 1970, 2000, 2023, 2024, 9999];
        for (year, month, day) in
            years.into_iter().flat_map(|year| (0..14 * 33).map(move |index| (year, index / 33, index % 33)))
        {
            let expected =
                NaiveDate::from_ymd_opt(year, month, day).map(|date| (date.to_epoch_days().into(), true));
            assert_eq!(TemporalKind::Date.parse_iso(&format!("{year:04}-{month:02}-{day:02}")), expected);
        }
    }
}
