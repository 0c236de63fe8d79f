//! The formats of input, and the extensions that name them.

use std::path::Path;

use strum::{EnumMessage, VariantArray};

use super::input::{get_extension, strip_compression_extension};

/// The format of an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumMessage, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// One JSON object on each line.
    Ndjson,
    /// An array of records, pretty-printed or concatenated records, or NDJSON.
    Json,
    /// Rows under a header, with `,`, `;` or a tab between cells.
    #[strum(serialize = "csv", serialize = "tsv")]
    Csv,
    /// A Parquet file.
    Parquet,
    /// Arrow IPC data, in the file format or the stream format.
    Arrow,
    /// One sheet of an Excel workbook.
    #[strum(serialize = "xlsx", serialize = "xls")]
    Excel,
}

impl Format {
    /// The file extensions of each format: its names, and their aliases.
    pub(crate) fn list_extensions() -> impl Iterator<Item = (&'static str, Self)> {
        let names = Self::VARIANTS
            .iter()
            .flat_map(|&format| format.get_serializations().iter().map(move |&name| (name, format)));
        names.chain([
            ("jsonl", Self::Ndjson),
            ("feather", Self::Arrow),
            ("ipc", Self::Arrow),
            ("arrows", Self::Arrow),
            ("xlsm", Self::Excel),
        ])
    }

    /// The format that a file's extension names, before any `.gz` or `.zst`.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = get_extension(&strip_compression_extension(path));
        Self::list_extensions().find(|(known, _)| *known == extension).map(|(_, format)| format)
    }

    /// Its canonical name, which a manifest records.
    pub(crate) fn name(self) -> &'static str {
        self.get_serializations()[0]
    }

    /// Whether a header row names its columns, so that every record has the same ones.
    pub(crate) fn has_header_row(self) -> bool {
        matches!(self, Self::Csv | Self::Excel)
    }

    /// Whether its columns have types.
    pub(crate) fn is_typed(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow)
    }
}
