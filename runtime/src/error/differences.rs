//! The result of comparing two tables that are not equal.

use std::fmt;

/// How two tables differ.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Differences {
    /// The number of differences.
    pub count: usize,
    /// Descriptions of the first few. Rows count from 1.
    pub first: Vec<String>,
    /// The first row in which a cell differs, from 0.
    pub first_row: Option<usize>,
}

impl fmt::Display for Differences {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.count == 1 { "" } else { "s" };
        write!(formatter, "{} difference{plural}: {}", self.count, self.first.join("; "))
    }
}

impl std::error::Error for Differences {}
