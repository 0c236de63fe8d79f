//! Every type through every format, and the metadata of packed files.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use indenture::pivot::compare;
use indenture::polars::prelude::*;
use indenture::{Compression, Contract};

use crate::support::{
    FLOAT_VALUES, compile_contract, compile_pivot, describe_refusal, format_rows, open_csv, open_ndjson,
    read_long,
};

/// Each scalar's declaration, and values in ascending order in the notation in which they are written back.
const SCALARS: &[(&str, &[&str])] = &[
    ("bool", &["false", "true"]),
    ("int8", &["-128", "0", "127"]),
    ("int16", &["-32768", "2", "32767"]),
    ("int32", &["-2147483648", "-1", "2147483647"]),
    ("int64", &["-9223372036854775808", "9007199254740993", "9223372036854775807"]),
    ("uint8", &["0", "128", "255"]),
    ("uint16", &["0", "65535"]),
    ("uint32", &["1", "4294967295"]),
    ("uint64", &["1", "9223372036854775808", "18446744073709551615"]),
    ("float32", &["-0.0", "0.1", "3.4028235e+38"]),
    ("float64, non_finite: true", &["\"-Infinity\"", "-0.0", "5e-324", "\"NaN\""]),
    ("decimal, precision: 4, scale: 2", &["-0.01", "0.00", "99.99"]),
    (
        "decimal, precision: 38, scale: 1",
        &["-9999999999999999999999999999999999999.9", "-1.5", "18446744073709551616.0"],
    ),
    ("string", &[r#""""#, r#""NA""#, r#""a\"\n,""#, r#""重量, and more than twelve bytes""#]),
    ("enum, values: [low, high]", &[r#""low""#, r#""high""#]),
    ("date", &[r#""0000-01-01""#, r#""1969-12-31""#, r#""9999-12-31""#]),
    ("date, format: '%d.%m.%Y'", &[r#""31.01.2024""#, r#""01.02.2024""#]),
    ("time", &[r#""00:00:00""#, r#""23:59:59.999999999""#]),
    ("datetime", &[r#""1969-12-31T23:59:59.999999Z""#, r#""2024-02-29T12:00:00Z""#]),
    ("datetime, unit: ns, zone: none", &[r#""1700-01-01T00:00:00""#, r#""2024-01-01T00:00:00.000000001""#]),
    ("datetime, unit: ms, format: epoch_ms", &["-1", "1700000000123"]),
];

fn publish_packed(contract: &Contract, text: &str, directory: PathBuf) -> [PathBuf; 2] {
    read_long(contract, open_ndjson(text)).unwrap().publish(&directory, false, Compression::Snappy).unwrap();
    ["values", "present"].map(|table| directory.join(format!("{table}.parquet")))
}

fn read_parquet(path: &Path) -> DataFrame {
    ParquetReader::new(File::open(path).unwrap()).finish().unwrap()
}

#[test]
fn every_scalar_is_kept_as_an_index_and_as_a_value() {
    for (ty, values) in SCALARS {
        let is_float = ty.starts_with("float");
        let index_type = if is_float { "int8" } else { ty };
        let contract = compile_contract(&format!(
            "pivot: {{ index: {{ k: {{ type: {index_type} }} }}, metrics: [a, b, c], values: {{ v: {{ type: {ty}, nullable: true }} }} }}"
        ));
        let lines = values.iter().enumerate().flat_map(|(index, value)| {
            let key = if is_float { index.to_string() } else { value.to_string() };
            [("a", *value), ("b", "null")]
                .map(|(metric, cell)| format!("{{\"k\":{key},\"metric\":\"{metric}\",\"v\":{cell}}}\n"))
        });
        let sorted: String = lines.clone().collect();
        let reversed: String = lines.rev().collect();

        let directory = tempfile::tempdir().unwrap();
        let [wide, mask] = publish_packed(&contract, &reversed, directory.path().join("wide"));
        let reshape = contract.reshape().unwrap();
        let matrix = reshape.wide(&wide, Some((&mask).into())).unwrap();
        for name in ["long.parquet", "long.arrow", "long.ndjson"] {
            let path = directory.path().join(name);
            let ndjson_path = directory.path().join("again.ndjson");
            matrix.write_long(&path, Compression::Snappy).unwrap();
            assert_eq!(reshape.round_trip(&path, None).unwrap().rows, values.len(), "{ty} {name}");
            reshape.long(&path).unwrap().write_long(&ndjson_path, Compression::Snappy).unwrap();
            assert_eq!(fs::read_to_string(ndjson_path).unwrap(), sorted, "{ty} {name}");
        }
        let read_by_polars = read_parquet(&directory.path().join("long.parquet"));
        assert_eq!(compare(&matrix.to_long().unwrap(), &read_by_polars), Ok(()), "{ty}");
    }
}

#[test]
fn packed_files_identify_their_pair_and_contract() {
    let contract = compile_pivot(FLOAT_VALUES);
    let directory = tempfile::tempdir().unwrap();
    let one_cell = r#"{"k": "x", "metric": "a", "value": 1}"#;
    let [values, mask] = publish_packed(&contract, one_cell, directory.path().join("one"));
    // This table's value matrix has the same cells, so only the metadata shows that the mask belongs to another table.
    let two_cells = format!("{one_cell}\n{}", r#"{"k": "x", "metric": "b", "value": null}"#);
    let [_, other_mask] = publish_packed(&contract, &two_cells, directory.path().join("two"));

    let reshape = contract.reshape().unwrap();
    assert_eq!(describe_refusal(reshape.wide(&values, None)), "mask_ids 0 []");
    assert_eq!(describe_refusal(reshape.round_trip(&values, None)), "mask_ids 0 []");
    assert_eq!(describe_refusal(reshape.wide(&values, Some(other_mask.into()))), "mask_ids 0 []");
    let stricter = compile_pivot("values: { value: { type: float64, nullable: true, min: 0 } }");
    assert_eq!(describe_refusal(stricter.reshape().unwrap().wide(&values, Some(mask.into()))), "schema 0 []");

    let without_metadata = reshape.wide(&values, Some(open_csv("k,b,a\nx,false,true\n"))).unwrap();
    assert_eq!(format_rows(&without_metadata.to_long().unwrap()), "k metric value | x a 1.0");
}

#[test]
fn output_bytes_are_independent_of_input_order() {
    let contract = compile_pivot(FLOAT_VALUES);
    let directory = tempfile::tempdir().unwrap();
    let lines = [r#"{"k": "y", "metric": "a", "value": 1}"#, r#"{"k": "x", "metric": "b", "value": null}"#];
    let publish_bytes = |text: String, name| {
        publish_packed(&contract, &text, directory.path().join(name)).map(|path| fs::read(path).unwrap())
    };
    assert_eq!(publish_bytes(lines.join("\n"), "one"), publish_bytes([lines[1], lines[0]].join("\n"), "two"));
}
