use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::changes::{self, Comparison, Side};
use crate::failure::{Failure, Outcome, Result};
use crate::options::RecordOptions;
use crate::terminal::{print_bytes, print_json, print_stdout};

/// Compare two versions of a contract: what breaks, and the version bump that is required
#[derive(Args)]
#[command(after_help = "Examples:\n  indenture diff old.yaml new.yaml --data raw/\n  \
    indenture diff contracts --against origin/main --format github")]
pub struct Diff {
    /// The old contract or directory, or with --against, the one as it is now
    #[arg(value_name = "OLD|PATH")]
    first: PathBuf,
    /// The new contract or directory
    #[arg(required_unless_present = "against")]
    new: Option<PathBuf>,
    /// The git branch, tag or commit that has the old contracts
    #[arg(long, value_name = "GIT_REF", conflicts_with = "new")]
    against: Option<String>,
    /// Also count the records here whose verdict or stored values change; repeatable
    #[arg(long, value_name = "INPUT")]
    data: Vec<PathBuf>,
    /// Allow the deletion of contracts, which have no version left to raise
    #[arg(long)]
    allow_deleted: bool,
    /// How to print the result
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    records: RecordOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// A comment for a pull request
    Markdown,
}

impl Diff {
    pub fn run(self) -> Result {
        let old = match &self.against {
            Some(git_ref) => Side::read_from_git(&self.first, git_ref)?,
            None => Side::read_from_disk(&self.first, "old", false)?,
        };
        let new =
            Side::read_from_disk(self.new.as_ref().unwrap_or(&self.first), "new", self.against.is_some())?;
        let mut comparisons = changes::compare_sides(&old, &new, self.allow_deleted)?;
        if !self.data.is_empty() {
            self.measure_impact(&mut comparisons)?;
        }
        let format = if self.json { Format::Json } else { self.format };
        match format {
            Format::Text => print_stdout(&changes::format_text(&comparisons))?,
            Format::Json => print_json(&changes::format_json(&comparisons))?,
            Format::Github => print_bytes(changes::format_github(&comparisons))?,
            Format::Markdown => print_bytes(changes::format_markdown(&comparisons))?,
        }
        Ok(Outcome::from_success(comparisons.iter().all(|comparison| comparison.passed)))
    }

    fn measure_impact(&self, comparisons: &mut [Comparison<'_>]) -> Result<()> {
        let [Comparison { old: Some(old), new: Some(new), impact, .. }] = comparisons else {
            let message = "--data needs one contract that is on both sides; name its file";
            return Err(Failure::Message(message.to_owned()));
        };
        *impact =
            Some(self.records.create_scanner(&self.data)?.measure_impact(&old.contract, &new.contract)?);
        Ok(())
    }
}
