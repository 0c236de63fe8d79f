//! Exported and imported JSON Schemas give the same verdicts in the `jsonschema` crate.

use indenture_compiler::export::{CONTRACT_SCHEMA, to_json_schema};
use indenture_compiler::import::import_str;
use indenture_compiler::keywords;
use indenture_compiler::{Sampler, compile_str};
use indenture_runtime::Contract;
use jsonschema::Validator;
use serde_json::{Value, json};

const CONTRACTS: &[&str] = &[
    include_str!("../../contracts/orders.yaml"),
    include_str!("../../contracts/measurements.yaml"),
    include_str!("../../compiler/tests/contracts/everything.yaml"),
    include_str!("../rust/contracts/awkward.yaml"),
    include_str!("../../benches/contracts/events.yaml"),
    include_str!("carried.yaml"),
];

fn compile_contract(yaml: &str) -> Contract {
    compile_str(yaml, "t.yaml").unwrap().contract
}

fn build_validator(schema: &str) -> Validator {
    jsonschema::options().should_validate_formats(true).build(&serde_json::from_str(schema).unwrap()).unwrap()
}

/// Replaces, adds or removes a value at a random path in `value`.
fn mutate_value(value: &mut Value, rng: &mut fastrand::Rng) {
    let replacements = json!([
        null,
        true,
        0,
        -1,
        1.0,
        0.5,
        101,
        1000001,
        "",
        " ",
        "\u{85}",
        "a",
        "1",
        "४२",
        "a\rb",
        "2031-02-29",
        [],
        {},
        [1, 1]
    ]);
    let replacement = rng.choice(replacements.as_array().unwrap()).unwrap().clone();
    match (value, rng.u8(..12)) {
        (Value::Object(entries), 0) => _ = entries.insert("other".to_owned(), replacement),
        (Value::Object(entries), 1) => entries.retain(|_, _| rng.u8(..8) > 0),
        (Value::Object(entries), 3..) if !entries.is_empty() => {
            mutate_value(rng.choice(entries.values_mut()).unwrap(), rng)
        }
        (Value::Array(items), ..3) => items.extend(items.first().cloned()),
        (Value::Array(items), _) if !items.is_empty() => mutate_value(rng.choice(items).unwrap(), rng),
        (Value::String(text), ..4) => text.push(rng.choice(['a', '४', ' ', '😀']).unwrap()),
        (Value::Number(number), ..4) if let Some(integer) = number.as_i64() => {
            *number = integer.saturating_add(rng.i64(-1..=1)).into()
        }
        (value, _) => *value = replacement,
    }
}

/// Returns sampled records, of which two in three are mutated.
fn generate_records(contract: &Contract) -> Vec<Value> {
    let mut sampler = Sampler::new(contract, 1);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut records = Vec::new();
    for index in 0..3000 {
        let mut record = serde_json::from_str(&sampler.record().unwrap().to_string()).unwrap();
        for _ in 0..index % 3 {
            mutate_value(&mut record, &mut rng);
        }
        records.push(record);
    }
    records
}

#[test]
fn exported_schema_gives_same_verdicts_for_exported_constraints() {
    for contract in CONTRACTS.iter().map(|yaml| compile_contract(yaml)) {
        let exported = to_json_schema(&contract);
        let mut rejected_count = 0;
        let validator = build_validator(&exported.text);
        let is_exported = |violation: &indenture_runtime::Violation| {
            !exported.losses.iter().any(|loss| !loss.path.is_empty() && violation.is_within(&loss.path))
        };
        for record in generate_records(&contract) {
            match contract.check_json(record.to_string()) {
                Ok(()) => assert!(validator.is_valid(&record), "{record}: {:?}", validator.validate(&record)),
                Err(violations) if violations.iter().any(is_exported) => {
                    assert!(!validator.is_valid(&record), "{record}: {violations}");
                    rejected_count += 1;
                }
                Err(_) => {}
            }
        }
        assert!(rejected_count > 300, "{}: {rejected_count}", contract.name());
    }
}

#[test]
fn exact_import_gives_same_verdicts_as_schema() {
    let schema = include_str!("exact.schema.json");
    let imported = import_str(schema, "t", &Default::default()).unwrap();
    assert_eq!(imported.gaps, []);
    let contract = compile_contract(&imported.yaml);
    let validator = build_validator(schema);
    for record in generate_records(&contract) {
        let verdict = contract.check_json(record.to_string());
        let exceeds_type = verdict
            .as_ref()
            .is_err_and(|violations| violations.first().code == indenture_runtime::Code::Precision);
        assert!(verdict.is_ok() == validator.is_valid(&record) || exceeds_type, "{record}: {verdict:?}");
    }
}

#[test]
fn contract_schema_accepts_valid_contracts() {
    let schema = build_validator(CONTRACT_SCHEMA);
    for yaml in CONTRACTS {
        schema
            .validate(&serde_json::from_str(&compile_contract(yaml).to_document().to_string()).unwrap())
            .unwrap();
    }
    let document: Value = serde_json::from_str(CONTRACT_SCHEMA).unwrap();
    for (pointer, known_keys) in
        [("/properties", keywords::TOP_LEVEL), ("/properties/pivot/properties", keywords::PIVOT)]
    {
        let properties = document.pointer(pointer).unwrap().as_object().unwrap();
        assert!(
            properties.len() == known_keys.len()
                && known_keys.iter().all(|key| properties.contains_key(*key)),
            "{pointer}"
        );
    }
}

#[test]
fn contract_schema_allows_same_keys_as_compiler() {
    let schema = build_validator(CONTRACT_SCHEMA);
    for (ty, key) in keywords::list_type_names().flat_map(|ty| {
        keywords::list_type_specific_keys()
            .chain(keywords::COMMON_KEYS[1..].iter().copied())
            .chain(["typo"])
            .map(move |key| (ty, key))
    }) {
        let mut field = match ty {
            "decimal" => json!({ "precision": 9, "scale": 1 }),
            "enum" => json!({ "values": ["a"] }),
            "struct" => json!({ "fields": { "b": "bool" } }),
            "list" | "map" => json!({ "of": "bool" }),
            _ => json!({}),
        };
        field["type"] = json!(ty);
        let values = json!([true, 1, "a", ["trim"], { "b": "bool" }, {}, "json", "ms", "none", "drop"]);
        let mut contracts = values.as_array().unwrap().iter().map(|value| {
            field[key] = value.clone();
            json!({ "contract": "t", "version": "1.0.0", "fields": { "a": field } })
        });
        let is_key_refused = |contract: &Value| {
            let message = compile_str(&contract.to_string(), "t")
                .err()
                .map(|error| error.to_string())
                .unwrap_or_default();
            message.contains("doesn't apply to") || message.contains(&format!("unknown key `{key}`"))
        };
        let first = contracts.next().unwrap();
        assert_eq!(
            schema.is_valid(&first) || contracts.any(|contract| schema.is_valid(&contract)),
            !is_key_refused(&first),
            "{key} on {ty}"
        );
    }
}
