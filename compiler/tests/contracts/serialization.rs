//! A contract that is written out compiles to the same contract.

use fastrand::Rng;
use indenture_compiler::{compile_document, compile_str};
use indenture_runtime::Contract;

use crate::support::compile;

const RECORDS: &str = include_str!("everything.yaml");
const PIVOT: &str = "\
contract: readings
version: 1.0.0
unknown: drop
pivot:
  index: { site: { type: enum, values: [NO, SE] }, day: date }
  names: year
  metrics: { 2000: { rust: First, description: The first. }, 1.10: {} }
  values: { n: { type: int64, min: 0, nullable: true }, note: string }
  sparse: true
  keep_order: true
  roster: true
  allow_empty: true
";

#[track_caller]
fn assert_round_trip(contract: &Contract) {
    let (yaml, document) = (contract.to_yaml().unwrap(), contract.to_document());
    for recompiled in
        [compile_str(&yaml, "again.yaml").unwrap().contract, compile_document(&document).unwrap()]
    {
        assert_eq!(recompiled.to_document().to_string(), document.to_string());
        assert_eq!(recompiled.fingerprint(), contract.fingerprint());
        assert_eq!(recompiled.snapshot(), contract.snapshot());
    }
}

#[test]
fn every_language_feature_round_trips() {
    for (name, yaml) in [("records", RECORDS), ("pivot", PIVOT)] {
        let contract = compile_str(yaml, "t.yaml").unwrap().contract;
        insta::assert_snapshot!(name, contract.to_yaml().unwrap());
        assert_round_trip(&contract);
    }
}

#[test]
fn fingerprint_ignores_equivalent_syntax() {
    let fingerprint = |body| compile(body).unwrap().contract.fingerprint();
    let plain = fingerprint("fields: { a: { type: int8, min: 1 } }");
    assert_eq!(plain, fingerprint("types: { n: { min: 1, type: int8 } }\nfields:\n  a: n # counted"));
    assert_eq!(plain, fingerprint("unknown: reject\nfields: { a: { type: int8, min: 1, nullable: false } }"));
    assert_ne!(plain, fingerprint("fields: { a: { type: int8, min: 2 } }"));
}

#[test]
fn byte_order_mark_and_crlf_are_ignored() {
    let document = |yaml: &str| compile_str(yaml, "t.yaml").unwrap().contract.to_document().to_string();
    assert_eq!(document(&format!("\u{feff}{}", RECORDS.replace('\n', "\r\n"))), document(RECORDS));
}

#[test]
fn mutated_source_gives_a_diagnostic_or_a_valid_contract() {
    const EDGE_CASE_TOKENS: &[&str] = &[
        "", "é", "~", "-1", "1e999", "[]", "{}", "&a ", "*a", "\n", "\r", "\t", "\"", "? ", "|", ".nan", "\0",
    ];
    let mut valid_count = 0;
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let tokens: Vec<_> = [RECORDS, PIVOT][rng.usize(..2)]
            .split_inclusive([' ', '\n'])
            .flat_map(|token| {
                <[_; 2]>::from(token.split_at(token.trim_end_matches([' ', '\n', ',', ':']).len()))
            })
            .collect();
        let mut mutated = tokens.clone();
        for _ in 0..rng.usize(1..3) {
            let source = if rng.bool() { EDGE_CASE_TOKENS } else { &tokens };
            mutated[rng.usize(..tokens.len() / 2) * 2] = source[rng.usize(..source.len())];
        }
        match compile_str(&mutated.concat(), "t.yaml") {
            Ok(valid) => {
                assert_round_trip(&valid.contract);
                valid_count += 1;
            }
            Err(error) => assert!(error.to_string().contains("--> t.yaml:"), "seed {seed}: {error}"),
        }
    }
    assert!(valid_count > 10, "only {valid_count} compiled");
}
