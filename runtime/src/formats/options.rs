//! The options that every command reads its inputs with.

use super::Format;
use crate::json::MAX_RECORD_BYTES;
use crate::model::CsvOptions;

/// How inputs are read. Start from [`ReadOptions::default`] and set the fields that differ.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format of every input. By default, each input's extension decides.
    pub format: Option<Format>,
    /// The dotted path of the array of records inside a JSON wrapper, such as `page.data`.
    pub records: Option<String>,
    /// The sheet to read in each workbook. By default it is the only one that fits.
    pub sheet: Option<String>,
    /// The options that override those of the contract's `csv` block.
    pub csv: CsvOptions,
    /// A longer record is rejected as `too_long`. The default is 64 MiB.
    pub max_record_bytes: usize,
    /// The number of threads, which does not affect the result. The default, 0, is one for each core.
    pub threads: usize,
    /// The number of input bytes that a thread decodes at a time, which does not affect any row.
    #[doc(hidden)]
    pub chunk_bytes: Option<usize>,
    /// Whether the record validator reads every CSV row, which does not affect any row. Tests compare the two.
    #[doc(hidden)]
    pub decodes_csv_by_row: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            format: None,
            records: None,
            sheet: None,
            csv: CsvOptions::default(),
            max_record_bytes: MAX_RECORD_BYTES,
            threads: 0,
            chunk_bytes: None,
            decodes_csv_by_row: false,
        }
    }
}
