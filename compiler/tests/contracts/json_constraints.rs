//! How formats, `multiple_of` and the constraints of `json` values compile, sample and differ.

use indenture_compiler::diff::diff;
use indenture_compiler::{Sampler, compile_document, compile_str};

use crate::interchange::assert_odcs_round_trip;
use crate::support::{compile, get_only_message};

#[test]
fn constraints_are_serialized_and_sampled() {
    let contract = compile_str(include_str!("json_constraints.yaml"), "t.yaml").unwrap().contract;
    assert_eq!(compile_document(&contract.to_document()).unwrap().fingerprint(), contract.fingerprint());
    assert_odcs_round_trip(&contract);
    let mut sampler = Sampler::new(&contract, 1);
    for _ in 0..100 {
        contract.check_json(sampler.record().unwrap().to_string()).unwrap();
    }
}

#[test]
fn invalid_constraints_are_reported() {
    for (keys, expected) in [
        ("int8, multiple_of: 0.5", "can't be 0.5 for int8"),
        ("float64, multiple_of: 0", "can't be 0 for float64"),
        ("int8, multiple_of: 5, min: 1, max: 4", "no multiple"),
        ("json, any_of: []", "`any_of` is empty"),
        ("json, one_of: [{ type: bool, nullable: true }]", "null never reaches"),
        ("json, any_of: [{ type: list, of: bool, table: x }]", "inside a `json` value"),
        ("json, rest: bool", "`rest` needs"),
        ("json, reference: a", "no definition `a`"),
        (
            "json, definitions: { a: { type: json, none_of: [{ type: json, reference: a }] } }",
            "cycle of references",
        ),
        ("struct, fields: { b: bool }, unknown_fields: { type: map, of: bool }", "fields that are kept"),
        ("struct, fields: {}, unknown: keep, unknown_fields: bool", "must describe an object"),
        ("struct, fields: { b: bool }, checks: { c: is_present(b) }", "`track_presence`"),
    ] {
        let message = get_only_message(compile(&format!("fields: {{ a: {{ type: {keys} }} }}")));
        assert!(message.contains(expected), "{keys}: {message}");
    }
}

#[test]
fn changed_constraints_have_a_direction_and_a_witness() {
    let open_struct = "struct, unknown: keep, fields: {}";
    for (old, new, rule) in [
        ("int8, multiple_of: 2", "int8, multiple_of: 4", "bound_tightened"),
        ("float64, multiple_of: 0.5", "float64, multiple_of: 0.25", "bound_loosened"),
        ("int8, multiple_of: 2", "int16, multiple_of: 3", "type_changed"),
        ("string", "string, format: email", "rule_added"),
        ("json, any_of: [int8]", "json, any_of: [int8, string]", "rule_removed"),
        ("json, any_of: [int8]", "json, any_of: [{ type: int8, max: 9 }]", "rule_changed"),
        ("int8", "json, any_of: [string]", "type_changed"),
        (
            &format!("{open_struct}, unknown_fields: {{ type: map, min_length: 1, of: bool }}"),
            open_struct,
            "rule_removed",
        ),
    ] {
        let [old, new] =
            [old, new].map(|keys| compile(&format!("fields: {{ a: {{ type: {keys} }} }}")).unwrap().contract);
        let changes = diff(&old, &new).changes;
        assert_eq!((changes[0].rule.id, changes[0].witness.is_some()), (rule, true), "{changes:?}");
    }
}
