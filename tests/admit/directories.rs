//! Input directories: Hive partitions, internal directories, table formats, and files that change.

use std::fs::{self, File};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use indenture::polars::prelude::*;
use indenture::{Batch, Error};
use tempfile::TempDir;

use crate::support::{compile_contract, format_column, list_directory, list_rejections};

fn write_files(files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    directory
}

fn write_parquet(path: &Path, mut frame: DataFrame) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    ParquetWriter::new(File::create(path).unwrap()).finish(&mut frame).unwrap();
}

fn admit_directory(body: &str, directory: &TempDir) -> Batch {
    compile_contract(body).admit().file(directory.path()).collect().unwrap()
}

#[test]
fn partition_directories_supply_fields_in_every_format() {
    let directory = write_files(&[
        ("day=2031-01-02/month=01/region=north%2Feast/a.ndjson", "{\"id\":1}"),
        ("day=2031-01-03/month=02/region=__HIVE_DEFAULT_PARTITION__/a.csv", "id\n2\n"),
        ("day=2031-01-04/month=10/other=x/a.json", "[{\"id\":3}]"),
    ]);
    write_parquet(
        &directory.path().join("day=2031-01-05/month=00/REGION=007/a.parquet"),
        df!("id" => [4_i64]).unwrap(),
    );
    let body = "key: [day, id]\nfields: { id: int64, day: date, month: uint8,\n  \
        region: { type: string, nullable: true, default: none } }\ncomputed: { next: month + 1 }";
    let batch = admit_directory(body, &directory);
    assert_eq!(batch.rejected(), []);
    assert_eq!(format_column(batch.main(), "day"), "2031-01-02, 2031-01-03, 2031-01-04, 2031-01-05");
    assert_eq!(format_column(batch.main(), "month"), "1, 2, 10, 0");
    assert_eq!(format_column(batch.main(), "next"), "2, 3, 11, 1");
    assert_eq!(format_column(batch.main(), "region"), r#""north/east", null, "none", "007""#);
}

#[test]
fn file_input_gets_partition_values_from_its_path() {
    let directory = write_files(&[("n=1/a.ndjson", "{}"), ("b.ndjson", "{}")]);
    let batch = compile_contract("fields: { n: { type: int64, optional: true } }")
        .admit()
        .file(directory.path().join("n=1/a.ndjson"))
        .file(directory.path().join("n=1/../b.ndjson"))
        .batch("n=2")
        .collect()
        .unwrap();
    assert_eq!(format_column(batch.main(), "n"), "1, null");
}

#[test]
fn value_that_differs_from_its_directory_is_rejected() {
    let directory = write_files(&[
        ("n=1.50/a.ndjson", "{\"n\":1.5}\n{\"n\":2}\n{\"n\":null}\n{\"n\":\"x\"}\n{}"),
        ("n=2/a.csv", "n\n2\n3\n"),
        ("n=__HIVE_DEFAULT_PARTITION__/a.ndjson", "{\"n\":null}\n{\"n\":0}"),
        ("n=abc/a.ndjson", "{}"),
    ]);
    let batch = admit_directory(
        "fields: { n: { type: decimal, precision: 5, scale: 2, nullable: true } }",
        &directory,
    );
    assert_eq!(format_column(batch.main(), "n"), "1.50, 1.50, 2.00, null");
    let expected =
        ["2 partition n", "3 partition n", "4 type n", "3 partition n", "2 partition n", "1 partition n"];
    assert_eq!(list_rejections(&batch), expected);
}

#[test]
fn underscore_directories_are_skipped_unless_they_are_partitions() {
    let directory = write_files(&[
        ("a.ndjson", "{\"id\":1}"),
        ("_temporary/0/b.ndjson", "{\"id\":2}"),
        ("_day=1/c.ndjson", "{\"id\":3}"),
    ]);
    let batch = admit_directory("fields: { id: int64 }", &directory);
    assert_eq!(format_column(batch.main(), "id"), "3, 1");
    assert_eq!(batch.manifest().skipped, [format!("{}/_temporary/", directory.path().display())]);
}

#[test]
fn table_format_is_not_read_as_plain_files() {
    for (marker, format) in [("_delta_log/0.json", "Delta Lake"), ("metadata/v1.metadata.json", "Iceberg")] {
        let directory = write_files(&[(&format!("table/{marker}"), "{}")]);
        write_parquet(&directory.path().join("table/data/day=1/a.parquet"), df!("id" => [1_i64]).unwrap());
        for input in ["", "table", "table/data/day=1", "table/data/day=1/a.parquet"] {
            let error = compile_contract("fields: { id: int64 }")
                .admit()
                .file(directory.path().join(input))
                .report()
                .unwrap_err();
            assert!(matches!(&error, Error::Usage(message) if message.contains(format)), "{error}");
        }
    }
}

#[test]
fn input_that_changes_during_the_run_publishes_nothing() {
    let rows = "123456789\n".repeat(400_000);
    let truncate = |file: &File| file.set_len(3_000_001).unwrap();
    let touch = |file: &File| file.set_modified(std::time::UNIX_EPOCH).unwrap();
    for change in [truncate as fn(&File), touch] {
        // The change comes before the file is opened, or after its first chunk.
        for min_bytes in [0, 1] {
            let directory = write_files(&[("in.csv", &format!("id\n{rows}"))]);
            let path = directory.path().join("in.csv");
            let is_changed = AtomicBool::new(false);
            let contract = compile_contract("fields: { id: int64 }");
            let admission = contract.admit().file(&path).threads(1).watch(|progress| {
                if progress.bytes >= min_bytes && !is_changed.swap(true, Ordering::Relaxed) {
                    change(&File::options().write(true).open(&path).unwrap());
                }
                ControlFlow::Continue(())
            });
            let error = admission.publish(directory.path().join("out")).unwrap_err();
            assert!(error.to_string().contains("the file changed during the run"), "{error}");
            assert_eq!(list_directory(directory.path()), ["in.csv"]);
        }
    }
}
