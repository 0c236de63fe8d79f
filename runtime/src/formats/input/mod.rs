//! Lists the inputs of a run and opens their bytes, whatever their format.

mod listing;
mod partition;
mod source;
mod table_roots;
mod version;

pub(crate) use listing::ResolvedInputs;
pub use listing::is_data_file;
pub(crate) use partition::Partition;
pub(super) use source::{ByteStream, get_extension};
pub(crate) use source::{Input, LineRange, is_compressed, open_lines, strip_compression_extension};
pub use table_roots::{is_internal_directory, is_table_subdirectory, refuse_table_root};
pub(crate) use version::VersionGuard;
pub use version::{FileVersion, GuardedReader};
