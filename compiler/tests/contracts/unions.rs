//! Tagged unions in the compiler: diagnostics, limits, samples, diffs and exports.

use std::collections::HashSet;
use std::fmt::Write;

use indenture_compiler::{Sampler, diff};

use crate::support::{compile, get_only_message};

#[test]
fn invalid_union_gives_one_diagnostic() {
    for (body, expected) in [
        ("tag: t", "a contract with `tag` needs `variants`"),
        ("tag: t\nvariants: {}", "a union needs at least one variant"),
        ("fields: { a: int8 }\nvariants: { b: {} }", "a union with shared `fields` needs `tag`"),
        ("fields: { t: string }\ntag: t\nvariants: { b: {} }", "the tag `t` is also a field"),
        ("tag: t\nvariants: { b: { fields: { t: string } } }", "`t` is the union's tag"),
        (
            "fields: { a: int8 }\ntag: t\nvariants: { b: { fields: { a: int8 } } }",
            "`a` is also a shared field of the union",
        ),
        (
            "tag: t\nvariants: { b: { fields: { a: int8 } } }\ncomputed: { a: b.a }",
            "`a` is also a computed column of the union",
        ),
        (
            "tag: t\nvariants: { b: { fields: { source_line: int8 } } }",
            "`source_line` is a column of every main table",
        ),
        (
            "tag: t\nvariants: { t: { fields: { a: int8 } } }",
            "two columns of the table `t` would be named `t`",
        ),
        ("tag: t\nvariants: { b: int8 }", "a variant is a struct, and can't be `int8`"),
        ("tag: t\nvariants: { b: { optional: true } }", "unknown key `optional`"),
        (
            "types: { s: { type: struct, nullable: true, fields: { a: int8 } } }\nvariants: { b: s }",
            "`nullable` doesn't apply to a variant",
        ),
        (
            "fields: { a: { type: list, of: { type: union, variants: { b: { table: x } } } } }",
            "a table can't be inside a list that is not a table",
        ),
        (
            "key: [a]\ntag: t\nvariants: { b: { fields: { a: int8 } } }",
            "the primary key names `a`, which is not a field",
        ),
        (
            "types: { u: { type: union, variants: { b: { fields: { a: u } } } } }\nfields: { a: u }",
            "the type `u` contains itself: u -> u",
        ),
    ] {
        assert_eq!(get_only_message(compile(body)), expected, "{body}");
    }
}

#[test]
fn named_type_called_union_takes_precedence() {
    let contract = compile("types: { union: string }\nfields: { a: union }").unwrap().contract;
    assert_eq!(contract.record().fields()[0].schema.ty.name(), "string");
}

#[test]
fn exponentially_nested_unions_are_refused() {
    let mut body = "fields: { a: u0 }\ntypes:\n  u25: string\n".to_owned();
    for level in 0..25 {
        let variant = format!("{{ fields: {{ a: u{} }} }}", level + 1);
        _ = writeln!(
            body,
            "  u{level}: {{ type: union, tag: t, variants: {{ x: {variant}, y: {variant} }} }}"
        );
    }
    assert!(get_only_message(compile(&body)).starts_with("with named types"));
}

#[test]
fn default_of_a_union_is_read_by_its_variant() {
    let union = "type: union, tag: t, variants: { a: { fields: { code: string } } }";
    let contract =
        compile(&format!("fields: {{ u: {{ {union}, default: {{ t: a, code: 7 }} }} }}")).unwrap().contract;
    assert_eq!(
        contract.record().fields()[0].default.as_ref().unwrap().to_string(),
        r#"{"t":"a","code":"7"}"#
    );
}

#[test]
fn sample_has_every_variant() {
    let body = "tag: t
fields: { inner: { type: union, variants: { x: {}, y: { fields: { n: int8 } } } } }
variants: { a: {}, b: { fields: { low: int32, high: int32 }, checks: { adjacent: high == low + 1 } } }";
    let contract = compile(body).unwrap().contract;
    let mut sampler = Sampler::new(&contract, 0);
    let mut combinations = HashSet::new();
    for _ in 0..60 {
        let record = sampler.record().unwrap();
        contract.check_json(record.to_string()).unwrap();
        combinations.insert((
            record.get("t").unwrap().to_string(),
            record.get("inner").unwrap().entries()[0].0.clone(),
        ));
    }
    assert_eq!(combinations.len(), 4);
}

#[test]
fn change_inside_a_variant_has_a_witness() {
    for tag in ["tag: t,", ""] {
        let build_contract = |variant: &str| {
            let body =
                format!("fields: {{ u: {{ type: union, {tag} variants: {{ a: {{}}, {variant} }} }} }}");
            compile(&body).unwrap().contract
        };
        let old = build_contract("b: { unknown: drop, fields: { x: int8 } }");
        for (variant, rule, path) in [
            ("b: { unknown: drop, fields: { x: { type: int8, max: 9 } } }", "bound_tightened", "u.b.x"),
            ("b: { unknown: drop, fields: { x: int8, y: int8 } }", "required_field_added", "u.b.y"),
            ("b: { unknown: drop, fields: { x: int8 }, checks: { c: x != 77 } }", "check_added", "u.b.c"),
            ("b: { fields: { x: int8 } }", "unknown_keys_rejected", "u.b"),
            ("", "variant_removed", "u.b"),
        ] {
            let new = build_contract(variant);
            let changes = diff::diff(&old, &new).changes;
            let [change] = &changes[..] else { panic!("{changes:#?}") };
            assert_eq!((change.rule.id, change.path.as_str()), (rule, path));
            let record = change.witness.as_ref().unwrap_or_else(|| panic!("{tag} {rule}")).record.to_string();
            assert!(old.check_json(&record).is_ok() && new.check_json(&record).is_err(), "{record}");
        }
    }
}
