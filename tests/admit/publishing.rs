//! Publishing is atomic, and a failed run does not replace the previous output directory.

use std::fs;
use std::ops::ControlFlow;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use indenture::publish::{Manifest, Published};
use indenture::{Error, MaxRejects};
use sha2::{Digest, Sha256};

use crate::support::{compile_contract, format_column, list_directory, read_table};

const INT_FIELD: &str = "fields: { v: int8 }";

fn publish_input(input: &str, output: &Path, overwrite: bool) -> Result<Published, Error> {
    compile_contract(INT_FIELD).admit().reader("in", input.as_bytes()).overwrite(overwrite).publish(output)
}

fn get_mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn manifest_describes_every_file() {
    let directory = tempfile::tempdir().unwrap();
    let output = directory.path().join("new/out");
    let published = publish_input("{\"v\":1}\n{\"v\":\"SECRET\"}", &output, false).unwrap();
    assert_eq!(list_directory(&output), ["manifest.json", "rejected.ndjson", "t.parquet.failed"]);
    assert_eq!(Manifest::read(&output).unwrap(), published.manifest);
    assert!(!published.manifest.passed);
    for file in &published.manifest.files {
        let bytes = fs::read(output.join(&file.name)).unwrap();
        let hash: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!((&file.sha256, file.bytes, file.rows), (&hash, bytes.len() as u64, 1));
        assert!(!String::from_utf8_lossy(&bytes).contains("SECRET"));
    }
    let external_rejects = directory.path().join("new/out.rejected.raw");
    assert_eq!(fs::read_to_string(&external_rejects).unwrap(), "{\"v\":\"SECRET\"}\n");
    assert_eq!(get_mode(&external_rejects), 0o600);
    assert_eq!(
        indenture_compiler::compile_document(&published.manifest.contract).unwrap().fingerprint(),
        published.manifest.fingerprint
    );
}

