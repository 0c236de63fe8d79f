//! Input and output formats.
//!
//! Each input format is a [`RecordSource`], which fills [`Chunk`]s with complete records. To add a
//! format, add its directory, its [`Format`] variant, and its arm in `source::open_source`.

pub(crate) mod arrow;
mod byte_range;
mod chunk;
mod chunk_reader;
pub(crate) mod csv;
mod format;
pub(crate) mod input;
mod json;
mod library_error;
mod ndjson;
mod options;
pub(crate) mod parquet;
mod source;
mod syntax;
pub(crate) mod table;
mod text;
pub(crate) mod workbook;

pub(crate) use chunk::{Chunk, FatalError, OversizeRecord, RecordSpan, Segment};
pub(crate) use chunk_reader::{ChunkReader, ReadContext};
pub use format::Format;
pub use options::ReadOptions;
use source::{RecordSource, SourceContext, SourceState};
pub(crate) use syntax::RecordSyntax;
