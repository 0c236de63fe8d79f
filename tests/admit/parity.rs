//! The same records, valid and invalid, give the same rows and rejections from every input format.

use std::collections::{BTreeMap, HashMap, HashSet};

use indenture::polars::prelude::*;
use indenture::{Batch, Code, Contract};
use serde_json::value::RawValue;

use crate::random::{DefectKind, RandomContract, RandomGenerator, RandomRecord, Variant, disguise_batch};
use crate::support::{compile_contract, describe_columns, list_seeds, read_table};

const RECORDS_PER_CONTRACT: usize = 32;

/// The defect that is requested for each record, cyclically.
const REQUESTED_DEFECTS: [Option<DefectKind>; 16] = [
    None,
    Some(DefectKind::Constraint),
    Some(DefectKind::NullInRequired),
    Some(DefectKind::Constraint),
    Some(DefectKind::NullInOptional),
    Some(DefectKind::Constraint),
    Some(DefectKind::MissingNonNullable),
    Some(DefectKind::Constraint),
    Some(DefectKind::MissingNullable),
    Some(DefectKind::Constraint),
    Some(DefectKind::WrongType),
    Some(DefectKind::Constraint),
    Some(DefectKind::UnknownField),
    Some(DefectKind::Constraint),
    Some(DefectKind::DuplicateKey),
    None,
];

/// The violation codes that must be compared in every format.
const REQUIRED_CODES: [Code; 9] = [
    Code::Range,
    Code::Length,
    Code::Blank,
    Code::Pattern,
    Code::Format,
    Code::Enum,
    Code::Check,
    Code::Null,
    Code::DuplicateKey,
];

/// Why a format can't express a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SkipReason {
    /// The format has one notation for null and for an absent field, and the verdict or row depends on which it is.
    NullOrAbsent,
    /// The column determines the type of its values.
    WrongType,
    /// All records have the same columns.
    UnknownField,
}

struct Case {
    seed: u64,
    definition: RandomContract,
    contract: Contract,
    records: Vec<RandomRecord>,
}

impl Case {
    fn generate(seed: u64) -> Self {
        let mut generator = RandomGenerator::new(seed);
        let definition = generator.generate_contract();
        let requests = (0..RECORDS_PER_CONTRACT).zip(REQUESTED_DEFECTS.into_iter().cycle());
        let records =
            requests.map(|(id, defect)| generator.generate_record(&definition, id, defect)).collect();
        let contract = compile_contract(&definition.format_body(Variant::Complete));
        Self { seed, definition, contract, records }
    }

    fn admit_file(&self, name: &str, bytes: &[u8]) -> Batch {
        let admission = self.contract.admit().reader(name, bytes).threads(1).chunk_bytes(700);
        admission.collect().unwrap_or_else(|error| panic!("{name} of {self}: {error}"))
    }

    /// Returns the reference outcome, which is that of NDJSON.
    fn admit_ndjson(&self, records: &[&str]) -> Outcome {
        Outcome::from_numbered_records(&self.admit_file("in.ndjson", records.join("\n").as_bytes()))
    }

    #[track_caller]
    fn assert_same_outcome(&self, format: &str, actual: &Outcome, expected: &Outcome) {
        assert_eq!(actual.violations, expected.violations, "{format} of {self}");
        assert_eq!(actual.tables, expected.tables, "{format} of {self}");
        assert_eq!(actual.record_indices, expected.record_indices, "{format} of {self}");
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "seed {}\n{}", self.seed, self.definition.format_body(Variant::Complete))
    }
}

/// The result of a run, with record indices in place of source lines.
struct Outcome {
    /// The record index, code and path of every violation.
    violations: Vec<(usize, Code, String)>,
    tables: Vec<Vec<(String, DataType, String)>>,
    /// The record index of every row, in the tables that have a `source_line`.
    record_indices: Vec<usize>,
}

