//! A published directory, and the two operations that replay it.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::replay::ReplayOutput;
use crate::commands::pivot::Matrix;
use crate::storage::{Manifest, Snapshot};
use crate::util::parallel::run_in_pool;
use crate::util::parameter::Parameter;
use crate::{Contract, Error, Result, VerificationError};

/// The most verification errors that are reported.
pub(super) const MAX_ERRORS: usize = 20;

/// Fails with the first few of `errors`, if there are any.
pub(super) fn fail_on_errors(errors: impl IntoIterator<Item = VerificationError>) -> Result<()> {
    let errors: Vec<_> = errors.into_iter().take(MAX_ERRORS).collect();
    if errors.is_empty() { Ok(()) } else { Err(Error::Verification(errors)) }
}

/// When the hashes of the files are checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileCheck {
    /// Before any record is written, because the output can't be discarded.
    First,
    /// While the records are checked.
    Concurrent,
}

/// A published directory, with the contract that its manifest holds. It keeps reading the run that it
/// was opened on, even if another replaces it.
#[derive(Debug, Clone)]
pub struct PublishedDataset {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(super) contract: Contract,
    threads: usize,
}

impl PublishedDataset {
    /// `contract` is the manifest's, compiled. `indenture::open` does that.
    #[doc(hidden)]
    pub fn new(snapshot: Snapshot, contract: Contract) -> Self {
        Self { snapshot: Arc::new(snapshot), contract, threads: 0 }
    }

    /// The number of threads. The default, 0, is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Its manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.snapshot.manifest
    }

    /// The contract that it was published with.
    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    /// Checks hashes, schemas, counts, every rule, unique primary keys, and each detail row's parent.
    /// A failure is [`Error::Verification`]. So is a run that did not pass, with the code `failed`.
    pub fn verify(&self) -> Result<()> {
        let output = ReplayOutput { report_errors: &mut fail_on_errors, write_records: None };
        self.replay_records(output, FileCheck::Concurrent)?;
        let manifest = self.manifest();
        if manifest.passed {
            return Ok(());
        }
        let message = format!(
            "the files are intact, but the run did not pass: it rejected {} of {} records, more than {} allowed",
            manifest.counts.rejected,
            manifest.counts.records(),
            Parameter::MaxRejects
        );
        Err(VerificationError::new("failed", message).into())
    }

    /// Writes the accepted records as NDJSON. Admitting them gives the same tables.
    ///
    /// A damaged file is [`Error::Verification`]. A stored value that breaks a rule, as one can after the
    /// rule is corrected, is written like any other, and the result lists the first 20 such errors.
    pub fn restore(&self, mut output: impl Write + Send) -> Result<Vec<VerificationError>> {
        self.write_records(&mut output, FileCheck::First)
    }

    pub(super) fn write_records(
        &self,
        output: &mut (dyn Write + Send),
        file_check: FileCheck,
    ) -> Result<Vec<VerificationError>> {
        if self.contract.pivot().is_some() {
            let path = self.snapshot.path.display();
            return Err(Error::Usage(format!("{path} is a packed pivot, which `unpack` gives back")));
        }
        let to_write_error = Error::map_write_error("the records".as_ref());
        let mut value_errors = Vec::new();
        let replay_output = ReplayOutput {
            report_errors: &mut |errors| {
                value_errors.extend(errors);
                value_errors.truncate(MAX_ERRORS);
                Ok(())
            },
            write_records: Some(&mut |json| output.write_all(json.as_bytes()).map_err(&to_write_error)),
        };
        self.replay_records(replay_output, file_check)?;
        output.flush().map_err(&to_write_error)?;
        Ok(value_errors)
    }

    fn replay_records(&self, output: ReplayOutput<'_>, file_check: FileCheck) -> Result<()> {
        let replay = |output: ReplayOutput<'_>| match self.contract.pivot() {
            Some(_) => self.check_pivot(),
            None if self.holds_ndjson() => self.replay_lines(output),
            None => self.replay_tables(output),
        };
        let result = run_in_pool(self.threads, || {
            // A pivot is read whole, so a damaged one could take any amount of memory before it is stopped.
            if file_check == FileCheck::First || self.contract.pivot().is_some() {
                return self.check_files().and_then(|()| replay(output));
            }
            let has_damage = AtomicBool::new(false);
            let report_errors = &mut |errors| {
                if has_damage.load(Ordering::Relaxed) {
                    // This only stops the replay. The errors of the files are returned instead.
                    return Err(Error::Verification(Vec::new()));
                }
                (output.report_errors)(errors)
            };
            let (files_result, replay_result) = rayon::join(
                || self.check_files().inspect_err(|_| has_damage.store(true, Ordering::Relaxed)),
                || {
                    replay(ReplayOutput {
                        report_errors,
                        write_records: output.write_records.map(|write| write as _),
                    })
                },
            );
            // A changed file explains whatever the replay found in it.
            files_result.and(replay_result)
        })?;
        // Every file has been read to its end by now, so one that can't be decoded is damaged.
        result.map_err(|error| match error {
            Error::Refused(refusal) => {
                VerificationError::new(refusal.code.as_str(), refusal.to_string()).into()
            }
            Error::Read { .. } | Error::Arrow(_) => VerificationError::new("file", error.to_string()).into(),
            other => other,
        })
    }

    pub(super) fn read_matrix(&self) -> Result<Matrix<'_>> {
        self.contract.reshape()?.max_cells(u64::MAX).read_packed(self)
    }

    fn check_pivot(&self) -> Result<()> {
        let matrix = self.read_matrix()?;
        let cells = matrix.cells();
        let manifest = self.manifest();
        if Some(cells) == manifest.cells
            && cells.given() == manifest.counts.accepted
            && manifest.files.iter().all(|file| file.rows == matrix.rows() as u64)
        {
            return Ok(());
        }
        Err(VerificationError::new(
            "count",
            "the matrices' rows and cells are not as the manifest counts them",
        )
        .into())
    }
}
