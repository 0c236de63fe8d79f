//! `manifest.json`: the files of a published directory, and the run that produced them.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Cells, LocalStorage, Storage};
use crate::json::Document;
use crate::{Code, Contract, CsvOptions, Error, Result};

/// What a run read, decided and wrote.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The version of the directory's layout.
    pub format: u32,
    /// Whether the rejects were within the limit.
    pub passed: bool,
    /// Every record and blank line is in exactly one of these.
    pub counts: Counts,
    /// The cell counts of a packed pivot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cells: Option<Cells>,
    /// How many fields `unknown: drop` left out of accepted records.
    pub dropped_keys: u64,
    /// The paths of the fields or columns that `unknown: drop` matched: the first thousand in sort order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dropped_paths: Vec<String>,
    /// The columns of typed input that were left out because they only locate its rows, such as `source_line`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored_columns: Vec<String>,
    /// The rejected records by their first violation, the most frequent first.
    pub rejections: Vec<RejectionCount>,
    /// The batch identifier, which precedes each input's path in its name, followed by a slash.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<String>,
    /// The dotted path of the array of records in the inputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub records: Option<String>,
    /// The options with which the run overrode the contract's `csv` block.
    #[serde(default, skip_serializing_if = "CsvOptions::is_empty")]
    pub csv: CsvOptions,
    /// The inputs, in order.
    pub sources: Vec<SourceEntry>,
    /// The files and subdirectories of input directories that were not read. A directory ends in `/`.
    pub skipped: Vec<String>,
    /// The directory's other files.
    pub files: Vec<FileEntry>,
    /// The rejected records of piped input, which are beside the directory as `<directory>.rejected.raw`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub external_rejects: Option<FileEntry>,
    /// The contract's fingerprint.
    pub fingerprint: String,
    /// The resolved contract, in the contract language.
    pub contract: Document,
}

/// The number of lines with each verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Counts {
    /// Records in the tables.
    pub accepted: u64,
    /// Records in quarantine.
    pub rejected: u64,
    /// Lines with no record.
    pub blank: u64,
}

impl Counts {
    /// The number of records, accepted or not.
    pub fn records(&self) -> u64 {
        self.accepted + self.rejected
    }
}

/// The records that were rejected for one reason.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RejectionCount {
    /// The rule that they broke first.
    pub code: Code,
    /// The path, without list indices: `items[].qty`. `*` stands for all paths past the first thousand.
    pub path: String,
    /// The number of records.
    pub count: u64,
    /// The first record's input.
    pub source: String,
    /// The first record's line.
    pub line: u64,
    /// The first record's message.
    pub message: String,
}

/// One input.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceEntry {
    /// Its `source_file`.
    pub name: String,
    /// The format in which it was read.
    pub format: String,
    /// How many lines it had, or for an array, a typed table or a pivot's table, how many records.
    pub lines: u64,
    /// A CSV file's header, without which its rows in `rejected.raw` can't be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    /// The sheet that was read, if it is a workbook.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
}

impl SourceEntry {
    /// Whether it was read as CSV, with or without a header.
    pub fn is_csv(&self) -> bool {
        self.format == "csv"
    }
}

/// One published file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileEntry {
    /// Its name in the directory.
    pub name: String,
    /// Its rows or records.
    pub rows: u64,
    /// Its size in bytes.
    pub bytes: u64,
    /// Its SHA-256, in hex.
    pub sha256: String,
}

impl Manifest {
    /// The layout that this release writes.
    pub const FORMAT: u32 = 1;
    /// The manifest's own file.
    pub const FILE: &str = "manifest.json";
    /// The file of rejections.
    pub const REJECTED: &str = "rejected.ndjson";
    /// The file of the rejected records themselves.
    pub const RAW: &str = "rejected.raw";
    /// The file of accepted records, where they are not written as tables.
    pub const ACCEPTED: &str = "accepted.ndjson";
    /// What a run that did not pass appends to the name of each file of accepted records.
    pub const FAILED_SUFFIX: &str = ".failed";

    pub(crate) fn new(contract: &Contract) -> Self {
        Self {
            format: Self::FORMAT,
            passed: true,
            counts: Counts::default(),
            cells: None,
            dropped_keys: 0,
            dropped_paths: Vec::new(),
            ignored_columns: Vec::new(),
            rejections: Vec::new(),
            batch: None,
            records: None,
            csv: CsvOptions::default(),
            sources: Vec::new(),
            skipped: Vec::new(),
            files: Vec::new(),
            external_rejects: None,
            fingerprint: contract.fingerprint(),
            contract: contract.to_document(),
        }
    }

    /// Reads a published directory's manifest.
    pub fn read(directory: impl AsRef<Path>) -> Result<Self> {
        let path = directory.as_ref().join(Self::FILE);
        let file = LocalStorage.open_file(&path);
        file.and_then(|file| Self::parse(&file)).map_err(Error::map_read_error(path.display()))
    }

    pub(super) fn parse(file: &File) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let text = io::read_to_string(file)?;
        match serde_json::from_str(&text)? {
            Version { format: Self::FORMAT } => Ok(serde_json::from_str(&text)?),
            Version { format } => {
                Err(io::Error::other(format!("it has format {format}, which this release doesn't know")))
            }
        }
    }

    /// The entry of the file `name`, such as `orders.parquet`, which a failed run lists as `orders.parquet.failed`.
    pub fn find_file(&self, name: &str) -> Option<&FileEntry> {
        let exact = self.files.iter().find(|file| file.name == name);
        let is_failed_name = |file: &&FileEntry| file.name.strip_suffix(Self::FAILED_SUFFIX) == Some(name);
        exact.or_else(|| self.files.iter().find(is_failed_name).filter(|_| !self.passed))
    }

    /// The name of the Parquet file that holds the table `table_name`.
    pub(crate) fn format_table_file_name(table_name: &str) -> String {
        format!("{table_name}.parquet")
    }

    pub(super) fn get_external_rejects_path(directory: &Path) -> PathBuf {
        directory.with_added_extension(Self::RAW)
    }

    /// The text of `manifest.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string, and every number is valid") + "\n"
    }
}
