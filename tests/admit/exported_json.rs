//! JSON as Python and delivery streams write it.

use crate::support::{
    admit_file, admit_ndjson, assert_error, assert_records, assert_verdicts, format_column,
};

#[test]
fn bare_non_finite_numbers_need_non_finite() {
    assert_verdicts(
        "type: float32, non_finite: true",
        &[
            ("NaN", "NaN"),
            (" Infinity", "inf"),
            ("-Infinity", "-inf"),
            ("-NaN", "!json_syntax"),
            ("NaNa", "!json_syntax"),
        ],
    );
    assert_verdicts("type: float64, non_finite: true, min: 0", &[("NaN", "!range"), ("-Infinity", "!range")]);
    assert_verdicts("type: list, of: { type: float64, non_finite: true }", &[("[1, NaN]", "[1.0, NaN]")]);
    for field in ["type: float64", "type: string", "type: json", "type: float64, encoded: json"] {
        assert_verdicts(field, &[("NaN", "!json_syntax"), ("-Infinity", "!json_syntax")]);
    }
    let batch = admit_ndjson("fields: { v: float64 }", r#"{"v":-Infinity}"#);
    assert!(batch.rejected()[0].violations.first().message.contains("`non_finite`"));
}

#[test]
fn null_values_match_bare_nan() {
    for field_type in ["float64, non_finite: true", "float64", "string"] {
        assert_verdicts(
            &format!("type: {field_type}, nullable: true, null_values: [NaN]"),
            &[("NaN", "null")],
        );
    }
    assert_verdicts("type: float64, nullable: true, null_values: [NaN]", &[("Infinity", "!json_syntax")]);
}

#[test]
fn concatenated_records_are_read_from_json_files() {
    let body = "fields: { v: string, x: { type: float64, non_finite: true } }";
    for first_value in ["}{".to_owned(), "a".repeat(100_000)] {
        let records =
            [&format!(r#"{{"v":"{first_value}","x":NaN}}"#), r#"{"v":"b","x":1}"#, r#"{"v":"c","x":2}"#];
        for separator in ["", " "] {
            assert_records(body, "in.json", records.join(separator).as_bytes(), &records.join("\n"));
        }
    }
    let batch = admit_file("fields: { v: int8 }", "in.json", b"{\"v\":1}{\"v\":\"\"}\n{\"v\":3}").unwrap();
    assert_eq!(format_column(batch.main(), "source_line"), "1, 3");
    assert_error("fields: { v: int8 }", "in.json", br#"{"v":1}{"v":2"#, &["record 2"]);
}

#[test]
fn concatenated_records_in_ndjson_name_the_format() {
    let batch = admit_ndjson("fields: { v: int8 }", r#"{"v":1}{"v":2}"#);
    assert!(batch.rejected()[0].violations.first().message.ends_with("need the format `json`"));
}

#[test]
fn bare_nan_is_read_on_either_side_of_a_tag() {
    let body = "types: { real: { type: float64, non_finite: true } }
fields:
  v: { type: union, tag: kind, fields: { shared: real }, variants: { a: { fields: { x: real } } } }";
    let quoted = r#"{"v":{"x":"NaN","kind":"a","shared":"-Infinity"}}"#;
    assert_records(body, "in.ndjson", br#"{"v":{"x":NaN,"kind":"a","shared":-Infinity}}"#, quoted);
}
