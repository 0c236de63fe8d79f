//! The idioms of JSON Schema, OpenAPI and Pydantic that import exactly, and the schemas that are refused.

use std::fs;
use std::path::Path;

use indenture_compiler::compile_str;
use indenture_compiler::import::{ImportOptions, import_file, import_str};

use crate::support::{assert_verdicts, import_exactly};

/// Imports the record `schema`, and asserts that the contract contains `expected_text` and has these verdicts.
#[track_caller]
fn assert_record(schema: &str, expected_text: &str, accepted: &[&str], rejected: &[&str]) {
    let (yaml, contract) = import_exactly(schema, None);
    assert!(yaml.contains(expected_text), "{yaml}");
    assert_verdicts(&contract, accepted, rejected);
}

/// [`assert_record`] for the schema and the values of one property.
#[track_caller]
fn assert_value(schema: &str, expected_text: &str, accepted: &[&str], rejected: &[&str]) {
    let (yaml, contract) =
        import_exactly(&format!("{{ required: [v], properties: {{ v: {schema} }} }}"), None);
    assert!(yaml.contains(expected_text), "{yaml}");
    for (values, is_valid) in [(accepted, true), (rejected, false)] {
        for value in values {
            assert_eq!(
                contract.check_json(format!("{{\"v\":{value}}}")).is_ok(),
                is_valid,
                "{value}\n{yaml}"
            );
        }
    }
}

fn get_refusal(schema: &str) -> String {
    import_str(schema, "t", &ImportOptions::default()).unwrap_err()
}

#[test]
fn rule_without_type_applies_only_to_its_own_type() {
    assert_value("{ minimum: 1 }", "any_of", &["1", "\"a\"", "null", "[0]", "{}"], &["0"]);
    assert_value(
        "{ type: [string, integer], maxLength: 1 }",
        "any_of",
        &["1.0", "\"a\""],
        &["0.5", "\"ab\"", "null"],
    );
    assert_value(
        "{ enum: [1, a, [true], null] }",
        "constants",
        &["1.0", "\"a\"", "[true]", "null"],
        &["true", "[1]"],
    );
}

#[test]
fn union_of_constants_is_an_enum() {
    assert_value(
        "{ oneOf: [{ const: a, title: A }, { enum: [b, c] }, { const: c }] }",
        "values: [a, b]",
        &["\"b\""],
        &["\"c\""],
    );
    assert_value(
        "{ anyOf: [{ type: string }, { type: 'null' }] }",
        "type: string, nullable",
        &["null"],
        &["1"],
    );
}

#[test]
fn combinators_keep_their_verdicts() {
    assert_value(
        "{ oneOf: [{ type: integer }, { minimum: 2 }] }",
        "one_of",
        &["1", "2.5", "\"a\""],
        &["3", "1.5"],
    );
    assert_value("{ type: string, not: { pattern: ^a } }", "none_of", &["\"b\""], &["\"a\"", "1"]);
    assert_value(
        "{ type: number, if: { minimum: 0 }, then: { multipleOf: 2 }, else: { const: -1 } }",
        "any_of",
        &["2", "-1"],
        &["1", "-2"],
    );
    assert_value("{ type: array, contains: { const: 1 } }", "none_of", &["[null,1]"], &["[]", "[null,2]"]);
}

#[test]
fn divisors_choose_the_numeric_type() {
    assert_value("{ type: number, multipleOf: 0.25 }", "scale: 2, multiple_of: 0.25", &["0.75"], &["0.8"]);
    assert_value(
        "{ type: integer, multipleOf: 1.5, allOf: [{ multipleOf: 2 }] }",
        "multiple_of: 6",
        &["12"],
        &["3", "4"],
    );
}

#[test]
fn strings_keep_every_format_and_pattern() {
    assert_value("{ type: string, format: uri-reference }", "format: uri_reference", &["\"a\""], &["\" \""]);
    assert_value(
        "{ type: string, format: date-time, maxLength: 20 }",
        "date_time",
        &["\"2030-01-01T00:00:00Z\""],
        &["\"a\""],
    );
    assert_value("{ type: string, format: duration }", "pattern", &["\"P1DT2H\""], &["\"PT\""]);
    assert_value(
        "{ type: string, pattern: '^(?!a|b)(?=..)[a-z]+$' }",
        "none_of",
        &["\"ca\""],
        &["\"ba\"", "\"c\"", "\"c1\""],
    );
}

#[test]
fn tuple_is_a_list_only_if_its_elements_agree() {
    assert_value(
        "{ type: array, prefixItems: [{ type: boolean }, { type: boolean }], maxItems: 2 }",
        "of: bool",
        &["[true]"],
        &["[1]"],
    );
    assert_value(
        "{ type: array, items: [{ type: string }], additionalItems: { type: integer } }",
        "prefix_items",
        &["[\"a\",1]"],
        &["[1]", "[\"a\",\"b\"]"],
    );
}

