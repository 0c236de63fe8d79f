//! Converts input to the units of a temporal field, in each of its formats.

use super::kind::Timestamp;
use super::lenient::{parse_lenient, suggest_patterns};
use super::{TemporalConstraints, TemporalFormat, TemporalKind};
use crate::constraints::{CheckResult, Token};
use crate::json::Number;
use crate::{Code, Violation};

/// Where a value comes from, which decides the notations that it may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Json,
    /// Untyped text, which may be a lenient variant of ISO 8601, or an epoch without `coerce`.
    Cell,
}

impl TemporalConstraints {
    /// Converts `token` to units, without checking them.
    #[inline]
    pub(super) fn parse_token(&self, token: Token<'_>, origin: Origin) -> CheckResult<i128> {
        let units = match (&self.format, self.kind, token) {
            // An epoch that is no finer than the unit needs no division.
            (&TemporalFormat::Epoch { digits }, TemporalKind::Datetime { unit, .. }, Token::Number(text))
                if let Some(scale) = unit.fraction_digits().checked_sub(digits) =>
            {
                Number::split(text).scaled(scale)
            }
            _ => self.parse_timestamp(token, origin)?.to_units(self.kind),
        };
        match units {
            (units, true) => Ok(units),
            (_, false) => {
                Err(Violation::new(Code::Precision, "has finer digits of a second than the unit keeps"))
            }
        }
    }

    /// The one value that the field's formats read from `token`.
    #[inline]
    pub(super) fn parse_timestamp(&self, token: Token<'_>, origin: Origin) -> CheckResult<Timestamp> {
        let mut first_reading: Option<(Timestamp, &TemporalFormat)> = None;
        for format in self.format.alternatives() {
            let Some(timestamp) = self.parse_in_format(format, token, origin).transpose()? else { continue };
            let (first_timestamp, first_format) = *first_reading.get_or_insert((timestamp, format));
            if first_timestamp != timestamp {
                let message =
                    format!("is ambiguous: {first_format} and {format} read it as different values");
                return Err(Violation::new(Code::Format, message));
            }
        }
        first_reading.map(|(timestamp, _)| timestamp).ok_or_else(|| self.make_parse_violation(token, origin))
    }

    /// Returns `None` if `token` is not in `format`, and an error if it is an invalid local time.
    #[inline(always)]
    fn parse_in_format(
        &self,
        format: &TemporalFormat,
        token: Token<'_>,
        origin: Origin,
    ) -> Option<CheckResult<Timestamp>> {
        let parsed = match (format, token) {
            (TemporalFormat::Iso, Token::String(text)) if origin == Origin::Cell => {
                parse_lenient(text, self.kind)?
            }
            (TemporalFormat::Iso, Token::String(text)) => self.kind.parse_strict(text)?,
            (TemporalFormat::Strftime(pattern), Token::String(text)) => {
                pattern.parse_text(text, self.kind)?
            }
            (TemporalFormat::Epoch { digits }, _) => {
                let number = token.find_number_text(self.coerce || origin == Origin::Cell)?;
                let (nanos, is_exact) = Number::split(number).scaled(9 - digits);
                return Some(Ok(Timestamp { is_exact, ..Timestamp::from_nanos(nanos) }));
            }
            (TemporalFormat::Iso | TemporalFormat::Strftime(_) | TemporalFormat::List(_), _) => return None,
        };
        match &self.zone {
            Some(zone) if !parsed.has_offset => Some(zone.convert_to_utc(parsed.timestamp)),
            _ => (parsed.has_offset == self.kind.is_utc()).then_some(Ok(parsed.timestamp)),
        }
    }

    /// The violation by a `token` that no format reads.
    #[cold]
    fn make_parse_violation(&self, token: Token<'_>, origin: Origin) -> Violation {
        let text = match (token, &self.format) {
            (_, TemporalFormat::Epoch { .. }) => return token.make_type_violation("a number"),
            (Token::String(text), _) => text,
            (_, format) if format.has_epoch() => return token.make_type_violation("a string or a number"),
            _ => return token.make_type_violation("a string"),
        };
        if self.format != TemporalFormat::Iso {
            return Violation::new(Code::Format, format!("expected a real date or time as {}", self.format));
        }
        if origin == Origin::Cell
            && matches!(self.kind, TemporalKind::Date | TemporalKind::Datetime { .. })
            && let Some([day_first, month_first]) = suggest_patterns(text)
        {
            let message = format!(
                "the date could be day-first or month-first; set `format` to {day_first} or {month_first}"
            );
            return Violation::new(Code::Format, message);
        }
        let message = match self.kind {
            TemporalKind::Date => "expected a real date as YYYY-MM-DD",
            TemporalKind::Time => "expected a real time as HH:MM:SS",
            TemporalKind::Datetime { .. } if self.zone.is_some() => {
                "expected a real datetime as YYYY-MM-DDTHH:MM:SS, with or without an offset"
            }
            TemporalKind::Datetime { utc: true, .. } => "expected a real RFC 3339 datetime, with an offset",
            TemporalKind::Datetime { utc: false, .. } => {
                "expected a real datetime as YYYY-MM-DDTHH:MM:SS, without an offset"
            }
            TemporalKind::Duration { .. } => {
                "expected an ISO 8601 duration such as P1DT2H30M, without years or months"
            }
        };
        Violation::new(Code::Format, message)
    }
}
