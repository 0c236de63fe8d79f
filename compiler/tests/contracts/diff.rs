use indenture_compiler::compile_str;
use indenture_compiler::diff::{Breakage, Bump, Diff, RULES, diff};

use crate::support::compile;

/// Compares two bodies, and confirms every witness.
#[track_caller]
pub fn diff_bodies(old: &str, new: &str) -> Diff {
    let [old, new] = [old, new].map(|body| compile(body).unwrap().contract);
    let comparison = diff(&old, &new);
    for witness in comparison.changes.iter().filter_map(|change| change.witness.as_ref()) {
        let verdicts = [&old, &new].map(|contract| contract.check_json(witness.record.to_string()).is_ok());
        assert_eq!(verdicts, [witness.old_accepts, !witness.old_accepts], "{}", witness.record);
    }
    comparison
}

fn build_nested_field(definition: &str) -> String {
    format!(
        "fields: {{ id: {{ type: string, pattern: '^[A-Z]{{2}}-\\d{{4}}$' }}, rows: {{ type: list, of: {{ type: struct, fields: {{ a: {{ type: {definition} }} }} }} }} }}"
    )
}

#[test]
fn each_fixture_triggers_only_its_rule() {
    for (rule, [old, new]) in RULES.iter().filter_map(|rule| Some((rule, rule.fixture?))) {
        // These rules report an effect of a change that another rule also reports.
        let expected_other_rules: &[&str] = match rule.id {
            "csv_cell_rejected" | "input_type_refused" => &["type_widened"],
            "empty_rows_rejected" | "null_replaces_default" => &["null_allowed"],
            "input_name_removed" => &["column_changed"],
            "input_name_reassigned" => &["optional_field_added"],
            "tag_changed" => &["column_changed", "column_added"],
            "csv_columns_moved" => &["fields_reordered"],
            "column_added" => &["input_type_refused"],
            _ => &[],
        };
        let (own_changes, other_changes): (Vec<_>, Vec<_>) =
            diff_bodies(old, new).changes.into_iter().partition(|change| change.rule.id == rule.id);
        let effects: Vec<_> = own_changes.iter().map(|change| (change.breaks, change.bump())).collect();
        let other_rules: Vec<_> = other_changes.iter().map(|change| change.rule.id).collect();
        assert_eq!(effects, [(rule.breaks, rule.bump)], "{}", rule.id);
        assert_eq!(other_rules, expected_other_rules, "{}", rule.id);
    }
}

#[test]
fn manual_lists_every_rule() {
    let format_row = |rule: &&indenture_compiler::diff::Rule| {
        let effect = if rule.breaks == Breakage::NOBODY {
            format!("nobody ({})", rule.bump)
        } else {
            rule.breaks.to_string()
        };
        format!("| `{}` | {effect} | {} |\n", rule.id, rule.purpose)
    };
    let table: String = RULES.iter().map(format_row).collect();
    assert!(
        include_str!("../../../docs/changes.md").contains(&format!("|---|---|---|\n{table}")),
        "\n{table}"
    );
}

