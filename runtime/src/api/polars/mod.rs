//! The Polars adapter: `DataFrame` versions of the calls that take or return Arrow tables.

mod admission;
mod ffi;
mod pivot;
mod records;
mod schema;

pub use admission::Batch;
use ffi::{export_frame, import_table};
pub use pivot::{Packed, Reshapes, compare};
pub use records::{Frames, Split};

impl From<polars::error::PolarsError> for crate::Error {
    fn from(error: polars::error::PolarsError) -> Self {
        Self::Arrow(arrow_schema::ArrowError::ExternalError(Box::new(error)))
    }
}
