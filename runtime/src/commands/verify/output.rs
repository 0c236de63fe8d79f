//! Files that are written from a published directory.

use std::io;
use std::path::Path;

use super::dataset::FileCheck;
use super::{PublishedDataset, VerificationError};
use crate::storage::{ProtectedFiles, is_device_or_pipe, resolve_output_path, write_file};
use crate::{Error, Result};

const SOURCE_ROLE: &str = "a source of the published run";

impl PublishedDataset {
    /// [`Self::restore`] to a file, which is written atomically. It refuses to replace one of
    /// the run's sources, a contract or a published file.
    pub fn restore_to_file(&self, path: impl AsRef<Path>) -> Result<Vec<VerificationError>> {
        let path = path.as_ref();
        self.check_output(path)?;
        let file_check = if is_device_or_pipe(path) { FileCheck::First } else { FileCheck::Concurrent };
        let mut value_errors = Vec::new();
        let written = write_file(path, |file| {
            value_errors = self.write_records(file, file_check).map_err(|error| match error {
                Error::Write { cause, .. } => cause,
                other => io::Error::other(other),
            })?;
            Ok(())
        });
        match written {
            Err(Error::Write { path, cause }) => {
                Err(cause.downcast().unwrap_or_else(|cause| Error::Write { path, cause }))
            }
            written => written.map(|()| value_errors),
        }
    }

    /// Refuses `output` if it is one of the run's sources, a contract or a published file.
    #[doc(hidden)]
    pub fn check_output(&self, output: &Path) -> Result<()> {
        let directory = resolve_output_path(&self.snapshot.path);
        let resolved_output = resolve_output_path(output);
        let mut protected = ProtectedFiles::default();
        protected.add_input(directory.join(crate::storage::Manifest::FILE));
        for file in &self.manifest().files {
            protected.add_input(directory.join(&file.name));
        }
        self.protect_sources(&mut protected);
        // A source that is at none of those paths is recognized by its name and its rejected records.
        for source in &self.manifest().sources {
            if Path::new(self.get_source_path(source)).file_name() == resolved_output.file_name()
                && self.has_rejects_of(source, &resolved_output)
            {
                protected.add_file(&resolved_output, SOURCE_ROLE);
            }
        }
        protected.check_output(output)
    }

    /// Adds the run's sources to `protected`. Their paths are relative to the run's working directory,
    /// which the manifest doesn't record. That is usually the current directory or an ancestor of the
    /// published directory.
    pub(crate) fn protect_sources(&self, protected: &mut ProtectedFiles) {
        let directory = resolve_output_path(&self.snapshot.path);
        for source in &self.manifest().sources {
            let source_path = Path::new(self.get_source_path(source));
            protected.add_file(source_path, SOURCE_ROLE);
            for ancestor in directory.ancestors().skip(1) {
                protected.add_file(&ancestor.join(source_path), SOURCE_ROLE);
            }
        }
    }
}
