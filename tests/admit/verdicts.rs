//! What each rule accepts, and the code and path that it gives otherwise.

use crate::support::{admit_ndjson, assert_verdicts, compile_contract, format_column, list_rejections};

#[test]
fn integers_are_never_rounded_or_wrapped() {
    let max = "18446744073709551615";
    assert_verdicts(
        "type: uint64",
        &[(max, max), ("18446744073709551616", "!range"), ("-1", "!range"), ("-0", "0")],
    );
    assert_verdicts(
        "type: int64",
        &[("-9223372036854775808", "-9223372036854775808"), ("9223372036854775808", "!range")],
    );
    assert_verdicts(
        "type: int64",
        &[("12345678", "12345678"), ("123456789", "123456789"), (&"9".repeat(5000), "!range")],
    );
    assert_verdicts(
        "type: int8",
        &[("2.0", "!type"), ("1e2", "!type"), ("\"2\"", "!type"), ("true", "!type"), ("128", "!range")],
    );
    assert_verdicts(
        "type: int8",
        &[("01", "!json_syntax"), ("-", "!json_syntax"), ("+1", "!json_syntax"), ("null", "!null")],
    );
    assert_verdicts(
        "type: int8, exclusive_min: 0, max: 5",
        &[("0", "!range"), ("1", "1"), ("5", "5"), ("6", "!range")],
    );
}

#[test]
fn coercion_is_opt_in_and_exact() {
    assert_verdicts(
        "type: int32, coerce: true",
        &[("\"12\"", "12"), ("2.0", "2"), ("1e3", "1000"), ("2.75", "!precision")],
    );
    assert_verdicts(
        "type: int32, coerce: true",
        &[("\" 1\"", "!type"), ("\"007\"", "!type"), ("true", "!type"), ("1e99", "!range")],
    );
    assert_verdicts(
        "type: bool, coerce: true",
        &[("\"true\"", "true"), ("\"yes\"", "!type"), ("1", "!type")],
    );
    assert_verdicts("type: string, coerce: true", &[("1.50", "\"1.50\""), ("true", "!type")]);
}

#[test]
fn floats_keep_every_bit() {
    assert_verdicts(
        "type: float64",
        &[("90.28571428571429", "90.28571428571429"), ("-0", "-0.0"), ("7", "7.0"), ("1e999", "!range")],
    );
    assert_verdicts(
        "type: float64",
        &[("9007199254740993", "!precision"), ("10000000000000000000000", "1e22"), ("\"NaN\"", "!type")],
    );
    assert_verdicts(
        "type: float64",
        &[(".5", "!json_syntax"), ("1.", "!json_syntax"), ("1.e2", "!json_syntax"), ("1e", "!json_syntax")],
    );
    assert_verdicts(
        "type: float32",
        &[("16777217", "!precision"), ("1e39", "!range"), ("1.0000000596046447754", "1.0000001")],
    );
    assert_verdicts("type: float32, max: 0.1", &[("0.1", "0.1"), ("0.10000001", "!range")]);
    assert_verdicts(
        "type: float64, non_finite: true, min: 0",
        &[("\"Infinity\"", "inf"), ("\"NaN\"", "!range"), ("1e999", "!range")],
    );
}

#[test]
fn decimals_are_exact() {
    let money = "type: decimal, precision: 8, scale: 2";
    assert_verdicts(
        money,
        &[("1.5e2", "150.00"), ("-0.1200", "-0.12"), ("0.129", "!precision"), ("1000000", "!range")],
    );
    assert_verdicts(money, &[("1000000.001", "!precision"), ("\"1\"", "!type")]);
}

