//! Every fast path and block test agrees with the plain constraint, on seeded random values near its bounds.

use fastrand::Rng;
use indenture::polars::prelude::{DataFrame, NamedFrom, Series, df};
use indenture::{Batch, Code, Contract, Error};
use indenture_runtime::constraints::{CheckResult, Token};
use indenture_runtime::json::write_scaled;
use indenture_runtime::model::{Type, ValueSchema};
use indenture_runtime::validate::ValidationContext;

use crate::support::{admit_ndjson, compile_contract, list_seeds};

const VALUE_COUNT: usize = 400;

/// A decoded value. A float is its bits, so that zeros of different signs differ.
#[derive(Debug, PartialEq)]
enum Value {
    Units(i128),
    FloatBits(u64),
    Text(String),
}

/// A field with random constraints, and input text for it.
struct Case {
    definition: String,
    contract: Contract,
    texts: Vec<String>,
}

impl Case {
    fn generate(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (definition, generate_text): (_, fn(&mut Rng) -> String) = match seed % 3 {
            0 => (generate_number_definition(&mut rng), generate_number),
            1 => (generate_string_definition(&mut rng), generate_string),
            _ => generate_temporal_definition(&mut rng),
        };
        let contract = compile_contract(&format!("fields: {{ value: {{ {definition} }}, padding: string }}"));
        Self { definition, contract, texts: (0..VALUE_COUNT).map(|_| generate_text(&mut rng)).collect() }
    }

    fn schema(&self) -> &ValueSchema {
        &self.contract.record().fields()[0].schema
    }

    /// The keys of the definition that determine the column type and the input notation.
    fn format_type_keys(&self) -> String {
        let prefixes = ["type:", "precision:", "scale:", "unit:", "format: '"];
        let keys =
            self.definition.split(", ").filter(|key| prefixes.iter().any(|prefix| key.starts_with(prefix)));
        keys.collect::<Vec<_>>().join(", ")
    }

    fn format_json(&self, text: &str) -> String {
        let is_string = matches!(self.schema().ty, Type::String(_) | Type::Temporal(_));
        if is_string { format!("\"{text}\"") } else { text.to_owned() }
    }

    /// The reference result, which takes no fast path.
    fn read_reference(&self, text: &str) -> CheckResult<Value> {
        match &self.schema().ty {
            Type::Int(constraints) => constraints.read(Token::Number(text)).map(Value::Units),
            Type::Decimal(constraints) => constraints.read(Token::Number(text)).map(Value::Units),
            Type::Float(constraints) => {
                constraints.read(Token::Number(text)).map(|value| Value::FloatBits(value.to_bits()))
            }
            Type::Temporal(constraints) => constraints.read(Token::String(text)).map(Value::Units),
            Type::String(constraints) => constraints
                .read(Token::String(text), &mut String::new())
                .map(|text| Value::Text(text.to_owned())),
            other => unreachable!("no case has the type {}", other.name()),
        }
    }
}

fn choose_one<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

fn generate_number_definition(rng: &mut Rng) -> String {
    let ty = choose_one(
        rng,
        &[
            "int8",
            "int64",
            "uint16",
            "uint64",
            "float32",
            "float64",
            "decimal, precision: 5, scale: 2",
            "decimal, precision: 38, scale: 20",
        ],
    );
    let min = choose_one(rng, &["", ", min: 0", ", min: 3", ", exclusive_min: 0", ", exclusive_min: 2"]);
    let max = choose_one(rng, &["", ", max: 7", ", max: 100", ", exclusive_max: 7"]);
    format!("type: {ty}{min}{max}")
}

fn generate_number(rng: &mut Rng) -> String {
    let center = choose_one(rng, &[0, 2, 7, 7, 100, 127, 1 << 16, 1 << 24, 1 << 53, 1 << 63, 1 << 64]);
    let scale = choose_one(rng, &[0, 0, 0, 1, 2, 3, 11, 17]);
    let mut text = choose_one(rng, &["", "", "", "-"]).to_owned();
    write_scaled((center * 10_i128.pow(scale) + rng.i128(-2..=2)).abs(), scale, &mut text);
    text + choose_one(rng, &["", "", "", "", "", "e0", "E-1", "e+2"])
}

