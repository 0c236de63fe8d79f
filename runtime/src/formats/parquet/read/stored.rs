//! The bytes of column chunks that have been decoded, which a writer may copy in place of encoding them again.

use std::sync::{Arc, Mutex};

use arrow_schema::{DataType, TimeUnit};
use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::file::metadata::ColumnChunkMetaData;

use crate::util::parallel::lock;

/// The chunks of one column of a row group, nested as its arrays are.
#[derive(Debug, Clone)]
pub(crate) enum StoredColumn {
    /// It was not read, or its arrays don't hold the stored values themselves.
    Unavailable,
    Leaf(Box<StoredChunk>),
    Struct(Vec<StoredColumn>),
    List(Box<StoredColumn>),
}

impl StoredColumn {
    /// Takes the chunks of a column that is decoded as `data_type` from `leaves`, which has an item for each leaf.
    pub(super) fn new(data_type: &DataType, leaves: &mut dyn Iterator<Item = Option<StoredChunk>>) -> Self {
        match data_type {
            DataType::Struct(members) => {
                Self::Struct(members.iter().map(|member| Self::new(member.data_type(), leaves)).collect())
            }
            DataType::LargeList(item) => Self::List(Box::new(Self::new(item.data_type(), leaves))),
            DataType::Map(entry, _) => {
                Self::new(entry.data_type(), leaves);
                Self::Unavailable
            }
            _ => match leaves.next().flatten() {
                Some(chunk) if is_decoded_verbatim(data_type) => Self::Leaf(Box::new(chunk)),
                _ => Self::Unavailable,
            },
        }
    }
}

/// Whether decoding and normalization leave the stored numbers or bytes as they are. The decoder truncates
/// an integer that is too large for 8 or 16 bits.
fn is_decoded_verbatim(data_type: &DataType) -> bool {
    use DataType::*;
    match data_type {
        Boolean | Int32 | Int64 | UInt32 | UInt64 | Float32 | Float64 | Utf8View | BinaryView | Date32 => {
            true
        }
        Dictionary(..) | Time64(TimeUnit::Nanosecond) => true,
        Timestamp(unit, _) | Duration(unit) => *unit != TimeUnit::Second,
        Decimal128(_, scale) => *scale >= 0,
        _ => false,
    }
}

/// The pages of one leaf column in one row group.
#[derive(Debug, Clone)]
pub(crate) struct StoredChunk {
    pub(in crate::formats::parquet) bytes: Bytes,
    /// The offset of `bytes` in its file.
    pub(in crate::formats::parquet) file_offset: u64,
    pub(in crate::formats::parquet) metadata: ColumnChunkMetaData,
    /// Shared with the page reader, because the pages may not be what `metadata` declares.
    summary: Arc<Mutex<PageSummary>>,
}

#[derive(Debug, Default)]
struct PageSummary {
    entry_count: u64,
    has_foreign_page: bool,
}

impl StoredChunk {
    pub(super) fn new(bytes: Bytes, file_offset: u64, metadata: &ColumnChunkMetaData) -> Self {
        Self { bytes, file_offset, metadata: metadata.clone(), summary: Arc::default() }
    }

    /// Records a page that is being decoded.
    pub(super) fn add_page(&self, page: &Page, was_padded: bool) {
        let mut summary = lock(&self.summary);
        let is_repeated = self.metadata.column_descr().max_rep_level() > 0;
        let is_familiar = match *page {
            Page::DictionaryPage { .. } => true,
            Page::DataPage { num_values, encoding, def_level_encoding, rep_level_encoding, .. } => {
                summary.entry_count += u64::from(num_values);
                matches!(encoding, Encoding::PLAIN | Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY)
                    && def_level_encoding == Encoding::RLE
                    && (rep_level_encoding == Encoding::RLE || !is_repeated)
            }
            Page::DataPageV2 { .. } => false,
        };
        summary.has_foreign_page |= was_padded || !is_familiar;
    }

    /// Whether its pages have only the layouts that the writer uses, and the entries that the footer declares.
    pub(in crate::formats::parquet) fn has_portable_pages(&self) -> bool {
        let summary = lock(&self.summary);
        !summary.has_foreign_page && summary.entry_count == self.metadata.num_values().cast_unsigned()
    }
}
