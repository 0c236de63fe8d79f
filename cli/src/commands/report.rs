use std::path::PathBuf;

use clap::Args;
use indenture::tooling::files::write_file;

use crate::failure::{Failure, Outcome, Result};
use crate::options::ThreadOptions;

/// Write one self-contained HTML page about a published directory
#[derive(Args)]
#[command(after_help = "Example:\n  indenture report out --out report.html")]
pub struct Report {
    /// The directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    threads: ThreadOptions,
}

impl Report {
    pub fn run(self) -> Result {
        let dataset = indenture::open(&self.directory)
            .map_err(Failure::from_check_error)?
            .threads(self.threads.get_count());
        dataset.check_output(&self.out)?;
        dataset.check_files().map_err(Failure::from_check_error)?;
        let page = crate::report::render_page(&dataset)?;
        write_file(&self.out, |file| file.write_all(page.as_bytes()))?;
        Ok(Outcome::Success)
    }
}
