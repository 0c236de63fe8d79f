//! Verifying a published directory, and restoring its records.

use std::fs::{self, File};
use std::path::Path;

use indenture::polars::prelude::*;
use indenture::publish::Manifest;
use indenture::{Compression, Error, MaxRejects, Output};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::random::RandomGenerator;
use crate::support::{compile_contract, describe_tables, list_seeds, read_table};

#[test]
fn admitting_restored_records_gives_the_same_tables() {
    for seed in list_seeds(24) {
        let (body, records) = RandomGenerator::new(seed).generate_batch([0, 40, 7][seed as usize % 3]);
        let contract = compile_contract(&body);
        let input = records.join("\n");
        let directory = tempfile::tempdir().unwrap();
        let output = if seed % 4 == 1 { Output::Ndjson } else { Output::Parquet(Compression::Snappy) };
        contract.admit().reader("in", input.as_bytes()).output(output).publish(&directory).unwrap();
        let mut restored = Vec::new();
        indenture::open(&directory)
            .unwrap()
            .restore(&mut restored)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let [first, second] = [input.as_bytes(), &restored]
            .map(|bytes| contract.admit().reader("in", bytes).collect().unwrap());
        assert_eq!(second.counts().accepted, records.len() as u64);
        assert_eq!(describe_tables(&first), describe_tables(&second), "seed {seed}");
    }
}

#[test]
fn restore_keeps_record_order_across_row_groups() {
    let contract = compile_contract("fields: { n: int32, l: { type: list, table: l, of: int32 } }");
    let input: String = (0..70_000)
        .map(|row| format!("{{\"n\":{row},\"l\":{:?}}}\n", vec![row; row % 3]).replace(' ', ""))
        .collect();
    let directory = tempfile::tempdir().unwrap();
    let mut restored = Vec::new();
    contract.admit().reader("in", input.as_bytes()).publish(&directory).unwrap();
    indenture::open(&directory).unwrap().threads(3).restore(&mut restored).unwrap();
    assert!(restored == input.as_bytes());
}

fn publish_orders() -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    indenture::load("contracts/orders.yaml")
        .unwrap()
        .admit()
        .file("contracts/orders.ndjson")
        .max_rejects(MaxRejects::Count(4))
        .publish(&directory)
        .unwrap();
    directory
}

fn list_error_codes(directory: &Path) -> Vec<&'static str> {
    match indenture::open(directory).and_then(|dataset| dataset.verify()) {
        Ok(()) => Vec::new(),
        Err(Error::Verification(errors)) => errors.iter().map(|error| error.code).collect(),
        Err(other) => panic!("{other}"),
    }
}

/// Rewrites `table`, and updates its hash and row count in the manifest.
fn rewrite_table(directory: &Path, table: &str, change: impl FnOnce(DataFrame) -> DataFrame) {
    let name = format!("{table}.parquet");
    let mut frame = change(read_table(directory, table));
    ParquetWriter::new(File::create(directory.join(&name)).unwrap()).finish(&mut frame).unwrap();
    let mut manifest = Manifest::read(directory).unwrap();
    let entry = manifest.files.iter_mut().find(|file| file.name == name).unwrap();
    entry.sha256 = Sha256::digest(fs::read(directory.join(&name)).unwrap())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    entry.rows = frame.height() as u64;
    fs::write(directory.join(Manifest::FILE), manifest.to_json()).unwrap();
}

/// Returns a function that sets `row` of the column `name` to `value`.
fn set_cell(name: &str, row: usize, value: AnyValue<'static>) -> impl FnOnce(DataFrame) -> DataFrame {
    move |mut frame| {
        let old = frame.column(name).unwrap().as_materialized_series().rechunk();
        let values: Vec<_> = old
            .iter()
            .enumerate()
            .map(|(index, old)| if index == row { value.clone() } else { old })
            .collect();
        frame
            .with_column(
                Series::from_any_values_and_dtype(name.into(), &values, old.dtype(), true).unwrap().into(),
            )
            .unwrap();
        frame
    }
}

