use std::path::PathBuf;

use clap::Args;
use indenture::tooling::contracts::{Compiled, Proposal, compile_file};
use indenture::tooling::profile::{self, Change, SuggestedFix};

use crate::failure::{Outcome, Result};
use crate::options::RecordOptions;
use crate::summary;
use crate::terminal::Align::{Left, Right};
use crate::terminal::{
    BOLD, DIM, PLAIN, SUCCESS, WARNING, format_count, format_grid, format_number, format_percentage,
    paint_text, print_bytes, print_json_value, print_stderr, print_stdout,
};

/// Report how the data differs from a contract
#[derive(Args)]
#[command(after_help = "Example:\n  indenture drift orders.yaml raw/ --propose | diff orders.yaml -")]
pub struct Drift {
    /// The contract, which is never edited
    contract: PathBuf,
    /// Files, directories, or `-` for standard input
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// Print the contract with the edits that admit the safe changes
    #[arg(long)]
    propose: bool,
    #[command(flatten)]
    records: RecordOptions,
    /// Print the changes as JSON
    #[arg(long, conflicts_with = "propose")]
    json: bool,
}

impl Drift {
    pub fn run(self) -> Result {
        let compiled = compile_file(&self.contract)?;
        let drift = self.records.create_scanner(&self.input)?.detect_drift(&compiled.contract)?;
        let title = format!(
            "{}: {}",
            summary::format_title(&compiled.contract),
            format_count(drift.records, "record")
        );
        if self.propose {
            self.print_proposal(&compiled, &drift)?;
        } else if self.json {
            print_json_value(&serde_json::json!(drift))?;
        } else if drift.changes.is_empty() {
            print_stdout(&format!("{title}\n\n{}\n", paint_text(SUCCESS, "No drift.")))?;
        } else {
            let changes = drift.changes.iter().map(|change| (change, change.message.clone()));
            print_stdout(&format!("{title}\n\n{}", format_changes(changes, drift.records)))?;
        }
        Ok(Outcome::from_success(drift.changes.is_empty()))
    }

    fn print_proposal(&self, compiled: &Compiled, drift: &profile::Drift) -> Result<()> {
        let Proposal { yaml, compiled: proposed, mut unresolved, .. } = compiled.propose(&drift.changes);
        // A value that an edit allows may then violate another rule.
        let remaining_changes = if self.input.iter().all(|input| input.is_file() || input.is_dir()) {
            self.records.create_scanner(&self.input)?.detect_drift(&proposed.contract)?.changes
        } else {
            print_stderr("A pipe can be read only once, so the proposal has not been tested on it.");
            Vec::new()
        };
        let listed_count = unresolved.len();
        for change in &remaining_changes {
            let is_listed = unresolved[..listed_count]
                .iter()
                .any(|(listed, _)| listed.kind == change.kind && listed.path == change.path);
            if !is_listed && !matches!(change.suggested_fix, SuggestedFix::Unneeded) {
                unresolved.push((change, "that shows once the edits are made".to_owned()));
            }
        }
        if !unresolved.is_empty() {
            let changes =
                unresolved.iter().map(|(change, reason)| (*change, format!("{}; {reason}", change.message)));
            print_stderr(&format!(
                "The proposal doesn't admit these:\n\n{}",
                format_changes(changes, drift.records)
            ));
        }
        if let Err(error) = proposed.run_examples() {
            print_stderr(&format!("Under the proposal:\n\n{}", error.render_styled()));
        }
        print_bytes(yaml)
    }
}

fn format_changes<'a>(changes: impl Iterator<Item = (&'a Change, String)>, record_count: u64) -> String {
    let rows = changes.map(|(change, message)| {
        [
            format_number(change.count),
            format_percentage(change.count, record_count),
            change.kind.to_string(),
            change.path.clone(),
            format!("{}:{}", change.source, change.line),
            message,
        ]
    });
    let columns = [Right(BOLD), Right(DIM), Left(WARNING), Left(PLAIN), Left(DIM), Left(PLAIN)];
    format_grid(columns, Some(["count", "share", "change", "path", "first at", "why"]), rows)
}
