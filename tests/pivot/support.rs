use std::fmt::Debug;

use indenture::pivot::Matrix;
use indenture::polars::prelude::*;
use indenture::{Contract, Error, Result, TableSource};

/// Compiles the contract `t`, whose YAML continues with `body`.
pub fn compile_contract(body: &str) -> Contract {
    let yaml = format!("contract: t\nversion: 1.0.0\n{body}");
    indenture_compiler::compile_str(&yaml, "t.yaml").unwrap_or_else(|error| panic!("{error}")).contract
}

/// Compiles a pivot with the metrics `b` and `a`, the string index `k`, and the further contract `keys`.
pub fn compile_pivot(keys: &str) -> Contract {
    compile_contract(&format!("pivot: {{ index: {{ k: string }}, metrics: [b, a], {keys} }}"))
}

/// The keys for a value column of nullable floats.
pub const FLOAT_VALUES: &str = "values: { value: { type: float64, nullable: true } }";

pub fn open_csv(text: &str) -> TableSource<'_> {
    TableSource::reader("t.csv", text.as_bytes())
}

pub fn open_ndjson(text: &str) -> TableSource<'_> {
    TableSource::reader("t.ndjson", text.as_bytes())
}

pub fn read_long<'a, 's>(contract: &'a Contract, table: impl Into<TableSource<'s>>) -> Result<Matrix<'a>> {
    contract.reshape()?.long(table)
}

fn format_value(value: &AnyValue<'_>) -> String {
    match value {
        AnyValue::Float64(value) => format!("{value:?}"),
        _ => value.get_str().map_or_else(|| value.to_string(), str::to_owned),
    }
}

/// Formats a frame's header and rows, as in `k a | x 1.5 | y null`.
pub fn format_rows(frame: &DataFrame) -> String {
    let names: Vec<_> = frame.get_column_names().iter().map(|name| name.as_str()).collect();
    let mut lines = vec![names.join(" ")];
    for row in 0..frame.height() {
        let cells: Vec<_> =
            frame.columns().iter().map(|column| format_value(&column.get(row).unwrap())).collect();
        lines.push(cells.join(" "));
    }
    lines.join(" | ")
}

/// Formats a refusal as `CODE COUNT [ROWS]`.
#[track_caller]
pub fn describe_refusal(result: Result<impl Debug>) -> String {
    match result {
        Err(Error::Refused(refusal)) => format!("{} {} {:?}", refusal.code, refusal.count, refusal.rows),
        other => panic!("expected a refusal, got {other:?}"),
    }
}
