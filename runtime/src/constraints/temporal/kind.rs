//! The temporal types, and the units that they store.

use chrono::{DateTime, NaiveDateTime};

use crate::constraints::Bounds;

pub(super) const NANOS_PER_SECOND: i64 = 1_000_000_000;
pub(super) const SECONDS_PER_DAY: i64 = 86_400;
/// The days from 1970 to 0000-01-01 and to 9999-12-31: the range of ISO 8601's four-digit year.
const DAY_RANGE: Bounds = Bounds { min: -719_528, max: 2_932_896 };

/// The nanoseconds since 1970 that chrono can convert to a date.
const CHRONO_NANOS_RANGE: std::ops::Range<i128> = {
    let first_second = NaiveDateTime::MIN.and_utc().timestamp() as i128;
    let last_second = NaiveDateTime::MAX.and_utc().timestamp() as i128;
    first_second * NANOS_PER_SECOND as i128..(last_second + 1) * NANOS_PER_SECOND as i128
};

/// The resolution of a datetime or a duration.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::VariantNames,
)]
pub enum TimeUnit {
    /// `ms`.
    #[strum(serialize = "ms")]
    Milliseconds,
    /// `us`.
    #[strum(serialize = "us")]
    Microseconds,
    /// `ns`.
    #[strum(serialize = "ns")]
    Nanoseconds,
}

impl TimeUnit {
    /// The number of fractional digits of a second.
    pub fn fraction_digits(self) -> u32 {
        match self {
            Self::Milliseconds => 3,
            Self::Microseconds => 6,
            Self::Nanoseconds => 9,
        }
    }
}

/// A temporal type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TemporalKind {
    /// Days since 1970.
    Date,
    /// Nanoseconds since midnight.
    Time,
    /// Units since 1970.
    Datetime {
        /// The resolution.
        unit: TimeUnit,
        /// Whether it is an instant, stored in UTC. If not, an offset is a violation.
        utc: bool,
    },
    /// A signed number of units.
    Duration {
        /// The resolution.
        unit: TimeUnit,
    },
}

/// A parsed value, before it is converted to the units of its type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Timestamp {
    /// Seconds since 1970, since midnight for a time, or in a duration. They are rounded down.
    pub seconds: i64,
    pub nanos: u32,
    /// Whether all fractional digits past the ninth are zero.
    pub is_exact: bool,
}

/// A value that was parsed from text, before a zone is applied.
#[derive(Debug, Clone, Copy)]
pub(super) struct ParsedTime {
    pub timestamp: Timestamp,
    /// Whether the text has an offset, which has been subtracted.
    pub has_offset: bool,
}

impl ParsedTime {
    pub fn without_offset(timestamp: Timestamp) -> Self {
        Self { timestamp, has_offset: false }
    }
}

impl Timestamp {
    /// Seconds that exceed `i64` become a number that is outside the range of every type.
    #[inline]
    pub fn from_nanos(nanos: i128) -> Self {
        // Dividing 64-bit numbers is several times faster.
        if let Ok(nanos) = i64::try_from(nanos) {
            let seconds = nanos.div_euclid(NANOS_PER_SECOND);
            return Self { seconds, nanos: nanos.rem_euclid(NANOS_PER_SECOND) as u32, is_exact: true };
        }
        match i64::try_from(nanos.div_euclid(NANOS_PER_SECOND.into())) {
            Ok(seconds) => {
                Self { seconds, nanos: nanos.rem_euclid(NANOS_PER_SECOND.into()) as u32, is_exact: true }
            }
            Err(_) => Self { seconds: i64::MAX * nanos.signum() as i64, nanos: 0, is_exact: true },
        }
    }

    pub fn to_nanos(self) -> i128 {
        i128::from(self.seconds) * i128::from(NANOS_PER_SECOND) + i128::from(self.nanos)
    }

    /// Returns the units of `kind`, rounded down, and whether they are exact.
    #[inline(always)]
    pub fn to_units(self, kind: TemporalKind) -> (i128, bool) {
        // Each arm passes a constant, so that no division instruction is needed.
        let divide_by = |unit_nanos: u32| {
            let units = i128::from(self.seconds) * i128::from(NANOS_PER_SECOND as u32 / unit_nanos)
                + i128::from(self.nanos / unit_nanos);
            (units, self.is_exact && self.nanos.is_multiple_of(unit_nanos))
        };
        match kind {
            TemporalKind::Date => (self.seconds.div_euclid(SECONDS_PER_DAY).into(), true),
            TemporalKind::Time => divide_by(1),
            TemporalKind::Datetime { unit, .. } | TemporalKind::Duration { unit } => match unit {
                TimeUnit::Milliseconds => divide_by(1_000_000),
                TimeUnit::Microseconds => divide_by(1_000),
                TimeUnit::Nanoseconds => divide_by(1),
            },
        }
    }
}

impl TemporalKind {
    /// Whether it is a datetime that is stored in UTC.
    #[inline(always)]
    pub fn is_utc(self) -> bool {
        matches!(self, Self::Datetime { utc: true, .. })
    }

    /// Whether `nanos` has an ISO 8601 text, valid or not: a date needs to be within the calendar.
    pub fn can_format(self, nanos: i128) -> bool {
        matches!(self, Self::Duration { .. }) || CHRONO_NANOS_RANGE.contains(&nanos)
    }

    /// The number of nanoseconds in one stored unit.
    pub fn unit_nanos(self) -> i128 {
        match self {
            Self::Date => (SECONDS_PER_DAY * NANOS_PER_SECOND).into(),
            Self::Time => 1,
            Self::Datetime { unit, .. } | Self::Duration { unit } => {
                10_i64.pow(9 - unit.fraction_digits()).into()
            }
        }
    }

    /// The range of the type, in stored units.
    pub fn limits(self) -> Bounds {
        let units_per_day = Self::Date.unit_nanos() / self.unit_nanos();
        let days = match self {
            Self::Date | Self::Datetime { .. } => DAY_RANGE,
            Self::Time => Bounds { min: 0, max: 0 },
            // `i64::MIN` is null in NumPy and pandas, and is outside chrono's range.
            Self::Duration { .. } => return Bounds { min: (-i64::MAX).into(), max: i64::MAX.into() },
        };
        Bounds {
            min: (days.min * units_per_day).max(i64::MIN.into()),
            max: ((days.max + 1) * units_per_day - 1).min(i64::MAX.into()),
        }
    }
}

/// Converts nanoseconds since 1970, if they are in chrono's range.
pub(super) fn to_chrono(nanos: i128) -> Option<NaiveDateTime> {
    let timestamp = Timestamp::from_nanos(nanos);
    Some(DateTime::from_timestamp(timestamp.seconds, timestamp.nanos)?.naive_utc())
}
