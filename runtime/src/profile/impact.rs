//! The effect of a contract change on real records.

use serde::Serialize;

/// The records whose verdict or stored values differ between an old contract and a new one.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Impact {
    /// The number of records that were read.
    pub records: u64,
    /// Those that only the old contract accepts.
    pub newly_rejected: AffectedRecords,
    /// Those that only the new contract accepts.
    pub newly_accepted: AffectedRecords,
    /// Those that both accept, and store with different values in a field that both have.
    pub changed_values: AffectedRecords,
}

/// The records that a change affects in one way.
#[derive(Debug, Clone, Default, Serialize)]
pub struct AffectedRecords {
    /// The number of records.
    pub count: u64,
    /// The input and line of the first.
    pub first: Option<String>,
}
