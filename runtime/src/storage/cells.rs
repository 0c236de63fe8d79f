//! The cell counts of a pivot.

use serde::{Deserialize, Serialize};

/// The number of a wide table's cells in each state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Cells {
    /// Given, with a value.
    pub values: u64,
    /// Given, with nothing but null.
    pub nulls: u64,
    /// Not given.
    pub absent: u64,
}

impl Cells {
    /// The cells that were given, which are the long table's rows.
    pub fn given(&self) -> u64 {
        self.values + self.nulls
    }
}
