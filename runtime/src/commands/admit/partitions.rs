//! A job whose input partitions are admitted on many machines, with the verdicts of a single run.
//!
//! Only the primary key check needs communication. Each partition first hashes its keys into buckets.
//! The machine that receives a bucket finds the records whose key an earlier record has, and each
//! partition is then admitted with that list. Each step depends only on its input, so it can be retried.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::ops::Range;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::AdmitRun;
use crate::checks::RowLocation;
use crate::columnar::RowSet;
use crate::formats::Format;
pub use crate::formats::input::{
    FileVersion, is_data_file, is_internal_directory, is_table_subdirectory, refuse_table_root,
};
use crate::formats::input::{Input, ResolvedInputs, is_compressed, open_lines};
use crate::sink::ValidatedChunk;
use crate::util::decoding::DecodingReader;
use crate::util::keys::DuplicateKeyIndex;
use crate::{Error, Result};

/// A file of a job.
#[derive(Debug, Clone)]
pub struct JobFile {
    /// Its `source_file`.
    pub name: String,
    /// Its size and modification time, which every task must find unchanged.
    pub version: FileVersion,
    /// Whether it is uncompressed NDJSON in UTF-8, which can be split at any line.
    pub is_splittable: bool,
}

/// The files that a run on these `paths` would read, in order, and the paths that it would skip.
pub fn list_job_files(paths: Vec<PathBuf>, format: Option<Format>) -> Result<(Vec<JobFile>, Vec<String>)> {
    let resolved = ResolvedInputs::resolve(paths.into_iter().map(Input::Path).collect(), format)?;
    let mut files = Vec::new();
    for input in &resolved.inputs {
        let name = input.name();
        let Input::File { version: Some(version), ref path, .. } = *input else {
            return Err(Error::Usage(format!("{name} is not a regular file, so executors can't read it")));
        };
        let is_ndjson = format.or(Format::from_path(&name)).is_none_or(|format| format == Format::Ndjson);
        let is_splittable = is_ndjson && !is_compressed(&name) && is_utf8_file(path)?;
        files.push(JobFile { name, version, is_splittable });
    }
    Ok((files, resolved.skipped))
}

fn is_utf8_file(path: &Path) -> Result<bool> {
    let result = File::open(path).and_then(|file| DecodingReader::new(file, None).is_stored_as_utf8());
    result.map_err(Error::map_read_error(path.display()))
}

/// The number of line endings in the lines of `path` that start within `bytes`.
pub fn count_lines(path: &Path, bytes: &Range<u64>) -> Result<u64> {
    let count_newlines = || -> io::Result<u64> {
        let (lines, _) = open_lines(path, bytes)?;
        let mut reader = BufReader::with_capacity(1 << 18, lines);
        let mut newline_count = 0;
        while let block @ [_, ..] = reader.fill_buf()? {
            newline_count += memchr::memchr_iter(b'\n', block).count() as u64;
            let block_length = block.len();
            reader.consume(block_length);
        }
        Ok(newline_count)
    };
    count_newlines().map_err(Error::map_read_error(path.display()))
}

/// Where a record is in a job. Locations sort in input order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct JobLocation {
    partition_index: u32,
    source_index: u32,
    line: i64,
}

impl JobLocation {
    fn to_bytes(self) -> [u8; 16] {
        let indices = u128::from(self.partition_index) << 96 | u128::from(self.source_index) << 64;
        (indices | u128::from(self.line.cast_unsigned())).to_be_bytes()
    }

    fn from_bytes(bytes: &[u8; 16]) -> Self {
        let bits = u128::from_be_bytes(*bytes);
        Self { partition_index: (bits >> 96) as u32, source_index: (bits >> 64) as u32, line: bits as i64 }
    }
}

impl AdmitRun<'_> {
    /// Hashes the primary keys of this partition's valid records into `bucket_count` buckets. Each entry of
    /// a bucket is a location, the length of a key, and that key.
    pub(crate) fn partition_keys(
        mut self,
        partition_index: u32,
        bucket_count: usize,
    ) -> Result<Vec<Vec<u8>>> {
        self.checks_primary_key = false;
        let contract = self.contract;
        let mut buckets = vec![Vec::new(); bucket_count.max(1)];
        let append_keys = |chunks: Vec<ValidatedChunk>| {
            for ValidatedChunk { rows, .. } in &chunks {
                let keys = rows.encode_keys(contract);
                for (row, key) in keys.iter().enumerate() {
                    let (source_index, line) = rows.get_location(row);
                    let bucket_index = (xxh3_64(key) % buckets.len() as u64) as usize;
                    let bucket = &mut buckets[bucket_index];
                    bucket.extend(JobLocation { partition_index, source_index, line }.to_bytes());
                    bucket.extend((key.len() as u32).to_be_bytes());
                    bucket.extend_from_slice(key);
                }
            }
            Ok(())
        };
        self.run_stages(false, Ok, append_keys)?;
        Ok(buckets)
    }
}

/// Given every partition's entries for one bucket, returns each partition's records whose primary key
/// an earlier record has.
pub fn find_duplicate_rows<'a>(bucket: impl IntoIterator<Item = &'a [u8]>) -> BTreeMap<u32, Vec<u8>> {
    let mut entries: Vec<_> = bucket.into_iter().flat_map(parse_bucket_entries).collect();
    entries.sort_by_key(|&(location, _)| location);
    // A record that is listed twice is not a duplicate of itself.
    entries.dedup_by_key(|&mut (location, _)| location);
    let mut index = DuplicateKeyIndex::default();
    let mut duplicate_rows = BTreeMap::<u32, Vec<u8>>::new();
    for (location, key) in entries {
        if !index.insert_key(key) {
            duplicate_rows.entry(location.partition_index).or_default().extend(location.to_bytes());
        }
    }
    duplicate_rows
}

/// Parses one partition's results of [`find_duplicate_rows`].
pub(crate) fn parse_duplicate_rows(bytes: &[u8]) -> HashSet<RowLocation> {
    let locations = bytes.as_chunks().0.iter().map(JobLocation::from_bytes);
    locations.map(|location| (location.source_index, location.line)).collect()
}

fn parse_bucket_entries(mut bytes: &[u8]) -> impl Iterator<Item = (JobLocation, &[u8])> {
    std::iter::from_fn(move || {
        let (location, rest) = bytes.split_first_chunk()?;
        let (key_length, rest) = rest.split_first_chunk()?;
        let (key, rest) = rest.split_at_checked(u32::from_be_bytes(*key_length) as usize)?;
        bytes = rest;
        Some((JobLocation::from_bytes(location), key))
    })
}
