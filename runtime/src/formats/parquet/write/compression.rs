//! Page compression.

use std::io::{self, Write};
use std::mem::discriminant;

use bytes::Bytes;
use parquet::basic;

use super::snappy;

/// How Parquet pages are compressed.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Default, strum::EnumMessage, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Compression {
    /// Fast, and supported by every reader.
    #[default]
    Snappy,
    /// Smaller and slower.
    Zstd,
    /// For readers that support no newer codec.
    Gzip,
    /// Like Snappy, with faster reads.
    Lz4,
    /// No compression.
    None,
}

impl Compression {
    pub(super) fn to_codec(self) -> basic::Compression {
        match self {
            Self::Snappy => basic::Compression::SNAPPY,
            Self::Zstd => basic::Compression::ZSTD(Default::default()),
            Self::Gzip => basic::Compression::GZIP(Default::default()),
            Self::Lz4 => basic::Compression::LZ4_RAW,
            Self::None => basic::Compression::UNCOMPRESSED,
        }
    }

    /// The variant that decompresses as `codec` does, at any level.
    pub(super) fn from_codec(codec: basic::Compression) -> Option<Self> {
        let is_match = |variant: &Self| discriminant(&variant.to_codec()) == discriminant(&codec);
        <Self as strum::VariantArray>::VARIANTS.iter().copied().find(is_match)
    }

    pub(super) fn compress_page(self, page: Vec<u8>) -> io::Result<Bytes> {
        if page.len() > i32::MAX as usize {
            return Err(io::Error::other("one column of a row group exceeds the page size limit of 2 GiB"));
        }
        Ok(match self {
            Self::Snappy => snappy::compress_in_blocks(&page)?.into(),
            Self::Zstd => zstd::bulk::compress(&page, zstd::DEFAULT_COMPRESSION_LEVEL)?.into(),
            Self::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
                encoder.write_all(&page)?;
                encoder.finish()?.into()
            }
            Self::Lz4 => lz4_flex::block::compress(&page).into(),
            Self::None => page.into(),
        })
    }
}
