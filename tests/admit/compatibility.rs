//! A property test: a contract change that `diff` reports as compatible preserves CSV and Parquet input.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use indenture::diff::{Bump, Diff, diff};
use indenture::polars::prelude::*;
use indenture::{Batch, Contract};

use crate::support::{compile_contract, describe_columns};

/// Definitions of the field `a`. A mutation stays within a group, so that it is often compatible for JSON.
const TYPE_GROUPS: &[&[&str]] = &[
    &["int8", "int64", "int64, min: 0, max: 9", "uint8", "float32", "float64", "json"],
    &["int8", "int8, coerce: numbers", "int64, min: 0, max: 9", "decimal, precision: 5, scale: 2", "float64"],
    &["decimal, precision: 5, scale: 2", "decimal, precision: 9, scale: 2, min: 0, max: 9", "float64"],
    &["int8, coerce: true", "float64, coerce: true", "bool", "bool, coerce: true", "json"],
    &["string", "string, max_length: 2", "enum, values: [x]", "enum, values: [x, NA]", "json"],
    &["date", "date, format: '%d/%m/%Y'", "datetime, zone: none, unit: ms", "datetime, zone: none", "string"],
    &["list, of: int8", "list, of: int64, max_length: 9", "struct, fields: { x: int8 }", "json"],
];
const FIELD_OPTIONS: &[&str] = &[
    "",
    ", optional: true",
    ", nullable: true",
    ", nullable: true, null_values: [x]",
    ", default: 1",
    ", default: 1, nullable: true",
    ", column: b",
    ", optional: true, nullable: true",
    ", optional: true, nullable: true, track_presence: true",
];
const SIBLING_FIELDS: &[&str] = &[
    "",
    "",
    ", A: { type: string, optional: true, rust: upper }",
    ", b: { type: string, optional: true, column: c }",
];
const ID_FIELDS: &[&str] = &["int8", "int8", "{ type: int8, optional: true }"];
const CONTRACT_OPTIONS: &[&str] = &[
    "",
    "unknown: drop",
    "unknown: keep",
    "null_values: [NA]",
    "computed: { total: 1 + 1 }",
    "checks: { present: '!is_null(a)' }",
    "csv: { empty_rows: keep }",
    "csv: { empty_rows: skip }",
    "csv: { quote: none }",
    "csv: { quote: '\"' }",
];
const CSV_CELLS: &str = "|1| 1 |+3|3.0|2.5|1E+00|TRUE|true|x|  x  |\"x\"|\"\"|NA|2030-01-02|02/01/2030|\
    2030-01-02T03:04:05|[1]|\"{\"\"x\"\":1}\"";

/// The indices that select each part of a contract.
#[derive(Clone, Copy)]
struct ContractChoices([usize; 5]);

impl ContractChoices {
    fn format_yaml(self, types: &[&str], is_nested: bool) -> String {
        let [ty, field_options, sibling, id, contract_options] = std::array::from_fn(|index| {
            let options = [types, FIELD_OPTIONS, SIBLING_FIELDS, ID_FIELDS, CONTRACT_OPTIONS][index];
            options[self.0[index] % options.len()]
        });
        let mut fields = format!("a: {{ type: {ty}{field_options} }}{sibling}");
        if is_nested {
            fields = format!("outer: {{ type: struct, fields: {{ {fields} }} }}");
        }
        format!("contract: t\nversion: 1.0.0\nfields: {{ id: {id}, {fields} }}\n{contract_options}")
    }
}

fn build_typed_columns() -> Vec<Series> {
    let integers = Series::new("a".into(), [Some(1_i64), None]);
    let dtypes = [
        DataType::Boolean,
        DataType::Int8,
        DataType::UInt8,
        DataType::Int64,
        DataType::Float32,
        DataType::Float64,
        DataType::Decimal(5, 2),
        DataType::Decimal(9, 2),
        DataType::Date,
        DataType::Datetime(TimeUnit::Milliseconds, None),
        DataType::List(Box::new(DataType::Int8)),
    ];
    let mut columns: Vec<_> = dtypes.iter().map(|dtype| integers.cast(dtype).unwrap()).collect();
    columns.push(Series::new("a".into(), ["x", "1", "true", "02/01/2030"]));
    columns.push(df!("x" => [1_i8]).unwrap().into_struct("a".into()).into_series());
    columns
}

