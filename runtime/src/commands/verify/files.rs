//! Checks the files of a published directory against its manifest.

use std::io::BufRead;

use super::dataset::fail_on_errors;
use super::{PublishedDataset, VerificationError};
use crate::storage::Manifest;
use crate::{Error, Result};

impl PublishedDataset {
    pub(super) fn holds_ndjson(&self) -> bool {
        self.get_listed_row_count(Manifest::ACCEPTED).is_some()
    }

    /// The row count that the manifest gives for `file_name`, if it lists that file.
    pub(super) fn get_listed_row_count(&self, file_name: &str) -> Option<u64> {
        self.manifest().find_file(file_name).map(|file| file.rows)
    }

    /// Describes each listed file that is missing or has changed.
    #[doc(hidden)]
    pub fn find_damaged_files(&self) -> Result<Vec<String>> {
        self.snapshot.find_damage(|_| true)
    }

    /// Checks only that the files are those that were published.
    #[doc(hidden)]
    pub fn check_files(&self) -> Result<()> {
        let mut errors = self.list_manifest_errors();
        for damage in self.find_damaged_files()? {
            errors.push(VerificationError::new("file", damage));
        }
        // A consumer that reads every table in the directory would read these too.
        for name in &self.snapshot.unlisted_names {
            errors.push(VerificationError::new("file", format!("{name} is not in the manifest")));
        }
        fail_on_errors(errors)?;
        if self.contract.pivot().is_some() { Ok(()) } else { self.check_reject_counts() }
    }

    fn list_manifest_errors(&self) -> Vec<VerificationError> {
        let mut errors = Vec::new();
        if self.contract.fingerprint() != self.manifest().fingerprint {
            errors.push(VerificationError::new(
                "manifest",
                "the manifest's contract doesn't have its fingerprint",
            ));
        }
        let mut required_names = Vec::new();
        if !self.holds_ndjson() {
            let tables = self.contract.tables().iter();
            required_names.extend(tables.map(|table| Manifest::format_table_file_name(&table.name)));
        }
        if self.contract.pivot().is_none() {
            required_names.push(Manifest::REJECTED.to_owned());
        }
        for name in required_names {
            if self.get_listed_row_count(&name).is_none() {
                errors.push(VerificationError::new("manifest", format!("the manifest doesn't list {name}")));
            }
        }
        errors
    }

    fn check_reject_counts(&self) -> Result<()> {
        let name = Manifest::REJECTED;
        let mut line_count = 0;
        let mut reader = self.snapshot.read_file(name).map_err(Error::map_read_error(name))?;
        while reader.skip_until(b'\n').map_err(Error::map_read_error(name))? > 0 {
            line_count += 1;
        }
        let manifest = self.manifest();
        let reason_total = manifest.rejections.iter().map(|reason| reason.count).fold(0, u64::saturating_add);
        if manifest.counts.rejected != line_count
            || reason_total != line_count
            || self.get_listed_row_count(name) != Some(line_count)
        {
            let message = format!("{name} has {line_count} lines, and the manifest counts otherwise");
            return Err(VerificationError::new("count", message).into());
        }
        Ok(())
    }
}