fn generate_string_definition(rng: &mut Rng) -> String {
    let constraints = [
        choose_one(rng, &["", ", non_blank: true"]),
        choose_one(rng, &["", ", min_length: 2"]),
        choose_one(rng, &["", ", max_length: 3", ", max_length: 8"]),
        choose_one(rng, &["", ", pattern: '^[a1é]+$'", ", pattern: '1$'"]),
        choose_one(rng, &["", "", "", ", format: ipv6"]),
        choose_one(rng, &["", "", ", normalize: [trim, lowercase]"]),
    ];
    format!("type: string{}", constraints.concat())
}

fn generate_string(rng: &mut Rng) -> String {
    (0..rng.usize(1..5)).map(|_| choose_one(rng, &["a", "A", "1", "1", " ", "é", "😀", "::"])).collect()
}

fn generate_temporal_definition(rng: &mut Rng) -> (String, fn(&mut Rng) -> String) {
    let (definition, generate_text): (_, fn(&mut Rng) -> String) = match rng.u8(..4) {
        0 => ("type: date, min: 2024-02-28, exclusive_max: 2024-03-29", generate_date),
        1 => ("type: time, exclusive_min: '00:00:00', max: '23:00:00'", generate_time),
        2 => ("type: time, format: '%H:%M:%S', max: '23:00:00'", generate_time),
        _ => ("type: datetime, unit: ms, min: '2024-02-29T00:00:00Z'", |rng| {
            let offset = choose_one(rng, &["Z", "+01:00", "-23:00", ""]);
            format!("{}T{}{offset}", generate_date(rng), generate_time(rng))
        }),
    };
    (definition.to_owned(), generate_text)
}

fn generate_date(rng: &mut Rng) -> String {
    format!("2024-{:02}-{}", rng.u8(2..=3), rng.u8(27..=31))
}

fn generate_time(rng: &mut Rng) -> String {
    let fraction = choose_one(rng, &["", "", ".001", ".0001", ".0000000001"]);
    format!("{:02}:00:{:02}{fraction}", choose_one(rng, &[0, 1, 23, 24]), choose_one(rng, &[0, 0, 1, 60]))
}

#[test]
fn json_decoder_agrees_with_plain_constraints() {
    let mut accepted_count = 0;
    let mut rejected_count = 0;
    for case in list_seeds(180).map(Case::generate) {
        let schema = case.schema();
        let mut context = ValidationContext::default();
        for (index, text) in case.texts.iter().enumerate() {
            // Digits are read eight at a time only if enough input follows.
            let json = case.format_json(text) + &" ".repeat(index % 2 * 16);
            let actual = context.validate_value(&json, |decoder| {
                if let Type::Float(_) = schema.ty {
                    decoder.decode_float(schema).map(|value| Value::FloatBits(value.to_bits()))
                } else if let Type::String(_) = schema.ty {
                    decoder.decode_string(schema).map(|text| Value::Text(text.to_owned()))
                } else {
                    decoder.decode_scaled(schema).map(Value::Units)
                }
            });
            let expected = case.read_reference(text).map_err(Into::into);
            assert_eq!(actual, expected, "{json} as {}", case.definition);
            accepted_count += usize::from(actual.is_ok());
            rejected_count += usize::from(actual.is_err());
        }
    }
    assert!(accepted_count > 10_000 && rejected_count > 10_000, "{accepted_count} and {rejected_count}");
}

#[test]
fn csv_decoder_agrees_with_plain_constraints() {
    for case in list_seeds(60).map(Case::generate) {
        // An integer cell has more notations than a JSON integer.
        let is_integer = matches!(case.schema().ty, Type::Int(_));
        let texts: Vec<_> =
            case.texts.iter().filter(|text| !(is_integer && text.contains(['.', 'e', 'E']))).collect();
        let rows: String = texts.iter().map(|text| format!("{text},padding text\n")).collect();
        let input = format!("value,padding\n{rows}");
        let batch = case.contract.admit().reader("in.csv", input.as_bytes()).collect().unwrap();
        let actual: Vec<(u64, Code)> =
            batch.rejected().iter().map(|rejection| (rejection.line, rejection.code())).collect();
        let expected: Vec<_> = (2..)
            .zip(texts)
            .filter_map(|(line, text)| Some((line, case.read_reference(text).err()?.code)))
            .collect();
        assert_eq!(actual, expected, "{}", case.definition);
    }
}