#[test]
fn string_must_be_valid_unicode_and_is_normalized_before_constraints() {
    assert_verdicts(
        "type: string, max_length: 2",
        &[(r#""\ud83d\ude00é""#, "\"😀é\""), ("\"abc\"", "!length"), (r#""\ud83d""#, "!json_syntax")],
    );
    assert_verdicts(
        "type: string, non_blank: true, min_length: 3",
        &[(r#""\u3000 ""#, "!blank"), ("\"😀\"", "!length"), ("\"a\tb\"", "!json_syntax")],
    );
    assert_verdicts(
        "type: string, normalize: [trim, uppercase], pattern: '^S+$'",
        &[("\" ß \"", "\"SS\""), ("\"t\"", "!pattern")],
    );
    assert_verdicts(
        "type: string, format: ipv4",
        &[("\"10.0.0.1\"", "\"10.0.0.1\""), ("\"10.0.0.256\"", "!format")],
    );
    let uuid = "\"123e4567-E89B-12d3-a456-426614174000\"";
    assert_verdicts(
        "type: string, format: uuid",
        &[(uuid, uuid), (&uuid.replace('a', "g"), "!format"), (&uuid.replace("7-", "-7"), "!format")],
    );
    assert_verdicts(
        "type: enum, values: [NO, 1.10, 007]",
        &[("\"007\"", "\"007\""), ("\"7\"", "!enum"), ("false", "!type")],
    );
}

#[test]
fn null_values_are_stored_as_null() {
    assert_verdicts(
        "type: date, nullable: true, null_values: ['0000-00-00']",
        &[("\"0000-00-00\"", "null"), ("\"0000-00-01\"", "!format")],
    );
    assert_verdicts(
        "type: float64, nullable: true, coerce: true, null_values: [-999]",
        &[("-999.0", "null"), ("\"-999\"", "null"), ("-999.5", "-999.5")],
    );
    assert_verdicts(
        "type: string, nullable: true, normalize: [trim], null_values: [n/a]",
        &[("\" n/a\"", "null")],
    );
    assert_verdicts(
        "type: struct, fields: { a: int8 }, nullable: true, null_values: [[]]",
        &[("[ ]", "null"), ("[1]", "!type"), ("{}", "!missing")],
    );
}

#[test]
fn unique_compares_decoded_values() {
    assert_verdicts(
        "type: list, unique: true, of: { type: string, normalize: [lowercase] }",
        &[(r#"["a","A"]"#, "!unique")],
    );
    assert_verdicts(
        "type: list, unique: true, of: float64",
        &[("[1,1.0]", "!unique"), ("[1,2]", "[1.0, 2.0]")],
    );
    assert_verdicts(
        "type: list, unique: true, of: json",
        &[(r#"[{"a":1,"b":2},{"b":2.0,"a":1}]"#, "!unique"), ("[1,true]", r#"["1", "true"]"#)],
    );
    assert_verdicts(
        "type: list, unique: true, of: { type: list, of: int8 }",
        &[("[[1],[1]]", "!unique"), ("[[1,2],[1],[]]", "[[1, 2], [1], []]")],
    );
    assert_verdicts(
        "type: list, unique: true, of: { type: map, of: int8 }",
        &[(r#"[{"a":1,"b":2},{"b":2,"a":1}]"#, "!unique")],
    );
    let pairs =
        "type: list, unique: true, of: { type: struct, fields: { a: int8, b: { type: int8, default: 0 } } }";
    assert_verdicts(
        pairs,
        &[(r#"[{"a":1},{"b":0,"a":1}]"#, "!unique"), (r#"[{"a":1},{"a":1,"b":1}]"#, "[{1, 0}, {1, 1}]")],
    );
}

#[test]
fn keys_are_compared_after_unescaping_and_normalizing() {
    let batch =
        admit_ndjson("fields: { v: int64 }", "{\"\\u0076\":1}\n{\"v\":1,\"\\u0076\":2}\n{\"v\":1,\"+1\":2}");
    assert_eq!(list_rejections(&batch), ["2 repeated_key v", "3 extra_key [?]"]);
    assert_eq!(
        list_rejections(&admit_ndjson("unknown: drop\nfields: { v: int8 }", r#"{"x":1,"v":1,"x":2}"#)),
        ["1 repeated_key x"]
    );
    let map = "fields: { m: { type: map, of: int8, keys: { normalize: [trim], max_length: 1 } } }";
    assert_eq!(
        list_rejections(&admit_ndjson(map, "{\"m\":{\"a\":1,\" a\":2}}\n{\"m\":{\"ab\":1}}")),
        ["1 repeated_key m[1]", "2 length m[0]"]
    );
}

#[test]
fn violations_are_in_input_order_and_never_quote_values() {
    let contract = compile_contract(
        "fields: { a: { type: string, pattern: '^x' }, b: { type: list, of: int8, unique: true }, c: bool }",
    );
    let violations =
        contract.check_json(r#"{"a":"SECRET","z":{"deep":["SECRET"]},"b":[1,"SECRET",1]}"#).unwrap_err();
    let actual: Vec<_> =
        violations.iter().map(|violation| format!("{} {}", violation.code, violation.path)).collect();
    assert_eq!(actual, ["pattern a", "extra_key z", "type b[1]", "unique b", "missing c"]);
    assert!(!violations.to_string().contains("SECRET"));
    assert_eq!(contract.check_json(format!("{{\"b\":[{}0]}}", "true,".repeat(40))).unwrap_err().len(), 16);
    assert_eq!(contract.check_json(format!("{{\"{}\":1}}", "é".repeat(99))).unwrap_err().first().path, "[?]");
}

#[test]
fn malformed_line_has_exactly_one_violation() {
    let batch = admit_ndjson(
        "fields: { v: int64 }",
        b"{\"v\":\"no\", oops}\nnull\n[1,\n{\"v\":3} x\n{\"v\":4,}\n{\"v\":\"\xff\"}\n{\"v\":5}",
    );
    assert_eq!(
        list_rejections(&batch),
        [
            "1 json_syntax",
            "2 object_required",
            "3 json_syntax",
            "4 json_syntax",
            "5 json_syntax",
            "6 json_syntax"
        ]
    );
    assert!(batch.rejected().iter().all(|rejection| rejection.violations.len() == 1));
}

#[test]
fn nesting_stops_at_128_levels() {
    let build_nested_record = |depth| format!("{{\"v\":{}{}}}\n", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(
        list_rejections(&admit_ndjson(
            "fields: { v: json }",
            [127, 128, 1_000_000].map(build_nested_record).concat()
        )),
        ["2 too_deep", "3 too_deep"]
    );
}

#[test]
fn struct_may_have_more_than_64_fields() {
    let fields: String = (0..200).map(|index| format!("  f{index}: int32\n")).collect();
    let build_record = |keys: Vec<usize>| {
        format!(
            "{{{}}}\n",
            keys.iter().map(|index| format!("\"f{index}\":{index}")).collect::<Vec<_>>().join(",")
        )
    };
    let input = [
        (0..200).rev().collect(),
        (0..200).filter(|&index| index != 130).collect(),
        (0..200).chain([64]).collect(),
    ]
    .map(build_record);
    let batch = admit_ndjson(&format!("fields:\n{fields}"), input.concat());
    assert_eq!(list_rejections(&batch), ["2 missing f130", "3 repeated_key f64"]);
    assert_eq!(format_column(batch.main(), "f199"), "199");
}

#[test]
fn only_accepted_record_reserves_its_primary_key() {
    let body = "key: [a, s.b]\nunknown: drop\nfields: { a: string, s: { type: struct, fields: { b: string } }, n: { type: int8, default: 0 } }";
    let input = r#"{"a":"x","s":{"b":"yz"},"n":"bad"}
{"a":"x","s":{"b":"yz"},"dropped":1}
{"a":"xy","s":{"b":"z"}}
{"a":"\u0078","s":{"b":"yz"},"dropped":1}"#;
    let batch = admit_ndjson(body, input);
    assert_eq!(list_rejections(&batch), ["1 type n", "4 duplicate_key a"]);
    assert_eq!(batch.manifest().dropped_keys, 1);
}

#[test]
fn unique_ignores_partial_values_of_malformed_encoded_json() {
    let field = "type: list, unique: true, of: { type: map, encoded: json, of: { type: list, of: int64 } }";
    let batch = admit_ndjson(
        &format!("fields: {{ x: {{ {field} }} }}"),
        r#"{"x":["{\"a\":[1,1,3],", "{\"a\":[1,1,"]}"#,
    );
    let codes: Vec<_> =
        batch.rejected()[0].violations.iter().map(|violation| violation.code.as_str()).collect();
    assert_eq!(codes, ["json_syntax"; 2]);
}

#[test]
fn null_values_match_after_decoding() {
    assert_verdicts(
        "type: float64, coerce: true, nullable: true, null_values: ['-999']",
        &[("-999", "null"), ("\"-999.0\"", "null")],
    );
    assert_verdicts(
        "type: int8, encoded: json, nullable: true, null_values: ['0']",
        &[("\" -0\"", "null"), ("\"1\"", "1")],
    );
    assert_verdicts(
        "type: string, coerce: true, normalize: [uppercase], nullable: true, null_values: ['1E5']",
        &[("1e5", "null")],
    );
    assert_verdicts(
        "type: float32, nullable: true, null_values: [-9999.9]",
        &[("-9999.90039", "null"), ("-9999", "-9999.0")],
    );
    assert_verdicts(
        "type: datetime, nullable: true, null_values: ['1970-01-01T00:00:00Z']",
        &[
            ("\"1970-01-01T01:00:00.000+01:00\"", "null"),
            ("\"1970-01-01T01:00:00Z\"", "1970-01-01 01:00:00 UTC"),
        ],
    );
}

#[test]
fn floats_are_compared_exactly_with_integer_bounds() {
    // 2^53 + 1 rounds down to 2^53, and 2^53 + 3 rounds up to 2^53 + 4.
    for (bound, accepted, rejected) in [
        ("max: 9223372036854775807", 9223372036854774784_i128, 9223372036854775808_i128),
        ("min: -9223372036854775807", -9223372036854774784, -9223372036854775808),
        ("min: 9007199254740993", 9007199254740994, 9007199254740992),
        ("max: 9007199254740993", 9007199254740992, 9007199254740994),
        ("exclusive_max: 9007199254740993", 9007199254740992, 9007199254740994),
        ("exclusive_min: 9007199254740995", 9007199254740996, 9007199254740994),
        ("exclusive_max: 9007199254740992", 9007199254740991, 9007199254740992),
    ] {
        let stored = format!("{:?}", accepted as f64);
        let cases = [(&*accepted.to_string(), &*stored), (&*rejected.to_string(), "!range")];
        assert_verdicts(&format!("type: float64, {bound}"), &cases);
    }
    assert_verdicts(
        "type: float32, max: 2147483647",
        &[("2147483648", "!range"), ("2147483520", "2147483500.0")],
    );
    assert_verdicts(
        "type: float64, max: 9.223372036854775807e18",
        &[("9223372036854775808", "9.223372036854776e18")],
    );
}

#[test]
fn integer_bound_of_a_float_is_written_exactly_and_keeps_the_fingerprint() {
    let [exact, rounded] = ["9223372036854775807", "9.223372036854776e18"]
        .map(|bound| compile_contract(&format!("fields: {{ v: {{ type: float64, max: {bound} }} }}")));
    let violations = exact.check_json(r#"{"v":1e19}"#).unwrap_err();
    assert_eq!(violations.first().message, "must be at most 9223372036854775807");
    assert!(exact.snapshot().contains("v: max = 9223372036854775807\n"));
    let schema = indenture_compiler::export::to_json_schema(&exact).text;
    assert!(schema.contains(r#""maximum": 9223372036854775807"#), "{schema}");
    assert_eq!(exact.fingerprint(), rounded.fingerprint());
}

#[test]
fn null_values_of_a_float_do_not_round_integers() {
    let field = |null: &str| format!("type: float64, nullable: true, null_values: [{null}]");
    assert_verdicts(
        &field("9007199254740992"),
        &[("9007199254740992.0", "null"), ("9007199254740993", "!precision")],
    );
    assert_verdicts(
        &field("9007199254740993"),
        &[
            ("9007199254740993", "null"),
            ("9007199254740993.0", "null"),
            ("9007199254740992", "9007199254740992.0"),
        ],
    );
    // This null value is the shortest decimal form of 2^63.
    assert_verdicts(
        &field("9223372036854776000"),
        &[("9223372036854775808", "null"), ("9223372036854775807", "!precision")],
    );
}
