//! The constraints of dates, times, datetimes and durations, which are stored as an integer count of units.

mod duration;
mod format;
mod iso;
mod kind;
mod lenient;
mod parse;
mod specifier;
mod strftime;
mod zone;

pub use format::TemporalFormat;
use kind::Timestamp;
pub use kind::{TemporalKind, TimeUnit};
use parse::Origin;
pub use strftime::Strftime;
pub use zone::NamedZone;

use super::{Bounds, CheckResult, Token};
use crate::json::{write_scaled, write_string};
use crate::{Code, Violation};

/// Follows the ISO 8601 text of a value that the field's formats can't represent. Without it, a pattern
/// could parse that text as another value, or `null_values` could list it.
const UNREPRESENTABLE_SUFFIX: &str = " (ISO 8601)";

/// The constraints of a date, time, datetime or duration field.
#[derive(Debug, Clone, PartialEq)]
pub struct TemporalConstraints {
    /// The type.
    pub kind: TemporalKind,
    /// The representation in the input.
    pub format: TemporalFormat,
    /// The valid range, which is within the range of the type.
    pub bounds: Bounds,
    /// The zone of input that has no offset. Only a datetime that is stored in UTC has one.
    pub zone: Option<NamedZone>,
    /// Whether an epoch may be a string that contains a number.
    pub coerce: bool,
}

impl TemporalConstraints {
    /// Accepts every value of the type, in ISO 8601.
    pub fn new(kind: TemporalKind) -> Self {
        Self { kind, format: TemporalFormat::Iso, bounds: kind.limits(), zone: None, coerce: false }
    }

    /// Whether `units` is valid, given that the field's format can represent it.
    #[inline(always)]
    fn accepts_parsed(&self, units: i128) -> bool {
        let Self { bounds, kind: _, format: _, zone: _, coerce: _ } = self;
        bounds.contains(units)
    }

    /// Whether the field's formats have text or a number that they read as exactly `nanos`.
    #[inline]
    fn is_representable(&self, nanos: i128) -> bool {
        !self.format.has_pattern() || self.format.has_epoch() || self.format_exactly(nanos).is_some()
    }

    /// The text of `nanos` in the first format whose text the field reads as that value.
    fn format_exactly(&self, nanos: i128) -> Option<String> {
        self.format.alternatives().iter().find_map(|format| self.format_exactly_as(format, nanos))
    }

    fn format_exactly_as(&self, format: &TemporalFormat, nanos: i128) -> Option<String> {
        let text = match format {
            TemporalFormat::Iso => {
                let mut text = String::new();
                self.kind.write_iso(nanos, &mut text);
                text
            }
            TemporalFormat::Strftime(pattern) => {
                pattern.format_nanos(nanos, self.kind, self.zone.as_ref())?
            }
            TemporalFormat::Epoch { .. } | TemporalFormat::List(_) => return None,
        };
        let parsed = self.parse_timestamp(Token::String(&text), Origin::Json).ok()?;
        (parsed.to_nanos() == nanos).then_some(text)
    }

    /// Whether `units` is valid, and the field's format can represent it.
    #[inline]
    pub fn accepts(&self, units: i128) -> bool {
        self.accepts_parsed(units) && self.is_representable(units * self.kind.unit_nanos())
    }

    /// Whether [`Self::accepts`] holds for all `values`.
    #[inline]
    pub fn accepts_all<T: Copy + Ord + Into<i128>>(&self, values: &[T]) -> bool {
        let Self { bounds, kind, format, zone: _, coerce: _ } = self;
        let unit_nanos = kind.unit_nanos();
        bounds.contains_all(values)
            && (!format.has_pattern()
                || values.iter().all(|&units| self.is_representable(units.into() * unit_nanos)))
    }

    /// Returns `units` if it is valid, given that the field's format can represent it.
    #[inline]
    pub fn check_parsed(&self, units: i128) -> CheckResult<i128> {
        if self.accepts_parsed(units) {
            return Ok(units);
        }
        Err(self
            .bounds
            .make_violation(units, &|bound, output| output.push_str(&self.kind.format_value(bound))))
    }

