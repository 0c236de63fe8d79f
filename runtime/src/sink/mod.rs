//! Where a scan's rows and rejections go: a published directory, or memory.

mod chunk;
mod directory;
mod memory;
mod rejects;
mod row_groups;

pub(crate) use chunk::{RawRecord, RejectedRecord, ValidatedChunk};
pub use directory::Output;
pub(crate) use directory::{DirectoryOptions, DirectorySink};
pub use memory::AdmittedTables;
pub(crate) use memory::{MemorySink, StreamSink};

use crate::Result;
use crate::storage::Manifest;

/// The last stage of a scan. It receives groups of consecutive chunks, one group for each row group.
pub(crate) trait TableSink: Send {
    /// A group that is ready to write.
    type Encoded: Send;
    /// The result of a complete run.
    type Output;

    /// Whether the sink reads [`RejectedRecord::raw`]. If not, the scan does not copy rejected records.
    fn needs_raw_records(&self) -> bool {
        false
    }

    /// The function that encodes a group. It does not borrow the sink, so it can run on any
    /// thread while an earlier group is being written.
    fn create_encoder(
        &self,
    ) -> impl Fn(Vec<ValidatedChunk>) -> Result<Self::Encoded> + Send + Sync + use<Self>;

    /// Appends a group. Groups arrive in input order.
    fn write_group(&mut self, group: Self::Encoded) -> Result<()>;

    /// Completes the output, which `manifest` describes apart from its files. A sink that is
    /// dropped before this publishes nothing.
    fn finish(self, manifest: Manifest) -> Result<Self::Output>;
}
