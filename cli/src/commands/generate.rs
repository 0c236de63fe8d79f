use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Args, ValueEnum};
use indenture::tooling::contracts::export::{self, Exported, Loss};
use indenture::tooling::contracts::{Compiled, compile_file, rust};
use indenture::tooling::files::write_file;

use crate::failure::{Failure, Outcome, Result};
use crate::inputs::protect_inputs;
use crate::terminal::Align::Left;
use crate::terminal::{PLAIN, WARNING, format_grid, print_bytes, print_notice, print_stderr};

/// Write code or a schema from a contract
#[derive(Args)]
#[command(after_help = "Example:\n  indenture generate orders.yaml --to rust --out src/orders.rs")]
pub struct Generate {
    /// The contract
    contract: PathBuf,
    /// What to write
    #[arg(long, value_name = "TARGET")]
    to: Target,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write nothing, and fail if FILE is not what would be written
    #[arg(long, requires = "out")]
    check: bool,
    /// For spark and byzer, write only this table's bare schema
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// What the crate that includes the Rust code calls `indenture`
    #[arg(long, value_name = "NAME", default_value = "indenture")]
    crate_name: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// A module of typed records
    Rust,
    /// The resolved contract and its columns, one fact to a line
    Snapshot,
    /// A Python module of Polars schemas and pivot constants
    Polars,
    /// JSON Schema 2020-12 for one record
    JsonSchema,
    /// The Open Data Contract Standard, 3.1
    Odcs,
    /// An Avro schema for one record
    Avro,
    /// A Python module of Pydantic 2 models
    Pydantic,
    /// Spark DDL for the tables
    Spark,
    /// Byzer's schema strings for the tables
    Byzer,
    /// A page of documentation
    Markdown,
}

impl Generate {
    pub fn run(self) -> Result {
        let compiled = compile_file(&self.contract)?;
        let Exported { text, losses } = self.export_contract(&compiled)?;
        if !self.check {
            print_losses(&losses);
        }
        let Some(file) = &self.out else { return print_bytes(&text).map(|()| Outcome::Success) };
        if self.check {
            return check_up_to_date(file, &text);
        }
        protect_inputs(compiled.files()).check_output(file)?;
        write_file(file, |output| output.write_all(text.as_bytes()))?;
        Ok(Outcome::Success)
    }

    fn export_contract(&self, compiled: &Compiled) -> Result<Exported> {
        let contract = &compiled.contract;
        let table = self.table.as_deref();
        let export_losslessly = |text| Exported { text, losses: Vec::new() };
        Ok(match self.to {
            Target::Spark => export::to_spark(contract, table).map_err(Failure::Message)?,
            Target::Byzer => export::to_byzer(contract, table).map_err(Failure::Message)?,
            _ if table.is_some() => {
                return Err(Failure::Message("--table is for spark and byzer".to_owned()));
            }
            Target::Rust => export_losslessly(rust::generate_module_for_crate(compiled, &self.crate_name)?),
            Target::Snapshot => export_losslessly(contract.snapshot()),
            Target::Polars => export::to_polars(contract),
            Target::JsonSchema => export::to_json_schema(contract),
            Target::Odcs => export::to_odcs(contract),
            Target::Avro => export::to_avro(contract).map_err(Failure::Message)?,
            Target::Pydantic => export::to_pydantic(contract),
            Target::Markdown => export::to_markdown(contract),
        })
    }
}

fn print_losses(losses: &[Loss]) {
    if losses.is_empty() {
        return;
    }
    let rows = losses.chunk_by(|left, right| left.path == right.path).map(|group| {
        let path = if group[0].path.is_empty() { "the record" } else { &group[0].path };
        let rules: Vec<_> = group.iter().map(|loss| loss.rule.as_str()).collect();
        [path.to_owned(), rules.join("; ")]
    });
    let grid = format_grid([Left(WARNING), Left(PLAIN)], None, rows);
    print_stderr(&format!("This target doesn't enforce:\n\n{grid}"));
}

fn check_up_to_date(file: &Path, expected: &str) -> Result {
    let problem = match fs::read_to_string(file) {
        // Git may have given the file Windows line endings.
        Ok(actual) if actual.lines().eq(expected.lines()) => return Ok(Outcome::Success),
        Ok(actual) => {
            let equal_lines = actual.lines().zip(expected.lines()).take_while(|(left, right)| left == right);
            format!("is stale from line {}", equal_lines.count() + 1)
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => "does not exist".to_owned(),
        Err(error) => return Err(Failure::Message(format!("can't read {}: {error}", file.display()))),
    };
    print_notice(&format!("{} {problem}; run the same command without --check", file.display()));
    Ok(Outcome::Finding)
}
