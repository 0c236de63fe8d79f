//! The limit on rejected records that decides whether a run has passed.

use std::str::FromStr;

use super::BatchCheck;
use crate::storage::Counts;

/// How many rejects a run may have and still pass. It parses from `10` or `0.5%`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum MaxRejects {
    /// At most this many records.
    Count(u64),
    /// At most this percentage of the records. Blank lines are not counted.
    Percent(f64),
}

impl BatchCheck for MaxRejects {
    fn is_satisfied(&self, counts: Counts) -> bool {
        match *self {
            Self::Count(max_count) => counts.rejected <= max_count,
            // A single division rounds as parsing the percentage did, so that 7 in 100 is within 7%.
            Self::Percent(max_percent) => {
                counts.rejected == 0
                    || counts.rejected as f64 * 100.0 / counts.records() as f64 <= max_percent
            }
        }
    }
}

impl FromStr for MaxRejects {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = match text.strip_suffix('%') {
            Some(percent) => {
                percent.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).map(Self::Percent)
            }
            None => text.parse().ok().map(Self::Count),
        };
        parsed.ok_or("expected a count such as 10, or a percentage from 0% to 100%")
    }
}