#[test]
fn verify_detects_changed_missing_or_added_file() {
    let changes: [fn(&Path); 3] = [
        |items| fs::write(items, [&b"Q"[..], &fs::read(items).unwrap()[1..]].concat()).unwrap(),
        |items| fs::remove_file(items).unwrap(),
        |items| fs::write(items.with_file_name("more.parquet"), "").unwrap(),
    ];
    for change in changes {
        let directory = publish_orders();
        assert_eq!(list_error_codes(directory.path()), [""; 0]);
        change(&directory.path().join("items.parquet"));
        assert_eq!(list_error_codes(directory.path()), ["file"]);
    }
}

#[test]
fn verify_detects_changed_contract_or_count() {
    for (from, to, code) in [
        ("\"min\": 1,", "\"min\": 0,", "manifest"),
        ("\"accepted\": 8", "\"accepted\": 9", "count"),
        ("\"rejected\": 4", "\"rejected\": 0", "count"),
    ] {
        let directory = publish_orders();
        let manifest = directory.path().join(Manifest::FILE);
        fs::write(&manifest, fs::read_to_string(&manifest).unwrap().replace(from, to)).unwrap();
        assert_eq!(list_error_codes(directory.path()), [code]);
    }
}

#[test]
fn verify_detects_invalid_rows_despite_matching_hashes() {
    type Change = Box<dyn FnOnce(DataFrame) -> DataFrame>;
    let cases: [(&str, Change, &[&str]); 10] = [
        ("items", Box::new(|items| items), &[]),
        ("items", Box::new(|items| items.vstack(&items.head(Some(1))).unwrap()), &["parent"]),
        ("items", Box::new(set_cell("order_id", 2, AnyValue::String("nobody"))), &["parent"]),
        ("items", Box::new(|items| items.head(Some(7))), &["count"]),
        ("items", Box::new(set_cell("qty", 0, AnyValue::Int64(0))), &["range"]),
        ("items", Box::new(set_cell("line_cents", 0, AnyValue::Int64(1))), &["stored"]),
        ("items", Box::new(|items| items.drop("sku").unwrap()), &["schema"]),
        ("orders", Box::new(set_cell("order_id", 2, AnyValue::String("A2"))), &["duplicate_key"]),
        ("orders", Box::new(set_cell("order_id", 1, AnyValue::Null)), &["null"]),
        ("orders", Box::new(set_cell("source_line", 1, AnyValue::Int64(1))), &["source"]),
    ];
    for (table, change, expected) in cases {
        let directory = publish_orders();
        rewrite_table(directory.path(), table, change);
        assert_eq!(list_error_codes(directory.path()), expected);
    }
}

#[test]
fn opened_directory_keeps_reading_its_run_after_a_replacement() {
    let contract = compile_contract("fields: { v: int8 }");
    let directory = tempfile::tempdir().unwrap();
    let publish = |input: &str| {
        contract.admit().reader("in", input.as_bytes()).overwrite(true).publish(&directory).unwrap();
    };
    publish("{\"v\":1}\n");
    let opened = indenture::open(&directory).unwrap();
    publish("{\"v\":2}\n{\"v\":3}\n");
    opened.verify().unwrap();
    let mut restored = Vec::new();
    assert_eq!(opened.restore(&mut restored).unwrap(), []);
    assert_eq!(restored, b"{\"v\":1}\n");
}

#[test]
fn failed_run_does_not_verify_and_still_restores() {
    for output in [Output::Ndjson, Output::Parquet(Compression::Snappy)] {
        let contract = compile_contract("fields: { v: int8 }");
        let directory = tempfile::tempdir().unwrap();
        let admission = contract.admit().reader("in", &b"{\"v\":1}\n{}\n"[..]).keep_rejected(false);
        let published = admission.output(output).publish(&directory).unwrap();
        assert!(published.manifest.files[0].name.ends_with(".failed"));
        assert_eq!(list_error_codes(directory.path()), ["failed"]);
        let mut restored = Vec::new();
        indenture::open(&directory).unwrap().restore(&mut restored).unwrap();
        assert_eq!(restored, b"{\"v\":1}\n");
    }
}

