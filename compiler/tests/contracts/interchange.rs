//! Import and export of JSON Schema, ODCS and the other schema formats.

use indenture_compiler::import::{ImportOptions, Imported, import_str};
use indenture_compiler::{compile_str, export};
use indenture_runtime::Contract;

use crate::support::compile;

fn import_and_compile(text: &str) -> (Imported, Contract) {
    let imported = import_str(text, "t", &ImportOptions::default()).unwrap();
    let contract = compile_str(&imported.yaml, "t.yaml").unwrap().contract;
    (imported, contract)
}

fn list_gap_locations(imported: &Imported) -> Vec<&str> {
    imported.gaps.iter().map(|gap| gap.pointer.as_str()).collect()
}

/// An ODCS contract whose one property, `a`, has these keys.
fn build_odcs_contract(keys: &str) -> String {
    format!(
        "apiVersion: v3.1.0\nschema: [{{ name: t, properties: [{{ name: a, required: true, {keys} }}] }}]"
    )
}

pub fn assert_odcs_round_trip(contract: &Contract) {
    let exported = export::to_odcs(contract).text;
    let (imported, reimported) = import_and_compile(&exported);
    assert_eq!(
        (reimported.snapshot(), list_gap_locations(&imported)),
        (contract.snapshot(), vec![]),
        "{exported}"
    );
    assert_eq!(reimported.fingerprint(), contract.fingerprint());
}

#[test]
fn odcs_round_trip_preserves_the_fingerprint() {
    for yaml in [
        include_str!("everything.yaml"),
        include_str!("../../../contracts/orders.yaml"),
        include_str!("../../../contracts/measurements.yaml"),
    ] {
        assert_odcs_round_trip(&compile_str(yaml, "t.yaml").unwrap().contract);
    }
    let pivot = "unknown: drop\npivot: { index: { d: date }, names: n, metrics: [a], values: { v: int8, w: string }, sparse: true }";
    assert_odcs_round_trip(&compile(pivot).unwrap().contract);
}

