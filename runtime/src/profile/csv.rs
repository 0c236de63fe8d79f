//! What the CSV files of an input have in common.

use std::collections::BTreeSet;

use crate::model::CsvOptions;

/// The options that CSV files were read with, and the rows that call for others.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CsvProfile {
    /// The options that were given or detected.
    pub options: CsvOptions,
    /// The options that were detected. Any that was given takes precedence.
    pub detected: CsvOptions,
    /// The delimiter of each file.
    pub delimiters: BTreeSet<char>,
    /// Whether a row had only separators. Such rows are not among the records.
    pub has_empty_row: bool,
    /// Whether a row had blank strings, and nothing else, in its cells. Such rows are not among the records.
    pub has_whitespace_row: bool,
    /// Whether an unquoted cell was `\N`, which is null only with an `escape`.
    pub has_unread_null_marker: bool,
}

impl CsvProfile {
    /// Adds the files of `later`, which were read with the same options.
    pub(super) fn merge(&mut self, later: Self) {
        self.delimiters.extend(later.delimiters);
        self.has_empty_row |= later.has_empty_row;
        self.has_whitespace_row |= later.has_whitespace_row;
        self.has_unread_null_marker |= later.has_unread_null_marker;
    }
}
