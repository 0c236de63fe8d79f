use std::io::Write;
use std::process::{Child, Command, Stdio};

use crate::support::{BINARY, Sandbox, get_repository_root};

const ORDERS: &str = "indenture admit contracts/orders.yaml";

#[test]
fn readme_shows_the_output_of_its_first_command() {
    let readme = std::fs::read_to_string(get_repository_root().join("README.md")).unwrap();
    let arguments =
        readme.lines().find_map(|line| line.strip_prefix("cargo run -q -p indenture-cli -- ")).unwrap();
    let sandbox = Sandbox::new();
    for _again in 0..2 {
        let output = sandbox.run(&format!("indenture {arguments}"), 0).stdout;
        assert!(readme.contains(&output), "{output}");
    }
}

#[test]
fn rejects_are_a_finding_and_json_is_the_manifest() {
    let sandbox = Sandbox::new();
    let output = sandbox.run(&format!("{ORDERS} contracts/orders.ndjson --out out --json"), 1);
    assert_eq!(output.stdout, sandbox.read("out/manifest.json"));
    assert!(output.stdout.contains("\"passed\": false"));
    let hash = sandbox.run("sed -n 4p contracts/orders.ndjson | sha256sum | cut -c-64", 0).stdout;
    let expected = format!(
        r#"{{"source":"contracts/orders.ndjson","line":4,"offset":341,"sha256":"{}","code":"type","path":"items[0].qty","message":"expected an integer, found a string","also":[]}}"#,
        hash.trim()
    );
    assert_eq!(sandbox.read("out/rejected.ndjson").lines().next().unwrap(), expected);
    assert!(!sandbox.path("out/rejected.raw").exists());
}

#[test]
fn piped_rejects_are_saved_by_default() {
    let sandbox = Sandbox::new();
    let summary = sandbox.run(&format!("printf 'oops' | {ORDERS} - --out kept"), 1).stdout;
    assert!(summary.contains("1 rejected record in kept.rejected.raw") && !summary.contains("Published"));
    assert_eq!(sandbox.read("kept.rejected.raw"), "oops\n");
    sandbox.run("grep -r oops kept", 1);
    assert_eq!(sandbox.run("indenture rejects kept --raw", 0).stdout, "oops\n");
    let changed = sandbox.run("echo other > kept.rejected.raw && indenture rejects kept", 2).stderr;
    assert!(changed.contains("kept.rejected.raw has changed"), "{changed}");
    sandbox.run(&format!("{ORDERS} <(echo oops) --out named"), 1);
    assert_eq!(sandbox.read("named.rejected.raw"), "oops\n");
    sandbox.run(&format!("printf 'oops' | {ORDERS} - --out inside --keep-rejected"), 1);
    assert_eq!(
        (sandbox.read("inside/rejected.raw"), sandbox.find_entries("inside").len()),
        ("oops\n".to_owned(), 1)
    );
    sandbox.run(&format!("printf 'oops' | {ORDERS} - --out dropped --keep-rejected=false"), 1);
    assert!(!sandbox.path("dropped/rejected.raw").exists() && !sandbox.path("dropped.rejected.raw").exists());
}

#[test]
fn failed_overwrite_names_its_output_directory() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("head -3 contracts/orders.ndjson | {ORDERS} - --out out"), 0);
    let good = sandbox.read("out/manifest.json");
    assert!(
        sandbox
            .run(&format!(": | {ORDERS} - --out out --overwrite"), 1)
            .stderr
            .contains("This run is in out.failed-1.")
    );
    assert_eq!(sandbox.read("out/manifest.json"), good);
}

#[test]
fn io_error_names_its_path_and_publishes_nothing() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run(&format!("{ORDERS} absent.ndjson --out out"), 2)
            .stderr
            .starts_with("error: can't read absent.ndjson: No such file")
    );
    sandbox.write("bad.ndjson", "oops\n".repeat(5000));
    let full = sandbox.run(&format!("ulimit -f 16; {ORDERS} bad.ndjson --out out"), 2).stderr;
    assert!(full.starts_with("error: can't write out: File too large"), "{full}");
    assert_eq!(sandbox.find_entries("out"), [""; 0]);
}

#[test]
fn control_characters_from_data_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("\u{1b}[2J\u{9b}\u{202e}.ndjson", r#"{"\u001b[2J\u009b\u202e":1}"#);
    for option in ["", "--json"] {
        let output = sandbox.run(&format!("CLICOLOR_FORCE=1 {ORDERS} *.ndjson {option}"), 1).stdout;
        assert!(!output.contains("\u{1b}[2J") && !output.contains(['\u{9b}', '\u{202e}']), "{output:?}");
        assert!(output.contains("u009b"));
    }
}

#[test]
fn closed_pipe_is_not_an_error() {
    let output =
        Sandbox::new().run(&format!("(sleep 0.2; head -1 contracts/orders.ndjson) | {ORDERS} - | true"), 0);
    assert_eq!(output.stderr, "");
}

/// A run that has begun writing `out`, and is waiting for more input.
fn spawn_blocked_run(sandbox: &Sandbox) -> Child {
    let mut command = Command::new(BINARY);
    command.args(["admit", "contracts/orders.yaml", "-", "--out", "out"]).current_dir(sandbox.path(""));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    // More than a pipe holds, so this returns only once the run is reading.
    child.stdin.as_mut().unwrap().write_all(&vec![b'\n'; 1 << 18]).unwrap();
    child
}

#[test]
fn interrupted_run_cleans_up() {
    let sandbox = Sandbox::new();
    let mut run = spawn_blocked_run(&sandbox);
    let _still_open = run.stdin.take();
    sandbox.run(&format!("kill -INT {}", run.id()), 0);
    assert_eq!(run.wait().unwrap().code(), None);
    assert_eq!(sandbox.find_entries("out"), [""; 0]);
}

#[test]
fn next_run_removes_the_staging_directory_of_a_killed_run() {
    let sandbox = Sandbox::new();
    let mut run = spawn_blocked_run(&sandbox);
    run.kill().and_then(|()| run.wait()).unwrap();
    assert!(!sandbox.path("out").exists());
    sandbox.run(&format!("{ORDERS} contracts/orders.ndjson --out out"), 1);
    assert_eq!(sandbox.find_entries("out"), ["out"]);
}

#[test]
fn second_concurrent_run_to_one_directory_is_refused() {
    let sandbox = Sandbox::new();
    let mut slow = spawn_blocked_run(&sandbox);
    sandbox.run(&format!("{ORDERS} contracts/orders.ndjson --out out"), 1);
    let first = sandbox.read("out/manifest.json");
    assert_eq!(slow.wait().unwrap().code(), Some(2));
    assert_eq!(
        (sandbox.read("out/manifest.json"), sandbox.find_entries("out")),
        (first, vec!["out".to_owned()])
    );
}

#[test]
fn one_file_under_two_names_is_refused() {
    let line = "indenture admit contracts/orders.yaml contracts/{.,../contracts}/orders.ndjson";
    assert!(Sandbox::new().run(line, 2).stderr.contains("given twice, once as contracts/./orders.ndjson"));
}
