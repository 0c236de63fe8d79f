//! Tables that were rewritten along with their hashes, at any depth and with any row groups.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, LargeListArray, RecordBatch, RecordBatchReader, StructArray, UInt32Array,
};
use arrow_select::concat::concat_batches;
use arrow_select::take::take;
use fastrand::Rng;
use indenture::publish::Manifest;
use indenture::{Contract, Error};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::file::properties::WriterProperties;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::random::RandomGenerator;
use crate::support::{compile_contract, list_seeds};

fn publish_records(contract: &Contract, input: &[u8]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    contract.admit().reader("in", input).publish(&directory).unwrap();
    directory
}

fn read_batch(directory: &Path, table: &str) -> RecordBatch {
    let file_name =
        Manifest::read(directory).unwrap().find_file(&format!("{table}.parquet")).unwrap().name.clone();
    let reader =
        ParquetRecordBatchReader::try_new(File::open(directory.join(file_name)).unwrap(), 1 << 16).unwrap();
    let schema = reader.schema();
    concat_batches(&schema, &reader.map(Result::unwrap).collect::<Vec<_>>()).unwrap()
}

/// Replaces `table` with `batch` in row groups of `group_rows`, and updates its hash in the manifest.
fn write_batch(directory: &Path, table: &str, batch: &RecordBatch, group_rows: usize) {
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(group_rows)).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(batch).unwrap();
    let bytes = writer.into_inner().unwrap();
    let name = format!("{table}.parquet");
    let mut manifest = Manifest::read(directory).unwrap();
    let entry = manifest.files.iter_mut().find(|file| file.name == name).unwrap();
    entry.sha256 = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    fs::write(directory.join(name), bytes).unwrap();
    fs::write(directory.join(Manifest::FILE), manifest.to_json()).unwrap();
}

/// `array` with the value of `source_row`, or null, in `row`.
fn copy_value(array: &ArrayRef, row: usize, source_row: Option<usize>) -> ArrayRef {
    let find_source = |index| if index == row { source_row } else { Some(index) };
    let indices: UInt32Array = (0..array.len()).map(|index| Some(find_source(index)? as u32)).collect();
    take(array, &indices, None).unwrap()
}

fn replace_member(structs: &StructArray, index: usize, member: ArrayRef) -> StructArray {
    let mut members = structs.columns().to_vec();
    members[index] = member;
    StructArray::new(structs.fields().clone(), members, structs.nulls().cloned())
}

/// Applies [`copy_value`] to the column of `table` at the dotted `path`.
fn change_value(directory: &Path, table: &str, path: &str, row: usize, source_row: Option<usize>) {
    fn change_member(
        structs: &StructArray,
        path: &[&str],
        row: usize,
        source_row: Option<usize>,
    ) -> StructArray {
        let (index, _) = structs.fields().find(path[0]).unwrap();
        let member = match &path[1..] {
            [] => copy_value(structs.column(index), row, source_row),
            inner_path => {
                Arc::new(change_member(structs.column(index).as_struct(), inner_path, row, source_row))
            }
        };
        replace_member(structs, index, member)
    }
    let path: Vec<_> = path.split('.').collect();
    let changed = change_member(&read_batch(directory, table).into(), &path, row, source_row);
    write_batch(directory, table, &changed.into(), 700);
}

/// `array` with one value, at a random depth, replaced by another or by null.
fn change_random_value(array: &ArrayRef, rng: &mut Rng) -> ArrayRef {
    let enters_child = rng.u8(..4) > 0;
    if let Some(structs) = array.as_struct_opt().filter(|_| enters_child) {
        let index = rng.usize(..structs.num_columns());
        Arc::new(replace_member(structs, index, change_random_value(structs.column(index), rng)))
    } else if let Some(lists) = array.as_list_opt::<i64>().filter(|_| enters_child) {
        let (field, offsets, items, nulls) = lists.clone().into_parts();
        Arc::new(LargeListArray::new(field, offsets, change_random_value(&items, rng), nulls))
    } else if array.is_empty() {
        Arc::clone(array)
    } else {
        let source_row = rng.bool().then(|| rng.usize(..array.len()));
        copy_value(array, rng.usize(..array.len()), source_row)
    }
}

/// Each error of verifying `directory`, as its code and its message.
fn list_errors(directory: &Path) -> Vec<String> {
    match indenture::open(directory).unwrap().verify() {
        Ok(()) => Vec::new(),
        Err(Error::Verification(errors)) => errors.iter().map(ToString::to_string).collect(),
        Err(other) => panic!("{other}"),
    }
}

