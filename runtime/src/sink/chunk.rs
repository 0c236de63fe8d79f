//! What a sink receives.

use std::fs::File;

use crate::Rejection;
use crate::columnar::AcceptedRows;
use crate::formats::parquet::StoredColumn;

/// The records of one chunk of input, after every check.
#[derive(Debug)]
pub(crate) struct ValidatedChunk {
    /// The accepted records.
    pub rows: AcceptedRows,
    /// The rejected records, in input order.
    pub rejected: Vec<RejectedRecord>,
    /// The chunks of each input column, if `rows` are all those of a Parquet row group.
    pub stored_columns: Vec<StoredColumn>,
}

/// A rejection, with the record itself if the sink needs that.
#[derive(Debug)]
pub(crate) struct RejectedRecord {
    /// The index of the record's input among the run's sources.
    pub source_index: u32,
    pub rejection: Rejection,
    pub raw: Option<RawRecord>,
}

/// A rejected record as it was read.
#[derive(Debug)]
pub(crate) enum RawRecord {
    Bytes(Box<[u8]>),
    /// A temporary file that holds a record longer than `max_record_bytes`.
    File(File),
}
