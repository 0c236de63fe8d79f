//! Checks, computed columns and encoded fields.

use indenture::polars::prelude::*;

use crate::support::{admit_ndjson, compile_contract, format_column, list_rejections};

const FIELDS: &str = "fields:
  i: { type: int64, optional: true }
  u: { type: uint64, optional: true }
  d: { type: decimal, precision: 38, scale: 2, optional: true }
  f: { type: float64, optional: true }
  g: { type: float32, optional: true }
  b: { type: bool, optional: true }
  s: { type: string, optional: true, normalize: [trim] }
  type: { type: enum, values: [open, closed], optional: true }
  a.b: { type: int8, default: 4 }
  day: { type: date, optional: true }
  ms: { type: datetime, unit: ms, optional: true }
  ns: { type: datetime, unit: ns, optional: true }
  l: { type: list, of: { type: int64, nullable: true }, optional: true }
  m: { type: map, of: int8, optional: true }
  rows: { type: list, optional: true, of: { type: struct, fields: { q: int8, tags: { type: list, of: string, default: [] } } } }
";

/// Asserts the value of `expression` for each record. `!CODE` expects a rejection.
#[track_caller]
fn assert_evaluates_to(expression: &str, cases: &[(&str, &str)]) {
    for (record, expected) in cases {
        let batch =
            admit_ndjson(&format!("{FIELDS}computed: {{ x: '{expression}' }}"), format!("{{{record}}}"));
        let actual = batch
            .rejected()
            .first()
            .map_or_else(|| format_column(batch.main(), "x"), |rejection| format!("!{}", rejection.code()));
        assert_eq!(actual, *expected, "{expression} of {record}");
    }
}

