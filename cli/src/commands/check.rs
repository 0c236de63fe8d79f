use std::path::{Path, PathBuf};

use clap::Args;
use indenture::ContractError;
use indenture::tooling::contracts::{check_file, list_contract_files};
use serde_json::json;

use crate::failure::{Failure, Outcome, Result};
use crate::terminal::Align::Left;
use crate::terminal::{
    DIM, PLAIN, SUCCESS, format_count, format_grid, print_json_value, print_stderr, print_stdout,
};

/// Compile contracts and run their examples
#[derive(Args)]
#[command(after_help = "Example:\n  indenture check contracts/")]
pub struct Check {
    /// Contracts, or directories of them
    #[arg(required = true)]
    path: Vec<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

enum Status {
    Valid {
        title: String,
        fingerprint: String,
        examples: usize,
    },
    /// A file of named types, for others to include.
    Types,
    ExampleFailed(ContractError),
    Invalid(ContractError),
}

impl Check {
    pub fn run(self) -> Result {
        let files = self.path.iter().map(|path| find_contracts(path)).collect::<Result<Vec<_>>>()?.concat();
        let results: Vec<_> =
            files.iter().map(|file| (file.to_string_lossy(), check_contract(file))).collect();
        if self.json {
            let files: Vec<_> = results.iter().map(|(file, status)| status.to_json(file)).collect();
            print_json_value(&json!({ "files": files }))?;
        } else {
            let rows = results.iter().filter_map(|(file, status)| {
                Some(["ok".to_owned(), file.to_string(), status.describe_success()?])
            });
            print_stdout(&format_grid([Left(SUCCESS), Left(PLAIN), Left(DIM)], None, rows))?;
        }
        let mut invalid_count = 0;
        let mut outcome = Outcome::Success;
        for (_, status) in &results {
            if let Status::Invalid(error) | Status::ExampleFailed(error) = status {
                print_stderr(&error.render_styled());
                invalid_count += u64::from(matches!(status, Status::Invalid(_)));
                outcome = Outcome::Finding;
            }
        }
        if invalid_count > 0 {
            return Err(Failure::Message(format_count(invalid_count, "invalid contract")));
        }
        Ok(outcome)
    }
}

/// A file, or the contracts in a directory, which must have some.
fn find_contracts(path: &Path) -> Result<Vec<PathBuf>> {
    match list_contract_files(path) {
        Ok(files) if files.is_empty() => {
            Err(Failure::Message(format!("{} contains no .yaml or .yml files", path.display())))
        }
        files => files.map_err(|error| Failure::Message(format!("can't read {}: {error}", path.display()))),
    }
}

fn check_contract(file: &Path) -> Status {
    match check_file(file) {
        Ok(Some(compiled)) => compiled.run_examples().map_or_else(Status::ExampleFailed, |examples| {
            let header = compiled.contract.header();
            Status::Valid {
                title: format!("{} {}", header.name, header.version),
                fingerprint: compiled.contract.fingerprint(),
                examples,
            }
        }),
        Ok(None) => Status::Types,
        Err(error) => Status::Invalid(error),
    }
}

impl Status {
    fn describe_success(&self) -> Option<String> {
        match self {
            Self::Valid { title, examples: 0, .. } => Some(title.clone()),
            Self::Valid { title, examples, .. } => {
                Some(format!("{title}, {}", format_count(*examples as u64, "example")))
            }
            Self::Types => Some("named types".to_owned()),
            Self::ExampleFailed(_) | Self::Invalid(_) => None,
        }
    }

    fn to_json(&self, file: &str) -> serde_json::Value {
        match self {
            Self::Valid { fingerprint, examples, .. } => {
                json!({ "file": file, "status": "ok", "fingerprint": fingerprint, "examples": examples })
            }
            Self::Types => json!({ "file": file, "status": "ok" }),
            Self::ExampleFailed(error) => {
                json!({ "file": file, "status": "example_failed", "errors": error.to_string() })
            }
            Self::Invalid(error) => json!({ "file": file, "status": "invalid", "errors": error.to_string() }),
        }
    }
}