#[test]
fn only_passed_run_replaces_previous_run() {
    let directory = tempfile::tempdir().unwrap();
    let output = directory.path().join("out");
    publish_input("{\"v\":1}", &output, false).unwrap();
    assert!(publish_input("{\"v\":2}", &output, false).unwrap_err().to_string().contains("`overwrite`"));
    for failing_input in ["{\"v\":3}\noops", ""] {
        assert!(publish_input(failing_input, &output, true).unwrap().set_aside);
    }
    assert_eq!(format_column(&read_table(&output, "t"), "v"), "1");
    assert_eq!(format_column(&read_table(&directory.path().join("out.failed-1"), "t"), "v"), "3");
    fs::set_permissions(&output, fs::Permissions::from_mode(0o700)).unwrap();
    assert!(!publish_input("{\"v\":4}", &output, true).unwrap().set_aside);
    assert_eq!(format_column(&read_table(&output, "t"), "v"), "4");
    assert_eq!(fs::metadata(&output).unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(
        list_directory(directory.path()),
        ["out", "out.failed-1", "out.failed-1.rejected.raw", "out.failed-2"]
    );
}

#[test]
fn overwrite_refuses_directory_with_unknown_files() {
    let directory = tempfile::tempdir().unwrap();
    publish_input("{\"v\":1}", directory.path(), false).unwrap();
    fs::write(directory.path().join("notes.txt"), "mine").unwrap();
    assert!(
        publish_input("{\"v\":2}", directory.path(), true).unwrap_err().to_string().contains("notes.txt")
    );
    assert_eq!(format_column(&read_table(directory.path(), "t"), "v"), "1");
}

#[test]
fn interrupted_run_leaves_no_files() {
    let directory = tempfile::tempdir().unwrap();
    let contract = compile_contract(INT_FIELD);
    let input = "{\"v\":1}\n".repeat(1000);
    let interrupt_midway = |progress: indenture::Progress| {
        if progress.counts.accepted > 100 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let result = contract
        .admit()
        .reader("in", input.as_bytes())
        .chunk_bytes(80)
        .watch(interrupt_midway)
        .publish(directory.path().join("out"));
    assert!(matches!(result, Err(Error::Interrupted)));
    assert_eq!(list_directory(directory.path()), [""; 0]);
}

#[test]
fn max_rejects_percentage_is_inclusive_and_ignores_blank_lines() {
    let contract = compile_contract(INT_FIELD);
    let input = ["{\"v\":1}\n".repeat(93), "x\n\n".repeat(7)].concat();
    let passes_limit = |limit: &str| {
        contract
            .admit()
            .reader("in", input.as_bytes())
            .max_rejects(limit.parse().unwrap())
            .report()
            .unwrap()
            .passed
    };
    assert_eq!(["7%", "6.99%", "7", "6"].map(passes_limit), [true, false, true, false]);
    assert!(["101%", "-1", "NaN%", "1.5"].iter().all(|limit| limit.parse::<MaxRejects>().is_err()));
}

#[test]
fn refusal_counts_the_rows_that_overwrite_would_discard() {
    let directory = tempfile::tempdir().unwrap();
    publish_input(&"{\"v\":1}\n".repeat(2017), directory.path(), false).unwrap();
    let message = publish_input("{\"v\":2}", directory.path(), false).unwrap_err().to_string();
    assert!(message.ends_with("would discard its 2,017 rows"), "{message}");
    assert!(message.find("new directory").unwrap() < message.find("`overwrite`").unwrap());
}

#[test]
fn replacement_keeps_file_modes_and_new_files_inherit_main_table_mode() {
    let directory = tempfile::tempdir().unwrap();
    let output = directory.path().join("out");
    publish_input("{\"v\":1}", &output, false).unwrap();
    let modes = [("t.parquet", 0o600), ("manifest.json", 0o640), ("rejected.ndjson", 0o444)];
    for (name, mode) in modes {
        fs::set_permissions(output.join(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    publish_input("{\"v\":2}", &output, true).unwrap();
    assert_eq!(modes.map(|(name, _)| (name, get_mode(&output.join(name)))), modes);

    let failed = publish_input("{\"v\":3}\noops", &output, true).unwrap();
    assert_eq!(get_mode(&failed.directory.join("t.parquet.failed")), 0o600);
    let contract = compile_contract(INT_FIELD);
    let admission = contract.admit().reader("in", &b"{\"v\":4}"[..]).output(indenture::Output::Ndjson);
    admission.overwrite(true).publish(&output).unwrap();
    assert_eq!(get_mode(&output.join("accepted.ndjson")), 0o600);
}

#[test]
fn external_rejects_are_replaced_only_with_their_run() {
    let directory = tempfile::tempdir().unwrap();
    let output = directory.path().join("out");
    let moved = directory.path().join("moved");
    let external_rejects = directory.path().join("out.rejected.raw");
    publish_input("first", &output, false).unwrap();
    fs::rename(&output, &moved).unwrap();
    let message = publish_input("second", &output, false).unwrap_err().to_string();
    assert!(message.contains("out.rejected.raw may hold the only copy"), "{message}");
    assert_eq!(fs::read_to_string(&external_rejects).unwrap(), "first\n");

    fs::rename(&moved, &output).unwrap();
    let contract = compile_contract(INT_FIELD);
    let error = contract.admit().file(&external_rejects).overwrite(true).publish(&output).unwrap_err();
    assert!(error.to_string().contains("also an input"), "{error}");
    publish_input("{\"v\":1}", &output, true).unwrap();
    assert_eq!(list_directory(directory.path()), ["out"]);
}

#[test]
fn library_outputs_do_not_replace_inputs() {
    let directory = tempfile::tempdir().unwrap();
    let input = directory.path().join("long.ndjson");
    let link = directory.path().join("link.ndjson");
    let text = "{\"k\": 1, \"metric\": \"a\", \"v\": 2}\n";
    fs::write(&input, text).unwrap();
    std::os::unix::fs::symlink(&input, &link).unwrap();
    let pivot = compile_contract("pivot: { index: { k: int8 }, metrics: [a], values: { v: int8 } }");
    let matrix = pivot.reshape().unwrap().long(&input).unwrap();
    assert!(matches!(matrix.write_long(&link, indenture::Compression::Snappy), Err(Error::Usage(_))));

    let output = directory.path().join("out");
    let records = compile_contract("unknown: drop\nfields: { v: int8 }");
    records.admit().file(&input).publish(&output).unwrap();
    assert!(matches!(indenture::open(&output).unwrap().restore_to_file(&link), Err(Error::Usage(_))));
    assert_eq!(fs::read_to_string(&input).unwrap(), text);
    let error = records.admit().file(output.join("t.parquet")).overwrite(true).publish(&output).unwrap_err();
    assert!(error.to_string().contains("t.parquet is also an input"), "{error}");
}

#[test]
fn directory_with_file_system_entries_is_replaced_in_place() {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("lost+found")).unwrap();
    publish_input("{\"v\":1}\n", directory.path(), false).unwrap();
    let opened = indenture::open(&directory).unwrap();
    let contract = compile_contract(INT_FIELD);
    let admission = contract.admit().reader("in", &b"{\"v\":2}"[..]).output(indenture::Output::Ndjson);
    admission.overwrite(true).publish(&directory).unwrap();
    assert_eq!(
        list_directory(directory.path()),
        ["accepted.ndjson", "lost+found", "manifest.json", "rejected.ndjson"]
    );
    indenture::open(&directory).unwrap().verify().unwrap();
    opened.verify().unwrap();
}

#[test]
fn overwrite_repairs_incomplete_directory() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join(".indenture-journal"), r#"["old.parquet","t.parquet"]"#).unwrap();
    fs::write(directory.path().join("old.parquet"), "").unwrap();
    let message = publish_input("{\"v\":1}", directory.path(), false).unwrap_err().to_string();
    assert!(message.contains("holds an incomplete run"), "{message}");
    publish_input("{\"v\":1}", directory.path(), true).unwrap();
    assert_eq!(list_directory(directory.path()), ["manifest.json", "rejected.ndjson", "t.parquet"]);
}