#[test]
fn integer_overflow_is_rejected() {
    assert_evaluates_to(
        "i * 2 - 1",
        &[(r#""i":21"#, "41"), ("", "null"), (r#""i":4611686018427387904"#, "!overflow")],
    );
    assert_evaluates_to("-i", &[(r#""i":5"#, "-5"), (r#""i":-9223372036854775808"#, "!overflow")]);
    assert_evaluates_to("u", &[(r#""u":7"#, "7"), (r#""u":9223372036854775808"#, "!overflow")]);
    assert_evaluates_to("u > i", &[(r#""u":18446744073709551615,"i":-1"#, "true")]);
    assert_evaluates_to("field(\"a.b\") * (1 + 1)", &[("", "8")]);
}

#[test]
fn decimals_are_exact_and_floats_stay_finite() {
    assert_evaluates_to(
        "d * 1.075 + i",
        &[(r#""d":0.1,"i":1"#, "1.10750"), (r#""d":1e35,"i":0"#, "!overflow")],
    );
    assert_evaluates_to("d == 0.1 + 0.2", &[(r#""d":0.3"#, "true")]);
    assert_evaluates_to("d > 0.00000001", &[(r#""d":1e35"#, "true"), (r#""d":-1e35"#, "false")]);
    assert_evaluates_to("1 / f", &[(r#""f":4"#, "0.25"), (r#""f":0"#, "!overflow")]);
    assert_evaluates_to("g <= 0.1", &[(r#""g":0.1"#, "true")]);
}

#[test]
fn boolean_operators_use_three_valued_logic() {
    assert_evaluates_to(
        "b && i > 0",
        &[
            (r#""b":false"#, "false"),
            (r#""i":0"#, "false"),
            (r#""i":1"#, "null"),
            (r#""b":true,"i":1"#, "true"),
        ],
    );
    assert_evaluates_to(
        "b || i > 0",
        &[
            (r#""b":true"#, "true"),
            (r#""i":1"#, "true"),
            (r#""i":0"#, "null"),
            (r#""b":false,"i":0"#, "false"),
        ],
    );
    assert_evaluates_to(
        "!is_null(i) && !b",
        &[("", "false"), (r#""i":0"#, "null"), (r#""i":0,"b":false"#, "true")],
    );
    assert_evaluates_to("coalesce(d, 1)", &[("", "1.00"), (r#""d":0"#, "0.00")]);
}

#[test]
fn list_functions_distinguish_empty_from_null() {
    assert_evaluates_to(
        "sum(l)",
        &[(r#""l":[1,2]"#, "3"), (r#""l":[]"#, "0"), ("", "null"), (r#""l":[1,null]"#, "null")],
    );
    assert_evaluates_to(
        "sum(l)",
        &[
            (r#""l":[9223372036854775807,1]"#, "!overflow"),
            (r#""l":[9223372036854775807,1,-2]"#, "9223372036854775806"),
        ],
    );
    assert_evaluates_to(
        "max(rows.q) - min(rows.q)",
        &[(r#""rows":[{"q":3},{"q":-4},{"q":1}]"#, "7"), (r#""rows":[]"#, "null")],
    );
    assert_evaluates_to(
        "rows[1].tags[0]",
        &[
            (r#""rows":[{"q":1,"tags":["a"]},{"q":2,"tags":["b","c"]}]"#, "\"b\""),
            (r#""rows":[{"q":1}]"#, "null"),
        ],
    );
    assert_evaluates_to(
        "len(s) + len(l) + len(m) + len(rows.q)",
        &[(r#""s":" é😀 ","l":[null],"m":{"k":1},"rows":[{"q":0}]"#, "5")],
    );
}

#[test]
fn enums_and_times_compare_with_literals() {
    assert_evaluates_to(
        "r#type == \"closed\" || r#type == s",
        &[(r#""type":"closed""#, "true"), (r#""type":"open","s":"x""#, "false")],
    );
    assert_evaluates_to("day >= \"2031-01-01\"", &[(r#""day":"2030-12-31""#, "false")]);
    assert_evaluates_to(
        "ms < ns",
        &[(r#""ms":"2031-01-01T01:00:00+01:00","ns":"2031-01-01T00:00:00.000000001Z""#, "true")],
    );
}

#[test]
fn invalid_expression_is_contract_error() {
    let deeply_nested = format!("{}i{}", "(".repeat(40), ")".repeat(40));
    let cases = [
        ("s > i", "can't take a string and an integer"),
        ("f + i", "only through literals"),
        ("i / 2", "`/` is for floats"),
        ("r#type == \"opn\"", "did you mean `open`"),
        ("day < ms", "can't take a date and a datetime"),
        ("day < \"tomorrow\"", "is not a date"),
        ("sum(rows.tags) > 0", "list of lists"),
        ("dya < day", "did you mean `day`"),
        ("i % 2 == 0", "can't have `%`"),
        ("i = 2", "compare with `==`"),
        ("i + 1", "a check needs a boolean"),
        ("type == 1", "r#type"),
        (&deeply_nested, "brackets 32 deep"),
        (&"!".repeat(5000), "400 tokens"),
    ];
    for (expression, expected) in cases {
        let yaml = format!("contract: t\nversion: 1.0.0\n{FIELDS}checks: {{ x: '{expression}' }}");
        let error = indenture_compiler::compile_str(&yaml, "t.yaml").unwrap_err();
        assert!(
            error.diagnostics().len() == 1 && error.to_string().contains(expected),
            "{expression}: {error}"
        );
    }
}

#[test]
fn expressions_are_evaluated_after_each_valid_struct() {
    let body = "fields:
  items: { type: list, table: items, of: { type: struct, fields: { q: int8 }, computed: { twice: q * 2 }, checks: { small: twice < 10 } } }
  end: { type: int8, nullable: true }
computed: { total: sum(items.twice) }
checks: { in_order: end >= total }";
    let input = r#"{"items":[{"q":1},{"q":2}],"end":null}
{"items":[{"q":"x"},{"q":5}],"end":0}
{"items":[{"q":1}],"end":1}
{"items":[],"end":0,"total":0}"#;
    let batch = admit_ndjson(body, input);
    assert_eq!(list_rejections(&batch), ["2 type items[0].q", "3 check in_order", "4 extra_key total"]);
    assert_eq!(
        batch.rejected()[0].violations.iter().map(|violation| &*violation.path).collect::<Vec<_>>(),
        ["items[0].q", "items[1].small"]
    );
    assert_eq!(
        (format_column(batch.main(), "total"), format_column(batch.table("items").unwrap(), "twice")),
        ("6".to_owned(), "2, 4".to_owned())
    );
    assert_eq!(
        compile_contract(body).fingerprint(),
        compile_contract(&body.replace("q * 2", "q*2")).fingerprint()
    );
}

#[test]
fn encoded_column_is_typed_even_where_always_null() {
    let body = "fields:
  stu: { type: struct, encoded: json, nullable: true, null_values: [''], fields: { id: string, detail: { type: struct, nullable: true, fields: { age: int8 } } } }
  marks: { type: list, encoded: json, table: marks, of: int8, default: [] }";
    let students = [
        Some(r#"{"id":"2","detail":null}"#),
        Some("null"),
        Some(""),
        None,
        Some(r#"{"id":7,"#),
        Some(r#"{"id":7,"detail":null}"#),
    ];
    let frame =
        df!("stu" => students, "marks" => [Some("[1, 2]"), None, None, None, None, Some("[1] 2")]).unwrap();
    let batch = compile_contract(body).admit().frame("in", &frame).collect().unwrap();
    assert_eq!(list_rejections(&batch), ["5 json_syntax stu", "6 type stu.id"]);
    assert_eq!(
        batch.rejected()[1].violations[1].to_string(),
        "json_syntax at marks: text after the value at byte 5"
    );
    let detail = batch.main().column("stu").unwrap().struct_().unwrap().field_by_name("detail").unwrap();
    assert_eq!(detail.struct_().unwrap().field_by_name("age").unwrap().dtype(), &DataType::Int8);
    assert_eq!(format_column(batch.table("marks").unwrap(), "value"), "1, 2");
    assert_eq!(list_rejections(&admit_ndjson(body, r#"{"stu":{"id":"2","detail":null}}"#)), ["1 type stu"]);
}

#[test]
fn float32_keeps_its_precision_without_arithmetic() {
    let body = "fields: { a: { type: float32, nullable: true } }\nchecks: { c: 'coalesce(a, 0) <= 0.1 && -a == -0.1' }";
    assert_eq!(admit_ndjson(body, r#"{"a":0.1}"#).rejected(), []);
}

#[test]
fn decimal_overflow_depends_on_the_result_alone() {
    let fields = "fields:
  units: { type: decimal, precision: 38, scale: 0, optional: true }
  tenths: { type: decimal, precision: 38, scale: 1, optional: true }
  terms: { type: list, of: { type: decimal, precision: 38, scale: 0 }, optional: true }";
    let zeros = "0".repeat(36);
    for (expression, record, expected) in [
        ("units - tenths", r#""units":18e36,"tenths":9e36"#, format!("9{zeros}.0")),
        ("tenths - units", r#""units":18e36,"tenths":9e36"#, format!("-9{zeros}.0")),
        (
            "tenths + units",
            &format!(r#""units":-18e36,"tenths":9{zeros}.5"#),
            format!("-8{}.5", "9".repeat(36)),
        ),
        ("units + tenths", r#""units":18e36"#, "null".to_owned()),
        ("units - tenths", r#""units":19e36,"tenths":9e36"#, "!overflow".to_owned()),
        ("sum(terms)", r#""terms":[9e37,9e37,-9e37]"#, format!("90{zeros}")),
        ("sum(terms)", r#""terms":[9e37,9e37,9e37,9e37]"#, "!overflow".to_owned()),
    ] {
        let batch =
            admit_ndjson(&format!("{fields}\ncomputed: {{ x: '{expression}' }}"), format!("{{{record}}}"));
        let actual = match batch.rejected().first() {
            Some(rejection) => format!("!{}", rejection.code()),
            None => format_column(batch.main(), "x"),
        };
        assert_eq!(actual, expected, "{expression} of {record}");
    }
}

#[test]
fn integer_literal_that_a_float_would_round_is_a_contract_error() {
    let yaml = format!("contract: t\nversion: 1.0.0\n{FIELDS}checks: {{ x: f <= 9223372036854775807 }}");
    let error = indenture_compiler::compile_str(&yaml, "t.yaml").err().unwrap();
    assert!(error.to_string().contains("can't hold this integer exactly"), "{error}");
}