fn restore_records(directory: &Path) -> Result<Vec<u8>, Error> {
    let mut restored = Vec::new();
    indenture::open(directory)?.restore(&mut restored).map(|_| restored)
}

#[test]
fn verify_passes_exactly_if_admitting_the_restored_records_gives_the_tables() {
    let mut verdict_counts = [0; 2];
    for seed in list_seeds(40) {
        let (body, records) = RandomGenerator::new(seed).generate_batch(12);
        let contract = compile_contract(&body);
        let published = publish_records(&contract, records.join("\n").as_bytes());
        let directory = published.path();
        let mut rng = Rng::with_seed(seed);
        for _ in 0..4 {
            let table = &rng.choice(contract.tables()).unwrap().name;
            let original = read_batch(directory, table);
            let column_index = rng.usize(..original.num_columns());
            let column = change_random_value(original.column(column_index), &mut rng);
            let changed = replace_member(&original.clone().into(), column_index, column);
            write_batch(directory, table, &changed.into(), rng.usize(1..20));
            let is_reproduced = restore_records(directory).is_ok_and(|restored| {
                let readmitted = publish_records(&contract, &restored);
                let mut names = contract.tables().iter().map(|table| &table.name);
                names.all(|name| {
                    read_batch(directory, name).columns() == read_batch(readmitted.path(), name).columns()
                })
            });
            let errors = list_errors(directory);
            assert_eq!(
                errors.is_empty(),
                is_reproduced,
                "seed {seed}, column {column_index} of {table}: {errors:?}"
            );
            verdict_counts[usize::from(is_reproduced)] += 1;
            write_batch(directory, table, &original, rng.usize(1..20));
        }
        assert_eq!(list_errors(directory), [""; 0], "seed {seed}");
    }
    assert!(verdict_counts.iter().all(|&count| count >= 20), "{verdict_counts:?}");
}

const NESTED_CONTRACT: &str = "
key: [head.id]
computed: { double: head.id * 2 }
fields:
  head:
    type: struct
    fields:
      id: int64
      rows:
        type: list
        table: rows
        of:
          type: struct
          fields:
            n: int64
            cells: { type: list, table: cells, of: int64 }
          computed: { next: n + 1 }
  note: { type: string, optional: true, nullable: true, track_presence: true }
  extra:
    type: struct
    optional: true
    flatten: true
    fields:
      size: { type: int64, optional: true }
      tags: { type: list, table: tags, optional: true, of: int64 }
";