/// Compares a scalar test and a block test with `is_valid`, on every short run of `values`.
fn assert_tests_agree<T: Copy + std::fmt::Debug>(
    values: &[T],
    is_valid: impl Fn(T) -> bool,
    accepts: impl Fn(T) -> bool,
    accepts_all: impl Fn(&[T]) -> bool,
) {
    for &value in values {
        assert_eq!(accepts(value), is_valid(value), "{value:?}");
    }
    for block in (1..=4).flat_map(|length| values.windows(length)) {
        assert_eq!(accepts_all(block), block.iter().all(|&value| is_valid(value)), "{block:?}");
    }
    let valid_values: Vec<_> = values.iter().copied().filter(|&value| is_valid(value)).collect();
    assert!(accepts_all(&valid_values) && accepts_all(&[]));
}

#[test]
fn block_tests_agree_with_plain_constraints() {
    for case in list_seeds(180).map(Case::generate) {
        let texts: Vec<_> = case.texts.iter().map(String::as_str).collect();
        let parse_units = |scale| -> Vec<i128> {
            texts.iter().map(|text| indenture_runtime::json::Number::split(text).scaled(scale).0).collect()
        };
        match &case.schema().ty {
            Type::Int(constraints) => assert_tests_agree(
                &parse_units(0),
                |value| constraints.check(value).is_ok(),
                |value| constraints.accepts(value),
                |block| constraints.accepts_all(block),
            ),
            Type::Decimal(constraints) => assert_tests_agree(
                &parse_units(constraints.scale),
                |units| constraints.check(units).is_ok(),
                |units| constraints.accepts(units),
                |block| constraints.accepts_all(block),
            ),
            Type::Float(constraints) => {
                let mut values = vec![f64::NAN, 5.0, f64::INFINITY, 5.0, f64::NEG_INFINITY];
                values.extend(texts.iter().map(|text| constraints.round_number(text)));
                for non_finite in [false, true] {
                    let mut constraints = constraints.clone();
                    constraints.non_finite = non_finite;
                    assert_tests_agree(
                        &values,
                        |value| constraints.check(value).is_ok(),
                        |value| constraints.accepts(value),
                        |block| constraints.accepts_all(block),
                    );
                }
            }
            Type::Temporal(constraints) => assert_tests_agree(
                &Vec::from_iter(texts.iter().filter_map(|text| Some(constraints.kind.parse_iso(text)?.0))),
                |units| constraints.check_typed(units).is_ok(),
                |units| constraints.accepts(units),
                |block| constraints.accepts_all(block),
            ),
            Type::String(constraints) => assert_tests_agree(
                &texts,
                |text| constraints.check(text).is_ok(),
                |text| constraints.accepts(text),
                |block| constraints.accepts_all(block.iter().copied()),
            ),
            other => unreachable!("no case has the type {}", other.name()),
        }
    }
}

