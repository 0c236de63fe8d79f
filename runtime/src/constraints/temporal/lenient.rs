//! The variants of ISO 8601 that databases and spreadsheets export, which only a cell may have.
//!
//! Each has a single reading, because the year is first and has four digits.

use super::duration::parse_duration;
use super::iso::{convert_date, parse_fraction};
use super::kind::{ParsedTime, TemporalKind, Timestamp};

/// Parses ISO 8601 `text`, in which a date may have `/` and unpadded parts, a time an unpadded hour and no
/// seconds, and an offset the forms of [`Scanner::parse_offset`].
#[inline]
pub(super) fn parse_lenient(text: &str, kind: TemporalKind) -> Option<ParsedTime> {
    let mut scanner = Scanner(text.as_bytes());
    let mut has_offset = false;
    let timestamp = match kind {
        TemporalKind::Date => Timestamp { seconds: scanner.parse_date()?, nanos: 0, is_exact: true },
        TemporalKind::Time => scanner.parse_time()?,
        TemporalKind::Datetime { .. } => {
            let date_seconds = scanner.parse_date()?;
            scanner.consume_any(b"Tt ")?;
            let time = scanner.parse_time()?;
            has_offset = !scanner.0.is_empty();
            let offset = if has_offset { scanner.parse_offset()? } else { 0 };
            Timestamp { seconds: date_seconds + time.seconds - offset, ..time }
        }
        TemporalKind::Duration { .. } => return parse_duration(text).map(ParsedTime::without_offset),
    };
    scanner.0.is_empty().then_some(ParsedTime { timestamp, has_offset })
}

/// The day-first and the month-first strftime pattern for `text`, if it starts with a date whose year is last.
pub(super) fn suggest_patterns(text: &str) -> Option<[String; 2]> {
    let mut scanner = Scanner(text.as_bytes());
    scanner.parse_number(1, 2)?;
    let separator = scanner.consume_any(b"/.-")?;
    scanner.parse_number(1, 2)?;
    scanner.consume_any(&[separator])?;
    let year =
        if scanner.parse_number(4, 4).is_some() { "%Y" } else { scanner.parse_number(2, 2).map(|_| "%y")? };
    let time_text = scanner.0.to_ascii_uppercase();
    let has_meridiem = time_text.ends_with(b"AM") || time_text.ends_with(b"PM");
    let time = match (time_text.iter().filter(|&&byte| byte == b':').count(), has_meridiem) {
        (0, _) => "",
        (1, false) => " %H:%M",
        (1, true) => " %I:%M %p",
        (_, false) => " %H:%M:%S",
        (_, true) => " %I:%M:%S %p",
    };
    let separator = char::from(separator);
    Some(
        [["%d", "%m"], ["%m", "%d"]]
            .map(|[first, second]| format!("{first}{separator}{second}{separator}{year}{time}")),
    )
}

/// The text that is not consumed yet.
struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    /// Consumes the next byte if it is one of `expected`.
    #[inline(always)]
    fn consume_any(&mut self, expected: &[u8]) -> Option<u8> {
        let (&byte, rest) =
            self.0.split_first().filter(|(byte, _)| expected.iter().any(|other| other == *byte))?;
        self.0 = rest;
        Some(byte)
    }

    /// Consumes up to `max_count` digits, unless there are fewer than `min_count`.
    #[inline(always)]
    fn consume_digits(&mut self, min_count: usize, max_count: usize) -> Option<&'a [u8]> {
        let count = self.0.iter().take(max_count).take_while(|byte| byte.is_ascii_digit()).count();
        if count < min_count { None } else { self.0.split_off(..count) }
    }

    #[inline(always)]
    fn parse_number(&mut self, min_digits: usize, max_digits: usize) -> Option<u32> {
        let digits = self.consume_digits(min_digits, max_digits)?;
        Some(digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
    }

    /// Parses two digits of minutes or seconds.
    #[inline(always)]
    fn parse_sexagesimal(&mut self) -> Option<u32> {
        self.parse_number(2, 2).filter(|&number| number < 60)
    }

    /// Returns the seconds from 1970 to the start of the day.
    #[inline(always)]
    fn parse_date(&mut self) -> Option<i64> {
        let year = self.parse_number(4, 4)?;
        let separator = self.consume_any(b"-/")?;
        let month = self.parse_number(1, 2)?;
        self.consume_any(&[separator])?;
        convert_date(year, month, self.parse_number(1, 2)?)
    }

    #[inline(always)]
    fn parse_time(&mut self) -> Option<Timestamp> {
        let hour = self.parse_number(1, 2).filter(|&hour| hour < 24)?;
        self.consume_any(b":")?;
        let mut seconds = hour * 3600 + self.parse_sexagesimal()? * 60;
        let (mut nanos, mut is_exact) = (0, true);
        if self.consume_any(b":").is_some() {
            seconds += self.parse_sexagesimal()?;
            if self.consume_any(b".").is_some() {
                (nanos, is_exact) = parse_fraction(self.consume_digits(1, usize::MAX)?);
            }
        }
        Some(Timestamp { seconds: seconds.into(), nanos, is_exact })
    }

    /// Parses an optional space, and then `Z`, `UTC`, or a sign and `HH`, `HHMM`, `HH:MM` or `HH:MM:SS`.
    /// Returns the seconds east of UTC.
    #[inline(always)]
    fn parse_offset(&mut self) -> Option<i64> {
        self.consume_any(b" ");
        if matches!(self.0, b"Z" | b"z" | b"UTC") {
            self.0 = &[];
            return Some(0);
        }
        let sign = if self.consume_any(b"+-")? == b'-' { -1 } else { 1 };
        let mut seconds = self.parse_number(2, 2).filter(|&hour| hour < 24)? * 3600;
        if !self.0.is_empty() {
            let has_colon = self.consume_any(b":").is_some();
            seconds += self.parse_sexagesimal()? * 60;
            if has_colon && self.consume_any(b":").is_some() {
                seconds += self.parse_sexagesimal()?;
            }
        }
        Some(sign * i64::from(seconds))
    }
}