    /// Returns `units` if it is valid, and the field's format can represent it.
    pub fn check_typed(&self, units: i128) -> CheckResult<i128> {
        self.check_parsed(units)?;
        self.check_representable(units * self.kind.unit_nanos()).map(|()| units)
    }

    /// Fails if the field's format can't represent `nanos`: with `range` if it is also out of bounds, and
    /// otherwise with `precision`.
    pub(crate) fn check_representable(&self, nanos: i128) -> CheckResult<()> {
        if self.is_representable(nanos) {
            return Ok(());
        }
        self.check_parsed(nanos.div_euclid(self.kind.unit_nanos()))?;
        Err(Violation::new(Code::Precision, format!("can't be written exactly as {}", self.format)))
    }

    /// Converts `token` to units, and checks them.
    #[inline]
    pub fn read(&self, token: Token<'_>) -> CheckResult<i128> {
        self.read_from(token, Origin::Json)
    }

    /// [`Self::read`] for the trimmed text of a CSV or workbook cell. Where the field accepts ISO 8601, the
    /// cell may also be a year-first date or a database's timestamp.
    #[inline]
    pub fn read_cell(&self, cell: &str) -> CheckResult<i128> {
        self.read_from(Token::String(cell), Origin::Cell)
    }

    /// The result of [`Self::read_cell`], or `None` if the cell has the same result as a JSON string.
    #[inline]
    pub fn read_lenient_cell(&self, cell: &str) -> Option<CheckResult<i128>> {
        if matches!(self.format, TemporalFormat::Strftime(_)) || self.read_fast(cell).is_some() {
            return None;
        }
        Some(self.read_cell(cell)).filter(|result| *result != self.read(Token::String(cell)))
    }

    #[inline]
    fn read_from(&self, token: Token<'_>, origin: Origin) -> CheckResult<i128> {
        let units = self.parse_token(token, origin)?;
        // An offset can move a value out of the format's range, such as a two-digit year's century. In a
        // list, another format can make the text that is written for a value ambiguous.
        if self.kind.is_utc() || matches!(self.format, TemporalFormat::List(_)) {
            self.check_typed(units)
        } else {
            self.check_parsed(units)
        }
    }

    /// The result of [`Self::read`] for valid text in an ISO 8601 field. Anything else gives `None`.
    #[inline(always)]
    pub(crate) fn read_fast(&self, text: &str) -> Option<i128> {
        if !matches!(self.format, TemporalFormat::Iso) {
            return None;
        }
        let (units, is_exact) = self.kind.parse_iso(text)?;
        (is_exact && self.accepts_parsed(units)).then_some(units)
    }

    /// Converts `token` to units, without checking them.
    #[inline]
    pub(crate) fn parse_units(&self, token: Token<'_>) -> CheckResult<i128> {
        self.parse_token(token, Origin::Json)
    }

    /// Converts the nanoseconds of a typed datetime that has no zone to UTC, if the field has a named zone.
    pub fn convert_local_nanos(&self, nanos: i128) -> CheckResult<i128> {
        let Some(zone) = &self.zone else { return Ok(nanos) };
        zone.convert_to_utc(Timestamp::from_nanos(nanos)).map(Timestamp::to_nanos)
    }

    /// Appends JSON that [`Self::read`] either converts to exactly `nanos` or rejects.
    pub fn write_json(&self, nanos: i128, output: &mut String) {
        if !matches!(self.format, TemporalFormat::Iso) {
            for format in self.format.alternatives() {
                if let TemporalFormat::Epoch { digits } = format {
                    return write_epoch(nanos, *digits, output);
                }
                if let Some(text) = self.format_exactly_as(format, nanos) {
                    return write_string(&text, output);
                }
            }
        }
        output.push('"');
        self.kind.write_iso(nanos, output);
        if self.format.has_pattern() {
            output.push_str(UNREPRESENTABLE_SUFFIX);
        }
        output.push('"');
    }
}

/// Appends `nanos` as a count of 10^-`digits` seconds, with a fraction only if it needs one.
fn write_epoch(nanos: i128, digits: u32, output: &mut String) {
    let unit_nanos = 10_i128.pow(9 - digits);
    if nanos % unit_nanos == 0 {
        write_scaled(nanos / unit_nanos, 0, output);
    } else {
        write_scaled(nanos, 9 - digits, output);
    }
}