#[test]
fn tightening_and_loosening_each_have_a_witness() {
    for (loose, tight) in [
        ("uint64", "uint64, max: 18446744073709551614"),
        ("decimal, precision: 38, scale: 30", "decimal, precision: 38, scale: 30, exclusive_min: -1"),
        ("float64, min: 0", "float64, exclusive_min: 0"),
        ("float32, max: 0.2", "float32, max: 0.1"),
        ("float64, non_finite: true", "float64"),
        ("date", "date, min: 2000-01-01"),
        ("duration", "duration, max: PT1H"),
        ("binary", "binary, max_length: 100"),
        ("datetime, zone: Europe/Oslo", "datetime"),
        ("datetime, format: epoch_us, coerce: true", "datetime, format: epoch_us"),
        (
            "datetime, zone: none, format: '%d.%m.%Y %H:%M'",
            "datetime, zone: none, format: '%d.%m.%Y %H:%M', max: '2001-01-01T00:00:30'",
        ),
        ("datetime, format: epoch_ms", "datetime, format: epoch_ms, min: '2001-01-01T00:00:00Z'"),
        ("string, pattern: '^(ab)+c$', max_length: 9", "string, pattern: '^(ab)+c$', max_length: 7"),
        (
            "string, pattern: '^\\w+@\\w+\\.(org|no)$'",
            "string, pattern: '^\\w+@\\w+\\.(org|no)$', max_length: 254",
        ),
        ("string, pattern: 'é\\b'", "string, pattern: 'é\\b', max_length: 3"),
        ("string, pattern: '^x*$', min_length: 2", "string, pattern: '^x*$', min_length: 3"),
        ("string, format: ipv6", "string, format: ipv6, max_length: 39"),
        ("string, format: ipv6", "string, format: ipv6, min_length: 3"),
        ("string, format: ipv4", "string, format: ipv4, max_length: 14"),
        ("list, of: int16, unique: true", "list, of: int16, unique: true, max_length: 500"),
        ("list, of: bool, encoded: json", "list, of: bool, encoded: json, min_length: 1"),
        ("map, of: bool", "map, of: bool, keys: { max_length: 40 }"),
        ("enum, values: [x, z]", "enum, values: [x]"),
        ("int8, default: 1", "int8"),
        ("int8, coerce: numbers", "int8"),
        ("int8, coerce: true", "int8, coerce: numbers"),
        ("json, nullable: true", "json"),
        ("int8, min: 9, coerce: true", "int8, min: 9"),
    ] {
        for (old, new, old_accepts) in [(loose, tight, true), (tight, loose, false)] {
            let comparison = diff_bodies(&build_nested_field(old), &build_nested_field(new));
            let found: Vec<_> = comparison
                .changes
                .iter()
                .map(|change| (&*change.path, change.witness.as_ref().map(|witness| witness.old_accepts)))
                .collect();
            assert_eq!(found, [("rows[].a", Some(old_accepts))], "{old} to {new}");
        }
    }
}

#[test]
fn bounds_are_compared_by_the_values_that_they_allow() {
    for (old, new) in [
        ("int8, min: 1", "int8, exclusive_min: 0"),
        ("uint8", "uint8, min: 0"),
        ("float64, min: 5e-324", "float64, exclusive_min: 0"),
        ("string, pattern: '^a{3}$'", "string, pattern: '^a{3}$', max_length: 5"),
    ] {
        assert_eq!(
            diff_bodies(&build_nested_field(old), &build_nested_field(new)).bump,
            Bump::None,
            "{old} to {new}"
        );
    }
}

#[test]
fn approval_requires_the_version_bump() {
    let contract = |version, body| {
        compile_str(&format!("contract: t\nversion: {version}\nfields: {{ {body} }}"), "t").unwrap().contract
    };
    for (body, too_low, enough) in [
        ("a: int8", "1.2.2", "1.2.3"),
        ("a: { type: int8, description: x }", "1.2.3+build", "1.2.4"),
        ("a: int8, b: { type: int8, default: 0 }", "1.2.9", "1.3.0"),
        ("a: int16", "1.9.0", "2.0.0"),
    ] {
        let [low, high] =
            [too_low, enough].map(|version| diff(&contract("1.2.3", "a: int8"), &contract(version, body)));
        assert!(
            !low.is_approved() && high.is_approved() && low.get_required_version().as_deref() == Some(enough),
            "{body}"
        );
    }
}

#[test]
fn defaults_are_compared_by_stored_value() {
    for (ty, old, new, bump) in [
        ("json", "1.0", "1", Bump::Major),
        ("float64", "0.0", "-0.0", Bump::Major),
        (
            "struct, unknown: keep, fields: { a: int8 }",
            "{ a: 1, p: 1, q: 2 }",
            "{ a: 1, q: 2, p: 1 }",
            Bump::Major,
        ),
        ("string, normalize: [lowercase]", "A", "a", Bump::None),
        ("struct, fields: { x: { type: int8, default: 1 } }", "{}", "{ x: 1 }", Bump::None),
        ("map, of: int8", "{ a: 1, b: 2 }", "{ b: 2, a: 1 }", Bump::Major),
        ("struct, fields: { a: float64, b: int8 }", "{ a: 1, b: 2 }", "{ b: 2, a: 1.0 }", Bump::None),
    ] {
        let [old, new] = [old, new].map(|default| build_nested_field(&format!("{ty}, default: {default}")));
        assert_eq!(diff_bodies(&old, &new).bump, bump, "{ty}");
    }
}

