use std::io;
use std::path::PathBuf;

use clap::Args;
use indenture::Error;

use crate::failure::{Failure, Outcome, Result};
use crate::options::ThreadOptions;
use crate::terminal::{WARNING, escape_control_chars, paint_text, print_stderr};

/// Rebuild the accepted records as NDJSON from a published directory
#[derive(Args)]
#[command(after_help = "Example:\n  indenture restore out > orders.ndjson")]
pub struct Restore {
    /// The directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// The file to write, atomically [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: ThreadOptions,
}

impl Restore {
    pub fn run(self) -> Result {
        let dataset = indenture::open(&self.directory)
            .map_err(Failure::from_check_error)?
            .threads(self.threads.get_count());
        let restored = match &self.out {
            Some(out) => dataset.restore_to_file(out),
            None => dataset.restore(io::stdout()),
        };
        match restored {
            Ok(violations) => {
                for violation in &violations {
                    let label = paint_text(WARNING, format!("warning[{}]", violation.code));
                    print_stderr(&format!("{label}: {}", escape_control_chars(&violation.message)));
                }
                if !violations.is_empty() {
                    print_stderr(
                        "Every record was restored, including those that the contract's rules now reject.",
                    );
                }
                Ok(Outcome::Success)
            }
            Err(Error::Write { cause, .. }) if cause.kind() == io::ErrorKind::BrokenPipe => {
                Ok(Outcome::Success)
            }
            Err(error) => Err(Failure::from_check_error(error)),
        }
    }
}