impl Outcome {
    fn new(batch: &Batch, find_record_index: impl Fn(u64) -> usize) -> Self {
        let mut outcome = Self { violations: Vec::new(), tables: Vec::new(), record_indices: Vec::new() };
        for rejection in batch.rejected() {
            for violation in rejection.violations.iter() {
                outcome.violations.push((
                    find_record_index(rejection.line),
                    violation.code,
                    violation.path.to_string(),
                ));
            }
        }
        for (_, table) in batch.tables() {
            outcome.tables.push(describe_columns(&table.drop_many(["source_file", "source_line"])));
            if let Ok(lines) = table.column("source_line") {
                let lines = lines.i64().unwrap().into_no_null_iter();
                outcome.record_indices.extend(lines.map(|line| find_record_index(line.cast_unsigned())));
            }
        }
        outcome
    }

    /// For a format whose `source_line` is the record's number, starting at 1.
    fn from_numbered_records(batch: &Batch) -> Self {
        Self::new(batch, |line| line as usize - 1)
    }
}

/// Counts the records that a test compared and skipped.
#[derive(Debug, Default)]
struct Coverage {
    valid_count: usize,
    invalid_count: usize,
    codes: HashSet<Code>,
    skip_counts: BTreeMap<SkipReason, usize>,
}

impl Coverage {
    /// Returns the JSON of the records that have no skip reason.
    fn select_records<'a>(
        &mut self,
        records: &'a [RandomRecord],
        find_skip_reason: impl Fn(&RandomRecord) -> Option<SkipReason>,
    ) -> Vec<&'a str> {
        let mut selected = Vec::new();
        for record in records {
            if let Some(reason) = find_skip_reason(record) {
                *self.skip_counts.entry(reason).or_default() += 1;
                continue;
            }
            if let Some(defect) = record.defect {
                self.invalid_count += 1;
                self.codes.insert(defect.code);
            } else {
                self.valid_count += 1;
            }
            selected.push(record.json.as_str());
        }
        selected
    }

    /// Asserts that enough records were compared, and that no reason skipped more than its percentage.
    #[track_caller]
    fn assert_sufficient(&self, max_skip_percentages: &[(SkipReason, usize)]) {
        let record_count = self.valid_count + self.invalid_count + self.skip_counts.values().sum::<usize>();
        assert!(self.valid_count > record_count / 3 && self.invalid_count > record_count / 6, "{self:?}");
        assert!(REQUIRED_CODES.iter().all(|code| self.codes.contains(code)), "{self:?}");
        let max_skip_percentages = BTreeMap::from_iter(max_skip_percentages.iter().copied());
        for (reason, skip_count) in &self.skip_counts {
            let max_percentage = max_skip_percentages.get(reason).unwrap_or(&0);
            assert!(skip_count * 100 <= record_count * max_percentage, "{reason:?} in {self:?}");
        }
    }
}

fn generate_cases() -> impl Iterator<Item = Case> {
    list_seeds(60).map(Case::generate)
}

#[test]
fn json_formats_reject_exactly_the_generated_defects() {
    let mut coverage = Coverage::default();
    for case in generate_cases() {
        let records = coverage.select_records(&case.records, |_| None);
        let expected = case.admit_ndjson(&records);
        let actual_codes: Vec<_> =
            expected.violations.iter().map(|&(index, code, _)| (index, code)).collect();
        let defect_codes: Vec<_> = case
            .records
            .iter()
            .enumerate()
            .filter_map(|(index, record)| Some((index, record.defect?.code)))
            .collect();
        assert_eq!(actual_codes, defect_codes, "{case}");

        let batch = case.admit_file("in.json", format!("[{}]", records.join(",\n")).as_bytes());
        case.assert_same_outcome("JSON array", &Outcome::from_numbered_records(&batch), &expected);

        let column = StringChunked::new("json".into(), &records);
        let batch = case.contract.admit().threads(1).json_column("in", &column, 0).collect().unwrap();
        case.assert_same_outcome("JSON column", &Outcome::from_numbered_records(&batch), &expected);
    }
    coverage.assert_sufficient(&[]);
}

