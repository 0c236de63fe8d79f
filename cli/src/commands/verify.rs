use std::path::PathBuf;

use clap::Args;
use indenture::{Error, PublishedDataset};
use serde_json::json;

use crate::failure::{Failure, Outcome, Result};
use crate::options::ThreadOptions;
use crate::summary;
use crate::terminal::{SUCCESS, format_count, paint_text, print_json_value, print_stdout};

/// Check a published directory again, from its own files alone
#[derive(Args)]
#[command(after_help = "Example:\n  indenture verify out")]
pub struct Verify {
    /// The directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    #[command(flatten)]
    threads: ThreadOptions,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Verify {
    pub fn run(self) -> Result {
        let opened =
            indenture::open(&self.directory).map(|dataset| dataset.threads(self.threads.get_count()));
        let (dataset, verdict) = match opened {
            Ok(dataset) => (Some(dataset.clone()), dataset.verify()),
            Err(error) => (None, Err(error)),
        };
        let errors = match verdict {
            Ok(()) => Vec::new(),
            Err(Error::Verification(errors)) if self.json => errors,
            Err(error) => return Err(Failure::from_check_error(error)),
        };
        if self.json {
            let mut result = json!({ "verified": errors.is_empty(), "flaws": errors });
            if let Some(manifest) = dataset.as_ref().map(PublishedDataset::manifest) {
                result["passed"] = json!(manifest.passed);
                result["fingerprint"] = json!(manifest.fingerprint);
            }
            print_json_value(&result)?;
        } else if let Some(dataset) = &dataset {
            print_stdout(&format_success(dataset))?;
        }
        Ok(Outcome::from_success(errors.is_empty()))
    }
}

fn format_success(dataset: &PublishedDataset) -> String {
    let (manifest, title) = (dataset.manifest(), summary::format_title(dataset.contract()));
    let contents =
        format_count(manifest.counts.accepted, if manifest.cells.is_some() { "cell" } else { "record" });
    let files = format_count(manifest.files.len() as u64, "file");
    format!(
        "{title}: {contents} in {files}\nFingerprint {}\n\n{} Hashes, schemas, counts, primary keys and every rule hold.\n",
        manifest.fingerprint,
        paint_text(SUCCESS, "Verified.")
    )
}
