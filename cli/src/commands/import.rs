use std::path::PathBuf;

use clap::Args;
use indenture::tooling::contracts::import::{ImportOptions, import_file};

use crate::failure::{Failure, Outcome, Result};
use crate::terminal::Align::Left;
use crate::terminal::{PLAIN, WARNING, format_count, format_grid, print_bytes, print_stderr};

/// Print the contract for a JSON Schema, an OpenAPI schema, an Avro schema or an ODCS contract
#[derive(Args)]
#[command(after_help = "Example:\n  indenture import order.schema.json --name orders > orders.yaml")]
pub struct Import {
    /// The schema, as JSON or YAML
    file: PathBuf,
    /// The contract's name [default: from the schema, or its file]
    #[arg(long)]
    name: Option<String>,
    /// Which named schema, Avro record or ODCS object to take [default: the root, or the first object]
    #[arg(long, value_name = "NAME")]
    object: Option<String>,
}

impl Import {
    pub fn run(self) -> Result {
        let mut options = ImportOptions::default();
        options.name = self.name;
        options.object = self.object;
        let imported = import_file(&self.file, &options).map_err(Failure::Message)?;
        print_bytes(&imported.yaml)?;
        if !imported.gaps.is_empty() {
            let rows = imported.gaps.iter().map(|gap| [gap.pointer.clone(), gap.message.clone()]);
            let locations = format_count(imported.gaps.len() as u64, "location");
            print_stderr(&format!(
                "The contract is not exact at {locations}, each with a comment:\n\n{}",
                format_grid([Left(WARNING), Left(PLAIN)], None, rows)
            ));
        }
        Ok(Outcome::from_success(imported.gaps.is_empty()))
    }
}
