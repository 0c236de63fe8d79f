use std::path::{Path, PathBuf};

use clap::Args;
use indenture::pivot::{Matrix, Reshape};
use indenture::tooling::contracts::compile_file;
use indenture::tooling::files::resolve_output_path;
use indenture::{Compression, Contract, Format, PublishedDataset, Refusal, RefusalCode};
use serde_json::json;

use crate::failure::{Failure, Outcome, Result};
use crate::inputs::{open_optional_table, open_table, protect_inputs};
use crate::options::{TableOptions, make_variant_parser};
use crate::summary;
use crate::terminal::{escape_control_chars, format_count, print_json_value, print_stdout};

/// Turn a packed directory, or a wide table, back into a long table
#[derive(Args)]
#[command(
    after_help = "Examples:\n  indenture unpack wide --out long.parquet\n  indenture unpack measurements.yaml wide.csv --out long.parquet"
)]
pub struct Unpack {
    /// A directory that `pack` published, or a pivot contract
    #[arg(value_name = "DIR|CONTRACT")]
    source: PathBuf,
    /// After a contract, the wide table, or `-` for standard input
    wide: Option<PathBuf>,
    /// The wide table's presence matrix
    #[arg(long, value_name = "MASK", requires = "wide")]
    present: Option<PathBuf>,
    /// The file to write: .parquet, .arrow or .ndjson
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Where the index values that have no cells go, under `roster: true` [default: beside FILE]
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// How Parquet is compressed
    #[arg(long, value_name = "CODEC", default_value = "snappy", value_parser = make_variant_parser::<Compression>())]
    compression: Compression,
    #[command(flatten)]
    tables: TableOptions,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

impl Unpack {
    pub fn run(self) -> Result {
        let Some(wide) = &self.wide else {
            let directory = open_packed_directory(&self.source)?;
            return self.unpack_matrix(
                directory.contract(),
                |output| directory.check_output(output),
                |reshape| reshape.read_packed(&directory),
            );
        };
        let compiled = compile_file(&self.source)?;
        let inputs = protect_inputs(compiled.files().iter().chain([wide]).chain(&self.present));
        let values = open_table(wide)?;
        let present = open_optional_table(self.present.as_deref())?;
        self.unpack_matrix(
            &compiled.contract,
            |output| inputs.check_output(output),
            |reshape| reshape.wide(values, present),
        )
    }

    /// Checks every output path before it reads the matrix or writes anything.
    fn unpack_matrix<'a>(
        &'a self,
        contract: &'a Contract,
        check_output: impl Fn(&Path) -> indenture::Result<()>,
        read_matrix: impl FnOnce(Reshape<'a>) -> indenture::Result<Matrix<'a>>,
    ) -> Result {
        let roster = self.resolve_roster_path(contract)?;
        for output in [&self.out].into_iter().chain(&roster) {
            Format::from_output_path(output)?;
            check_output(output)?;
        }
        let matrix = read_matrix(self.tables.create_reshape(contract)?).map_err(Failure::from_check_error)?;
        // The roster goes first, so that a long table is never there without it.
        if let Some(roster) = &roster {
            matrix.write_roster(roster, self.compression)?;
        }
        matrix.write_long(&self.out, self.compression)?;
        self.print_result(contract, &matrix, roster.as_deref()).map(|()| Outcome::Success)
    }

    fn resolve_roster_path(&self, contract: &Contract) -> Result<Option<PathBuf>> {
        let build_default_path = || {
            self.out.with_extension("roster").with_added_extension(self.out.extension().unwrap_or_default())
        };
        match (&self.roster, contract.pivot().is_some_and(|pivot| pivot.options.roster)) {
            (Some(_), false) => Err(Failure::Message(
                "--roster needs `roster: true` under `pivot` in the contract".to_owned(),
            )),
            (Some(roster), _) if resolve_output_path(roster) == resolve_output_path(&self.out) => {
                Err(Failure::Message("--roster and --out name the same file".to_owned()))
            }
            (given, has_roster) => Ok(has_roster.then(|| given.clone().unwrap_or_else(build_default_path))),
        }
    }

    fn print_result(&self, contract: &Contract, matrix: &Matrix<'_>, roster: Option<&Path>) -> Result<()> {
        let cells = matrix.cells();
        let output = self.out.to_string_lossy();
        let roster = roster.map(Path::to_string_lossy);
        if self.json {
            return print_json_value(&json!({
                "rows": matrix.rows(),
                "cells": cells,
                "out": output,
                "roster": roster,
                "dropped_columns": matrix.dropped_columns(),
            }));
        }
        let roster = roster.map(|roster| format!(", and the roster to {roster}")).unwrap_or_default();
        let conclusion = escape_control_chars(&format!(
            "Wrote {} to {output}{roster}.",
            format_count(cells.given(), "row")
        ));
        let dropped = summary::format_dropped_columns(matrix.dropped_columns());
        print_stdout(&format!(
            "{}{dropped}\n{conclusion}\n",
            summary::format_cells(contract, matrix.rows(), cells)
        ))
    }
}

/// Opens a packed directory whose files are as they were published.
fn open_packed_directory(directory: &Path) -> Result<PublishedDataset> {
    if directory.is_file() {
        return Err(Failure::Message(format!(
            "{} is not a packed directory; after a contract, name the wide table",
            directory.display()
        )));
    }
    let packed = indenture::open(directory)?;
    packed.contract().reshape()?;
    match packed.find_damaged_files()?.into_iter().next() {
        Some(damage) => {
            let message =
                format!("{damage}; to unpack the files as they are now, name the contract and both of them");
            Err(Failure::from_check_error(Refusal::for_table(RefusalCode::MaskIds, message).into()))
        }
        None => Ok(packed),
    }
}
