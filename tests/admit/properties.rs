//! Seeded properties over random contracts.

use indenture::{Code, Output};
use indenture_runtime::json::Document;

use crate::random::RandomGenerator;
use crate::support::{compile_contract, describe_columns, list_directory, list_seeds, read_table};

/// Returns a contract body, and NDJSON that mixes valid, corrupted, blank and repeated lines.
fn generate_mixed_input(seed: u64, line_count: usize) -> (String, Vec<u8>) {
    let mut generator = RandomGenerator::new(seed);
    let (body, records) = generator.generate_batch(line_count);
    let mut lines = Vec::new();
    for (index, record) in records.iter().enumerate() {
        lines.push(match index % 11 {
            2 | 7 => generator.corrupt_record(record),
            4 => records[index / 2].clone().into_bytes(),
            9 if seed.is_multiple_of(2) => Vec::new(),
            _ => record.clone().into_bytes(),
        });
    }
    (body, lines.join(&b'\n'))
}

#[test]
fn tokenizer_agrees_with_serde_json_about_syntax() {
    let mut verdict_counts = [0; 2];
    for seed in list_seeds(60) {
        let mut generator = RandomGenerator::new(seed);
        let (body, records) = generator.generate_batch(200);
        let contract = compile_contract(&body);
        for corrupted in records.iter().map(|record| generator.corrupt_record(record)) {
            let serde_result = serde_json::from_slice::<serde_json::Value>(&corrupted);
            // A number too large for a float is still JSON, but serde_json stops at it.
            if serde_result.as_ref().is_err_and(|error| error.to_string().contains("out of range")) {
                continue;
            }
            let is_syntax_error = contract.check_json(&corrupted).is_err_and(|violations| {
                violations.first().code == Code::JsonSyntax && violations.first().path.is_empty()
            });
            assert_eq!(is_syntax_error, serde_result.is_err(), "{}", String::from_utf8_lossy(&corrupted));
            verdict_counts[usize::from(is_syntax_error)] += 1;
        }
    }
    assert!(verdict_counts.iter().all(|&count| count > 1200), "{verdict_counts:?}");
}

#[test]
fn result_is_independent_of_thread_count_and_chunk_size() {
    for seed in list_seeds(6) {
        let (body, input) = generate_mixed_input(seed, 120);
        let contract = compile_contract(&body);
        let admit_input = |threads, bytes| {
            let batch = contract
                .admit()
                .reader("in", &input[..])
                .threads(threads)
                .chunk_bytes(bytes)
                .collect()
                .unwrap();
            (
                batch.tables().map(|(_, table)| describe_columns(table)).collect::<Vec<_>>(),
                batch.rejected().to_vec(),
                batch.manifest().clone(),
            )
        };
        let expected = admit_input(1, 1 << 20);
        for (threads, bytes) in [(1, 1), (3, 97), (8, 2000)] {
            assert_eq!(admit_input(threads, bytes), expected, "seed {seed}");
        }
    }
}

#[test]
fn rejected_line_does_not_affect_other_lines() {
    for seed in list_seeds(20) {
        let (body, input) = generate_mixed_input(seed, 60);
        let contract = compile_contract(&body);
        let mixed = contract.admit().reader("in", &input[..]).collect().unwrap();
        let mut lines: Vec<&[u8]> = input.split(|&byte| byte == b'\n').collect();
        for rejection in mixed.rejected() {
            let standalone_violations =
                contract.check_json(std::mem::take(&mut lines[rejection.line as usize - 1])).err();
            assert_eq!(
                standalone_violations,
                (rejection.code() != Code::DuplicateKey).then(|| rejection.violations.clone())
            );
        }
        let filtered = contract.admit().reader("in", &lines.join(&b'\n')[..]).collect().unwrap();
        assert_eq!(filtered.rejected(), []);
        for ((_, mixed), (_, filtered)) in mixed.tables().zip(filtered.tables()) {
            assert_eq!(describe_columns(mixed), describe_columns(filtered), "seed {seed}");
        }
    }
}

#[test]
fn published_parquet_equals_collected_frames() {
    for seed in list_seeds(24) {
        let (body, input) = generate_mixed_input(seed, [0, 1, 9, 150][seed as usize % 4]);
        let contract = compile_contract(&body);
        let directory = tempfile::tempdir().unwrap();
        let build_admission = || contract.admit().reader("in", &input[..]).chunk_bytes(1500);
        let published = build_admission().publish(directory.path().join("out")).unwrap();
        for (name, frame) in build_admission().collect().unwrap().tables() {
            assert_eq!(
                describe_columns(&read_table(&published.directory, name)),
                describe_columns(frame),
                "seed {seed}, table {name}"
            );
        }
    }
}

#[test]
fn accepted_records_are_written_back_with_every_value() {
    for seed in list_seeds(24) {
        let (body, records) = RandomGenerator::without_encoded_fields(seed).generate_batch(30);
        let directory = tempfile::tempdir().unwrap();
        compile_contract(&body)
            .admit()
            .reader("in", records.join("\n").as_bytes())
            .output(Output::Ndjson)
            .publish(&directory)
            .unwrap();
        assert_eq!(list_directory(directory.path()), ["accepted.ndjson", "manifest.json", "rejected.ndjson"]);
        let written = std::fs::read_to_string(directory.path().join("accepted.ndjson")).unwrap();
        let written = written.replace(r#""_extra":{"other":[1.50]}"#, r#""other":[1.50]"#);
        let canonicalize = |json: &str| Document::parse(json).unwrap().canonical();
        let expected = records.iter().zip(1..).map(|(record, line)| {
            canonicalize(&format!(
                r#"{{"source_file":"in","source_line":{line},"next":{line},{}"#,
                &record[1..]
            ))
        });
        assert_eq!(
            written.lines().map(canonicalize).collect::<Vec<_>>(),
            expected.collect::<Vec<_>>(),
            "seed {seed}"
        );
    }
}
