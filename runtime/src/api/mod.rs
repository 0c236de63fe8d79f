//! The public builders, and the Polars adapter.

mod admission;
mod c_data;
#[cfg(feature = "polars")]
pub(crate) mod polars;
mod records;
mod scanner;
mod schema;

pub use admission::Admission;
pub use records::Tables;
pub use scanner::InputScanner;

/// Reshaping between long and wide tables, without aggregating, casting or dropping a value.
///
/// Either form is read into a [`Matrix`](pivot::Matrix), which validates it, and either form is written from one.
pub mod pivot {
    #[cfg(feature = "polars")]
    pub use super::polars::{Packed, compare};
    pub use crate::commands::pivot::{Matrix, Reshape, RoundTrip, Side};
    pub use crate::error::Differences;
    pub use crate::storage::Cells;
}
