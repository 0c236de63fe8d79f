use std::fs::File;
use std::ops::Range;
use std::path::Path;

use indenture::polars::prelude::*;
use indenture::{Batch, Contract, Error};

/// Compiles the contract `t`, whose YAML continues with `body`.
pub fn compile_contract(body: &str) -> Contract {
    let yaml = format!("contract: t\nversion: 1.0.0\n{body}");
    indenture_compiler::compile_str(&yaml, "t.yaml").unwrap_or_else(|error| panic!("{error}")).contract
}

pub fn admit_ndjson(body: &str, input: impl AsRef<[u8]>) -> Batch {
    compile_contract(body).admit().reader("in.ndjson", input.as_ref()).collect().unwrap()
}

/// Formats each rejection as `LINE CODE PATH`.
pub fn list_rejections(batch: &Batch) -> Vec<String> {
    let describe = |rejection: &indenture::Rejection| {
        format!("{} {} {}", rejection.line, rejection.code(), rejection.path())
    };
    batch.rejected().iter().map(|rejection| describe(rejection).trim_end().to_owned()).collect()
}

/// Formats a column's values on one line, with strings in quotes.
pub fn format_column(frame: &DataFrame, name: &str) -> String {
    let series = frame.column(name).unwrap().as_materialized_series().rechunk();
    series.iter().map(|value| format_value(&value)).collect::<Vec<_>>().join(", ")
}

/// Formats `value` exactly. Polars' `Display` truncates lists and rounds floats, which would hide differences.
fn format_value(value: &AnyValue<'_>) -> String {
    match value {
        AnyValue::List(items) => {
            format!("[{}]", format_column(&items.clone().with_name("".into()).into_frame(), ""))
        }
        AnyValue::Struct(..) => format!(
            "{{{}}}",
            value._iter_struct_av().map(|value| format_value(&value)).collect::<Vec<_>>().join(", ")
        ),
        AnyValue::Float64(value) => format!("{value:?}"),
        AnyValue::Float32(value) => format!("{value:?}"),
        _ => value.get_str().map_or_else(|| value.to_string(), |text| format!("{text:?}")),
    }
}

/// Returns the name, type and formatted values of each column.
pub fn describe_columns(frame: &DataFrame) -> Vec<(String, DataType, String)> {
    let describe = |(name, dtype): (&PlSmallStr, &DataType)| {
        (name.to_string(), dtype.clone(), format_column(frame, name))
    };
    frame.schema().iter().map(describe).collect()
}

/// Describes every table without its source columns, and asserts that no record was rejected.
pub fn describe_tables(batch: &Batch) -> Vec<Vec<(String, DataType, String)>> {
    assert_eq!(batch.rejected(), []);
    batch
        .tables()
        .map(|(_, table)| describe_columns(&table.drop_many(["source_file", "source_line"])))
        .collect()
}

pub fn format_column_names(frame: &DataFrame) -> String {
    frame.get_column_names().iter().map(|name| name.as_str()).collect::<Vec<_>>().join(" ")
}

pub fn read_table(directory: &Path, table: &str) -> DataFrame {
    let manifest = indenture::publish::Manifest::read(directory).unwrap();
    let file_name = &manifest.find_file(&format!("{table}.parquet")).unwrap().name;
    ParquetReader::new(File::open(directory.join(file_name)).unwrap()).finish().unwrap()
}

/// Returns the sorted names of the entries of `directory`.
pub fn list_directory(directory: &Path) -> Vec<String> {
    let mut names: Vec<_> = std::fs::read_dir(directory)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// Admits each JSON value as `field`, and asserts its stored value. `!CODE` expects a rejection.
#[track_caller]
pub fn assert_verdicts(field: &str, cases: &[(&str, &str)]) {
    for (json, expected) in cases {
        // With and without text after it, since the decoder has a separate path for the last bytes of a line.
        for padding in ["", "                    "] {
            let batch =
                admit_ndjson(&format!("fields:\n  v: {{ {field} }}"), format!("{{\"v\":{json}}}{padding}"));
            let actual = batch.rejected().first().map_or_else(
                || format_column(batch.main(), "v"),
                |rejection| format!("!{}", rejection.code()),
            );
            assert_eq!(actual, *expected, "{json} as {field}");
        }
    }
}

pub fn admit_file(body: &str, name: &str, file: &[u8]) -> Result<Batch, Error> {
    compile_contract(body).admit().reader(name, file).collect()
}

/// Publishes `file`, verifies the directory, and returns the NDJSON that `restore` gives.
#[track_caller]
pub fn restore_input(body: &str, name: &str, file: &[u8]) -> String {
    let directory = tempfile::tempdir().unwrap();
    compile_contract(body).admit().reader(name, file).publish(&directory).unwrap();
    let dataset = indenture::open(directory.path()).unwrap();
    dataset.verify().unwrap();
    let mut restored = Vec::new();
    dataset.restore(&mut restored).unwrap();
    String::from_utf8(restored).unwrap()
}

/// Asserts that `file` gives the same tables as the NDJSON `expected`.
#[track_caller]
pub fn assert_records(body: &str, name: &str, file: &[u8], expected: &str) {
    assert_eq!(
        describe_tables(&admit_file(body, name, file).unwrap()),
        describe_tables(&admit_ndjson(body, expected)),
        "{name}"
    );
}

#[track_caller]
pub fn assert_error(body: &str, name: &str, file: &[u8], expected: &[&str]) {
    let message = admit_file(body, name, file).map(drop).unwrap_err().to_string();
    assert!(expected.iter().all(|text| message.contains(text)), "{message}");
}

/// Returns the seeds of a property test: `default_count`, times the environment variable `SEED_FACTOR`.
pub fn list_seeds(default_count: u64) -> Range<u64> {
    let factor = std::env::var("SEED_FACTOR").map_or(1, |factor| factor.parse().unwrap());
    0..default_count * factor
}
