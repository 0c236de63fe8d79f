//! Named time zones, from the IANA database that is compiled in. The system's is never read, so a verdict
//! is the same on every machine.

use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};

use super::kind::Timestamp;
use crate::constraints::CheckResult;
use crate::{Code, Violation};

/// The Gregorian calendar, and so every recurring rule of a zone, repeats after 400 years.
const SECONDS_PER_CYCLE: i64 = 146_097 * 86_400;

/// A time zone, such as `Europe/Oslo`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NamedZone(TimeZone);

impl NamedZone {
    /// Looks up `name` in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        TimeZoneDatabase::bundled().get(name).ok().filter(|zone| zone.iana_name().is_some()).map(Self)
    }

    /// The name of every zone.
    pub fn list_names() -> Vec<String> {
        TimeZoneDatabase::bundled().available().map(|name| name.as_str().to_owned()).collect()
    }

    /// Its name, in the letter case of the database.
    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or_default()
    }

    /// Converts a `local` time to UTC, unless the zone's clocks skip or repeat it.
    pub(super) fn convert_to_utc(&self, local: Timestamp) -> CheckResult<Timestamp> {
        let datetime = Offset::UTC.to_datetime(to_equivalent_instant(local.seconds));
        let problem = match self.0.to_ambiguous_timestamp(datetime).offset() {
            AmbiguousOffset::Unambiguous { offset } => {
                return Ok(Timestamp { seconds: local.seconds - i64::from(offset.seconds()), ..local });
            }
            AmbiguousOffset::Gap { .. } => "doesn't exist",
            AmbiguousOffset::Fold { .. } => "occurs twice",
        };
        let message = format!("the local time {problem} in {}, whose offset changes then", self.name());
        Err(Violation::new(Code::Format, message))
    }

    /// Converts an `instant` in UTC to local time.
    pub(super) fn convert_to_local(&self, instant: Timestamp) -> Timestamp {
        let offset = self.0.to_offset(to_equivalent_instant(instant.seconds));
        Timestamp { seconds: instant.seconds.saturating_add(offset.seconds().into()), ..instant }
    }
}

/// An instant that has the same offset as `seconds`, and is within jiff's range, which ends before the year
/// 9999 does.
fn to_equivalent_instant(seconds: i64) -> jiff::Timestamp {
    let excess = seconds.saturating_sub(jiff::Timestamp::MAX.as_second());
    let cycle_count = if excess > 0 { excess / SECONDS_PER_CYCLE + 1 } else { 0 };
    jiff::Timestamp::from_second(seconds - cycle_count * SECONDS_PER_CYCLE).unwrap_or(jiff::Timestamp::MIN)
}
