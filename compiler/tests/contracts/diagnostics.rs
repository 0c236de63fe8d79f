use indenture_compiler::{Span, compile_str};

use crate::support::compile;

/// Formats the span, message and hint of each body's diagnostic. Each body must give exactly one.
fn format_diagnostics(bodies: impl IntoIterator<Item = String>) -> String {
    let describe = |body: String| {
        let text = format!("contract: t\nversion: 1.0.0\n{body}");
        let error = compile(&body).map(drop).expect_err(&body);
        let [diagnostic] = error.diagnostics() else { panic!("expected one diagnostic:\n{error}") };
        let Span { start, end, .. } = diagnostic.span;
        let marked = format!("{}«{}»{}", &text[..start], &text[start..end], &text[end..]);
        let hint = diagnostic.hint.as_ref().map_or(String::new(), |hint| format!("  help: {hint}\n"));
        format!("{}\n  error: {}\n{hint}", marked.splitn(3, '\n').last().unwrap(), diagnostic.message)
    };
    bodies.into_iter().map(describe).collect::<Vec<_>>().join("\n")
}

#[test]
fn reports_invalid_field() {
    let fields = [
        "strng",
        "integer",
        "{ typ: string }",
        "{ nullable: true }",
        "{ type: string, max_lenght: 3 }",
        "{ type: string, nullable: yes }",
        "{ type: string, pattern: '(' }",
        "{ type: string, format: phone }",
        "{ type: string, normalize: [lowercase, uppercase] }",
        "{ type: string, min_length: 3, max_length: 2 }",
        "{ type: string, min: 1 }",
        "{ type: bool, type: bool }",
        "{ type: int8, min: 5, max: 1 }",
        "{ type: int8, exclusive_min: 1, exclusive_max: 2 }",
        "{ type: int8, min: 300 }",
        "{ type: int8, min: low }",
        "{ type: int8, min: 1, default: 0 }",
        "{ type: int8, track_presence: true }",
        "{ type: int8, null_values: [0] }",
        "{ type: decimal, precision: 5 }",
        "{ type: decimal, precision: 39, scale: 0 }",
        "{ type: decimal, precision: 2, scale: 3 }",
        "{ type: enum, values: [] }",
        "{ type: enum, values: [x, x] }",
        "{ type: date, min: 2024-02-30 }",
        "{ type: date, format: '%Y-%m' }",
        "{ type: datetime, unit: s }",
        "{ type: datetime, zone: Europe/Olso }",
        "{ type: datetime, zone: europe/oslo }",
        "{ type: datetime, zone: '+01:00' }",
        "{ type: datetime, coerce: true }",
        "{ type: datetime, format: '%F %T' }",
        "{ type: datetime, format: '%F %T UTC+1' }",
        "{ type: datetime, format: '%F %T NZST' }",
        "{ type: datetime, format: [] }",
        "{ type: datetime, format: [iso8601, iso8601] }",
        "{ type: datetime, format: [epoch_s, epoch_ms] }",
        "{ type: date, format: [iso8601, epoch_s] }",
        "{ type: duration, max: P1M }",
        "{ type: struct, fields: {} }",
        "{ type: list }",
        "{ type: list, of: { type: int8, optional: true } }",
        "{ type: list, of: int8, table: ../a }",
        "{ type: list, of: int8, table: t }",
        "{ type: list, of: { type: list, of: int8, table: inner } }",
        "{ type: map, of: int8, keys: { min: 1 } }",
    ];
    insta::assert_snapshot!(format_diagnostics(fields.map(|field| format!("fields: {{ a: {field} }}"))));
}