#[test]
fn added_field_that_takes_an_existing_rust_name_breaks_consumers() {
    let (kept, named) = (
        "unknown: keep\nfields: { a: int8 }",
        "fields: { a: { type: struct, fields: { b: { type: enum, values: [x] } } } }",
    );
    for (old, added) in [
        (kept, "extra: { type: int8, optional: true }"),
        (named, "a_b: { type: enum, values: [z], optional: true }"),
    ] {
        let changes = diff_bodies(old, &old.replacen("{ a:", &format!("{{ {added}, a:"), 1)).changes;
        assert_eq!(
            changes.iter().map(|change| change.rule.id).collect::<Vec<_>>(),
            ["optional_field_added", "rust_changed"]
        );
    }
}

#[test]
fn rust_name_collision_breaks_but_naming_a_type_does_not() {
    let inner = "{ type: struct, fields: { x: { type: enum, values: [p] } } }";
    let named = format!("types: {{ foo: {inner} }}\nfields: {{ a: {{ type: foo, description: hi }} }}");
    assert_eq!(diff_bodies(&format!("fields: {{ a: {inner} }}"), &named).bump, Bump::Patch);
    let colliding = "fields: { a: int8, A: { type: int8, optional: true } }";
    assert_eq!(diff_bodies("fields: { a: int8 }", colliding).bump, Bump::Major);
}

#[test]
fn optional_field_added_to_unique_elements_breaks_consumers() {
    for (list_keys, policy, expected_bump) in [
        ("unique: true", "reject", Bump::Major),
        ("unique: true", "drop", Bump::Major),
        ("unique: true", "keep", Bump::Minor),
        ("unique: false", "reject", Bump::Minor),
    ] {
        let [old, new] = ["x: int8", "x: int8, z: { type: int8, optional: true }"].map(|fields| {
            build_nested_field(&format!(
                "list, {list_keys}, of: {{ type: struct, unknown: {policy}, fields: {{ {fields} }} }}"
            ))
        });
        let comparison = diff_bodies(&old, &new);
        assert_eq!(comparison.bump, expected_bump, "{comparison}");
        assert!(comparison.changes.iter().all(|change| !change.breaks.producers), "{comparison}");
    }
}

#[test]
fn dropping_unknown_fields_can_violate_unique() {
    let list = |policy| {
        build_nested_field(&format!(
            "list, unique: true, of: {{ type: struct, unknown: {policy}, fields: {{ x: int8 }} }}"
        ))
    };
    assert!(diff_bodies(&list("keep"), &list("drop")).changes.iter().any(|change| change.breaks.producers));
}

/// Returns the ids of the rules that report a break for producers.
fn list_producer_rules(old: &str, new: &str) -> Vec<&'static str> {
    let changes = diff_bodies(old, new).changes;
    changes.iter().filter(|change| change.breaks.producers).map(|change| change.rule.id).collect()
}

#[test]
fn field_change_is_checked_against_csv_cells_and_typed_columns() {
    for (old, new, expected_rules) in [
        ("string", "json", &["csv_cell_rejected", "input_type_refused"][..]),
        ("string, encoded: json", "json, encoded: json", &[]),
        ("list, of: int8", "json", &[]),
        ("list, of: string", "list, of: json", &["input_type_refused"]),
        ("list, of: bool", "list, of: json", &[]),
        ("struct, unknown: drop, fields: { x: int8 }", "json", &["input_type_refused"]),
        ("enum, values: [x]", "string", &[]),
        ("enum, values: [x]", "string, max_length: 1", &["csv_cell_rejected"]),
        ("date", "string", &["input_type_refused"]),
        ("int32", "float64", &[]),
        ("int64, min: 0, max: 9", "int8", &[]),
        ("int8, coerce: numbers", "decimal, precision: 9, scale: 0", &["input_type_refused"]),
        ("json, nullable: true, null_values: [x]", "json, nullable: true", &["csv_cell_rejected"]),
        ("int8, column: b", "int8, column: c", &["input_name_removed"]),
        ("int8", "int8, column: b", &[]),
    ] {
        let [old, new] =
            [old, new].map(|definition| format!("fields: {{ id: int8, a: {{ type: {definition} }} }}"));
        assert_eq!(list_producer_rules(&old, &new), expected_rules, "{old} to {new}");
    }
}

#[test]
fn removing_every_field_of_a_csv_header_breaks_producers() {
    let new = "unknown: drop\ncsv: { empty_rows: skip }\nfields: { b: { type: int8, optional: true } }";
    let old = new.replace("{ b:", "{ a: int8, b:");
    assert_eq!(list_producer_rules(&old, new), ["input_name_removed"]);
}

