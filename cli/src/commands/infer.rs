use std::path::PathBuf;

use clap::Args;
use indenture::tooling::contracts::infer::{self, PivotColumns};

use crate::failure::{Failure, Outcome, Result};
use crate::options::RecordOptions;
use crate::terminal::{format_count, print_bytes, print_notice};

/// Print a contract that accepts all of the input
#[derive(Args)]
#[command(after_help = "Examples:\n  indenture infer raw/ --name orders > orders.yaml\n  \
    indenture infer long.csv --index sample,run --names metric --values value")]
pub struct Infer {
    /// Files, directories, or `-` for standard input
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// The contract's name [default: from the first input's]
    #[arg(long)]
    name: Option<String>,
    /// Write a pivot contract, whose rows these columns identify
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    index: Vec<String>,
    /// The long table's column of metric names. A table without it is taken as wide
    #[arg(long, value_name = "COLUMN", default_value = "metric", requires = "index")]
    names: String,
    /// The long table's value columns [default: all the others, or `value` for a wide table]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', requires = "index")]
    values: Vec<String>,
    #[command(flatten)]
    records: RecordOptions,
}

impl Infer {
    pub fn run(self) -> Result {
        let stem = self.input[0].file_prefix().unwrap_or_default().to_string_lossy();
        let name = self.name.unwrap_or_else(|| infer::to_contract_name(&stem));
        let columns = PivotColumns::new(self.index, self.names, self.values);
        let is_pivot = !columns.index.is_empty();
        let inferred =
            self.records.create_scanner(&self.input)?.infer_profile(is_pivot.then_some(&*columns.names))?;
        if let (count, Some(first)) = (&inferred.malformed_count, &inferred.first_malformed) {
            print_notice(&format!(
                "Skipped {}, the first at {first}",
                format_count(*count, "malformed line")
            ));
        }
        if inferred.csv.detected.header == Some(false) {
            print_notice(
                "The first row resembles the rows below it, so it is read as a record. \
                If it names the columns, add --header true",
            );
        }
        if inferred.csv.has_unread_null_marker {
            print_notice(
                "Some cells are the text `\\N`. If that means null, add --escape '\\', \
                and for a database dump --quote none",
            );
        }
        if let Some(key) = inferred.find_wrapped_array() {
            print_notice(&format!(
                "The input is one record. If `{key}` holds the records, add --records {key}"
            ));
        }
        let yaml = if is_pivot {
            infer::infer_pivot_contract(&inferred, &name, &columns)
        } else {
            infer::infer_record_contract(&inferred, &name)
        };
        print_bytes(yaml.map_err(Failure::Message)?).map(|()| Outcome::Success)
    }
}