/// Writes `column` under each name and beside each extra column that a contract can match.
fn write_parquet_files(directory: &Path, column: &Series, is_nested: bool) -> Vec<PathBuf> {
    let row_count = column.len();
    let id_column = Series::new("id".into(), vec![1_i8; row_count]);
    let layouts = [
        vec![column.clone()],
        vec![column.clone().with_name("b".into())],
        vec![column.clone(), Series::new("a_present".into(), vec![true; row_count])],
        vec![column.clone(), Series::new("total".into(), vec![2_i64; row_count])],
        vec![column.clone(), Series::new("blob".into(), vec![&b"\xff"[..]; row_count])],
    ];
    fs::create_dir(directory).unwrap();
    let mut paths = Vec::new();
    for (index, columns) in layouts.into_iter().enumerate() {
        let mut frame = DataFrame::new(row_count, columns.into_iter().map(Into::into).collect()).unwrap();
        if is_nested {
            frame = frame.into_struct("outer".into()).into_series().into_frame();
        }
        frame.with_column(id_column.clone().into()).unwrap();
        let path = directory.join(format!("{index}.parquet"));
        ParquetWriter::new(File::create(&path).unwrap()).finish(&mut frame).unwrap();
        paths.push(path);
    }
    paths
}

struct InputFiles {
    /// The files of each typed column. In the first, the column is named `a` and has no extra column beside it.
    parquet: Vec<Vec<PathBuf>>,
    csv: Vec<PathBuf>,
}

fn write_input_files(directory: &Path, is_nested: bool) -> InputFiles {
    let mut files = InputFiles { parquet: Vec::new(), csv: Vec::new() };
    for (index, column) in build_typed_columns().iter().enumerate() {
        let subdirectory = directory.join(format!("{}-{index}-{is_nested}", column.dtype()));
        files.parquet.push(write_parquet_files(&subdirectory, column, is_nested));
    }
    if !is_nested {
        let rows: String = CSV_CELLS.split('|').map(|cell| format!("1,{cell}\n")).collect();
        for (file_name, header) in [("lower.csv", "id,a"), ("upper.csv", "id,A")] {
            fs::write(directory.join(file_name), format!("{header}\n{rows},\n , \n")).unwrap();
            files.csv.push(directory.join(file_name));
        }
    }
    files
}

/// Returns whether a field of type `ty` can read each typed column of `files`, which must not be nested.
fn find_readable_columns(ty: &str, files: &InputFiles) -> Vec<bool> {
    let contract = compile_contract(&format!("fields: {{ id: int8, a: {{ type: {ty}, nullable: true }} }}"));
    files.parquet.iter().map(|paths| contract.admit().threads(1).file(&paths[0]).report().is_ok()).collect()
}

/// Returns the stored values of the main table, by source line and column name.
fn collect_values(batch: &Batch) -> BTreeMap<(i64, String), String> {
    let lines = batch.main().column("source_line").unwrap().i64().unwrap();
    let mut values = BTreeMap::new();
    for (index, line) in lines.into_no_null_iter().enumerate() {
        for (name, dtype, value) in describe_columns(&batch.main().slice(index as i64, 1)) {
            // A struct column gains members when a field is added, so it is compared member by member.
            if dtype.is_struct() {
                let members = batch.main().column(&name).unwrap().struct_().unwrap().clone().unnest();
                for (member, _, value) in describe_columns(&members.slice(index as i64, 1)) {
                    values.insert((line, format!("{name}.{member}")), value);
                }
            } else {
                values.insert((line, name), value);
            }
        }
    }
    values
}