/// Returns the code, the count and the first row numbers of the refusal of `long`, if it is refused.
fn find_refusal(pivot: &Contract, long: &DataFrame) -> Option<(String, usize, Vec<u64>)> {
    match pivot.reshape().unwrap().threads(1).long(long) {
        Ok(_) => None,
        Err(Error::Refused(refusal)) => {
            Some((refusal.code.to_string(), refusal.count as usize, refusal.rows.to_vec()))
        }
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn pivot_column_check_agrees_with_plain_constraints() {
    let mut accepted_count = 0;
    let mut refused_count = 0;
    // A pivot does not normalize.
    for case in list_seeds(45).map(Case::generate).filter(|case| !case.definition.contains("normalize")) {
        let mut input = String::new();
        for (index, text) in case.texts.iter().take(30).enumerate() {
            input += &format!("{{\"id\":{index},\"metric\":\"a\",\"value\":{}}}\n", case.format_json(text));
        }
        let fields = format!("id: int64, metric: string, value: {{ {} }}", case.format_type_keys());
        let long = admit_ndjson(&format!("fields: {{ {fields} }}"), input)
            .main()
            .drop_many(["source_file", "source_line"]);
        let pivot = compile_contract(&format!(
            "pivot: {{ index: {{ id: int64 }}, metrics: [a], values: {{ value: {{ {} }} }} }}",
            case.definition
        ));
        let ids = long.column("id").unwrap().i64().unwrap().into_no_null_iter();
        let codes: Vec<_> = ids
            .map(|id| case.read_reference(&case.texts[id as usize]).err().map(|violation| violation.code))
            .collect();
        for (index, window) in codes.chunks(3).enumerate() {
            // The first violation determines the code.
            let expected = window.iter().flatten().next().map(|&code| {
                let rows: Vec<u64> = (1..)
                    .zip(window)
                    .filter(|(_, other)| **other == Some(code))
                    .map(|(row, _)| row)
                    .collect();
                (code.to_string(), rows.len(), rows)
            });
            let rows = long.slice(index as i64 * 3, 3);
            assert_eq!(find_refusal(&pivot, &rows), expected, "{rows} as {}", case.definition);
            accepted_count += usize::from(expected.is_none());
            refused_count += usize::from(expected.is_some());
        }
    }
    assert!(accepted_count > 20 && refused_count > 20, "{accepted_count} and {refused_count}");
}

fn list_rejected_lines(batch: &Batch) -> Vec<(u64, Code)> {
    batch.rejected().iter().map(|rejection| (rejection.line, rejection.code())).collect()
}

/// Returns strings that differ in one character at most, around the lengths that are compared as words.
fn generate_similar_string(rng: &mut Rng) -> String {
    let mut characters = vec!['a'; choose_one(rng, &[1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 33])];
    let index = rng.usize(..characters.len());
    characters[index] = choose_one(rng, &['a', 'A', 'b', 'é']);
    characters.into_iter().collect()
}

#[test]
fn enum_lookup_agrees_with_linear_search() {
    for (seed, max_value_count) in (0..).zip([2, 8, 30, 300]) {
        let mut rng = Rng::with_seed(seed);
        let mut values: Vec<_> = (0..max_value_count).map(|_| generate_similar_string(&mut rng)).collect();
        values.sort();
        values.dedup();
        rng.shuffle(&mut values);
        let mut texts = values.clone();
        texts.extend((0..VALUE_COUNT).map(|_| generate_similar_string(&mut rng)));
        let valid_texts: Vec<_> =
            texts.iter().filter(|text| values.contains(text)).map(String::as_str).collect();
        let expected_values = Series::new("value".into(), valid_texts);

        let contract =
            compile_contract(&format!("fields: {{ value: {{ type: enum, values: {values:?} }} }}"));
        let ndjson: String = texts.iter().map(|text| format!("{{\"value\":\"{text}\"}}\n")).collect();
        let csv = format!("value\n{}", texts.join("\n"));
        let frame = df!("value" => &texts).unwrap();
        for (first_line, admission) in [
            (1, contract.admit().reader("in.ndjson", ndjson.as_bytes())),
            (2, contract.admit().reader("in.csv", csv.as_bytes())),
            (1, contract.admit().frame("in", &frame)),
        ] {
            let batch = admission.collect().unwrap();
            let invalid_texts = (first_line..).zip(&texts).filter(|(_, text)| !values.contains(text));
            let expected_rejections: Vec<_> = invalid_texts.map(|(line, _)| (line, Code::Enum)).collect();
            assert!(!expected_rejections.is_empty());
            assert_eq!(list_rejected_lines(&batch), expected_rejections, "{values:?}");
            let actual_values = batch.main().column("value").unwrap().cast(expected_values.dtype()).unwrap();
            assert_eq!(actual_values.as_materialized_series(), &expected_values, "{values:?}");
        }
    }
}

#[test]
fn bool_decoder_accepts_only_complete_literals() {
    let contract = compile_contract("fields: { value: bool }");
    let schema = &contract.record().fields()[0].schema;
    let mut context = ValidationContext::default();
    for literal in ["true", "false"] {
        for index in 0..=literal.len() {
            let (prefix, suffix) = literal.split_at(index);
            let rest = suffix.get(1..).unwrap_or_default();
            for text in [prefix.to_owned(), format!("{prefix}e{rest}"), prefix.to_uppercase() + suffix] {
                for padding in ["", "                "] {
                    let actual = context
                        .validate_value(&format!("{text}{padding}"), |decoder| decoder.decode_bool(schema));
                    assert_eq!(actual.ok(), text.parse().ok(), "{text}");
                }
            }
        }
    }
}
