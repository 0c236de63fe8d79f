//! Formulas give the same values and violations a column at a time as they do in the record validator.

use std::collections::BTreeSet;

use indenture::polars::prelude::*;
use indenture::{Batch, Code, Contract, Violations};

use crate::random::{FormulaGenerator, OPERAND_FIELDS};
use crate::support::{
    admit_file, compile_contract, describe_columns, format_column, list_rejections, list_seeds,
};

/// Where the struct with the formulas is.
#[derive(Debug, Clone, Copy)]
enum Nesting {
    Record,
    NullableStruct,
    ListElement,
    MapValue,
}

impl Nesting {
    const ALL: [Self; 4] = [Self::Record, Self::NullableStruct, Self::ListElement, Self::MapValue];

    fn format_body(self, formulas: &[String]) -> String {
        let keys = [&[format!("fields: {OPERAND_FIELDS}")], formulas].concat();
        let structure = format!("{{ type: struct, nullable: true, {} }}", keys.join(", "));
        match self {
            Self::Record => keys.join("\n"),
            Self::NullableStruct => format!("fields: {{ value: {structure} }}"),
            Self::ListElement => {
                format!("fields: {{ value: {{ type: list, nullable: true, of: {structure} }} }}")
            }
            Self::MapValue => format!("fields: {{ value: {{ type: map, of: {structure} }} }}"),
        }
    }

    fn generate_record(self, generator: &mut FormulaGenerator) -> String {
        let generate_struct = |generator: &mut FormulaGenerator| {
            generator.generate_nullable(FormulaGenerator::generate_operands)
        };
        let value = match self {
            Self::Record => return generator.generate_operands(),
            Self::NullableStruct => generate_struct(generator),
            Self::ListElement => {
                generator.generate_nullable(|generator| generator.generate_list(generate_struct))
            }
            Self::MapValue => {
                format!("{{\"a\":{},\"b\":{}}}", generate_struct(generator), generate_struct(generator))
            }
        };
        format!("{{\"value\":{value}}}")
    }
}

/// Returns a contract with random formulas that compile.
fn generate_contract(nesting: Nesting, generator: &mut FormulaGenerator) -> (String, Contract) {
    let compile_next = || {
        let body = nesting.format_body(&generator.generate_formulas());
        let compiled =
            indenture_compiler::compile_str(&format!("contract: t\nversion: 1.0.0\n{body}"), "t.yaml");
        Some((body, compiled.ok()?.contract))
    };
    std::iter::repeat_with(compile_next).take(20).flatten().next().expect("most formulas compile")
}

fn admit_lines(contract: &Contract, lines: &[String]) -> Batch {
    contract.admit().reader("in.ndjson", lines.join("\n").as_bytes()).collect().unwrap()
}

/// Admits `lines` so that the record validator evaluates every formula, which it does in a chunk that
/// follows one with many rejections.
fn admit_between_invalid_lines(contract: &Contract, lines: &[String]) -> Batch {
    const CHUNK_BYTES: usize = 1 << 15;
    let invalid_line = format!("[{}]\n", " ".repeat(100));
    let mut text = invalid_line.repeat(2 * CHUNK_BYTES / invalid_line.len());
    text.extend(lines.iter().flat_map(|line| [line, "\n", &invalid_line]));
    contract
        .admit()
        .reader("in.ndjson", text.as_bytes())
        .threads(1)
        .chunk_bytes(CHUNK_BYTES)
        .collect()
        .unwrap()
}

fn drop_source_columns(batch: &Batch) -> DataFrame {
    batch.main().drop_many(["source_file", "source_line"])
}

fn list_violations(batch: &Batch) -> Vec<(u64, Violations)> {
    batch.rejected().iter().map(|rejection| (rejection.line, rejection.violations.clone())).collect()
}