/// Replaces the manifest's contract with `body`, as if a release had corrected one of its rules.
fn replace_contract(directory: &Path, body: &str) {
    let contract = compile_contract(body);
    let mut manifest = Manifest::read(directory).unwrap();
    manifest.fingerprint = contract.fingerprint();
    manifest.contract = contract.to_document();
    fs::write(directory.join(Manifest::FILE), manifest.to_json()).unwrap();
}

#[test]
fn restore_returns_every_row_that_a_corrected_rule_rejects() {
    let body = "key: [id]\nunknown: keep\ncomputed: { next: n + 1 }\nfields:\n  id: int32\n  n: { type: int64, max: 9 }\n  \
        s: string\n  l: { type: list, table: l, of: int8 }\n  e: { type: list, of: int8, encoded: json }\n";
    let corrections = [
        (body.replace("max: 9", "max: 5"), "range"),
        (body.replace("n + 1", "n + 2"), "stored"),
        (body.replace("s: string", "s: { type: string, normalize: [lowercase] }"), "stored"),
    ];
    let format_record = |id: usize| {
        format!("{{\"id\":{id},\"n\":{},\"s\":\"A\",\"l\":[1,2],\"e\":\"[3]\",\"other\":1.50}}\n", id % 8)
    };
    let input: String = (0..3000).map(format_record).collect();
    for output in [Output::Ndjson, Output::Parquet(Compression::Snappy)] {
        for (corrected_body, expected_code) in &corrections {
            let directory = tempfile::tempdir().unwrap();
            compile_contract(body)
                .admit()
                .reader("in", input.as_bytes())
                .output(output)
                .publish(&directory)
                .unwrap();
            replace_contract(directory.path(), corrected_body);
            assert_eq!(list_error_codes(directory.path())[0], *expected_code);
            let mut restored = Vec::new();
            let value_errors = indenture::open(&directory).unwrap().restore(&mut restored).unwrap();
            assert_eq!(value_errors[0].code, *expected_code);
            assert!(restored == input.as_bytes(), "{output:?}: {corrected_body}");
        }
    }
}

#[test]
fn sparse_records_keep_their_fields_in_both_json_forms() {
    let fields: String = (0..40)
        .map(|index| {
            format!("  f{index}: {{ type: string, optional: true, nullable: true, track_presence: true }}\n")
        })
        .collect();
    let contract = compile_contract(&format!("unknown: keep\nfields:\n{fields}"));
    let list_members = |row: usize| match row % 4 {
        0 => String::new(),
        1 => format!("\"f{}\":null,\"f39\":\"a\\\"{row}\"", row % 39),
        2 => format!("\"f{}\":\"b\"", row % 37),
        _ => "\"f0\":null,\"other\":[1, 2]".to_owned(),
    };
    let input: String = (0..200).map(|row| format!("{{{}}}\n", list_members(row))).collect();
    for output in [Output::Ndjson, Output::Parquet(Compression::Snappy)] {
        let directory = tempfile::tempdir().unwrap();
        contract.admit().reader("in", input.as_bytes()).output(output).publish(&directory).unwrap();
        let mut restored = Vec::new();
        assert_eq!(indenture::open(&directory).unwrap().restore(&mut restored).unwrap(), []);
        assert_eq!(String::from_utf8(restored).unwrap(), input);
    }
}

#[test]
fn wide_row_group_is_replayed_in_slices() {
    let fields: String =
        (0..1000).map(|index| format!("  f{index}: {{ type: int8, optional: true }}\n")).collect();
    let contract =
        compile_contract(&format!("fields:\n  l: {{ type: list, table: l, of: int32 }}\n{fields}"));
    let input: String =
        (0..4501).map(|row| format!("{{\"l\":[{row}],\"f{}\":{}}}\n", row % 20 * 50, row % 100)).collect();
    let directory = tempfile::tempdir().unwrap();
    contract.admit().reader("in", input.as_bytes()).publish(&directory).unwrap();
    let mut restored = Vec::new();
    assert_eq!(indenture::open(&directory).unwrap().threads(3).restore(&mut restored).unwrap(), []);
    assert!(restored == input.as_bytes());
}
