//! Kills, races, full disks and input that could exhaust memory.

use std::process::{Command, Stdio};
use std::time::Instant;

use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::support::{BINARY, Sandbox};

const OVERWRITE: &str = "admit contracts/orders.yaml many.ndjson --out out --overwrite";

fn create_sandbox_with_many_orders() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("indenture sample contracts/orders.yaml -n 3000 > many.ndjson", 0);
    sandbox.run("head -3 many.ndjson | indenture admit contracts/orders.yaml - --out out", 0);
    sandbox
}

#[test]
fn kill_at_any_time_leaves_the_old_or_the_new_directory() {
    let sandbox = create_sandbox_with_many_orders();
    let start = || {
        Command::new(BINARY)
            .args(OVERWRITE.split(' '))
            .current_dir(sandbox.path(""))
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    let start_time = Instant::now();
    sandbox.run(&format!("indenture {}", OVERWRITE.replace(" out ", " other ")), 0);
    let run_duration = start_time.elapsed();
    for step in 0..24 {
        let mut run = start();
        std::thread::sleep(run_duration * step / 20);
        run.kill().and_then(|()| run.wait()).unwrap();
        let verified = sandbox.run("indenture verify out", 0).stdout;
        assert!(verified.contains(": 3 records") || verified.contains(": 3,000 records"), "{verified}");
    }
    assert!(start().wait().unwrap().success());
    assert_eq!(sandbox.find_entries("out"), ["out"]);
}

#[test]
fn concurrent_overwrites_leave_one_complete_run() {
    let sandbox = create_sandbox_with_many_orders();
    sandbox
        .run(&format!("seq 6 | xargs -P 6 -I @ indenture {OVERWRITE} --batch @ && indenture verify out"), 0);
    assert_eq!(sandbox.find_entries("out"), ["out"]);
}

#[test]
fn every_command_reports_a_full_disk_and_ignores_a_closed_pipe() {
    let sandbox = create_sandbox_with_many_orders();
    sandbox.run(&format!("ulimit -f 8; indenture {OVERWRITE}"), 2);
    assert!(sandbox.run("indenture verify out", 0).stdout.contains(": 3 records"));
    sandbox.run("indenture admit contracts/orders.yaml contracts/orders.ndjson --out bad", 1);
    for command in [
        "check contracts",
        "generate contracts/orders.yaml --to markdown",
        "verify out",
        "restore out",
        "rejects bad",
        "infer many.ndjson",
        "drift contracts/orders.yaml many.ndjson",
        "diff contracts contracts",
        "sample contracts/orders.yaml",
        "roundtrip contracts/measurements.yaml contracts/measurements.csv",
    ] {
        if cfg!(target_os = "linux") {
            assert!(
                sandbox.run(&format!("indenture {command} > /dev/full"), 2).stderr.contains("No space left"),
                "{command}"
            );
        }
        assert_eq!(sandbox.run(&format!("exec 3> >(true); wait $!; indenture {command} >&3"), 0).stderr, "");
    }
}

/// Runs a line with 1.5 GB of memory, on two threads.
fn run_with_memory_limit(sandbox: &Sandbox, line: &str, status: i32) -> String {
    let output = sandbox.run(&format!("ulimit -d 1500000; {line} --threads 2"), status);
    output.stdout + &output.stderr
}

#[test]
fn oversized_lines_nesting_and_field_counts_are_rejected_in_bounded_memory() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { a: json }");
    sandbox.write("brackets.ndjson", format!("{{\"a\":{}\n{{\"a\":1}}", "[".repeat(1_000_000)));
    sandbox.write("keys.ndjson", (0..50_000).map(|key| format!("{{\"k{key}\":1}}\n")).collect::<String>());
    assert!(
        run_with_memory_limit(
            &sandbox,
            "head -c 3000000 /dev/zero | indenture admit t.yaml - --max-record-bytes 1000",
            1
        )
        .contains("too_long")
    );
    assert!(
        run_with_memory_limit(&sandbox, "indenture admit t.yaml brackets.ndjson", 1).contains("too_deep")
    );
    assert!(
        run_with_memory_limit(&sandbox, "indenture admit t.yaml keys.ndjson", 1)
            .contains("49,000  extra_key  *")
    );
    assert!(
        run_with_memory_limit(&sandbox, "indenture infer keys.ndjson", 2)
            .contains("too many distinct field names")
    );
}

#[test]
fn sparse_pivot_has_no_more_row_groups_than_its_cells_need() {
    let sandbox = Sandbox::new();
    let metrics: Vec<_> = (0..2000).map(|metric| format!("m{metric}")).collect();
    sandbox.write_contract(&format!(
        "pivot: {{ index: {{ k: int32 }}, metrics: [{}], values: {{ v: int8 }} }}",
        metrics.join(", ")
    ));
    sandbox.write(
        "long.csv",
        (0..9000).fold("k,metric,v\n".to_owned(), |csv, row| csv + &format!("{row},m{},1\n", row % 2000)),
    );
    assert!(
        run_with_memory_limit(&sandbox, "indenture pack t.yaml long.csv --out out --max-cells 1000000", 1)
            .contains("too_large")
    );
    run_with_memory_limit(&sandbox, "indenture pack t.yaml long.csv --out out", 0);
    let file = std::fs::File::open(sandbox.path("out/values.parquet")).unwrap();
    assert_eq!(SerializedFileReader::new(file).unwrap().num_row_groups(), 1);
}

#[test]
fn truncation_of_redirected_standard_input_fails_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { k: int8 }");
    let pivot = "pivot: { index: { k: int8 }, metrics: [a], values: { v: int8 }, roster: true }";
    sandbox.write("pivot.yaml", format!("contract: p\nversion: 1.0.0\n{pivot}"));
    sandbox.run("mkfifo first.ndjson", 0);
    for (command, first_record) in [
        ("admit t.yaml first.ndjson - --out out", r#"{"k":1}"#),
        ("infer first.ndjson -", r#"{"k":1}"#),
        ("pack pivot.yaml first.ndjson --roster - --out out", r#"{"k":1,"metric":"a","v":1}"#),
    ] {
        sandbox.write("in.ndjson", "{\"k\":1}\n{\"k\":2}\n");
        // Opening the FIFO blocks until the run reads it, which is after it has opened standard input.
        let script = format!(
            "indenture {command} < in.ndjson & \
             {{ truncate -s 8 in.ndjson; echo '{first_record}'; }} > first.ndjson; wait $!"
        );
        let message = sandbox.run(&script, 2).stderr;
        assert!(message.contains("the file changed during the run"), "{command}: {message}");
        assert!(!sandbox.path("out").exists());
    }
}
