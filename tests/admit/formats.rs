//! JSON files and typed tables as input.

use indenture::polars::prelude::*;
use indenture::{Batch, Error};
use sha2::{Digest, Sha256};

use crate::support::{compile_contract, format_column, list_rejections};

const JSON_FIELD: &str = "fields: { v: json }";

fn admit_json(text: &str, records_path: Option<&str>, chunk_bytes: usize) -> Result<Batch, Error> {
    let contract = compile_contract(JSON_FIELD);
    let admission =
        contract.admit().reader("in.json", text.as_bytes()).chunk_bytes(chunk_bytes).max_record_bytes(200);
    if let Some(path) = records_path { admission.records(path) } else { admission }.collect()
}

#[test]
fn json_file_may_be_array_wrapper_ndjson_or_pretty_printed() {
    let escaped_record = r#"{"v":"\\\"],{\\"}"#;
    let files = [
        (format!("\u{feff} [\n {escaped_record} ,\r\n{{}}, {{\n\"v\": [[],[]]}}\n]\n"), None),
        (
            format!(r#"{{"n":[1],"a.b":{{"data":[{escaped_record},{{}},{{"v":[[],[]]}}],"more":"]"}}}}"#),
            Some("a.b.data"),
        ),
        (format!("{escaped_record}\n{{}}\n{{\"v\":[[],[]]}}"), None),
        (format!("{{\n{}\n{{\n}}\n{{\n  \"v\": [[],[]]\n}}\n", &escaped_record[1..]), None),
    ];
    for ((text, records_path), chunk_bytes) in
        files.iter().flat_map(|file| [1, 5, 64, 1 << 20].map(|bytes| (file, bytes)))
    {
        let batch = admit_json(text, *records_path, chunk_bytes).unwrap();
        assert_eq!(
            (list_rejections(&batch), format_column(batch.main(), "source_line")),
            (vec!["2 missing v".to_owned()], "1, 3".to_owned()),
            "{text}"
        );
        assert_eq!(batch.manifest().sources[0].lines, 3);
    }
    for empty in ["[]", " [ \n ] "] {
        assert_eq!(admit_json(empty, None, 1).unwrap().counts().records(), 0);
    }
}

#[test]
fn rejected_element_is_hashed_without_surrounding_whitespace() {
    let short = "{ \"w\":\n1}";
    let long = format!("{{\"v\":\"{}\"}}", "x".repeat(900));
    let text = format!("[ {short} ,\n  {long}, {{\"v\":1}}]");
    for chunk_bytes in [7, 1 << 20] {
        let batch = admit_json(&text, None, chunk_bytes).unwrap();
        assert_eq!(
            (list_rejections(&batch), format_column(batch.main(), "source_line")),
            (vec!["1 extra_key w".to_owned(), "2 too_long".to_owned()], "3".to_owned())
        );
        for (rejection, bytes) in batch.rejected().iter().zip([short, &long]) {
            assert_eq!(
                (rejection.offset, rejection.sha256),
                (text.find(bytes).map(|offset| offset as u64), Some(Sha256::digest(bytes).into()))
            );
        }
    }
}

#[test]
fn json_file_stops_run_at_first_syntax_error() {
    let cases = [
        (r#"[{"v":1},{"v":"open},{"v":3}]"#, None, "record 2, which starts at byte 10"),
        (r#"[{"v":1} {"v":2}]"#, None, "record 1"),
        (r#"[{"v":1},]"#, None, "record 2"),
        (r#"[{"v":1}}"#, None, "record 1"),
        (r#"[{"v":1},{"v":2}"#, None, "before the array is closed"),
        ("{\n\"v\":1\n{\n\"v\":2}\n{\n\"v\":3}", None, "record 1"),
        ("{\n\"v\":1},\n\"w\":2}\n{\n\"v\":3}", None, "record 2"),
        (&format!("{{\n\"v\":1\n{}", "{\"v\":2}\n".repeat(50)), None, "record 1"),
        ("{\"v\": [\n  {\"v\":1},\n  {\"v\":2}\n", None, "record 1"),
        ("[", None, "before the array is closed"),
        (r#"[{"v":1}] [{"v":2}]"#, None, "after the array"),
        (r#"{"data":[],"n":"#, Some("data"), "after the array"),
        (r#"{"data":[],"data":[{"v":1}]}"#, Some("data"), "occurs twice"),
        (r#"{"rows":[]}"#, Some("data"), "nothing at `data`"),
        (r#"{"data":{}}"#, Some("data"), "is not an array"),
    ];
    for ((text, records_path, expected), chunk_bytes) in
        cases.into_iter().flat_map(|case| [3, 1 << 20].map(|bytes| (case, bytes)))
    {
        let error = admit_json(text, records_path, chunk_bytes).unwrap_err().to_string();
        assert!(error.starts_with("can't read in.json: ") && error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn malformed_oversize_record_does_not_merge_later_records() {
    let padding = "x".repeat(300);
    for text in [
        format!(r#"[{{"v":0}},{{"v":"{padding}",{{"v":2}},{{"v":3}}}},{{"v":4}}]"#),
        format!(r#"[{{"v":0}},{{"v":"{padding}}},{{"v":2}},{{"v":3"}},{{"v":4}}]"#),
        format!(r#"[{{"v":0}},{{"v":"{padding}"}} {{"v":2}}]"#),
        format!("{{\n\"v\":0}}\n{{\"v\":\"{padding}\"\n{{\"v\":2}}}}\n{{\"v\":3}}"),
    ] {
        for chunk_bytes in [1, 7, 1 << 20] {
            let error = admit_json(&text, None, chunk_bytes).unwrap_err().to_string();
            assert!(error.contains("it is not JSON in record 2"), "{text}: {error}");
        }
    }
}

#[test]
fn well_formed_oversize_record_is_one_rejection() {
    let values = r#"{ }, [ ], -1.5e+3, null, "\\\"]é", {"a" : [true], "b": {}}, "#.repeat(20);
    let text = format!(r#"[{{"v":[{values}0]}} ,{{"v":1}}]"#);
    for chunk_bytes in [1, 7, 1 << 20] {
        let batch = admit_json(&text, None, chunk_bytes).unwrap();
        assert_eq!(list_rejections(&batch), ["1 too_long"]);
        assert_eq!(format_column(batch.main(), "source_line"), "2");
    }
}

#[test]
fn typed_table_accepts_narrower_types_and_refuses_other_schemas() {
    let contract = compile_contract(
        "fields: { n: { type: int64, min: 0 }, s: { type: string, optional: true }, l: { type: list, of: date, nullable: true } }",
    );
    let admit_frame = |frame: DataFrame| contract.admit().batch("run").frame("in", &frame).collect();
    let batch =
        admit_frame(df!("l" => [None::<bool>, None], "s" => [None, Some("a")], "n" => [1_u8, 2]).unwrap())
            .unwrap();
    assert_eq!(
        ["source_file", "n", "s"].map(|name| format_column(batch.main(), name)),
        [r#""run/in", "run/in""#, "1, 2", r#"null, "a""#]
    );
    let rejection =
        admit_frame(df!("n" => [-1], "l" => [None::<bool>]).unwrap()).unwrap().rejected()[0].clone();
    assert_eq!((rejection.line, rejection.path(), rejection.offset, rejection.sha256), (1, "n", None, None));
    for frame in [
        df!("n" => [1.0], "l" => [None::<bool>]),
        df!("n" => [1]),
        df!("n" => [1], "l" => [None::<bool>], "x" => [1]),
    ] {
        assert!(
            matches!(admit_frame(frame.unwrap()), Err(Error::Refused(refusal)) if refusal.code.as_str() == "schema")
        );
    }
}

#[test]
fn columns_match_field_names_or_column_names_unless_ambiguous() {
    let admit_frame = |second: &str, frame: PolarsResult<DataFrame>| {
        let body =
            format!("fields: {{ a: {{ type: int32, column: b }}, b: {{ type: int32, column: {second} }} }}");
        let batch = compile_contract(&body).admit().frame("in", &frame.unwrap()).collect();
        batch.map(|batch| ["b", second].map(|name| format_column(batch.main(), name)).join(" "))
    };
    assert_eq!(admit_frame("c", df!("a" => [1], "b" => [2])).unwrap(), "1 2");
    assert_eq!(admit_frame("c", df!("b" => [1], "c" => [2])).unwrap(), "1 2");
    assert!(
        admit_frame("a", df!("a" => [1], "b" => [2]))
            .unwrap_err()
            .to_string()
            .contains("ambiguous whether `a`")
    );
}

#[test]
fn non_finite_float_is_coerced_to_its_name() {
    let frame = df!("s" => [f64::NAN, f64::NEG_INFINITY, 0.5]).unwrap();
    let batch = compile_contract("fields: { s: { type: string, coerce: true } }")
        .admit()
        .frame("in", &frame)
        .collect();
    assert_eq!(format_column(batch.unwrap().main(), "s"), r#""NaN", "-Infinity", "0.5""#);
}

#[test]
fn float_is_coerced_to_its_exact_integer_value() {
    let frame = df!("a" => [123_456_792.0_f32], "b" => [2_f64.powi(60)]).unwrap();
    let contract =
        compile_contract("fields: { a: { type: int64, coerce: numbers }, b: { type: int64, coerce: true } }");
    let batch = contract.admit().frame("in", &frame).collect().unwrap();
    assert_eq!(
        ["a", "b"].map(|name| format_column(batch.main(), name)),
        ["123456792", "1152921504606846976"]
    );
}

#[test]
fn rejected_row_is_kept_with_every_column() {
    let directory = tempfile::tempdir().unwrap();
    let frame = df!("j" => ["{oops"], "n" => [7]).unwrap();
    let contract = compile_contract("fields: { j: json, n: int32 }");
    let published =
        contract.admit().frame("in", &frame).keep_rejected(true).publish(directory.path().join("out"));
    let raw = std::fs::read_to_string(published.unwrap().directory.join("rejected.raw")).unwrap();
    assert_eq!(raw, "{\"j\":\"{oops\",\"n\":7}\n");
}

#[test]
fn long_primary_key_is_not_copied_for_each_detail_row() {
    let contract = compile_contract("key: [k]\nfields: { k: string, l: { type: list, table: l, of: int8 } }");
    // Copies would take 100 GB.
    let record = format!(r#"{{"k":"{}","l":[{}0]}}"#, "k".repeat(1_000_000), "0,".repeat(99_999));
    let directory = tempfile::tempdir().unwrap();
    let published =
        contract.admit().reader("in", record.as_bytes()).publish(directory.path().join("out")).unwrap();
    let detail_table = published.manifest.files.iter().find(|file| file.name == "l.parquet").unwrap();
    assert!(detail_table.rows == 100_000 && detail_table.bytes < 1_000_000);
}