/// Checks that `new` admits the file at `path` as `old` does. Returns whether `old` accepted any row.
fn check_input(old: &Contract, new: &Contract, changes: &Diff, path: &Path) -> Result<bool, String> {
    let admit_file = |contract: &Contract| contract.admit().threads(1).file(path).collect();
    let Ok(old_batch) = admit_file(old) else { return Ok(false) };
    if old_batch.main().height() == 0 {
        return Ok(false);
    }
    let new_batch = admit_file(new).map_err(|error| format!("the input is now refused: {error}"))?;
    let old_rejected_lines: BTreeSet<_> =
        old_batch.rejected().iter().map(|rejection| rejection.line).collect();
    if let Some(rejection) =
        new_batch.rejected().iter().find(|rejection| !old_rejected_lines.contains(&rejection.line))
    {
        return Err(format!("a row is now rejected: {rejection}"));
    }
    let new_values = collect_values(&new_batch);
    for (key, old_value) in collect_values(&old_batch) {
        let must_be_preserved = changes.bump < Bump::Major || key.1 == "source_line";
        if must_be_preserved && new_values.get(&key) != Some(&old_value) {
            return Err(format!("{key:?} was {old_value}, and is now {:?}", new_values.get(&key)));
        }
    }
    Ok(true)
}

#[test]
fn compatible_change_preserves_csv_and_parquet_input() {
    let directory = tempfile::tempdir().unwrap();
    let input_files = [false, true].map(|is_nested| write_input_files(directory.path(), is_nested));
    let mutation_count = std::env::var("MUTATIONS").map_or(300, |count| count.parse().unwrap());
    let mut rng = Rng::with_seed(14);
    let mut checked_count = 0;
    let mut readable_columns = BTreeMap::new();
    for _ in 0..mutation_count {
        let types = TYPE_GROUPS[rng.usize(..TYPE_GROUPS.len())];
        let is_nested = rng.u8(..4) == 0;
        let old_choices = ContractChoices(std::array::from_fn(|_| rng.usize(..)));
        let mut new_choices = old_choices;
        // Index 0, the type, is mutated most often.
        new_choices.0[rng.usize(..7).saturating_sub(2)] = rng.usize(..);
        let [old_yaml, new_yaml] =
            [old_choices, new_choices].map(|choices| choices.format_yaml(types, is_nested));
        let compile_yaml =
            |yaml: &str| indenture_compiler::compile_str(yaml, "t.yaml").map(|compiled| compiled.contract);
        let (Ok(old), Ok(new)) = (compile_yaml(&old_yaml), compile_yaml(&new_yaml)) else { continue };
        let changes = diff(&old, &new);
        // By convention, a new field is compatible even if a producer already sends its key as an unknown key.
        let claims_unknown_key = old_yaml.contains("unknown:")
            && changes.changes.iter().any(|change| change.rule.id == "optional_field_added");
        if old_yaml == new_yaml
            || claims_unknown_key
            || changes.changes.iter().any(|change| change.breaks.producers)
        {
            continue;
        }
        let old_type = types[old_choices.0[0] % types.len()];
        let is_readable = readable_columns
            .entry(old_type)
            .or_insert_with(|| find_readable_columns(old_type, &input_files[0]));
        let files = &input_files[usize::from(is_nested)];
        let mut paths: Vec<_> = files.csv.iter().collect();
        // `old` accepts an unreadable column only as an unknown field, so one random column represents those.
        let sampled_index = rng.usize(..files.parquet.len());
        for (index, column_paths) in files.parquet.iter().enumerate() {
            if is_readable[index] || index == sampled_index {
                paths.extend(column_paths);
            }
        }
        for path in paths {
            match check_input(&old, &new, &changes, path) {
                Ok(has_accepted_rows) => checked_count += usize::from(has_accepted_rows),
                Err(message) => panic!("{}: {message}\n{old_yaml}\n{new_yaml}\n{changes}", path.display()),
            }
        }
    }
    assert!(checked_count > mutation_count / 2, "only {checked_count} inputs had accepted rows");
}
