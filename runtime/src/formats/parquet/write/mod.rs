//! Writes Parquet files. Row groups are encoded on any thread and appended in order.
//!
//! The `parquet` crate supplies the schema, the page headers and the footer. The pages are filled here,
//! directly from sparse columns, which saves the conversion to Arrow arrays.

mod compression;
mod copy;
mod dictionary;
mod file;
mod levels;
mod pages;
mod rle;
mod row_group;
mod schema;
mod snappy;
mod statistics;
mod strings;

pub use compression::Compression;
pub(crate) use copy::CopiedChunk;
pub(crate) use file::ParquetWriter;
pub(crate) use row_group::{RowGroup, RowGroupEncoder};