#[test]
fn pattern_properties_constrain_maps_and_unknown_fields() {
    let closed = "patternProperties: { ^x: { type: integer } }, additionalProperties: false";
    assert_value(
        &format!("{{ type: object, {closed} }}"),
        "type: map",
        &[r#"{"x1":1}"#],
        &[r#"{"y":1}"#, r#"{"x":"a"}"#],
    );
    assert_record(
        &format!("{{ properties: {{ a: {{}}, xa: {{ minimum: 1 }} }}, {closed} }}"),
        "unknown_fields",
        &[r#"{"a":"a","xa":1,"xb":0}"#],
        &[r#"{"xa":1.5}"#, r#"{"xa":0}"#, r#"{"b":1}"#],
    );
    assert_record(
        "{ type: object, patternProperties: { ^x: { type: integer } } }",
        "key_patterns",
        &[r#"{"y":"a"}"#],
        &[r#"{"x":"a"}"#],
    );
    assert_record("{ type: object, additionalProperties: false }", "fields: {}", &["{}"], &[r#"{"a":1}"#]);
}

#[test]
fn simple_conditions_become_checks() {
    let properties = "properties: { a: { type: string }, b: { type: [integer, 'null'] } }";
    assert_record(
        &format!("{{ {properties}, dependentRequired: {{ a: [b] }} }}"),
        "is_null(a) || is_present(b)",
        &["{}", r#"{"a":"x","b":null}"#],
        &[r#"{"a":"x"}"#],
    );
    assert_record(
        &format!(
            "{{ {properties}, if: {{ properties: {{ a: {{ const: x }} }} }}, then: {{ properties: {{ b: {{ type: integer, minimum: 1 }} }} }} }}"
        ),
        "if_then",
        &[r#"{"a":"y","b":0}"#, r#"{"a":"x"}"#, r#"{"b":1}"#],
        &[r#"{"a":"x","b":0}"#, r#"{"b":null}"#],
    );
    assert_record(
        &format!("{{ {properties}, oneOf: [{{ required: [a] }}, {{ required: [b] }}] }}"),
        "one_of:",
        &[r#"{"b":null}"#],
        &["{}", r#"{"a":"x","b":1}"#],
    );
    assert_record(
        &format!("{{ {properties}, minProperties: 1, additionalProperties: false }}"),
        "min_properties",
        &[r#"{"b":null}"#],
        &["{}"],
    );
}

#[test]
fn other_conditions_apply_to_unknown_fields() {
    assert_record(
        "{ properties: { id: { type: integer }, a: { type: string } }, anyOf: [{ required: [b] }, { required: [a], properties: { a: { pattern: ^x } } }] }",
        "`_extra` stores these",
        &[r#"{"a":"x"}"#, r#"{"b":1}"#],
        &["{}", r#"{"a":"y"}"#, r#"{"a":1,"b":1}"#],
    );
}

#[test]
fn constant_tag_gives_a_union_with_shared_fields() {
    let variants = "[{ properties: { kind: { const: a }, x: { type: integer } }, required: [x] }, { properties: { kind: { enum: [b, id] } } }]";
    let schema =
        format!("{{ required: [kind], properties: {{ id: {{ type: string }} }}, oneOf: {variants} }}");
    assert_record(
        &schema,
        "tag: kind",
        &[r#"{"kind":"a","x":1}"#, r#"{"kind":"id","x":"y"}"#],
        &[r#"{"kind":"a"}"#, r#"{"kind":"b","id":1}"#, "{}"],
    );
    // Without a required tag, an object can match several alternatives.
    assert_value(&format!("{{ type: object, oneOf: {variants} }}"), "one_of", &["{}"], &[r#"{"x":1}"#]);
    assert_record(
        "{ required: [kind], properties: { kind: { enum: [a, b] } }, if: { properties: { kind: { const: a } } }, then: { required: [x] } }",
        "tag: kind",
        &[r#"{"kind":"b"}"#],
        &[r#"{"kind":"a"}"#],
    );
}

#[test]
fn openapi_discriminator_selects_a_subtype() {
    let api = "openapi: 3.0.3
components:
  schemas:
    Pet: { type: object, properties: { kind: { type: string } }, discriminator: { propertyName: kind, mapping: { dog: Dog } } }
    Cat: { allOf: [{ $ref: '#/components/schemas/Pet' }, { properties: { lives: { type: integer, format: int32, nullable: true } } }] }
    Dog: { allOf: [{ $ref: '#/components/schemas/Pet' }, { required: [breed] }] }";
    let (yaml, pet) = import_exactly(api, Some("Pet"));
    assert!(yaml.contains("contract: pet") && yaml.contains("int32"), "{yaml}");
    assert_verdicts(
        &pet,
        &[r#"{"kind":"Cat","lives":null}"#, r#"{"kind":"dog","breed":1}"#],
        &[r#"{"kind":"Dog","breed":1}"#, r#"{"kind":"dog"}"#],
    );
    assert_verdicts(&import_exactly(api, Some("Dog")).1, &[r#"{"breed":1}"#], &["{}"]);
    assert!(get_refusal(api).ends_with("Pet, Cat, Dog"));
}

#[test]
fn pydantic_discriminator_makes_a_defaulted_tag_required() {
    let schema = "properties:
  pet:
    anyOf:
      - discriminator: { propertyName: kind, mapping: { cat: '#/$defs/Cat', dog: '#/$defs/Dog' } }
        oneOf: [{ $ref: '#/$defs/Cat' }, { $ref: '#/$defs/Dog' }]
      - type: 'null'
$defs:
  Cat: { type: object, properties: { kind: { const: cat, default: cat, type: string }, lives: { type: integer } } }
  Dog: { type: object, properties: { kind: { const: dog, default: dog, type: string } } }";
    assert_record(
        schema,
        "type: union",
        &[r#"{"pet":null}"#, r#"{"pet":{"kind":"dog"}}"#],
        &[r#"{"pet":{"lives":1}}"#, r#"{"pet":1}"#],
    );
}

#[test]
fn recursive_schema_gets_definitions() {
    let schema = "{ type: object, properties: { size: { type: integer }, children: { type: array, items: { $ref: '#' } } } }";
    assert_record(
        schema,
        "definitions:",
        &[r#"{"children":[{"children":[{"size":1}]}]}"#],
        &[r#"{"children":[{"children":[{"size":"a"}]}]}"#],
    );
}

#[test]
fn gap_under_a_negation_rejects_no_valid_value() {
    let schema = "properties: { a: { type: string, not: { pattern: 'a(?=b)' } }, b: { type: string, oneOf: [{ format: regex }, { maxLength: 1 }] } }";
    let imported = import_str(schema, "t", &ImportOptions::default()).unwrap();
    assert_eq!(imported.gaps.len(), 4, "{:?}", imported.gaps);
    assert_verdicts(
        &compile_str(&imported.yaml, "t.yaml").unwrap().contract,
        &[r#"{"a":"c","b":"("}"#],
        &[r#"{"a":1}"#],
    );
}

#[test]
fn references_are_resolved_in_local_files() {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("schema references");
    fs::create_dir_all(directory.join("types")).unwrap();
    for (name, text) in [
        (
            "order.yaml",
            "$id: https://example.com/v1/order\nproperties: { a: { $ref: 'types/money.yaml#cents' }, b: { $ref: 'https://example.com/v1/id' }, c: { $ref: 'https://example.org/v1/id' }, d: { $ref: 'https://example.net/flag' } }",
        ),
        (
            "types/money.yaml",
            "$defs: { c: { $anchor: cents, $ref: ../id.json, minimum: 0, not: { $dynamicRef: a } } }",
        ),
        ("flag.yaml", "{ $id: 'https://example.net/flag', type: boolean }"),
        ("id.json", r#"{"type": "integer"}"#),
    ] {
        fs::write(directory.join(name), text).unwrap();
    }
    let imported = import_file(&directory.join("order.yaml"), &ImportOptions::default()).unwrap();
    let pointers: Vec<_> = imported.gaps.iter().map(|gap| gap.pointer.as_str()).collect();
    assert_eq!(
        pointers,
        ["types/money.yaml#/$defs/c/not/$dynamicRef", "types/money.yaml#/$defs/c/not", "#/properties/c/$ref"]
    );
    let contract = compile_str(&imported.yaml, "t.yaml").unwrap().contract;
    assert_verdicts(
        &contract,
        &[r#"{"a":0,"b":-1,"c":"x"}"#],
        &[r#"{"a":-1}"#, r#"{"a":"x"}"#, r#"{"b":"x"}"#, r#"{"d":1}"#],
    );
}

#[test]
fn cycles_and_explosions_are_refused() {
    let cycle = "{ properties: { a: { $ref: '#/$defs/b' } }, $defs: { b: { anyOf: [{ $ref: '#/$defs/c' }] }, c: { $ref: '#/$defs/b' } } }";
    assert!(get_refusal(cycle).contains("cycle of references"));
    let format_level = |depth: usize| {
        let next = format!("$ref: '#/$defs/d{}'", depth + 1);
        format!("d{depth}: {{ oneOf: [{{ {next}, required: [a] }}, {{ {next}, required: [b] }}] }}")
    };
    let levels = (0..40).map(format_level).collect::<Vec<_>>().join(", ");
    assert!(
        get_refusal(&format!("{{ $ref: '#/$defs/d0', $defs: {{ {levels}, d40: {{ required: [c] }} }} }}"))
            .contains("more than")
    );
    assert!(get_refusal("{ name: not a schema }").contains("doesn't describe a record"));
}
