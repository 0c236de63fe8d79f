//! The Parquet format.

mod read;
mod write;

pub(crate) use read::{ParquetReader, RowGroupStream, StoredColumn};
pub use write::Compression;
pub(crate) use write::{CopiedChunk, ParquetWriter, RowGroup, RowGroupEncoder};
