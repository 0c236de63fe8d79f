use std::path::PathBuf;

use clap::{Args, ValueEnum};
use indenture::publish::{Manifest, Published};
use indenture::tooling::contracts::compile_file;
use indenture::{Contract, MaxRejects, Output};

use crate::failure::{Outcome, Result};
use crate::inputs::protect_inputs;
use crate::options::{PublishOptions, RecordOptions};
use crate::summary;
use crate::terminal::{format_count, print_json, print_stderr, print_stdout};

/// Validate records, and split them into tables and rejects
#[derive(Args)]
#[command(after_help = "Example:\n  indenture admit orders.yaml raw/ --out out --max-rejects 0.1%")]
pub struct Admit {
    /// The contract
    contract: PathBuf,
    /// Files, directories, or `-` for standard input
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// The directory to publish; without it, the run only reports
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What the accepted records are written as
    #[arg(long, value_name = "FORMAT", default_value = "parquet", requires = "out")]
    to: Format,
    /// How many rejects a passing run may have: a count, or a percentage such as 0.5%
    #[arg(long, value_name = "N|P%", default_value = "0")]
    max_rejects: MaxRejects,
    /// Save the rejected records in DIR, as rejected.raw [default: only from a pipe, as DIR.rejected.raw]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", requires = "out")]
    keep_rejected: Option<bool>,
    /// Put `ID/` before each source_file, so that rows from different runs stay apart
    #[arg(long, value_name = "ID")]
    batch: Option<String>,
    #[command(flatten)]
    publishing: PublishOptions,
    #[command(flatten)]
    records: RecordOptions,
    /// Print the manifest instead of a summary
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Parquet,
    Ndjson,
}

impl Admit {
    pub fn run(self) -> Result {
        let contract = compile_file(&self.contract)?.contract;
        let output = match self.to {
            Format::Parquet => self.publishing.compression.map(Output::Parquet),
            Format::Ndjson => Some(Output::Ndjson),
        };
        let mut admission = self.records.configure_admission(contract.admit(), &self.input)?;
        admission =
            admission.max_rejects(self.max_rejects).output(output).overwrite(self.publishing.overwrite);
        if let Some(id) = &self.batch {
            admission = admission.batch(id);
        }
        if let Some(keep) = self.keep_rejected {
            admission = admission.keep_rejected(keep);
        }
        match &self.out {
            Some(directory) => {
                let published = admission.protect_files(protect_inputs(&self.input)).publish(directory)?;
                self.print_result(&contract, &published.manifest, Some(&published))
            }
            None => self.print_result(&contract, &admission.report()?, None),
        }
    }

    fn print_result(
        &self,
        contract: &Contract,
        manifest: &Manifest,
        published: Option<&Published>,
    ) -> Result {
        let failure_reason = if !manifest.passed {
            Some(format!(
                "{}, more than --max-rejects allows.",
                format_count(manifest.counts.rejected, "reject")
            ))
        } else if published.is_some_and(|published| published.set_aside) {
            Some("nothing was accepted.".to_owned())
        } else {
            None
        };
        if self.json {
            print_json(&manifest.to_json())?;
            if let Some(note) = published.and_then(summary::describe_external_rejects) {
                print_stderr(&note);
            }
        } else {
            let verdicts = summary::format_verdicts(contract, manifest);
            let files = published.map(summary::format_published_files).unwrap_or_default();
            let conclusion = summary::format_conclusion(failure_reason.as_deref());
            print_stdout(&format!("{verdicts}{files}{conclusion}"))?;
        }
        if let Some((published, directory)) = published.zip(self.out.as_ref()) {
            summary::warn_if_redirected(published, directory);
        }
        Ok(Outcome::from_success(failure_reason.is_none()))
    }
}
