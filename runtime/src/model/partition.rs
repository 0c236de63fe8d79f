//! Field values that come from the path of an input file.

use crate::Violation;

/// A field that a `key=value` directory supplies to every record of a file.
#[derive(Debug, Clone)]
pub(crate) struct PartitionField {
    /// The field's index in the record.
    pub index: usize,
    pub value: PartitionValue,
}

/// A directory's value, converted for its field.
#[derive(Debug, Clone)]
#[cfg_attr(not(feature = "io"), expect(dead_code, reason = "only input files have partitions"))]
pub(crate) enum PartitionValue {
    /// A string that satisfies the field's constraints.
    String(String),
    /// Any other value that satisfies them. The directory name has it as JSON text.
    Json(String),
    /// Null, for a field that is not nullable but is optional or has a default.
    Absent,
    /// A value that the field does not accept, which rejects every record.
    Invalid(Violation),
}
