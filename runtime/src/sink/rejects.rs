//! Writes a run's rejections to `rejected.ndjson`, and the rejected records to `rejected.raw`.

use std::io::{self, Seek, Write};
use std::path::Path;

use super::{RawRecord, RejectedRecord};
use crate::storage::{FileAccess, Manifest, OutputFile, Transaction};
use crate::{Error, Result};

/// About the length of a line of `rejected.ndjson`.
const TYPICAL_LINE_BYTES: usize = 256;

/// The rejections of one chunk, ready to append.
pub(super) struct EncodedRejects {
    lines: String,
    raw_records: Vec<RawRecord>,
}

impl EncodedRejects {
    pub fn new(records: Vec<RejectedRecord>) -> Self {
        let mut lines = String::with_capacity(TYPICAL_LINE_BYTES * records.len());
        let mut raw_records = Vec::new();
        for record in records {
            record.rejection.write_json(&mut lines);
            lines.push('\n');
            if let Some(raw_record) = record.raw {
                raw_records.push(raw_record);
            }
        }
        Self { lines, raw_records }
    }
}

pub(super) struct RejectFiles {
    rejections_file: OutputFile,
    raw_file: Option<OutputFile>,
    /// Whether `raw_file` is published beside the directory.
    is_raw_external: bool,
}

impl RejectFiles {
    /// Raw records hold fields that the contract drops, so they enter the directory only if
    /// `keep_rejected` asks for that. By default, those of a stream are saved beside it.
    pub fn create(
        transaction: &mut dyn Transaction,
        directory: &Path,
        keep_rejected: Option<bool>,
        has_stream_input: bool,
    ) -> Result<Self> {
        let to_error = Error::map_write_error(directory);
        let is_raw_external = keep_rejected.is_none() && has_stream_input;
        let raw_file = if is_raw_external {
            Some(transaction.create_external_rejects()?)
        } else if keep_rejected == Some(true) {
            Some(transaction.create_file(Manifest::RAW, FileAccess::OwnerOnly).map_err(&to_error)?)
        } else {
            None
        };
        let rejections_file =
            transaction.create_file(Manifest::REJECTED, FileAccess::Default).map_err(&to_error)?;
        Ok(Self { rejections_file, raw_file, is_raw_external })
    }

    pub fn has_raw_file(&self) -> bool {
        self.raw_file.is_some()
    }

    pub fn write_rejects(&mut self, rejects: EncodedRejects) -> io::Result<()> {
        self.rejections_file.write_all(rejects.lines.as_bytes())?;
        let Some(raw_file) = &mut self.raw_file else { return Ok(()) };
        for record in rejects.raw_records {
            match record {
                RawRecord::Bytes(bytes) => raw_file.write_all(&bytes)?,
                RawRecord::File(mut file) => {
                    file.rewind()?;
                    io::copy(&mut file, raw_file)?;
                }
            }
            // The last line of an input may have no terminator, and must not merge with the next record.
            raw_file.end_line()?;
        }
        Ok(())
    }

    /// Closes the files, and lists them in `manifest`.
    pub fn finish(self, manifest: &mut Manifest) -> io::Result<()> {
        let rejected_count = manifest.counts.rejected;
        manifest.files.push(self.rejections_file.finish(rejected_count)?);
        let Some(raw_file) = self.raw_file else { return Ok(()) };
        let entry = raw_file.finish(rejected_count)?;
        if !self.is_raw_external {
            manifest.files.push(entry);
        } else if rejected_count > 0 {
            manifest.external_rejects = Some(entry);
        }
        Ok(())
    }
}