#[test]
fn kernels_agree_with_the_record_validator() {
    let mut codes = BTreeSet::new();
    for seed in list_seeds(64) {
        let mut generator = FormulaGenerator::new(seed);
        let nesting = Nesting::ALL[seed as usize % Nesting::ALL.len()];
        let (body, contract) = generate_contract(nesting, &mut generator);
        // A few inputs are longer than a block of the kernels.
        let record_count = if seed % 29 == 0 { 1100 } else { 60 };
        let lines: Vec<_> = (0..record_count).map(|_| nesting.generate_record(&mut generator)).collect();

        let find_violations = |(number, line)| Some((number, contract.check_json(line).err()?));
        let expected_violations: Vec<_> = (1..).zip(&lines).filter_map(find_violations).collect();
        let expected_columns =
            describe_columns(&drop_source_columns(&admit_between_invalid_lines(&contract, &lines)));
        codes.extend(expected_violations.iter().map(|(_, violations)| violations.first().code.as_str()));

        let frame = drop_source_columns(&admit_lines(&compile_contract(&nesting.format_body(&[])), &lines));
        assert_eq!(frame.height(), record_count);
        let typed_batch = contract.admit().frame("in", &frame).collect().unwrap();
        for batch in [admit_lines(&contract, &lines), typed_batch] {
            assert_eq!(list_violations(&batch), expected_violations, "seed {seed}: {body}");
            assert_eq!(
                describe_columns(&drop_source_columns(&batch)),
                expected_columns,
                "seed {seed}: {body}"
            );
        }
    }
    assert_eq!(codes, BTreeSet::from([Code::Check.as_str(), Code::Overflow.as_str()]));
}

#[test]
fn record_rejected_by_a_check_does_not_claim_its_key() {
    let body = "key: [id]
unknown: drop
fields: { id: int8, low: int8, high: int8 }
computed: { width: high - low }
checks: { ordered: width >= 0 }";
    let text = "id,low,high,note\n1,5,2,a\n1,2,5,b\nx,0,0,c\n1,0,0,d\n2,1,0,e\n3,0,9,f\n";
    let batch = admit_file(body, "in.csv", text.as_bytes()).unwrap();
    assert_eq!(
        list_rejections(&batch),
        ["2 check ordered", "4 type id", "5 duplicate_key id", "6 check ordered"]
    );
    assert_eq!(format_column(batch.main(), "width"), "3, 9");
    assert_eq!(batch.manifest().dropped_keys, 2);
}

#[test]
fn check_rejects_the_record_of_each_input_in_a_shared_chunk() {
    let contract = compile_contract(
        "fields: { low: int8, high: int8 }\ncomputed: { width: high - low }\nchecks: { ordered: width >= 0 }",
    );
    let batch = contract
        .admit()
        .reader("a.ndjson", &b"{\"low\":0,\"high\":1}\n{\"low\":1,\"high\":0}\n"[..])
        .reader("b.csv", &b"high,low\n0,2\n2,0\n"[..])
        .reader("c.json", &br#"[{"low":3,"high":0}, {"low":0,"high":3}]"#[..])
        .frame("d", &df!("low" => [4_i8, 0], "high" => [0_i8, 4]).unwrap())
        .collect()
        .unwrap();
    let sources: Vec<_> =
        batch.rejected().iter().map(|rejection| (&*rejection.source, rejection.line)).collect();
    assert_eq!(sources, [("a.ndjson", 2), ("b.csv", 2), ("c.json", 1), ("d", 1)]);
    assert_eq!(format_column(batch.main(), "width"), "1, 2, 3, 4");
}

#[test]
fn unique_list_of_structs_with_formulas_is_still_compared() {
    let body = "fields:
  items: { type: list, unique: true, of: { type: struct, fields: { count: int8 }, computed: { twice: count * 2 } } }";
    let text = r#"{"items":[{"count":1},{"count":2}]}
{"items":[{"count":1},{"count":1}]}"#;
    let batch = admit_file(body, "in.ndjson", text.as_bytes()).unwrap();
    assert_eq!(list_rejections(&batch), ["2 unique items"]);
    assert_eq!(format_column(batch.main(), "items"), "[{1, 2}, {2, 4}]");
}