#[test]
fn unsupported_keywords_are_listed_and_commented() {
    for (schema, location) in [
        (r#"{"type": "string", "pattern": "a(?!b)"}"#, "/pattern"),
        (r#"{"type": "string", "format": "regex"}"#, "/format"),
        (r#"{"type": "string", "$dynamicRef": "x\nfields: {}"}"#, "/$dynamicRef"),
        (r#"{"type": "string", "nullable": true}"#, "/nullable"),
        (r#"{"type": "array", "contains": {}, "maxContains": 1}"#, "/maxContains"),
        (r#"{"type": "array", "unevaluatedItems": false}"#, "/unevaluatedItems"),
        (r#"{"type": "object", "patternProperties": {"(?!a)": {}}}"#, "/patternProperties/(?!a)"),
        (r#"{"$ref": "https://example.com/other.json"}"#, "/$ref"),
    ] {
        let (imported, _) =
            import_and_compile(&format!(r#"{{"type": "object", "properties": {{"a/": {schema}}}}}"#));
        assert_eq!(list_gap_locations(&imported), [format!("#/properties/a~1{location}")]);
        assert!(
            imported.yaml.contains(&format!("# NOT EXACT #/properties/a~1{location}: ")),
            "{}",
            imported.yaml
        );
    }
}

#[test]
fn import_follows_the_declared_draft() {
    let test_values = |draft: &str, schema: &str| {
        let definitions = r#""definitions": {"n": {"type": "integer"}}"#;
        let (imported, contract) = import_and_compile(&format!(
            r#"{{"$schema": "{draft}", {definitions}, "properties": {{"a": {schema}}}}}"#
        ));
        assert_eq!(imported.gaps, []);
        ["0", "1", "1.0", "\"1\""]
            .map(|value| contract.check_json(format!("{{\"a\":{value},\"other\":1}}")).is_ok())
    };
    let reference_with_sibling = r##"{"$ref": "#/definitions/n", "exclusiveMinimum": 0}"##;
    assert_eq!(
        test_values("draft-04/schema#", r#"{"type": "integer", "minimum": 0, "exclusiveMinimum": true}"#),
        [false, true, false, false]
    );
    assert_eq!(test_values("draft-07/schema#", reference_with_sibling), [true, true, true, false]);
    assert_eq!(test_values("draft/2020-12/schema", reference_with_sibling), [false, true, true, false]);
}

#[test]
fn rejects_exponential_reference_expansion() {
    let format_level = |depth: usize| {
        format!(
            r##""d{depth}": {{"type": "object", "properties": {{"a": {{"$ref": "#/$defs/d{0}"}}, "b": {{"$ref": "#/$defs/d{0}"}}}}}}"##,
            depth + 1
        )
    };
    let schema = format!(
        r##"{{"$ref": "#/$defs/d0", "$defs": {{{}, "d40": {{}}}}}}"##,
        (0..40).map(format_level).collect::<Vec<_>>().join(",")
    );
    assert!(
        import_str(&schema, "t", &ImportOptions::default()).unwrap_err().contains("more than 100000 fields")
    );
}

#[test]
fn imports_odcs_edge_cases() {
    let (imported, _) = import_and_compile(
        r"
apiVersion: v3.0.2
version: 2.1
schema:
  - name: Sales Lines
    quality: [{ metric: rowCount, mustBeGreaterThan: 5 }]
    properties:
      - { name: id, logicalType: integer, primaryKey: true, logicalTypeOptions: { minimum: 0, exclusiveMinimum: true } }
      - { name: price, logicalType: number, physicalType: 'DECIMAL(9, 2)', required: true, logicalTypeOptions: { exclusiveMaximum: 5 } }
      - { name: day, logicalType: date, required: true, logicalTypeOptions: { format: dd.MM.yyyy } }
      - name: land
        logicalType: string
        quality: [{ metric: invalidValues, arguments: { validValues: [NO, 1] }, mustBe: 0 }, { metric: nullValues, mustBe: 0 }]
      - { name: size, logicalType: integer, enum: [{ value: 1 }, { value: 5 }] }
      - { name: rest, logicalType: array, required: true }
  - name: other
",
    );
    assert_eq!(list_gap_locations(&imported), ["#/schema/1", "#/schema/0/quality/0"]);
    insta::assert_snapshot!(imported.yaml);
}

#[test]
fn exporters_escape_names_and_descriptions() {
    let body = "description: \"\\\"\\\"\\\" -->\\n# x\"\nkey: [id]\nfields:\n  id: { type: uint32, min: 1, description: \"it's \\\\ ${env:HOME}; <b>|\\n@all\" }\n  \
        \"a`b\\\"\\n\": { type: map, optional: true, of: { type: enum, values: [\"x\\\"|\"] } }\n  rows: { type: list, table: rows, of: datetime }";
    let contract = compile(body).unwrap().contract;
    let texts = [
        export::to_polars(&contract),
        export::to_spark(&contract, None).unwrap(),
        export::to_markdown(&contract),
    ]
    .map(|exported| exported.text);
    insta::assert_snapshot!(texts.join("\n========\n"));
}

#[test]
fn export_names_unsupported_columns_and_lost_constraints() {
    let contract = compile("fields: { a: { type: struct, fields: { at: time, b c: uint64 } }, A: int8 }")
        .unwrap()
        .contract;
    assert_eq!(
        export::to_spark(&contract, None).unwrap_err(),
        "Spark can't hold `A`, whose name differs from another only in case; give it a `column`; `a.at`, which is Time"
    );
    assert!(export::to_byzer(&contract, None).unwrap_err().ends_with("`a[\"b c\"]`, which is UInt64"));
    let plain = compile("fields: { a: { type: list, of: uint8, max_length: 2 } }").unwrap().contract;
    let exported = export::to_byzer(&plain, Some("t")).unwrap();
    assert_eq!(
        exported.text,
        "st(field(source_file,string),field(source_line,long),field(a,array(short)))\n"
    );
    let list_lost_rules =
        |exported: export::Exported| Vec::from_iter(exported.losses.into_iter().map(|loss| loss.rule));
    assert_eq!(
        list_lost_rules(exported),
        ["which columns can't be null", "max_length", "the range of UInt8"]
    );
    assert_eq!(list_lost_rules(export::to_polars(&plain)), ["which columns can't be null", "max_length"]);
    let coarse = compile("fields: { a: { type: list, of: { type: datetime, unit: ms } } }").unwrap().contract;
    assert_eq!(
        list_lost_rules(export::to_spark(&coarse, None).unwrap()),
        ["which nested values can't be null", "unit"]
    );
    assert_eq!(list_lost_rules(export::to_odcs(&coarse)), ["unit", "unknown"]);
}

#[test]
fn repeated_union_references_are_visited_once() {
    let format_level = |depth: usize| {
        format!(
            r#""d{depth}": {{"anyOf": [{}]}}"#,
            vec![format!(r##"{{"$ref": "#/$defs/d{}"}}"##, depth + 1); 8].join(",")
        )
    };
    let levels = (0..25).map(format_level).collect::<Vec<_>>().join(",");
    let (_, contract) = import_and_compile(&format!(
        r##"{{"properties": {{"a": {{"$ref": "#/$defs/d0"}}}}, "$defs": {{{levels}, "d25": {{"type": "string"}}}}}}"##
    ));
    assert!(contract.check_json(r#"{"a": null}"#).is_err());
}

#[test]
fn malformed_keyword_fails_with_its_location() {
    for (text, location) in [
        (r#"{"properties": {"a": {"type": "Integer"}}}"#, "#/properties/a/type"),
        (r#"{"properties": {"a": {"type": "string", "required": true}}}"#, "#/properties/a/required"),
        (r#"{"properties": {"a": {}}, "additionalProperties": "false"}"#, "#/additionalProperties"),
        (
            "apiVersion: v3.1.0\nschema: [{ name: t, properties: [{ name: a, required: yes }] }]",
            "#/schema/0/properties/0/required",
        ),
        (&build_odcs_contract("unique: null"), "#/schema/0/properties/0/unique"),
        (&build_odcs_contract("enum: abc"), "#/schema/0/properties/0/enum"),
        (&build_odcs_contract("quality: { metric: nullValues }"), "#/schema/0/properties/0/quality"),
        (r#"{"$schema": "draft-03/schema#", "properties": {"a": {}}}"#, "it is draft 3"),
    ] {
        assert!(
            import_str(text, "t", &ImportOptions::default()).unwrap_err().starts_with(location),
            "{text}"
        );
    }
}

#[test]
fn exported_float32_bound_accepts_values_that_round_to_it() {
    let (_, reimported) = import_and_compile(
        &export::to_json_schema(&compile("fields: { a: { type: float32, max: 0.1 } }").unwrap().contract)
            .text,
    );
    assert!(
        reimported.check_json(r#"{"a": 0.10000000149011612}"#).is_ok()
            && reimported.check_json(r#"{"a": 0.10000001}"#).is_err()
    );
}

#[test]
fn odcs_type_is_imported_exactly_or_listed() {
    for (keys, expected) in [
        ("logicalType: integer, physicalType: 'decimal(18,0)'", "type: decimal, precision: 18, scale: 0"),
        ("logicalType: number, physicalType: 'decimal(10)'", "type: decimal, precision: 10, scale: 0"),
        ("logicalType: integer, physicalType: bigint", "a: int64"),
        ("logicalType: integer, physicalType: 'BIGINT(20) UNSIGNED'", "a: uint64"),
        (
            "logicalType: timestamp, logicalTypeOptions: { format: 'yyyy-MM-dd HH:mm:ss.SSSSSSSSS' }",
            "unit: ns",
        ),
        (
            "logicalType: date, logicalTypeOptions: { format: dd.MM.yyyy, minimum: 02.01.2020, exclusiveMinimum: 01.01.2021 }",
            "exclusive_min",
        ),
        ("items: { logicalType: boolean, required: true }", "type: list, of: bool"),
        ("properties: [{ name: b, logicalType: boolean, required: true }]", "b: bool"),
    ] {
        let (imported, _) = import_and_compile(&build_odcs_contract(keys));
        assert!(imported.gaps.is_empty() && imported.yaml.contains(expected), "{}", imported.yaml);
    }
    let even_numbers = (0..200).map(|value| (value * 2).to_string()).collect::<Vec<_>>().join(", ");
    for (keys, location) in [
        ("logicalType: number, physicalType: 'decimal(40,2)'", "physicalType"),
        ("physicalType: int", "physicalType"),
        ("logicalType: integer, enum: [1, 2, 3000000000]", "enum"),
        ("logicalType: integer, logicalTypeOptions: { Minimum: 3 }", "logicalTypeOptions/Minimum"),
        (
            "logicalType: number, physicalType: 'decimal(10,2)', logicalTypeOptions: { format: i32 }",
            "logicalTypeOptions/format",
        ),
        (
            "logicalType: string, quality: [{ metric: duplicateValues, mustBe: 0, arguments: { properties: [b] } }]",
            "quality/0",
        ),
        ("logicalType: array, properties: [{ name: b }]", "properties"),
        ("logicalType: array, logicalTypeOptions: { uniqueItems: 'true' }", "logicalTypeOptions/uniqueItems"),
        (
            "logicalType: timestamp, logicalTypeOptions: { timezone: true, format: 'yyyy-MM-dd HH:mm' }",
            "logicalTypeOptions/timezone",
        ),
        ("logicalType: date, logicalTypeOptions: { format: dd.MM.yyyy }, enum: [01.02.2030]", "enum"),
        (&format!("logicalType: integer, enum: [{even_numbers}]"), "enum"),
    ] {
        assert_eq!(
            list_gap_locations(&import_and_compile(&build_odcs_contract(keys)).0),
            [format!("#/schema/0/properties/0/{location}")]
        );
    }
    let limited = build_odcs_contract("logicalType: string")
        .replace("name: t,", "name: t, logicalTypeOptions: { maxProperties: 1 },");
    assert_eq!(
        list_gap_locations(&import_and_compile(&limited).0),
        ["#/schema/0/logicalTypeOptions/maxProperties"]
    );
}

#[test]
fn odcs_preserves_csv_options_and_lists_them_as_not_enforced() {
    for body in ["fields: { a: string }", "pivot: { index: { k: int8 }, metrics: [a], values: { v: int8 } }"]
    {
        for options in ["empty_rows: keep", "quote: none", "empty_rows: skip, quote: '\"'"] {
            let contract = compile(&format!("csv: {{ {options} }}\n{body}")).unwrap().contract;
            assert_odcs_round_trip(&contract);
            assert!(export::to_odcs(&contract).losses.iter().any(|loss| loss.rule == "csv"), "{options}");
        }
    }
}

#[test]
fn odcs_decimal_type_is_imported_exactly_or_listed() {
    for (physical_type, expected_type, expected_gap_count) in [
        ("dec(30,10)", "decimal", 0),
        ("BIGNUMERIC(30,10)", "decimal", 0),
        ("BIGNUMERIC", "float64", 1),
        ("money", "float64", 1),
        ("Decimal128(10)", "float64", 1),
        ("double", "float64", 0),
    ] {
        let property = format!("{{ name: a, logicalType: number, physicalType: '{physical_type}' }}");
        let (imported, contract) = import_and_compile(&format!(
            "apiVersion: v3.1.0\nkind: DataContract\nversion: 1.0.0\nschema: [{{ name: t, properties: [{property}] }}]"
        ));
        assert_eq!(contract.record().fields()[0].schema.ty.name(), expected_type, "{physical_type}");
        assert_eq!(list_gap_locations(&imported).len(), expected_gap_count, "{physical_type}");
    }
}

#[test]
fn gap_message_has_ellipsis_only_if_truncated() {
    // With its quotes, a reference of 58 characters exactly fills the excerpt.
    for (length, expected_suffix) in [(58, "x\" is not enforced"), (59, "x… is not enforced")] {
        let reference = "x".repeat(length);
        let (imported, _) =
            import_and_compile(&format!("properties: {{ a: {{ type: string, $dynamicRef: {reference} }} }}"));
        assert!(imported.gaps[0].message.ends_with(expected_suffix), "{:?}", imported.gaps);
    }
}