#[test]
fn reports_invalid_contract() {
    let bodies = [
        "feilds: { a: int8 }",
        "fields: { a: int8, a: int8 }",
        "fields: { a: int8",
        "fields: { a: !!str int8 }",
        "fields: { <<: { a: int8 } }",
        "fields: { a: int8 }\n---\nfields: { a: int8 }",
        "fields: { source_line: int8 }",
        "fields: { a_b: int8, a: { type: struct, flatten: true, fields: { b: int8 } } }",
        "unknown: ignore\nfields: { a: int8 }",
        "key: [idd]\nfields: { id: int8 }",
        "key: [a]\nfields: { a: float64 }",
        "key: [a]\nfields: { a: { type: string, nullable: true } }",
        "key: [a]\nfields: { a: strng }",
        "key: [a]\nfields: { a: int8, r: { type: list, table: r, of: { type: struct, fields: { a: int8 } } } }",
        "types: { id: strng }\nfields: { a: id, b: id }",
        "types: { unused: strng }\nfields: { a: int8 }",
        "types: { string: int8 }\nfields: { a: int8 }",
        "types: { money: int64 }\nfields: { a: monye }",
        "types: { id: string }\nfields: { a: { type: id, max_length: 3 } }",
        "types: { x: { type: list, of: y }, y: { type: list, of: x } }\nfields: { a: x }",
        "fields: { a: int8 }\nexamples: { reject: [{ record: {}, code: mising }] }",
    ];
    insta::assert_snapshot!(format_diagnostics(bodies.map(str::to_owned)));
}

#[test]
fn reports_invalid_pivot() {
    let pivot = |(index, metrics, values, rest)| {
        format!("pivot: {{ index: {{ {index} }}, metrics: [{metrics}], values: {{ {values} }}{rest} }}")
    };
    let parts = [
        ("", "a", "v: int8", ""),
        ("k: float64", "a", "v: int8", ""),
        ("k: { type: string, nullable: true }", "a", "v: int8", ""),
        ("k: { type: string, normalize: [trim] }", "a", "v: int8", ""),
        ("metric: string", "a", "v: int8", ""),
        ("k: string", "", "v: int8", ""),
        ("k: string", "a, a", "v: int8", ""),
        ("k: string", "a, k", "v: int8", ""),
        ("k: string", "a, a_row", "v: int8", ", keep_order: true"),
        ("k: string", "a, a_b", "c: int8, b_c: int8", ""),
        ("k: string", "a", "v: json", ""),
        ("k: string", "a", "v: { type: int8, optional: true }", ""),
        ("k: string", "a", "v: { type: int8, default: 0 }", ""),
        ("k: string", "a", "v: { type: int8, column: w }", ""),
        ("k: string", "a", "v: int8", ", sprase: true"),
    ];
    let beside = ["key: [k]", "unknown: keep"]
        .map(|key| format!("{key}\n{}", pivot(("k: string", "a", "v: int8", ""))));
    insta::assert_snapshot!(format_diagnostics(parts.map(pivot).into_iter().chain(beside)));
}

#[test]
fn reports_all_diagnostics_in_source_order() {
    let yaml = "\
contract: Orders
version: 1.0
fields:
  größe: { type: strng }
  qty: { type: int8, min: 5, max: 1 }
  qty: int8
";
    insta::assert_snapshot!(compile_str(yaml, "orders.yaml").unwrap_err());
}

#[test]
fn diagnostics_escape_control_characters() {
    let report = compile("fields: { a: \"\\e[2J\\x9b\" } # \u{202e}").unwrap_err().to_string();
    assert!(
        report.contains("unknown type") && !report.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
        "{report}"
    );
}

#[test]
fn rejects_empty_object_as_null_when_drop_can_empty_the_struct() {
    let field = "{ type: struct, unknown: drop, nullable: true, null_values: [{}], fields: { x: { type: int8, optional: true } } }";
    let error = compile(&format!("fields: {{ a: {field} }}")).unwrap_err();
    assert!(error.diagnostics()[0].message.contains("can't mean null"), "{error}");
}

#[test]
fn prefix_needs_flatten_and_distinct_columns() {
    let cases = [
        ("prefix: false", "`prefix` needs `flatten: true`"),
        ("flatten: true, prefix: false", "would be named `id`"),
        ("flatten: true, prefix: data_", "`true` or `false`"),
    ];
    for (keys, expected) in cases {
        let body =
            format!("fields: {{ id: int8, data: {{ type: struct, {keys}, fields: {{ id: int8 }} }} }}");
        let report = format_diagnostics([body]);
        assert!(report.contains(expected), "{report}");
    }
}
