//! Refusals: the reasons that an entire table is not accepted.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Code, Violation};

/// A refusal lists at most this many row numbers.
const MAX_LISTED_ROWS: usize = 5;

/// The kind of a refusal. Where several apply, the first in this order is reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum RefusalCode {
    /// The columns' names, order or types are not the contract's.
    Schema,
    /// The table has no rows.
    EmptyInput,
    /// The wide table would have too many cells.
    TooLarge,
    /// Null in an index column or a metric's name.
    NullKey,
    /// The same cell, or the same wide row, twice.
    DuplicateKey,
    /// A metric that the contract doesn't list.
    UnknownMetric,
    /// The value and presence matrices do not match.
    MaskIds,
    /// Null in the presence matrix.
    NullMask,
    /// A wide row with no cell present.
    EmptyRow,
    /// A value in a cell that is marked absent.
    HiddenValue,
    /// A cell breaks its field's rules.
    Violation(Code),
}

impl RefusalCode {
    /// Its index in the order of refusals. All violations share the last index.
    pub fn rank(self) -> u8 {
        match self {
            Self::Schema => 0,
            Self::EmptyInput => 1,
            Self::TooLarge => 2,
            Self::NullKey => 3,
            Self::DuplicateKey => 4,
            Self::UnknownMetric => 5,
            Self::MaskIds => 6,
            Self::NullMask => 7,
            Self::EmptyRow => 8,
            Self::HiddenValue => 9,
            Self::Violation(_) => 10,
        }
    }

    /// The code as it appears in messages and in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Schema => "schema",
            Self::EmptyInput => "empty_input",
            Self::TooLarge => "too_large",
            Self::NullKey => "null_key",
            Self::DuplicateKey => "duplicate_key",
            Self::UnknownMetric => "unknown_metric",
            Self::MaskIds => "mask_ids",
            Self::NullMask => "null_mask",
            Self::EmptyRow => "empty_row",
            Self::HiddenValue => "hidden_value",
            Self::Violation(code) => code.as_str(),
        }
    }
}

impl fmt::Display for RefusalCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

/// The reason that a table does not satisfy its contract.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    /// The kind of problem.
    pub code: RefusalCode,
    /// A description of its first occurrence.
    pub message: String,
    /// The number of occurrences, or 0 if the problem is not in any row.
    pub count: u64,
    /// The first few rows that have it, from 1. For a text file they are line numbers.
    pub rows: Vec<u64>,
}

impl Refusal {
    /// A refusal that is not about any row.
    pub fn for_table(code: RefusalCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), count: 0, rows: Vec::new() }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rows.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
        let plural = if self.rows.len() == 1 { "" } else { "s" };
        match self.count {
            0 => write!(formatter, "{}", self.message),
            1 => write!(formatter, "{} (1 time, at row {rows})", self.message),
            count => write!(formatter, "{} ({count} times, first at row{plural} {rows})", self.message),
        }
    }
}

impl std::error::Error for Refusal {}

/// Accumulates refusals by code. The result does not depend on the order of calls or merges.
#[derive(Debug, Default)]
pub(crate) struct RefusalCollector(BTreeMap<RefusalCode, Refusal>);

impl RefusalCollector {
    /// Records an occurrence. `build_message` is called only if `row` is the earliest for `code`.
    #[cold]
    pub fn record(&mut self, code: RefusalCode, row: u64, build_message: impl FnOnce() -> String) {
        let refusal = self.0.entry(code).or_insert_with(|| Refusal::for_table(code, ""));
        refusal.count += 1;
        if let Err(index @ ..MAX_LISTED_ROWS) = refusal.rows.binary_search(&row) {
            refusal.rows.insert(index, row);
            refusal.rows.truncate(MAX_LISTED_ROWS);
            if index == 0 {
                refusal.message = build_message();
            }
        }
    }

    /// Records a violation.
    pub fn record_violation(&mut self, violation: &Violation, row: u64) {
        self.record(RefusalCode::Violation(violation.code), row, || match violation.path.as_str() {
            "" => violation.message.to_string(),
            path => format!("{path}: {}", violation.message),
        });
    }

    /// Records a refusal that is not about any row.
    pub fn add_table_refusal(&mut self, refusal: Refusal) {
        self.0.insert(refusal.code, refusal);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn merge(&mut self, other: Self) {
        for (code, refusal) in other.0 {
            for &row in &refusal.rows {
                self.record(code, row, || refusal.message.clone());
            }
            let unlisted_count = refusal.count - refusal.rows.len() as u64;
            self.0.entry(code).and_modify(|merged| merged.count += unlisted_count);
        }
    }

    /// Fails with the first refusal, if any: by code, and among violations by row.
    pub fn into_result(self) -> Result<(), Refusal> {
        let rank = |refusal: &Refusal| (refusal.code.rank(), refusal.rows.first().copied());
        self.0.into_values().min_by_key(rank).map_or(Ok(()), Err)
    }
}