#[test]
fn csv_block_changes_are_classified_by_their_effect() {
    for (old, new, expected_rule) in [
        ("", "empty_rows: keep", "csv_option_changed"),
        ("", "empty_rows: skip", "csv_option_changed"),
        ("empty_rows: skip", "empty_rows: keep", "empty_rows_changed"),
        ("empty_rows: keep", "", "empty_rows_rejected"),
        ("empty_rows: skip", "", "empty_rows_rejected"),
        ("", "quote: '\"'", "csv_option_changed"),
        ("quote: '\"'", "", "csv_cell_rejected"),
        ("quote: '\"'", "quote: none", "csv_quote_changed"),
        ("quote: none", "", "csv_quote_changed"),
        ("", "delimiter: ';'", "csv_cell_rejected"),
        ("delimiter: ';'", "delimiter: '|'", "csv_dialect_changed"),
        ("", "header: true", "csv_option_changed"),
        ("", "header: false", "csv_dialect_changed"),
        ("", "escape: none", "csv_option_changed"),
        ("", "escape: '\\'", "csv_dialect_changed"),
        ("comment: '#'", "", "csv_dialect_changed"),
        ("", "skip_footer: 1", "csv_dialect_changed"),
        ("", "encoding: utf8", "csv_option_changed"),
        ("", "decimal_mark: comma", "csv_dialect_changed"),
        ("", "thousands_separator: ' '", "csv_option_changed"),
        ("thousands_separator: ' '", "", "csv_cell_rejected"),
        ("", "thousands_separator: '.'", "csv_dialect_changed"),
    ] {
        let [old, new] = [old, new].map(|options| {
            format!("csv: {{ {options} }}\nfields: {{ a: {{ type: string, nullable: true }} }}")
        });
        let rules: Vec<_> = diff_bodies(&old, &new).changes.iter().map(|change| change.rule.id).collect();
        assert_eq!(rules, [expected_rule], "{old} to {new}");
    }
}

#[test]
fn numeric_null_values_of_a_string_are_compared_as_text() {
    let [old, new] = ["1", "1.0"]
        .map(|value| build_nested_field(&format!("string, nullable: true, null_values: [{value}]")));
    assert_eq!(diff_bodies(&old, &new).bump, Bump::Major);
}

#[test]
fn only_redundant_parentheses_are_ignored() {
    for (section, old, new, expected_bump) in [
        ("checks", "a > 1", "(a > 1)", Bump::None),
        ("checks", "a > 1 && !is_null(a)", "((a) > 1) && !(is_null((a)))", Bump::None),
        ("checks", "a > 1 || a < 0 && a != 5", "(a > 1 || a < 0) && a != 5", Bump::Major),
        ("checks", "!(a > 1) && a > 0", "!(a > 1 && a > 0)", Bump::Major),
        ("computed", "a + a * 2", "a + (a * 2)", Bump::None),
        ("computed", "a + a * 2", "(a + a) * 2", Bump::Major),
        ("computed", "a - a - 2", "a - (a - 2)", Bump::Major),
        ("computed", "-a + 2", "-(a + 2)", Bump::Major),
    ] {
        let [old, new] =
            [old, new].map(|source| format!("fields: {{ a: int8 }}\n{section}: {{ c: '{source}' }}"));
        assert_eq!(diff_bodies(&old, &new).bump, expected_bump, "{old} to {new}");
    }
}

#[test]
fn accepting_a_row_of_spaces_requires_the_empty_rows_option() {
    let (old, new) = ("fields: { a: { type: string, non_blank: true } }", "fields: { a: string }");
    assert_eq!(list_producer_rules(old, new), ["empty_rows_rejected"]);
    assert!(list_producer_rules(old, &format!("csv: {{ empty_rows: skip }}\n{new}")).is_empty());
}

#[test]
fn optional_field_breaks_producers_of_csv_without_a_header() {
    let [old, new] = ["", ", b: { type: int8, optional: true }"]
        .map(|field| format!("csv: {{ header: false }}\nfields: {{ a: int8{field} }}"));
    assert_eq!(list_producer_rules(&old, &new), ["csv_cell_rejected"]);
}

#[test]
fn removing_a_prefix_renames_columns() {
    let build_body = |keys| format!("fields: {{ data: {{ type: struct, {keys}, fields: {{ id: int8 }} }} }}");
    let comparison = diff_bodies(&build_body("flatten: true"), &build_body("flatten: true, prefix: false"));
    let rules: Vec<_> = comparison.changes.iter().map(|change| (change.rule.id, change.bump())).collect();
    assert_eq!(rules, [("column_changed", Bump::Major)]);
}
