//! String formats, `multiple_of`, the constraints of `json` values, and those on unknown fields.

use indenture::polars::prelude::*;

use crate::support::{
    admit_file, admit_ndjson, assert_verdicts, compile_contract, format_column_names, list_rejections,
};

/// Asserts that `field` accepts each of `accepted`, and rejects each of `rejected` with the code beside it.
#[track_caller]
fn assert_codes(field: &str, accepted: &[&str], rejected: &[(&str, &str)]) {
    let contract = compile_contract(&format!("fields:\n  v: {{ {field} }}"));
    let find_code = |json: &str| {
        contract
            .check_json(format!("{{\"v\":{json}}}"))
            .err()
            .map(|violations| violations.first().code.as_str())
    };
    for json in accepted {
        assert_eq!(find_code(json), None, "{json} as {field}");
    }
    for (json, code) in rejected {
        assert_eq!(find_code(json), Some(*code), "{json} as {field}");
    }
}

fn write_parquet(mut frame: DataFrame) -> Vec<u8> {
    let mut file = Vec::new();
    ParquetWriter::new(&mut file).finish(&mut frame).unwrap();
    file
}

#[test]
fn formats_follow_their_standards() {
    let long_label = "a".repeat(64);
    let cases: [(&str, &[&str], &[&str]); 7] = [
        (
            "email",
            &["a.b~@example.com", "\"a @b\"@example.com", "a@[127.0.0.1]", "a@[IPv6:::1]"],
            &["a", ".a@b.c", "a..b@c.d", "a@b=c.d", "a@[::1]", "é@b.c", "A <a@b.c>", "a@b.c, d@e.f"],
        ),
        (
            "hostname",
            &["a", "1.example.com", "xn--4gbwdl.xn--wgbh1c"],
            &["", "-a", "a-", "a_b", "a.", "é", &long_label],
        ),
        (
            "uri",
            &["urn:isbn:1", "http://[::1]:80/a?b#c"],
            &["/a", "//a/b", "http://a b", "http://a/é", "a:%zz"],
        ),
        ("uri_reference", &["", "../a#b", "//a/b"], &["\\a", "#a#b"]),
        ("iri", &["http://a/é"], &["/é"]),
        ("date", &["2024-02-29"], &["2023-02-29"]),
        ("date_time", &["2024-02-29t00:00:00.1234567891z"], &["2024-02-29 00:00:00Z", "2024-02-29T00:00:00"]),
    ];
    for (format, accepted, rejected) in cases {
        let field = format!("type: string, format: {format}");
        for text in accepted {
            assert_codes(&field, &[&format!("{text:?}")], &[]);
        }
        for text in rejected {
            assert_codes(&field, &[], &[(&format!("{text:?}"), "format")]);
        }
    }
}

#[test]
fn multiple_of_is_exact_for_each_numeric_type() {
    assert_verdicts(
        "type: int64, multiple_of: 3",
        &[("-9", "-9"), ("9007199254740993", "9007199254740993"), ("10", "!range")],
    );
    assert_codes(
        "type: decimal, precision: 9, scale: 2, multiple_of: 0.05",
        &["0.15", "-1"],
        &[("0.16", "range")],
    );
    assert_codes("type: float64, multiple_of: 0.01", &["0.07", "1e300"], &[("0.075", "range")]);
}

#[test]
fn multiple_of_is_enforced_in_csv_and_parquet() {
    let body = "fields: { a: { type: int64, multiple_of: 2 }, b: { type: float64, multiple_of: 0.1 } }";
    let csv = admit_file(body, "in.csv", b"a,b\n2,0.3\n3,0.3\n2,0.35\n").unwrap();
    let frame = df!("a" => [2_i64, 3, 2], "b" => [0.3, 0.3, 0.35]).unwrap();
    let parquet = admit_file(body, "in.parquet", &write_parquet(frame)).unwrap();
    assert_eq!((csv.rejected().len(), parquet.rejected().len()), (2, 2));
}

#[test]
fn violation_is_that_of_the_only_alternative_with_the_json_type() {
    let field = "type: json, any_of: [{ type: int64, min: 1 }, { type: string, non_blank: true }]";
    assert_codes(
        field,
        &["7", "\"7\""],
        &[("0", "range"), ("\" \"", "blank"), ("true", "type"), ("null", "null")],
    );
}

