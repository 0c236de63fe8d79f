use std::path::PathBuf;

use clap::Args;
use indenture::tooling::contracts::compile_file;

use crate::failure::{Failure, Outcome, Result};
use crate::inputs::{get_input_path, open_table};
use crate::options::{PublishOptions, TableOptions};
use crate::summary;
use crate::terminal::{print_json, print_stdout};

/// Turn a long table into value and presence matrices
#[derive(Args)]
#[command(after_help = "Example:\n  indenture pack measurements.yaml long.csv --out wide")]
pub struct Pack {
    /// The pivot contract
    contract: PathBuf,
    /// The long table, or `-` for standard input
    long: PathBuf,
    /// The directory to publish
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A table of index values that get a row even if they have no cells
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    #[command(flatten)]
    publishing: PublishOptions,
    #[command(flatten)]
    tables: TableOptions,
    /// Print the manifest instead of a summary
    #[arg(long)]
    json: bool,
}

impl Pack {
    pub fn run(self) -> Result {
        let contract = compile_file(&self.contract)?.contract;
        let reshape = self.tables.create_reshape(&contract)?;
        let matrix = match &self.roster {
            Some(roster) => reshape.long_with_roster(open_table(&self.long)?, open_table(roster)?),
            None => reshape.long(open_table(&self.long)?),
        };
        let mut matrix = matrix.map_err(Failure::from_check_error)?;
        for input in [&self.long].into_iter().chain(&self.roster) {
            matrix.protect_input(get_input_path(input));
        }
        let published = matrix.publish(
            &self.out,
            self.publishing.overwrite,
            self.publishing.compression.unwrap_or_default(),
        )?;
        if self.json {
            print_json(&published.manifest.to_json())?;
        } else {
            let cells = summary::format_cells(&contract, matrix.rows(), matrix.cells());
            let dropped = summary::format_dropped_columns(matrix.dropped_columns());
            print_stdout(&format!("{cells}{dropped}{}", summary::format_published_files(&published)))?;
        }
        summary::warn_if_redirected(&published, &self.out);
        Ok(Outcome::from_success(!published.set_aside))
    }
}
