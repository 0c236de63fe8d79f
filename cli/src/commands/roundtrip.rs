use std::path::PathBuf;

use clap::Args;
use indenture::pivot::Side;
use indenture::tooling::contracts::compile_file;
use serde_json::json;

use crate::failure::{Failure, Outcome, Result};
use crate::inputs::{open_optional_table, open_table};
use crate::options::TableOptions;
use crate::summary;
use crate::terminal::{SUCCESS, paint_text, print_json_value, print_stdout};

/// Reshape a long or wide table to the other form and back, and compare exactly
#[derive(Args)]
#[command(after_help = "Example:\n  indenture roundtrip measurements.yaml long.csv")]
pub struct Roundtrip {
    /// The pivot contract
    contract: PathBuf,
    /// The table, long or wide, or `-` for standard input
    table: PathBuf,
    /// A wide table's presence matrix
    #[arg(long, value_name = "MASK")]
    present: Option<PathBuf>,
    #[command(flatten)]
    tables: TableOptions,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Roundtrip {
    pub fn run(self) -> Result {
        let contract = compile_file(&self.contract)?.contract;
        let round_trip = self
            .tables
            .create_reshape(&contract)?
            .round_trip(open_table(&self.table)?, open_optional_table(self.present.as_deref())?)
            .map_err(Failure::from_check_error)?;
        let (from, to) = if round_trip.side == Side::Long { ("long", "wide") } else { ("wide", "long") };
        if self.json {
            print_json_value(&json!({
                "exact": true,
                "side": from,
                "rows": round_trip.rows,
                "cells": round_trip.cells,
                "dropped_columns": round_trip.dropped_columns,
            }))?;
        } else {
            let cells = summary::format_cells(&contract, round_trip.rows, round_trip.cells);
            let dropped = summary::format_dropped_columns(&round_trip.dropped_columns);
            let result = if dropped.is_empty() { "Exact." } else { "Exact in the other columns." };
            print_stdout(&format!(
                "{cells}{dropped}\n{} From {from} to {to} and back, every type and every bit is the same.\n",
                paint_text(SUCCESS, result)
            ))?;
        }
        Ok(Outcome::Success)
    }
}
