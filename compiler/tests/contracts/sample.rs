use indenture_compiler::Sampler;
use indenture_runtime::{Code, Violation};

use crate::support::compile;

fn sample_records(body: &str, seed: u64, count: usize) -> Result<Vec<String>, Violation> {
    let contract = compile(body).unwrap().contract;
    let mut sampler = Sampler::new(&contract, seed);
    (0..count)
        .map(|_| {
            sampler
                .record()
                .map(|record| record.to_string())
                .inspect(|json| contract.check_json(json).unwrap())
        })
        .collect()
}

#[test]
fn satisfies_patterns_and_checks_that_random_values_would_fail() {
    let body = "fields:
  iban: { type: string, pattern: '^[A-Z]{2}\\d{2}( [0-9A-F]{4}){3,}$', min_length: 24, max_length: 29 }
  id: { type: string, format: uuid, pattern: ^a }
  from: date
  to: date
  state: { type: enum, values: [open, paid] }
  parts: { type: list, min_length: 2, unique: true, of: { type: decimal, precision: 9, scale: 2, min: 0 } }
  total: { type: decimal, precision: 18, scale: 4 }
  code: int64
checks: { order: from < to, adds_up: total == sum(parts), magic: code == 123456789 && state == \"paid\" }";
    let records = sample_records(body, 1, 100).unwrap();
    assert_eq!(sample_records(body, 1, 100).unwrap(), records);
    assert_ne!(sample_records(body, 2, 100).unwrap(), records);
}

#[test]
fn primary_keys_are_distinct_until_exhausted() {
    let body = "key: [k]\nfields: { k: int8 }";
    assert_eq!(
        sample_records(body, 0, 256).unwrap().into_iter().collect::<std::collections::HashSet<_>>().len(),
        256
    );
    assert_eq!(sample_records(body, 0, 257).unwrap_err().code, Code::DuplicateKey);
}

#[test]
fn unsatisfiable_constraint_is_reported_with_its_path() {
    for (body, path) in [
        ("fields: { a: { type: string, pattern: '^a{5}$', max_length: 3 } }", "a"),
        ("fields: { a: int8 }\nchecks: { never: a > 500 }", "never"),
        ("fields: { a: { type: list, of: bool, unique: true, min_length: 3 } }", "a[]"),
        ("fields: { a: { type: list, of: bool, min_length: 99999999999 } }", "a"),
    ] {
        assert_eq!(sample_records(body, 0, 1).unwrap_err().path, path);
    }
}
