//! The types that hold a value exactly.

use crate::constraints::{
    BoolNotation, FloatConstraints, IntWidth, TemporalConstraints, TemporalKind, TimeUnit, Token,
    parse_bool_cell,
};
use crate::json::Number;

bitflags::bitflags! {
    /// A set of types. Those that hold every value at a path are the intersection of each value's.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct TypeCandidates: u32 {
        /// `true` or `false`.
        const BOOL = 1;
        /// An integer in the range of `int64`.
        const INT64 = 1 << 1;
        /// An integer in the range of `uint64`.
        const UINT64 = 1 << 2;
        /// A number that is written without a fraction or an exponent.
        const INTEGER = 1 << 3;
        /// A number that `float64` holds.
        const FLOAT64 = 1 << 4;
        /// Any number. Its digits decide whether a decimal holds it.
        const NUMBER = 1 << 5;
        /// An ISO 8601 date.
        const DATE = 1 << 6;
        /// A datetime with an offset.
        const ZONED = 1 << 7;
        /// A datetime without an offset.
        const LOCAL = 1 << 8;
        /// A datetime that microseconds hold.
        const MICROS = 1 << 9;
        /// A datetime that nanoseconds hold.
        const NANOS = 1 << 10;
        /// A string that holds a JSON object or array.
        const ENCODED = 1 << 11;
        /// Any string.
        const STRING = 1 << 12;
        /// A JSON object.
        const OBJECT = 1 << 13;
        /// A JSON array.
        const ARRAY = 1 << 14;
        /// A datetime whose offset is zero.
        const UTC = 1 << 15;
        /// A Boolean, or a cell that is `t` or `f`.
        const T_OR_F = 1 << 16;
        /// A Boolean, or a cell that is `yes`, `no`, `y` or `n`.
        const YES_OR_NO = 1 << 17;
        /// A workbook's time of day.
        const TIME = 1 << 18;
        /// A workbook's elapsed time.
        const DURATION = 1 << 19;
    }
}

/// A number without an exponent that is at most this long is exact in `float64`, and fits `int64`.
const MAX_SHORT_NUMBER_LENGTH: usize = 15;
const DATE_LENGTH: usize = "2000-01-01".len();

impl TypeCandidates {
    /// The set before any value has ruled out a type.
    pub const ANY: Self = Self::all();
    /// The types that hold `true` or `false`.
    pub const ANY_BOOL: Self = Self::BOOL.union(Self::T_OR_F).union(Self::YES_OR_NO);
    pub(super) const TEMPORAL: Self = Self::DATE.union(Self::ZONED).union(Self::LOCAL);

    /// The types that hold `number`, which is written as `text`.
    #[inline]
    pub(super) fn from_number(text: &str, number: &Number<'_>) -> Self {
        let is_integer = number.is_integer_literal();
        let mut candidates = Self::NUMBER;
        candidates.set(Self::INTEGER, is_integer);
        if text.len() <= MAX_SHORT_NUMBER_LENGTH && !number.has_exponent() {
            candidates.set(Self::INT64, is_integer);
            candidates.set(Self::UINT64, is_integer && !number.is_negative());
            return candidates | Self::FLOAT64;
        }
        let fits_64_bits =
            |signed| is_integer && IntWidth { bits: 64, signed }.limits().contains(number.scaled(0).0);
        let float = FloatConstraints::default().read(Token::Number(text));
        candidates.set(Self::INT64, fits_64_bits(true));
        candidates.set(Self::UINT64, fits_64_bits(false));
        candidates.set(
            Self::FLOAT64,
            float.is_ok_and(|value| is_integer || is_formatted_float(value, text, number)),
        );
        candidates
    }

    /// The types that hold the string `text`. Temporal types are tested only if they are among `remaining`.
    #[inline]
    pub(super) fn from_string(text: &str, remaining: Self) -> Self {
        let mut candidates = Self::STRING;
        if !remaining.intersects(Self::TEMPORAL) {
            return candidates;
        }
        if text.len() == DATE_LENGTH {
            candidates.set(Self::DATE, TemporalKind::Date.parse_iso(text).is_some());
            return candidates;
        }
        for zone in (remaining & (Self::ZONED | Self::LOCAL)).iter() {
            if let Some(datetime_candidates) = Self::from_datetime(text, zone == Self::ZONED) {
                return candidates | zone | datetime_candidates;
            }
        }
        candidates
    }

    /// The Boolean types that hold the trimmed `cell`. Each notation is a type of its own, so that a column of
    /// codes such as `F` and `N` is text, and `1` and `0` are integers.
    pub fn from_bool_cell(cell: &str) -> Option<Self> {
        match parse_bool_cell(cell)?.1 {
            BoolNotation::Literal => Some(Self::ANY_BOOL),
            BoolNotation::Initial => Some(Self::T_OR_F),
            BoolNotation::YesNo => Some(Self::YES_OR_NO),
            BoolNotation::Digit => None,
        }
    }

    /// The temporal types among `remaining` that hold the trimmed `cell` in a notation that JSON doesn't have.
    pub fn from_lenient_cell(cell: &str, remaining: Self) -> Self {
        let read = |kind| TemporalConstraints::new(kind).read_cell(cell).is_ok();
        if remaining.contains(Self::DATE) && read(TemporalKind::Date) {
            return Self::DATE;
        }
        for zone in (remaining & (Self::ZONED | Self::LOCAL)).iter() {
            let utc = zone == Self::ZONED;
            let mut units = Self::empty();
            units.set(Self::MICROS, read(TemporalKind::Datetime { unit: TimeUnit::Microseconds, utc }));
            units.set(Self::NANOS, read(TemporalKind::Datetime { unit: TimeUnit::Nanoseconds, utc }));
            if !units.is_empty() {
                units.set(Self::UTC, utc && has_zero_offset(cell));
                return zone | units;
            }
        }
        Self::empty()
    }

    /// The units that hold `text`, if it is a datetime that `has_offset` or not.
    fn from_datetime(text: &str, has_offset: bool) -> Option<Self> {
        let micros = TemporalKind::Datetime { unit: TimeUnit::Microseconds, utc: has_offset };
        let nanos = TemporalKind::Datetime { unit: TimeUnit::Nanoseconds, utc: has_offset };
        let (nanoseconds, true) = nanos.parse_iso(text)? else { return None };
        let fits_micros = micros
            .parse_iso(text)
            .is_some_and(|(units, is_exact)| is_exact && micros.limits().contains(units));
        let mut candidates = Self::empty();
        candidates.set(Self::UTC, has_offset && has_zero_offset(text));
        candidates.set(Self::MICROS, fits_micros);
        candidates.set(Self::NANOS, i64::try_from(nanoseconds).is_ok());
        Some(candidates)
    }
}

/// Whether `datetime`, which has an offset, is written in UTC.
fn has_zero_offset(datetime: &str) -> bool {
    datetime.ends_with(['Z', 'z'])
        || ["+00:00", "+0000", "+00", "UTC"].iter().any(|offset| datetime.ends_with(offset))
}

/// Whether `text` is how a program would format `value`: in its fewest digits, or rounded to at most 17.
fn is_formatted_float(value: f64, text: &str, number: &Number<'_>) -> bool {
    let is_same_number =
        |other: &str| other == text || Number::split(other).canonical() == number.canonical();
    if is_same_number(zmij::Buffer::new().format_finite(value)) {
        return true;
    }
    let digit_count = number.significant_digits();
    (1..=17).contains(&digit_count) && is_same_number(&format!("{value:.*e}", digit_count - 1))
}
