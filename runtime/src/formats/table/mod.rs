//! Whole tables of scalars, read from any format and written to any typed one.

mod cursor;
mod published;
mod slices;
mod source;
mod typed;
mod write;

pub(crate) use cursor::{TableCursor, TableRows};
pub(crate) use slices::TableSlice;
pub(super) use slices::TypedSource;
pub use source::TableSource;
pub(crate) use source::{OpenedTable, TextTable};
pub(crate) use typed::TypedTable;
pub(super) use typed::catch_decoder_panic;
pub use typed::is_reading_table;
pub(crate) use write::{write_parquet, write_table};