fn parse_fields(record: &str) -> HashMap<String, &RawValue> {
    serde_json::from_str(record).unwrap()
}

/// A nested value is JSON text in CSV, so only the fields of the record itself are limited.
fn find_csv_skip_reason(record: &RandomRecord, definition: &RandomContract) -> Option<SkipReason> {
    let values = parse_fields(&record.json);
    if definition.record.fields.iter().any(|field| field.tracks_presence && !values.contains_key(&field.name))
    {
        return Some(SkipReason::NullOrAbsent);
    }
    match record.defect.filter(|defect| defect.is_top_level)?.kind {
        DefectKind::Constraint | DefectKind::MissingNonNullable | DefectKind::DuplicateKey => None,
        DefectKind::NullInRequired | DefectKind::NullInOptional | DefectKind::MissingNullable => {
            Some(SkipReason::NullOrAbsent)
        }
        DefectKind::WrongType => Some(SkipReason::WrongType),
        DefectKind::UnknownField => Some(SkipReason::UnknownField),
    }
}

fn quote_cell(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// Returns the CSV text, and the line on which each record starts.
fn format_csv(records: &[&str], contract: &Contract) -> (String, Vec<u64>) {
    let fields = contract.record().fields();
    let header: Vec<_> = fields.iter().map(|field| quote_cell(&field.name)).collect();
    let mut csv = header.join(",") + "\r\n";
    let mut start_lines = Vec::new();
    for record in records {
        let values = parse_fields(record);
        let mut cells = Vec::new();
        for field in fields {
            let json = values.get(&*field.name).map_or("null", |value| value.get());
            let is_unwrapped = json.starts_with('"') && (field.schema.encoded || field.schema.ty.is_scalar());
            cells.push(match json {
                "null" => String::new(),
                _ if is_unwrapped => quote_cell(&serde_json::from_str::<String>(json).unwrap()),
                _ => quote_cell(json),
            });
        }
        start_lines.push(csv.matches('\n').count() as u64 + 1);
        csv += &(cells.join(",") + "\r\n");
    }
    (csv, start_lines)
}

#[test]
fn csv_gives_same_rows_and_rejections_as_ndjson() {
    let mut coverage = Coverage::default();
    for case in generate_cases() {
        let records =
            coverage.select_records(&case.records, |record| find_csv_skip_reason(record, &case.definition));
        let (csv, start_lines) = format_csv(&records, &case.contract);
        let batch = case.admit_file("in.csv", csv.as_bytes());
        let actual = Outcome::new(&batch, |line| start_lines.binary_search(&line).unwrap());
        case.assert_same_outcome("CSV", &actual, &case.admit_ndjson(&records));
    }
    coverage.assert_sufficient(&[
        (SkipReason::NullOrAbsent, 18),
        (SkipReason::WrongType, 5),
        (SkipReason::UnknownField, 3),
    ]);
}

fn find_table_skip_reason(record: &RandomRecord) -> Option<SkipReason> {
    match record.defect?.kind {
        DefectKind::Constraint | DefectKind::NullInRequired | DefectKind::DuplicateKey => None,
        DefectKind::NullInOptional | DefectKind::MissingNonNullable | DefectKind::MissingNullable => {
            Some(SkipReason::NullOrAbsent)
        }
        DefectKind::WrongType => Some(SkipReason::WrongType),
        DefectKind::UnknownField => Some(SkipReason::UnknownField),
    }
}

/// Converts `records` to a typed table, by admitting them without constraints.
fn build_frame(case: &Case, records: &[&str]) -> DataFrame {
    let variant = Variant::Unconstrained { prefers_strings: case.seed.is_multiple_of(2) };
    let contract = compile_contract(&case.definition.format_body(variant));
    let batch = contract.admit().threads(1).reader("in", records.join("\n").as_bytes()).collect().unwrap();
    assert_eq!(batch.rejected(), [], "{case}");
    batch.main().drop_many(["source_file", "source_line"])
}

#[test]
fn typed_tables_give_same_rows_and_rejections_as_ndjson() {
    let mut coverage = Coverage::default();
    for case in generate_cases() {
        let records = coverage.select_records(&case.records, find_table_skip_reason);
        let mut frame = build_frame(&case, &records);
        let mut arrow = Vec::new();
        IpcWriter::new(&mut arrow).finish(&mut frame).unwrap();
        let mut parquet = Vec::new();
        ParquetWriter::new(&mut parquet).with_row_group_size(Some(10)).finish(&mut frame).unwrap();

        let expected = case.admit_ndjson(&records);
        for (format, batch) in [
            ("frame", case.contract.admit().threads(1).frame("in", &frame).collect().unwrap()),
            ("Arrow", case.admit_file("in.arrow", &arrow)),
            ("Parquet", case.admit_file("in.parquet", &parquet)),
        ] {
            case.assert_same_outcome(format, &Outcome::from_numbered_records(&batch), &expected);
        }
    }
    coverage.assert_sufficient(&[
        (SkipReason::NullOrAbsent, 10),
        (SkipReason::WrongType, 6),
        (SkipReason::UnknownField, 5),
    ]);
}

/// [`build_frame`] as one Arrow batch.
fn build_batch(case: &Case, records: &[&str]) -> arrow_array::RecordBatch {
    let variant = Variant::Unconstrained { prefers_strings: case.seed.is_multiple_of(2) };
    let contract = compile_contract(&case.definition.format_body(variant));
    let admitted =
        contract.admit().threads(1).reader("in", records.join("\n").as_bytes()).collect_arrow().unwrap();
    let [batch] = &admitted.tables[0].batches[..] else { panic!("the records of {case} are one chunk") };
    batch.project(&Vec::from_iter(2..batch.num_columns())).unwrap()
}

#[test]
fn columnar_and_record_validators_agree_on_every_array_layout() {
    let mut coverage = Coverage::default();
    for case in generate_cases() {
        let records = coverage.select_records(&case.records, find_table_skip_reason);
        let batch = build_batch(&case, &records);
        let expected = case.admit_ndjson(&records);
        let mut rng = fastrand::Rng::with_seed(case.seed);
        for chunk_bytes in [50, 1 << 20] {
            let admission = case.contract.admit().threads(1).chunk_bytes(chunk_bytes);
            let admitted = admission.table("in", disguise_batch(&batch, &mut rng)).collect();
            let admitted = admitted.unwrap_or_else(|error| panic!("{case}: {error}"));
            case.assert_same_outcome("Arrow arrays", &Outcome::from_numbered_records(&admitted), &expected);
        }
    }
    coverage.assert_sufficient(&[
        (SkipReason::NullOrAbsent, 10),
        (SkipReason::WrongType, 6),
        (SkipReason::UnknownField, 5),
    ]);
}

#[test]
fn published_parquet_input_has_the_rows_of_ndjson() {
    for case in generate_cases() {
        let records: Vec<_> = case
            .records
            .iter()
            .filter(|record| record.defect.is_none())
            .map(|record| &*record.json)
            .collect();
        let mut parquet = Vec::new();
        ParquetWriter::new(&mut parquet)
            .with_row_group_size(Some(5))
            .finish(&mut build_frame(&case, &records))
            .unwrap();
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("out");
        case.contract.admit().threads(1).reader("in.parquet", &parquet[..]).publish(&path).unwrap();
        let tables = case.contract.tables().iter().map(|table| read_table(&path, &table.name));
        let tables: Vec<_> =
            tables.map(|table| describe_columns(&table.drop_many(["source_file", "source_line"]))).collect();
        assert_eq!(tables, case.admit_ndjson(&records).tables, "{case}");
    }
}