#[test]
fn combinators_count_matches() {
    let alternatives = "[{ type: int8, min: 0 }, { type: int8, max: 5 }]";
    assert_codes(&format!("type: json, one_of: {alternatives}"), &["-1", "6"], &[("3", "type")]);
    assert_codes(&format!("type: json, all_of: {alternatives}"), &["3"], &[("6", "range")]);
    assert_codes(&format!("type: json, none_of: {alternatives}"), &["\"3\""], &[("6", "type")]);
    assert_codes(
        "type: json, constants: [1, { a: [true], b: x }]",
        &["1.0", r#"{"b":"x","a":[true]}"#],
        &[("true", "enum")],
    );
}

#[test]
fn children_are_matched_by_index_or_by_key() {
    assert_codes(
        "type: json, prefix_items: [string], rest: bool",
        &["[]", r#"["a",true]"#],
        &[(r#"["a",1]"#, "type"), ("{}", "type")],
    );
    assert_codes(
        "type: json, key_patterns: { ^a: { type: int8, min: 1 }, b$: { type: int8, max: 2 } }, rest: bool",
        &[r#"{"a":3,"b":0,"ab":2,"c":true}"#],
        &[(r#"{"ab":3}"#, "range"), (r#"{"c":1}"#, "type"), ("[]", "type")],
    );
}

#[test]
fn failed_alternative_leaves_the_record_unchanged() {
    let body = "fields:
  a: int8
  v: { type: json, any_of: [{ type: struct, unknown: drop, fields: { b: int8 }, checks: { c: b > 0 } }, { type: map, of: int8 }] }
  z: int8
checks: { ordered: a < z }";
    let batch = admit_ndjson(
        body,
        "{\"a\":1,\"v\":{\"b\":0,\"x\":1},\"z\":2}\n{\"a\":1,\"v\":{\"b\":0,\"x\":true},\"z\":2}",
    );
    assert_eq!((batch.main().height(), batch.rejected().len()), (1, 1));
}

#[test]
fn recursive_alternatives_are_bounded_in_time_and_depth() {
    let field = "type: json, reference: node, definitions: { node: { type: json, any_of: [int8,
      { type: list, max_length: 1, of: { type: json, reference: node } },
      { type: list, of: { type: json, reference: node } }] } }";
    let nest = |depth: usize, leaf: &str| format!("{}{leaf}{}", "[".repeat(depth), "]".repeat(depth));
    assert_codes(field, &[&nest(60, "1")], &[(&nest(60, "true"), "type"), (&nest(100, "1"), "too_deep")]);
}

#[test]
fn record_without_fields_keeps_everything_in_extra() {
    let batch = admit_ndjson("unknown: keep\nfields: {}", "{\"a\":1}\n{}");
    assert_eq!(batch.main().height(), 2);
    assert!(format_column_names(batch.main()).ends_with("_extra"));
    assert_eq!(admit_ndjson("fields: {}", "{\"a\":1}\n{}").main().height(), 1);
    assert_eq!(admit_file("unknown: keep\nfields: {}", "in.csv", b"a,b\n1,2\n").unwrap().main().height(), 1);
}

#[test]
fn unknown_fields_are_constrained_in_every_format() {
    let body =
        "unknown: keep\nunknown_fields: { type: map, min_length: 1, of: string }\nfields: { a: int64 }";
    let batch = admit_ndjson(body, "{\"a\":1,\"b\":\"x\"}\n{\"a\":1,\"b\":1}\n{\"a\":1}");
    assert_eq!(list_rejections(&batch), ["2 type _extra[0]", "3 length _extra"]);
    assert_eq!(admit_file(body, "in.csv", b"a\n1\n").unwrap().rejected().len(), 1);
    for frame in [df!("a" => [1_i64]), df!("a" => [1_i64], "b" => [1_i64])] {
        assert_eq!(
            admit_file(body, "in.parquet", &write_parquet(frame.unwrap())).unwrap().rejected().len(),
            1
        );
    }
}

#[test]
fn is_present_tells_null_from_absent() {
    let field = "{ type: int64, optional: true, nullable: true, track_presence: true }";
    let body = format!(
        "fields:\n  a: {field}\n  s: {{ type: struct, optional: true, fields: {{ b: {field} }} }}\n\
         checks: {{ same: is_present(a) == is_present(s.b) }}"
    );
    let input = "{}\n{\"a\":null}\n{\"s\":{\"b\":null}}\n{\"a\":1,\"s\":{\"b\":null}}\n{\"s\":{}}\n{\"a\":null,\"s\":{\"b\":1}}";
    assert_eq!(list_rejections(&admit_ndjson(&body, input)), ["2 check same", "3 check same"]);

    let body = format!("fields: {{ a: {field} }}\nchecks: {{ given: is_present(a) }}");
    let frame = df!("a" => [None, None, Some(1_i64)], "a_present" => [false, true, true]).unwrap();
    assert_eq!(
        list_rejections(&admit_file(&body, "in.parquet", &write_parquet(frame)).unwrap()),
        ["1 check given"]
    );
}