/// Every record has two rows of two cells. Only the even ones have `note` and `extra`.
fn format_nested_records() -> String {
    let format_record = |id: usize| {
        let rows = format!(r#"[{{"n":{id},"cells":[1,2]}},{{"n":-1,"cells":[3,4]}}]"#);
        let rest = if id.is_multiple_of(2) { r#","note":"a","extra":{"size":1,"tags":[5]}"# } else { "" };
        format!("{{\"head\":{{\"id\":{id},\"rows\":{rows}}}{rest}}}\n")
    };
    (0..3000).map(format_record).collect()
}

#[test]
fn verify_names_the_row_of_each_change_in_nested_tables() {
    let contract = compile_contract(NESTED_CONTRACT);
    let input = format_nested_records();
    let cases = [
        ("t", "double", 2500, Some(0), "stored: row 2501 of t.parquet has a `double`"),
        ("t", "double", 2500, None, "stored: row 2501 of t.parquet has a `double`"),
        ("t", "extra_size", 1501, Some(0), "stored: row 1502 of t.parquet has a `extra_size`"),
        ("t", "has_extra", 1501, None, "stored: row 1502 of t.parquet has a `has_extra`"),
        ("t", "has_extra", 1500, Some(1), "parent: tags.parquet has rows of a list"),
        ("t", "note_present", 1500, Some(1), "type: record 1501 "),
        ("t", "note_present", 1501, None, "type: record 1502 "),
        ("t", "source_file", 2999, None, "source: record 3000 has a `source_file`"),
        ("t", "source_line", 0, None, "source: record 1 has no `source_line`"),
        ("t", "source_line", 700, Some(699), "source: record 701 doesn't come after"),
        ("t", "source_line", 701, Some(0), "source: record 702 doesn't come after"),
        ("t", "head.id", 2000, None, "null: record 2001 "),
        ("t", "head.id", 2000, Some(2001), "parent: row 4001 of rows.parquet"),
        ("t", "head.rows_count", 2999, None, "null: record 3000 "),
        ("rows", "next", 5999, Some(0), "stored: row 6000 of rows.parquet has a `next`"),
        ("rows", "rows_index", 4001, Some(0), "parent: row 4002 of rows.parquet"),
        ("cells", "head_id", 9000, Some(0), "parent: row 9001 of cells.parquet"),
        ("cells", "rows_index", 9000, Some(2), "parent: row 9001 of cells.parquet"),
        ("cells", "cells_index", 9000, None, "parent: row 9001 of cells.parquet"),
        ("cells", "value", 9000, None, "null: record 2251 "),
    ];
    for (table, path, row, source_row, expected) in cases {
        let directory = publish_records(&contract, input.as_bytes());
        change_value(directory.path(), table, path, row, source_row);
        let errors = list_errors(directory.path());
        assert!(errors.first().is_some_and(|error| error.starts_with(expected)), "{path}: {errors:?}");
    }
}

#[test]
fn row_groups_of_related_tables_need_not_line_up() {
    let input = format_nested_records();
    let directory = publish_records(&compile_contract(NESTED_CONTRACT), input.as_bytes());
    for (table, group_rows) in [("t", 1100), ("rows", 333), ("cells", 5000), ("tags", 1499)] {
        write_batch(directory.path(), table, &read_batch(directory.path(), table), group_rows);
    }
    assert_eq!(list_errors(directory.path()), [""; 0]);
    assert!(restore_records(directory.path()).unwrap() == input.as_bytes());
}

#[test]
fn invalid_record_does_not_hide_a_wrong_parent_from_restore() {
    let directory = publish_records(&compile_contract(NESTED_CONTRACT), format_nested_records().as_bytes());
    change_value(directory.path(), "cells", "value", 0, None);
    assert!(restore_records(directory.path()).is_ok());
    change_value(directory.path(), "cells", "head_id", 4, Some(8));
    let error = restore_records(directory.path()).unwrap_err();
    assert!(matches!(&error, Error::Verification(errors) if errors[0].code == "parent"), "{error}");
}

#[test]
fn duplicate_key_is_numbered_past_invalid_records() {
    let input: String = (0..3000).map(|id| format!("{{\"id\":{id}}}\n")).collect();
    let directory = publish_records(&compile_contract("key: [id]\nfields: { id: int32 }"), input.as_bytes());
    for (row, source_row) in [(2200, None), (2201, None), (2202, Some(0)), (2203, None)] {
        change_value(directory.path(), "t", "id", row, source_row);
    }
    let errors = list_errors(directory.path());
    assert!(errors[3].starts_with("duplicate_key: record 2203 "), "{errors:?}");
}

#[test]
fn changed_file_is_the_only_error_and_restores_no_record() {
    let directory = publish_records(&compile_contract(NESTED_CONTRACT), format_nested_records().as_bytes());
    let manifest = fs::read(directory.path().join(Manifest::FILE)).unwrap();
    change_value(directory.path(), "cells", "value", 11_999, None);
    fs::write(directory.path().join(Manifest::FILE), manifest).unwrap();
    assert_eq!(list_errors(directory.path()), ["file: cells.parquet has changed since it was published"]);
    let dataset = indenture::open(&directory).unwrap();
    let mut restored = Vec::new();
    assert!(matches!(dataset.restore(&mut restored), Err(Error::Verification(_))));
    assert_eq!(restored, b"");
    let output_directory = tempfile::tempdir().unwrap();
    assert!(matches!(
        dataset.restore_to_file(output_directory.path().join("out")),
        Err(Error::Verification(_))
    ));
    assert_eq!(fs::read_dir(&output_directory).unwrap().count(), 0);
}

#[test]
fn flattened_struct_with_tracked_presence_verifies_at_any_column_index() {
    let tracked = "{ type: struct, flatten: true, optional: true, nullable: true, track_presence: true, fields: { a: int8, b: int8 } }";
    for trailing_count in 0..8 {
        let trailing: String = (0..trailing_count)
            .map(|index| format!(", f{index}: {{ type: int8, optional: true }}"))
            .collect();
        let contract = compile_contract(&format!("fields: {{ s: {tracked}{trailing} }}"));
        let published = publish_records(&contract, br#"{"s":{"a":1,"b":2}}"#);
        assert_eq!(list_errors(published.path()), [""; 0], "{trailing_count} later fields");
        assert_eq!(restore_records(published.path()).unwrap(), b"{\"s\":{\"a\":1,\"b\":2}}\n");
    }
}
